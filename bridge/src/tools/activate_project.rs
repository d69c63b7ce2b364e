//! `activate_project` describes the project that a client switches to. The dispatcher does the switching.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_workspace::Query;

use super::{Call, Effect, Set, Tool, solutions};
use crate::client::Client;
use crate::notes::Memories;
use crate::results::overview::LanguageFiles;
use crate::results::projects::{ActivatedProject, SolutionChoice};

pub(super) struct ActivateProject;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// The project's root path, or its name.
    #[expect(dead_code, reason = "routing has made it the call's root")]
    project: String,
    /// The C# solutions or projects to load; remembered.
    #[serde(default)]
    solution_paths: Vec<String>,
}

impl Tool for ActivateProject {
    const NAME: &str = "activate_project";
    const SET: Set = Set::Workspace;
    const EFFECT: Effect = Effect::Configure;
    const DESCRIPTION: &str = "Switch repository, or choose a C# solution. Needed only when an answer asks for it.";

    type Arguments = Arguments;
    type Output = ActivatedProject;

    async fn call(call: Call, arguments: Arguments) -> Result<ActivatedProject> {
        call.query().await?.blocking(move |query| activate(query, &call.client, &arguments.solution_paths)).await
    }
}

/// Describes the project, after saving the choice of `solution_paths` if any are given. Blocks.
fn activate(query: &Query, client: &Client, solution_paths: &[String]) -> Result<ActivatedProject> {
    let workspace = &query.workspace;
    let solution = if !solution_paths.is_empty() {
        Some(solutions::choose(query, solution_paths, client.policy)?)
    } else if workspace.dotnet_scope().is_dotnet {
        Some(SolutionChoice { scope: workspace.dotnet_scope().as_ref().into(), saved_in: None })
    } else {
        None
    };

    let mut memories = Vec::new();
    // The names of the memories are of use only to a client that has the tool to read them.
    if client.tools.has("read_memory") {
        memories = Memories::new(&workspace.machine.folders, Some(workspace.clone())).names();
    }
    Ok(ActivatedProject {
        root: workspace.root().display().to_string(),
        languages: LanguageFiles::of(workspace),
        solution,
        memories,
        warnings: workspace.warnings(),
    })
}
