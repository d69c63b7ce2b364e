//! `symbridge call`, which calls one tool from the shell.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use symbridge_base::policy::Policy;

use super::Failure;
use super::process::{self, Options};
use crate::client::Client;
use crate::job::Output;
use crate::tools::{ToolRequest, dispatch, selection};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The tool; `symbridge tools --tools all` lists them
    tool: String,
    /// Its arguments. A list is comma-separated, or JSON
    #[arg(value_name = "NAME=VALUE")]
    pairs: Vec<String>,
    /// Its arguments as a JSON object
    #[arg(long, value_name = "JSON")]
    args: Option<String>,
    /// The repository's root [default: the repository around the working folder]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Print {"tool", "is_error", "code", "text", "result"}
    #[arg(long)]
    json: bool,
    /// Run in this process, not in the shared host
    #[arg(long)]
    standalone: bool,
}

pub(super) async fn run(arguments: Arguments) -> Result<(), Failure> {
    let interruption = process::interruption();
    let tools = selection::everything();
    if let Err(error) = selection::find_known(&tools, &arguments.tool) {
        return Err(Failure::Usage(error.message));
    }
    let request =
        ToolRequest { tool: &arguments.tool, arguments: tool_arguments(&arguments)?, wants_json: arguments.json };

    let start = process::start(Options { project: arguments.project.as_deref(), ..Options::default() })?;
    let client = Client::new(start.profile(&tools, Policy::default(), arguments.standalone));
    if arguments.tool == "activate_project" {
        process::print_error("note: a project stays active for one call only. Give --project to the next");
    }
    let outcome = tokio::select! {
        reply = dispatch(&client, request, Arc::new(show_progress)) => print_output(&arguments, reply.output),
        () = interruption => Err(Failure::Interrupted),
    };
    start.app.shut_down().await;
    outcome
}

/// Joins the arguments of `--args` with those that were given as `NAME=VALUE`.
fn tool_arguments(arguments: &Arguments) -> Result<Map<String, Value>, Failure> {
    let mut given: Map<String, Value> = serde_json::from_str(arguments.args.as_deref().unwrap_or("{}"))
        .map_err(|error| Failure::Usage(format!("--args must be a JSON object: {error}")))?;
    for pair in &arguments.pairs {
        let Some((name, value)) = pair.split_once('=') else {
            let example = "symbridge call find_symbol name_path=Order";
            return Err(Failure::Usage(format!("{pair:?} is not NAME=VALUE. For example: {example}")));
        };
        // The dispatcher converts the text to the parameter's type.
        if given.insert(name.to_owned(), value.into()).is_some() {
            return Err(Failure::Usage(format!("{name} is given twice. Give it once; a list is comma-separated")));
        }
    }
    Ok(given)
}

fn show_progress(message: String) {
    if std::io::stderr().is_terminal() {
        process::print_error(&message);
    }
}

fn print_output(arguments: &Arguments, output: Output) -> Result<(), Failure> {
    let error_code = output.text.as_ref().err().map(|error| error.code.to_string());
    let text = output.text.unwrap_or_else(|error| error.to_string());
    if arguments.json {
        let printed = json!({
            "tool": arguments.tool,
            "is_error": error_code.is_some(),
            "code": error_code,
            "text": text,
            "result": output.json,
        });
        process::print(&printed.to_string())?;
    } else {
        process::print(text.strip_suffix('\n').unwrap_or(&text))?;
    }
    if error_code.is_some() { Err(Failure::Reported) } else { Ok(()) }
}
