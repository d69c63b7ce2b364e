//! A [`Workspace`] is one project as all its clients share it: its index, settings, servers and features' state.
//!
//! The submodules add its methods by subject.

mod analyzers;
mod dotnet;
mod installed_servers;
mod language_servers;
mod languages;
pub mod nuget;
mod paths;
mod reading;
mod slots;

pub use paths::{Place, in_place};
pub use reading::{changed_meanwhile, skip_of, unreadable};

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use symbridge_base::settings::{ClientEnv, ProjectSettings, SETTINGS_FILES, UserSettings};
use symbridge_cache::files::{Freshness, identity};
use symbridge_cache::index::{Index, Options};
use symbridge_cache::languages::Language;
use symbridge_servers::Supervisor;

use crate::machine::Machine;
use dotnet::DotnetState;
use slots::Slots;

/// One open project. It knows neither its clients nor any feature.
pub struct Workspace {
    pub machine: Arc<Machine>,
    pub index: Arc<Index>,
    pub supervisor: Supervisor,
    /// The user's own folder for this project, outside the project.
    pub state_folder: PathBuf,
    slots: Slots,
    /// For each language, the environment that its server starts in: that of the client whose call first needed it.
    server_environments: Mutex<HashMap<String, Arc<ClientEnv>>>,
    /// Why the built-in C# server is not used, once it has failed to compile or to start.
    built_in_failure: Mutex<Option<String>>,
    /// What has been passed to [`Self::warn`].
    notices: Mutex<Vec<String>>,
    /// The file system's number for the root folder. It changes if the folder is deleted and made again, after which
    /// running servers would go on working in the old one.
    root_identity: Option<u64>,
    settings: Mutex<Arc<ProjectSettings>>,
    dotnet: DotnetState,
}

impl Workspace {
    /// Opens the project at the canonical `root`. It has no files until the first [`Self::refresh`].
    pub fn open(machine: Arc<Machine>, root: &Path, settings: Arc<ProjectSettings>) -> Self {
        let options = Options {
            ignored_paths: settings.ignored_paths.clone(),
            encoding: settings.encoding,
            plain_extensions: settings.plain_extensions(),
            freshness: if machine.is_long_lived {
                machine.freshness
            } else {
                Freshness::Stamps("this process ends after one command")
            },
        };
        let workspace = Self {
            index: Arc::new(Index::new(root.to_owned(), machine.store.clone(), options)),
            supervisor: Supervisor::default(),
            state_folder: machine.folders.project_state(root),
            slots: Slots::default(),
            server_environments: Mutex::default(),
            built_in_failure: Mutex::default(),
            notices: Mutex::default(),
            root_identity: identity(root),
            settings: Mutex::new(settings),
            dotnet: DotnetState::default(),
            machine,
        };
        if workspace.machine.is_long_lived {
            workspace.index.start_background();
        }
        workspace
    }

    pub fn root(&self) -> &Path {
        self.index.root()
    }

    /// Returns the workspace's one value of type `T`, in which a feature keeps what it has derived.
    pub fn slot<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        self.slots.get(None)
    }

    /// As [`Self::slot`], with a separate value for each language.
    pub fn language_slot<T: Default + Send + Sync + 'static>(&self, language: &'static Language) -> Arc<T> {
        self.slots.get(Some(language))
    }

    pub fn settings(&self) -> Arc<ProjectSettings> {
        self.settings.lock().clone()
    }

    /// Switches to `settings`, and returns whether it could.
    ///
    /// It cannot if they change what the index holds, or if the root folder has been replaced. The caller then has to
    /// open a new workspace.
    pub(crate) fn adopt(&self, settings: &Arc<ProjectSettings>) -> bool {
        if identity(self.root()) != self.root_identity {
            return false;
        }
        let mut current = self.settings.lock();
        if !Arc::ptr_eq(&current, settings) && !give_same_index(&current, settings) {
            return false;
        }
        *current = settings.clone();
        true
    }

    /// Says what is wrong with the settings, the solution or the store, and what has been passed to [`Self::warn`].
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.settings().warnings.clone();
        warnings.extend(self.dotnet_scope().unreadable.iter().map(ToString::to_string));
        if let Err(error) = UserSettings::load(&self.machine.folders) {
            warnings.push(error.message);
        }
        if SETTINGS_FILES.iter().all(|file| self.root().join(file).is_file()) {
            let [preferred, unread] = SETTINGS_FILES;
            warnings.push(format!("{unread} is not read, because there is {preferred}"));
        }
        if let Some(warning) = self.untrusted_settings_warning() {
            warnings.push(warning.to_owned());
        }
        if let Some(notice) = self.machine.store.notice() {
            warnings.push(notice);
        }
        warnings.extend(self.notices.lock().iter().cloned());
        warnings
    }

    /// Adds something that has happened to the warnings, once.
    pub fn warn(&self, notice: String) {
        let mut notices = self.notices.lock();
        if !notices.contains(&notice) {
            tracing::warn!("{notice}");
            notices.push(notice);
        }
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.index.stop_background();
    }
}

/// Whether an index holds the same under both settings.
fn give_same_index(old: &ProjectSettings, new: &ProjectSettings) -> bool {
    old.ignored_paths == new.ignored_paths
        && old.encoding == new.encoding
        && old.plain_extensions() == new.plain_extensions()
}
