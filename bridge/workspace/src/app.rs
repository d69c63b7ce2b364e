//! What all clients of one process share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use symbridge_base::error::Result;
use symbridge_base::settings::ProjectSettings;

use crate::machine::Machine;
use crate::roots::project_root;
use crate::workspace::Workspace;

/// Clients expect us to be gone soon after they hang up; servers that take longer are killed.
const EXIT_PATIENCE: Duration = Duration::from_millis(600);

pub struct App {
    pub machine: Arc<Machine>,
    projects: Mutex<HashMap<PathBuf, Weak<Project>>>,
    builds: Mutex<HashMap<PathBuf, Arc<tokio::sync::Mutex<()>>>>,
}

/// Keeps a root's index and servers alive for as long as anyone holds it.
pub struct Project {
    machine: Arc<Machine>,
    pub root: PathBuf,
    current: Mutex<Option<Arc<Workspace>>>,
}

impl App {
    pub fn new(machine: Machine) -> Arc<Self> {
        Arc::new(Self { machine: Arc::new(machine), projects: Mutex::default(), builds: Mutex::default() })
    }

    pub fn build_lock(&self, root: &Path) -> Arc<tokio::sync::Mutex<()>> {
        self.builds.lock().entry(root.to_owned()).or_default().clone()
    }

    /// `root` must be canonical. Nothing is read yet.
    pub fn project(&self, root: &Path) -> Arc<Project> {
        let mut projects = self.projects.lock();
        projects.get(root).and_then(Weak::upgrade).unwrap_or_else(|| {
            let project = Project { machine: self.machine.clone(), root: root.to_owned(), current: Mutex::default() };
            let project = Arc::new(project);
            projects.insert(root.to_owned(), Arc::downgrade(&project));
            project
        })
    }

    pub async fn shut_down(&self) {
        let workspaces: Vec<_> = self.projects.lock().values().filter_map(|it| it.upgrade()?.opened()).collect();
        workspaces.iter().for_each(|workspace| workspace.index.stop_background());
        let store = self.machine.store.clone();
        let flushed = tokio::time::timeout(EXIT_PATIENCE, tokio::task::spawn_blocking(move || store.flush()));
        let stopped = futures::future::join_all(workspaces.iter().map(|it| it.supervisor.shut_down(EXIT_PATIENCE)));
        // What was not written is found again next time.
        let _ = tokio::join!(flushed, stopped);
    }
}

impl Project {
    /// With its settings as they are now. Some changes to them take a new workspace.
    pub fn workspace(&self) -> Result<Arc<Workspace>> {
        project_root(&self.root)?;
        let mut current = self.current.lock();
        let settings = ProjectSettings::load(&self.root, current.as_ref().map(|workspace| workspace.settings()))?;
        let fitting = current.clone().filter(|workspace| workspace.adopt(&settings));
        let workspace = fitting.unwrap_or_else(|| Workspace::open(self.machine.clone(), &self.root, settings).into());
        Ok(current.insert(workspace).clone())
    }

    pub fn opened(&self) -> Option<Arc<Workspace>> {
        self.current.lock().clone()
    }
}
