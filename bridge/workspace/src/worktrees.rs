//! This module finds a project's linked git worktrees, and when its `HEAD` last moved, from git's files alone.
//!
//! A *checkout* is a folder that has a `.git`. A *repository* is the folder with the history, which all of its
//! checkouts share. A project may be a folder below its checkout, and its *counterpart* in another checkout is the
//! folder at the same place there. Every root that is passed in must be canonical, since paths are compared as they are.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::typed_path::absolute;

/// If `typed` lies in a linked worktree of the project at `root`, returns the project's root there and the absolute
/// path.
pub fn path_in_worktree(root: &Path, typed: &str) -> Option<(PathBuf, PathBuf)> {
    let path = absolute(root, typed);
    Some((project_in_worktree(root, &path)?, path))
}

/// Whether `root` is `project`, or its counterpart in a linked worktree.
pub fn is_same_project(project: &Path, root: &Path) -> bool {
    project == root || project_in_worktree(project, root).is_some_and(|counterpart| counterpart == root)
}

/// Returns the project's counterpart in each linked worktree but its own.
pub fn worktrees_of(root: &Path) -> Vec<PathBuf> {
    let Some(repository) = checkout_of(root).and_then(repository_of) else { return Vec::new() };
    let Ok(entries) = repository.join("worktrees").read_dir() else { return Vec::new() };
    let mut counterparts = Vec::new();
    for entry in entries.flatten() {
        // The repository has a folder for each worktree, whose file `gitdir` leads to that worktree's `.git`.
        if let Some(dot_git) = read_path(&entry.path(), "gitdir", "")
            && let Some(counterpart) = project_in_worktree(root, &dot_git)
        {
            counterparts.push(counterpart);
        }
    }
    counterparts
}

/// Returns when the last commit, checkout or reset was made in the checkout that holds `root`.
pub fn head_moved_at(root: &Path) -> Option<SystemTime> {
    let reflog = git_folder(checkout_of(root)?)?.join("logs/HEAD");
    reflog.metadata().ok()?.modified().ok()
}

/// Returns the counterpart of the project at `root` in the linked worktree that holds `path`, if that is another
/// checkout of the same repository. `path` need not exist.
pub(crate) fn project_in_worktree(root: &Path, path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find_map(|ancestor| dunce::canonicalize(ancestor).ok())?;
    let own = checkout_of(root)?;
    let other = checkout_of(&existing)?;
    if own == other || linked_repository(other)? != repository_of(own)? {
        return None;
    }
    counterpart(root, own, other)
}

/// Returns the folder that is to the checkout `other` what `project` is to the checkout `own`.
pub(crate) fn counterpart(project: &Path, own: &Path, other: &Path) -> Option<PathBuf> {
    // Joining an empty path leaves a slash at the end, which going through the components takes off.
    Some(other.join(project.strip_prefix(own).ok()?).components().collect())
}

/// Returns the nearest checkout at or above `path`.
pub(crate) fn checkout_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Returns the folder with the history of `checkout`. For a linked worktree, that is the main checkout's `.git`.
pub(crate) fn repository_of(checkout: &Path) -> Option<PathBuf> {
    linked_repository(checkout).or_else(|| git_folder(checkout))
}

/// Returns the checkout's own git folder. In a submodule or a worktree, `.git` is a file that leads to it.
fn git_folder(checkout: &Path) -> Option<PathBuf> {
    read_path(checkout, ".git", "gitdir:").or_else(|| dunce::canonicalize(checkout.join(".git")).ok())
}

/// Returns the repository of which `checkout` is a linked worktree. Git ties the two together with three files:
///
/// ```text
/// feature/.git                            gitdir: main/.git/worktrees/feature
/// main/.git/worktrees/feature/gitdir      feature/.git
/// main/.git/worktrees/feature/commondir   ../..
/// ```
fn linked_repository(checkout: &Path) -> Option<PathBuf> {
    let own_folder = read_path(checkout, ".git", "gitdir:")?;
    // Anyone can write a `.git` file, so the repository must name the worktree too.
    if read_path(&own_folder, "gitdir", "")? != checkout.join(".git") {
        return None;
    }
    let repository = read_path(&own_folder, "commondir", "")?;
    // Anyone can also make a folder whose `commondir` names someone else's repository. So the folder must lie inside the
    // repository that it names.
    if own_folder.starts_with(&repository) { Some(repository) } else { None }
}

/// Returns the canonical form of the path that git's file `name` in `folder` holds after `prefix`.
fn read_path(folder: &Path, name: &str, prefix: &str) -> Option<PathBuf> {
    let file = folder.join(name);
    if !file.is_file() {
        return None;
    }
    let text = std::fs::read_to_string(file).ok()?;
    dunce::canonicalize(folder.join(text.strip_prefix(prefix)?.trim())).ok()
}
