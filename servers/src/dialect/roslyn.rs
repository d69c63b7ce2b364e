use serde_json::json;
use symbridge_cache::files::{Change, ChangeKind};
use symbridge_cache::text::RelPath;

use crate::session::file_uri;
use crate::{Launch, Session};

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

/// A created or deleted source joins or leaves its project only once the project seems changed too.
pub(super) fn owning_projects(launch: &Launch, changes: &[Change]) -> Vec<Change> {
    let projects = launch.dotnet.projects.iter().filter_map(|project| RelPath::between(launch.index.root(), project));
    let is_affected = |project: &RelPath| {
        changes.iter().any(|change| change.kind != ChangeKind::Modified && project.parent().holds(&change.path))
    };
    projects.filter(is_affected).map(|path| Change { path, kind: ChangeKind::Modified }).collect()
}
