//! One project's files and outlines, always as they are on disk.
//!
//! In memory the index keeps only which files declare, or may hold, each name. Outlines come from
//! the store. Every method blocks; [`Index::refresh`] comes first in each call from a client.

mod background;
mod build;
mod ingest;
mod lookup;
mod names;
mod table;

pub use background::Pause;
pub use build::{BuildProgress, Built};
pub use lookup::{Gaps, Lookup, NameQuery, Patience};

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use xxhash_rust::xxh3::xxh3_64;

use crate::files::{Change, ChangeKind, FileTree, Freshness, Revision};
use crate::store::{ProjectId, Store};
use crate::syntax::{self, Excerpt, Grammar, NameKey, Outline, ReportedSymbol, Skip};
use crate::text::{ContentHash, Encoding, ReadError, RelPath, Source};
use table::Table;

pub struct Index {
    root: PathBuf,
    project: ProjectId,
    encoding: Encoding,
    plain_extensions: Vec<String>,
    store: Arc<Store>,
    state: Mutex<State>,
    background: background::Control,
}

pub struct Options {
    /// Patterns in `.gitignore` syntax.
    pub ignored_paths: Vec<String>,
    pub encoding: Encoding,
    /// Extensions of source files that no grammar reads, but a configured server does.
    pub plain_extensions: Vec<String>,
    pub freshness: Freshness,
}

struct State {
    tree: FileTree,
    table: Table,
    is_recalled: bool,
}

/// A source file as the index last saw it.
#[derive(Clone, Debug)]
pub struct IndexedFile {
    pub path: RelPath,
    pub grammar: Grammar,
    pub hash: ContentHash,
}

/// A text together with the outline of that very text.
#[derive(Clone, Debug)]
pub struct Document {
    pub path: RelPath,
    pub grammar: Grammar,
    pub source: Arc<Source>,
    pub outline: Arc<Outline>,
}

impl Document {
    pub fn file(&self) -> IndexedFile {
        IndexedFile { path: self.path.clone(), grammar: self.grammar, hash: self.source.hash() }
    }
}

#[derive(Debug)]
pub struct Status {
    /// How many source files each grammar has.
    pub files: BTreeMap<Grammar, usize>,
    pub pending: usize,
    pub skipped: Vec<(RelPath, Skip)>,
    pub damaged: usize,
    pub freshness: Freshness,
}

