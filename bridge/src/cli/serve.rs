//! `symbridge serve`, which runs the MCP server on standard input and output or on a local port.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;
use symbridge_base::policy::Policy;
use symbridge_base::settings::TOKEN_VARIABLE;

use super::process::{Options, Start};
use super::{Failure, process};
use crate::client::{Client, Profile};
use crate::job::Job;
use crate::mcp;
use crate::tool_set::ToolSet;
use crate::tools::{prepare, run_job, selection};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The repository's root [default: where the client works]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Sets and tools to offer, comma-separated; +name and -name change the default
    #[arg(long, value_name = "SETS", default_value = "default", value_parser = selection::parse, allow_hyphen_values = true)]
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
    /// Run language servers in this process, not in the shared host
    #[arg(long)]
    standalone: bool,
    /// Give child processes only the environment variables that toolchains need
    #[arg(long)]
    clean_env: bool,
    /// Serve Streamable HTTP on this port of 127.0.0.1 instead; 0 takes a free one
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
    /// Let web pages of this origin connect, such as http://localhost:6274; may be repeated
    #[arg(long, value_name = "ORIGIN", requires = "http", value_parser = mcp::parse_origin)]
    allowed_origin: Vec<String>,
}

pub(super) async fn run(arguments: Arguments) -> Result<(), Failure> {
    let interruption = process::interruption();
    let project = arguments.project.as_deref();
    let options = Options { project, is_long_lived: true, has_clean_env: arguments.clean_env, is_for_client: true };
    let start = process::start(options)?;
    let policy = Policy { is_read_only: arguments.read_only, confirms_writes: arguments.confirm_writes };
    let profile = start.profile(&arguments.tools, policy, arguments.standalone);
    let client = Client::new(profile.clone());
    let result = tokio::select! {
        result = serve(&arguments, &start, profile, &client) => result,
        () = interruption => Ok(()),
    };
    start.app.shut_down().await;
    result
}

async fn serve(arguments: &Arguments, start: &Start, profile: Profile, client: &Arc<Client>) -> Result<(), Failure> {
    if !arguments.solution.is_empty() {
        choose_solutions(&arguments.solution, start, client).await?;
    }
    // The handshake does not wait for the project to be opened. If that fails, each call will say why.
    let early_client = client.clone();
    tokio::spawn(async move {
        if let Err(error) = prepare(&early_client).await {
            tracing::warn!("{}", error.message);
        }
    });

    match arguments.http {
        Some(port) => serve_http(port, arguments.allowed_origin.clone(), start, profile, client).await,
        None => mcp::serve_stdio(client.clone()).await.map_err(|error| {
            Failure::Error(format!("{error}. `symbridge serve` speaks MCP; from a shell, use `symbridge call`"))
        }),
    }
}

/// Saves the choice of `--solution` in the same way as an agent's call would.
async fn choose_solutions(files: &[PathBuf], start: &Start, client: &Arc<Client>) -> Result<(), Failure> {
    let root = start.root.as_ref().unwrap_or(&start.working_folder);
    let paths: Vec<String> = files.iter().map(|file| start.locate(root, file).to_string_lossy().into_owned()).collect();
    let job = Job::new("set_active_solution", json!({ "solution_paths": paths }));
    run_job(client, start.root.as_deref(), job, Arc::new(drop)).await.output.text?;
    Ok(())
}

/// Serves on `port`. The bearer token comes from the environment, or else from a file that is made on first use.
async fn serve_http(
    port: u16,
    origins: Vec<String>,
    start: &Start,
    profile: Profile,
    client: &Arc<Client>,
) -> Result<(), Failure> {
    let mut token = std::env::var(TOKEN_VARIABLE).unwrap_or_default().trim().to_owned();
    let mut token_source = TOKEN_VARIABLE.to_owned();
    if token.is_empty() {
        let file = start.app.machine.folders.config.join("http-token");
        token = mcp::saved_token(&file)?;
        token_source = file.display().to_string();
    }

    let server = mcp::HttpServer::bind(port, token, origins).await.map_err(|error| {
        Failure::Error(format!("port {port} cannot be opened: {error}. Choose another, or 0 for any"))
    })?;
    process::print_error(&format!("Serving {} with the bearer token in {token_source}", server.url()));
    server.run(profile, client.clone()).await;
    Ok(())
}
