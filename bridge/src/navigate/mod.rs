//! Questions about declarations and their uses. Everything here returns plain values.

mod audit;
pub(crate) mod coverage;
pub(crate) mod find;
pub(crate) mod map;
pub(crate) mod name_path;
pub(crate) mod nearest;
pub(crate) mod occurrences;
pub(crate) mod references;
pub(crate) mod resolve;
pub(crate) mod search;
pub(crate) mod server_outline;

pub(crate) use audit::AuditCache;

use std::sync::Arc;
use std::time::Duration;

use symbridge_cache::index::Patience;
use symbridge_servers::{Server, ServerError, Session};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::error::Result;
use crate::workspace::Workspace;

/// The most that one lookup spends parsing files that the index has not reached.
const PARSING_PATIENCE: Duration = Duration::from_secs(5);
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);
/// Kept back from the tool's deadline, to give what is known instead of a timeout.
const TIME_TO_ANSWER: Duration = Duration::from_millis(500);

/// Tells the client that a call is still being worked on.
pub(crate) type Progress = Arc<dyn Fn(String) + Send + Sync>;

/// One call's view of a workspace, with the call's limits.
#[derive(Clone)]
pub(crate) struct Query {
    pub(crate) workspace: Arc<Workspace>,
    pub(crate) deadline: Instant,
    pub(crate) cancelled: CancellationToken,
    pub(crate) progress: Progress,
}

impl Query {
    /// Runs index work off the async threads, with background indexing standing aside.
    pub(crate) async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Query) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let query = self.clone();
        tokio::task::spawn_blocking(move || {
            let _pause = query.workspace.index.pause_background();
            work(&query)
        })
        .await?
    }

    pub(crate) fn patiently<T>(&self, lookup: impl FnOnce(Patience<'_>) -> T) -> T {
        let parsing = PARSING_PATIENCE.min(self.deadline.saturating_duration_since(Instant::now()) / 2);
        lookup(Patience { parsing, is_cancelled: &|| self.cancelled.is_cancelled() })
    }

    /// The last moment at which waiting for a server may end.
    pub(crate) fn server_deadline(&self) -> Instant {
        self.deadline - TIME_TO_ANSWER
    }

    /// Starts `server` if need be, and waits for its load as long as a call may.
    pub(crate) async fn session(&self, server: &Server) -> Result<Arc<Session>, ServerError> {
        let deadline = self.server_deadline().min(Instant::now() + self.workspace.machine.tuning.load_wait);
        let mut ready = std::pin::pin!(server.ready(deadline));
        loop {
            if let Ok(result) = tokio::time::timeout(PROGRESS_INTERVAL, &mut ready).await {
                return result;
            }
            let activity = server.status().detail.unwrap_or_default();
            (self.progress)(format!("{}: {activity}", server.launch().installed.spec.name));
        }
    }
}

/// A sentence on what went wrong with `server`, and on what to do next.
pub(crate) fn explain(server: &Server, error: &ServerError) -> String {
    let next = match error {
        ServerError::Loading(_) => "Ask again soon",
        ServerError::TimedOut { .. } | ServerError::Stopped => "Ask again",
        _ => "Run `symbridge doctor --project` to check it",
    };
    format!("{} {error}. {next}", server.launch().installed.spec.name)
}
