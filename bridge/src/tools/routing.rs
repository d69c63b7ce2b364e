//! Which project a call is for. Only the client's own process knows that.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use symbridge_base::error::{Code, Result};
use symbridge_edit::History;
use symbridge_workspace::worktrees::{path_in_worktree, worktrees_of};

use super::activate_project::ActivateProject;
use super::analyze_solution::{AnalyzeSolution, local_folder};
use super::apply_change::ApplyChange;
use super::execute::Job;
use super::projects::QueryProject;
use super::{Descriptor, Tool, arguments};
use crate::client::Client;

pub(super) struct Route {
    pub(super) root: Option<PathBuf>,
    pub(super) job: Job,
    /// Whether the root becomes the active one if the job succeeds.
    pub(super) activates: bool,
    /// The project that the agent has named, which it needs the user's leave for.
    pub(super) named: Option<PathBuf>,
}

pub(super) fn route(client: &Client, tool: &Descriptor, mut arguments: Map<String, Value>) -> Result<Route> {
    let text = |name: &str| arguments.get(name).and_then(Value::as_str).unwrap_or_default().trim().to_owned();
    let activates = tool.name == ActivateProject::NAME;
    let mut named = None;
    let root = match tool.name {
        ActivateProject::NAME => {
            named = Some(client.find_project(&text("project"))?);
            named.clone()
        }
        QueryProject::NAME => return elsewhere(client, &text("project"), &text("tool_name"), &text("tool_params")),
        AnalyzeSolution::NAME => {
            named = local_folder(client, &text("path_or_git"))?;
            client.active_root()
        }
        ApplyChange::NAME => match change(client, &text("id").to_lowercase()) {
            Some((id, root)) => {
                arguments.insert("id".into(), id.into());
                Some(root)
            }
            None => client.active_root(),
        },
        _ => client.active_root().map(|root| worktree(&root, &mut arguments).unwrap_or(root)),
    };
    Ok(Route { root, job: Job::new(tool.name, arguments.into()), activates, named })
}

/// The id and root of the client's own change `id`, of its last one, or of one that a worktree keeps.
fn change(client: &Client, id: &str) -> Option<(String, PathBuf)> {
    if id.is_empty() {
        return client.change(None);
    }
    client.change(Some(id)).or_else(|| {
        let keeps = |root: &PathBuf| History::new(&client.app.machine.folders.project_state(root)).has(id);
        let active = client.active_root().filter(|root| !keeps(root))?;
        Some((id.to_owned(), worktrees_of(&active).into_iter().find(keeps)?))
    })
}

fn elsewhere(client: &Client, project: &str, name: &str, parameters: &str) -> Result<Route> {
    let tool = client.tools.get(name)?;
    if !tool.is_read_only() || tool.name == QueryProject::NAME {
        return Err(Code::Refused
            .error(format!("query_project runs only tools that read, and {name} is not one. Use activate_project")));
    }
    let given = serde_json::from_str(if parameters.is_empty() { "{}" } else { parameters }).map_err(|error| {
        Code::InvalidArgument.error(format!("tool_params is not a JSON object: {error}. Correct it"))
    })?;
    let job = Job::new(tool.name, arguments::check(tool, given)?.into());
    let root = Some(client.find_project(project)?);
    Ok(Route { named: root.clone(), root, job, activates: false })
}

/// The root of the linked worktree that the call's paths lead to, if any. Those paths are made absolute.
fn worktree(root: &Path, arguments: &mut Map<String, Value>) -> Option<PathBuf> {
    let mut other = None;
    for (name, value) in arguments {
        let found = match value {
            Value::String(typed) if matches!(name.as_str(), "relative_path" | "cwd") => {
                path_in_worktree(root, typed.trim()).map(|(root, path)| {
                    *typed = path.to_string_lossy().into_owned();
                    root
                })
            }
            Value::Array(items) => items.iter_mut().filter_map(|it| worktree(root, it.as_object_mut()?)).last(),
            _ => None,
        };
        other = other.or(found);
    }
    other
}
