//! Gets the summary of each file: from what an earlier run stored, or by reading and parsing it.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::table::{LARGE_FILE_BYTES, Table, Task};
use super::{Index, State};
use crate::allocator::release_freed_memory;
use crate::store::{Key, Recall, Remembered, StampedContent};
use crate::syntax::{self, Grammar, Outline, Skip, Summary};
use crate::text::{ContentHash, ReadError, RelPath, Source, WordFilter, WordSet, without_zeros};

/// Up to this size, the words of a file that is too large to parse are still collected.
const MAX_SCANNED_BYTES: u64 = 64 << 20;
const SCAN_CHUNK_BYTES: u64 = 1 << 20;
/// This much of a chunk is read again with the next, so that a name on the boundary is seen whole.
const SCAN_OVERLAP_BYTES: usize = 1024;

/// What reading one file gave.
pub(super) struct Ingested {
    pub(super) hash: ContentHash,
    pub(super) summary: Summary,
    /// The outline, if the file had to be parsed.
    pub(super) outline: Option<Outline>,
}

/// What becomes of an outline that was parsed to index a file. It is stored in either case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FreshOutline {
    Drop,
    /// A caller is about to ask for it.
    KeepInMemory,
}

impl Index {
    /// Reads the file of `task` into the table.
    pub(super) fn index_file(&self, task: &Task, fresh_outline: FreshOutline) {
        let Ingested { hash, mut summary, outline } = self.ingest(task);
        if let Some(additions) = self.store.additions(hash) {
            // The fresh outline is the grammar's alone and lacks these additions, so it is not kept in memory.
            summary.add_names(&additions.names);
        } else if fresh_outline == FreshOutline::KeepInMemory
            && let Some(outline) = outline
        {
            self.store.keep_in_memory(Key { hash, grammar: task.grammar }, Arc::new(outline));
        }
        self.state.lock().table.complete(task, hash, summary);
        self.store.flush_if_due();
    }

    /// Reads the file of `task` into the store, parsing it only if its content is new there.
    pub(super) fn ingest(&self, task: &Task) -> Ingested {
        // A lookup names a skipped file as a gap if the file's word filter may hold the name. So an unreadable file is
        // a gap for every name, and a binary file, whose filter is empty, for none.
        let ingested = match self.read_source(&task.path) {
            Ok(source) => self.ingest_text(task.grammar, &source),
            // A file that cannot be opened now may be readable later, so this result is kept out of the store.
            Err(ReadError::Io(_)) => return skipped(task, Skip::Unreadable, WordFilter::everything()),
            Err(ReadError::Binary) => self.store_skipped(task, Skip::Binary, WordFilter::default()),
            Err(ReadError::TooLarge) => self.store_skipped(task, Skip::TooLarge, self.words_without_decoding(task)),
            Err(ReadError::UnknownEncoding) => {
                self.store_skipped(task, Skip::UnknownEncoding, self.words_without_decoding(task))
            }
        };
        // A later run takes an equal stamp to mean equal content, which an unreliable stamp does not promise.
        if task.stamp.is_reliable {
            let content = StampedContent { digest: task.stamp.digest, hash: ingested.hash };
            self.store.remember(self.project, &task.path, content);
        }
        ingested
    }

    /// Gets the summary of `source` from the store, or else by parsing it.
    fn ingest_text(&self, grammar: Grammar, source: &Source) -> Ingested {
        let hash = source.hash();
        if let Some(summary) = self.store.summary(Key { hash, grammar }) {
            return Ingested { hash, summary, outline: None };
        }
        let (summary, outline) = self.parse_and_store(grammar, source);
        Ingested { hash, summary, outline: Some(outline) }
    }

