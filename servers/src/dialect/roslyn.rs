//! Makes Microsoft's Roslyn language server load and reload projects, and reads from its log how that went.
//!
//! The server reloads a project when it gets a file event for the project's file. Only a line in its log tells when
//! that has ended, so [`Reload`] keeps track of whether such a line is due.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use symbridge_cache::files::{Change, ChangeKind, Revision};
use symbridge_cache::text::RelPath;
use tokio::process::Command;

use crate::link::{Link, file_event};
use crate::load::{LoadState, MAX_MESSAGE_CHARS, Reload};
use crate::location::file_uri;

/// The only sign that a reload has ended. The first load logs it too.
const END_OF_LOAD: &str = "Completed (re)load of all projects";
/// The tags of the lines that the server logs while it opens what we named.
const OPEN_TAGS: [&str; 2] = ["[solution/open]", "[project/open]"];
/// The protocol's `MessageType` for an error.
const ERROR_MESSAGE: u8 = 1;
const PROJECT_EXTENSIONS: [&str; 3] = [".csproj", ".vbproj", ".fsproj"];
const RAZOR_EXTENSIONS: [&str; 2] = ["razor", "cshtml"];

/// Sets off the first load. Exactly one notification is sent, because each is answered by its own end-of-loading
/// signal.
pub(super) fn open_projects(link: Link<'_>) {
    let dotnet = &link.launch.dotnet;
    match &dotnet.solution {
        Some(solution) => link.connection.notify("solution/open", json!({ "solution": file_uri(solution) })),
        None => {
            let projects: Vec<String> = dotnet.projects.iter().map(|project| file_uri(project)).collect();
            link.connection.notify("project/open", json!({ "projects": projects }));
        }
    }
}

/// Resolves the links in the `TMPDIR` of `command`. The server knows its decompiled files by path, and loses track of
/// them behind a link such as macOS's.
pub(super) fn resolve_temporary_folder(command: &mut Command) {
    let variable = command.as_std().get_envs().find(|(name, _)| *name == OsStr::new("TMPDIR"));
    if let Some((_, Some(folder))) = variable
        && let Ok(real_folder) = Path::new(folder).canonicalize()
    {
        command.env("TMPDIR", real_folder);
    }
}

/// Takes in a line of the server's log.
pub(super) fn observe(method: &str, params: &Value, load: &mut LoadState) {
    if method != "window/logMessage" {
        return;
    }
    let Some(message) = params["message"].as_str() else { return };

    // `Impossible` has to stay, since it gets the server restarted: this line may be for an earlier load.
    if message.contains(END_OF_LOAD) && load.reload != Reload::Impossible {
        load.reload = Reload::Settled;
    }

    // Such a line reads `Error while loading /src/Shop/Shop.csproj: ...`.
    if let Some((_, rest)) = message.split_once("Error while loading ")
        && let Some((stem, _)) = rest.split_once(".csproj: ")
    {
        load.failed_projects.insert(format!("{stem}.csproj").into());
    }

    // If opening the solution throws, the server never signals that it is ready, so the run has to count as failed. An
    // error in one project has the same tag but is not fatal. It is told apart by naming a project file.
    let first_line = message.lines().next().unwrap_or_default();
    let is_opening_error = params["type"] == ERROR_MESSAGE && OPEN_TAGS.iter().any(|tag| first_line.starts_with(tag));
    let names_a_project = PROJECT_EXTENSIONS.iter().any(|extension| first_line.contains(extension));
    // We open the solution only once, at the start. `loads_begun` counts only the reloads after that.
    let is_first_load = load.loads_begun == 0 && !load.is_done();
    if is_opening_error && !names_a_project && is_first_load {
        load.failure.get_or_insert_with(|| first_line.chars().take(MAX_MESSAGE_CHARS).collect());
    }
}

/// Returns a made-up change to each project file in whose folder a file was created or deleted, and counts the server
/// as reloading if there is any. Roslyn adds or drops such a file only once its project file seems changed too.
pub(super) fn reload_owning_projects(link: Link<'_>, changes: &[Change]) -> Vec<Change> {
    let failed = link.load.borrow().failed_projects.clone();
    let mut project_changes = Vec::new();
    for project in &link.launch.dotnet.projects {
        // Roslyn ignores events for a project that did not load, so the end of its reload would never be logged.
        if failed.contains(project) {
            continue;
        }
        let Some(path) = RelPath::between(link.launch.root(), project) else { continue };
        let folder = path.parent();
        if changes.iter().any(|change| change.kind != ChangeKind::Modified && folder.holds(&change.path)) {
            project_changes.push(Change { path, kind: ChangeKind::Modified });
        }
    }

    if !project_changes.is_empty() {
        expect_reload(link);
    }
    project_changes
}

/// Reloads `projects` after they were restored. Some builds of the server do nothing on an event for the assets file.
pub(crate) fn reload_projects(link: Link<'_>, projects: &[PathBuf]) {
    expect_reload(link);
    let events = projects.iter().map(|project| file_event(project, ChangeKind::Modified)).collect();
    link.send_file_events(events);
}

/// Tells the server of the Razor files that have changed. It compiles those too, though we never ask about them.
pub(crate) fn forward_razor_changes(link: Link<'_>, since: Revision) {
    let (_, mut changes) = link.launch.index.changes_since(since);
    changes.retain(|change| change.path.has_extension(&RAZOR_EXTENSIONS));
    if changes.is_empty() {
        return;
    }
    changes.extend(reload_owning_projects(link, &changes));
    link.send_file_events(link.file_events(&changes));
}

/// Counts the server as loading until it logs [`END_OF_LOAD`].
fn expect_reload(link: Link<'_>) {
    link.load.send_modify(|load| {
        // A server that did not log the end of its first load will not log the end of this one either.
        load.reload = match load.reload {
            Reload::Settled | Reload::Awaited => Reload::Awaited,
            Reload::NeverLogged | Reload::Impossible => Reload::Impossible,
        };
        load.loads_begun += 1;
        load.activity = Some("loading changed projects".into());
    });
}
