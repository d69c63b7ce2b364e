//! This module searches the decoded text of the project's files for a regular expression.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{SearcherBuilder, sinks};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result, invalid_regex};
use symbridge_cache::index::{Index, LookupGaps};
use symbridge_cache::syntax::Skip;
use symbridge_cache::text::{ContentHash, Encoding, ReadError, RelPath, Source, without_zeros};
use symbridge_workspace::{Place, Query, skip_of};

/// How much of a very large file is read to tell whether it is binary.
const SNIFFED_BYTES: u64 = 8 << 10;
/// The most memory that the search of one very large file may take.
const MAX_SEARCHED_BYTES: usize = 64 << 20;
/// With these, a pattern in plain ASCII can name other characters, as `\u00e9` and `\p{Greek}` do.
const CHARACTER_ESCAPES: [&str; 4] = [r"\x", r"\u", r"\U", r"\p"];

/// A regular expression, and the files to look for it in.
pub struct Search {
    matcher: RegexMatcher,
    include: GlobSet,
    exclude: GlobSet,
    /// Whether only the files of a known language are searched.
    is_code_only: bool,
    /// Whether the pattern names a character beyond ASCII, so that a file's encoding matters.
    is_beyond_ascii: bool,
}

/// The matches in one file.
pub struct FileHits {
    pub path: RelPath,
    /// The content that was searched.
    pub hash: ContentHash,
    /// The number of matches, which can be more than there are `hits`.
    pub count: usize,
    /// The matches, in order. Those that share a line make one hit.
    pub hits: Vec<Hit>,
}

/// One or more matches on a run of lines.
pub struct Hit {
    /// Where the first match begins.
    pub offset: u32,
    /// The first and the last line, counted from 0.
    pub lines: (u32, u32),
}

/// What the search of one file gave.
#[derive(Default)]
struct FileResult {
    hits: Option<FileHits>,
    /// Why the file may have more matches.
    skip: Option<Skip>,
}

impl Search {
    /// Compiles `pattern`, in which `.` matches line ends too. `include` and `exclude` are [`globs`], or empty.
    pub fn new(pattern: &str, include: &str, exclude: &str, is_code_only: bool) -> Result<Self> {
        let mut builder = RegexMatcherBuilder::new();
        // `crlf` lets `$` match before `\r\n`. It also sets a line terminator, which no match could cross, so that is
        // unset again.
        builder.multi_line(true).dot_matches_new_line(true).crlf(true).line_terminator(None);
        let matcher = builder.build(pattern).map_err(|error| invalid_regex("substring_pattern", &error))?;
        Ok(Self {
            matcher,
            include: globs("paths_include_glob", include)?,
            exclude: globs("paths_exclude_glob", exclude)?,
            is_code_only,
            is_beyond_ascii: !pattern.is_ascii() || CHARACTER_ESCAPES.iter().any(|escape| pattern.contains(escape)),
        })
    }

    /// Searches the files in `place`, and returns those with matches in order. Blocks.
    pub fn run(&self, query: &Query, place: &Place) -> Result<(Vec<FileHits>, Coverage)> {
        let index = &query.workspace.index;
        let paths = if place.is_file { vec![place.path.clone()] } else { index.paths(&place.path, |_| true) };
        if !self.include.is_empty() && !paths.iter().any(|path| self.include.is_match(path.as_str())) {
            return Err(Code::NotFound.error(
                "paths_include_glob matches no file that is not ignored. It is one glob, from the root, such as *.{cs,ts}",
            ));
        }

        let mut files = Vec::new();
        let mut gaps = LookupGaps::default();
        for (path, result) in self.search_in_parallel(query, &paths) {
            files.extend(result.hits);
            if let Some(skip) = result.skip {
                gaps.skipped.push((path.clone(), skip));
            }
        }
        let mut coverage = Coverage::complete();
        coverage.note_unseen(&gaps);
        Ok((files, coverage))
    }

