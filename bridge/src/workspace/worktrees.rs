//! Finds the linked git worktree of a project that a path lies in.

use std::path::{Path, PathBuf};

/// If `typed` lies in a linked worktree of the project at `root`: that project's root, and the whole path.
pub(crate) fn path_in_worktree(root: &Path, typed: &str) -> Option<(PathBuf, PathBuf)> {
    let path = super::absolute(root, typed);
    Some((project_in_worktree(root, &path)?, path))
}

/// The project's own folder in the linked worktree that holds `path`, if that is another checkout.
fn project_in_worktree(root: &Path, path: &Path) -> Option<PathBuf> {
    let real = path.ancestors().find_map(|it| dunce::canonicalize(it).ok())?;
    let (own, other) = (checkout_of(root)?, checkout_of(&real)?);
    let repository = linked_repository(own).or_else(|| dunce::canonicalize(own.join(".git")).ok())?;
    let project = other.join(root.strip_prefix(own).ok()?);
    (own != other && linked_repository(other)? == repository).then(|| project.components().collect())
}

fn checkout_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Anyone can write a `.git` file, so the repository must name the worktree too.
fn linked_repository(checkout: &Path) -> Option<PathBuf> {
    let follow = |folder: &Path, name: &str, prefix: &str| {
        let text = std::fs::read_to_string(Some(folder.join(name)).filter(|file| file.is_file())?).ok()?;
        dunce::canonicalize(folder.join(text.strip_prefix(prefix)?.trim())).ok()
    };
    let own_folder = follow(checkout, ".git", "gitdir:")?;
    (follow(&own_folder, "gitdir", "")? == checkout.join(".git"))
        .then(|| follow(&own_folder, "commondir", ""))?
        .filter(|repository| own_folder.starts_with(repository))
}
