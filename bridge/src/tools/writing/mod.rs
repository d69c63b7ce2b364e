//! Holds what every tool that writes has in common: its options, the lock, the user's consent and the result.

mod diff;
mod report;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use symbridge_base::error::{Code, Result};
use symbridge_base::settings::ProjectSettings;
use symbridge_cache::text::RelPath;
use symbridge_edit::operations::{Action, Operation};
use symbridge_edit::{Change, Direction, Draft, WriteLock, WriteRequest, WriteStatus, begin_write, write_change};
use symbridge_verify::Level;
use symbridge_workspace::{Place, Query};

use self::diff::Audience;
use super::Call;
use crate::job::Job;
use crate::render::{changes, draft_notes};
use crate::results::changes::WriteResult;

/// The name of the tool that writes a kept change. It is called when the user agrees to one.
pub(super) const APPLY_CHANGE: &str = "apply_change";

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct WriteOptions {
    /// Only show diff and verdict.
    #[serde(default)]
    preview: bool,
    /// Write despite new errors.
    #[serde(default)]
    allow_errors: bool,
    /// auto gives the compiler 10 s; compile waits longer.
    #[serde(default)]
    verify: Level,
    /// The hash= of what you read.
    pub(super) expected_hash: Option<String>,
}

impl WriteOptions {
    /// Turns `verify=auto`, which waits only a little for the compiler, into `compile`, which waits as long as it can.
    pub(super) fn with_compiler_by_default(mut self) -> Self {
        if self.verify == Level::Auto {
            self.verify = Level::Compile;
        }
        self
    }

    /// Whether `expected_hash` is given. An empty one counts as none.
    pub(super) fn has_hash(&self) -> bool {
        self.expected_hash.as_ref().is_some_and(|hash| !hash.is_empty())
    }

    /// Fails if `expected_hash` is given for a folder.
    pub(super) fn check_hash_is_for_file(&self, place: &Place) -> Result<()> {
        if self.has_hash() && !place.is_file {
            return Err(Code::InvalidArgument.error("expected_hash is one file's. Give that file as relative_path"));
        }
        Ok(())
    }

    /// Fails if `expected_hash` is given and the file at `path` has another hash. Blocks.
    pub(super) fn check_hash(&self, query: &Query, path: &RelPath) -> Result<()> {
        // The draft is only a way to read the file and compare its hash. Nothing is planned in it.
        let mut draft = Draft::new(query.workspace.clone(), String::new());
        draft.expect_hash(path, self.expected_hash.as_deref())
    }
}

/// One write, from before its planning to its answer. No other can run in the project meanwhile.
pub(super) struct Writer {
    call: Call,
    lock: WriteLock,
    pub(super) query: Query,
}

impl Writer {
    /// Waits until no other write is under way. The change has to be planned with this writer's `query`.
    pub(super) async fn begin(call: Call) -> Result<Self> {
        let workspace = call.workspace()?;
        check_writable(&workspace.settings())?;
        let (lock, query) = begin_write(call.unrefreshed(workspace)).await?;
        Ok(Self { call, lock, query })
    }

    /// Checks the planned change, and writes, previews or refuses it.
    pub(super) async fn finish(self, draft: Draft, options: &WriteOptions) -> Result<WriteResult> {
        let mut change = draft.into_change();
        if change.files.is_empty() {
            let root = self.query.workspace.root().display().to_string();
            return Ok(WriteResult::unchanged(root, change.notes));
        }
        change.check_level = options.verify;
        let request = WriteRequest {
            direction: Direction::Apply,
            is_preview: options.preview,
            allows_errors: options.allow_errors,
        };
        self.write(change, request).await
    }

    /// Carries out `request`. If the user has to agree first, the change is only previewed, and put to them.
    pub(super) async fn write(self, change: Change, request: WriteRequest) -> Result<WriteResult> {
        let Self { call, lock, query } = self;
        let needs_consent = call.needs_consent() && !request.is_preview;
        let permitted = WriteRequest { is_preview: request.is_preview || needs_consent, ..request };
        let mut outcome = write_change(&query, lock, change, permitted, draft_notes::WORDING).await?;
        call.note_change(&outcome.change.id);

        // A preview is not refused for new errors, but the write after the user's yes would be. So the change is
        // refused here, and the user is not asked in vain.
        if needs_consent && outcome.needs_allow_errors && !request.allows_errors {
            outcome.status = WriteStatus::Refused;
        }
        let asks_user = needs_consent && outcome.status != WriteStatus::Refused;

        let on_yes = apply_job(&outcome.change.id, request);
        let describe = move |query: &Query| {
            let mut result = report::result_of(&query.workspace, &outcome, request.direction, Audience::Agent);
            result.needs_consent = asks_user;
            if !asks_user {
                return Ok((result, None));
            }
            // The user has to see all that they agree to, including the patches that are kept from the agent.
            let for_user = report::result_of(&query.workspace, &outcome, request.direction, Audience::User);
            Ok((result, Some(consent_question(&outcome.change.title, &for_user))))
        };
        let (result, question) = query.blocking(describe).await?;
        if let Some(question) = question {
            call.propose(question, on_yes);
        }
        Ok(result)
    }
}

/// Makes one edit, as a change called `title`.
pub(super) async fn write_one(
    call: Call,
    title: String,
    relative_path: String,
    action: Action,
    options: &WriteOptions,
) -> Result<WriteResult> {
    let operation = Operation { relative_path, expected_hash: options.expected_hash.clone(), action };
    let writer = Writer::begin(call).await?;
    let plan = move |query: &Query| {
        let mut draft = Draft::new(query.workspace.clone(), title);
        operation.apply(query, &mut draft)?;
        Ok(draft)
    };
    let draft = writer.query.blocking(plan).await?;
    writer.finish(draft, options).await
}

/// Fails if the project's settings forbid changes.
pub(super) fn check_writable(settings: &ProjectSettings) -> Result<()> {
    if settings.is_read_only {
        return Err(Code::Refused.error("the project's settings say read_only. Ask the user to change that"));
    }
    Ok(())
}

fn consent_question(title: &str, preview: &WriteResult) -> String {
    let verb = match preview.direction {
        Direction::Apply => "Write",
        Direction::Undo => "Undo",
    };
    format!("{verb} this change ({title})?\n\n{}", changes::preview_for_user(preview))
}

/// Returns the call that carries out `request` for the kept change `id`.
fn apply_job(id: &str, request: WriteRequest) -> Job {
    let is_undo = request.direction == Direction::Undo;
    Job::new(APPLY_CHANGE, json!({ "id": id, "undo": is_undo, "allow_errors": request.allows_errors }))
}
