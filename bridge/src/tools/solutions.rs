//! `set_active_solution` and `clear_active_solution` choose the C# projects that are loaded.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::policy::Policy;
use symbridge_cache::languages::Language;
use symbridge_workspace::{Query, absolute};

use super::common::NoArguments;
use super::{Call, Effect, Set, Tool};
use crate::results::projects::SolutionChoice;

pub(super) struct SetActiveSolution;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// A .sln, .slnx, .slnf or .csproj file, from the project's root.
    #[serde(default)]
    solution_path: String,
    /// Several such files; used instead of solution_path.
    #[serde(default)]
    solution_paths: Vec<String>,
}

impl Tool for SetActiveSolution {
    const NAME: &str = "set_active_solution";
    const SET: Set = Set::Project;
    const EFFECT: Effect = Effect::Configure;
    const DESCRIPTION: &str =
        "Choose which C# solutions or projects the language server loads. The choice is remembered.";

    type Arguments = Arguments;
    type Output = SolutionChoice;

    async fn call(call: Call, arguments: Arguments) -> Result<SolutionChoice> {
        let paths = if !arguments.solution_paths.is_empty() {
            arguments.solution_paths
        } else if !arguments.solution_path.trim().is_empty() {
            vec![arguments.solution_path]
        } else {
            let message = "no solution is named. Give solution_path, or use clear_active_solution";
            return Err(Code::InvalidArgument.error(message));
        };
        call.query().await?.blocking(move |query| choose(query, &paths, call.client.policy)).await
    }
}

pub(super) struct ClearActiveSolution;

impl Tool for ClearActiveSolution {
    const NAME: &str = "clear_active_solution";
    const SET: Set = Set::Project;
    const EFFECT: Effect = Effect::Configure;
    const DESCRIPTION: &str = "Forget the chosen C# solution, and go back to the one that symbridge picks by itself.";

    type Arguments = NoArguments;
    type Output = SolutionChoice;

    async fn call(call: Call, _: NoArguments) -> Result<SolutionChoice> {
        call.query().await?.blocking(move |query| choose(query, &[], call.client.policy)).await
    }
}

/// Saves the choice of `paths`, and says what will be loaded. With no paths, symbridge chooses by itself. Blocks.
pub(super) fn choose(query: &Query, paths: &[String], policy: Policy) -> Result<SolutionChoice> {
    let workspace = &query.workspace;
    let files: Vec<_> = paths.iter().map(|path| absolute(workspace.root(), path.trim())).collect();
    let saved_in = workspace.choose_solutions(&files, policy)?;
    workspace.refresh();
    for language in Language::all() {
        if language.projects.uses_msbuild {
            // This is called for its effect: it stops a server that has loaded other projects than the chosen ones.
            // An error means that no server can start, which the next call that needs one reports.
            let _ = workspace.server_for_status(language.name, &query.client_env);
        }
    }
    let scope = workspace.dotnet_scope().as_ref().into();
    Ok(SolutionChoice { scope, saved_in: Some(saved_in.display().to_string()) })
}
