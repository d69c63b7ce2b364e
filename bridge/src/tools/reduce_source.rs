//! `reduce_source` shows files, or a text that is passed, in fewer tokens.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::cut;
use symbridge_base::secrets::count_markers;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{RelPath, Source};
use symbridge_insight::reduce::{Level, Reduced, reduce, reduce_place};
use symbridge_insight::scan::Scan;
use symbridge_workspace::Query;

use super::paging::{Paging, SOURCE_BUDGET};
use super::{Call, Effect, Set, Tool};
use crate::results::reduction::{ReducedCode, ReductionResult, ReductionSummary};

/// A file's text is paged in rows of whole lines, each of about this many characters. A longer line is cut.
const ROW_CHARS: usize = 1000;

pub(super) struct ReduceSource;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// A file or folder. With content, only its ending counts.
    relative_path: String,
    /// standard drops comments, imports and blank lines; skeleton keeps signatures.
    #[serde(default)]
    level: Level,
    /// Text to reduce in place of the file's.
    content: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for ReduceSource {
    const NAME: &str = "reduce_source";
    const SET: Set = Set::Audit;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Show source in fewer tokens, with secrets redacted. For reading: it may not compile.";

    type Arguments = Arguments;
    type Output = ReductionResult;

    async fn call(call: Call, arguments: Arguments) -> Result<ReductionResult> {
        call.query().await?.blocking(move |query| answer(query, arguments)).await
    }
}

fn answer(query: &Query, Arguments { relative_path, level, content, paging }: Arguments) -> Result<ReductionResult> {
    let scan = match content {
        // Some clients send "" for every argument that they mean to leave out.
        Some(content) if !content.is_empty() => reduce_content(query, RelPath::parse(&relative_path), content, level)?,
        _ => reduce_files(query, &relative_path, level)?,
    };
    let rows: Vec<ReducedCode> = scan.files.iter().flat_map(rows).collect();
    let summary = ReductionSummary {
        files: scan.files.len(),
        characters: scan.files.iter().map(|file| file.text.chars().count()).sum(),
        characters_before: scan.files.iter().map(|file| file.characters_before).sum(),
        redacted: scan.files.iter().map(|file| count_markers(&file.text)).sum(),
        generated_files: scan.generated,
        coverage: scan.coverage,
    };
    paging.request(SOURCE_BUDGET).list_of(summary, &rows)
}

/// Reduces `content` as if it were the text of the file `path`.
fn reduce_content(query: &Query, path: RelPath, content: String, level: Level) -> Result<Scan<Reduced>> {
    let grammar = grammar_for(query, &path, level)?;
    let document = Document::unsaved(path, grammar, Source::new(content).into());
    let file =
        reduce(&document, level).map_err(|skip| Code::TooLarge.error(format!("content is {skip}. Use level=none")))?;
    Ok(Scan { files: vec![file], coverage: Coverage::syntax(), generated: 0 }.noting_damage())
}

fn reduce_files(query: &Query, relative_path: &str, level: Level) -> Result<Scan<Reduced>> {
    let place = query.workspace.place(relative_path)?;
    // In a folder, a file that no grammar reads is passed over. If the call names such a file itself, it gets an
    // error, and `grammar_for` is called here only for that error.
    if place.is_file {
        grammar_for(query, &place.path, level)?;
    }
    reduce_place(query, &place, level)
}

/// The grammar that reads `path`. Plain text will do unless `level` needs declarations.
fn grammar_for(query: &Query, path: &RelPath, level: Level) -> Result<Grammar> {
    match query.workspace.index.grammar_of(path) {
        Some(grammar) if grammar.can_parse() => Ok(grammar),
        _ if level.needs_outline() => {
            Err(Code::InvalidArgument.error(format!("no grammar reads {path}. Use level=none")))
        }
        _ => Ok(Grammar::PLAIN),
    }
}

/// Cuts a file's text into rows at line ends.
fn rows(file: &Reduced) -> Vec<ReducedCode> {
    let mut rows: Vec<ReducedCode> = Vec::new();
    for line in file.text.lines() {
        let line = cut(line, ROW_CHARS);
        match rows.last_mut() {
            // An empty line stays with the row before it, as a row without text is not printed.
            Some(row) if line.is_empty() || row.code.len() + line.len() < ROW_CHARS => {
                row.code.push('\n');
                row.code.push_str(&line);
            }
            _ => rows.push(ReducedCode { path: file.path.clone(), code: line }),
        }
    }
    rows
}
