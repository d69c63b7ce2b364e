//! This module asks `tsc` what each `tsconfig.json` compiles, and chooses the ones that a check needs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use symbridge_base::gap::Gap;
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_workspace::caches::Derived;

use super::imports::Imports;
use super::packages::Packages;
use super::program::Tsc;
use crate::context::Context;

/// The fields of a `package.json` that say where other packages find its code.
const ENTRY_FIELDS: &[&str] = &["exports", "types", "typings", "typesVersions", "main", "module"];

/// What one `tsconfig.json` or `jsconfig.json` compiles.
#[derive(Debug)]
pub(super) struct Project {
    pub(super) config: RelPath,
    /// The files that it lists or matches. It also compiles all that they import.
    pub(super) files: BTreeSet<RelPath>,
    /// The project files that it refers to.
    references: Vec<RelPath>,
    /// The folder into which a build writes its declarations, if it writes any.
    pub(super) output: Option<RelPath>,
    pub(super) checks_javascript: bool,
}

/// What `tsc --showConfig` prints. Its paths begin at the project file's folder.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ShownConfig {
    compiler_options: Options,
    files: Vec<String>,
    references: Vec<Reference>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Options {
    check_js: bool,
    composite: bool,
    declaration_dir: Option<String>,
    out_dir: Option<String>,
    root_dir: Option<String>,
}

#[derive(Deserialize)]
struct Reference {
    path: String,
}

/// The projects that have been read, for as long as no JSON file changes and no file comes or goes.
type KnownProjects = Derived<ContentHash, Mutex<HashMap<RelPath, Arc<Project>>>>;

/// The state of one search for projects.
struct Search<'a> {
    cx: &'a Context,
    known: Arc<Mutex<HashMap<RelPath, Arc<Project>>>>,
    projects: BTreeMap<RelPath, Arc<Project>>,
    failures: BTreeMap<RelPath, Gap>,
}

/// The projects that a check has to run.
pub(super) struct Needed {
    /// Each comes after those that it uses.
    pub(super) projects: Vec<Arc<Project>>,
    /// The project files among them that nothing is known to run, and whose files others compile too.
    pub(super) perhaps_unused: BTreeSet<RelPath>,
    /// The project files of those whose built declarations others read, in place of their sources.
    pub(super) built: BTreeSet<RelPath>,
    /// Why a project file cannot be read.
    pub(super) failures: Vec<Gap>,
}

