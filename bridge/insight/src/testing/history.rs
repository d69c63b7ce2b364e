//! Remembers the last test runs of a checkout, so that a review can say what has been run since the last change.

use std::time::SystemTime;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use symbridge_cache::files::Stamp;
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_workspace::Workspace;

use super::plan::{Plan, PlanNote, Runner, Summary, Test};
use super::run::{Outcome, Run, RunNote};

const MAX_RUNS: usize = 10;

/// One run, as it is remembered.
#[derive(Serialize, Deserialize)]
pub struct Record {
    started: SystemTime,
    run: PastRun,
    /// A key for each test that has surely been run.
    tests: Vec<String>,
}

/// What came of a run.
#[derive(Clone, Serialize, Deserialize)]
pub struct PastRun {
    pub tests: Summary,
    pub filter: Option<String>,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    /// Whether it has run to its end, with a result for each test.
    pub is_finished: bool,
}

/// What has been run since the last change to some files.
pub struct Checked {
    /// The oldest comes first.
    pub runs: Vec<PastRun>,
    /// How many of the tests that the change can affect were in none of them.
    pub tests_not_run: usize,
}

impl Record {
    /// Describes a `run` of `plan`. One that has not built first may have run older code, and is no evidence.
    pub fn of(run: &Run<'_>, started: SystemTime, plan: &Plan, outcome: &Outcome) -> Option<Self> {
        if !run.builds && plan.suites.iter().any(|suite| matches!(suite.runner, Runner::Dotnet(_))) {
            return None;
        }
        let leaves_tests_out = |note: &RunNote| matches!(note, RunNote::StoppedEarly | RunNote::TooFewResults { .. });
        let is_finished =
            outcome.troubles.is_empty() && outcome.hung.is_empty() && !outcome.notes.iter().any(leaves_tests_out);

        let mut tests = Vec::new();
        // Only the runner knows which tests a filter has let through.
        if is_finished && run.filter.is_none() && run.framework.is_none() {
            for suite in plan.suites.iter().filter(|suite| !matches!(suite.runner, Runner::Manual { .. })) {
                tests.extend(suite.tests.iter().map(key));
            }
        }
        let run = PastRun {
            tests: plan.summary.clone(),
            filter: run.filter.map(str::to_owned),
            passed: outcome.passed,
            failed: outcome.failures.len(),
            skipped: outcome.skipped,
            is_finished,
        };
        Some(Self { started, run, tests })
    }

    /// Adds it to the runs of `workspace`, which are kept in the cache. This blocks.
    pub fn remember(self, workspace: &Workspace) {
        let mut records = recall(workspace);
        records.push(self);
        let latest = &records[records.len().saturating_sub(MAX_RUNS)..];
        workspace.machine.store.set_memo(&memo_key(workspace), &serde_json::json!(latest).to_string());
    }
}

/// The runs that began after the last change to the files at `changed` and to any source. `affected` has the tests for
/// that change. This blocks.
pub(crate) fn checked_since_change(workspace: &Workspace, changed: &[RelPath], affected: &Plan) -> Checked {
    let mut records = recall(workspace);
    if !records.is_empty() {
        let last_change = last_change(workspace, changed, affected);
        records.retain(|record| last_change < record.started);
    }
    let run: FxHashSet<&String> = records.iter().flat_map(|record| &record.tests).collect();
    let tests = affected.suites.iter().flat_map(|suite| &suite.tests);
    let tests_not_run = tests.filter(|test| !run.contains(&key(test))).count();
    Checked { runs: records.into_iter().map(|record| record.run).collect(), tests_not_run }
}

fn last_change(workspace: &Workspace, changed: &[RelPath], affected: &Plan) -> SystemTime {
    let mut paths = changed.to_vec();
    for note in &affected.notes {
        if let PlanNote::Inert { files } = note {
            paths.retain(|path| !files.iter().any(|file| file == path.as_str()));
        }
    }
    // A source that has been changed back since a run is not among the changed files.
    paths.extend(workspace.index.paths(&RelPath::root(), |path| workspace.index.grammar_of(path).is_some()));

    let mut latest = SystemTime::UNIX_EPOCH;
    for path in paths {
        // Deleting a file changes its folder.
        let metadata = path.under(workspace.root()).ancestors().find_map(|existing| existing.metadata().ok());
        latest = latest.max(metadata.map_or_else(SystemTime::now, |metadata| Stamp::last_change(&metadata)));
    }
    latest
}

fn recall(workspace: &Workspace) -> Vec<Record> {
    let memo = workspace.machine.store.memo(&memo_key(workspace));
    memo.and_then(|memo| serde_json::from_str(&memo).ok()).unwrap_or_default()
}

fn memo_key(workspace: &Workspace) -> String {
    format!("test runs in {}", ContentHash::of(workspace.root().as_os_str().as_encoded_bytes()).short())
}

fn key(test: &Test) -> String {
    ContentHash::of_value(&(&test.file, &test.id)).short()
}
