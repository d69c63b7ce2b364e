//! This module reads the imports of a file name by name, and adds, replaces and removes them in a draft.
//!
//! The outline has only whole statements. Here `import { a, b } from "./cart"` is two [`ImportedName`]s, each with its
//! own *item* in the statement. Every function blocks.

mod go;
mod model;
mod order;
mod python;
mod rust;
mod typescript;
pub(crate) mod unused;

use symbridge_base::error::Result;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::{RelPath, Replacement, Span};

pub use self::model::{Imported, ImportedName, Placed};
use crate::declarations::{delete_span, start_with_comments_at};
use crate::draft::Draft;
use crate::lists::List;
use crate::parsed::Parsed;

/// Lists all that `file` imports or exports from other modules, in order.
pub fn all(file: &Parsed) -> Vec<Placed> {
    let mut found = Vec::new();
    for node in file.nodes() {
        match file.refactorer {
            Refactorer::TypeScript => typescript::read(file, node, &mut found),
            Refactorer::Python => python::read(file, node, &mut found),
            Refactorer::Go => go::read(file, node, &mut found),
            Refactorer::Rust => rust::read(file, node, &mut found),
        }
    }
    found
}

/// Writes a statement that imports only `name`. Its quotes and semicolon are like those in the text `model`.
pub fn statement(refactorer: Refactorer, name: &ImportedName, model: &str) -> String {
    match refactorer {
        Refactorer::TypeScript => typescript::statement(name, model),
        Refactorer::Python => python::statement(name),
        Refactorer::Go => format!("import {}", go::item(name)),
        Refactorer::Rust => rust::statement(name),
    }
}

/// Adds `name` at the top of the file at `path`, unless it is there. `model` is a text with imports to imitate.
pub fn add(draft: &mut Draft, path: &RelPath, name: &ImportedName, model: &str) -> Result<()> {
    let file = Parsed::of(draft.document(path)?)?;
    let mut present = all(&file);
    present.retain(|placed| placed.is_top_level);
    if present.iter().any(|placed| placed.name.serves_for(name)) {
        return Ok(());
    }

    let edits = match joining_edits(&file, &present, name) {
        Some(edits) => edits,
        None => {
            let model = if present.is_empty() { model } else { file.source() };
            vec![new_statement(&file, &present, name, &statement(file.refactorer, name, model))]
        }
    };
    draft.replace(path, &edits)
}

/// Returns the edits that put `name` into a list that is there already, if one fits.
fn joining_edits(file: &Parsed, present: &[Placed], name: &ImportedName) -> Option<Vec<Replacement>> {
    if file.refactorer == Refactorer::Go {
        return go::join_block(file, present, name);
    }
    let neighbour = present.iter().rfind(|placed| placed.name.can_share_list_with(name))?;
    let Some(list) = list_around(file, item_node(file, neighbour.item)?) else {
        return if file.refactorer == Refactorer::Rust { rust::join_in_braces(file, neighbour, name) } else { None };
    };
    let item = match file.refactorer {
        Refactorer::TypeScript => typescript::item_beside(file, neighbour, name)?,
        _ => name.with_alias(),
    };
    // It takes its place in the alphabet, as far as the list has that order.
    let is_later = |other: &Span| other.of(file.source()) > item.as_str() && other.of(file.source()) != "self";
    Some(list.insert(list.items.iter().position(is_later).unwrap_or(list.items.len()), &item))
}

/// Puts the statement `text` among the imports that head the file, or else above its first code.
fn new_statement(file: &Parsed, present: &[Placed], name: &ImportedName, text: &str) -> Replacement {
    let source = file.source();
    let is_import = |node: &Node<'_>| present.iter().any(|placed| placed.statement.covers(node.span()));
    let mut code = file.root().items();
    code.retain(|&node| !is_preamble(file, node));

    // Rust's `mod cart;` lines and their attributes often stand among the imports.
    let is_among_imports = |node: &&Node<'_>| {
        is_import(node)
            || node.kind() == "attribute_item"
            || (node.kind() == "mod_item" && node.field("body").is_none())
    };
    let end_of_imports = code.iter().take_while(is_among_imports).last().map_or(0, |last| last.span().end);
    let heading: Vec<&Placed> = present.iter().filter(|placed| placed.statement.end <= end_of_imports).collect();
    if name.module != python::FUTURE
        && let Some(insertion) = order::insertion_among(file, &heading, name, text)
    {
        return insertion;
    }

    match code.first() {
        Some(first) if is_import(first) => Replacement::insertion(first.span().start, format!("{text}\n\n")),
        Some(first) => {
            // Python has two blank lines only above a definition.
            let usual_count = file.document.grammar.language().editing.top_level_blank_lines;
            let blank_lines = "\n".repeat(if first.kind().ends_with("_definition") { usual_count } else { 1 });
            let start = start_with_comments_at(&file.document, first.span().start);
            Replacement::insertion(start, format!("{text}\n{blank_lines}"))
        }
        None if source.trim().is_empty() => Replacement::insertion(0, format!("{text}\n")),
        None => Replacement::insertion(source.trim_end().len() as u32, format!("\n\n{text}")),
    }
}

