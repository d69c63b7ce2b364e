//! Lends one language's server to callers, and starts it when it is not running.
//!
//! Callers get at the session through a read-write lock:
//!
//! - A [`Lease`] holds the lock shared. Any number of callers ask questions at once, all about the text on disk.
//! - An [`ExclusiveLease`] holds it alone. Its owner shows the server text that is not on disk, and no other caller can
//!   get an answer about that text. It restores the disk's text before it releases the lock.
//!
//! Either way a caller first waits for the server to load, then takes the lock, and only then tells the server of the
//! changes on disk. If that sets off a reload or needs a restart, the caller releases the lock and begins again.
//!
//! A run is a task of its own. A caller that gives up or is cancelled stops only its own waiting.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use symbridge_cache::files::Revision;
use symbridge_cache::text::RelPath;
use tokio::sync::{OwnedRwLockReadGuard, RwLock, watch};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;

use super::lifecycle::{Failure, Lifecycle, Phase, RunOutcome};
use super::queue::{Queue, Wants};
use super::run::run;
use super::status::Status;
use super::tracker::Freshness;
use crate::error::ServerError;
use crate::launch::Launch;
use crate::session::{ExclusiveLease, Session};

/// A back-off is the pause before a server that keeps failing is started again. A call waits for its end only if that
/// is this near. Otherwise the call gets the failure at once.
const SHORT_BACK_OFF: Duration = Duration::from_secs(2);

/// One language's server for one project, across all its runs.
pub struct Server {
    launch: Arc<Launch>,
    lifecycle: watch::Sender<Lifecycle>,
    /// Cancelled when the server is no longer wanted. Each run's `stop` token is a child of it.
    retired: CancellationToken,
    /// A [`Lease`] shares this lock, and an [`ExclusiveLease`] has it alone.
    access: Arc<RwLock<()>>,
    /// The callers that wait for that lock.
    queue: Queue,
}

/// Shared use of a session. For as long as it lives, nobody can show the server unsaved text.
pub struct Lease {
    session: Arc<Session>,
    _access: OwnedRwLockReadGuard<()>,
}

impl Deref for Lease {
    type Target = Arc<Session>;

    fn deref(&self) -> &Self::Target {
        &self.session
    }
}

impl Server {
    pub(super) fn new(launch: Launch) -> Self {
        Self {
            launch: Arc::new(launch),
            lifecycle: watch::Sender::default(),
            retired: CancellationToken::new(),
            access: Arc::default(),
            queue: Queue::default(),
        }
    }

    /// Leases a session that has loaded and has been told of every change that the index has seen.
    /// Past `deadline` the answer is [`ServerError::Loading`], and the load goes on.
    pub async fn ready(&self, deadline: Instant) -> Result<Lease, ServerError> {
        self.ready_for(None, deadline).await
    }

    /// As [`Server::ready`], for a question about a symbol of `file`. Projects that have no bearing on that may still
    /// be loading.
    pub async fn ready_for(&self, file: Option<&RelPath>, deadline: Instant) -> Result<Lease, ServerError> {
        match timeout_at(deadline, self.lease(file)).await {
            Ok(result) => result,
            Err(_) => Err(self.not_ready_error()),
        }
    }

    /// As [`Server::ready`], but waits as long as the load may take.
    pub async fn ready_when_loaded(&self) -> Result<Lease, ServerError> {
        self.lease(None).await
    }

    /// As [`Server::ready`], but for one caller alone, who may then show the server unsaved text.
    pub async fn exclusive_lease(&self, deadline: Instant) -> Result<ExclusiveLease, ServerError> {
        let acquiring = self.acquire(None, || self.queue.wait(Wants::Exclusive, self.access.clone().write_owned()));
        let (session, access) = timeout_at(deadline, acquiring).await.map_err(|_| self.not_ready_error())??;
        Ok(ExclusiveLease::new(session, access))
    }

