//! Questions about declarations and their uses. Everything here returns plain values.

mod aliases;
mod audit;
mod calls;
mod cancellation;
pub(crate) mod coverage;
pub(crate) mod find;
pub(crate) mod folders;
pub(crate) mod graph;
mod hierarchy;
pub(crate) mod implementations;
pub(crate) mod info;
pub(crate) mod library;
pub(crate) mod map;
pub(crate) mod meanings;
pub(crate) mod name_path;
pub(crate) mod nearest;
pub(crate) mod occurrences;
pub(crate) mod references;
pub(crate) mod resolve;
pub(crate) mod search;
mod semantic;
pub(crate) mod server_outline;

pub(crate) use aliases::alias_given;
pub(crate) use cancellation::Cancellation;
pub(crate) use meanings::KnownMeanings;
pub(crate) use semantic::{Setback, explain, reporting, unread_by};

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use symbridge_cache::index::Patience;
use symbridge_cache::text::RelPath;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::error::Result;
use crate::settings::Surroundings;
use crate::workspace::Workspace;

/// The most that one lookup spends parsing files that the index has not reached.
const PARSING_PATIENCE: Duration = Duration::from_secs(5);
const WARM_UP: Duration = Duration::from_millis(300);

/// Tells the client that a call is still being worked on.
pub(crate) type Progress = Arc<dyn Fn(String) + Send + Sync>;

/// One call's view of a workspace, with the call's limits.
#[derive(Clone)]
pub(crate) struct Query {
    pub(crate) workspace: Arc<Workspace>,
    /// The calling client's.
    pub(crate) surroundings: Arc<Surroundings>,
    pub(crate) cancelled: CancellationToken,
    deadline: Instant,
    progress: Progress,
    /// When the call first held a server's answer against the index.
    audit_start: Arc<OnceLock<Instant>>,
    /// For the answer to mention, whatever the tool.
    notice: Arc<OnceLock<String>>,
}

impl Query {
    pub(crate) fn new(
        workspace: Arc<Workspace>,
        surroundings: Arc<Surroundings>,
        deadline: Instant,
        cancelled: CancellationToken,
        progress: Progress,
        notice: Arc<OnceLock<String>>,
    ) -> Self {
        Self { workspace, surroundings, cancelled, deadline, progress, audit_start: Arc::default(), notice }
    }

    /// Runs index work off the async threads, with background indexing standing aside. Long work has to
    /// check `cancelled` as it goes.
    pub(crate) async fn blocking<T: Send + 'static>(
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
    pub(crate) fn share_of_time(&self, share: f64) -> Instant {
        Instant::now() + self.deadline.saturating_duration_since(Instant::now()).mul_f64(share)
    }

    /// The same call, with its deadline after `share` of the time left.
    pub(crate) fn shortened(&self, share: f64) -> Self {
        Self { deadline: self.share_of_time(share), ..self.clone() }
    }

    /// The same call, for one that has no use for a partial answer: it checks places for as long as it has time.
    pub(crate) fn thorough(&self) -> Self {
        Self { audit_start: Arc::new(self.deadline.into()), ..self.clone() }
    }

    /// Spends a moment on a cold index, which is enough for all of a small project.
    pub(crate) fn warm_up(&self, scope: &RelPath) {
        self.patiently(|patience| self.workspace.index.warm_up(scope, Patience { parsing: WARM_UP, ..patience }));
    }

    pub(crate) fn patiently<T>(&self, lookup: impl FnOnce(Patience<'_>) -> T) -> T {
        let parsing = PARSING_PATIENCE.min(self.deadline.saturating_duration_since(Instant::now()) / 2);
        lookup(Patience { parsing, is_cancelled: &|| self.cancelled.is_cancelled() })
    }
}
