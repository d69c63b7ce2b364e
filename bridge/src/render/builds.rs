//! Prints what a build said.

use std::fmt;

use symbridge_base::error::Result;
use symbridge_base::phrases::{cut, plural};
use symbridge_base::rows::Row;
use symbridge_dotnet::cli::Built;
use symbridge_verify::build_log::Message;

use super::listing::ToRow;
use super::page::{LIST_BUDGET, Paging};
use crate::results::builds::{BuildMessage, BuildStatus, BuildSummary};

const MAX_MESSAGE_CHARS: usize = 400;

/// Prints `failed: 2 errors, 1 warning`, or what else became of the build.
impl fmt::Display for BuildSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = format!("{}, {}", plural(self.errors, "error"), plural(self.warnings, "warning"));
        match (self.status, &self.output) {
            (BuildStatus::Succeeded, _) => write!(f, "succeeded: {counts}"),
            (BuildStatus::TimedOut, _) => write!(f, "was killed, as its time was up"),
            (BuildStatus::Failed, Some(output)) => {
                write!(f, "failed without naming an error. Its output ends:\n{output}")
            }
            (BuildStatus::Failed, None) => write!(f, "failed: {counts}"),
        }
    }
}

/// Prints `12:5 error CS0103: message` under the file's path.
impl ToRow for BuildMessage {
    fn to_row(&self) -> Row {
        let mut text = String::from("  ");
        if let Some((line, column)) = self.line.zip(self.column) {
            text += &format!("{line}:{column} ");
        }
        let label = format!("{} {}", self.severity, self.id);
        text += &format!("{}: {}", label.trim_end(), cut(&self.message, MAX_MESSAGE_CHARS));
        if self.more_places > 0 {
            text += &format!(" (and in {})", plural(self.more_places, "more place"));
        }
        Row::under(&self.path, text)
    }
}

pub(crate) fn verdict(built: &Built) -> String {
    BuildSummary::of(built).to_string()
}

/// Errors, and then warnings.
pub(crate) fn page(header: &str, errors: &[Message], warnings: &[Message], paging: &Paging) -> Result<String> {
    // One warning in many places is one row.
    let mut kinds: Vec<(&Message, usize)> = Vec::new();
    let mut places = std::collections::HashMap::new();
    for warning in warnings {
        let at = *places.entry((&warning.code, &warning.text)).or_insert(kinds.len());
        kinds.extend((at == kinds.len()).then_some((warning, 0)));
        kinds[at].1 += 1;
    }
    let row = |at: usize| {
        if let Some(error) = errors.get(at) {
            return Ok(BuildMessage::error(error).to_row());
        }
        let (warning, count) = kinds[at - errors.len()];
        Ok(BuildMessage::warning(warning, count - 1).to_row())
    };
    Ok(paging.page(header, errors.len() + kinds.len(), paging.budget(LIST_BUDGET), row)?.text)
}
