//! Runs `cargo test` or nextest. Neither has a stable report, so this reads the lines that they print.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use symbridge_base::error::Result;
use symbridge_base::phrases::cut;
use symbridge_cache::text::RelPath;
use symbridge_servers::process::Ending;

use super::options::Run;
use super::outcome::{Failure, Outcome, Trouble, suite_name};
use super::process::{MAX_BUILD_OUTPUT_CHARS, frame_at, note_ending, start};
use super::selection::Selection;
use crate::testing::plan::Suite;

/// Every example in the docs has this in its name, as in `src/lib.rs - total (line 3)`. No graph has their calls, so
/// they all run.
const DOC_TESTS: &str = "(line";

/// Matches `test cart::adds ... ok`, and nextest's `PASS [ 0.004s] (1/9) shop cart::adds`.
static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    let by_cargo = r"^test (?<name>.+?)(?: - should panic)? \.\.\. (?<verdict>ok|FAILED|ignored)";
    let by_nextest = r"^ +(?:TRY \d+ )?(?<status>PASS|LEAK|FAIL|SIG[A-Z]+|TIMEOUT) \[[^\]]*\] (?:\([^)]*\) )?(?<binary>\S+) (?<test>\S+)$";
    Regex::new(&format!("(?m){by_cargo}|{by_nextest}")).expect("the pattern is valid")
});
/// Matches the count in nextest's last line.
static SKIPPED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"Summary \[.* (\d+) skipped").expect("the pattern is valid"));

fn runs_nextest(run: &Run<'_>, uses_nextest: bool) -> bool {
    uses_nextest && run.environment.find("cargo-nextest").is_some()
}

/// The words of the command that runs `suite` in its folder.
pub(super) fn command(run: &Run<'_>, suite: &Suite, uses_nextest: bool) -> Vec<String> {
    let is_nextest = runs_nextest(run, uses_nextest);
    let mut words: Vec<&str> =
        if is_nextest { vec!["cargo", "nextest", "run", "--no-tests=pass"] } else { vec!["cargo", "test"] };
    if !run.stops_at_failure {
        words.push("--no-fail-fast");
    }

    // A test runs if its name holds any of the words, so a filter chooses by itself. An id that is a file stands for the
    // tests that a macro declares there, whose names are not known.
    let mut names = BTreeSet::from_iter(run.filter.map(|filter| filter.trim_start_matches('-')));
    if let (None, Selection::Tests(tests)) = (run.filter, Selection::of(suite, " ".len()))
        && !tests.iter().any(|test| test.id.ends_with(".rs"))
    {
        names.extend(tests.iter().map(|test| test.id.as_str()));
        if !is_nextest {
            names.insert(DOC_TESTS);
        }
    }
    if !names.is_empty() {
        words.push("--");
        words.extend(names);
    }
    words.into_iter().map(str::to_owned).collect()
}

pub(super) async fn run(run: &Run<'_>, suite: &Suite, uses_nextest: bool) -> Result<Outcome> {
    let variables = [
        ("CARGO_TERM_COLOR", "never"),
        ("NEXTEST_STATUS_LEVEL", "pass"),
        ("NEXTEST_FAILURE_OUTPUT", "immediate"),
        ("RUST_BACKTRACE", "0"),
    ];
    let variables = variables.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let ran = start(run, suite, &command(run, suite, uses_nextest), &variables).await?;
    let stderr = ran.stderr.last(usize::MAX);
    let printed = if runs_nextest(run, uses_nextest) { stderr.clone() } else { ran.stdout.last(usize::MAX) };

    let mut outcome = Outcome::default();
    // nextest lists its failures again at the end.
    let mut failed = BTreeSet::new();
    for result in RESULT.captures_iter(&printed) {
        let group =
            |names: [&str; 2]| names.iter().find_map(|name| result.name(name)).map_or("", |found| found.as_str());
        let name = group(["name", "test"]);
        match group(["verdict", "status"]) {
            "ok" | "PASS" | "LEAK" => outcome.passed += 1,
            "ignored" => outcome.skipped += 1,
            _ if result.name("binary").is_some_and(|binary| !failed.insert((binary.as_str(), name))) => {}
            _ => outcome.failures.push(failure(run, suite, name, &printed[result.get_match().end()..])),
        }
    }
    if suite.is_whole && run.filter.is_none() {
        outcome.skipped += SKIPPED.captures(&printed).and_then(|found| found[1].parse().ok()).unwrap_or(0);
    }

    // Build errors come first, and the end of the output only counts them. A test that aborts takes its program along.
    if stderr.contains("could not compile")
        && let Some(first_error) = stderr.find("\nerror").or(stderr.find("error"))
    {
        let output = cut(stderr[first_error..].trim(), MAX_BUILD_OUTPUT_CHARS);
        outcome.troubles.push(Trouble::Failed { suite: suite_name(suite), output });
    } else if let Some(line) = stderr.lines().find(|line| line.contains("(signal: ")) {
        outcome.troubles.push(Trouble::Failed { suite: suite_name(suite), output: line.trim().to_owned() });
    }
    if matches!(ran.ending, Ending::TimedOut) {
        let slow = printed.lines().filter_map(|line| line.strip_prefix("test ")?.split_once(" has been running for"));
        outcome.hung = slow
            .map(|(name, _)| name.to_owned())
            .filter(|name| !printed.contains(&format!("test {name} ... ")))
            .collect();
    }
    note_ending(&mut outcome, suite, &ran);
    Ok(outcome)
}

/// Reads why the test `name` has failed from what is printed after its result.
fn failure(run: &Run<'_>, suite: &Suite, name: &str, later: &str) -> Failure {
    // Cargo gives each failure a section. With nextest, the test's output follows its result, and is indented.
    let (section, end) = match later.split_once(&format!("---- {name} stdout ----")) {
        Some((_, section)) => (section, ["\n---- ", "\nfailures:"]),
        None => (later, ["\n        PASS [", "\n        FAIL ["]),
    };
    let section = &section[..end.iter().filter_map(|mark| section.find(mark)).min().unwrap_or(section.len())];

    let mut frames = Vec::new();
    let mut message = section;
    if let Some((_, panic)) = section.split_once(" panicked at ") {
        let (place, rest) = panic.split_once('\n').unwrap_or((panic, ""));
        // The path begins at the workspace, which is the package's folder or one above it.
        frames.extend(
            RelPath::parse(&suite.place).ancestors().find_map(|folder| frame_at(run.root, &folder, place.trim(), "")),
        );
        message = rest.split("note: run with").next().unwrap_or_default().split("\n\n").next().unwrap_or_default();
    }

    let last_name = name.rsplit("::").next().unwrap_or_default();
    let namesakes: Vec<_> = suite.tests.iter().filter(|test| test.id == last_name).collect();
    let in_module =
        namesakes.iter().find(|test| name.split("::").any(|module| RelPath::parse(&test.file).stem() == module));
    let test = in_module.or(namesakes.first()).copied().cloned();
    let message = message.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n");
    Failure { name: name.to_owned(), id: last_name.to_owned(), message, frames, test }
}
