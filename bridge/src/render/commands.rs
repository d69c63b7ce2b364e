//! Prints what a shell command, git or a workflow did, and a patch.

use symbridge_base::error::Code;
use symbridge_base::phrases::plural;

use super::Answer;
use crate::results::commands::{GitOutput, GitRun, Patch, ShellEnding, ShellRun, StepOutcome, StepStatus, WorkflowRun};

impl Answer for ShellRun {
    fn text(&self) -> String {
        let mut output = String::new();
        if let Some(stdout) = &self.stdout {
            output += &format!("\nstdout:\n{stdout}");
        }
        if let Some(stderr) = &self.stderr {
            output += &format!("\nstderr:\n{stderr}");
        }
        match self.ending {
            ShellEnding::Exited { exit_code } => format!("exit code {exit_code}{output}"),
            ShellEnding::Killed => format!("it was ended by a signal{output}"),
            ShellEnding::TimedOut { timeout_seconds } => {
                format!("the command was killed after {timeout_seconds} s{output}\nRaise timeout_seconds, or run less")
            }
        }
    }

    fn reports_failure(&self) -> bool {
        self.ending != ShellEnding::Exited { exit_code: 0 }
    }

    fn error_code(&self) -> Option<Code> {
        match self.ending {
            ShellEnding::TimedOut { .. } => Some(Code::Timeout),
            ShellEnding::Exited { .. } | ShellEnding::Killed => None,
        }
    }
}

impl Answer for GitRun {
    fn text(&self) -> String {
        match &self.output {
            GitOutput::Printed { output } => output.clone(),
            GitOutput::NothingToShow => format!("git {} shows nothing", self.command),
            GitOutput::Done => format!("git {} is done", self.command),
        }
    }
}

impl Answer for Patch {
    fn text(&self) -> String {
        match self {
            Self::Changed { added_lines, removed_lines, diff } => {
                format!("{} added, {removed_lines} removed\n{diff}", plural(*added_lines, "line"))
            }
            Self::Unchanged => "no changes".into(),
            Self::OnlyIgnoredChanges => "no changes but those that are ignored".into(),
        }
    }
}

impl Answer for WorkflowRun {
    fn text(&self) -> String {
        let answers: Vec<String> = self.steps.iter().map(step_answer).collect();
        let longest_shown = fair_share(answers.iter().map(String::len).collect(), self.text_budget);

        let steps = plural(self.steps.len(), "step");
        let mut text = format!("{steps}: {} in {:.1} s", status_counts(&self.steps), self.seconds);
        for (step, answer) in self.steps.iter().zip(&answers) {
            text += &format!("\n== {} ({}): {}", step.name, step.tool, status_with_reason(&step.status));
            let shown = &answer[..answer.floor_char_boundary(longest_shown)];
            if !shown.is_empty() {
                text += &format!("\n{shown}");
            }
            if shown.len() < answer.len() {
                text += &format!("… {} bytes left out; max_answer_chars shows more", answer.len() - shown.len());
            }
        }
        if has_timed_out(self) {
            text += "\nRaise timeout_seconds";
        }
        text
    }

    fn error_code(&self) -> Option<Code> {
        if has_timed_out(self) { Some(Code::Timeout) } else { None }
    }
}

fn has_timed_out(run: &WorkflowRun) -> bool {
    run.steps.iter().any(|step| step.status == StepStatus::Unfinished)
}

/// The text of a step's result, with an explanation above it if the step needed the user's consent.
fn step_answer(step: &StepOutcome) -> String {
    if step.status == StepStatus::NeedsConsent {
        format!("it needs the user's consent, which a workflow cannot ask for. Call it by itself\n{}", step.text)
    } else {
        step.text.clone()
    }
}

/// The length to cut answers at, so that the short ones stay whole and the long ones share the rest of `budget`.
///
/// With the lengths 10, 500 and 900 and a budget of 210, it is 100. It is `usize::MAX` if all fit.
fn fair_share(mut lengths: Vec<usize>, budget: usize) -> usize {
    lengths.sort_unstable();
    let mut left = budget;
    for (position, &length) in lengths.iter().enumerate() {
        let share = left / (lengths.len() - position);
        if length > share {
            return share;
        }
        left -= length;
    }
    usize::MAX
}

/// Gives `1 succeeded, 2 skipped`.
fn status_counts(steps: &[StepOutcome]) -> String {
    let mut counts = Vec::new();
    for word in ["succeeded", "failed", "stopped", "skipped"] {
        let count = steps.iter().filter(|step| status_word(&step.status) == word).count();
        if count > 0 {
            counts.push(format!("{count} {word}"));
        }
    }
    counts.join(", ")
}

fn status_word(status: &StepStatus) -> &'static str {
    match status {
        StepStatus::Succeeded => "succeeded",
        StepStatus::Failed | StepStatus::NeedsConsent => "failed",
        StepStatus::Unfinished => "stopped",
        StepStatus::Skipped { .. } | StepStatus::NotStarted => "skipped",
    }
}

fn status_with_reason(status: &StepStatus) -> String {
    let word = status_word(status);
    match status {
        StepStatus::Succeeded | StepStatus::Failed | StepStatus::NeedsConsent => word.to_owned(),
        StepStatus::Skipped { failed_step } => format!("{word}, as {failed_step} failed"),
        StepStatus::Unfinished | StepStatus::NotStarted => format!("{word}, as the time was up"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_answers_share_what_the_short_ones_leave() {
        assert_eq!(fair_share(vec![500, 10, 900], 210), 100);
        assert_eq!(fair_share(vec![100, 10, 100], 210), usize::MAX);
    }
}
