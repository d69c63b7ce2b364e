//! Decides which project a call is for. Only the client's own process can know that.
//!
//! Most calls are for the active project. A few tools name another, and an absolute path may lead into a linked
//! git worktree, which is a project of its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use symbridge_base::error::{Code, Result};
use symbridge_edit::History;
use symbridge_workspace::worktrees::{path_in_worktree, worktrees_of};

use super::arguments;
use crate::client::{Client, OwnChange};
use crate::job::Job;
use crate::tools::activate_project::ActivateProject;
use crate::tools::analyze_solution::{AnalyzeSolution, local_folder};
use crate::tools::apply_change::ApplyChange;
use crate::tools::projects::QueryProject;
use crate::tools::selection;
use crate::tools::tool::Tool;

/// Where a call runs, and what runs there.
pub(super) struct Route {
    pub(super) root: Option<PathBuf>,
    /// What to run there. Its tool or its arguments may differ from the call's.
    pub(super) job: Job,
    /// Whether the root becomes the active one if the job succeeds.
    pub(super) activates: bool,
    /// A folder that the agent has named, and may need the user's permission for.
    pub(super) named_folder: Option<PathBuf>,
}

/// Finds the project that `call` is for.
pub(super) fn route(client: &Client, call: &Job) -> Result<Route> {
    let mut route = Route { root: client.active_root(), job: call.clone(), activates: false, named_folder: None };
    match call.tool.as_str() {
        ActivateProject::NAME => {
            route.root = Some(client.find_project(text_argument(call, "project"))?);
            route.named_folder = route.root.clone();
            route.activates = true;
        }
        QueryProject::NAME => {
            route.job = queried_job(client, call)?;
            route.root = Some(client.find_project(text_argument(call, "project"))?);
            route.named_folder = route.root.clone();
        }
        AnalyzeSolution::NAME => route.named_folder = local_folder(client, text_argument(call, "path_or_git"))?,
        ApplyChange::NAME => {
            // The id is filled in, since without one the host would take its project's newest change, whoever made it.
            if let Some(change) = find_change(client, &text_argument(call, "id").to_lowercase()) {
                route.job.arguments["id"] = change.id.into();
                route.root = Some(change.root);
            }
        }
        _ => {
            if let Some(root) = &route.root
                && let Some(worktree) = redirect_to_worktree(root, &mut route.job.arguments)?
            {
                route.root = Some(worktree);
            }
        }
    }
    Ok(route)
}

/// An argument's text, trimmed. It is empty if the argument was left out.
fn text_argument<'a>(call: &'a Job, name: &str) -> &'a str {
    call.arguments[name].as_str().unwrap_or_default().trim()
}

/// The call that a call of `query_project` holds.
fn queried_job(client: &Client, call: &Job) -> Result<Job> {
    let name = text_argument(call, "tool_name");
    let tool = selection::find_offered(client, name)?;
    if !tool.is_read_only() || tool.name == QueryProject::NAME {
        let message = format!("query_project runs only tools that read, and {name} is not one. Use activate_project");
        return Err(Code::Refused.error(message));
    }
    let given = arguments::parse_object("tool_params", text_argument(call, "tool_params"))?;
    let arguments = arguments::check(tool, given)?;
    Ok(Job { wants_json: call.wants_json, ..Job::new(tool.name, arguments.into()) })
}

/// The change that `apply_change` means by `id`, with the project that keeps it. An empty `id` is the client's last.
///
/// It looks among the client's own changes, and then among those of linked worktrees. With `None`, the call goes
/// to the active project.
fn find_change(client: &Client, id: &str) -> Option<OwnChange> {
    if id.is_empty() {
        return client.last_change();
    }
    if let Some(change) = client.change(id) {
        return Some(change);
    }
    let keeps_change = |root: &PathBuf| History::new(&client.app.machine.folders.project_state(root)).has(id);
    let active_root = client.active_root()?;
    // The call goes to the active project anyway, so there is nothing to redirect.
    if keeps_change(&active_root) {
        return None;
    }
    let root = worktrees_of(&active_root).into_iter().find(keeps_change)?;
    Some(OwnChange { id: id.to_owned(), root })
}

/// Returns the root of the linked worktree that the paths in `arguments` lead into, if they do. Those paths are
/// made absolute, so that they mean the same from that root.
fn redirect_to_worktree(root: &Path, arguments: &mut Value) -> Result<Option<PathBuf>> {
    let mut worktrees = BTreeSet::new();
    collect_worktrees(root, arguments, &mut worktrees);
    // A call runs in one project, so all its paths must lead into the same checkout. A relative path counts for the
    // active one. If it were sent along to a worktree, it would silently mean that worktree's file.
    if worktrees.len() > 1 {
        let message = "these paths lead into different worktrees. Make one call for each. If all are meant for one, \
            give them all as absolute paths";
        return Err(Code::InvalidArgument.error(message));
    }
    Ok(worktrees.pop_first().flatten())
}

/// Adds the worktree that each path in `arguments` leads into, which is `None` for the project at `root` itself.
fn collect_worktrees(root: &Path, arguments: &mut Value, worktrees: &mut BTreeSet<Option<PathBuf>>) {
    for (name, value) in arguments.as_object_mut().into_iter().flatten() {
        match value {
            Value::String(typed) if (name == "relative_path" || name == "cwd") && !typed.trim().is_empty() => {
                let found = path_in_worktree(root, typed.trim());
                if let Some((_, path)) = &found {
                    *typed = path.to_string_lossy().into_owned();
                }
                worktrees.insert(found.map(|(worktree, _)| worktree));
            }
            // Each edit of `apply_edits` has a path of its own.
            Value::Array(items) => {
                for item in items {
                    collect_worktrees(root, item, worktrees);
                }
            }
            _ => {}
        }
    }
}
