//! These tools start, restart and stop language servers.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_servers::{State, catalog};
use symbridge_workspace::projects::uses_msbuild;
use symbridge_workspace::{Query, Workspace};
use tokio::time::Instant;

use super::{Call, Effect, Set, Tool};
use crate::results::status::{StartedServer, StartedServers, StoppedServers};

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
    type Output = StartedServers;

    async fn call(call: Call, arguments: MainLanguage) -> Result<StartedServers> {
        let query = call.query().await?;
        let language = match named_language(&query.workspace, &arguments.language)? {
            Some(language) => language,
            None => main_language(&query.workspace)?,
        };
        Ok(StartedServers { servers: vec![start(&query, &language).await?] })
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
    type Output = StartedServers;

    async fn call(call: Call, arguments: AnyLanguage) -> Result<StartedServers> {
        let query = call.query().await?;
        let wanted = named_language(&query.workspace, &arguments.language)?;
        let stopped = stop(&query.workspace, wanted.as_deref()).await;
        // A restart of C#, or of all languages, gives the built-in C# server another chance if it has failed.
        if wanted.as_deref().is_none_or(uses_msbuild) {
            query.workspace.forget_built_in_failure();
        }

        // A language that is named is started even if its server was not running.
        let languages = match wanted {
            Some(language) => vec![language],
            None => stopped,
        };
        let mut servers = Vec::new();
        for language in languages {
            match start(&query, &language).await {
                Ok(server) => servers.push(server),
                Err(error) => {
                    return Err(error.code.error(format!("{language} is now stopped, and {}", error.message)));
                }
            }
        }
        Ok(StartedServers { servers })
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
    type Output = StoppedServers;

    async fn call(call: Call, arguments: AnyLanguage) -> Result<StoppedServers> {
        let workspace = call.workspace()?;
        let wanted = named_language(&workspace, &arguments.language)?;
        Ok(StoppedServers { languages: stop(&workspace, wanted.as_deref()).await })
    }
}

/// The usual name of the language that is spelled so, or `None` if the argument is empty.
fn named_language(workspace: &Workspace, spelling: &str) -> Result<Option<String>> {
    let spelling = spelling.trim().to_lowercase();
    if spelling.is_empty() {
        return Ok(None);
    }
    let name = catalog::language(&spelling).map_or(spelling, |language| language.name.clone());
    let known: Vec<String> = workspace.languages().into_iter().map(|language| language.name).collect();
    if !known.contains(&name) {
        let message = format!("there is no language {name:?}. Use one of: {}", known.join(", "));
        return Err(Code::InvalidArgument.error(message));
    }
    Ok(Some(name))
}

/// C# if the project has any C# files, and otherwise the language that has the most files.
fn main_language(workspace: &Workspace) -> Result<String> {
    let counts = workspace.files_by_language();
    match counts.iter().find(|(language, _)| uses_msbuild(language)).or(counts.first()) {
        Some((language, _)) => Ok(language.clone()),
        None => Err(Code::NotFound.error("the project has no source files. Activate the repository's root")),
    }
}

/// Starts a language's server, or its installation, and does not wait for either. That is why both deadlines here are
/// the present moment.
async fn start(query: &Query, language: &str) -> Result<StartedServer> {
    let server = match query.server(language, Instant::now()).await {
        Ok(server) => server,
        Err(installing) if installing.code == Code::Loading => {
            let message = Some(installing.message);
            return Ok(StartedServer { language: language.to_owned(), name: None, state: State::Loading, message });
        }
        Err(error) => return Err(error),
    };
    // Asking whether the server is ready starts it. The deadline has passed, so this does not wait, and any failure
    // shows in the status.
    let _ = server.ready(Instant::now()).await;
    let status = server.status();
    Ok(StartedServer {
        language: language.to_owned(),
        name: Some(server.launch().installed.spec.name.clone()),
        state: status.state,
        message: status.detail,
    })
}

/// Stops the server of the `wanted` language, or all. Returns the languages whose servers had been started, once those
/// have ended.
async fn stop(workspace: &Workspace, wanted: Option<&str>) -> Vec<String> {
    let mut languages = Vec::new();
    let mut servers = Vec::new();
    for language in workspace.languages() {
        if wanted.is_none_or(|wanted| wanted == language.name)
            && let Some(server) = workspace.supervisor.existing(&language.name)
            && server.status().state != State::NotStarted
        {
            workspace.supervisor.retire(&language.name);
            languages.push(language.name);
            servers.push(server);
        }
    }
    futures::future::join_all(servers.iter().map(|server| server.ended())).await;
    languages
}
