//! Finds the code that may run as one test: its function, with that function's overloads and overrides.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::syntax::Symbol;
use symbridge_cache::text::words::Word;

use crate::ids::NodeId;
use crate::model::{Bodies, Graph, TypeRelation};
use crate::sets::{NodesByKey, PartId, sort_and_dedup};

impl Bodies {
    pub(crate) fn of(graph: &Graph, mut nodes: Vec<NodeId>) -> Arc<Self> {
        sort_and_dedup(&mut nodes);
        let has_parameters = nodes.iter().any(|&node| graph.symbol(node).is_some_and(Symbol::has_parameters));
        Arc::new(Self { nodes, has_parameters })
    }

    /// Whether `node` is one of the functions.
    pub fn has(&self, node: NodeId) -> bool {
        self.nodes.binary_search(&node).is_ok()
    }
}

impl Graph {
    /// All the functions that may run as a test.
    pub fn test_bodies(&self) -> FxHashSet<NodeId> {
        let mut seen_lists = FxHashSet::default();
        let mut nodes = FxHashSet::default();
        for test in &self.tests {
            // Many tests share one list, which is gone through only once.
            if seen_lists.insert(Arc::as_ptr(&test.bodies)) {
                nodes.extend(&test.bodies.nodes);
            }
        }
        nodes
    }
}

/// Finds the [`Bodies`] of many tests, and shares them wherever it can.
#[derive(Default)]
pub(crate) struct BodyFinder {
    /// For each name, the members that have it, keyed by their types.
    members_by_name: FxHashMap<Word, NodesByKey>,
    /// For a name and one of the shared parts in which sets of ancestors are stored, the members of that name whose
    /// types are in that part.
    members_in_part: FxHashMap<(Word, PartId), Arc<Bodies>>,
}

impl BodyFinder {
    /// The function `test`, with the members of its name in the `class` that runs it and in what that derives from.
    pub(crate) fn find(&mut self, graph: &Graph, test: NodeId, class: Option<NodeId>) -> Arc<Bodies> {
        let Some(class) = class else { return Bodies::of(graph, vec![test]) };
        let name = Word::of(graph.name(test));
        let members = self.members_by_name.entry(name).or_insert_with(|| members_named(graph, name));

        let sets = &graph.hierarchy.sets;
        let mut lists = Vec::new();
        for &part in sets.parts_of(graph.hierarchy.set(TypeRelation::Ancestors, class)) {
            let list = self.members_in_part.entry((name, part));
            let list = list.or_insert_with(|| Bodies::of(graph, members.under(sets.part(part))));
            if !list.nodes.is_empty() {
                lists.push(list.clone());
            }
        }

        // Mostly one cached list has all the functions, and then that list is shared rather than copied.
        if let [only] = &lists[..]
            && only.has(test)
        {
            return only.clone();
        }
        let mut nodes: Vec<NodeId> = lists.iter().flat_map(|list| &list.nodes).copied().collect();
        nodes.push(test);
        Bodies::of(graph, nodes)
    }
}

/// The members called `name`, keyed by their types.
fn members_named(graph: &Graph, name: Word) -> NodesByKey {
    graph.named(name).iter().filter_map(|&member| Some((graph.nodes[member].owner?, member))).collect()
}
