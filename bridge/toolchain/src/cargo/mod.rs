//! This module checks Cargo workspaces with `cargo check`, and finds the code that `#[cfg]` has kept from it.

mod check;
mod conditional;
mod configurations;
mod optional;
mod workspaces;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use symbridge_base::gap::WhyNotCompiled;
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::words;
use symbridge_servers::process::Command;
use symbridge_workspace::Query;

use self::check::{Check, Configuration, Units};
use self::conditional::{Region, regions};
use self::configurations::Choices;
use self::workspaces::{CargoWorkspace, Workspaces};
use crate::context::Context;
use crate::copy::Contents;
use crate::imports::required_files;
use crate::report::Report;
use crate::scope::{Reach, Scope};

/// A build script or a macro can read any file, so all are copied.
pub(crate) const CONTENTS: Contents = Contents { extensions: &[], outputs: &["Cargo.lock"], uses_node_modules: false };
const PROGRAM: &str = "cargo";
const MANIFEST: &str = "Cargo.toml";
/// The most configurations besides the usual one that a workspace is checked in.
const MAX_OTHER_CONFIGURATIONS: usize = 4;

pub(crate) fn is_available(query: &Query, _: &'static Language) -> bool {
    let has_manifest = !query.workspace.index.paths(&RelPath::root(), is_project_file).is_empty();
    has_manifest && query.client_env.environment.find(PROGRAM).is_some()
}

pub(crate) fn is_project_file(path: &RelPath) -> bool {
    path.file_name() == MANIFEST
}

pub(crate) fn check(cx: &mut Context, scope: &Scope) -> Report {
    let workspaces = Workspaces::of(cx);
    let sources = cx.files_with(&["rs"]);
    let dependents_of = |edited: BTreeSet<RelPath>| {
        let mut dependents = workspaces.graph(sources.iter().chain(&edited)).with_dependents(edited.clone());
        if !dependents.iter().any(|path| takes_in_other_files(cx.read(path).text())) {
            dependents.retain(|path| !workspaces.is_beside_program(path, &edited));
        }
        dependents
    };
    let mut report = Report::requiring(required_files(cx, scope, &sources, is_project_file, dependents_of));
    report.errors_hide_others = true;

    report.gaps.extend(workspaces.failures_for(&report.required));
    for workspace in workspaces.holding(&report.required) {
        check_workspace(cx, workspace, scope, &mut report);
    }

    // What no compiler has read can still be ruled out if it cannot notice the edit.
    for path in report.unchecked() {
        if !can_notice(scope, &path, cx.read(&path).text()) {
            report.required.remove(&path);
        }
    }
    report
}

/// Whether the code `text` may compile a source from another folder, as a test that borrows a program's module does.
fn takes_in_other_files(text: &str) -> bool {
    text.contains("#[path") || text.contains("include!") || text.contains(", path = \"")
}

/// Checks `workspace` as Cargo does by default, and then with the features and targets that affected code needs.
fn check_workspace(cx: &mut Context, workspace: &CargoWorkspace, scope: &Scope, report: &mut Report) {
    let units = Units::default();
    let check = |configuration| Check { root: workspace.root.clone(), configuration, units: units.clone() };
    let first = cx.take(check(Configuration::default()));
    let is_stuck = first.has_errors() || !first.gaps.is_empty();
    report.extend(first);

    let files: Vec<RelPath> =
        report.required.iter().filter(|path| workspace.package_of(path).is_some()).cloned().collect();
    let mut tried = vec![Configuration::default()];
    let mut uncompiled = uncompiled_regions(cx, scope, &files, &units, report);
    // If the usual build fails, another would mostly fail in the same way.
    while !is_stuck && !uncompiled.is_empty() && tried.len() <= MAX_OTHER_CONFIGURATIONS {
        let choices = Choices::of(cx, &workspace.root, &units);
        let mut wanted = uncompiled.iter().filter_map(|(path, region)| choices.compiling(workspace, path, region));
        let Some(configuration) = wanted.find(|configuration| !tried.contains(configuration)) else { break };

        let mut other = cx.take(check(configuration.clone()));
        // If it fails, its code stays unchecked, and is named below.
        other.gaps.clear();
        report.extend(other);
        tried.push(configuration);
        uncompiled = uncompiled_regions(cx, scope, &files, &units, report);
    }

    if !is_stuck {
        for configuration in optional::configurations_for(cx, workspace, scope) {
            let other = cx.take(check(configuration));
            // A package may never have compiled in this way. Only its errors count, and only the new ones.
            report.extend(Report { findings: other.findings, ..Report::default() });
        }
    }

    let reason = if is_stuck { WhyNotCompiled::EarlierErrors } else { WhyNotCompiled::OtherConfiguration };
    for (path, region) in uncompiled {
        // A line such as `#[cfg(windows)] mod win;` may be listed only because it leads to a file that was not
        // compiled. The answer then names that file, and no doubt falls on the file that has the line.
        if region.is_affected_by(scope, &path, cx.read(&path).text()) {
            report.doubts.insert(path, reason);
        }
    }
    // The reason is noted for every file, but is used only for those that no run has checked.
    report.skipped.extend(files.into_iter().map(|path| (path, reason)));
}

