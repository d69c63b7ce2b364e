//! Times warm answers from the index against a ripgrep scan of the same repository.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Kind;

use crate::corpus::Corpus;
use crate::process::{clone, git, timed};
use crate::run::product::Symbridge;
use crate::run::report::median;

const QUESTIONS: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, value_name = "BIN")]
    symbridge: PathBuf,
    /// It is cloned, and never changed
    repository: PathBuf,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let (_folder, root) = clone(&arguments.repository)?;
    let corpus = Corpus::visible(&root)?;
    let (symbols, log) = (
        symbols(&corpus)?,
        git(&corpus.root, &["log", "--no-merges", "--format=%h %s", "-n", &QUESTIONS.to_string(), "--", "*.cs"])?,
    );
    let commits: Vec<(&str, &str)> = log.lines().filter_map(|line| line.split_once(' ')).collect();
    let of_symbols =
        |key: &str| symbols.iter().map(|(path, name)| json!({ key: name, "relative_path": path })).collect();
    let wirings = ["service", "request", "route", "config"].map(|kind| json!({ "kind": kind }));
    let calls: [(&str, &str, Vec<Value>); 7] = [
        ("get_impact", "", of_symbols("name_path")),
        ("get_context", ", a symbol", of_symbols("name_paths")),
        ("get_context", ", a task", commits.iter().map(|(_, subject)| json!({ "query": subject })).collect()),
        (
            "review_changes",
            ", the last commits",
            (1..=3).map(|it| json!({ "git_base": format!("HEAD~{it}") })).collect(),
        ),
        (
            "review_changes",
            ", an older commit",
            commits.iter().map(|(id, _)| json!({ "git_base": format!("{id}^"), "git_head": id })).collect(),
        ),
        ("find_wiring", "", wirings.into()),
        ("find_dead_code", "", vec![json!({}); 3]),
    ];
    let symbridge = Symbridge::new(&arguments.symbridge);
    let home = symbridge.empty_home(&corpus.root)?;
    timed(home.command().args(["index", "--syntax-only"]).arg(&corpus.root))?;
    // Until git has seen that a new checkout is unchanged, each `git diff` reads its files.
    git(&root, &["status"])?;
    let mut session = home.serve_all_tools()?;
    println!(
        "| Call | First | A new question | Asked again | Slowest again | `rg -w` | That, in scans |\n|---|---|---|---|---|---|---|"
    );
    for (tool, sort, all) in calls {
        let mut ask = |arguments: &Value| {
            let answer = session.call(tool, arguments)?;
            ensure!(!answer.is_error, "{tool} {arguments}: {}", answer.text);
            Ok(answer.seconds)
        };
        // A first answer may have files to parse, or the graph of a commit to make.
        let twice = all.iter().map(|it| Ok((ask(it)?, ask(it)?))).collect::<Result<Vec<_>>>()?;
        let (new, seconds): (Vec<_>, Vec<_>) = twice.into_iter().unzip();
        let scan = |(_, name): &(String, String)| {
            Ok(timed(Command::new("rg").args(["-w", "--", name, "."]).current_dir(&corpus.root))?.0)
        };
        let (scan, slowest) = (
            median(&symbols.iter().map(scan).collect::<Result<Vec<_>>>()?),
            seconds.iter().copied().fold(0.0, f64::max),
        );
        let times = [new[0], median(&new), median(&seconds), slowest, scan].map(|it| format!("{:.0} ms", it * 1000.0));
        println!("| `{tool}`{sort} | {} | {:.1} |", times.join(" | "), slowest / scan);
    }
    let after_an_edit = |(path, name): &(String, String)| {
        writeln!(OpenOptions::new().append(true).open(root.join(path))?)?;
        let answer = session.call("get_impact", &json!({ "name_path": name, "relative_path": path }))?;
        ensure!(!answer.is_error, "get_impact {name}: {}", answer.text);
        Ok(answer.seconds)
    };
    let seconds = symbols.iter().map(after_an_edit).collect::<Result<Vec<_>>>()?;
    println!("\nThe first `get_impact` after an edit takes {:.0} ms.", median(&seconds) * 1000.0);
    Ok(())
}

/// Random types and methods, each with its file, in which it has no namesake.
fn symbols(corpus: &Corpus) -> Result<Vec<(String, String)>> {
    let (mut random, mut found) = (fastrand::Rng::with_seed(1), Vec::new());
    for file in random.choose_multiple(&corpus.files, QUESTIONS * 2) {
        let outline = Document::unsaved(file.relative.clone(), file.grammar, file.read()?.into()).outline;
        let is_alone = |name: &str| outline.symbols.iter().filter(|it| *it.name == *name).count() == 1;
        let fitting =
            outline.symbols.iter().filter(|it| (it.kind.is_type() || it.kind == Kind::Method) && is_alone(&it.name));
        found.extend(
            random.choice(fitting.collect::<Vec<_>>()).map(|it| (file.relative.to_string(), it.name.to_string())),
        );
    }
    found.truncate(QUESTIONS);
    Ok(found)
}
