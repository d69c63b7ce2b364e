//! The tools for the user's other projects.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result, did_you_mean};
use symbridge_base::phrases::plural;
use symbridge_base::settings::{UserSettings, folder_name};

use super::common::NoArguments;
use super::{Call, Effect, Set, Tool};

pub(super) struct RemoveProject;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Named {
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

    type Arguments = Named;
    type Output = String;

    async fn call(call: Call, Named { project }: Named) -> Result<String> {
        let (folders, typed) = (&call.client.app.machine.folders, project.trim());
        let settings = UserSettings::load(folders)?;
        let root = || call.client.find_project(typed).unwrap_or_else(|_| typed.into());
        let found = settings.named(typed).or_else(|| settings.projects.iter().find(|it| it.root == root()));
        let found = found.ok_or_else(|| {
            let hint = did_you_mean(typed, settings.projects.iter().map(|it| it.name.as_str()));
            Code::NotFound.error(format!("{typed} is not registered.{hint} list_queryable_projects shows what is"))
        })?;
        call.require_consent(|| format!("Unregister the project {}?", found.name))?;
        UserSettings::unregister(folders, &found.root)?;
        Ok(format!("{} ({}) is no longer registered; its files are as they were", found.name, found.root.display()))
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
    type Output = String;

    async fn call(call: Call, _: NoArguments) -> Result<String> {
        let settings = UserSettings::load(&call.client.app.machine.folders)?;
        let visited = call.client.visited().into_iter().filter(|root| !settings.registers(root));
        let registered = settings.distinct().map(|it| (it.name.clone(), it.root.clone()));
        let row = |(name, root): (String, std::path::PathBuf)| {
            let state = match (Some(&root) == call.root.as_ref(), root.is_dir()) {
                (true, _) => " (active)",
                (false, true) => "",
                (false, false) => " (missing)",
            };
            format!("\n  {name}: {}{state}", root.display())
        };
        let rows: Vec<String> = registered.chain(visited.map(|root| (folder_name(&root), root))).map(row).collect();
        Ok(plural(rows.len(), "project") + &rows.concat())
    }
}

pub(super) struct QueryProject;

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "routing reads them")]
pub(super) struct Question {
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

    type Arguments = Question;
    type Output = String;

    async fn call(_: Call, _: Question) -> Result<String> {
        Err(Code::Internal
            .error("routing did not turn query_project into the call that it names. Use activate_project"))
    }
}
