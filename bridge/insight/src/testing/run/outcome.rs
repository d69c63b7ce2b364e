//! Describes what became of the tests that were run.

use std::collections::HashMap;

use serde::Serialize;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::Built;

use crate::testing::plan::{Runner, Suite, Test};

/// The results of one suite, or of all.
#[derive(Default)]
pub struct Outcome {
    pub passed: usize,
    pub skipped: usize,
    pub failures: Vec<Failure>,
    /// The tests that were running when they were killed.
    pub hung: Vec<String>,
    pub is_out_of_time: bool,
    pub troubles: Vec<Trouble>,
    pub notes: Vec<RunNote>,
    /// The project that does not build, with its errors. If there is one, nothing has run.
    pub broken: Option<(String, Built)>,
    /// How many suites passed with no report to count their tests from.
    pub uncounted: usize,
}

/// A test, or one case of it, that failed.
#[derive(Debug, Default, Serialize)]
pub struct Failure {
    /// Its name as its runner shows it, with any arguments.
    pub name: String,
    /// Its name without arguments, by which it is found in the plan.
    #[serde(skip)]
    pub(super) id: String,
    pub message: String,
    /// The stack frames that are in the project, innermost first.
    pub frames: Vec<Frame>,
    /// The plan's entry for it, if the index knows it.
    pub test: Option<Test>,
}

/// One frame of a failure's stack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Frame {
    pub path: RelPath,
    pub line: u32,
    pub function: String,
}

/// What kept a suite from giving all its results. `output` is the end of what its runner printed.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Trouble {
    /// An earlier suite used up the time.
    NotStarted { suite: String },
    /// The time ran out.
    Killed { suite: String, output: String },
    /// Its process died while `tests` ran.
    Crashed { suite: String, tests: Vec<String>, output: String },
    /// The runner failed, and no failed test accounts for all of that.
    Failed { suite: String, output: String },
    /// The runner failed although its report is whole and has no failure.
    FailedWithoutTest { suite: String, output: String },
    /// The runner found none of the chosen tests.
    RanNothing { suite: String, output: String },
    /// The runner could not read the filter.
    BadFilter { suite: String, output: String },
    /// `problem` is a phrase such as `is larger than 256 MB`.
    UnreadableReport { suite: String, problem: String },
}

/// Something to know about a run that is no failure.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RunNote {
    /// symbridge does not run this suite's tests.
    NotRun { command: Option<String> },
    /// The runner gave fewer results than the index knows tests.
    TooFewResults { suite: String, results: usize, tests: usize },
    /// The suite passed, but wrote no report.
    NoReport { suite: String },
    /// The chosen tests do not fit on a command line, so their whole classes or files ran.
    WidenedToGroups { suite: String },
    /// Those do not fit either, so the whole suite ran.
    WidenedToSuite { suite: String },
    /// The run ended at its first failures, and so has left tests out.
    StoppedEarly,
}

impl Outcome {
    /// How many tests have passed, failed or been skipped.
    pub fn results(&self) -> usize {
        self.passed + self.skipped + self.failures.len()
    }

    pub(super) fn add(&mut self, other: Self) {
        self.passed += other.passed;
        self.skipped += other.skipped;
        self.uncounted += other.uncounted;
        self.is_out_of_time |= other.is_out_of_time;
        self.failures.extend(other.failures);
        self.hung.extend(other.hung);
        self.troubles.extend(other.troubles);
        self.notes.extend(other.notes);
    }

    /// Gives each failure its entry in `suite`. `reported_id` says what the report calls a test.
    pub(super) fn link_failures(&mut self, suite: &Suite, reported_id: impl Fn(&Test) -> String) {
        let tests: HashMap<String, &Test> = suite.tests.iter().map(|test| (reported_id(test), test)).collect();
        for failure in &mut self.failures {
            failure.test = tests.get(&failure.id).copied().cloned();
        }
    }
}

/// What troubles and notes call a suite that symbridge runs.
pub(super) fn suite_name(suite: &Suite) -> String {
    let place = RelPath::parse(&suite.place);
    let program = match &suite.runner {
        Runner::Dotnet(_) => return place.stem().to_owned(),
        Runner::Pytest => "pytest",
        Runner::Go => "go test",
        Runner::Cargo { .. } => "cargo test",
        Runner::Node(runner) => &runner.program,
        Runner::Manual { .. } => "the tests",
    };
    if place.is_root() { program.to_owned() } else { format!("{program} in {place}") }
}
