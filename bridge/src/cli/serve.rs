use std::path::PathBuf;

use super::{Failure, process};
use crate::mcp;
use crate::tools::ToolSet;
use crate::workspace::{Client, Policy};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The repository's root [default: the repository around the working folder]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Sets and tools to offer, comma-separated; +name and -name change the default
    #[arg(long, value_name = "SETS", default_value = "default", value_parser = ToolSet::parse, allow_hyphen_values = true)]
    tools: ToolSet,
    /// The C# solution or project to load; may be repeated, and is remembered
    #[arg(long, value_name = "FILE")]
    solution: Vec<PathBuf>,
    /// Offer no tool that writes
    #[arg(long)]
    read_only: bool,
    /// Ask the user before each write; without a yes, it is only previewed
    #[arg(long)]
    confirm_writes: bool,
}

pub(super) async fn run(arguments: Arguments) -> Result<(), Failure> {
    let interruption = process::interruption();
    let start = process::start(arguments.project.as_deref(), true)?;
    let policy = Policy { is_read_only: arguments.read_only, confirms_writes: arguments.confirm_writes };
    let client =
        Client::new(start.app.clone(), arguments.tools, policy, start.working_folder.clone(), start.root.clone());
    // Opening the project starts indexing it. What is wrong with it, each call will say.
    match client.workspace() {
        Ok(workspace) => start.choose_solutions(&workspace, &arguments.solution, policy)?,
        Err(error) if !arguments.solution.is_empty() => return Err(error.into()),
        Err(error) => tracing::warn!("{}", error.message),
    }
    let result = tokio::select! {
        result = mcp::serve_stdio(client.clone()) => result,
        () = interruption => Ok(()),
    };
    start.app.shut_down().await;
    result.map_err(|error| {
        Failure::Error(format!("{error}. `symbridge serve` speaks MCP; from a shell, use `symbridge call`"))
    })
}
