//! Where a name stands in code, by the index alone.

use rayon::prelude::*;
use symbridge_base::coverage::Coverage;
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::syntax::{Kind, SymbolId};
use symbridge_cache::text::{RelPath, Span, any_holds};
use symbridge_workspace::Query;

/// A place in a file. The text is not kept, since a name can be in thousands of files.
#[derive(Clone, Debug)]
pub struct Site {
    pub file: IndexedFile,
    pub offset: u32,
    /// Counted from 0.
    pub line: u32,
    pub enclosing: Option<(SymbolId, Kind)>,
    /// It is the name of the enclosing symbol.
    pub is_declaration: bool,
    /// The enclosing symbol has no name to ask a server about, as top-level statements have none.
    pub is_in_nameless: bool,
    pub is_import: bool,
    pub is_prose: bool,
}

impl Site {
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

    /// The symbol that it is in, unless that is only a namespace.
    pub fn symbol(&self) -> Option<SymbolId> {
        self.enclosing.filter(|(_, kind)| self.is_declaration || !kind.is_namespace()).map(|(id, _)| id)
    }

    pub fn key(&self) -> (RelPath, u32) {
        (self.file.path.clone(), self.offset)
    }
}

/// The places where `name` is used rather than declared, in the files that `includes` accepts, in order.
pub fn occurrences(
    query: &Query,
    name: &str,
    includes: impl Fn(&RelPath) -> bool + Sync,
    coverage: &mut Coverage,
) -> Vec<Site> {
    let index = &query.workspace.index;
    let mut lookup = query.with_parse_budget(|patience| index.holding(name, &RelPath::root(), patience));
    lookup.gaps.skipped.retain(|(path, _)| includes(path));
    coverage.note_unseen(&lookup.gaps);
    let wanted = lookup.files.par_iter().filter(|file| includes(&file.path) && !query.cancelled.is_cancelled());
    let sites_in = |document: Document| {
        let spans = document.outline.occurrences(document.grammar, document.source.text(), name);
        spans
            .into_iter()
            .filter(|span| !is_declaration(&document, *span))
            .map(|span| Site::at(&document, span.start))
            .collect::<Vec<_>>()
    };
    // A file that cannot be read now has just been deleted.
    wanted.filter_map(|file| index.read(&file.path).ok()).flat_map_iter(sites_in).collect()
}

/// The name of an `impl` block is a use of its type.
pub fn is_declaration(document: &Document, span: Span) -> bool {
    document.outline.declared_at(span.start).is_some_and(|id| document.outline.symbols[id].kind != Kind::Extension)
}
