//! This module gets hold of a language server for the check of an edit, alone only where that is needed.

use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_servers::catalog::Channel;
use symbridge_servers::{ExclusiveLease, Extent, Session};
use symbridge_workspace::{Query, RequestError, ServerAnswer};

use super::dependents::find_dependents;
use super::request::{CompilerVerdict, Request};
use super::{by_file, by_solution};
use crate::edited::{EditedFile, Level};
use crate::scan::Access;
use crate::sharing::{diagnose_in_turns, with_shared_server};

/// Checks `files` with the server of `language`, which is started and waited for if need be.
pub(super) async fn check(
    query: &Query,
    language: &str,
    files: &[EditedFile],
    request: Request<'_>,
) -> Result<CompilerVerdict> {
    // Starting a server that cannot help would only cost time.
    if let Ok(server) = query.workspace.server(language, &query.client_env)
        && let spec = &server.launch().installed.spec
        && spec.diagnostics.by == Channel::None
    {
        return Ok(CompilerVerdict::unknown(Gap::ServerCannotCheck { server: spec.name.clone() }));
    }

    let answer = if request.is_saved {
        check_saved(query, language, files, request).await?
    } else {
        check_alone(query, language, files, request).await?
    };
    Ok(answer.unwrap_or_else(|error| CompilerVerdict::unknown(Gap::NoServerAnswer { error })))
}

/// Checks `files` with the server to itself, so that it can be shown texts that are not on disk.
async fn check_alone(
    query: &Query,
    language: &str,
    files: &[EditedFile],
    request: Request<'_>,
) -> Result<ServerAnswer<CompilerVerdict>> {
    let check = |lease: ExclusiveLease| async move { check_with_lease(query, &lease, files, request).await };
    query.with_exclusive_lease(language, check).await
}

/// Checks `files` with the server of `language` if that has loaded. It neither starts the server nor restarts it.
pub(super) async fn check_if_running(
    query: &Query,
    language: &str,
    files: &[EditedFile],
    request: Request<'_>,
) -> Option<CompilerVerdict> {
    let server = query.workspace.supervisor.existing(language).filter(|server| server.is_warm())?;
    // At most half of the time is spent waiting for the server, so that the rest is left for the check.
    let lease = server.exclusive_lease(query.share_of_time(0.5)).await.ok()?;
    check_with_lease(query, &lease, files, request).await.ok()
}

async fn check_with_lease(
    query: &Query,
    lease: &ExclusiveLease,
    files: &[EditedFile],
    request: Request<'_>,
) -> Result<CompilerVerdict, RequestError> {
    if lease.holds_whole_solution() {
        by_solution::check(query, Access::Exclusive(lease), files, request).await
    } else {
        by_file::check(query, lease, files, request).await
    }
}

/// Checks an edit that is on disk. That can take long, and most of it can be done while other calls use the server.
async fn check_saved(
    query: &Query,
    language: &str,
    files: &[EditedFile],
    request: Request<'_>,
) -> Result<ServerAnswer<CompilerVerdict>> {
    let check_shared = |session: Arc<Session>| async move {
        if !session.holds_whole_solution() {
            return Ok(None);
        }
        by_solution::check(query, Access::Shared(&session), files, request).await.map(Some)
    };
    match with_shared_server(query, language, check_shared).await? {
        Ok(Some(checked)) => return Ok(Ok(checked)),
        Ok(None) => {}
        Err(error) => return Ok(Err(error)),
    }

    // This server needs an exclusive lease for the check, so the dependents are first scanned in turns with other
    // calls. Its answers about files on disk are kept, so the check below finds most of its work done.
    if request.level == Level::Compile {
        let own_files = files.to_vec();
        let dependents = query.blocking(move |query| Ok(find_dependents(query, &own_files))).await?;
        let scanning =
            diagnose_in_turns(query, language, &dependents.paths, Extent::Compiler, query.share_of_time(0.6));
        if let Err(error) = scanning.await? {
            return Ok(Err(error));
        }
    }
    check_alone(query, language, files, request).await
}
