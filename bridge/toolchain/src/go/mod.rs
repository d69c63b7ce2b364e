//! This module checks Go modules with the `go` command, for this platform and for the others that their files name.

mod constraints;
mod imports;
mod list;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use symbridge_base::gap::{Gap, WhyNotCompiled};
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;

use self::constraints::{Configuration, Constraint, Platform};
use self::list::{Compile, PROGRAM};
use crate::context::{Context, innermost};
use crate::copy::Contents;
use crate::imports::required_files;
use crate::report::Report;
use crate::scope::Scope;

/// Any file can be embedded, so all are copied.
pub(crate) const CONTENTS: Contents = Contents { extensions: &[], outputs: &["go.work.sum"], uses_node_modules: false };
const EXTENSIONS: &[&str] = &["go"];
const MODULE_FILE: &str = "go.mod";
/// The most configurations besides the usual one that a module is compiled in. For each new platform, `go` first has to
/// compile its standard library.
const MAX_OTHER_CONFIGURATIONS: usize = 8;

pub(crate) fn is_available(query: &Query, _: &'static Language) -> bool {
    let has_module = !query.workspace.index.paths(&RelPath::root(), |path| path.file_name() == MODULE_FILE).is_empty();
    has_module && query.client_env.environment.find(PROGRAM).is_some()
}

pub(crate) fn is_project_file(path: &RelPath) -> bool {
    matches!(path.file_name(), MODULE_FILE | "go.work")
}

pub(crate) fn check(cx: &mut Context, scope: &Scope) -> Report {
    let modules = cx.folders_with(MODULE_FILE);
    let mut sources = cx.files_with(EXTENSIONS);
    sources.retain(|path| innermost(&modules, path).is_none_or(|module| is_seen_by_go(module, path)));
    let dependents_of = |edited| imports::graph(cx, &modules, &sources).with_dependents(edited);
    let mut report = Report::requiring(required_files(cx, scope, &sources, is_project_file, dependents_of));
    // After a syntax error, the compiler checks no types.
    report.errors_hide_others = true;

    // A package is compiled whole. The other platforms' files in it are tried too, even if they cannot notice the edit,
    // because the edited code may use something that only this platform has.
    let packages: BTreeSet<RelPath> = report.required.iter().map(RelPath::parent).collect();
    let mut by_module: BTreeMap<&RelPath, Vec<RelPath>> = BTreeMap::new();
    for path in sources.iter().filter(|path| packages.contains(&path.parent())) {
        if let Some(module) = innermost(&modules, path) {
            by_module.entry(module).or_default().push(path.clone());
        }
    }

    for (module, files) in by_module {
        if let Err(gap) = check_module(cx, module, &files, &mut report) {
            report.gaps.push(gap);
        }
    }
    report
}

/// Whether `go` takes the file for part of `module`'s own code. It passes over some folders and files by their names.
fn is_seen_by_go(module: &RelPath, path: &RelPath) -> bool {
    let mut within_module = path.ancestors().take_while(|part| part != module);
    !within_module
        .any(|part| matches!(part.file_name(), "testdata" | "vendor") || part.file_name().starts_with(['_', '.']))
}

/// Compiles the packages of `files` as `go` does by default. Each file that this leaves out, such as `a_windows.go` on
/// Linux, then has the packages compiled again in a configuration that takes it in.
fn check_module(cx: &mut Context, module: &RelPath, files: &[RelPath], report: &mut Report) -> Result<(), Gap> {
    let program = cx.environment().find(PROGRAM).unwrap_or_else(|| PathBuf::from(PROGRAM));
    let host = host_platform(cx, &program, module)?;
    let compile = |configuration: &Configuration, targets: BTreeSet<RelPath>| Compile {
        program: program.clone(),
        module: module.clone(),
        configuration: configuration.clone(),
        targets,
    };

    let usual = Configuration::usual(&host);
    let packages: BTreeSet<RelPath> = files.iter().map(RelPath::parent).collect();
    let first = cx.take(compile(&usual, packages.clone()));
    let has_failed = !first.gaps.is_empty();
    report.extend(first);
    // If `go` cannot load the module, it cannot in another configuration either.
    if has_failed {
        return Ok(());
    }

    let mut left_out = Vec::new();
    for path in files {
        if !report.has_checked(path) && !report.skipped.contains_key(path) {
            report.skipped.insert(path.clone(), WhyNotCompiled::OtherConfiguration);
            left_out.push((path, Constraint::of(path, cx.read(path).text())));
        }
    }
    // The required files come first, in case there are too many configurations.
    left_out.sort_by_key(|(path, _)| !report.required.contains(*path));

    let mut tried = vec![usual.clone()];
    for (path, constraint) in &left_out {
        if report.has_checked(path) {
            continue;
        }
        // A file with `//go:build ignore` is part of no package, so it is compiled alone, by its name.
        if constraint.is_program_of_its_own() {
            if report.required.contains(*path) {
                report.extend(cx.take(compile(&usual, BTreeSet::from([(*path).clone()]))));
            }
        } else if let Some(configuration) = constraint.find_configuration(&host)
            && !tried.contains(&configuration)
            && tried.len() <= MAX_OTHER_CONFIGURATIONS
        {
            cx.note_configuration(&configuration);
            let mut other = cx.take(compile(&configuration, packages.clone()));
            // If it fails, its files stay unchecked. That is a gap only where they are required.
            other.gaps.clear();
            report.extend(other);
            tried.push(configuration);
        }
    }
    Ok(())
}

/// Asks `go` which platform it compiles for.
fn host_platform(cx: &Context, program: &Path, module: &RelPath) -> Result<Platform, Gap> {
    let mut command = list::command(cx, program, module);
    command.args(["env", "GOOS", "GOARCH"]);
    let output = cx.run(PROGRAM, command)?;
    match output.stdout.split_whitespace().collect::<Vec<_>>()[..] {
        [os, arch] => Ok(Platform { os: os.to_owned(), arch: arch.to_owned() }),
        _ => Err(cx.failure(PROGRAM, output.complaint())),
    }
}