    /// Outlines `source`, and queues the outline and its summary to be stored.
    pub(super) fn parse_and_store(&self, grammar: Grammar, source: &Source) -> (Summary, Outline) {
        // To bound memory, the whole process parses only one large file at a time.
        static LARGE_FILE: Mutex<()> = Mutex::new(());
        let is_large = source.text().len() as u64 > LARGE_FILE_BYTES;
        let _turn = if is_large { Some(LARGE_FILE.lock()) } else { None };

        let outline = syntax::outline(grammar, source);
        if is_large {
            release_freed_memory();
        }
        let summary = syntax::summarize(grammar, &outline, source);
        self.store.add(Key::of(source, grammar), &summary, &outline);
        (summary, outline)
    }

    /// Stores that the file of `task` has no outline, so that a later run need not find that out again.
    fn store_skipped(&self, task: &Task, skip: Skip, words: WordFilter) -> Ingested {
        let ingested = skipped(task, skip, words);
        self.store.add(Key { hash: ingested.hash, grammar: task.grammar }, &ingested.summary, &Outline::default());
        ingested
    }

    /// The words of a file that cannot be outlined. They let an answer name the file only when it could matter.
    fn words_without_decoding(&self, task: &Task) -> WordFilter {
        self.scan_words(task).unwrap_or_else(WordFilter::everything)
    }

    /// Collects a file's words in chunks, reading it as UTF-8. It is `None` if that cannot give all of them.
    fn scan_words(&self, task: &Task) -> Option<WordFilter> {
        if task.stamp.size > MAX_SCANNED_BYTES {
            return None;
        }
        let mut file = File::open(task.path.under(&self.root)).ok()?;
        let mut words = WordSet::default();
        let mut bytes = Vec::new();
        while file.by_ref().take(SCAN_CHUNK_BYTES).read_to_end(&mut bytes).ok()? > 0 {
            // Of UTF-16, dropping the zero bytes recovers only the ASCII words. A filter must never miss a word, so no
            // filter is made for such a file.
            if Source::is_marked_utf16(&bytes) {
                return None;
            }
            words.add_text(&without_zeros(&bytes));
            bytes.drain(..bytes.len().saturating_sub(SCAN_OVERLAP_BYTES));
        }
        Some(words.into_filter())
    }

    /// Locks the state. The first call fills the table with the files that have not changed since an earlier run.
    pub(super) fn recalled_state(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock();
        if state.is_recalled {
            return state;
        }
        state.is_recalled = true;

        let added_names = self.store.added_names();
        self.store.recall(self.project, Recall::HashesAndSummaries, |remembered| {
            let Some(task) = self.unchanged_task(&state.table, &remembered).cloned() else { return };
            let Some(mut summary) = remembered.summary else { return };
            if let Some(names) = added_names.get(&remembered.hash) {
                summary.add_names(names);
            }
            state.table.complete(&task, remembered.hash, summary);
        });
        state
    }

    /// The task for a `remembered` file, if the file is still as an earlier run left it. A file that
    /// is gone is forgotten.
    pub(super) fn unchanged_task<'t>(&self, table: &'t Table, remembered: &Remembered<'_>) -> Option<&'t Task> {
        let Some(task) = table.task_for(remembered.path) else {
            // Files outside the root join the table only after `Index::set_outside`, which may not have been called
            // yet. So such a file may still exist, and it is not forgotten.
            if !remembered.path.starts_with("../") {
                self.store.forget(self.project, &RelPath::root().child(remembered.path));
            }
            return None;
        };
        // What is stored of a file holds only for the grammar that read it, so that must be the same too.
        let is_unchanged = task.stamp.digest == remembered.digest && task.grammar.name() == remembered.grammar;
        if is_unchanged { Some(task) } else { None }
    }
}

/// The result for a file that has no text. Its path and stamp stand in for its content in the hash.
fn skipped(task: &Task, skip: Skip, words: WordFilter) -> Ingested {
    let hash = ContentHash::of(format!("{}\0{}", task.path, task.stamp.digest).as_bytes());
    // This flag is what makes lookups consider that the file's encoding may hide a name.
    let has_replacement_character = skip == Skip::UnknownEncoding;
    let summary = Summary { skip: Some(skip), words, has_replacement_character, ..Summary::default() };
    Ingested { hash, summary, outline: None }
}
