//! Remembers the last test runs of a checkout, so that a review can say what has been run since the last change.

use std::time::SystemTime;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use symbridge_cache::files::Stamp;
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_workspace::Workspace;

use super::plan::{Plan, Runner, Summary, Test};
use super::run::{Outcome, Run, RunNote};
use super::select::is_inert;

const MAX_RUNS: usize = 10;

/// One run, as it is remembered.
#[derive(Serialize, Deserialize)]
pub struct Record {
    started: SystemTime,
    /// A hash of the paths of the files that there were. It shows if one has been deleted since.
    paths: Option<ContentHash>,
    run: PastRun,
    /// A key for each test that is known to have passed or been skipped.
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
    /// How many of the tests that the change can affect have passed in none of them. It is `None` unless those
    /// tests are all known by name.
    pub tests_not_run: Option<usize>,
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
        // Only the runner knows which tests a filter has let through, and a failure can end it before the rest.
        if is_finished && outcome.failures.is_empty() && run.filter.is_none() && run.framework.is_none() {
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
        Some(Self { started, paths: None, run, tests })
    }

    /// Adds it to the runs of `workspace`, which are kept in the cache. This blocks.
    pub fn remember(mut self, workspace: &Workspace) {
        self.paths = Some(ContentHash::of_value(&files_that_count(workspace)));
        let mut records = recall(workspace);
        records.push(self);
        let latest = &records[records.len().saturating_sub(MAX_RUNS)..];
        workspace.machine.store.set_memo(&memo_key(workspace), &serde_json::json!(latest).to_string());
    }
}

/// The runs that began after the last change to any file. `affected` has the tests for a change. This blocks.
pub(crate) fn checked_since_change(workspace: &Workspace, affected: &Plan) -> Checked {
    let mut records = recall(workspace);
    if !records.is_empty() {
        let files = files_that_count(workspace);
        let paths = Some(ContentHash::of_value(&files));
        let last_change = last_change(workspace, &files);
        records.retain(|record| record.paths == paths && last_change < record.started);
    }

    let passed: FxHashSet<&String> = records.iter().flat_map(|record| &record.tests).collect();
    let tests = affected.suites.iter().flat_map(|suite| &suite.tests);
    let not_run = tests.filter(|test| !passed.contains(&key(test))).count();
    let are_known = !affected.suites.is_empty() && affected.suites.iter().all(|suite| !suite.tests.is_empty());
    let runs = records.into_iter().map(|record| record.run).collect();
    Checked { runs, tests_not_run: if are_known { Some(not_run) } else { None } }
}

/// All files that could affect a test, in order. One that has been changed back since a run counts too, although a
/// review does not list it.
fn files_that_count(workspace: &Workspace) -> Vec<RelPath> {
    let projects = workspace.dotnet_projects();
    let mut paths = workspace.index.paths(&RelPath::root(), |_| true);
    paths.retain(|path| !is_inert(&workspace.index, &projects, path));
    paths
}

fn last_change(workspace: &Workspace, files: &[RelPath]) -> SystemTime {
    let mut latest = SystemTime::UNIX_EPOCH;
    for path in files {
        let metadata = path.under(workspace.root()).metadata();
        latest = latest.max(metadata.map_or_else(|_| SystemTime::now(), |metadata| Stamp::last_change(&metadata)));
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
