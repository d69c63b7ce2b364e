use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_base::phrases::{listed, plural};

use super::{Call, Effect, Set, Tool, solutions};
use crate::notes::Memories;

pub(super) struct ActivateProject;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// Its root's path, or its name.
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
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let (policy, has_memories) = (call.client.policy, call.client.tools.has("read_memory"));
        let query = call.query().await?;
        let answer = query.blocking(move |query| {
            let workspace = &query.workspace;
            let paths = &arguments.solution_paths;
            let choice = if paths.is_empty() { None } else { Some(solutions::choose(query, paths, policy)?) };
            let counts = workspace.files_by_language();
            let languages: Vec<String> = counts.iter().map(|(language, count)| format!("{count} {language}")).collect();
            let files = plural(counts.iter().map(|(_, count)| count).sum(), "source file");
            let mut lines = vec![format!("Activated {}: {files}", workspace.root().display())];
            lines.extend((!languages.is_empty()).then(|| format!("Languages: {}", listed(&languages, 8))));
            let scope = workspace.dotnet_scope();
            lines.extend(choice.or_else(|| scope.is_dotnet.then(|| format!("C#: {}", scope.describe()))));
            let memories = Memories::new(&workspace.machine.folders, Some(workspace.clone())).names();
            lines
                .extend((has_memories && !memories.is_empty()).then(|| format!("Memories: {}", listed(&memories, 20))));
            lines.extend(workspace.warnings().iter().map(|warning| format!("warning: {warning}")));
            Ok(lines.join("\n"))
        });
        answer.await
    }
}
