//! Lists a folder and all below it, on every core. Symbolic links are never followed: what they
//! point to is either listed under its real name or is not part of the project.

use std::fs::DirEntry;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::LazyLock;
use std::time::SystemTime;

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Stamp;
use super::ignore_rules::IgnoreRules;
use super::watch::Watcher;
use crate::text::RelPath;

#[derive(Default)]
pub(super) struct Listing {
    pub(super) files: Vec<(RelPath, Stamp)>,
    /// With the rules inside each; `None` for one whose contents are all ignored.
    pub(super) folders: Vec<(RelPath, Option<IgnoreRules>)>,
    /// Folders that could not be listed, and entries whose names are not Unicode.
    pub(super) unreadable: Vec<RelPath>,
}

struct Walk<'a> {
    root: &'a Path,
    watcher: Option<&'a Watcher>,
    listing: Mutex<Listing>,
}

/// Lists `folder`, which stands where `outer` is in force.
pub(super) fn walk(root: &Path, folder: RelPath, outer: IgnoreRules, watcher: Option<&Watcher>) -> Listing {
    let walk = Walk { root, watcher, listing: Mutex::default() };
    // Walks run under the index's lock, which the global pool's threads may be waiting for.
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| ThreadPoolBuilder::new().build().ok());
    match &*POOL {
        Some(pool) => pool.in_place_scope(|scope| walk.visit(scope, folder, &outer)),
        None => rayon::in_place_scope(|scope| walk.visit(scope, folder, &outer)),
    }
    walk.listing.into_inner()
}

impl Walk<'_> {
    fn visit<'s>(&'s self, scope: &rayon::Scope<'s>, folder: RelPath, outer: &IgnoreRules) {
        let absolute = folder.under(self.root);
        // Watching comes first, so that no change falls between the listing and the watch.
        if let Some(watcher) = self.watcher {
            watcher.watch(&folder, &absolute);
        }
        let entries = self.entries(&folder, &absolute);
        let rules = outer.enter(&folder, &absolute, entries.iter().map(|(path, _)| path.file_name()));
        let mut files = Vec::new();
        let now = SystemTime::now();
        for (path, entry) in entries {
            let (Some(rules), Ok(kind)) = (&rules, entry.file_type()) else { continue };
            if rules.ignores(&path, kind.is_dir()) {
                continue;
            }
            if kind.is_dir() {
                let rules = rules.clone();
                scope.spawn(move |scope| self.visit(scope, path, &rules));
            } else if kind.is_file() {
                files.extend(entry.metadata().map(|metadata| (path, Stamp::of(&metadata, now))));
            }
        }
        let mut listing = self.listing.lock();
        listing.files.append(&mut files);
        listing.folders.push((folder, rules));
    }

    fn entries(&self, folder: &RelPath, absolute: &Path) -> Vec<(RelPath, DirEntry)> {
        let give_up_on = |path: RelPath| self.listing.lock().unreadable.push(path);
        let with_path = |entry: DirEntry| match entry.file_name().into_string() {
            Ok(name) => Some((folder.child(&name), entry)),
            Err(name) => {
                give_up_on(folder.child(&name.to_string_lossy()));
                None
            }
        };
        match absolute.read_dir() {
            Ok(entries) => entries.flatten().filter_map(with_path).collect(),
            Err(error) => {
                if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
                    give_up_on(folder.clone());
                }
                Vec::new()
            }
        }
    }
}
