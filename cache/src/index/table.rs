//! What the index holds in memory about each source file. No I/O happens here.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::IndexedFile;
use super::ingest::LARGE_FILE_BYTES;
use super::names::NameIndex;
use crate::files::Stamp;
use crate::syntax::{Grammar, Skip, Summary};
use crate::text::words::{WordFilter, WordProbe};
use crate::text::{ContentHash, RelPath};

pub(super) type FileId = u32;

#[derive(Default)]
pub(super) struct Table {
    ids: FxHashMap<RelPath, FileId>,
    entries: Vec<Option<Entry>>,
    vacant: Vec<FileId>,
    pub(super) names: NameIndex,
    /// Files whose content is not known.
    pending: BTreeSet<FileId>,
    /// The pending files that no background worker has taken. The largest go first, so that their
    /// syntax trees have come and gone before the tables are large.
    queued: BTreeSet<(bool, FileId)>,
    skipped: BTreeMap<FileId, Skip>,
    /// Files that a grammar has not read in full, because it met errors or there is none, with the
    /// words of the unread part.
    incomplete: BTreeMap<FileId, WordFilter>,
    /// Files whose text holds U+FFFD, and whether even their ASCII may be misread.
    maybe_undecoded: BTreeMap<FileId, bool>,
    versions: u64,
}

struct Entry {
    task: Task,
    content: Option<(ContentHash, WordFilter)>,
}

/// One version of a file, to be read.
#[derive(Clone, Debug)]
pub(super) struct Task {
    id: FileId,
    version: u64,
    pub(super) path: RelPath,
    pub(super) grammar: Grammar,
    pub(super) stamp: Stamp,
}

impl Task {
    pub(super) fn implied_type(&self) -> Option<&str> {
        self.grammar.implied_type(&self.path)
    }

    pub(super) fn with_hash(&self, hash: ContentHash) -> IndexedFile {
        IndexedFile { path: self.path.clone(), grammar: self.grammar, hash }
    }
}

impl Table {
    pub(super) fn mark_pending(&mut self, path: RelPath, grammar: Grammar, stamp: Stamp) {
        let id = *self.ids.entry(path.clone()).or_insert_with(|| {
            self.vacant.pop().unwrap_or_else(|| {
                self.entries.push(None);
                self.entries.len() as FileId - 1
            })
        });
        self.versions += 1;
        let task = Task { id, version: self.versions, path, grammar, stamp };
        self.entries[id as usize] = Some(Entry { task, content: None });
        self.skipped.remove(&id);
        self.incomplete.remove(&id);
        self.maybe_undecoded.remove(&id);
        self.pending.insert(id);
        self.unqueue(id);
        self.queued.insert((stamp.size <= LARGE_FILE_BYTES, id));
    }

    pub(super) fn remove(&mut self, path: &RelPath) {
        let Some(id) = self.ids.remove(path) else { return };
        self.entries[id as usize] = None;
        self.vacant.push(id);
        self.skipped.remove(&id);
        self.incomplete.remove(&id);
        self.maybe_undecoded.remove(&id);
        self.pending.remove(&id);
        self.unqueue(id);
    }

    /// Records what `task` found, unless the file has changed again meanwhile.
    pub(super) fn complete(&mut self, task: &Task, hash: ContentHash, summary: Summary) {
        let is_awaited = |entry: &&mut Entry| entry.task.version == task.version && entry.content.is_none();
        let Some(entry) = self.entries[task.id as usize].as_mut().filter(is_awaited) else { return };
        let unread = if task.grammar.has_outline() { summary.damaged_words } else { Some(summary.words.clone()) };
        entry.content = Some((hash, summary.words));
        self.pending.remove(&task.id);
        self.unqueue(task.id);
        self.skipped.extend(summary.skip.map(|skip| (task.id, skip)));
        self.incomplete.extend(unread.map(|words| (task.id, words)));
        if summary.has_replacement_character {
            self.maybe_undecoded.insert(task.id, summary.may_be_misread);
        }
        self.names.add(task.id, &summary.names);
        self.names.compact_if_due();
    }

    pub(super) fn add_names_to_content(&mut self, hash: ContentHash, names: &str) {
        for entry in self.entries.iter().flatten().filter(|it| it.content.as_ref().is_some_and(|it| it.0 == hash)) {
            self.names.add(entry.task.id, names);
        }
    }

    /// Grows whenever a file becomes pending.
    pub(super) fn latest_version(&self) -> u64 {
        self.versions
    }

