//! Which tests can run a piece of code, and by what path.
//!
//! Names alone would link nearly everything. So a member counts for a test only if that same test
//! also comes to name the member's type, or one derived from it: without that there is no object to
//! call it on. This is worked out for a thousand tests at a time, a bit for each.

use std::borrow::Cow;
use std::collections::{BTreeSet, VecDeque};
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use tokio_util::sync::CancellationToken;

use crate::batch::{BATCH, TestTable, Tests};
use crate::confirm::UseId;
use crate::sets::sort_and_dedup;
use crate::starts::{Start, Starts};
use crate::{Graph, Links, NodeId, UseKind};

const MAX_KEPT_BYTES: usize = 32 << 20;

/// What each batch of tests can run. No question changes that, so it is kept for as many as fit.
#[derive(Default)]
pub(crate) struct KnownRuns(Vec<OnceLock<TestTable>>);

impl KnownRuns {
    pub(crate) fn for_graph(graph: &Graph) -> Self {
        let fitting = MAX_KEPT_BYTES / (graph.nodes.len().max(1) * size_of::<Tests>());
        Self(vec![OnceLock::new(); graph.tests.len().div_ceil(BATCH).min(fitting)])
    }
}

pub struct Reach {
    /// In the order of [`Graph::tests`].
    pub tests: Vec<Reached>,
    /// The seeds that none can run.
    pub unreached: Vec<NodeId>,
}

/// A test that can run one of the seeds.
pub struct Reached {
    /// Its place in [`Graph::tests`].
    pub test: usize,
    /// A shortest way from what the test starts with to a seed, both included.
    pub path: Vec<NodeId>,
    /// Its links.
    pub uses: Vec<UseId>,
    /// How many steps of it go by a name in code.
    pub depth: usize,
}

/// `narrowed` stands in for the graph's own links.
pub fn tests_reaching(
    graph: &Graph,
    narrowed: Option<&Links>,
    seeds: &[NodeId],
    cancelled: &CancellationToken,
) -> Result<Reach> {
    let walk = Walk::new(graph, narrowed.unwrap_or(&graph.links), cancelled);
    let leads_there = upstream(walk.links, seeds);
    let list_leads_there: Vec<bool> = walk.starts.lists.iter().map(|it| it.iter().any(|&it| leads_there[it])).collect();
    let may_reach =
        |test: &Start| test.class.is_some_and(|it| leads_there[it]) || test.lists().any(|it| list_leads_there[it]);
    let follow = |(number, batch): (usize, &[Start])| {
        let runs = match graph.known_runs.0.get(number) {
            Some(known) if narrowed.is_none() => Cow::Borrowed(walk.spread_once(batch, known)?),
            _ => Cow::Owned(walk.spread(batch)?),
        };
        let run: Vec<NodeId> = seeds.iter().copied().filter(|&seed| runs.get(seed) != Tests::NONE).collect();
        let mut trails = walk.back_from(&run, &runs)?;
        let mut reached = Vec::new();
        for (bit, test) in batch.iter().enumerate() {
            cancelled.check()?;
            reached.extend(trails.shortest(&walk, bit, test));
        }
        Ok((reached, run))
    };
    let batches = walk.starts.by_test.par_chunks(BATCH).enumerate().filter(|(_, batch)| batch.iter().any(may_reach));
    let (tests, run): (Vec<_>, Vec<_>) = batches.map(follow).collect::<Result<_>>()?;
    let mut unreached = BTreeSet::from_iter(seeds.iter().copied());
    run.iter().flatten().for_each(|seed| _ = unreached.remove(seed));
    Ok(Reach { tests: tests.into_iter().flatten().collect(), unreached: unreached.into_iter().collect() })
}

/// By node, whether it is one of `seeds` or may lead to one by names alone.
fn upstream(links: &Links, seeds: &[NodeId]) -> Vec<bool> {
    let mut has_node = vec![false; links.uses.len()];
    let mut has_part = vec![false; links.groups.part_count()];
    let mut has_group = vec![false; links.groups.set_count()];
    let mut pending = seeds.to_vec();
    while let Some(node) = pending.pop() {
        if std::mem::replace(&mut has_node[node], true) {
            continue;
        }
        let mut parts = links.parts_with(node).to_vec();
        parts.retain(|&part| !std::mem::replace(&mut has_part[part], true));
        for group in links.groups_with(&parts) {
            if !std::mem::replace(&mut has_group[group], true) {
                pending.extend(links.users_of_group(group).iter().map(|(user, _)| *user));
            }
        }
    }
    has_node
}

