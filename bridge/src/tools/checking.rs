//! Checks a project for the tools that report on the files as they are.

use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_edit::WriteLock;
use symbridge_verify::{ProjectReport, Selection, check_project};
use symbridge_workspace::Query;

/// The share of the remaining time that is spent waiting for a write to end.
const SHARE_FOR_LOCK: f64 = 0.3;

/// Checks the files on disk.
///
/// A check gives way to edits, so while several agents keep writing it may never see the files at rest. It is then made
/// once more with the write lock, for which their edits wait.
pub(super) async fn check_at_rest(query: &Query, selection: &Selection) -> Result<ProjectReport> {
    let report = check_project(query, selection).await?;
    let gaps = report.coverage.gaps();
    let was_disturbed = gaps.iter().any(|gap| matches!(gap, Gap::ChangedDuringCheck { .. }));
    let is_out_of_time = gaps.iter().any(|gap| matches!(gap, Gap::OutOfTime { .. }));
    if !was_disturbed || is_out_of_time {
        return Ok(report);
    }

    // If the lock cannot be had in time, the first report stands. Its gap says that files changed during the check.
    let Ok(_lock) = WriteLock::acquire(&query.workspace, query.share_of_time(SHARE_FOR_LOCK)).await else {
        return Ok(report);
    };
    let refresh = |query: &Query| {
        query.workspace.refresh();
        Ok(())
    };
    query.blocking(refresh).await?;
    check_project(query, selection).await
}
