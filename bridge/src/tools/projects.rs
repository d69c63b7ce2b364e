//! These tools list, query and unregister the user's other projects.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result, did_you_mean};
use symbridge_base::settings::{UserSettings, folder_name};

use super::common::NoArguments;
use super::{Call, Effect, Set, Tool};
use crate::results::internal::Internal;
use crate::results::projects::{KnownProject, KnownProjects, NamedProject, ProjectState, RemovedProject};

pub(super) struct RemoveProject;

#[derive(Deserialize, JsonSchema)]
pub(super) struct RemoveArguments {
    /// Its registered name, or its path.
    project: String,
}

impl Tool for RemoveProject {
    const NAME: &str = "remove_project";
    const SET: Set = Set::Project;
    const EFFECT: Effect = Effect::Write;
    const IS_LOCAL: bool = true;
    const ALIASES: &[(&str, &str)] = &[("project_name", "project")];
    const DESCRIPTION: &str =
        "Take a project off the user's list of registered projects. None of its files is touched.";

    type Arguments = RemoveArguments;
    type Output = RemovedProject;

    async fn call(call: Call, arguments: RemoveArguments) -> Result<RemovedProject> {
        let folders = &call.client.app.machine.folders;
        let settings = UserSettings::load(folders)?;
        let typed = arguments.project.trim();

        let mut found = settings.named(typed);
        if found.is_none() {
            // A project whose folder is gone can still be named by the path that it had.
            let root = call.client.find_project(typed).unwrap_or_else(|_| typed.into());
            found = settings.projects.iter().find(|project| project.root == root);
        }
        let Some(project) = found else {
            let hint = did_you_mean(typed, settings.projects.iter().map(|project| project.name.as_str()));
            let message = format!("{typed} is not registered.{hint} list_queryable_projects shows what is");
            return Err(Code::NotFound.error(message));
        };

        call.require_consent(|| format!("Unregister the project {}?", project.name))?;
        UserSettings::unregister(folders, &project.root)?;
        Ok(RemovedProject(NamedProject::new(&project.name, &project.root)))
    }
}

pub(super) struct ListQueryableProjects;

impl Tool for ListQueryableProjects {
    const NAME: &str = "list_queryable_projects";
    const SET: Set = Set::Project;
    const EFFECT: Effect = Effect::Read;
    const IS_LOCAL: bool = true;
    const DESCRIPTION: &str = "List the projects that query_project and activate_project know by name.";

    type Arguments = NoArguments;
    type Output = KnownProjects;

    async fn call(call: Call, _: NoArguments) -> Result<KnownProjects> {
        let settings = UserSettings::load(&call.client.app.machine.folders)?;
        let mut rows = Vec::new();
        for project in settings.distinct() {
            rows.push(known_project(&call, &project.name, &project.root));
        }
        for root in call.client.visited() {
            if !settings.registers(&root) {
                rows.push(known_project(&call, &folder_name(&root), &root));
            }
        }
        Ok(KnownProjects { rows })
    }
}

fn known_project(call: &Call, name: &str, root: &Path) -> KnownProject {
    let status = if call.root.as_deref() == Some(root) {
        ProjectState::Active
    } else if root.is_dir() {
        ProjectState::Inactive
    } else {
        ProjectState::Missing
    };
    KnownProject { project: NamedProject::new(name, root), status }
}

/// Only its schema is used: routing turns a call of it into the call that it names.
pub(super) struct QueryProject;

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "routing reads them")]
pub(super) struct QueryArguments {
    /// Its name or path.
    project: String,
    /// A tool that only reads.
    tool_name: String,
    /// That tool's arguments, as a JSON object.
    #[serde(default)]
    #[schemars(extend("contentMediaType" = "application/json"))]
    tool_params: String,
}

impl Tool for QueryProject {
    const NAME: &str = "query_project";
    const SET: Set = Set::Project;
    const EFFECT: Effect = Effect::Read;
    const ALIASES: &[(&str, &str)] = &[("project_name", "project"), ("tool_params_json", "tool_params")];
    const DESCRIPTION: &str =
        "Call a reading tool in another project, such as a library's checkout, without leaving this one.";

    type Arguments = QueryArguments;
    type Output = Internal<()>;

    async fn call(_: Call, _: QueryArguments) -> Result<Self::Output> {
        let message = "routing did not turn query_project into the call that it names. Use activate_project";
        Err(Code::Internal.error(message))
    }
}
