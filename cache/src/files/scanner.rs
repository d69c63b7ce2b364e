//! Keeps the list of a project's files up to date. It is the one owner of which files exist.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::RwLock;

use super::history::{Change, ChangeKind};
use super::ignore_rules::{GIT_EXCLUDES, IgnoreRules, affects_rules};
use super::list::{FileList, Freshness, at_or_below};
use super::stamp::{Stamp, identity};
use super::tracked::TrackedFiles;
use super::walk::{Listing, walk};
use super::watch::{Events, Watcher};
use crate::text::RelPath;

/// Compares the disk with a [`FileList`], and brings the list up to date.
pub(crate) struct Scanner {
    root: PathBuf,
    ignored_paths: Vec<String>,
    /// Folders and files beyond the root that belong to the project all the same.
    outside: Vec<RelPath>,
    /// The watcher, or the reason why there is none.
    watcher: Result<Watcher, &'static str>,
    /// It is `None` until the first scan.
    unwatched: Option<UnwatchedState>,
    /// The ignore rules of every folder share it.
    tracked: Arc<RwLock<TrackedFiles>>,

    /// Its lock is never held while the disk is read, so that its readers do not wait for a scan.
    list: Arc<RwLock<FileList>>,
    /// The files with several hard links. A write through another link raises no event here, so their stamps are
    /// compared in every scan.
    linked: BTreeSet<RelPath>,
    /// The changes that the next scan returns.
    unreported: Vec<Change>,
}

/// What one scan has found.
pub(crate) struct Scan {
    /// In the order in which they were found.
    pub(crate) changes: Vec<Change>,
    /// Whether this was the first listing, in which every file is new.
    pub(crate) is_first: bool,
}

/// What a listing depends on that no watch covers. When it changes, everything is listed again.
#[derive(Clone, Copy, PartialEq, Eq)]
struct UnwatchedState {
    /// The root can be swapped for another folder.
    root_identity: Option<u64>,
    /// Git's excludes are in a folder that is ignored, and so not watched.
    excludes_digest: Option<u64>,
}

impl UnwatchedState {
    fn of(root: &Path) -> Self {
        let excludes = root.join(GIT_EXCLUDES).metadata().ok();
        Self {
            root_identity: identity(root),
            // Only the digest is used, which does not depend on the time that is passed in.
            excludes_digest: excludes.map(|metadata| Stamp::of(&metadata, SystemTime::UNIX_EPOCH).digest),
        }
    }
}

impl Scanner {
    /// Nothing is listed until the first scan.
    pub(crate) fn new(root: PathBuf, ignored_paths: Vec<String>, freshness: Freshness) -> Self {
        let watcher = match freshness {
            Freshness::Events => Watcher::new(&root),
            Freshness::Stamps(why) => Err(why),
        };
        let freshness = match watcher {
            Ok(_) => Freshness::Events,
            Err(why) => Freshness::Stamps(why),
        };
        Self {
            root,
            ignored_paths,
            outside: Vec::new(),
            watcher,
            unwatched: None,
            tracked: Arc::default(),
            list: Arc::new(RwLock::new(FileList::new(freshness))),
            linked: BTreeSet::new(),
            unreported: Vec::new(),
        }
    }

    pub(crate) fn list(&self) -> Arc<RwLock<FileList>> {
        self.list.clone()
    }

