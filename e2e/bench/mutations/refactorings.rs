//! Makes seeded refactorings in a real repository with default settings. After each, the repository's own check must
//! pass, or nothing must have been written. An undo must then restore every byte.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use symbridge_cache::languages::rules::testing::is_test_path;
use symbridge_cache::text::RelPath;

use super::DRAWS;
use super::real::{Arguments, check, printed};
use super::requests::{self, TURNS};
use super::sources::Sources;
use crate::mcp::Session;
use crate::process::git;
use crate::run::product::Symbridge;
use crate::run::report::median;

/// The errors with which symbridge declines a request. Any other is a fault.
const REASONS: &[&str] = &["refused", "conflict", "invalid_argument", "ambiguous", "not_found"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Builds,
    /// The server had no action for the line, or the attribute was there already.
    NothingToDo,
    Declined,
    Fault,
}

struct Trial {
    operation: &'static str,
    ending: Ending,
    seconds: f64,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let (root, sources) = arguments.sound_project()?;
    ensure!(changes(&root)?.is_empty(), "the checkout has changes, so an undo could not be checked");
    let symbridge = Symbridge::new(&arguments.symbridge);
    let home = symbridge.empty_home(&root)?;
    let mut session = home.serve()?;

    let mut random = Rng::with_seed(arguments.seed);
    let mut seen = HashSet::new();
    let mut trials = Vec::new();
    for operation in TURNS.into_iter().cycle().take(arguments.count * TURNS.len()) {
        if trials.len() == arguments.count {
            break;
        }
        let mut draws = (0..DRAWS).filter_map(|_| draw(&mut random, arguments, &sources, operation));
        let Some((tool, mut request)) = draws.find(|(_, request)| seen.insert(request.to_string())) else { continue };
        if operation == "action" {
            // The titles stand indented below a heading.
            let offer = session.call(tool, &request)?.text;
            let titles: Vec<&str> = offer.lines().filter_map(|line| line.strip_prefix("  ")).collect();
            request["title"] = random.choice(titles).unwrap_or_default().into();
        }
        let (ending, seconds) = attempt(&mut session, &root, &arguments.command, tool, &request)?;
        trials.push(Trial { operation, ending, seconds });
    }

    report(&trials);
    ensure!(trials.iter().all(|trial| trial.ending != Ending::Fault), "there are faults; they are printed above");
    Ok(())
}

fn draw(random: &mut Rng, arguments: &Arguments, sources: &Sources, operation: &str) -> Option<(&'static str, Value)> {
    let document = &sources.documents[sources.draw(random)?];
    let id = random.choice(0..document.outline.symbols.len())?;
    // Tests are most of some repositories' functions, and nobody refactors their parameters.
    let is_marked = |outer: usize| {
        let mut attributes = document.outline.symbols[outer].attributes.iter();
        attributes.any(|attribute| matches!(attribute.of(document.source.text()), "#[test]" | "#[cfg(test)]"))
    };
    let is_test = is_test_path(&document.path) || document.outline.path(id).into_iter().any(is_marked);
    if is_test || !RelPath::parse(&arguments.within).holds(&document.path) {
        return None;
    }
    requests::draw(random, arguments.language, document, id, operation)
}

/// Makes one request, checks the result and undoes it. Returns how it has ended, and how long the call took.
fn attempt(
    session: &mut Session,
    root: &Path,
    command: &[String],
    tool: &str,
    request: &Value,
) -> Result<(Ending, f64)> {
    let answer = session.call(tool, request)?;
    let is_written = answer.text.lines().any(|line| line.starts_with("wrote "));
    let mut record = answer.text.split("\ndiff --git").next().unwrap_or_default().to_owned();
    let ending = if is_written {
        let output = check(root, command)?;
        // Only the bytes are judged, and a check of the undo would take as long as that of the change.
        let undone = session.call("apply_change", &json!({ "undo": true, "verify": "none" }))?;
        ensure!(!undone.is_error, "{request}: {}", undone.text);
        record += &format!("\n--- {}\n{}", output.status, printed(&output));
        if output.status.success() { Ending::Builds } else { Ending::Fault }
    } else if !answer.is_error {
        Ending::NothingToDo
    } else if REASONS.iter().any(|reason| answer.text.starts_with(reason)) {
        Ending::Declined
    } else {
        Ending::Fault
    };

    let left = changes(root)?;
    ensure!(left.is_empty(), "{request} has left changes:\n{left}");
    match ending {
        Ending::Builds => eprint!("."),
        Ending::NothingToDo => eprint!("="),
        Ending::Declined => eprintln!("\n=== declined: {request}\n{record}"),
        Ending::Fault => eprintln!("\n=== FAULT: {request}\n{record}"),
    }
    Ok((ending, answer.seconds))
}

fn changes(root: &Path) -> Result<String> {
    git(root, &["status", "--porcelain", "--", ".", ":!.symbridge"])
}

fn report(trials: &[Trial]) {
    println!("\n| Operation | Tried | Written and builds | Nothing to do | Declined | Faults | Median call |");
    println!("|---|---|---|---|---|---|---|");
    let mut groups = BTreeMap::<&str, Vec<&Trial>>::new();
    for trial in trials {
        groups.entry(trial.operation).or_default().push(trial);
    }
    for (name, group) in groups.into_iter().chain([("all", trials.iter().collect())]) {
        let [builds, nothing_to_do, declined, faults] =
            [Ending::Builds, Ending::NothingToDo, Ending::Declined, Ending::Fault]
                .map(|ending| group.iter().filter(|trial| trial.ending == ending).count());
        let seconds = median(&group.iter().map(|trial| trial.seconds).collect::<Vec<_>>());
        println!("| {name} | {} | {builds} | {nothing_to_do} | {declined} | {faults} | {seconds:.1} s |", group.len());
    }
}
