//! Seeds faults in a copy of a project, and holds the tests that symbridge runs for each against a full run.

mod faults;
pub(crate) mod history;
mod runner;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use symbridge_cache::text::RelPath;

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
    /// Seed faults only in this folder
    #[arg(long, value_name = "FOLDER", default_value = "")]
    within: String,
    /// Work in the checkout itself, whose installed dependencies a copy would lack. Each fault is undone
    #[arg(long)]
    in_place: bool,
    /// Store the compiler's bindings first
    #[arg(long)]
    with_bindings: bool,
    /// It is copied, and never changed
    project: PathBuf,
}

/// The project, with what is known of its tests so far.
struct Subject<'a> {
    root: &'a Path,
    runner: Runner,
    session: Session,
    failing_anyway: BTreeSet<String>,
    /// The tests that have failed once, and then passed with the same fault in place.
    flaky: BTreeSet<String>,
}

/// What has come of one fault that makes a test fail.
struct Trial {
    failing: usize,
    missed: Vec<String>,
    chosen: usize,
    total: usize,
    seconds_to_failure: f64,
    seconds_of_full_run: f64,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let root = if arguments.in_place { arguments.project.canonicalize()? } else { folder.path().canonicalize()? };
    if !arguments.in_place {
        commit_copy(&arguments.project, &root)?;
    }
    let runner = arguments.runner;
    let failing_anyway = runner.failures(&root, true)?.context("the tests do not run to begin with")?;
    let within = RelPath::parse(&arguments.within);
    let mut files = Corpus::visible(&root)?.files;
    files.retain(|file| file.grammar.language_name() == runner.language() && within.holds(&file.relative));
    files.retain(|file| !file.relative.as_str().to_lowercase().contains("test"));
    let mut faults = faults::all(&files)?;
    fastrand::Rng::with_seed(arguments.seed).shuffle(&mut faults);

    let symbridge = Symbridge::new(&arguments.symbridge);
    let home = symbridge.empty_home(&root)?;
    if arguments.with_bindings {
        home.index_fully(true)?;
    }
    let mut subject = Subject { root: &root, runner, session: home.serve()?, failing_anyway, flaky: BTreeSet::new() };
    let mut trials = Vec::new();
    for fault in faults.iter().take(arguments.count * DRAWS) {
        if trials.len() == arguments.count {
            break;
        }
        let file = &files[fault.file];
        let before = std::fs::read(&file.path)?;
        std::fs::write(&file.path, fault.applied_to(file.read()?.text()))?;
        let trial = subject.judge();
        std::fs::write(&file.path, before)?;
        if let Some(trial) = trial? {
            eprintln!(
                "{}:{fault}: {} of {} chosen, misses {:?}",
                file.relative, trial.chosen, trial.total, trial.missed
            );
            trials.push(trial);
        }
    }

    report(&arguments.project, &trials);
    subject.flaky.iter().for_each(|test| println!("Failed once, and passed with the same fault: {test}"));
    ensure!(trials.iter().all(|trial| trial.missed.is_empty()), "some failing tests were missed; see above");
    ensure!(trials.len() == arguments.count, "too few faults make a test fail");
    Ok(())
}

fn commit_copy(project: &Path, root: &Path) -> Result<()> {
    copy(project, root)?;
    git(root, &["init"])?;
    std::fs::write(root.join(".git/info/exclude"), "bin/\nobj/\n__pycache__/\n.pytest_cache/\n")?;
    git(root, &["add", "."])?;
    git(root, &["commit", "--allow-empty", "--message=Start"])?;
    Ok(())
}

impl Subject<'_> {
    /// Holds symbridge's run against a full one. Returns `None` if the fault that is in place makes no test fail.
    fn judge(&mut self) -> Result<Option<Trial>> {
        let started = Instant::now();
        let mut failing = self.runner.failures(self.root, false)?.unwrap_or_default();
        let seconds_of_full_run = started.elapsed().as_secs_f64();
        failing.retain(|test| !self.failing_anyway.contains(test));
        if failing.is_empty() {
            return Ok(None);
        }

        let mut request = json!({ "affected": true, "no_build": true, "max_answer_chars": 50_000_000 });
        let mut answer = self.session.call("run_tests", &request)?;
        let seconds_to_failure = answer.seconds;
        let (chosen, total) = counts(&answer.text).with_context(|| format!("no count in {}", answer.text))?;
        // A run that has stopped at the first failures does not show which other tests were chosen.
        let has_stopped_early = answer.text.contains("run_all");
        if has_stopped_early && chosen < total {
            request["run_all"] = true.into();
            answer = self.session.call("run_tests", &request)?;
        }

        let mut missed = Vec::new();
        if !has_stopped_early || chosen < total {
            missed.extend(failing.iter().filter(|test| !self.runner.is_reported(&answer.text, test)).cloned());
        }
        if !missed.is_empty()
            && let Some(again) = self.runner.failures(self.root, false)?
        {
            self.flaky.extend(missed.extract_if(.., |test| !again.contains(test)));
            if missed.is_empty() && failing.is_subset(&self.flaky) {
                return Ok(None);
            }
        }
        Ok(Some(Trial { failing: failing.len(), missed, chosen, total, seconds_to_failure, seconds_of_full_run }))
    }
}

/// Reads how many tests were chosen, and of how many, from `3 of 7 tests` or `all 7 tests` in the first line.
fn counts(answer: &str) -> Option<(usize, usize)> {
    let words: Vec<&str> = answer.lines().next()?.split(' ').collect();
    words.windows(3).find_map(|words| match words {
        [chosen, "of", total] => Some((chosen.parse().ok()?, total.parse().ok()?)),
        ["all", total, _] => Some((total.parse().ok()?, total.parse().ok()?)),
        _ => None,
    })
}

fn report(project: &Path, trials: &[Trial]) {
    let median_of = |value: fn(&Trial) -> f64| median(&trials.iter().map(value).collect::<Vec<_>>());
    println!(
        "\n| Project | Tests | Faults | Failing tests | Faults with a miss | Median share chosen | To the first failure \
         | Full run |\n|---|---|---|---|---|---|---|---|"
    );
    println!(
        "| {} | {} | {} | {} | {} | {:.0}% | {:.1} s | {:.1} s |",
        project.file_name().unwrap_or_default().display(),
        trials.last().map_or(0, |trial| trial.total),
        trials.len(),
        trials.iter().map(|trial| trial.failing).sum::<usize>(),
        trials.iter().filter(|trial| !trial.missed.is_empty()).count(),
        median_of(|trial| 100.0 * trial.chosen as f64 / trial.total as f64),
        median_of(|trial| trial.seconds_to_failure),
        median_of(|trial| trial.seconds_of_full_run),
    );
}
