use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;
use symbridge_base::policy::Policy;
use symbridge_base::settings::TOKEN_VARIABLE;

use super::process::{Options, Start};
use super::{Failure, process};
use crate::client::{Client, Profile};
use crate::mcp;
use crate::tools::{Job, ToolSet, prepare, run_job};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The repository's root [default: where the client works]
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
    let profile = start.profile(arguments.tools.clone(), policy, arguments.standalone);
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
        let root = start.root.as_ref().unwrap_or(&start.working_folder);
        let files = arguments.solution.iter().map(|file| start.locate(root, file).to_string_lossy().into_owned());
        let job = Job::new("set_active_solution", json!({ "solution_paths": files.collect::<Vec<_>>() }));
        run_job(client, start.root.as_deref(), job, Arc::new(drop)).await?;
    }
    let early = client.clone();
    // The handshake waits for none of it. What is wrong with the project, each call will say.
    tokio::spawn(async move { prepare(&early).await.inspect_err(|error| tracing::warn!("{}", error.message)) });
    let Some(port) = arguments.http else {
        return mcp::serve_stdio(client.clone()).await.map_err(|error| {
            Failure::Error(format!("{error}. `symbridge serve` speaks MCP; from a shell, use `symbridge call`"))
        });
    };
    let (token, source) = match std::env::var(TOKEN_VARIABLE).ok().filter(|it| !it.trim().is_empty()) {
        Some(token) => (token.trim().to_owned(), TOKEN_VARIABLE.to_owned()),
        None => {
            let file = start.app.machine.folders.config.join("http-token");
            (mcp::kept_token(&file)?, file.display().to_string())
        }
    };
    let server = mcp::HttpServer::bind(port, token, arguments.allowed_origin.clone()).await.map_err(|error| {
        Failure::Error(format!("port {port} cannot be opened: {error}. Choose another, or 0 for any"))
    })?;
    process::print_error(&format!("Serving {} with the bearer token in {source}", server.url()));
    server.run(profile, client.clone()).await;
    Ok(())
}
