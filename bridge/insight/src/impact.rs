//! What a change to one symbol would reach.

use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::wiring;
use symbridge_dotnet::wiring::Link;
use symbridge_graph::confirm::deadline;
use symbridge_graph::neighbours::{Edge, confirm_edges};
use symbridge_graph::{Graph, NodeId, Overlay, locate};
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use crate::diff::api::Surface;
use crate::testing::plan::Plan;
use crate::testing::{Basis, Request, select};

pub struct Impact {
    pub graph: Arc<Graph>,
    pub is_public: bool,
    pub relatives: Vec<NodeId>,
    pub wiring: Vec<Link>,
    /// One for each user.
    pub users: Vec<Edge>,
    pub tests: Plan,
}

pub async fn impact(query: &Query, target: Target) -> Result<Impact> {
    let own = target.clone();
    let by_name = move |query: &Query| {
        let ((graph, nodes), (document, id)) = (locate(query, &own)?, &own.declarations[0]);
        Ok(Impact {
            is_public: Surface::of(&document.outline).has(*id) && !graph.projects.is_test_code(&document.path),
            relatives: graph.relatives(nodes[0]),
            wiring: wiring_of(query, &graph, &nodes)?,
            users: graph.edges_into(&nodes, &query.cancelled)?,
            tests: Plan::default(),
            graph,
        })
    };
    let mut impact = query.blocking(by_name).await?;
    let mut users = confirm_edges(query, &impact.graph, impact.users, deadline(query)).await?;
    users.sort_by_key(|edge| (edge.user, edge.certainty));
    users.dedup_by_key(|edge| edge.user);
    users.sort_by_key(|edge| edge.certainty);
    let (basis, view) = (Basis::Symbol(target), Overlay::default());
    impact.tests = select(query, Request { basis, view, within: RelPath::root(), max_depth: usize::MAX }).await?;
    Ok(Impact { users, ..impact })
}

/// What frameworks do with `nodes`. Blocks.
pub(crate) fn wiring_of(query: &Query, graph: &Graph, nodes: &[NodeId]) -> Result<Vec<Link>> {
    if graph.language.name != "csharp" || !graph.is_of_disk || nodes.is_empty() {
        return Ok(Vec::new());
    }
    let targets = nodes.iter().map(|&node| linked_name(graph, node)).collect();
    Ok(wiring::whole(query)?.links_to(&targets))
}

/// What a [`Link`] to `node` has as its target.
pub(crate) fn linked_name(graph: &Graph, node: NodeId) -> (&str, Option<&str>) {
    let is_type = graph.kind(node).is_some_and(|it| it.is_type());
    let owner = if is_type { None } else { graph.nodes[node].owner };
    (graph.name(node), owner.map(|it| graph.name(it)))
}
