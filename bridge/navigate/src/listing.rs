//! This module makes rows of declarations and places.
//!
//! Errors and answers share them, so that a symbol looks the same wherever it is shown.

use std::fmt;

use serde::Serialize;
use symbridge_base::error::Result;
use symbridge_base::rows::{LISTED_IN_ERRORS, Row, excerpt, list};
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::syntax::{Grammar, Outline, Symbol, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_workspace::Workspace;

use crate::find::Match;
use crate::name_path;
use crate::occurrences::Site;

/// A declaration, with all that is needed to name it in another call.
#[derive(Clone, Debug, Serialize)]
pub struct Declaration {
    pub path: RelPath,
    #[serde(flatten)]
    pub lines: LineRange,
    /// Such as `class` or `enum_member`.
    pub kind: &'static str,
    /// The shortest name path that names only this declaration in its file.
    pub name_path: String,
    pub signature: String,
}

impl Declaration {
    pub fn in_document(document: &Document, id: SymbolId) -> Self {
        Self::new(&document.path, document.grammar, &document.outline, id)
    }

    /// For a file of the index whose outline is at hand. The file itself is not read.
    pub fn in_file(file: &IndexedFile, outline: &Outline, id: SymbolId) -> Self {
        Self::new(&file.path, file.grammar, outline, id)
    }

    /// The declaration that a search has found. Its file is not read. Blocks.
    pub fn of_match(workspace: &Workspace, found: &Match) -> Result<Self> {
        found.view(workspace, |outline, id| Self::in_file(&found.file, outline, id))
    }

    /// Writes `20-24 method Order/Total: decimal Total()` under the file's path.
    pub fn row(&self) -> Row {
        let Self { path, lines, kind, name_path, signature } = self;
        Row::under(path, format!("  {lines} {kind} {name_path}: {signature}"))
    }

    fn new(path: &RelPath, grammar: Grammar, outline: &Outline, id: SymbolId) -> Self {
        let symbol = &outline.symbols[id];
        Self {
            path: path.clone(),
            lines: LineRange::of(symbol),
            kind: symbol.kind.name(),
            name_path: name_path::print(grammar, outline, id),
            signature: symbol.signature.to_string(),
        }
    }
}

/// The first of some declarations, in a list that has no further pages.
#[derive(Serialize)]
pub struct Shortlist {
    pub rows: Vec<Declaration>,
    pub total_rows: usize,
}

impl Shortlist {
    /// Takes the first of `matches`. Blocks.
    pub fn of(workspace: &Workspace, matches: &[Match]) -> Result<Self> {
        let mut rows = Vec::new();
        for found in matches.iter().take(LISTED_IN_ERRORS) {
            rows.push(Declaration::of_match(workspace, found)?);
        }
        Ok(Self { rows, total_rows: matches.len() })
    }

    /// Writes `header` and the rows, and says how to see the rest.
    pub fn text(&self, header: &str) -> String {
        let rows = self.rows.iter().map(Declaration::row).collect();
        let text = list(header, rows, self.total_rows);
        if self.total_rows > self.rows.len() { text + ", which find_symbol lists" } else { text }
    }
}

/// The first and the last line of something. A result holds it with `#[serde(flatten)]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct LineRange {
    pub start_line: u32,
    pub end_line: u32,
}

impl LineRange {
    pub fn of(symbol: &Symbol) -> Self {
        let (start_line, end_line) = symbol.lines;
        Self { start_line, end_line }
    }
}

/// Prints `20-24`, or `20` for one line.
impl fmt::Display for LineRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.start_line == self.end_line {
            write!(f, "{}", self.start_line)
        } else {
            write!(f, "{}-{}", self.start_line, self.end_line)
        }
    }
}

/// Writes `header`, and the lines of code that the first `sites` are on. They must be in file order. Blocks.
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
