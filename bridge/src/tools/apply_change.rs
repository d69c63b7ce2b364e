//! Defines `apply_change`, which writes or undoes a change that the history has kept.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_edit::{Direction, WriteRequest, load_change};
use symbridge_verify::Level;

use super::writing::{APPLY_CHANGE, Writer};
use super::{Call, Effect, Set, Tool};
use crate::results::changes::WriteResult;

pub(super) struct ApplyChange;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// By default the last change.
    id: Option<String>,
    /// Take it back.
    #[serde(default)]
    undo: bool,
    /// Write despite new errors.
    #[serde(default)]
    allow_errors: bool,
    /// Only show diff and verdict.
    #[serde(default)]
    preview: bool,
    /// By default as when it was made.
    verify: Option<Level>,
}

impl Tool for ApplyChange {
    const NAME: &str = APPLY_CHANGE;
    const SET: Set = Set::Edit;
    const EFFECT: Effect = Effect::Write;
    const DESCRIPTION: &str = "Write a previewed or refused change without resending it, or undo one. It never \
        overwrites later work.";

    type Arguments = Arguments;
    type Output = WriteResult;

    async fn call(call: Call, arguments: Arguments) -> Result<WriteResult> {
        let direction = if arguments.undo { Direction::Undo } else { Direction::Apply };
        // A blank id counts as none, which means the last change.
        let id = arguments.id.map(|id| id.trim().to_lowercase()).filter(|id| !id.is_empty());

        let writer = Writer::begin(call).await?;
        // For a change that a crash has left half written, this gives the rest of the work and its direction.
        let (mut change, direction) =
            writer.query.blocking(move |query| load_change(&query.workspace, id, direction)).await?;
        if let Some(level) = arguments.verify {
            change.check_level = level;
        }
        let request = WriteRequest { direction, is_preview: arguments.preview, allows_errors: arguments.allow_errors };
        writer.write(change, request).await
    }
}
