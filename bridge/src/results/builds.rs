//! The result of `dotnet_build`, and the parts of it that a test run shares.

use std::collections::HashMap;

use serde::Serialize;
use symbridge_base::phrases::cut;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::Built;
use symbridge_servers::process::Ending;
use symbridge_verify::build_log::Message;

use super::page::Listing;
use super::problems::{MAX_MESSAGE_CHARS, SeverityName};

/// The result of `dotnet_build`. Its rows are the errors, and then the warnings.
#[derive(Serialize)]
pub(crate) struct BuildResult(pub(crate) Listing<BuildRun, BuildMessage>);

/// Says what was run, and how it ended.
#[derive(Serialize)]
pub(crate) struct BuildRun {
    /// This is `build`, `restore` or `clean`.
    pub(crate) action: &'static str,
    /// The solutions or projects.
    pub(crate) targets: Vec<String>,
    #[serde(flatten)]
    pub(crate) build: BuildSummary,
    pub(crate) seconds: f64,
}

/// Says how a build ended.
#[derive(Serialize)]
pub(crate) struct BuildSummary {
    pub(crate) status: BuildStatus,
    pub(crate) errors: usize,
    pub(crate) warnings: usize,
    /// The end of the output. It is there only if the build failed without naming an error.
    pub(crate) output: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BuildStatus {
    Succeeded,
    Failed,
    TimedOut,
}

/// An error or a warning from a build's log.
#[derive(Clone, Serialize)]
pub(crate) struct BuildMessage {
    /// The file. For a message about no file, it is the name of the tool that reported it.
    pub(crate) path: RelPath,
    pub(crate) line: Option<u32>,
    pub(crate) column: Option<u32>,
    pub(crate) severity: SeverityName,
    pub(crate) id: String,
    pub(crate) message: String,
    /// How many other places have the same warning.
    pub(crate) more_places: usize,
}

impl BuildSummary {
    pub(crate) fn of(built: &Built) -> Self {
        let status = match built.ending {
            Ending::Exited(0) => BuildStatus::Succeeded,
            Ending::TimedOut => BuildStatus::TimedOut,
            Ending::Exited(_) | Ending::Killed => BuildStatus::Failed,
        };
        let is_unexplained = status == BuildStatus::Failed && built.errors.is_empty();
        Self {
            status,
            errors: built.errors.len(),
            warnings: built.warnings.len(),
            output: if is_unexplained { Some(built.tail.clone()) } else { None },
        }
    }
}

impl BuildMessage {
    /// Returns every error of a build, and then its warnings. The same warning in many places is one row.
    pub(crate) fn all_of(built: &Built) -> Vec<Self> {
        let mut rows: Vec<Self> = built.errors.iter().map(Self::error).collect();
        let mut row_of_warning = HashMap::new();
        for warning in &built.warnings {
            // A warning that is seen for the first time gets the position of the row that is about to be pushed.
            let position = *row_of_warning.entry((&warning.code, &warning.text)).or_insert(rows.len());
            match rows.get_mut(position) {
                Some(row) => row.more_places += 1,
                None => rows.push(Self::new(warning, SeverityName::Warning)),
            }
        }
        rows
    }

    pub(crate) fn error(message: &Message) -> Self {
        Self::new(message, SeverityName::Error)
    }

    fn new(message: &Message, severity: SeverityName) -> Self {
        Self {
            path: message.origin.clone(),
            line: message.place.map(|(line, _)| line),
            column: message.place.map(|(_, column)| column),
            severity,
            id: message.code.clone(),
            message: cut(&message.text, MAX_MESSAGE_CHARS),
            more_places: 0,
        }
    }
}
