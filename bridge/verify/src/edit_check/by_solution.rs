//! This module checks an edit with the built-in C# server, which finds and checks all that the edit can affect.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::mem::discriminant;

use symbridge_base::coverage::Coverage;
use symbridge_base::gap::{Gap, TimeLimit};
use symbridge_cache::text::RelPath;
use symbridge_navigate::occurrences::occurrences;
use symbridge_servers::{CheckedChange, FileChange, FileName, Session, Severity, Shortfall};
use symbridge_workspace::{Query, RequestError};

use super::request::{Compiled, CompilerVerdict, Request};
use super::syntax;
use crate::edited::{EditedFile, Rename, documents_after, documents_before, is_edited, put_all};
use crate::findings::{self, Reported};
use crate::hints;
use crate::matching::{Comparison, compare_errors};
use crate::problem::Problem;
use crate::scan::Access;
use crate::verdict::{Check, Verdict};

/// What the compiler calls a type that it cannot infer, such as that of `x` in `var x = unknown.Total;`.
const NAMELESS_TYPES: &[&str] = &["", "?", "var"];

pub(super) async fn check(
    query: &Query,
    server: Access<'_>,
    files: &[EditedFile],
    request: Request<'_>,
) -> Result<CompilerVerdict, RequestError> {
    let session = server.session();
    // The server cannot be shown an edit to a file that it does not compile, such as a `.csproj`. The sources may compile
    // only with that edit, so checking them alone could report false errors.
    let unread: Vec<RelPath> = files.iter().map(|file| file.path.clone()).filter(|path| !session.reads(path)).collect();
    if !unread.is_empty() {
        return Ok(CompilerVerdict::unknown(Gap::NeedsBuild { paths: unread }));
    }

    // The rest of the time is for reading the answer, and for hints.
    let duration = request.time_to_check(query, 0.8);
    let changes: Vec<FileChange> = files.iter().map(as_change).collect();
    let checked = query.in_time(session.check_change(&changes, duration)).await?;

    let session = session.clone();
    let own_files = files.to_vec();
    let renamed = request.renamed.cloned();
    let time_limit = request.time_limit(query);
    let read =
        move |query: &Query| Ok(read_verdict(query, &session, &own_files, renamed.as_ref(), &checked, time_limit));
    let mut verdict = query.blocking(read).await?;

    if verdict.introduced.iter().chain(&verdict.uncertain).any(hints::can_be_given) {
        // `check_change` carried the texts in its request, but for hints the server itself has to see the edit. A
        // shared server is used only for a saved edit, which it sees on disk.
        if let Access::Exclusive(lease) = server {
            put_all(lease, files);
        }
        hints::add(query, Some(server), files, &mut verdict.introduced).await;
        hints::add(query, Some(server), files, &mut verdict.uncertain).await;
    }
    Ok(CompilerVerdict { verdict, compiled: Compiled::InAllConfigurations })
}

fn as_change(file: &EditedFile) -> FileChange<'_> {
    FileChange {
        path: &file.path,
        before: file.before.as_ref().map(|document| document.source.text()),
        after: file.after.as_ref().map(|document| document.source.text()),
    }
}

/// Turns the server's answer into a verdict. Blocks.
fn read_verdict(
    query: &Query,
    session: &Session,
    files: &[EditedFile],
    renamed: Option<&Rename>,
    checked: &CheckedChange,
    time_limit: TimeLimit,
) -> Verdict {
    let before = findings::locate(query, session, &checked.before, &documents_before(files));
    let after = findings::locate(query, session, &checked.after, &documents_after(files));
    let compare = |severity| -> Comparison {
        compare_errors(of_severity(&before, severity), of_severity(&after, severity), files, renamed)
    };

    let Comparison { mut introduced, preexisting } = compare(Severity::Error);
    let uncertain = take_uncertain(&mut introduced, &before, &after, checked);
    let mut warnings = compare(Severity::Warning).introduced;
    warnings.retain(|warning| !findings::is_analyzer_failure(&warning.code));
    let checks = vec![Check::Server { server: session.name().to_owned(), files: checked.checked_files }];
    let mut verdict =
        Verdict { introduced, preexisting, uncertain, warnings, checks, was_compiled: true, ..Verdict::default() };
    // The server finds the dependents itself, from the compiler's symbols. It has finished only if it has checked all.
    if checked.is_finished {
        let left_out = [paths_of(session, &checked.not_compiled), paths_of(session, &checked.inactive)].concat();
        verdict
            .evidence
            .add_checked(files.iter().map(|file| file.path.clone()).filter(|path| !left_out.contains(path)));
    }

    // The compiler has not read files in no project, nor code under an inactive `#if`. Only the grammar can check
    // those.
    let paths = paths_of(session, &checked.not_compiled);
    if !paths.is_empty() {
        verdict.introduced.extend(syntax_errors_in(files, &paths));
        verdict.gaps.push(Gap::InNoProject { paths });
    }
    let paths = paths_of(session, &checked.inactive);
    if !paths.is_empty() {
        // The project's build passes over such a branch, so an error in it is listed and refuses nothing.
        if verdict.introduced.is_empty() {
            verdict.uncertain.extend(syntax_errors_in(files, &paths));
        }
        verdict.gaps.push(Gap::InactiveCode { paths });
    }

    if !checked.is_finished {
        verdict.gaps.push(Gap::CheckUnfinished { time_limit });
    } else if !checked.ran_analyzers && verdict.introduced.is_empty() && verdict.uncertain.is_empty() {
        // The server skips the analyzers once it has found new errors, so that is a gap only if there are none.
        verdict.gaps.push(Gap::AnalyzersSkipped);
    }
    // An edit's own errors also leave types unknown and generators failing, so these gaps mean something only without any.
    if verdict.introduced.is_empty() {
        verdict.gaps.extend(unresolved_code(session, checked, &verdict.uncertain));
        verdict.gaps.extend(findings::crashed_analyzer(&after));
    }
    verdict.gaps.extend(relevant_shortfalls(checked, &verdict.uncertain));
    verdict.gaps.extend(unloaded_dependents(query, session, files, checked));
    verdict
}

