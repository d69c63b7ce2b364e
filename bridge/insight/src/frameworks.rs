//! Finds what .NET frameworks do with the declarations of a graph.

use rustc_hash::FxHashSet;
use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::wiring;
use symbridge_dotnet::wiring::{Link, WiredCall};
use symbridge_graph::{Graph, NodeId};
use symbridge_workspace::Query;

/// The places that register, route to or configure any of `nodes`. This blocks.
pub(crate) fn wiring_of(query: &Query, graph: &Graph, nodes: &[NodeId]) -> Result<Vec<Link>> {
    if !has_wiring(graph) || nodes.is_empty() {
        return Ok(Vec::new());
    }
    let targets = nodes.iter().map(|&node| link_target(graph, node)).collect();
    Ok(wiring::whole(query)?.links_to(&targets))
}

/// The calls through a framework that lead from or to any of `nodes`, each as its caller and its callee. This blocks.
pub(crate) fn wired_calls(query: &Query, graph: &Graph, nodes: &[NodeId]) -> Result<Vec<(NodeId, NodeId)>> {
    let may_pass_messages = |&node: &NodeId| {
        let source = query.workspace.index.read_source(graph.path(node)).ok()?;
        Some(wiring::may_pass_messages(source.text().get(graph.symbol(node)?.extent.range())?))
    };
    if !has_wiring(graph) || !nodes.iter().any(|node| may_pass_messages(node) == Some(true)) {
        return Ok(Vec::new());
    }

    let paths: FxHashSet<&RelPath> = nodes.iter().map(|&node| graph.path(node)).collect();
    let mut calls = Vec::new();
    for WiredCall { from, to } in &wiring::whole(query)?.calls {
        if (paths.contains(&from.0) || paths.contains(&to.0))
            && let Some(caller) = node_at(query, graph, from)
            && let Some(callee) = node_at(query, graph, to)
            && (nodes.contains(&caller) || nodes.contains(&callee))
        {
            calls.push((caller, callee));
        }
    }
    Ok(calls)
}

/// Wiring is read from the files on disk, so it says nothing about the graph of another commit.
fn has_wiring(graph: &Graph) -> bool {
    graph.language.projects.uses_msbuild && graph.is_of_disk
}

/// The innermost declaration that holds a line.
fn node_at(query: &Query, graph: &Graph, (path, line): &(RelPath, u32)) -> Option<NodeId> {
    let document = query.workspace.read(path).ok()?;
    let id = document.outline.symbols.iter().rposition(|symbol| (symbol.lines.0..=symbol.lines.1).contains(line))?;
    graph.node_of(&document, id)
}

/// What [`Link::target`] gives for a link to `node`: its name and, unless it is a type, its owner's name.
pub(crate) fn link_target(graph: &Graph, node: NodeId) -> (&str, Option<&str>) {
    let owner = if graph.kind(node).is_some_and(Kind::is_type) { None } else { graph.nodes[node].owner };
    (graph.name(node), owner.map(|owner| graph.name(owner)))
}
