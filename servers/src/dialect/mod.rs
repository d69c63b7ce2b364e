//! What the catalogue cannot say as data. Most of that is about .NET.

mod assets;
mod clangd;
mod csharp_ls;
mod dotnet;
mod follower;
mod omnisharp;
mod restore;
mod roslyn;
mod shapes;
mod virtual_documents;

pub(crate) use assets::{ASSETS_FILE, Restores, note_assets};
pub(crate) use clangd::{SharedDatabase, share_database};
pub use dotnet::DotnetProjects;
pub(crate) use dotnet::missing_sdk;
pub(crate) use follower::{Follower, Stamp, Standing, stamp};
pub(crate) use restore::{restore, restore_as_needed};
pub(crate) use roslyn::Reload;
pub(crate) use shapes::{omnisharp_diagnostic, omnisharp_edit, tsserver_diagnostic};
pub(crate) use virtual_documents::text_requests;

use std::ffi::OsString;
use std::io;
use std::path::Path;

use serde_json::{Value, json};
use symbridge_cache::files::Change;
use tokio::process::Command;

use crate::catalog::Dialect;
use crate::session::Load;
use crate::{Launch, Sdk, ServerError, Session};

/// Arguments that depend on the project. Files that they name go in `state`.
pub(crate) fn arguments(launch: &Launch, state: &Path) -> io::Result<Vec<OsString>> {
    let flag = match launch.installed.spec.dialect {
        Dialect::Omnisharp => "-s",
        Dialect::CsharpLs => "--solution",
        Dialect::Standard | Dialect::BuiltIn | Dialect::Roslyn | Dialect::Clangd => return Ok(Vec::new()),
    };
    Ok(vec![flag.into(), launch.dotnet.classic_solution(state)?.into()])
}

pub(crate) async fn adjust_environment(launch: &Launch, command: &mut Command) {
    let dialect = launch.installed.spec.dialect;
    if dialect == Dialect::Roslyn {
        roslyn::resolve_temporary_folder(command);
    }
    // These are .NET programs, which need `DOTNET_ROOT`. Behind a wrapper script, such as Homebrew's, only `dotnet`
    // can say what it is.
    if matches!(dialect, Dialect::Roslyn | Dialect::CsharpLs | Dialect::Omnisharp)
        && launch.environment.dotnet_root().is_none()
        && let Some(sdk) = Sdk::newest(&launch.environment, launch.index.root()).await
    {
        command.env("DOTNET_ROOT", sdk.root);
    }
}

/// Runs after `initialized`, and before any other request.
pub(crate) async fn start_loading(session: &Session) -> Result<(), ServerError> {
    match session.launch.installed.spec.dialect {
        Dialect::Standard | Dialect::BuiltIn | Dialect::Clangd => match &session.loader {
            Some(loader) => loader.load_first(session).await,
            None => Ok(()),
        },
        Dialect::Roslyn => {
            roslyn::open_projects(session);
            Ok(())
        }
        // It announces no end of loading, but holds every request back until then.
        Dialect::CsharpLs => {
            let probe = json!({ "query": "symbridge" });
            session.connection.request("workspace/symbol", probe, session.launch.limits.load).await.map(drop)
        }
        Dialect::Omnisharp => omnisharp::take_stock(session).await,
    }
}

pub(crate) fn observe(dialect: Dialect, method: &str, params: &Value, load: &mut Load) {
    match dialect {
        Dialect::Omnisharp => omnisharp::observe(method, params, load),
        Dialect::Roslyn => roslyn::observe(method, params, load),
        _ => {}
    }
}

/// Further file events that a server needs in order to act on `changes`. They must be sent, since
/// the server counts as loading until it has acted on them.
pub(crate) fn implied_changes(session: &Session, changes: &[Change]) -> Vec<Change> {
    match session.launch.installed.spec.dialect {
        Dialect::Roslyn => roslyn::reload_owning_projects(session, changes),
        _ => Vec::new(),
    }
}
