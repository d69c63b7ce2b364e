//! Where a name stands in code, by the index alone.

use rayon::prelude::*;
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::syntax::{Kind, SymbolId};
use symbridge_cache::text::{RelPath, Span};

use super::Query;
use super::coverage::Coverage;

/// A place in a file. The text is not kept, since a name can be in thousands of files.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) file: IndexedFile,
    pub(crate) offset: u32,
    /// Counted from 0.
    pub(crate) line: u32,
    pub(crate) enclosing: Option<(SymbolId, Kind)>,
}

impl Site {
    pub(crate) fn at(document: &Document, offset: u32) -> Self {
        let outline = &document.outline;
        let enclosing = outline.enclosing(offset).map(|id| (id, outline.symbols[id].kind));
        Self { file: document.file(), offset, line: document.source.lines().line_of(offset), enclosing }
    }

    pub(crate) fn key(&self) -> (RelPath, u32) {
        (self.file.path.clone(), self.offset)
    }
}

/// The places where one of `names` is used rather than declared, in the files that `includes`
/// accepts, in order.
pub(crate) fn occurrences(
    query: &Query,
    names: &[String],
    includes: impl Fn(&RelPath) -> bool + Sync,
    coverage: &mut Coverage,
) -> Vec<Site> {
    let index = &query.workspace.index;
    let mut sites = Vec::new();
    for name in names {
        let mut lookup = query.patiently(|patience| index.holding(name, &RelPath::root(), patience));
        lookup.gaps.skipped.retain(|(path, _)| includes(path));
        coverage.note_unseen(&lookup.gaps);
        let wanted = lookup.files.par_iter().filter(|file| includes(&file.path) && !query.cancelled.is_cancelled());
        // A file that cannot be read now has just been deleted.
        sites.par_extend(wanted.filter_map(|file| index.read(&file.path).ok()).flat_map_iter(|document| {
            let spans = document.outline.occurrences(document.grammar, document.source.text(), name);
            let uses = spans.into_iter().filter(|span| !is_declaration(&document, *span));
            uses.map(|span| Site::at(&document, span.start)).collect::<Vec<_>>()
        }));
    }
    sites.sort_by_cached_key(Site::key);
    sites
}

/// The name of an `impl` block is a use of its type.
pub(crate) fn is_declaration(document: &Document, span: Span) -> bool {
    document.outline.declared_at(span.start).is_some_and(|id| document.outline.symbols[id].kind != Kind::Extension)
}
