//! What all the projects of one process share: the user's folders, the store and the installer.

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
    pub freshness: Freshness,
    /// Whether the process outlives one call, so that watching and indexing ahead pay off.
    pub is_long_lived: bool,
    /// The projects that the user has named on a command line.
    pub named_roots: Mutex<HashSet<PathBuf>>,
    pub usage: Usage,
}

/// What this process has done.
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
    /// The call has ended when the result is dropped.
    pub fn count_call(&self) -> impl Drop {
        struct Ending<'a>(&'a AtomicU64);
        impl Drop for Ending<'_> {
            fn drop(&mut self) {
                self.0.fetch_add(1, Ordering::Relaxed);
            }
        }
        self.calls_begun.fetch_add(1, Ordering::Relaxed);
        Ending(&self.calls_ended)
    }
}

impl Machine {
    /// Whether the settings in `root` may name programs to run.
    pub fn trusts(&self, root: &Path) -> bool {
        let is_registered = |settings: UserSettings| settings.projects.iter().any(|it| is_same_project(&it.root, root));
        self.was_named(root) || UserSettings::load(&self.folders).is_ok_and(is_registered)
    }

    /// Whether the user has named `root`, or the project that it is a worktree of, on a command line.
    pub fn was_named(&self, root: &Path) -> bool {
        self.named_roots.lock().iter().any(|named| is_same_project(named, root))
    }
}
