//! What users configure: per project, per user, and through environment variables.

mod choices;
mod clean_env;
mod client_env;
mod env_options;
mod project;
mod user;
mod yaml;
mod yaml_edit;

pub use choices::{chosen_solutions, save_solutions};
pub use clean_env::cleaned;
pub use client_env::{ClientEnv, TOKEN_VARIABLE, Variables};
pub use env_options::EnvOptions;
pub use project::{ProjectSettings, SETTINGS_FILES, ServerSettings};
pub use user::{UserSettings, folder_name};
pub use yaml::read_yaml;

use std::path::{Path, PathBuf};

use symbridge_cache::text::ContentHash;

/// Where per-user state goes.
#[derive(Clone, Debug)]
pub struct Folders {
    pub config: PathBuf,
    /// Everything in here can be deleted.
    pub cache: PathBuf,
    pub logs: PathBuf,
    /// Undo journals and baselines, in a folder for each project.
    pub state: PathBuf,
    /// The language servers that symbridge has installed.
    pub servers: PathBuf,
    /// The records and sockets of running hosts.
    pub hosts: PathBuf,
    /// Serena.DotNet's, with its settings and global memories.
    pub serena: Option<PathBuf>,
    pub user_home: Option<PathBuf>,
}

impl Folders {
    pub fn expand(&self, typed: &str, base: &Path) -> PathBuf {
        expand(typed, base, self.user_home.as_deref())
    }

    /// The user's own folder for the project at `root`.
    pub fn project_state(&self, root: &Path) -> PathBuf {
        self.state.join(project_key(root))
    }
}

/// Reads a path as people type one: from `base`, or from their home folder after `~`.
pub fn expand(typed: &str, base: &Path, user_home: Option<&Path>) -> PathBuf {
    let below_home = typed.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
    match below_home.zip(user_home) {
        Some((rest, home)) => home.join(rest.trim_start_matches(['/', '\\'])),
        None => base.join(typed),
    }
}

/// What a project's per-user files are named after.
pub fn project_key(root: &Path) -> String {
    ContentHash::of(root.as_os_str().as_encoded_bytes()).short()
}
