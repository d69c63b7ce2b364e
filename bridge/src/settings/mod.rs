//! What users configure: per project, per user, and through environment variables.

mod choices;
mod clean_env;
mod project;
mod surroundings;
mod tuning;
mod user;
mod yaml;
mod yaml_edit;

pub(crate) use choices::{chosen_solutions, save_solutions};
pub(crate) use clean_env::cleaned;
pub(crate) use project::{ProjectSettings, SETTINGS_FILES, ServerSettings};
pub(crate) use surroundings::{Surroundings, TOKEN_VARIABLE, Variables};
pub(crate) use tuning::Tuning;
pub(crate) use user::{UserSettings, folder_name};
pub(crate) use yaml::read_yaml;

use std::path::{Path, PathBuf};

use symbridge_cache::text::ContentHash;

/// Where per-user state goes.
#[derive(Clone, Debug)]
pub(crate) struct Folders {
    pub(crate) config: PathBuf,
    /// Everything in here can be deleted.
    pub(crate) cache: PathBuf,
    pub(crate) logs: PathBuf,
    /// Undo journals and baselines, in a folder for each project.
    pub(crate) state: PathBuf,
    /// The language servers that symbridge has installed.
    pub(crate) servers: PathBuf,
    /// The records and sockets of running hosts.
    pub(crate) hosts: PathBuf,
    /// Serena.DotNet's, with its settings and global memories.
    pub(crate) serena: Option<PathBuf>,
    pub(crate) user_home: Option<PathBuf>,
}

impl Folders {
    pub(crate) fn expand(&self, typed: &str, base: &Path) -> PathBuf {
        expand(typed, base, self.user_home.as_deref())
    }

    /// The user's own folder for the project at `root`.
    pub(crate) fn project_state(&self, root: &Path) -> PathBuf {
        self.state.join(project_key(root))
    }
}

/// Reads a path as people type one: from `base`, or from their home folder after `~`.
pub(crate) fn expand(typed: &str, base: &Path, user_home: Option<&Path>) -> PathBuf {
    let below_home = typed.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
    match below_home.zip(user_home) {
        Some((rest, home)) => home.join(rest.trim_start_matches(['/', '\\'])),
        None => base.join(typed),
    }
}

/// What a project's per-user files are named after.
pub(crate) fn project_key(root: &Path) -> String {
    ContentHash::of(root.as_os_str().as_encoded_bytes()).short()
}
