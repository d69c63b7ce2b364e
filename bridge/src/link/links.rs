//! One client's connections to hosts, and how it carries on when a host ends or cannot be started.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::progress::Progress;
use symbridge_workspace::roots::project_root;

use super::connection::{Identity, Link};
use super::launcher::Launcher;
use crate::job::{Job, Report};

/// How many hosts a job is sent to. If this many die while they run it, the job is most likely the cause.
const MAX_ATTEMPTS: usize = 3;
/// A host keeps each job's deadline itself. One that is this much later has hung.
const GRACE_AFTER_DEADLINE: Duration = Duration::from_secs(3);

pub(crate) struct Links {
    /// What finds or starts a host. Without one, every call runs in this process.
    launcher: Option<Arc<Launcher>>,
    identity: Identity,
    /// The inner lock is held while connecting, so that racing calls share one connection.
    by_root: Mutex<HashMap<PathBuf, Arc<tokio::sync::Mutex<State>>>>,
}

#[derive(Default)]
enum State {
    #[default]
    Unconnected,
    Linked(Arc<Link>),
    /// The host could not be used. That is never tried again, because the language servers that this process has
    /// started meanwhile would be lost.
    Standalone {
        cause: String,
    },
}

/// Where the calls for a project run.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Placement {
    Host {
        pid: u32,
    },
    /// In the client's own process. `cause` says why the host cannot be used, unless none was wanted.
    Standalone {
        cause: Option<String>,
    },
}

impl Links {
    pub(crate) fn new(launcher: Option<Arc<Launcher>>, identity: Identity) -> Self {
        Self { launcher, identity, by_root: Mutex::default() }
    }

    /// Runs `job` in the host of `root`. Returns `None` if there is no host, so that it has to run in this process.
    ///
    /// If the host dies, the job is sent to a new one, unless it may already have changed something. The host says when that is so,
    /// before it begins a write. `may_write` says whether the tool writes at all, and only chooses the advice in an error.
    pub(crate) async fn run(
        &self,
        root: &Path,
        job: &Job,
        time_limit: Duration,
        may_write: bool,
        progress: &Progress,
    ) -> Result<Option<Report>> {
        let advice = if may_write {
            "It may have been done in part. Do not repeat it yet: the next answer says if it left an edit half written"
        } else {
            "Ask again"
        };
        for _ in 0..MAX_ATTEMPTS {
            let Some(link) = self.link(root).await else { return Ok(None) };
            match tokio::time::timeout(time_limit + GRACE_AFTER_DEADLINE, link.run(job, progress)).await {
                Ok(Ok(report)) => return Ok(Some(report)),
                Ok(Err(disconnected)) if disconnected.may_have_changed_something => break,
                Ok(Err(_)) => continue,
                Err(_elapsed) => {
                    link.abandon();
                    return Err(Code::Timeout.error(format!("the host (pid {}) does not answer. {advice}", link.pid)));
                }
            }
        }
        Err(Code::Unavailable.error(format!("the host ended during {}. {advice}", job.tool)))
    }

    /// The open connection to the host of `root`, which is started if need be.
    pub(crate) async fn link(&self, root: &Path) -> Option<Arc<Link>> {
        let launcher = self.launcher.as_ref()?;
        let state = self.by_root.lock().entry(root.to_owned()).or_default().clone();
        let mut state = state.lock().await;
        match &*state {
            State::Linked(link) if link.is_open() => return Some(link.clone()),
            State::Standalone { .. } => return None,
            State::Linked(_) | State::Unconnected => {}
        }
        // If the folder is gone, the call can say so from this process. The state stays, since the folder may come
        // back.
        if project_root(root).is_err() {
            return None;
        }
        match launcher.connect(&self.identity, root).await {
            Ok(link) => {
                let link = Arc::new(link);
                *state = State::Linked(link.clone());
                Some(link)
            }
            Err(error) => {
                tracing::warn!("running standalone, because the shared host cannot be used: {error}");
                *state = State::Standalone { cause: error.to_string() };
                None
            }
        }
    }

    pub(crate) async fn placement(&self, root: &Path) -> Placement {
        if let Some(link) = self.link(root).await {
            return Placement::Host { pid: link.pid };
        }
        let state = self.by_root.lock().get(root).cloned().unwrap_or_default();
        match &*state.lock().await {
            State::Standalone { cause } => Placement::Standalone { cause: Some(cause.clone()) },
            State::Linked(_) | State::Unconnected => Placement::Standalone { cause: None },
        }
    }

    /// Closes the connections to the hosts of all other projects, so that they can end when they are idle.
    pub(crate) fn keep_only(&self, root: &Path) {
        self.by_root.lock().retain(|linked_root, _| linked_root == root);
    }
}
