//! Lists what uses a declaration and what it uses, each with how sure that is.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_workspace::Query;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::confirm::{Confirmed, confirm};
use crate::ids::{NodeId, UseId};
pub use crate::likelihood::{Certainty, Edge};
use crate::likelihood::{Estimator, FEW_MEANINGS};
use crate::model::{Graph, TypeRelation, UseKind};
use crate::sets::{SetId, sort_and_dedup};

/// How many of a symbol's declarations stand for all of them.
const FEW_DECLARATIONS: usize = 8;

impl Graph {
    /// The edges into the `declarations` of one symbol, rated by names alone.
    ///
    /// A partial type may have thousands of declarations. Their ratings differ only by whether they are in the user's
    /// file, so only the first few overall, and the first few in the user's file, get an edge.
    pub fn edges_into(&self, declarations: &[NodeId], cancelled: &CancellationToken) -> Result<Vec<Edge>> {
        // For each group of targets, which of the declarations it has, in all files and in each one.
        let mut by_group = BTreeMap::<SetId, Vec<NodeId>>::new();
        let mut by_group_and_file = FxHashMap::<(SetId, usize), Vec<NodeId>>::default();
        for &used in declarations {
            cancelled.check()?;
            for group in self.links.groups_with(self.links.parts_with(self.named_as(used))) {
                by_group.entry(group).or_default().push(used);
                by_group_and_file.entry((group, self.nodes[used].file)).or_default().push(used);
            }
        }

        let mut estimator = Estimator::new(self);
        let mut edges = Vec::new();
        for (group, in_any_file) in by_group {
            for &id in self.links.users_of_group(group) {
                let (user, _) = id;
                edges.extend(first_few(&in_any_file).filter_map(|used| estimator.edge_into(id, used)));
                // A declaration in the user's own file can rate higher, and may not be among the first few.
                if in_any_file.len() > FEW_DECLARATIONS
                    && let Some(in_file) = by_group_and_file.get(&(group, self.nodes[user].file))
                {
                    edges.extend(first_few(in_file).filter_map(|used| estimator.edge_into(id, used)));
                }
            }
        }
        Ok(edges)
    }

    /// The edges out of the `declarations` of one symbol, rated by names alone, in the order of the text.
    pub fn edges_out_of(&self, declarations: &[NodeId], cancelled: &CancellationToken) -> Result<Vec<Edge>> {
        let mut estimator = Estimator::new(self);
        let mut edges = Vec::new();
        for (number, &user) in declarations.iter().enumerate() {
            for (position, link) in self.links.uses[user].iter().enumerate() {
                cancelled.check()?;
                // The name in each `partial class Cart` is a use of all the parts. Only that of the first part is kept.
                let repeats_first_part = || number > 0 && self.links.groups.contains(link.group(), user);
                if link.kind != UseKind::Named || repeats_first_part() {
                    continue;
                }
                for &used in self.links.targets(link).iter() {
                    let is_user_or_its_owner = self.self_and_owners(user).any(|outer| outer == used);
                    if !is_user_or_its_owner && let Some(edge) = estimator.edge((user, position), used) {
                        edges.push(edge);
                    }
                }
            }
        }
        Ok(edges)
    }

    /// Drops the `edges` that are only guesses.
    ///
    /// `declarations` are those whose edges were listed. An edge that is merely possible is always a guess, and a
    /// likely edge into them never is. A likely edge out of them is a guess if it goes from ordinary code into a test,
    /// which such code does not call, or to one of many namesakes outside the user's own type. The namesakes are
    /// counted among `edges`, so it must hold all the edges of each use that a server has not ruled out.
    pub fn drop_guesses(&self, declarations: &FxHashSet<NodeId>, edges: &mut Vec<Edge>) {
        let mut target_counts = FxHashMap::<UseId, usize>::default();
        for edge in edges.iter() {
            *target_counts.entry(edge.id).or_default() += 1;
        }
        let tests: FxHashSet<NodeId> = self.tests.iter().map(|test| test.node).collect();
        let is_test_code = |node| tests.contains(&node) || self.projects.is_test_code(self.path(node));
        edges.retain(|edge| match edge.certainty {
            Certainty::Confirmed => true,
            Certainty::Likely if !declarations.contains(&edge.user) => true,
            Certainty::Likely if is_test_code(edge.used) && !is_test_code(edge.user) => false,
            Certainty::Likely => target_counts[&edge.id] <= FEW_MEANINGS || self.stays_in_type(edge),
            Certainty::Possible => false,
        });
    }

    /// For a type, all the types that derive from it. For a member, the members that it implements or overrides, and
    /// those that implement or override it.
    pub fn relatives(&self, node: NodeId) -> Vec<NodeId> {
        if self.has_members(node) {
            return self.hierarchy.list(TypeRelation::ProperDescendants, node).into_owned();
        }
        let mut found: Vec<NodeId> = self.counterparts(TypeRelation::Ancestors, node).collect();
        found.extend(self.counterparts(TypeRelation::Descendants, node));
        sort_and_dedup(&mut found);
        found
    }

    /// Whether `edge` leads to a member of a type that its user is in. Names are compared, as a type can have parts.
    fn stays_in_type(&self, edge: &Edge) -> bool {
        let Some(owner) = self.nodes[edge.used].owner else { return false };
        self.self_and_owners(edge.user).skip(1).any(|outer| self.name(outer) == self.name(owner))
    }
}

/// Lets a server that is ready confirm `edges` or rule them out. Returns one edge for each pair of nodes that is left,
/// with the surest first.
pub async fn confirm_edges(
    query: &Query,
    graph: &Arc<Graph>,
    mut edges: Vec<Edge>,
    deadline: Instant,
) -> Result<Vec<Edge>> {
    // Time may run out, so the likeliest are asked about first.
    edges.sort_by_key(|edge| edge.certainty);
    let mut asked = FxHashSet::default();
    let ids = edges.iter().map(|edge| edge.id).filter(|&id| asked.insert(id)).collect();
    let answers = confirm(query, graph, ids, deadline).await?;
    apply_answers(graph, &answers, &mut edges);
    Ok(edges)
}

/// Rates `edges` again by a server's `answers`, and keeps the surest edge for each pair of nodes.
pub(crate) fn apply_answers(graph: &Graph, answers: &Confirmed, edges: &mut Vec<Edge>) {
    edges.retain_mut(|edge| {
        let Some(certainty) = edge.certainty_after(graph, answers) else { return false };
        edge.certainty = certainty;
        true
    });
    edges.sort_by_key(|edge| edge.certainty);
    let mut seen = FxHashSet::default();
    edges.retain(|edge| seen.insert((edge.user, edge.used)));
}

fn first_few(declarations: &[NodeId]) -> impl Iterator<Item = NodeId> {
    declarations.iter().copied().take(FEW_DECLARATIONS)
}
