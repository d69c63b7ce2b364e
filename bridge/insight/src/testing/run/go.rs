//! Runs `go test`, and reads the events that it prints as JSON.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_base::phrases::cut;
use symbridge_cache::text::RelPath;
use symbridge_servers::process::Ending;

use super::options::Run;
use super::outcome::{Failure, Outcome, Trouble, suite_name};
use super::process::{MAX_BUILD_OUTPUT_CHARS, frame_at, note_ending, start};
use super::selection::Selection;
use crate::testing::plan::{Suite, Test};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
}

/// The words of the command that runs `suite` in its folder.
pub(super) fn command(run: &Run<'_>, suite: &Suite) -> Vec<String> {
    let mut words = vec!["go".to_owned(), "test".to_owned()];
    if run.stops_at_failure {
        words.push("-failfast".to_owned());
    }
    // `-run` takes one pattern, so a filter chooses by itself among the packages of the chosen tests.
    let selection = Selection::of(suite, "|".len());
    match (run.filter, &selection) {
        (Some(filter), _) => words.push(format!("-run={filter}")),
        (None, Selection::Tests(tests)) => {
            let names: BTreeSet<&str> = tests.iter().map(|test| test.id.as_str()).collect();
            words.push(format!("-run=^({})$", Vec::from_iter(names).join("|")));
        }
        (None, _) => {}
    }

    if matches!(selection, Selection::All) {
        words.push("./...".to_owned());
    } else {
        let packages = suite.tests.iter().map(|test| format!("./{}", RelPath::parse(&test.group).parent().as_str()));
        words.extend(packages.collect::<BTreeSet<_>>());
    }
    words
}

pub(super) async fn run(run: &Run<'_>, suite: &Suite) -> Result<Outcome> {
    let mut words = command(run, suite);
    words.insert(2, "-json".to_owned());
    let ran = start(run, suite, &words, &[]).await?;

    let mut outcome = Outcome::default();
    // What each test that has not ended has printed, by its package and its name. A package's own output has no name.
    let mut printed = BTreeMap::<(String, String), String>::new();
    let mut parents = BTreeSet::new();
    let mut failed_parents = BTreeSet::new();
    let mut build_output = String::new();
    for event in ran.stdout.last(usize::MAX).lines().filter_map(|line| serde_json::from_str::<Event>(line).ok()) {
        let key = (event.package.clone(), event.test.clone());
        let parent = (event.package.clone(), event.test.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned());
        match event.action.as_str() {
            "build-output" => build_output += &event.output,
            "output" => *printed.entry(key).or_default() += &event.output,
            "run" => {
                parents.insert(parent);
            }
            // A test with subtests counts by those, unless it fails by itself.
            "pass" | "skip" => {
                printed.remove(&key);
                let count = if event.action == "pass" { &mut outcome.passed } else { &mut outcome.skipped };
                *count += usize::from(!event.test.is_empty() && !parents.contains(&key));
            }
            "fail" => {
                let output = printed.remove(&key).unwrap_or_default();
                if !event.test.is_empty() && !failed_parents.contains(&key) {
                    outcome.failures.push(failure(run, suite, &event, &output));
                } else if !failed_parents.contains(&key) {
                    let output = cut(&format!("{}{output}", std::mem::take(&mut build_output)), MAX_BUILD_OUTPUT_CHARS);
                    outcome
                        .troubles
                        .push(Trouble::Failed { suite: suite_name(suite), output: output.trim_end().to_owned() });
                }
                failed_parents.insert(parent);
            }
            _ => {}
        }
    }

    if matches!(ran.ending, Ending::TimedOut) {
        outcome.hung = printed
            .into_keys()
            .filter(|key| !key.1.is_empty() && !parents.contains(key))
            .map(|(_, test)| test)
            .collect();
    }
    note_ending(&mut outcome, suite, &ran);
    outcome.notes.extend(Selection::of(suite, "|".len()).note(suite));
    Ok(outcome)
}

fn failure(run: &Run<'_>, suite: &Suite, event: &Event, output: &str) -> Failure {
    let id = event.test.split('/').next().unwrap_or_default();
    // Several packages can have a test of one name. The folder of the right one ends the package's path.
    let folder_of = |test: &&Test| RelPath::parse(&test.group).parent();
    let namesakes = suite.tests.iter().filter(|test| test.id == id);
    let test = namesakes
        .filter(|test| event.package.ends_with(folder_of(test).as_str()))
        .max_by_key(|test| folder_of(test).as_str().len());
    let folder = test.map_or(RelPath::parse(&suite.place), |test| RelPath::parse(&test.file).parent());

    let mut lines = Vec::new();
    let mut frames = Vec::new();
    let mut is_in_stack = false;
    for line in output.lines().map(str::trim).filter(|line| !line.starts_with("=== ") && !line.starts_with("--- ")) {
        // A message begins with its place, as in `cart_test.go:12: got 1`. After a panic, each frame has a line.
        let (first_word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let frame = frame_at(run.root, &folder, first_word, "");
        is_in_stack |= line.starts_with("goroutine ");
        if !is_in_stack {
            lines.push(if frame.is_some() { rest } else { line });
        }
        frames.extend(frame);
    }
    Failure { name: event.test.clone(), id: id.to_owned(), message: lines.join("\n"), frames, test: test.cloned() }
}
