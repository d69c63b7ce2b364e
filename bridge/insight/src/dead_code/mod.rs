//! Finds the declarations that nothing can use.
//!
//! `keeping` finds each declaration that has a reason to stay although no code may name it. `liveness` follows
//! the uses from those. What is not reached is dead, so any doubt keeps a declaration and all that it uses.

mod configurations;
mod dotnet;
mod keeping;
mod liveness;
mod names;
mod reason;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_graph::confirm::Confirmed;
use symbridge_graph::{Graph, Links, NodeId, PartId, SetId, UseKind};
use symbridge_workspace::Query;

pub use configurations::bound_in_every_build;
use liveness::Liveness;
pub use reason::{KeepReason, PossibleUse, Unresolved};

/// A declaration that no live code names.
pub struct Unused {
    pub node: NodeId,
    /// Why it may be needed all the same. It is `None` if it is dead.
    pub keep_reason: Option<KeepReason>,
    /// A dead declaration that uses it, and so has to be deleted with it.
    pub dead_user: Option<NodeId>,
}

/// The unused declarations of `graph`, in the order of the files. A type stands for its members. This blocks.
///
/// A use that is `confirmed` keeps only what the compiler has bound it to.
pub fn unused(query: &Query, graph: &Arc<Graph>, confirmed: &Confirmed) -> Result<Vec<Unused>> {
    let narrowed = confirmed.narrow(&graph.links);
    let links = narrowed.as_ref().unwrap_or(&graph.links);
    let reasons = keeping::reasons(query, graph)?;
    let liveness = Liveness::of(graph, links, &reasons, &query.cancelled)?;
    // A live declaration is listed too if no code names it, and it is only kept because it may be needed.
    let is_doubtful =
        |node: NodeId| !liveness.is_named[node] && reasons[node].is_some_and(|reason| reason != KeepReason::Runs);

    let mut dead_code = DeadCode { graph, links, liveness: &liveness, users_by_part: FxHashMap::default() };
    let mut found = Vec::new();
    for (node, &keep_reason) in reasons.iter().enumerate() {
        query.cancelled.check()?;
        if liveness.is_live[node] {
            // A type stands for its members, so a member is left out if a type around it is listed.
            if is_doubtful(node) && !graph.self_and_owners(node).skip(1).any(is_doubtful) {
                found.push(Unused { node, keep_reason, dead_user: None });
            }
        } else if dead_code.outermost_around(node) == Some(node) {
            found.push(Unused { node, keep_reason: None, dead_user: dead_code.first_user_of(node) });
        }
    }
    Ok(found)
}

/// Relates the dead declarations to each other.
///
/// A *group* is the set of declarations that one use of a name could mean. Groups are made of shared *parts*.
struct DeadCode<'a> {
    graph: &'a Graph,
    links: &'a Links,
    liveness: &'a Liveness,
    /// What [`DeadCode::first_two_users`] gave for each part. Thousands of declarations may share a part.
    users_by_part: FxHashMap<PartId, Vec<(SetId, NodeId)>>,
}

impl DeadCode<'_> {
    /// The outermost dead declaration whose text holds `node`. That may be `node` itself.
    fn outermost_around(&self, node: NodeId) -> Option<NodeId> {
        let dead_owners = self.graph.self_and_owners(node).filter(|&outer| !self.liveness.is_live[outer]);
        dead_owners.filter(|&outer| self.is_written_inside(node, outer)).last()
    }

    /// Whether the text of `outer` holds that of `node`. A member can be written outside its type, as a Go method is.
    fn is_written_inside(&self, node: NodeId, outer: NodeId) -> bool {
        let graph = self.graph;
        let (Some(inner_symbol), Some(outer_symbol)) = (graph.symbol(node), graph.symbol(outer)) else { return false };
        graph.nodes[node].file == graph.nodes[outer].file && outer_symbol.extent.covers(inner_symbol.extent)
    }

    /// The first other dead declaration that uses `node`.
    fn first_user_of(&mut self, node: NodeId) -> Option<NodeId> {
        let mut users = Vec::new();
        for &part in self.links.parts_with(node) {
            if !self.users_by_part.contains_key(&part) {
                self.users_by_part.insert(part, self.first_two_users(part));
            }
            users.extend(self.users_by_part[&part].iter().copied().find(|&(_, user)| user != node));
        }
        // Groups are numbered in the order in which the files first need them, which gives "first" its meaning.
        users.into_iter().min_by_key(|&(group, _)| group).map(|(_, user)| user)
    }

    /// The first two dead declarations that use the nodes of `part`, each with the group through which it does.
    /// Two are needed, since one may be the very node that is asked about.
    fn first_two_users(&self, part: PartId) -> Vec<(SetId, NodeId)> {
        let links = self.links;
        let mut found = Vec::new();
        for group in links.groups_with(&[part]) {
            for &(user, position) in links.users_of_group(group) {
                if links.uses[user][position].kind == UseKind::Named
                    && let Some(dead) = self.outermost_around(user)
                    && found.iter().all(|&(_, known)| known != dead)
                {
                    found.push((group, dead));
                }
                if found.len() == 2 {
                    return found;
                }
            }
        }
        found
    }
}
