use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::plural;
use symbridge_base::rows::{Row, excerpt};
use symbridge_cache::text::Source;
use symbridge_navigate::search::{FileHits, Hit, Search};
use symbridge_workspace::{changed_meanwhile, in_place};

use super::common::ContextLines;
use super::{Call, Effect, Set, Tool};
use crate::render::lines::Context;
use crate::render::page::{LIST_BUDGET, Paging};

/// A greedy `.*` can match a whole file.
const MAX_LINES_PER_MATCH: u32 = 20;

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
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let Arguments { substring_pattern: pattern, paths_include_glob: include, paths_exclude_glob: exclude, .. } =
            &arguments;
        if pattern.is_empty() {
            return Err(Code::InvalidArgument.error("substring_pattern is empty. Give the text to look for"));
        }
        let search = Search::new(pattern, include, exclude, arguments.restrict_search_to_code_files)?;
        let query = call.query().await?;
        query
            .blocking(move |query| {
                let place = query.workspace.place(&arguments.relative_path)?;
                let (files, coverage) = search.run(query, &place)?;
                let count = plural(files.iter().map(|file| file.count).sum(), "match");
                let header = format!("{count} in {}{} {coverage}", plural(files.len(), "file"), in_place(&place));
                let rows: Vec<(&FileHits, usize)> =
                    files.iter().flat_map(|file| (0..file.hits.len()).map(move |at| (file, at))).collect();
                let index = &query.workspace.index;
                let mut source: Option<Source> = None;
                let row = |at: usize| {
                    let (file, at) = rows[at];
                    let read = source
                        .take()
                        .filter(|it| it.hash() == file.hash)
                        .or_else(|| index.read_source(&file.path).ok());
                    let read = read.filter(|it| it.hash() == file.hash).ok_or_else(|| changed_meanwhile(&file.path))?;
                    Ok(Row::under(&file.path, hit_rows(source.insert(read), file, at, arguments.context.into())))
                };
                Ok(arguments.paging.page(&header, rows.len(), arguments.paging.budget(LIST_BUDGET), row)?.text)
            })
            .await
    }
}

fn hit_rows(source: &Source, file: &FileHits, at: usize, context: Context) -> String {
    let hits = &file.hits;
    let Hit { offset, lines: (first, last) } = hits[at];
    let shown = (first..=last).take(MAX_LINES_PER_MATCH as usize);
    let mut rows: Vec<String> = shown.map(|line| format!("  {} {}", line + 1, excerpt(source, line, offset))).collect();
    if last - first >= MAX_LINES_PER_MATCH {
        rows.push(format!("  {}-{} … the match goes on", first + MAX_LINES_PER_MATCH + 1, last + 1));
    }
    let (previous, next) = (hits.get(at.wrapping_sub(1)).map(|it| it.lines.1), hits.get(at + 1).map(|it| it.lines.0));
    context.around(&file.path, source, (first, last), rows.join("\n"), previous, next)
}
