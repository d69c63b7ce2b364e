//! Holds what the index keeps in memory about each source file. No I/O happens here.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::document::{FileVersion, IndexedFile};
use super::names::{FileId, NameIndex};
use crate::files::Stamp;
use crate::syntax::{Grammar, Skip, Summary};
use crate::text::{ContentHash, RelPath, WordFilter, WordProbe};

/// Above this size a file counts as large. A syntax tree takes some fifty times the memory of its text.
pub(super) const LARGE_FILE_BYTES: u64 = 256 << 10;

/// The project's source files. Each is pending from the time it changes until it has been read.
#[derive(Default)]
pub(super) struct Table {
    ids: FxHashMap<RelPath, FileId>,
    /// The entry of each file, by id.
    entries: Vec<Option<Entry>>,
    /// The ids of removed files, which are given out again.
    vacant: Vec<FileId>,
    /// The version of the task that was made last.
    latest_version: u64,
    pub(super) names: NameIndex,

    /// The files whose content is not known.
    pending: BTreeSet<FileId>,
    /// The pending files that no background worker has taken.
    queued: BTreeSet<(Size, FileId)>,

    skipped: BTreeMap<FileId, Skip>,
    /// The files that a grammar has not read in full, because it met errors or there is none, with
    /// the words of the unread part.
    incomplete: BTreeMap<FileId, WordFilter>,
    /// The files whose text holds U+FFFD, which decoding puts in place of bytes that it cannot read. The value says
    /// whether even their ASCII may be misread; see `Source::may_be_misread`.
    maybe_undecoded: BTreeMap<FileId, bool>,
}

/// Orders the queue. Large files go first, so that their syntax trees have come and gone before
/// the tables are large.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Size {
    Large,
    Small,
}

struct Entry {
    task: Task,
    /// It is `None` while the file is pending.
    content: Option<Content>,
}

struct Content {
    version: FileVersion,
    words: WordFilter,
}

/// One version of a file, to be read.
#[derive(Clone, Debug)]
pub(super) struct Task {
    id: FileId,
    /// Tells this task from the others for the same file. Later tasks have higher versions.
    version: u64,
    pub(super) path: RelPath,
    pub(super) grammar: Grammar,
    pub(super) stamp: Stamp,
}

impl Task {
    /// See [`Grammar::implied_type`].
    pub(super) fn implied_type(&self) -> Option<&str> {
        self.grammar.implied_type(&self.path)
    }

    pub(super) fn with_hash(&self, hash: ContentHash) -> IndexedFile {
        IndexedFile { path: self.path.clone(), grammar: self.grammar, hash }
    }
}

/// Changes to the table.
impl Table {
    /// Adds a file, or forgets what is known about it, and queues it to be read.
    pub(super) fn mark_pending(&mut self, path: RelPath, grammar: Grammar, stamp: Stamp) {
        let id = self.id_for(&path);
        self.clear_state(id);
        self.latest_version += 1;
        let task = Task { id, version: self.latest_version, path, grammar, stamp };
        self.entries[id as usize] = Some(Entry { task, content: None });
        self.pending.insert(id);
        let size = if stamp.size > LARGE_FILE_BYTES { Size::Large } else { Size::Small };
        self.queued.insert((size, id));
    }

    pub(super) fn remove(&mut self, path: &RelPath) {
        let Some(id) = self.ids.remove(path) else { return };
        self.clear_state(id);
        self.entries[id as usize] = None;
        self.vacant.push(id);
    }

    /// Records what `task` found, unless the file has changed again or been read by another thread meanwhile.
    pub(super) fn complete(&mut self, task: &Task, hash: ContentHash, summary: Summary) {
        let id = task.id;
        let Some(entry) = &mut self.entries[id as usize] else { return };
        if entry.task.version != task.version || entry.content.is_some() {
            return;
        }
        // Without a grammar, the whole file counts as unread.
        let unread_words = if task.grammar.has_outline() { summary.damaged_words } else { Some(summary.words.clone()) };
        entry.content = Some(Content { version: FileVersion::new(hash, summary.skeleton), words: summary.words });

        self.clear_state(id);
        if let Some(skip) = summary.skip {
            self.skipped.insert(id, skip);
        }
        if let Some(words) = unread_words {
            self.incomplete.insert(id, words);
        }
        if summary.has_replacement_character {
            self.maybe_undecoded.insert(id, summary.may_be_misread);
        }
        self.names.add(id, &summary.names);
        self.names.compact_if_due();
    }

    /// Lists every file that has this content under `names`, which holds one name a line.
    pub(super) fn add_names_to_content(&mut self, hash: ContentHash, names: &str) {
        for entry in self.entries.iter().flatten() {
            if entry.content.as_ref().is_some_and(|content| content.version.content == hash) {
                self.names.add(entry.task.id, names);
            }
        }
    }

    /// Hands out the next file for a background worker. It stays pending until it is completed.
    pub(super) fn take_queued(&mut self) -> Option<Task> {
        let (_, id) = self.queued.pop_first()?;
        Some(self.entry(id)?.task.clone())
    }

    /// The id of the file at `path`, which is given one if it has none.
    fn id_for(&mut self, path: &RelPath) -> FileId {
        *self.ids.entry(path.clone()).or_insert_with(|| {
            if let Some(id) = self.vacant.pop() {
                return id;
            }
            self.entries.push(None);
            self.entries.len() as FileId - 1
        })
    }

    /// Takes a file out of every set that says what state it is in.
    fn clear_state(&mut self, id: FileId) {
        self.pending.remove(&id);
        self.queued.remove(&(Size::Large, id));
        self.queued.remove(&(Size::Small, id));
        self.skipped.remove(&id);
        self.incomplete.remove(&id);
        self.maybe_undecoded.remove(&id);
    }
}

