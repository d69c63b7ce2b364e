//! Gives `get_context` each commit's subject at its parent, and holds the files against those that it changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::words::{Word, pieces};
use symbridge_cache::text::{ContentHash, RelPath};

use crate::corpus::Corpus;
use crate::process::{clone, git};
use crate::run::product::Symbridge;

/// A commit that changes more is no one task.
const MAX_FILES: usize = 10;
const BUDGET: usize = 6000;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, value_name = "BIN")]
    symbridge: PathBuf,
    /// Commits, shared among the repositories
    #[arg(long, default_value_t = 100)]
    count: usize,
    /// They are cloned, and never changed
    #[arg(required = true)]
    repositories: Vec<PathBuf>,
}

struct Trial {
    repository: String,
    changed: BTreeSet<String>,
    grade: String,
    ours: Vec<String>,
    plain: Vec<String>,
    tokens: usize,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let (symbridge, vocabulary) = (Symbridge::new(&arguments.symbridge), tiktoken_rs::o200k_base()?);
    let mut trials = Vec::new();
    for (at, repository) in arguments.repositories.iter().enumerate() {
        let wanted = (arguments.count - trials.len()).div_ceil(arguments.repositories.len() - at);
        let (_folder, root) = clone(repository)?;
        let (home, mut plain) = (symbridge.empty_home(&root)?, Bm25::default());
        let (commits, mut session) = (commits(&root, wanted)?, home.serve()?);
        for (commit, subject, changed) in commits {
            git(&root, &["checkout", "--force", "--detach", &format!("{commit}^")])?;
            let answer = session.call("get_context", &json!({ "query": subject, "max_tokens": BUDGET }))?;
            ensure!(!answer.is_error, "{commit}: {}", answer.text);
            let grade = answer.text.split([':', ',']).next().unwrap_or_default().to_owned();
            let (ours, plain) = (matched_files(&answer.text), plain.rank(&root, &subject)?);
            eprintln!("{commit} {grade}, {} of {} in {}: {subject}", hits(&ours, &changed), changed.len(), ours.len());
            let repository = repository.file_name().unwrap_or_default().display().to_string();
            let tokens = vocabulary.encode_ordinary(&answer.text).len();
            trials.push(Trial { repository, changed, grade, ours, plain, tokens });
        }
    }
    report(&trials);
    Ok(())
}

/// The last ones, each with its subject and the sources that it changes and that were there before.
fn commits(root: &Path, wanted: usize) -> Result<Vec<(String, String, BTreeSet<String>)>> {
    let log = git(
        root,
        &["log", "--no-merges", "--no-renames", "--diff-filter=MD", "--name-only", "--format=%x00%h %s", "-n", "2000"],
    )?;
    let read = |record: &str| {
        let mut lines = record.lines();
        let (commit, subject) = lines.next()?.split_once(' ')?;
        let is_source = |path: &&str| Grammar::for_path(&RelPath::parse(path)).is_some_and(|it| it.can_parse());
        let changed: BTreeSet<String> = lines.filter(is_source).map(str::to_owned).collect();
        (1..=MAX_FILES).contains(&changed.len()).then(|| (commit.to_owned(), subject.to_owned(), changed))
    };
    let found: Vec<_> = log.split('\0').filter_map(read).take(wanted).collect();
    ensure!(found.len() == wanted, "too few commits change sources");
    Ok(found)
}

/// Those offered as matches, and not as their neighbours.
fn matched_files(answer: &str) -> Vec<String> {
    let (mut file, mut files) = ("", Vec::new());
    for line in answer.lines().filter(|line| !line.starts_with("    ")) {
        match line.starts_with("  ") {
            true if line.contains(" (matches ") && !files.iter().any(|it| it == file) => files.push(file.to_owned()),
            true => {}
            false if line.is_empty() => {}
            false => file = line,
        }
    }
    files
}

fn hits(files: &[String], changed: &BTreeSet<String>) -> usize {
    files.iter().filter(|it| changed.contains(*it)).count()
}

fn report(trials: &[Trial]) {
    let answered: Vec<usize> = trials.iter().map(|it| it.ours.len()).filter(|&it| it > 0).collect();
    let usual = answered.iter().sum::<usize>().div_ceil(answered.len().max(1));
    let mut groups = BTreeMap::<(u8, &str), Vec<&Trial>>::new();
    for trial in trials {
        [(0, "all"), (1, &trial.repository), (2, &trial.grade)]
            .into_iter()
            .for_each(|it| groups.entry(it).or_default().push(trial));
    }
    println!(
        "| Commits | | Files | Recall | Precision | First is right | BM25: recall | Precision | First is right |\n|---|---|---|---|---|---|---|---|---|"
    );
    for ((_, name), group) in groups {
        let mean = |value: &dyn Fn(&Trial) -> f64| group.iter().map(|it| value(it)).sum::<f64>() / group.len() as f64;
        let scores = |files: &dyn Fn(&Trial) -> &[String]| {
            let found = |it: &Trial| hits(files(it), &it.changed) as f64;
            let recall = mean(&|it| found(it) / it.changed.len() as f64);
            let precision = mean(&|it| found(it) / files(it).len().max(1) as f64);
            let first = mean(&|it| hits(&files(it)[..files(it).len().min(1)], &it.changed) as f64);
            [recall, precision, first].map(|it| format!("{:.0}%", it * 100.0)).join(" | ")
        };
        // BM25 gets as many files as we gave, and the usual number where we gave none.
        let plain =
            scores(&|it| &it.plain[..it.plain.len().min(if it.ours.is_empty() { usual } else { it.ours.len() })]);
        println!(
            "| {name} | {} | {:.1} | {} | {plain} |",
            group.len(),
            mean(&|it| it.ours.len() as f64),
            scores(&|it| &it.ours)
        );
    }
    let most = trials.iter().map(|it| it.tokens).max().unwrap_or_default();
    println!("\nThe longest answer took {most} tokens of {BUDGET}.");
}

/// Over whole files, with identifiers split and in lower case, and the usual k1 of 1.2 and b of 0.75.
#[derive(Default)]
struct Bm25(HashMap<ContentHash, (HashMap<Word, f64>, f64)>);

impl Bm25 {
    fn rank(&mut self, root: &Path, query: &str) -> Result<Vec<String>> {
        let terms = |text: &str| pieces(text).map(|it| Word::of(&it.to_lowercase())).collect::<Vec<_>>();
        let mut files = Vec::new();
        for file in Corpus::visible(root)?.files {
            let Ok(source) = file.read() else { continue };
            self.0.entry(source.hash()).or_insert_with(|| {
                let (all, mut counts) = (terms(source.text()), HashMap::new());
                all.iter().for_each(|&term| *counts.entry(term).or_default() += 1.0);
                (counts, all.len() as f64)
            });
            files.push((0.0, file.relative.to_string(), source.hash()));
        }
        let (count, total) = (files.len() as f64, files.iter().map(|it| self.0[&it.2].1).sum::<f64>());
        for term in BTreeSet::from_iter(terms(query)) {
            let holders = files.iter().filter(|it| self.0[&it.2].0.contains_key(&term)).count() as f64;
            let weight = (1.0 + (count - holders + 0.5) / (holders + 0.5)).ln();
            for (score, _, hash) in &mut files {
                let (counts, length) = &self.0[hash];
                let times = counts.get(&term).copied().unwrap_or_default();
                *score += weight * times * 2.2 / (times + 1.2 * (0.25 + 0.75 * length * count / total));
            }
        }
        files.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(files.into_iter().map(|(_, path, _)| path).collect())
    }
}
