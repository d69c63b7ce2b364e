//! Picks the tests to run first, when a change reaches so many that running all of them would save nothing.

use crate::testing::plan::{Cause, Plan, Runner, Suite};

/// Fewer tests than this are run at once, since starting a runner twice would take longer.
const MIN_TESTS: usize = 30;
/// The nearest tests are at most one in this many.
const SHARE_DIVISOR: usize = 10;

/// Whether `plan` has most of the tests that there are, and has them because of some change.
pub fn reaches_most(plan: &Plan) -> bool {
    let summary = &plan.summary;
    summary.cause != Cause::AllTests
        && summary.chosen >= MIN_TESTS
        && summary.total.is_some_and(|total| summary.chosen * 2 > total)
}

/// Returns the suites of `plan` with only the tests that are the fewest calls from the change.
pub(super) fn nearest_suites(plan: &Plan) -> Vec<Suite> {
    // Where a build comes before each run, a second run costs more than it can save.
    let is_quick_to_start = |suite: &&Suite| !matches!(suite.runner, Runner::Dotnet(_) | Runner::Manual { .. });
    let mut ranked = Vec::new();
    for (position, suite) in plan.suites.iter().enumerate().filter(|(_, suite)| is_quick_to_start(suite)) {
        ranked.extend(suite.tests.iter().filter_map(|test| Some((test.distance?, position, test))));
    }
    ranked.sort_by_key(|(distance, ..)| *distance);
    ranked.truncate(plan.summary.chosen / SHARE_DIVISOR);

    let mut suites = Vec::new();
    for (position, suite) in plan.suites.iter().enumerate() {
        let tests: Vec<_> =
            ranked.iter().filter(|(_, own, _)| *own == position).map(|(.., test)| (*test).clone()).collect();
        if !tests.is_empty() {
            suites.push(Suite { place: suite.place.clone(), runner: suite.runner.clone(), is_whole: false, tests });
        }
    }
    suites
}
