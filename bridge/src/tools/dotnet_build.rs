use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::listed;
use symbridge_base::progress::reporting;
use symbridge_base::settings::ProjectSettings;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::{Dotnet, moniker, property};
use symbridge_servers::process::Ending;
use symbridge_workspace::Query;
use symbridge_workspace::projects::{PROJECT_EXTENSIONS, is_choosable};
use tokio::time::Instant;

use super::common::ten_minutes;
use super::dispatch::ask_host;
use super::writing::check_writable;
use super::{Call, Effect, Set, Tool};
use crate::render::builds;
use crate::render::page::Paging;
use crate::results::internal::Internal;

pub(super) struct DotnetBuild;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// What to do.
    #[serde(default)]
    action: Action,
    #[serde(flatten)]
    target: Target,
    /// Such as Release.
    #[serde(default)]
    configuration: String,
    /// One target framework, such as net10.0.
    #[serde(default)]
    framework: String,
    /// MSBuild properties, each as Name=Value.
    #[serde(default)]
    properties: Vec<String>,
    /// Then it is killed.
    #[serde(default = "ten_minutes")]
    #[schemars(range(min = 1, max = 86400))]
    timeout_seconds: u64,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Target {
    /// A solution or project, or a folder or file in one. Leave out for the chosen solution.
    #[serde(default)]
    pub(super) relative_path: String,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    #[default]
    Build,
    Restore,
    Clean,
}

impl Tool for DotnetBuild {
    const NAME: &str = "dotnet_build";
    const SET: Set = Set::Dotnet;
    const EFFECT: Effect = Effect::Execute;
    const IS_LOCAL: bool = true;
    const DESCRIPTION: &str = "Run dotnet build, restore or clean, and get every error, each warning once, and nothing else. A \
        project that is up to date is not compiled, and so repeats no warnings.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let (root, started) = (call.root()?, Instant::now());
        check_writable(&*ProjectSettings::load(root, None)?)?;
        let (verb, properties) = (["build", "restore", "clean"][arguments.action as usize], properties(&arguments)?);
        let dotnet = Dotnet::at(root, &call.client.client_env.environment)?;
        let targets: Vec<String> = ask_host::<FindTargets>(&call, &arguments.target).await?.0;
        let what = format!("dotnet {verb} {}", listed(&targets, 5));
        call.require_consent(|| format!("Run this in {}?\n\n{what} {}", root.display(), properties.join(" ")))?;
        let (_turn, deadline) = (call.turn_to_build().await?, started + Duration::from_secs(arguments.timeout_seconds));
        let mut all = None;
        for target in targets.iter().map(|it| RelPath::parse(it)) {
            let running = dotnet.msbuild(verb, &target, &properties, deadline);
            let built = reporting(&call.progress, running, || format!("dotnet {verb} {target}")).await?;
            all = Some(built.after(all));
        }
        let built =
            all.ok_or_else(|| Code::NotFound.error("there is no project to build. Give one as relative_path"))?;
        let header = format!("{what} {} ({:.1} s)", builds::verdict(&built), started.elapsed().as_secs_f64());
        let text = builds::page(&header, &built.errors, &built.warnings, &arguments.paging)?;
        if !built.succeeded() {
            call.note_failure();
        }
        match built.ending {
            Ending::TimedOut => Err(Code::Timeout.error(format!("{text}\nRaise timeout_seconds, or build less"))),
            _ => Ok(text),
        }
    }
}

fn properties(arguments: &Arguments) -> Result<Vec<String>> {
    let configuration = moniker("configuration", &arguments.configuration)?.map(|it| property("Configuration", it));
    let framework = moniker("framework", &arguments.framework)?;
    if framework.is_some() && matches!(arguments.action, Action::Restore) {
        return Err(Code::InvalidArgument.error("a restore is for all target frameworks. Leave framework out"));
    }
    let given = arguments.properties.iter().map(|text| match text.split_once('=') {
        Some((name, value)) => property(name.trim(), value),
        None => Err(Code::InvalidArgument.error(format!("properties has {text:?}. Give each as Name=Value"))),
    });
    configuration.into_iter().chain(framework.map(|it| Ok(format!("--framework={it}")))).chain(given).collect()
}

/// No client is offered it.
pub(super) struct FindTargets;

impl Tool for FindTargets {
    const NAME: &str = "find_targets";
    const SET: Set = Set::Dotnet;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Give the solutions or projects that a path means.";

    type Arguments = Target;
    type Output = Internal<Vec<String>>;

    async fn call(call: Call, Target { relative_path }: Target) -> Result<Self::Output> {
        let found = call.query().await?.blocking(move |query| targets(query, &relative_path)).await?;
        Ok(Internal(found.iter().map(RelPath::to_string).collect()))
    }
}

/// Never empty. Blocks.
pub(super) fn targets(query: &Query, typed: &str) -> Result<Vec<RelPath>> {
    let (place, scope) = (query.workspace.place(typed)?, query.workspace.dotnet_scope());
    let projects = query.workspace.dotnet_projects();
    let below = projects.all.iter().map(|it| it.path.clone()).filter(|it| place.path.holds(it));
    let mut found: Vec<RelPath> = match &place.path {
        path if path.is_root() => scope.sources.clone(),
        path if is_choosable(path) || path.has_extension(&PROJECT_EXTENSIONS) => vec![path.clone()],
        _ => below.collect(),
    };
    if found.is_empty() && place.path.is_root() {
        return Err(Code::Unavailable.error(scope.summary.to_string()));
    } else if found.is_empty() {
        found.extend(projects.holding(&place.path).into_iter().map(|it| projects.all[it].path.clone()));
    }
    match found.is_empty() {
        true => {
            Err(Code::NotFound
                .error(format!("{} is in no .NET project. Give a solution or a project file", place.path)))
        }
        false => Ok(found),
    }
}
