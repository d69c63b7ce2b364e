//! Words how a build ended, and its errors and warnings.

use std::fmt;

use symbridge_base::error::Code;
use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::Row;

use super::Answer;
use super::listing::{Header, ToRow};
use crate::results::builds::{BuildMessage, BuildResult, BuildRun, BuildStatus, BuildSummary};

/// How many projects or solutions are named. The rest are only counted.
const NAMED_TARGETS: usize = 5;

impl Answer for BuildResult {
    fn text(&self) -> String {
        let Self(listing) = self;
        let mut text = listing.text();
        if listing.summary.build.status == BuildStatus::TimedOut {
            text += "\nRaise timeout_seconds, or build less";
        }
        text
    }

    fn reports_failure(&self) -> bool {
        self.0.summary.build.status != BuildStatus::Succeeded
    }

    fn error_code(&self) -> Option<Code> {
        match self.0.summary.build.status {
            BuildStatus::TimedOut => Some(Code::Timeout),
            BuildStatus::Succeeded | BuildStatus::Failed => None,
        }
    }
}

impl Header for BuildRun {
    fn header(&self) -> String {
        format!("{} {} ({:.1} s)", build_command(self.action, &self.targets), self.build, self.seconds)
    }
}

/// Names what is run, as in `dotnet build App.sln`.
pub(crate) fn build_command(action: &str, targets: &[String]) -> String {
    format!("dotnet {action} {}", listed(targets, NAMED_TARGETS))
}

/// Prints the words that follow the build's name, such as `failed: 2 errors, 1 warning`.
impl fmt::Display for BuildSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = format!("{}, {}", plural(self.errors, "error"), plural(self.warnings, "warning"));
        match (self.status, &self.output) {
            (BuildStatus::Succeeded, _) => write!(f, "succeeded: {counts}"),
            (BuildStatus::TimedOut, _) => write!(f, "was killed, as its time was up"),
            (BuildStatus::Failed, None) => write!(f, "failed: {counts}"),
            (BuildStatus::Failed, Some(tail)) => write!(f, "failed without naming an error. Its output ends:\n{tail}"),
        }
    }
}

/// Prints `12:5 warning CS0168: message (and in 3 more places)` under the file's path.
impl ToRow for BuildMessage {
    fn to_row(&self) -> Row {
        let mut text = String::from("  ");
        if let (Some(line), Some(column)) = (self.line, self.column) {
            text += &format!("{line}:{column} ");
        }
        let label = format!("{} {}", self.severity, self.id);
        // The id may be empty, which leaves a space at the end of the label.
        text += &format!("{}: {}", label.trim_end(), self.message);
        if self.more_places > 0 {
            text += &format!(" (and in {})", plural(self.more_places, "more place"));
        }
        Row::under(&self.path, text)
    }
}
