//! From a file on disk to its summary, by way of the store.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Index;
use super::table::{Table, Task};
use crate::allocator::release_freed_memory;
use crate::store::Remembered;
use crate::syntax::{self, Grammar, Outline, Skip, Summary};
use crate::text::words::{WordFilter, WordSet};
use crate::text::{ContentHash, ReadError, Source, without_zeros};

/// A syntax tree takes some fifty times the memory of its text, so only one of these is parsed at
/// a time.
pub(super) const LARGE_FILE_BYTES: u64 = 256 << 10;
/// Up to this size, the words of a file that is too large to parse are still collected.
const MAX_SCANNED_BYTES: u64 = 64 << 20;

pub(super) struct Ingested {
    pub(super) hash: ContentHash,
    pub(super) summary: Summary,
    /// Present if the file had to be parsed.
    pub(super) outline: Option<Outline>,
}

impl Index {
    /// Reads `task`'s file into the table. An outline that a caller is about to want is kept at hand.
    pub(super) fn index_file(&self, task: &Task, is_wanted: bool) {
        let Ingested { hash, mut summary, outline } = self.ingest(task);
        match (self.store.additions(hash), outline) {
            (Some((names, _)), _) => summary.names = format!("{}\n{names}", summary.names),
            (None, Some(outline)) if is_wanted => self.store.keep_in_memory((hash, task.grammar), Arc::new(outline)),
            _ => {}
        }
        self.state.lock().table.complete(task, hash, summary);
        self.store.flush_if_due();
    }

    pub(super) fn ingest(&self, task: &Task) -> Ingested {
        let stand_in = || ContentHash::of(format!("{}\0{}", task.path, task.stamp.digest).as_bytes());
        let skipped = |skip, words| {
            let has_replacement_character = skip == Skip::UnknownEncoding;
            let summary = Summary { skip: Some(skip), words, has_replacement_character, ..Summary::default() };
            Ingested { hash: stand_in(), summary, outline: None }
        };
        let ingested = match self.read_source(&task.path) {
            Ok(source) => match self.store.summary((source.hash(), task.grammar)) {
                Some(summary) => Ingested { hash: source.hash(), summary, outline: None },
                None => {
                    let (summary, outline) = self.extract(task.grammar, &source);
                    Ingested { hash: source.hash(), summary, outline: Some(outline) }
                }
            },
            // Not remembered: the cause may pass.
            Err(ReadError::Io(_)) => return skipped(Skip::Unreadable, WordFilter::everything()),
            Err(error) => {
                let words = || self.scan_words(task).unwrap_or_else(WordFilter::everything);
                let ingested = match error {
                    ReadError::TooLarge => skipped(Skip::TooLarge, words()),
                    ReadError::UnknownEncoding => skipped(Skip::UnknownEncoding, words()),
                    _ => skipped(Skip::Binary, WordFilter::default()),
                };
                self.store.add((ingested.hash, task.grammar), &ingested.summary, &Outline::default());
                ingested
            }
        };
        if task.stamp.is_reliable {
            self.store.remember(self.project, &task.path, Some((task.stamp.digest, ingested.hash)));
        }
        ingested
    }

    /// Parses `source` and stores the result.
    pub(super) fn extract(&self, grammar: Grammar, source: &Source) -> (Summary, Outline) {
        static LARGE_FILE: Mutex<()> = Mutex::new(());
        let turn = (source.text().len() as u64 > LARGE_FILE_BYTES).then(|| LARGE_FILE.lock());
        let outline = syntax::outline(grammar, source);
        turn.iter().for_each(|_| release_freed_memory());
        let summary = syntax::summarize(&outline, source);
        self.store.add((source.hash(), grammar), &summary, &outline);
        (summary, outline)
    }

    /// Visits the files whose stamps are as an earlier run left them, and forgets those that are gone.
    pub(super) fn recall(
        &self,
        table: &mut Table,
        with_summaries: bool,
        mut visit: impl FnMut(&mut Table, Task, Remembered<'_>),
    ) {
        self.store.recall(self.project, with_summaries, |remembered| match table.task_for(remembered.path) {
            Some(task) if task.stamp.digest == remembered.digest && task.grammar.name() == remembered.grammar => {
                let task = task.clone();
                visit(table, task, remembered);
            }
            // Paths beyond the root join after the first listing.
            None if !remembered.path.starts_with("../") => {
                self.store.remember(self.project, &crate::text::RelPath::root().child(remembered.path), None);
            }
            _ => {}
        });
    }

    /// Lets answers name a skipped file only when it could matter to them.
    fn scan_words(&self, task: &Task) -> Option<WordFilter> {
        const CHUNK: u64 = 1 << 20;
        /// Carried over between chunks, so that no name is cut in two.
        const OVERLAP: usize = 1024;
        let mut file = File::open(task.path.under(&self.root)).ok().filter(|_| task.stamp.size <= MAX_SCANNED_BYTES)?;
        let (mut words, mut bytes) = (WordSet::default(), Vec::new());
        while file.by_ref().take(CHUNK).read_to_end(&mut bytes).ok()? > 0 {
            // Beyond ASCII, the words of UTF-16 cannot be had this way.
            if Source::is_marked_utf16(&bytes) {
                return None;
            }
            words.add_text(&without_zeros(&bytes));
            bytes.drain(..bytes.len().saturating_sub(OVERLAP));
        }
        Some(words.into_filter())
    }
}
