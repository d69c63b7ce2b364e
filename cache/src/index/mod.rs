//! Knows one project's files and outlines, always as they are on disk.
//!
//! In memory the index keeps only which files declare, or may hold, each name. Outlines come from
//! the store. [`Index::refresh`] comes first in each call from a client. It and the lookups block, but the questions
//! about which files exist and what has changed touch no disk, and do not wait while a refresh walks it.
//!
//! The files of this module share these words:
//!
//! - A file is *pending* from the time it is listed or changes until it has been read. A *task* is the order to read
//!   one version of it.
//! - To *ingest* a file is to read it and get its *summary*: the names that it declares, and a filter of its words.
//! - To *recall* is to load from the store the summaries of the files that have not changed since an earlier run.
//! - *Additions* are the symbols that a language server has reported for a file and its grammar has missed.

mod background;
mod build;
mod catch_up;
mod document;
mod ingest;
mod lookup;
mod names;
mod outlines;
mod table;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use background::Pause;
pub use build::{BuildProgress, Built};
pub use catch_up::ParseBudget;
pub use document::{Document, FileVersion, IndexedFile};
pub use lookup::{Lookup, LookupGaps, NameQuery};
use parking_lot::{Mutex, RwLock};
use table::Table;
use xxhash_rust::xxh3::xxh3_64;

use crate::files::{Change, ChangeKind, FileList, Freshness, Revision, Scanner};
use crate::store::{ProjectId, Store};
use crate::syntax::{Grammar, Skip};
use crate::text::{Encoding, RelPath};

/// The index of one project. Its methods are spread over the files of this module, by their job.
pub struct Index {
    root: PathBuf,
    project: ProjectId,
    encoding: Encoding,
    plain_extensions: Vec<String>,
    store: Arc<Store>,
    /// Held for a whole refresh, so that refreshes take turns. Nothing else waits for it. Whoever needs several of
    /// these three locks takes them in this order.
    scanner: Mutex<Scanner>,
    state: Mutex<State>,
    files: Arc<RwLock<FileList>>,
    background: background::Control,
}

/// The settings that an index depends on.
pub struct Options {
    /// The paths to leave out, as patterns in `.gitignore` syntax.
    pub ignored_paths: Vec<String>,
    pub encoding: Encoding,
    /// Extensions of source files that no grammar reads, but a configured server does.
    pub plain_extensions: Vec<String>,
    pub freshness: Freshness,
}

#[derive(Default)]
struct State {
    table: Table,
    /// The files that were seen to differ from the table, although no event has said so.
    suspects: BTreeSet<RelPath>,
    /// Whether what earlier runs stored about the files has been loaded into the table.
    is_recalled: bool,
}

/// How far indexing has come.
#[derive(Debug)]
pub struct Status {
    /// How many source files each grammar has.
    pub files: BTreeMap<Grammar, usize>,
    /// How many of them have not been read yet.
    pub pending: usize,
    pub skipped: Vec<(RelPath, Skip)>,
    /// How many have syntax errors.
    pub damaged: usize,
    pub freshness: Freshness,
}

impl Index {
    /// Makes the index of the project at `root`, which must be canonical. Nothing is read yet.
    pub fn new(root: PathBuf, store: Arc<Store>, options: Options) -> Self {
        // The same bytes are another text under another encoding. So the encoding is part of the project's id, and what
        // was stored under another setting is not recalled.
        let encoding = options.encoding.name().unwrap_or_default();
        let identity = [root.as_os_str().as_encoded_bytes(), encoding.as_bytes()].join(&0);
        let scanner = Scanner::new(root.clone(), options.ignored_paths, options.freshness);
        Self {
            root,
            project: ProjectId(xxh3_64(&identity) as i64),
            encoding: options.encoding,
            plain_extensions: options.plain_extensions,
            store,
            files: scanner.list(),
            scanner: Mutex::new(scanner),
            state: Mutex::default(),
            background: background::Control::default(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Takes in every change that has finished, and returns the revision that includes them.
    pub fn refresh(&self) -> Revision {
        let mut scanner = self.scanner.lock();
        let suspects = std::mem::take(&mut self.state.lock().suspects);
        let scan = scanner.scan(suspects);

        let table = &mut self.state.lock().table;
        let files = self.files.read();
        for Change { path, kind } in &scan.changes {
            let Some(grammar) = self.grammar_of(path) else { continue };
            if *kind != ChangeKind::Deleted
                && let Some(stamp) = files.stamp(path)
            {
                table.mark_pending(path.clone(), grammar, stamp);
            } else {
                table.remove(path);
                self.store.forget(self.project, path);
            }
        }
        drop(files);
        if table.has_queued() {
            self.background.wake();
        }

        // The revision moves only once the table is up to date. Otherwise a result that is derived from the old table
        // could be cached under the new revision.
        // The first listing is where the history starts, and is no change.
        if !scan.is_first {
            self.files.write().record(&scan.changes);
        }
        self.revision()
    }

    /// The current revision, and the latest change of each path that changed after `revision`.
    pub fn changes_since(&self, revision: Revision) -> (Revision, Vec<Change>) {
        let files = self.files.read();
        (files.revision(), files.changes_since(revision))
    }

    /// Makes these folders and files beyond the root part of the project, from the next refresh.
    /// Returns whether they differ from before.
    pub fn set_outside(&self, paths: Vec<RelPath>) -> bool {
        self.scanner.lock().set_outside(paths)
    }

    /// Whether `path` is a file or folder of the project: it exists and is not ignored.
    pub fn contains(&self, path: &RelPath) -> bool {
        self.files.read().contains(path)
    }

    /// Whether `path` was one of the project's files earlier in this run, and is not now.
    pub fn was_deleted(&self, path: &RelPath) -> bool {
        self.files.read().was_deleted(path)
    }

    /// The files of any type at or below `scope` that `keep` accepts, in order.
    pub fn paths(&self, scope: &RelPath, keep: impl Fn(&RelPath) -> bool) -> Vec<RelPath> {
        self.files.read().files(scope).filter(|path| keep(path)).cloned().collect()
    }

    /// The source files at or below `scope` and their sizes, in order. Nothing is read.
    pub fn source_sizes(&self, scope: &RelPath) -> Vec<(RelPath, Grammar, u64)> {
        let state = self.state.lock();
        let files = self.files.read();
        let tasks = files.files(scope).filter_map(|path| state.table.task_for(path.as_str()));
        tasks.map(|task| (task.path.clone(), task.grammar, task.stamp.size)).collect()
    }

    /// How the file at `path` is read, or `None` if it is not a source file.
    pub fn grammar_of(&self, path: &RelPath) -> Option<Grammar> {
        match Grammar::for_path(path) {
            None if path.has_extension(&self.plain_extensions) => Some(Grammar::PLAIN),
            grammar => grammar,
        }
    }

    /// The revision as of the last refresh.
    pub fn revision(&self) -> Revision {
        self.files.read().revision()
    }

    pub fn status(&self) -> Status {
        let state = self.recalled_state();
        let files = self.files.read();
        let mut skipped = state.table.all_skipped();
        skipped.extend(files.unreadable().map(|path| (path.clone(), Skip::Unreadable)));
        Status {
            files: state.table.count_by_grammar(),
            pending: state.table.pending_count(),
            skipped,
            damaged: state.table.damaged_count(),
            freshness: files.freshness(),
        }
    }
}