/// What all batches have in common.
struct Walk<'a> {
    graph: &'a Graph,
    links: &'a Links,
    starts: Starts,
    /// By node, those whose gate it is.
    gated: Vec<Vec<NodeId>>,
    cancelled: &'a CancellationToken,
}

impl<'a> Walk<'a> {
    fn new(graph: &'a Graph, links: &'a Links, cancelled: &'a CancellationToken) -> Self {
        let mut gated = vec![Vec::new(); graph.nodes.len()];
        for (id, node) in graph.nodes.iter().enumerate() {
            if let Some(gate) = node.required_type {
                gated[gate].push(id);
            }
        }
        Self { graph, links, starts: Starts::of(graph), gated, cancelled }
    }

    fn spread_once<'k>(&self, batch: &[Start], known: &'k OnceLock<TestTable>) -> Result<&'k TestTable> {
        if let Some(runs) = known.get() {
            return Ok(runs);
        }
        let runs = self.spread(batch)?;
        Ok(known.get_or_init(|| runs))
    }

    /// By node, the tests that can run it.
    fn spread(&self, batch: &[Start]) -> Result<TestTable> {
        let graph = self.graph;
        let sets = &self.links.groups;
        let in_sight = self.in_sight(batch);
        let (mut runs, mut due) = self.begin(batch);
        let mut names = runs.clone();
        let mut by_group = TestTable::new(sets.set_count());
        let mut by_part = TestTable::new(sets.part_count());
        // In rounds, so that a group with many users is gone through once for all of them.
        while !due.is_empty() {
            self.cancelled.check()?;
            let mut groups = Vec::new();
            let mut touched: Vec<NodeId> = Vec::new();
            sort_and_dedup(&mut due);
            for node in due.drain(..) {
                let used = self.links.uses[node].iter().map(|it| it.group());
                groups.extend(used.filter(|&group| by_group.add(group, runs.get(node))));
                touched.extend(&self.gated[node]);
            }
            let mut parts = Vec::new();
            sort_and_dedup(&mut groups);
            for group in groups {
                parts.extend(sets.parts_of(group).iter().filter(|&&part| by_part.add(part, by_group.get(group))));
            }
            sort_and_dedup(&mut parts);
            for part in parts {
                touched.extend(sets.part(part).iter().filter(|&&node| names.add(node, by_part.get(part))));
            }
            for node in touched {
                let allowed =
                    graph.nodes[node].required_type.map_or(in_sight[graph.file_of(node).home], |gate| runs.get(gate));
                if runs.add(node, names.get(node).and(allowed)) {
                    due.push(node);
                }
            }
        }
        Ok(runs)
    }

    /// By node, the tests that begin with it; and the nodes that have any.
    fn begin(&self, batch: &[Start]) -> (TestTable, Vec<NodeId>) {
        let mut runs = TestTable::new(self.graph.nodes.len());
        let mut nodes = Vec::new();
        let mut by_list = FxHashMap::default();
        for (bit, test) in batch.iter().enumerate() {
            nodes.extend(test.class.iter().filter(|&&node| runs.add(node, Tests::only(bit))));
            for list in test.lists() {
                by_list.entry(list).or_insert(Tests::NONE).add(Tests::only(bit));
            }
        }
        for (list, tests) in by_list {
            nodes.extend(self.starts.lists[list].iter().filter(|&&node| runs.add(node, tests)));
        }
        (runs, nodes)
    }

    /// By home, the tests that may run its code. A test runs none of a project that its own does not use.
    fn in_sight(&self, batch: &[Start]) -> Vec<Tests> {
        let graph = self.graph;
        let mut by_home = FxHashMap::default();
        for (bit, start) in batch.iter().enumerate() {
            let test = &graph.tests[start.test];
            let home = graph.file_of(test.class.unwrap_or(test.node)).home;
            by_home.entry(home).or_insert(Tests::NONE).add(Tests::only(bit));
        }
        let mut in_sight = vec![Tests::NONE; graph.homes.projects.len()];
        for (home, tests) in by_home {
            for other in (0..in_sight.len()).filter(|&other| graph.homes.runs[home][other]) {
                in_sight[other].add(tests);
            }
        }
        in_sight
    }

    fn back_from(&self, seeds: &[NodeId], runs: &TestTable) -> Result<Trails> {
        let links = self.links;
        let mut steps = FxHashMap::<NodeId, Vec<Step>>::default();
        let mut seen = TestTable::new(links.uses.len());
        let mut seen_by_part = TestTable::new(links.groups.part_count());
        let mut seen_by_group = TestTable::new(links.groups.set_count());
        let mut pending = VecDeque::new();
        for &seed in seeds.iter().filter(|&&seed| seen.add(seed, runs.get(seed))) {
            steps.entry(seed).or_default().push(Step { tests: runs.get(seed), next: None, distance: 0 });
            pending.push_back((seed, runs.get(seed), 0));
        }
        while let Some((node, tests, distance)) = pending.pop_front() {
            self.cancelled.check()?;
            let mut parts = links.parts_with(node).to_vec();
            parts.retain(|&part| seen_by_part.add(part, tests));
            for group in links.groups_with(&parts) {
                let tests = tests.without(seen_by_group.get(group));
                if !seen_by_group.add(group, tests) {
                    continue;
                }
                for &(user, at) in links.users_of_group(group) {
                    let tests = tests.and(runs.get(user)).without(seen.get(user));
                    if seen.add(user, tests) {
                        steps.entry(user).or_default().push(Step {
                            tests,
                            next: Some((node, at)),
                            distance: distance + 1,
                        });
                        pending.push_back((user, tests, distance + 1));
                    }
                }
            }
        }
        Ok(Trails { steps, nearest: FxHashMap::default() })
    }
}