/// Whether `node` has to stand above the imports, as a docstring, `"use strict"` and `package cart` do.
pub fn is_preamble(file: &Parsed, node: Node<'_>) -> bool {
    let is_string = node.kind() == "expression_statement" && file.text(node).starts_with(['"', '\'']);
    let is_raw_docstring = file.refactorer == Refactorer::Python && file.text(node).starts_with("r\"\"\"");
    is_string
        || is_raw_docstring
        || matches!(node.kind(), "package_clause" | "hash_bang_line" | "shebang" | "inner_attribute_item")
}

/// Returns where the line at `offset` ends, before its line end.
pub fn end_of_line(text: &str, offset: u32) -> u32 {
    let rest = &text[offset as usize..];
    offset + rest.find(['\r', '\n']).unwrap_or(rest.len()) as u32
}

/// Removes each import that `is_unwanted` from the file at `path`, and returns them.
pub fn remove(draft: &mut Draft, path: &RelPath, is_unwanted: impl Fn(&Placed) -> bool) -> Result<Vec<ImportedName>> {
    // A removal can change the list around the next one, so the file is read again after each. They go from the last to
    // the first, which leaves the positions of the others as they are.
    let before = all(&Parsed::of(draft.document(path)?)?);
    let mut removed = Vec::new();
    for (position, placed) in before.iter().enumerate().rev().filter(|(_, placed)| is_unwanted(placed)) {
        let file = Parsed::of(draft.document(path)?)?;
        if let Some(current) = all(&file).get(position) {
            draft.replace(path, &[removal(&file, current.item, current.statement)?])?;
            removed.insert(0, placed.name.clone());
        }
    }
    Ok(removed)
}

/// Removes the node at `item` from the innermost list that holds more than it, or else the whole `statement`.
pub fn removal(file: &Parsed, item: Span, statement: Span) -> Result<Replacement> {
    match shared_list(file, item, statement) {
        Some((list, position)) => Ok(list.remove(position)),
        None => delete_span(&file.document, statement),
    }
}

/// Puts `new` in the place of each import of `old` in the file at `path`, under the same conditions.
pub fn replace(draft: &mut Draft, path: &RelPath, old: &ImportedName, new: &ImportedName) -> Result<()> {
    if old == new {
        return Ok(());
    }
    let count = all(&Parsed::of(draft.document(path)?)?).iter().filter(|placed| placed.name == *old).count();
    for _ in 0..count {
        let file = Parsed::of(draft.document(path)?)?;
        let present = all(&file);
        let Some(placed) = present.iter().find(|placed| placed.name == *old) else { break };
        let has_list = present.iter().any(|other| other.is_top_level && other.name.can_share_list_with(new));
        // A statement that stays cannot lend its place, so the new one gets its own place in the order.
        let statement_stays = shared_list(&file, placed.item, placed.statement).is_some();
        if placed.is_top_level && (has_list || statement_stays) && !new.is_export() {
            draft.replace(path, &[removal(&file, placed.item, placed.statement)?])?;
            add(draft, path, new, file.source())?;
            continue;
        }

        let text = statement(file.refactorer, new, file.source());
        let edits = match shared_list(&file, placed.item, placed.statement) {
            Some((list, position)) => vec![list.remove(position), statement_below(&file, placed.statement, &text)],
            None => vec![Replacement::new(placed.statement, text)],
        };
        draft.replace(path, &edits)?;
    }
    Ok(())
}

/// Puts `text` on a new line below the statement at `above`, with the same indentation.
pub fn statement_below(file: &Parsed, above: Span, text: &str) -> Replacement {
    let line = file.source()[..above.start as usize].rsplit(['\n', '\r']).next().unwrap_or_default();
    let indentation = &line[..line.len() - line.trim_start().len()];
    Replacement::insertion(end_of_line(file.source(), above.end), format!("\n{indentation}{text}"))
}

/// Returns the innermost list in `statement` that holds `item` and something else, with the position of `item` in it.
fn shared_list(file: &Parsed, item: Span, statement: Span) -> Option<(List<'_>, usize)> {
    let mut node = item_node(file, item)?;
    while statement.covers(node.parent()?.span()) {
        if let Some(list) = list_around(file, node)
            && list.items.len() > 1
        {
            let position = list.items.iter().position(|&other| other == node.span())?;
            return Some((list, position));
        }
        node = node.parent()?;
    }
    None
}

/// Returns the outermost node that has exactly this span, short of one that is itself a list.
fn item_node(file: &Parsed, item: Span) -> Option<Node<'_>> {
    let mut node = file.node_at(item)?;
    while let Some(parent) = node.parent().filter(|parent| parent.span() == item && parent.kind() != "import_clause") {
        node = parent;
    }
    Some(node)
}

/// Returns the list of imports of which `item` is one, if it is in such a list.
fn list_around<'a>(file: &'a Parsed, item: Node<'_>) -> Option<List<'a>> {
    let parent = item.parent()?;
    let items = match parent.kind() {
        "named_imports" | "export_clause" | "import_clause" | "import_spec_list" | "use_list" => parent.items(),
        _ if file.refactorer == Refactorer::Python => parent.fields("name"),
        _ => return None,
    };
    Some(List {
        text: file.source(),
        items: items.into_iter().map(NodeExt::span).collect(),
        start: parent.span().start,
    })
}

#[cfg(test)]
mod tests;
