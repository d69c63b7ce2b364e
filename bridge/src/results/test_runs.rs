//! The result of `run_tests`, and the rows for tests that other results share.

use serde::Serialize;
use symbridge_insight::testing::plan::{Plan, PlanNote, Summary, Test};
use symbridge_insight::testing::run::{Frame, RunNote, Trouble};

use super::builds::{BuildMessage, BuildSummary};
use super::page::Listing;

/// The most tests, or files of tests, that an impact or a review names.
const MAX_NAMED: usize = 12;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum TestsResult {
    /// Nothing was run, and the rows are the chosen tests.
    Listed(Listing<TestList, ChosenTest>),
    /// Nothing was run, and the rows are the errors of a build.
    BuildFailed(Listing<FailedBuild, BuildMessage>),
    /// The rows are the tests that failed. There is no cursor, since a later page would take another run.
    Ran(Listing<TestRun, FailedTest>),
}

/// What is said above a list of tests. Only the first page has notes and commands.
#[derive(Serialize)]
pub(crate) struct TestList {
    pub(crate) reason: NotRunReason,
    pub(crate) tests: Summary,
    /// How many of the chosen tests the filter accepts, if that can be told from their names.
    pub(crate) matching_filter: Option<usize>,
    pub(crate) notes: Vec<ListNote>,
    /// The command lines that run the tests.
    pub(crate) commands: Vec<String>,
}

/// Why tests are only listed.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NotRunReason {
    DryRun,
    NoTests,
    /// symbridge does not drive the runner of any of them.
    UnsupportedRunner,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum ListNote {
    /// Only the runner can apply the filter, so the list is from before it.
    FilterNotApplied,
    #[serde(untagged)]
    Plan(PlanNote),
}

#[derive(Clone, Serialize)]
pub(crate) struct ChosenTest {
    pub(crate) path: String,
    pub(crate) line: u32,
    /// It is `None` for a test that is a whole file.
    pub(crate) name_path: Option<String>,
    /// The declarations on the way from the test to what has changed.
    pub(crate) via: Vec<String>,
}

impl From<&Test> for ChosenTest {
    fn from(test: &Test) -> Self {
        Self { path: test.file.clone(), line: test.line, name_path: test.name_path.clone(), via: test.via.clone() }
    }
}

#[derive(Serialize)]
pub(crate) struct FailedBuild {
    pub(crate) project: String,
    pub(crate) build: BuildSummary,
    pub(crate) is_out_of_time: bool,
}

/// The counts of a run, and all that went wrong in it besides its failures.
#[derive(Serialize)]
pub(crate) struct TestRun {
    pub(crate) tests: Summary,
    pub(crate) passed: usize,
    pub(crate) failed: usize,
    pub(crate) skipped: usize,
    /// The names of the tests that were running when they were killed.
    pub(crate) hung: Vec<String>,
    /// How many projects passed with no report to count their tests from.
    pub(crate) uncounted_projects: usize,
    pub(crate) seconds: f64,
    pub(crate) is_out_of_time: bool,
    pub(crate) troubles: Vec<Trouble>,
    pub(crate) run_notes: Vec<RunNote>,
    pub(crate) notes: Vec<PlanNote>,
}

/// A test, or one case of it, that failed.
#[derive(Serialize)]
pub(crate) struct FailedTest {
    /// The file that declares the test, or else that of its outermost stack frame. It is `None` if neither is known.
    pub(crate) path: Option<String>,
    pub(crate) line: Option<u32>,
    /// Its name as its runner shows it, with any arguments.
    pub(crate) name: String,
    /// It is `None` if the index does not know the test.
    pub(crate) test: Option<ChosenTest>,
    pub(crate) message: String,
    /// Some of the stack frames that are in the project, innermost first.
    pub(crate) frames: Vec<Frame>,
    /// Whether an earlier row has the same message and innermost frame.
    pub(crate) is_repeat: bool,
}

/// A row of the short list of tests that an impact or a review has.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum TestRow {
    Test(ChosenTest),
    /// A file with `count` chosen tests.
    TestFile {
        path: String,
        count: usize,
    },
    /// There are `count` more such files, which are further from the change.
    MoreTestFiles {
        count: usize,
    },
}

impl TestRow {
    /// Gives a row for each of the plan's tests, or if they are many, for each of the nearest files.
    pub(crate) fn all_of(plan: &Plan) -> Vec<Self> {
        let tests: Vec<&Test> = plan.suites.iter().flat_map(|suite| &suite.tests).collect();
        if tests.len() <= MAX_NAMED {
            return tests.into_iter().map(|test| Self::Test(test.into())).collect();
        }

        let mut files: Vec<&[&Test]> = tests.chunk_by(|a, b| a.file == b.file).collect();
        files.sort_by_key(|tests| tests.iter().map(|test| distance(test)).min());
        let mut rows = Vec::new();
        for tests in files.iter().take(MAX_NAMED) {
            rows.push(Self::TestFile { path: tests[0].file.clone(), count: tests.len() });
        }
        if files.len() > MAX_NAMED {
            rows.push(Self::MoreTestFiles { count: files.len() - MAX_NAMED });
        }
        rows
    }
}

/// How many steps lead from `test` to the change. A test with no known way there counts as the furthest.
fn distance(test: &Test) -> usize {
    if test.via.is_empty() { usize::MAX } else { test.via.len() }
}
