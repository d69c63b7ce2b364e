//! Which tests can run a piece of code, and by what path.
//!
//! Names alone would link nearly everything. So a member counts for a test only if that same test
//! also comes to name the member's type, or one derived from it: without that there is no object to
//! call it on. This is worked out for a thousand tests at a time, a bit for each.

use std::borrow::Cow;
use std::collections::{BTreeSet, VecDeque};
use std::sync::OnceLock;

use rayon::prelude::*;
use symbridge_cache::text::RelPath;

use super::confirm::UseId;
use super::test_cases::{TestCase, ambient};
use super::{Graph, How, Links, NodeId};

const WORDS: usize = 16;
const BATCH: usize = WORDS * 64;
const MAX_KEPT_BYTES: usize = 32 << 20;

/// What each batch of tests can run. No question changes that, so it is kept for as many as fit.
#[derive(Default)]
pub(super) struct KnownRuns(Vec<OnceLock<Vec<Tests>>>);

impl KnownRuns {
    pub(super) fn for_graph(graph: &Graph) -> Self {
        let fitting = MAX_KEPT_BYTES / (graph.nodes.len().max(1) * size_of::<Tests>());
        Self(vec![OnceLock::new(); graph.tests.len().div_ceil(BATCH).min(fitting)])
    }
}

pub(crate) struct Reach {
    /// In the order of [`Graph::tests`].
    pub(crate) tests: Vec<Reached>,
    /// The seeds that none can run.
    pub(crate) unreached: Vec<NodeId>,
}

/// A test that can run one of the seeds.
pub(crate) struct Reached {
    /// Its place in [`Graph::tests`].
    pub(crate) test: usize,
    /// A shortest way from what the test starts with to a seed, both included.
    pub(crate) path: Vec<NodeId>,
    /// Its links.
    pub(crate) uses: Vec<UseId>,
    /// How many steps of it go by a name in code.
    pub(crate) depth: usize,
}

/// `narrowed` stands in for the graph's own links.
pub(crate) fn tests_reaching(graph: &Graph, narrowed: Option<&Links>, seeds: &[NodeId]) -> Reach {
    let links = narrowed.unwrap_or(&graph.links);
    let (ambient, mut leads_there) = (ambient(graph), vec![false; graph.nodes.len()]);
    upstream(links, seeds).into_iter().for_each(|node| leads_there[node] = true);
    let starts: Vec<_> = graph.tests.iter().map(|test| starting_points(graph, test, &ambient)).enumerate().collect();
    let may_reach =
        |tests: &[(usize, Vec<NodeId>)]| tests.iter().flat_map(|(_, starts)| starts).any(|&node| leads_there[node]);
    let follow = |(batch, tests): (usize, &[(usize, Vec<NodeId>)])| {
        let runs = match graph.known_runs.0.get(batch).filter(|_| narrowed.is_none()) {
            Some(known) => Cow::Borrowed(known.get_or_init(|| spread(graph, links, tests))),
            None => Cow::Owned(spread(graph, links, tests)),
        };
        let trails = Trails::back_from(links, seeds, &runs);
        let reached =
            |(bit, (test, starts)): (usize, &(usize, Vec<NodeId>))| trails.shortest(links, *test, bit, starts);
        let run: Vec<NodeId> = seeds.iter().copied().filter(|&seed| runs[seed] != Tests::NONE).collect();
        (tests.iter().enumerate().filter_map(reached).collect::<Vec<_>>(), run)
    };
    let batches = starts.par_chunks(BATCH).enumerate().filter(|(_, tests)| may_reach(tests));
    let (tests, run): (Vec<_>, Vec<_>) = batches.map(follow).unzip();
    let mut unreached = BTreeSet::from_iter(seeds.iter().copied());
    run.iter().flatten().for_each(|seed| _ = unreached.remove(seed));
    Reach { tests: tests.into_iter().flatten().collect(), unreached: unreached.into_iter().collect() }
}

/// `seeds`, and then all that may lead to one by names alone, nearest first.
fn upstream(links: &Links, seeds: &[NodeId]) -> Vec<NodeId> {
    let (mut has_node, mut has_group) = (vec![false; links.uses.len()], vec![false; links.groups.len()]);
    let mut found: Vec<NodeId> =
        seeds.iter().copied().filter(|&it| !std::mem::replace(&mut has_node[it], true)).collect();
    let mut next = 0;
    while let Some(&node) = found.get(next) {
        for &group in links.groups_of(node).iter().filter(|&&it| !std::mem::replace(&mut has_group[it], true)) {
            let users = links.users_of_group(group).iter().map(|(user, _)| *user);
            found.extend(users.filter(|&user| !std::mem::replace(&mut has_node[user], true)));
        }
        next += 1;
    }
    found
}

fn starting_points(graph: &Graph, test: &TestCase, ambient: &[(NodeId, RelPath)]) -> Vec<NodeId> {
    let place = test.class.unwrap_or(test.node);
    let around = ambient.iter().filter(|(node, folder)| folder.holds(graph.path(place)) && graph.sees(place, *node));
    test.bodies.iter().copied().chain(test.class).chain(around.map(|(node, _)| *node)).collect()
}

