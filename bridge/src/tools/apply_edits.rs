//! Defines `apply_edits`, which makes several edits as one change.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::phrases::plural;
use symbridge_cache::text::RelPath;
use symbridge_edit::operations::{Action, Operation, SymbolAction, TextReplacement};
use symbridge_edit::{Direction, Draft, Objection, load_change};
use symbridge_refactor::move_file::{delete_path, move_path};
use symbridge_refactor::tidy;
use symbridge_workspace::{Query, Workspace};

use super::text_edits::Mode;
use super::writing::{WriteOptions, Writer};
use super::{Call, Effect, Set, Tool};
use crate::results::changes::WriteResult;

pub(super) struct ApplyEdits;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// Made in order, each on the result of the last.
    edits: Vec<Edit>,
    /// A refused or previewed change to make them on top of.
    id: Option<String>,
    #[serde(flatten)]
    options: WriteOptions,
}

#[derive(Deserialize, JsonSchema)]
struct Edit {
    /// add_member appends to a type; delete_symbol does not look for uses; move_file updates imports.
    op: Op,
    /// The symbol.
    name_path: Option<String>,
    /// The file; for move_file and delete_file also a folder.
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
    /// move_file: the new path.
    target_path: Option<String>,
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
    MoveFile,
    DeleteFile,
}

/// One edit, with exactly what its `op` needs.
enum Step {
    InFile(Operation),
    /// Moves a file or a folder, or deletes it if there is no `target_path`.
    OfPath {
        relative_path: String,
        target_path: Option<String>,
        expected_hash: Option<String>,
    },
}

impl Tool for ApplyEdits {
    const NAME: &str = "apply_edits";
    const SET: Set = Set::Edit;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = &[("name_path_pattern", "name_path"), ("change_id", "id")];
    const DESCRIPTION: &str = "Make edits in any files as one change: verified together, and written all or not at \
        all. For a signature and its callers, plain text, or new, moved and deleted files.";

    type Arguments = Arguments;
    type Output = WriteResult;

    async fn call(call: Call, Arguments { edits, id, options }: Arguments) -> Result<WriteResult> {
        if edits.is_empty() {
            return Err(Code::InvalidArgument.error("edits is empty. Give at least one"));
        }
        let mut steps = Vec::new();
        for (position, edit) in edits.into_iter().enumerate() {
            steps.push(edit.into_step().map_err(|error| in_edit(position, error))?);
        }
        let id = id.map(|id| id.trim().to_lowercase()).filter(|id| !id.is_empty());

        // A move rewrites code that the agent has not seen, so it waits for the compiler as a refactoring does.
        let has_move = steps.iter().any(|step| matches!(step, Step::OfPath { target_path: Some(_), .. }));
        let options = if has_move { options.with_compiler_by_default() } else { options };

        let writer = Writer::begin(call).await?;
        let plan_options = options.clone();
        // Text that the agent has sent is written as it is.
        let only_moves = id.is_none() && steps.iter().all(|step| matches!(step, Step::OfPath { .. }));
        let mut draft = writer.query.blocking(move |query| plan(query, id, &steps, &plan_options)).await?;
        if only_moves {
            tidy::keep_formatted(&writer.query, &mut draft).await?;
        }
        writer.finish(draft, &options).await
    }
}

/// Applies the steps in order to one draft, which begins as the change `id` if there is one. Blocks.
fn plan(query: &Query, id: Option<String>, steps: &[Step], options: &WriteOptions) -> Result<Draft> {
    let workspace = &query.workspace;
    let mut draft = match id {
        Some(id) => Draft::continuing(workspace.clone(), &load_change(workspace, Some(id), Direction::Apply)?.0)?,
        None => Draft::new(workspace.clone(), plural(steps.len(), "edit")),
    };
    let mut paths = BTreeSet::new();
    for (position, step) in steps.iter().enumerate() {
        let path = step.apply(query, &mut draft).map_err(|error| in_edit(position, error))?;
        paths.insert(path);
    }
    draft.objections.retain(|objection| !is_answered(workspace, objection, &paths));

    // The call's own `expected_hash` is that of one file. Each edit's hash was checked as the edit was applied.
    if paths.len() > 1 && options.has_hash() {
        return Err(Code::InvalidArgument.error("the edits are in several files. Give expected_hash in each edit"));
    }
    for path in &paths {
        draft.expect_hash(path, options.expected_hash.as_deref())?;
    }
    Ok(draft)
}

