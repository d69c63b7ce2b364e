//! Finds the declarations that a name path matches, best first.

use std::cell::LazyCell;
use std::sync::Arc;

use rayon::prelude::*;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_cache::index::{Index, IndexedFile, Lookup, NameQuery};
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::{Excerpt, Kind, NameKey, Outline, Symbol, SymbolId, Visibility};
use symbridge_cache::text::RelPath;
use symbridge_workspace::{Place, Query, Workspace};

use crate::name_path::{Fit, NameMatch, NamePath, quoted_if_needed};
use crate::occurrences::Site;
use crate::server_outline::note_damage;

/// Fewer outlines than this are read faster on one thread than they can be shared out.
const PARALLEL_FROM: usize = 16;
const FILES_AT_ONCE: usize = 256;
/// Bounds the memory that a bare wildcard takes in a very large repository.
const MAX_MATCHES: usize = 100_000;

pub struct Found {
    pub matches: Vec<Match>,
    pub coverage: Coverage,
}

/// Outlines are not kept, since a wildcard can match most of them.
#[derive(Clone, Debug)]
pub struct Match {
    pub file: IndexedFile,
    pub id: SymbolId,
    pub fit: Fit,
    rank: Rank,
    /// The slice of a large outline that it was found in, and its id there.
    excerpt: Option<(Arc<Excerpt>, SymbolId)>,
}

impl Match {
    /// Shows `view` an outline that has the symbol, its ancestors and its namesakes, and its id there.
    pub fn view<T>(&self, workspace: &Workspace, view: impl FnOnce(&Outline, SymbolId) -> T) -> Result<T> {
        Ok(match &self.excerpt {
            Some((excerpt, id)) => view(&excerpt.outline, *id),
            None => view(&*workspace.outline(&self.file)?, self.id),
        })
    }
}

/// Less comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    spelling: NameMatch,
    is_auxiliary: bool,
    kind: u8,
    skips_type_parameters: bool,
    is_hidden: bool,
}

#[derive(Clone, Debug, Default)]
pub struct KindFilter {
    pub include: Option<Vec<Kind>>,
    pub exclude: Vec<Kind>,
}

impl KindFilter {
    /// `None` stands for code outside every declaration.
    pub fn accepts(&self, kind: Option<Kind>) -> bool {
        let is_in = |kinds: &Vec<Kind>| kind.is_some_and(|kind| kinds.contains(&kind));
        self.include.as_ref().is_none_or(is_in) && !is_in(&self.exclude)
    }
}

pub fn find(query: &Query, pattern: &NamePath, place: &Place, kinds: &KindFilter) -> Result<Found> {
    let mut found = find_among(query, pattern, &pattern.context(), place, kinds)?;
    if found.matches.iter().any(|it| !it.fit.is_by_module) {
        found.matches.retain(|it| !it.fit.is_by_module);
    } else if !pattern.context().is_empty() && !place.is_file {
        // A module need not hold its own name.
        let wider = find_among(query, pattern, &[], place, kinds)?;
        found = if wider.matches.is_empty() { found } else { wider };
    }
    Ok(found)
}

/// In the files that hold all the words of `context`.
fn find_among(query: &Query, pattern: &NamePath, context: &[&str], place: &Place, kinds: &KindFilter) -> Result<Found> {
    let index = &query.workspace.index;
    let mut coverage = Coverage::syntax();
    let mut matches = if place.is_file {
        let document = query.workspace.read(&place.path)?;
        let matches = matches_in(&document.file(), &document.outline, pattern, kinds);
        if matches.is_empty() {
            note_damage(index, &document, &mut coverage);
        }
        matches
    } else {
        let Lookup { files, gaps, names } = candidates(query, pattern, context, &place.path);
        let in_file = |file: &IndexedFile| {
            let in_slices = names.as_ref().and_then(|names| matches_in_excerpts(index, file, names, pattern, kinds));
            in_slices.or_else(|| Some(matches_in(file, &*index.outline(file)?, pattern, kinds))).unwrap_or_default()
        };
        let mut matches: Vec<Match> = Vec::new();
        for files in files.chunks(FILES_AT_ONCE) {
            query.cancelled.check()?;
            if matches.len() >= MAX_MATCHES {
                coverage.add(Gap::TooManyMatches { stopped_at: files[0].path.clone() });
                break;
            } else if files.len() < PARALLEL_FROM {
                matches.extend(files.iter().flat_map(in_file));
            } else {
                matches.par_extend(files.par_iter().flat_map_iter(in_file));
            }
        }
        coverage.note_unseen(&gaps);
        coverage.note_unread(index, &gaps, !matches.is_empty());
        matches
    };
    // Ruby's `valid?` is a name before it is a pattern.
    if pattern.leaf_name().ends_with('?') && matches.iter().any(|it| it.fit.name_match == NameMatch::Exact) {
        matches.retain(|it| it.fit.name_match == NameMatch::Exact);
    }
    Ok(Found { matches: best_first(matches), coverage })
}

