//! What a change to one symbol would reach.

use std::sync::Arc;

use symbridge_cache::text::RelPath;

use super::api::is_public;
use crate::error::Result;
use crate::navigate::Query;
use crate::navigate::resolve::Target;
use crate::relations::confirm::deadline;
use crate::relations::neighbours::{Edge, settle};
use crate::relations::test_cases::is_among_tests;
use crate::relations::{Graph, NodeId, View, locate};
use crate::testing::plan::Plan;
use crate::testing::{Basis, Request, select};
use crate::wiring::{self, Link};

pub(crate) struct Impact {
    pub(crate) graph: Arc<Graph>,
    pub(crate) is_public: bool,
    pub(crate) relatives: Vec<NodeId>,
    pub(crate) wiring: Vec<Link>,
    /// One for each user.
    pub(crate) users: Vec<Edge>,
    pub(crate) tests: Plan,
}

pub(crate) async fn impact(query: &Query, target: Target) -> Result<Impact> {
    let own = target.clone();
    let by_name = move |query: &Query| {
        let ((graph, nodes), (document, id)) = (locate(query, &own)?, &own.declarations[0]);
        Ok(Impact {
            is_public: is_public(&document.outline, *id) && !is_among_tests(&graph.projects, &document.path),
            relatives: graph.relatives(nodes[0]),
            wiring: wiring_of(query, &graph, &nodes)?,
            users: graph.edges_into(&nodes),
            tests: Plan::default(),
            graph,
        })
    };
    let mut impact = query.blocking(by_name).await?;
    let mut users = settle(query, &impact.graph, impact.users, deadline(query)).await?;
    users.sort_by_key(|edge| (edge.user, edge.certainty));
    users.dedup_by_key(|edge| edge.user);
    users.sort_by_key(|edge| edge.certainty);
    let (basis, view) = (Basis::Symbol(target), View::default());
    impact.tests = select(query, Request { basis, view, within: RelPath::root(), max_depth: usize::MAX }).await?;
    Ok(Impact { users, ..impact })
}

/// What frameworks do with `nodes`. Blocks.
pub(super) fn wiring_of(query: &Query, graph: &Graph, nodes: &[NodeId]) -> Result<Vec<Link>> {
    if !graph.habits.is_csharp() || !graph.is_of_disk || nodes.is_empty() {
        return Ok(Vec::new());
    }
    let all = wiring::links(query)?;
    let mut own: Vec<Link> = nodes.iter().flat_map(|&node| links_to(&all, graph, node)).cloned().collect();
    own.sort_by(|a, b| (&a.path, a.line, &a.text).cmp(&(&b.path, b.line, &b.text)));
    own.dedup_by(|a, b| (&a.path, a.line, &a.text) == (&b.path, b.line, &b.text));
    Ok(own)
}

/// `all` is sorted by name.
pub(super) fn links_to<'a>(all: &'a [Link], graph: &'a Graph, node: NodeId) -> impl Iterator<Item = &'a Link> {
    let (name, is_type) = (graph.name(node), graph.kind(node).is_some_and(|it| it.is_type()));
    let owner = graph.nodes[node].owner.filter(|_| !is_type).map(|it| graph.name(it));
    let named = all[all.partition_point(|it| *it.name < *name)..].iter().take_while(move |it| it.name == name);
    named.filter(move |it| it.owner.as_deref() == owner)
}
