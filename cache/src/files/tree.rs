//! The one owner of which files exist and when they changed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::PathBuf;
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::Stamp;
use super::ignore_rules::{IgnoreRules, affects_rules};
use super::stamp::identity;
use super::walk::{Listing, walk};
use super::watch::{Events, Watcher};
use crate::text::RelPath;

/// Counts the refreshes that found a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: RelPath,
    pub kind: ChangeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
}

/// How changes are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    Events,
    /// Every file's stamp is compared on each call, for the given reason.
    Stamps(&'static str),
}

pub(crate) struct FileTree {
    root: PathBuf,
    ignored_paths: Vec<String>,
    /// Folders and files beyond the root that belong to the project all the same.
    outside: Vec<RelPath>,
    watcher: Result<Watcher, &'static str>,
    /// What the last full listing depended on that no watch covers.
    surroundings: Option<[Option<u64>; 2]>,
    files: BTreeMap<RelPath, Stamp>,
    folders: BTreeMap<RelPath, Option<IgnoreRules>>,
    unreadable: BTreeSet<RelPath>,
    revision: Revision,
    /// The latest change of each path since the first listing, and when it was last created.
    history: FxHashMap<RelPath, (Revision, Revision)>,
    /// Paths to look at in the next refresh whatever the events say.
    suspects: BTreeSet<RelPath>,
    /// The files with several hard links, whose stamps are compared whatever the events say.
    linked: BTreeSet<RelPath>,
    found: Vec<Change>,
}

impl FileTree {
    /// Lists nothing until the first refresh.
    pub(crate) fn new(root: PathBuf, ignored_paths: Vec<String>, freshness: Freshness) -> Self {
        Self {
            watcher: match freshness {
                Freshness::Events => Watcher::new(&root),
                Freshness::Stamps(why) => Err(why),
            },
            root,
            ignored_paths,
            outside: Vec::new(),
            surroundings: None,
            files: BTreeMap::new(),
            folders: BTreeMap::new(),
            unreadable: BTreeSet::new(),
            revision: Revision::default(),
            history: FxHashMap::default(),
            suspects: BTreeSet::new(),
            linked: BTreeSet::new(),
            found: Vec::new(),
        }
    }

    /// Takes in every change that has finished, and returns them in order.
    pub(crate) fn refresh(&mut self) -> Vec<Change> {
        let is_first = self.surroundings.is_none();
        let events = self.watcher.as_mut().map_or(Events::Lost, Watcher::drain);
        if let Events::Unavailable(why) = events {
            self.watcher = Err(why);
        }
        let surroundings = Some(self.look_around());
        let is_in_place = std::mem::replace(&mut self.surroundings, surroundings) == surroundings;
        let mut touched = std::mem::take(&mut self.suspects);
        let has_events = if let Events::At(paths) = events {
            touched.extend(paths);
            true
        } else {
            false
        };
        self.apply(&touched);
        if has_events && is_in_place {
            for path in self.linked.clone() {
                self.check(&path, false);
            }
        } else {
            self.relist(&RelPath::root());
        }
        for path in self.outside.clone() {
            // The folder around it is not watched.
            if self.watcher.is_err() || !has_events || !self.folders.contains_key(&path) {
                self.check(&path, false);
            }
        }
        let found = std::mem::take(&mut self.found);
        if !is_first && !found.is_empty() {
            self.record(&found);
        }
        found
    }

    pub(crate) fn set_outside(&mut self, paths: Vec<RelPath>) -> bool {
        let former = std::mem::replace(&mut self.outside, paths);
        let dropped: Vec<_> = former.iter().filter(|path| !self.outside.contains(path)).collect();
        dropped.into_iter().for_each(|path| self.absorb(path, Listing::default()));
        former != self.outside
    }

    /// Makes the next refresh treat `path` as changed.
    pub(crate) fn suspect(&mut self, path: RelPath) {
        self.suspects.insert(path);
    }

    pub(crate) fn revision(&self) -> Revision {
        self.revision
    }

    pub(crate) fn freshness(&self) -> Freshness {
        self.watcher.as_ref().map_or_else(|why| Freshness::Stamps(why), |_| Freshness::Events)
    }

    pub(crate) fn changes_since(&self, since: Revision) -> Vec<Change> {
        if since >= self.revision {
            return Vec::new();
        }
        let changed = self.history.iter().filter(|(_, (changed, _))| *changed > since);
        let change = |(path, (_, created)): (&RelPath, &(Revision, Revision))| {
            let kind = match (self.files.contains_key(path), *created > since) {
                (false, _) => ChangeKind::Deleted,
                (true, true) => ChangeKind::Created,
                (true, false) => ChangeKind::Modified,
            };
            Change { path: path.clone(), kind }
        };
        changed.map(change).collect()
    }

