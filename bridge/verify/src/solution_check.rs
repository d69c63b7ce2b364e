//! The verdict on a change from the built-in C# server, which checks all that the change can affect by itself.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use symbridge_base::coverage::Coverage;
use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use symbridge_navigate::occurrences::occurrences;
use symbridge_servers::{CheckedChange, ExclusiveLease, FileChange, FileName, Session, Severity, Shortfall};
use symbridge_workspace::{Query, RequestError};
use tokio::time::Instant;

use crate::findings::Reported;
use crate::gate::{Manner, Reading, put_all};
use crate::syntax::syntax_errors;
use crate::{EditedFile, Level, Problem, Rename, Verdict, findings, hints, matching};

/// How long `auto` waits. The first check after a start also has the compiler to warm up.
const BRIEF_CHECK: Duration = Duration::from_secs(15);

pub(crate) async fn check(
    query: &Query,
    trial: &ExclusiveLease,
    files: &[EditedFile],
    manner: Manner<'_>,
) -> Result<(Verdict, Reading), RequestError> {
    // A changed project file can be the very thing that makes the changed sources compile.
    let unread: Vec<RelPath> = files.iter().map(|file| file.path.clone()).filter(|path| !trial.reads(path)).collect();
    if !unread.is_empty() {
        let why = Gap::NeedsBuild { paths: unread };
        return Ok((Verdict::unknown(why), Reading::Part));
    }

    let mut limit = query.share_of_time(0.8).saturating_duration_since(Instant::now());
    if manner.level == Level::Auto {
        limit = limit.min(BRIEF_CHECK);
    }
    let changes: Vec<FileChange> = files.iter().map(as_change).collect();
    let checked = query.in_time(trial.check_change(&changes, limit)).await?;

    let session = (*trial).clone();
    let own_files = files.to_vec();
    let renamed = manner.renamed.cloned();
    let level = manner.level;
    let judge = move |query: &Query| Ok(judge(query, &session, &own_files, renamed.as_ref(), &checked, level));
    let mut verdict = query.blocking(judge).await?;

    if verdict.introduced.iter().chain(&verdict.uncertain).any(hints::can_be_given) {
        put_all(trial, files);
        hints::add(query, trial, files, &mut verdict.introduced).await;
        hints::add(query, trial, files, &mut verdict.uncertain).await;
    }
    Ok((verdict, Reading::AllConfigurations))
}

fn as_change(file: &EditedFile) -> FileChange<'_> {
    fn text(document: &Option<Document>) -> Option<&str> {
        document.as_ref().map(|it| it.source.text())
    }
    FileChange { path: &file.path, before: text(&file.before), after: text(&file.after) }
}

/// Blocks.
fn judge(
    query: &Query,
    session: &Session,
    files: &[EditedFile],
    renamed: Option<&Rename>,
    checked: &CheckedChange,
    level: Level,
) -> Verdict {
    let old_documents: Vec<Document> = files.iter().filter_map(|file| file.before.clone()).collect();
    let new_documents: Vec<Document> = files.iter().filter_map(|file| file.after.clone()).collect();
    let before = findings::locate(query, session, &checked.before, &old_documents);
    let after = findings::locate(query, session, &checked.after, &new_documents);
    let of_severity = |all: &[Reported], severity: Severity| -> Vec<Problem> {
        all.iter().map(|it| it.problem.clone()).filter(|it| it.severity == severity).collect()
    };
    let compare =
        |severity| matching::split(of_severity(&before, severity), of_severity(&after, severity), files, renamed);

    let mut verdict = Verdict { was_compiled: true, ..Verdict::default() };
    verdict.checks.push(crate::Check::Server { server: session.name().to_owned(), files: checked.checked_files });
    (verdict.introduced, verdict.preexisting) = compare(Severity::Error);
    verdict.warnings = compare(Severity::Warning).0;

    let mut unknown_types = findings::unknown_types(&before);
    unknown_types.extend(checked.unresolved.iter().flat_map(|it| it.types.iter().cloned()));
    unknown_types.retain(|name| !checked.changed_names.contains(name));

    // A name that this change has taken away is unknown whatever else is missing.
    let mut doubtful = HashSet::new();
    for reported in after.iter().filter(|it| it.may_be_false(&checked.targets, &unknown_types)) {
        let was_taken_away = reported.is_of_absence() && checked.changed_names.contains(&reported.name);
        if !was_taken_away {
            doubtful.insert((&reported.problem.path, reported.problem.span));
        }
    }
    verdict.uncertain = verdict.introduced.extract_if(.., |it| doubtful.contains(&(&it.path, it.span))).collect();

    let paths = |names: &[FileName]| -> Vec<RelPath> { names.iter().map(|name| session.path_of(name)).collect() };
    // In these files the grammar's word is all that there is.
    let syntax_errors_in = |paths: &[RelPath]| -> Vec<Problem> {
        files.iter().filter(|file| paths.contains(&file.path)).flat_map(syntax_errors).collect()
    };
    let not_compiled = paths(&checked.not_compiled);
    if !not_compiled.is_empty() {
        verdict.introduced.extend(syntax_errors_in(&not_compiled));
        verdict.gaps.push(Gap::InNoProject { paths: not_compiled });
    }
    let inactive = paths(&checked.inactive);
    if !inactive.is_empty() {
        verdict.introduced.extend(syntax_errors_in(&inactive));
        verdict.gaps.push(Gap::InactiveCode { paths: inactive });
    }

    if !checked.is_finished {
        verdict.gaps.push(Gap::CheckUnfinished { time_limit: level.time_limit() });
    } else if !checked.ran_analyzers && verdict.introduced.is_empty() && verdict.uncertain.is_empty() {
        verdict.gaps.push(Gap::AnalyzersSkipped);
    }
    if verdict.introduced.is_empty() {
        verdict.gaps.extend(unresolved_code(session, checked, &verdict.uncertain));
        verdict.gaps.extend(findings::crashed_analyzer(&after));
    }
    verdict.gaps.extend(shortfalls(checked, !verdict.uncertain.is_empty()));
    verdict.gaps.extend(unloaded_dependents(query, session, files, checked));
    verdict.warnings.retain(|warning| !findings::is_analyzer_failure(&warning.code));
    verdict
}

