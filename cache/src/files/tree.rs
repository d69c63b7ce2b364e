//! Keeps the list of a project's files up to date. It is the one owner of which files exist.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::history::{Change, ChangeKind, History, Revision};
use super::ignore_rules::{GIT_EXCLUDES, IgnoreRules, affects_rules};
use super::stamp::{Stamp, identity};
use super::walk::{Listing, walk};
use super::watch::{Events, Watcher};
use crate::text::RelPath;

/// How changes are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// The system reports them.
    Events,
    /// Every file's stamp is compared on each call, for the given reason.
    Stamps(&'static str),
}

/// The files and folders of a project that are not ignored, as of the last refresh.
pub(crate) struct FileTree {
    root: PathBuf,
    ignored_paths: Vec<String>,
    /// Folders and files beyond the root that belong to the project all the same.
    outside: Vec<RelPath>,
    /// The watcher, or the reason why there is none.
    watcher: Result<Watcher, &'static str>,
    /// It is `None` until the first refresh.
    unwatched: Option<UnwatchedState>,

    files: BTreeMap<RelPath, Stamp>,
    /// Each folder with the rules inside it, or with `None` if all its contents are ignored.
    folders: BTreeMap<RelPath, Option<IgnoreRules>>,
    unreadable: BTreeSet<RelPath>,
    /// The files with several hard links, whose stamps are compared whatever the events say.
    linked: BTreeSet<RelPath>,

    history: History,
    /// The paths that the next refresh treats as changed, whatever the events say.
    suspects: BTreeSet<RelPath>,
    /// The changes that the next refresh returns.
    unreported: Vec<Change>,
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
            excludes_digest: excludes.map(|metadata| Stamp::of(&metadata, SystemTime::UNIX_EPOCH).digest),
        }
    }
}

impl FileTree {
    /// Nothing is listed until the first refresh.
    pub(crate) fn new(root: PathBuf, ignored_paths: Vec<String>, freshness: Freshness) -> Self {
        let watcher = match freshness {
            Freshness::Events => Watcher::new(&root),
            Freshness::Stamps(why) => Err(why),
        };
        Self {
            root,
            ignored_paths,
            outside: Vec::new(),
            watcher,
            unwatched: None,
            files: BTreeMap::new(),
            folders: BTreeMap::new(),
            unreadable: BTreeSet::new(),
            linked: BTreeSet::new(),
            history: History::default(),
            suspects: BTreeSet::new(),
            unreported: Vec::new(),
        }
    }

    /// Takes in every change that has finished, and returns them in order.
    pub(crate) fn refresh(&mut self) -> Vec<Change> {
        let events = self.take_events();
        let has_all_events = events.is_some();
        let previous = self.unwatched.replace(UnwatchedState::of(&self.root));

        let mut touched = std::mem::take(&mut self.suspects);
        touched.extend(events.unwrap_or_default());
        self.update_touched(&touched);

        if has_all_events && previous == self.unwatched {
            for path in self.linked.clone() {
                self.update(&path);
            }
        } else {
            self.relist(&RelPath::root());
        }
        for path in self.outside.clone() {
            // An outside folder is watched once it is listed, but the folder around it never is.
            if !has_all_events || !self.folders.contains_key(&path) {
                self.update(&path);
            }
        }

        let changes = std::mem::take(&mut self.unreported);
        // The first listing is where the history starts, and is no change.
        if previous.is_some() {
            self.history.record(&changes);
        }
        changes
    }

    /// Sets the paths beyond the root that the next refresh lists. Returns whether they differ from before.
    pub(crate) fn set_outside(&mut self, paths: Vec<RelPath>) -> bool {
        let former = std::mem::replace(&mut self.outside, paths);
        for path in &former {
            if !self.outside.contains(path) {
                self.replace(path, Listing::default());
            }
        }
        former != self.outside
    }

    /// Makes the next refresh treat `path` as changed.
    pub(crate) fn suspect(&mut self, path: RelPath) {
        self.suspects.insert(path);
    }

    pub(crate) fn revision(&self) -> Revision {
        self.history.revision()
    }

    pub(crate) fn freshness(&self) -> Freshness {
        match self.watcher {
            Ok(_) => Freshness::Events,
            Err(why) => Freshness::Stamps(why),
        }
    }

    pub(crate) fn changes_since(&self, since: Revision) -> Vec<Change> {
        self.history.changes_since(since, |path| self.files.contains_key(path))
    }

    pub(crate) fn was_deleted(&self, path: &RelPath) -> bool {
        self.history.has_changed(path) && !self.files.contains_key(path)
    }

    pub(crate) fn stamp(&self, path: &RelPath) -> Option<Stamp> {
        self.files.get(path).copied()
    }

    /// Whether `path` is one of the project's files or folders.
    pub(crate) fn contains(&self, path: &RelPath) -> bool {
        self.files.contains_key(path) || self.folders.get(path).is_some_and(Option::is_some)
    }