fn of_severity(reported: &[Reported], severity: Severity) -> Vec<Problem> {
    let problems = reported.iter().map(|reported| &reported.problem);
    problems.filter(|problem| problem.severity == severity).cloned().collect()
}

fn paths_of(session: &Session, names: &[FileName]) -> Vec<RelPath> {
    names.iter().map(|name| session.path_of(name)).collect()
}

fn syntax_errors_in(files: &[EditedFile], paths: &[RelPath]) -> Vec<Problem> {
    files.iter().filter(|file| paths.contains(&file.path)).flat_map(syntax::new_errors).collect()
}

/// Takes out of `introduced` the errors that may only be caused by what a project lacks on this machine.
fn take_uncertain(
    introduced: &mut Vec<Problem>,
    before: &[Reported],
    after: &[Reported],
    checked: &CheckedChange,
) -> Vec<Problem> {
    let mut unknown_types = findings::unknown_types(before);
    for unresolved in &checked.unresolved {
        unknown_types.extend(unresolved.types.iter().cloned());
    }
    // A type that the edit itself has changed is no excuse for an error.
    unknown_types.retain(|name| !checked.changed_names.contains(name));

    let mut uncertain_places = HashSet::new();
    for reported in after {
        // An error about a name that this edit has removed is real, whatever the project lacks.
        let was_taken_away = reported.says_something_is_missing() && checked.changed_names.contains(&reported.name);
        if !was_taken_away && reported.may_be_false(&checked.targets, &unknown_types) {
            uncertain_places.insert((&reported.problem.path, reported.problem.span));
        }
    }
    introduced.extract_if(.., |error| uncertain_places.contains(&(&error.path, error.span))).collect()
}

/// Returns a gap if some of the checked code uses types that the compiler does not know, which can hide errors.
fn unresolved_code(session: &Session, checked: &CheckedChange, uncertain: &[Problem]) -> Option<Gap> {
    if !uncertain.is_empty() {
        return Some(Gap::UncertainErrors { count: uncertain.len() });
    }
    if checked.unresolved.is_empty() {
        return None;
    }

    let mut paths = BTreeSet::new();
    let mut types = BTreeSet::new();
    for unresolved in &checked.unresolved {
        paths.insert(session.path_of(&unresolved.file));
        types.extend(unresolved.types.iter().filter(|name| !NAMELESS_TYPES.contains(&name.as_str())).cloned());
    }
    Some(Gap::UnknownTypes { types: types.into_iter().collect(), paths: paths.into_iter().collect() })
}

/// Returns gaps for the shortfalls that can have hidden an error. A shortfall is something that a project lacks on this
/// machine, such as its packages.
fn relevant_shortfalls(checked: &CheckedChange, uncertain: &[Problem]) -> Vec<Gap> {
    let mut by_project = BTreeMap::new();
    for target in &checked.targets {
        let has_unresolved_code = checked.unresolved.iter().any(|unresolved| unresolved.project == target.project);
        // A package can also bring analyzers, whose findings fail a build only where warnings do.
        let packages_matter = has_unresolved_code || !uncertain.is_empty() || target.treats_warnings_as_errors;
        let mut shortfalls = target.shortfalls();
        shortfalls.retain(|shortfall| packages_matter || !matches!(shortfall, Shortfall::Packages(_)));
        // A project has a target for each of its frameworks, and any of them can lack something.
        let of_project: &mut Vec<Shortfall> = by_project.entry(&target.project).or_default();
        shortfalls.retain(|shortfall| !of_project.iter().any(|known| discriminant(known) == discriminant(shortfall)));
        of_project.extend(shortfalls);
    }
    findings::shortfall_gaps(by_project)
}

/// Returns gaps for the code that the server does not have, and that can depend on a changed declaration. Blocks.
fn unloaded_dependents(query: &Query, session: &Session, files: &[EditedFile], checked: &CheckedChange) -> Vec<Gap> {
    // `reached_names` are the names through which other code can notice the edit. With `reaches_all`, any code can.
    if checked.reached_names.is_empty() && !checked.reaches_all {
        return Vec::new();
    }
    let mut gaps = Vec::from_iter(findings::failed_projects(session));

    let index = &query.workspace.index;
    let scope = query.workspace.dotnet_scope();
    let is_unloaded = |path: &RelPath| {
        let is_dotnet = index.grammar_of(path).is_some_and(|grammar| grammar.language().projects.uses_msbuild);
        is_dotnet && !(session.reads(path) && scope.covers(path)) && !is_edited(files, path)
    };
    let mut paths = index.paths(&RelPath::root(), is_unloaded);
    if !paths.is_empty() && !checked.reaches_all {
        // Only the files that hold one of the changed names can break.
        let mut coverage = Coverage::complete();
        let mut holders = BTreeSet::new();
        for name in &checked.reached_names {
            let sites = occurrences(query, name, is_unloaded, &mut coverage);
            holders.extend(sites.into_iter().map(|site| site.file.path));
        }
        gaps.extend(coverage.into_gaps());
        paths = Vec::from_iter(holders);
    }
    if !paths.is_empty() {
        gaps.push(Gap::DependentsNotCompiled { paths });
    }
    gaps
}
