//! What all clients of one process share.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use symbridge_cache::files::Freshness;
use symbridge_cache::store::Store;
use symbridge_servers::Installer;

use crate::error::Result;
use crate::settings::{Folders, ProjectSettings, UserSettings};
use crate::workspace::{Workspace, is_same_project, project_root};

/// Clients expect us to be gone soon after they hang up; servers that take longer are killed.
const EXIT_PATIENCE: Duration = Duration::from_millis(600);

/// The user's folders, and what lives in them.
pub(crate) struct Machine {
    pub(crate) folders: Folders,
    pub(crate) installer: Installer,
    pub(crate) store: Arc<Store>,
    pub(crate) freshness: Freshness,
    /// Whether the process outlives one call, so that watching and indexing ahead pay off.
    pub(crate) is_long_lived: bool,
    /// The projects that the user has named on a command line.
    pub(crate) named_roots: Mutex<HashSet<PathBuf>>,
    pub(crate) usage: Usage,
}

/// What this process has done.
pub(crate) struct Usage {
    pub(crate) started: Instant,
    pub(crate) calls_begun: AtomicU64,
    pub(crate) calls_ended: AtomicU64,
}

impl Usage {
    pub(crate) fn new() -> Self {
        Self { started: Instant::now(), calls_begun: 0.into(), calls_ended: 0.into() }
    }

    /// The call has ended when the result is dropped.
    pub(crate) fn count_call(&self) -> impl Drop {
        struct Ending<'a>(&'a AtomicU64);
        impl Drop for Ending<'_> {
            fn drop(&mut self) {
                self.0.fetch_add(1, Ordering::Relaxed);
            }
        }
        self.calls_begun.fetch_add(1, Ordering::Relaxed);
        Ending(&self.calls_ended)
    }
}

impl Machine {
    /// Whether the settings in `root` may name programs to run.
    pub(crate) fn trusts(&self, root: &Path) -> bool {
        let is_registered = |settings: UserSettings| settings.projects.iter().any(|it| is_same_project(&it.root, root));
        self.was_named(root) || UserSettings::load(&self.folders).is_ok_and(is_registered)
    }

    /// Whether the user has named `root`, or the project that it is a worktree of, on a command line.
    pub(crate) fn was_named(&self, root: &Path) -> bool {
        self.named_roots.lock().iter().any(|named| is_same_project(named, root))
    }
}

pub(crate) struct App {
    pub(crate) machine: Arc<Machine>,
    projects: Mutex<HashMap<PathBuf, Weak<Project>>>,
    builds: Mutex<HashMap<PathBuf, Arc<tokio::sync::Mutex<()>>>>,
}

/// Keeps a root's index and servers alive for as long as anyone holds it.
pub(crate) struct Project {
    machine: Arc<Machine>,
    pub(crate) root: PathBuf,
    current: Mutex<Option<Arc<Workspace>>>,
}

impl App {
    pub(crate) fn new(machine: Machine) -> Arc<Self> {
        Arc::new(Self { machine: Arc::new(machine), projects: Mutex::default(), builds: Mutex::default() })
    }

    pub(crate) fn turn_to_build(&self, root: &Path) -> Arc<tokio::sync::Mutex<()>> {
        self.builds.lock().entry(root.to_owned()).or_default().clone()
    }

    /// `root` must be canonical. Nothing is read yet.
    pub(crate) fn project(&self, root: &Path) -> Arc<Project> {
        let mut projects = self.projects.lock();
        projects.get(root).and_then(Weak::upgrade).unwrap_or_else(|| {
            let project = Project { machine: self.machine.clone(), root: root.to_owned(), current: Mutex::default() };
            let project = Arc::new(project);
            projects.insert(root.to_owned(), Arc::downgrade(&project));
            project
        })
    }

    pub(crate) async fn shut_down(&self) {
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
    pub(crate) fn workspace(&self) -> Result<Arc<Workspace>> {
        project_root(&self.root)?;
        let mut current = self.current.lock();
        let settings = ProjectSettings::load(&self.root, current.as_ref().map(|workspace| workspace.settings()))?;
        let fitting = current.clone().filter(|workspace| workspace.adopt(&settings));
        let workspace = fitting.unwrap_or_else(|| Workspace::open(self.machine.clone(), &self.root, settings).into());
        Ok(current.insert(workspace).clone())
    }

    pub(crate) fn opened(&self) -> Option<Arc<Workspace>> {
        self.current.lock().clone()
    }
}
