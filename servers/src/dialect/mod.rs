//! What the catalogue cannot say as data. So far that is all about .NET.

mod dotnet;
mod omnisharp;
mod roslyn;
mod virtual_documents;

pub use dotnet::DotnetProjects;
pub(crate) use dotnet::restore_if_needed;
pub(crate) use virtual_documents::text_requests;

use std::ffi::OsString;
use std::io;
use std::path::Path;

use serde_json::{Value, json};
use symbridge_cache::files::Change;

use crate::catalog::Dialect;
use crate::session::Load;
use crate::{Launch, ServerError, Session};

/// Arguments that depend on the project. Files that they name go in `state`.
pub(crate) fn arguments(launch: &Launch, state: &Path) -> io::Result<Vec<OsString>> {
    let flag = match launch.installed.spec.dialect {
        Dialect::Omnisharp => "-s",
        Dialect::CsharpLs => "--solution",
        Dialect::Standard | Dialect::Roslyn => return Ok(Vec::new()),
    };
    Ok(vec![flag.into(), launch.dotnet.classic_solution(state)?.into()])
}

/// Runs after `initialized`, and before any other request.
pub(crate) async fn start_loading(session: &Session) -> Result<(), ServerError> {
    match session.launch.installed.spec.dialect {
        Dialect::Standard => Ok(()),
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
    if dialect == Dialect::Omnisharp {
        omnisharp::observe(method, params, load);
    }
}

/// Further file events that a server needs in order to act on `changes`.
pub(crate) fn implied_changes(launch: &Launch, changes: &[Change]) -> Vec<Change> {
    match launch.installed.spec.dialect {
        Dialect::Roslyn => roslyn::owning_projects(launch, changes),
        _ => Vec::new(),
    }
}