    /// Takes in every change that has finished.
    ///
    /// `suspects` are files that the caller has seen to differ. They count as changed, whatever the events say.
    pub(crate) fn scan(&mut self, suspects: BTreeSet<RelPath>) -> Scan {
        let events = self.take_events();
        let has_all_events = events.is_some();
        let previous = self.unwatched.replace(UnwatchedState::of(&self.root));
        let retracked = self.tracked.write().update(&self.root);

        let mut touched = suspects;
        touched.extend(events.unwrap_or_default());
        self.update_touched(&touched);

        let events_tell_everything = has_all_events && previous == self.unwatched;
        if events_tell_everything {
            self.update_tracking(retracked);
            for path in self.linked.clone() {
                self.update(&path);
            }
        } else {
            self.relist(&RelPath::root());
        }
        for path in self.outside.clone() {
            // Events cover an outside folder once it is listed. Its parent is never watched, so an outside file, or a
            // folder that does not exist yet, has to be looked at in every scan.
            let is_listed = self.list.read().folders.contains_key(&path);
            if !has_all_events || !is_listed {
                self.update(&path);
            }
        }

        Scan { changes: std::mem::take(&mut self.unreported), is_first: previous.is_none() }
    }

    /// Sets the paths beyond the root that the next scan lists. Returns whether they differ from before.
    pub(crate) fn set_outside(&mut self, paths: Vec<RelPath>) -> bool {
        let former = std::mem::replace(&mut self.outside, paths);
        for path in &former {
            if !self.outside.contains(path) {
                // An empty listing removes all that was known below the path.
                self.replace(path, Listing::default());
            }
        }
        former != self.outside
    }

    /// The paths that have had events since the last call, or `None` if events cannot tell what has changed.
    fn take_events(&mut self) -> Option<BTreeSet<RelPath>> {
        match self.watcher.as_mut().ok()?.drain() {
            Events::At(paths) => Some(paths),
            Events::Lost => None,
            Events::Unavailable(why) => {
                self.watcher = Err(why);
                self.list.write().freshness = Freshness::Stamps(why);
                None
            }
        }
    }

    /// Brings the paths that had events up to date.
    fn update_touched(&mut self, touched: &BTreeSet<RelPath>) {
        // An event proves that a known file has changed, even if its stamp is the same. Marking the old stamp as
        // unreliable makes `update` report the change.
        let (known_files, others): (Vec<_>, Vec<_>) =
            touched.iter().partition(|path| self.list.read().files.contains_key(*path));
        for path in known_files {
            if let Some(stamp) = self.list.write().files.get_mut(path) {
                stamp.is_reliable = false;
            }
            self.update(path);
        }

        let mut targets: BTreeSet<RelPath> = others.into_iter().cloned().collect();
        // A change to a file such as `.gitignore` can hide or reveal anything in its folder.
        targets.extend(touched.iter().filter(|path| affects_rules(path.file_name())).map(RelPath::parent));
        for path in &targets {
            // Updating a folder takes in all that is below it, so a path below another target needs no update of its
            // own. The root counts as an ancestor of an outside path too, but its listing does not reach there.
            if path.is_outside() || !has_ancestor_in(path, &targets) {
                self.update(path);
            }
        }
    }

    /// Takes in that git has begun or ceased to track the files at `paths`, which shows or hides those that it ignores.
    fn update_tracking(&mut self, paths: Vec<RelPath>) {
        for path in paths {
            let list = self.list.read();
            // There is nothing to do if the file is now tracked and already listed, or is untracked and not listed. The
            // `false` says that the path is no folder.
            if list.files.contains_key(&path) == self.tracked.read().has(&path, false) {
                continue;
            }
            // The file may lie deep in an ignored folder, which is then listed from its top.
            let below_listed = path.ancestors().find(|ancestor| list.folders.contains_key(&ancestor.parent()));
            drop(list);
            self.update(&below_listed.unwrap_or(path));
        }
    }

    /// Brings `path`, and all below it, up to date.
    fn update(&mut self, path: &RelPath) {
        let now = SystemTime::now();
        let metadata = path.under(&self.root).symlink_metadata().ok();
        match metadata.filter(|metadata| self.includes(path, metadata.is_dir())) {
            Some(metadata) if metadata.is_dir() => self.relist(path),
            Some(metadata) if metadata.is_file() => {
                let files = vec![(path.clone(), Stamp::of(&metadata, now))];
                self.replace(path, Listing { files, ..Listing::default() });
            }
            // It is gone, ignored, or something else, such as a symbolic link.
            _ => self.replace(path, Listing::default()),
        }
    }

