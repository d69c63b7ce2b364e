//! Runs vitest, jest or `node --test` through the project's package manager, and reads their reports.

use std::path::Path;

use serde_json::Value;
use symbridge_base::error::{Code, Result};
use symbridge_base::xml;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::scratch_folder;

use super::options::Run;
use super::outcome::{Failure, Outcome};
use super::process::{frame_at, note_ending, start, working_folder};
use super::report::read_report;
use super::selection::{Selection, groups_of};
use crate::testing::plan::{NodeFramework, NodeRunner, Suite, Test};

const NAME_OVERHEAD: usize = " ./".len();

/// The words of the command that runs `suite` in its folder. If there is a `report`, the results are written there.
pub(super) fn command(run: &Run<'_>, suite: &Suite, runner: &NodeRunner, report: Option<&Path>) -> Vec<String> {
    // Each of these starts the installed program, and would not download one.
    let launcher: &[&str] = match runner.manager.as_str() {
        _ if runner.program == "node" => &[],
        "pnpm" if run.environment.find("pnpm").is_some() => &["pnpm", "exec"],
        "yarn" if run.environment.find("yarn").is_some() => &["yarn", "run"],
        "bun" if run.environment.find("bun").is_some() => &["bun", "run"],
        _ => &["npx", "--no-install"],
    };
    let mut words: Vec<String> = launcher.iter().map(|word| (*word).to_owned()).collect();
    words.push(runner.program.clone());

    let (mode, filter_option) = match runner.framework {
        NodeFramework::Vitest => ("run", "--testNamePattern"),
        NodeFramework::Jest => ("--ci", "--testNamePattern"),
        NodeFramework::BuiltIn => ("--test", "--test-name-pattern"),
    };
    words.push(mode.to_owned());
    words.extend(runner.options.iter().cloned());
    words.extend(run.filter.map(|filter| format!("{filter_option}={filter}")));
    // The other two cannot both stop early and write a report.
    if run.stops_at_failure && runner.framework == NodeFramework::Vitest {
        words.push("--bail=1".to_owned());
    }
    if let Some(report) = report.map(Path::display) {
        words.extend(match runner.framework {
            NodeFramework::Vitest => {
                ["--reporter=json".to_owned(), format!("--outputFile={report}"), "--passWithNoTests".to_owned()]
                    .to_vec()
            }
            NodeFramework::Jest => {
                ["--json".to_owned(), format!("--outputFile={report}"), "--passWithNoTests".to_owned()].to_vec()
            }
            NodeFramework::BuiltIn => {
                ["--test-reporter=junit".to_owned(), format!("--test-reporter-destination={report}")].to_vec()
            }
        });
    }

    let package = RelPath::parse(&suite.place).below(&working_folder(suite)).unwrap_or_default();
    // The script of `node --test` may name its files by a pattern, so they are always named here.
    if !matches!(Selection::of(suite, NAME_OVERHEAD), Selection::All) || runner.framework == NodeFramework::BuiltIn {
        if runner.framework == NodeFramework::Jest {
            words.push("--runTestsByPath".to_owned());
        }
        words.extend(groups_of(&suite.tests).into_iter().map(|file| format!("./{}", package.resolve(file))));
    } else if !package.is_root() {
        words.push(format!("./{package}"));
    }
    words
}

pub(super) async fn run(run: &Run<'_>, suite: &Suite, runner: &NodeRunner) -> Result<Outcome> {
    let folder = RelPath::parse(&suite.place);
    let program = &runner.program;
    let is_installed = |outer: RelPath| {
        let outer = outer.under(run.root);
        outer.join("node_modules/.bin").join(program).exists() || outer.join(".pnp.cjs").exists()
    };
    if program != "node" && !folder.ancestors().any(is_installed) {
        let advice = format!("Run {} install, or use dry_run to get the tests", runner.manager);
        return Err(Code::Unavailable.error(format!("{program} is not installed for {folder}. {advice}")));
    }

    let scratch = scratch_folder()?;
    let report = scratch.path().join("report");
    let ran = start(run, suite, &command(run, suite, runner, Some(&report)), &runner.variables).await?;
    let text = read_report(&report).unwrap_or_default();
    let reader = Reader { root: run.root, folder: working_folder(suite), suite };
    let mut outcome = if runner.framework == NodeFramework::BuiltIn { reader.junit(&text) } else { reader.json(&text) };
    note_ending(&mut outcome, suite, &ran);
    outcome.notes.extend(Selection::of(suite, NAME_OVERHEAD).note(suite));
    Ok(outcome)
}

