//! Fills the store for a C# checkout, and holds its answers about seeded symbols against those of a server.

use std::collections::HashSet;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Symbol};

use super::requests::name_path;
use super::sources::Sources;
use super::{DRAWS, Language};
use crate::csharp_servers;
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
    /// Also time a cold start of this server, such as OmniSharp
    #[arg(long, value_name = "NAME")]
    against: Option<String>,
    /// A checkout. One file gets comments, which are taken out again
    project: PathBuf,
    /// The command for a clean build, to set beside the time to fill
    #[arg(last = true)]
    build: Vec<String>,
}

struct Question {
    tool: &'static str,
    arguments: Value,
    symbol: Symbol,
}

#[derive(Default)]
struct Tally {
    asked: usize,
    different: usize,
    needed_server: usize,
    /// The references that were `complete` without a server, each with a warm server's seconds.
    complete: Vec<(Question, f64)>,
}

/// Median seconds, for references that are `complete` without a server.
struct Latency {
    /// From the start of a process to its first answer.
    first: f64,
    later: f64,
    /// `rg -w` for the same names.
    scan: f64,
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
    println!("| Measure | {} |\n|---|---|", root.file_name().unwrap_or_default().display());
    println!("| Files | {} |", sources.documents.len());
    println!("| Added to the cache | {:.1} MB |", home.megabytes() - megabytes_before);
    println!("| Fill | {fill_seconds:.1} s |");
    if let Some((program, build_arguments)) = arguments.build.split_first() {
        println!("| Build | {:.1} s |", timed(Command::new(program).args(build_arguments).current_dir(&root))?.0);
    }

    let tally = compare(&home, draw(&sources, arguments))?;
    println!("| Questions | {} |", tally.asked);
    println!("| Answers that differ | {} |", tally.different);
    println!("| Questions that needed a server | {} |", tally.needed_server);
    let by_server: Vec<f64> = tally.complete.iter().map(|&(_, seconds)| seconds).collect();
    println!("| References from a warm server | {:.1} ms |", median(&by_server) * 1e3);
    let questions: Vec<&Question> = tally.complete.iter().map(|(question, _)| question).collect();
    print_latency("", &latency(&home, &root, &questions)?);
    if let Some(server) = &arguments.against {
        let question = &questions.first().context("no answer was complete")?.arguments;
        println!("| A cold {server} | {:.1} s |", csharp_servers::cold_seconds(&symbridge, &root, server, question)?);
    }

    let mut parsed = sources.documents.iter().filter(|document| document.grammar.can_parse());
    let edited = parsed.nth(sources.documents.len() / 2).context("too few sources")?;
    let file = edited.path.under(&root);
    let before = std::fs::read(&file)?;
    let measured = measure_edits(&home, &root, edited, &questions);
    std::fs::write(&file, before)?;
    measured?;
    ensure!(tally.different == 0, "some answers differ; they are printed above");
    Ok(())
}

/// Times `questions` in new processes, and then all of them in one.
fn latency(home: &Home<'_>, root: &Path, questions: &[&Question]) -> Result<Latency> {
    let mut first = Vec::new();
    let mut scans = Vec::new();
    for question in questions.iter().take(STARTS) {
        first.push(home.serve()?.call(question.tool, &question.arguments)?.seconds_since_spawn);
        scans.push(timed(Command::new("rg").args(["--no-config", "-wF", "--", &question.symbol.name]).arg(root))?.0);
    }

    let mut session = home.serve()?;
    let mut later = Vec::new();
    for question in questions {
        later.push(session.call(question.tool, &question.arguments)?.seconds);
        ensure!(!has_server(&mut session)?, "{} has started a server", question.arguments);
    }
    Ok(Latency { first: median(&first), later: median(&later), scan: median(&scans) })
}

fn print_latency(when: &str, latency: &Latency) {
    println!("| A new process's first references{when} | {:.0} ms |", latency.first * 1e3);
    println!("| Later ones{when} | {:.1} ms |", latency.later * 1e3);
    println!("| `rg -w`{when} | {:.0} ms |", latency.scan * 1e3);
}

/// Adds comments to `document`, which is to the store what an edit to a body is, and times what follows.
fn measure_edits(home: &Home<'_>, root: &Path, document: &Document, questions: &[&Question]) -> Result<()> {
    let file = document.path.under(root);
    let add_comment = |comment: &str| writeln!(OpenOptions::new().append(true).open(&file)?, "\n// {comment}");
    add_comment("Edited.")?;
    let text = document.source.text();
    let may_use_unnamed = document.grammar.language().navigation.may_use_unnamed;
    let mut unrelated = questions.to_vec();
    unrelated.retain(|question| !text.contains(&*question.symbol.name) && !may_use_unnamed(&question.symbol, text));
    print_latency(", after an edit", &latency(home, root, &unrelated)?);
    println!("| Fill after an edit, starting a server | {:.1} s |", home.index_fully(true)?);

    // A question about a type that the edited file names has the server bind that file again.
    let symbols = &document.outline.symbols;
    let id = symbols.iter().position(|symbol| symbol.kind.is_type()).context("the edited file has no type")?;
    let about_type = json!({ "name_path": name_path(document, id), "relative_path": document.path });
    let mut session = home.serve_alone_and_patiently()?;
    let mut seconds = Vec::new();
    for _ in 0..STARTS {
        add_comment(&symbols[id].name)?;
        seconds.push(session.call("find_referencing_symbols", &about_type)?.seconds);
    }
    println!("| Fill after an edit, by a running server | {:.0} ms |", median(&seconds) * 1e3);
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
            questions.push(Question { tool, arguments, symbol: symbol.clone() });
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
            tally.complete.push((question, expected.seconds));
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
