//! Finds a member's counterparts: the members of related types that have its name and its number of parameters.
//!
//! An interface's method and its implementations are counterparts, and so are a virtual method and its overrides. A
//! call of one can run another.

use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::text::words::Word;
use tokio_util::sync::CancellationToken;

use super::graph::Graph;
use super::hierarchy::TypeRelation;
use crate::ids::NodeId;
use crate::sets::{NodesByKey, PartId, sort_and_dedup};

impl Graph {
    /// The counterparts of `member` in the types that have this `relation` to its own.
    ///
    /// It goes through all declarations of that name, so to ask about every node use [`Self::with_counterpart`].
    pub(crate) fn counterparts(&self, relation: TypeRelation, member: NodeId) -> impl Iterator<Item = NodeId> {
        let namesakes = self.main_name(member).map_or(&[][..], |name| self.named(name));
        namesakes.iter().copied().filter(move |&other| self.is_counterpart(relation, member, other))
    }

    /// Whether `other` is one of the [`Self::counterparts`] of `member`.
    pub(crate) fn is_counterpart(&self, relation: TypeRelation, member: NodeId, other: NodeId) -> bool {
        let Some(owner) = self.nodes[member].owner else { return false };
        let Some(other_owner) = self.owner_as_counterpart(other) else { return false };
        owner != other_owner
            && self.main_name(member).is_some_and(|name| self.node_facts(other).names.contains(&name))
            && self.overload_key(member) == self.overload_key(other)
            && self.hierarchy.has(relation, owner, other_owner)
    }

    /// Says for each node whether it has a counterpart that `is_wanted` accepts, in a type with this `relation`.
    pub fn with_counterpart(
        &self,
        relation: TypeRelation,
        is_wanted: impl Fn(NodeId) -> bool,
        cancelled: &CancellationToken,
    ) -> Result<Vec<bool>> {
        let by_node = self.counterpart_compilations(relation, is_wanted, cancelled)?;
        Ok(by_node.iter().map(|compilations| !compilations.is_empty()).collect())
    }

    /// Lists for each node, sorted, the compilations in which it has a counterpart that `is_wanted` accepts.
    pub(crate) fn counterpart_compilations(
        &self,
        relation: TypeRelation,
        is_wanted: impl Fn(NodeId) -> bool,
        cancelled: &CancellationToken,
    ) -> Result<Vec<Vec<usize>>> {
        let mut by_node = vec![Vec::new(); self.nodes.len()];
        for (&name, namesakes) in self.names.iter() {
            if namesakes.len() < 2 {
                continue;
            }
            let mut namesakes = namesakes.clone();
            // Only members with the same number of parameters can be counterparts, so each such run is taken by itself.
            namesakes.sort_by_key(|&node| self.overload_key(node));
            for alike in namesakes.chunk_by(|&a, &b| self.overload_key(a) == self.overload_key(b)) {
                let mut candidates = Candidates::new(self, alike.iter().copied().filter(|&node| is_wanted(node)));
                for &member in alike {
                    // A node with several names is in several lists, and is answered for in that of its main name.
                    if self.main_name(member) == Some(name) {
                        cancelled.check()?;
                        by_node[member] = candidates.compilations_for(relation, member);
                    }
                }
            }
        }
        Ok(by_node)
    }

    /// The declared name of `node`, as opposed to further names such as `Audit` for `AuditAttribute`.
    fn main_name(&self, node: NodeId) -> Option<Word> {
        self.node_facts(node).names.first().copied()
    }

    /// The owner of `node`, unless `node` is a nested type, which implements and overrides nothing.
    fn owner_as_counterpart(&self, node: NodeId) -> Option<NodeId> {
        if self.kind(node)?.is_type() { None } else { self.nodes[node].owner }
    }

    /// Members that differ in this number are different overloads. It is the number of parameters where the language
    /// tells overloads apart by that, and otherwise the same for all.
    fn overload_key(&self, node: NodeId) -> u8 {
        if self.rules().has_strict_lookup { self.node_facts(node).arity.most } else { 0 }
    }
}

/// The members that share one name and one number of parameters, arranged so that thousands can be asked about.
struct Candidates<'a> {
    graph: &'a Graph,
    /// The members, keyed by the types that declare them.
    by_owner: NodesByKey,
    /// For each part of the hierarchy, a few of the members whose types are in it.
    samples: FxHashMap<PartId, Vec<NodeId>>,
}

impl<'a> Candidates<'a> {
    fn new(graph: &'a Graph, members: impl Iterator<Item = NodeId>) -> Self {
        // One of a type's overloads stands for them all.
        let mut entries = FxHashMap::default();
        for member in members {
            if let Some(owner) = graph.owner_as_counterpart(member) {
                entries.entry((owner, graph.compilation_of(member))).or_insert((owner, member));
            }
        }
        Self { graph, by_owner: entries.into_values().collect(), samples: FxHashMap::default() }
    }

    /// The compilations in which another type with this `relation` to that of `member` has one of the candidates.
    fn compilations_for(&mut self, relation: TypeRelation, member: NodeId) -> Vec<usize> {
        let graph = self.graph;
        let Some(owner) = graph.nodes[member].owner else { return Vec::new() };
        let sets = &graph.hierarchy.sets;
        let mut compilations = Vec::new();
        for &part in sets.parts_of(graph.hierarchy.set(relation, owner)) {
            let samples =
                self.samples.entry(part).or_insert_with(|| sample(graph, self.by_owner.under(sets.part(part))));
            for &other in samples.iter() {
                if graph.nodes[other].owner != Some(owner) {
                    compilations.push(graph.compilation_of(other));
                }
            }
        }
        sort_and_dedup(&mut compilations);
        compilations
    }
}

/// Keeps two of `members` for each compilation. Only whether a compilation has a counterpart matters, but one member
/// would not do: it may be in the same type as the member that is asked about, and is then no counterpart.
fn sample(graph: &Graph, mut members: Vec<NodeId>) -> Vec<NodeId> {
    members.sort_by_key(|&member| graph.compilation_of(member));
    let by_compilation = members.chunk_by(|&a, &b| graph.compilation_of(a) == graph.compilation_of(b));
    by_compilation.flat_map(|alike| alike.iter().take(2)).copied().collect()
}
