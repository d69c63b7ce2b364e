//! Runs `dotnet test` on one project, and works out from its reports and its output what happened.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use symbridge_base::error::Result;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::{Dotnet, scratch_folder, tail};
use symbridge_servers::process::{Captured, Ending};

use super::dotnet_arguments::{NAME_OVERHEAD, arguments, filter_options, report_options};
use super::options::Run;
use super::outcome::{Outcome, RunNote, Trouble, suite_name};
use super::report::read_report;
use super::selection::Selection;
use super::trx;
use crate::testing::plan::{Platform, Suite};

/// Microsoft.Testing.Platform's exit code for a run in which no test matched.
const NO_TESTS: i32 = 8;

/// The words of the command that a person would type to run `suite`.
pub(super) fn shown_command(run: &Run<'_>, suite: &Suite, platform: Platform) -> Result<Vec<String>> {
    let filter = filter_options(run, suite, platform)?.unwrap_or_default();
    let mut words = vec!["dotnet".to_owned()];
    words.extend(arguments(run, &suite.place, platform, &[], filter));
    Ok(words)
}

/// Runs `suite`, which must have been built.
pub(super) async fn run(run: &Run<'_>, suite: &Suite, platform: Platform) -> Result<Outcome> {
    let dotnet = Dotnet::at(run.root, run.environment)?;
    let project = RelPath::parse(&suite.place);
    let results_folder = scratch_folder()?;
    let Some(filter) = filter_options(run, suite, platform)? else { return Ok(Outcome::default()) };

    let mut runner_options = report_options(run, platform, results_folder.path());
    runner_options.extend(filter);
    let mut command = dotnet.command(&project);
    command.args(arguments(run, &dotnet.path(&project).to_string_lossy(), platform, &["--no-build"], runner_options));
    // MSBuild's terminal logger is turned off, so that the output is plain lines.
    command.envs([("TESTINGPLATFORM_TELEMETRY_OPTOUT", "1"), ("MSBUILDTERMINALLOGGER", "off")]);
    let ran = dotnet.run(command, run.deadline).await?;

    let name = suite_name(suite);
    let mut outcome = Reports::read(run.root, &name, results_folder.path()).with_ending(name.clone(), &ran);
    // It is no trouble if the caller's own filter matches nothing. The platform also exits with `NO_TESTS` when it has
    // skipped every test, but then there are results.
    let expects_tests = run.filter.is_none() && !suite.tests.is_empty();
    if expects_tests && matches!(ran.ending, Ending::Exited(NO_TESTS)) && outcome.results() == 0 {
        outcome.troubles.push(Trouble::RanNothing { suite: name, output: tail(&ran) });
    }
    outcome.notes.extend(Selection::of(suite, NAME_OVERHEAD).note(suite));
    outcome.link_failures(suite, |test| test.id.clone());
    Ok(outcome)
}

/// What the files that a run has left say.
#[derive(Default)]
struct Reports {
    outcome: Outcome,
    has_trx: bool,
    has_hang_log: bool,
    /// The tests that had begun and not ended.
    unfinished: BTreeSet<String>,
}

impl Reports {
    fn read(root: &Path, suite: &str, folder: &Path) -> Self {
        let mut reports = Self::default();
        for file in files_in(folder) {
            let file_name = file.file_name().unwrap_or_default().to_string_lossy();
            if file_name.ends_with(".trx") {
                reports.has_trx = true;
                match read_report(&file).and_then(|text| trx::read(&text, root)) {
                    Ok(outcome) => reports.outcome.add(outcome),
                    Err(problem) => {
                        reports.outcome.troubles.push(Trouble::UnreadableReport { suite: suite.to_owned(), problem });
                    }
                }
            } else if file_name.starts_with("Sequence") {
                // VSTest writes a `Sequence` file, which lists the tests that began, when its process hangs or crashes.
                reports.unfinished.extend(read_report(&file).map(|text| trx::unfinished(&text)).unwrap_or_default());
            } else if file_name.ends_with("_hang.log") {
                reports.has_hang_log = true;
                // Its lines are `[00:00:10] Name`.
                let text = std::fs::read_to_string(&file).unwrap_or_default();
                let names = text.lines().filter_map(|line| line.split_once("] "));
                reports.unfinished.extend(names.map(|(_, name)| name.trim().to_owned()));
            }
        }
        reports
    }

    /// The outcome, with what the process's ending and output add to the reports.
    fn with_ending(self, suite: String, ran: &Captured) -> Outcome {
        let mut outcome = self.outcome;
        let unfinished = Vec::from_iter(self.unfinished);
        let printed = ran.stdout.last(usize::MAX) + &ran.stderr.last(usize::MAX);
        // Microsoft.Testing.Platform writes a log of a hang. VSTest only says that its "inactivity time" has elapsed.
        let has_hung = self.has_hang_log || printed.contains("inactivity time");
        // `Passed!` is in the runner's summary. `Tests succeeded` is what MSBuild prints for `Mode::Bridged`.
        let says_passed = printed.contains("Passed!") || printed.contains("Tests succeeded");
        let output = tail(ran);
        // The first arm that fits explains the run. A hang comes first, since it also leaves tests unfinished and fails
        // the process, as a crash does.
        match ran.ending {
            _ if has_hung && !unfinished.is_empty() => outcome.hung = unfinished,
            Ending::TimedOut => {
                outcome.is_out_of_time = true;
                outcome.troubles.push(Trouble::Killed { suite, output });
            }
            _ if !unfinished.is_empty() => outcome.troubles.push(Trouble::Crashed { suite, tests: unfinished, output }),
            Ending::Exited(0) if !self.has_trx && says_passed => {
                outcome.uncounted = 1;
                outcome.notes.push(RunNote::NoReport { suite });
            }
            // VSTest may exit with 0 although it could not read the filter, and so has run nothing.
            Ending::Exited(0) if printed.contains("Incorrect format for TestCaseFilter") => {
                outcome.troubles.push(Trouble::BadFilter { suite, output });
            }
            Ending::Exited(0 | NO_TESTS) => {}
            // Failed tests do not explain a run that VSTest has aborted, since other tests may never have run.
            _ if outcome.failures.is_empty() || printed.contains("Test Run Aborted") => {
                outcome.troubles.push(Trouble::Failed { suite, output });
            }
            // The failed tests account for the exit code.
            _ => {}
        }
        outcome
    }
}

/// The files in `folder` and one folder down, sorted. Those further down are left out, since they are the copies that
/// VSTest's TRX logger makes of a run's attachments, such as the `Sequence` file.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in entries(folder) {
        if path.is_dir() {
            files.extend(entries(&path));
        } else {
            files.push(path);
        }
    }
    files.sort();
    files
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else { return Vec::new() };
    entries.flatten().map(|entry| entry.path()).collect()
}
