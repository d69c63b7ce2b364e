//! Defines `dotnet_build`, and the internal tool that finds the solutions or projects to build.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::{Code, Result};
use symbridge_base::progress::reporting;
use symbridge_base::settings::ProjectSettings;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::{Dotnet, moniker, property};
use symbridge_workspace::Query;
use symbridge_workspace::projects::{PROJECT_EXTENSIONS, is_choosable};
use tokio::time::Instant;

use super::common::ten_minutes;
use super::dispatch::ask_host;
use super::paging::{LIST_BUDGET, Paging};
use super::writing::check_writable;
use super::{Call, Effect, Set, Tool};
use crate::render::builds::build_command;
use crate::results::builds::{BuildMessage, BuildResult, BuildRun, BuildSummary};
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

impl Action {
    /// Returns the word that follows `dotnet` on the command line.
    fn verb(self) -> &'static str {
        match self {
            Self::Build => "build",
            Self::Restore => "restore",
            Self::Clean => "clean",
        }
    }
}

impl Tool for DotnetBuild {
    const NAME: &str = "dotnet_build";
    const SET: Set = Set::Dotnet;
    const EFFECT: Effect = Effect::Execute;
    const IS_LOCAL: bool = true;
    const DESCRIPTION: &str = "Run dotnet build, restore or clean, and get every error, each warning once, and nothing else. A \
        project that is up to date is not compiled, and so repeats no warnings.";

    type Arguments = Arguments;
    type Output = BuildResult;

    async fn call(call: Call, arguments: Arguments) -> Result<BuildResult> {
        let root = call.root()?;
        let started = Instant::now();
        check_writable(&*ProjectSettings::load(root, None)?)?;
        let action = arguments.action.verb();
        let options = msbuild_options(&arguments)?;
        let dotnet = Dotnet::at(root, &call.client.client_env.environment)?;
        let Internal(targets) = ask_host::<FindTargets>(&call, &arguments.target).await?;

        let command = build_command(action, &targets);
        call.require_consent(|| format!("Run this in {}?\n\n{command} {}", root.display(), options.join(" ")))?;
        let _turn = call.turn_to_build().await?;

        let deadline = started + Duration::from_secs(arguments.timeout_seconds);
        // The targets are built one after another, and their errors and warnings are joined into one result.
        let mut merged = None;
        for target in &targets {
            let target = RelPath::parse(target);
            let running = dotnet.msbuild(action, &target, &options, deadline);
            let built = reporting(&call.progress, running, || format!("dotnet {action} {target}")).await?;
            merged = Some(built.after(merged));
        }
        let Some(built) = merged else {
            return Err(Code::NotFound.error("there is no project to build. Give one as relative_path"));
        };

        let seconds = started.elapsed().as_secs_f64();
        let summary = BuildRun { action, targets, build: BuildSummary::of(&built), seconds };
        let listing = arguments.paging.request(LIST_BUDGET).list_of(summary, &BuildMessage::all_of(&built))?;
        Ok(BuildResult(listing))
    }
}

/// Turns the configuration, the framework and the properties into options for `dotnet`.
fn msbuild_options(arguments: &Arguments) -> Result<Vec<String>> {
    let mut options = Vec::new();
    if let Some(configuration) = moniker("configuration", &arguments.configuration)? {
        options.push(property("Configuration", configuration)?);
    }
    if let Some(framework) = moniker("framework", &arguments.framework)? {
        if matches!(arguments.action, Action::Restore) {
            return Err(Code::InvalidArgument.error("a restore is for all target frameworks. Leave framework out"));
        }
        options.push(format!("--framework={framework}"));
    }
    for text in &arguments.properties {
        let Some((name, value)) = text.split_once('=') else {
            return Err(Code::InvalidArgument.error(format!("properties has {text:?}. Give each as Name=Value")));
        };
        options.push(property(name.trim(), value)?);
    }
    Ok(options)
}

/// Finds what to build. A build runs in the client's process, and only the host knows the projects. No client is
/// offered this tool.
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

/// Returns the solutions or projects that a path means. There is always at least one. Blocks.
pub(super) fn targets(query: &Query, typed_path: &str) -> Result<Vec<RelPath>> {
    let path = query.workspace.place(typed_path)?.path;
    if path.is_root() {
        let scope = query.workspace.dotnet_scope();
        if scope.sources.is_empty() {
            return Err(Code::Unavailable.error(scope.summary.to_string()));
        }
        return Ok(scope.sources.clone());
    }
    // A solution or a project file means itself. `is_choosable` accepts solutions and C# projects, and the extensions
    // add F# and Visual Basic projects.
    if is_choosable(&path) || path.has_extension(&PROJECT_EXTENSIONS) {
        return Ok(vec![path]);
    }

    // A folder means the projects below it. A file, or a folder without projects, means the projects that compile it.
    let projects = query.workspace.dotnet_projects();
    let mut found = Vec::new();
    for project in &projects.all {
        if path.holds(&project.path) {
            found.push(project.path.clone());
        }
    }
    if found.is_empty() {
        for position in projects.holding(&path) {
            found.push(projects.all[position].path.clone());
        }
    }
    if found.is_empty() {
        return Err(Code::NotFound.error(format!("{path} is in no .NET project. Give a solution or a project file")));
    }
    Ok(found)
}
