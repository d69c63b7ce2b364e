//! Keeps each language's graph until a file that it rests on changes.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_base::phrases::plural;
use symbridge_cache::files::Revision;
use symbridge_cache::index::{Document, Index, LookupGaps};
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::Skip;
use symbridge_cache::text::RelPath;
use symbridge_navigate::areas::readable_bytes;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::{Query, changed_meanwhile, skip_of};

use crate::build::{Manifests, build};
use crate::{FileFacts, Graph, NodeId, Overlay, family_of};

/// A graph takes about four times the memory of its sources.
const MAX_LANGUAGE_BYTES: u64 = 100 << 20;

#[derive(Default)]
pub struct Graphs {
    on_disk: Mutex<FxHashMap<&'static str, Known>>,
    /// The commit that was last asked about, since the next page of the answer needs it again.
    last_commit: Mutex<Option<(String, Revision, Overlay)>>,
}

/// Of one language.
struct Known {
    revision: Revision,
    /// They are kept apart from the graph, so that the next call goes on from where one was stopped.
    facts: FxHashMap<RelPath, Arc<FileFacts>>,
    graph: Option<Arc<Graph>>,
}

impl Graphs {
    /// That of `commit`, if it was made while the files on disk were at `revision`.
    pub fn kept_overlay(&self, commit: &str, revision: Revision) -> Option<Overlay> {
        let last = self.last_commit.lock();
        last.as_ref().filter(|(id, known, _)| id == commit && *known == revision).map(|(.., view)| view.clone())
    }

    pub fn keep_overlay(&self, commit: &str, revision: Revision, view: &Overlay) {
        *self.last_commit.lock() = Some((commit.to_owned(), revision, view.clone()));
    }
}

/// It reads every file of the language that has changed since the last call. Blocks.
pub fn graph(query: &Query, language: &'static Language) -> Result<Arc<Graph>> {
    let (workspace, index) = (&query.workspace, &query.workspace.index);
    // Held throughout, so that racing calls build it once.
    let slot = workspace.slot::<Graphs>();
    let mut graphs = slot.on_disk.lock();
    query.cancelled.check()?;
    let revision = index.revision();
    let known = graphs.entry(language.name).or_insert(Known { revision, facts: FxHashMap::default(), graph: None });
    if known.revision != revision {
        for change in index.changes_since(known.revision).1 {
            known.facts.remove(&change.path);
        }
        known.revision = revision;
        known.graph = None;
    }
    if let Some(graph) = &known.graph {
        return Ok(graph.clone());
    }
    let mut sources = index.source_sizes(&RelPath::root());
    sources.retain(|(_, grammar, _)| family_of(*grammar) == language.name);
    if readable_bytes(&sources) > MAX_LANGUAGE_BYTES {
        return Err(Code::TooLarge.error(format!(
            "the project has over {} MB of {}, which is too much to relate. Leave parts out with ignored_paths",
            MAX_LANGUAGE_BYTES >> 20,
            language.name
        )));
    }
    let is_wanted = |path: &&RelPath| !known.facts.contains_key(*path) && !query.cancelled.is_cancelled();
    let wanted = sources.par_iter().map(|(path, ..)| path).filter(is_wanted);
    let mut gaps = LookupGaps::default();
    for read in wanted.map(|path| facts(index, path, language)).collect::<Vec<_>>() {
        match read {
            Ok(facts) => drop(known.facts.insert(facts.file.path.clone(), facts)),
            Err(skip) => gaps.skipped.push(skip),
        }
    }
    query.cancelled.check()?;
    let mut facts: Vec<_> = sources.iter().filter_map(|(path, ..)| known.facts.get(path).cloned()).collect();
    facts.sort_by(|a, b| a.file.path.cmp(&b.file.path));
    let mut coverage = Coverage::syntax();
    coverage.note_unseen(&gaps);
    let projects = if language.name == "csharp" { workspace.dotnet_projects() } else { Arc::default() };
    let graph = build(language, facts, Manifests::read(index, language, projects), coverage, &query.cancelled)?;
    Ok(known.graph.insert(Arc::new(graph)).clone())
}

/// Those of all the project's languages, and what they lack. Blocks.
pub fn all_graphs(query: &Query) -> Result<(Vec<Arc<Graph>>, Coverage)> {
    let (mut graphs, mut coverage) = (Vec::new(), Coverage::syntax());
    for language in Overlay::default().languages(query) {
        match graph(query, language) {
            Err(error) if error.code == Code::TooLarge => coverage.add(Gap::GraphTooLarge { error }),
            built => graphs.push(built?),
        }
    }
    graphs.iter().for_each(|graph| coverage.extend(graph.coverage.clone()));
    Ok((graphs, coverage))
}

/// The graph that has `target`, and a node for each of its declarations. Blocks.
pub fn locate(query: &Query, target: &Target) -> Result<(Arc<Graph>, Vec<NodeId>)> {
    let graph = graph_of(query, target.document())?;
    let node =
        |(document, id): &(Document, _)| graph.node_of(document, *id).ok_or_else(|| changed_meanwhile(&document.path));
    let nodes = target.declarations.iter().map(node).collect::<Result<_>>()?;
    Ok((graph, nodes))
}

/// The innermost declaration that holds a line, counted from 1; else, and for 0, the file. Blocks.
pub fn locate_line(query: &Query, path: &RelPath, line: u32) -> Result<(Arc<Graph>, NodeId)> {
    let document = query.workspace.read(path)?;
    let (graph, lines) = (graph_of(query, &document)?, document.outline.line_count);
    if line > lines {
        return Err(
            Code::InvalidArgument.error(format!("{path} has {}. Give one of them", plural(lines as usize, "line")))
        );
    }
    let nodes = graph.file(path).ok_or_else(|| changed_meanwhile(path))?.nodes.clone();
    let holds = |&node: &NodeId| graph.symbol(node).is_some_and(|it| (it.lines.0..=it.lines.1).contains(&line));
    let node = nodes.clone().rfind(holds).unwrap_or(nodes.start);
    Ok((graph, node))
}

fn graph_of(query: &Query, document: &Document) -> Result<Arc<Graph>> {
    let language = crate::graph_language(document.grammar).filter(|_| query.workspace.index.contains(&document.path));
    let unknown = || {
        Code::Unavailable.error(format!("{} is not among the indexed sources. Start from one of those", document.path))
    };
    graph(query, language.ok_or_else(unknown)?)
}

fn facts(index: &Index, path: &RelPath, language: &Language) -> Result<Arc<FileFacts>, (RelPath, Skip)> {
    match index.read(path) {
        Ok(document) => Ok(FileFacts::of(&document, language).into()),
        Err(error) => Err((path.clone(), skip_of(&error))),
    }
}
