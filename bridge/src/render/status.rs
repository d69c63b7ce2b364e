//! Prints the state of the index and the language servers, and the resources that they use.

use std::path::MAIN_SEPARATOR;

use symbridge_base::gap::SkippedFile;
use symbridge_base::phrases::plural;

use super::Answer;
use crate::results::status::{
    IndexStatus, InstalledServer, LanguageServer, LanguageStatus, LoadProgress, ProjectStatus, ResourceUse,
    ServerProcess, StartedServers, StoppedServers,
};

const MEGABYTE: u64 = 1 << 20;

impl Answer for ProjectStatus {
    fn text(&self) -> String {
        let mut text = format!("project: {}\n{}", self.root, index_text(&self.index));
        for language in &self.languages {
            text += &format!("\n{}", language_text(language));
        }
        for warning in &self.warnings {
            text += &format!("\nwarning: {warning}");
        }
        // Servers name files by their absolute paths. Taking the root off makes them relative, like all other paths in
        // answers.
        text.replace(&format!("{}{MAIN_SEPARATOR}", self.root), "")
    }
}

fn index_text(index: &IndexStatus) -> String {
    let indexed = index.source_files - index.pending;
    let mut text = format!("index: {indexed} of {} indexed", plural(index.source_files, "source file"));
    if index.pending > 0 {
        text += " (the rest are read when a call needs them)";
    }
    if index.with_syntax_errors > 0 {
        text += &format!(", {} with syntax errors", index.with_syntax_errors);
    }
    if let Some(reason) = index.why_not_watched {
        text += &format!("\n  changes are found by comparing file stamps on each call, because {reason}");
    }
    for SkippedFile { path, reason } in &index.skipped {
        text += &format!("\n  skipped {path}: {reason}");
    }
    if index.total_skipped > index.skipped.len() {
        text += &format!("\n  and {} more skipped", index.total_skipped - index.skipped.len());
    }
    text
}

fn language_text(status: &LanguageStatus) -> String {
    let server = match &status.server {
        LanguageServer::Installed(server) => server_summary(server),
        // `NotStarted` is spelled as `server_summary` prints that state, so that each language's line has a state.
        LanguageServer::Installable => "NotStarted, and its server will be installed when it is first needed".into(),
        LanguageServer::Unavailable { message } => format!("NotStarted, and cannot start: {message}"),
    };
    let mut text = format!("{} ({}): {server}", status.language, plural(status.files, "file"));

    // The scope says which .NET projects are loaded, and why. If the server cannot start because none is, `text` has
    // that reason already, and it is not repeated.
    if let Some(scope) = &status.scope
        && !text.contains(&scope.source.to_string())
    {
        text += &format!("\n  scope: {scope}");
    }
    if let LanguageServer::Installed(server) = &status.server {
        for warning in &server.warnings {
            text += &format!("\n  warning: {warning}");
        }
    }
    text
}

/// Gives the state and name of a server, and then its progress, pid, memory, restarts and message, as far as it has
/// them.
fn server_summary(server: &InstalledServer) -> String {
    let mut text = format!("{:?}, {}", server.state, server.name);
    if let Some(LoadProgress { loaded, expected }) = server.projects {
        text += &format!(", {loaded} of {} loaded", plural(expected, "project"));
    }
    if let Some(pid) = server.pid {
        text += &format!(", pid {pid}");
    }
    if let Some(bytes) = server.memory_bytes {
        text += &format!(", {} MB", bytes / MEGABYTE);
    }
    if server.restarts > 0 {
        text += &format!(", {}", plural(server.restarts as usize, "restart"));
    }
    if let Some(message) = &server.message {
        text += &format!(", {message}");
    }
    text
}

impl Answer for StartedServers {
    fn text(&self) -> String {
        if self.servers.is_empty() {
            return "No server was running; each starts when it is needed".into();
        }
        let mut text = String::new();
        for server in &self.servers {
            text += &format!("{}: {:?}", server.language, server.state);
            if let Some(name) = &server.name {
                text += &format!(", {name}");
            }
            if let Some(message) = &server.message {
                text += &format!(", {message}");
            }
            text.push('\n');
        }
        text + "get_language_server_status shows when it is ready; calls that need it wait for it"
    }
}

impl Answer for StoppedServers {
    fn text(&self) -> String {
        if self.languages.is_empty() {
            "No such server was running".into()
        } else {
            format!("Stopped the server for {}", self.languages.join(", "))
        }
    }
}

impl Answer for ResourceUse {
    fn text(&self) -> String {
        let store = self.store_bytes as f64 / MEGABYTE as f64;
        let mut lines = vec![
            format!("symbridge: pid {}, {}, up {} s", self.pid, memory(self.memory_bytes), self.uptime_seconds),
            format!("calls: {} under way, this one included; {} ended", self.calls_running, self.calls_ended),
            format!("processors: {}", self.processors),
            format!("index: {}, {} not read yet", plural(self.source_files, "source file"), self.pending_files),
            format!("store, for all projects: {store:.1} MB of {}", self.store_limit_bytes / MEGABYTE),
        ];
        for ServerProcess { name, pid, memory_bytes, state } in &self.servers {
            lines.push(format!("{name}: pid {pid}, {}, {state:?}", memory(*memory_bytes)));
        }
        lines.join("\n")
    }
}

fn memory(bytes: Option<u64>) -> String {
    match bytes {
        Some(bytes) => format!("{} MB", bytes / MEGABYTE),
        None => "memory not known on this system".into(),
    }
}
