//! Finds what a change to one symbol would reach.

use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_dotnet::wiring::Link;
use symbridge_graph::confirm::deadline;
use symbridge_graph::neighbours::{Edge, confirm_edges};
use symbridge_graph::{Graph, NodeId, Overlay, locate};
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use crate::frameworks::wiring_of;
use crate::public_api::PublicApi;
use crate::testing::plan::Plan;
use crate::testing::{Basis, Request, select};

/// Everything that depends on one symbol.
pub struct Impact {
    pub graph: Arc<Graph>,
    /// Whether code outside the project can use it.
    pub is_public: bool,
    /// For a type, those that derive from it. For a member, those that it overrides or implements, and the reverse.
    pub relatives: Vec<NodeId>,
    pub wiring: Vec<Link>,
    /// One edge for each user, the most certain first.
    pub users: Vec<Edge>,
    /// The tests that can reach it.
    pub tests: Plan,
}

/// Finds what depends on `target`. A server that is ready confirms its users, but none is waited for.
pub async fn impact(query: &Query, target: Target) -> Result<Impact> {
    let symbol = target.clone();
    let mut impact = query.blocking(move |query| from_index(query, &symbol)).await?;

    let mut users = confirm_edges(query, &impact.graph, impact.users, deadline(query)).await?;
    // A user with several edges keeps its most certain one.
    users.sort_by_key(|edge| (edge.user, edge.certainty));
    users.dedup_by_key(|edge| edge.user);
    users.sort_by_key(|edge| edge.certainty);
    impact.users = users;

    impact.tests = select(query, Request::unlimited(Basis::Symbol(target), Overlay::default())).await?;
    Ok(impact)
}

/// The impact as names alone show it, without tests. This blocks.
fn from_index(query: &Query, target: &Target) -> Result<Impact> {
    let (graph, nodes) = locate(query, target)?;
    let (document, id) = &target.declarations[0];
    Ok(Impact {
        is_public: PublicApi::of(&document.outline).has(*id) && !graph.projects.is_test_code(&document.path),
        relatives: graph.relatives(nodes[0]),
        wiring: wiring_of(query, &graph, &nodes)?,
        users: graph.edges_into(&nodes, &query.cancelled)?,
        tests: Plan::default(),
        graph,
    })
}
