//! The files and folders that a project has, and the history of their changes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use super::history::{Change, History, Revision};
use super::ignore_rules::IgnoreRules;
use super::stamp::Stamp;
use crate::text::RelPath;

/// How changes are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// The system reports them.
    Events,
    /// Every file's size and times are compared on each call. The text says why events cannot be used.
    Stamps(&'static str),
}

/// What the scanner has found, without what is ignored. Reading it touches no disk.
pub(crate) struct FileList {
    pub(super) files: BTreeMap<RelPath, Stamp>,
    /// Each folder with the rules inside it, or with `None` if all its contents are ignored.
    pub(super) folders: BTreeMap<RelPath, Option<IgnoreRules>>,
    pub(super) unreadable: BTreeSet<RelPath>,
    pub(super) freshness: Freshness,
    history: History,
}

impl FileList {
    pub(crate) fn new(freshness: Freshness) -> Self {
        Self {
            files: BTreeMap::new(),
            folders: BTreeMap::new(),
            unreadable: BTreeSet::new(),
            freshness,
            history: History::default(),
        }
    }

    /// Adds `changes` to the history, which begins a new revision if there are any.
    pub(crate) fn record(&mut self, changes: &[Change]) {
        self.history.record(changes);
    }

    pub(crate) fn revision(&self) -> Revision {
        self.history.revision()
    }

    pub(crate) fn freshness(&self) -> Freshness {
        self.freshness
    }

    pub(crate) fn changes_since(&self, since: Revision) -> Vec<Change> {
        self.history.changes_since(since, |path| self.files.contains_key(path))
    }

    /// Whether `path` was one of the project's files earlier in this run, and is not now.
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
}

/// The keys of `map` that `scope` holds, in order.
pub(super) fn at_or_below<'a, V>(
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