impl Index {
    /// `root` must be canonical. Nothing is read yet.
    pub fn new(root: PathBuf, store: Arc<Store>, options: Options) -> Self {
        // The same bytes are another text under another encoding.
        let identity = [root.as_os_str().as_encoded_bytes(), options.encoding.name().as_bytes()].join(&0);
        let tree = FileTree::new(root.clone(), options.ignored_paths, options.freshness);
        Self {
            root,
            project: ProjectId(xxh3_64(&identity) as i64),
            encoding: options.encoding,
            plain_extensions: options.plain_extensions,
            store,
            state: Mutex::new(State { tree, table: Table::default(), is_recalled: false }),
            background: background::Control::default(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Takes in every change that finished before now.
    pub fn refresh(&self) -> Revision {
        let mut state = self.state.lock();
        let State { tree, table, .. } = &mut *state;
        for Change { path, kind } in tree.refresh() {
            let Some(grammar) = self.grammar_of(&path) else { continue };
            match tree.stamp(&path).filter(|_| kind != ChangeKind::Deleted) {
                Some(stamp) => table.mark_pending(path, grammar, stamp),
                None => {
                    table.remove(&path);
                    self.store.remember(self.project, &path, None);
                }
            }
        }
        if table.has_queued() {
            self.background.wake();
        }
        tree.revision()
    }

    /// The current revision, and the latest change of each path that changed after `revision`.
    pub fn changes_since(&self, revision: Revision) -> (Revision, Vec<Change>) {
        let tree = &self.state.lock().tree;
        (tree.revision(), tree.changes_since(revision))
    }

    /// Makes these folders and files beyond the root part of the project, from the next refresh.
    /// Returns whether they differ from before.
    pub fn set_outside(&self, paths: Vec<RelPath>) -> bool {
        self.state.lock().tree.set_outside(paths)
    }

    /// Whether `path` is a file or folder of the project: it exists and is not ignored.
    pub fn contains(&self, path: &RelPath) -> bool {
        self.state.lock().tree.contains(path)
    }

    /// Whether `path` was one of the project's files earlier in this run, and is not now.
    pub fn was_deleted(&self, path: &RelPath) -> bool {
        self.state.lock().tree.was_deleted(path)
    }

    /// The files of any type at or below `scope` that `keep` accepts, in order.
    pub fn paths(&self, scope: &RelPath, keep: impl Fn(&RelPath) -> bool) -> Vec<RelPath> {
        self.state.lock().tree.files(scope).filter(|path| keep(path)).cloned().collect()
    }

    /// The source files at or below `scope` and their sizes, in order. Nothing is read.
    pub fn source_sizes(&self, scope: &RelPath) -> Vec<(RelPath, Grammar, u64)> {
        let state = self.state.lock();
        let tasks = state.tree.files(scope).filter_map(|path| state.table.task_for(path.as_str()));
        tasks.map(|task| (task.path.clone(), task.grammar, task.stamp.size)).collect()
    }

    pub fn grammar_of(&self, path: &RelPath) -> Option<Grammar> {
        Grammar::for_path(path).or_else(|| path.has_extension(&self.plain_extensions).then_some(Grammar::PLAIN))
    }

    pub fn read_source(&self, path: &RelPath) -> Result<Source, ReadError> {
        Source::read(&path.under(&self.root), self.encoding)
    }

    /// Reads any file now, ignored or not.
    pub fn read(&self, path: &RelPath) -> Result<Document, ReadError> {
        let grammar = self.grammar_of(path).unwrap_or(Grammar::PLAIN);
        let source = Arc::new(self.read_source(path)?);
        let mut state = self.state.lock();
        // A write through a hard link elsewhere, or through a memory map, raises no event.
        if state.table.hash_of(path).is_some_and(|known| known != source.hash()) {
            state.tree.suspect(path.clone());
        }
        drop(state);
        Ok(Document { path: path.clone(), grammar, outline: self.outline_of_source(grammar, &source), source })
    }

    /// The outline of `file`, from the store where possible. `None` if that content is neither stored
    /// nor on disk any more.
    pub fn outline(&self, file: &IndexedFile) -> Option<Arc<Outline>> {
        let key = (file.hash, file.grammar);
        if let Some(outline) = self.store.outline_in_memory(key) {
            return Some(outline);
        }
        // Merging in a server's additions takes the text.
        match self.store.outline(key).filter(|_| self.store.additions(file.hash).is_none()).map(Arc::new) {
            Some(outline) => {
                self.store.keep_in_memory(key, outline.clone());
                Some(outline)
            }
            None => self.read(&file.path).ok().filter(|it| it.source.hash() == file.hash).map(|it| it.outline),
        }
    }

    /// The part of a large outline that has the symbols called `name`. `None` means that
    /// [`Index::outline`] is the quicker way to them.
    pub fn excerpt(&self, file: &IndexedFile, name: NameKey) -> Option<Excerpt> {
        self.store.excerpt((file.hash, file.grammar), name)
    }

    /// Whether `file` is in the store and was not skipped.
    pub fn is_outlined(&self, file: &IndexedFile) -> bool {
        self.store.summary((file.hash, file.grammar)).is_some_and(|summary| summary.skip.is_none())
    }

    /// Keeps what a ready server reported for `document`. `producer` names the server, its version
    /// and its settings. Returns `false` for an empty answer that no grammar can vouch for: it is
    /// also what a server gives while it loads, so it is not kept.
    pub fn add_reported(&self, document: &Document, producer: &str, reported: &[ReportedSymbol]) -> bool {
        if reported.is_empty() && !document.grammar.can_parse() && !document.source.text().trim().is_empty() {
            return false;
        }
        let key = (document.source.hash(), document.grammar);
        let own = self.grammar_outline(document.grammar, &document.source);
        let merged = own.merged_with(reported, &document.source).unwrap_or_default();
        let added = merged.symbols.iter().filter(|symbol| own.declared_at(symbol.name_span.start).is_none());
        let names = syntax::distinct_names(added.filter(|symbol| !symbol.name_span.is_empty()));
        self.store.add_reported(key, producer, reported, &names);
        if !names.is_empty() {
            self.store.keep_in_memory(key, Arc::new(merged));
            self.state.lock().table.add_names_to_content(key.0, &names);
        }
        true
    }

    pub fn status(&self) -> Status {
        let state = self.recalled_state();
        let mut skipped = state.table.skipped(&RelPath::root(), |_| true);
        skipped.extend(state.tree.unreadable().map(|path| (path.clone(), Skip::Unreadable)));
        Status {
            files: state.table.count_by_grammar(),
            pending: state.table.pending_count(),
            skipped,
            damaged: state.table.damaged_count(),
            freshness: state.tree.freshness(),
        }
    }

    fn outline_of_source(&self, grammar: Grammar, source: &Source) -> Arc<Outline> {
        let key = (source.hash(), grammar);
        self.store.outline_in_memory(key).unwrap_or_else(|| {
            let own = self.grammar_outline(grammar, source);
            let merged = self.store.additions(key.0).and_then(|(_, reported)| own.merged_with(&reported, source));
            let outline = Arc::new(merged.unwrap_or(own));
            self.store.keep_in_memory(key, outline.clone());
            outline
        })
    }

    fn grammar_outline(&self, grammar: Grammar, source: &Source) -> Outline {
        self.store.outline((source.hash(), grammar)).unwrap_or_else(|| {
            let (_, outline) = self.extract(grammar, source);
            self.store.flush_if_due();
            outline
        })
    }

    /// The state, once the summaries of files that have not changed since an earlier run are in it.
    fn recalled_state(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock();
        if !std::mem::replace(&mut state.is_recalled, true) {
            let added_names = self.store.added_names();
            self.recall(&mut state.table, true, |table, task, remembered| {
                if let Some(mut summary) = remembered.summary {
                    summary.names.extend(added_names.get(&remembered.hash).map(|names| format!("\n{names}")));
                    table.complete(&task, remembered.hash, summary);
                }
            });
        }
        state
    }
}
