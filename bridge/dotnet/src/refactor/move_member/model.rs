//! Holds all that is known about one move before any edit is planned.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Modifiers, Symbol, SymbolId};
use symbridge_navigate::links::Endpoint;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;

use crate::refactor::namespaces::namespace_at;
use crate::refactor::planning::declared_symbols;

/// A member that is to be moved, with all that the server has said about it.
pub(super) struct Move {
    pub(super) member: Target,
    /// The type that gets the member. Its first declaration is the part that the code goes to.
    pub(super) destination: Target,
    /// The places that refer to the member.
    pub(super) uses: Vec<Site>,
    /// Every identifier in the member's declaration.
    pub(super) names: Vec<Name>,
}

/// An identifier in the member's declaration.
pub(super) struct Name {
    pub(super) site: Site,
    /// What it refers to before the move, if the server can say.
    pub(super) meaning: Option<Endpoint>,
}

impl Move {
    pub(super) fn is_static(&self) -> bool {
        is_static(self.member.symbol())
    }

    /// The member's file, and its id there.
    pub(super) fn member_declaration(&self) -> (&Document, SymbolId) {
        let (document, id) = &self.member.declarations[0];
        (document, *id)
    }

    /// The file that the member goes to, and the id of the destination type there.
    pub(super) fn destination_declaration(&self) -> (&Document, SymbolId) {
        let (document, id) = &self.destination.declarations[0];
        (document, *id)
    }

    /// The offset of the destination's name, which stands for the member's new place.
    pub(super) fn destination_offset(&self) -> u32 {
        self.destination.symbol().name_span.start
    }

    pub(super) fn destination_namespace(&self) -> String {
        namespace_at(self.destination.document(), self.destination_offset())
    }

    /// Whether `site` is inside the member, and so moves with it.
    pub(super) fn is_in_member(&self, site: &Site) -> bool {
        site.file.path == self.member.document().path && self.member.symbol().extent.holds(site.offset)
    }

    /// Whether `site` is inside any part of the destination.
    pub(super) fn is_in_destination(&self, site: &Site) -> bool {
        declared_symbols(&self.destination)
            .any(|(document, part)| document.path == site.file.path && part.extent.holds(site.offset))
    }

    /// Whether the type `id` of `document` is the destination.
    pub(super) fn is_destination(&self, document: &Document, id: SymbolId) -> bool {
        self.destination.is_declared_at(&Site::at(document, document.outline.symbols[id].name_span.start))
    }
}

/// Whether `member` needs no instance. A constant needs none, although it is not written with `static`.
pub(super) fn is_static(member: &Symbol) -> bool {
    member.kind == Kind::Constant || member.has(Modifiers::STATIC)
}