    pub(crate) fn was_deleted(&self, path: &RelPath) -> bool {
        self.history.contains_key(path) && !self.files.contains_key(path)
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

    pub(crate) fn unreadable(&self) -> impl Iterator<Item = &RelPath> {
        self.unreadable.iter()
    }

    /// The root can be swapped for another folder, and git's excludes are in an unwatched one.
    fn look_around(&self) -> [Option<u64>; 2] {
        let excludes = self.root.join(".git/info/exclude").metadata().ok();
        [identity(&self.root), excludes.map(|it| Stamp::of(&it, SystemTime::UNIX_EPOCH).digest)]
    }

    fn apply(&mut self, touched: &BTreeSet<RelPath>) {
        // Files first: an event proves a change even where a listing would see the same stamp.
        let (files, rest): (Vec<_>, Vec<_>) = touched.iter().partition(|path| self.files.contains_key(*path));
        files.into_iter().for_each(|path| self.check(path, true));
        let ruled = touched.iter().filter(|path| affects_rules(path.file_name())).map(RelPath::parent);
        let targets: BTreeSet<RelPath> = ruled.chain(rest.into_iter().cloned()).collect();
        for path in &targets {
            let mut around =
                std::iter::successors(Some(path.clone()), |it| (!it.is_root()).then(|| it.parent())).skip(1);
            if path.is_outside() || !around.any(|folder| targets.contains(&folder)) {
                self.check(path, false);
            }
        }
    }

    /// Brings `path`, and all below it, up to date.
    fn check(&mut self, path: &RelPath, is_known_changed: bool) {
        let now = SystemTime::now();
        let rules = self.rules_around(path);
        let metadata = path.under(&self.root).symlink_metadata().ok();
        let is_included = |is_folder| path.is_root() || rules.as_ref().is_some_and(|it| !it.ignores(path, is_folder));
        match metadata.filter(|metadata| is_included(metadata.is_dir())) {
            Some(metadata) if metadata.is_dir() => self.relist(path),
            Some(metadata) if metadata.is_file() => {
                if let Some(known) = self.files.get_mut(path).filter(|_| is_known_changed) {
                    known.is_reliable = false;
                }
                let files = vec![(path.clone(), Stamp::of(&metadata, now))];
                self.absorb(path, Listing { files, ..Listing::default() });
            }
            _ => self.absorb(path, Listing::default()),
        }
    }

    fn relist(&mut self, folder: &RelPath) {
        let listing =
            self.rules_around(folder).map(|rules| walk(&self.root, folder.clone(), rules, self.watcher.as_ref().ok()));
        self.absorb(folder, listing.unwrap_or_default());
    }

    fn rules_around(&self, path: &RelPath) -> Option<IgnoreRules> {
        if path.is_root() {
            Some(IgnoreRules::outermost(&self.root, &self.ignored_paths))
        } else if self.outside.contains(path) {
            Some(IgnoreRules::default())
        } else {
            self.folders.get(&path.parent())?.clone()
        }
    }

    /// Replaces what is known at and below `scope`.
    fn absorb(&mut self, scope: &RelPath, listing: Listing) {
        // A listing of the root does not reach what lies beyond it.
        let is_covered = |path: &&RelPath| !scope.is_root() || !path.is_outside();
        let folders: Vec<_> = at_or_below(&self.folders, scope).filter(is_covered).cloned().collect();
        folders.iter().for_each(|folder| drop(self.folders.remove(folder)));
        self.folders.extend(listing.folders);
        self.unreadable.retain(|path| !scope.holds(path));
        self.unreadable.extend(listing.unreadable);

        let mut listed: BTreeMap<_, _> = listing.files.into_iter().collect();
        let gone = at_or_below(&self.files, scope).filter(is_covered).filter(|path| !listed.contains_key(*path));
        for path in gone.cloned().collect::<Vec<_>>() {
            self.files.remove(&path);
            self.linked.remove(&path);
            self.found.push(Change { path, kind: ChangeKind::Deleted });
        }
        listed.retain(|path, stamp| {
            let kind = match self.files.get(path) {
                None => ChangeKind::Created,
                Some(known) if known.digest != stamp.digest || !known.is_reliable => ChangeKind::Modified,
                Some(_) => return false,
            };
            self.found.push(Change { path: path.clone(), kind });
            if stamp.is_linked {
                self.linked.insert(path.clone());
            } else {
                self.linked.remove(path);
            }
            true
        });
        if self.files.is_empty() {
            self.files = listed;
        } else {
            self.files.extend(listed);
        }
    }

    fn record(&mut self, changes: &[Change]) {
        self.revision.0 += 1;
        for change in changes {
            let (changed, created) = self.history.entry(change.path.clone()).or_default();
            *changed = self.revision;
            if change.kind == ChangeKind::Created {
                *created = self.revision;
            }
        }
    }
}

fn at_or_below<'a, V>(
    map: &'a BTreeMap<RelPath, V>,
    scope: &RelPath,
) -> impl Iterator<Item = &'a RelPath> + use<'a, V> {
    let prefix = if scope.is_root() { String::new() } else { format!("{scope}/") };
    let own = map.get_key_value(scope).filter(|_| !scope.is_root());
    let below = map.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
    own.into_iter().chain(below.take_while(move |(path, _)| path.as_str().starts_with(&prefix))).map(|(path, _)| path)
}
