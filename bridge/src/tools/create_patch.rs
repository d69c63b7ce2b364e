//! A unified diff of two texts.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::diff;
use symbridge_base::diff::Leniency;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::plural;
use symbridge_cache::text::{MAX_SOURCE_BYTES, RelPath};

use super::{Call, Effect, Set, Tool};
use crate::render::page::{Paging, SOURCE_BUDGET};

pub(super) struct CreatePatch;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// The old text.
    before: String,
    /// The new text.
    after: String,
    /// The name for the patch's header. The file is not read.
    #[serde(default)]
    relative_path: String,
    /// Lines that differ only in white space are the same.
    #[serde(default)]
    ignore_whitespace: bool,
    /// Lines that differ only in case are the same.
    #[serde(default)]
    ignore_case: bool,
    /// Default 30000.
    #[schemars(range(min = -1))]
    max_answer_chars: Option<i64>,
}

impl Tool for CreatePatch {
    const NAME: &str = "create_patch";
    const SET: Set = Set::Refactor;
    const EFFECT: Effect = Effect::Read;
    const IS_VERBATIM: bool = true;
    const IS_LOCAL: bool = true;
    const DESCRIPTION: &str =
        "Make a unified diff of two texts, which `git apply` accepts. It reads and writes no file.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(_: Call, arguments: Arguments) -> Result<String> {
        tokio::task::spawn_blocking(move || answer(&arguments)).await?
    }
}

fn answer(arguments: &Arguments) -> Result<String> {
    let Arguments { before, after, ignore_whitespace, ignore_case, max_answer_chars, .. } = arguments;
    if before.len().max(after.len()) as u64 > MAX_SOURCE_BYTES {
        return Err(Code::TooLarge.error(format!("a text is over {} MB. Compare it in parts", MAX_SOURCE_BYTES >> 20)));
    }
    let path = Some(RelPath::parse(arguments.relative_path.trim())).filter(|it| !it.is_root());
    let leniency = Leniency { ignores_whitespace: *ignore_whitespace, ignores_case: *ignore_case };
    let Some(patch) = diff::of_texts(path.as_ref().map_or("file", RelPath::as_str), before, after, leniency) else {
        return Ok(if before == after { "no changes" } else { "no changes but those that are ignored" }.into());
    };
    let changed = || patch.split('\n').skip_while(|line| !line.starts_with("@@"));
    let count = |mark: char| changed().filter(|line| line.starts_with(mark)).count();
    let text = format!("{} added, {} removed\n{patch}", plural(count('+'), "line"), count('-'));
    // Part of a patch would apply, and leave the file half changed.
    match text.chars().count() {
        size if size > Paging { max_answer_chars: *max_answer_chars, ..Paging::default() }.budget(SOURCE_BUDGET) => {
            Err(Code::TooLarge
                .error(format!("the patch has {size} characters. Repeat the call with max_answer_chars={size}")))
        }
        _ => Ok(text),
    }
}
