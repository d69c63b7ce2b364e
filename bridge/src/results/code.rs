//! The rows that many results share: a declaration, a line of code, and a range of lines.

use serde::Serialize;
use symbridge_base::error::Result;
use symbridge_base::rows::excerpt;
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::syntax::{Grammar, Outline, Symbol, SymbolId};
use symbridge_cache::text::{RelPath, Source};
use symbridge_navigate::name_path;
use symbridge_navigate::occurrences::Site;
use symbridge_workspace::Workspace;

/// A declaration, with all that is needed to name it in another call.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Declaration {
    pub(crate) path: RelPath,
    #[serde(flatten)]
    pub(crate) lines: LineRange,
    /// Such as `class` or `enum_member`.
    pub(crate) kind: &'static str,
    /// The shortest name path that names only this declaration in its file.
    pub(crate) name_path: String,
    pub(crate) signature: String,
}

impl Declaration {
    pub(crate) fn in_document(document: &Document, id: SymbolId) -> Self {
        Self::new(&document.path, document.grammar, &document.outline, id)
    }

    /// For a file of the index whose outline is at hand. The file itself is not read.
    pub(crate) fn in_file(file: &IndexedFile, outline: &Outline, id: SymbolId) -> Self {
        Self::new(&file.path, file.grammar, outline, id)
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

/// One line of a file, trimmed. Of a very long line it holds only a part.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct CodeLine {
    pub(crate) path: RelPath,
    pub(crate) line: u32,
    pub(crate) code: String,
}

impl CodeLine {
    /// The line at `line_index`, which counts from 0. If it is very long, the part around the byte `offset` is kept.
    pub(crate) fn new(path: &RelPath, source: &Source, line_index: u32, offset: u32) -> Self {
        Self { path: path.clone(), line: line_index + 1, code: excerpt(source, line_index, offset) }
    }

    /// The line that `site` is on. This may read the file.
    pub(crate) fn at(workspace: &Workspace, site: &Site) -> Result<Self> {
        let document = workspace.document(&site.file)?;
        Ok(Self::new(&site.file.path, &document.source, site.line, site.offset))
    }
}

/// The first and the last line of something. A result holds it with `#[serde(flatten)]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct LineRange {
    pub(crate) start_line: u32,
    pub(crate) end_line: u32,
}

impl LineRange {
    pub(crate) fn of(symbol: &Symbol) -> Self {
        let (start_line, end_line) = symbol.lines;
        Self { start_line, end_line }
    }
}
