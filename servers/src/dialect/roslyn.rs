use std::path::{Path, PathBuf};

use lsp_types::FileChangeType;
use serde_json::{Value, json};
use symbridge_cache::files::{Change, ChangeKind, Revision};
use symbridge_cache::text::RelPath;
use tokio::process::Command;

use crate::catalog::Dialect;
use crate::session::{Load, file_uri};
use crate::{ServerError, Session};

/// The only sign that a reload has ended. The first load logs it too.
const END_OF_BATCH: &str = "Completed (re)load of all projects";
const OPEN_TAGS: [&str; 2] = ["[solution/open]", "[project/open]"];
const PROJECT_EXTENSIONS: [&str; 3] = [".csproj", ".vbproj", ".fsproj"];
const RAZOR_EXTENSIONS: [&str; 2] = ["razor", "cshtml"];
const MAX_FAILURE_CHARS: usize = 400;

/// Where Roslyn stands with a reload that we set off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Reload {
    /// No end of a batch has been heard: its log is off, or is not in English.
    #[default]
    Inaudible,
    Settled,
    Awaited,
    /// One is needed, and its end would not be heard.
    Impossible,
}

/// Exactly one of the two is sent, because each is answered by its own end-of-loading signal.
pub(super) fn open_projects(session: &Session) {
    let dotnet = &session.launch.dotnet;
    match &dotnet.solution {
        Some(solution) => session.connection.notify("solution/open", json!({ "solution": file_uri(solution) })),
        None => {
            let projects: Vec<_> = dotnet.projects.iter().map(|project| file_uri(project)).collect();
            session.connection.notify("project/open", json!({ "projects": projects }));
        }
    }
}

/// It knows its decompiled files by path, and loses track of them behind a link such as macOS's.
pub(super) fn resolve_temporary_folder(command: &mut Command) {
    let folder = command.as_std().get_envs().find_map(|(name, value)| value.filter(|_| name == "TMPDIR"));
    if let Some(real) = folder.and_then(|folder| Path::new(folder).canonicalize().ok()) {
        command.env("TMPDIR", real);
    }
}

pub(super) fn observe(method: &str, params: &Value, load: &mut Load) {
    let Some(message) = params["message"].as_str().filter(|_| method == "window/logMessage") else { return };
    if message.contains(END_OF_BATCH) && load.reload != Reload::Impossible {
        load.reload = Reload::Settled;
    }
    if let Some((_, rest)) = message.split_once("Error while loading ")
        && let Some((stem, _)) = rest.split_once(".csproj: ")
    {
        load.failed_projects.insert(format!("{stem}.csproj").into());
    }
    // One project's error has the same tag as the exception after which no signal will come.
    let first_line = message.lines().next().unwrap_or_default();
    let is_of_one_project = PROJECT_EXTENSIONS.iter().any(|extension| first_line.contains(extension));
    let is_of_opening = params["type"] == 1 && OPEN_TAGS.iter().any(|tag| first_line.starts_with(tag));
    if is_of_opening && !is_of_one_project && load.loads_begun == 0 && !load.is_done() {
        load.failure.get_or_insert_with(|| first_line.chars().take(MAX_FAILURE_CHARS).collect());
    }
}

/// A created or deleted source joins or leaves its project only once the project seems changed too.
pub(super) fn reload_owning_projects(session: &Session, changes: &[Change]) -> Vec<Change> {
    let launch = &session.launch;
    let failed = session.load.borrow().failed_projects.clone();
    let loaded = launch.dotnet.projects.iter().filter(|project| !failed.contains(*project));
    let projects = loaded.filter_map(|project| RelPath::between(launch.index.root(), project));
    let is_affected = |project: &RelPath| {
        changes.iter().any(|change| change.kind != ChangeKind::Modified && project.parent().holds(&change.path))
    };
    let events: Vec<_> = projects.filter(is_affected).map(|path| Change { path, kind: ChangeKind::Modified }).collect();
    if !events.is_empty() {
        expect_reload(session);
    }
    events
}

/// For projects that were restored. Some builds do nothing on an event for the assets file.
pub(super) fn reload_projects(session: &Session, projects: &[PathBuf]) {
    expect_reload(session);
    announce(session, projects.iter().map(|project| event(project, ChangeKind::Modified)).collect());
}

/// It compiles Razor files too, though we never ask about them.
pub(super) fn forward_razor_changes(session: &Session, since: Revision) {
    let index = &session.launch.index;
    let (_, mut changes) = index.changes_since(since);
    changes.retain(|change| change.path.has_extension(&RAZOR_EXTENSIONS));
    if !changes.is_empty() {
        changes.extend(reload_owning_projects(session, &changes));
        announce(session, changes.iter().map(|change| event(&change.path.under(index.root()), change.kind)).collect());
    }
}

fn announce(session: &Session, events: Vec<Value>) {
    session.connection.notify("workspace/didChangeWatchedFiles", json!({ "changes": events }));
}

fn event(file: &Path, kind: ChangeKind) -> Value {
    let kind = match kind {
        ChangeKind::Created => FileChangeType::CREATED,
        ChangeKind::Modified => FileChangeType::CHANGED,
        ChangeKind::Deleted => FileChangeType::DELETED,
    };
    json!({ "uri": file_uri(file), "type": kind })
}

fn expect_reload(session: &Session) {
    session.load.send_modify(|load| {
        let is_audible = matches!(load.reload, Reload::Settled | Reload::Awaited);
        load.reload = if is_audible { Reload::Awaited } else { Reload::Impossible };
        load.loads_begun += 1;
        load.activity = Some("loading changed projects".into());
    });
}

impl Session {
    /// Whether the server says that `path` is in none of its projects. It compiles such a file
    /// alone, so a name there may seem to mean what it does not.
    pub async fn compiles_alone(&self, path: &RelPath) -> Result<bool, ServerError> {
        if self.launch.installed.spec.dialect != Dialect::Roslyn {
            return Ok(false);
        }
        let params = json!({ "_vs_textDocument": { "uri": file_uri(&path.under(self.launch.index.root())) } });
        let answer = match self.request("textDocument/_vs_getProjectContexts", params).await {
            Err(ServerError::Unsupported(_) | ServerError::Rejected { .. }) => return Ok(false),
            answer => answer?,
        };
        Ok(answer["_vs_projectContexts"][0]["_vs_is_miscellaneous"] == true)
    }
}