    /// Walks `folder` on disk, and replaces all that is known below it.
    fn relist(&mut self, folder: &RelPath) {
        let listing = match self.rules_around(folder) {
            Some(rules) => walk(&self.root, folder.clone(), rules, self.watcher.as_ref().ok()),
            None => Listing::default(),
        };
        self.replace(folder, listing);
    }

    /// Whether the rules let `path` be part of the project.
    fn includes(&self, path: &RelPath, is_folder: bool) -> bool {
        path.is_root() || self.rules_around(path).is_some_and(|rules| !rules.ignores(path, is_folder))
    }

    /// The rules of the folder that holds `path`, or `None` if that folder is not part of the project.
    fn rules_around(&self, path: &RelPath) -> Option<IgnoreRules> {
        if path.is_root() {
            Some(IgnoreRules::outermost(&self.root, &self.ignored_paths, self.tracked.clone()))
        } else if self.outside.contains(path) {
            // A path beyond the root starts without patterns, since those of the root do not reach there.
            Some(IgnoreRules::default())
        } else {
            self.list.read().folders.get(&path.parent())?.clone()
        }
    }

    /// Replaces what is known at and below `scope` with `listing`, and notes the changes.
    fn replace(&mut self, scope: &RelPath, listing: Listing) {
        // Locking through a clone leaves `self` free to be changed while the lock is held.
        let shared_list = self.list.clone();
        let mut list = shared_list.write();
        let old_folders: Vec<RelPath> = reached_by_listing(&list.folders, scope).cloned().collect();
        for folder in &old_folders {
            list.folders.remove(folder);
        }
        list.folders.extend(listing.folders);
        list.unreadable.retain(|path| !scope.holds(path));
        list.unreadable.extend(listing.unreadable);

        let mut listed: BTreeMap<RelPath, Stamp> = listing.files.into_iter().collect();
        let gone = reached_by_listing(&list.files, scope).filter(|path| !listed.contains_key(*path));
        for path in gone.cloned().collect::<Vec<_>>() {
            list.files.remove(&path);
            self.linked.remove(&path);
            self.unreported.push(Change { path, kind: ChangeKind::Deleted });
        }

        // Only the new and changed files need storing.
        listed.retain(|path, stamp| self.note_if_changed(path, list.files.get(path), *stamp));
        // Taking over the whole map spares the first listing an insertion for each file.
        if list.files.is_empty() {
            list.files = listed;
        } else {
            list.files.extend(listed);
        }
    }

    /// Notes a change if the file is new or may differ from what is known. Returns whether it did.
    fn note_if_changed(&mut self, path: &RelPath, known: Option<&Stamp>, stamp: Stamp) -> bool {
        let kind = match known {
            None => ChangeKind::Created,
            Some(known) if !known.proves_unchanged(stamp) => ChangeKind::Modified,
            Some(_) => return false,
        };
        self.unreported.push(Change { path: path.clone(), kind });
        if stamp.is_linked {
            self.linked.insert(path.clone());
        } else {
            self.linked.remove(path);
        }
        true
    }
}

/// Whether one of the folders around `path` is in `paths`.
fn has_ancestor_in(path: &RelPath, paths: &BTreeSet<RelPath>) -> bool {
    path.ancestors().skip(1).any(|folder| paths.contains(&folder))
}

/// The keys of `map` that a listing of `scope` would find. A listing of the root does not reach
/// what lies beyond it.
fn reached_by_listing<'a, V>(map: &'a BTreeMap<RelPath, V>, scope: &'a RelPath) -> impl Iterator<Item = &'a RelPath> {
    at_or_below(map, scope).filter(|path| !(scope.is_root() && path.is_outside()))
}
