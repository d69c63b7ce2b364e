//! Defines `apply_edits`, which makes several edits as one change.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::phrases::plural;
use symbridge_edit::Draft;
use symbridge_edit::operations::{Action, Operation, SymbolAction, TextReplacement};
use symbridge_workspace::Query;

use super::text_edits::Mode;
use super::writing::{WriteOptions, Writer};
use super::{Call, Effect, Set, Tool};
use crate::results::changes::WriteResult;

pub(super) struct ApplyEdits;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// Made in order, each on the result of the last.
    edits: Vec<Edit>,
    #[serde(flatten)]
    options: WriteOptions,
}

#[derive(Deserialize, JsonSchema)]
struct Edit {
    /// add_member appends to a type; delete_symbol does not look for uses.
    op: Op,
    /// The symbol.
    name_path: Option<String>,
    /// The file. Required by replace_text and create_file.
    relative_path: Option<String>,
    /// Whole declarations.
    body: Option<String>,
    /// replace_text: the text to find.
    needle: Option<String>,
    /// replace_text: what to put there. With regex, $!1 is the first group.
    repl: Option<String>,
    /// replace_text: how to read needle; literal by default.
    mode: Option<Mode>,
    /// replace_text: every match.
    allow_multiple_occurrences: Option<bool>,
    /// create_file: its text.
    content: Option<String>,
    /// The hash= of this edit's file. With it, create_file may replace the file.
    expected_hash: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Op {
    ReplaceSymbol,
    InsertBefore,
    InsertAfter,
    AddMember,
    DeleteSymbol,
    ReplaceText,
    CreateFile,
}

impl Tool for ApplyEdits {
    const NAME: &str = "apply_edits";
    const SET: Set = Set::Edit;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = &[("name_path_pattern", "name_path")];
    const DESCRIPTION: &str = "Make edits in any files as one change: verified together, and written all or not at \
        all. For a signature and its callers, plain text, or new files.";

    type Arguments = Arguments;
    type Output = WriteResult;

    async fn call(call: Call, Arguments { edits, options }: Arguments) -> Result<WriteResult> {
        if edits.is_empty() {
            return Err(Code::InvalidArgument.error("edits is empty. Give at least one"));
        }
        let mut operations = Vec::new();
        for (position, edit) in edits.into_iter().enumerate() {
            operations.push(edit.into_operation().map_err(|error| in_edit(position, error))?);
        }

        let writer = Writer::begin(call).await?;
        let plan_options = options.clone();
        let draft = writer.query.blocking(move |query| plan(query, &operations, &plan_options)).await?;
        writer.finish(draft, &options).await
    }
}

/// Applies the operations in order to one draft. Blocks.
fn plan(query: &Query, operations: &[Operation], options: &WriteOptions) -> Result<Draft> {
    let mut draft = Draft::new(query.workspace.clone(), plural(operations.len(), "edit"));
    let mut paths = BTreeSet::new();
    for (position, operation) in operations.iter().enumerate() {
        let path = operation.apply(query, &mut draft).map_err(|error| in_edit(position, error))?;
        paths.insert(path);
    }

    // The call's own `expected_hash` is that of one file. Each edit's hash was checked as the edit was applied.
    if paths.len() > 1 && options.has_hash() {
        return Err(Code::InvalidArgument.error("the edits are in several files. Give expected_hash in each edit"));
    }
    for path in &paths {
        draft.expect_hash(path, options.expected_hash.as_deref())?;
    }
    Ok(draft)
}

/// Says in `error` which of the edits it is about.
fn in_edit(position: usize, error: Error) -> Error {
    error.code.error(format!("edits[{position}]: {}", error.message))
}

impl Edit {
    /// Checks that the edit has exactly the fields that its `op` needs, and makes the operation from them.
    fn into_operation(mut self) -> Result<Operation> {
        let action = self.take_action()?;
        // A symbol can be found without its file.
        let relative_path = match action {
            Action::Symbol { .. } => self.relative_path.take().unwrap_or_default(),
            _ => take_required(&mut self.relative_path, "relative_path")?,
        };
        self.check_nothing_is_left()?;
        Ok(Operation { relative_path, expected_hash: self.expected_hash, action })
    }

    /// Makes the action, and takes the fields that it uses out of the edit.
    fn take_action(&mut self) -> Result<Action> {
        match self.op {
            Op::ReplaceSymbol => self.take_symbol_action(SymbolAction::Replace),
            Op::InsertBefore => self.take_symbol_action(SymbolAction::InsertBefore),
            Op::InsertAfter => self.take_symbol_action(SymbolAction::InsertAfter),
            Op::AddMember => self.take_symbol_action(SymbolAction::AddMember),
            Op::DeleteSymbol => self.take_symbol_action(SymbolAction::Delete),
            Op::ReplaceText => Ok(Action::ReplaceText(TextReplacement {
                needle: take_required(&mut self.needle, "needle")?,
                replacement: take_required(&mut self.repl, "repl")?,
                is_regex: self.mode == Some(Mode::Regex),
                allows_several: self.allow_multiple_occurrences == Some(true),
            })),
            Op::CreateFile => {
                let content = take_required(&mut self.content, "content")?;
                // Here, only an edit that gives the file's `expected_hash` may replace an existing file.
                Ok(Action::CreateFile { content, overwrites: false })
            }
        }
    }

    fn take_symbol_action(&mut self, how: SymbolAction) -> Result<Action> {
        let name_path = take_required(&mut self.name_path, "name_path")?;
        let body = if self.op == Op::DeleteSymbol { String::new() } else { take_required(&mut self.body, "body")? };
        Ok(Action::Symbol { name_path, how, body })
    }

    /// Fails if the edit has a text that its action has not taken, and that would be ignored.
    fn check_nothing_is_left(&self) -> Result<()> {
        let fields = [
            ("name_path", &self.name_path),
            ("body", &self.body),
            ("needle", &self.needle),
            ("repl", &self.repl),
            ("content", &self.content),
        ];
        for (name, value) in fields {
            if value.as_ref().is_some_and(|text| !text.is_empty()) {
                return Err(Code::InvalidArgument.error(format!("this op takes no {name}. Leave it out")));
            }
        }
        Ok(())
    }
}

fn take_required(field: &mut Option<String>, name: &str) -> Result<String> {
    field.take().ok_or_else(|| Code::InvalidArgument.error(format!("{name} is missing. This op needs it")))
}
