//! Which types derive from which, by the names in their base lists.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::words::Word;
use tokio_util::sync::CancellationToken;

use crate::aliases::Aliases;
use crate::bases::Bases;
use crate::sets::{SetId, Sets};
use crate::{Graph, NodeId};
use symbridge_navigate::supertypes::{Component, condense};

/// A set of the types that one type is related to.
#[derive(Clone, Copy)]
pub enum TypeRelation {
    /// The type itself, its other parts, and all that it derives from.
    Ancestors,
    /// Without the type and its other parts.
    ProperAncestors,
    /// The type itself, its other parts, and all that derives from it.
    Descendants,
    /// Without the type and its other parts.
    ProperDescendants,
    /// The types that one object can be together with it: the ancestors of its descendants.
    Family,
}

/// By [`TypeRelation`].
type Kinship = [SetId; 5];

#[derive(Default)]
pub struct Hierarchy {
    pub(crate) sets: Sets,
    empty: SetId,
    kinships: FxHashMap<NodeId, Kinship>,
    /// For each name that nothing but types and their parts have, all their families together.
    families_by_name: FxHashMap<Word, SetId>,
    foreign_bases: FxHashMap<NodeId, Vec<Box<str>>>,
}

impl Hierarchy {
    pub(crate) fn of(graph: &Graph, aliases: &Aliases, cancelled: &CancellationToken) -> Result<Self> {
        let bases = Bases::of(graph, aliases, cancelled)?;
        let mut components = condense(&bases.edges);
        for component in &mut components {
            component.types = component.types.iter().filter_map(|&it| bases.types.get(it)).copied().collect();
        }
        let mut hierarchy = Self { foreign_bases: bases.foreign, ..Self::default() };
        hierarchy.empty = hierarchy.sets.join(&[], &[]);
        hierarchy.add_kinships(&components, cancelled)?;
        for (&name, nodes) in &graph.named {
            if nodes.iter().all(|&node| has_members(graph, node) && graph.kind(node) != Some(Kind::Type)) {
                cancelled.check()?;
                let families: Vec<SetId> =
                    nodes.iter().map(|&node| hierarchy.set(TypeRelation::Family, node)).collect();
                hierarchy.families_by_name.insert(name, hierarchy.sets.join(&families, &[]));
            }
        }
        hierarchy.sets.shrink();
        Ok(hierarchy)
    }

    /// Each set is made of those of the components next to it, and so shares their parts.
    fn add_kinships(&mut self, components: &[Component], cancelled: &CancellationToken) -> Result<()> {
        let mut all: Vec<Kinship> = vec![[self.empty; 5]; components.len()];
        let mut join = |all: &[Kinship], kin: TypeRelation, others: &[usize], types: &[NodeId]| {
            let sets: Vec<SetId> = others.iter().map(|&other| all[other][kin as usize]).collect();
            self.sets.join(&sets, types)
        };
        for (at, Component { types, bases, .. }) in components.iter().enumerate() {
            cancelled.check()?;
            all[at][TypeRelation::ProperAncestors as usize] = join(&all, TypeRelation::Ancestors, bases, &[]);
            all[at][TypeRelation::Ancestors as usize] = join(&all, TypeRelation::ProperAncestors, &[at], types);
        }
        for (at, Component { types, derived, .. }) in components.iter().enumerate().rev() {
            cancelled.check()?;
            all[at][TypeRelation::ProperDescendants as usize] = join(&all, TypeRelation::Descendants, derived, &[]);
            all[at][TypeRelation::Descendants as usize] = join(&all, TypeRelation::ProperDescendants, &[at], types);
            // The family of a derived type has this one's ancestors in it already.
            all[at][TypeRelation::Family as usize] = if derived.is_empty() {
                all[at][TypeRelation::Ancestors as usize]
            } else {
                join(&all, TypeRelation::Family, derived, &[])
            };
        }
        for (component, kinship) in components.iter().zip(all) {
            self.kinships.extend(component.types.iter().map(|&node| (node, kinship)));
        }
        Ok(())
    }

    /// It is empty for a node that has no members.
    pub(crate) fn set(&self, kin: TypeRelation, node: NodeId) -> SetId {
        self.kinships.get(&node).map_or(self.empty, |kinship| kinship[kin as usize])
    }

    /// `None` unless nothing but types have `name`.
    pub(crate) fn family_named(&self, name: Word) -> Option<SetId> {
        self.families_by_name.get(&name).copied()
    }

    /// In order. There can be thousands, so to ask about every node, use [`Graph::with_relative`].
    pub fn list(&self, kin: TypeRelation, node: NodeId) -> Cow<'_, [NodeId]> {
        self.sets.nodes(self.set(kin, node))
    }

    /// Whether `other` is among the `kin` of `node`.
    pub fn has(&self, kin: TypeRelation, node: NodeId, other: NodeId) -> bool {
        self.sets.contains(self.set(kin, node), other)
    }

    /// The bases of `node` itself that the project does not declare.
    pub fn foreign_bases(&self, node: NodeId) -> impl Iterator<Item = &str> {
        self.foreign_bases.get(&node).into_iter().flatten().map(|name| &**name)
    }
}

impl Graph {
    /// By node, whether any of its `kin` is one that `is_wanted` accepts.
    pub fn with_relative(&self, kin: TypeRelation, is_wanted: impl Fn(NodeId) -> bool) -> Vec<bool> {
        let by_set = self.hierarchy.sets.having(is_wanted);
        (0..self.nodes.len()).map(|node| by_set[self.hierarchy.set(kin, node)]).collect()
    }

    /// By node, whether any of its `kin` derives from a library's type whose name `is_wanted` accepts.
    pub fn with_foreign_base(&self, kin: TypeRelation, is_wanted: impl Fn(&str) -> bool) -> Vec<bool> {
        self.with_relative(kin, |node| self.hierarchy.foreign_bases(node).any(&is_wanted))
    }
}

pub(crate) fn has_members(graph: &Graph, node: NodeId) -> bool {
    graph.kind(node).is_some_and(Kind::has_members)
}