/// Returns the conditional code in `files` that has not been compiled and should be. That is what can notice the edit,
/// and each `mod` line that leads to a file which can.
fn uncompiled_regions(
    cx: &Context,
    scope: &Scope,
    files: &[RelPath],
    units: &Units,
    report: &Report,
) -> Vec<(RelPath, Region)> {
    let (read, unread): (Vec<&RelPath>, Vec<&RelPath>) = files.iter().partition(|path| report.has_checked(path));
    // These are the names of the modules that may lead to a file which no run has read. For `src/win/pipe.rs`, they
    // include `pipe` and `win`, since either `mod` line may be the conditional one.
    let mut unread_modules = BTreeSet::new();
    for path in unread.into_iter().filter(|path| can_notice(scope, path, cx.read(path).text())) {
        unread_modules.extend(path.ancestors().map(|part| part.stem().to_owned()));
    }
    // The `mod` line can be in a file that is not required itself.
    let candidates = if unread_modules.is_empty() { read.into_iter().cloned().collect() } else { units.files() };

    let mut uncompiled = Vec::new();
    for path in candidates {
        let source = cx.read(&path);
        for region in regions(&path, source.text()) {
            let is_affected = report.required.contains(&path) && region.is_affected_by(scope, &path, source.text());
            let leads_to_unread = region.module.as_ref().is_some_and(|name| unread_modules.contains(name));
            if (is_affected || leads_to_unread) && !units.have_compiled(&path, &region) {
                uncompiled.push((path.clone(), region));
            }
        }
    }
    uncompiled
}

/// Whether a whole file, which has this `text`, is edited or can be broken by the edit.
fn can_notice(scope: &Scope, path: &RelPath, text: &str) -> bool {
    match scope {
        Scope::Place(_) => true,
        Scope::Edit { changes, reach } => changes.contains_key(path) || is_reached(reach, text),
    }
}

/// Whether `code` that imports the edited files can be broken by the edit.
fn is_reached(reach: &Reach, code: &str) -> bool {
    match reach {
        Reach::Bodies => false,
        Reach::Names(names) => words(code).any(|word| names.contains(word)),
        Reach::Importers => true,
    }
}

impl Region {
    /// Whether this code, in the file at `path` with this `text`, is edited or can be broken by the edit.
    fn is_affected_by(&self, scope: &Scope, path: &RelPath, text: &str) -> bool {
        // Without an edit, the check is only about what this machine builds by default. Code for other platforms and
        // features is then not asked for.
        let Scope::Edit { changes, reach } = scope else { return false };
        let mut changed_spans = changes.get(path).into_iter().flatten();
        let is_edited = changed_spans.any(|span| span.start < self.context.end && self.context.start < span.end);
        is_edited || is_reached(reach, self.context.of(text))
    }
}

/// Begins a command of Cargo or of rustc in `folder`, which is in the copy. The folder decides which toolchain runs.
fn command(cx: &Context, program: &str, folder: &Path) -> Command {
    let program = cx.environment().find(program).unwrap_or_else(|| PathBuf::from(program));
    let mut command = cx.command(&program, &RelPath::root());
    command.current_dir(folder);
    if !cx.may_download() {
        command.env("CARGO_NET_OFFLINE", "true").env("RUSTUP_AUTO_INSTALL", "0");
    }
    command
}
