//! This module finds the places where a name stands in code, by the index alone.

use rayon::prelude::*;
use symbridge_base::coverage::Coverage;
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::syntax::{Kind, SymbolId};
use symbridge_cache::text::{RelPath, any_holds};
use symbridge_workspace::Query;

/// A place in a file, mostly that of a name. The text is not kept, since a name can be in thousands of files.
#[derive(Clone, Debug)]
pub struct Site {
    pub file: IndexedFile,
    pub offset: u32,
    /// The line, counted from 0.
    pub line: u32,
    /// The innermost symbol around the place.
    pub enclosing: Option<(SymbolId, Kind)>,
    /// The place is the name of the enclosing symbol.
    pub is_declaration: bool,
    /// The enclosing symbol has no name to ask a server about, as top-level statements have none.
    pub is_in_nameless: bool,
    /// The place is in an import statement.
    pub is_import: bool,
    /// The place is in a comment or a string.
    pub is_prose: bool,
}

impl Site {
    /// Describes the place at `offset` in `document`.
    pub fn at(document: &Document, offset: u32) -> Self {
        let outline = &document.outline;
        let declared = outline.declared_at(offset);
        let enclosing = declared.or_else(|| outline.enclosing(offset));
        Self {
            file: document.file(),
            offset,
            line: document.source.lines().line_of(offset),
            enclosing: enclosing.map(|id| (id, outline.symbols[id].kind)),
            is_declaration: declared.is_some(),
            is_in_nameless: enclosing.is_some_and(|id| outline.symbols[id].name_span.is_empty()),
            is_import: any_holds(&outline.imports, offset),
            is_prose: any_holds(&outline.prose, offset),
        }
    }

    /// Describes the place where the symbol `id` has its name.
    pub fn of_symbol(document: &Document, id: SymbolId) -> Self {
        Self::at(document, document.outline.symbols[id].name_span.start)
    }

    /// The symbol that the place names or is in. Being in a namespace does not count.
    pub fn symbol(&self) -> Option<SymbolId> {
        let (id, kind) = self.enclosing?;
        if kind.is_namespace() && !self.is_declaration { None } else { Some(id) }
    }

    /// Identifies the place. Keys sort in file order.
    pub fn key(&self) -> (RelPath, u32) {
        (self.file.path.clone(), self.offset)
    }
}

/// Lists the places where `name` is used rather than declared, in the files that `includes` accepts, in order. Blocks.
pub fn occurrences(
    query: &Query,
    name: &str,
    includes: impl Fn(&RelPath) -> bool + Sync,
    coverage: &mut Coverage,
) -> Vec<Site> {
    let index = &query.workspace.index;
    let mut lookup = query.with_parse_budget(|budget| index.holding(name, &RelPath::root(), budget));
    // A file that the index has skipped is a gap only if it would have been searched.
    lookup.gaps.skipped.retain(|(path, _)| includes(path));
    coverage.note_unseen(&lookup.gaps);

    let wanted = lookup.files.par_iter().filter(|file| includes(&file.path) && !query.cancelled.is_cancelled());
    // A file that cannot be read any more has just been deleted.
    let documents = wanted.filter_map(|file| index.read(&file.path).ok());
    documents.flat_map_iter(|document| uses_in(&document, name)).collect()
}

fn uses_in(document: &Document, name: &str) -> Vec<Site> {
    let mut sites = Vec::new();
    for span in document.outline.occurrences(document.grammar, document.source.text(), name) {
        if !declares_name_at(document, span.start) {
            sites.push(Site::at(document, span.start));
        }
    }
    sites
}

/// Whether the name at `offset` is being declared. The name of an `impl` block is not: it is a use of its type.
pub(crate) fn declares_name_at(document: &Document, offset: u32) -> bool {
    let outline = &document.outline;
    outline.declared_at(offset).is_some_and(|id| outline.symbols[id].kind != Kind::Extension)
}
