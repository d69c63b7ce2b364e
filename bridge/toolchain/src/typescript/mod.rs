//! This module checks TypeScript and JavaScript with the project's own `tsc`, one `tsconfig.json` at a time.

mod compile;
mod imports;
mod loose;
mod packages;
mod program;
mod projects;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use symbridge_base::gap::WhyNotCompiled;
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;

use self::compile::Compile;
use self::imports::Imports;
use self::packages::Packages;
use self::program::Tsc;
use self::projects::Project;
use crate::context::Context;
use crate::copy::Contents;
use crate::imports::required_files;
use crate::report::{Report, Weight};
use crate::scope::Scope;

const SCRIPT_EXTENSIONS: &[&str] = &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];
const JAVASCRIPT_EXTENSIONS: &[&str] = &["js", "jsx", "mjs", "cjs"];
/// These files hold scripts that can import the project's code, and that `tsc` cannot read.
const COMPONENT_EXTENSIONS: &[&str] = &["vue", "svelte", "astro"];

pub(crate) const CONTENTS: Contents = Contents {
    extensions: &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "vue", "svelte", "astro", "json"],
    outputs: &[],
    uses_node_modules: true,
};

pub(crate) fn is_available(query: &Query, language: &'static Language) -> bool {
    let index = &query.workspace.index;
    // Deno has imports and globals of its own, which `tsc` would report as errors.
    if ["deno.json", "deno.jsonc"].iter().any(|name| index.contains(&RelPath::parse(name))) {
        return false;
    }
    let mut manifests = index.paths(&RelPath::root(), |path| path.file_name() == packages::MANIFEST);
    manifests.push(RelPath::root());
    manifests.iter().any(|manifest| !Tsc::candidates(query, language, &manifest.parent()).is_empty())
}

pub(crate) fn is_project_file(path: &RelPath) -> bool {
    let name = path.file_name();
    (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && path.extension() == "json"
}

pub(crate) fn check(cx: &mut Context, scope: &Scope) -> Report {
    let sources = cx.files_with(&[SCRIPT_EXTENSIONS, COMPONENT_EXTENSIONS].concat());
    let packages = Packages::of(cx);
    let imports = Imports::of(cx, &packages, &sources);
    let required = required_files(cx, scope, &sources, is_project_file, |edited| imports.with_dependents(cx, edited));
    let mut report = Report::requiring(required);

    // A project compiles what it imports with its own options, under which even an edited body can be wrong.
    let mut compiled_with = report.required.clone();
    if let Scope::Edit { changes, .. } = scope {
        let importers = imports.with_dependents(cx, changes.keys().cloned().collect());
        compiled_with.extend(importers.into_iter().filter(|path| !cx.is_ignored(path)));
    }
    let (projects, failures) = projects::needed_for(cx, &packages, &imports, &compiled_with);
    report.gaps.extend(failures);
    for project in &projects {
        let is_built = projects::is_used_as_built(project, &projects, &packages);
        check_project(cx, project, is_built, &Neighbours { packages: &packages, projects: &projects }, &mut report);
    }

    // What no project compiles is still code that an edit can break, such as a script or a tool's settings.
    let mut unchecked = report.unchecked();
    unchecked.retain(|path| path.has_extension(SCRIPT_EXTENSIONS) && !report.skipped.contains_key(path));
    for step in loose::steps_for(cx, &packages, unchecked) {
        report.extend(cx.take(step));
    }

    for path in imports.users_of_installed_copies(&report.required) {
        report.doubts.insert(path, WhyNotCompiled::BuiltCopy);
    }
    report
}

/// The packages and projects around the one that is checked.
struct Neighbours<'a> {
    packages: &'a Packages,
    projects: &'a [Arc<Project>],
}

/// Checks one project. If it `is_built`, its declarations are put into the copy for the projects that follow.
fn check_project(
    cx: &mut Context,
    project: &Arc<Project>,
    is_built: bool,
    neighbours: &Neighbours,
    report: &mut Report,
) {
    let step = Compile::new(project.clone(), is_built);
    let loaded = step.loaded_files();
    let mut found = cx.take(step);

    let loaded = loaded.lock();
    if has_read_stale_copy(cx, project, &loaded, neighbours, &report.required) {
        // With old declarations, the compiler can miss errors, and can report some that the edit has mended.
        for finding in &mut found.findings {
            finding.weight = Weight::Doubtful;
        }
        for path in project.files.intersection(&report.required) {
            found.doubts.insert(path.clone(), WhyNotCompiled::BuiltCopy);
        }
    }
    report.extend(found);
}

/// Whether the compiler has read something that was made from `required` files as they were earlier.
///
/// `loaded` has each file of the project that it has read, and says whether that was the copy's.
fn has_read_stale_copy(
    cx: &Context,
    project: &Project,
    loaded: &BTreeMap<RelPath, bool>,
    neighbours: &Neighbours,
    required: &BTreeSet<RelPath>,
) -> bool {
    let Neighbours { packages, projects } = neighbours;
    let own_package = packages.folder_of(&project.config);
    let affected_packages: BTreeSet<Option<&RelPath>> = required.iter().map(|path| packages.folder_of(path)).collect();

    for (path, &is_in_copy) in loaded {
        // An installed package can have a link back into the user's own folder, which lacks the edit.
        if !is_in_copy && required.contains(path) {
            return true;
        }
        let package = packages.folder_of(path);
        if package == own_package || !affected_packages.contains(&package) || cx.outputs.contains(path) {
            continue;
        }
        // A file of declarations is written by a build, unless it is among a project's own sources.
        let is_source = projects.iter().any(|other| other.files.contains(path));
        if !is_source && (is_declaration_file(path) || cx.is_ignored(path)) {
            return true;
        }
    }
    false
}

/// Whether the file is like `cart.d.ts`.
fn is_declaration_file(path: &RelPath) -> bool {
    path.stem().ends_with(".d")
}