fn unresolved_code(session: &Session, checked: &CheckedChange, doubted: &[Problem]) -> Option<Gap> {
    if !doubted.is_empty() {
        return Some(Gap::DoubtedErrors { count: doubted.len() });
    }
    let paths: BTreeSet<RelPath> = checked.unresolved.iter().map(|it| session.path_of(&it.file)).collect();
    let names: BTreeSet<&String> = checked.unresolved.iter().flat_map(|it| &it.types).collect();
    // The compiler calls the type of a value that comes from an unknown one `var`, or nothing.
    let types = names.into_iter().filter(|name| !["", "?", "var"].contains(&name.as_str())).cloned().collect();
    let paths = Vec::from_iter(paths);
    if paths.is_empty() {
        return None;
    }
    Some(Gap::UnknownTypes { types, paths })
}

/// What the projects that the change reaches lack, where that can have hidden an error.
fn shortfalls(checked: &CheckedChange, has_doubted_errors: bool) -> Vec<Gap> {
    let mut relevant = BTreeMap::new();
    for target in &checked.targets {
        let has_unresolved_code = checked.unresolved.iter().any(|it| it.project == target.project);
        // A package can also bring analyzers, whose findings fail a build only where warnings do.
        let do_packages_matter = has_unresolved_code || has_doubted_errors || target.treats_warnings_as_errors;
        let mut own = target.shortfalls();
        own.retain(|it| do_packages_matter || !matches!(it, Shortfall::Packages(_)));
        relevant.insert(&target.project, own);
    }
    findings::shortfall_gaps(relevant)
}

/// The code that the server does not have, and that can depend on a declaration which differs. Blocks.
fn unloaded_dependents(query: &Query, session: &Session, files: &[EditedFile], checked: &CheckedChange) -> Vec<Gap> {
    if checked.reached_names.is_empty() && !checked.reaches_all {
        return Vec::new();
    }
    let mut gaps = Vec::from_iter(findings::failed_projects(session));

    let workspace = &query.workspace;
    let scope = workspace.dotnet_scope();
    let is_unloaded = |path: &RelPath| {
        let is_dotnet = workspace.index.grammar_of(path).is_some_and(|it| it.language_name() == "csharp");
        is_dotnet && !(session.reads(path) && scope.covers(path)) && files.iter().all(|file| file.path != *path)
    };
    let mut paths = workspace.index.paths(&RelPath::root(), is_unloaded);
    if !paths.is_empty() && !checked.reaches_all {
        let mut coverage = Coverage::complete();
        let mut naming = BTreeSet::new();
        for name in &checked.reached_names {
            naming.extend(occurrences(query, name, is_unloaded, &mut coverage).into_iter().map(|site| site.file.path));
        }
        gaps.extend(coverage.into_gaps());
        paths = Vec::from_iter(naming);
    }
    if !paths.is_empty() {
        gaps.push(Gap::DependentsNotCompiled { paths });
    }
    gaps
}
