//! This module does as much of MSBuild's evaluation as files alone decide: imports, properties, items, and conditions
//! that compare two texts.
//!
//! As in MSBuild, there are two passes. The first follows imports and sets properties, in order. The second expands
//! the items, which therefore see every property, wherever it was set.

mod elements;
mod properties;

pub(super) use properties::Properties;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;

use symbridge_base::gap::ProjectFileProblem;
use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;

use super::files::{locate, read};
use elements::Element;
use properties::{Context, Unset};

/// The most files that are evaluated for one project. Further imports are left out.
const MAX_IMPORTS: usize = 200;
// MSBuild imports the nearest file of each of these names into every project, without being told to.
const BUILD_PROPS: &str = "Directory.Build.props";
const PACKAGES_PROPS: &str = "Directory.Packages.props";
const BUILD_TARGETS: &str = "Directory.Build.targets";

/// Evaluates projects. It reads each file once, however many projects import it.
pub(super) struct Evaluator<'a> {
    pub(super) index: &'a Index,
    files: HashMap<RelPath, Result<Rc<[Element]>, ProjectFileProblem>>,
}

/// What a project and its imports say.
#[derive(Default)]
pub(super) struct Evaluated {
    pub(super) properties: Properties,
    /// The items whose conditions may hold, in order.
    pub(super) items: Vec<Item>,
    /// The files that the project imports, directly or not.
    pub(super) imports: BTreeSet<RelPath>,
    /// The SDKs that it names, such as `Microsoft.NET.Sdk`. A project of the old style names none.
    pub(super) sdks: Vec<String>,
}

/// An element of an `ItemGroup`, with its properties expanded.
pub(super) struct Item {
    /// The element's name, such as `Compile`.
    pub(super) kind: String,
    /// Its attributes and child elements, by lower-case name.
    values: BTreeMap<String, String>,
    /// Whether it has a condition that only a build can decide.
    pub(super) is_conditional: bool,
    /// Whether its file is imported under such a condition.
    pub(super) is_conditionally_imported: bool,
    /// Whether a build would expand its `Include`, `Exclude` and `Remove` to the same paths.
    pub(super) has_certain_paths: bool,
    /// Whether it comes from the `Directory.*.props` files, which are read before the SDK adds its default items.
    pub(super) precedes_default_items: bool,
}

impl Item {
    /// Returns an attribute or child element by its lower-case name. It is empty if there is none.
    pub(super) fn get(&self, name: &str) -> &str {
        self.values.get(name).map_or("", |value| value.trim())
    }

    /// As [`Self::get`], for a list with semicolons.
    pub(super) fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        split_list(self.get(name))
    }
}

impl Evaluated {
    pub(super) fn items_of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.kind == kind)
    }
}

/// Returns the entries of a list with semicolons.
pub(super) fn split_list(text: &str) -> impl Iterator<Item = &str> {
    text.split(';').map(str::trim).filter(|entry| !entry.is_empty())
}

/// Whether `text` still names a property or items, so that only a build can work it out.
pub(super) fn is_unexpanded(text: &str) -> bool {
    text.contains("$(") || text.contains("@(")
}

/// The state of the first pass.
#[derive(Default)]
struct FirstPass {
    evaluated: Evaluated,
    items: Vec<WrittenItem>,
}

/// An item that waits for the second pass.
struct WrittenItem {
    /// The absolute path of its file's folder.
    folder: Rc<Path>,
    /// All elements of its file, of which it is the one at `position`.
    elements: Rc<[Element]>,
    position: usize,
    is_conditionally_imported: bool,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(index: &'a Index) -> Self {
        Self { index, files: HashMap::new() }
    }

    /// Fails only if the project's own file cannot be read. An import that cannot be read is left out.
    pub(super) fn evaluate(&mut self, project: &RelPath) -> Result<Evaluated, ProjectFileProblem> {
        // `import` passes over a file that cannot be read, so the project's own is tried first, for the error.
        self.elements(project)?;
        let folder = project.parent();
        let mut pass = FirstPass::default();
        let properties = &mut pass.evaluated.properties;
        properties.define("msbuildprojectname", project.stem().to_owned());
        properties.define("msbuildprojectdirectory", folder.under(self.index.root()).to_string_lossy().into_owned());

        self.import_nearest(&folder, BUILD_PROPS, &mut pass);
        self.import_nearest(&folder, PACKAGES_PROPS, &mut pass);
        let early_item_count = pass.items.len();
        self.import(project, false, &mut pass);
        self.import_nearest(&folder, BUILD_TARGETS, &mut pass);

        let FirstPass { mut evaluated, items } = pass;
        for (number, written) in items.iter().enumerate() {
            if let Some(mut item) = written.expand(&evaluated.properties) {
                item.precedes_default_items = number < early_item_count;
                evaluated.items.push(item);
            }
        }
        // The project went through `import` like the other files, but is not its own import.
        evaluated.imports.remove(project);
        Ok(evaluated)
    }

    /// Imports the nearest file called `name` in `folder` or above it, if there is one.
    fn import_nearest(&mut self, folder: &RelPath, name: &str, pass: &mut FirstPass) {
        if let Some(file) = self.nearest_file(folder, name) {
            self.import(&file, false, pass);
        }
    }

