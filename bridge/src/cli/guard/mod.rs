//! The hook that runs after an agent's own edit. Whatever goes wrong, it is silent and succeeds.

mod event;

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use symbridge_base::policy::Policy;
use symbridge_base::settings::ClientEnv;
use tokio::io::AsyncReadExt;

use super::process::{Options, print};
use super::{Failure, process};
use crate::client::{Client, Profile};
use crate::host::Link;
use crate::setup::Program;
use crate::tools::{ToolSet, guard_job};

/// The agent stands still meanwhile.
const PATIENCE: Duration = Duration::from_secs(10);
/// The host shares this out, so as to answer with what it has before our patience ends.
const CHECK_SECONDS: &str = "8";
/// The most that Claude Code passes on.
const MAX_CHARS: usize = 10_000;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Print the entry for Claude Code's settings.json
    #[arg(long)]
    print_hook: bool,
}

pub(super) async fn run(arguments: &Arguments) -> Result<(), Failure> {
    if arguments.print_hook {
        let start = process::start(Options::default())?;
        let program = Program::at(std::env::current_exe().unwrap_or_default(), &start.client_env.environment).command();
        let is_plain = program.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
        let quoted = if is_plain { program } else { format!("'{}'", program.replace('\'', r"'\''")) };
        let hook =
            json!({ "type": "command", "command": format!("{quoted} guard"), "timeout": 2 * PATIENCE.as_secs() });
        let entry = json!({ "matcher": "Edit|Write|MultiEdit", "hooks": [hook] });
        return print(&format!("{:#}", json!({ "hooks": { "PostToolUse": [entry] } })));
    }
    let Ok(Some(report)) = tokio::time::timeout(PATIENCE, report()).await else { return Ok(()) };
    let context: String = report.chars().take(MAX_CHARS).collect();
    print(
        &json!({ "hookSpecificOutput": { "hookEventName": "PostToolUse", "additionalContext": context } }).to_string(),
    )
}

async fn report() -> Option<String> {
    let mut input = Vec::new();
    tokio::io::stdin().read_to_end(&mut input).await.ok()?;
    let event: Value = serde_json::from_slice(input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&input)).ok()?;
    let (file, start) = (event::edited_file(&event)?, process::start(Options::default()).ok()?);
    // With no host there is no running server, and so nothing to ask.
    let host = start.launcher().ok()?.host_around(&file)?;
    let (before, since) = event::text_before(&event, &file, &start.client_env.environment).await?;
    let limit = vec![("SYMBRIDGE_TOOL_TIMEOUT_SECONDS".into(), CHECK_SECONDS.into())];
    let client_env = ClientEnv::new([start.client_env.variables(), limit].concat(), &start.app.machine.folders).ok()?;
    let client = Client::new(Profile { client_env, ..start.profile(ToolSet::everything(), Policy::default(), true) });
    let (link, job) = (Link::open(&host, &client).await.ok()?, guard_job(file.to_str()?, before, since));
    let report = link.run(&job, &(Arc::new(drop) as _)).await.ok()?;
    report.result.ok().filter(|text| !text.is_empty())
}
