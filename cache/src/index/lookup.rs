//! Finds the files that matter to a question, without waiting for the rest to be indexed.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use memchr::memmem::Finder;
use parking_lot::MutexGuard;
use rayon::prelude::*;

use super::table::Task;
use super::{Index, IndexedFile, State};
use crate::syntax::{NameKey, Skip, TOP_LEVEL_NAME};
use crate::text::words::{WordProbe, words};
use crate::text::{ReadError, RelPath, Source};

const FEW_NAMES: usize = 32;
/// Files that still change after this many rounds of indexing count as not indexed.
const SETTLING_ROUNDS: usize = 4;

/// How long a lookup may spend parsing files that are not indexed yet.
#[derive(Clone, Copy)]
pub struct ParseBudget<'a> {
    pub parsing: Duration,
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

pub enum NameQuery<'a> {
    Exact(&'a str),
    Matching {
        matches: &'a dyn Fn(&str) -> bool,
        /// Text that every match holds, in any case; may be empty.
        fragment: &'a str,
    },
}

#[derive(Debug, Default)]
pub struct Lookup {
    /// In path order. A few may turn out not to match.
    pub files: Vec<IndexedFile>,
    pub gaps: LookupGaps,
    /// The keys of the names that matched, if those are few.
    pub names: Option<Vec<NameKey>>,
}

/// The files that might matter but could not be looked into.
#[derive(Debug, Default)]
pub struct LookupGaps {
    /// How many there was no time to parse.
    pub unparsed: usize,
    pub skipped: Vec<(RelPath, Skip)>,
    /// Those that no grammar reads, or that may hold the name where the grammar met errors.
    pub incomplete: Vec<IndexedFile>,
}

impl Index {
    /// The files in `scope` that declare a matching name and hold all of `context` as words, or
    /// are named after a type in it.
    pub fn declaring(
        &self,
        query: &NameQuery<'_>,
        context: &[&str],
        scope: &RelPath,
        budget: ParseBudget<'_>,
    ) -> Lookup {
        let (text, is_exact) = match *query {
            NameQuery::Exact(TOP_LEVEL_NAME) => ("", false),
            NameQuery::Exact(name) => (name, true),
            NameQuery::Matching { fragment, .. } => (fragment, false),
        };
        let mut needles: Vec<_> = words(text).map(|word| Needle::new(word, is_exact)).collect();
        needles.extend(context.iter().flat_map(|name| words(name)).map(|word| Needle::new(word, true)));
        let (state, unparsed) = self.settle(scope, &needles, budget);

        let table = &state.table;
        let names: Vec<&str> = match query {
            NameQuery::Exact(name) => vec![name],
            NameQuery::Matching { matches, .. } => table.names.names().filter(|name| matches(name)).collect(),
        };
        let mut ids: Vec<_> = names.iter().flat_map(|name| table.names.files_declaring(name)).collect();
        ids.sort_unstable();
        ids.dedup();
        let by_name = WordProbe::new(if is_exact { text } else { "" });
        let in_context = WordProbe::new(&context.join(" "));
        let in_full = WordProbe::new(&format!("{} {}", if is_exact { text } else { "" }, context.join(" ")));
        let (named, others): (Vec<_>, Vec<_>) = ids.into_iter().partition(|&id| table.implies_type(id, context));
        let mut files = table.files(others.into_iter(), scope, |words| words.may_hold(&in_context));
        if !named.is_empty() {
            files.extend(table.files(named.into_iter(), scope, |_| true));
            files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        }
        let mut lookup = Lookup {
            names: (names.len() <= FEW_NAMES)
                .then(|| names.iter().map(|name| NameKey::of(name)).collect::<BTreeSet<_>>().into_iter().collect()),
            files,
            gaps: LookupGaps {
                unparsed,
                skipped: table.skipped(scope, |words| words.may_hold(&in_full)),
                incomplete: table.files(table.incomplete_ids(|words| words.may_hold(&by_name)), scope, |words| {
                    words.may_hold(&in_full)
                }),
            },
        };
        self.note_undecoded(state, &needles, scope, &mut lookup.gaps);
        lookup
    }

    /// The files in `scope` whose code may hold `name`.
    pub fn holding(&self, name: &str, scope: &RelPath, budget: ParseBudget<'_>) -> Lookup {
        let needles: Vec<_> = words(name).map(|word| Needle::new(word, true)).collect();
        let (state, unparsed) = self.settle(scope, &needles, budget);
        let table = &state.table;
        let probe = WordProbe::new(name);
        let skipped = table.skipped(scope, |words| words.may_hold(&probe));
        let files = table.files(table.all_ids(), scope, |words| words.may_hold(&probe));
        let incomplete = table.files(table.incomplete_ids(|words| words.may_hold(&probe)), scope, |_| true);
        let mut gaps = LookupGaps { unparsed, skipped, incomplete };
        self.note_undecoded(state, &needles, scope, &mut gaps);
        Lookup { files, gaps, names: None }
    }