/// Whether `objection` is one of the earlier change, and the new edits are in every file that it has listed. The history
/// keeps only its words, in which each such file has a line of its own.
fn is_answered(workspace: &Workspace, objection: &Objection, edited: &BTreeSet<RelPath>) -> bool {
    let Objection::Recorded { text } = objection else { return false };
    let mut listed: Vec<RelPath> = text.lines().map(RelPath::parse).collect();
    listed.retain(|path| workspace.index.contains(path));
    let is_cut_short = text.lines().last().is_some_and(|line| line.ends_with(" more"));
    !listed.is_empty() && !is_cut_short && listed.iter().all(|path| edited.contains(path))
}

impl Step {
    /// Makes the edit in `draft`, and returns the path that it was for. Blocks.
    fn apply(&self, query: &Query, draft: &mut Draft) -> Result<RelPath> {
        match self {
            Self::InFile(operation) => operation.apply(query, draft),
            Self::OfPath { relative_path, target_path, expected_hash } => {
                let path = match target_path {
                    Some(target_path) => move_path(query, draft, relative_path, target_path)?,
                    None => delete_path(query, draft, relative_path)?,
                };
                draft.expect_hash(&path, expected_hash.as_deref())?;
                Ok(path)
            }
        }
    }
}

/// Says in `error` which of the edits it is about.
fn in_edit(position: usize, error: Error) -> Error {
    error.code.error(format!("edits[{position}]: {}", error.message))
}

impl Edit {
    /// Checks that the edit has exactly the fields that its `op` needs, and makes the step from them.
    fn into_step(mut self) -> Result<Step> {
        let step = self.take_step()?;
        self.check_nothing_is_left()?;
        Ok(step)
    }

    /// Makes the step, and takes the fields that it uses out of the edit.
    fn take_step(&mut self) -> Result<Step> {
        let action = match self.op {
            Op::ReplaceSymbol => self.take_symbol_action(SymbolAction::Replace)?,
            Op::InsertBefore => self.take_symbol_action(SymbolAction::InsertBefore)?,
            Op::InsertAfter => self.take_symbol_action(SymbolAction::InsertAfter)?,
            Op::AddMember => self.take_symbol_action(SymbolAction::AddMember)?,
            Op::DeleteSymbol => self.take_symbol_action(SymbolAction::Delete)?,
            Op::ReplaceText => Action::ReplaceText(TextReplacement {
                needle: take_required(&mut self.needle, "needle")?,
                replacement: take_required(&mut self.repl, "repl")?,
                is_regex: self.mode == Some(Mode::Regex),
                allows_several: self.allow_multiple_occurrences == Some(true),
            }),
            // Here, only an edit that gives the file's `expected_hash` may replace an existing file.
            Op::CreateFile => {
                Action::CreateFile { content: take_required(&mut self.content, "content")?, overwrites: false }
            }
            Op::MoveFile | Op::DeleteFile => return self.take_path_step(),
        };
        // A symbol can be found without its file.
        let relative_path = match action {
            Action::Symbol { .. } => self.relative_path.take().unwrap_or_default(),
            _ => take_required(&mut self.relative_path, "relative_path")?,
        };
        Ok(Step::InFile(Operation { relative_path, expected_hash: self.expected_hash.take(), action }))
    }

    fn take_path_step(&mut self) -> Result<Step> {
        let relative_path = take_required(&mut self.relative_path, "relative_path")?;
        let mut target_path = None;
        if self.op == Op::MoveFile {
            self.target_path.take_if(|path| path.trim().is_empty());
            target_path = Some(take_required(&mut self.target_path, "target_path")?);
        }
        Ok(Step::OfPath { relative_path, target_path, expected_hash: self.expected_hash.take() })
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
            ("target_path", &self.target_path),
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