    /// Searches the wanted files among `paths`, on as many threads as the client's settings allow.
    fn search_in_parallel<'p>(&self, query: &Query, paths: &'p [RelPath]) -> Vec<(&'p RelPath, FileResult)> {
        let index = &query.workspace.index;
        let wanted = paths.par_iter().filter(|path| self.wants(index, path) && !query.cancelled.is_cancelled());
        let search = || wanted.map(|path| (path, self.search_file(query, path))).collect();

        if let Some(threads) = query.client_env.options.search_parallelism
            && let Ok(pool) = ThreadPoolBuilder::new().num_threads(threads).build()
        {
            return pool.install(search);
        }
        search()
    }

    /// Whether the globs and `is_code_only` let the file at `path` be searched.
    fn wants(&self, index: &Index, path: &RelPath) -> bool {
        (self.include.is_empty() || self.include.is_match(path.as_str()))
            && !self.exclude.is_match(path.as_str())
            && (!self.is_code_only || index.grammar_of(path).is_some())
    }

    fn search_file(&self, query: &Query, path: &RelPath) -> FileResult {
        let file = path.under(query.workspace.root());
        // A file that cannot be read is a gap only if it may hold a match.
        let source = match query.workspace.index.read_source(path) {
            Ok(source) => source,
            Err(ReadError::Binary) => return FileResult::default(),
            Err(ReadError::TooLarge) if !self.may_match_large(&file) => return FileResult::default(),
            Err(ReadError::UnknownEncoding) if !self.may_match_undecoded(&file) => return FileResult::default(),
            Err(error) => return FileResult { hits: None, skip: Some(skip_of(&error)) },
        };

        let mut result = self.search_text(query, path, &source);
        // If the encoding is not known, only the ASCII characters are sure to have been read rightly.
        if self.is_beyond_ascii && !source.is_encoding_known() {
            result.skip = Some(Skip::UnknownEncoding);
        }
        result
    }

    fn search_text(&self, query: &Query, path: &RelPath, source: &Source) -> FileResult {
        let mut count = 0;
        let mut hits = Vec::new();
        let searched = self.matcher.find_iter(source.text().as_bytes(), |found| {
            if let Some(hit) = Hit::of(source, found.start() as u32, found.end() as u32) {
                count += 1;
                add_or_join(&mut hits, hit);
            }
            // Returning `false` stops the search.
            !query.cancelled.is_cancelled()
        });

        if searched.is_err() {
            return FileResult { hits: None, skip: Some(Skip::Unreadable) };
        }
        if count == 0 {
            return FileResult::default();
        }
        FileResult { hits: Some(FileHits { path: path.clone(), hash: source.hash(), count, hits }), skip: None }
    }

    /// Whether a file that is too large to show lines of may hold a match.
    fn may_match_large(&self, file: &Path) -> bool {
        if begins_as_binary(file) {
            return false;
        }
        let mut has_match = false;
        let stop_at_first = sinks::Bytes(|_, _| {
            has_match = true;
            Ok(false)
        });
        let mut searcher = SearcherBuilder::new().multi_line(true).heap_limit(Some(MAX_SEARCHED_BYTES)).build();
        // A search that fails, as when it needs too much memory, rules nothing out.
        searcher.search_path(&self.matcher, file, stop_at_first).is_err() || has_match
    }

    /// Whether a file of unknown encoding may hold a match.
    fn may_match_undecoded(&self, file: &Path) -> bool {
        let Ok(bytes) = Source::read_file(file) else { return true };
        // Without its zero bytes, text in UTF-16 shows its ASCII characters.
        self.is_beyond_ascii || self.matcher.is_match(without_zeros(&bytes).as_bytes()).unwrap_or(true)
    }
}

impl Hit {
    /// Makes the hit for the match from `start` to `end`, or `None` if that is on no line.
    fn of(source: &Source, start: u32, end: u32) -> Option<Self> {
        let lines = source.lines();
        let first = lines.line_of(start);
        // An empty match also comes after the final line end, where there is no line.
        if first >= lines.count(source.text()) {
            return None;
        }
        // A match that ends with a line end does not reach into the next line.
        let last_byte = end.saturating_sub(1).max(start);
        Some(Self { offset: start, lines: (first, lines.line_of(last_byte)) })
    }
}

/// Adds `hit`, or makes the last hit longer if the two share a line.
fn add_or_join(hits: &mut Vec<Hit>, hit: Hit) {
    let (first, last) = hit.lines;
    match hits.last_mut() {
        Some(Hit { lines: (_, previous_last), .. }) if *previous_last >= first => *previous_last = last,
        _ => hits.push(hit),
    }
}

fn begins_as_binary(file: &Path) -> bool {
    let Ok(file) = File::open(file) else { return false };
    let mut head = Vec::new();
    file.take(SNIFFED_BYTES).read_to_end(&mut head).is_ok()
        && matches!(Source::decode("", &head, Encoding::default()), Err(ReadError::Binary))
}

/// Compiles the `glob` that a call gave for `parameter`. An empty glob gives an empty set.
///
/// As in `.gitignore`, a glob without a slash is for names at any depth, and a folder stands for all that is in it.
pub fn globs(parameter: &str, glob: &str) -> Result<GlobSet> {
    let glob = glob.trim().replace('\\', "/");
    let glob = glob.trim_start_matches("./").trim_end_matches('/');
    if glob.is_empty() {
        return Ok(GlobSet::empty());
    }

    let invalid = |error: globset::Error| {
        Code::InvalidArgument.error(format!("{parameter}: {error}. Use a glob such as src/**/*.{{ts,tsx}}"))
    };
    let anchored = if glob.contains('/') { glob.trim_start_matches('/').to_owned() } else { format!("**/{glob}") };
    let mut set = GlobSetBuilder::new();
    for pattern in [format!("{anchored}/**"), anchored] {
        set.add(GlobBuilder::new(&pattern).literal_separator(true).build().map_err(invalid)?);
    }
    set.build().map_err(invalid)
}
