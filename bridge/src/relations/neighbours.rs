//! What uses a declaration and what it uses, each with how sure that is.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::words::{Word, pieces};

use super::confirm::{UseId, confirm};
use super::test_cases::is_among_tests;
use super::{Graph, How, NodeId};
use crate::error::Result;
use crate::navigate::Query;

/// A name with more meanings than this says little about which is meant.
const FEW_MEANINGS: usize = 3;
/// A single word that is shorter is often a library's name too.
const LONG_NAME: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    /// By a language server.
    Confirmed,
    /// By a name that is rare, or whose type the file names too.
    Likely,
    Possible,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) user: NodeId,
    pub(crate) used: NodeId,
    pub(crate) certainty: Certainty,
    id: UseId,
}

impl Graph {
    /// By names alone. What has no name, as a constructor, is used by whatever uses its type.
    pub(crate) fn edges_into(&self, nodes: &[NodeId]) -> Vec<Edge> {
        let mut judge = Odds { graph: self, words: FxHashMap::default() };
        let mut edges = Vec::new();
        for &used in nodes {
            let named = self.named_as(used);
            let outside = self.links.users(named).filter(|&(user, _)| !self.outwards(user).any(|it| it == named));
            edges.extend(outside.filter_map(|id| Some(Edge { used, ..judge.edge(id, named)? })));
        }
        edges
    }

    /// By names alone, in the order of the text.
    pub(crate) fn edges_out_of(&self, user: NodeId) -> Vec<Edge> {
        let mut judge = Odds { graph: self, words: FxHashMap::default() };
        let uses = self.links.uses[user].iter().enumerate().filter(|(_, it)| it.how == How::Named);
        let all = uses.flat_map(|(at, it)| self.links.targets(it).iter().map(move |&used| ((user, at), used)));
        all.filter(|&(_, used)| !self.outwards(user).any(|it| it == used))
            .filter_map(|(id, used)| judge.edge(id, used))
            .collect()
    }

    /// Drops what `user` uses only by a guess: one of many namesakes outside its own type, or a test's code.
    pub(crate) fn drop_guesses(&self, user: NodeId, edges: &mut Vec<Edge>) {
        let mut meanings = FxHashMap::<UseId, usize>::default();
        edges.iter().for_each(|edge| *meanings.entry(edge.id).or_default() += 1);
        let tests: FxHashSet<NodeId> = self.tests.iter().map(|test| test.node).collect();
        let is_of_tests = |node| tests.contains(&node) || is_among_tests(&self.projects, self.path(node));
        let around: Vec<&str> = self.outwards(user).skip(1).map(|it| self.name(it)).collect();
        let is_own = |used: NodeId| self.nodes[used].owner.is_some_and(|it| around.contains(&self.name(it)));
        edges.retain(|edge| match edge.certainty {
            Certainty::Confirmed => true,
            Certainty::Likely if edge.user != user => true,
            Certainty::Likely if is_of_tests(edge.used) && !is_of_tests(user) => false,
            Certainty::Likely => meanings[&edge.id] <= FEW_MEANINGS || is_own(edge.used),
            Certainty::Possible => false,
        });
    }

    fn named_as(&self, node: NodeId) -> NodeId {
        self.nodes[node].owner.filter(|_| self.unit(node).names.is_empty()).unwrap_or(node)
    }

    /// What implements, overrides or derives from `node`, and for a member what it implements or overrides.
    pub(crate) fn relatives(&self, node: NodeId) -> Vec<NodeId> {
        let owner = self.nodes[node].owner.unwrap_or(node);
        let is_in_line = |&other: &NodeId| {
            let types = [self.hierarchy.ancestors(owner), self.hierarchy.descendants(owner)];
            self.nodes[other].owner.is_some_and(|it| types.iter().any(|types| types.contains(&it)))
        };
        match self.kind(node).is_some_and(Kind::has_members) {
            true => {
                let is_derived = |it: &NodeId| !self.hierarchy.ancestors(node).contains(it);
                self.hierarchy.descendants(node).iter().copied().filter(is_derived).collect()
            }
            false => self.counterparts(node).filter(is_in_line).collect(),
        }
    }
}

/// Lets a ready server confirm edges or take them away. Each pair is left once, the surest first.
pub(crate) async fn settle(
    query: &Query,
    graph: &Arc<Graph>,
    mut edges: Vec<Edge>,
    deadline: tokio::time::Instant,
) -> Result<Vec<Edge>> {
    edges.sort_by_key(|edge| edge.certainty);
    let mut asked = FxHashSet::default();
    let ids = edges.iter().map(|edge| edge.id).filter(|&id| asked.insert(id)).collect();
    let answers = confirm(query, graph, ids, deadline).await?.0;
    edges.retain_mut(|edge| match answers.get(&edge.id) {
        Some(meant) if meant.contains(&graph.named_as(edge.used)) => {
            // That a type is used does not show that its constructor or operator is.
            edge.certainty = if graph.named_as(edge.used) == edge.used { Certainty::Confirmed } else { edge.certainty };
            true
        }
        // Elsewhere a server guesses at types, so its no is not sure.
        Some(_) => !graph.habits.is_nominal,
        None => true,
    });
    edges.sort_by_key(|edge| edge.certainty);
    let mut seen = FxHashSet::default();
    edges.retain(|edge| seen.insert((edge.user, edge.used)));
    Ok(edges)
}

struct Odds<'a> {
    graph: &'a Graph,
    /// By file, all that it declares or names.
    words: FxHashMap<usize, FxHashSet<Word>>,
}

impl Odds<'_> {
    fn edge(&mut self, id @ (user, at): UseId, used: NodeId) -> Option<Edge> {
        let (graph, link) = (self.graph, &self.graph.links.uses[user][at]);
        let is_rare = graph.links.targets(link).len() <= FEW_MEANINGS;
        let is_telling = pieces(graph.name(used)).nth(1).is_some() || graph.name(used).len() >= LONG_NAME;
        let owner = graph.nodes[used].owner.filter(|&it| graph.kind(it) != Some(Kind::Module));
        let is_likely = match (link.how, owner) {
            (How::Named, Some(owner)) if !graph.unit(used).is_extension_method => {
                is_rare && is_telling || self.names_kin_of(user, owner)
            }
            (How::Named, _) => is_rare || graph.nodes[user].file == graph.nodes[used].file,
            (How::Spelt, _) if is_telling || !graph.facts(user).file.grammar.can_parse() => false,
            _ => return None,
        };
        Some(Edge { user, used, id, certainty: if is_likely { Certainty::Likely } else { Certainty::Possible } })
    }

    fn names_kin_of(&mut self, user: NodeId, owner: NodeId) -> bool {
        let graph = self.graph;
        let words = self.words.entry(graph.nodes[user].file).or_insert_with(|| {
            let units = graph.facts(user).units.iter();
            units.flat_map(|it| it.mentions.iter().map(|(it, _)| it.name).chain(it.names.iter().copied())).collect()
        });
        let mut kin = graph.hierarchy.ancestors(owner).iter().chain(graph.hierarchy.descendants(owner));
        kin.any(|&it| words.contains(&Word::of(graph.name(it))))
    }
}
