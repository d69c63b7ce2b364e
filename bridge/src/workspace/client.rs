//! One connection: which project it works in and which tools it may call.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::Workspace;
use crate::app::App;
use crate::error::{Code, Result};
use crate::tools::ToolSet;

pub(crate) struct Client {
    pub(crate) app: Arc<App>,
    pub(crate) tools: ToolSet,
    /// What the client's relative paths start from while it has no project.
    working_folder: PathBuf,
    active: Mutex<Option<Active>>,
}

struct Active {
    root: PathBuf,
    /// Held to keep its index and servers alive. Absent while its settings are at fault.
    _workspace: Option<Arc<Workspace>>,
}

impl Client {
    pub(crate) fn new(app: Arc<App>, tools: ToolSet, working_folder: PathBuf, root: Option<PathBuf>) -> Arc<Self> {
        let active = Mutex::new(root.map(|root| Active { root, _workspace: None }));
        Arc::new(Self { app, tools, working_folder, active })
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
