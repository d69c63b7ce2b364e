//! This module checks the files as they are on disk.
//!
//! That can take a minute, so other calls use the server meanwhile (see [`crate::sharing`]), and edits may land. A report is
//! complete only if no file that matters has changed while it was made.

mod by_file;
mod by_solution;
mod by_toolchain;
pub(crate) mod report;

use std::collections::BTreeMap;
use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::gap::Gap;
use symbridge_cache::files::Revision;
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_servers::{Extent, Session};
use symbridge_workspace::projects::uses_msbuild;
use symbridge_workspace::{Place, Query, ServerAnswer};
use tokio::time::Instant;

use self::report::{ProjectReport, ReportNote, Selection};
use crate::compiling::toolchain_for;
use crate::verdict::Check;
use crate::{build, sharing};

/// How often a check is made before it admits that the files keep changing under it.
const MAX_ATTEMPTS: usize = 3;
/// The share of a call's time in which one server is asked. The rest is for hints, other languages and the answer.
const SHARE_OF_TIME: f64 = 0.7;

/// Those who have made a check. They say whether a file that has changed meanwhile matters.
#[derive(Default)]
struct Checkers {
    sessions: Vec<Arc<Session>>,
    /// The languages that were checked by the project's own compiler.
    compiled_languages: Vec<&'static Language>,
}

/// The source files of a place, by the name of their language.
pub struct SourceFiles {
    pub checked: BTreeMap<String, Vec<RelPath>>,
    /// The files of languages that the place has too little of for a server to be started.
    left_out: BTreeMap<String, Vec<RelPath>>,
}

/// The files that have any of the selected diagnostics.
pub struct DiagnosedFiles {
    pub paths: Vec<RelPath>,
    /// What the search through whole projects may have missed.
    pub coverage: Coverage,
    /// How many files there was no time to ask about.
    pub out_of_time: usize,
}

/// Gets the selected diagnostics of the files on disk, from the server of each language.
pub async fn check_project(query: &Query, selection: &Selection) -> Result<ProjectReport> {
    let mut attempts = 0;
    loop {
        let revision = query.workspace.index.revision();
        let mut checkers = Checkers::default();
        let mut report = check_all_languages(query, selection, &mut checkers).await?;
        attempts += 1;

        let paths = query.blocking(move |query| Ok(changes_since(query, revision, &checkers))).await?;
        if paths.is_empty() {
            return Ok(report);
        }
        // A check that has run out of time would get less far in what is left.
        let is_out_of_time = report.coverage.gaps().iter().any(|gap| matches!(gap, Gap::OutOfTime { .. }));
        if attempts == MAX_ATTEMPTS || is_out_of_time {
            report.coverage.add(Gap::ChangedDuringCheck { paths });
            return Ok(report);
        }
    }
}

/// Lists the source files in `place`.
pub fn source_files(query: &Query, place: &Place) -> SourceFiles {
    let workspace = &query.workspace;
    let paths = if place.is_file { vec![place.path.clone()] } else { workspace.index.paths(&place.path, |_| true) };
    let mut by_language: BTreeMap<String, Vec<RelPath>> = BTreeMap::new();
    for path in paths {
        if let Some(language) = workspace.source_language_of(&path) {
            by_language.entry(language).or_default().push(path);
        }
    }

    let total = by_language.values().map(Vec::len).sum();
    let (checked, left_out) =
        by_language.into_iter().partition(|(language, paths)| workspace.needs(language, paths.len(), total));
    SourceFiles { checked, left_out }
}

/// Finds those of `paths` that have any of the selected diagnostics. It takes half of the time until `deadline`, and
/// leaves the rest for fixing them.
pub async fn files_with_diagnostics(
    query: &Query,
    language: &str,
    selection: &Selection,
    mut paths: Vec<RelPath>,
    deadline: Instant,
) -> Result<DiagnosedFiles> {
    let session = loaded_session(query, language).await??;
    let halfway = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;

    let mut coverage = Coverage::complete();
    if session.holds_whole_solution() {
        // One run of the chosen rules over each project is far quicker than all rules on each file.
        // It gets under half of the time, so that the scan below can still end by `halfway`.
        let query = query.shortened(0.4);
        let report =
            by_solution::check(&query, language, selection, &paths, query.share_of_time(SHARE_OF_TIME)).await??;
        paths.retain(|path| report.problems.iter().any(|problem| problem.path == *path));
        coverage = report.coverage;
    }

    let scanned = sharing::diagnose_in_turns(query, language, &paths, selection.extent, halfway).await??;
    let mut found = DiagnosedFiles { paths: Vec::new(), coverage, out_of_time: scanned.out_of_time };
    for (document, diagnostics) in scanned.found {
        if diagnostics.iter().any(|diagnostic| selection.keeps(&document, diagnostic)) {
            found.paths.push(document.path);
        }
    }
    Ok(found)
}

