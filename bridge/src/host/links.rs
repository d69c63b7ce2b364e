//! One client's connections to hosts, and carrying on when one ends or cannot be had.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use symbridge_base::error::{Code, Result};
use symbridge_base::progress::Progress;
use symbridge_workspace::roots::project_root;

use super::{Launcher, Link};
use crate::client::Client;
use crate::tools::{Descriptor, Job, Report};

/// A third host that dies under one job has most likely died of it.
const MAX_ATTEMPTS: usize = 3;
/// A host keeps each job's deadline itself. One that is this much later has hung.
const LATENESS: Duration = Duration::from_secs(3);

pub(crate) struct Links {
    launcher: Option<Arc<Launcher>>,
    by_root: Mutex<HashMap<PathBuf, Arc<tokio::sync::Mutex<State>>>>,
}

#[derive(Default)]
enum State {
    #[default]
    Unconnected,
    Linked(Arc<Link>),
    /// For good, since the servers that this process starts would be lost otherwise.
    Standalone(String),
}

impl Links {
    pub(crate) fn new(launcher: Option<Arc<Launcher>>) -> Self {
        Self { launcher, by_root: Mutex::default() }
    }

    /// `None` means that the job has to run in this process.
    pub(crate) async fn call(
        &self,
        client: &Client,
        root: &Path,
        tool: &Descriptor,
        job: &Job,
        progress: &Progress,
    ) -> Result<Option<Report>> {
        let limit = job.time_limit(tool, &client.client_env.options) + LATENESS;
        let next = if tool.writes() {
            "It may have been done in part. Do not repeat it yet: the next answer says if it left an edit half written"
        } else {
            "Ask again"
        };
        for _ in 0..MAX_ATTEMPTS {
            let Some(link) = self.link(client, root).await else { return Ok(None) };
            match tokio::time::timeout(limit, link.run(job, progress)).await {
                Ok(Ok(report)) => return Ok(Some(report)),
                Ok(Err(lost)) if lost.may_have_changed_something => break,
                Ok(Err(_)) => {}
                Err(_) => {
                    link.abandon();
                    return Err(Code::Timeout.error(format!("the host (pid {}) does not answer. {next}", link.pid)));
                }
            }
        }
        Err(Code::Unavailable.error(format!("the host ended during {}. {next}", tool.name)))
    }

    pub(crate) async fn link(&self, client: &Client, root: &Path) -> Option<Arc<Link>> {
        let launcher = self.launcher.as_ref()?;
        let state = self.by_root.lock().entry(root.to_owned()).or_default().clone();
        let mut state = state.lock().await;
        match &*state {
            State::Linked(link) if link.is_open() => return Some(link.clone()),
            State::Standalone(_) => return None,
            _ => {}
        }
        // No host is needed to say that the folder is gone, and it may come back.
        project_root(root).ok()?;
        match launcher.connect(client, root).await.map(Arc::new) {
            Ok(link) => {
                *state = State::Linked(link.clone());
                Some(link)
            }
            Err(error) => {
                tracing::warn!("running standalone, because the shared host cannot be used: {error}");
                *state = State::Standalone(error.to_string());
                None
            }
        }
    }

    /// Where the calls for `root` run.
    pub(crate) async fn describe(&self, client: &Client, root: &Path) -> String {
        if let Some(link) = self.link(client, root).await {
            return format!("in the shared host, pid {}", link.pid);
        }
        let state = self.by_root.lock().get(root).cloned().unwrap_or_default();
        match &*state.lock().await {
            State::Standalone(why) => format!("standalone, because the shared host cannot be used: {why}"),
            _ => "standalone".into(),
        }
    }

    pub(crate) fn keep_only(&self, root: &Path) {
        self.by_root.lock().retain(|linked, _| linked == root);
    }
}
