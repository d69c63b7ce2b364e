//! Works out which nodes each test of a batch can run, by spreading the tests' bits along the links.
//!
//! A test *names* a node if something that it runs has a use of that node. It *runs* a node that it names if it also
//! runs the node's required type, which for `Cart.Add` is `Cart`. Either can come first, so a member is looked at again
//! when its type gains a test.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use tokio_util::sync::CancellationToken;

use super::starts::{Start, Starts};
use crate::ids::NodeId;
use crate::model::{Graph, Links, TestSet, TestTable};
use crate::rows::Rows;
use crate::sets::sort_and_dedup;

/// What the walks of all batches have in common.
pub(super) struct Walk<'a> {
    graph: &'a Graph,
    links: &'a Links,
    starts: &'a Starts,
    /// By node, the members whose required type it is.
    dependent_members: Rows<NodeId>,
    cancelled: &'a CancellationToken,
}

/// The tests that have come to each group, part and node so far.
struct Naming {
    by_group: TestTable,
    by_part: TestTable,
    by_node: TestTable,
}

impl<'a> Walk<'a> {
    pub(super) fn new(
        graph: &'a Graph,
        links: &'a Links,
        starts: &'a Starts,
        cancelled: &'a CancellationToken,
    ) -> Self {
        let members = graph.nodes.iter().enumerate().filter_map(|(id, node)| Some((node.required_type?, id)));
        let dependent_members = Rows::from_entries(graph.nodes.len(), members);
        Self { graph, links, starts, dependent_members, cancelled }
    }

    /// Returns for each node the tests of `batch` that can run it.
    pub(super) fn runs(&self, batch: &[Start]) -> Result<TestTable> {
        let graph = self.graph;
        let by_compilation = self.tests_by_compilation(batch);
        // `grown` lists the nodes that have gained a test, and have yet to pass it on.
        let (mut runs, mut grown) = self.first_runs(batch);
        let mut naming = Naming {
            by_group: TestTable::new(self.links.groups.set_count()),
            by_part: TestTable::new(self.links.groups.part_count()),
            by_node: runs.clone(),
        };

        // It goes in rounds, so that a group with many users is gone through once for all of them.
        while !grown.is_empty() {
            self.cancelled.check()?;
            sort_and_dedup(&mut grown);
            let mut candidates = Vec::new();
            for &node in &grown {
                candidates.extend_from_slice(&self.dependent_members[node]);
            }
            naming.follow_uses(self.links, &grown, &runs, &mut candidates);

            grown.clear();
            for node in candidates {
                // A node runs for the tests that name it, as far as they run its type or, without one, its project.
                let allowed = match graph.nodes[node].required_type {
                    Some(required_type) => runs.get(required_type),
                    None => by_compilation[graph.compilation_of(node)],
                };
                if runs.add(node, naming.by_node.get(node).and(allowed)) {
                    grown.push(node);
                }
            }
        }
        Ok(runs)
    }

    /// As [`Self::runs`], but the result is kept in `slot`. A walk that is cancelled leaves the slot empty.
    pub(super) fn remembered_runs<'s>(&self, batch: &[Start], slot: &'s OnceLock<TestTable>) -> Result<&'s TestTable> {
        if let Some(runs) = slot.get() {
            return Ok(runs);
        }
        let runs = self.runs(batch)?;
        Ok(slot.get_or_init(|| runs))
    }

    /// Returns for each node the tests that start with it, and a list of the nodes that have any.
    fn first_runs(&self, batch: &[Start]) -> (TestTable, Vec<NodeId>) {
        let mut runs = TestTable::new(self.graph.nodes.len());
        let mut nodes = Vec::new();
        let mut by_list = FxHashMap::default();
        for (bit, start) in batch.iter().enumerate() {
            if let Some(class) = start.class {
                runs.add(class, TestSet::only(bit));
                nodes.push(class);
            }
            for list in start.lists() {
                by_list.entry(list).or_insert(TestSet::NONE).add(TestSet::only(bit));
            }
        }
        for (list, tests) in by_list {
            for &node in &self.starts.lists[list] {
                if runs.add(node, tests) {
                    nodes.push(node);
                }
            }
        }
        (runs, nodes)
    }

    /// Returns for each compilation the tests that may run its code. A test runs none of a project that its own
    /// project does not use.
    fn tests_by_compilation(&self, batch: &[Start]) -> Vec<TestSet> {
        let graph = self.graph;
        let mut declared_in = FxHashMap::default();
        for (bit, start) in batch.iter().enumerate() {
            let compilation = graph.compilation_of(graph.tests[start.test].home());
            declared_in.entry(compilation).or_insert(TestSet::NONE).add(TestSet::only(bit));
        }

        let mut running = vec![TestSet::NONE; graph.compilations.runs.len()];
        for (compilation, tests) in declared_in {
            for (other, &is_run) in graph.compilations.runs[compilation].iter().enumerate() {
                if is_run {
                    running[other].add(tests);
                }
            }
        }
        running
    }
}

impl Naming {
    /// Passes the tests that run `users` on to all that those use. Adds the nodes that gain a test to `named`.
    fn follow_uses(&mut self, links: &Links, users: &[NodeId], runs: &TestTable, named: &mut Vec<NodeId>) {
        let mut groups = Vec::new();
        for &user in users {
            for link in &links.uses[user] {
                if self.by_group.add(link.group(), runs.get(user)) {
                    groups.push(link.group());
                }
            }
        }
        sort_and_dedup(&mut groups);

        let mut parts = Vec::new();
        for group in groups {
            for &part in links.groups.parts_of(group) {
                if self.by_part.add(part, self.by_group.get(group)) {
                    parts.push(part);
                }
            }
        }
        sort_and_dedup(&mut parts);

        for part in parts {
            for &node in links.groups.part(part) {
                if self.by_node.add(node, self.by_part.get(part)) {
                    named.push(node);
                }
            }
        }
    }
}
