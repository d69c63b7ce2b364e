//! This module asks `tsc` what each `tsconfig.json` compiles, and chooses the ones that a check needs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use symbridge_base::gap::Gap;
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_workspace::caches::Derived;

use super::imports::Imports;
use super::is_project_file;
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

/// Returns the projects to run for the `required` files, each after those that it uses, and why any cannot be read.
pub(super) fn needed_for(
    cx: &Context,
    packages: &Packages,
    imports: &Imports,
    required: &BTreeSet<RelPath>,
) -> (Vec<Arc<Project>>, Vec<Gap>) {
    let mut search = Search::new(cx);
    let folders: BTreeSet<RelPath> = required.iter().flat_map(RelPath::ancestors).collect();
    let is_around = |config: &&RelPath| folders.contains(&config.parent());
    // A file such as `tsconfig.base.json` is often only there to be extended. One that a script names is really run.
    let is_run = |config: &&RelPath| {
        matches!(config.stem(), "tsconfig" | "jsconfig") || packages.mentions(config, &["scripts"], config.file_name())
    };
    let configs: Vec<RelPath> =
        cx.copy.paths().filter(|path| is_project_file(path) && !cx.is_ignored(path)).cloned().collect();

    for config in configs.iter().filter(is_around).filter(is_run) {
        search.load_with_references(config);
    }
    let mut needed: Vec<Arc<Project>> = search.projects.values().cloned().collect();
    needed.retain(|project| !project.files.is_disjoint(required));
    let failures = std::mem::take(&mut search.failures).into_values().collect();

    // The other project files count only where they compile something that is left over.
    let is_covered =
        |path: &RelPath, needed: &[Arc<Project>]| needed.iter().any(|project| project.files.contains(path));
    for config in
        configs.iter().filter(is_around).filter(|config| !is_run(config) && !is_extended(cx, config, &configs))
    {
        let left_over: Vec<&RelPath> = required.iter().filter(|path| !is_covered(path, &needed)).collect();
        if left_over.iter().any(|path| config.parent().holds(path))
            && let Some(project) = search.load_with_references(config)
            && left_over.iter().any(|path| project.files.contains(*path))
        {
            needed.push(project);
        }
    }

    let mut ordered = Vec::new();
    let mut visited = BTreeSet::new();
    for project in &needed {
        search.add_in_order(project, &needed, packages, imports, &mut visited, &mut ordered);
    }
    (ordered, failures)
}

/// Whether the name of `config` stands in any other of `configs`, as it does after `extends`.
fn is_extended(cx: &Context, config: &RelPath, configs: &[RelPath]) -> bool {
    configs.iter().any(|other| other != config && cx.read(other).text().contains(config.stem()))
}

/// Whether other `projects` read the declarations that a build of `project` writes, and not its sources.
pub(super) fn is_used_as_built(project: &Project, projects: &[Arc<Project>], packages: &Packages) -> bool {
    let Some(output) = &project.output else { return false };
    if projects.iter().any(|other| other.references.contains(&project.config)) {
        return true;
    }

    let Some(package) = packages.folder_of(&project.config) else { return false };
    let has_other_package = projects.iter().any(|other| packages.folder_of(&other.config) != Some(package));
    let within_package = output.below(package).filter(|folder| !folder.is_root());
    has_other_package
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
        // This error says that the project matches no file.
        if output.stdout.contains("error TS18003") {
            return Ok(ShownConfig::default());
        }
        failure = cx.failure(&tsc.name, &format!("{config}: {}", output.complaint()));
    }
    Err(failure)
}
