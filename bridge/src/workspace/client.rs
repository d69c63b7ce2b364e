//! One connection: which project it works in and which tools it may call.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::Workspace;
use super::worktrees::project_in_worktree;
use crate::app::App;
use crate::error::{Code, Result};
use crate::tools::ToolSet;

const REMEMBERED_CHANGES: usize = 1000;

pub(crate) struct Client {
    pub(crate) app: Arc<App>,
    pub(crate) tools: ToolSet,
    pub(crate) policy: Policy,
    /// What the client's relative paths start from while it has no project.
    working_folder: PathBuf,
    active: Mutex<Option<Active>>,
    /// The worktrees that its calls have led to, held to keep their servers alive.
    others: Mutex<HashMap<PathBuf, Arc<Workspace>>>,
    /// The id and root of each change that it has made, newest first.
    changes: Mutex<VecDeque<(String, PathBuf)>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Policy {
    pub(crate) is_read_only: bool,
    pub(crate) confirms_writes: bool,
}

struct Active {
    root: PathBuf,
    /// Held to keep its index and servers alive. Absent while its settings are at fault.
    _workspace: Option<Arc<Workspace>>,
}

impl Client {
    pub(crate) fn new(
        app: Arc<App>,
        tools: ToolSet,
        policy: Policy,
        working_folder: PathBuf,
        root: Option<PathBuf>,
    ) -> Arc<Self> {
        let active = Mutex::new(root.map(|root| Active { root, _workspace: None }));
        let tools = if policy.is_read_only { tools.without_writes() } else { tools };
        Arc::new(Self {
            app,
            tools,
            policy,
            working_folder,
            active,
            others: Mutex::default(),
            changes: Mutex::default(),
        })
    }

    /// The active project, with its settings as they are now.
    pub(crate) fn workspace(&self) -> Result<Arc<Workspace>> {
        let mut active = self.active.lock();
        let root = active.as_ref().map(|active| active.root.clone()).ok_or_else(|| {
            Code::Unavailable.error("no project is active. Call activate_project with the repository's absolute path, or start symbridge with --project")
        })?;
        let workspace = self.app.workspace(&project_root(&root)?)?;
        *active = Some(Active { root, _workspace: Some(workspace.clone()) });
        Ok(workspace)
    }

    /// The workspace at `root`, which a call has led to.
    pub(crate) fn workspace_at(&self, root: &Path) -> Result<Arc<Workspace>> {
        let workspace = self.app.workspace(&project_root(root)?)?;
        if self.active.lock().as_ref().is_none_or(|active| active.root != root) {
            self.others.lock().insert(root.to_owned(), workspace.clone());
        }
        Ok(workspace)
    }

    /// If `typed` lies in a linked worktree of the active project: that project's root, and the whole path.
    pub(crate) fn worktree_of(&self, typed: &str) -> Option<(PathBuf, PathBuf)> {
        let root = self.active.lock().as_ref()?.root.clone();
        let path = super::paths::absolute(&root, typed);
        Some((project_in_worktree(&root, &path)?, path))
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

    /// The workspace that `project` names: a path, or the folder name of one opened before.
    pub(crate) fn find_project(&self, project: &str) -> Result<Arc<Workspace>> {
        let mut namesakes = self.app.known_roots();
        namesakes.retain(|root| root.file_name().is_some_and(|name| name == project));
        let base =
            self.active.lock().as_ref().map_or_else(|| self.working_folder.clone(), |active| active.root.clone());
        let root = match namesakes.as_slice() {
            [] => self.app.machine.folders.expand(project, &base),
            [only] => only.clone(),
            _ => {
                return Err(
                    Code::Ambiguous.error(format!("several projects are called {project}. Give the absolute path"))
                );
            }
        };
        self.app.workspace(&project_root(&root)?)
    }

    pub(crate) fn activate(&self, workspace: Arc<Workspace>) {
        *self.active.lock() = Some(Active { root: workspace.root().to_owned(), _workspace: Some(workspace) });
    }
}

/// The canonical form of the absolute `path`, if it is a folder.
pub(crate) fn project_root(path: &Path) -> Result<PathBuf> {
    match dunce::canonicalize(path) {
        Ok(root) if root.is_dir() => Ok(root),
        Ok(_) => Err(Code::InvalidArgument.error(format!(
            "the project {} is a file. Give the repository's folder; a solution is chosen apart, with --solution or solution_paths",
            path.display()
        ))),
        Err(error) => Err(Code::NotFound.error(format!(
            "the project folder {} cannot be opened: {error}. Give the path of the repository's root folder",
            path.display()
        ))),
    }
}
