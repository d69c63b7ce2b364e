//! Finds what .NET frameworks do with the declarations of a graph.

use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_dotnet::wiring;
use symbridge_dotnet::wiring::Link;
use symbridge_graph::{Graph, NodeId};
use symbridge_workspace::Query;

/// The places that register, route to or configure any of `nodes`. This blocks.
pub(crate) fn wiring_of(query: &Query, graph: &Graph, nodes: &[NodeId]) -> Result<Vec<Link>> {
    // Wiring is read from the files on disk, so it says nothing about the graph of another commit.
    if !graph.language.projects.uses_msbuild || !graph.is_of_disk || nodes.is_empty() {
        return Ok(Vec::new());
    }
    let targets = nodes.iter().map(|&node| link_target(graph, node)).collect();
    Ok(wiring::whole(query)?.links_to(&targets))
}

/// What [`Link::target`] gives for a link to `node`: its name and, unless it is a type, its owner's name.
pub(crate) fn link_target(graph: &Graph, node: NodeId) -> (&str, Option<&str>) {
    let owner = if graph.kind(node).is_some_and(Kind::is_type) { None } else { graph.nodes[node].owner };
    (graph.name(node), owner.map(|owner| graph.name(owner)))
}
