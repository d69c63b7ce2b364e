//! One call's view of a workspace, with the call's limits and its way to a language server.

mod servers;

pub use servers::{RequestError, ServerAnswer, explain};

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_base::progress::Progress;
use symbridge_base::settings::ClientEnv;
use symbridge_cache::index::ParseBudget;
use symbridge_cache::text::RelPath;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::workspace::Workspace;

/// The most that one lookup spends parsing files that the index has not reached.
const PARSING_PATIENCE: Duration = Duration::from_secs(5);
const WARM_UP: Duration = Duration::from_millis(300);

/// One call's view of a workspace, with the call's limits.
#[derive(Clone)]
pub struct Query {
    pub workspace: Arc<Workspace>,
    /// The calling client's.
    pub client_env: Arc<ClientEnv>,
    pub cancelled: CancellationToken,
    deadline: Instant,
    progress: Progress,
    /// When the call first held a server's answer against the index.
    cross_check_start: Arc<OnceLock<Instant>>,
    /// For the answer to mention, whatever the tool.
    notice: Arc<OnceLock<String>>,
}

impl Query {
    pub fn new(
        workspace: Arc<Workspace>,
        client_env: Arc<ClientEnv>,
        deadline: Instant,
        cancelled: CancellationToken,
        progress: Progress,
        notice: Arc<OnceLock<String>>,
    ) -> Self {
        Self { workspace, client_env, cancelled, deadline, progress, cross_check_start: Arc::default(), notice }
    }

    /// Runs index work off the async threads, with background indexing standing aside. Long work has to
    /// check `cancelled` as it goes.
    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Query) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let query = self.clone();
        tokio::task::spawn_blocking(move || {
            query.cancelled.check()?;
            let _pause = query.workspace.index.pause_background();
            work(&query)
        })
        .await?
    }

    /// When `share` of the time that the call has left will have passed.
    pub fn share_of_time(&self, share: f64) -> Instant {
        Instant::now() + self.deadline.saturating_duration_since(Instant::now()).mul_f64(share)
    }

    /// The same call, with its deadline after `share` of the time left.
    pub fn shortened(&self, share: f64) -> Self {
        Self { deadline: self.share_of_time(share), ..self.clone() }
    }

    /// The same call, for one that has no use for a partial answer: it checks places for as long as it has time.
    pub fn thorough(&self) -> Self {
        Self { cross_check_start: Arc::new(self.deadline.into()), ..self.clone() }
    }

    /// Spends a moment on a cold index, which is enough for all of a small project.
    pub fn warm_up(&self, scope: &RelPath) {
        self.with_parse_budget(|patience| {
            self.workspace.index.warm_up(scope, ParseBudget { parsing: WARM_UP, ..patience })
        });
    }

    pub fn with_parse_budget<T>(&self, lookup: impl FnOnce(ParseBudget<'_>) -> T) -> T {
        let parsing = PARSING_PATIENCE.min(self.deadline.saturating_duration_since(Instant::now()) / 2);
        lookup(ParseBudget { parsing, is_cancelled: &|| self.cancelled.is_cancelled() })
    }
}
