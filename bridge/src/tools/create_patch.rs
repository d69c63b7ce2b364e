//! `create_patch` makes a unified diff of two texts.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::diff;
use symbridge_base::diff::Leniency;
use symbridge_base::error::{Code, Result};
use symbridge_cache::text::{MAX_SOURCE_BYTES, RelPath};

use super::paging::{SOURCE_BUDGET, char_budget};
use super::{Call, Effect, Set, Tool};
use crate::render::Answer;
use crate::results::commands::Patch;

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
    type Output = Patch;

    async fn call(_: Call, arguments: Arguments) -> Result<Patch> {
        tokio::task::spawn_blocking(move || create_patch(&arguments)).await?
    }
}

fn create_patch(arguments: &Arguments) -> Result<Patch> {
    let Arguments { before, after, .. } = arguments;
    if before.len().max(after.len()) as u64 > MAX_SOURCE_BYTES {
        return Err(Code::TooLarge.error(format!("a text is over {} MB. Compare it in parts", MAX_SOURCE_BYTES >> 20)));
    }
    let path = RelPath::parse(arguments.relative_path.trim());
    let name = if path.is_root() { "file" } else { path.as_str() };
    let leniency = Leniency { ignores_whitespace: arguments.ignore_whitespace, ignores_case: arguments.ignore_case };
    let Some(diff) = diff::of_texts(name, before, after, leniency) else {
        return Ok(if before == after { Patch::Unchanged } else { Patch::OnlyIgnoredChanges });
    };
    let patch = Patch::Changed { added_lines: count_lines(&diff, '+'), removed_lines: count_lines(&diff, '-'), diff };

    // A patch that is too long is refused and not cut, since part of one would apply and leave the file half changed.
    let size = patch.text().chars().count();
    if size > char_budget(arguments.max_answer_chars, SOURCE_BUDGET) {
        let message = format!("the patch has {size} characters. Repeat the call with max_answer_chars={size}");
        return Err(Code::TooLarge.error(message));
    }
    Ok(patch)
}

/// Counts the lines that begin with `mark`, but not those of the heading, which name the file after `---` and `+++`.
fn count_lines(diff: &str, mark: char) -> usize {
    let hunks = diff.split('\n').skip_while(|line| !line.starts_with("@@"));
    hunks.filter(|line| line.starts_with(mark)).count()
}