    /// The pending files in `scope` that became so after `version`.
    pub(super) fn pending_since(&self, version: u64, scope: &RelPath) -> Vec<Task> {
        if version == self.versions {
            return Vec::new();
        }
        let mut tasks = self.pending_in(scope);
        tasks.retain(|task| task.version > version);
        tasks
    }

    pub(super) fn has_queued(&self) -> bool {
        !self.queued.is_empty()
    }

    pub(super) fn take_queued(&mut self) -> Option<Task> {
        let (_, id) = self.queued.pop_first()?;
        Some(self.entry(id)?.task.clone())
    }

    pub(super) fn pending_in(&self, scope: &RelPath) -> Vec<Task> {
        let tasks = self.pending.iter().filter_map(|&id| Some(&self.entry(id)?.task));
        tasks.filter(|task| scope.holds(&task.path)).cloned().collect()
    }

    pub(super) fn task_for(&self, path: &str) -> Option<&Task> {
        Some(&self.entry(*self.ids.get(path)?)?.task)
    }

    pub(super) fn hash_of(&self, path: &RelPath) -> Option<ContentHash> {
        let id = self.ids.get(path).filter(|id| !self.skipped.contains_key(id))?;
        Some(self.entry(*id)?.content.as_ref()?.0)
    }

    /// Those of `ids` that are in `scope`, outlined, and whose words `keep` accepts; in path order.
    pub(super) fn files(
        &self,
        ids: impl Iterator<Item = FileId>,
        scope: &RelPath,
        keep: impl Fn(&WordFilter) -> bool,
    ) -> Vec<IndexedFile> {
        let file = |id| {
            let Entry { task, content } = self.entry(id)?;
            let (hash, _) = content.as_ref().filter(|(_, words)| keep(words) && scope.holds(&task.path))?;
            (!self.skipped.contains_key(&id)).then(|| task.with_hash(*hash))
        };
        let mut files: Vec<_> = ids.filter_map(file).collect();
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        files
    }

    /// Whether the file's own name declares a type that is one of `names`.
    pub(super) fn implies_type(&self, id: FileId, names: &[&str]) -> bool {
        self.entry(id).and_then(|entry| entry.task.implied_type()).is_some_and(|it| names.contains(&it))
    }

    pub(super) fn all_ids(&self) -> impl Iterator<Item = FileId> {
        0..self.entries.len() as FileId
    }

    pub(super) fn incomplete_ids(&self, keep: impl Fn(&WordFilter) -> bool) -> impl Iterator<Item = FileId> {
        self.incomplete.iter().filter(move |(_, words)| keep(words)).map(|(id, _)| *id)
    }

    pub(super) fn skipped(&self, scope: &RelPath, keep: impl Fn(&WordFilter) -> bool) -> Vec<(RelPath, Skip)> {
        let file = |(&id, &skip): (&FileId, &Skip)| {
            let Entry { task, content } = self.entry(id)?;
            (scope.holds(&task.path) && keep(&content.as_ref()?.1)).then(|| (task.path.clone(), skip))
        };
        let mut files: Vec<_> = self.skipped.iter().filter_map(file).collect();
        files.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        files
    }

    /// The files in `scope` whose text holds U+FFFD, so that they may hide `name`.
    pub(super) fn maybe_undecoded(&self, scope: &RelPath, name: &str) -> Vec<RelPath> {
        let probe = WordProbe::new(name);
        let mut paths = Vec::new();
        for (&id, &may_be_misread) in &self.maybe_undecoded {
            let Some(Entry { task, content: Some((_, words)) }) = self.entry(id) else { continue };
            if scope.holds(&task.path) && (!name.is_ascii() || may_be_misread && words.may_hold(&probe)) {
                paths.push(task.path.clone());
            }
        }
        paths
    }

    pub(super) fn count_by_grammar(&self) -> BTreeMap<Grammar, usize> {
        let mut counts = BTreeMap::new();
        self.entries.iter().flatten().for_each(|entry| *counts.entry(entry.task.grammar).or_default() += 1);
        counts
    }

    pub(super) fn pending_count(&self) -> usize {
        self.pending.len()
    }

    pub(super) fn damaged_count(&self) -> usize {
        self.incomplete_ids(|_| true)
            .filter_map(|id| self.entry(id))
            .filter(|entry| entry.task.grammar.can_parse())
            .count()
    }

    fn unqueue(&mut self, id: FileId) {
        self.queued.remove(&(false, id));
        self.queued.remove(&(true, id));
    }

    fn entry(&self, id: FileId) -> Option<&Entry> {
        self.entries.get(id as usize)?.as_ref()
    }
}
