//! `search_for_pattern` searches the text of files for a regular expression.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::rows::excerpt;
use symbridge_cache::text::Source;
use symbridge_navigate::search::{FileHits, Search};
use symbridge_workspace::{Query, changed_meanwhile};

use super::excerpts::{ContextLines, RowPosition};
use super::paging::{LIST_BUDGET, Paging};
use super::{Call, Effect, Set, Tool};
use crate::results::code::LineRange;
use crate::results::files::{NumberedLine, TextMatch, TextSearch};
use crate::results::page::Listing;

/// No more lines of one match are shown, since a greedy `.*` can match a whole file.
const MAX_LINES_PER_MATCH: usize = 20;

pub(super) struct SearchForPattern;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// A regular expression in ripgrep's syntax. `.` also matches line ends, so prefer [^\n]* or .*?
    substring_pattern: String,
    /// Only this file or folder.
    #[serde(default)]
    relative_path: String,
    #[serde(flatten)]
    context: ContextLines,
    /// Only files that match this glob, such as *.cs or src/**/*.{ts,tsx}.
    #[serde(default)]
    paths_include_glob: String,
    /// Not files that match this glob.
    #[serde(default)]
    paths_exclude_glob: String,
    /// Only source files.
    #[serde(default)]
    restrict_search_to_code_files: bool,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for SearchForPattern {
    const NAME: &str = "search_for_pattern";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Read;
    const IS_VERBATIM: bool = true;
    const DESCRIPTION: &str = "Search the text of all files that are not ignored. Use it for strings, comments \
        and configuration; for declarations and their uses, find_symbol and find_referencing_symbols are more exact.";

    type Arguments = Arguments;
    type Output = Listing<TextSearch, TextMatch>;

    async fn call(call: Call, arguments: Arguments) -> Result<Self::Output> {
        if arguments.substring_pattern.is_empty() {
            return Err(Code::InvalidArgument.error("substring_pattern is empty. Give the text to look for"));
        }
        let search = Search::new(
            &arguments.substring_pattern,
            &arguments.paths_include_glob,
            &arguments.paths_exclude_glob,
            arguments.restrict_search_to_code_files,
        )?;
        call.query().await?.blocking(move |query| list_matches(query, &search, &arguments)).await
    }
}

fn list_matches(query: &Query, search: &Search, arguments: &Arguments) -> Result<Listing<TextSearch, TextMatch>> {
    let place = query.workspace.place(&arguments.relative_path)?;
    let (files, coverage) = search.run(query, &place)?;
    let matches = files.iter().map(|file| file.count).sum();
    let summary = TextSearch { place: (&place).into(), matches, files: files.len(), coverage };

    let mut hits = Vec::new();
    for file in &files {
        hits.extend((0..file.hits.len()).map(|index| (file, index)));
    }

    // The rows of a file follow each other, so the file is read once for all of them.
    let mut last_source: Option<Source> = None;
    arguments.paging.request(LIST_BUDGET).list(summary, hits.len(), |position| {
        let (file, index) = hits[position];
        let source = match last_source.take() {
            Some(source) if source.hash() == file.hash => source,
            _ => read_unchanged(query, file)?,
        };
        Ok(text_match(last_source.insert(source), file, index, arguments.context))
    })
}

/// Reads the file again, and fails if it differs from the text that was searched.
fn read_unchanged(query: &Query, file: &FileHits) -> Result<Source> {
    match query.workspace.index.read_source(&file.path) {
        Ok(source) if source.hash() == file.hash => Ok(source),
        _ => Err(changed_meanwhile(&file.path)),
    }
}

/// The row for the hit at position `index` in `file`, whose text is `source`.
fn text_match(source: &Source, file: &FileHits, index: usize, context: ContextLines) -> TextMatch {
    let hit = &file.hits[index];
    let (first_line, last_line) = hit.lines;
    let mut lines = Vec::new();
    for line in (first_line..=last_line).take(MAX_LINES_PER_MATCH) {
        lines.push(NumberedLine { line: line + 1, code: excerpt(source, line, hit.offset) });
    }

    let position = RowPosition {
        first_line,
        last_line,
        previous_row_last_line: file.hits[..index].last().map(|previous| previous.lines.1),
        next_row_first_line: file.hits.get(index + 1).map(|next| next.lines.0),
    };
    TextMatch {
        path: file.path.clone(),
        range: LineRange { start_line: first_line + 1, end_line: last_line + 1 },
        lines,
        context: context.around(&file.path, source, &position),
    }
}
