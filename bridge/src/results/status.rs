//! The results of the tools that show and control the index and the language servers.

use serde::{Serialize, Serializer};
use symbridge_base::gap::SkippedFile;
use symbridge_servers::State;

use super::projects::LoadedProjects;

/// The state of a project's index, and of the server of each of its languages.
#[derive(Serialize)]
pub(crate) struct ProjectStatus {
    pub(crate) root: String,
    pub(crate) index: IndexStatus,
    pub(crate) languages: Vec<LanguageStatus>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct IndexStatus {
    pub(crate) source_files: usize,
    /// How many of them have not been read yet.
    pub(crate) pending: usize,
    pub(crate) with_syntax_errors: usize,
    /// Why file events cannot be used, so that each call has to compare the files' sizes and times to find changes.
    /// It is `None` if they are used, and in a process that ends after one call and so has no use for them.
    pub(crate) why_not_watched: Option<&'static str>,
    /// The first of the files that have no outline.
    pub(crate) skipped: Vec<SkippedFile>,
    pub(crate) total_skipped: usize,
}

#[derive(Serialize)]
pub(crate) struct LanguageStatus {
    pub(crate) language: String,
    pub(crate) files: usize,
    pub(crate) server: LanguageServer,
    /// What its server loads, if .NET projects decide that.
    pub(crate) scope: Option<LoadedProjects>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum LanguageServer {
    Installed(InstalledServer),
    /// It will be installed when it is first needed.
    Installable,
    Unavailable {
        message: String,
    },
}

#[derive(Serialize)]
pub(crate) struct InstalledServer {
    pub(crate) name: String,
    #[serde(serialize_with = "serialize_state")]
    pub(crate) state: State,
    /// What it is doing, or why it failed.
    pub(crate) message: Option<String>,
    /// Only some servers say how many projects they have loaded.
    pub(crate) projects: Option<LoadProgress>,
    pub(crate) pid: Option<u32>,
    pub(crate) memory_bytes: Option<u64>,
    pub(crate) restarts: u64,
    pub(crate) warnings: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct LoadProgress {
    pub(crate) loaded: usize,
    pub(crate) expected: usize,
}

/// The servers that a call has started, without waiting for them.
#[derive(Serialize)]
pub(crate) struct StartedServers {
    pub(crate) servers: Vec<StartedServer>,
}

#[derive(Serialize)]
pub(crate) struct StartedServer {
    pub(crate) language: String,
    /// It is absent while the server is being installed.
    pub(crate) name: Option<String>,
    #[serde(serialize_with = "serialize_state")]
    pub(crate) state: State,
    /// What it is doing, or why it failed.
    pub(crate) message: Option<String>,
}

/// The languages whose servers a call has stopped.
#[derive(Serialize)]
pub(crate) struct StoppedServers {
    pub(crate) languages: Vec<String>,
}

/// What symbridge and its servers use. Memory is absent on a system that does not tell it.
#[derive(Serialize)]
pub(crate) struct ResourceUse {
    pub(crate) pid: u32,
    pub(crate) memory_bytes: Option<u64>,
    pub(crate) uptime_seconds: u64,
    /// It counts this call too.
    pub(crate) calls_running: u64,
    pub(crate) calls_ended: u64,
    pub(crate) processors: usize,
    pub(crate) source_files: usize,
    /// How many of them have not been read yet.
    pub(crate) pending_files: usize,
    /// The size of the store, which all projects share.
    pub(crate) store_bytes: u64,
    pub(crate) store_limit_bytes: u64,
    pub(crate) servers: Vec<ServerProcess>,
}

#[derive(Serialize)]
pub(crate) struct ServerProcess {
    pub(crate) name: String,
    pub(crate) pid: u32,
    pub(crate) memory_bytes: Option<u64>,
    #[serde(serialize_with = "serialize_state")]
    pub(crate) state: State,
}

fn serialize_state<S: Serializer>(state: &State, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match state {
        State::NotStarted => "not_started",
        State::Loading => "loading",
        State::Ready => "ready",
        State::Partial => "partial",
        State::Failed => "failed",
    })
}
