//! A tool call and its outcome, in the form in which they travel between a client's process and a host.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use symbridge_base::error::{Error, Result};

/// A call whose arguments have been checked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) tool: String,
    pub(crate) arguments: Value,
    /// Whether the user has already agreed to what the job will do.
    pub(crate) is_approved: bool,
    /// Whether the caller wants the result as JSON too. MCP clients get only text, so they do not pay for it.
    pub(crate) wants_json: bool,
}

impl Job {
    pub(crate) fn new(tool: &str, arguments: Value) -> Self {
        Self { tool: tool.to_owned(), arguments, is_approved: false, wants_json: false }
    }
}

/// What came of a job.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Report {
    pub(crate) output: Output,
    pub(crate) question: Option<Question>,
    /// The id of the change that was kept, whether it was written or not.
    pub(crate) change_id: Option<String>,
}

/// A tool's result in its two views, text and JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Output {
    pub(crate) text: Result<String>,
    /// Present if the job wanted it and the tool has a result. A refused edit has one although its text is an error.
    pub(crate) json: Option<Value>,
    /// Whether the result is that a build, a check, a test or a command has failed.
    pub(crate) reports_failure: bool,
}

impl Output {
    /// The answer's text, or the error's message.
    pub(crate) fn text_mut(&mut self) -> &mut String {
        match &mut self.text {
            Ok(text) => text,
            Err(error) => &mut error.message,
        }
    }

    /// Adds a line that the agent should see whichever tool it called, such as the news of an interrupted write.
    pub(crate) fn add_notice(&mut self, notice: &str) {
        // The first line is the answer in short, and the last lines may be a diff, so the notice is line two.
        let text = self.text_mut();
        let end_of_first_line = text.find('\n').unwrap_or(text.len());
        text.insert_str(end_of_first_line, &format!("\nnote: {notice}"));
    }
}

impl From<Error> for Output {
    fn from(error: Error) -> Self {
        Self { text: Err(error), json: None, reports_failure: false }
    }
}

/// Something that the user has to agree to before it is done.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Question {
    pub(crate) text: String,
    /// The job to run if the user says yes.
    pub(crate) on_yes: Job,
}
