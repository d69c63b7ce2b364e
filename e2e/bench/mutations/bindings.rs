//! Fills the store for a C# checkout, and holds its answers about seeded symbols against those of a server.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use symbridge_cache::syntax::Kind;

use super::requests::name_path;
use super::sources::Sources;
use super::{DRAWS, Language};
use crate::mcp::Session;
use crate::process::timed;
use crate::run::product::{Home, Symbridge};
use crate::run::report::median;

/// How many new processes are timed to their first answer.
const STARTS: usize = 9;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, value_name = "BIN")]
    symbridge: PathBuf,
    /// How many symbols to ask about
    #[arg(long, default_value_t = 200)]
    count: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// A checkout. One file gets a comment, which is taken out again
    project: PathBuf,
}

struct Question {
    tool: &'static str,
    arguments: Value,
    name: String,
}

#[derive(Default)]
struct Tally {
    asked: usize,
    different: usize,
    needed_server: usize,
    /// The references that were `complete` without a server, each with its seconds from the store and from a warm server.
    complete: Vec<(Question, f64, f64)>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let root = arguments.project.canonicalize()?;
    let sources = Sources::read(&root, Language::Csharp)?;
    let symbridge = Symbridge::new(&arguments.symbridge);
    let home = symbridge.empty_home(&root)?;
    // This compiles the server, restores, runs MSBuild and stores the outlines, none of which is timed.
    home.index_fully(false)?;
    let megabytes_before = home.megabytes();
    let fill_seconds = home.index_fully(true)?;
    let megabytes = home.megabytes() - megabytes_before;

    let tally = compare(&home, draw(&sources, arguments))?;
    let mut first_seconds = Vec::new();
    let mut scan_seconds = Vec::new();
    for (question, ..) in tally.complete.iter().take(STARTS) {
        first_seconds.push(home.serve()?.call(question.tool, &question.arguments)?.seconds_since_spawn);
        scan_seconds.push(timed(Command::new("rg").args(["--no-config", "-wF", "--", &question.name]).arg(&root))?.0);
    }
    let refill_seconds = refill(&home, &root, &sources)?;

    let later: Vec<f64> = tally.complete.iter().map(|&(_, seconds, _)| seconds).collect();
    let by_server: Vec<f64> = tally.complete.iter().map(|&(.., seconds)| seconds).collect();
    let milliseconds = [&first_seconds, &later, &by_server, &scan_seconds].map(|seconds| median(seconds) * 1e3);
    let [first, later, by_server, scan] = milliseconds;
    println!(
        "\n| Project | Files | Fill | After one edit | Store | Questions | Differ | Needed a server | First answer \
         | Later | A warm server | `rg -w` |\n|---|---|---|---|---|---|---|---|---|---|---|---|"
    );
    println!(
        "| {} | {} | {fill_seconds:.1} s | {refill_seconds:.1} s | {megabytes:.1} MB | {} | {} | {} | {first:.0} ms \
         | {later:.1} ms | {by_server:.1} ms | {scan:.0} ms |",
        root.file_name().unwrap_or_default().display(),
        sources.documents.len(),
        tally.asked,
        tally.different,
        tally.needed_server,
    );
    ensure!(tally.different == 0, "some answers differ; they are printed above");
    Ok(())
}

/// Draws symbols, and returns every question that fits each.
fn draw(sources: &Sources, arguments: &Arguments) -> Vec<Question> {
    let mut random = Rng::with_seed(arguments.seed);
    let mut seen = HashSet::new();
    let mut questions = Vec::new();
    for _ in 0..arguments.count * DRAWS {
        let file = random.usize(..sources.documents.len());
        let document = &sources.documents[file];
        let Some(id) = random.choice(0..document.outline.symbols.len()) else { continue };
        let symbol = &document.outline.symbols[id];
        if seen.len() == arguments.count || symbol.kind.is_namespace() || !seen.insert((file, id)) {
            continue;
        }

        let mut add = |tool: &'static str, direction: Option<&str>| {
            let mut arguments = json!({ "name_path": name_path(document, id), "relative_path": document.path });
            arguments["max_answer_chars"] = 10_000_000.into();
            if let Some(direction) = direction {
                arguments["direction"] = direction.into();
            }
            questions.push(Question { tool, arguments, name: symbol.name.to_string() });
        };
        add("find_referencing_symbols", None);
        if symbol.kind.is_type() {
            add("get_type_hierarchy", Some("both"));
        }
        if symbol.kind.is_callable() {
            add("get_call_graph", Some("both"));
        }
        if symbol.kind.is_type() || matches!(symbol.kind, Kind::Method | Kind::Property | Kind::Event) {
            add("find_implementations", None);
        }
    }
    questions
}

fn compare(home: &Home<'_>, questions: Vec<Question>) -> Result<Tally> {
    let mut without_store = home.command();
    without_store.env("SYMBRIDGE_STORE_BINDINGS", "0");
    let mut server = home.serve_patiently_by(without_store)?;
    let mut store = home.serve_alone_and_patiently()?;

    let mut tally = Tally::default();
    for question in questions {
        let expected = server.call(question.tool, &question.arguments)?;
        let answer = store.call(question.tool, &question.arguments)?;
        tally.asked += 1;
        if answer.text != expected.text {
            tally.different += 1;
            eprintln!("=== {} {}\n{}", question.tool, question.arguments, difference(&expected.text, &answer.text));
        }
        if has_server(&mut store)? {
            tally.needed_server += 1;
            store = home.serve_alone_and_patiently()?;
        } else if question.tool == "find_referencing_symbols" && answer.text.contains("(complete)") {
            tally.complete.push((question, answer.seconds, expected.seconds));
        }
    }
    Ok(tally)
}

fn has_server(session: &mut Session) -> Result<bool> {
    Ok(session.call("get_language_server_status", &json!({}))?.text.contains("pid "))
}

/// The lines that only one of two answers has.
fn difference(of_server: &str, of_store: &str) -> String {
    let only_in = |label: &str, text: &str, other: &str| {
        let others: HashSet<&str> = other.lines().collect();
        let own = text.lines().filter(|line| !others.contains(line));
        own.take(8).map(|line| format!("{label}: {line}\n")).collect::<String>()
    };
    only_in("server", of_server, of_store) + &only_in("store", of_store, of_server)
}

/// The seconds that `index` takes after an edit to one file, which changes no declaration.
fn refill(home: &Home<'_>, root: &Path, sources: &Sources) -> Result<f64> {
    let mut parsed = sources.documents.iter().filter(|document| document.grammar.can_parse());
    let file = parsed.nth(sources.documents.len() / 2).context("too few sources")?.path.under(root);
    let before = std::fs::read(&file)?;
    std::fs::write(&file, [&before[..], b"\n// Edited.\n"].concat())?;
    let seconds = home.index_fully(true);
    std::fs::write(&file, before)?;
    seconds
}
