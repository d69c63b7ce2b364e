//! This file has what the languages' ways of following a move share.

use std::collections::BTreeSet;

use symbridge_base::error::Result;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::{Node, NodeExt, Symbol, SymbolId};
use symbridge_cache::text::{RelPath, Span};
use symbridge_edit::declarations::start_with_comments_at;
use symbridge_edit::imports::{self, ImportedName, Placed};
use symbridge_edit::{Draft, Parsed};

use crate::names::free_names;

/// Returns the draft's files in the language of `refactorer`.
pub(super) fn sources_of(draft: &Draft, refactorer: Refactorer) -> BTreeSet<RelPath> {
    let index = &draft.workspace().index;
    draft
        .paths(|path| index.grammar_of(path).is_some_and(|it| it.language().refactoring.refactorer == Some(refactorer)))
}

/// Whether the draft's file at `path` has any of `texts` in it. That spares parsing most files.
pub(super) fn holds_any(draft: &Draft, path: &RelPath, texts: &[impl AsRef<str>]) -> bool {
    draft.peek(path).is_some_and(|source| texts.iter().any(|text| source.text().contains(text.as_ref())))
}

/// The move of the top-level declarations of one name.
pub(crate) struct SymbolMove {
    pub(crate) name: String,
    /// The type whose method it is, if a Go method moves by itself.
    pub(crate) receiver: Option<String>,
    pub(crate) from: RelPath,
    pub(crate) to: RelPath,
}

/// The old file of a [`SymbolMove`] as it stands in a draft, divided into the code that moves and the code that stays.
pub(crate) struct Division {
    pub(crate) file: Parsed,
    /// The statements that move, with their comments and attributes, in order.
    pub(crate) pieces: Vec<Span>,
    /// The free names in the code that moves, and in the code that stays.
    pub(super) moved_uses: Vec<Span>,
    pub(super) other_uses: Vec<Span>,
}

impl SymbolMove {
    /// Whether the top-level `symbol` is among those that move.
    pub(crate) fn takes(&self, symbol: &Symbol) -> bool {
        // A Go method is written at the top level, with its type as a qualifier.
        let qualifier = symbol.qualifiers.first();
        match &self.receiver {
            Some(receiver) => *symbol.name == *self.name && qualifier.is_some_and(|it| **it == **receiver),
            None => **qualifier.unwrap_or(&symbol.name) == *self.name,
        }
    }

    pub(crate) fn divide(&self, draft: &mut Draft) -> Result<Division> {
        let file = Parsed::of(draft.document(&self.from)?)?;
        let outline = &file.document.outline;
        let mut pieces = Vec::new();
        for id in outline.children(None) {
            if self.takes(&outline.symbols[id]) {
                pieces.extend(piece_of(&file, id));
            }
        }
        pieces.dedup();
        let is_moved = |name: &Span| pieces.iter().any(|piece| piece.covers(*name));
        let (moved_uses, other_uses) = free_names(&file).into_iter().partition(is_moved);
        Ok(Division { file, pieces, moved_uses, other_uses })
    }
}

/// Returns the top-level statement that declares `id`, with the comments above it and beside it.
fn piece_of(file: &Parsed, id: SymbolId) -> Option<Span> {
    let symbol = &file.document.outline.symbols[id];
    let statement = top_statement(file, symbol.name_span.start)?.span();
    let own_start = statement.start.min(symbol.extent.start).min(symbol.doc.map_or(u32::MAX, |doc| doc.start));

    let rest = file.source()[statement.end as usize..].split(['\r', '\n']).next().unwrap_or_default();
    let has_comment = rest.trim_start().starts_with("//") || rest.trim_start().starts_with("# ");
    let end = if has_comment { statement.end + rest.len() as u32 } else { statement.end };
    Some(Span { start: start_with_comments_at(&file.document, own_start), end })
}

/// Returns the child of the file's root that holds `offset`.
pub(crate) fn top_statement(file: &Parsed, offset: u32) -> Option<Node<'_>> {
    file.root().items().into_iter().find(|item| item.span().holds(offset))
}

impl Division {
    pub(crate) fn is_moved(&self, offset: u32) -> bool {
        self.pieces.iter().any(|piece| piece.holds(offset))
    }

    /// Returns the names that the moved code needs from outside itself.
    pub(super) fn needs(&self, moved_name: &str) -> BTreeSet<&str> {
        self.moved_uses.iter().map(|name| name.of(self.file.source())).filter(|name| *name != moved_name).collect()
    }

    /// Whether the code that stays uses `name`.
    pub(super) fn rest_uses(&self, name: &str) -> bool {
        self.other_uses.iter().any(|used| used.of(self.file.source()) == name)
    }

    /// Returns the top-level declarations called `name` that stay.
    pub(super) fn staying(&self, name: &str) -> Vec<SymbolId> {
        let outline = &self.file.document.outline;
        let is_wanted = |&id: &SymbolId| {
            let symbol = &outline.symbols[id];
            &*symbol.name == name && symbol.qualifiers.is_empty() && !self.is_moved(symbol.name_span.start)
        };
        outline.children(None).filter(is_wanted).collect()
    }

    /// Returns, in file order, the names of the declarations that the moved code needs, directly or through each other.
    /// There are none if the code that stays uses any of them too.
    pub(crate) fn own_helpers(&self, moved_name: &str) -> Vec<String> {
        let text = self.file.source();
        let mut helpers = BTreeSet::new();
        let mut pieces = Vec::new();
        let mut pending = Vec::from_iter(self.needs(moved_name));
        while let Some(name) = pending.pop() {
            for id in self.staying(name) {
                if helpers.insert(id)
                    && let Some(piece) = piece_of(&self.file, id)
                {
                    pending
                        .extend(self.other_uses.iter().filter(|used| piece.covers(**used)).map(|used| used.of(text)));
                    pieces.push(piece);
                }
            }
        }

        let symbols = &self.file.document.outline.symbols;
        let mut names: Vec<String> = helpers.into_iter().map(|id| symbols[id].name.to_string()).collect();
        names.dedup();
        let mut staying_uses = self.other_uses.iter().filter(|used| !pieces.iter().any(|piece| piece.covers(**used)));
        if staying_uses.any(|used| names.iter().any(|name| name == used.of(text))) { Vec::new() } else { names }
    }

    /// Returns the file's imports that give it one of `names`, but for those inside the moved code.
    pub(super) fn imports_of(&self, names: &BTreeSet<&str>) -> Vec<Placed> {
        let mut found = imports::all(&self.file);
        found.retain(|placed| {
            let is_wanted = placed.name.local_name(self.file.refactorer).is_some_and(|name| names.contains(name));
            is_wanted && !self.is_moved(placed.item.start)
        });
        found
    }
}

/// What is left to do once a language has rewritten the users of a symbol that moves.
#[derive(Default)]
pub(crate) struct Arrival {
    /// The text with which the new file begins, if it does not exist yet.
    pub(crate) heading: String,
    /// Code that goes above the moved code.
    pub(crate) preface: String,
    /// The imports that the new file gains, and those that the old file gains and loses.
    pub(crate) imports: Vec<ImportedName>,
    pub(crate) old_file_gains: Vec<ImportedName>,
    pub(crate) old_file_loses: Vec<ImportedName>,
}
