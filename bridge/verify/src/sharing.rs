//! This module lets a long check use a server without keeping other calls waiting.
//!
//! Questions share a server, while the check of an edit needs it alone. Calls get their leases in the order in which
//! they asked. So a long check must not keep an exclusive lease. It must not even keep a shared one while an edit is
//! waiting, since every later question would wait behind that edit.

use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_cache::text::RelPath;
use symbridge_servers::{Extent, Session};
use symbridge_workspace::{Query, RequestError, ServerAnswer};
use tokio::time::Instant;

use crate::scan::{Access, FileDiagnostics, Scan};

/// Runs `work` while sharing the server. Whenever another call wants it alone, `work` is dropped, and it is begun
/// again after that call. So it should keep what it has learnt somewhere else, in order to go on quickly.
pub(crate) async fn with_shared_server<T, F>(
    query: &Query,
    language: &str,
    work: impl Fn(Arc<Session>) -> F,
) -> Result<ServerAnswer<T>>
where
    F: Future<Output = Result<T, RequestError>>,
{
    // A turn gives `None` if it was given up for another call.
    let one_turn = |session| {
        let working = work(session);
        async move {
            tokio::select! {
                biased;
                result = working => result.map(Some),
                () = exclusive_lease_wanted(query, language) => Ok(None),
            }
        }
    };
    loop {
        match query.with_server(language, one_turn).await? {
            Ok(Some(result)) => return Ok(Ok(result)),
            Ok(None) => {}
            Err(error) => return Ok(Err(error)),
        }
    }
}

/// Gets the diagnostics of files on disk, and lets other calls use the server meanwhile.
///
/// Each turn begins again at the first file. That is quick, because the server's answers are kept until a file changes.
/// It also means that the result never mixes answers from before and after a change that the server was told of.
pub async fn diagnose_in_turns(
    query: &Query,
    language: &str,
    paths: &[RelPath],
    extent: Extent,
    deadline: Instant,
) -> Result<ServerAnswer<FileDiagnostics>> {
    // This gives `None` for a server that cannot report diagnostics while it is shared.
    let scan_shared = |session: Arc<Session>| async move {
        if session.diagnoses_only_alone() {
            return Ok(None);
        }
        Scan::of_disk(query, Access::Shared(&session), extent, deadline).run(paths).await.map(Some)
    };
    match with_shared_server(query, language, scan_shared).await? {
        Ok(Some(diagnostics)) => return Ok(Ok(diagnostics)),
        Ok(None) => {}
        Err(error) => return Ok(Err(error)),
    }

    // The server has to be held alone, so it is given up between two batches whenever another call waits for it.
    let scan_alone = |lease| async move {
        let scan = Scan::of_disk(query, Access::Exclusive(&lease), extent, deadline);
        scan.run_until(paths, || is_server_wanted(query, language)).await
    };
    loop {
        let answer = query.with_exclusive_lease(language, scan_alone).await?;
        // Files that are left over before the deadline mean that the scan stopped for another call.
        let has_given_way = answer.as_ref().is_ok_and(|scanned| scanned.out_of_time > 0) && Instant::now() < deadline;
        if !has_given_way {
            return Ok(answer);
        }
    }
}

/// Whether another call is waiting for the server of `language`. Long work that holds an exclusive lease asks this
/// between its steps, and then gives the lease up and takes another.
pub fn is_server_wanted(query: &Query, language: &str) -> bool {
    query.workspace.supervisor.existing(language).is_some_and(|server| server.has_waiting_calls())
}

/// Returns when another call waits for an exclusive lease on the server of `language`.
async fn exclusive_lease_wanted(query: &Query, language: &str) {
    match query.workspace.supervisor.existing(language) {
        Some(server) => server.exclusive_lease_wanted().await,
        None => std::future::pending().await,
    }
}
