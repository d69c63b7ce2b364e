//! This module holds the projects that are open in one process, so that all its clients share them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::future::join_all;
use parking_lot::Mutex;
use symbridge_base::error::Result;
use symbridge_base::settings::ProjectSettings;

use crate::machine::Machine;
use crate::roots::project_root;
use crate::workspace::Workspace;

/// Clients expect us to be gone soon after they hang up, so servers that take longer than this are killed.
const EXIT_TIMEOUT: Duration = Duration::from_millis(600);

/// What all clients of one process share.
pub struct App {
    pub machine: Arc<Machine>,
    /// The projects by their roots. The entries are weak, so that a project closes when its last holder drops it.
    projects: Mutex<HashMap<PathBuf, Weak<Project>>>,
    build_locks: Mutex<HashMap<PathBuf, Arc<tokio::sync::Mutex<()>>>>,
}

/// Keeps a root's workspace, with its index and servers, alive for as long as anyone holds it.
pub struct Project {
    machine: Arc<Machine>,
    pub root: PathBuf,
    /// Held while the settings are read and a workspace is opened, so that racing calls get the same one. Opening
    /// reads no source, and nothing under this lock waits for a refresh.
    current: Mutex<Option<Arc<Workspace>>>,
}

impl App {
    pub fn new(machine: Machine) -> Arc<Self> {
        Arc::new(Self { machine: Arc::new(machine), projects: Mutex::default(), build_locks: Mutex::default() })
    }

    /// Returns the project at the canonical `root`. Nothing is read yet.
    pub fn project(&self, root: &Path) -> Arc<Project> {
        let mut projects = self.projects.lock();
        if let Some(project) = projects.get(root).and_then(Weak::upgrade) {
            return project;
        }
        let project =
            Arc::new(Project { machine: self.machine.clone(), root: root.to_owned(), current: Mutex::default() });
        projects.insert(root.to_owned(), Arc::downgrade(&project));
        project
    }

    /// Returns the lock by which the builds and test runs in `root` take turns.
    pub fn build_lock(&self, root: &Path) -> Arc<tokio::sync::Mutex<()>> {
        self.build_locks.lock().entry(root.to_owned()).or_default().clone()
    }

    /// Stops all indexing and all servers, and writes out the store.
    pub async fn shut_down(&self) {
        let projects: Vec<Arc<Project>> = self.projects.lock().values().filter_map(Weak::upgrade).collect();
        let workspaces: Vec<Arc<Workspace>> = projects.iter().filter_map(|project| project.opened()).collect();
        for workspace in &workspaces {
            workspace.index.stop_background();
        }

        let store = self.machine.store.clone();
        let flushed = tokio::time::timeout(EXIT_TIMEOUT, tokio::task::spawn_blocking(move || store.flush()));
        let stopped = join_all(workspaces.iter().map(|workspace| workspace.supervisor.shut_down(EXIT_TIMEOUT)));
        // A timeout is harmless: what the store has not saved is indexed again by the next process.
        let _ = tokio::join!(flushed, stopped);
    }
}

impl Project {
    /// Returns the workspace, with the settings as they are on disk.
    ///
    /// If the open workspace cannot switch to those settings, as when `ignored_paths` has changed, a new one replaces
    /// it.
    pub fn workspace(&self) -> Result<Arc<Workspace>> {
        // The folder may have been deleted since the last call.
        project_root(&self.root)?;
        let mut current = self.current.lock();
        let settings = ProjectSettings::load(&self.root, current.as_ref().map(|workspace| workspace.settings()))?;
        if let Some(workspace) = current.as_ref()
            && workspace.adopt(&settings)
        {
            return Ok(workspace.clone());
        }

        let workspace = Arc::new(Workspace::open(self.machine.clone(), &self.root, settings));
        let outdated = current.replace(workspace.clone());
        // Freeing a large index takes a while, which no other call should wait for.
        drop(current);
        drop(outdated);
        Ok(workspace)
    }

    /// Returns the workspace if there is one, without opening it or reading its settings again.
    pub fn opened(&self) -> Option<Arc<Workspace>> {
        self.current.lock().clone()
    }
}
