//! The tools that change a file by text or by line.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_edit::operations::{Action, TextReplacement};

use super::writing::{WriteOptions, write_one};
use super::{Call, Effect, Set, Tool};

#[derive(Deserialize, JsonSchema)]
pub(super) struct InFile<T> {
    /// The file.
    relative_path: String,
    #[serde(flatten)]
    edit: T,
    #[serde(flatten)]
    options: WriteOptions,
}

impl<T> InFile<T> {
    async fn write(self, call: Call, verb: &str, action: impl FnOnce(T) -> Result<Action>) -> Result<String> {
        let title = format!("{verb} {}", self.relative_path.trim());
        write_one(call, title, self.relative_path, action(self.edit)?, &self.options).await
    }
}

pub(super) struct CreateTextFile;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Content {
    /// Its whole text.
    content: String,
}

impl Tool for CreateTextFile {
    const NAME: &str = "create_text_file";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Write;
    const DESCRIPTION: &str =
        "Create a file, or replace all of its text. One that exists keeps its encoding and line ends.";

    type Arguments = InFile<Content>;
    type Output = String;

    async fn call(call: Call, arguments: Self::Arguments) -> Result<String> {
        arguments.write(call, "write", |Content { content }| Ok(Action::CreateFile { content, overwrites: true })).await
    }
}

pub(super) struct ReplaceContent;

#[derive(Deserialize, JsonSchema)]
pub(super) struct NeedleAndReplacement {
    /// The text to find. A line end in it matches any.
    needle: String,
    /// What to put there. With regex, $!1 is the first group.
    repl: String,
    /// How to read needle. In a regex, . also matches line ends.
    #[serde(default)]
    mode: Mode,
    /// Replace every match, instead of requiring exactly one.
    #[serde(default)]
    allow_multiple_occurrences: bool,
}

#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mode {
    #[default]
    Literal,
    Regex,
}

impl NeedleAndReplacement {
    pub(super) fn into_replacement(self) -> TextReplacement {
        let Self { needle, repl, mode, allow_multiple_occurrences } = self;
        TextReplacement {
            needle,
            replacement: repl,
            is_regex: mode == Mode::Regex,
            allows_several: allow_multiple_occurrences,
        }
    }
}

impl Tool for ReplaceContent {
    const NAME: &str = "replace_content";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Write;
    const DESCRIPTION: &str = "Replace text in a file, literally or by a regular expression. Use it for a few lines inside a \
        declaration, and for files that are not code.";

    type Arguments = InFile<NeedleAndReplacement>;
    type Output = String;

    async fn call(call: Call, arguments: Self::Arguments) -> Result<String> {
        arguments.write(call, "replace text in", |edit| Ok(Action::ReplaceText(edit.into_replacement()))).await
    }
}

pub(super) struct InsertAtLine;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Insertion {
    /// The number, from 1, that the first new line gets. One past the last line appends.
    #[schemars(range(min = 1))]
    line_number: u32,
    /// Whole lines, indented as they are to be.
    content: String,
}

impl Tool for InsertAtLine {
    const NAME: &str = "insert_at_line";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Write;
    const DESCRIPTION: &str = "Insert lines into a file. Give expected_hash, since line numbers shift when it changes.";

    type Arguments = InFile<Insertion>;
    type Output = String;

    async fn call(call: Call, arguments: Self::Arguments) -> Result<String> {
        let action = |Insertion { line_number, content }| {
            let text = if content.is_empty() { "\n".into() } else { content };
            Ok(Action::ReplaceLines { lines: line_number - 1..line_number - 1, text })
        };
        arguments.write(call, "insert lines in", action).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Lines {
    /// The first line, counted from 1.
    #[schemars(range(min = 1))]
    start_line: u32,
    /// The last line, which is included.
    #[schemars(range(min = 1))]
    end_line: u32,
}

impl Lines {
    fn replaced_by(self, text: String) -> Result<Action> {
        match self.start_line <= self.end_line {
            true => Ok(Action::ReplaceLines { lines: self.start_line - 1..self.end_line, text }),
            false => {
                Err(Code::InvalidArgument.error("end_line is before start_line. Both count from 1 and are included"))
            }
        }
    }
}

pub(super) struct ReplaceLines;

#[derive(Deserialize, JsonSchema)]
pub(super) struct NewLines {
    #[serde(flatten)]
    lines: Lines,
    /// Whole lines, indented as they are to be.
    new_content: String,
}

impl Tool for ReplaceLines {
    const NAME: &str = "replace_lines";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Write;
    const DESCRIPTION: &str = "Replace lines of a file. Give expected_hash, since line numbers shift when it changes.";

    type Arguments = InFile<NewLines>;
    type Output = String;

    async fn call(call: Call, arguments: Self::Arguments) -> Result<String> {
        arguments.write(call, "replace lines of", |edit| edit.lines.replaced_by(edit.new_content)).await
    }
}

pub(super) struct DeleteLines;

impl Tool for DeleteLines {
    const NAME: &str = "delete_lines";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Write;
    const DESCRIPTION: &str = "Delete lines of a file. Give expected_hash, since line numbers shift when it changes.";

    type Arguments = InFile<Lines>;
    type Output = String;

    async fn call(call: Call, arguments: Self::Arguments) -> Result<String> {
        arguments.write(call, "delete lines of", |lines| lines.replaced_by(String::new())).await
    }
}
