//! Gives the graphs of a state of the project that is not the one on disk, such as a commit.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::files::Revision;
use symbridge_cache::index::Document;
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;
use symbridge_workspace::caches::Derived;

use crate::build::{Inputs, Manifests, build};
use crate::facts::FileFacts;
use crate::languages::{graph_language, graph_languages_of};
use crate::model::Graph;
use crate::store;

/// The files on disk, with some of them replaced. Project files are always those on disk.
///
/// The default replaces nothing. Clones share the graphs that have been built.
#[derive(Clone, Default)]
pub struct Overlay {
    /// Each replaced path, with its text in this state, or `None` if this state has no such source.
    replaced: Arc<Vec<(RelPath, Option<Document>)>>,
    graphs: Arc<Mutex<FxHashMap<&'static Language, Arc<Graph>>>>,
}

impl Overlay {
    pub fn with(replaced: Vec<(RelPath, Option<Document>)>) -> Self {
        Self { replaced: replaced.into(), ..Self::default() }
    }

    /// Whether it replaces nothing, and so is the state on disk.
    pub fn is_of_disk(&self) -> bool {
        self.replaced.is_empty()
    }

    /// The languages that have a graph in this state or on disk.
    pub fn languages(&self, query: &Query) -> impl Iterator<Item = &'static Language> + use<> {
        let sources = query.workspace.index.source_sizes(&RelPath::root());
        let on_disk = sources.iter().map(|(_, grammar, _)| *grammar);
        let replacing = self.documents().map(|document| document.grammar);
        graph_languages_of(on_disk.chain(replacing)).into_iter()
    }

    /// Returns the graph of `language` in this state. It is derived from the graph of the files on disk. Blocks.
    pub fn graph(&self, query: &Query, language: &'static Language) -> Result<Arc<Graph>> {
        let on_disk = store::graph(query, language)?;
        if self.is_of_disk() {
            return Ok(on_disk);
        }
        // The lock is held throughout, so that racing calls build the graph once.
        let mut graphs = self.graphs.lock();
        if let Some(known) = graphs.get(language) {
            return Ok(known.clone());
        }

        let inputs = Inputs {
            language,
            facts: self.facts(query, &on_disk)?,
            manifests: Manifests::read(&query.workspace.index, language, on_disk.projects.clone()),
            coverage: on_disk.coverage.clone(),
        };
        let graph = Arc::new(Graph { is_of_disk: false, ..build(inputs, Some(&on_disk), &query.cancelled)? });
        graphs.insert(language, graph.clone());
        Ok(graph)
    }

    /// The facts of this state's files in the language of `on_disk`, in the order of their paths.
    fn facts(&self, query: &Query, on_disk: &Graph) -> Result<Vec<Arc<FileFacts>>> {
        let documents: Vec<&Document> =
            self.documents().filter(|document| graph_language(document.grammar) == Some(on_disk.language)).collect();
        let read = |document: &Document| {
            query.cancelled.check()?;
            Ok(Arc::new(FileFacts::of(document, on_disk.rules())))
        };
        let mut facts = documents.into_par_iter().map(read).collect::<Result<Vec<_>>>()?;

        let replaced: FxHashSet<&RelPath> = self.replaced.iter().map(|(path, _)| path).collect();
        for file in &on_disk.files {
            if !replaced.contains(&file.facts.file.path) {
                facts.push(file.facts.clone());
            }
        }
        facts.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        Ok(facts)
    }

    /// The texts that replace files on disk, or add to them.
    fn documents(&self) -> impl Iterator<Item = &Document> {
        self.replaced.iter().filter_map(|(_, document)| document.as_ref())
    }
}

/// Keeps the graphs of the commit that was last asked about, since the next page of the answer needs them again.
#[derive(Default)]
pub struct Graphs {
    last_commit: Derived<(String, Revision), Overlay>,
}

impl Graphs {
    /// The overlay of `commit`, if it was kept while the files on disk were at `revision`.
    pub fn kept_overlay(&self, commit: &str, revision: Revision) -> Option<Overlay> {
        self.last_commit.get(&(commit.to_owned(), revision)).map(Arc::unwrap_or_clone)
    }

    pub fn keep_overlay(&self, commit: &str, revision: Revision, overlay: &Overlay) {
        self.last_commit.insert((commit.to_owned(), revision), Arc::new(overlay.clone()));
    }
}
