//! Finds the tests that can run a piece of code, and by what path.
//!
//! Names alone would link nearly everything: a test that calls `stream.Close()` would reach every `Close` there is. So
//! a member counts for a test only if that same test also comes to name the member's type, or one derived from it.
//! Without that, there is no object to call it on.
//!
//! Each test therefore has its own set of nodes that it can run. These are worked out for a batch of 1,024 tests at a
//! time, with a bit for each test. `forward` spreads the bits from the tests to all that they can run. `backward` then
//! goes from the *seeds*, which are the nodes that were asked about, back to the tests, to find each test's shortest
//! path.

mod backward;
mod forward;
mod starts;

use std::borrow::Cow;
use std::collections::BTreeSet;

use rayon::prelude::*;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use tokio_util::sync::CancellationToken;

pub use self::backward::Reached;
use self::backward::{Paths, leads_to};
use self::forward::Walk;
use self::starts::{Start, Starts};
use crate::ids::NodeId;
use crate::model::{BATCH_SIZE, Graph, Links, TestSet};

/// The tests that can run some nodes, which are called the seeds.
#[derive(Default)]
pub struct Reach {
    /// The tests that can run any seed, in the order of [`Graph::tests`].
    pub tests: Vec<Reached>,
    /// The seeds that no test can run, sorted.
    pub unreached: Vec<NodeId>,
}

/// What one batch of tests reaches.
struct BatchReach {
    tests: Vec<Reached>,
    reached_seeds: Vec<NodeId>,
}

/// Finds the tests that can run any of `seeds`. If links that a server has `narrowed` are given, they are followed in
/// place of the graph's own.
pub fn tests_reaching(
    graph: &Graph,
    narrowed: Option<&Links>,
    seeds: &[NodeId],
    cancelled: &CancellationToken,
) -> Result<Reach> {
    let links = narrowed.unwrap_or(&graph.links);
    let starts = Starts::of(graph);
    let walk = Walk::new(graph, links, &starts, cancelled);

    let follow_batch = |(number, batch): (usize, &[Start])| {
        // What is remembered holds only for the graph's own links.
        let runs = match graph.known_runs.slot(number) {
            Some(slot) if narrowed.is_none() => Cow::Borrowed(walk.remembered_runs(batch, slot)?),
            _ => Cow::Owned(walk.runs(batch)?),
        };
        let reached_seeds: Vec<NodeId> =
            seeds.iter().copied().filter(|&seed| runs.get(seed) != TestSet::NONE).collect();
        let mut paths = Paths::to(&reached_seeds, links, &runs, cancelled)?;
        let mut tests = Vec::new();
        for (bit, start) in batch.iter().enumerate() {
            cancelled.check()?;
            if let Some(reached) = paths.shortest(graph, &starts, start, bit) {
                tests.push(reached);
            }
        }
        Ok(BatchReach { tests, reached_seeds })
    };
    // One cheap search by names alone rules out the batches that cannot reach a seed, before the costly walks.
    let batches = batches_worth_following(&starts, &leads_to(links, seeds));
    let results: Vec<BatchReach> = batches.into_par_iter().map(follow_batch).collect::<Result<_>>()?;

    let mut tests = Vec::new();
    let mut unreached = BTreeSet::from_iter(seeds.iter().copied());
    for batch in results {
        tests.extend(batch.tests);
        for seed in &batch.reached_seeds {
            unreached.remove(seed);
        }
    }
    Ok(Reach { tests, unreached: unreached.into_iter().collect() })
}

/// The batches, with their numbers, in which any test starts at a node that leads to a seed by names alone.
fn batches_worth_following<'a>(starts: &'a Starts, leads_to_seed: &[bool]) -> Vec<(usize, &'a [Start])> {
    let by_list: Vec<bool> = starts.lists.iter().map(|list| list.iter().any(|&node| leads_to_seed[node])).collect();
    let may_reach = |start: &Start| {
        start.class.is_some_and(|class| leads_to_seed[class]) || start.lists().any(|list| by_list[list])
    };
    starts.by_test.chunks(BATCH_SIZE).enumerate().filter(|(_, batch)| batch.iter().any(may_reach)).collect()
}
