//! Does for particular servers what the catalogue cannot say as data. Most of that is about .NET.
//!
//! The functions here are the hooks that a run calls for every server. Each does nothing for
//! [`Dialect::Standard`].

pub(crate) mod clangd;
mod formats;
mod gopls;
mod omnisharp;
pub(crate) mod roslyn;
mod virtual_documents;

pub(crate) use formats::{omnisharp_diagnostic, omnisharp_edit, tsserver_diagnostic};
pub(crate) use virtual_documents::text_requests;

use std::ffi::OsString;
use std::io;
use std::path::Path;

use serde_json::{Value, json};
use symbridge_cache::files::Change;
use tokio::process::Command;

use crate::catalog::Dialect;
use crate::dotnet::Sdk;
use crate::error::ServerError;
use crate::launch::Launch;
use crate::link::Link;
use crate::load::LoadState;

/// The server's arguments that depend on the project. Files that they name are written into `run_folder`.
pub(crate) fn arguments(launch: &Launch, run_folder: &Path) -> io::Result<Vec<OsString>> {
    let flag = match launch.dialect() {
        Dialect::Omnisharp => "-s",
        Dialect::CsharpLs => "--solution",
        Dialect::Standard | Dialect::BuiltIn | Dialect::Roslyn | Dialect::Clangd | Dialect::Gopls => {
            return Ok(Vec::new());
        }
    };
    let solution = launch.dotnet.classic_solution(run_folder)?;
    Ok(vec![flag.into(), solution.into()])
}

/// Sets the environment variables that the server's `command` needs on this machine. Files that they name are
/// written into `run_folder`.
pub(crate) async fn adjust_environment(launch: &Launch, run_folder: &Path, command: &mut Command) -> io::Result<()> {
    if launch.dialect() == Dialect::Gopls
        && launch.environment.folder("GOWORK").is_none()
        && let Some(workspace) = gopls::write_workspace(launch, run_folder)?
    {
        command.env("GOWORK", workspace);
    }
    if launch.dialect() == Dialect::Roslyn {
        roslyn::resolve_temporary_folder(command);
    }

    // A .NET program needs `DOTNET_ROOT`. Behind a wrapper script, such as Homebrew's, only `dotnet` can say what that
    // is.
    let is_dotnet_program = matches!(launch.dialect(), Dialect::Roslyn | Dialect::CsharpLs | Dialect::Omnisharp);
    if is_dotnet_program
        && launch.environment.dotnet_root().is_none()
        && let Some(sdk) = Sdk::newest(&launch.environment, launch.root()).await
    {
        command.env("DOTNET_ROOT", sdk.root);
    }
    Ok(())
}

/// Makes the server load its projects. This runs after `initialized`, and before any other request.
pub(crate) async fn start_loading(link: Link<'_>) -> Result<(), ServerError> {
    match link.launch.dialect() {
        Dialect::Roslyn => roslyn::open_projects(link),
        Dialect::Omnisharp => omnisharp::await_projects(link).await?,
        Dialect::CsharpLs => {
            // csharp-ls announces no end of loading, but holds every request back until then. So the answer to any
            // request is the signal, and what is searched for does not matter.
            link.request_while_loading("workspace/symbol", json!({ "query": "symbridge" })).await?;
        }
        Dialect::Standard | Dialect::BuiltIn | Dialect::Clangd | Dialect::Gopls => {}
    }
    Ok(())
}

/// Takes in what a notification says about loading, beyond the catalogue's signals.
pub(crate) fn observe(dialect: Dialect, method: &str, params: &Value, load: &mut LoadState) {
    match dialect {
        Dialect::Omnisharp => omnisharp::observe(method, params, load),
        Dialect::Roslyn => roslyn::observe(method, params, load),
        _ => {}
    }
}

/// The further changes that a server must be told of in order to act on `changes`. The caller has to send them, since
/// the server counts as loading until it has acted on them.
pub(crate) fn implied_changes(link: Link<'_>, changes: &[Change]) -> Vec<Change> {
    match link.launch.dialect() {
        Dialect::Roslyn => roslyn::reload_owning_projects(link, changes),
        _ => Vec::new(),
    }
}

/// Whether the server names each project that it loads.
pub(crate) fn names_loaded_projects(dialect: Dialect) -> bool {
    matches!(dialect, Dialect::BuiltIn | Dialect::Roslyn | Dialect::Omnisharp)
}
