//! This module finds the projects that were compiled against an old build of the edited code.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use symbridge_base::gap::WhyNotCompiled;
use symbridge_cache::text::RelPath;

use super::compile::ProjectResult;
use super::imports::is_declaration_file;
use super::packages::Packages;
use super::projects::Project;
use crate::context::Context;
use crate::report::Weight;

/// The packages and projects around the one that is checked.
pub(super) struct Neighbours<'a> {
    pub(super) packages: &'a Packages,
    pub(super) projects: &'a [Arc<Project>],
}

/// Puts the `result` of `project` in doubt if it rests on the `required` files as they were earlier.
pub(super) fn doubt_if_stale(
    cx: &Context,
    project: &Project,
    result: &mut ProjectResult,
    neighbours: &Neighbours,
    required: &BTreeSet<RelPath>,
) {
    if !has_read_stale_copy(cx, project, &result.loaded, neighbours, required) {
        return;
    }
    // With old declarations, the compiler can miss errors, and can report some that the edit has mended.
    for finding in &mut result.report.findings {
        finding.weight = Weight::Doubtful;
    }
    for path in project.files.intersection(required) {
        result.report.doubts.insert(path.clone(), WhyNotCompiled::BuiltCopy);
    }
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
        // What is sought is an old build of another package that the edit affects, such as `ui/dist/index.d.ts`. The
        // files in `cx.outputs` have just been built with the edit, and so are not old.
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
