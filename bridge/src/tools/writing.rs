//! What every tool that writes has in common: its options, the lock, consent, and the answer.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use symbridge_base::error::{Code, Result};
use symbridge_base::settings::ProjectSettings;
use symbridge_edit as edit;
use symbridge_edit::operations::{Action, Operation};
use symbridge_edit::{Change, Direction, Draft, WriteLock, WriteRequest, WriteStatus};
use symbridge_verify::Level;
use symbridge_workspace::Query;

use super::apply_change::ApplyChange;
use super::{Call, Tool};
use crate::job::Job;
use crate::render::changes::Reader;
use crate::render::{changes, draft_notes};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct WriteOptions {
    /// Only show diff and verdict.
    #[serde(default)]
    preview: bool,
    /// Write despite new errors.
    #[serde(default)]
    allow_errors: bool,
    /// auto: syntax, and a running compiler. compile starts one.
    #[serde(default)]
    verify: Level,
    /// The hash= of what you read.
    pub(super) expected_hash: Option<String>,
}

impl WriteOptions {
    /// For a change that is only as good as the compiler's word on it.
    pub(super) fn compiling(self) -> Self {
        Self { verify: if self.verify == Level::Auto { Level::Compile } else { self.verify }, ..self }
    }
}

/// One write, from before its planning to its answer. No other can run in the project meanwhile.
pub(super) struct Writer {
    call: Call,
    lock: WriteLock,
    pub(super) query: Query,
}

impl Writer {
    pub(super) async fn begin(call: Call) -> Result<Self> {
        let workspace = call.workspace()?;
        check_writable(&workspace.settings())?;
        let (lock, query) = edit::begin_write(call.unrefreshed(workspace)).await?;
        Ok(Self { call, lock, query })
    }

    pub(super) async fn finish(self, draft: Draft, options: &WriteOptions) -> Result<String> {
        let mut change = draft.into_change();
        if change.files.is_empty() {
            return Ok(format!(
                "nothing to write: the files of {} hold that already",
                self.query.workspace.root().display()
            ));
        }
        change.check_level = options.verify;
        let intent = WriteRequest {
            direction: Direction::Apply,
            is_preview: options.preview,
            allows_errors: options.allow_errors,
        };
        self.write(change, intent).await
    }

    pub(super) async fn write(self, change: Change, intent: WriteRequest) -> Result<String> {
        let Self { call, lock, query } = self;
        let asks_first = call.needs_consent() && !intent.is_preview;
        let mut outcome = edit::write_change(
            &query,
            lock,
            change,
            WriteRequest { is_preview: intent.is_preview || asks_first, ..intent },
            draft_notes::WORDING,
        )
        .await?;
        let id = outcome.change.id.clone();
        call.note_change(&id);
        let needs_allowance = outcome.needs_allow_errors;
        if asks_first && needs_allowance && !intent.allows_errors {
            outcome.status = WriteStatus::Refused;
        }
        let undo = if intent.direction == Direction::Undo { " undo=true" } else { "" };
        let apply = format!("apply_change id={id}{undo}{}", if needs_allowance { " allow_errors=true" } else { "" });
        let (fate, title) = (outcome.status, outcome.change.title.clone());
        let next = match fate {
            WriteStatus::Refused => {
                format!("Put that right and send the edit again, or write it as it is with {apply}")
            }
            _ if asks_first => format!("The user has not agreed to it. To ask again: {apply}"),
            _ => format!("To write it: {apply}"),
        };
        let describe = move |query: &Query| {
            let text = |reader: Reader<'_>| changes::outcome(&query.workspace, &outcome, intent.direction, reader);
            Ok((text(Reader::Agent { next: &next }), asks_first.then(|| text(Reader::User))))
        };
        let (text, for_user) = query.blocking(describe).await?;
        if fate == WriteStatus::Refused {
            return Err(Code::Refused.error(text));
        }
        if let Some(preview) = for_user {
            let verb = if intent.direction == Direction::Undo { "Undo" } else { "Write" };
            let arguments = json!({ "id": id, "undo": !undo.is_empty(), "allow_errors": intent.allows_errors });
            call.propose(format!("{verb} this change ({title})?\n\n{preview}"), Job::new(ApplyChange::NAME, arguments));
        }
        Ok(text)
    }
}

/// Makes one edit, as a change called `title`.
pub(super) async fn write_one(
    call: Call,
    title: String,
    relative_path: String,
    action: Action,
    options: &WriteOptions,
) -> Result<String> {
    let operation = Operation { relative_path, expected_hash: options.expected_hash.clone(), action };
    let writer = Writer::begin(call).await?;
    let plan = move |query: &Query| {
        let mut draft = Draft::new(query.workspace.clone(), title);
        operation.apply(query, &mut draft).map(|_| draft)
    };
    let draft = writer.query.blocking(plan).await?;
    writer.finish(draft, options).await
}

pub(super) fn check_writable(settings: &ProjectSettings) -> Result<()> {
    match settings.is_read_only {
        true => Err(Code::Refused.error("the project's settings say read_only. Ask the user to change that")),
        false => Ok(()),
    }
}
