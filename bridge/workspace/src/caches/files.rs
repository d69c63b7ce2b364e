//! This cache keeps the facts that a feature derives from each file, until the file's content changes.
//!
//! A file's *facts* are whatever the feature computes from that file alone, such as the names that it uses.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::files::Revision;
use symbridge_cache::index::{Document, Index, IndexedFile, LookupGaps};
use symbridge_cache::syntax::Skip;
use symbridge_cache::text::{ContentHash, RelPath};
use tokio::time::Instant;

use crate::query::Query;
use crate::workspace::skip_of;

/// Holds a `T` for each of a feature's files. A `T` must depend on nothing but the file's path and content.
///
/// What a cancelled call has read stays here, so the next call goes on from where that one stopped.
pub struct FileCache<T> {
    state: Mutex<State<T>>,
}

/// The facts of all of a feature's files at one moment.
pub struct FileSet<T> {
    /// The files that have been read, in the order in which they were listed.
    pub files: Vec<(RelPath, Arc<T>)>,
    /// The files that were skipped, and how many were not reached before the deadline.
    pub gaps: LookupGaps,
}

struct State<T> {
    entries: FxHashMap<RelPath, Entry<T>>,
    /// The index's changes up to this revision are marked in `entries`.
    revision: Revision,
    /// The last result of [`FileCache::update`].
    last: Option<Arc<FileSet<T>>>,
    /// Whether `last` has every file as it is at `revision`.
    is_current: bool,
}

struct Entry<T> {
    /// The facts with the hash of the content that they came from, or else why the file was skipped.
    facts: Result<(ContentHash, Arc<T>), Skip>,
    /// Whether the file has been written since it was read. Its content need not have changed.
    is_stale: bool,
}

impl<T> Default for FileCache<T> {
    fn default() -> Self {
        let state =
            State { entries: FxHashMap::default(), revision: Revision::default(), last: None, is_current: false };
        Self { state: Mutex::new(state) }
    }
}

impl<T: Send + Sync> FileCache<T> {
    /// Returns the facts of the files that `list` names, as of the last refresh. Blocks.
    ///
    /// Only new and changed files are passed to `derive`, in parallel and until `deadline` at most. If no facts have
    /// changed, the result is the same `Arc` as last time. If the index has not changed at all, not even `list` is
    /// called, so what it returns must depend on the index alone.
    pub fn update(
        &self,
        query: &Query,
        deadline: Option<Instant>,
        list: impl FnOnce() -> Result<Vec<RelPath>>,
        derive: impl Fn(&Document) -> Result<T, Skip> + Sync,
    ) -> Result<Arc<FileSet<T>>> {
        let index = &query.workspace.index;
        let mut state = self.state.lock();
        // The call may have been given up while it waited for the lock.
        query.cancelled.check()?;
        state.mark_changes(index);
        if state.is_current
            && let Some(last) = &state.last
        {
            return Ok(last.clone());
        }

        let paths = list()?;
        let must_stop = || query.cancelled.is_cancelled() || deadline.is_some_and(|end| Instant::now() >= end);
        let read_if_needed = |path: &RelPath| {
            let known = state.entries.get(path);
            // A file is left as it is if its entry is up to date, or if there is no time left to read it.
            if known.is_some_and(|entry| !entry.is_stale) || must_stop() {
                return None;
            }
            Some((path.clone(), read_entry(index, path, known, &derive)))
        };
        let fresh: Vec<_> = paths.par_iter().filter_map(read_if_needed).collect();
        state.entries.extend(fresh);
        query.cancelled.check()?;

        Ok(state.publish(paths))
    }