/// Questions about the files' states.
impl Table {
    /// A number that grows whenever a file becomes pending.
    pub(super) fn latest_version(&self) -> u64 {
        self.latest_version
    }

    pub(super) fn pending_in(&self, scope: &RelPath) -> Vec<Task> {
        let tasks = self.pending.iter().filter_map(|&id| Some(&self.entry(id)?.task));
        tasks.filter(|task| scope.holds(&task.path)).cloned().collect()
    }

    /// The pending files in `scope` that became so after `version`.
    pub(super) fn pending_since(&self, version: u64, scope: &RelPath) -> Vec<Task> {
        if version == self.latest_version {
            return Vec::new();
        }
        let mut tasks = self.pending_in(scope);
        tasks.retain(|task| task.version > version);
        tasks
    }

    pub(super) fn has_queued(&self) -> bool {
        !self.queued.is_empty()
    }

    /// The latest task for the file at `path`, whether or not it is done.
    pub(super) fn task_for(&self, path: &str) -> Option<&Task> {
        Some(&self.entry(*self.ids.get(path)?)?.task)
    }

    /// The hash of the file's text, if it has been read.
    pub(super) fn hash_of(&self, path: &RelPath) -> Option<ContentHash> {
        let id = *self.ids.get(path)?;
        // A skipped file may have only a stand-in for a hash.
        if self.skipped.contains_key(&id) {
            return None;
        }
        Some(self.entry(id)?.content.as_ref()?.version.content)
    }

    /// What the file holds, if it has been read.
    pub(super) fn version_of(&self, path: &RelPath) -> Option<FileVersion> {
        Some(self.entry(*self.ids.get(path)?)?.content.as_ref()?.version)
    }

    pub(super) fn count_by_grammar(&self) -> BTreeMap<Grammar, usize> {
        let mut counts = BTreeMap::new();
        for entry in self.entries.iter().flatten() {
            *counts.entry(entry.task.grammar).or_default() += 1;
        }
        counts
    }

    pub(super) fn pending_count(&self) -> usize {
        self.pending.len()
    }

    /// How many files have syntax errors.
    pub(super) fn damaged_count(&self) -> usize {
        let incomplete = self.incomplete.keys().filter_map(|&id| self.entry(id));
        incomplete.filter(|entry| entry.task.grammar.can_parse()).count()
    }

    /// Every skipped file, in path order.
    pub(super) fn all_skipped(&self) -> Vec<(RelPath, Skip)> {
        self.skipped(&RelPath::root(), |_| true)
    }

    fn entry(&self, id: FileId) -> Option<&Entry> {
        self.entries.get(id as usize)?.as_ref()
    }
}

/// Searches among the files that have been read.
impl Table {
    pub(super) fn all_ids(&self) -> impl Iterator<Item = FileId> {
        0..self.entries.len() as FileId
    }

    /// The files whose unread part may hold the words of `probe`.
    pub(super) fn incomplete_ids(&self, probe: &WordProbe) -> impl Iterator<Item = FileId> {
        self.incomplete.iter().filter(|(_, words)| words.may_hold(probe)).map(|(id, _)| *id)
    }

    /// The files among `ids` that are in `scope`, are outlined, and have words that `keep` accepts, in path order.
    pub(super) fn files(
        &self,
        ids: impl IntoIterator<Item = FileId>,
        scope: &RelPath,
        keep: impl Fn(&WordFilter) -> bool,
    ) -> Vec<IndexedFile> {
        let mut files = Vec::new();
        for id in ids {
            let Some(Entry { task, content: Some(content) }) = self.entry(id) else { continue };
            if keep(&content.words) && scope.holds(&task.path) && !self.skipped.contains_key(&id) {
                files.push(task.with_hash(content.version.content));
            }
        }
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        files
    }

    /// The skipped files in `scope` that have words that `keep` accepts, in path order.
    pub(super) fn skipped(&self, scope: &RelPath, keep: impl Fn(&WordFilter) -> bool) -> Vec<(RelPath, Skip)> {
        let mut files = Vec::new();
        for (&id, &skip) in &self.skipped {
            let Some(Entry { task, content: Some(content) }) = self.entry(id) else { continue };
            if scope.holds(&task.path) && keep(&content.words) {
                files.push((task.path.clone(), skip));
            }
        }
        files.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        files
    }

    /// The files in `scope` whose text holds U+FFFD, and may hide `name` because of it.
    pub(super) fn maybe_undecoded(&self, scope: &RelPath, name: &str) -> Vec<RelPath> {
        let probe = WordProbe::new(name);
        let mut paths = Vec::new();
        for (&id, &may_be_misread) in &self.maybe_undecoded {
            let Some(Entry { task, content: Some(content) }) = self.entry(id) else { continue };
            // A wrong decoding can garble any name beyond ASCII. An ASCII name survives it, and is hidden only if a
            // misread quote makes the code around it seem to be a string.
            let may_hide = !name.is_ascii() || (may_be_misread && content.words.may_hold(&probe));
            if may_hide && scope.holds(&task.path) {
                paths.push(task.path.clone());
            }
        }
        paths
    }

    /// Whether the file's own name declares a type that is one of `names`, as `Cart.razor` declares `Cart`.
    pub(super) fn implies_type(&self, id: FileId, names: &[&str]) -> bool {
        self.entry(id).and_then(|entry| entry.task.implied_type()).is_some_and(|implied| names.contains(&implied))
    }
}
