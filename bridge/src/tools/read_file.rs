use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_cache::text::UNKNOWN_ENCODING;
use symbridge_workspace::{Query, unreadable};

use super::{Call, Effect, Set, Tool};
use crate::render::lines::window;
use crate::render::page::{Paging, SOURCE_BUDGET};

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
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        call.query().await?.blocking(move |query| read(query, &arguments)).await
    }
}

fn read(query: &Query, arguments: &Arguments) -> Result<String> {
    let place = query.workspace.any_place(&arguments.relative_path)?;
    let path = &place.path;
    if !place.is_file {
        return Err(Code::InvalidArgument.error(format!("{:?} is a folder. Use list_dir", arguments.relative_path)));
    }
    let source = query.workspace.index.read_source(path).map_err(|error| unreadable(path, &error))?;
    let (count, hash) = (source.lines().count(source.text()), source.hash().short());
    let first = arguments.start_line.unwrap_or(1).max(1);
    let last = arguments.end_line.filter(|it| *it >= 0).map_or(count, |it| it.min(count.into()) as u32);
    if source.text().is_empty() {
        return Ok(format!("{path} is empty hash={hash}"));
    } else if first > last {
        let problem = format!("that range is empty: {path} has lines 1-{count}. Correct start_line or end_line");
        return Err(Code::InvalidArgument.error(problem));
    }
    let budget = Paging { max_answer_chars: arguments.max_answer_chars, ..Paging::default() }.budget(SOURCE_BUDGET);
    let caveat =
        if source.is_encoding_known() { String::new() } else { format!(" (partial: it is {UNKNOWN_ENCODING})") };
    let heading = |last: u32| format!("{path} {first}-{last} of {count} hash={hash}{caveat}\n");
    let (text, end) = window(&source, first - 1..last, budget.saturating_sub(heading(last).len()));
    Ok(heading(end) + &text)
}
