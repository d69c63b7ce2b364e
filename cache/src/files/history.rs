//! Remembers when each file last changed, so that anyone can ask what has changed since they last looked.

use rustc_hash::FxHashMap;

use crate::text::RelPath;

/// A version of the project's files. It counts the refreshes that found a change.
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

/// The latest change of each path since the project was first listed.
#[derive(Default)]
pub(super) struct History {
    revision: Revision,
    latest: FxHashMap<RelPath, Latest>,
}

#[derive(Default)]
struct Latest {
    changed: Revision,
    /// When the file was last created. It is the first revision for a file that was there from the start.
    created: Revision,
}

impl History {
    pub(super) fn revision(&self) -> Revision {
        self.revision
    }

    /// Makes `changes` the next revision, if there are any.
    pub(super) fn record(&mut self, changes: &[Change]) {
        if changes.is_empty() {
            return;
        }
        self.revision.0 += 1;
        for change in changes {
            let latest = self.latest.entry(change.path.clone()).or_default();
            latest.changed = self.revision;
            if change.kind == ChangeKind::Created {
                latest.created = self.revision;
            }
        }
    }

    /// One change for each path that changed after `since`, in no order.
    pub(super) fn changes_since(&self, since: Revision, exists: impl Fn(&RelPath) -> bool) -> Vec<Change> {
        if since >= self.revision {
            return Vec::new();
        }
        let mut changes = Vec::new();
        for (path, latest) in &self.latest {
            if latest.changed <= since {
                continue;
            }
            let kind = if !exists(path) {
                ChangeKind::Deleted
            } else if latest.created > since {
                ChangeKind::Created
            } else {
                ChangeKind::Modified
            };
            changes.push(Change { path: path.clone(), kind });
        }
        changes
    }

    pub(super) fn has_changed(&self, path: &RelPath) -> bool {
        self.latest.contains_key(path)
    }
}
