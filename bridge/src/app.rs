//! What all clients of one process share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use symbridge_cache::store::Store;
use symbridge_servers::{Environment, Installer};

use crate::error::Result;
use crate::settings::{Folders, ProjectSettings, Tuning};
use crate::workspace::Workspace;

/// Clients expect us to be gone soon after they hang up; servers that take longer are killed.
const EXIT_PATIENCE: Duration = Duration::from_millis(600);

/// Everything that was read from the process's surroundings, which only `cli` may look at.
pub(crate) struct Machine {
    pub(crate) folders: Folders,
    pub(crate) tuning: Tuning,
    pub(crate) environment: Arc<Environment>,
    pub(crate) installer: Installer,
    pub(crate) store: Arc<Store>,
    /// Whether the process outlives one call, so that watching and indexing ahead pay off.
    pub(crate) is_long_lived: bool,
    /// The projects whose settings may name programs to run: those that the user named.
    pub(crate) trusted_roots: Vec<PathBuf>,
}

pub(crate) struct App {
    pub(crate) machine: Arc<Machine>,
    /// A workspace lives as long as a client uses it.
    workspaces: Mutex<HashMap<PathBuf, Weak<Workspace>>>,
}

impl App {
    pub(crate) fn new(machine: Machine) -> Arc<Self> {
        Arc::new(Self { machine: Arc::new(machine), workspaces: Mutex::default() })
    }

    /// The workspace of the canonical `root`, with its settings as they are now.
    pub(crate) fn workspace(&self, root: &Path) -> Result<Arc<Workspace>> {
        let mut workspaces = self.workspaces.lock();
        let open = workspaces.get(root).and_then(Weak::upgrade);
        let settings = ProjectSettings::load(root, open.as_ref().map(|workspace| workspace.settings()))?;
        if let Some(workspace) = open.filter(|workspace| workspace.adopt(&settings)) {
            return Ok(workspace);
        }
        let workspace = Arc::new(Workspace::open(self.machine.clone(), root, settings));
        workspaces.insert(root.to_owned(), Arc::downgrade(&workspace));
        Ok(workspace)
    }

    /// The roots of the projects that have been opened.
    pub(crate) fn known_roots(&self) -> Vec<PathBuf> {
        self.workspaces.lock().keys().cloned().collect()
    }

    pub(crate) async fn shut_down(&self) {
        let workspaces: Vec<_> = self.workspaces.lock().values().filter_map(Weak::upgrade).collect();
        workspaces.iter().for_each(|workspace| workspace.index.stop_background());
        let store = self.machine.store.clone();
        let flushed = tokio::time::timeout(EXIT_PATIENCE, tokio::task::spawn_blocking(move || store.flush()));
        let stopped = futures::future::join_all(workspaces.iter().map(|it| it.supervisor.shut_down(EXIT_PATIENCE)));
        // What was not written is found again next time.
        let _ = tokio::join!(flushed, stopped);
    }
}
