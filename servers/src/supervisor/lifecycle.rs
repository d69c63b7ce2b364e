//! Records where a server stands between its start, its work and its end.
//!
//! ```text
//! Stopped or Failed -> Preparing -> Running -> Stopped or Failed
//! ```
//!
//! One pass along this line is a *run*. A run that cannot be prepared skips `Running`. The [`Lifecycle`] lives in a
//! `watch` channel. A caller takes the first step, the run's own task takes the others, and every caller waits on the
//! channel for the next one.
//!
//! A caller may start a run only if the number of runs is still the one that it saw. So of several callers that find
//! the server stopped, exactly one starts it.

use std::sync::Arc;
use std::time::Duration;

use symbridge_cache::files::Revision;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::tracker::ChangeTracker;
use crate::session::Session;

/// The wait after the second failure in a row. It doubles with each further one.
const FIRST_BACK_OFF: Duration = Duration::from_millis(500);
const MAX_BACK_OFF: Duration = Duration::from_secs(60);
/// This many doublings are past [`MAX_BACK_OFF`], and still far from an overflow.
const MAX_DOUBLINGS: u32 = 10;

/// The state of one server across its runs.
#[derive(Clone, Default)]
pub(super) struct Lifecycle {
    pub(super) phase: Phase,
    /// How many runs have been started.
    pub(super) runs: u64,
    failures_in_a_row: u32,
    /// Why the last run ended, if it failed.
    pub(super) last_failure: Option<String>,
    /// The [`RunOutcome::is_unusable`] of the last run.
    pub(super) is_unusable: bool,
    /// Cancelling this ends the current run. The run also cancels it itself, as soon as it begins to end.
    pub(super) stop: CancellationToken,
}

#[derive(Clone, Default)]
pub(super) enum Phase {
    /// The server has not been started yet, or we have stopped it.
    #[default]
    Stopped,
    /// A run has begun and has no process yet. The text names the current step.
    Preparing(&'static str),
    /// The process has been started, though it may still be loading.
    Running {
        session: Arc<Session>,
        tracker: Arc<ChangeTracker>,
        process: Option<u32>,
    },
    Failed(Failure),
}

/// How the last run failed, and when the next may start.
#[derive(Clone)]
pub(super) struct Failure {
    pub(super) cause: String,
    pub(super) retry_at: Instant,
    /// The server had finished its first load.
    pub(super) had_loaded: bool,
    /// The state of the files that the run started from, if it got that far. A later change to a project file may have
    /// mended the cause, and so ends the wait.
    pub(super) revision: Option<Revision>,
}

/// How a run ended.
#[derive(Default)]
pub(super) struct RunOutcome {
    /// Why the run failed, or `None` if we stopped it.
    pub(super) failure: Option<String>,
    /// The server had finished its first load.
    pub(super) had_loaded: bool,
    /// The server had answered at least one question.
    pub(super) had_answered: bool,
    /// The built-in server could not be compiled, started or loaded, so another server should be tried.
    pub(super) is_unusable: bool,
    /// The state of the files that the run started from, if it got that far.
    pub(super) revision: Option<Revision>,
}

impl Lifecycle {
    /// Begins a run that `stop` will end, unless another has begun since the caller saw `runs_seen`. Returns whether it
    /// did.
    pub(super) fn try_begin_run(&mut self, runs_seen: u64, stop: &CancellationToken) -> bool {
        if self.runs != runs_seen {
            return false;
        }
        self.phase = Phase::Preparing("starting");
        self.runs += 1;
        self.stop = stop.clone();
        true
    }

    /// Records the end of the current run. `name` is the server's, for the log.
    pub(super) fn end_run(&mut self, outcome: RunOutcome, name: &str) {
        self.last_failure.clone_from(&outcome.failure);
        self.is_unusable = outcome.is_unusable;

        let Some(cause) = outcome.failure else {
            tracing::info!("{name} stopped");
            self.phase = Phase::Stopped;
            self.failures_in_a_row = 0;
            return;
        };
        tracing::warn!("{name} failed: {cause}");

        // A run that has answered did work, so its failure is the first of a new series.
        self.failures_in_a_row = if outcome.had_answered { 1 } else { self.failures_in_a_row.saturating_add(1) };
        self.phase = Phase::Failed(Failure {
            cause,
            retry_at: Instant::now() + back_off(self.failures_in_a_row),
            had_loaded: outcome.had_loaded,
            revision: outcome.revision,
        });
    }
}

/// How long to wait before the next start. After a first failure there is no wait.
fn back_off(failures_in_a_row: u32) -> Duration {
    if failures_in_a_row < 2 {
        return Duration::ZERO;
    }
    let doublings = (failures_in_a_row - 2).min(MAX_DOUBLINGS);
    (FIRST_BACK_OFF * 2u32.pow(doublings)).min(MAX_BACK_OFF)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_back_off_doubles_from_the_second_failure_up_to_its_limit() {
        let milliseconds = [1, 2, 3, 4, 9, u32::MAX].map(|failures| back_off(failures).as_millis());
        assert_eq!(milliseconds, [0, 500, 1000, 2000, 60_000, 60_000]);
    }

    #[test]
    fn of_two_callers_that_saw_the_same_state_only_one_starts_a_run() {
        let mut lifecycle = Lifecycle::default();
        let seen = lifecycle.runs;
        assert!(lifecycle.try_begin_run(seen, &CancellationToken::new()));
        assert!(!lifecycle.try_begin_run(seen, &CancellationToken::new()));
    }
}