pub(crate) fn is_project_file(path: &RelPath) -> bool {
    let name = path.file_name();
    (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && path.extension() == "json"
}

/// Returns the projects to run for the `required` files.
pub(super) fn needed_for(cx: &Context, packages: &Packages, imports: &Imports, required: &BTreeSet<RelPath>) -> Needed {
    let mut search = Search::new(cx);
    let configs = all_configs(cx);
    let folders: BTreeSet<RelPath> = required.iter().flat_map(RelPath::ancestors).collect();
    let may_compile_any = |config: &&RelPath| folders.contains(&config.parent()) || lists_outer_files(cx, config);
    // A file such as `tsconfig.base.json` is often only there to be extended. One that a script names is really run.
    let is_run = |config: &&RelPath| {
        matches!(config.stem(), "tsconfig" | "jsconfig") || packages.mentions(config, &["scripts"], config.file_name())
    };

    for config in configs.iter().filter(may_compile_any).filter(is_run) {
        search.load_with_references(config);
    }
    let mut needed: Vec<Arc<Project>> = search.projects.values().cloned().collect();
    needed.retain(|project| !project.files.is_disjoint(required));
    // The failures are taken here, so that a project file which is only tried below gives no gap if it cannot be read.
    let failures = std::mem::take(&mut search.failures).into_values().collect();

    // Any other project file may be run by a bundler or in CI. It surely is if nothing else compiles some of its files.
    let mut perhaps_unused = BTreeSet::new();
    for config in configs.iter().filter(may_compile_any) {
        if search.projects.contains_key(config) || !configs_extending(cx, config, &configs).is_empty() {
            continue;
        }
        let Some(project) = search.load_with_references(config) else { continue };
        let files: Vec<&RelPath> = project.files.intersection(required).collect();
        if files.is_empty() {
            continue;
        }
        if files.iter().all(|path| needed.iter().any(|other| other.files.contains(*path))) {
            perhaps_unused.insert(config.clone());
        }
        needed.push(project);
    }

    // Nothing uses the projects that are perhaps unused, so they can come last.
    let (mut last, mut used): (Vec<_>, Vec<_>) = needed.into_iter().partition(|it| perhaps_unused.contains(&it.config));
    // An error is likeliest in the edited files' own package, and is to be found before the time is up.
    let is_beside_edit = |project: &Project| {
        let package = packages.folder_of(&project.config);
        cx.texts_before.iter().any(|(path, _)| packages.folder_of(path) == package)
    };
    used.sort_by_key(|project| !is_beside_edit(project));
    let mut projects = Vec::new();
    let mut visited = BTreeSet::new();
    for project in &used {
        search.add_in_order(project, &used, packages, imports, &mut visited, &mut projects);
    }
    perhaps_unused.retain(|config| !visited.contains(config));
    last.retain(|project| perhaps_unused.contains(&project.config));

    let is_built = |project: &&Arc<Project>| is_used_as_built(project, &projects, packages, imports);
    let built = projects.iter().filter(is_built).map(|project| project.config.clone()).collect();
    projects.extend(last);
    Needed { projects, perhaps_unused, built, failures }
}

/// Adds to `edited` the `sources` of each project that inherits options from an edited project file.
pub(super) fn with_inheritors(cx: &Context, mut edited: BTreeSet<RelPath>, sources: &[RelPath]) -> BTreeSet<RelPath> {
    let configs = all_configs(cx);
    let mut pending: Vec<RelPath> = edited.iter().filter(|path| is_project_file(path)).cloned().collect();
    while let Some(config) = pending.pop() {
        for other in configs_extending(cx, &config, &configs) {
            if edited.insert(other.clone()) {
                edited.extend(sources.iter().filter(|path| other.parent().holds(path)).cloned());
                pending.push(other.clone());
            }
        }
    }
    edited
}

fn all_configs(cx: &Context) -> Vec<RelPath> {
    cx.copy.paths().filter(|path| is_project_file(path) && !cx.is_ignored(path)).cloned().collect()
}

/// Returns those of `configs` that may extend `config`. A path that leads through a package is known by its last part.
fn configs_extending<'a>(cx: &Context, config: &RelPath, configs: &'a [RelPath]) -> Vec<&'a RelPath> {
    let mut extending = Vec::new();
    for other in configs.iter().filter(|other| *other != config) {
        for base in strings_under(cx, other, "extends") {
            let base = format!("{}.json", base.trim_end_matches(".json"));
            let is_config = if base.starts_with('.') {
                other.parent().resolve(&base) == *config
            } else {
                RelPath::parse(&base).file_name() == config.file_name()
            };
            if is_config {
                extending.push(other);
            }
        }
    }
    extending
}

/// Whether `config` names files outside its own folder, as with `"include": ["../src"]`.
fn lists_outer_files(cx: &Context, config: &RelPath) -> bool {
    ["include", "files"].iter().flat_map(|key| strings_under(cx, config, key)).any(|path| path.starts_with(".."))
}

/// Returns the string or the list of strings that `config` itself has under `key`.
fn strings_under(cx: &Context, config: &RelPath, key: &str) -> Vec<String> {
    let parsed = jsonc_parser::parse_to_serde_value(cx.read(config).text(), &Default::default());
    let fields: Value = parsed.unwrap_or_default();
    let values = fields[key].as_array().map_or(std::slice::from_ref(&fields[key]), Vec::as_slice);
    values.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}

/// Whether other `projects` read the declarations that a build of `project` writes, and not its sources.
fn is_used_as_built(project: &Project, projects: &[Arc<Project>], packages: &Packages, imports: &Imports) -> bool {
    let Some(output) = &project.output else { return false };
    if projects.iter().any(|other| other.references.contains(&project.config)) {
        return true;
    }

    let Some(package) = packages.folder_of(&project.config) else { return false };
    let is_imported_by_other_package = projects.iter().any(|other| {
        packages.folder_of(&other.config) != Some(package)
            && imports.packages_imported_by(&other.files).contains(package)
    });
    let within_package = output.below(package).filter(|folder| !folder.is_root());
    is_imported_by_other_package
        && within_package.is_some_and(|folder| packages.mentions(package, ENTRY_FIELDS, &format!("{folder}/")))
}

