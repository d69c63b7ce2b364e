//! The tests that reach some declarations: by the index, and then with a ready server's corrections.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use symbridge_base::error::Result;
use symbridge_graph::confirm::{Confirmed, UseId, confirm, deadline};
use symbridge_graph::reach::{Reach, Reached, tests_reaching};
use symbridge_graph::{Graph, NodeId};
use symbridge_workspace::Query;
use tokio::time::Instant;

const SHOWN_STEPS: usize = 6;

pub struct Trace {
    pub reach: Reach,
    /// How many tests that names alone would select a server has ruled out.
    pub ruled_out: usize,
}

pub async fn trace(query: &Query, graph: &Arc<Graph>, seeds: Vec<NodeId>) -> Result<Trace> {
    let follow = |confirmed: &Confirmed| {
        let graph = graph.clone();
        let seeds = seeds.clone();
        let confirmed = confirmed.clone();
        query.blocking(move |query| {
            tests_reaching(&graph, confirmed.narrow(&graph.links).as_ref(), &seeds, &query.cancelled)
        })
    };
    let (mut confirmed, mut asked) = (Confirmed::default(), FxHashSet::default());
    let mut reach = follow(&confirmed).await?;
    let (by_name, deadline) = (reach.tests.len(), deadline(query));
    // Only the links on the paths found are worth asking about. Cutting one may leave another path.
    while graph.rules().has_nominal_types && Instant::now() < deadline {
        let mut links: Vec<(usize, UseId)> =
            reach.tests.iter().flat_map(|it| it.uses.iter().rev().copied().enumerate()).collect();
        links.sort_unstable();
        let new = links.into_iter().map(|(_, id)| id).filter(|&id| asked.insert(id)).collect();
        let answers = confirm(query, graph, new, deadline).await?;
        if !answers.rules_any_out(&graph.links) {
            break;
        }
        confirmed.0.extend(answers.0);
        reach = follow(&confirmed).await?;
    }
    Ok(Trace { ruled_out: by_name - reach.tests.len(), reach })
}

/// `Checkout/Run > Orders/Find`: what the test goes through, ending with the seed.
pub fn via(graph: &Graph, reached: &Reached, title: &mut impl FnMut(NodeId) -> String) -> String {
    let test = &graph.tests[reached.test];
    let Some((&seed, steps)) = reached.path.split_last() else { return String::new() };
    if steps.is_empty() && test.bodies.has(seed) {
        return String::new();
    }
    // A type goes without saying before its own member.
    let is_shown = |&(at, node): &(usize, &NodeId)| {
        !test.bodies.has(*node) && graph.nodes[reached.path[at + 1]].owner != Some(*node)
    };
    let mut titles: Vec<String> =
        steps.iter().enumerate().filter(is_shown).map(|(_, &node)| node).chain([seed]).map(title).collect();
    if titles.len() > SHOWN_STEPS {
        titles.splice(SHOWN_STEPS / 2..=titles.len() - SHOWN_STEPS / 2, ["…".to_owned()]);
    }
    titles.join(" > ")
}
