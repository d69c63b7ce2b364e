//! Adds to some declarations their *neighbours*: what they use, what uses and tests them, and their bases and
//! overrides. Those are the four *categories* of neighbour. A *centre* is a declaration whose neighbours are sought.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_graph::NodeId;
use symbridge_graph::confirm::deadline;
use symbridge_graph::neighbours::{Certainty, Edge, confirm_edges};
use symbridge_workspace::Query;

use super::item::{Item, Reason, Relation, SHOWN_BODIES};
use crate::frameworks::wired_calls;

/// Of a task's matches, this many have their neighbours shown.
const MATCHES_WITH_NEIGHBOURS: usize = 2;
/// Each declaration of a symbol, such as each part of a partial class, is a centre of its own. With more than this
/// many, all are one centre, since each would otherwise go through the same users again.
const MAX_SEPARATE_DECLARATIONS: usize = 100;

// What the reader means to do, which decides whose bodies are shown. A doc comment here would become part of
// the tool's schema.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    #[default]
    Inspect,
    Modify,
    Diagnose,
}

/// A neighbour's place in the answer. The categories take turns with a few each, so that a hundred
/// callers do not crowd out the rest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    round: usize,
    category: usize,
}

/// `asked` and `matches`, and after them their neighbours, with each declaration only once.
/// `asked` has a list of declarations for each symbol.
pub async fn with_neighbours(
    query: &Query,
    asked: Vec<Vec<Item>>,
    matches: Vec<Item>,
    intent: Intent,
) -> Result<Vec<Item>> {
    let mut centres: Vec<&[Item]> = Vec::new();
    for declarations in &asked {
        if declarations.len() > MAX_SEPARATE_DECLARATIONS {
            centres.push(declarations);
        } else {
            centres.extend(declarations.chunks(1));
        }
    }
    centres.extend(matches.chunks(1).take(MATCHES_WITH_NEIGHBOURS));

    let deadline = deadline(query);
    let mut neighbours = Vec::new();
    for centre in centres {
        let first = &centre[0];
        let nodes: Vec<NodeId> = centre.iter().map(|item| item.node).collect();
        let own_nodes: FxHashSet<NodeId> = nodes.iter().copied().collect();
        let graph = first.graph.clone();
        let by_name = move |query: &Query| {
            let mut edges = graph.edges_out_of(&nodes, &query.cancelled)?;
            edges.extend(graph.edges_into(&nodes, &query.cancelled)?);
            Ok((edges, wired_calls(query, &graph, &nodes)?))
        };
        let (edges, wired) = query.blocking(by_name).await?;
        let mut edges = confirm_edges(query, &first.graph, edges, deadline).await?;
        first.graph.drop_guesses(&own_nodes, &mut edges);
        neighbours.extend(in_turns(neighbours_by_category(first, &own_nodes, &edges, &wired, intent)));
    }
    neighbours.sort_by_key(|&(turn, _)| turn);

    let mut items: Vec<Item> = asked.into_iter().flatten().collect();
    items.extend(matches);
    items.extend(neighbours.into_iter().map(|(_, item)| item));
    // A declaration that comes up several times keeps its first, most needed place.
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert((item.graph.language, item.node)));
    Ok(items)
}

/// The four categories of neighbour of `centre`, in the order in which `intent` needs them.
fn neighbours_by_category(
    centre: &Item,
    own_nodes: &FxHashSet<NodeId>,
    edges: &[Edge],
    wired_calls: &[(NodeId, NodeId)],
    intent: Intent,
) -> [Vec<Item>; 4] {
    let graph = &centre.graph;
    let neighbour = |node: NodeId, relation: Relation, is_confirmed: bool, wants_body: bool| Item {
        graph: graph.clone(),
        node,
        reason: Reason::Neighbour { relation, of: graph.name(centre.node).to_owned(), is_confirmed },
        wants_body: wants_body && graph.kind(node).is_some_and(Kind::is_callable),
    };

    let mut used = Vec::new();
    let mut users = Vec::new();
    let mut tests = Vec::new();
    // These come first, since no search for a name would find them.
    for &(caller, callee) in wired_calls {
        if own_nodes.contains(&caller) {
            used.push(neighbour(callee, Relation::HandlesMessageOf, false, intent != Intent::Modify));
        } else {
            users.push(neighbour(caller, Relation::SendsMessageTo, false, intent == Intent::Modify));
        }
    }
    for edge in edges {
        let is_confirmed = edge.certainty == Certainty::Confirmed;
        if own_nodes.contains(&edge.user) {
            used.push(neighbour(edge.used, Relation::UsedBy, is_confirmed, intent == Intent::Diagnose));
        } else if graph.projects.is_test_code(graph.path(edge.user)) {
            tests.push(neighbour(edge.user, Relation::Tests, is_confirmed, false));
        } else {
            users.push(neighbour(edge.user, Relation::Uses, is_confirmed, intent == Intent::Modify));
        }
    }

    let is_type = graph.kind(centre.node).is_some_and(Kind::has_members);
    let relation = if is_type { Relation::DerivesFrom } else { Relation::BaseOrOverride };
    // An interface's member has no body of its own, so to inspect it is to read its implementations.
    let is_in_interface =
        graph.nodes[centre.node].owner.is_some_and(|owner| graph.kind(owner) == Some(Kind::Interface));
    let wants_bodies = intent != Intent::Inspect || is_in_interface;
    let relatives =
        graph.relatives(centre.node).into_iter().map(|node| neighbour(node, relation, false, wants_bodies)).collect();

    match intent {
        Intent::Modify => [relatives, users, tests, used],
        Intent::Inspect | Intent::Diagnose => [relatives, used, users, tests],
    }
}

/// Gives each neighbour its turn. Only those in the first round keep their bodies.
fn in_turns(categories: [Vec<Item>; 4]) -> Vec<(Turn, Item)> {
    let mut all = Vec::new();
    for (category, items) in categories.into_iter().enumerate() {
        for (position, mut item) in items.into_iter().enumerate() {
            let round = position / SHOWN_BODIES;
            item.wants_body &= round == 0;
            all.push((Turn { round, category }, item));
        }
    }
    all
}
