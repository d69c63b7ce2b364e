//! Files that the server's answers follow from and that the index may not see: ignored ones, and those above the root.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::dialect::{Stamp, stamp};

#[derive(Default)]
pub(crate) struct Watched {
    /// What MSBuild read.
    inputs: Mutex<BTreeMap<PathBuf, Stamp>>,
    /// What the compiler reads.
    sources: Mutex<BTreeMap<PathBuf, Stamp>>,
}

impl Watched {
    pub(super) fn add_inputs<'a>(&self, files: impl Iterator<Item = &'a PathBuf>) {
        let mut inputs = self.inputs.lock();
        for file in files {
            inputs.entry(file.clone()).or_insert_with(|| stamp(file));
        }
    }

    pub(super) fn add_source(&self, file: &Path) {
        self.sources.lock().insert(file.to_owned(), stamp(file));
    }

    pub(crate) fn has_input_changed(&self) -> bool {
        self.inputs.lock().iter().any(|(file, known)| stamp(file) != *known)
    }

    /// The sources that have changed since this was last asked.
    pub(crate) fn take_changed_sources(&self) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        for (file, known) in self.sources.lock().iter_mut() {
            let now = stamp(file);
            if now != *known {
                *known = now;
                changed.push(file.clone());
            }
        }
        changed
    }
}
