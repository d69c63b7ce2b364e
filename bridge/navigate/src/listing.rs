//! Lists of declarations and places, for the errors that have to name them.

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

/// `20-24`, or `20` for one line.
pub fn range(symbol: &Symbol) -> String {
    match symbol.lines {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    }
}

/// A row that says in full which symbol it is.
pub fn match_row(workspace: &Workspace, found: &Match) -> Result<Row> {
    found.view(workspace, |outline, id| symbol_row(&found.file, outline, id))
}

pub fn symbol_row(file: &IndexedFile, outline: &Outline, id: SymbolId) -> Row {
    let (symbol, path) = (&outline.symbols[id], name_path::print(file.grammar, outline, id));
    Row::under(&file.path, format!("  {} {} {path}: {}", range(symbol), symbol.kind.name(), symbol.signature))
}

pub fn list_matches(query: &Query, header: &str, matches: &[Match]) -> Result<String> {
    let rows = matches.iter().take(LISTED_IN_ERRORS).map(|found| match_row(&query.workspace, found));
    let text = list(header, rows.collect::<Result<_>>()?, matches.len());
    Ok(if matches.len() > LISTED_IN_ERRORS { text + ", which find_symbol lists" } else { text })
}

/// A row in a tree, where the signature is enough to tell the name.
pub fn tree_row(outline: &Outline, id: SymbolId, level: usize, hides_members: bool) -> String {
    let symbol = &outline.symbols[id];
    let name = name_path::quoted_if_needed(&symbol.name);
    let mut row = format!("{}{} ", "  ".repeat(level + 1), range(symbol));
    match symbol.overload {
        Some(number) => row += &format!("{name}[{number}]: "),
        None if words::find_whole(&symbol.signature, &name, &[]).next().is_none() => row += &format!("{name}: "),
        None => {}
    }
    row.push_str(&symbol.signature);
    let members = if hides_members && symbol.kind.has_members() { outline.children(Some(id)).count() } else { 0 };
    if members > 0 {
        let _ = write!(row, " (+{members})");
    }
    row
}

/// `header`, and the lines of the first `sites`. Blocks.
pub fn site_list(workspace: &Workspace, header: &str, sites: &[Site]) -> String {
    let lines: Vec<&Site> =
        sites.chunk_by(|a, b| a.file.path == b.file.path && a.line == b.line).map(|it| &it[0]).collect();
    let row = |site: &&Site| {
        let code = workspace.index.read_source(&site.file.path).map(|source| excerpt(&source, site.line, site.offset));
        Row::under(&site.file.path, format!("  {} {}", site.line + 1, code.unwrap_or_default()))
    };
    list(header, lines.iter().take(LISTED_IN_ERRORS).map(row).collect(), lines.len())
}
