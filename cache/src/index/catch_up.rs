//! Indexes the pending files that could matter to a lookup, so that it need not wait for the rest.

use std::time::{Duration, Instant};

use memchr::memmem::Finder;
use parking_lot::MutexGuard;
use rayon::prelude::*;

use super::document::FileVersion;
use super::ingest::FreshOutline;
use super::table::Task;
use super::{Index, State};
use crate::text::{RelPath, Source};

/// Files that still change after this many rounds of indexing count as not indexed.
const MAX_ROUNDS: usize = 4;

/// Limits the work that a lookup does on files that are not indexed yet.
#[derive(Clone, Copy)]
pub struct ParseBudget<'a> {
    /// How long it may spend parsing them.
    pub parsing: Duration,
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

/// The state after catching up. It is still locked, so that no file becomes pending before it is searched.
pub(super) struct CaughtUp<'a> {
    pub(super) state: MutexGuard<'a, State>,
    /// How many files that could matter are still not indexed.
    pub(super) unparsed: usize,
}

impl Index {
    /// Indexes as much of `scope` as `budget` allows.
    pub fn warm_up(&self, scope: &RelPath, budget: ParseBudget<'_>) {
        // Without needles, every pending file matches.
        self.catch_up(scope, &[], budget);
    }

    /// The version of each of these source files, which are indexed if need be. It is `None` if one of them is not a
    /// source of the project, or if there was no time to index it.
    pub fn versions(&self, paths: &[RelPath], budget: ParseBudget<'_>) -> Option<Vec<FileVersion>> {
        let mut state = self.recalled_state();
        let unread = paths.iter().filter(|path| state.table.version_of(path).is_none());
        let pending: Vec<Task> = unread.filter_map(|path| state.table.task_for(path.as_str())).cloned().collect();
        if !pending.is_empty() {
            MutexGuard::unlocked(&mut state, || self.index_matching(pending, &[], budget));
        }
        paths.iter().map(|path| state.table.version_of(path)).collect()
    }

    /// Indexes the pending files in `scope` that hold all `needles`.
    pub(super) fn catch_up(&self, scope: &RelPath, needles: &[Needle], budget: ParseBudget<'_>) -> CaughtUp<'_> {
        let mut state = self.recalled_state();
        let mut pending = state.table.pending_in(scope);
        let mut unparsed = 0;
        // While the lock is released, another call's refresh can make a file pending again. Without
        // a further round, that file would be left out of the answer without a word.
        for _ in 0..MAX_ROUNDS {
            if pending.is_empty() {
                break;
            }
            let version = state.table.latest_version();
            unparsed += MutexGuard::unlocked(&mut state, || self.index_matching(pending, needles, budget));
            pending = state.table.pending_since(version, scope);
        }
        CaughtUp { state, unparsed: unparsed + pending.len() }
    }

    /// Indexes the `pending` files that hold all `needles`. Returns how many there was no time for.
    fn index_matching(&self, pending: Vec<Task>, needles: &[Needle], budget: ParseBudget<'_>) -> usize {
        // Once the call is cancelled, files are kept without being searched, so that each counts as unparsed below.
        let keep_if_matching = |buffer: &mut Vec<u8>, task: Task| {
            if (budget.is_cancelled)() || self.may_hold(&task, needles, buffer) { Some(task) } else { None }
        };
        let mut matching: Vec<Task> = pending.into_par_iter().map_init(Vec::new, keep_if_matching).flatten().collect();

        // If time runs out, the likeliest files are done: those named after a needle, and then the smallest.
        matching.sort_by_cached_key(|task| {
            let is_named_so = needles.iter().any(|needle| task.path.stem().eq_ignore_ascii_case(&needle.word));
            (!is_named_so, task.stamp.size)
        });

        // The caller is about to search the files that hold the needles, so their outlines are kept in memory. Without
        // needles this is only a warm-up, and the outlines are just stored.
        let fresh_outline = if needles.is_empty() { FreshOutline::Drop } else { FreshOutline::KeepInMemory };
        let deadline = Instant::now() + budget.parsing;
        let index_if_in_time = |task: &Task| {
            let is_in_time = Instant::now() < deadline && !(budget.is_cancelled)();
            if is_in_time {
                self.index_file(task, fresh_outline);
            }
            is_in_time
        };
        // Unlike `par_iter`, `par_bridge` hands the files out in their order.
        matching.iter().par_bridge().map(index_if_in_time).filter(|is_indexed| !is_indexed).count()
    }

    /// Whether the file of `task` may hold all `needles`, by a search of its bytes. They are read into `buffer`.
    fn may_hold(&self, task: &Task, needles: &[Needle], buffer: &mut Vec<u8>) -> bool {
        if needles.is_empty() {
            return true;
        }
        // A file that cannot be read or decoded is let through, since indexing it records that.
        if Source::read_bytes(&task.path.under(&self.root), task.stamp.size, buffer).is_err() {
            return true;
        }
        // Decoding is needed only for UTF-16, or for a needle beyond ASCII, whose bytes depend on the encoding.
        let can_search_bytes = Source::keeps_ascii(buffer) && needles.iter().all(|needle| needle.word.is_ascii());
        if !can_search_bytes {
            match Source::decode(task.path.file_name(), buffer, self.encoding) {
                Ok(source) if source.is_encoding_known() => *buffer = source.text().into(),
                _ => return true,
            }
        }
        // `Cart.razor` declares the type `Cart` without holding that word.
        needles.iter().all(|needle| needle.is_in(buffer) || task.implied_type() == Some(needle.word.as_str()))
    }
}

/// A word that a file must hold to matter to a lookup.
pub(super) struct Needle {
    pub(super) word: String,
    finder: Finder<'static>,
    is_whole_word: bool,
}

impl Needle {
    /// Matches only `word` itself.
    pub(super) fn whole_word(word: &str) -> Self {
        Self { word: word.to_owned(), finder: Finder::new(word).into_owned(), is_whole_word: true }
    }

    /// Matches inside longer words too, and in any ASCII case.
    pub(super) fn fragment(fragment: &str) -> Self {
        let word = fragment.to_ascii_lowercase();
        Self { finder: Finder::new(&word).into_owned(), word, is_whole_word: false }
    }

    fn is_in(&self, bytes: &[u8]) -> bool {
        if !self.is_whole_word {
            return self.finder.find(&bytes.to_ascii_lowercase()).is_some();
        }
        let is_word_byte = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
        self.finder
            .find_iter(bytes)
            .any(|at| !is_word_byte(bytes[..at].last()) && !is_word_byte(bytes.get(at + self.word.len())))
    }
}