    /// Whether any caller is waiting for a lease. The owner of an [`ExclusiveLease`] can ask this to give way in time.
    pub fn has_waiting_calls(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Returns as soon as a caller is waiting for an [`ExclusiveLease`]. All later callers wait behind that one, so
    /// whoever holds a [`Lease`] for long should then give it up.
    pub async fn exclusive_lease_wanted(&self) {
        self.queue.exclusive_wanted().await;
    }

    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    pub fn status(&self) -> Status {
        let lifecycle = self.lifecycle.borrow().clone();
        Status::of(lifecycle, &self.launch)
    }

    /// Whether a run has begun and not ended. It may not have loaded yet.
    pub fn is_running(&self) -> bool {
        matches!(self.lifecycle.borrow().phase, Phase::Preparing(_) | Phase::Running { .. })
    }

    /// Whether it has loaded all its projects, and is not loading again.
    pub fn is_ready(&self) -> bool {
        match &self.lifecycle.borrow().phase {
            Phase::Running { session, .. } => session.load.borrow().is_done_with_all_projects(),
            _ => false,
        }
    }

    /// As [`Server::is_ready`], but also true while it loads again, provided that this run has answered a question.
    pub fn is_warm(&self) -> bool {
        if self.is_ready() {
            return true;
        }
        match &self.lifecycle.borrow().phase {
            Phase::Running { session, .. } => session.activity().has_answered,
            _ => false,
        }
    }

    /// Why the last run that has ended did so, unless we stopped it.
    pub fn last_failure(&self) -> Option<String> {
        self.lifecycle.borrow().last_failure.clone()
    }

    /// Why the built-in server could not be compiled or started, if another server may still work.
    pub fn why_unusable(&self) -> Option<String> {
        let lifecycle = self.lifecycle.borrow();
        if lifecycle.is_unusable { lifecycle.last_failure.clone() } else { None }
    }

    /// Waits until the server has no process.
    pub async fn ended(&self) {
        let mut lifecycle = self.lifecycle.subscribe();
        let _ = lifecycle.wait_for(|lifecycle| matches!(lifecycle.phase, Phase::Stopped | Phase::Failed(_))).await;
    }

    /// Stops the current run, and refuses all later callers.
    pub(super) fn retire(&self) {
        self.retired.cancel();
    }

    async fn lease(&self, file: Option<&RelPath>) -> Result<Lease, ServerError> {
        let (session, access) =
            self.acquire(file, || self.queue.wait(Wants::Shared, self.access.clone().read_owned())).await?;
        Ok(Lease { session, _access: access })
    }

    /// Waits for a session that can answer about `file` and is up to date with the disk, starting runs as needed.
    /// Returns it with the guard that `lock` gave.
    async fn acquire<Guard: Send + 'static, Locking: Future<Output = Guard>>(
        &self,
        file: Option<&RelPath>,
        lock: impl Fn() -> Locking,
    ) -> Result<(Arc<Session>, Guard), ServerError> {
        let mut updates = self.lifecycle.subscribe();
        // This tells the failure of a run that this caller waited for from an older one, which is worth a new start.
        let mut has_seen_a_run = false;
        loop {
            let seen = updates.borrow_and_update().clone();
            if self.retired.is_cancelled() {
                return Err(ServerError::Stopped);
            }

            match seen.phase {
                Phase::Stopped => self.start(seen.runs, file),
                Phase::Preparing(_) => has_seen_a_run = true,
                // The run that this caller waited for could not even load, so the caller is told why.
                Phase::Failed(failure) if has_seen_a_run && !failure.had_loaded => {
                    return Err(ServerError::Failed(failure.cause));
                }
                Phase::Failed(failure) => {
                    self.wait_out_back_off(&failure).await?;
                    self.start(seen.runs, file);
                }
                Phase::Running { session, tracker, .. } => {
                    has_seen_a_run = true;
                    // If either test fails, the run is ending, and the caller waits below for the next phase.
                    if !seen.stop.is_cancelled() && session.loaded_for(file).await.is_ok() {
                        session.touch();
                        let guard = lock().await;
                        // The guard moves into the blocking task, so that the lock is held until the task ends, even if
                        // this caller is cancelled.
                        let owned_session = session.clone();
                        let caught_up = spawn_blocking(move || (tracker.catch_up(&owned_session), guard)).await;
                        match caught_up {
                            Ok((Freshness::Current, guard)) => return Ok((session, guard)),
                            // The phase stays the same through a reload, so there is no update to wait for.
                            Ok((Freshness::Reloading, _)) => continue,
                            Ok((Freshness::NeedsRestart, _)) | Err(_) => seen.stop.cancel(),
                        }
                    }
                }
            }

            // A run can begin and fail between two looks at the channel.
            has_seen_a_run |= self.lifecycle.borrow().runs != seen.runs;
            // The sender is ours, so this cannot fail.
            let _ = updates.changed().await;
        }
    }

    /// Waits until a run may be started after `failure`, or fails at once if that would take long.
    async fn wait_out_back_off(&self, failure: &Failure) -> Result<(), ServerError> {
        // A changed project file may be the cure for a failure, so it ends the back-off.
        let may_be_cured = failure.revision.is_some_and(|revision| self.has_project_changed_since(revision));
        let retry_at = if may_be_cured { Instant::now() } else { failure.retry_at };

        let wait = retry_at.saturating_duration_since(Instant::now());
        if wait > SHORT_BACK_OFF {
            // This rounds up, so that a caller who waits as long as it is told is not too early.
            let seconds = wait.as_secs() + 1;
            return Err(ServerError::Failed(format!("{} (it will be tried again in {seconds} s)", failure.cause)));
        }
        sleep_until(retry_at).await;
        Ok(())
    }

    fn has_project_changed_since(&self, revision: Revision) -> bool {
        let (_, changes) = self.launch.index.changes_since(revision);
        changes.iter().any(|change| self.launch.restarts_on(&change.path))
    }

    /// Starts a run, unless another caller that saw the same number of runs has done so already.
    fn start(&self, runs_seen: u64, focus: Option<&RelPath>) {
        let stop = self.retired.child_token();
        let has_begun = self.lifecycle.send_if_modified(|lifecycle| lifecycle.try_begin_run(runs_seen, &stop));
        if !has_begun {
            return;
        }

        let launch = self.launch.clone();
        let lifecycle = self.lifecycle.clone();
        let focus = focus.cloned();
        let running = tokio::spawn(async move { run(&launch, &lifecycle, &stop, focus).await });

        // A second task records the end, since a run that panicked would otherwise seem to load for ever.
        let lifecycle = self.lifecycle.clone();
        let name = self.launch.spec().name.clone();
        tokio::spawn(async move {
            let outcome = match running.await {
                Ok(outcome) => outcome,
                Err(error) if error.is_cancelled() => RunOutcome::default(),
                Err(error) => {
                    RunOutcome { failure: Some(format!("supervising it failed: {error}")), ..RunOutcome::default() }
                }
            };
            lifecycle.send_modify(|lifecycle| lifecycle.end_run(outcome, &name));
        });
    }

    /// The error for a caller whose deadline passed while it waited.
    fn not_ready_error(&self) -> ServerError {
        let fallback = if self.is_ready() { "busy with another call" } else { "starting" };
        ServerError::Loading(self.status().detail.unwrap_or_else(|| fallback.into()))
    }
}
