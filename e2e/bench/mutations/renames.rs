//! Tests the references that are called complete, by renaming their symbol in a real repository.
//!
//! The rename must change no use that the answer has left out, and the repository's own check must pass afterwards.
//! Together, these show that the listed places are all that the compiler needs.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;

use super::DRAWS;
use super::real::{Arguments, check, printed};
use super::sources::Sources;
use crate::mcp::Session;
use crate::run::product::Symbridge;

/// It is put after the old name, which keeps the case of its first letter and so its visibility in Go.
const SUFFIX: &str = "Zq";

#[derive(Default)]
struct Tally {
    symbols: usize,
    complete: usize,
    /// Of the complete ones, those whose rename was refused, so that nothing has tested them.
    refused: usize,
    wrong: usize,
}

/// A symbol that has been drawn.
struct Drawn<'a> {
    path: &'a str,
    name: &'a str,
    name_path: String,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let (root, sources) = arguments.sound_project()?;
    let symbridge = Symbridge::new(&arguments.symbridge);
    let home = symbridge.empty_home(&root)?;
    let mut session = home.serve()?;

    let within = RelPath::parse(&arguments.within);
    let mut random = fastrand::Rng::with_seed(arguments.seed);
    let mut seen = HashSet::new();
    let mut tally = Tally::default();
    for _ in 0..arguments.count * DRAWS {
        if tally.symbols == arguments.count {
            break;
        }
        let Some(drawn) = draw(&mut random, &sources, &within) else { continue };
        if seen.insert((drawn.path, drawn.name_path.clone())) {
            judge(&mut session, &root, arguments, &sources, &drawn, &mut tally)?;
        }
    }

    let Tally { symbols, complete, refused, wrong } = tally;
    let name = root.file_name().unwrap_or_default().display();
    println!(
        "\n| Repository | Symbols | `complete` | Of those, not renamed | Of those, wrong |\n|---|---|---|---|---|"
    );
    println!("| {name} | {symbols} | {complete} | {refused} | {wrong} |");
    ensure!(wrong == 0, "some complete answers are wrong; they are printed above");
    Ok(())
}

fn draw<'a>(random: &mut fastrand::Rng, sources: &'a Sources, within: &RelPath) -> Option<Drawn<'a>> {
    let document = &sources.documents[sources.draw(random)?];
    let symbols = &document.outline.symbols;
    let id = random.choice(0..symbols.len())?;
    if !within.holds(&document.path) || symbols[id].kind.is_namespace() || symbols[id].name_span.is_empty() {
        return None;
    }
    let mut names: Vec<&str> = Vec::new();
    for outer in document.outline.path(id) {
        names.extend(symbols[outer].qualifiers.iter().map(|qualifier| &**qualifier));
        names.push(&symbols[outer].name);
    }
    Some(Drawn { path: document.path.as_str(), name: &symbols[id].name, name_path: format!("/{}", names.join("/")) })
}

fn judge(
    session: &mut Session,
    root: &Path,
    arguments: &Arguments,
    sources: &Sources,
    drawn: &Drawn<'_>,
    tally: &mut Tally,
) -> Result<()> {
    let Drawn { path, name, name_path } = drawn;
    let question =
        json!({ "name_path": name_path, "relative_path": path, "limit": 5000, "max_answer_chars": 1_000_000 });
    let found = session.call("find_referencing_symbols", &question)?;
    // The name path fits several symbols, such as overloads.
    if found.is_error && found.text.starts_with("ambiguous") {
        return Ok(());
    }
    tally.symbols += 1;
    let heading = found.text.lines().next().unwrap_or_default();
    if !heading.contains("(complete") {
        eprintln!("\npartial: {path}: {heading}");
        return Ok(());
    }
    tally.complete += 1;

    let new_name = format!("{name}{SUFFIX}");
    let mut rename = json!({ "name_path": name_path, "relative_path": path, "new_name": new_name, "verify": "none" });
    let mut renamed = session.call("rename_symbol", &rename)?;
    // Other doubts, such as that a test runner finds it by its name, are for the repository's check to settle.
    let is_for_language = renamed.text.contains("it is an entry point") || name.starts_with("__");
    if renamed.is_error && !is_for_language {
        rename["allow_errors"] = true.into();
        renamed = session.call("rename_symbol", &rename)?;
    }
    if renamed.is_error {
        tally.refused += 1;
        eprintln!(
            "\nnot renamed: {name_path} in {path}: {}",
            renamed.text.lines().take(4).collect::<Vec<_>>().join("\n")
        );
        return Ok(());
    }
    let output = check(root, &arguments.command)?;
    let mut unlisted = BTreeSet::new();
    for document in sources.documents.iter().filter(|document| document.source.text().contains(name)) {
        // Renaming a module moves its file.
        let text = std::fs::read_to_string(document.path.under(root)).unwrap_or_default();
        unlisted.extend(renamed_uses(document, &text, name, &new_name));
    }
    let listed = listed_lines(&found.text);
    unlisted.retain(|place| !listed.contains(place));
    let undone = session.call("apply_change", &json!({ "undo": true }))?;
    ensure!(!undone.is_error, "{name_path}: {}", undone.text);

    if output.status.success() && unlisted.is_empty() {
        eprint!(".");
    } else {
        tally.wrong += 1;
        eprintln!("\n=== {name_path} in {path}: {heading}\nrenamed but not listed: {unlisted:?}\n{}", printed(&output));
    }
    Ok(())
}

/// Returns the lines of `document` that use `name` in code, and have `new_name` in the file's `new_text`.
fn renamed_uses(document: &Document, new_text: &str, name: &str, new_name: &str) -> Vec<(String, u32)> {
    let new_lines: Vec<&str> = new_text.lines().collect();
    let mut uses = Vec::new();
    for place in document.outline.occurrences(document.grammar, document.source.text(), name) {
        let line = document.source.lines().line_of(place.start);
        let is_renamed = new_lines.get(line as usize).is_some_and(|text| text.contains(new_name));
        if is_renamed && document.outline.declared_at(place.start).is_none() {
            uses.push((document.path.to_string(), line + 1));
        }
    }
    uses
}

/// Returns the file and line of each row of an answer.
fn listed_lines(answer: &str) -> HashSet<(String, u32)> {
    let mut path = "";
    let mut rows = HashSet::new();
    for line in answer.lines() {
        match line.strip_prefix("  ") {
            Some(row) => rows.extend(row.split(' ').next().and_then(|it| it.parse().ok()).map(|it| (path.into(), it))),
            None => path = line,
        }
    }
    rows
}
