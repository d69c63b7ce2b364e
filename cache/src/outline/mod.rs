//! The outline of a file: what it declares and imports, and which of its text is code.
//!
//! Text that is not code is called *prose*: comments, and the literal parts of strings. A symbol's *extent* is all the
//! text of its declaration, and its *header* is the part before its body.
//!
//! These types are plain data that know no language. They are stored as they are, so any change to
//! them needs a higher `EXTRACTOR_VERSION`. Other crates reach them through [`crate::syntax`].

mod arrange;
mod excerpt;
mod import;
mod kind;
mod merge;
mod modifiers;
pub mod preprocessor;
mod signature;
mod symbol;

pub(crate) use arrange::MAX_NESTING;
pub use excerpt::{Excerpt, NameKey};
pub use import::{Alias, Import};
pub use kind::Kind;
pub use merge::ReportedSymbol;
pub use modifiers::Modifiers;
use preprocessor::Conditional;
use serde::{Deserialize, Serialize};
pub(crate) use signature::one_line;
pub use symbol::{Arity, Symbol, TOP_LEVEL_NAME, Visibility};

use crate::text::{Span, find_holding};

/// A position in [`Outline::symbols`].
pub type SymbolId = usize;

/// What a file declares, and which of its text is code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// The declarations in file order, so each comes after its parent.
    pub symbols: Vec<Symbol>,
    /// The comments and the literal parts of strings, sorted and disjoint.
    pub prose: Vec<Span>,
    /// The spans of `prose` that are comments or, in C#, directives.
    pub comments: Vec<Span>,
    /// The statements that only bring names in from other files, sorted and disjoint.
    pub imports: Vec<Import>,
    /// The bodies of functions that no other file can depend on, sorted and disjoint.
    pub(crate) bodies: Vec<Span>,
    /// Each `#if` that has its `#endif`, ordered by start. It is empty in languages without a preprocessor.
    pub conditionals: Vec<Conditional>,
    /// Where the grammar could not make sense of the text.
    pub damage: Vec<Span>,
    /// Like `damage`, but in code that is embedded in a template. The grammar does not know the
    /// template's own syntax, so this is no sign of an error.
    pub unread: Vec<Span>,
    pub line_count: u32,
    /// Why the file has no symbols, if it was skipped.
    pub skip: Option<Skip>,
}

/// Why a source file has no outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Skip {
    #[error("binary")]
    Binary,
    #[error("larger than {} MB", crate::text::MAX_SOURCE_BYTES >> 20)]
    TooLarge,
    #[error("nested too deeply")]
    TooDeep,
    #[error("too slow to parse")]
    TooSlow,
    #[error("unreadable")]
    Unreadable,
    #[error("{}", crate::text::UNKNOWN_ENCODING)]
    UnknownEncoding,
}

impl Outline {
    /// The symbol that `id` is declared in.
    pub fn parent(&self, id: SymbolId) -> Option<SymbolId> {
        let parent = self.symbols.get(id)?.parent? as usize;
        // A parent always comes before its child. Checking that keeps a forged store entry from making a cycle.
        if parent < id { Some(parent) } else { None }
    }

    /// The symbols around `id`, innermost first.
    pub fn ancestors(&self, id: SymbolId) -> impl Iterator<Item = SymbolId> {
        std::iter::successors(self.parent(id), |&id| self.parent(id))
    }

    /// The symbols whose names make up the path of `id`, outermost first and ending with `id`.
    pub fn path(&self, id: SymbolId) -> Vec<SymbolId> {
        let mut path = vec![id];
        path.extend(self.ancestors(id).filter(|&ancestor| !self.symbols[ancestor].is_transparent));
        path.reverse();
        path
    }

    /// The direct children of `parent`, or the file's outermost symbols for `None`.
    pub fn children(&self, parent: Option<SymbolId>) -> impl Iterator<Item = SymbolId> {
        // Symbols are in file order, so the descendants of a symbol are those that follow it and begin inside it.
        let first = parent.map_or(0, |parent| parent + 1);
        let end = parent.map_or(u32::MAX, |parent| self.symbols[parent].extent.end);
        (first..self.symbols.len())
            .take_while(move |&id| self.symbols[id].extent.start < end)
            .filter(move |&id| self.parent(id) == parent)
    }

    /// The innermost symbol whose extent holds `offset`.
    pub fn enclosing(&self, offset: u32) -> Option<SymbolId> {
        // The search begins at the last symbol that starts at or before `offset`, and goes outwards from there.
        let mut id = self.symbols.partition_point(|symbol| symbol.extent.start <= offset).checked_sub(1)?;
        while !self.symbols[id].extent.holds(offset) {
            // A hoisted member, such as `self.size = 1`, lies inside a method but has the class as its parent. Going to
            // its parent would skip the method, so the search goes to the symbol before it.
            id = if self.symbols[id].is_hoisted { id.checked_sub(1)? } else { self.parent(id)? };
        }
        Some(id)
    }

    /// The symbol whose name stands at `offset`.
    pub fn declared_at(&self, offset: u32) -> Option<SymbolId> {
        let innermost = self.enclosing(offset)?;
        let mut around = std::iter::once(innermost).chain(self.ancestors(innermost));
        around.find(|&id| self.symbols[id].name_span.holds(offset))
    }

    /// The import statement that holds `offset`.
    pub fn import_at(&self, offset: u32) -> Option<&Import> {
        find_holding(&self.imports, offset)
    }

    /// Each `#if` around `offset`, outermost first.
    fn conditionals_at(&self, offset: u32) -> impl Iterator<Item = &Conditional> {
        self.conditionals.iter().filter(move |conditional| conditional.span().holds(offset))
    }

    /// Whether `offset` lies between an `#if` and its `#endif`.
    pub fn is_conditional(&self, offset: u32) -> bool {
        self.conditionals_at(offset).next().is_some()
    }

    /// The places where a declaration may have been missed, in order.
    pub fn misread(&self) -> Vec<Span> {
        let mut spans = [&self.damage[..], &self.unread[..]].concat();
        spans.sort_unstable();
        spans
    }

    /// Roughly how many bytes of memory the outline holds.
    pub(crate) fn weight(&self) -> usize {
        let symbols: usize = self.symbols.iter().map(Symbol::weight).sum();
        let imports: usize = self.imports.iter().map(Import::weight).sum();
        // Twice the prose allows for `comments`, which repeats part of it.
        size_of::<Self>() + symbols + imports + 2 * size_of_val(&*self.prose) + size_of_val(&*self.bodies)
    }
}
