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
    type Output = String;

    async fn call(call: Call, Arguments { edits, options }: Arguments) -> Result<String> {
        if edits.is_empty() {
            return Err(Code::InvalidArgument.error("edits is empty. Give at least one"));
        }
        let numbered = |at: usize| move |error: Error| error.code.error(format!("edits[{at}]: {}", error.message));
        let operations = edits.into_iter().enumerate().map(|(at, edit)| edit.into_operation().map_err(numbered(at)));
        let (operations, hash) = (operations.collect::<Result<Vec<_>>>()?, options.expected_hash.clone());
        let writer = Writer::begin(call).await?;
        let plan = move |query: &Query| {
            let mut draft = Draft::new(query.workspace.clone(), plural(operations.len(), "edit"));
            let apply = |(at, it): (usize, &Operation)| it.apply(query, &mut draft).map_err(numbered(at));
            let files: BTreeSet<_> = operations.iter().enumerate().map(apply).collect::<Result<_>>()?;
            if files.len() > 1 && hash.as_ref().is_some_and(|it| !it.is_empty()) {
                return Err(
                    Code::InvalidArgument.error("the edits are in several files. Give expected_hash in each edit")
                );
            }
            files.iter().try_for_each(|path| draft.expect_hash(path, hash.as_deref())).map(|()| draft)
        };
        let draft = writer.query.blocking(plan).await?;
        writer.finish(draft, &options).await
    }
}

impl Edit {
    fn into_operation(mut self) -> Result<Operation> {
        let required = |field: &mut Option<String>, name: &str| {
            field.take().ok_or_else(|| Code::InvalidArgument.error(format!("{name} is missing. This op needs it")))
        };
        let how = match self.op {
            Op::ReplaceSymbol => Some(SymbolAction::Replace),
            Op::InsertBefore => Some(SymbolAction::InsertBefore),
            Op::InsertAfter => Some(SymbolAction::InsertAfter),
            Op::AddMember => Some(SymbolAction::AddMember),
            Op::DeleteSymbol => Some(SymbolAction::Delete),
            Op::ReplaceText | Op::CreateFile => None,
        };
        let action = match how {
            Some(how) => Action::Symbol {
                name_path: required(&mut self.name_path, "name_path")?,
                how,
                body: if self.op == Op::DeleteSymbol { String::new() } else { required(&mut self.body, "body")? },
            },
            None if self.op == Op::CreateFile => {
                Action::CreateFile { content: required(&mut self.content, "content")?, overwrites: false }
            }
            None => Action::ReplaceText(TextReplacement {
                needle: required(&mut self.needle, "needle")?,
                replacement: required(&mut self.repl, "repl")?,
                is_regex: self.mode == Some(Mode::Regex),
                allows_several: self.allow_multiple_occurrences == Some(true),
            }),
        };
        let relative_path = match how {
            Some(_) => self.relative_path.unwrap_or_default(),
            None => required(&mut self.relative_path, "relative_path")?,
        };
        let rest = [
            ("name_path", self.name_path),
            ("body", self.body),
            ("needle", self.needle),
            ("repl", self.repl),
            ("content", self.content),
        ];
        match rest.into_iter().find(|(_, value)| value.as_ref().is_some_and(|it| !it.is_empty())) {
            Some((name, _)) => Err(Code::InvalidArgument.error(format!("this op takes no {name}. Leave it out"))),
            None => Ok(Operation { relative_path, expected_hash: self.expected_hash, action }),
        }
    }
}
