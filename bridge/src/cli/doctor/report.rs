//! What `doctor` has found, as `--json` prints it and as text.

use serde::Serialize;

const LANGUAGE_WIDTH: usize = 12;
const STATUS_WIDTH: usize = 9;

#[derive(Serialize)]
pub(super) struct Report {
    /// Whether every server that is needed works, and every installation has succeeded.
    pub(super) ok: bool,
    pub(super) version: &'static str,
    pub(super) project: Option<String>,
    pub(super) cache: String,
    pub(super) cache_bytes: u64,
    pub(super) logs: String,
    pub(super) languages: Vec<Finding>,
    pub(super) warnings: Vec<String>,
}

/// The state of one language's server.
#[derive(Default, Serialize)]
pub(super) struct Finding {
    pub(super) language: String,
    /// Whether the project has enough of the language to need a server.
    pub(super) needed: bool,
    pub(super) status: Status,
    pub(super) server: Option<String>,
    pub(super) version: Option<String>,
    pub(super) path: Option<String>,
    /// How to install it, if it is missing.
    pub(super) install: Option<String>,
    pub(super) detail: Option<String>,
    pub(super) warnings: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    #[default]
    Missing,
    /// It is installed, and was not tried.
    Found,
    /// It was tried, and answered.
    Ok,
    /// It was tried and did not answer, or it could not be installed.
    Failed,
}

impl Report {
    pub(super) fn text(&self) -> String {
        let mut lines = vec![format!("symbridge {}", self.version)];
        if let Some(root) = &self.project {
            lines.push(format!("project     {root}"));
        }
        lines.push(format!("cache       {} ({} MB)", self.cache, self.cache_bytes >> 20));
        lines.push(format!("logs        {}", self.logs));
        lines.push(String::new());

        for finding in &self.languages {
            lines.extend(finding.lines());
        }
        for warning in &self.warnings {
            lines.push(format!("warning: {warning}"));
        }
        if !self.ok {
            let consequence = "Declarations are still found without it; references are by name only.";
            lines.push(format!("\nA server is missing or failed. {consequence}"));
        }
        lines.join("\n")
    }
}

impl Finding {
    /// Whether `doctor` can succeed with this finding. A server that the project needs must have answered.
    pub(super) fn is_fine(&self) -> bool {
        match self.status {
            Status::Ok => true,
            Status::Failed => false,
            Status::Missing | Status::Found => !self.needed,
        }
    }

    /// A row of the table, and the notes below it.
    fn lines(&self) -> Vec<String> {
        let mut status = self.status.name().to_owned();
        // Capitals mark what stands in this project's way.
        if self.needed && self.status != Status::Ok {
            status = status.to_uppercase();
        }
        let facts = [
            self.server.clone(),
            self.version.clone(),
            self.path.as_ref().map(|path| format!("at {path}")),
            self.install.as_ref().map(|command| format!("to install: {command}")),
        ];
        let facts: Vec<String> = facts.into_iter().flatten().collect();

        let mut lines = vec![format!("{:<LANGUAGE_WIDTH$}{status:<STATUS_WIDTH$}{}", self.language, facts.join(" "))];
        let indent = " ".repeat(LANGUAGE_WIDTH + STATUS_WIDTH);
        if let Some(detail) = &self.detail {
            lines.push(format!("{indent}{detail}"));
        }
        for warning in &self.warnings {
            lines.push(format!("{indent}warning: {warning}"));
        }
        lines
    }
}

impl Status {
    fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Found => "found",
            Self::Ok => "ok",
            Self::Failed => "failed",
        }
    }
}
