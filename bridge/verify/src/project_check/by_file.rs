//! This module checks the files on disk with a server that reports on one file at a time.

use std::collections::BTreeSet;

use symbridge_base::error::Result;
use symbridge_base::gap::{Gap, Unit};
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use symbridge_servers::{Diagnostic, Extent, Session};
use symbridge_workspace::{Query, ServerAnswer};
use tokio::time::{Instant, timeout_at};

use super::report::{ProjectReport, ReportNote, Selection};
use crate::problem::Problem;
use crate::scan::FileDiagnostics;
use crate::sharing::diagnose_in_turns;
use crate::{build, findings, hints};

/// Checks `paths` with the server of `language`, which `session` describes.
pub(super) async fn check(
    query: &Query,
    language: &str,
    session: &Session,
    selection: &Selection,
    paths: &[RelPath],
    deadline: Instant,
) -> Result<ServerAnswer<ProjectReport>> {
    let (paths, unread): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| session.reads(path));
    let scanned = match diagnose_in_turns(query, language, &paths, selection.extent, deadline).await? {
        Ok(scanned) => scanned,
        Err(error) => return Ok(Err(error)),
    };

    let mut report = ProjectReport::empty();
    if !unread.is_empty() {
        report.coverage.add(Gap::NotReadByServer { server: session.name().to_owned(), paths: unread });
    }
    describe_scan(session, &scanned, &mut report);

    let mut asked_codes = BTreeSet::new();
    for (document, diagnostics) in &scanned.found {
        for diagnostic in diagnostics.iter().filter(|diagnostic| selection.keeps(document, diagnostic)) {
            report.problems.push(Problem::of(document, diagnostic));
            // The server is asked for a fix only once for each code, at the first diagnostic that has it.
            if selection.extent == Extent::WithAnalyzers
                && asked_codes.insert(&diagnostic.code)
                && has_fix(query, language, document, diagnostic).await
            {
                report.fixable.insert(diagnostic.code.clone());
            }
        }
    }

    match selection.extent {
        Extent::Compiler => hints::add_with_any_server(query, language, &[], &mut report.problems).await,
        Extent::WithAnalyzers => describe_analyzers(query, session, &paths, &scanned, &mut report),
    }
    Ok(Ok(report))
}

/// Says in `report` how many files were checked, and which were not.
fn describe_scan(session: &Session, scanned: &FileDiagnostics, report: &mut ProjectReport) {
    report.note_checked(session.name(), scanned.checked.clone());

    let has_load_warnings = !session.warnings().is_empty();
    for gap in scanned.unchecked_gaps() {
        // A file in no project is no gap, since a build would not compile it either. But after load warnings, or if
        // nothing was checked, the file may be in a project that only failed to load.
        let is_stray = matches!(gap, Gap::InNoProject { .. }) && !has_load_warnings && !scanned.checked.is_empty();
        if is_stray {
            report.notes.push(ReportNote::StrayFiles { reason: gap });
        } else {
            report.coverage.add(gap);
        }
    }
    if scanned.out_of_time > 0 {
        report.coverage.add(Gap::OutOfTime { count: scanned.out_of_time, unit: Unit::File });
    }
    if let Some(caveat) = &session.diagnostics().caveat {
        report.coverage.add(Gap::ServerCaveat { caveat: caveat.clone() });
    }
    if has_load_warnings {
        report.notes.push(ReportNote::LoadWarnings);
    }
}

/// Says in `report` whether the project's analyzers ran.
fn describe_analyzers(
    query: &Query,
    session: &Session,
    paths: &[RelPath],
    scanned: &FileDiagnostics,
    report: &mut ProjectReport,
) {
    let mut diagnostics = scanned.found.iter().flat_map(|(_, diagnostics)| diagnostics);
    let scope = query.workspace.dotnet_scope();

    if !session.diagnostics().has_analyzers {
        report.notes.push(ReportNote::NoAnalyzers { server: session.name().to_owned() });
    } else if let Some(failure) = diagnostics.find(|diagnostic| findings::is_analyzer_failure(&diagnostic.code)) {
        report.coverage.add(Gap::AnalyzerFailed { message: failure.message.clone() });
    } else if !session.warnings().is_empty() {
        report.coverage.add(Gap::AnalyzersMayNotHaveLoaded);
    } else if paths.iter().any(build::is_source)
        && let Some(missing) = scope.missing_analyzer(query.workspace.root())
    {
        report.coverage.add(Gap::AnalyzerMissing { path: missing.clone() });
    } else {
        report.notes.push(ReportNote::AnalyzersRan);
    }
}

/// Asks whether the server has a fix for `diagnostic`. A failure counts as no.
async fn has_fix(query: &Query, language: &str, document: &Document, diagnostic: &Diagnostic) -> bool {
    let asking =
        query.with_exclusive_lease(language, |lease| async move { Ok(lease.has_fix(document, diagnostic).await?) });
    // The three results are those of the time limit, of the call and of the server.
    matches!(timeout_at(query.share_of_time(0.5), asking).await, Ok(Ok(Ok(true))))
}
