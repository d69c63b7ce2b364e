//! This module makes rows of declarations and places, for the errors that have to name them.
//!
//! Answers use the same rows, so that a symbol looks the same wherever it is shown.

use std::fmt::Write;

use symbridge_base::error::Result;
use symbridge_base::rows::{LISTED_IN_ERRORS, Row, excerpt, list};
use symbridge_cache::index::IndexedFile;
use symbridge_cache::syntax::{Outline, Symbol, SymbolId};
use symbridge_cache::text::words;
use symbridge_workspace::{Query, Workspace};

use crate::find::Match;
use crate::name_path;
use crate::occurrences::Site;

/// Writes the lines of `symbol` as `20-24`, or as `20` for one line.
pub fn range(symbol: &Symbol) -> String {
    let (first, last) = symbol.lines;
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}

/// Makes a row that says in full which symbol it is: `20-24 method Cart/Add: void Add(Item item)`.
pub fn symbol_row(file: &IndexedFile, outline: &Outline, id: SymbolId) -> Row {
    let symbol = &outline.symbols[id];
    let path = name_path::print(file.grammar, outline, id);
    Row::under(&file.path, format!("  {} {} {path}: {}", range(symbol), symbol.kind.name(), symbol.signature))
}

/// Makes the [`symbol_row`] of a match. Blocks.
pub fn match_row(workspace: &Workspace, found: &Match) -> Result<Row> {
    found.view(workspace, |outline, id| symbol_row(&found.file, outline, id))
}

/// Writes `header`, and the rows of the first `matches`. Blocks.
pub fn list_matches(query: &Query, header: &str, matches: &[Match]) -> Result<String> {
    let mut rows = Vec::new();
    for found in matches.iter().take(LISTED_IN_ERRORS) {
        rows.push(match_row(&query.workspace, found)?);
    }
    let mut text = list(header, rows, matches.len());
    if matches.len() > LISTED_IN_ERRORS {
        text.push_str(", which find_symbol lists");
    }
    Ok(text)
}

/// Makes a row of a tree of symbols. If the tree hides the symbol's members, the row counts them.
pub fn tree_row(outline: &Outline, id: SymbolId, level: usize, hides_members: bool) -> String {
    let symbol = &outline.symbols[id];
    let mut row = format!("{}{} ", "  ".repeat(level + 1), range(symbol));

    // The name is written out only where the signature does not show what to pass for it.
    let name = name_path::quoted_if_needed(&symbol.name);
    if let Some(number) = symbol.overload {
        let _ = write!(row, "{name}[{number}]: ");
    } else if words::find_whole(&symbol.signature, &name, &[]).next().is_none() {
        let _ = write!(row, "{name}: ");
    }
    row.push_str(&symbol.signature);

    if hides_members && symbol.kind.has_members() {
        let members = outline.children(Some(id)).count();
        if members > 0 {
            let _ = write!(row, " (+{members})");
        }
    }
    row
}

/// Writes `header`, and the lines of code that the first `sites` are on. Blocks.
pub fn site_list(workspace: &Workspace, header: &str, sites: &[Site]) -> String {
    let lines: Vec<&[Site]> = sites.chunk_by(|a, b| a.file.path == b.file.path && a.line == b.line).collect();
    let mut rows = Vec::new();
    for on_line in lines.iter().take(LISTED_IN_ERRORS) {
        let site = &on_line[0];
        let code = match workspace.index.read_source(&site.file.path) {
            Ok(source) => excerpt(&source, site.line, site.offset),
            Err(_) => String::new(),
        };
        rows.push(Row::under(&site.file.path, format!("  {} {code}", site.line + 1)));
    }
    list(header, rows, lines.len())
}
