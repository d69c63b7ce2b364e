//! Times the choice of tests for each of a repository's last commits.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::process::{clone, git};
use crate::run::product::Symbridge;
use crate::run::report::median;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, value_name = "BIN")]
    symbridge: PathBuf,
    #[arg(long, default_value_t = 40)]
    count: usize,
    /// Only commits that change such files
    #[arg(long, default_value = "src/*.cs")]
    sources: String,
    /// It is cloned, and never changed
    repository: PathBuf,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let (_folder, root) = clone(&arguments.repository)?;
    let commits = git(
        &root,
        &["log", "--no-merges", "--format=%h", "-n", &arguments.count.to_string(), "--", &arguments.sources],
    )?;
    let symbridge = Symbridge::new(&arguments.symbridge);
    let home = symbridge.empty_home(&root)?;
    let (mut seconds, mut shares, mut narrowed) = (Vec::new(), Vec::new(), 0);
    for commit in commits.lines().rev() {
        git(&root, &["checkout", "--detach", commit])?;
        let answer = home.serve()?.call("run_tests", &json!({ "git_base": "HEAD^", "dry_run": true, "limit": 1 }))?;
        ensure!(!answer.is_error, "{commit}: {}", answer.text);
        let summary = answer.text.lines().next().unwrap_or_default();
        let counts: Vec<f64> = summary.split(' ').take(3).filter_map(|it| it.parse().ok()).collect();
        let share = if let [chosen, all] = counts[..] { chosen / all } else { 0.0 };
        let is_traced = !answer.text.contains("\nnot narrowed:");
        eprintln!(
            "{commit} {:.2} s{}: {summary}",
            answer.seconds_since_spawn,
            if is_traced { "" } else { ", by project" }
        );
        narrowed += usize::from(share < 1.0);
        seconds.push(answer.seconds_since_spawn);
        shares.extend(is_traced.then_some(share));
    }
    ensure!(seconds.len() > 1, "too few commits change {}", arguments.sources);
    println!(
        "| Commits | Narrowed | By declarations alone | Their median share | First, empty store | Median | Slowest other |\n|---|---|---|---|---|---|---|"
    );
    let (share, slowest) = (median(&shares) * 100.0, seconds[1..].iter().copied().fold(0.0, f64::max));
    println!(
        "| {} | {narrowed} | {} | {share:.0}% | {:.2} s | {:.2} s | {slowest:.2} s |",
        seconds.len(),
        shares.len(),
        seconds[0],
        median(&seconds)
    );
    Ok(())
}
