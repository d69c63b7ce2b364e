//! Which types derive from which, by the names in their base lists.

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::words::Word;

use super::build::Aliases;
use super::{Graph, NodeId};
use crate::navigate::graph::head_name;

/// Each list is sorted and holds the type itself, with its other parts.
#[derive(Default)]
pub(crate) struct Hierarchy {
    ancestors: FxHashMap<NodeId, Vec<NodeId>>,
    descendants: FxHashMap<NodeId, Vec<NodeId>>,
    family: FxHashMap<NodeId, Vec<NodeId>>,
    foreign_bases: FxHashMap<NodeId, Vec<Box<str>>>,
}

impl Hierarchy {
    pub(super) fn of(graph: &Graph, aliases: &Aliases) -> Self {
        let types: Vec<NodeId> = (0..graph.nodes.len()).filter(|&node| has_members(graph, node)).collect();
        let mut hierarchy = Self::default();
        let bases: FxHashMap<NodeId, Vec<NodeId>> =
            types.iter().map(|&node| (node, hierarchy.direct_bases(graph, aliases, node))).collect();
        for &node in &types {
            let (mut seen, mut pending) = (FxHashSet::from_iter([node]), vec![node]);
            while let Some(next) = pending.pop() {
                pending.extend(bases[&next].iter().filter(|&&base| seen.insert(base)));
            }
            seen.iter().for_each(|&base| hierarchy.descendants.entry(base).or_default().push(node));
            hierarchy.ancestors.insert(node, sorted(seen));
        }
        for &node in &types {
            let family = hierarchy.descendants(node).iter().flat_map(|&it| hierarchy.ancestors(it)).copied().collect();
            hierarchy.family.insert(node, sorted(family));
        }
        hierarchy
    }

    fn direct_bases(&mut self, graph: &Graph, aliases: &Aliases, node: NodeId) -> Vec<NodeId> {
        let Some(symbol) = graph.symbol(node) else { return Vec::new() };
        let types_named = |name: Word| {
            let named = aliases.meanings(name).flat_map(|name| graph.named(name)).copied();
            named.filter(move |&it| it != node && has_members(graph, it) && graph.sees(node, it))
        };
        let arity = |node| graph.symbol(node).map(|it| it.type_parameters.len());
        let is_part = |&other: &NodeId| match graph.habits.language {
            "csharp" => symbol.is_partial && arity(other) == arity(node) && graph.sees(other, node),
            "ruby" => true,
            _ => [node, other].iter().any(|&it| graph.kind(it) == Some(Kind::Extension)),
        };
        let mut bases: Vec<NodeId> = types_named(Word::of(&symbol.name)).filter(is_part).collect();
        for written in &symbol.bases {
            let (known, name) = (bases.len(), head_name(written));
            let is_alias = aliases.meanings(Word::of(name)).count() > 1;
            let fits = |&base: &NodeId| {
                !graph.habits.is_strict || is_alias || written.contains('<') == (arity(base) > Some(0))
            };
            bases.extend(types_named(Word::of(name)).filter(fits));
            if bases.len() == known {
                self.foreign_bases.entry(node).or_default().push(name.into());
            }
        }
        bases
    }

    pub(crate) fn ancestors(&self, node: NodeId) -> &[NodeId] {
        self.ancestors.get(&node).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn descendants(&self, node: NodeId) -> &[NodeId] {
        self.descendants.get(&node).map_or(&[], Vec::as_slice)
    }

    /// The types that one object can be together with `node`.
    pub(crate) fn family(&self, node: NodeId) -> &[NodeId] {
        self.family.get(&node).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn are_related(&self, one: NodeId, other: NodeId) -> bool {
        self.family(one).binary_search(&other).is_ok()
    }

    /// The bases of `types` that the project does not declare.
    pub(crate) fn foreign_bases<'a>(&'a self, types: &'a [NodeId]) -> impl Iterator<Item = &'a str> {
        types.iter().filter_map(|node| self.foreign_bases.get(node)).flatten().map(|name| &**name)
    }
}

impl Graph {
    /// The members of related types that a call of `member` can run instead, or be made through.
    pub(crate) fn counterparts(&self, member: NodeId) -> impl Iterator<Item = NodeId> {
        let owner = self.nodes[member].owner;
        let namesakes = self.unit(member).names.first().map_or(&[][..], |&name| self.named(name));
        namesakes.iter().copied().filter(move |&other| {
            let owners = owner.zip(self.nodes[other].owner).filter(|(own, others)| own != others);
            owners.is_some_and(|(own, others)| self.hierarchy.are_related(own, others))
                && self.kind(other).map(Kind::is_type) == Some(false)
                && (!self.habits.is_strict || self.unit(other).arity.1 == self.unit(member).arity.1)
        })
    }
}

pub(super) fn has_members(graph: &Graph, node: NodeId) -> bool {
    graph.kind(node).is_some_and(Kind::has_members)
}

fn sorted(nodes: FxHashSet<NodeId>) -> Vec<NodeId> {
    let mut nodes = Vec::from_iter(nodes);
    nodes.sort_unstable();
    nodes
}
