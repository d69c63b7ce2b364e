//! This module checks TypeScript and JavaScript with the project's own `tsc`, one `tsconfig.json` at a time.
//!
//! `compile` runs `tsc` on a whole project. Before version 7 that is slow, so for an edit `partial` has a `worker` check
//! only the files that the edit can break.

mod compile;
mod imports;
mod loose;
mod outcome;
mod packages;
mod partial;
mod program;
mod projects;
mod stale;
mod worker;

use std::collections::BTreeSet;

use symbridge_base::gap::WhyNotCompiled;
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;

use self::compile::ProjectResult;
use self::imports::Imports;
use self::packages::Packages;
use self::partial::PartialCheck;
use self::program::Tsc;
pub(crate) use self::projects::is_project_file;
use self::projects::{Needed, Project};
use self::stale::Neighbours;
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
    // The root is its own parent, so this has the root folder tried even if it has no manifest.
    manifests.push(RelPath::root());
    manifests.iter().any(|manifest| !Tsc::candidates(query, language, &manifest.parent()).is_empty())
}

pub(crate) fn check(cx: &mut Context, scope: &Scope) -> Report {
    let sources = cx.files_with(&[SCRIPT_EXTENSIONS, COMPONENT_EXTENSIONS].concat());
    let packages = Packages::of(cx);
    let imports = Imports::of(cx, &packages, &sources);
    let dependents_of = |edited| imports.with_dependents(cx, projects::with_inheritors(cx, edited, &sources));
    let mut report = Report::requiring(required_files(cx, scope, &sources, is_project_file, dependents_of));
    let edited: BTreeSet<RelPath> = match scope {
        Scope::Edit { changes, .. } => changes.keys().cloned().collect(),
        Scope::Place(_) => BTreeSet::new(),
    };

    // A project compiles what it imports with its own options, under which even an edited body can be wrong. So the
    // projects of the importers are run even if the importers themselves are not required.
    let mut compiled_with = report.required.clone();
    let importers = imports.with_dependents(cx, edited.clone());
    compiled_with.extend(importers.into_iter().filter(|path| !cx.is_ignored(path)));
    let needed = projects::needed_for(cx, &packages, &imports, &compiled_with);
    report.gaps.extend(needed.failures.iter().cloned());

    let mut partial = PartialCheck::of(cx, scope);
    let mut results = check_projects(cx, &needed, partial.as_mut());
    if is_seen_only_by_itself(&edited, &results) {
        report.required.retain(|path| edited.contains(path));
        results.retain(|(_, result)| edited.iter().any(|path| result.loaded.contains_key(path)));
    }
    let is_out_of_time = partial.is_some_and(|partial| partial.is_out_of_time());

    let neighbours = Neighbours { packages: &packages, projects: &needed.projects };
    for (project, mut result) in results {
        stale::doubt_if_stale(cx, project, &mut result, &neighbours, &report.required);
        if needed.perhaps_unused.contains(&project.config) {
            report.extend(only_as_doubts(result.report));
            continue;
        }
        result.unread_with_unresolved_imports.retain(|path| report.required.contains(path));
        if !result.unread_with_unresolved_imports.is_empty() && !is_out_of_time {
            for path in partial::with_reported_imports(cx, project, &result.unread_with_unresolved_imports) {
                result.report.doubts.insert(path, WhyNotCompiled::UnresolvedImports);
            }
        }
        report.extend(result.report);
    }

    if is_out_of_time {
        report.has_stopped_at_error = true;
        let unchecked = report.unchecked();
        report.skipped.extend(unchecked.into_iter().map(|path| (path, WhyNotCompiled::EarlierErrors)));
    } else {
        check_loose_files(cx, &packages, &mut report);
    }
    for path in imports.users_of_installed_copies(&report.required) {
        report.doubts.insert(path, WhyNotCompiled::BuiltCopy);
    }
    report
}

/// Checks the `needed` projects in order. With `partial`, each is checked only in part where that can be done.
fn check_projects<'a>(
    cx: &mut Context,
    needed: &'a Needed,
    mut partial: Option<&mut PartialCheck>,
) -> Vec<(&'a Project, ProjectResult)> {
    let mut results = Vec::new();
    for project in &needed.projects {
        if partial.as_ref().is_some_and(|partial| partial.is_over()) {
            break;
        }
        // Such a project can only raise doubts, which add nothing to an error. They come last.
        if needed.perhaps_unused.contains(&project.config) && partial.as_ref().is_some_and(|it| it.has_found_error()) {
            break;
        }
        // Only `tsc` writes the declarations that the next projects need.
        let is_built = needed.built.contains(&project.config);
        let in_part = match &mut partial {
            Some(partial) if !is_built => partial.check(cx, project),
            _ => None,
        };
        results.push((&**project, in_part.unwrap_or_else(|| compile::check_whole(cx, project, is_built))));
    }
    results
}

/// Whether the compiler has shown that no other file can notice the edit to the `edited` ones. Each project that loads
/// one must have found its declarations unchanged. That also clears the importers which no compiler can read.
fn is_seen_only_by_itself(edited: &BTreeSet<RelPath>, results: &[(&Project, ProjectResult)]) -> bool {
    for path in edited {
        let is_checked = results.iter().any(|(_, result)| result.report.has_checked(path));
        let is_changed = results.iter().any(|(_, it)| it.loaded.contains_key(path) && !it.keeps_declarations);
        if !is_checked || is_changed {
            return false;
        }
    }
    !edited.is_empty()
}

/// Returns what counts of the `report` on a project that nothing is known to run. Its errors refuse no edit, and its
/// failure to check says nothing.
fn only_as_doubts(report: Report) -> Report {
    let mut findings = report.findings;
    for finding in &mut findings {
        finding.weight = Weight::Doubtful;
    }
    Report { findings, ..Report::default() }
}

/// Checks the required files that no project compiles, such as a script or a tool's settings.
fn check_loose_files(cx: &mut Context, packages: &Packages, report: &mut Report) {
    let mut unchecked = report.unchecked();
    // A skipped file is left out: it has a project, whose compiler has stopped at earlier errors.
    unchecked.retain(|path| path.has_extension(SCRIPT_EXTENSIONS) && !report.skipped.contains_key(path));
    for step in loose::steps_for(cx, packages, unchecked) {
        report.extend(cx.take(step));
    }
}
