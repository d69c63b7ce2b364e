//! A [`Query`] is one call's view of a workspace, with the call's limits and its way to a language server.

mod servers;

pub use servers::{RequestError, ServerAnswer, explain};

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_base::progress::{Progress, reporting};
use symbridge_base::settings::ClientEnv;
use symbridge_cache::index::ParseBudget;
use symbridge_cache::text::RelPath;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::workspace::Workspace;

/// The most that one lookup spends parsing files that the index has not reached.
const MAX_PARSING_TIME: Duration = Duration::from_secs(5);
/// How long [`Query::warm_up`] may spend parsing.
const WARM_UP_TIME: Duration = Duration::from_millis(300);
/// The most that a call spends on cross-checks, counted from its first. A cross-check asks the server about each place
/// where the index has a name that the server's own list of references left out.
const CROSS_CHECK_TIME: Duration = Duration::from_secs(20);
/// Kept back from the call's deadline, to give what is known instead of a timeout.
const TIME_TO_ANSWER: Duration = Duration::from_millis(500);

/// What every feature is handed. It is cheap to clone, and a clone belongs to the same call.
#[derive(Clone)]
pub struct Query {
    pub workspace: Arc<Workspace>,
    /// The environment of the client that made the call.
    pub client_env: Arc<ClientEnv>,
    /// Fires when the call has timed out or the client has cancelled it.
    pub cancelled: CancellationToken,
    deadline: Instant,
    progress: Progress,
    /// When the call first cross-checked a server's answer against the index.
    cross_check_start: Arc<OnceLock<Instant>>,
    /// A sentence that the answer is to mention whatever the tool, such as that a fallback server was used. The first
    /// that is set stays.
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

    /// Runs `work` off the async threads, while background indexing stands aside.
    ///
    /// Everything whose documentation says "Blocks" belongs in here. Long work has to check `cancelled` as it goes.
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

    /// Tells the client of `activity` for as long as `work` goes on.
    pub async fn reporting<T>(&self, work: impl Future<Output = T>, activity: impl Fn() -> String) -> T {
        reporting(&self.progress, work, activity).await
    }

    /// Runs a lookup in the index, with as much time for parsing files that are not indexed yet as the call can spare.
    pub fn with_parse_budget<T>(&self, lookup: impl FnOnce(ParseBudget<'_>) -> T) -> T {
        // At least half of the time is left for the rest of the call.
        let parsing = MAX_PARSING_TIME.min(self.time_left() / 2);
        lookup(ParseBudget { parsing, is_cancelled: &|| self.cancelled.is_cancelled() })
    }

    /// Spends a moment on indexing `scope`, which is enough for all of a small project. Blocks.
    pub fn warm_up(&self, scope: &RelPath) {
        let budget = ParseBudget { parsing: WARM_UP_TIME, is_cancelled: &|| self.cancelled.is_cancelled() };
        self.workspace.index.warm_up(scope, budget);
    }

    /// Returns the moment at which `share` of the time that the call has left will have passed.
    pub fn share_of_time(&self, share: f64) -> Instant {
        Instant::now() + self.time_left().mul_f64(share)
    }

    /// Returns the same call, with its deadline after `share` of the time left. Its `cancelled` still fires only with
    /// the whole call's.
    pub fn shortened(&self, share: f64) -> Self {
        Self { deadline: self.share_of_time(share), ..self.clone() }
    }

    /// Returns a query for work that goes on after the call has ended.
    ///
    /// `time_limit` gives its deadline, which limits parsing and the waits for servers and compilers. Nothing fires its
    /// `cancelled`, so other work runs to its end.
    pub fn detached(&self, time_limit: Duration) -> Self {
        Self::without_call(self.workspace.clone(), self.client_env.clone(), time_limit)
    }

    /// As [`Self::detached`], for work that no call has begun.
    pub fn without_call(workspace: Arc<Workspace>, client_env: Arc<ClientEnv>, time_limit: Duration) -> Self {
        let deadline = Instant::now() + time_limit;
        let no_progress = Arc::new(|_| {});
        Self::new(workspace, client_env, deadline, CancellationToken::new(), no_progress, Arc::default())
    }

    /// Returns the same call, which cross-checks places for as long as it has time. It is for a caller that has no use
    /// for a partial answer.
    pub fn thorough(&self) -> Self {
        // `CROSS_CHECK_TIME` is counted from this start. Putting the start at the deadline means that it never runs
        // out.
        Self { cross_check_start: Arc::new(self.deadline.into()), ..self.clone() }
    }

    /// Returns when the call is to stop cross-checking, and walking a call graph or a hierarchy. The first use starts
    /// the clock. The server's answers are cached, so a call that is repeated gets further.
    pub fn cross_check_deadline(&self) -> Instant {
        let start = *self.cross_check_start.get_or_init(Instant::now);
        self.server_deadline().min(start + CROSS_CHECK_TIME)
    }

    /// The last moment at which waiting for a server may end.
    fn server_deadline(&self) -> Instant {
        self.deadline - TIME_TO_ANSWER
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}
