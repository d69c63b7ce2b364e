//! Makes the result of `run_tests` from a plan, a failed build or a run.

use std::collections::HashSet;
use std::time::Duration;

use symbridge_base::error::Result;
use symbridge_base::phrases::cut;
use symbridge_dotnet::cli::Built;
use symbridge_insight::testing::filter::NameFilter;
use symbridge_insight::testing::plan::{Plan, Test};
use symbridge_insight::testing::run::{Failure, Frame, Outcome};
use tokio::time::Instant;

use crate::render::test_runs::ELSEWHERE;
use crate::results::builds::{BuildMessage, BuildSummary};
use crate::results::test_runs::{
    ChosenTest, FailedBuild, FailedTest, ListNote, NotRunReason, TestList, TestRun, TestsResult,
};
use crate::tools::paging::{LIST_BUDGET, Paging};

const MAX_MESSAGE_CHARS: usize = 700;
const MAX_FRAMES: usize = 6;

/// A longer command is left out of the answer, as it is of no use to read. A call without `dry_run` still runs it.
const MAX_COMMAND_CHARS: usize = 1600;

/// Lists the tests of a plan that is not run, with the `commands` that would run it.
pub(super) fn listed(
    plan: Plan,
    reason: NotRunReason,
    filter: Option<&str>,
    mut commands: Vec<String>,
    paging: &Paging,
) -> Result<TestsResult> {
    let mut tests: Vec<&Test> = plan.suites.iter().flat_map(|suite| &suite.tests).collect();
    let mut notes: Vec<ListNote> = plan.notes.into_iter().map(ListNote::Plan).collect();
    let mut matching_filter = None;
    // A filter on names is applied to the list here. Any other, such as `Category=Slow`, only the runner can apply.
    if let Some(name_filter) = filter.and_then(NameFilter::parse) {
        tests.retain(|test| name_filter.accepts(test));
        matching_filter = Some(tests.len());
    } else if filter.is_some() {
        notes.push(ListNote::FilterNotApplied);
    }

    commands.retain(|command| command.len() <= MAX_COMMAND_CHARS);
    let is_first_page = paging.cursor.as_deref().is_none_or(str::is_empty);
    if !is_first_page {
        notes.clear();
        commands.clear();
    }

    let summary = TestList { reason, tests: plan.summary, matching_filter, notes, commands };
    let row = |position: usize| Ok(ChosenTest::from(tests[position]));
    Ok(TestsResult::Listed(paging.request(LIST_BUDGET).list(summary, tests.len(), row)?))
}

/// Lists the errors that kept the tests of `project` from running.
pub(super) fn build_failed(project: String, built: &Built, deadline: Instant, paging: &Paging) -> Result<TestsResult> {
    let summary = FailedBuild { project, build: BuildSummary::of(built), is_out_of_time: Instant::now() >= deadline };
    let row = |position: usize| Ok(BuildMessage::error(&built.errors[position]));
    Ok(TestsResult::BuildFailed(paging.request(LIST_BUDGET).list(summary, built.errors.len(), row)?))
}

/// Counts the results of a run, and lists its failures by file and line.
pub(super) fn ran(plan: Plan, outcome: Outcome, elapsed: Duration, paging: &Paging) -> Result<TestsResult> {
    let mut failures: Vec<&Failure> = outcome.failures.iter().collect();
    failures.sort_by_key(|failure| (place_of(failure).unwrap_or((ELSEWHERE, 0)), &failure.name));
    let summary = TestRun {
        tests: plan.summary,
        passed: outcome.passed,
        failed: failures.len(),
        skipped: outcome.skipped,
        hung: outcome.hung,
        uncounted_projects: outcome.uncounted,
        seconds: elapsed.as_secs_f64(),
        is_out_of_time: outcome.is_out_of_time,
        troubles: outcome.troubles,
        run_notes: outcome.notes,
        notes: plan.notes,
    };

    // One cause often fails many tests. A failure with the same message and innermost frame as an earlier row is marked
    // as a repeat, and is then printed in short.
    let mut causes = HashSet::new();
    let mut listing = paging.request(LIST_BUDGET).list(summary, failures.len(), |position| {
        let failure = failures[position];
        let innermost = failure.frames.first().map(|frame| (&frame.path, frame.line));
        let is_repeat = !causes.insert((&failure.message, innermost));
        Ok(FailedTest { is_repeat, ..failed_test(failure) })
    })?;
    // No cursor is offered, since a call for the next page would run all the tests again.
    listing.page.next_cursor = None;
    Ok(TestsResult::Ran(listing))
}

/// The file and line of the test that failed, or else of its outermost frame.
fn place_of(failure: &Failure) -> Option<(&str, u32)> {
    if let Some(test) = &failure.test {
        return Some((&test.file, test.line));
    }
    let frame = failure.frames.last()?;
    Some((frame.path.as_str(), frame.line))
}

fn failed_test(failure: &Failure) -> FailedTest {
    let place = place_of(failure);
    FailedTest {
        path: place.map(|(path, _)| path.to_owned()),
        line: place.map(|(_, line)| line).filter(|line| *line > 0),
        name: failure.name.clone(),
        test: failure.test.as_ref().map(ChosenTest::from),
        message: cut(&failure.message, MAX_MESSAGE_CHARS),
        frames: telling_frames(&failure.frames),
        is_repeat: false,
    }
}

/// Keeps the innermost frames, which say where it broke, and the last, which says where the test was.
fn telling_frames(frames: &[Frame]) -> Vec<Frame> {
    let mut frames = frames.to_vec();
    frames.dedup();
    if frames.len() > MAX_FRAMES {
        frames.drain(MAX_FRAMES - 1..frames.len() - 1);
    }
    frames
}
