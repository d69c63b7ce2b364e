//! `set_active_solution` and `clear_active_solution`.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::policy::Policy;
use symbridge_workspace::{Query, absolute};

use super::common::NoArguments;
use super::{Call, Effect, Set, Tool};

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
    type Output = String;

    async fn call(call: Call, Arguments { solution_path, mut solution_paths }: Arguments) -> Result<String> {
        solution_paths.extend(Some(solution_path).filter(|path| solution_paths.is_empty() && !path.trim().is_empty()));
        if solution_paths.is_empty() {
            return Err(
                Code::InvalidArgument.error("no solution is named. Give solution_path, or use clear_active_solution")
            );
        }
        call.query().await?.blocking(move |query| choose(query, &solution_paths, call.client.policy)).await
    }
}

pub(super) struct ClearActiveSolution;

impl Tool for ClearActiveSolution {
    const NAME: &str = "clear_active_solution";
    const SET: Set = Set::Project;
    const EFFECT: Effect = Effect::Configure;
    const DESCRIPTION: &str = "Forget the chosen C# solution, and go back to the one that symbridge picks by itself.";

    type Arguments = NoArguments;
    type Output = String;

    async fn call(call: Call, _: NoArguments) -> Result<String> {
        call.query().await?.blocking(move |query| choose(query, &[], call.client.policy)).await
    }
}

/// Saves the choice, and says what will be loaded. Blocks.
pub(super) fn choose(query: &Query, paths: &[String], policy: Policy) -> Result<String> {
    let workspace = &query.workspace;
    let located = |path: &String| absolute(workspace.root(), path.trim());
    let saved = workspace.choose_solutions(&paths.iter().map(located).collect::<Vec<_>>(), policy)?;
    workspace.refresh();
    // Looking the server up retires one that has loaded something else. If none can start, calls will say so.
    let _ = workspace.server_for_status("csharp", &query.client_env);
    Ok(format!("C#: {}\nThe choice is saved in {}", workspace.dotnet_scope().describe(), saved.display()))
}
