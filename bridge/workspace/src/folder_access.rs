//! This module decides which folders an agent may open as a project: those that the user has opened for it.
//!
//! A client's *first project* is the one that it starts in, before any call names another. Its *MCP roots* are the
//! folders that the client itself says it has open, such as an editor's workspace folders.

use std::path::{Path, PathBuf};

use symbridge_base::error::{Code, Error, Result};
use symbridge_base::settings::{Folders, UserSettings};

use crate::roots::{Origin, holds_home, is_repository_root, project_in_other_checkout, project_of_client};
use crate::worktrees::project_in_worktree;

/// The folders that are open to one client.
pub struct FolderAccess {
    /// How the client came by `first_project`.
    origin: Origin,
    first_project: Option<PathBuf>,
    /// The folder in which the client has started us.
    working_folder: PathBuf,
    /// The client's MCP roots.
    roots: Vec<PathBuf>,
    /// The folders that the user has agreed to when asked.
    granted: Vec<PathBuf>,
}

/// Whether a folder may be opened as a project.
#[derive(PartialEq, Eq)]
pub enum Permission {
    Granted,
    /// The user has to be asked.
    MustAsk,
}

impl FolderAccess {
    pub fn new(origin: Origin, first_project: Option<PathBuf>, working_folder: &Path) -> Self {
        let working_folder = dunce::canonicalize(working_folder).unwrap_or_default();
        Self { origin, first_project, working_folder, roots: Vec::new(), granted: Vec::new() }
    }

    /// Says whether the canonical `folder` may be opened. It fails for one that not even the user's yes would open.
    pub fn permission_for(&self, folder: &Path, folders: &Folders) -> Result<Permission> {
        if self.origin == Origin::Command || self.first_project.as_deref() == Some(folder) {
            return Ok(Permission::Granted);
        }
        if holds_home(folder, folders.user_home.as_deref()) {
            return Err(Code::Refused.error(format!(
                "{} holds all of the user's files, so it cannot be a project. Give a repository's root",
                folder.display()
            )));
        }

        let mut opened_for_client = self.first_project.iter().chain(&self.roots).chain(&self.granted);
        if opened_for_client.any(|opened| is_within(folder, opened)) {
            return Ok(Permission::Granted);
        }
        // A client that has no project of its own has to be able to get one.
        if self.origin == Origin::Nothing && (is_repository_root(folder) || folder == self.working_folder) {
            return Ok(Permission::Granted);
        }

        let settings = UserSettings::load(folders)?;
        let mut listed = settings.projects.iter().map(|project| &project.root).chain(&settings.allowed_folders);
        Ok(if listed.any(|opened| is_within(folder, opened)) { Permission::Granted } else { Permission::MustAsk })
    }

    /// Notes that the user has agreed to `folder`.
    pub fn grant(&mut self, folder: &Path) {
        self.granted.push(folder.to_owned());
    }

    /// Records the client's canonical MCP roots. If they show that the client means another first project than the one
    /// that was assumed, switches to that project and returns it.
    pub fn set_roots(&mut self, roots: Vec<PathBuf>, user_home: Option<&Path>) -> Option<PathBuf> {
        self.roots = roots;
        let meant = self.project_meant_by_roots(user_home)?;
        if self.first_project.as_ref() == Some(&meant) {
            return None;
        }
        self.origin = Origin::Found;
        self.first_project = Some(meant.clone());
        Some(meant)
    }

    /// Returns what the first project should be, given the MCP roots and how the present one was chosen.
    fn project_meant_by_roots(&self, user_home: Option<&Path>) -> Option<PathBuf> {
        let project_of_first_root = self.roots.iter().find_map(|root| project_of_client(root, user_home));
        if self.origin == Origin::Nothing {
            return project_of_first_root;
        }

        let project = self.first_project.clone()?;
        let is_deliberate = matches!(self.origin, Origin::Command | Origin::Named);
        if is_deliberate || self.roots.iter().any(|root| works_in(root, &project)) {
            return Some(project);
        }

        // The client works somewhere else than in `project`, perhaps in a worktree or clone of it.
        let counterpart = self.roots.iter().find_map(|root| project_in_other_checkout(&project, root));
        // A path that the user wrote gives way only to the same project in another checkout.
        if self.origin == Origin::AbsolutePath { counterpart } else { counterpart.or(project_of_first_root) }
    }
}

/// The answer to a call for a folder that the user has not agreed to.
pub fn refusal(folder: &Path, folders: &Folders) -> Error {
    Code::OutsideProject.error(format!(
        "{} is outside what the user has opened. Ask the user to run `symbridge register` on it, or to list it under \
         allowed_folders in {}",
        folder.display(),
        UserSettings::own_file(folders).display()
    ))
}

/// Whether `folder` lies in `opened`, or in its counterpart in a linked worktree.
fn is_within(folder: &Path, opened: &Path) -> bool {
    folder.starts_with(opened) || project_in_worktree(opened, folder).is_some_and(|other| folder.starts_with(other))
}

/// Whether a client with this MCP `root` works in `project`.
fn works_in(root: &Path, project: &Path) -> bool {
    // A root in another checkout is not in `project`, even if its path is below it, as `project/.worktrees/fix` is. So
    // this comes before the paths are compared.
    if project_in_other_checkout(project, root).is_some() {
        return false;
    }
    // A client may name the main checkout, although it has started us in a worktree.
    root.starts_with(project) || project.starts_with(root) || project_in_worktree(root, project).is_some()
}
