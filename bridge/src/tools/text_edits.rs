//! Defines the tools that change a file by text or by line.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::{Code, Result};
use symbridge_edit::operations::{Action, TextReplacement};

use super::writing::{WriteOptions, write_one};
use super::{Call, Effect, Set, Tool};
use crate::results::changes::WriteResult;

#[derive(Deserialize, JsonSchema)]
pub(super) struct InFile<T> {
    /// The file.
    relative_path: String,
    #[serde(flatten)]
    edit: T,
    #[serde(flatten)]
    options: WriteOptions,
}

/// The arguments of one tool that say how it changes its file.
trait TextEdit {
    /// The change's title is these words and the file's path.
    const VERB: &str;

    fn into_action(self) -> Result<Action>;
}

async fn edit_file<T: TextEdit>(call: Call, arguments: InFile<T>) -> Result<WriteResult> {
    let InFile { relative_path, edit, options } = arguments;
    let title = format!("{} {}", T::VERB, relative_path.trim());
    let action = edit.into_action()?;
    write_one(call, title, relative_path, action, &options).await
}

pub(super) struct CreateTextFile;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Content {
    /// Its whole text.
    content: String,
}

impl TextEdit for Content {
    const VERB: &str = "write";

    fn into_action(self) -> Result<Action> {
        Ok(Action::CreateFile { content: self.content, overwrites: true })
    }
}

impl Tool for CreateTextFile {
    const NAME: &str = "create_text_file";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Write;
    const DESCRIPTION: &str =
        "Create a file, or replace all of its text. One that exists keeps its encoding and line ends.";

    type Arguments = InFile<Content>;
    type Output = WriteResult;

    async fn call(call: Call, arguments: Self::Arguments) -> Result<WriteResult> {
        edit_file(call, arguments).await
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

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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

impl TextEdit for NeedleAndReplacement {
    const VERB: &str = "replace text in";

    fn into_action(self) -> Result<Action> {
        Ok(Action::ReplaceText(self.into_replacement()))
    }
}

impl Tool for ReplaceContent {
    const NAME: &str = "replace_content";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Write;
    const DESCRIPTION: &str = "Replace text in a file, literally or by a regular expression. Use it for a few lines inside a \
        declaration, and for files that are not code.";

    type Arguments = InFile<NeedleAndReplacement>;
    type Output = WriteResult;

    async fn call(call: Call, arguments: Self::Arguments) -> Result<WriteResult> {
        edit_file(call, arguments).await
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

impl TextEdit for Insertion {
    const VERB: &str = "insert lines in";

    fn into_action(self) -> Result<Action> {
        // An empty content is one blank line.
        let text = if self.content.is_empty() { "\n".to_owned() } else { self.content };
        let index = self.line_number - 1;
        Ok(Action::ReplaceLines { lines: index..index, text })
    }
}

impl Tool for InsertAtLine {
    const NAME: &str = "insert_at_line";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Write;
    const DESCRIPTION: &str = "Insert lines into a file. Give expected_hash, since line numbers shift when it changes.";

    type Arguments = InFile<Insertion>;
    type Output = WriteResult;

    async fn call(call: Call, arguments: Self::Arguments) -> Result<WriteResult> {
        edit_file(call, arguments).await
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
        if self.end_line < self.start_line {
            let message = "end_line is before start_line. Both count from 1 and are included";
            return Err(Code::InvalidArgument.error(message));
        }
        Ok(Action::ReplaceLines { lines: self.start_line - 1..self.end_line, text })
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

impl TextEdit for NewLines {
    const VERB: &str = "replace lines of";

    fn into_action(self) -> Result<Action> {
        self.lines.replaced_by(self.new_content)
    }
}

impl Tool for ReplaceLines {
    const NAME: &str = "replace_lines";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Write;
    const DESCRIPTION: &str = "Replace lines of a file. Give expected_hash, since line numbers shift when it changes.";

    type Arguments = InFile<NewLines>;
    type Output = WriteResult;

    async fn call(call: Call, arguments: Self::Arguments) -> Result<WriteResult> {
        edit_file(call, arguments).await
    }
}

pub(super) struct DeleteLines;

impl TextEdit for Lines {
    const VERB: &str = "delete lines of";

    fn into_action(self) -> Result<Action> {
        self.replaced_by(String::new())
    }
}

impl Tool for DeleteLines {
    const NAME: &str = "delete_lines";
    const SET: Set = Set::Files;
    const EFFECT: Effect = Effect::Write;
    const DESCRIPTION: &str = "Delete lines of a file. Give expected_hash, since line numbers shift when it changes.";

    type Arguments = InFile<Lines>;
    type Output = WriteResult;

    async fn call(call: Call, arguments: Self::Arguments) -> Result<WriteResult> {
        edit_file(call, arguments).await
    }
}
