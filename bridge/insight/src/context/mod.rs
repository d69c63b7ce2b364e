//! The declarations worth reading for a task or around some symbols, most needed first.

mod ranking;
mod task;
mod terms;

pub use ranking::Grade;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::RelPath;
use symbridge_graph::confirm::deadline;
use symbridge_graph::neighbours::{Certainty, Edge, confirm_edges};
use symbridge_graph::{Graph, NodeId, all_graphs};
use symbridge_navigate::areas::areas;
use symbridge_workspace::Query;

/// How many neighbours of one sort are shown with their bodies.
const BODIES: usize = 4;
/// Of a task's matches, this many have their neighbours shown.
const CENTRES: usize = 2;
/// Each declaration of a symbol has its own neighbours, unless there are more than this. They would
/// all go through the same users, so then the symbol is taken as a whole.
const SEPARATE_DECLARATIONS: usize = 100;
const AREAS: usize = 10;

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    #[default]
    Inspect,
    Modify,
    Diagnose,
}

#[derive(Clone)]
pub struct Item {
    pub graph: Arc<Graph>,
    pub node: NodeId,
    pub reason: String,
    pub wants_body: bool,
}

pub struct Located {
    pub grade: Grade,
    pub items: Vec<Item>,
    /// For an insufficient grade: folders to look in, with some of their files.
    pub map: Vec<(RelPath, Vec<RelPath>)>,
    pub unknown_words: Vec<String>,
    pub coverage: Coverage,
}

/// Blocks.
pub fn locate_task(query: &Query, task: &str, within: &RelPath) -> Result<Located> {
    let (graphs, coverage) = all_graphs(query)?;
    let ranking::Ranking { grade, files, unknown: unknown_words } = ranking::rank(query, &graphs, task, within)?;
    let mut located = Located { grade, items: Vec::new(), map: Vec::new(), unknown_words, coverage };
    if grade != Grade::Insufficient {
        // Each file's best comes before any file's second.
        for (place, (rank, hit)) in (0..3).flat_map(|place| files.iter().enumerate().map(move |it| (place, it))) {
            located.items.extend(hit.nodes.get(place).map(|(node, words)| Item {
                graph: hit.graph.clone(),
                node: *node,
                reason: format!("matches {}", words.join(", ")),
                wants_body: rank + 2 * place < BODIES + 1,
            }));
        }
    } else if files.is_empty() {
        let all = areas(within, query.workspace.index.source_sizes(within), AREAS);
        located.map = all.into_iter().map(|it| (it.folder, it.files)).collect();
    } else {
        let mut folders = BTreeMap::<RelPath, (usize, Vec<RelPath>)>::new();
        for (rank, path) in files.iter().map(|hit| hit.graph.path(hit.nodes[0].0)).enumerate() {
            folders.entry(path.parent()).or_insert((rank, Vec::new())).1.push(path.clone());
        }
        let mut folders = Vec::from_iter(folders);
        folders.sort_by_key(|(_, (rank, _))| *rank);
        located.map = folders.into_iter().take(AREAS).map(|(folder, (_, files))| (folder, files)).collect();
    }
    Ok(located)
}

/// `asked` and `matches`, and after them their neighbours. Each declaration comes once. `asked` is by symbol.
pub async fn with_neighbours(
    query: &Query,
    asked: Vec<Vec<Item>>,
    matches: Vec<Item>,
    intent: Intent,
) -> Result<Vec<Item>> {
    let deadline = deadline(query);
    let mut centres: Vec<&[Item]> = Vec::new();
    for declarations in &asked {
        let together = if declarations.len() > SEPARATE_DECLARATIONS { declarations.len() } else { 1 };
        centres.extend(declarations.chunks(together));
    }
    centres.extend(matches.chunks(1).take(CENTRES));
    let mut around = Vec::new();
    for centre in centres {
        let graph = centre[0].graph.clone();
        let nodes: Vec<NodeId> = centre.iter().map(|it| it.node).collect();
        let own = FxHashSet::from_iter(nodes.iter().copied());
        let by_name = move |query: &Query| {
            Ok([graph.edges_out_of(&nodes, &query.cancelled)?, graph.edges_into(&nodes, &query.cancelled)?].concat())
        };
        let mut edges = confirm_edges(query, &centre[0].graph, query.blocking(by_name).await?, deadline).await?;
        centre[0].graph.drop_guesses(&own, &mut edges);
        around.extend(neighbours(&centre[0], &own, &edges, intent));
    }
    around.sort_by_key(|(turn, _)| *turn);
    let mut seen = FxHashSet::default();
    let all = asked.into_iter().flatten().chain(matches).chain(around.into_iter().map(|(_, item)| item));
    Ok(all.filter(|it| seen.insert((it.graph.language.name, it.node))).collect())
}

/// Each with its turn: the sorts alternate, so that a hundred callers do not crowd out the rest.
fn neighbours(centre: &Item, own: &FxHashSet<NodeId>, edges: &[Edge], intent: Intent) -> Vec<((usize, usize), Item)> {
    let (graph, node, name) = (&centre.graph, centre.node, centre.graph.name(centre.node));
    let marked =
        |edge: &Edge, text: String| if edge.certainty == Certainty::Confirmed { text } else { text + ", by name" };
    let (out, into): (Vec<&Edge>, Vec<&Edge>) = edges.iter().partition(|edge| own.contains(&edge.user));
    let (tests, users): (Vec<&Edge>, Vec<&Edge>) =
        into.iter().partition(|it| graph.projects.is_test_code(graph.path(it.user)));
    let reasons = |edges: &[&Edge], verb: &str, end: fn(&Edge) -> NodeId| -> Vec<_> {
        edges.iter().map(|edge| (end(edge), marked(edge, format!("{verb} {name}")))).collect()
    };
    let kin = if graph.kind(node).is_some_and(Kind::has_members) { "derives from" } else { "base or override of" };
    let relatives = graph.relatives(node).into_iter().map(|it| (it, format!("{kin} {name}, by name"))).collect();
    let is_abstract = graph.nodes[node].owner.is_some_and(|it| graph.kind(it) == Some(Kind::Interface));
    let used = (reasons(&out, "used by", |it| it.used), intent == Intent::Diagnose);
    let users = (reasons(&users, "uses", |it| it.user), intent == Intent::Modify);
    let relatives = (relatives, intent != Intent::Inspect || is_abstract);
    let tests = (reasons(&tests, "tests", |it| it.user), false);
    let sorts = match intent {
        Intent::Modify => [relatives, users, tests, used],
        _ => [relatives, used, users, tests],
    };
    let items = |(order, (nodes, has_bodies)): (usize, (Vec<(NodeId, String)>, bool))| {
        nodes.into_iter().enumerate().map(move |(at, (node, reason))| {
            let wants_body = has_bodies && at < BODIES && graph.kind(node).is_some_and(Kind::is_callable);
            ((at / BODIES, order), Item { graph: graph.clone(), node, reason, wants_body })
        })
    };
    sorts.into_iter().enumerate().flat_map(items).collect()
}
