//! This module checks the files on disk with the built-in C# server, which checks a project as its build does.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_base::gap::{Gap, Unit};
use symbridge_base::phrases::plural;
use symbridge_cache::text::RelPath;
use symbridge_servers::{Extent, Finding, ServerError, Session, Severity, TargetState};
use symbridge_workspace::{Query, RequestError, ServerAnswer};
use tokio::time::{Instant, timeout_at};

use super::report::{ProjectReport, ReportNote, Selection};
use crate::findings::{self, Reported};
use crate::hints;
use crate::scan::Access;
use crate::sharing::with_shared_server;

/// What one request asks about: a project, or the one selected file.
struct Subject {
    path: PathBuf,
    /// The selected files that it compiles.
    files: BTreeSet<PathBuf>,
}

/// The server's answers about all the subjects that there was time for.
#[derive(Default)]
struct Answers {
    findings: Vec<Finding>,
    targets: Vec<TargetState>,
}

/// Checks the projects that compile any of `paths`, which are the files of the selected place.
pub(super) async fn check(
    query: &Query,
    language: &str,
    selection: &Selection,
    paths: &[RelPath],
    deadline: Instant,
) -> Result<ServerAnswer<ProjectReport>> {
    // Giving way to an edit loses little: the server goes on with a project's check, and keeps the result.
    with_shared_server(query, language, |session| check_in_session(query, session, selection, paths, deadline)).await
}

async fn check_in_session(
    query: &Query,
    session: Arc<Session>,
    selection: &Selection,
    paths: &[RelPath],
    deadline: Instant,
) -> Result<ProjectReport, RequestError> {
    let mut report = ProjectReport::empty();
    let subjects = list_subjects(query, &session, selection, paths).await?;
    let Answers { findings: found, targets } =
        ask_about_each(query, &session, selection, &subjects, deadline, &mut report).await?;
    note_stray_files(query, paths, &subjects, &mut report);

    let fixable = found.iter().filter(|finding| finding.has_fix).map(|finding| finding.code.clone()).collect();
    let own_session = session.clone();
    let reported = query.blocking(move |query| Ok(findings::locate(query, &own_session, &found, &[]))).await?;

    let mut gaps = Vec::from_iter(findings::crashed_analyzer(&reported));
    let uncertain = add_selected(selection, reported, &targets, &mut report);
    if uncertain > 0 {
        gaps.push(Gap::UncertainErrorsLeftOut { count: uncertain });
    }
    let mut shortfalls: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for target in &targets {
        // A project has a target for each of its frameworks, and one that lacks nothing must not hide one that does.
        let of_project = shortfalls.entry(&target.project).or_default();
        if of_project.is_empty() {
            *of_project = target.shortfalls();
        }
    }
    gaps.extend(findings::shortfall_gaps(shortfalls));
    if !selection.place.is_file {
        gaps.extend(findings::failed_projects(&session));
    }

    if selection.extent == Extent::Compiler {
        hints::add(query, Some(Access::Shared(&session)), &[], &mut report.problems).await;
    } else {
        report.fixable = fixable;
        gaps.extend(query.workspace.extra_analyzers(&query.client_env).problems);
        if gaps.is_empty() {
            report.notes.push(ReportNote::AnalyzersRan);
        }
    }
    report.coverage.add_all(gaps);
    Ok(report)
}