struct Trails {
    /// By node, for which tests it leads on to which node.
    steps: FxHashMap<NodeId, Vec<Step>>,
    /// By place in [`Starts::lists`], for which tests which of its nodes is the nearest to a seed.
    nearest: FxHashMap<usize, Vec<(Tests, NodeId)>>,
}

struct Step {
    tests: Tests,
    /// The node that it leads to, and by which of its uses.
    next: Option<(NodeId, usize)>,
    distance: usize,
}

impl Trails {
    fn shortest(&mut self, walk: &Walk<'_>, bit: usize, start: &Start) -> Option<Reached> {
        let mut nearest_in = |list: usize| {
            let nearest = self.nearest.entry(list).or_insert_with(|| nearest_of(&self.steps, &walk.starts.lists[list]));
            nearest.iter().find(|(tests, _)| tests.has(bit)).map(|(_, node)| *node)
        };
        let body = nearest_in(start.bodies);
        let mut ambient: Vec<NodeId> = start.ambient.iter().filter_map(|&list| nearest_in(list)).collect();
        ambient.sort_unstable();
        // Of ways that are equally short, the first in this order is shown.
        let firsts = [walk.graph.tests[start.test].node].into_iter().chain(body).chain(start.class).chain(ambient);
        let step_at = |node: NodeId| self.steps.get(&node)?.iter().find(|step| step.tests.has(bit));
        let distances = firsts.filter_map(|it| Some((it, step_at(it)?.distance)));
        let (first, _) = distances.min_by_key(|(_, distance)| *distance)?;
        let mut path = vec![first];
        let mut uses = Vec::new();
        while let Some((node, (next, at))) = path.last().and_then(|&node| Some((node, step_at(node)?.next?))) {
            uses.push((node, at));
            path.push(next);
        }
        let depth = uses.iter().filter(|&&(node, at)| walk.links.uses[node][at].kind == UseKind::Named).count();
        Some(Reached { test: start.test, path, uses, depth })
    }
}

/// Nearest first. A node is left out unless it is the nearest for some test.
fn nearest_of(steps: &FxHashMap<NodeId, Vec<Step>>, nodes: &[NodeId]) -> Vec<(Tests, NodeId)> {
    let mut all = Vec::new();
    for &node in nodes {
        all.extend(steps.get(&node).into_iter().flatten().map(|step| (step, node)));
    }
    all.sort_by_key(|(step, _)| step.distance);
    let mut covered = Tests::NONE;
    all.into_iter().filter(|(step, _)| covered.add(step.tests)).map(|(step, node)| (step.tests, node)).collect()
}
