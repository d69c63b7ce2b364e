//! The graphs of a state that is not the one on disk, such as a commit.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;

use crate::build::{Manifests, build};
use crate::{FileFacts, Graph, family_of, graph};

/// The files on disk, with some replaced. Project files are always those on disk.
#[derive(Clone, Default)]
pub struct Overlay {
    /// `None` where the state has no such source.
    replaced: Arc<Vec<(RelPath, Option<Document>)>>,
    graphs: Arc<Mutex<FxHashMap<&'static str, Arc<Graph>>>>,
}

impl Overlay {
    pub fn with(replaced: Vec<(RelPath, Option<Document>)>) -> Self {
        Self { replaced: replaced.into(), ..Self::default() }
    }

    pub fn is_of_disk(&self) -> bool {
        self.replaced.is_empty()
    }

    /// The languages that it has sources in.
    pub fn languages(&self, query: &Query) -> impl Iterator<Item = &'static Language> + use<> {
        let on_disk = query.workspace.index.source_sizes(&RelPath::root()).into_iter().map(|(_, grammar, _)| grammar);
        let own = self.replaced.iter().flat_map(|(_, document)| document).map(|it| it.grammar);
        let present: FxHashSet<&str> = on_disk.chain(own).map(family_of).collect();
        crate::graph_languages().filter(move |it| present.contains(it.name))
    }

    /// Blocks.
    pub fn graph(&self, query: &Query, language: &'static Language) -> Result<Arc<Graph>> {
        let on_disk = graph(query, language)?;
        if self.is_of_disk() {
            return Ok(on_disk);
        }
        // Held throughout, so that racing calls build it once.
        let mut graphs = self.graphs.lock();
        if let Some(known) = graphs.get(language.name) {
            return Ok(known.clone());
        }
        let gone: FxHashSet<&RelPath> = self.replaced.iter().map(|(path, _)| path).collect();
        let own = self.replaced.par_iter().filter_map(|(_, document)| document.as_ref());
        let own = own.filter(|it| family_of(it.grammar) == language.name);
        let read = |document: &Document| query.cancelled.check().map(|()| Arc::new(FileFacts::of(document, language)));
        let mut facts = own.map(read).collect::<Result<Vec<_>>>()?;
        facts.extend(on_disk.files.iter().map(|it| it.facts.clone()).filter(|it| !gone.contains(&it.file.path)));
        facts.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        let manifests = Manifests::read(&query.workspace.index, language, on_disk.projects.clone());
        let graph = build(language, facts, manifests, on_disk.coverage.clone(), &query.cancelled)?;
        let graph = Arc::new(Graph { is_of_disk: false, ..graph });
        graphs.insert(language.name, graph.clone());
        Ok(graph)
    }
}
