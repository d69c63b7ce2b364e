//! `dotnet test`, for VSTest and for Microsoft.Testing.Platform.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use symbridge_base::error::{Code, Result};
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::{Dotnet, escaped, scratch_folder, tail};
use symbridge_servers::process::{Captured, Ending};
use tokio::time::Instant;

use super::{Outcome, Run, name, read_report, trx};
use crate::testing::filter::{Choice, by_name};
use crate::testing::plan::{Framework, Mode, Naming, Platform, Suite, Test};

const OVERHEAD: usize = "FullyQualifiedName=|".len();
/// Microsoft.Testing.Platform's exit code for a run in which no test matched.
const NO_TESTS: i32 = 8;

pub(super) fn shown(run: &Run<'_>, suite: &Suite, platform: Platform) -> Result<Vec<String>> {
    let filter = filter(run, suite, platform)?.unwrap_or_default();
    let filter = filter.iter().map(|word| for_runner(word, platform)).collect();
    Ok([vec!["dotnet".into()], opening(run, &suite.place, platform, &[]), filter].concat())
}

pub(super) async fn run(run: &Run<'_>, suite: &Suite, platform: Platform) -> Result<Outcome> {
    let (dotnet, project, scratch) =
        (Dotnet::at(run.root, run.environment)?, RelPath::parse(&suite.place), scratch_folder()?);
    let Some(filter) = filter(run, suite, platform)? else { return Ok(Outcome::default()) };
    // Only the runner can name the test that hangs, so it has to give up before we do.
    let patience = format!("{}s", (run.deadline.saturating_duration_since(Instant::now()).as_secs() / 2).max(1));
    let mut options = vec!["--results-directory", scratch.path().to_str().unwrap_or(".")];
    if platform.mode == Mode::VsTest {
        options.extend(["--logger", "trx", "--blame-hang-timeout", &patience, "--blame-hang-dump-type", "none"]);
    } else {
        let is_xunit = platform.framework == Framework::XunitV3;
        options.extend(platform.has_trx.then_some("--report-trx").or(is_xunit.then_some("--report-xunit-trx")));
        let hang = ["--hangdump", "--hangdump-timeout", &patience, "--hangdump-type", "Mini"];
        options.extend(hang.into_iter().filter(|_| platform.has_hang_dump));
    }
    let mut command = dotnet.command(&project);
    command
        .args(opening(run, &dotnet.path(&project).to_string_lossy(), platform, &["--no-build"]))
        .args(options.iter().map(|word| for_runner(word, platform)))
        .args(filter.iter().map(|word| for_runner(word, platform)));
    command.envs([("TESTINGPLATFORM_TELEMETRY_OPTOUT", "1"), ("MSBUILDTERMINALLOGGER", "off")]);
    let ran = dotnet.run(command, run.deadline).await?;
    let mut outcome = read(run.root, &name(suite), &files_in(scratch.path()), &ran);
    // Only the caller's own filter may match nothing. The code is also given if all tests were skipped.
    let expects_tests = run.filter.is_none() && !suite.tests.is_empty();
    if expects_tests && matches!(ran.ending, Ending::Exited(NO_TESTS)) && outcome.results() == 0 {
        outcome.troubles.push(format!(
            "{} ran none of its chosen tests. Its output ends:\n{}",
            name(suite),
            tail(&ran)
        ));
    }
    outcome.notes.extend(Choice::of(suite, OVERHEAD).note(suite, &name(suite)));
    outcome.find_tests(suite, |test| test.id.clone());
    Ok(outcome)
}

/// Up to where the runner's own options begin.
fn opening(run: &Run<'_>, project: &str, platform: Platform, more: &[&str]) -> Vec<String> {
    let mut words = vec!["test"];
    words.extend((platform.mode == Mode::Native).then_some("--project"));
    words.push(project);
    words.extend(run.framework.into_iter().flat_map(|it| ["--framework", it]).chain(more.iter().copied()));
    words.extend((platform.mode == Mode::Bridged).then_some("--"));
    words.into_iter().map(str::to_owned).collect()
}

/// The bridge to Microsoft.Testing.Platform joins the runner's arguments with spaces, and quotes none of them.
fn for_runner(word: &str, platform: Platform) -> String {
    if platform.mode == Mode::Bridged && word.contains(char::is_whitespace) {
        return format!("\"{word}\"");
    }
    word.to_owned()
}

