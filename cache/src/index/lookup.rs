//! Finds the files that declare or use a name, and says which files could not be searched.

use std::collections::BTreeSet;

use parking_lot::MutexGuard;

use super::catch_up::{CaughtUp, Needle, ParseBudget};
use super::document::IndexedFile;
use super::table::Table;
use super::{Index, State};
use crate::syntax::{NameKey, Skip, TOP_LEVEL_NAME};
use crate::text::words::words;
use crate::text::{ReadError, RelPath, WordProbe};

/// Up to this many matching names, a lookup fills [`Lookup::names`].
const FEW_NAMES: usize = 32;

/// The declared names to look for.
pub enum NameQuery<'a> {
    Exact(&'a str),
    Matching {
        matches: &'a dyn Fn(&str) -> bool,
        /// Text that every match holds, in any case. It may be empty.
        fragment: &'a str,
    },
}

/// The result of a search of the index.
#[derive(Debug, Default)]
pub struct Lookup {
    /// The files to look into, in path order. A few may turn out not to match.
    pub files: Vec<IndexedFile>,
    pub gaps: LookupGaps,
    /// The keys of the names that matched, if those are few. With a key, [`Index::excerpt`] reads only the part of a
    /// large outline that has the name.
    pub names: Option<Vec<NameKey>>,
}

/// The files that might matter to a lookup but could not be searched.
#[derive(Debug, Default)]
pub struct LookupGaps {
    /// How many files there was no time to parse.
    pub unparsed: usize,
    /// The files that have no outline, each with the reason.
    pub skipped: Vec<(RelPath, Skip)>,
    /// The files that no grammar reads, or that may hold the name where the grammar met errors.
    pub incomplete: Vec<IndexedFile>,
}

impl Index {
    /// The files in `scope` that declare a matching name.
    ///
    /// `context` narrows them by the names around it, such as `Cart` for `Cart/Add`. A file must hold
    /// all of those as words, or be a template that is named after one.
    pub fn declaring(
        &self,
        query: &NameQuery<'_>,
        context: &[&str],
        scope: &RelPath,
        budget: ParseBudget<'_>,
    ) -> Lookup {
        let (exact_name, fragment) = match *query {
            // The name of C#'s top-level statements is made up, so no word can be required of a file's text.
            NameQuery::Exact(TOP_LEVEL_NAME) => ("", ""),
            NameQuery::Exact(name) => (name, ""),
            NameQuery::Matching { fragment, .. } => ("", fragment),
        };
        let name_and_context = format!("{exact_name} {}", context.join(" "));
        let mut needles: Vec<Needle> = words(fragment).map(Needle::fragment).collect();
        needles.extend(words(&name_and_context).map(Needle::whole_word));
        let CaughtUp { state, unparsed } = self.catch_up(scope, &needles, budget);

        let table = &state.table;
        let names: Vec<&str> = match query {
            NameQuery::Exact(name) => vec![name],
            NameQuery::Matching { matches, .. } => table.names.names().filter(|name| matches(name)).collect(),
        };
        let files = files_declaring(table, &names, context, scope);
        let names = keys_if_few(&names);

        // A file can hide `Cart/Add` only if `Add` is in the part that the grammar could not read. `Cart` may be
        // anywhere in the file.
        let name_probe = WordProbe::new(exact_name);
        let full_probe = WordProbe::new(&name_and_context);
        let mut gaps = LookupGaps {
            unparsed,
            skipped: table.skipped(scope, |words| words.may_hold(&full_probe)),
            incomplete: table.files(table.incomplete_ids(&name_probe), scope, |words| words.may_hold(&full_probe)),
        };
        self.add_undecoded(state, &needles, scope, &mut gaps);
        Lookup { files, gaps, names }
    }

    /// The files in `scope` whose code may hold `name`.
    pub fn holding(&self, name: &str, scope: &RelPath, budget: ParseBudget<'_>) -> Lookup {
        let needles: Vec<Needle> = words(name).map(Needle::whole_word).collect();
        let CaughtUp { state, unparsed } = self.catch_up(scope, &needles, budget);

        let table = &state.table;
        let probe = WordProbe::new(name);
        let files = table.files(table.all_ids(), scope, |words| words.may_hold(&probe));
        let mut gaps = LookupGaps {
            unparsed,
            skipped: table.skipped(scope, |words| words.may_hold(&probe)),
            incomplete: table.files(table.incomplete_ids(&probe), scope, |_| true),
        };
        self.add_undecoded(state, &needles, scope, &mut gaps);
        Lookup { files, gaps, names: None }
    }

    /// Every source file in `scope`.
    pub fn sources(&self, scope: &RelPath, budget: ParseBudget<'_>) -> Lookup {
        // An empty name has no words to require, so every file matches it.
        self.holding("", scope, budget)
    }

    /// Shows `visit` every name declared in the files indexed so far, and some that no longer are.
    pub fn visit_names(&self, mut visit: impl FnMut(&str)) {
        for name in self.recalled_state().table.names.names() {
            visit(name);
        }
    }

    /// Adds the files that may hide a match because their encoding is not known. It takes the lock
    /// so as to release it before reading them.
    fn add_undecoded(&self, state: MutexGuard<'_, State>, needles: &[Needle], scope: &RelPath, gaps: &mut LookupGaps) {
        let words: Vec<&str> = needles.iter().map(|needle| needle.word.as_str()).collect();
        let candidates = state.table.maybe_undecoded(scope, &words.join(" "));
        drop(state);

        for path in candidates {
            // A U+FFFD may also stand in a file whose encoding is known, which only its bytes can tell.
            let is_unknown = match self.read_source(&path) {
                Ok(source) => !source.is_encoding_known(),
                Err(error) => matches!(error, ReadError::UnknownEncoding),
            };
            if is_unknown {
                gaps.skipped.push((path, Skip::UnknownEncoding));
            }
        }
        gaps.skipped.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        gaps.skipped.dedup();
    }
}

/// The files in `scope` that are listed under one of `names` and fit `context`, in path order.
fn files_declaring(table: &Table, names: &[&str], context: &[&str], scope: &RelPath) -> Vec<IndexedFile> {
    let mut ids: Vec<_> = names.iter().flat_map(|name| table.names.files_declaring(name)).collect();
    ids.sort_unstable();
    ids.dedup();

    // `Cart.razor` declares the members of `Cart` without holding that word.
    let (templates, others): (Vec<_>, Vec<_>) = ids.into_iter().partition(|&id| table.implies_type(id, context));
    let probe = WordProbe::new(&context.join(" "));
    let mut files = table.files(others, scope, |words| words.may_hold(&probe));
    if !templates.is_empty() {
        files.extend(table.files(templates, scope, |_| true));
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    }
    files
}

/// The distinct keys of `names` in order, unless there are too many names.
fn keys_if_few(names: &[&str]) -> Option<Vec<NameKey>> {
    if names.len() > FEW_NAMES {
        return None;
    }
    let keys: BTreeSet<NameKey> = names.iter().map(|name| NameKey::of(name)).collect();
    Some(keys.into_iter().collect())
}
