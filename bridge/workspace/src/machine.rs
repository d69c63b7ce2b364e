//! This module holds what all the projects of one process share: the user's folders, the store and the installer.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use parking_lot::Mutex;
use symbridge_base::settings::{Folders, UserSettings};
use symbridge_cache::files::Freshness;
use symbridge_cache::store::Store;
use symbridge_servers::Installer;

use crate::worktrees::is_same_project;

/// The user's folders, and what lives in them.
pub struct Machine {
    pub folders: Folders,
    pub installer: Installer,
    pub store: Arc<Store>,
    /// How a long-lived process learns of changes to files.
    pub freshness: Freshness,
    /// Whether the process outlives one call, so that watching and indexing ahead pay off.
    pub is_long_lived: bool,
    /// The projects that the user has named on a command line.
    pub named_roots: Mutex<HashSet<PathBuf>>,
    pub usage: Usage,
}

impl Machine {
    /// Whether the settings in `root` may name programs to run. They may if the user has named or registered it.
    pub fn trusts(&self, root: &Path) -> bool {
        if self.was_named(root) {
            return true;
        }
        let Ok(settings) = UserSettings::load(&self.folders) else { return false };
        settings.projects.iter().any(|registered| is_same_project(&registered.root, root))
    }

    /// Whether the user has named `root`, or the project that it is a worktree of, on a command line.
    pub fn was_named(&self, root: &Path) -> bool {
        self.named_roots.lock().iter().any(|named| is_same_project(named, root))
    }
}

/// Records when this process started, and counts the calls that it has served.
pub struct Usage {
    pub started: Instant,
    pub calls_begun: AtomicU64,
    pub calls_ended: AtomicU64,
}

impl Default for Usage {
    fn default() -> Self {
        Self { started: Instant::now(), calls_begun: 0.into(), calls_ended: 0.into() }
    }
}

impl Usage {
    /// Counts a call as begun. It counts as ended when the result is dropped, also after a panic or a cancellation.
    pub fn count_call(&self) -> impl Drop {
        self.calls_begun.fetch_add(1, Ordering::Relaxed);
        IncrementOnDrop(&self.calls_ended)
    }
}

struct IncrementOnDrop<'a>(&'a AtomicU64);

impl Drop for IncrementOnDrop<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}
