//! What users configure: per project, per user, and through environment variables.

mod choices;
mod project;
mod tuning;
mod yaml_edit;

pub(crate) use choices::{chosen_solutions, save_solutions};
pub(crate) use project::{ProjectSettings, SETTINGS_FILES, ServerSettings};
pub(crate) use tuning::Tuning;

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
    pub(crate) user_home: Option<PathBuf>,
}

impl Folders {
    /// Reads a path as people type one: from `base`, or from their home folder after `~`.
    pub(crate) fn expand(&self, typed: &str, base: &Path) -> PathBuf {
        let below_home = typed.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
        match below_home.zip(self.user_home.as_ref()) {
            Some((rest, home)) => home.join(rest.trim_start_matches(['/', '\\'])),
            None => base.join(typed),
        }
    }
}

/// What a project's per-user files are named after.
pub(crate) fn project_key(root: &Path) -> String {
    ContentHash::of(root.as_os_str().as_encoded_bytes()).short()
}