    /// Runs the first pass over `file`, unless it has been imported already.
    ///
    /// `is_conditionally_imported` says whether an `Import` on the way to it has a condition that only a build can
    /// decide. It is `false` for the project's own file and for the `Directory.*` files, which every build reads.
    fn import(&mut self, file: &RelPath, is_conditionally_imported: bool, pass: &mut FirstPass) {
        let Ok(elements) = self.elements(file) else { return };
        if pass.evaluated.imports.len() >= MAX_IMPORTS || !pass.evaluated.imports.insert(file.clone()) {
            return;
        }

        let folder: Rc<Path> = file.parent().under(self.index.root()).into();
        let context = Context { folder: &folder, unset: Unset::IsEmpty };
        for (position, element) in elements.iter().enumerate() {
            if let Some(sdk) = element.sdk() {
                pass.evaluated.sdks.push(sdk.clone());
            }
            if element.group == "ItemGroup" {
                let elements = elements.clone();
                pass.items.push(WrittenItem { folder: folder.clone(), elements, position, is_conditionally_imported });
                continue;
            }

            let properties = &mut pass.evaluated.properties;
            let is_conditional = match properties.decide_all(&element.conditions, context) {
                Some(false) => continue,
                Some(true) => is_conditionally_imported,
                None => true,
            };
            if element.group == "PropertyGroup" {
                properties.assign(&element.name, &element.text, context, is_conditional);
            } else if element.name == "Import"
                && element.sdk().is_none()
                && let Some(imported) = self.imported_file(element, file, properties, context)
            {
                // `Condition="Exists('x.props')"` is not decided like a comparison. But it holds if `x.props` is the file
                // that is imported, so it does not make the import conditional.
                let only_has_to_exist = element.conditions.iter().all(|it| holds_if_file_exists(it, &imported));
                let has_undecided_condition = is_conditional && !only_has_to_exist;
                self.import(&imported, is_conditionally_imported || has_undecided_condition, pass);
            }
        }
    }

    /// Returns the file that an `Import` element of `file` names.
    fn imported_file(
        &self,
        element: &Element,
        file: &RelPath,
        properties: &Properties,
        context: Context<'_>,
    ) -> Option<RelPath> {
        let written = element.values.get("project").map_or("", String::as_str);
        // These files import their namesake further up with `GetPathOfFileAbove` or `GetDirectoryNameOfFileAbove`.
        for name in [BUILD_PROPS, BUILD_TARGETS, PACKAGES_PROPS] {
            if written.contains("OfFileAbove") && written.contains(name) {
                return self.nearest_file(&file.parent().resolve(".."), name);
            }
        }
        Some(locate(self.index, &file.parent(), &properties.expand(written, context)))
    }

    /// Returns the nearest file of that name in `folder` or above it, also above the root.
    fn nearest_file(&self, folder: &RelPath, name: &str) -> Option<RelPath> {
        let root = self.index.root();
        let file = folder.under(root).ancestors().map(|folder| folder.join(name)).find(|file| file.is_file())?;
        RelPath::between(root, &file)
    }

    /// Returns the elements of `file`, which is read and parsed on the first call only.
    fn elements(&mut self, file: &RelPath) -> Result<Rc<[Element]>, ProjectFileProblem> {
        let index = self.index;
        self.files.entry(file.clone()).or_insert_with(|| Ok(elements::parse(&read(index, file)?)?.into())).clone()
    }
}

impl WrittenItem {
    /// Returns `None` if its condition does not hold.
    fn expand(&self, properties: &Properties) -> Option<Item> {
        let element = &self.elements[self.position];
        let context = Context { folder: &self.folder, unset: Unset::IsUnknown };
        let condition_holds = properties.decide_all(&element.conditions, context);
        if condition_holds == Some(false) {
            return None;
        }

        let mut values = BTreeMap::new();
        let mut has_certain_paths = true;
        for (name, written) in &element.values {
            values.insert(name.clone(), properties.expand(written, context));
            if matches!(name.as_str(), "include" | "exclude" | "remove") && !properties.knows_all_in(written) {
                has_certain_paths = false;
            }
        }
        Some(Item {
            kind: element.name.clone(),
            values,
            is_conditional: condition_holds.is_none(),
            is_conditionally_imported: self.is_conditionally_imported,
            has_certain_paths,
            precedes_default_items: false,
        })
    }
}

/// Whether `condition` is true if the file at `path` exists. An `or` after the `Exists(…)` does no harm, but an `and` does.
fn holds_if_file_exists(condition: &str, path: &RelPath) -> bool {
    let is_joined = condition.split_whitespace().any(|word| word.eq_ignore_ascii_case("and"));
    // The file may also be named by a property alone, which is then taken to be the one that the import uses. Such a
    // condition is told by how it ends, as in `Exists('$(SharedProps)')`.
    let may_name_file = condition.contains(path.file_name()) || condition.contains(")')");
    condition.trim().starts_with("Exists") && may_name_file && !is_joined
}
