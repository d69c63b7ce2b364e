//! `warm_language_server`, `restart_language_server` and `kill_language_server`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Error, Result};
use symbridge_servers::{Server, State, catalog};
use symbridge_workspace::{Query, Workspace};
use tokio::time::Instant;

use super::{Call, Effect, Set, Tool};

const POLL: &str = "get_language_server_status shows when it is ready; calls that need it wait for it";

#[derive(Deserialize, JsonSchema)]
pub(super) struct MainLanguage {
    /// Such as csharp or python. Leave out for C# if the project has any, else its main language.
    #[serde(default)]
    language: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct AnyLanguage {
    /// Such as csharp or python. Leave out for every server that has been started.
    #[serde(default)]
    language: String,
}

pub(super) struct WarmLanguageServer;

impl Tool for WarmLanguageServer {
    const NAME: &str = "warm_language_server";
    const SET: Set = Set::Project;
    const EFFECT: Effect = Effect::Configure;
    const DESCRIPTION: &str =
        "Start a language server now and return at once, so that it loads while you do other things. Never required.";

    type Arguments = MainLanguage;
    type Output = String;

    async fn call(call: Call, arguments: MainLanguage) -> Result<String> {
        let query = call.query().await?;
        let main = || {
            let mut present = query.workspace.files_by_language();
            present.sort_by_key(|(language, _)| language != "csharp");
            present.into_iter().next().map(|(language, _)| language)
        };
        let language = named(&query.workspace, &arguments.language)?.or_else(main);
        let language = language
            .ok_or_else(|| Code::NotFound.error("the project has no source files. Activate the repository's root"))?;
        Ok(format!("{}\n{POLL}", start(&query, &language).await?))
    }
}

pub(super) struct RestartLanguageServer;

impl Tool for RestartLanguageServer {
    const NAME: &str = "restart_language_server";
    const SET: Set = Set::Project;
    const EFFECT: Effect = Effect::Configure;
    const DESCRIPTION: &str = "Restart a language server, for example after installing dependencies. Changes to source and project \
        files need no restart.";

    type Arguments = AnyLanguage;
    type Output = String;

    async fn call(call: Call, arguments: AnyLanguage) -> Result<String> {
        let query = call.query().await?;
        let wanted = named(&query.workspace, &arguments.language)?;
        let stopped = stop(&query.workspace, wanted.as_deref()).await;
        if wanted.as_deref().is_none_or(|language| language == "csharp") {
            query.workspace.forget_built_in_failure();
        }
        let mut lines = Vec::new();
        for language in wanted.map_or(stopped, |language| vec![language]) {
            let stays_stopped =
                |error: Error| error.code.error(format!("{language} is now stopped, and {}", error.message));
            lines.push(start(&query, &language).await.map_err(stays_stopped)?);
        }
        Ok(if lines.is_empty() {
            "No server was running; each starts when it is needed".into()
        } else {
            format!("{}\n{POLL}", lines.join("\n"))
        })
    }
}

pub(super) struct KillLanguageServer;

impl Tool for KillLanguageServer {
    const NAME: &str = "kill_language_server";
    const SET: Set = Set::Project;
    const EFFECT: Effect = Effect::Configure;
    const DESCRIPTION: &str =
        "Stop a language server and all that it started, to free its memory. It starts again when it is needed.";

    type Arguments = AnyLanguage;
    type Output = String;

    async fn call(call: Call, arguments: AnyLanguage) -> Result<String> {
        let workspace = call.workspace()?;
        Ok(match stop(&workspace, named(&workspace, &arguments.language)?.as_deref()).await.as_slice() {
            [] => "No such server was running".into(),
            stopped => format!("Stopped the server for {}", stopped.join(", ")),
        })
    }
}

fn named(workspace: &Workspace, spelling: &str) -> Result<Option<String>> {
    let spelling = spelling.trim().to_lowercase();
    let name = catalog::language(&spelling).map_or(spelling, |language| language.name.clone());
    let known: Vec<String> = workspace.languages().into_iter().map(|language| language.name).collect();
    if name.is_empty() || known.contains(&name) {
        return Ok(Some(name).filter(|name| !name.is_empty()));
    }
    Err(Code::InvalidArgument.error(format!("there is no language {name:?}. Use one of: {}", known.join(", "))))
}

async fn start(query: &Query, language: &str) -> Result<String> {
    let server = match query.server(language, Instant::now()).await {
        Err(installing) if installing.code == Code::Loading => {
            return Ok(format!("{language}: Loading, {}", installing.message));
        }
        server => server?,
    };
    // Asking starts it, and the status tells how that went.
    let _ = server.ready(Instant::now()).await;
    let status = server.status();
    let detail = status.detail.map(|detail| format!(", {detail}")).unwrap_or_default();
    Ok(format!("{language}: {:?}, {}{detail}", status.state, server.launch().installed.spec.name))
}

/// Returns the languages whose servers had been started, once those have ended.
async fn stop(workspace: &Workspace, wanted: Option<&str>) -> Vec<String> {
    let languages =
        workspace.languages().into_iter().filter(|language| wanted.is_none_or(|wanted| wanted == language.name));
    let existing = languages.filter_map(|language| workspace.supervisor.existing(&language.name));
    let started: Vec<Arc<Server>> = existing.filter(|server| server.status().state != State::NotStarted).collect();
    let names: Vec<String> = started.iter().map(|server| server.launch().language.name.clone()).collect();
    names.iter().for_each(|name| workspace.supervisor.retire(name));
    futures::future::join_all(started.iter().map(|server| server.ended())).await;
    names
}
