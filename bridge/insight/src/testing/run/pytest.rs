//! pytest, with the project's own Python where it has one.

use std::collections::BTreeMap;

use symbridge_base::error::{Code, Result};
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::{scratch_folder, tail};
use symbridge_servers::process::{Captured, Command, Ending, capture};
use tokio::time::Instant;

use super::{Outcome, Run, junit, name, read_report};
use crate::testing::filter::Choice;
use crate::testing::plan::Suite;

const KEPT_OUTPUT_BYTES: usize = 4 << 20;
const OVERHEAD: usize = " ./".len();
const USAGE_ERROR: i32 = 4;
const NO_TESTS: i32 = 5;

pub(super) fn shown(run: &Run<'_>, suite: &Suite) -> Vec<String> {
    let mut targets = targets(&Choice::of(suite, OVERHEAD), &RelPath::parse(&suite.place));
    targets.extend((targets.is_empty() && !suite.place.is_empty()).then(|| format!("./{}", suite.place)));
    ["pytest".to_owned()].into_iter().chain(keywords(run)).chain(targets).collect()
}

pub(super) async fn run(run: &Run<'_>, suite: &Suite) -> Result<Outcome> {
    let choice = Choice::of(suite, OVERHEAD);
    let (mut outcome, ran) = attempt(run, suite, &choice).await?;
    // One name that it cannot collect keeps it from running any.
    if matches!((&choice, &ran.ending), (Choice::Tests(_), Ending::Exited(USAGE_ERROR))) {
        return Ok(attempt(run, suite, &Choice::groups(suite)).await?.0);
    }
    outcome.notes.extend(choice.note(suite, &name(suite)));
    Ok(outcome)
}

async fn attempt(run: &Run<'_>, suite: &Suite, choice: &Choice<'_>) -> Result<(Outcome, Captured)> {
    let (folder, scratch, name) = (RelPath::parse(&suite.place), scratch_folder()?, name(suite));
    let (report, mut command) = (scratch.path().join("report.xml"), command(run, &folder)?);
    // At this verbosity it prints each test's name before it runs it.
    command.args(["--verbosity=1", "--tb=short", "--color=no", "--rootdir=.", "--continue-on-collection-errors"]);
    command.arg(format!("--junitxml={}", report.display())).args(keywords(run)).args(targets(choice, &RelPath::root()));
    let ran = capture(command, run.deadline.saturating_duration_since(Instant::now()), KEPT_OUTPUT_BYTES).await;
    let ran =
        ran.map_err(|error| Code::Unavailable.error(format!("pytest cannot be started: {error}. Put that right")))?;
    let printed = ran.stdout.last(usize::MAX);
    let running = printed.lines().last().map(str::trim).filter(|line| line.contains("::") && !line.contains("%]"));
    let mut outcome = Outcome::default();
    match (&ran.ending, read_report(&report).and_then(|text| junit::read(&text, run.root, &folder))) {
        (Ending::Exited(0 | 1 | NO_TESTS), Ok(read)) => outcome = read,
        (Ending::TimedOut, _) => {
            let count = |word: &str| printed.lines().filter(|line| line.contains("::") && line.contains(word)).count();
            (outcome.passed, outcome.is_out_of_time) = (count(" PASSED"), true);
            outcome.hung.extend(running.map(str::to_owned));
            outcome.troubles.extend(
                (running.is_none() || count(" FAILED") > 0)
                    .then(|| format!("{name} was killed before it finished. Its output ends:\n{}", tail(&ran))),
            );
        }
        _ if tail(&ran).ends_with("No module named pytest") => return Err(missing()),
        _ => outcome.troubles.push(format!("{name} failed. Its output ends:\n{}", tail(&ran))),
    }
    let has_failed_silently =
        matches!(ran.ending, Ending::Exited(1)) && outcome.failures.is_empty() && outcome.troubles.is_empty();
    outcome.troubles.extend(
        has_failed_silently.then(|| format!("{name} failed, although no test did. Its output ends:\n{}", tail(&ran))),
    );
    outcome.find_tests(suite, |test| junit::dotted(&test.id));
    Ok((outcome, ran))
}

fn keywords(run: &Run<'_>) -> Option<String> {
    run.filter.map(|filter| format!("-k=({filter})"))
}

/// With `./` before each, none is an option or a file of options.
fn targets(choice: &Choice<'_>, folder: &RelPath) -> Vec<String> {
    let names: Vec<&str> = match choice {
        Choice::Tests(tests) => tests.iter().map(|it| it.id.as_str()).collect(),
        Choice::Groups(files) => files.iter().copied().collect(),
        Choice::All => Vec::new(),
    };
    names.into_iter().map(|name| format!("./{}", folder.child(name))).collect()
}

fn command(run: &Run<'_>, folder: &RelPath) -> Result<Command> {
    let (environment, folder) = (run.environment, folder.under(run.root));
    let own = [&folder, run.root].into_iter().flat_map(|it| [it.join(".venv"), it.join("venv")]);
    let interpreter = if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };
    let of_project =
        own.chain(environment.folder("VIRTUAL_ENV")).map(|it| it.join(interpreter)).find(|it| it.is_file());
    let (program, arguments) = match (of_project, environment.find("pytest")) {
        (None, Some(pytest)) => (pytest, &[][..]),
        (python, _) => (
            python
                .or_else(|| environment.find("python3"))
                .or_else(|| environment.find("python"))
                .ok_or_else(missing)?,
            &["-m", "pytest"][..],
        ),
    };
    // Python trusts its bytecode after an edit that keeps the size within one second.
    let defaults =
        [("PYTHONDONTWRITEBYTECODE", "1"), ("PYTHONUNBUFFERED", "1"), ("PYTHONPATH", &*folder.to_string_lossy())];
    let mut command = environment.command(
        &program,
        &folder,
        &BTreeMap::from(defaults.map(|(name, value)| (name.into(), value.into()))),
    );
    command.args(arguments);
    Ok(command)
}

fn missing() -> symbridge_base::error::Error {
    Code::Unavailable.error("pytest is not installed, in .venv or on PATH. Install it, or use dry_run to get the tests")
}
