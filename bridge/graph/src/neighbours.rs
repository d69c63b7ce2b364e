//! What uses a declaration and what it uses, each with how sure that is.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_workspace::Query;
use tokio_util::sync::CancellationToken;

use crate::confirm::{Confirmed, UseId, confirm};
use crate::odds::{FEW_MEANINGS, Odds};
use crate::sets::{SetId, sort_and_dedup};
use crate::{Graph, NodeId, TypeRelation, UseKind};

const FEW_DECLARATIONS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// By a language server.
    Confirmed,
    /// By a name that is rare, or whose type the file names too.
    Likely,
    Possible,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub user: NodeId,
    pub used: NodeId,
    pub certainty: Certainty,
    pub(crate) id: UseId,
}

impl Edge {
    /// How sure it is after a server's answers. `None` if they rule it out.
    pub(crate) fn after(&self, graph: &Graph, answers: &Confirmed) -> Option<Certainty> {
        let named = graph.named_as(self.used);
        let Some(meant) = answers.0.get(&self.id) else { return Some(self.certainty) };
        if meant.binary_search(&named).is_err() {
            // Elsewhere a server guesses at types, so its no is not sure.
            return if graph.rules().has_nominal_types { None } else { Some(self.certainty) };
        }
        // That a type is used does not show that its constructor or operator is.
        Some(if named == self.used { Certainty::Confirmed } else { self.certainty })
    }
}

impl Graph {
    /// By names alone, into the declarations of one symbol. It may have thousands, which differ to a
    /// user only by being in its file or not, so a few of each sort stand for the rest.
    pub fn edges_into(&self, declarations: &[NodeId], cancelled: &CancellationToken) -> Result<Vec<Edge>> {
        let mut by_group = BTreeMap::<SetId, Vec<NodeId>>::new();
        let mut by_group_and_file = FxHashMap::<(SetId, usize), Vec<NodeId>>::default();
        for &used in declarations {
            cancelled.check()?;
            for group in self.links.groups_with(self.links.parts_with(self.named_as(used))) {
                by_group.entry(group).or_default().push(used);
                by_group_and_file.entry((group, self.nodes[used].file)).or_default().push(used);
            }
        }
        let mut odds = Odds::new(self);
        let mut edges = Vec::new();
        for (group, anywhere) in by_group {
            for &id in self.links.users_of_group(group) {
                edges.extend(anywhere.iter().take(FEW_DECLARATIONS).filter_map(|&used| odds.edge_into(id, used)));
                if anywhere.len() > FEW_DECLARATIONS {
                    let in_file = by_group_and_file.get(&(group, self.nodes[id.0].file)).into_iter().flatten();
                    edges.extend(in_file.take(FEW_DECLARATIONS).filter_map(|&used| odds.edge_into(id, used)));
                }
            }
        }
        Ok(edges)
    }

    /// By names alone, out of the declarations of one symbol, in the order of the text.
    pub fn edges_out_of(&self, declarations: &[NodeId], cancelled: &CancellationToken) -> Result<Vec<Edge>> {
        let mut odds = Odds::new(self);
        let mut edges = Vec::new();
        for (number, &user) in declarations.iter().enumerate() {
            for (at, link) in self.links.uses[user].iter().enumerate().filter(|(_, it)| it.kind == UseKind::Named) {
                cancelled.check()?;
                // Each part of a type names all the parts, which the first has shown already.
                if number > 0 && self.links.groups.contains(link.group(), user) {
                    continue;
                }
                let targets = self.links.targets(link);
                let outside = targets.iter().filter(|&&used| !self.self_and_owners(user).any(|it| it == used));
                edges.extend(outside.filter_map(|&used| odds.edge((user, at), used)));
            }
        }
        Ok(edges)
    }

    /// Drops what a symbol uses only by a guess: one of many namesakes outside its own type, or a test's code.
    pub fn drop_guesses(&self, declarations: &FxHashSet<NodeId>, edges: &mut Vec<Edge>) {
        let mut meanings = FxHashMap::<UseId, usize>::default();
        edges.iter().for_each(|edge| *meanings.entry(edge.id).or_default() += 1);
        let tests: FxHashSet<NodeId> = self.tests.iter().map(|test| test.node).collect();
        let is_of_tests = |node| tests.contains(&node) || self.projects.is_test_code(self.path(node));
        let is_own = |edge: &Edge| {
            let owner = self.nodes[edge.used].owner.map(|it| self.name(it));
            self.self_and_owners(edge.user).skip(1).any(|it| Some(self.name(it)) == owner)
        };
        edges.retain(|edge| match edge.certainty {
            Certainty::Confirmed => true,
            Certainty::Likely if !declarations.contains(&edge.user) => true,
            Certainty::Likely if is_of_tests(edge.used) && !is_of_tests(edge.user) => false,
            Certainty::Likely => meanings[&edge.id] <= FEW_MEANINGS || is_own(edge),
            Certainty::Possible => false,
        });
    }

    /// What has no name, as a constructor, is used by whatever uses its type.
    pub(crate) fn named_as(&self, node: NodeId) -> NodeId {
        self.nodes[node].owner.filter(|_| self.node_facts(node).names.is_empty()).unwrap_or(node)
    }

    /// What implements, overrides or derives from `node`, and for a member what it implements or overrides.
    pub fn relatives(&self, node: NodeId) -> Vec<NodeId> {
        if self.kind(node).is_some_and(Kind::has_members) {
            return self.hierarchy.list(TypeRelation::ProperDescendants, node).into_owned();
        }
        let mut found = self
            .counterparts(TypeRelation::Ancestors, node)
            .chain(self.counterparts(TypeRelation::Descendants, node))
            .collect();
        sort_and_dedup(&mut found);
        found
    }
}

/// Lets a ready server confirm edges or take them away. Each pair is left once, the surest first.
pub async fn confirm_edges(
    query: &Query,
    graph: &Arc<Graph>,
    mut edges: Vec<Edge>,
    deadline: tokio::time::Instant,
) -> Result<Vec<Edge>> {
    edges.sort_by_key(|edge| edge.certainty);
    let mut asked = FxHashSet::default();
    let ids = edges.iter().map(|edge| edge.id).filter(|&id| asked.insert(id)).collect();
    apply(graph, &confirm(query, graph, ids, deadline).await?, &mut edges);
    Ok(edges)
}

pub(crate) fn apply(graph: &Graph, answers: &Confirmed, edges: &mut Vec<Edge>) {
    *edges = edges.iter().filter_map(|edge| Some(Edge { certainty: edge.after(graph, answers)?, ..*edge })).collect();
    edges.sort_by_key(|edge| edge.certainty);
    let mut seen = FxHashSet::default();
    edges.retain(|edge| seen.insert((edge.user, edge.used)));
}
