//! Lists a folder and all below it, on every core.
//!
//! Symbolic links are never followed: what they point to is either listed under its real name or is
//! not part of the project.

use std::fs::DirEntry;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::LazyLock;
use std::time::SystemTime;

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::ignore_rules::IgnoreRules;
use super::stamp::Stamp;
use super::watch::Watcher;
use crate::text::RelPath;

/// What a walk has found, in no order.
#[derive(Default)]
pub(super) struct Listing {
    pub(super) files: Vec<(RelPath, Stamp)>,
    /// Each folder with the rules inside it, or with `None` if all its contents are ignored.
    pub(super) folders: Vec<(RelPath, Option<IgnoreRules>)>,
    /// Folders that could not be listed, and entries whose names are not Unicode.
    pub(super) unreadable: Vec<RelPath>,
}

struct Walk<'a> {
    root: &'a Path,
    watcher: Option<&'a Watcher>,
    listing: Mutex<Listing>,
}

/// Lists `folder`, and watches each folder in it. `outer` are the rules of the folder around it.
pub(super) fn walk(root: &Path, folder: RelPath, outer: IgnoreRules, watcher: Option<&Watcher>) -> Listing {
    let walk = Walk { root, watcher, listing: Mutex::default() };
    // Walks have their own pool. A walk runs under a lock of the index, and if the threads of rayon's global pool were
    // all waiting for that lock, none would be left to do the walk.
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| ThreadPoolBuilder::new().build().ok());
    match &*POOL {
        Some(pool) => pool.in_place_scope(|scope| walk.visit(scope, folder, &outer)),
        None => rayon::in_place_scope(|scope| walk.visit(scope, folder, &outer)),
    }
    walk.listing.into_inner()
}

impl Walk<'_> {
    /// Lists the files of `folder`, and spawns a visit to each folder in it.
    fn visit<'s>(&'s self, scope: &rayon::Scope<'s>, folder: RelPath, outer: &IgnoreRules) {
        let absolute = folder.under(self.root);
        // Watching comes first, so that no change falls between the listing and the watch.
        if let Some(watcher) = self.watcher {
            watcher.watch(&folder, &absolute);
        }
        let entries = self.entries(&folder, &absolute);
        let Some(rules) = outer.enter(&folder, &absolute, entries.iter().map(|(path, _)| path.file_name())) else {
            self.listing.lock().folders.push((folder, None));
            return;
        };

        let mut files = Vec::new();
        let now = SystemTime::now();
        for (path, entry) in entries {
            let Ok(kind) = entry.file_type() else { continue };
            if rules.ignores(&path, kind.is_dir()) {
                continue;
            }
            if kind.is_dir() {
                let rules = rules.clone();
                scope.spawn(move |scope| self.visit(scope, path, &rules));
            } else if kind.is_file()
                && let Ok(metadata) = entry.metadata()
            {
                files.push((path, Stamp::of(&metadata, now)));
            }
        }

        let mut listing = self.listing.lock();
        listing.files.append(&mut files);
        listing.folders.push((folder, Some(rules)));
    }

    /// The entries of `folder`. What cannot be read is noted in the listing.
    fn entries(&self, folder: &RelPath, absolute: &Path) -> Vec<(RelPath, DirEntry)> {
        let found = match absolute.read_dir() {
            Ok(found) => found,
            // The folder has gone since the one around it was listed.
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Vec::new(),
            Err(_) => {
                self.listing.lock().unreadable.push(folder.clone());
                return Vec::new();
            }
        };
        let mut entries = Vec::new();
        for entry in found.flatten() {
            match entry.file_name().into_string() {
                Ok(name) => entries.push((folder.child(&name), entry)),
                Err(name) => self.listing.lock().unreadable.push(folder.child(&name.to_string_lossy())),
            }
        }
        entries
    }
}
