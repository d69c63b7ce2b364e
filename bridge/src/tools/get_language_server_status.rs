//! `get_language_server_status` shows the state of the index and of each language server.

use symbridge_base::error::Result;
use symbridge_base::gap::SkippedFile;
use symbridge_cache::files::Freshness;
use symbridge_cache::text::RelPath;
use symbridge_servers::Server;
use symbridge_workspace::projects::uses_msbuild;
use symbridge_workspace::{Query, Workspace};

use super::common::NoArguments;
use super::{Call, Effect, Set, Tool};
use crate::results::status::{
    IndexStatus, InstalledServer, LanguageServer, LanguageStatus, LoadProgress, ProjectStatus,
};

/// The status names at most this many of the files that have no outline.
const NAMED_SKIPS: usize = 20;

pub(super) struct GetLanguageServerStatus;

impl Tool for GetLanguageServerStatus {
    const NAME: &str = "get_language_server_status";
    const SET: Set = Set::Workspace;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Show the state of the index and of each language server, to learn why an answer was \
        partial. It starts nothing.";

    type Arguments = NoArguments;
    type Output = ProjectStatus;

    async fn call(call: Call, _: NoArguments) -> Result<ProjectStatus> {
        call.query().await?.blocking(|query| Ok(project_status(query))).await
    }
}

fn project_status(query: &Query) -> ProjectStatus {
    let workspace = &query.workspace;
    // Indexing for a moment first lets a small project be reported whole, and not as files that are pending.
    query.warm_up(&RelPath::root());
    let index = index_status(workspace);

    let mut languages = Vec::new();
    for (language, files) in workspace.files_by_language() {
        let server = language_server(query, &language);
        let scope = if uses_msbuild(&language) { Some(workspace.dotnet_scope().as_ref().into()) } else { None };
        languages.push(LanguageStatus { language, files, server, scope });
    }
    ProjectStatus { root: workspace.root().display().to_string(), index, languages, warnings: workspace.warnings() }
}

fn index_status(workspace: &Workspace) -> IndexStatus {
    let status = workspace.index.status();
    let why_not_watched = match status.freshness {
        // A process that ends after one call has no use for watching, so its lack is no news there.
        Freshness::Stamps(reason) if workspace.machine.is_long_lived => Some(reason),
        _ => None,
    };
    let total_skipped = status.skipped.len();
    let named_skips = status.skipped.into_iter().take(NAMED_SKIPS);
    IndexStatus {
        source_files: status.files.values().sum(),
        pending: status.pending,
        with_syntax_errors: status.damaged,
        why_not_watched,
        skipped: named_skips.map(|(path, reason)| SkippedFile { path, reason }).collect(),
        total_skipped,
    }
}

fn language_server(query: &Query, language: &str) -> LanguageServer {
    let workspace = &query.workspace;
    let client_env = &query.client_env;
    let error = match workspace.server_for_status(language, client_env) {
        Ok(server) => return LanguageServer::Installed(installed_server(workspace, &server)),
        Err(error) => error,
    };
    if client_env.options.may_install && workspace.installable(language, &client_env.environment).is_some() {
        LanguageServer::Installable
    } else {
        LanguageServer::Unavailable { message: error.message }
    }
}

fn installed_server(workspace: &Workspace, server: &Server) -> InstalledServer {
    let status = server.status();
    let mut warnings = status.warnings;
    if let Some(notice) = workspace.fallback_notice(server) {
        warnings.insert(0, notice);
    }
    InstalledServer {
        name: server.launch().installed.spec.name.clone(),
        state: status.state,
        message: status.detail,
        projects: status.projects.map(|(loaded, expected)| LoadProgress { loaded, expected }),
        pid: status.process,
        memory_bytes: status.resident_bytes,
        restarts: status.restarts,
        warnings,
    }
}
