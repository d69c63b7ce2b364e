//! Searches the solution's files for code with the shape of a diagnostic's, by syntax alone.

use std::cmp::Reverse;

use rayon::prelude::*;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Span};
use symbridge_workspace::Query;

use super::shape::{Match, Shape};
use crate::csharp::ParsedFile;

/// Of a larger solution, only the files nearest to the diagnostic are searched.
const MAX_FILES: usize = 400;

/// What a candidate must share with the diagnostic's code.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Matching {
    /// The kind of syntax, and the member or type that it uses, if it uses one.
    SyntaxAndName,
    SyntaxOnly,
}

pub(super) struct Candidates {
    pub(super) shape: Shape,
    /// The most alike come first, and of equals the nearest.
    pub(super) candidates: Vec<Candidate>,
    pub(super) coverage: Coverage,
}

pub(super) struct Candidate {
    pub(super) document: Document,
    pub(super) matched: Match,
}

/// Finds the other code that is like the code at `span` of `origin`. Blocks.
pub(super) fn find(query: &Query, origin: &Document, span: Span, matching: Matching) -> Result<Candidates> {
    let Some(mut shape) = Shape::at(&ParsedFile::of(origin.clone())?, span) else {
        let message = format!("the grammar cannot read that place in {}. Name another occurrence", origin.path);
        return Err(Code::Refused.error(message));
    };
    if matching == Matching::SyntaxOnly {
        shape.key = None;
    }

    let mut coverage = Coverage::complete();
    let paths = files_to_search(query, &shape, &origin.path, &mut coverage);
    let mut candidates: Vec<Candidate> = paths.par_iter().flat_map_iter(|path| in_file(query, path, &shape)).collect();
    // The diagnostic's own code is no example.
    candidates.retain(|candidate| candidate.document.path != origin.path || !overlap(candidate.matched.span, span));
    // The sort is stable, so of equal scores the one in the nearer file stays first.
    candidates.sort_by_key(|candidate| Reverse(candidate.matched.score));
    Ok(Candidates { shape, candidates, coverage })
}

/// The loaded C# files that may have a match, those nearest to `origin` first.
fn files_to_search(query: &Query, shape: &Shape, origin: &RelPath, coverage: &mut Coverage) -> Vec<RelPath> {
    let index = &query.workspace.index;
    let scope = query.workspace.dotnet_scope();
    let mut paths = match &shape.key {
        Some(key) => {
            let lookup = query.with_parse_budget(|budget| index.holding(&key.name, &RelPath::root(), budget));
            coverage.note_unseen(&lookup.gaps);
            lookup.files.into_iter().map(|file| file.path).collect()
        }
        None => index.paths(&RelPath::root(), |_| true),
    };
    paths.retain(|path| path.has_extension(&["cs"]) && scope.covers(path));
    paths.sort_by_cached_key(|path| Reverse(shared_segments(path, origin)));

    if paths.len() > MAX_FILES {
        coverage.add(Gap::TooManyFiles { searched: MAX_FILES, total: paths.len() });
        paths.truncate(MAX_FILES);
    }
    paths
}

/// How many segments two paths share at their start.
fn shared_segments(one: &RelPath, other: &RelPath) -> usize {
    let pairs = one.as_str().split('/').zip(other.as_str().split('/'));
    pairs.take_while(|(a, b)| a == b).count()
}

/// The matches in one file. A file that is generated, or cannot be read, has none.
fn in_file(query: &Query, path: &RelPath, shape: &Shape) -> Vec<Candidate> {
    let Ok(document) = query.workspace.index.read(path) else { return Vec::new() };
    if document.is_generated() {
        return Vec::new();
    }
    let Ok(file) = ParsedFile::of(document) else { return Vec::new() };
    shape.matches(&file).into_iter().map(|matched| Candidate { document: file.document.clone(), matched }).collect()
}

/// Whether two spans have a place in common. An empty span counts as the byte at its start.
pub(super) fn overlap(a: Span, b: Span) -> bool {
    b.holds(a.start) || a.holds(b.start) || (a.start < b.end && b.start < a.end.max(a.start + 1))
}
