//! The diagnostics of the files on disk from the built-in C# server, which checks a project as its build does.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use symbridge_base::gap::{Gap, Unit};
use symbridge_base::phrases::plural;
use symbridge_cache::text::RelPath;
use symbridge_servers::{ExclusiveLease, Extent, Finding, ServerError, Severity, TargetState};
use symbridge_workspace::{Query, RequestError};
use tokio::time::timeout_at;

use crate::report::{ProjectReport, ReportNote, Selection};
use crate::{findings, hints};

/// `paths` are the files of the selected place that a project may compile.
pub async fn survey(
    query: &Query,
    trial: &ExclusiveLease,
    selection: &Selection,
    paths: &[RelPath],
) -> Result<ProjectReport, RequestError> {
    let mut survey = ProjectReport::empty();
    let (found, targets) = ask(query, trial, selection, paths, &mut survey).await?;
    let fixable = found.iter().filter(|it| it.has_fix).map(|it| it.code.clone()).collect();
    let session = (*trial).clone();
    let reported = query.blocking(move |query| Ok(findings::locate(query, &session, &found, &[]))).await?;

    let mut gaps = Vec::from_iter(findings::crashed_analyzer(&reported));
    let unknown_types = findings::unknown_types(&reported);
    let mut doubted = 0;
    for reported in reported {
        let problem = &reported.problem;
        // A project also compiles files from beyond the root.
        let is_inside = selection.place.path.is_root() || selection.place.path.holds(&problem.path);
        if !is_inside
            || !selection.keeps_kind(&problem.code, problem.severity)
            || reported.is_generated && !selection.keeps_generated_files()
        {
            continue;
        }
        if selection.extent == Extent::Compiler && reported.may_be_false(&targets, &unknown_types) {
            doubted += 1;
        } else {
            survey.problems.push(reported.problem);
        }
    }
    if doubted > 0 {
        gaps.push(Gap::DoubtedErrorsLeftOut { count: doubted });
    }
    let shortfalls: BTreeMap<_, _> = targets.iter().map(|target| (&target.project, target.shortfalls())).collect();
    gaps.extend(findings::shortfall_gaps(shortfalls));
    if !selection.place.is_file {
        gaps.extend(findings::failed_projects(trial));
    }

    if selection.extent == Extent::Compiler {
        hints::add(query, trial, &[], &mut survey.problems).await;
    } else {
        survey.fixable = fixable;
        gaps.extend(query.workspace.extra_analyzers(&query.client_env).problems);
        if gaps.is_empty() {
            survey.notes.push(ReportNote::AnalyzersRan);
        }
    }
    survey.coverage.add_all(gaps);
    Ok(survey)
}

/// Asks about the one file, or about each project that has a file in the place, for as long as there is time.
async fn ask(
    query: &Query,
    trial: &ExclusiveLease,
    selection: &Selection,
    paths: &[RelPath],
    survey: &mut ProjectReport,
) -> Result<(Vec<Finding>, Vec<TargetState>), RequestError> {
    let root = query.workspace.root();
    let wanted: HashSet<PathBuf> = paths.iter().map(|path| path.under(root)).collect();
    let mut units: Vec<(PathBuf, BTreeSet<PathBuf>)> = Vec::new();
    for target in query.in_time(trial.loaded_targets()).await? {
        let files = target.files.into_iter().filter(|file| wanted.contains(file));
        let unit = if selection.place.is_file { selection.place.path.under(root) } else { target.state.project };
        match units.iter_mut().find(|(known, _)| *known == unit) {
            Some((_, known_files)) => known_files.extend(files),
            None => units.push((unit, files.collect())),
        }
    }
    // A project whose sources are all gone still has errors of its own.
    let is_in_place = |unit: &PathBuf| !selection.place.is_file && unit.starts_with(selection.place.path.under(root));
    units.retain(|(unit, files)| !files.is_empty() || is_in_place(unit));

    let ids: Vec<String> = selection.ids.iter().map(|id| id.trim().to_owned()).collect();
    let severity = if ids.is_empty() { selection.severity } else { Severity::Hint };
    let deadline = query.share_of_time(0.7);
    let mut found = Vec::new();
    let mut targets = Vec::new();
    let mut checked = BTreeSet::new();
    for (done, (unit, files)) in units.iter().enumerate() {
        let asking = trial.survey(unit, selection.extent, severity, &ids);
        let asking = query.reporting(asking, || format!("checked {done} of {}", plural(units.len(), "project")));
        match timeout_at(deadline, asking).await {
            Ok(Ok(surveyed)) => {
                found.extend(surveyed.items);
                targets.extend(surveyed.targets);
                checked.extend(files);
            }
            Err(_) | Ok(Err(ServerError::TimedOut { .. })) => {
                survey.coverage.add(Gap::OutOfTime { count: units.len() - done, unit: Unit::Project });
                break;
            }
            Ok(Err(error)) => return Err(error.into()),
        }
    }
    survey.note_checked(trial.name(), checked.len());

    let is_compiled = |path: &&RelPath| units.iter().any(|(_, files)| files.contains(&path.under(root)));
    let stray: Vec<RelPath> = paths.iter().filter(|path| !is_compiled(path)).cloned().collect();
    if !stray.is_empty() {
        // A build would not compile them either.
        let unchecked = Gap::InNoProject { paths: stray };
        if units.is_empty() {
            survey.coverage.add(unchecked);
        } else {
            survey.notes.push(ReportNote::StrayFiles { reason: unchecked });
        }
    }
    Ok((found, targets))
}
