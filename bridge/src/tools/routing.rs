//! Which project a call is for. Only the client's own process knows that.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::activate_project::ActivateProject;
use super::apply_change::ApplyChange;
use super::execute::Job;
use super::projects::QueryProject;
use super::{Descriptor, Tool, arguments};
use crate::error::{Code, Result};
use crate::workspace::{Client, path_in_worktree};

pub(super) struct Route {
    pub(super) root: Option<PathBuf>,
    pub(super) job: Job,
    /// Whether the root becomes the active one if the job succeeds.
    pub(super) activates: bool,
}

pub(super) fn route(client: &Client, tool: &Descriptor, mut arguments: Map<String, Value>) -> Result<Route> {
    let text = |name: &str| arguments.get(name).and_then(Value::as_str).unwrap_or_default().trim().to_owned();
    let root = match tool.name {
        ActivateProject::NAME => Some(client.find_project(&text("project"))?),
        QueryProject::NAME => return elsewhere(client, &text("project"), &text("tool_name"), &text("tool_params")),
        ApplyChange::NAME => {
            match client.change(Some(text("id").to_lowercase()).filter(|it| !it.is_empty()).as_deref()) {
                Some((id, root)) => {
                    arguments.insert("id".into(), id.into());
                    Some(root)
                }
                None => client.active_root(),
            }
        }
        _ => client.active_root().map(|root| worktree(&root, &mut arguments).unwrap_or(root)),
    };
    Ok(Route { root, job: Job::new(tool.name, arguments.into()), activates: tool.name == ActivateProject::NAME })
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
    Ok(Route { root: Some(client.find_project(project)?), job, activates: false })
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
