//! The command line. Only this module reads the process's arguments, environment and working folder.

mod call;
mod doctor;
mod index;
mod logging;
mod process;
mod serve;
mod tools;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::Error;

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
    /// Print the version
    Version,
}

/// Why a command did not succeed, which decides the exit code.
enum Failure {
    Error(String),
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

pub fn main() -> ExitCode {
    let result = run(Cli::parse().command);
    if let Err(Failure::Error(message) | Failure::Usage(message)) = &result {
        process::print_error(&format!("error: {message}"));
    }
    ExitCode::from(match result {
        Ok(()) => 0,
        Err(Failure::Error(_) | Failure::Reported) => 1,
        Err(Failure::Usage(_)) => 2,
        Err(Failure::Interrupted) => 130,
    })
}

fn run(command: Command) -> Result<(), Failure> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.map_err(|error| Failure::Error(format!("cannot start threads: {error}")))?;
    let result = runtime.block_on(async {
        match command {
            Command::Serve(arguments) => serve::run(arguments).await,
            Command::Index(arguments) => index::run(arguments).await,
            Command::Doctor(arguments) => doctor::run(arguments).await,
            Command::Call(arguments) => call::run(arguments).await,
            Command::Tools(arguments) => tools::run(&arguments),
            Command::Version => process::print(concat!("symbridge ", env!("CARGO_PKG_VERSION"))),
        }
    });
    // A read of standard input cannot be interrupted, so nothing is waited for.
    runtime.shutdown_background();
    result
}
