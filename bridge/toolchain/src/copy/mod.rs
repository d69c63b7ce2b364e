//! This module keeps a private copy of the project, in which an edit can be tried.
//!
//! A file is written only when its content differs, since compilers go by modification times to skip work. Nothing is
//! ever written through a link, because a link leads to the user's own files.

mod disk;
mod listing;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use symbridge_cache::files::Stamp;
use symbridge_cache::index::Index;
use symbridge_cache::text::{ContentHash, RelPath};

pub(crate) use self::listing::Contents;
use self::listing::{Entry, Lister};

/// A file's path and what it is to hold. `None` stands for a file that is not to exist.
pub type FileText = (RelPath, Option<Arc<[u8]>>);

/// A hash of the paths and contents of all copied files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State(ContentHash);

/// The copy of one project for one toolchain.
pub(crate) struct ProjectCopy {
    /// The project's root in the copy.
    root: PathBuf,
    /// The hash of each file that has been copied or put there.
    files: BTreeMap<RelPath, ContentHash>,
}

/// Remembers which files were equal to their copies, so that the next update need not read them.
#[derive(Default)]
pub(crate) struct KnownFiles(HashMap<RelPath, KnownFile>);

struct KnownFile {
    original: Stamp,
    copy: Stamp,
    hash: ContentHash,
}

impl ProjectCopy {
    /// Brings the copy in `folder` up to date with the project, or makes it. The caller must be its only user.
    pub(crate) fn update(folder: &Path, index: &Index, contents: Contents, known: &mut KnownFiles) -> io::Result<Self> {
        let lister = Lister::new(index, contents, folder);
        let mut copy = Self { root: lister.root_of_copy().to_owned(), files: BTreeMap::new() };

        for (copied_folder, entries) in lister.list_folders_above() {
            disk::make_folder(&copied_folder)?;
            disk::remove_all_but(&copied_folder, |name| entries.contains_key(name))?;
            for (name, entry) in entries {
                // Few projects need anything from out here, so a failure is left for the compiler to report.
                let _ = match entry {
                    Entry::Link(target) => disk::make_link(&copied_folder.join(name), &target),
                    Entry::File(original) => disk::copy_file(&original, &copied_folder.join(name)).map(drop),
                    // This is the next folder on the way to the root, which is made when its own turn comes.
                    Entry::Folder => Ok(()),
                };
            }
        }

        let mut pending = vec![RelPath::root()];
        while let Some(folder) = pending.pop() {
            pending.extend(copy.update_folder(&folder, &lister, known)?);
        }
        known.0.retain(|path, _| copy.files.contains_key(path));
        Ok(copy)
    }

    /// Updates the entries of one folder, and returns the folders among them.
    fn update_folder(&mut self, folder: &RelPath, lister: &Lister, known: &mut KnownFiles) -> io::Result<Vec<RelPath>> {
        let entries = lister.list(folder);
        let copied_folder = folder.under(&self.root);
        disk::make_folder(&copied_folder)?;
        disk::remove_all_but(&copied_folder, |name| entries.contains_key(name) || lister.is_kept_output(folder, name))?;

        let mut subfolders = Vec::new();
        for (name, entry) in entries {
            let path = folder.child(&name);
            match entry {
                Entry::Folder => subfolders.push(path),
                Entry::Link(target) => disk::make_link(&path.under(&self.root), &target)?,
                Entry::File(original) => self.update_file(path, &original, known)?,
            }
        }
        Ok(subfolders)
    }

    fn update_file(&mut self, path: RelPath, original: &Path, known: &mut KnownFiles) -> io::Result<()> {
        let copied = path.under(&self.root);
        // The original's stamp is taken before it is read, so a write in between shows at the next update.
        let original_stamp = stamp_of(original);
        if let Some(file) = known.0.get(&path)
            && is_unchanged(file.original, original_stamp)
            && is_unchanged(file.copy, stamp_of(&copied))
        {
            self.files.insert(path, file.hash);
            return Ok(());
        }

        let Some(hash) = disk::copy_file(original, &copied)? else { return Ok(()) };
        if let (Some(original), Some(copy)) = (original_stamp, stamp_of(&copied)) {
            known.0.insert(path.clone(), KnownFile { original, copy, hash });
        }
        self.files.insert(path, hash);
        Ok(())
    }

    /// Gives a file of the copy this `content`, or deletes it. The next update takes that back.
    pub(crate) fn put(&mut self, path: &RelPath, content: Option<&[u8]>) -> io::Result<()> {
        if path.is_outside() || path.is_root() {
            return Err(io::Error::other(format!("{path} is outside the project")));
        }
        // A folder on the way may be a link to the user's own, so each is first made a real folder of the copy.
        let mut folder = self.root.clone();
        for name in path.parent().as_str().split('/').filter(|name| !name.is_empty()) {
            folder.push(name);
            disk::open_up(&folder)?;
        }

        let file = path.under(&self.root);
        match content {
            Some(content) => {
                disk::write_file(&file, content)?;
                self.files.insert(path.clone(), ContentHash::of(content));
            }
            None => {
                disk::remove(&file)?;
                self.files.remove(path);
            }
        }
        Ok(())
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Returns the files that are really in the copy, in order. Those behind a link are not among them.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &RelPath> {
        self.files.keys()
    }

    /// Returns the hash of a file that is among [`Self::paths`].
    pub(crate) fn hash_of(&self, path: &RelPath) -> Option<ContentHash> {
        self.files.get(path).copied()
    }

    pub(crate) fn has(&self, path: &RelPath) -> bool {
        self.files.contains_key(path)
    }

    /// Returns the state that the copy would be in if `texts` were put into it.
    pub(crate) fn state_with(&self, texts: &[FileText]) -> State {
        let mut files = self.files.clone();
        for (path, content) in texts {
            match content {
                Some(content) => files.insert(path.clone(), ContentHash::of(content)),
                None => files.remove(path),
            };
        }

        State(hash_files(&files, |_| true))
    }

    /// Returns a hash that changes with the list of files, and with the content of those that `matters` accepts.
    pub(crate) fn fingerprint(&self, matters: impl Fn(&RelPath) -> bool) -> ContentHash {
        hash_files(&self.files, matters)
    }
}

fn hash_files(files: &BTreeMap<RelPath, ContentHash>, content_matters: impl Fn(&RelPath) -> bool) -> ContentHash {
    let mut listing = Vec::new();
    for (path, hash) in files {
        listing.extend(path.as_str().as_bytes());
        listing.push(0);
        if content_matters(path) {
            listing.extend(hash.0);
        }
    }
    ContentHash::of(&listing)
}

fn stamp_of(file: &Path) -> Option<Stamp> {
    let now = SystemTime::now();
    Some(Stamp::of(&fs::symlink_metadata(file).ok()?, now))
}

/// Whether a file is sure to hold what it did when the `earlier` stamp was taken.
fn is_unchanged(earlier: Stamp, now: Option<Stamp>) -> bool {
    now.is_some_and(|now| earlier.proves_unchanged(now))
}
