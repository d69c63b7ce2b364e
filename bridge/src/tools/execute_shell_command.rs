use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::progress::reporting;
use symbridge_base::settings::ProjectSettings;
use symbridge_servers::process::{Ending, Output, capture, shell};
use symbridge_workspace::absolute;

use super::writing::check_writable;
use super::{Call, Effect, Set, Tool};
use crate::render::page::{LIST_BUDGET, Paging};

const MAX_OUTPUT_BYTES: usize = 8 << 20;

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

fn yes() -> bool {
    true
}

fn four_minutes() -> u64 {
    240
}

impl Tool for ExecuteShellCommand {
    const NAME: &str = "execute_shell_command";
    const SET: Set = Set::Shell;
    const EFFECT: Effect = Effect::Execute;
    // So it is inside whatever sandbox the client has put us in.
    const IS_LOCAL: bool = true;
    const DESCRIPTION: &str = "Run a shell command and give its exit code and output. Whatever it leaves running is killed, so \
        start no servers. Its changes to files are neither verified nor undoable.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let (root, text) = (call.root()?, arguments.command.trim());
        let settings = ProjectSettings::load(root, None)?;
        check_writable(&settings)?;
        if text.is_empty() {
            return Err(Code::InvalidArgument.error("command is empty. Give one"));
        } else if let Some(pattern) = settings.denied_commands.iter().find(|it| it.is_match(text)) {
            return Err(
                Code::Refused.error(format!("the project's settings deny commands that match {pattern}. Ask the user"))
            );
        }
        let folder = working_folder(root, arguments.cwd.trim())?;
        call.require_consent(|| format!("Run this in {}?\n\n{text}", folder.display()))?;
        let budget = Paging { max_answer_chars: arguments.max_answer_chars, ..Paging::default() }.budget(LIST_BUDGET);
        let (command, limit) = (shell(&call.client.client_env.environment, text, &folder), arguments.timeout_seconds);
        let running = capture(command, Duration::from_secs(limit), budget.min(MAX_OUTPUT_BYTES));
        let ran = reporting(&call.progress, running, || "the command is running".into()).await;
        let ran = ran.map_err(|error| {
            Code::Unavailable.error(format!("the shell cannot be started: {error}. Put that right"))
        })?;
        let output = sections(&ran.stdout, Some(&ran.stderr).filter(|_| arguments.capture_stderr), budget);
        if !matches!(ran.ending, Ending::Exited(0)) {
            call.note_failure();
        }
        match ran.ending {
            Ending::Exited(code) => Ok(format!("exit code {code}{output}")),
            Ending::Killed => Ok(format!("it was ended by a signal{output}")),
            Ending::TimedOut => Err(Code::Timeout
                .error(format!("the command was killed after {limit} s{output}\nRaise timeout_seconds, or run less"))),
        }
    }
}

fn working_folder(root: &Path, typed: &str) -> Result<PathBuf> {
    match dunce::canonicalize(absolute(root, typed)) {
        Ok(folder) if !folder.starts_with(root) => {
            Err(Code::OutsideProject.error(format!("{typed} is not in {}. Give a cwd inside it", root.display())))
        }
        Ok(folder) if folder.is_dir() => Ok(folder),
        _ => Err(Code::NotFound.error(format!("there is no folder {typed}. Give a cwd from the project's root"))),
    }
}

/// Each stream gets half of the budget, and what the other leaves.
fn sections(stdout: &Output, stderr: Option<&Output>, budget: usize) -> String {
    /// Kept free for the headings, and for saying what was left out.
    const RESERVE: usize = 200;
    let room = budget.saturating_sub(RESERVE);
    let for_stderr = stderr.map_or(0, Output::len).min((room / 2).max(room.saturating_sub(stdout.len())));
    let streams = [("stdout", Some(stdout), room - for_stderr), ("stderr", stderr, for_stderr)];
    let section = |(name, output, room): (&str, Option<&Output>, usize)| {
        output.filter(|it| !it.is_empty()).map(|it| format!("\n{name}:\n{}", it.ends(room).trim_end()))
    };
    streams.into_iter().filter_map(section).collect()
}
