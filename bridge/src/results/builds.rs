//! What a build said.

use serde::Serialize;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::Built;
use symbridge_servers::process::Ending;
use symbridge_verify::build_log::Message;

/// How a build ended, and how many errors and warnings it logged.
#[derive(Serialize)]
pub(crate) struct BuildSummary {
    pub(crate) status: BuildStatus,
    pub(crate) errors: usize,
    pub(crate) warnings: usize,
    /// The end of its output, if it failed without naming an error.
    pub(crate) output: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BuildStatus {
    Succeeded,
    Failed,
    TimedOut,
}

impl BuildSummary {
    pub(crate) fn of(built: &Built) -> Self {
        let status = match built.ending {
            Ending::Exited(0) => BuildStatus::Succeeded,
            Ending::TimedOut => BuildStatus::TimedOut,
            Ending::Exited(_) | Ending::Killed => BuildStatus::Failed,
        };
        let is_unexplained = status == BuildStatus::Failed && built.errors.is_empty();
        let output = if is_unexplained { Some(built.tail.clone()) } else { None };
        Self { status, errors: built.errors.len(), warnings: built.warnings.len(), output }
    }
}

/// An error or a warning that a build logged.
#[derive(Serialize)]
pub(crate) struct BuildMessage {
    /// A file, or the name of a tool.
    pub(crate) path: RelPath,
    pub(crate) line: Option<u32>,
    pub(crate) column: Option<u32>,
    /// It is `error` or `warning`.
    pub(crate) severity: &'static str,
    /// Such as `CS0103`. It may be empty.
    pub(crate) id: String,
    pub(crate) message: String,
    /// In how many other places the same warning was logged.
    pub(crate) more_places: usize,
}

impl BuildMessage {
    pub(crate) fn error(message: &Message) -> Self {
        Self {
            path: message.origin.clone(),
            line: message.place.map(|(line, _)| line),
            column: message.place.map(|(_, column)| column),
            severity: "error",
            id: message.code.clone(),
            message: message.text.clone(),
            more_places: 0,
        }
    }

    pub(crate) fn warning(message: &Message, more_places: usize) -> Self {
        Self { severity: "warning", more_places, ..Self::error(message) }
    }
}