    /// Returns the facts of exactly these versions of `files`, in their order, and forgets all other files. Blocks.
    ///
    /// It is the alternative to [`Self::update`] for a feature that must agree with a snapshot that it already holds,
    /// such as a graph. It fails if a file that has to be read has changed since then.
    pub fn of_versions(
        &self,
        query: &Query,
        files: &[&IndexedFile],
        derive: impl Fn(&Document) -> T + Sync,
    ) -> Result<Vec<Arc<T>>> {
        let mut state = self.state.lock();
        let facts_of = |file: &&IndexedFile| {
            query.cancelled.check()?;
            match state.entries.get(&file.path).and_then(|entry| entry.facts_for(file.hash)) {
                Some(facts) => Ok(facts),
                None => Ok(Arc::new(derive(&query.workspace.document(file)?))),
            }
        };
        let results: Vec<Result<Arc<T>>> = files.par_iter().map(facts_of).collect();

        let mut former = std::mem::take(&mut state.entries);
        state.entries.reserve(files.len());
        state.is_current = false;
        for (file, result) in files.iter().zip(&results) {
            let entry = match result {
                // The caller's version need not be the one on disk, so `update` has to read the file again.
                Ok(facts) => Some(Entry { facts: Ok((file.hash, facts.clone())), is_stale: true }),
                // The file was not read this time, so it keeps the entry that it had.
                Err(_) => former.remove(&file.path),
            };
            if let Some(entry) = entry {
                state.entries.insert(file.path.clone(), entry);
            }
        }
        results.into_iter().collect()
    }
}

impl<T> FileSet<T> {
    /// The facts alone, in order.
    pub fn facts(&self) -> impl Iterator<Item = &Arc<T>> {
        self.files.iter().map(|(_, facts)| facts)
    }

    /// Whether every file was reached before the deadline.
    pub fn is_finished(&self) -> bool {
        self.gaps.unparsed == 0
    }

    /// Returns the paths that have been added, changed or removed since `earlier`, sorted.
    pub fn changed_since(&self, earlier: &Self) -> Vec<RelPath> {
        let mut before: FxHashMap<&RelPath, &Arc<T>> =
            earlier.files.iter().map(|(path, facts)| (path, facts)).collect();
        let mut changed = Vec::new();
        for (path, facts) in &self.files {
            let is_unchanged = before.remove(path).is_some_and(|old| Arc::ptr_eq(old, facts));
            if !is_unchanged {
                changed.push(path.clone());
            }
        }
        // The paths that are left in `before` have been removed.
        changed.extend(before.into_keys().cloned());
        changed.sort_unstable();
        changed
    }

    /// Whether both sets have the same gaps, and the very same `Arc`s of facts in the same order.
    fn is_same_as(&self, other: &Self) -> bool {
        self.gaps.unparsed == other.gaps.unparsed
            && self.gaps.skipped == other.gaps.skipped
            && self.facts().map(Arc::as_ptr).eq(other.facts().map(Arc::as_ptr))
    }
}

impl<T> State<T> {
    /// Marks the files that the index has seen change since the last call.
    fn mark_changes(&mut self, index: &Index) {
        if index.revision() == self.revision {
            return;
        }
        let (revision, changes) = index.changes_since(self.revision);
        self.revision = revision;
        self.is_current = false;
        for change in changes {
            if let Some(entry) = self.entries.get_mut(&change.path) {
                entry.is_stale = true;
            }
        }
    }

    /// Gathers the facts of `paths` into the new `last`, and forgets all other files.
    fn publish(&mut self, paths: Vec<RelPath>) -> Arc<FileSet<T>> {
        let mut former = std::mem::take(&mut self.entries);
        self.entries.reserve(paths.len());
        let mut set = FileSet { files: Vec::with_capacity(paths.len()), gaps: LookupGaps::default() };
        for path in paths {
            // A file that has no entry, or a stale one, was not reached before the deadline.
            let Some(mut entry) = former.remove(&path) else {
                set.gaps.unparsed += 1;
                continue;
            };
            match &entry.facts {
                _ if entry.is_stale => set.gaps.unparsed += 1,
                Ok((_, facts)) => set.files.push((path.clone(), facts.clone())),
                Err(skip) => set.gaps.skipped.push((path.clone(), *skip)),
            }
            // A file can become readable without being written, so nothing else would mark it as stale. This has it
            // tried again whenever `update` next reads files.
            entry.is_stale |= matches!(entry.facts, Err(Skip::Unreadable));
            self.entries.insert(path, entry);
        }

        self.is_current = set.is_finished();
        // Handing out the same `Arc` again keeps valid whatever is keyed on this set by identity.
        match &self.last {
            Some(last) if last.is_same_as(&set) => last.clone(),
            _ => self.last.insert(Arc::new(set)).clone(),
        }
    }
}

