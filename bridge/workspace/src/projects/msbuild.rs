//! As much of MSBuild's evaluation as files alone decide: imports, properties, items, and conditions
//! that compare two texts.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;

use super::{locate, read};

/// A property that doubles itself would otherwise fill the memory.
const MAX_VALUE_BYTES: usize = 64 << 10;
const MAX_IMPORTS: usize = 200;
/// The command line or the SDK sets these.
const SET_ELSEWHERE: [&str; 5] = ["configuration", "platform", "targetframework", "os", "runtimeidentifier"];

/// Reads each file once, however many projects import it.
pub(super) struct Evaluator<'a> {
    pub(super) index: &'a Index,
    files: HashMap<RelPath, Result<Rc<Vec<Element>>, String>>,
}

#[derive(Default)]
pub(super) struct Evaluated {
    /// By lower-case name.
    properties: HashMap<String, String>,
    /// The properties that a condition which cannot be decided would change.
    pub(super) doubted: BTreeSet<String>,
    pub(super) items: Vec<Item>,
    pub(super) imports: BTreeSet<RelPath>,
    pub(super) sdks: Vec<String>,
}

pub(super) struct Item {
    pub(super) kind: String,
    /// Its attributes and child elements, by lower-case name.
    values: BTreeMap<String, String>,
    /// It depends on something that only a build knows.
    pub(super) is_conditional: bool,
}

/// A property, item or import as it is written.
struct Element {
    group: String,
    name: String,
    text: String,
    values: BTreeMap<String, String>,
    conditions: Vec<String>,
}

impl Item {
    pub(super) fn get(&self, name: &str) -> &str {
        self.values.get(name).map_or("", |it| it.trim())
    }

    pub(super) fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.get(name).split(';').map(str::trim).filter(|it| !it.is_empty())
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(index: &'a Index) -> Self {
        Self { index, files: HashMap::new() }
    }

    /// Fails with a phrase that follows the file's name. An import that cannot be read is left out.
    pub(super) fn evaluate(&mut self, project: &RelPath) -> Result<Evaluated, String> {
        self.elements(project)?;
        let mut found = Evaluated::default();
        let folder = project.parent().under(self.index.root()).to_string_lossy().into_owned();
        found
            .properties
            .extend([("msbuildprojectname".into(), project.stem().into()), ("msbuildprojectdirectory".into(), folder)]);
        let above = |name| self.above(&project.parent(), name);
        let files = [
            above("Directory.Build.props"),
            above("Directory.Packages.props"),
            Some(project.clone()),
            above("Directory.Build.targets"),
        ];
        let mut items = Vec::new();
        files.iter().flatten().for_each(|file| self.include(file, false, &mut found, &mut items));
        // Items see every property, wherever it was set.
        for (file, elements, at, is_doubted) in items {
            let (element, expand) = (&elements[at], |text: &str| found.expand(text, &file, self.index, false));
            let holds = found.decide(element, &file, self.index, false);
            let values = element.values.iter().map(|(name, value)| (name.clone(), expand(value))).collect();
            let item = Item { kind: element.name.clone(), values, is_conditional: is_doubted || holds.is_none() };
            found.items.extend((holds != Some(false)).then_some(item));
        }
        found.imports.remove(project);
        Ok(found)
    }

    fn include(
        &mut self,
        file: &RelPath,
        is_doubted: bool,
        found: &mut Evaluated,
        items: &mut Vec<(RelPath, Rc<Vec<Element>>, usize, bool)>,
    ) {
        let Ok(elements) = self.elements(file) else { return };
        if found.imports.len() >= MAX_IMPORTS || !found.imports.insert(file.clone()) {
            return;
        }
        for (at, element) in elements.iter().enumerate() {
            let holds = found.decide(element, file, self.index, true);
            let is_doubted = is_doubted || holds.is_none();
            let sdk = element.values.get(if element.name == "Sdk" { "name" } else { "sdk" });
            found.sdks.extend(sdk.cloned());
            match (element.group.as_str(), element.name.as_str()) {
                ("ItemGroup", _) => items.push((file.clone(), elements.clone(), at, false)),
                _ if holds == Some(false) => {}
                ("PropertyGroup", name) => {
                    let (name, value) =
                        (name.to_ascii_lowercase(), found.expand(&element.text, file, self.index, true));
                    found.doubted.extend(is_doubted.then(|| name.clone()));
                    if !(is_doubted && found.properties.contains_key(&name)) {
                        found.properties.insert(name, value);
                    }
                }
                (_, "Import") if sdk.is_none() => {
                    let written = element.values.get("project").map_or("", String::as_str);
                    let imported =
                        match ["Directory.Build.props", "Directory.Build.targets", "Directory.Packages.props"]
                            .into_iter()
                            .find(|name| written.contains("OfFileAbove") && written.contains(name))
                        {
                            Some(name) => self.above(&file.parent().resolve(".."), name),
                            None => {
                                Some(locate(self.index, &file.parent(), &found.expand(written, file, self.index, true)))
                            }
                        };
                    // `Exists` is the usual condition, and a file that is read has met it.
                    let is_doubted = is_doubted && !element.conditions.iter().all(|it| it.trim().starts_with("Exists"));
                    imported.inspect(|imported| self.include(imported, is_doubted, found, items));
                }
                _ => {}
            }
        }
    }

