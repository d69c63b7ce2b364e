//! Reads which files git tracks. Git's ignore patterns do not apply to those, and a build compiles them like any other.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use gix_index::hash::Kind as HashKind;

use super::stamp::Stamp;
use crate::text::{Encoding, RelPath, Source};

/// The tracked files at or below a project's root, as of the last update.
#[derive(Debug, Default)]
pub(super) struct TrackedFiles {
    paths: BTreeSet<RelPath>,
    /// The stamp of git's index when it was read.
    stamp: Option<Stamp>,
}

impl TrackedFiles {
    /// Reads git's index again, unless it is as it was. Returns the files that have come into it or left it.
    pub(super) fn update(&mut self, root: &Path) -> Vec<RelPath> {
        let checkout = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
        let index_file = git_folder(checkout).join("index");
        let now = SystemTime::now();
        let stamp = index_file.metadata().ok().map(|metadata| Stamp::of(&metadata, now));
        let is_unchanged = match (self.stamp, stamp) {
            (Some(earlier), Some(stamp)) => earlier.proves_unchanged(stamp),
            (earlier, stamp) => earlier.is_none() && stamp.is_none(),
        };
        if is_unchanged {
            return Vec::new();
        }

        let paths = read_paths(&index_file, &RelPath::between(checkout, root).unwrap_or_default());
        let changed = paths.symmetric_difference(&self.paths).cloned().collect();
        *self = Self { paths, stamp };
        changed
    }

    /// Whether `path` is a tracked file, or a folder that holds one.
    pub(super) fn has(&self, path: &RelPath, is_folder: bool) -> bool {
        if !is_folder {
            return self.paths.contains(path);
        }
        let prefix = format!("{}/", path.as_str());
        let mut from_prefix = self.paths.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        from_prefix.next().is_some_and(|first| first.as_str().starts_with(&prefix))
    }
}

/// Returns the folder in which git keeps the state of `checkout`. In a worktree or a submodule, `.git` is a file that
/// names it.
fn git_folder(checkout: &Path) -> PathBuf {
    let dot_git = checkout.join(".git");
    if dot_git.is_file()
        && let Ok(pointer) = Source::read(&dot_git, Encoding::default())
        && let Some(folder) = pointer.text().strip_prefix("gitdir:")
    {
        return checkout.join(folder.trim());
    }
    dot_git
}

/// Returns the files of the index that lie in `folder` of the checkout, by their paths from there.
fn read_paths(index_file: &Path, folder: &RelPath) -> BTreeSet<RelPath> {
    // The index does not say which hash its repository uses. Its checksum fits only the right one, so the checksum
    // must be compared: the `false` is for `skip_hash`.
    let read = |hash| gix_index::File::at(index_file, hash, false, Default::default()).ok();
    // The library can panic on a file that is cut off.
    let index = std::panic::catch_unwind(|| read(HashKind::Sha1).or_else(|| read(HashKind::Sha256)));
    let Ok(Some(index)) = index else { return BTreeSet::new() };

    let paths = index.entries().iter().filter_map(|entry| str::from_utf8(entry.path(&index)).ok());
    paths.filter_map(|path| RelPath::root().child(path).below(folder)).collect()
}
