//! The members of related types that a call of a member can run instead, or be made through.

use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::text::words::Word;
use tokio_util::sync::CancellationToken;

use crate::sets::{NodesByKey, PartId};
use crate::{Graph, NodeId, TypeRelation};

impl Graph {
    /// Those in the `kin` of its type. It goes through all namesakes, so to ask about every node, use
    /// [`Self::counterparts_by_home`].
    pub(crate) fn counterparts(&self, kin: TypeRelation, member: NodeId) -> impl Iterator<Item = NodeId> {
        let namesakes = self.node_facts(member).names.first().map_or(&[][..], |&name| self.named(name));
        namesakes.iter().copied().filter(move |&other| self.is_counterpart(kin, member, other))
    }

    /// Whether `other` is one of `member`, in the `kin` of its type.
    pub(crate) fn is_counterpart(&self, kin: TypeRelation, member: NodeId, other: NodeId) -> bool {
        let (Some(owner), Some(other_owner)) = (self.nodes[member].owner, self.owner_as_counterpart(other)) else {
            return false;
        };
        owner != other_owner
            && self.node_facts(member).names.first().is_some_and(|name| self.node_facts(other).names.contains(name))
            && self.overload_key(member) == self.overload_key(other)
            && self.hierarchy.has(kin, owner, other_owner)
    }

    /// By node, whether it has one that `is_wanted` accepts in the `kin` of its type.
    pub fn with_counterpart(
        &self,
        kin: TypeRelation,
        is_wanted: impl Fn(NodeId) -> bool,
        cancelled: &CancellationToken,
    ) -> Result<Vec<bool>> {
        Ok(self.counterparts_by_home(kin, is_wanted, cancelled)?.iter().map(|found| !found.is_empty()).collect())
    }

    /// By node, of those that `is_wanted` accepts in the `kin` of its type, one for each home that has any.
    pub(crate) fn counterparts_by_home(
        &self,
        kin: TypeRelation,
        is_wanted: impl Fn(NodeId) -> bool,
        cancelled: &CancellationToken,
    ) -> Result<Vec<Vec<NodeId>>> {
        let mut found = vec![Vec::new(); self.nodes.len()];
        for (&name, namesakes) in self.named.iter().filter(|(_, namesakes)| namesakes.len() > 1) {
            let mut namesakes = namesakes.clone();
            namesakes.sort_by_key(|&node| self.overload_key(node));
            for alike in namesakes.chunk_by(|&a, &b| self.overload_key(a) == self.overload_key(b)) {
                let wanted = alike.iter().copied().filter(|&node| is_wanted(node));
                let mut candidates = Candidates::new(self, wanted);
                for &member in alike.iter().filter(|&&node| self.is_known_as(node, name)) {
                    cancelled.check()?;
                    found[member] = candidates.by_home(kin, member);
                }
            }
        }
        Ok(found)
    }

    fn is_known_as(&self, node: NodeId, name: Word) -> bool {
        self.node_facts(node).names.first() == Some(&name)
    }

    /// A nested type stands in for nothing.
    fn owner_as_counterpart(&self, node: NodeId) -> Option<NodeId> {
        if self.kind(node)?.is_type() { None } else { self.nodes[node].owner }
    }

    /// Members that differ in this are different overloads.
    fn overload_key(&self, node: NodeId) -> u8 {
        if self.rules().has_strict_lookup { self.node_facts(node).arity.1 } else { 0 }
    }
}

/// Members of one name and one number of parameters.
struct Candidates<'a> {
    graph: &'a Graph,
    by_owner: NodesByKey,
    /// Of those in each part of the hierarchy, two for each home, since one may be the asker's own.
    samples: FxHashMap<PartId, Vec<NodeId>>,
}

impl<'a> Candidates<'a> {
    fn new(graph: &'a Graph, members: impl Iterator<Item = NodeId>) -> Self {
        // One of a type's overloads stands for them all.
        let mut entries = FxHashMap::default();
        for member in members {
            if let Some(owner) = graph.owner_as_counterpart(member) {
                entries.entry((owner, graph.file_of(member).home)).or_insert((owner, member));
            }
        }
        Self { graph, by_owner: entries.into_values().collect(), samples: FxHashMap::default() }
    }

    fn by_home(&mut self, kin: TypeRelation, member: NodeId) -> Vec<NodeId> {
        let graph = self.graph;
        let Some(owner) = graph.nodes[member].owner else { return Vec::new() };
        let sets = &graph.hierarchy.sets;
        let mut found = Vec::new();
        for &part in sets.parts_of(graph.hierarchy.set(kin, owner)) {
            let samples = self.samples.entry(part);
            let samples = samples.or_insert_with(|| first_of_each_home(graph, self.by_owner.under(sets.part(part)), 2));
            found.extend(samples.iter().filter(|&&other| graph.nodes[other].owner != Some(owner)));
        }
        first_of_each_home(graph, found, 1)
    }
}

fn first_of_each_home(graph: &Graph, mut nodes: Vec<NodeId>, count: usize) -> Vec<NodeId> {
    let home = |&node: &NodeId| graph.file_of(node).home;
    nodes.sort_by_key(home);
    nodes.chunk_by(|a, b| home(a) == home(b)).flat_map(|of_home| of_home.iter().take(count)).copied().collect()
}
