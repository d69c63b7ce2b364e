//! Searches from the seeds, which are the nodes that were asked about, back to the tests. That gives each test a
//! shortest path to a seed.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use tokio_util::sync::CancellationToken;

use super::starts::{Start, Starts};
use crate::ids::{NodeId, UseId};
use crate::model::{Graph, Links, TestSet, TestTable, UseKind};

/// A test that can run one of the seeds.
pub struct Reached {
    /// Its position in [`Graph::tests`].
    pub test: usize,
    /// A shortest path from a node that the test starts with to a seed, with both ends.
    pub path: Vec<NodeId>,
    /// The use that leads from each node of the path to the next.
    pub uses: Vec<UseId>,
    /// How many of those uses are names in code.
    pub depth: usize,
}

/// The shortest paths to the seeds for one batch of tests. A path goes only through nodes that its test can run, so
/// two tests may go on differently from the same node.
pub(super) struct Paths<'a> {
    links: &'a Links,
    /// For each node, the next step towards a seed for the tests that come to it. No test is in two of a node's steps.
    steps: FxHashMap<NodeId, Vec<Step>>,
    /// For each of [`Starts::lists`], which of its nodes is the nearest to a seed for which tests.
    nearest: FxHashMap<usize, Vec<(TestSet, NodeId)>>,
}

/// The way from one node towards a seed, for some tests.
#[derive(Clone, Copy)]
struct Step {
    tests: TestSet,
    /// The use to follow and the node that it leads to. A seed has none.
    next: Option<(UseId, NodeId)>,
    /// How many uses are left to follow.
    distance: usize,
}

impl<'a> Paths<'a> {
    /// Searches breadth first from `seeds`. `runs` has for each node the tests that can run it.
    pub(super) fn to(
        seeds: &[NodeId],
        links: &'a Links,
        runs: &TestTable,
        cancelled: &CancellationToken,
    ) -> Result<Self> {
        let mut steps = FxHashMap::<NodeId, Vec<Step>>::default();
        let mut seen_by_node = TestTable::new(links.uses.len());
        let mut seen_by_part = TestTable::new(links.groups.part_count());
        let mut seen_by_group = TestTable::new(links.groups.set_count());
        let mut pending = VecDeque::new();
        for &seed in seeds {
            if seen_by_node.add(seed, runs.get(seed)) {
                pending.push_back((seed, Step { tests: runs.get(seed), next: None, distance: 0 }));
            }
        }

        while let Some((node, step)) = pending.pop_front() {
            cancelled.check()?;
            steps.entry(node).or_default().push(step);

            // A part or a group is gone through again only for tests that have not come to it yet.
            let mut parts = links.parts_with(node).to_vec();
            parts.retain(|&part| seen_by_part.add(part, step.tests));
            for group in links.groups_with(&parts) {
                let new_to_group = step.tests.without(seen_by_group.get(group));
                if !seen_by_group.add(group, new_to_group) {
                    continue;
                }
                for &id in links.users_of_group(group) {
                    let (user, _) = id;
                    // The path goes on only for the tests that can run the user, and have no shorter path from it.
                    let tests = new_to_group.and(runs.get(user)).without(seen_by_node.get(user));
                    if seen_by_node.add(user, tests) {
                        pending.push_back((user, Step { tests, next: Some((id, node)), distance: step.distance + 1 }));
                    }
                }
            }
        }
        Ok(Self { links, steps, nearest: FxHashMap::default() })
    }

    /// The shortest path of the test that begins at `start`, if it reaches a seed. `bit` is its position in the batch.
    pub(super) fn shortest(&mut self, graph: &Graph, starts: &Starts, start: &Start, bit: usize) -> Option<Reached> {
        let first = self.nearest_start(graph, starts, start, bit)?;
        let mut path = vec![first];
        let mut uses = Vec::new();
        let mut node = first;
        while let Some((id, next)) = self.step(node, bit).and_then(|step| step.next) {
            uses.push(id);
            path.push(next);
            node = next;
        }
        let depth = uses.iter().filter(|&&id| self.links.get(id).kind == UseKind::Named).count();
        Some(Reached { test: start.test, path, uses, depth })
    }

    /// Of the nodes that a test starts with, the one that is nearest to a seed.
    fn nearest_start(&mut self, graph: &Graph, starts: &Starts, start: &Start, bit: usize) -> Option<NodeId> {
        let body = self.nearest_in_list(starts, start.bodies, bit);
        let mut setup: Vec<NodeId> =
            start.setup.iter().filter_map(|&list| self.nearest_in_list(starts, list, bit)).collect();
        setup.sort_unstable();

        // Of paths that are equally short, the first in this order is shown.
        let own = [Some(graph.tests[start.test].node), body, start.class];
        let candidates = own.into_iter().flatten().chain(setup);
        let distances = candidates.filter_map(|node| Some((node, self.step(node, bit)?.distance)));
        distances.min_by_key(|&(_, distance)| distance).map(|(node, _)| node)
    }

    /// Of the nodes in `starts.lists[list]`, the one that is nearest to a seed for the test at position `bit`.
    fn nearest_in_list(&mut self, starts: &Starts, list: usize, bit: usize) -> Option<NodeId> {
        let nearest = self.nearest.entry(list).or_insert_with(|| nearest_nodes(&self.steps, &starts.lists[list]));
        nearest.iter().find(|(tests, _)| tests.has(bit)).map(|&(_, node)| node)
    }

    /// The step that the test at position `bit` takes from `node`, if it reaches a seed from there.
    fn step(&self, node: NodeId, bit: usize) -> Option<&Step> {
        self.steps.get(&node)?.iter().find(|step| step.tests.has(bit))
    }
}

/// Says for each node whether it is one of `seeds` or leads to one, by names alone and for any test.
pub(super) fn leads_to(links: &Links, seeds: &[NodeId]) -> Vec<bool> {
    let mut is_node_seen = vec![false; links.uses.len()];
    let mut is_part_seen = vec![false; links.groups.part_count()];
    let mut is_group_seen = vec![false; links.groups.set_count()];
    let mut pending = seeds.to_vec();
    while let Some(node) = pending.pop() {
        if !mark(&mut is_node_seen[node]) {
            continue;
        }
        let mut parts = links.parts_with(node).to_vec();
        parts.retain(|&part| mark(&mut is_part_seen[part]));
        for group in links.groups_with(&parts) {
            if mark(&mut is_group_seen[group]) {
                pending.extend(links.users_of_group(group).iter().map(|&(user, _)| user));
            }
        }
    }
    is_node_seen
}

/// Sets a flag, and returns whether it was clear.
fn mark(is_seen: &mut bool) -> bool {
    !std::mem::replace(is_seen, true)
}

/// Sorts `nodes` by their distance to a seed, and keeps those that are the nearest for at least one test.
fn nearest_nodes(steps: &FxHashMap<NodeId, Vec<Step>>, nodes: &[NodeId]) -> Vec<(TestSet, NodeId)> {
    let mut by_distance = Vec::new();
    for &node in nodes {
        if let Some(of_node) = steps.get(&node) {
            by_distance.extend(of_node.iter().map(|step| (step, node)));
        }
    }
    by_distance.sort_by_key(|(step, _)| step.distance);

    let mut covered = TestSet::NONE;
    let mut nearest = Vec::new();
    for (step, node) in by_distance {
        if covered.add(step.tests) {
            nearest.push((step.tests, node));
        }
    }
    nearest
}
