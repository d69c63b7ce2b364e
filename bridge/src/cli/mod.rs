//! The command line. Only this module reads the process's arguments, environment and working folder.

mod call;
mod config;
mod doctor;
mod guard;
mod hosts;
mod index;
mod logging;
mod process;
mod serve;
mod setup;
mod tools;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use symbridge_base::error::Error;

#[derive(Parser)]
#[command(name = "symbridge", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the MCP server on standard input and output
    Serve(serve::Arguments),
    /// Build the cache ahead of time
    Index(index::Arguments),
    /// Show which language servers are installed, and try those that a project needs
    Doctor(doctor::Arguments),
    /// Call a tool from the shell
    Call(call::Arguments),
    /// List the tools
    Tools(tools::Arguments),
    /// Write a project's settings file, and add symbridge to a client's configuration
    Setup(setup::Arguments),
    /// As a hook after an agent's edit, report the compile errors that it introduced
    Guard(guard::Arguments),
    /// Show the running hosts and their language servers
    Status(hosts::StatusArguments),
    /// Stop the running hosts and their language servers
    Stop(hosts::Selection),
    /// Show the settings, or write the user's settings file
    #[command(subcommand)]
    Config(config::Command),
    /// Give a project a name, and let its settings choose which servers run
    Register(config::Registration),
    /// List the registered projects
    ListProjects,
    /// Serena.DotNet's spellings of `index`
    #[command(subcommand)]
    Project(ProjectCommand),
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the version
    Version,
    #[command(hide = true)]
    Host(hosts::HostArguments),
}

#[derive(Subcommand)]
enum ProjectCommand {
    /// The same as `symbridge index`
    Index(index::Arguments),
    /// The same as `symbridge index --file`
    IndexFile {
        file: PathBuf,
        /// The repository's root [default: the repository around the file]
        #[arg(long, value_name = "DIR")]
        project: Option<PathBuf>,
    },
}

/// Why a command did not succeed, which decides the exit code.
enum Failure {
    Error(String),
    /// The command line or the environment is wrong.
    Usage(String),
    /// The command's own output has said what is wrong.
    Reported,
    Interrupted,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error.message)
    }
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    symbridge_cache::allocator::return_large_blocks();
    let result = run(Cli::parse().command);
    if let Err(Failure::Error(message) | Failure::Usage(message)) = &result {
        process::print_error(&format!("error: {message}"));
    }
    ExitCode::from(match result {
        Ok(()) => 0,
        Err(Failure::Error(_) | Failure::Reported) => 1,
        Err(Failure::Usage(_)) => 2,
        // This is what a shell reports for a program that Ctrl+C has ended.
        Err(Failure::Interrupted) => 130,
    })
}

fn run(command: Command) -> Result<(), Failure> {
    // These threads only pass messages. Whatever computes runs on blocking threads.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.map_err(|error| Failure::Error(format!("cannot start threads: {error}")))?;
    let result = runtime.block_on(async {
        match command {
            Command::Serve(arguments) => serve::run(arguments).await,
            Command::Index(arguments) | Command::Project(ProjectCommand::Index(arguments)) => {
                index::run(arguments).await
            }
            Command::Project(ProjectCommand::IndexFile { file, project }) => index::run_on_file(file, project).await,
            Command::Setup(arguments) => setup::run(&arguments),
            Command::Guard(arguments) => guard::run(&arguments).await,
            Command::Status(arguments) => hosts::status(&arguments).await,
            Command::Stop(selection) => hosts::stop(&selection).await,
            Command::Host(arguments) => hosts::be_host(arguments).await,
            Command::Config(command) => config::run(&command),
            Command::Register(registration) => config::register(&registration),
            Command::ListProjects => config::list_projects(),
            Command::Completions { shell } => completions(shell),
            Command::Doctor(arguments) => doctor::run(arguments).await,
            Command::Call(arguments) => call::run(arguments).await,
            Command::Tools(arguments) => tools::run(&arguments),
            Command::Version => process::print(concat!("symbridge ", env!("CARGO_PKG_VERSION"))),
        }
    });
    // Dropping the runtime would wait for its threads, and one may be stuck in a read of standard input.
    runtime.shutdown_background();
    result
}

/// Prints the completion script. It is made from a copy of the commands without the hidden ones, which clap would
/// offer.
fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    let whole = Cli::command();
    let public = whole.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command = clap::Command::new("symbridge").version(env!("CARGO_PKG_VERSION")).subcommands(public);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "symbridge", &mut script);
    process::print(String::from_utf8_lossy(&script).trim_end())
}
