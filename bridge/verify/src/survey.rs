//! The diagnostics of the files as they are on disk.

use std::collections::{BTreeMap, BTreeSet};

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::gap::{Gap, Unit};
use symbridge_base::phrases::plural;
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use symbridge_servers::{Diagnostic, Extent, IN_NO_PROJECT, Severity, Trial};
use symbridge_workspace::{Place, Query, RequestError};
use tokio::time::timeout_at;

use crate::sweep::{sweep_disk, unchecked_gap};
use crate::{Problem, build, findings, hints, solution_survey};

/// What a C# solution compiles besides its sources.
const COMPILED_WITH_CSHARP: [&str; 3] = ["razor", "cshtml", "vb"];

pub struct Selection {
    pub place: Place,
    pub extent: Extent,
    /// The least severe that counts.
    pub severity: Severity,
    /// Empty for all.
    pub ids: Vec<String>,
    pub includes_generated: bool,
}

pub struct Survey {
    pub problems: Vec<Problem>,
    pub checked: usize,
    pub coverage: Coverage,
    /// What checked the files, and what was left out on purpose.
    pub notes: Vec<String>,
    /// The codes that the server has a fix for.
    pub fixable: BTreeSet<String>,
}

/// The source files of a place, by language.
pub struct Sources {
    pub checked: BTreeMap<String, Vec<RelPath>>,
    /// Those of languages that the place has only a little of.
    left_out: BTreeMap<String, Vec<RelPath>>,
}

impl Selection {
    pub fn errors_in(place: Place) -> Self {
        Self { place, extent: Extent::Compiler, severity: Severity::Error, ids: Vec::new(), includes_generated: true }
    }

    pub fn keeps(&self, document: &Document, diagnostic: &Diagnostic) -> bool {
        self.keeps_finding(&diagnostic.code, diagnostic.severity, document.is_generated())
    }

    pub(crate) fn keeps_finding(&self, code: &str, severity: Severity, is_in_generated_file: bool) -> bool {
        // tsc prints TS2304 for what its server calls 2304.
        let is_id =
            |id: &String| [id, id.trim_start_matches("TS")].iter().any(|it| it.trim().eq_ignore_ascii_case(code));
        let is_wanted = if self.ids.is_empty() { severity <= self.severity } else { self.ids.iter().any(is_id) };
        is_wanted && (self.includes_generated || self.place.is_file || !is_in_generated_file)
    }
}

pub fn sources(query: &Query, place: &Place) -> Sources {
    let workspace = &query.workspace;
    let paths = if place.is_file { vec![place.path.clone()] } else { workspace.index.paths(&place.path, |_| true) };
    let mut all: BTreeMap<String, Vec<RelPath>> = BTreeMap::new();
    for (language, path) in paths.into_iter().filter_map(|path| Some((workspace.source_language_of(&path)?, path))) {
        all.entry(language).or_default().push(path);
    }
    let total = all.values().map(Vec::len).sum();
    let (checked, left_out) =
        all.into_iter().partition(|(language, paths)| workspace.needs(language, paths.len(), total));
    Sources { checked, left_out }
}

pub async fn survey(query: &Query, selection: &Selection) -> Result<Survey> {
    let Sources { mut checked, left_out } = sources(query, &selection.place);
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
    let mut all = Survey::new();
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
        .map(|(language, paths)| format!("not checked: {}", plural(paths.len(), &format!("{language} file"))));
    all.notes.extend(aside);
    all.problems.sort_by(|a, b| (&a.path, a.span).cmp(&(&b.path, b.span)));
    Ok(all)
}

async fn of_server(
    query: &Query,
    trial: &Trial,
    selection: &Selection,
    paths: &[RelPath],
) -> Result<Survey, RequestError> {
    if trial.holds_whole_solution() {
        return solution_survey::survey(query, trial, selection, paths).await;
    }
    let (paths, unread): (Vec<RelPath>, Vec<RelPath>) = paths.iter().cloned().partition(|path| trial.reads(path));
    let swept = sweep_disk(query, trial, &paths, selection.extent, query.share_of_time(0.7)).await?;
    let mut survey = Survey { checked: swept.checked, ..Survey::new() };
    if !unread.is_empty() {
        survey.coverage.add(Gap::NotReadByServer { server: trial.name().to_owned(), paths: unread });
    }
    survey.notes.push(format!("{} checked {}", trial.name(), plural(swept.checked, "file")));
    let has_load_trouble = !trial.warnings().is_empty();
    // A build would not compile a stray file either, but a project that failed to load it would.
    for (&why, paths) in &swept.unchecked {
        if why == IN_NO_PROJECT && !has_load_trouble && swept.checked > 0 {
            survey.notes.push(format!("not checked: {}", unchecked_gap(why, paths)));
        } else {
            survey.coverage.add(unchecked_gap(why, paths));
        }
    }
    if swept.late > 0 {
        survey.coverage.add(Gap::OutOfTime { count: swept.late, unit: Unit::File });
    }
    if let Some(caveat) = &trial.diagnostics().caveat {
        survey.coverage.add(Gap::ServerCaveat { caveat: caveat.clone() });
    }
    if has_load_trouble {
        survey.notes.push(
            "the server loaded with warnings, which can cause errors; get_language_server_status shows them".into(),
        );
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
            survey.notes.push(format!("no analyzers ran: {} runs none", trial.name()))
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
            None => survey.notes.push("analyzers ran".into()),
        },
    }
    Ok(survey)
}

async fn of_build(query: &Query, selection: &Selection, paths: &[RelPath], why: Error) -> Result<Survey> {
    let mut survey = Survey::new();
    match build::errors(query).await? {
        Ok(errors) => {
            let scope = query.workspace.dotnet_scope();
            survey.checked = paths.iter().filter(|path| scope.covers(path)).count();
            let cause = why.message.split(". ").next().unwrap_or(&why.message);
            survey.notes.push(format!("`dotnet build` ran on a copy, because {cause}"));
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

impl Survey {
    pub(crate) fn new() -> Self {
        Self {
            problems: Vec::new(),
            checked: 0,
            coverage: Coverage::complete(),
            notes: Vec::new(),
            fixable: BTreeSet::new(),
        }
    }

    fn extend(&mut self, other: Survey) {
        self.problems.extend(other.problems);
        self.checked += other.checked;
        self.coverage.extend(other.coverage);
        self.notes.extend(other.notes);
        self.fixable.extend(other.fixable);
    }
}
