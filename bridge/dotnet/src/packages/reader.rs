//! Has the built-in C# program read assemblies. That needs a .NET SDK, but no project and no language server.

use std::path::PathBuf;
use std::sync::Arc;

use symbridge_base::error::{Code, Result};
use symbridge_servers::{Environment, Program, Sdk, SdkError, process};
use symbridge_workspace::Query;

use super::metadata::Assembly;

const MAX_OUTPUT_BYTES: usize = 512 << 20;

/// The compiled C# program, ready to be run on assemblies.
pub(super) struct Reader {
    program: Program,
    environment: Arc<Environment>,
}

impl Reader {
    /// Compiles the program, unless the cache has it.
    pub(super) async fn new(query: &Query) -> Result<Self> {
        let unavailable = |why: String| Code::Unavailable.error(format!("assemblies cannot be read: {why}"));
        let environment = query.client_env.environment.clone();
        let dotnet = environment.dotnet().ok_or_else(|| unavailable(SdkError::NotInstalled.to_string()))?;

        // Any SDK can read any assembly. So it is selected from outside the repository, whose global.json may pin one
        // that is missing or too old, or point to a program of its own.
        let root = query.workspace.root();
        let file_system_root = root.ancestors().last().unwrap_or(root);
        let sdk = Sdk::select(&environment, &dotnet, file_system_root)
            .await
            .map_err(|error| unavailable(error.to_string()))?;

        let cache = &query.workspace.machine.folders.cache;
        let program = Program::compiled(sdk, &environment, cache).await.map_err(unavailable)?;
        Ok(Self { program, environment })
    }

    /// Describes the assemblies of one package. They are read together, since their types may derive from each other's.
    pub(super) async fn read(&self, files: &[PathBuf]) -> Result<Vec<Assembly>> {
        let failed = |why: &str| {
            let folder = files.first().and_then(|file| file.parent()).unwrap_or(self.program.folder());
            Code::Unavailable.error(format!("the assemblies in {} could not be read: {why}", folder.display()))
        };

        let mut command = self.program.command(&self.environment, self.program.folder(), "surface");
        for file in files {
            // NUGET_PACKAGES may be relative, and the program runs in another folder.
            command.arg(std::path::absolute(file).map_err(|error| failed(&error.to_string()))?);
        }

        let reply =
            process::exchange(command, &[], MAX_OUTPUT_BYTES).await.map_err(|error| failed(&error.to_string()))?;
        if !reply.succeeded {
            return Err(failed(reply.stderr.lines().next().unwrap_or("the reader ended without saying why")));
        }
        let parsed = tokio::task::spawn_blocking(move || serde_json::from_slice(&reply.stdout)).await?;
        parsed.map_err(|error| failed(&error.to_string()))
    }
}
