//! `symbridge guard`, the hook that runs after an agent's own edit. Whatever goes wrong, it is silent and succeeds.

mod event;

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use symbridge_base::policy::Policy;
use symbridge_base::progress::Progress;
use symbridge_base::settings::ClientEnv;
use tokio::io::AsyncReadExt;

use super::process::{Options, print};
use super::{Failure, process};
use crate::link::{Identity, Link};
use crate::setup::Program;
use crate::tools::{guard_job, selection};

/// How long the hook may take. It is short, because the agent waits while the hook runs.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// The host's time for the check. It is less than [`TIME_LIMIT`], so that a partial answer still arrives in time.
const CHECK_SECONDS: &str = "8";
/// The most of a hook's output that Claude Code passes on to the agent.
const MAX_CHARS: usize = 10_000;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Print the entry for Claude Code's settings.json
    #[arg(long)]
    print_hook: bool,
}

pub(super) async fn run(arguments: &Arguments) -> Result<(), Failure> {
    if arguments.print_hook {
        return print_hook();
    }
    let Ok(Some(errors)) = tokio::time::timeout(TIME_LIMIT, new_errors()).await else { return Ok(()) };
    let context: String = errors.chars().take(MAX_CHARS).collect();
    let output = json!({ "hookSpecificOutput": { "hookEventName": "PostToolUse", "additionalContext": context } });
    print(&output.to_string())
}

fn print_hook() -> Result<(), Failure> {
    let start = process::start(Options::default())?;
    let program = Program::at(std::env::current_exe().unwrap_or_default(), &start.client_env.environment);
    let command = format!("{} guard", quoted_for_shell(&program.command()));
    // The client's timeout is longer than ours, so that the hook always ends by itself.
    let hook = json!({ "type": "command", "command": command, "timeout": 2 * TIME_LIMIT.as_secs() });
    let entry = json!({ "matcher": "Edit|Write|MultiEdit", "hooks": [hook] });
    print(&format!("{:#}", json!({ "hooks": { "PostToolUse": [entry] } })))
}

fn quoted_for_shell(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The text that lists the errors which the edit on standard input has introduced, if there are any.
async fn new_errors() -> Option<String> {
    let event = read_event().await?;
    let file = event::edited_file(&event)?;
    let start = process::start(Options::default()).ok()?;
    // With no host there is no running server, and so nothing to ask.
    let host = start.launcher().ok()?.host_around(&file)?;
    let before = event::text_before(&event, &file, &start.client_env.environment).await?;

    let mut variables = start.client_env.variables();
    variables.push(("SYMBRIDGE_TOOL_TIMEOUT_SECONDS".into(), CHECK_SECONDS.into()));
    let identity = Identity {
        machine: start.app.machine.clone(),
        tools: selection::everything(),
        policy: Policy::default(),
        client_env: ClientEnv::new(variables, &start.app.machine.folders).ok()?,
    };
    let link = Link::open(&host, &identity).await.ok()?;

    let job = guard_job(file.to_str()?, before.text, before.since);
    let no_progress: Progress = Arc::new(drop);
    let text = link.run(&job, &no_progress).await.ok()?.output.text.ok()?;
    if text.is_empty() { None } else { Some(text) }
}

async fn read_event() -> Option<Value> {
    let mut input = Vec::new();
    tokio::io::stdin().read_to_end(&mut input).await.ok()?;
    let without_byte_order_mark = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&input);
    serde_json::from_slice(without_byte_order_mark).ok()
}
