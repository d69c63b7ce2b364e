//! This module says which folders can be a project, and which project a client means.

use std::path::{Path, PathBuf};

use symbridge_base::error::{Code, Result};
use symbridge_base::settings::SETTINGS_FILES;

use crate::client_files;
use crate::worktrees::{checkout_of, counterpart, project_in_worktree, repository_of};

const VERSION_CONTROL: [&str; 3] = [".git", ".hg", ".svn"];

/// How a client came by its first project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The call itself is on a command line, so whatever folder it names is the user's choice.
    Command,
    /// `--project` gave an absolute path, which may have been committed for another checkout.
    AbsolutePath,
    /// `--project` gave a relative path or a name.
    Named,
    /// It was found from the folder where the client works.
    Found,
    /// There is none, or only the user's default one.
    Nothing,
}

/// Returns the canonical form of the absolute `path`, if it is a folder that can be a project.
pub fn project_root(path: &Path) -> Result<PathBuf> {
    let shown = path.display();
    let root = dunce::canonicalize(path).map_err(|error| {
        Code::NotFound.error(format!(
            "the project folder {shown} cannot be opened: {error}. Give the path of the repository's root folder"
        ))
    })?;
    if !root.is_dir() {
        return Err(Code::InvalidArgument.error(format!(
            "the project {shown} is a file. Give the repository's folder; a solution is chosen apart, with --solution \
             or solution_paths"
        )));
    }
    if root.iter().any(|name| is_version_control(&name.to_string_lossy())) {
        return Err(Code::Refused.error(format!(
            "{shown} belongs to version control, and cannot be a project. Give the repository's root folder"
        )));
    }
    Ok(root)
}

/// Returns the project of a client that says it works in `folder`: the repository around it, or else the folder itself.
pub fn project_of_client(folder: &Path, user_home: Option<&Path>) -> Option<PathBuf> {
    let folder = project_root(folder).ok()?;
    if holds_home(&folder, user_home) {
        return None;
    }
    Some(repository_around(&folder, user_home).unwrap_or(folder))
}

/// Returns the root of the nearest repository that holds `folder`.
pub fn repository_around(folder: &Path, user_home: Option<&Path>) -> Option<PathBuf> {
    let nearest = folder.ancestors().find(|ancestor| is_repository_root(ancestor))?;
    let root = project_root(nearest).ok()?;
    // A home folder kept in git is not what someone who works below it means by their project.
    if holds_home(&root, user_home) { None } else { Some(root) }
}

/// Whether the canonical `folder` is the user's home folder or holds it. The root of a file system always counts.
pub fn holds_home(folder: &Path, user_home: Option<&Path>) -> bool {
    let home = user_home.and_then(|home| dunce::canonicalize(home).ok());
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}

/// Whether `name` is that of a folder such as `.git`.
pub(crate) fn is_version_control(name: &str) -> bool {
    // Windows takes `.git.` and `.GIT` for `.git`.
    let name = name.trim_end_matches(['.', ' ']);
    VERSION_CONTROL.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Whether `folder` is the top of a checkout, or has a settings file.
pub(crate) fn is_repository_root(folder: &Path) -> bool {
    SETTINGS_FILES.iter().chain(&[".git", ".hg"]).any(|marker| folder.join(marker).exists())
}

/// Returns the counterpart of `project` in the checkout that holds `folder`, if that is a worktree or a clone of it.
pub fn project_in_other_checkout(project: &Path, folder: &Path) -> Option<PathBuf> {
    project_in_worktree(project, folder).or_else(|| project_in_clone(project, folder))
}

/// Returns the counterpart of `project` in the clone that holds `folder`.
///
/// This is for a file such as `.mcp.json` that was committed with the absolute path of `project`, and so names the
/// wrong folder in every clone. A clone counts only if it has such a file. Otherwise the user has named `project` on
/// purpose.
fn project_in_clone(project: &Path, folder: &Path) -> Option<PathBuf> {
    let folder = dunce::canonicalize(folder).ok()?;
    let original = checkout_of(project)?;
    let clone = checkout_of(&folder)?;
    if clone == original {
        return None;
    }

    let project_there = counterpart(project, original, clone)?;
    // This is the path as a client's file holds it: in quotes, with its backslashes escaped.
    let quoted_project = serde_json::to_string(project).ok()?;
    let origins = origins_of(original);
    let share_an_origin = origins_of(clone).iter().any(|origin| origins.contains(origin));
    for file in client_files::ALL {
        // The client's file may be at the top of the checkout or in the project's own folder.
        for (in_clone, in_original) in [(clone, original), (&project_there, project)] {
            let Ok(text) = std::fs::read_to_string(in_clone.join(file)) else { continue };
            // A shared origin shows that this is a clone. A repository without remotes that was copied with `cp` shares
            // none with its copy, so it is also enough that the client's file is the same in both.
            let is_same_file = std::fs::read_to_string(in_original.join(file)).is_ok_and(|other| other == text);
            if text.contains(&quoted_project) && (share_an_origin || is_same_file) {
                return Some(project_there.clone());
            }
        }
    }
    None
}

/// Returns a checkout's own path, and the addresses of its remotes.
///
/// Two checkouts have one of these in common if one was cloned from the other, or both from the same remote.
fn origins_of(checkout: &Path) -> Vec<PathBuf> {
    let config = repository_of(checkout).and_then(|repository| std::fs::read_to_string(repository.join("config")).ok());
    let mut origins = vec![checkout.to_owned()];
    for line in config.unwrap_or_default().lines() {
        if let Some(address) = line.trim().strip_prefix("url = ") {
            origins.push(address.trim_start_matches("file://").trim_end_matches(".git").into());
        }
    }
    origins
}