    /// The nearest file of that name, also above the root.
    fn above(&self, folder: &RelPath, name: &str) -> Option<RelPath> {
        let (root, start) = (self.index.root(), folder.under(self.index.root()));
        RelPath::between(root, &start.ancestors().map(|folder| folder.join(name)).find(|it| it.is_file())?)
    }

    fn elements(&mut self, file: &RelPath) -> Result<Rc<Vec<Element>>, String> {
        let index = self.index;
        self.files.entry(file.clone()).or_insert_with(|| elements(&read(index, file)?).map(Rc::new)).clone()
    }
}

fn elements(text: &str) -> Result<Vec<Element>, String> {
    let document = symbridge_base::xml::parse(text)?;
    let name = |node: roxmltree::Node<'_, '_>| node.tag_name().name().to_owned();
    let is_wanted = |node: &roxmltree::Node<'_, '_>| {
        let is_grouped =
            node.parent_element().is_some_and(|it| matches!(it.tag_name().name(), "ItemGroup" | "PropertyGroup"));
        (is_grouped || matches!(node.tag_name().name(), "Project" | "Import" | "Sdk"))
            && !node.ancestors().any(|it| it.tag_name().name() == "Target")
    };
    let element = |node: roxmltree::Node<'_, '_>| {
        let attributes = node.attributes().map(|it| (it.name().to_ascii_lowercase(), it.value().to_owned()));
        let children = node.children().filter(|it| it.is_element());
        let children = children.map(|it| (name(it).to_ascii_lowercase(), it.text().unwrap_or_default().to_owned()));
        let condition = |it: roxmltree::Node<'_, '_>| {
            it.attribute("Condition")
                .or((it.tag_name().name() == "Otherwise").then_some("otherwise"))
                .map(str::to_owned)
        };
        Element {
            group: node.parent_element().map(name).unwrap_or_default(),
            name: name(node),
            text: node.text().unwrap_or_default().trim().to_owned(),
            values: attributes.chain(children).collect(),
            conditions: node.ancestors().filter_map(condition).collect(),
        }
    };
    Ok(document.descendants().filter(|it| it.is_element()).filter(is_wanted).map(element).collect())
}

impl Evaluated {
    /// By its lower-case name; empty if it is not set.
    pub(super) fn property(&self, name: &str) -> &str {
        self.properties.get(name).map_or("", String::as_str)
    }

    pub(super) fn is_true(&self, name: &str) -> bool {
        self.property(name).eq_ignore_ascii_case("true")
    }

    /// What cannot be worked out stays as it is written.
    fn expand(&self, text: &str, file: &RelPath, index: &Index, is_unset_empty: bool) -> String {
        let mut parts = text.split("$(");
        let mut expanded = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (name, rest) = part.split_once(')').unwrap_or(("?", ""));
            let name = name.trim().to_ascii_lowercase();
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let value = match self.properties.get(&name) {
                _ if name == "msbuildthisfiledirectory" => {
                    Some(format!("{}/", file.parent().under(index.root()).display()))
                }
                Some(value) => Some(value.clone()),
                None if SET_ELSEWHERE.contains(&&*name) || name.starts_with("msbuild") => None,
                None => (is_plain && is_unset_empty).then(String::new),
            };
            match value.filter(|it| it.len() + expanded.len() <= MAX_VALUE_BYTES) {
                Some(value) => expanded.extend([&value, rest]),
                None => expanded.extend(["$(", part]),
            }
        }
        expanded
    }

    /// Whether all its conditions hold, if that can be told.
    fn decide(&self, element: &Element, file: &RelPath, index: &Index, is_unset_empty: bool) -> Option<bool> {
        let decide = |condition: &String| {
            let is_doubted =
                self.doubted.iter().any(|name| condition.to_ascii_lowercase().contains(&format!("$({name})")));
            let text = self.expand(condition, file, index, is_unset_empty);
            let ((left, right), wants_equal) =
                text.split_once("==").map(|it| (it, true)).or(text.split_once("!=").map(|it| (it, false)))?;
            let side = |it: &str| {
                let value = it.trim().trim_matches('\'');
                (!value.contains(['\'', '(', '=']) && !is_doubted).then(|| value.to_ascii_lowercase())
            };
            Some((side(left)? == side(right)?) == wants_equal)
        };
        let verdicts: Vec<Option<bool>> = element.conditions.iter().map(decide).collect();
        if verdicts.contains(&Some(false)) { Some(false) } else { verdicts.iter().all(Option::is_some).then_some(true) }
    }
}
