//! Tests the references that are called complete, by renaming their symbol in a real repository.
//!
//! The rename must change no use that the answer has left out, and the repository's own check must pass afterwards.
//! Together, these show that the listed places are all that the compiler needs. That check is slow, so it is run on
//! many renames at once.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::{RelPath, Span};

use super::DRAWS;
use super::batches::{self, Rename};
use super::real::{Arguments, check, printed};
use super::sources::Sources;
use crate::mcp::Session;
use crate::run::product::Symbridge;

/// It is put after the old name, with a number. That keeps the case of its first letter and so its visibility in Go.
const SUFFIX: &str = "Zq";

#[derive(Default)]
struct Tally {
    symbols: usize,
    complete: usize,
    /// Of the complete ones, those whose rename was refused, so that nothing has tested them.
    refused: usize,
    wrong: usize,
    /// The renames that the repository's check has yet to see.
    unchecked: Vec<Rename>,
}

/// A symbol that has been drawn.
struct Drawn<'a> {
    path: &'a str,
    name: &'a str,
    name_path: String,
    is_constructor: bool,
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

    drop(session);
    let Tally { symbols, complete, refused, mut wrong, unchecked } = tally;
    wrong += batches::count_failing(&root, &arguments.command, &unchecked)?;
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
    Some(Drawn {
        path: document.path.as_str(),
        name: &symbols[id].name,
        name_path: names
            .iter()
            .map(|name| if name.contains('/') { format!("/`{name}`") } else { format!("/{name}") })
            .collect(),
        is_constructor: symbols[id].kind == Kind::Constructor,
    })
}

fn judge(
    session: &mut Session,
    root: &Path,
    arguments: &Arguments,
    sources: &Sources,
    drawn: &Drawn<'_>,
    tally: &mut Tally,
) -> Result<()> {
    let Drawn { path, name, name_path, is_constructor } = drawn;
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

    let new_name = format!("{name}{SUFFIX}{}", tally.symbols);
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
    let mut new_texts = Vec::new();
    let mut unlisted = BTreeSet::new();
    for document in &sources.documents {
        let text = std::fs::read_to_string(document.path.under(root)).ok();
        unlisted.extend(renamed_uses(document, text.as_deref().unwrap_or_default(), name, &new_name));
        if text.as_ref().is_none_or(|text| text.contains(&new_name)) {
            new_texts.push((document.path.under(root), text));
        }
    }
    let listed = listed_lines(&found.text);
    unlisted.retain(|place| !listed.contains(place));
    // Renaming a constructor renames its type, of whose uses only the constructions are the constructor's.
    if *is_constructor {
        unlisted.retain(|(path, line)| {
            let document = sources.documents.iter().find(|document| document.path.as_str() == path);
            document.and_then(|it| it.source.line(line - 1)).is_some_and(|text| text.contains(&format!("new {name}(")))
        });
    }
    // Renaming a module moves its file, which cannot be merged with other renames.
    let has_moved_file = new_texts.iter().any(|(_, text)| text.is_none());
    let output = if has_moved_file { Some(check(root, &arguments.command)?) } else { None };
    let undone = session.call("apply_change", &json!({ "undo": true }))?;
    ensure!(!undone.is_error, "{name_path}: {}", undone.text);

    let title = format!("{name_path} in {path}: {heading}");
    let failure = output.filter(|output| !output.status.success());
    if failure.is_some() || !unlisted.is_empty() {
        tally.wrong += 1;
        let complaint = failure.as_ref().map(printed).unwrap_or_default();
        eprintln!("\n=== {title}\nrenamed but not listed: {unlisted:?}\n{complaint}");
        return Ok(());
    }
    if !has_moved_file {
        tally.unchecked.push(Rename::new(title, new_texts.into_iter().filter_map(|(file, text)| Some((file, text?))))?);
    }
    eprint!(".");
    Ok(())
}

/// Returns the lines of `document` that use `name` in code, and have `new_name` in the file's `new_text`.
fn renamed_uses(document: &Document, new_text: &str, name: &str, new_name: &str) -> Vec<(String, u32)> {
    let new_lines: Vec<&str> = new_text.lines().collect();
    let places = document.outline.occurrences(document.grammar, document.source.text(), name);
    let line_of = |place: &Span| document.source.lines().line_of(place.start);
    let mut uses = Vec::new();
    for on_one_line in places.chunk_by(|a, b| line_of(a) == line_of(b)) {
        let line = line_of(&on_one_line[0]);
        let declarations =
            on_one_line.iter().filter(|place| document.outline.declared_at(place.start).is_some()).count();
        let renamed = new_lines.get(line as usize).map_or(0, |text| text.matches(new_name).count());
        if renamed > declarations && on_one_line.len() > declarations {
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