struct Reader<'a> {
    root: &'a Path,
    folder: RelPath,
    suite: &'a Suite,
}

impl Reader<'_> {
    /// Reads jest's report, whose form vitest has too.
    fn json(&self, text: &str) -> Outcome {
        let report: Value = serde_json::from_str(text).unwrap_or_default();
        let mut outcome = Outcome::default();
        for file in report["testResults"].as_array().into_iter().flatten() {
            let path = file["name"].as_str().and_then(|name| RelPath::between(self.root, Path::new(name)));
            let earlier_failures = outcome.failures.len();
            for case in file["assertionResults"].as_array().into_iter().flatten() {
                match case["status"].as_str() {
                    Some("passed") => outcome.passed += 1,
                    Some("failed") => {
                        let name = case["fullName"].as_str().unwrap_or_default();
                        outcome.failures.push(self.failure(
                            name,
                            case["failureMessages"][0].as_str().unwrap_or_default(),
                            path.as_ref(),
                        ));
                    }
                    _ => outcome.skipped += 1,
                }
            }
            // A file that cannot be loaded has no cases.
            if file["status"] == "failed" && outcome.failures.len() == earlier_failures {
                outcome.failures.push(self.failure(
                    "the whole file",
                    file["message"].as_str().unwrap_or_default(),
                    path.as_ref(),
                ));
            }
        }
        outcome
    }

    fn junit(&self, text: &str) -> Outcome {
        let mut outcome = Outcome::default();
        let Ok(report) = xml::parse(text) else { return outcome };
        for case in report.descendants().filter(|node| node.has_tag_name("testcase")) {
            let child = |tag: &str| case.children().find(|child| child.has_tag_name(tag));
            if child("skipped").is_some() {
                outcome.skipped += 1;
            } else if let Some(problem) = child("failure") {
                // The test's own error is given as the cause of one that only wraps it.
                let error = problem.text().unwrap_or_default();
                let cause = error.split_once("cause: ").map_or(error, |(_, cause)| cause);
                outcome.failures.push(self.failure(case.attribute("name").unwrap_or_default(), cause, None));
            } else {
                outcome.passed += 1;
            }
        }
        outcome
    }

    /// Splits an `error` into its message and the frames below it, such as `at total (/shop/cart.js:3:9)`.
    fn failure(&self, name: &str, error: &str, file: Option<&RelPath>) -> Failure {
        let is_frame = |line: &&str| line.trim_start().starts_with("at ");
        let message: Vec<&str> = error.lines().take_while(|line| !is_frame(line)).map(str::trim).collect();
        let mut frames = Vec::new();
        for line in error.lines().filter(is_frame) {
            let frame = line.trim().trim_start_matches("at ").trim_end_matches([' ', '{']);
            let (function, place) = frame.split_once(" (").unwrap_or(("", frame));
            frames.extend(frame_at(self.root, &self.folder, place.trim_end_matches(')'), function));
        }

        // The plan knows only whole files. The failure stands under its own name, at the line where it has failed.
        let file = file.or(frames.last().map(|frame| &frame.path));
        let line = frames.iter().rfind(|frame| Some(&frame.path) == file).map_or(0, |frame| frame.line);
        let planned = self.suite.tests.iter().find(|test| file.is_some_and(|file| file.as_str() == test.file));
        let test = planned.map(|test| Test { name_path: Some(name.to_owned()), line, ..test.clone() });
        Failure { name: name.to_owned(), id: name.to_owned(), message: message.join("\n"), frames, test }
    }
}