/// Makes one attempt at the check. It adds those that it asks to `checkers`.
async fn check_all_languages(query: &Query, selection: &Selection, checkers: &mut Checkers) -> Result<ProjectReport> {
    let place = &selection.place;
    let mut files = source_files(query, place);
    add_other_build_sources(query, place, &mut files);
    if files.checked.is_empty() {
        let problem = format!("there is no source code to check in {}", place.path);
        return Err(Code::NotFound.error(format!("{problem}. Name a source file or its folder")));
    }

    let mut report = ProjectReport::empty();
    if place.path.is_root() && files.checked.keys().any(|language| uses_msbuild(language)) {
        report.coverage.add_all(query.workspace.dotnet_scope().missing.iter().cloned());
    }
    for (language, paths) in &files.checked {
        // Analyzers and quick fixes are a language server's, so most compilers are asked only for errors.
        if let Some(known) = toolchain_for(query, language).await?
            && (selection.extent == Extent::Compiler || symbridge_toolchain::lists_all_diagnostics(known))
            && let Some(found) = by_toolchain::check(query, known, selection, query.share_of_time(SHARE_OF_TIME)).await
        {
            checkers.compiled_languages.push(known);
            report.extend(found);
            continue;
        }
        match check_by_server(query, language, selection, paths, &mut checkers.sessions).await? {
            Ok(mut found) => {
                found.require(paths);
                report.extend(found);
            }
            Err(error) if can_build_instead(language, selection, &error) => {
                report.extend(check_by_build(query, selection, paths, error).await?);
            }
            Err(error) => report.coverage.add(Gap::NoServerAnswer { error }),
        }
    }
    for (language, paths) in files.left_out {
        report.notes.push(ReportNote::MinorLanguage { language, files: paths.len() });
    }
    if !report.coverage.is_partial() && report.problems.is_empty() {
        report.coverage.add_all(report.evidence.shortfall());
    }
    report.problems.sort_by(|a, b| (&a.path, a.span).cmp(&(&b.path, b.span)));
    Ok(report)
}

/// Adds the files of other forms that hold code of a language, such as Razor and Vue components.
fn add_other_build_sources(query: &Query, place: &Place, files: &mut SourceFiles) {
    for language in Language::all() {
        let is_in_use = if language.projects.uses_msbuild {
            query.workspace.dotnet_scope().is_dotnet
        } else {
            // One notebook in a project of another language is not worth a compiler, unless it is all that is asked for.
            files.checked.is_empty() || files.checked.contains_key(language.name)
        };
        if !is_in_use || files.left_out.contains_key(language.name) {
            continue;
        }
        let extensions = language.checking.build_inputs.other_sources;
        for path in query.workspace.index.paths(&place.path, |path| path.has_extension(extensions)) {
            files.checked.entry(language.name.to_owned()).or_default().push(path);
        }
    }
}

async fn check_by_server(
    query: &Query,
    language: &str,
    selection: &Selection,
    paths: &[RelPath],
    sessions: &mut Vec<Arc<Session>>,
) -> Result<ServerAnswer<ProjectReport>> {
    let session = match loaded_session(query, language).await? {
        Ok(session) => session,
        Err(error) => return Ok(Err(error)),
    };
    sessions.push(session.clone());

    let deadline = query.share_of_time(SHARE_OF_TIME);
    if session.holds_whole_solution() {
        by_solution::check(query, language, selection, paths, deadline).await
    } else {
        by_file::check(query, language, &session, selection, paths, deadline).await
    }
}

/// Waits for the server of `language`. The session says what kind of server it is; no lease comes with it.
async fn loaded_session(query: &Query, language: &str) -> Result<ServerAnswer<Arc<Session>>> {
    query.with_server(language, |session| async { Ok(session) }).await
}

/// Returns the files that have changed since `revision` and that matter to any of `checkers`. Blocks.
fn changes_since(query: &Query, revision: Revision, checkers: &Checkers) -> Vec<RelPath> {
    // A write does not tell the index. That happens only with the next refresh.
    query.workspace.refresh();
    let (_, changes) = query.workspace.index.changes_since(revision);
    let matters = |path: &RelPath| {
        let grammar = query.workspace.index.grammar_of(path);
        let is_compiled = grammar.is_some_and(|grammar| checkers.compiled_languages.contains(&grammar.language()));
        is_compiled || checkers.sessions.iter().any(|session| session.depends_on(path))
    };
    changes.into_iter().map(|change| change.path).filter(matters).collect()
}

/// Whether `dotnet build` can stand in for a server that failed with `error`. One that is only loading will answer
/// sooner than a build.
fn can_build_instead(language: &str, selection: &Selection, error: &Error) -> bool {
    uses_msbuild(language) && error.code != Code::Loading && selection.extent == Extent::Compiler
}

async fn check_by_build(
    query: &Query,
    selection: &Selection,
    paths: &[RelPath],
    server_error: Error,
) -> Result<ProjectReport> {
    let mut report = ProjectReport::empty();
    let reason = Gap::NoServerAnswer { error: server_error };
    let mut errors = match build::project_errors(query).await? {
        Ok(errors) => errors,
        Err(why_not_built) => {
            report.coverage.add_all([reason, why_not_built]);
            return Ok(report);
        }
    };

    let scope = query.workspace.dotnet_scope();
    let built: Vec<RelPath> = paths.iter().filter(|path| scope.covers(path)).cloned().collect();
    report.checked = built.len();
    report.evidence.add_checked(built);
    report.notes.push(ReportNote::Checked { check: Check::Build { reason } });
    if !errors.is_empty() {
        report.coverage.add(Gap::BuildSkipsDependents);
    } else if report.checked == 0 {
        report.coverage.add(Gap::PlaceOutsideBuild);
    }
    errors.retain(|error| selection.place.path.holds(&error.path));
    report.problems = errors;
    Ok(report)
}