impl<T> Entry<T> {
    /// Returns the facts if they were derived from the content that has this hash.
    fn facts_for(&self, hash: ContentHash) -> Option<Arc<T>> {
        match &self.facts {
            Ok((known_hash, facts)) if *known_hash == hash => Some(facts.clone()),
            _ => None,
        }
    }
}

/// Reads a file, and derives its facts unless `former` has them for the same content.
fn read_entry<T>(
    index: &Index,
    path: &RelPath,
    former: Option<&Entry<T>>,
    derive: impl Fn(&Document) -> Result<T, Skip>,
) -> Entry<T> {
    let document = match index.read(path) {
        Ok(document) => document,
        Err(error) => return Entry { facts: Err(skip_of(&error)), is_stale: false },
    };
    let hash = document.source.hash();
    let facts = match former.and_then(|entry| entry.facts_for(hash)) {
        Some(facts) => Ok(facts),
        None => derive(&document).map(Arc::new),
    };
    Entry { facts: facts.map(|facts| (hash, facts)), is_stale: false }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    const TWO_FILES: &str = "//- a.py\na = 1\n//- b.py\nb = 1\n";

    /// The facts of a file are its text.
    fn update(cache: &FileCache<String>, query: &Query, deadline: Option<Instant>) -> Result<Arc<FileSet<String>>> {
        let list = || Ok(query.workspace.index.paths(&RelPath::root(), |path| path.has_extension(&["py"])));
        cache.update(query, deadline, list, |document| Ok(document.source.text().to_owned()))
    }

    #[test]
    fn only_added_changed_and_removed_files_count_as_changed() {
        let fixture = Fixture::new("//- a.py\na = 1\n//- b.py\nb = 1\n//- c.py\nc = 1\n");
        let cache = FileCache::default();
        let before = update(&cache, &fixture.query(), None).unwrap();
        fixture.write("a.py", "a = 2\n");
        fixture.remove("c.py");
        fixture.write("d.py", "d = 1\n");
        let after = update(&cache, &fixture.query(), None).unwrap();
        assert_eq!(after.changed_since(&before), ["a.py", "c.py", "d.py"].map(RelPath::parse));
        assert_eq!(Vec::from_iter(after.facts().map(|text| text.as_str())), ["a = 2\n", "b = 1\n", "d = 1\n"]);
    }

    #[test]
    fn a_write_that_changes_no_facts_keeps_the_same_set() {
        let fixture = Fixture::new(TWO_FILES);
        let cache = FileCache::default();
        let before = update(&cache, &fixture.query(), None).unwrap();
        fixture.write("a.py", "a = 1\n");
        fixture.write("notes.txt", "other");
        assert!(Arc::ptr_eq(&before, &update(&cache, &fixture.query(), None).unwrap()));
    }

    #[test]
    fn files_beyond_the_deadline_are_counted_and_read_by_the_next_call() {
        let fixture = Fixture::new(TWO_FILES);
        let cache = FileCache::default();
        let late = update(&cache, &fixture.query(), Some(Instant::now())).unwrap();
        assert_eq!((late.files.len(), late.gaps.unparsed), (0, 2));
        assert!(update(&cache, &fixture.query(), None).unwrap().is_finished());

        // A changed file that there was no time for is not served as it was before.
        fixture.write("a.py", "a = 2\n");
        let late = update(&cache, &fixture.query(), Some(Instant::now())).unwrap();
        assert!(!late.is_finished() && late.files.iter().all(|(path, _)| path.as_str() != "a.py"));
    }

    #[test]
    fn a_cancelled_call_fails() {
        let fixture = Fixture::new(TWO_FILES);
        let query = fixture.query();
        query.cancelled.cancel();
        assert!(update(&FileCache::default(), &query, None).is_err());
    }

    #[test]
    fn a_given_version_is_served_from_the_cache_but_cannot_be_read_once_it_is_gone() {
        let fixture = Fixture::new(TWO_FILES);
        let file = fixture.document("a.py").file();
        let text_of = |cache: &FileCache<String>| {
            cache.of_versions(&fixture.query(), &[&file], |document| document.source.text().to_owned())
        };
        let cache = FileCache::default();
        text_of(&cache).unwrap();
        fixture.write("a.py", "a = 2\n");
        assert_eq!(*text_of(&cache).unwrap()[0], "a = 1\n");
        assert!(text_of(&FileCache::default()).is_err());
    }
}
