//! Describes a server's state for people.

use super::lifecycle::{Lifecycle, Phase};
use crate::dialect;
use crate::launch::Launch;
use crate::load::LoadState;
use crate::process::resident_bytes;

/// A server's state in one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    NotStarted,
    Loading,
    Ready,
    /// It has loaded, with warnings.
    Partial,
    Failed,
}

/// A snapshot of what a server is doing.
#[derive(Clone, Debug, Default)]
pub struct Status {
    pub state: State,
    /// What it is doing, or why it failed.
    pub detail: Option<String>,
    /// How many projects have loaded and how many are expected, for servers that say.
    pub projects: Option<(usize, usize)>,
    pub warnings: Vec<String>,
    /// The id of its process.
    pub process: Option<u32>,
    /// The memory of that process and its descendants.
    pub resident_bytes: Option<u64>,
    pub restarts: u64,
}

impl Status {
    pub(super) fn of(lifecycle: Lifecycle, launch: &Launch) -> Self {
        let mut status = match lifecycle.phase {
            Phase::Stopped => Self::default(),
            Phase::Preparing(step) => Self { state: State::Loading, detail: Some(step.into()), ..Self::default() },
            Phase::Failed(failure) => Self { state: State::Failed, detail: Some(failure.cause), ..Self::default() },
            Phase::Running { session, process, .. } => {
                let load = session.load.borrow().clone();
                Self::of_running(load, process, launch)
            }
        };
        status.restarts = lifecycle.runs.saturating_sub(1);
        status
    }

    fn of_running(load: LoadState, process: Option<u32>, launch: &Launch) -> Self {
        let mut status = Self { process, resident_bytes: process.and_then(resident_bytes), ..Self::default() };
        if !load.is_done_with_all_projects() {
            status.state = State::Loading;
            status.detail = Some(load.activity.unwrap_or_else(|| "loading the project".into()));
        } else if load.warnings.is_empty() {
            status.state = State::Ready;
        } else {
            status.state = State::Partial;
        }

        // Some servers never name the projects that they load, so "0 of 5" could be false. Zero is shown only for a
        // server that does name them, and whose warnings show that something went wrong.
        let loaded = load.projects.len();
        let expected = launch.dotnet.projects.len();
        let is_zero_credible = status.state == State::Partial && dialect::names_loaded_projects(launch.dialect());
        if expected > 0 && (loaded > 0 || is_zero_credible) {
            status.projects = Some((loaded, expected));
        }

        status.warnings = load.warnings;
        status
    }
}
