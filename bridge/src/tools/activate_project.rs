use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Effect, Set, Tool, solutions};
use crate::error::{Code, Result};
use crate::render::{listed, plural};

pub(super) struct ActivateProject;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// The path of the repository's root, or the folder name of a project opened before.
    project: String,
    /// For C#: the .sln, .slnx, .slnf or .csproj files to load, from that root. The choice is remembered.
    #[serde(default)]
    solution_paths: Vec<String>,
}

impl Tool for ActivateProject {
    const NAME: &str = "activate_project";
    const SET: Set = Set::Workspace;
    const EFFECT: Effect = Effect::Configure;
    const DESCRIPTION: &str = "Switch to another repository, or choose which C# solution to load. Needed only when an \
        answer asks for it. It starts no language server.";

    type Arguments = Arguments;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        if arguments.project.trim().is_empty() {
            return Err(Code::InvalidArgument
                .error("project is empty. Give the path of the repository's root, or \".\" for the active one"));
        }
        let policy = call.client.policy;
        let query = call.query_of(call.client.find_project(arguments.project.trim())?).await?;
        let answer = query.blocking(move |query| {
            let workspace = &query.workspace;
            let paths = &arguments.solution_paths;
            let choice = if paths.is_empty() { None } else { Some(solutions::choose(workspace, paths, policy)?) };
            let counts = workspace.files_by_language();
            let languages: Vec<String> = counts.iter().map(|(language, count)| format!("{count} {language}")).collect();
            let files = plural(counts.iter().map(|(_, count)| count).sum(), "source file");
            let mut lines = vec![format!("Activated {}: {files}", workspace.root().display())];
            lines.extend((!languages.is_empty()).then(|| format!("Languages: {}", listed(&languages, 8))));
            let scope = workspace.dotnet_scope();
            lines.extend(choice.or_else(|| scope.is_dotnet.then(|| format!("C#: {}", scope.describe()))));
            lines.extend(workspace.warnings().iter().map(|warning| format!("warning: {warning}")));
            Ok(lines.join("\n"))
        });
        let answer = answer.await?;
        call.client.activate(query.workspace);
        Ok(answer)
    }
}
