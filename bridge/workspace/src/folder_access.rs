//! The folders that an agent may open as a project: those that the user has opened for it.

use std::path::{Path, PathBuf};

use symbridge_base::error::{Code, Error, Result};
use symbridge_base::settings::{Folders, UserSettings};

use crate::roots::{Origin, holds_home, is_repository_root, project_in_other_checkout, project_of_client};
use crate::worktrees::project_in_worktree;

pub struct FolderAccess {
    origin: Origin,
    /// The project that the client began with.
    first: Option<PathBuf>,
    working_folder: PathBuf,
    /// The client's MCP roots.
    roots: Vec<PathBuf>,
    /// Those that the user has agreed to when asked.
    granted: Vec<PathBuf>,
}

#[derive(PartialEq, Eq)]
pub enum Permission {
    Granted,
    /// The user has to be asked.
    MustAsk,
}

impl FolderAccess {
    pub fn new(origin: Origin, first: Option<PathBuf>, working_folder: &Path) -> Self {
        let working_folder = dunce::canonicalize(working_folder).unwrap_or_default();
        Self { origin, first, working_folder, roots: Vec::new(), granted: Vec::new() }
    }

    /// Fails for a folder that not even the user's yes would open. `folder` must be canonical.
    pub fn permission_for(&self, folder: &Path, folders: &Folders) -> Result<Permission> {
        if self.origin == Origin::Command || self.first.as_deref() == Some(folder) {
            return Ok(Permission::Granted);
        }
        if holds_home(folder, folders.user_home.as_deref()) {
            return Err(Code::Refused.error(format!(
                "{} holds all of the user's files, so it cannot be a project. Give a repository's root",
                folder.display()
            )));
        }
        let is_within = |opened: &PathBuf| {
            folder.starts_with(opened) || project_in_worktree(opened, folder).is_some_and(|it| folder.starts_with(it))
        };
        if self.first.iter().chain(&self.roots).chain(&self.granted).any(is_within) {
            return Ok(Permission::Granted);
        }
        if self.origin == Origin::Nothing && (is_repository_root(folder) || folder == self.working_folder) {
            return Ok(Permission::Granted);
        }
        let settings = UserSettings::load(folders)?;
        let mut listed = settings.projects.iter().map(|it| &it.root).chain(&settings.allowed_folders);
        Ok(if listed.any(is_within) { Permission::Granted } else { Permission::MustAsk })
    }

    pub fn grant(&mut self, folder: &Path) {
        self.granted.push(folder.to_owned());
    }

    /// Returns the first project if `roots`, which are canonical, show that it is another one.
    pub fn set_roots(&mut self, roots: Vec<PathBuf>, user_home: Option<&Path>) -> Option<PathBuf> {
        self.roots = roots;
        let meant = self.meant_by_roots(user_home)?;
        if self.first.as_ref() == Some(&meant) {
            return None;
        }
        self.origin = Origin::Found;
        self.first = Some(meant.clone());
        Some(meant)
    }

    /// The project that a client with these roots means, if any.
    fn meant_by_roots(&self, user_home: Option<&Path>) -> Option<PathBuf> {
        let first_root = self.roots.iter().find_map(|root| project_of_client(root, user_home));
        if self.origin == Origin::Nothing {
            return first_root;
        }
        let project = self.first.clone()?;
        let is_deliberate = matches!(self.origin, Origin::Command | Origin::Named);
        if is_deliberate || self.roots.iter().any(|root| is_place_of(&project, root)) {
            return Some(project);
        }
        let counterpart = self.roots.iter().find_map(|root| project_in_other_checkout(&project, root));
        if self.origin == Origin::AbsolutePath { counterpart } else { counterpart.or(first_root) }
    }
}

/// Whether a client with this `root` works in `project`.
fn is_place_of(project: &Path, root: &Path) -> bool {
    // A worktree may lie inside the checkout that it belongs to.
    if project_in_other_checkout(project, root).is_some() {
        return false;
    }
    // A client may name the main checkout, although it has started us in a worktree.
    root.starts_with(project) || project.starts_with(root) || project_in_worktree(root, project).is_some()
}

/// The answer to a call that the user has not given leave for.
pub fn refusal(folder: &Path, folders: &Folders) -> Error {
    Code::OutsideProject.error(format!(
        "{} is outside what the user has opened. Ask the user to run `symbridge register` on it, or to list it under allowed_folders in {}",
        folder.display(),
        UserSettings::own_file(folders).display()
    ))
}