/// Returns the one selected file, or else each project that has a file in the selected place.
async fn list_subjects(
    query: &Query,
    session: &Session,
    selection: &Selection,
    paths: &[RelPath],
) -> Result<Vec<Subject>, RequestError> {
    let root = query.workspace.root();
    let place = selection.place.path.under(root);
    let selected: HashSet<PathBuf> = paths.iter().map(|path| path.under(root)).collect();

    // A project has one target for each of its frameworks.
    let mut subjects: Vec<Subject> = Vec::new();
    for target in query.in_time(session.loaded_targets()).await? {
        let path = if selection.place.is_file { place.clone() } else { target.state.project };
        let files = target.files.into_iter().filter(|file| selected.contains(file));
        match subjects.iter_mut().find(|subject| subject.path == path) {
            Some(subject) => subject.files.extend(files),
            None => subjects.push(Subject { path, files: files.collect() }),
        }
    }

    // A project whose sources are all gone still has errors of its own.
    let is_project_in_place = |subject: &Subject| !selection.place.is_file && subject.path.starts_with(&place);
    subjects.retain(|subject| !subject.files.is_empty() || is_project_in_place(subject));
    Ok(subjects)
}

/// Asks about each subject for as long as there is time, and says in `report` how far it got.
async fn ask_about_each(
    query: &Query,
    session: &Session,
    selection: &Selection,
    subjects: &[Subject],
    deadline: Instant,
    report: &mut ProjectReport,
) -> Result<Answers, RequestError> {
    let ids: Vec<String> = selection.ids.iter().map(|id| id.trim().to_owned()).collect();
    // Diagnostics that are selected by their codes are wanted at any severity.
    let severity = if ids.is_empty() { selection.severity } else { Severity::Hint };

    let mut answers = Answers::default();
    let mut checked_files = BTreeSet::new();
    for (done, subject) in subjects.iter().enumerate() {
        let progress = || format!("checked {done} of {}", plural(subjects.len(), "project"));
        let asking = query.reporting(session.survey(&subject.path, selection.extent, severity, &ids), progress);
        match timeout_at(deadline, asking).await {
            Ok(Ok(answer)) => {
                answers.findings.extend(answer.items);
                answers.targets.extend(answer.targets);
                checked_files.extend(&subject.files);
            }
            Err(_) | Ok(Err(ServerError::TimedOut { .. })) => {
                report.coverage.add(Gap::OutOfTime { count: subjects.len() - done, unit: Unit::Project });
                break;
            }
            Ok(Err(error)) => return Err(error.into()),
        }
    }
    let root = query.workspace.root();
    let checked = checked_files.into_iter().filter_map(|file| RelPath::between(root, file)).collect();
    report.note_checked(session.name(), checked);
    Ok(answers)
}

/// Names in `report` those of `paths` that no project compiles.
fn note_stray_files(query: &Query, paths: &[RelPath], subjects: &[Subject], report: &mut ProjectReport) {
    let mut stray = Vec::new();
    for path in paths {
        let file = path.under(query.workspace.root());
        if !subjects.iter().any(|subject| subject.files.contains(&file)) {
            stray.push(path.clone());
        }
    }
    if stray.is_empty() {
        return;
    }

    // A build would not compile them either, so they are a gap only if nothing at all was checked.
    let reason = Gap::InNoProject { paths: stray };
    if subjects.is_empty() {
        report.coverage.add(reason);
    } else {
        report.notes.push(ReportNote::StrayFiles { reason });
    }
}

/// Adds the selected problems to `report`. Returns how many errors it has left out, because they may only be caused by
/// what their project lacks on this machine.
fn add_selected(
    selection: &Selection,
    all_reported: Vec<Reported>,
    targets: &[TargetState],
    report: &mut ProjectReport,
) -> usize {
    let unknown_types = findings::unknown_types(&all_reported);
    let mut uncertain = 0;
    for reported in all_reported {
        let problem = &reported.problem;
        // A project also compiles files from beyond the root.
        let is_in_place = selection.place.path.is_root() || selection.place.path.holds(&problem.path);
        let is_in_wanted_file = is_in_place && (selection.keeps_generated_files() || !reported.is_generated);
        if !is_in_wanted_file || !selection.keeps_kind(&problem.code, problem.severity) {
            continue;
        }

        if selection.extent == Extent::Compiler && reported.may_be_false(targets, &unknown_types) {
            uncertain += 1;
        } else {
            report.problems.push(reported.problem);
        }
    }
    uncertain
}
