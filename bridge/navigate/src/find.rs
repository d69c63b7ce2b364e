//! This module finds the declarations that a name path matches, best first.
//!
//! In the path `Cart/Add`, `Add` is the *leaf*, and the outer names such as `Cart` are the *context*. The index keeps a
//! large outline in slices by name too. Such a slice is an *excerpt*, and reading it saves reading the whole outline.

use std::cell::LazyCell;
use std::sync::Arc;

use rayon::prelude::*;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_cache::index::{Index, IndexedFile, Lookup, NameQuery};
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::{Excerpt, Kind, NameKey, Outline, SymbolId, Visibility};
use symbridge_cache::text::RelPath;
use symbridge_workspace::{Place, Query, Workspace};

use crate::auxiliary::is_auxiliary;
use crate::name_path::{Fit, NameMatch, NamePath, quoted_if_needed};
use crate::occurrences::Site;
use crate::server_outline::note_damage;

/// Fewer outlines than this are read faster on one thread than they can be shared out.
const PARALLEL_FROM: usize = 16;
/// Cancellation and [`MAX_MATCHES`] are checked after this many files.
const FILES_AT_ONCE: usize = 256;
/// Bounds the memory that a bare wildcard takes in a very large repository.
const MAX_MATCHES: usize = 100_000;

/// The result of [`find`].
pub struct Found {
    /// The best file comes first. The matches of one file are together, and in file order.
    pub matches: Vec<Match>,
    pub coverage: Coverage,
}

/// A declaration that matches. Its outline is not kept, since a wildcard can match most of them.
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
    /// Calls `view` with an outline and the symbol's id in it. The outline may be a slice of the file's, which has
    /// only the symbol, its ancestors and the other symbols of its name.
    pub fn view<T>(&self, workspace: &Workspace, view: impl FnOnce(&Outline, SymbolId) -> T) -> Result<T> {
        Ok(match &self.excerpt {
            Some((excerpt, id)) => view(&excerpt.outline, *id),
            None => view(&*workspace.outline(&self.file)?, self.id),
        })
    }
}

/// Says which kinds of symbol are wanted. The default accepts all.
#[derive(Clone, Debug, Default)]
pub struct KindFilter {
    /// The only kinds that are wanted, or `None` for all.
    pub include: Option<Vec<Kind>>,
    /// The kinds that are not wanted, even if `include` has them.
    pub exclude: Vec<Kind>,
}

impl KindFilter {
    /// Whether `kind` is wanted. `None` stands for code outside every declaration.
    pub fn accepts(&self, kind: Option<Kind>) -> bool {
        let Some(kind) = kind else { return self.include.is_none() };
        self.include.as_ref().is_none_or(|kinds| kinds.contains(&kind)) && !self.exclude.contains(&kind)
    }
}

/// Finds the declarations in `place` that match `pattern`. Blocks.
pub fn find(query: &Query, pattern: &NamePath, place: &Place, kinds: &KindFilter) -> Result<Found> {
    let finder = Finder { query, pattern, kinds };
    let context = pattern.context();
    let mut found = finder.find(place, &context)?;

    // `lines/count` can mean `count` in a type `lines`, or in the file `lines.rs`. A match by the name of a file or
    // folder counts only if there is no other.
    if found.matches.iter().any(|found| !found.fit.is_by_module) {
        found.matches.retain(|found| !found.fit.is_by_module);
        return Ok(found);
    }
    // The text of `lines.rs` need not hold the word `lines`, so the files without the outer names are searched too.
    if !context.is_empty() && !place.is_file {
        let wider = finder.find(place, &[])?;
        if !wider.matches.is_empty() {
            return Ok(wider);
        }
    }
    Ok(found)
}

/// Lists where the declarations called `name` in `language` have their names, in the order of [`find`]. Blocks.
pub fn declarations_named(
    query: &Query,
    name: &str,
    language: &'static Language,
    accepts: impl Fn(Kind) -> bool,
) -> Result<Vec<Site>> {
    let Ok(pattern) = NamePath::parse(&quoted_if_needed(name)) else { return Ok(Vec::new()) };
    let accepted = Kind::all().filter(|&kind| accepts(kind)).collect();
    let kinds = KindFilter { include: Some(accepted), exclude: Vec::new() };

    let mut sites = Vec::new();
    for found in find(query, &pattern, &Place::everywhere(), &kinds)?.matches {
        if found.file.grammar.language() == language {
            query.cancelled.check()?;
            sites.push(Site::of_symbol(&query.workspace.document(&found.file)?, found.id));
        }
    }
    Ok(sites)
}

/// One search for a pattern.
struct Finder<'a> {
    query: &'a Query,
    pattern: &'a NamePath,
    kinds: &'a KindFilter,
}

