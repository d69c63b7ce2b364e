//! Replaces declarations with the source that `find_symbol` prints for them. Only previews are
//! asked for, so the corpus stays as it is.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::corpus::Corpus;
use crate::mcp::Session;
use crate::run::product::{Symbridge, all_pages};

const SHOWN_FAULTS: usize = 10;
/// So that a few long files are not the whole sample.
const PER_FILE: usize = 60;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, value_name = "BIN")]
    symbridge: PathBuf,
    /// Declarations for each corpus
    #[arg(long, default_value_t = 10_000)]
    count: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Each as LANGUAGE=DIR
    #[arg(required = true)]
    corpora: Vec<String>,
}

#[derive(Default)]
struct Tally {
    unchanged: usize,
    changed: usize,
    refused: usize,
    /// Of those sent again without their indentation.
    dedented: usize,
    dedented_alike: usize,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    println!(
        "| Language | Corpus | No byte changes | Bytes change | Refused | The same when sent unindented |\n|---|---|---|---|---|---|"
    );
    let (symbridge, mut changed) = (Symbridge::new(&arguments.symbridge), 0);
    for corpus in &arguments.corpora {
        let (language, root) = corpus.split_once('=').context("a corpus is LANGUAGE=DIR")?;
        let mut corpus = Corpus::visible(root.as_ref())?;
        corpus.files.retain(|file| file.grammar.language_name() == language);
        let mut random = fastrand::Rng::with_seed(arguments.seed);
        random.shuffle(&mut corpus.files);
        let home = symbridge.empty_home(&corpus.root)?;
        let (mut session, mut tally) = (home.serve()?, Tally::default());
        for file in &corpus.files {
            let left = arguments.count - (tally.unchanged + tally.changed);
            if left == 0 {
                break;
            }
            let mut names = name_paths(&mut session, file.relative.as_str())?;
            random.shuffle(&mut names);
            for name in names.iter().take(left.min(PER_FILE)) {
                rewrite(&mut session, file.relative.as_str(), name, &mut tally)?;
            }
        }
        let Tally { unchanged, refused, dedented, dedented_alike, .. } = tally;
        println!(
            "| {language} | {} | {unchanged} | {} | {refused} | {dedented_alike} of {dedented} |",
            corpus.name, tally.changed
        );
        ensure!(unchanged > 0, "no declaration of {} could be rewritten", corpus.name);
        changed += tally.changed;
    }
    ensure!(changed == 0, "{changed} rewrites would change their file");
    Ok(())
}

/// From rows such as `  3-9 method Order/Ship[1]: void Ship()`.
fn name_paths(session: &mut Session, file: &str) -> Result<Vec<String>> {
    let arguments = json!({ "name_path": "*", "relative_path": file, "max_answer_chars": 1_000_000 });
    let pages = all_pages(session, "find_symbol", arguments)?;
    let name = |row: &str| Some(row.strip_prefix("  ")?.splitn(3, ' ').nth(2)?.split_once(": ")?.0.to_owned());
    Ok(pages.iter().filter(|page| !page.is_error).flat_map(|page| page.text.lines().filter_map(name)).collect())
}

fn rewrite(session: &mut Session, file: &str, name: &str, tally: &mut Tally) -> Result<()> {
    let arguments =
        json!({ "name_path": name, "relative_path": file, "include_body": true, "max_answer_chars": 20_000_000 });
    let found = session.call("find_symbol", &arguments)?.text;
    let body = found.split_once(" hash=").and_then(|(_, rest)| rest.split_once('\n')).map_or("", |(_, body)| body);
    // A type's name also finds its constructors, whose bodies follow.
    let body = body.split(&format!("\n\n{file} ")).next().unwrap_or_default();
    let body = body.split("\n\nbody omitted, ").next().unwrap_or_default();
    if !found.starts_with("1 match") && !is_first_printed(&found, name) {
        return Ok(());
    }
    let mut replace = |body: &str| {
        let arguments =
            json!({ "name_path": name, "relative_path": file, "body": body, "preview": true, "verify": "none" });
        session.call("replace_symbol_body", &arguments)
    };
    let answer = replace(body)?;
    let count = match (answer.is_error, answer.text.starts_with("nothing to write")) {
        (true, _) => &mut tally.refused,
        (false, true) => &mut tally.unchanged,
        (false, false) => &mut tally.changed,
    };
    *count += 1;
    if !answer.text.starts_with("nothing to write") {
        if *count <= SHOWN_FAULTS {
            eprintln!("{file} {name}: {:.600}", answer.text);
        }
    } else if let Some(body) = dedented(body) {
        let answer = replace(&body)?;
        tally.dedented += 1;
        tally.dedented_alike += usize::from(answer.text.starts_with("nothing to write"));
        if !answer.text.starts_with("nothing to write") && tally.dedented - tally.dedented_alike <= SHOWN_FAULTS {
            eprintln!("{file} {name}, unindented: {:.900}", answer.text);
        }
    }
    Ok(())
}

/// Whether the first body of an answer with several matches is that of the type `name`.
fn is_first_printed(answer: &str, name: &str) -> bool {
    let is_type = |row: &str| {
        ["class", "struct", "enum", "interface"].iter().any(|kind| row.contains(&format!(" {kind} {name}: ")))
    };
    answer.lines().nth(2).is_some_and(is_type)
        && answer.split("\n\n").nth(1).is_some_and(|it| it.contains(&format!(" {name} hash=")))
}

/// `None` where that could change a string, or lose how a line was indented.
fn dedented(body: &str) -> Option<String> {
    let indentation = &body[..body.len() - body.trim_start().len()];
    let may_span_lines = ["\"\"\"", "'''", "`", "@\"", "r#\"", "\\\n"].iter().any(|it| body.contains(it));
    let is_open = |line: &str| line.matches('"').count() % 2 == 1;
    let line = |line| if str::trim(line).is_empty() { Some(line) } else { str::strip_prefix(line, indentation) };
    let is_worth_it = !indentation.is_empty() && body.contains('\n') && !may_span_lines && !body.lines().any(is_open);
    is_worth_it.then(|| body.split_inclusive('\n').map(line).collect())?
}
