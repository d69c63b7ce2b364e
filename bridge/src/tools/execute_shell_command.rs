//! `execute_shell_command` runs a command of the agent's in the project.

use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::progress::reporting;
use symbridge_base::settings::ProjectSettings;
use symbridge_servers::process::{Captured, Ending, Output, capture, shell};
use symbridge_workspace::absolute;

use super::common::{MAX_OUTPUT_BYTES, yes};
use super::paging::{LIST_BUDGET, char_budget};
use super::writing::check_writable;
use super::{Call, Effect, Set, Tool};
use crate::results::commands::{ShellEnding, ShellRun};

/// This much of the budget is kept free for the headings, and for saying what was left out.
const ROOM_FOR_HEADINGS: usize = 200;

pub(super) struct ExecuteShellCommand;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// For sh, or on Windows for cmd. Its input is empty.
    command: String,
    /// A folder of the project to run it in. Leave out for the root.
    #[serde(default)]
    cwd: String,
    /// Also show what it writes to standard error.
    #[serde(default = "yes")]
    capture_stderr: bool,
    /// Then it is killed.
    #[serde(default = "four_minutes")]
    #[schemars(range(min = 1, max = 86400))]
    timeout_seconds: u64,
    /// Answer size; the middle of longer output is left out. Default 8000; -1 is the default.
    #[schemars(range(min = -1))]
    max_answer_chars: Option<i64>,
}

fn four_minutes() -> u64 {
    240
}

impl Tool for ExecuteShellCommand {
    const NAME: &str = "execute_shell_command";
    const SET: Set = Set::Shell;
    const EFFECT: Effect = Effect::Execute;
    // The command runs in the client's process, so that it is inside whatever sandbox the client has put us in.
    const IS_LOCAL: bool = true;
    const DESCRIPTION: &str = "Run a shell command and give its exit code and output. Whatever it leaves running is killed, so \
        start no servers. Its changes to files are neither verified nor undoable.";

    type Arguments = Arguments;
    type Output = ShellRun;

    async fn call(call: Call, arguments: Arguments) -> Result<ShellRun> {
        let root = call.root()?;
        let command_line = arguments.command.trim();
        check_allowed(root, command_line)?;
        let folder = working_folder(root, arguments.cwd.trim())?;
        call.require_consent(|| format!("Run this in {}?\n\n{command_line}", folder.display()))?;

        let budget = char_budget(arguments.max_answer_chars, LIST_BUDGET);
        let command = shell(&call.client.client_env.environment, command_line, &folder);
        let running = capture(command, Duration::from_secs(arguments.timeout_seconds), budget.min(MAX_OUTPUT_BYTES));
        match reporting(&call.progress, running, || "the command is running".into()).await {
            Ok(captured) => Ok(shell_run(captured, &arguments, budget)),
            Err(error) => Err(Code::Unavailable.error(format!("the shell cannot be started: {error}. Put that right"))),
        }
    }
}

fn check_allowed(root: &Path, command_line: &str) -> Result<()> {
    let settings = ProjectSettings::load(root, None)?;
    check_writable(&settings)?;
    if command_line.is_empty() {
        return Err(Code::InvalidArgument.error("command is empty. Give one"));
    }
    if let Some(pattern) = settings.denied_commands.iter().find(|pattern| pattern.is_match(command_line)) {
        let message = format!("the project's settings deny commands that match {pattern}. Ask the user");
        return Err(Code::Refused.error(message));
    }
    Ok(())
}

/// The folder that `typed` names, with links resolved. It has to be inside `root`.
fn working_folder(root: &Path, typed: &str) -> Result<PathBuf> {
    match dunce::canonicalize(absolute(root, typed)) {
        Ok(folder) if !folder.starts_with(root) => {
            Err(Code::OutsideProject.error(format!("{typed} is not in {}. Give a cwd inside it", root.display())))
        }
        Ok(folder) if folder.is_dir() => Ok(folder),
        _ => Err(Code::NotFound.error(format!("there is no folder {typed}. Give a cwd from the project's root"))),
    }
}

fn shell_run(captured: Captured, arguments: &Arguments, budget: usize) -> ShellRun {
    let ending = match captured.ending {
        Ending::Exited(exit_code) => ShellEnding::Exited { exit_code },
        Ending::Killed => ShellEnding::Killed,
        Ending::TimedOut => ShellEnding::TimedOut { timeout_seconds: arguments.timeout_seconds },
    };
    let stdout = captured.stdout;
    let stderr = if arguments.capture_stderr { captured.stderr } else { Output::default() };

    // Each stream may use half of the room, and also whatever the other stream leaves of its half.
    let room = budget.saturating_sub(ROOM_FOR_HEADINGS);
    let left_by_stdout = room.saturating_sub(stdout.len());
    let stderr_room = stderr.len().min(left_by_stdout.max(room / 2));
    ShellRun { ending, stdout: shown(&stdout, room - stderr_room), stderr: shown(&stderr, stderr_room) }
}

/// The start and the end of `stream`, as far as they fit in `room`. It is `None` if nothing was written.
fn shown(stream: &Output, room: usize) -> Option<String> {
    if stream.is_empty() { None } else { Some(stream.ends(room).trim_end().to_owned()) }
}