impl Finder<'_> {
    /// Finds the matches in `place`, best first. In a folder, only files with all the words of `context` are searched.
    fn find(&self, place: &Place, context: &[&str]) -> Result<Found> {
        let mut coverage = Coverage::syntax();
        let mut matches = if place.is_file {
            self.find_in_file(&place.path, &mut coverage)?
        } else {
            self.find_in_folder(&place.path, context, &mut coverage)?
        };

        // `valid?` can be a Ruby method's name, or a wildcard that also matches `valid2`. A declared name wins.
        let is_exact = |found: &Match| found.fit.name_match == NameMatch::Exact;
        if self.pattern.leaf_name().ends_with('?') && matches.iter().any(is_exact) {
            matches.retain(is_exact);
        }
        Ok(Found { matches: best_first(&matches), coverage })
    }

    fn find_in_file(&self, path: &RelPath, coverage: &mut Coverage) -> Result<Vec<Match>> {
        let workspace = &self.query.workspace;
        let document = workspace.read(path)?;
        let matches = self.matches_in_outline(&document.file(), &document.outline);
        if matches.is_empty() {
            // The symbol may be in a part of the file that the grammar could not read.
            note_damage(&workspace.index, &document, coverage);
        }
        Ok(matches)
    }

    fn find_in_folder(&self, folder: &RelPath, context: &[&str], coverage: &mut Coverage) -> Result<Vec<Match>> {
        let index = &self.query.workspace.index;
        let Lookup { files, gaps, names } = self.candidate_files(folder, context);
        let matches_in = |file: &IndexedFile| self.matches_in_indexed(index, file, names.as_deref());

        let mut matches = Vec::new();
        for batch in files.chunks(FILES_AT_ONCE) {
            self.query.cancelled.check()?;
            if matches.len() >= MAX_MATCHES {
                coverage.add(Gap::TooManyMatches { stopped_at: batch[0].path.clone() });
                break;
            }
            if batch.len() < PARALLEL_FROM {
                matches.extend(batch.iter().flat_map(matches_in));
            } else {
                matches.par_extend(batch.par_iter().flat_map_iter(matches_in));
            }
        }

        coverage.note_unseen(&gaps);
        coverage.note_unread(index, &gaps, !matches.is_empty());
        Ok(matches)
    }

    /// Asks the index which files may declare a name that the last segment matches.
    fn candidate_files(&self, folder: &RelPath, context: &[&str]) -> Lookup {
        let matches = |name: &str| self.pattern.matches_leaf(name);
        let names = match self.pattern.exact_leaf() {
            Some(name) => NameQuery::Exact(name),
            None => NameQuery::Matching { matches: &matches, fragment: self.pattern.leaf_fragment() },
        };
        self.query.with_parse_budget(|budget| self.query.workspace.index.declaring(&names, context, folder, budget))
    }

    /// Finds the matches in one file. If the index has said which `names` match, only their excerpts are read.
    fn matches_in_indexed(&self, index: &Index, file: &IndexedFile, names: Option<&[NameKey]>) -> Vec<Match> {
        if let Some(names) = names
            && let Some(matches) = self.matches_in_excerpts(index, file, names)
        {
            return matches;
        }
        match index.outline(file) {
            Some(outline) => self.matches_in_outline(file, &outline),
            None => Vec::new(),
        }
    }

    /// Finds the matches in the excerpts for `names`. Returns `None` if the file's outline is not stored in slices.
    fn matches_in_excerpts(&self, index: &Index, file: &IndexedFile, names: &[NameKey]) -> Option<Vec<Match>> {
        let mut matches = Vec::new();
        for &name in names {
            let excerpt = Arc::new(index.excerpt(file, name)?);
            for found in self.matches_in_outline(file, &excerpt.outline) {
                // A slice holds symbols of other names too, and those are found in their own slices.
                if NameKey::of(&excerpt.outline.symbols[found.id].name) != name {
                    continue;
                }
                let id = excerpt.id_in_file(found.id)?;
                matches.push(Match { id, excerpt: Some((excerpt.clone(), found.id)), ..found });
            }
        }
        matches.sort_by_key(|found| found.id);
        Some(matches)
    }

    fn matches_in_outline(&self, file: &IndexedFile, outline: &Outline) -> Vec<Match> {
        let is_auxiliary = LazyCell::new(|| is_auxiliary(&file.path));
        let mut matches = Vec::new();
        for (id, symbol) in outline.symbols.iter().enumerate() {
            let Some(fit) = self.pattern.fit_in(&file.path, file.grammar, outline, id) else { continue };
            if !self.kinds.accepts(Some(symbol.kind)) {
                continue;
            }
            let rank = Rank {
                name_match: fit.name_match,
                is_auxiliary: *is_auxiliary,
                kind: KindRank::of(symbol.kind),
                skips_type_parameters: fit.skips_type_parameters,
                is_not_public: symbol.visibility != Visibility::Public,
            };
            matches.push(Match { file: file.clone(), id, fit, rank, excerpt: None });
        }
        matches
    }
}

/// How likely a match is to be the one that was meant. The lesser comes first, and earlier fields count for more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    name_match: NameMatch,
    /// It is in a test, a sample, or generated or vendored code.
    is_auxiliary: bool,
    kind: KindRank,
    /// It is, or is in, a generic type whose type parameters the path did not write.
    skips_type_parameters: bool,
    is_not_public: bool,
}

/// Orders kinds by how often a bare name is meant to find them, with the likeliest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum KindRank {
    Type,
    FunctionOrModule,
    Other,
    /// A namespace, a package or a block such as `impl Order`, which only gathers other declarations.
    Grouping,
}

impl KindRank {
    fn of(kind: Kind) -> Self {
        match kind {
            _ if kind.is_type() => Self::Type,
            Kind::Function | Kind::Method | Kind::Module => Self::FunctionOrModule,
            Kind::Namespace | Kind::Package | Kind::Extension => Self::Grouping,
            _ => Self::Other,
        }
    }
}

/// Orders files by their best match, and then by their depth. Each file's matches stay together and in file order.
fn best_first(matches: &[Match]) -> Vec<Match> {
    let mut by_file: Vec<&[Match]> = matches.chunk_by(|a, b| a.file.path == b.file.path).collect();
    by_file.sort_by_cached_key(|group| {
        let best_rank = group.iter().map(|found| found.rank).min();
        let depth = group[0].file.path.as_str().matches('/').count();
        (best_rank, depth)
    });
    by_file.concat()
}
