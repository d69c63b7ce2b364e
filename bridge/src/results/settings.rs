//! The settings that are in force, as `get_current_config` and `symbridge config show` give them.

use std::path::Path;

use serde::Serialize;
use symbridge_base::settings::{EnvOptions, Folders, ProjectSettings, UserSettings, chosen_solutions};

use super::projects::NamedProject;

#[derive(Serialize)]
pub(crate) struct CurrentConfig {
    /// The release of symbridge.
    pub(crate) version: &'static str,
    /// It is absent if no project is active, and so is `calls_run_in`.
    pub(crate) project: Option<ProjectConfig>,
    pub(crate) calls_run_in: Option<CallProcess>,
    /// Whether `--read-only` refuses all writes.
    pub(crate) is_read_only: bool,
    /// Whether the user is asked before each write.
    pub(crate) confirms_writes: bool,
    pub(crate) user: UserConfig,
    pub(crate) limits: Limits,
    /// The tools that the client is offered.
    pub(crate) tools: Vec<String>,
}

/// The process that runs a project's calls.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum CallProcess {
    SharedHost {
        pid: u32,
    },
    Standalone {
        /// Why the shared host cannot be used, if it was tried.
        cause: Option<String>,
    },
}

#[derive(Serialize)]
pub(crate) struct ProjectConfig {
    pub(crate) root: String,
    pub(crate) settings_file: Option<String>,
    /// It is empty if the settings allow all languages.
    pub(crate) languages: Vec<String>,
    pub(crate) solutions: Vec<String>,
    pub(crate) servers: Vec<ChosenServer>,
    pub(crate) ignored_paths: Vec<String>,
    pub(crate) encoding: Option<String>,
    pub(crate) is_read_only: bool,
    pub(crate) warnings: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct ChosenServer {
    pub(crate) language: String,
    /// The server's path, or else its name.
    pub(crate) server: String,
}

impl ProjectConfig {
    pub(crate) fn new(folders: &Folders, root: &Path, settings: &ProjectSettings) -> Self {
        let mut servers = Vec::new();
        for (language, choice) in &settings.servers {
            if let Some(server) = choice.server_path.as_ref().or(choice.server.as_ref()) {
                servers.push(ChosenServer { language: language.clone(), server: server.clone() });
            }
        }
        Self {
            root: shown(root),
            settings_file: settings.file.as_ref().map(shown),
            languages: settings.languages.clone(),
            solutions: chosen_solutions(folders, root, settings),
            servers,
            ignored_paths: settings.ignored_paths.clone(),
            encoding: settings.encoding.name().map(str::to_owned),
            is_read_only: settings.is_read_only,
            warnings: settings.warnings.clone(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct UserConfig {
    /// The settings files that were read.
    pub(crate) settings_files: Vec<String>,
    /// Where symbridge's own settings file is, or would be.
    pub(crate) own_file: String,
    pub(crate) default_project: Option<String>,
    pub(crate) allowed_folders: Vec<String>,
    pub(crate) projects: Vec<NamedProject>,
}

impl UserConfig {
    pub(crate) fn new(folders: &Folders, settings: &UserSettings) -> Self {
        Self {
            settings_files: settings.files.iter().map(shown).collect(),
            own_file: shown(UserSettings::own_file(folders)),
            default_project: settings.default_project.clone(),
            allowed_folders: settings.allowed_folders.iter().map(shown).collect(),
            projects: settings.distinct().map(|project| NamedProject::new(&project.name, &project.root)).collect(),
        }
    }
}

/// The limits that environment variables set.
#[derive(Serialize)]
pub(crate) struct Limits {
    pub(crate) call_seconds: u64,
    /// How long a call waits for a server that is loading.
    pub(crate) load_wait_seconds: u64,
    pub(crate) server_request_seconds: u64,
    /// How long an unused server is kept.
    pub(crate) server_idle_seconds: u64,
    /// Whether a missing language server may be installed.
    pub(crate) may_install: bool,
    /// Whether the packages that a project lacks may be downloaded, as `dotnet restore` does.
    pub(crate) may_restore: bool,
}

impl From<&EnvOptions> for Limits {
    fn from(options: &EnvOptions) -> Self {
        Self {
            call_seconds: options.tool_timeout.as_secs(),
            load_wait_seconds: options.load_wait.as_secs(),
            server_request_seconds: options.server_limits.request.as_secs(),
            server_idle_seconds: options.server_limits.idle.as_secs(),
            may_install: options.may_install,
            may_restore: options.may_restore,
        }
    }
}

/// A path as text. JSON cannot hold a path that is not Unicode.
fn shown(path: impl AsRef<Path>) -> String {
    path.as_ref().display().to_string()
}
