//! The results of the tools that run a command or other tools, and of `create_patch`.

use serde::Serialize;
use serde_json::Value;

/// What a shell command did. A stream is absent if nothing was written to it, or if it was not asked for.
#[derive(Serialize)]
pub(crate) struct ShellRun {
    #[serde(flatten)]
    pub(crate) ending: ShellEnding,
    pub(crate) stdout: Option<String>,
    pub(crate) stderr: Option<String>,
}

#[derive(PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub(crate) enum ShellEnding {
    Exited {
        exit_code: i32,
    },
    /// A signal ended it.
    Killed,
    TimedOut {
        timeout_seconds: u64,
    },
}

/// A git command that has succeeded.
#[derive(Serialize)]
pub(crate) struct GitRun {
    /// Such as `status` or `switch`.
    pub(crate) command: String,
    #[serde(flatten)]
    pub(crate) output: GitOutput,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum GitOutput {
    Printed {
        output: String,
    },
    /// The command only shows things, and there are none.
    NothingToShow,
    /// The command did its work and printed nothing.
    Done,
}

/// How two texts differ.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Patch {
    Changed {
        added_lines: usize,
        removed_lines: usize,
        /// A unified diff.
        diff: String,
    },
    Unchanged,
    /// They differ only in the white space or the case that the call said to ignore.
    OnlyIgnoredChanges,
}

/// What became of each step of a workflow.
#[derive(Serialize)]
pub(crate) struct WorkflowRun {
    pub(crate) steps: Vec<StepOutcome>,
    pub(crate) seconds: f64,
    /// How many bytes the steps' texts share in the workflow's own text.
    #[serde(skip)]
    pub(crate) text_budget: usize,
}

#[derive(Serialize)]
pub(crate) struct StepOutcome {
    pub(crate) name: String,
    pub(crate) tool: String,
    #[serde(flatten)]
    pub(crate) status: StepStatus,
    /// The text of the tool's answer or error. It is empty if the step did not end.
    pub(crate) text: String,
    /// The tool's own result, if it has one.
    pub(crate) result: Option<Value>,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub(crate) enum StepStatus {
    Succeeded,
    Failed,
    /// It failed because a workflow cannot put a question to the user.
    NeedsConsent,
    /// It depends, directly or not, on a step that failed.
    Skipped {
        failed_step: String,
    },
    /// It was running when the time was up.
    Unfinished,
    /// It had not started when the time was up.
    NotStarted,
}
