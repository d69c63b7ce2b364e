//! One language's server across its runs.

use std::sync::Arc;
use std::time::Duration;

use symbridge_cache::files::Revision;
use symbridge_cache::text::RelPath;
use tokio::sync::{OwnedRwLockReadGuard, RwLock, watch};
use tokio::time::{Instant, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;

use super::run::{Ending, run};
use crate::catalog::Dialect;
use crate::dialect::{Follower, Standing};
use crate::process::resident_bytes;
use crate::session::Load;
use crate::{Launch, ServerError, Session, Trial};

/// The wait after the second failure in a row. It doubles with each further one.
const FIRST_BACK_OFF: Duration = Duration::from_millis(500);
const MAX_BACK_OFF: Duration = Duration::from_secs(60);
/// A call sits out a back-off only if it is this short; otherwise it gets the failure at once.
const SHORT_BACK_OFF: Duration = Duration::from_secs(2);

pub struct Server {
    launch: Arc<Launch>,
    life: watch::Sender<Life>,
    retired: CancellationToken,
    /// Questions share it. A trial has it alone, so that no question is answered for trial text.
    turn: Arc<RwLock<()>>,
}

/// A session that holds the text on disk for as long as this lives.
pub struct Lease {
    session: Arc<Session>,
    _turn: OwnedRwLockReadGuard<()>,
}

impl std::ops::Deref for Lease {
    type Target = Arc<Session>;

    fn deref(&self) -> &Self::Target {
        &self.session
    }
}

#[derive(Clone, Default)]
pub(super) struct Life {
    pub(super) phase: Phase,
    runs: u64,
    failures_in_a_row: u32,
    /// Why the last run ended, if it failed.
    last_failure: Option<String>,
    is_unusable: bool,
    /// Ends the current run.
    stop: CancellationToken,
}

#[derive(Clone, Default)]
pub(super) enum Phase {
    #[default]
    Stopped,
    Preparing(&'static str),
    Running {
        session: Arc<Session>,
        follower: Arc<Follower>,
        process: Option<u32>,
    },
    Failed {
        cause: String,
        retry_at: Instant,
        had_loaded: bool,
        revision: Option<Revision>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    NotStarted,
    Loading,
    Ready,
    /// Loaded, with warnings.
    Partial,
    Failed,
}

#[derive(Clone, Debug, Default)]
pub struct Status {
    pub state: State,
    /// What it is doing, or why it failed.
    pub detail: Option<String>,
    /// Loaded and expected, for servers that say.
    pub projects: Option<(usize, usize)>,
    pub warnings: Vec<String>,
    pub process: Option<u32>,
    pub resident_bytes: Option<u64>,
    pub restarts: u64,
}

impl Server {
    pub(super) fn new(launch: Launch) -> Self {
        Self {
            launch: Arc::new(launch),
            life: watch::Sender::default(),
            retired: CancellationToken::new(),
            turn: Arc::default(),
        }
    }

    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    /// A session that has loaded and has been told of every change that the index has seen.
    /// Past `deadline` the answer is [`ServerError::Loading`], and the load goes on.
    pub async fn ready(&self, deadline: Instant) -> Result<Lease, ServerError> {
        self.ready_for(None, deadline).await
    }

    /// As [`Server::ready`], for a question about a symbol of `file`. Projects that have no bearing on that may still
    /// be loading.
    pub async fn ready_for(&self, file: Option<&RelPath>, deadline: Instant) -> Result<Lease, ServerError> {
        timeout_at(deadline, self.lease(file)).await.unwrap_or_else(|_| Err(self.not_yet()))
    }

    /// As [`Server::ready`], but waits as long as the load may take.
    pub async fn ready_when_loaded(&self) -> Result<Lease, ServerError> {
        self.lease(None).await
    }

    async fn lease(&self, file: Option<&RelPath>) -> Result<Lease, ServerError> {
        let (session, turn) = self.current_session(file, || self.turn.clone().read_owned()).await?;
        Ok(Lease { session, _turn: turn })
    }

    /// As [`Server::ready`], for one caller alone.
    pub async fn trial(&self, deadline: Instant) -> Result<Trial, ServerError> {
        let alone = timeout_at(deadline, self.current_session(None, || self.turn.clone().write_owned()));
        alone.await.map_err(|_| self.not_yet())?.map(|(session, turn)| Trial::new(session, turn))
    }

    pub fn is_running(&self) -> bool {
        matches!(self.life.borrow().phase, Phase::Preparing(_) | Phase::Running { .. })
    }

    pub fn is_ready(&self) -> bool {
        let has_loaded = |load: &Load| load.is_done() && !load.has_more_projects;
        matches!(&self.life.borrow().phase, Phase::Running { session, .. } if has_loaded(&session.load.borrow()))
    }

    /// As [`Server::is_ready`], but also while it takes in a change after its first load.
    pub fn is_warm(&self) -> bool {
        self.is_ready()
            || matches!(&self.life.borrow().phase, Phase::Running { session, .. } if session.activity().has_answered)
    }

    fn not_yet(&self) -> ServerError {
        let otherwise = if self.is_ready() { "busy with another call" } else { "starting" };
        ServerError::Loading(self.status().detail.unwrap_or_else(|| otherwise.into()))
    }

    pub fn status(&self) -> Status {
        let Life { phase, runs, .. } = self.life.borrow().clone();
        let status = Status { restarts: runs.saturating_sub(1), ..Status::default() };
        match phase {
            Phase::Stopped => status,
            Phase::Preparing(step) => Status { state: State::Loading, detail: Some(step.into()), ..status },
            Phase::Failed { cause, .. } => Status { state: State::Failed, detail: Some(cause), ..status },
            Phase::Running { session, process, .. } => {
                let load = session.load.borrow().clone();
                let expected = self.launch.dotnet.projects.len();
                let (state, detail) = match (load.is_done() && !load.has_more_projects, load.warnings.is_empty()) {
                    (false, _) => (State::Loading, Some(load.activity.unwrap_or_else(|| "loading the project".into()))),
                    (true, true) => (State::Ready, None),
                    (true, false) => (State::Partial, None),
                };
                // Some servers never name what they load, so a count of none needs a warning to back it.
                let is_counted = !load.projects.is_empty() || state == State::Partial && self.counts_projects();
                let projects = (expected > 0 && is_counted).then_some((load.projects.len(), expected));
                let resident_bytes = process.and_then(resident_bytes);
                Status { state, detail, projects, warnings: load.warnings, process, resident_bytes, ..status }
            }
        }
    }

    fn counts_projects(&self) -> bool {
        matches!(self.launch.installed.spec.dialect, Dialect::BuiltIn | Dialect::Roslyn | Dialect::Omnisharp)
    }

    /// Why the last run that has ended did so, unless we stopped it.
    pub fn last_failure(&self) -> Option<String> {
        self.life.borrow().last_failure.clone()
    }

    /// Why the built-in server could not be compiled or started, if another server may still work.
    pub fn why_unusable(&self) -> Option<String> {
        let life = self.life.borrow();
        if life.is_unusable { life.last_failure.clone() } else { None }
    }

    pub(super) fn retire(&self) {
        self.retired.cancel();
    }

    /// Waits until it has no process.
    pub async fn ended(&self) {
        let mut life = self.life.subscribe();
        let _ = life.wait_for(|life| matches!(life.phase, Phase::Stopped | Phase::Failed { .. })).await;
    }

    async fn current_session<T: Send + 'static, F: Future<Output = T>>(
        &self,
        file: Option<&RelPath>,
        take_turn: impl Fn() -> F,
    ) -> Result<(Arc<Session>, T), ServerError> {
        let mut lives = self.life.subscribe();
        let mut has_seen_start = false;
        loop {
            let life = lives.borrow_and_update().clone();
            if self.retired.is_cancelled() {
                return Err(ServerError::Stopped);
            }
            match life.phase {
                Phase::Stopped => self.start(life.runs, file),
                Phase::Preparing(_) => has_seen_start = true,
                Phase::Failed { cause, retry_at, had_loaded, revision } => {
                    let retry_at = if self.has_project_changed(revision) { Instant::now() } else { retry_at };
                    let wait = retry_at.saturating_duration_since(Instant::now());
                    if has_seen_start && !had_loaded {
                        return Err(ServerError::Failed(cause));
                    } else if wait > SHORT_BACK_OFF {
                        let seconds = wait.as_secs() + 1;
                        return Err(ServerError::Failed(format!("{cause} (it will be tried again in {seconds} s)")));
                    }
                    sleep_until(retry_at).await;
                    self.start(life.runs, file);
                }
                Phase::Running { session, follower, .. } => {
                    has_seen_start = true;
                    if !life.stop.is_cancelled() && session.loaded_for(file).await.is_ok() {
                        session.touch();
                        let (turn, catching_up) = (take_turn().await, session.clone());
                        match tokio::task::spawn_blocking(move || (follower.catch_up(&catching_up), turn)).await {
                            Ok((Standing::Current, turn)) => return Ok((session, turn)),
                            Ok((Standing::Reloading, _)) => continue,
                            Ok((Standing::NeedsRestart, _)) | Err(_) => life.stop.cancel(),
                        }
                    }
                }
            }
            has_seen_start |= self.life.borrow().runs != life.runs;
            // The sender is ours, so this cannot fail.
            let _ = lives.changed().await;
        }
    }

    /// A changed project file may be the cure for a failure, so it ends the back-off.
    fn has_project_changed(&self, since: Option<Revision>) -> bool {
        let changes = since.map(|since| self.launch.index.changes_since(since).1).unwrap_or_default();
        changes.iter().any(|change| self.launch.language.restarts_on(change.path.file_name()))
    }

    /// Starts a run, unless a caller that saw the same `runs` has done so already.
    fn start(&self, runs: u64, focus: Option<&RelPath>) {
        let stop = self.retired.child_token();
        let is_ours = self.life.send_if_modified(|life| {
            let is_ours = life.runs == runs;
            if is_ours {
                (life.phase, life.runs, life.stop) = (Phase::Preparing("starting"), runs + 1, stop.clone());
            }
            is_ours
        });
        if is_ours {
            let (launch, life) = (self.launch.clone(), self.life.clone());
            let focus = focus.cloned();
            let running = tokio::spawn(async move { run(&launch, &life, &stop, focus).await });
            let (life, name) = (self.life.clone(), self.launch.installed.spec.name.clone());
            tokio::spawn(async move {
                // Without an ending, a run that panicked would seem to load for ever.
                let panicked =
                    |error| Ending { failure: Some(format!("supervising it failed: {error}")), ..Ending::default() };
                let ending = match running.await {
                    Err(error) if error.is_cancelled() => Ending::default(),
                    ending => ending.unwrap_or_else(panicked),
                };
                life.send_modify(|life| life.end(ending, &name));
            });
        }
    }
}

impl Life {
    fn end(&mut self, ending: Ending, name: &str) {
        self.last_failure.clone_from(&ending.failure);
        self.is_unusable = ending.is_unusable;
        let Ending { had_loaded, revision, .. } = ending;
        let Some(cause) = ending.failure else {
            tracing::info!("{name} stopped");
            (self.phase, self.failures_in_a_row) = (Phase::Stopped, 0);
            return;
        };
        tracing::warn!("{name} failed: {cause}");
        self.failures_in_a_row = if ending.had_answered { 1 } else { self.failures_in_a_row.saturating_add(1) };
        let back_off = match self.failures_in_a_row.checked_sub(2) {
            None => Duration::ZERO,
            Some(doublings) => (FIRST_BACK_OFF * (1 << doublings.min(10))).min(MAX_BACK_OFF),
        };
        self.phase = Phase::Failed { cause, retry_at: Instant::now() + back_off, had_loaded, revision };
    }
}
