//! Finds the tests that reach some nodes: first by the index, and then with the compiler's corrections.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::error::Result;
use symbridge_graph::confirm::{Confirmed, UseId, confirm, confirm_all_stored, deadline};
use symbridge_graph::reach::{Reach, Reached, tests_reaching};
use symbridge_graph::{Graph, NodeId};
use symbridge_workspace::Query;
use tokio::time::Instant;

/// A longer way from a test to a change is shown without its middle.
const SHOWN_STEPS: usize = 6;

/// The tests that reach some nodes.
#[derive(Default)]
pub(super) struct Trace {
    pub(super) reach: Reach,
    /// How many tests that names alone would choose the compiler has ruled out.
    pub(super) ruled_out: usize,
    /// How many of the tests are there only because they start a program.
    pub(super) starting_programs: usize,
}

impl Trace {
    pub(super) fn add_tests_that_start_programs(&mut self, starting: Trace) {
        let known: FxHashSet<usize> = self.reach.tests.iter().map(|reached| reached.test).collect();
        for reached in starting.reach.tests {
            if !known.contains(&reached.test) {
                self.reach.tests.push(reached);
                self.starting_programs += 1;
            }
        }
    }
}

/// Finds the tests that can reach any of `nodes`. Where a server can rule links out, it is asked until time runs out.
pub(super) async fn trace(query: &Query, graph: &Arc<Graph>, nodes: &[NodeId]) -> Result<Trace> {
    let mut confirmed = Confirmed::default();
    let mut reach = follow_links(query, graph, nodes, &confirmed).await?;
    let chosen_by_name = reach.tests.len();

    let stored = confirm_all_stored(query, graph).await?;
    if !stored.0.is_empty() {
        confirmed = Confirmed::clone(&stored);
        reach = follow_links(query, graph, nodes, &confirmed).await?;
    }

    // Only the links on the paths found are worth asking about. Cutting one may leave another path to ask about.
    let deadline = deadline(query);
    let mut asked: FxHashSet<UseId> = confirmed.0.keys().copied().collect();
    // Without nominal types a server only guesses at a receiver, so its answers could rule nothing out.
    while graph.rules().has_nominal_types && Instant::now() < deadline {
        let mut links = links_nearest_change_first(&reach);
        links.retain(|&link| asked.insert(link));
        let answers = confirm(query, graph, links, deadline).await?;
        if !answers.rules_any_out(&graph.links) {
            break;
        }
        confirmed.0.extend(answers.0);
        reach = follow_links(query, graph, nodes, &confirmed).await?;
    }
    Ok(Trace { ruled_out: chosen_by_name - reach.tests.len(), reach, starting_programs: 0 })
}

/// Finds the tests that reach `nodes`, without the links that a server's `confirmed` answers rule out.
async fn follow_links(query: &Query, graph: &Arc<Graph>, nodes: &[NodeId], confirmed: &Confirmed) -> Result<Reach> {
    let graph = graph.clone();
    let nodes = nodes.to_vec();
    let confirmed = confirmed.clone();
    let follow =
        move |query: &Query| tests_reaching(&graph, confirmed.narrow(&graph.links).as_ref(), &nodes, &query.cancelled);
    query.blocking(follow).await
}

/// The links on all paths from a test to the change, by their distance from the change. A link may be repeated. A
/// server is asked in this order, and may not have time for all.
fn links_nearest_change_first(reach: &Reach) -> Vec<UseId> {
    let mut by_distance: Vec<(usize, UseId)> = Vec::new();
    for test in &reach.tests {
        by_distance.extend(test.uses.iter().rev().copied().enumerate());
    }
    by_distance.sort_unstable();
    by_distance.into_iter().map(|(_, link)| link).collect()
}

/// Names the nodes of one graph. Each name is printed once, since many tests go the same way.
pub(super) struct Titles<'a> {
    graph: &'a Graph,
    known: FxHashMap<NodeId, String>,
}

impl<'a> Titles<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        Self { graph, known: FxHashMap::default() }
    }

    /// What a test goes through, such as `Checkout/Run` and `Orders/Find`, ending with the affected node.
    /// It is empty if the test itself has changed.
    pub(super) fn way_from(&mut self, reached: &Reached) -> Vec<String> {
        let graph = self.graph;
        let bodies = &graph.tests[reached.test].bodies;
        let Some(&affected) = reached.path.last() else { return Vec::new() };
        if reached.path.len() == 1 && bodies.has(affected) {
            return Vec::new();
        }

        let mut titles = Vec::new();
        for step in reached.path.windows(2) {
            // The test's own code is not named. Nor is a type before its own member, whose title begins with it.
            let is_owner_of_next = graph.nodes[step[1]].owner == Some(step[0]);
            if !bodies.has(step[0]) && !is_owner_of_next {
                titles.push(self.title(step[0]));
            }
        }
        titles.push(self.title(affected));
        if titles.len() > SHOWN_STEPS {
            // The first and the last steps stay, so that with the `…` there are `SHOWN_STEPS` in all.
            titles.splice(SHOWN_STEPS / 2..=titles.len() - SHOWN_STEPS / 2, ["…".to_owned()]);
        }
        titles
    }

    fn title(&mut self, node: NodeId) -> String {
        self.known.entry(node).or_insert_with(|| self.graph.title(node)).clone()
    }
}