/// `None` if it is known that no test would run.
fn filter(run: &Run<'_>, suite: &Suite, platform: Platform) -> Result<Option<Vec<String>>> {
    if platform.mode == Mode::VsTest || platform.framework == Framework::Other {
        // Such text would not stay one argument on its way through MSBuild to the test program.
        if platform.mode != Mode::VsTest && run.filter.is_some_and(|it| it.contains(['"', ';', '%', '\n'])) {
            return Err(Code::InvalidArgument.error("filter holds a quote, semicolon or percent sign, which Microsoft.Testing.Platform cannot be given. Leave it out"));
        }
        let parts = Choice::of(suite, OVERHEAD).expression().into_iter().chain(run.filter.map(str::to_owned));
        let expression = parts.map(|it| format!("({it})")).collect::<Vec<_>>().join("&");
        let expression = if platform.mode == Mode::VsTest { escaped(&expression) } else { expression };
        return Ok(Some(if expression.is_empty() { Vec::new() } else { vec!["--filter".into(), expression] }));
    }
    // These two have no filter expressions, so ours is applied to the tests that the index knows.
    let unknown = || {
        Code::InvalidArgument.error(format!(
            "{} takes no filter expressions. Give parts of test names, with | between them",
            name(suite)
        ))
    };
    let takes = run.filter.map(|it| by_name(it).ok_or_else(unknown)).transpose()?;
    let tests: Vec<Test> =
        suite.tests.iter().filter(|it| takes.as_ref().is_none_or(|takes| takes(it))).cloned().collect();
    let (place, runner) = (suite.place.clone(), crate::testing::plan::Runner::Dotnet(platform));
    let narrowed = Suite { place, runner, is_whole: suite.is_whole && takes.is_none(), tests };
    let option = |name: &str, values: BTreeSet<&str>| std::iter::once(name).chain(values).map(str::to_owned).collect();
    Ok(match (Choice::of(&narrowed, OVERHEAD), platform.framework) {
        (Choice::All, _) => Some(Vec::new()),
        (Choice::Tests([]), _) => None,
        (Choice::Tests(tests), Framework::XunitV3) => {
            Some(option("--filter-method", tests.iter().map(|it| it.id.as_str()).collect()))
        }
        (Choice::Groups(classes), Framework::XunitV3) => Some(option("--filter-class", classes)),
        _ => Some(vec!["--treenode-filter".into(), tunit_filter(&narrowed.tests)]),
    })
}

/// Chooses the classes of `tests`, in the path `/assembly/namespace/class/method`.
fn tunit_filter(tests: &[Test]) -> String {
    let mut classes = BTreeSet::new();
    for test in tests {
        let class = test.group.rsplit('.').next().unwrap_or_default();
        // A generic class has more after its name.
        let rest = if test.naming == Naming::Free { "*" } else { "" };
        classes.insert(format!("({class}{rest})"));
        // TUnit calls a nested class `Outer+Inner`. Its older versions call it `Inner`.
        if let Some((_, inner)) = class.rsplit_once('+') {
            classes.insert(format!("({inner}{rest})"));
        }
    }
    format!("/*/*/{}/*", Vec::from_iter(classes).join("|"))
}

fn read(root: &Path, name: &str, files: &[PathBuf], ran: &Captured) -> Outcome {
    let (mut outcome, mut reports) = (Outcome::default(), 0);
    let (printed, mut running) = (ran.stdout.last(usize::MAX) + &ran.stderr.last(usize::MAX), BTreeSet::new());
    for file in files {
        let file_name = file.file_name().unwrap_or_default().to_string_lossy();
        if file_name.ends_with(".trx") {
            reports += 1;
            match read_report(file).and_then(|text| trx::read(&text, root)) {
                Ok(read) => outcome.extend(read),
                Err(why) => outcome.troubles.push(format!("{name}: its report {why}")),
            }
        } else if file_name.starts_with("Sequence") {
            running.extend(read_report(file).map(|text| trx::unfinished(&text)).unwrap_or_default());
        } else if file_name.ends_with("_hang.log") {
            // Its lines are `[00:00:10] Name`.
            let text = std::fs::read_to_string(file).unwrap_or_default();
            running.extend(text.lines().filter_map(|line| Some(line.split_once("] ")?.1.trim().to_owned())));
        }
    }
    let has_hung =
        printed.contains("inactivity time") || files.iter().any(|it| it.to_string_lossy().ends_with("_hang.log"));
    let running = Vec::from_iter(running);
    let was_aborted = printed.contains("Test Run Aborted");
    match ran.ending {
        _ if has_hung && !running.is_empty() => outcome.hung = running,
        Ending::TimedOut => {
            outcome.is_out_of_time = true;
            outcome.troubles.push(format!("{name} was killed before it finished. Its output ends:\n{}", tail(ran)));
        }
        _ if !running.is_empty() => {
            outcome.troubles.push(format!("{name} crashed in {}:\n{}", running.join(", "), tail(ran)))
        }
        Ending::Exited(0) if reports == 0 && (printed.contains("Passed!") || printed.contains("Tests succeeded")) => {
            outcome.uncounted = 1;
            outcome.notes.push(format!(
                "{name} passed, but writes no report to count from. Add Microsoft.Testing.Extensions.TrxReport to it"
            ));
        }
        Ending::Exited(0) if printed.contains("Incorrect format for TestCaseFilter") => {
            outcome.troubles.push(format!("{name}: {}", tail(ran)))
        }
        Ending::Exited(0 | NO_TESTS) => {}
        _ if outcome.failures.is_empty() || was_aborted => {
            outcome.troubles.push(format!("{name} failed. Its output ends:\n{}", tail(ran)))
        }
        _ => {}
    }
    outcome
}

/// At most one folder down: below that are copies.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries =
        |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect::<Vec<_>>();
    let mut files: Vec<PathBuf> =
        entries(folder).into_iter().flat_map(|it| if it.is_dir() { entries(&it) } else { vec![it] }).collect();
    files.sort();
    files
}
