use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::{cut, plural};
use symbridge_base::rows::Row;
use symbridge_base::secrets::count_markers;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{RelPath, Source};
use symbridge_insight::reduce::{Level, Reduced, reduce, reduce_place};
use symbridge_insight::scan::Scan;
use symbridge_workspace::Query;

use super::{Call, Effect, Set, Tool};
use crate::render::insight_notes::scan_trust;
use crate::render::page::{Paging, SOURCE_BUDGET};

/// A row is lines up to about this size, and no line is longer.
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
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        call.query().await?.blocking(move |query| answer(query, arguments)).await
    }
}

fn answer(query: &Query, Arguments { relative_path, level, content, paging }: Arguments) -> Result<String> {
    let grammar = |path: &RelPath| match query.workspace.index.grammar_of(path).filter(|it| it.can_parse()) {
        None if level.needs_outline() => {
            Err(Code::InvalidArgument.error(format!("no grammar reads {path}. Use level=none")))
        }
        grammar => Ok(grammar.unwrap_or(Grammar::PLAIN)),
    };
    let scan = match content.filter(|it| !it.is_empty()) {
        Some(content) => {
            let path = RelPath::parse(&relative_path);
            let document = Document::unsaved(path.clone(), grammar(&path)?, Source::new(content).into());
            let file = reduce(&document, level)
                .map_err(|skip| Code::TooLarge.error(format!("content is {skip}. Use level=none")))?;
            Scan { files: vec![file], coverage: Coverage::syntax(), generated: 0 }.noting_damage()
        }
        None => {
            let place = query.workspace.place(&relative_path)?;
            if place.is_file {
                grammar(&place.path)?;
            }
            reduce_place(query, &place, level)?
        }
    };
    let sum = |of: fn(&Reduced) -> usize| scan.files.iter().map(of).sum::<usize>();
    let (before, after) = (sum(|it| it.characters_before), sum(|it| it.text.chars().count()));
    let hidden = match sum(|it| count_markers(&it.text)) {
        0 => String::new(),
        count => format!(", {} redacted", plural(count, "secret")),
    };
    let header =
        format!("{}, {after} of {before} characters{hidden} {}", plural(scan.files.len(), "file"), scan_trust(&scan));
    paging.of_rows(&header, scan.files.iter().flat_map(rows).collect(), SOURCE_BUDGET)
}

fn rows(file: &Reduced) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for line in file.text.lines().map(|it| cut(it, ROW_CHARS)) {
        match rows.last_mut().filter(|it| line.is_empty() || it.text.len() + line.len() < ROW_CHARS) {
            Some(row) => row.text.extend(["\n", &line]),
            None => rows.push(Row::under(&file.path, line)),
        }
    }
    rows
}
