//! The code that may run as one test: its function, with the overloads and overrides of that.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::text::words::Word;

use crate::facts::takes_arguments;
use crate::sets::{NodesByKey, sort_and_dedup};
use crate::{Graph, Kin, NodeId, PartId};

/// Tests share one, since thousands of classes may inherit the same thousands of namesakes.
pub struct Bodies {
    /// In order.
    pub(crate) nodes: Vec<NodeId>,
    /// Any of them does.
    pub take_arguments: bool,
}

impl Bodies {
    pub(crate) fn of(graph: &Graph, mut nodes: Vec<NodeId>) -> Arc<Self> {
        sort_and_dedup(&mut nodes);
        let take_arguments = nodes.iter().any(|&node| graph.symbol(node).is_some_and(takes_arguments));
        Arc::new(Self { nodes, take_arguments })
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.nodes.binary_search(&node).is_ok()
    }
}

impl Graph {
    /// Those of all its tests.
    pub fn test_bodies(&self) -> FxHashSet<NodeId> {
        let mut seen = FxHashSet::default();
        let distinct = self.tests.iter().filter(|test| seen.insert(Arc::as_ptr(&test.bodies)));
        distinct.flat_map(|test| &test.bodies.nodes).copied().collect()
    }
}

#[derive(Default)]
pub(crate) struct BodyFinder {
    /// By name, the members that have it, under their types.
    namesakes: FxHashMap<Word, NodesByKey>,
    /// Those of them whose types are in a part of the hierarchy.
    in_parts: FxHashMap<(Word, PartId), Arc<Bodies>>,
}

impl BodyFinder {
    /// `test`, and its namesakes in `class` and in what that derives from.
    pub(crate) fn find(&mut self, graph: &Graph, test: NodeId, class: Option<NodeId>) -> Arc<Bodies> {
        let Some(class) = class else { return Bodies::of(graph, vec![test]) };
        let name = Word::of(graph.name(test));
        let by_owner = || graph.named(name).iter().filter_map(|&it| Some((graph.nodes[it].owner?, it))).collect();
        let namesakes = self.namesakes.entry(name).or_insert_with(by_owner);
        let sets = &graph.hierarchy.sets;
        let mut found = Vec::new();
        for &part in sets.parts_of(graph.hierarchy.set(Kin::Ancestors, class)) {
            let in_part = self.in_parts.entry((name, part));
            let in_part = in_part.or_insert_with(|| Bodies::of(graph, namesakes.under(sets.part(part))));
            if !in_part.nodes.is_empty() {
                found.push(in_part.clone());
            }
        }
        match &found[..] {
            [only] if only.has(test) => only.clone(),
            _ => Bodies::of(graph, found.iter().flat_map(|it| &it.nodes).copied().chain([test]).collect()),
        }
    }
}
