use symbridge_base::error::Result;
use symbridge_base::phrases::plural;
use symbridge_cache::files::Freshness;
use symbridge_cache::text::RelPath;
use symbridge_servers::Status;
use symbridge_workspace::{Query, Workspace};

use super::common::NoArguments;
use super::{Call, Effect, Set, Tool};

const NAMED_SKIPS: usize = 20;

pub(super) struct GetLanguageServerStatus;

impl Tool for GetLanguageServerStatus {
    const NAME: &str = "get_language_server_status";
    const SET: Set = Set::Workspace;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Show the state of the index and of each language server, to learn why an answer was \
        partial. It starts nothing.";

    type Arguments = NoArguments;
    type Output = String;

    async fn call(call: Call, _: NoArguments) -> Result<String> {
        let query = call.query().await?;
        query
            .blocking(|query| {
                let workspace = &query.workspace;
                query.warm_up(&RelPath::root());
                let mut lines = vec![format!("project: {}", workspace.root().display())];
                lines.extend(index_lines(workspace));
                lines.extend(
                    workspace
                        .files_by_language()
                        .iter()
                        .flat_map(|(language, files)| server_lines(query, language, *files)),
                );
                lines.extend(workspace.warnings().iter().map(|warning| format!("warning: {warning}")));
                // Servers name files by their absolute paths.
                let prefix = format!("{}{}", workspace.root().display(), std::path::MAIN_SEPARATOR);
                Ok(lines.join("\n").replace(&prefix, ""))
            })
            .await
    }
}

fn index_lines(workspace: &Workspace) -> Vec<String> {
    let status = workspace.index.status();
    let total: usize = status.files.values().sum();
    let mut summary = format!("index: {} of {} indexed", total - status.pending, plural(total, "source file"));
    if status.pending > 0 {
        summary += " (the rest are read when a call needs them)";
    }
    if status.damaged > 0 {
        summary += &format!(", {} with syntax errors", status.damaged);
    }
    let mut lines = vec![summary];
    if let (Freshness::Stamps(why), true) = (status.freshness, workspace.machine.is_long_lived) {
        lines.push(format!("  changes are found by comparing file stamps on each call, because {why}"));
    }
    lines.extend(status.skipped.iter().take(NAMED_SKIPS).map(|(path, skip)| format!("  skipped {path}: {skip}")));
    lines.extend(
        status.skipped.len().checked_sub(NAMED_SKIPS + 1).map(|rest| format!("  and {} more skipped", rest + 1)),
    );
    lines
}

fn server_lines(query: &Query, language: &str, files: usize) -> Vec<String> {
    let (workspace, client_env) = (&query.workspace, &query.client_env);
    let heading = format!("{language} ({})", plural(files, "file"));
    let mut lines = match workspace.server_for_status(language, client_env) {
        Err(_)
            if client_env.options.may_install && workspace.installable(language, &client_env.environment).is_some() =>
        {
            vec![format!("{heading}: NotStarted, and its server will be installed when it is first needed")]
        }
        Err(error) => vec![format!("{heading}: NotStarted, and cannot start: {}", error.message)],
        Ok(server) => {
            let Status { state, detail, projects, warnings, process, resident_bytes, restarts } = server.status();
            let facts = [
                Some(format!("{heading}: {state:?}, {}", server.launch().installed.spec.name)),
                projects.map(|(loaded, expected)| format!("{loaded} of {} loaded", plural(expected, "project"))),
                process.map(|id| format!("pid {id}")),
                resident_bytes.map(|bytes| format!("{} MB", bytes >> 20)),
                (restarts > 0).then(|| plural(restarts as usize, "restart")),
                detail,
            ];
            let summary = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
            let warnings = workspace.fallback_notice(&server).into_iter().chain(warnings);
            std::iter::once(summary).chain(warnings.map(|warning| format!("  warning: {warning}"))).collect()
        }
    };
    let scope = workspace.dotnet_scope();
    if language == "csharp" && !lines[0].contains(&scope.summary.to_string()) {
        lines.insert(1, format!("  scope: {}", scope.describe()));
    }
    lines
}
