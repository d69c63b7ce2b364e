//! Seeds faults in a copy of a project, and holds the tests that symbridge runs for each against a full run.

mod faults;
pub(crate) mod history;
mod runner;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::corpus::{Corpus, copy};
use crate::mcp::Session;
use crate::process::git;
use crate::run::product::Symbridge;
use crate::run::report::median;
use runner::Runner;

/// For each fault wanted, how many may be drawn in vain.
const DRAWS: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, value_name = "BIN")]
    symbridge: PathBuf,
    #[arg(long, value_enum)]
    runner: Runner,
    /// Faults that make a test fail; others are drawn again
    #[arg(long, default_value_t = 100)]
    count: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// It is copied, and never changed
    project: PathBuf,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let (folder, runner) = (tempfile::tempdir()?, arguments.runner);
    let root = folder.path().canonicalize()?;
    copy(&arguments.project, &root)?;
    git(&root, &["init"])?;
    std::fs::write(root.join(".git/info/exclude"), "bin/\nobj/\n__pycache__/\n.pytest_cache/\n")?;
    git(&root, &["add", "."])?;
    git(&root, &["commit", "--allow-empty", "--message=Start"])?;
    let failing_anyway = runner.failures(&root, true)?.context("the tests do not run to begin with")?;
    let mut files = Corpus::visible(&root)?.files;
    files.retain(|it| {
        it.grammar.language_name() == runner.language() && !it.relative.as_str().to_lowercase().contains("test")
    });
    let sites = faults::all(&files)?;
    let symbridge = Symbridge::new(&arguments.symbridge);
    let home = symbridge.empty_home(&root)?;
    let mut session = home.serve()?;

    let (mut random, mut seen) = (fastrand::Rng::with_seed(arguments.seed), HashSet::new());
    let (mut shares, mut misses, mut failures, mut total) = (Vec::new(), Vec::new(), 0, 0);
    let mut flaky = BTreeSet::<String>::new();
    for _ in 0..arguments.count * DRAWS {
        let Some(at) = random.choice(0..sites.len()).filter(|&at| shares.len() < arguments.count && seen.insert(at))
        else {
            continue;
        };
        let (fault, file) = (&sites[at], &files[sites[at].file]);
        let before = std::fs::read(&file.path)?;
        std::fs::write(&file.path, fault.applied_to(file.read()?.text()))?;
        let failing = runner.failures(&root, false)?.unwrap_or_default();
        let failing: BTreeSet<&String> = failing.difference(&failing_anyway).collect();
        if !failing.is_empty() {
            let (chosen, all, answer) = affected(&mut session)?;
            let mut missed: Vec<_> = failing.iter().filter(|it| !reports(&answer, it)).collect();
            if !missed.is_empty() {
                // A test that passes with the same fault in place did not fail because of it.
                let again = runner.failures(&root, false)?;
                let passes = |test: &mut &&String| again.as_ref().is_some_and(|again| !again.contains(**test));
                flaky.extend(missed.extract_if(.., passes).map(|it| (*it).clone()));
                if failing.iter().all(|it| flaky.contains(*it)) && missed.is_empty() {
                    std::fs::write(&file.path, before)?;
                    continue;
                }
            }
            eprint!("{}", if missed.is_empty() { '.' } else { 'X' });
            misses.extend((!missed.is_empty()).then(|| {
                format!("{}:{fault} misses {missed:?}\n{}", file.relative, &answer[..answer.floor_char_boundary(600)])
            }));
            shares.push(chosen as f64 / all as f64);
            (failures, total) = (failures + failing.len(), all);
        }
        std::fs::write(&file.path, before)?;
    }
    let name = arguments.project.file_name().unwrap_or_default().display();
    println!(
        "\n| Project | Tests | Faults | Failing tests | Faults with a miss | Median share selected |\n|---|---|---|---|---|---|"
    );
    println!(
        "| {name} | {total} | {} | {failures} | {} | {:.0}% |",
        shares.len(),
        misses.len(),
        median(&shares) * 100.0
    );
    flaky.iter().for_each(|test| println!("Failed once, and passed with the same fault: {test}"));
    ensure!(misses.is_empty(), "{}", misses.join("\n\n"));
    ensure!(shares.len() == arguments.count, "too few faults make a test fail");
    Ok(())
}

/// How many tests it chose, of how many, and its answer.
fn affected(session: &mut Session) -> Result<(usize, usize, String)> {
    let text =
        session.call("run_tests", &json!({ "affected": true, "no_build": true, "max_answer_chars": 50_000_000 }))?.text;
    let words: Vec<&str> = text.lines().next().unwrap_or_default().split(' ').collect();
    let counts =
        words.windows(3).find_map(|it| Some((it[0].parse().ok()?, it[2].parse().ok()?)).filter(|_| it[1] == "of"));
    let (chosen, all) = counts.with_context(|| format!("no count in {text}"))?;
    Ok((chosen, all, text))
}

/// Whether a row of failures is for `test`, which is `Class/Method` or a function.
fn reports(answer: &str, test: &str) -> bool {
    let names = answer
        .lines()
        .filter_map(|row| row.strip_prefix("  ")?.trim_start_matches(char::is_numeric).split([':', '(', '[']).next());
    names
        .map(|name| format!("/{}", name.trim().replace(['.', '+'], "/")))
        .any(|name| name.ends_with(&format!("/{test}")))
}
