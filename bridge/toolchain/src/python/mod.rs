//! This module checks Python: with the checkers that a project configures, and otherwise with the quickest one at hand.
//!
//! A project that configures a checker is held to all of its errors. Any other is held only to those that would make
//! the code fail when it is run.

mod check;
mod checkers;
mod cycles;
mod imports;
mod loading;
mod projects;
mod run_time;
mod typing_imports;

use std::collections::{BTreeMap, BTreeSet};

use symbridge_base::gap::Gap;
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;

use self::check::{Check, Files};
use self::checkers::Checker;
use self::loading::CheckLoading;
use self::projects::{Project, Projects};
use crate::context::{Context, innermost};
use crate::copy::Contents;
use crate::imports::required_files;
use crate::report::Report;
use crate::scope::Scope;

const NOTEBOOK_EXTENSION: &str = "ipynb";
const SOURCE_EXTENSIONS: &[&str] = &["py", "pyi", "pyw", NOTEBOOK_EXTENSION];

/// Besides the sources, the checkers read settings files and `py.typed`, which marks a package as having types.
pub(crate) const CONTENTS: Contents = Contents {
    extensions: &["py", "pyi", "pyw", NOTEBOOK_EXTENSION, "typed", "toml", "cfg", "ini", "json", "txt"],
    outputs: &[],
    uses_node_modules: false,
};

pub(crate) fn is_available(query: &Query, language: &'static Language) -> bool {
    // A missing checker is then installed when a check needs it.
    if query.client_env.options.may_install {
        return true;
    }
    let interpreter =
        symbridge_servers::python::interpreter(query.workspace.root(), &RelPath::root(), &query.client_env.environment);
    Checker::ALL.iter().any(|checker| checker.find(query, language, interpreter.as_deref()).is_some())
}

/// `pyproject.toml` is mostly about other things than the sources, such as what to install, which no checker looks at.
pub(crate) fn is_project_file(_: &RelPath) -> bool {
    false
}

pub(crate) fn check(cx: &mut Context, scope: &Scope) -> Report {
    let sources = cx.files_with(SOURCE_EXTENSIONS);
    let dependents_of = |edited| imports::graph(cx, &sources).with_dependents(edited);
    let mut report = Report::requiring(required_files(cx, scope, &sources, is_project_file, dependents_of));
    let projects = Projects::of(cx);

    let configured = checkers::configured(cx);
    let configured_folders = configured.keys().cloned().collect();
    let folders: BTreeSet<&RelPath> =
        report.required.iter().filter_map(|it| innermost(&configured_folders, it)).collect();
    for folder in folders {
        let project = projects.at(cx, folder);
        for &checker in &configured[folder] {
            run_configured(cx, &project, checker, &mut report);
        }
    }

    // That leaves the projects that configure no checker, and the files that a configured one passes over.
    let mut by_project: BTreeMap<RelPath, Vec<RelPath>> = BTreeMap::new();
    for path in report.unchecked() {
        by_project.entry(projects.folder_of(&path)).or_default().push(path);
    }
    for (folder, files) in by_project {
        let project = projects.at(cx, &folder);
        if let Scope::Edit { changes, .. } = scope {
            let edited = files.iter().filter(|path| changes.contains_key(*path)).cloned().collect();
            report.extend(cx.take(CheckLoading { project: project.clone(), edited }));
        }
        run_quickest(cx, project, files, &mut report);
    }
    report
}

/// Runs a checker that `project` configures, on the files that its settings choose.
fn run_configured(cx: &mut Context, project: &Project, checker: Checker, report: &mut Report) {
    let Some(program) = checker.find_or_install(cx, project) else {
        report
            .gaps
            .push(Gap::CheckerNotInstalled { checker: checker.name().to_owned(), folder: project.folder.clone() });
        return;
    };
    let check = |files| Check { checker, program: program.clone(), project: project.clone(), files };

    let whole = cx.take(check(Files::Configured));
    if !checkers::has_clashing_modules(&whole) {
        report.extend(whole);
        return;
    }
    // Two files such as `a/conftest.py` and `b/conftest.py` stop mypy, so a project with those runs it on parts. A part
    // is a file or folder directly in the project's folder, such as `a`. A part that is a notebook is left out, since
    // mypy reads none. The files of a part that still clashes stay unchecked here, and so go to `run_quickest`.
    let mut parts = BTreeSet::new();
    for path in &report.required {
        parts.extend(path.ancestors().find(|part| !part.is_root() && part.parent() == project.folder));
    }
    for part in parts.into_iter().filter(|part| part.extension() != NOTEBOOK_EXTENSION) {
        let found = cx.take(check(Files::ConfiguredPart(part)));
        if checkers::has_clashing_modules(&found) {
            report.gaps.push(cx.failure(checker.name(), &found.findings[0].message));
        } else {
            report.extend(found);
        }
    }
}

/// Checks `files` of `project` for what would fail when run.
fn run_quickest(cx: &mut Context, project: Project, mut files: Vec<RelPath>, report: &mut Report) {
    let found =
        Checker::QUICKEST_FIRST.iter().find_map(|&checker| Some((checker, checker.find_or_install(cx, &project)?)));
    let Some((checker, program)) = found else {
        report
            .gaps
            .push(cx.failure(Checker::QUICKEST_FIRST[0].name(), "it is not installed. Install it: pip install ty"));
        return;
    };
    if !checker.reads_notebooks() {
        files.retain(|path| path.extension() != NOTEBOOK_EXTENSION);
    }

    // A script can import the modules beside it. So the files of each such folder get a run of their own, with that
    // folder first on the search path, where Python puts it.
    let mut by_script_folder: BTreeMap<Option<RelPath>, Vec<RelPath>> = BTreeMap::new();
    for path in files {
        by_script_folder.entry(projects::script_folder(cx, &project, &path)).or_default().push(path);
    }
    for (script_folder, files) in by_script_folder {
        let mut project = project.clone();
        project.search_path.splice(..0, script_folder.map(|folder| cx.in_copy(&folder)));
        report.extend(cx.take(Check { checker, program: program.clone(), project, files: Files::Named(files) }));
    }
}