/// By node, the tests that can run it.
fn spread(graph: &Graph, links: &Links, tests: &[(usize, Vec<NodeId>)]) -> Vec<Tests> {
    let mut gated = vec![Vec::new(); graph.nodes.len()];
    (0..graph.nodes.len()).for_each(|node| graph.nodes[node].gate.into_iter().for_each(|gate| gated[gate].push(node)));
    let mut runs = vec![Tests::NONE; graph.nodes.len()];
    // A test runs no code of a project that its own does not use.
    let mut in_sight = vec![Tests::NONE; graph.homes.projects.len()];
    for (bit, (test, starts)) in tests.iter().enumerate() {
        starts.iter().for_each(|&node| runs[node].set(bit));
        let home = graph.file_of(graph.tests[*test].class.unwrap_or(graph.tests[*test].node)).home;
        in_sight.iter_mut().zip(&graph.homes.runs[home]).filter(|(_, sees)| **sees).for_each(|(it, _)| it.set(bit));
    }
    let (mut names, mut uses) = (runs.clone(), vec![Tests::NONE; links.groups.len()]);
    let mut is_due: Vec<bool> = runs.iter().map(|it| *it != Tests::NONE).collect();
    let mut due: Vec<NodeId> = (0..runs.len()).filter(|&node| is_due[node]).collect();
    let mut is_group_due = vec![false; links.groups.len()];
    // In rounds, so that a group with many users is gone through once for all of them.
    while !due.is_empty() {
        let (mut groups, mut touched) = (Vec::new(), Vec::<NodeId>::new());
        for node in due.drain(..) {
            is_due[node] = false;
            for group in links.uses[node].iter().map(|it| it.group as usize) {
                if uses[group].add(runs[node]) && !std::mem::replace(&mut is_group_due[group], true) {
                    groups.push(group);
                }
            }
            touched.extend(&gated[node]);
        }
        for group in groups {
            is_group_due[group] = false;
            touched.extend(links.groups[group].iter().filter(|&&node| names[node].add(uses[group])));
        }
        for node in touched {
            let allowed = graph.nodes[node].gate.map_or(in_sight[graph.file_of(node).home], |gate| runs[gate]);
            if runs[node].add(names[node].and(allowed)) && !std::mem::replace(&mut is_due[node], true) {
                due.push(node);
            }
        }
    }
    runs
}

/// By node, for which tests it leads on to which node.
struct Trails(Vec<Vec<Step>>);

struct Step {
    tests: Tests,
    /// The node that it leads to, and by which of its uses.
    next: Option<(NodeId, usize)>,
    distance: usize,
}

impl Trails {
    fn back_from(links: &Links, seeds: &[NodeId], runs: &[Tests]) -> Self {
        let mut trails: Vec<Vec<Step>> = std::iter::repeat_with(Vec::new).take(runs.len()).collect();
        let (mut seen, mut seen_by_group) = (vec![Tests::NONE; runs.len()], vec![Tests::NONE; links.groups.len()]);
        let mut pending = VecDeque::new();
        for &seed in seeds.iter().filter(|&&seed| seen[seed].add(runs[seed])) {
            trails[seed].push(Step { tests: runs[seed], next: None, distance: 0 });
            pending.push_back((seed, runs[seed], 0));
        }
        while let Some((node, tests, distance)) = pending.pop_front() {
            for &group in links.groups_of(node) {
                let tests = tests.without(seen_by_group[group]);
                if !seen_by_group[group].add(tests) {
                    continue;
                }
                for &(user, at) in links.users_of_group(group) {
                    let tests = tests.and(runs[user]).without(seen[user]);
                    if seen[user].add(tests) {
                        let (next, distance) = (Some((node, at)), distance + 1);
                        trails[user].push(Step { tests, next, distance });
                        pending.push_back((user, tests, distance));
                    }
                }
            }
        }
        Self(trails)
    }

    fn shortest(&self, links: &Links, test: usize, bit: usize, starts: &[NodeId]) -> Option<Reached> {
        let step_at = |node: NodeId| self.0[node].iter().find(|step| step.tests.has(bit));
        let (start, _) = starts.iter().filter_map(|&it| Some((it, step_at(it)?.distance))).min_by_key(|(_, it)| *it)?;
        let (mut path, mut uses) = (vec![start], Vec::new());
        while let Some((node, (next, at))) = path.last().and_then(|&node| Some((node, step_at(node)?.next?))) {
            uses.push((node, at));
            path.push(next);
        }
        let depth = uses.iter().filter(|&&(node, at)| links.uses[node][at].how == How::Named).count();
        Some(Reached { test, path, uses, depth })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Tests([u64; WORDS]);

impl Tests {
    const NONE: Self = Self([0; WORDS]);

    fn set(&mut self, bit: usize) {
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    fn has(&self, bit: usize) -> bool {
        self.0[bit / 64] & (1 << (bit % 64)) != 0
    }

    fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }

    fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & !other.0[at]))
    }

    /// Whether that added any.
    fn add(&mut self, other: Self) -> bool {
        let before = *self;
        self.0 = std::array::from_fn(|at| before.0[at] | other.0[at]);
        *self != before
    }
}