impl<'a> Search<'a> {
    fn new(cx: &'a Context) -> Self {
        let key = cx.copy.fingerprint(|path| path.extension() == "json");
        let known = cx.query.workspace.slot::<KnownProjects>().get_or_build(key, |_| Ok(Mutex::default()));
        Self { cx, known: known.unwrap_or_default(), projects: BTreeMap::new(), failures: BTreeMap::new() }
    }

    /// Reads the project of `config`, and all that it refers to.
    fn load_with_references(&mut self, config: &RelPath) -> Option<Arc<Project>> {
        let mut pending = vec![config.clone()];
        while let Some(next) = pending.pop() {
            if self.projects.contains_key(&next) || self.failures.contains_key(&next) {
                continue;
            }
            let known = self.known.lock().get(&next).cloned();
            match known.map_or_else(|| Project::read(self.cx, &next).map(Arc::new), Ok) {
                Ok(project) => {
                    pending.extend(project.references.iter().cloned());
                    self.known.lock().insert(next.clone(), project.clone());
                    self.projects.insert(next, project);
                }
                Err(gap) => {
                    self.failures.insert(next, gap);
                }
            }
        }
        self.projects.get(config).cloned()
    }

    /// Adds `project` to `ordered`, after the projects that it refers to and the `needed` ones whose packages it imports.
    fn add_in_order(
        &self,
        project: &Arc<Project>,
        needed: &[Arc<Project>],
        packages: &Packages,
        imports: &Imports,
        visited: &mut BTreeSet<RelPath>,
        ordered: &mut Vec<Arc<Project>>,
    ) {
        if !visited.insert(project.config.clone()) {
            return;
        }
        // A project that is referred to has to be built even if the edit leaves it alone, since it may never have been.
        let mut used: Vec<&Arc<Project>> = project.references.iter().filter_map(|it| self.projects.get(it)).collect();
        let imported = imports.packages_imported_by(&project.files);
        used.extend(
            needed.iter().filter(|other| packages.folder_of(&other.config).is_some_and(|it| imported.contains(it))),
        );

        for other in used {
            self.add_in_order(other, needed, packages, imports, visited, ordered);
        }
        // A project file that only lists references has nothing of its own to compile.
        if !project.files.is_empty() {
            ordered.push(project.clone());
        }
    }
}

impl Project {
    fn read(cx: &Context, config: &RelPath) -> Result<Self, Gap> {
        let folder = config.parent();
        let shown = show_config(cx, config)?;
        let resolve =
            |path: &String| cx.path_of(&cx.in_copy(&folder).join(path)).unwrap_or_else(|| folder.resolve(path));

        let mut references = Vec::new();
        for reference in &shown.references {
            let path = resolve(&reference.path);
            references.push(if path.extension() == "json" { path } else { path.child("tsconfig.json") });
        }

        let options = &shown.compiler_options;
        let mut output = options.declaration_dir.as_ref().or(options.out_dir.as_ref()).map(resolve);
        // With no folder for them, the declarations lie beside the sources.
        if output.is_none() && options.composite {
            output = Some(options.root_dir.as_ref().map_or(folder.clone(), resolve));
        }

        let files = shown.files.iter().map(resolve).collect();
        Ok(Self { config: config.clone(), files, references, output, checks_javascript: options.check_js })
    }
}

/// Asks the first compiler that can read the project file at `config` what it says.
fn show_config(cx: &Context, config: &RelPath) -> Result<ShownConfig, Gap> {
    let mut failure = cx.failure("tsc", &format!("it is not installed for {config}"));
    for tsc in Tsc::candidates(&cx.query, cx.language, &config.parent()) {
        let mut command = tsc.command(cx, config);
        command.arg("--showConfig");
        let output = cx.run(&tsc.name, command)?;
        if let Ok(shown) = serde_json::from_str(&output.stdout) {
            return Ok(shown);
        }
        // This error says that the project matches no file, which is no fault in one that is there to be extended.
        if output.stdout.contains("error TS18003") && !configs_extending(cx, config, &all_configs(cx)).is_empty() {
            return Ok(ShownConfig::default());
        }
        failure = cx.failure(&tsc.name, &format!("{config}: {}", output.complaint()));
    }
    Err(failure)
}
