//! One connection: which project it works in and which tools it may call.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use symbridge_base::error::{Code, Result};
use symbridge_base::policy::Policy;
use symbridge_base::settings::{ClientEnv, UserSettings};
use symbridge_edit as edit;
use symbridge_workspace::Workspace;
use symbridge_workspace::app::{App, Project};
use symbridge_workspace::folder_access::{FolderAccess, Permission};
use symbridge_workspace::roots::{Origin, project_root};

use crate::host::{Launcher, Links};
use crate::tools::ToolSet;

const REMEMBERED_CHANGES: usize = 1000;

/// What a client begins with.
#[derive(Clone)]
pub(crate) struct Profile {
    pub(crate) app: Arc<App>,
    pub(crate) tools: ToolSet,
    pub(crate) policy: Policy,
    pub(crate) client_env: Arc<ClientEnv>,
    /// What relative paths start from while there is no project.
    pub(crate) working_folder: PathBuf,
    pub(crate) root: Option<PathBuf>,
    pub(crate) origin: Origin,
    /// Without one, calls run in this process.
    pub(crate) launcher: Option<Arc<Launcher>>,
}

pub(crate) struct Client {
    pub(crate) app: Arc<App>,
    pub(crate) tools: ToolSet,
    pub(crate) policy: Policy,
    pub(crate) client_env: Arc<ClientEnv>,
    pub(crate) links: Links,
    working_folder: PathBuf,
    active: Mutex<Option<PathBuf>>,
    /// Whether the active project is still the one that it was given, and not one that an agent chose.
    is_at_first: AtomicBool,
    reach: Mutex<FolderAccess>,
    /// Every root that has been active.
    visited: Mutex<BTreeSet<PathBuf>>,
    /// Those that it has worked on in this process, held to keep their servers alive.
    held: Mutex<HashMap<PathBuf, Arc<Project>>>,
    /// The id and root of each change that it has made, newest first.
    changes: Mutex<VecDeque<(String, PathBuf)>>,
}

impl Client {
    pub(crate) fn new(profile: Profile) -> Arc<Self> {
        let Profile { app, tools, policy, client_env, working_folder, root, origin, launcher } = profile;
        Arc::new(Self {
            app,
            tools: if policy.is_read_only { tools.only_harmless() } else { tools },
            policy,
            client_env,
            links: Links::new(launcher),
            reach: Mutex::new(FolderAccess::new(origin, root.clone(), &working_folder)),
            working_folder,
            is_at_first: AtomicBool::new(true),
            visited: Mutex::new(root.iter().cloned().collect()),
            active: Mutex::new(root),
            held: Mutex::default(),
            changes: Mutex::default(),
        })
    }

    pub(crate) fn active_root(&self) -> Option<PathBuf> {
        self.active.lock().clone()
    }

    /// Opens the project in this process, and settles a write that a crash has left there.
    pub(crate) fn workspace_at(&self, root: &Path) -> Result<Arc<Workspace>> {
        let project = self.held.lock().entry(root.to_owned()).or_insert_with(|| self.app.project(root)).clone();
        let workspace = project.workspace()?;
        edit::recover(&workspace, self.policy.is_read_only || workspace.settings().is_read_only);
        Ok(workspace)
    }

    pub(crate) fn note_change(&self, id: &str, root: &Path) {
        let mut changes = self.changes.lock();
        changes.truncate(REMEMBERED_CHANGES);
        changes.push_front((id.to_owned(), root.to_owned()));
    }

    /// The id and root of this client's change `id`, or of its last.
    pub(crate) fn change(&self, id: Option<&str>) -> Option<(String, PathBuf)> {
        self.changes.lock().iter().find(|(own, _)| id.is_none_or(|id| id == own)).cloned()
    }

    pub(crate) fn visited(&self) -> BTreeSet<PathBuf> {
        self.visited.lock().clone()
    }

    /// The root that `project` names: a registered name, the folder name of one opened before, or a path.
    pub(crate) fn find_project(&self, project: &str) -> Result<PathBuf> {
        if project.is_empty() {
            return Err(Code::InvalidArgument
                .error("project is empty. Give the path of the repository's root, or \".\" for the active one"));
        }
        let folders = &self.app.machine.folders;
        let is_name = !project.contains(['/', '\\']) && !matches!(project, "." | ".." | "~");
        if is_name && let Some(registered) = UserSettings::load(folders)?.named(project) {
            return project_root(&registered.root);
        }
        let mut namesakes = self.visited().into_iter().filter(|root| root.file_name().is_some_and(|it| it == project));
        match (namesakes.next(), namesakes.next()) {
            (None, _) => project_root(
                &folders.expand(project, &self.active_root().unwrap_or_else(|| self.working_folder.clone())),
            ),
            (Some(only), None) => project_root(&only),
            _ => Err(Code::Ambiguous.error(format!("several projects are called {project}. Give the absolute path"))),
        }
    }

    pub(crate) fn permission_for(&self, root: &Path) -> Result<Permission> {
        self.reach.lock().permission_for(root, &self.app.machine.folders)
    }

    /// The user has agreed that the agent may open `root`, for as long as this connection lasts.
    pub(crate) fn grant(&self, root: &Path) {
        self.reach.lock().grant(root);
    }

    /// Takes in the client's MCP roots, which may show that its project is another one.
    pub(crate) fn set_roots(&self, roots: Vec<PathBuf>) {
        let meant = self.reach.lock().set_roots(roots, self.app.machine.folders.user_home.as_deref());
        if let Some(root) = meant
            && self.is_at_first.load(Ordering::Relaxed)
        {
            self.switch_to(&root);
        }
    }

    pub(crate) fn activate(&self, root: &Path) {
        self.is_at_first.store(false, Ordering::Relaxed);
        self.switch_to(root);
    }

    /// Lets go of every other project.
    fn switch_to(&self, root: &Path) {
        *self.active.lock() = Some(root.to_owned());
        self.visited.lock().insert(root.to_owned());
        self.held.lock().retain(|held, _| held == root);
        self.links.keep_only(root);
    }
}