/// The names of the declarations called `name` in the language of `like`, in file order. Blocks.
pub fn declarations_named(
    query: &Query,
    name: &str,
    language: &'static Language,
    accepts: impl Fn(Kind) -> bool,
) -> Result<Vec<Site>> {
    let Ok(pattern) = NamePath::parse(&quoted_if_needed(name)) else { return Ok(Vec::new()) };
    let kinds = KindFilter { include: Some(Kind::all().filter(|kind| accepts(*kind)).collect()), exclude: Vec::new() };
    let mut matches = find(query, &pattern, &Place::everywhere(), &kinds)?.matches;
    matches.retain(|found| found.file.grammar.language() == language);
    let site = |found: &Match| {
        query.cancelled.check()?;
        let document = query.workspace.document(&found.file)?;
        Ok(Site::at(&document, document.outline.symbols[found.id].name_span.start))
    };
    matches.iter().map(site).collect()
}

fn candidates(query: &Query, pattern: &NamePath, context: &[&str], scope: &RelPath) -> Lookup {
    let matches = |name: &str| pattern.matches_leaf(name);
    let loosely = NameQuery::Matching { matches: &matches, fragment: pattern.leaf_fragment() };
    let names = pattern.exact_leaf().map_or(loosely, NameQuery::Exact);
    query.with_parse_budget(|patience| query.workspace.index.declaring(&names, context, scope, patience))
}

/// `None` if the file's outline is not stored in slices.
fn matches_in_excerpts(
    index: &Index,
    file: &IndexedFile,
    names: &[NameKey],
    pattern: &NamePath,
    kinds: &KindFilter,
) -> Option<Vec<Match>> {
    let mut matches = Vec::new();
    for &name in names {
        let excerpt = Arc::new(index.excerpt(file, name)?);
        let found = matches_in(file, &excerpt.outline, pattern, kinds);
        for found in found.into_iter().filter(|it| NameKey::of(&excerpt.outline.symbols[it.id].name) == name) {
            matches.push(Match {
                id: excerpt.id_in_file(found.id)?,
                excerpt: Some((excerpt.clone(), found.id)),
                ..found
            });
        }
    }
    matches.sort_by_key(|found| found.id);
    Some(matches)
}

fn matches_in(file: &IndexedFile, outline: &Outline, pattern: &NamePath, kinds: &KindFilter) -> Vec<Match> {
    let is_auxiliary = LazyCell::new(|| is_auxiliary(&file.path));
    let as_match = |(id, symbol): (SymbolId, &Symbol)| {
        let fit = pattern.fit_in(&file.path, file.grammar, outline, id).filter(|_| kinds.accepts(Some(symbol.kind)))?;
        let rank = Rank {
            spelling: fit.name_match,
            is_auxiliary: *is_auxiliary,
            kind: kind_rank(symbol.kind),
            skips_type_parameters: fit.skips_type_parameters,
            is_hidden: symbol.visibility != Visibility::Public,
        };
        Some(Match { file: file.clone(), id, fit, rank, excerpt: None })
    };
    outline.symbols.iter().enumerate().filter_map(as_match).collect()
}

/// Orders files by their best match, and keeps each file's matches together and in file order.
fn best_first(matches: Vec<Match>) -> Vec<Match> {
    let mut by_file: Vec<&[Match]> = matches.chunk_by(|a, b| a.file.path == b.file.path).collect();
    by_file.sort_by_cached_key(|group| {
        (group.iter().map(|it| it.rank).min(), group[0].file.path.as_str().matches('/').count())
    });
    by_file.concat()
}

fn kind_rank(kind: Kind) -> u8 {
    match kind {
        kind if kind.is_type() => 0,
        Kind::Function | Kind::Method | Kind::Module => 1,
        Kind::Namespace | Kind::Package | Kind::Extension => 3,
        _ => 2,
    }
}

/// Tests, samples, generated and vendored code: rarely what a bare name is meant to find.
pub fn is_auxiliary(path: &RelPath) -> bool {
    const WORDS: [&str; 18] = [
        "benchmarks",
        "designer",
        "example",
        "examples",
        "external",
        "fixtures",
        "g",
        "generated",
        "min",
        "mocks",
        "sample",
        "samples",
        "spec",
        "specs",
        "test",
        "testdata",
        "tests",
        "vendor",
    ];
    let is_marker = |word: &str| {
        WORDS.iter().any(|it| it.eq_ignore_ascii_case(word)) || word.ends_with("Tests") || word.ends_with("Test")
    };
    path.as_str().split(['/', '.', '_', '-']).any(is_marker)
}
