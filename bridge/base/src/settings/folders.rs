//! This module names the folders in which symbridge keeps what belongs to one user.

use std::path::{Path, PathBuf};

use symbridge_cache::text::ContentHash;

/// The user's own folders.
#[derive(Clone, Debug)]
pub struct Folders {
    /// It holds the user's settings, and the saved choices of solutions.
    pub config: PathBuf,
    /// Everything in here can be deleted.
    pub cache: PathBuf,
    pub logs: PathBuf,
    /// It holds undo journals and baselines, in a folder for each project. A baseline is the errors that a check has
    /// saved, so that a later one can show only those that are new.
    pub state: PathBuf,
    /// It holds the language servers that symbridge has installed.
    pub servers: PathBuf,
    /// It holds the records and sockets of running hosts.
    pub hosts: PathBuf,
    /// The folder of Serena.DotNet, another MCP server, whose settings and global memories are used too.
    pub serena: Option<PathBuf>,
    pub user_home: Option<PathBuf>,
}

impl Folders {
    /// Puts all of symbridge's own folders below `home`. It knows no others.
    pub fn below(home: &Path) -> Self {
        Self {
            config: home.join("config"),
            cache: home.join("cache"),
            logs: home.join("logs"),
            state: home.join("state"),
            servers: home.join("servers"),
            hosts: home.join("hosts"),
            serena: None,
            user_home: None,
        }
    }

    /// As [`expand`], with this user's home folder.
    pub fn expand(&self, typed: &str, base: &Path) -> PathBuf {
        expand(typed, base, self.user_home.as_deref())
    }

    /// Returns the user's own folder for the project at `root`.
    pub fn project_state(&self, root: &Path) -> PathBuf {
        self.state.join(project_key(root))
    }
}

/// Reads a path as people type one: from their home folder after `~`, and else from `base`.
pub fn expand(typed: &str, base: &Path, user_home: Option<&Path>) -> PathBuf {
    if let Some(home) = user_home
        && let Some(rest) = typed.strip_prefix('~')
        && (rest.is_empty() || rest.starts_with(['/', '\\']))
    {
        return home.join(rest.trim_start_matches(['/', '\\']));
    }
    base.join(typed)
}

/// Returns the short hash that a project's per-user files are named after.
pub(super) fn project_key(root: &Path) -> String {
    ContentHash::of(root.as_os_str().as_encoded_bytes()).short()
}
