//! Which folders can be a project, and which project a client means.

use std::path::{Path, PathBuf};

use super::worktrees::project_in_worktree;
use crate::error::{Code, Result};
use crate::settings::SETTINGS_FILES;
use crate::setup::McpClient;

const VERSION_CONTROL: [&str; 3] = [".git", ".hg", ".svn"];

/// How a client came by its first project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The call itself is on a command line, so whatever folder it names is the user's choice.
    Command,
    /// `--project` gave an absolute path, which may have been committed for another checkout.
    AbsolutePath,
    /// `--project` gave a relative path or a name.
    Named,
    /// It is where the client works.
    Found,
    /// There is none, or only the user's default one.
    Nothing,
}

/// Windows takes `.git.` and `.GIT` for `.git`.
pub(super) fn is_version_control(name: &str) -> bool {
    VERSION_CONTROL.iter().any(|it| it.eq_ignore_ascii_case(name.trim_end_matches(['.', ' '])))
}

/// The canonical form of the absolute `path`, if it is a folder that can be a project.
pub(crate) fn project_root(path: &Path) -> Result<PathBuf> {
    let shown = path.display();
    let root = dunce::canonicalize(path).map_err(|error| {
        Code::NotFound.error(format!(
            "the project folder {shown} cannot be opened: {error}. Give the path of the repository's root folder"
        ))
    })?;
    if !root.is_dir() {
        return Err(Code::InvalidArgument.error(format!(
            "the project {shown} is a file. Give the repository's folder; a solution is chosen apart, with --solution or solution_paths"
        )));
    }
    if root.iter().any(|name| is_version_control(&name.to_string_lossy())) {
        return Err(Code::Refused.error(format!(
            "{shown} belongs to version control, and cannot be a project. Give the repository's root folder"
        )));
    }
    Ok(root)
}

pub(super) fn is_repository_root(folder: &Path) -> bool {
    SETTINGS_FILES.iter().chain(&[".git", ".hg"]).any(|marker| folder.join(marker).exists())
}

/// Whether the canonical `folder` is the user's home folder, or holds it.
pub(crate) fn holds_home(folder: &Path, user_home: Option<&Path>) -> bool {
    let home = user_home.and_then(|home| dunce::canonicalize(home).ok());
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}

/// A home folder kept in git is not what someone who works below it means by their project.
pub(crate) fn repository_around(folder: &Path, user_home: Option<&Path>) -> Option<PathBuf> {
    let root = project_root(folder.ancestors().find(|it| is_repository_root(it))?).ok()?;
    if holds_home(&root, user_home) { None } else { Some(root) }
}

/// The project of a client that says it works in `folder`. That need not be a repository.
pub(crate) fn project_of_client(folder: &Path, user_home: Option<&Path>) -> Option<PathBuf> {
    let folder = project_root(folder).ok().filter(|it| !holds_home(it, user_home))?;
    Some(repository_around(&folder, user_home).unwrap_or(folder))
}

/// The counterpart of `project` in the checkout that holds `folder`, if that is a worktree or a copy of it.
pub(crate) fn project_in_other_checkout(project: &Path, folder: &Path) -> Option<PathBuf> {
    if let Some(counterpart) = project_in_worktree(project, folder) {
        return Some(counterpart);
    }
    // A clone is known by the client's file that both have, and that names the original.
    let copy = repository_around(folder, None).filter(|copy| copy != project)?;
    let quoted = serde_json::to_string(project).ok()?;
    let is_shared = |file: &str| {
        let read = |root: &Path| std::fs::read_to_string(root.join(file)).ok();
        read(&copy).is_some_and(|text| text.contains(&quoted) && Some(text) == read(project))
    };
    if McpClient::project_files().any(is_shared) { Some(copy) } else { None }
}