    /// Adds the files that may hide a match because their encoding is not known.
    fn note_undecoded(&self, state: MutexGuard<'_, State>, needles: &[Needle], scope: &RelPath, gaps: &mut LookupGaps) {
        let words: Vec<&str> = needles.iter().map(|needle| needle.word.as_str()).collect();
        let candidates = state.table.maybe_undecoded(scope, &words.join(" "));
        drop(state);
        for path in candidates {
            let is_unknown = match self.read_source(&path) {
                Ok(source) => !source.is_encoding_known(),
                Err(error) => matches!(error, ReadError::UnknownEncoding),
            };
            if is_unknown {
                gaps.skipped.push((path, Skip::UnknownEncoding));
            }
        }
        gaps.skipped.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        gaps.skipped.dedup();
    }

    /// Every source file in `scope`.
    pub fn sources(&self, scope: &RelPath, budget: ParseBudget<'_>) -> Lookup {
        self.holding("", scope, budget)
    }

    /// Indexes as much of `scope` as `budget` allows.
    pub fn warm_up(&self, scope: &RelPath, budget: ParseBudget<'_>) {
        drop(self.settle(scope, &[], budget));
    }

    /// Shows `visit` every name declared in the files indexed so far, and some that no longer are.
    pub fn visit_names(&self, visit: impl FnMut(&str)) {
        self.recalled_state().table.names.names().for_each(visit);
    }

    /// Indexes the pending files in `scope` that hold all `needles`. Returns the state, still locked, and
    /// how many such files it lacks.
    ///
    /// Another call's refresh can make a file pending again meanwhile, which would hide it without a word.
    fn settle(&self, scope: &RelPath, needles: &[Needle], budget: ParseBudget<'_>) -> (MutexGuard<'_, State>, usize) {
        let mut state = self.recalled_state();
        let mut pending = state.table.pending_in(scope);
        let mut unparsed = 0;
        for _ in 0..SETTLING_ROUNDS {
            if pending.is_empty() {
                break;
            }
            let seen = state.table.latest_version();
            unparsed += MutexGuard::unlocked(&mut state, || self.index_likely(pending, needles, budget));
            pending = state.table.pending_since(seen, scope);
        }
        (state, unparsed + pending.len())
    }

    /// Indexes those of `pending` that hold all `needles`, likeliest first. Returns how many there was no time for.
    fn index_likely(&self, pending: Vec<Task>, needles: &[Needle], budget: ParseBudget<'_>) -> usize {
        let is_hit = |bytes: &mut Vec<u8>, task: &Task| (budget.is_cancelled)() || self.may_hold(task, needles, bytes);
        let scanned = pending.into_par_iter().map_init(Vec::new, |bytes, task| is_hit(bytes, &task).then_some(task));
        let mut hits: Vec<Task> = scanned.flatten().collect();
        let is_named_so = |task: &Task| needles.iter().any(|it| task.path.stem().eq_ignore_ascii_case(&it.word));
        hits.sort_by_cached_key(|task| (!is_named_so(task), task.stamp.size));

        let deadline = Instant::now() + budget.parsing;
        let unparsed = AtomicUsize::new(0);
        hits.iter().par_bridge().for_each(|task| {
            if Instant::now() >= deadline || (budget.is_cancelled)() {
                unparsed.fetch_add(1, Ordering::Relaxed);
            } else {
                self.index_file(task, !needles.is_empty());
            }
        });
        unparsed.into_inner()
    }

    fn may_hold(&self, task: &Task, needles: &[Needle], bytes: &mut Vec<u8>) -> bool {
        if needles.is_empty() {
            return true;
        }
        // Indexing a file that cannot be read or decoded records that.
        if Source::read_bytes(&task.path.under(&self.root), task.stamp.size, bytes).is_err() {
            return true;
        }
        if !Source::keeps_ascii(bytes) || !is_ascii(needles) {
            match Source::decode(task.path.file_name(), bytes, self.encoding) {
                Ok(source) if source.is_encoding_known() => *bytes = source.text().into(),
                _ => return true,
            }
        }
        needles.iter().all(|it| it.is_in(bytes) || task.implied_type() == Some(it.word.as_str()))
    }
}

fn is_ascii(needles: &[Needle]) -> bool {
    needles.iter().all(|needle| needle.word.is_ascii())
}

struct Needle {
    word: String,
    finder: Finder<'static>,
    /// If not, it matches inside longer words and in any ASCII case.
    is_exact: bool,
}

impl Needle {
    fn new(word: &str, is_exact: bool) -> Self {
        let word = if is_exact { word.to_owned() } else { word.to_ascii_lowercase() };
        Self { finder: Finder::new(&word).into_owned(), word, is_exact }
    }

    fn is_in(&self, bytes: &[u8]) -> bool {
        if !self.is_exact {
            return self.finder.find(&bytes.to_ascii_lowercase()).is_some();
        }
        let joins = |at: usize| bytes.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
        self.finder.find_iter(bytes).any(|at| !joins(at.wrapping_sub(1)) && !joins(at + self.word.len()))
    }
}
