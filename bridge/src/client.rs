//! One connected client: which project it works in, which tools it may call and which folders it may open.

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

use crate::link::{Identity, Launcher, Links};
use crate::tool_set::ToolSet;

/// How many of its own changes a client can name by id from any project.
const REMEMBERED_CHANGES: usize = 1000;

/// What a client is made from. Over HTTP, each session gets a client of its own from one profile.
#[derive(Clone)]
pub(crate) struct Profile {
    pub(crate) app: Arc<App>,
    pub(crate) tools: ToolSet,
    pub(crate) policy: Policy,
    pub(crate) client_env: Arc<ClientEnv>,
    /// What relative paths start from while there is no project.
    pub(crate) working_folder: PathBuf,
    /// The project to begin in, if there is one.
    pub(crate) root: Option<PathBuf>,
    /// How `root` came to be known, such as from `--project` or from the working folder.
    pub(crate) origin: Origin,
    /// What finds or starts a project's host. Without one, calls run in this process.
    pub(crate) launcher: Option<Arc<Launcher>>,
}

/// One agent's connection, or one call from the shell. A host has one of these too, for each client that is linked.
pub(crate) struct Client {
    pub(crate) app: Arc<App>,
    pub(crate) tools: ToolSet,
    pub(crate) policy: Policy,
    pub(crate) client_env: Arc<ClientEnv>,
    pub(crate) links: Links,
    working_folder: PathBuf,
    active_root: Mutex<Option<PathBuf>>,
    /// Whether the agent has chosen the active project. From then on, MCP roots do not change it.
    has_agent_chosen: AtomicBool,
    folder_access: Mutex<FolderAccess>,
    /// Every root that has been active. The agent can name these by their folders' names, even if they are not registered.
    visited: Mutex<BTreeSet<PathBuf>>,
    /// The projects that it has worked on in this process. Holding them keeps their servers alive.
    open_projects: Mutex<HashMap<PathBuf, Arc<Project>>>,
    /// The changes that it has made or previewed, newest first.
    changes: Mutex<VecDeque<OwnChange>>,
}

/// A change that a client has made or previewed, and the project that keeps it.
#[derive(Clone)]
pub(crate) struct OwnChange {
    pub(crate) id: String,
    pub(crate) root: PathBuf,
}

impl Client {
    pub(crate) fn new(profile: Profile) -> Arc<Self> {
        let Profile { app, tools, policy, client_env, working_folder, root, origin, launcher } = profile;
        let identity =
            Identity { machine: app.machine.clone(), tools: tools.clone(), policy, client_env: client_env.clone() };
        Arc::new(Self {
            app,
            tools,
            policy,
            client_env,
            links: Links::new(launcher, identity),
            folder_access: Mutex::new(FolderAccess::new(origin, root.clone(), &working_folder)),
            working_folder,
            has_agent_chosen: AtomicBool::new(false),
            visited: Mutex::new(BTreeSet::from_iter(root.clone())),
            active_root: Mutex::new(root),
            open_projects: Mutex::default(),
            changes: Mutex::default(),
        })
    }

    pub(crate) fn active_root(&self) -> Option<PathBuf> {
        self.active_root.lock().clone()
    }

    /// Opens the project in this process, and recovers from a write that a crash has interrupted there. If the client or the
    /// project is read-only, that write is only reported.
    pub(crate) fn workspace_at(&self, root: &Path) -> Result<Arc<Workspace>> {
        let mut open_projects = self.open_projects.lock();
        let project = open_projects.entry(root.to_owned()).or_insert_with(|| self.app.project(root)).clone();
        drop(open_projects);

        let workspace = project.workspace()?;
        edit::recover(&workspace, self.policy.is_read_only || workspace.settings().is_read_only);
        Ok(workspace)
    }

    /// Remembers which project keeps the change `id`, so that `apply_change` finds it while another project is active.
    pub(crate) fn note_change(&self, id: &str, root: &Path) {
        let mut changes = self.changes.lock();
        changes.truncate(REMEMBERED_CHANGES);
        changes.push_front(OwnChange { id: id.to_owned(), root: root.to_owned() });
    }

    pub(crate) fn change(&self, id: &str) -> Option<OwnChange> {
        self.changes.lock().iter().find(|change| change.id == id).cloned()
    }

    pub(crate) fn last_change(&self) -> Option<OwnChange> {
        self.changes.lock().front().cloned()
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

        let mut visited = self.visited();
        visited.retain(|root| root.file_name().is_some_and(|name| name == project));
        if visited.len() > 1 {
            return Err(Code::Ambiguous.error(format!("several projects are called {project}. Give the absolute path")));
        }
        if let Some(root) = visited.first() {
            return project_root(root);
        }

        let base = self.active_root().unwrap_or_else(|| self.working_folder.clone());
        project_root(&folders.expand(project, &base))
    }

    /// Whether the agent may open `root` without the user being asked.
    pub(crate) fn permission_for(&self, root: &Path) -> Result<Permission> {
        self.folder_access.lock().permission_for(root, &self.app.machine.folders)
    }

    /// Records that the user has agreed that the agent may open `root`, for as long as this connection lasts.
    pub(crate) fn grant(&self, root: &Path) {
        self.folder_access.lock().grant(root);
    }

    /// Takes in the client's MCP roots, which may show that the user works in another project than the active one.
    pub(crate) fn set_roots(&self, roots: Vec<PathBuf>) {
        let meant = self.folder_access.lock().set_roots(roots, self.app.machine.folders.user_home.as_deref());
        if let Some(root) = meant
            && !self.has_agent_chosen.load(Ordering::Relaxed)
        {
            self.switch_to(&root);
        }
    }

    /// Switches to the project that the agent has chosen.
    pub(crate) fn activate(&self, root: &Path) {
        self.has_agent_chosen.store(true, Ordering::Relaxed);
        self.switch_to(root);
    }

    /// Makes `root` the active project, and lets go of every other.
    fn switch_to(&self, root: &Path) {
        *self.active_root.lock() = Some(root.to_owned());
        self.visited.lock().insert(root.to_owned());
        self.open_projects.lock().retain(|open_root, _| open_root == root);
        self.links.keep_only(root);
    }
}
