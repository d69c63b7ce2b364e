//! The diagnostics of the files as they are on disk.

use std::collections::{BTreeMap, BTreeSet};

use symbridge_base::error::{Code, Error, Result};
use symbridge_base::gap::{Gap, Unit};
use symbridge_cache::text::RelPath;
use symbridge_servers::{ExclusiveLease, Extent, IN_NO_PROJECT};
use symbridge_workspace::{Place, Query, RequestError};
use tokio::time::timeout_at;

use crate::sweep::{diagnose_saved_files, unchecked_gap};
use crate::{Check, Problem, ProjectReport, ReportNote, Selection, build, findings, hints, solution_survey};

/// What a C# solution compiles besides its sources.
const COMPILED_WITH_CSHARP: [&str; 3] = ["razor", "cshtml", "vb"];

/// The source files of a place, by language.
pub struct SourceFiles {
    pub checked: BTreeMap<String, Vec<RelPath>>,
    /// Those of languages that the place has only a little of.
    left_out: BTreeMap<String, Vec<RelPath>>,
}

pub fn source_files(query: &Query, place: &Place) -> SourceFiles {
    let workspace = &query.workspace;
    let paths = if place.is_file { vec![place.path.clone()] } else { workspace.index.paths(&place.path, |_| true) };
    let mut all: BTreeMap<String, Vec<RelPath>> = BTreeMap::new();
    for (language, path) in paths.into_iter().filter_map(|path| Some((workspace.source_language_of(&path)?, path))) {
        all.entry(language).or_default().push(path);
    }
    let total = all.values().map(Vec::len).sum();
    let (checked, left_out) =
        all.into_iter().partition(|(language, paths)| workspace.needs(language, paths.len(), total));
    SourceFiles { checked, left_out }
}

pub async fn check_project(query: &Query, selection: &Selection) -> Result<ProjectReport> {
    let SourceFiles { mut checked, left_out } = source_files(query, &selection.place);
    if !left_out.contains_key("csharp") && query.workspace.dotnet_scope().is_dotnet {
        for path in query.workspace.index.paths(&selection.place.path, |it| it.has_extension(&COMPILED_WITH_CSHARP)) {
            checked.entry("csharp".into()).or_default().push(path);
        }
    }
    if checked.is_empty() {
        let path = &selection.place.path;
        return Err(Code::NotFound
            .error(format!("there is no source code to check in {path}. Name a source file or its folder")));
    }
    let mut all = ProjectReport::empty();
    if selection.place.path.is_root() && checked.contains_key("csharp") {
        all.coverage.add_all(query.workspace.dotnet_scope().missing.iter().cloned());
    }
    for (language, paths) in &checked {
        let ask = |trial| async move { of_server(query, &trial, selection, paths).await };
        match query.with_trial(language, ask).await? {
            Ok(found) => all.extend(found),
            Err(why) if language == "csharp" && why.code != Code::Loading && selection.extent == Extent::Compiler => {
                all.extend(of_build(query, selection, paths, why).await?);
            }
            Err(why) => all.coverage.add(Gap::NoServerAnswer { error: why }),
        }
    }
    let aside = left_out
        .iter()
        .map(|(language, paths)| ReportNote::MinorLanguage { language: language.clone(), files: paths.len() });
    all.notes.extend(aside);
    all.problems.sort_by(|a, b| (&a.path, a.span).cmp(&(&b.path, b.span)));
    Ok(all)
}

async fn of_server(
    query: &Query,
    trial: &ExclusiveLease,
    selection: &Selection,
    paths: &[RelPath],
) -> Result<ProjectReport, RequestError> {
    if trial.holds_whole_solution() {
        return solution_survey::survey(query, trial, selection, paths).await;
    }
    let (paths, unread): (Vec<RelPath>, Vec<RelPath>) = paths.iter().cloned().partition(|path| trial.reads(path));
    let swept = diagnose_saved_files(query, trial, &paths, selection.extent, query.share_of_time(0.7)).await?;
    let mut survey = ProjectReport::empty();
    if !unread.is_empty() {
        survey.coverage.add(Gap::NotReadByServer { server: trial.name().to_owned(), paths: unread });
    }
    survey.note_checked(trial.name(), swept.checked);
    let has_load_trouble = !trial.warnings().is_empty();
    // A build would not compile a stray file either, but a project that failed to load it would.
    for (&why, paths) in &swept.unchecked {
        if why == IN_NO_PROJECT && !has_load_trouble && swept.checked > 0 {
            survey.notes.push(ReportNote::StrayFiles { reason: unchecked_gap(why, paths) });
        } else {
            survey.coverage.add(unchecked_gap(why, paths));
        }
    }
    if swept.out_of_time > 0 {
        survey.coverage.add(Gap::OutOfTime { count: swept.out_of_time, unit: Unit::File });
    }
    if let Some(caveat) = &trial.diagnostics().caveat {
        survey.coverage.add(Gap::ServerCaveat { caveat: caveat.clone() });
    }
    if has_load_trouble {
        survey.notes.push(ReportNote::LoadWarnings);
    }
    let mut asked = BTreeSet::new();
    for (document, diagnostics) in &swept.found {
        for diagnostic in diagnostics.iter().filter(|it| selection.keeps(document, it)) {
            survey.problems.push(Problem::of(document, diagnostic));
            if selection.extent == Extent::WithAnalyzers && asked.insert(&diagnostic.code) {
                let has_fix = timeout_at(query.share_of_time(0.5), trial.has_fix(document, diagnostic)).await;
                survey.fixable.extend(matches!(has_fix, Ok(Ok(true))).then(|| diagnostic.code.clone()));
            }
        }
    }
    if selection.extent == Extent::Compiler {
        hints::add(query, trial, &[], &mut survey.problems).await;
        return Ok(survey);
    }
    let failure = swept.found.iter().flat_map(|(_, all)| all).find(|it| findings::is_analyzer_failure(&it.code));
    match failure {
        _ if !trial.diagnostics().has_analyzers => {
            survey.notes.push(ReportNote::NoAnalyzers { server: trial.name().to_owned() })
        }
        Some(failure) => survey.coverage.add(Gap::AnalyzerFailed { message: failure.message.clone() }),
        None if has_load_trouble => survey.coverage.add(Gap::AnalyzersMayNotHaveLoaded),
        None => match query
            .workspace
            .dotnet_scope()
            .missing_analyzer(query.workspace.root())
            .filter(|_| paths.iter().any(|it| it.has_extension(&["cs"])))
        {
            Some(missing) => survey.coverage.add(Gap::AnalyzerMissing { path: missing.clone() }),
            None => survey.notes.push(ReportNote::AnalyzersRan),
        },
    }
    Ok(survey)
}

async fn of_build(query: &Query, selection: &Selection, paths: &[RelPath], why: Error) -> Result<ProjectReport> {
    let mut survey = ProjectReport::empty();
    match build::errors(query).await? {
        Ok(errors) => {
            let scope = query.workspace.dotnet_scope();
            survey.checked = paths.iter().filter(|path| scope.covers(path)).count();
            survey
                .notes
                .push(ReportNote::Checked { check: Check::Build { reason: Gap::NoServerAnswer { error: why } } });
            if !errors.is_empty() {
                survey.coverage.add(Gap::BuildSkipsDependents);
            } else if survey.checked == 0 {
                survey.coverage.add(Gap::PlaceOutsideBuild);
            }
            survey.problems = errors.into_iter().filter(|it| selection.place.path.holds(&it.path)).collect();
        }
        Err(problem) => survey.coverage.add_all([Gap::NoServerAnswer { error: why }, problem]),
    }
    Ok(survey)
}
