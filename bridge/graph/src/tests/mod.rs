//! Tests of whole graphs, with the helpers that they share.

mod hierarchy;
mod implicit;
mod linking;
mod reach;
mod scaling;
mod updates;

use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{RelPath, Source};
use symbridge_fixture::Fixture;

use crate::build::{Inputs, Manifests};
use crate::facts::FileFacts;
use crate::ids::NodeId;
use crate::languages::graph_language;
use crate::model::Graph;
use crate::store::all_graphs;

/// The graph of a fixture whose sources are all of one language.
fn graph_of(fixture: &Fixture) -> Arc<Graph> {
    let (mut graphs, _) = all_graphs(&fixture.query()).unwrap();
    assert_eq!(graphs.len(), 1);
    graphs.remove(0)
}

/// The facts of a file that is on no disk.
fn facts_of(path: &str, text: String) -> Arc<FileFacts> {
    let path = RelPath::parse(path);
    let grammar = Grammar::for_path(&path).unwrap();
    let document = Document::unsaved(path, grammar, Source::new(text).into());
    Arc::new(FileFacts::of(&document, &graph_language(grammar).unwrap().linking))
}

fn inputs_of(facts: Vec<Arc<FileFacts>>, manifests: Manifests) -> Inputs {
    let language = graph_language(facts[0].file.grammar).unwrap();
    Inputs { language, facts, manifests, coverage: Coverage::syntax() }
}

/// The first node that has this title.
#[track_caller]
fn node(graph: &Graph, title: &str) -> NodeId {
    match (0..graph.nodes.len()).find(|&node| graph.title(node) == title) {
        Some(node) => node,
        None => panic!("no {title} among {:?}", titles(graph, 0..graph.nodes.len())),
    }
}

fn titles(graph: &Graph, nodes: impl IntoIterator<Item = NodeId>) -> Vec<String> {
    nodes.into_iter().map(|node| graph.title(node)).collect()
}
