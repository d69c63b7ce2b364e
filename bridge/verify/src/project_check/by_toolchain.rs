//! This module checks the files on disk with the project's own compiler.

use std::collections::BTreeSet;

use symbridge_base::gap::{Gap, WhyNotCompiled};
use symbridge_cache::languages::Language;
use symbridge_toolchain::{Report, Scope, Weight};
use symbridge_workspace::Query;
use tokio::time::Instant;

use super::report::{ProjectReport, ReportNote, Selection};
use crate::compiling::{self, Finished, Job, checks_of, evidence_of, problem_of};
use crate::hints;

/// Checks the selected place. It returns `None` if the project cannot be copied, so that a server has to do the check.
pub(super) async fn check(
    query: &Query,
    language: &'static Language,
    selection: &Selection,
    deadline: Instant,
) -> Option<ProjectReport> {
    let job = Job {
        language,
        scope: Scope::Place(selection.place.path.clone()),
        texts: Vec::new(),
        texts_before: Vec::new(),
        conclude: |finished: Finished<'_>| Ok(finished.checked.report.clone()),
    };
    let mut report = ProjectReport::empty();
    match compiling::run(query, job, deadline, deadline).await {
        Some(Ok(found)) => add_findings(&found, selection, &mut report),
        Some(Err(gap @ Gap::ProjectNotCopied { .. })) => {
            query.workspace.warn(gap.to_string());
            return None;
        }
        Some(Err(gap)) => report.coverage.add(gap),
        None => report.coverage.add(Gap::CompilerStillRunning),
    }
    hints::add_with_any_server(query, language.name, &[], &mut report.problems).await;
    Some(report)
}

fn add_findings(found: &Report, selection: &Selection, report: &mut ProjectReport) {
    let mut with_doubtful_errors = BTreeSet::new();
    for finding in found.findings.iter().filter(|finding| selection.place.path.holds(&finding.document.path)) {
        match finding.weight {
            Weight::Error | Weight::NotFound | Weight::Warning => report.problems.push(problem_of(finding)),
            Weight::Doubtful => {
                with_doubtful_errors.insert(finding.document.path.clone());
            }
        }
    }

    report.problems.retain(|problem| selection.keeps_kind(&problem.code, problem.severity));

    let (evidence, gaps) = evidence_of(found);
    report.evidence = evidence;
    // An import that does not resolve is among the errors, which say it better.
    let is_among_errors = |gap: &Gap| matches!(gap, Gap::NotCompiled { reason: WhyNotCompiled::UnresolvedImports, .. });
    report.coverage.add_all(gaps.into_iter().filter(|gap| !is_among_errors(gap) || report.problems.is_empty()));
    // A doubtful error is not listed, so its file gets a gap instead, unless it is already unproved for another reason.
    with_doubtful_errors.retain(|path| found.why_not_compiled(path).is_none());
    if !with_doubtful_errors.is_empty() {
        let paths = Vec::from_iter(with_doubtful_errors);
        report.coverage.add(Gap::NotCompiled { reason: WhyNotCompiled::GuessedOptions, paths });
    }

    report.checked = found.required.iter().filter(|path| found.why_not_compiled(path).is_none()).count();
    report.notes.extend(checks_of(found).into_iter().map(|check| ReportNote::Checked { check }));
}
