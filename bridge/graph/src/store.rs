//! Keeps the graph of each language's files on disk, and updates it when the index has changed.

use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_base::phrases::plural;
use symbridge_cache::files::Revision;
use symbridge_cache::index::{Document, Index};
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_navigate::areas::readable_bytes;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::caches::{ByIdentity, Derived, FileCache, FileSet};
use symbridge_workspace::{Query, changed_meanwhile};

use crate::build::{Inputs, Manifests, build};
use crate::facts::FileFacts;
use crate::ids::NodeId;
use crate::languages::{graph_language, graph_languages_of};
use crate::model::Graph;

/// The most source of one language that gets a graph. A graph takes about four times the memory of its sources.
const MAX_LANGUAGE_BYTES: u64 = 100 << 20;

/// What a workspace keeps for one language.
#[derive(Default)]
struct Store {
    /// The facts are kept apart from the graph, so that the next call goes on from where a cancelled one stopped.
    facts: FileCache<FileFacts>,
    graph: Derived<GraphKey, Graph>,
}

/// What a kept graph was made from.
#[derive(PartialEq)]
struct GraphKey {
    facts: ByIdentity<FileSet<FileFacts>>,
    /// It stands for the project files and settings, which are not among the facts.
    revision: Revision,
}

/// Returns the graph of the files of `language` on disk. Only the files that have changed are read again. Blocks.
pub fn graph(query: &Query, language: &'static Language) -> Result<Arc<Graph>> {
    let workspace = &query.workspace;
    let store = workspace.language_slot::<Store>(language);
    let revision = workspace.index.revision();
    let list = || source_paths(&workspace.index, language);
    // The `None` sets no deadline for reading the files.
    let facts = store.facts.update(query, None, list, |document| Ok(FileFacts::of(document, &language.linking)))?;

    let key = GraphKey { facts: ByIdentity(facts.clone()), revision };
    store.graph.get_or_build(key, |outdated| {
        let earlier = outdated.as_ref().map(|(_, graph)| &**graph);
        build(inputs(query, language, &facts), earlier, &query.cancelled)
    })
}

/// Returns the graphs of all the project's languages, and what they lack. Blocks.
pub fn all_graphs(query: &Query) -> Result<(Vec<Arc<Graph>>, Coverage)> {
    let sources = query.workspace.index.source_sizes(&RelPath::root());
    let mut graphs = Vec::new();
    let mut coverage = Coverage::syntax();
    for language in graph_languages_of(sources.iter().map(|(_, grammar, _)| *grammar)) {
        match graph(query, language) {
            Ok(graph) => graphs.push(graph),
            Err(error) if error.code == Code::TooLarge => coverage.add(Gap::GraphTooLarge { error }),
            Err(error) => return Err(error),
        }
    }
    for graph in &graphs {
        coverage.extend(graph.coverage.clone());
    }
    Ok((graphs, coverage))
}

/// Returns the graph that has `target`, and the node of each of its declarations. Blocks.
pub fn locate(query: &Query, target: &Target) -> Result<(Arc<Graph>, Vec<NodeId>)> {
    let graph = graph_of(query, target.document())?;
    let mut nodes = Vec::new();
    for (document, id) in &target.declarations {
        nodes.push(graph.node_of(document, *id).ok_or_else(|| changed_meanwhile(&document.path))?);
    }
    Ok((graph, nodes))
}

/// Returns the graph that has `path`, and the innermost declaration that holds `line`, counted from 1. Blocks.
///
/// For line 0, and for a line outside all declarations, the node is that of the file.
pub fn locate_line(query: &Query, path: &RelPath, line: u32) -> Result<(Arc<Graph>, NodeId)> {
    let document = query.workspace.read(path)?;
    let graph = graph_of(query, &document)?;
    if line > document.outline.line_count {
        let lines = plural(document.outline.line_count as usize, "line");
        return Err(Code::InvalidArgument.error(format!("{path} has {lines}. Give one of them")));
    }

    let nodes = graph.file(path).ok_or_else(|| changed_meanwhile(path))?.nodes.clone();
    let holds_line = |node| graph.symbol(node).is_some_and(|symbol| (symbol.lines.0..=symbol.lines.1).contains(&line));
    // A member comes after its owner, so the last one that holds the line is the innermost.
    let node = nodes.clone().rfind(|&node| holds_line(node)).unwrap_or(nodes.start);
    Ok((graph, node))
}

/// Returns the graph that has `document`. It fails for a file that is ignored, or is of no known language. Blocks.
fn graph_of(query: &Query, document: &Document) -> Result<Arc<Graph>> {
    let path = &document.path;
    match graph_language(document.grammar) {
        Some(language) if query.workspace.index.contains(path) => graph(query, language),
        _ => Err(Code::Unavailable.error(format!("{path} is not among the indexed sources. Start from one of those"))),
    }
}

/// Lists the files of the graph of `language`, sorted. It fails if they are too large.
fn source_paths(index: &Index, language: &'static Language) -> Result<Vec<RelPath>> {
    let mut sources = index.source_sizes(&RelPath::root());
    sources.retain(|(_, grammar, _)| graph_language(*grammar) == Some(language));
    if readable_bytes(&sources) > MAX_LANGUAGE_BYTES {
        return Err(Code::TooLarge.error(format!(
            "the project has over {} MB of {}, which is too much to relate. Leave parts out with ignored_paths",
            MAX_LANGUAGE_BYTES >> 20,
            language.name
        )));
    }
    let mut paths: Vec<RelPath> = sources.into_iter().map(|(path, ..)| path).collect();
    paths.sort();
    Ok(paths)
}

fn inputs(query: &Query, language: &'static Language, facts: &FileSet<FileFacts>) -> Inputs {
    let projects = if language.projects.uses_msbuild { query.workspace.dotnet_projects() } else { Arc::default() };
    let mut coverage = Coverage::syntax();
    coverage.note_unseen(&facts.gaps);
    Inputs {
        language,
        facts: facts.facts().cloned().collect(),
        manifests: Manifests::read(&query.workspace.index, language, projects),
        coverage,
    }
}
