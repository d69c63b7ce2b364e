//! A project's linked git worktrees.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// If `typed` lies in a linked worktree of the project at `root`: that project's root, and the whole path.
pub fn path_in_worktree(root: &Path, typed: &str) -> Option<(PathBuf, PathBuf)> {
    let path = crate::typed_path::absolute(root, typed);
    Some((project_in_worktree(root, &path)?, path))
}

/// Whether `root` is `project`, or its counterpart in a linked worktree.
pub fn is_same_project(project: &Path, root: &Path) -> bool {
    project == root || project_in_worktree(project, root).is_some_and(|it| it == root)
}

/// The project's own folder in each linked worktree but its own.
pub fn worktrees_of(root: &Path) -> Vec<PathBuf> {
    let Some(repository) = checkout_of(root).and_then(repository_of) else { return Vec::new() };
    let mut projects = Vec::new();
    for entry in repository.join("worktrees").read_dir().into_iter().flatten().flatten() {
        projects.extend(follow(&entry.path(), "gitdir", "").and_then(|marker| project_in_worktree(root, &marker)));
    }
    projects
}

/// The project's own folder in the linked worktree that holds `path`, if that is another checkout.
pub(crate) fn project_in_worktree(root: &Path, path: &Path) -> Option<PathBuf> {
    let real = path.ancestors().find_map(|it| dunce::canonicalize(it).ok())?;
    let own = checkout_of(root)?;
    let other = checkout_of(&real)?;
    let repository = repository_of(own)?;
    let project = other.join(root.strip_prefix(own).ok()?);
    (own != other && linked_repository(other)? == repository).then(|| project.components().collect())
}

pub(crate) fn checkout_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The folder that holds the history.
pub(crate) fn repository_of(checkout: &Path) -> Option<PathBuf> {
    linked_repository(checkout).or_else(|| git_folder(checkout))
}

/// In a submodule or a worktree, `.git` is a file that leads to it.
fn git_folder(checkout: &Path) -> Option<PathBuf> {
    follow(checkout, ".git", "gitdir:").or_else(|| dunce::canonicalize(checkout.join(".git")).ok())
}

/// When the last commit, checkout or reset was made in the checkout that holds `root`.
pub fn head_moved_at(root: &Path) -> Option<SystemTime> {
    git_folder(checkout_of(root)?)?.join("logs/HEAD").metadata().ok()?.modified().ok()
}

/// Anyone can write a `.git` file, so the repository must name the worktree too.
fn linked_repository(checkout: &Path) -> Option<PathBuf> {
    let own_folder = follow(checkout, ".git", "gitdir:")?;
    (follow(&own_folder, "gitdir", "")? == checkout.join(".git"))
        .then(|| follow(&own_folder, "commondir", ""))?
        .filter(|repository| own_folder.starts_with(repository))
}

/// The path that git's file `name` in `folder` holds after `prefix`.
fn follow(folder: &Path, name: &str, prefix: &str) -> Option<PathBuf> {
    let text = std::fs::read_to_string(Some(folder.join(name)).filter(|file| file.is_file())?).ok()?;
    dunce::canonicalize(folder.join(text.strip_prefix(prefix)?.trim())).ok()
}
