//! Answers which types derive from which. It goes by the names in base lists, so a type can have too many relatives.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use symbridge_cache::text::words::Word;

use crate::ids::NodeId;
use crate::sets::{SetId, Sets};

/// A way in which other types are related to one type.
#[derive(Clone, Copy)]
pub enum TypeRelation {
    /// The type itself, its other parts, and all that it derives from.
    Ancestors,
    /// All that it derives from, without the type and its other parts.
    ProperAncestors,
    /// The type itself, its other parts, and all that derives from it.
    Descendants,
    /// All that derives from it, without the type and its other parts.
    ProperDescendants,
    /// The types that one object can have together with this one, which are the ancestors of its descendants.
    /// With `class File : Stream, IDisposable`, `Stream` and `IDisposable` are in each other's family.
    Family,
}

/// The relatives of all the types of a graph.
#[derive(Default)]
pub struct Hierarchy {
    /// The sets of types that all the other fields refer to by number.
    pub(crate) sets: Sets,
    /// The set without any type.
    pub(crate) empty: SetId,
    pub(crate) related: FxHashMap<NodeId, RelatedTypes>,
    /// For each name that only types and their parts have, the families of all those types together. `Cart.Add` can
    /// mean only a member of a type in the set for `Cart`.
    pub(crate) families_by_name: FxHashMap<Word, SetId>,
    /// For each type, the names of its bases that the project does not declare.
    pub(crate) foreign_bases: FxHashMap<NodeId, Vec<Box<str>>>,
}

/// One type's set for each [`TypeRelation`].
#[derive(Clone, Copy, Default)]
pub(crate) struct RelatedTypes {
    pub(crate) ancestors: SetId,
    pub(crate) proper_ancestors: SetId,
    pub(crate) descendants: SetId,
    pub(crate) proper_descendants: SetId,
    pub(crate) family: SetId,
}

impl Hierarchy {
    /// The types that have this `relation` to `node`, sorted.
    ///
    /// There can be thousands, so to ask about every node use `Graph::with_relative`.
    pub fn list(&self, relation: TypeRelation, node: NodeId) -> Cow<'_, [NodeId]> {
        self.sets.nodes(self.set(relation, node))
    }

    /// Whether `other` is among the types that have this `relation` to `node`.
    pub fn has(&self, relation: TypeRelation, node: NodeId, other: NodeId) -> bool {
        self.sets.contains(self.set(relation, node), other)
    }

    /// The names of the direct bases of `node` that the project does not declare.
    pub(crate) fn foreign_bases(&self, node: NodeId) -> impl Iterator<Item = &str> {
        let names = self.foreign_bases.get(&node).map_or(&[][..], Vec::as_slice);
        names.iter().map(|name| &**name)
    }

    /// The set of the types that have this `relation` to `node`. It is empty if `node` can have no members.
    pub(crate) fn set(&self, relation: TypeRelation, node: NodeId) -> SetId {
        let Some(related) = self.related.get(&node) else { return self.empty };
        match relation {
            TypeRelation::Ancestors => related.ancestors,
            TypeRelation::ProperAncestors => related.proper_ancestors,
            TypeRelation::Descendants => related.descendants,
            TypeRelation::ProperDescendants => related.proper_descendants,
            TypeRelation::Family => related.family,
        }
    }

    /// The families of all the types called `name`. It is `None` if anything but a type has that name, or nothing has.
    pub(crate) fn family_named(&self, name: Word) -> Option<SetId> {
        self.families_by_name.get(&name).copied()
    }
}
