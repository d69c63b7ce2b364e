//! Regular expressions over the project's files, as their decoded text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{SearcherBuilder, sinks};
use rayon::prelude::*;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result, invalid_regex};
use symbridge_cache::index::LookupGaps;
use symbridge_cache::syntax::{Grammar, Skip};
use symbridge_cache::text::{ContentHash, Encoding, ReadError, RelPath, Source, without_zeros};
use symbridge_workspace::{Place, Query, skip_of};

const SNIFFED_BYTES: u64 = 8 << 10;
const MAX_SEARCHED_BYTES: usize = 64 << 20;
/// These name characters by their number or their script.
const CHARACTER_ESCAPES: [&str; 4] = [r"\x", r"\u", r"\U", r"\p"];

pub struct Search {
    matcher: RegexMatcher,
    include: GlobSet,
    exclude: GlobSet,
    is_code_only: bool,
    /// Whether the pattern names a character beyond ASCII, so that a file's encoding matters.
    is_beyond_ascii: bool,
}

pub struct FileHits {
    pub path: RelPath,
    pub hash: ContentHash,
    pub count: usize,
    /// In order, and no two on one line.
    pub hits: Vec<Hit>,
}

pub struct Hit {
    pub offset: u32,
    /// The first and the last, counted from 0.
    pub lines: (u32, u32),
}

impl Search {
    pub fn new(pattern: &str, include: &str, exclude: &str, is_code_only: bool) -> Result<Self> {
        let mut builder = RegexMatcherBuilder::new();
        builder.multi_line(true).dot_matches_new_line(true).crlf(true).line_terminator(None);
        let matcher = builder.build(pattern).map_err(|error| invalid_regex("substring_pattern", &error))?;
        Ok(Self {
            matcher,
            include: globs("paths_include_glob", include)?,
            exclude: globs("paths_exclude_glob", exclude)?,
            is_code_only,
            is_beyond_ascii: !pattern.is_ascii() || CHARACTER_ESCAPES.iter().any(|it| pattern.contains(it)),
        })
    }

    pub fn run(&self, query: &Query, place: &Place) -> Result<(Vec<FileHits>, Coverage)> {
        let index = &query.workspace.index;
        let paths = if place.is_file { vec![place.path.clone()] } else { index.paths(&place.path, |_| true) };
        if !self.include.is_empty() && !paths.iter().any(|path| self.include.is_match(path.as_str())) {
            return Err(Code::NotFound.error(
                "paths_include_glob matches no file that is not ignored. It is one glob, from the root, such as *.{cs,ts}",
            ));
        }
        let wanted =
            paths.par_iter().filter(|path| self.wants(path, index.grammar_of(path)) && !query.cancelled.is_cancelled());
        let search = || wanted.flat_map_iter(|path| self.search_file(query, path)).collect::<Vec<_>>();
        let threads = query.client_env.options.search_parallelism;
        let results = match threads.and_then(|count| rayon::ThreadPoolBuilder::new().num_threads(count).build().ok()) {
            Some(pool) => pool.install(search),
            None => search(),
        };
        let (mut files, mut gaps) = (Vec::new(), LookupGaps::default());
        for result in results {
            match result {
                Ok(hits) => files.push(hits),
                Err(skipped) => gaps.skipped.push(skipped),
            }
        }
        let mut coverage = Coverage::complete();
        coverage.note_unseen(&gaps);
        Ok((files, coverage))
    }

    fn wants(&self, path: &RelPath, grammar: Option<Grammar>) -> bool {
        (self.include.is_empty() || self.include.is_match(path.as_str()))
            && !self.exclude.is_match(path.as_str())
            && (grammar.is_some() || !self.is_code_only)
    }

    /// For a file that is too large to show lines of, whether the answer has to mention it.
    fn may_match(&self, file: &Path) -> bool {
        let mut head = Vec::new();
        let is_read = File::open(file).and_then(|it| it.take(SNIFFED_BYTES).read_to_end(&mut head)).is_ok();
        if is_read && matches!(Source::decode("", &head, Encoding::default()), Err(ReadError::Binary)) {
            return false;
        }
        let mut has_match = false;
        let stop_at_first = sinks::Bytes(|_, _| {
            has_match = true;
            Ok(false)
        });
        let mut searcher = SearcherBuilder::new().multi_line(true).heap_limit(Some(MAX_SEARCHED_BYTES)).build();
        searcher.search_path(&self.matcher, file, stop_at_first).is_err() || has_match
    }

    /// The file's hits, and why there may be more.
    fn search_file(&self, query: &Query, path: &RelPath) -> Vec<Result<FileHits, (RelPath, Skip)>> {
        let file = path.under(query.workspace.root());
        let source = match query.workspace.index.read_source(path) {
            Ok(source) => source,
            Err(ReadError::Binary) => return Vec::new(),
            Err(ReadError::TooLarge) if !self.may_match(&file) => return Vec::new(),
            Err(ReadError::UnknownEncoding) if !self.may_match_undecoded(&file) => return Vec::new(),
            Err(error) => return vec![Err((path.clone(), skip_of(&error)))],
        };
        let mut results = Vec::from_iter(self.hits_in(query, path, &source).transpose());
        if self.is_beyond_ascii && !source.is_encoding_known() {
            results.push(Err((path.clone(), Skip::UnknownEncoding)));
        }
        results
    }

    fn may_match_undecoded(&self, file: &Path) -> bool {
        let Ok(bytes) = Source::read_file(file) else { return true };
        self.is_beyond_ascii || self.matcher.is_match(without_zeros(&bytes).as_bytes()).unwrap_or(true)
    }

    fn hits_in(&self, query: &Query, path: &RelPath, source: &Source) -> Result<Option<FileHits>, (RelPath, Skip)> {
        let (mut count, mut hits) = (0, Vec::<Hit>::new());
        let Ok(()) = self.matcher.find_iter(source.text().as_bytes(), |found| {
            let (start, end, lines) = (found.start() as u32, found.end() as u32, source.lines());
            let (first, last) = (lines.line_of(start), lines.line_of(end.saturating_sub(1).max(start)));
            // An empty match also comes after the final line end, where there is no line.
            if first < lines.count(source.text()) {
                count += 1;
                match hits.last_mut().filter(|hit| hit.lines.1 >= first) {
                    Some(hit) => hit.lines.1 = last,
                    None => hits.push(Hit { offset: start, lines: (first, last) }),
                }
            }
            !query.cancelled.is_cancelled()
        }) else {
            return Err((path.clone(), Skip::Unreadable));
        };
        Ok((count > 0).then(|| FileHits { path: path.clone(), hash: source.hash(), count, hits }))
    }
}

/// As in `.gitignore`, a glob without a slash is for names at any depth, and a folder stands for
/// all that is in it.
pub fn globs(parameter: &str, glob: &str) -> Result<GlobSet> {
    let invalid = |error: globset::Error| {
        Code::InvalidArgument.error(format!("{parameter}: {error}. Use a glob such as src/**/*.{{ts,tsx}}"))
    };
    let glob = glob.trim().replace('\\', "/");
    let glob = glob.trim_start_matches("./").trim_end_matches('/');
    let anchored = if glob.contains('/') { glob.trim_start_matches('/').to_owned() } else { format!("**/{glob}") };
    let mut set = GlobSetBuilder::new();
    for pattern in [format!("{anchored}/**"), anchored].iter().filter(|_| !glob.is_empty()) {
        set.add(GlobBuilder::new(pattern).literal_separator(true).build().map_err(invalid)?);
    }
    set.build().map_err(invalid)
}
