//! Notices changes to files that the server's answers depend on and that the index may not see: ignored ones, and
//! those above the root.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::disk::Stamp;

/// The stamp that each file had when it was last looked at, or `None` if it was absent.
type Stamps = BTreeMap<PathBuf, Option<Stamp>>;

/// The files that are looked at before each question to one run of the built-in server.
#[derive(Default)]
pub(crate) struct WatchedFiles {
    /// The files that MSBuild read. A change to one of them takes a restart.
    inputs: Mutex<Stamps>,
    /// The files that the compiler reads. A change to one of them is passed on to the server.
    sources: Mutex<Stamps>,
}

impl WatchedFiles {
    /// Watches files that MSBuild has read. One that is watched already keeps its first stamp, so that a change since
    /// the earlier load is still noticed.
    pub(super) fn add_inputs<'a>(&self, files: impl Iterator<Item = &'a PathBuf>) {
        let mut inputs = self.inputs.lock();
        for file in files {
            inputs.entry(file.clone()).or_insert_with(|| Stamp::of(file));
        }
    }

    pub(super) fn add_source(&self, file: &Path) {
        self.sources.lock().insert(file.to_owned(), Stamp::of(file));
    }

    pub(crate) fn has_input_changed(&self) -> bool {
        self.inputs.lock().iter().any(|(file, known)| Stamp::of(file) != *known)
    }

    pub(crate) fn has_any_changed(&self) -> bool {
        self.has_input_changed() || self.sources.lock().iter().any(|(file, known)| Stamp::of(file) != *known)
    }

    /// The sources that have changed since the last call.
    pub(crate) fn take_changed_sources(&self) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        for (file, known) in self.sources.lock().iter_mut() {
            let stamp = Stamp::of(file);
            if stamp != *known {
                *known = stamp;
                changed.push(file.clone());
            }
        }
        changed
    }
}
