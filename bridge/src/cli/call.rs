use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use symbridge_base::policy::Policy;

use super::process::Options;
use super::{Failure, process};
use crate::client::Client;
use crate::tools::{ToolSet, dispatch};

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
    /// Print {"tool", "is_error", "code", "text"}
    #[arg(long)]
    json: bool,
    /// Run in this process, not in the shared host
    #[arg(long)]
    standalone: bool,
}

pub(super) async fn run(arguments: Arguments) -> Result<(), Failure> {
    let interruption = process::interruption();
    let tools = ToolSet::everything();
    tools.get(&arguments.tool).map_err(|error| Failure::Usage(error.message))?;
    let given = tool_arguments(&arguments)?;
    let start = process::start(Options { project: arguments.project.as_deref(), ..Options::default() })?;
    let client = Client::new(start.profile(tools, Policy::default(), arguments.standalone));
    let progress = |message: String| {
        if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
            process::print_error(&message);
        }
    };
    if arguments.tool == "activate_project" {
        process::print_error("note: a project stays active for one call only. Give --project to the next");
    }
    let outcome = tokio::select! {
        result = dispatch(&client, &arguments.tool, given, Arc::new(progress)) => report(&arguments, result.map(|reply| reply.text)),
        () = interruption => Err(Failure::Interrupted),
    };
    start.app.shut_down().await;
    outcome
}

fn tool_arguments(arguments: &Arguments) -> Result<Map<String, Value>, Failure> {
    let mut given: Map<String, Value> = serde_json::from_str(arguments.args.as_deref().unwrap_or("{}"))
        .map_err(|error| Failure::Usage(format!("--args must be a JSON object: {error}")))?;
    for pair in &arguments.pairs {
        let (name, value) = pair.split_once('=').ok_or_else(|| {
            Failure::Usage(format!(
                "{pair:?} is not NAME=VALUE. For example: symbridge call find_symbol name_path=Order"
            ))
        })?;
        if given.insert(name.to_owned(), value.into()).is_some() {
            return Err(Failure::Usage(format!("{name} is given twice. Give it once; a list is comma-separated")));
        }
    }
    Ok(given)
}

fn report(arguments: &Arguments, result: symbridge_base::error::Result<String>) -> Result<(), Failure> {
    let code = result.as_ref().err().map(|error| error.code.to_string());
    let text = result.unwrap_or_else(|error| error.to_string());
    if arguments.json {
        process::print(
            &json!({ "tool": arguments.tool, "is_error": code.is_some(), "code": code, "text": text }).to_string(),
        )?;
    } else {
        process::print(text.strip_suffix('\n').unwrap_or(&text))?;
    }
    code.map_or(Ok(()), |_| Err(Failure::Reported))
}