    /// The files at or below `scope`, in order.
    pub(crate) fn files(&self, scope: &RelPath) -> impl Iterator<Item = &RelPath> {
        at_or_below(&self.files, scope)
    }

    /// The folders that could not be listed, and the entries whose names are not Unicode.
    pub(crate) fn unreadable(&self) -> impl Iterator<Item = &RelPath> {
        self.unreadable.iter()
    }

    /// The paths that have had events since the last call, or `None` if events cannot tell what has changed.
    fn take_events(&mut self) -> Option<BTreeSet<RelPath>> {
        match self.watcher.as_mut().ok()?.drain() {
            Events::At(paths) => Some(paths),
            Events::Lost => None,
            Events::Unavailable(why) => {
                self.watcher = Err(why);
                None
            }
        }
    }

    /// Brings the paths that had events up to date.
    fn update_touched(&mut self, touched: &BTreeSet<RelPath>) {
        // Files come first: an event proves a change even where a listing would see the same stamp.
        let (known_files, others): (Vec<_>, Vec<_>) = touched.iter().partition(|path| self.files.contains_key(*path));
        for path in known_files {
            if let Some(stamp) = self.files.get_mut(path) {
                stamp.is_reliable = false;
            }
            self.update(path);
        }

        let mut targets: BTreeSet<RelPath> = others.into_iter().cloned().collect();
        // A change to a file such as `.gitignore` can hide or reveal anything in its folder.
        targets.extend(touched.iter().filter(|path| affects_rules(path.file_name())).map(RelPath::parent));
        for path in &targets {
            // Updating a folder takes in all that is below it.
            if path.is_outside() || !has_ancestor_in(path, &targets) {
                self.update(path);
            }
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
            _ => self.replace(path, Listing::default()),
        }
    }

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
            Some(IgnoreRules::outermost(&self.root, &self.ignored_paths))
        } else if self.outside.contains(path) {
            Some(IgnoreRules::default())
        } else {
            self.folders.get(&path.parent())?.clone()
        }
    }

    /// Replaces what is known at and below `scope` with `listing`, and notes the changes.
    fn replace(&mut self, scope: &RelPath, listing: Listing) {
        let old_folders: Vec<RelPath> = reached_by_listing(&self.folders, scope).cloned().collect();
        for folder in &old_folders {
            self.folders.remove(folder);
        }
        self.folders.extend(listing.folders);
        self.unreadable.retain(|path| !scope.holds(path));
        self.unreadable.extend(listing.unreadable);

        let mut listed: BTreeMap<RelPath, Stamp> = listing.files.into_iter().collect();
        let gone = reached_by_listing(&self.files, scope).filter(|path| !listed.contains_key(*path));
        for path in gone.cloned().collect::<Vec<_>>() {
            self.files.remove(&path);
            self.linked.remove(&path);
            self.unreported.push(Change { path, kind: ChangeKind::Deleted });
        }

        listed.retain(|path, stamp| self.note_if_changed(path, *stamp));
        // Taking over the whole map spares the first listing an insertion for each file.
        if self.files.is_empty() {
            self.files = listed;
        } else {
            self.files.extend(listed);
        }
    }

    /// Notes a change if the file is new or may differ from what is known. Returns whether it did.
    fn note_if_changed(&mut self, path: &RelPath, stamp: Stamp) -> bool {
        let kind = match self.files.get(path) {
            None => ChangeKind::Created,
            Some(known) if known.digest != stamp.digest || !known.is_reliable => ChangeKind::Modified,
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
    let mut folder = path.clone();
    while !folder.is_root() {
        folder = folder.parent();
        if paths.contains(&folder) {
            return true;
        }
    }
    false
}

/// The keys of `map` that a listing of `scope` would find. A listing of the root does not reach
/// what lies beyond it.
fn reached_by_listing<'a, V>(map: &'a BTreeMap<RelPath, V>, scope: &'a RelPath) -> impl Iterator<Item = &'a RelPath> {
    at_or_below(map, scope).filter(|path| !(scope.is_root() && path.is_outside()))
}

/// The keys of `map` that `scope` holds, in order.
fn at_or_below<'a, V>(
    map: &'a BTreeMap<RelPath, V>,
    scope: &RelPath,
) -> impl Iterator<Item = &'a RelPath> + use<'a, V> {
    // `src` is looked up apart from `src/...`, since `src.txt` sorts between them.
    let own = if scope.is_root() { None } else { map.get_key_value(scope) };
    let prefix = if scope.is_root() { String::new() } else { format!("{scope}/") };
    let from_prefix = map.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
    let below = from_prefix.take_while(move |(path, _)| path.as_str().starts_with(&prefix));
    own.into_iter().chain(below).map(|(path, _)| path)
}
