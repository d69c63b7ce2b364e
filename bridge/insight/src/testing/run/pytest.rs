//! Runs pytest, with the project's own Python where it has one.

use std::collections::BTreeMap;
use std::path::Path;

use symbridge_base::error::{Code, Error, Result};
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::{scratch_folder, tail};
use symbridge_servers::process::{Captured, Command, Ending, capture};
use symbridge_servers::python;

use super::junit;
use super::options::Run;
use super::outcome::{Outcome, Trouble, suite_name};
use super::report::read_report;
use super::selection::{Selection, groups_of};
use crate::testing::plan::Suite;

const KEPT_OUTPUT_BYTES: usize = 4 << 20;
/// How many characters go with each name on the command line.
const NAME_OVERHEAD: usize = " ./".len();

// pytest's exit codes.
const ALL_PASSED: i32 = 0;
const SOME_FAILED: i32 = 1;
const USAGE_ERROR: i32 = 4;
const NO_TESTS: i32 = 5;

/// The words of the command that a person would type in the project's root to run `suite`.
pub(super) fn shown_command(run: &Run<'_>, suite: &Suite) -> Vec<String> {
    let mut words = vec!["pytest".to_owned()];
    words.extend(keyword_option(run));
    let targets = targets(&Selection::of(suite, NAME_OVERHEAD), &RelPath::parse(&suite.place));
    if targets.is_empty() && !suite.place.is_empty() {
        words.push(format!("./{}", suite.place));
    }
    words.extend(targets);
    words
}

/// Runs `suite` in its folder.
pub(super) async fn run(run: &Run<'_>, suite: &Suite) -> Result<Outcome> {
    let selection = Selection::of(suite, NAME_OVERHEAD);
    let (mut outcome, ending) = attempt(run, suite, &selection).await?;
    // One name that pytest cannot collect keeps it from running any test, so the tests' files are run instead.
    if matches!(selection, Selection::Tests(_)) && matches!(ending, Ending::Exited(USAGE_ERROR)) {
        let (outcome, _) = attempt(run, suite, &Selection::Groups(groups_of(&suite.tests))).await?;
        return Ok(outcome);
    }
    outcome.notes.extend(selection.note(suite));
    Ok(outcome)
}

/// Runs pytest once on `selection`, and reads what happened from its report or else from its output.
async fn attempt(run: &Run<'_>, suite: &Suite, selection: &Selection<'_>) -> Result<(Outcome, Ending)> {
    let folder = RelPath::parse(&suite.place);
    let scratch = scratch_folder()?;
    let report = scratch.path().join("report.xml");
    let mut command = pytest_command(run, &folder.under(run.root))?;
    // At this verbosity it prints each test's name before it runs it. `--rootdir=.` has the report name tests from the
    // suite's folder, as the plan does, wherever pytest finds its settings file.
    command.args(["--verbosity=1", "--tb=short", "--color=no", "--rootdir=.", "--continue-on-collection-errors"]);
    command.arg(format!("--junitxml={}", report.display()));
    command.args(keyword_option(run));
    if run.stops_at_failure {
        command.arg("--maxfail=3");
    }
    // The tests' ids begin at the suite's folder, where pytest runs, so no folder is put before them.
    command.args(targets(selection, &RelPath::root()));
    let ran = capture(command, run.time_left(), KEPT_OUTPUT_BYTES)
        .await
        .map_err(|error| Code::Unavailable.error(format!("pytest cannot be started: {error}. Put that right")))?;

    let name = suite_name(suite);
    let output = tail(&ran);
    let reported = read_report(&report).and_then(|text| junit::read(&text, run.root, &folder));
    let mut outcome = match (&ran.ending, reported) {
        (Ending::Exited(SOME_FAILED), Ok(reported)) if reported.failures.is_empty() => {
            Outcome { troubles: vec![Trouble::FailedWithoutTest { suite: name, output }], ..reported }
        }
        (Ending::Exited(ALL_PASSED | SOME_FAILED | NO_TESTS), Ok(reported)) => reported,
        (Ending::TimedOut, _) => outcome_of_killed(name, &ran),
        _ if output.ends_with("No module named pytest") => return Err(not_installed()),
        _ => Outcome { troubles: vec![Trouble::Failed { suite: name, output }], ..Outcome::default() },
    };
    outcome.link_failures(suite, |test| junit::reported_id(&test.id));
    Ok((outcome, ran.ending))
}

/// A killed pytest writes no report, so this goes by its lines, such as `a.py::test_b PASSED [ 50%]`.
fn outcome_of_killed(suite: String, ran: &Captured) -> Outcome {
    let printed = ran.stdout.last(usize::MAX);
    let count = |verdict: &str| printed.lines().filter(|line| line.contains("::") && line.contains(verdict)).count();
    let last_line = printed.lines().last().unwrap_or_default().trim();
    // A test's name is printed before it runs, and the percentage after it.
    let was_in_test = last_line.contains("::") && !last_line.contains("%]");

    let mut outcome = Outcome { passed: count(" PASSED"), is_out_of_time: true, ..Outcome::default() };
    if was_in_test {
        outcome.hung.push(last_line.to_owned());
    }
    // A hung test explains the kill. The output is shown only if there is none, or if tests have failed, since without
    // a report nothing else tells of those.
    if !was_in_test || count(" FAILED") > 0 {
        outcome.troubles.push(Trouble::Killed { suite, output: tail(ran) });
    }
    outcome
}

/// The caller's filter as pytest's `-k`. They are one argument, so that a filter cannot read as another option.
fn keyword_option(run: &Run<'_>) -> Option<String> {
    run.filter.map(|filter| format!("-k=({filter})"))
}

/// The names in `selection`, below `folder`. With `./` before each, none reads as an option or a file of options.
fn targets(selection: &Selection<'_>, folder: &RelPath) -> Vec<String> {
    let names: Vec<&str> = match selection {
        Selection::Tests(tests) => tests.iter().map(|test| test.id.as_str()).collect(),
        Selection::Groups(files) => files.iter().copied().collect(),
        Selection::All => Vec::new(),
    };
    names.into_iter().map(|name| format!("./{}", folder.child(name))).collect()
}

/// Starts pytest in `folder`: that of a virtual environment, or else the one on `PATH`, or else that of any Python.
fn pytest_command(run: &Run<'_>, folder: &Path) -> Result<Command> {
    let environment = run.environment;
    // No bytecode is written: Python would go on using it after an edit that keeps the file's size and comes within a
    // second. Output is unbuffered, so that a run that is killed has printed the test that it was in. `PYTHONPATH` lets
    // tests import from `folder`, which `python -m pytest` allows by itself and a plain `pytest` does not.
    let defaults =
        [("PYTHONDONTWRITEBYTECODE", "1"), ("PYTHONUNBUFFERED", "1"), ("PYTHONPATH", &*folder.to_string_lossy())];
    let defaults = BTreeMap::from(defaults.map(|(name, value)| (name.into(), value.into())));

    let project_folder = RelPath::between(run.root, folder).unwrap_or_default();
    let own_python = python::environment_interpreter(run.root, &project_folder, environment);
    if own_python.is_none()
        && let Some(pytest) = environment.find("pytest")
    {
        return Ok(environment.command(&pytest, folder, &defaults));
    }
    let interpreter = python::interpreter(run.root, &project_folder, environment);
    let mut command = environment.command(&interpreter.ok_or_else(not_installed)?, folder, &defaults);
    command.args(["-m", "pytest"]);
    Ok(command)
}

fn not_installed() -> Error {
    Code::Unavailable.error("pytest is not installed, in .venv or on PATH. Install it, or use dry_run to get the tests")
}
