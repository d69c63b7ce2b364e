//! `read_file` shows a file's text, or some of its lines.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_workspace::{Query, unreadable};

use super::excerpts::{coverage_of_text, window};
use super::paging::{SOURCE_BUDGET, char_budget};
use super::{Call, Effect, Set, Tool};
use crate::render::Answer;
use crate::results::code::LineRange;
use crate::results::files::{FileText, TextWindow};

pub(super) struct ReadFile;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// The file.
    relative_path: String,
    /// The first line to read, counted from 1.
    #[schemars(range(min = 0))]
    start_line: Option<u32>,
    /// The last line to read; -1 is the end.
    #[schemars(range(min = -1))]
    end_line: Option<i64>,
    /// Default 30000.
    #[schemars(range(min = -1))]
    max_answer_chars: Option<i64>,
}

impl Tool for ReadFile {
    const NAME: &str = "read_file";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Read;
    const IS_VERBATIM: bool = true;
    const DESCRIPTION: &str = "Read a text file, or some of its lines. For one declaration, find_symbol with \
        include_body takes fewer tokens.";

    type Arguments = Arguments;
    type Output = FileText;

    async fn call(call: Call, arguments: Arguments) -> Result<FileText> {
        call.query().await?.blocking(move |query| read(query, &arguments)).await
    }
}

fn read(query: &Query, arguments: &Arguments) -> Result<FileText> {
    let place = query.workspace.any_place(&arguments.relative_path)?;
    if !place.is_file {
        return Err(Code::InvalidArgument.error(format!("{:?} is a folder. Use list_dir", arguments.relative_path)));
    }
    let source = query.workspace.index.read_source(&place.path).map_err(|error| unreadable(&place.path, &error))?;
    let mut file = FileText {
        path: place.path,
        hash: source.hash().short(),
        total_lines: 0,
        coverage: coverage_of_text(&source),
        window: TextWindow { lines: LineRange { start_line: 1, end_line: 0 }, code: String::new(), cut: None },
    };
    if source.text().is_empty() {
        return Ok(file);
    }

    file.total_lines = source.lines().count(source.text());
    let wanted = wanted_lines(arguments, &file)?;
    file.window.lines = wanted;

    // The heading counts against the budget. `file` has no code yet, so its text is just that heading.
    let heading_length = file.text().len();
    let budget = char_budget(arguments.max_answer_chars, SOURCE_BUDGET).saturating_sub(heading_length);
    file.window = window(&source, wanted.start_line - 1..wanted.end_line, budget);
    Ok(file)
}

/// The lines that the arguments ask for. A `start_line` of 0 is the first, and an `end_line` of -1 is the last.
fn wanted_lines(arguments: &Arguments, file: &FileText) -> Result<LineRange> {
    let start_line = arguments.start_line.unwrap_or(1).max(1);
    let end_line = match arguments.end_line.map(u32::try_from) {
        Some(Ok(line)) => line.min(file.total_lines),
        _ => file.total_lines,
    };
    if start_line > end_line {
        return Err(Code::InvalidArgument.error(format!(
            "that range is empty: {} has lines 1-{}. Correct start_line or end_line",
            file.path, file.total_lines
        )));
    }
    Ok(LineRange { start_line, end_line })
}
