//! Provides the compiled C# program, and the command that runs it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use symbridge_cache::text::ContentHash;
use tempfile::TempDir;
use tokio::process::Command;

use super::{compiler, store};
use crate::dotnet::Sdk;
use crate::environment::Environment;

/// The C# program as one SDK compiled it. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Program(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    sdk: Sdk,
    identity: String,
    folder: PathBuf,
    /// The owner of `folder` if the cache could not take the program. Dropping it removes the folder.
    _temporary: Option<TempDir>,
}

impl Program {
    /// Takes the program from the folder `cache`, or else compiles it, which takes seconds, and leaves it there.
    pub async fn compiled(sdk: Sdk, environment: &Environment, cache: &Path) -> Result<Self, String> {
        let identity = Self::identity_for(&sdk);
        let programs = cache.join("csharp-server");
        let mut folder = programs.join(&identity);
        let mut temporary = None;

        // This comes first, so that no other process removes the folder as unused once it has been found whole.
        store::mark_used(&folder);
        if !store::is_whole(&folder) {
            let scratch = store::scratch_folder(&programs)
                .map_err(|error| format!("there is no folder to compile symbridge's C# program in: {error}"))?;
            compiler::compile(&sdk, environment, scratch.path()).await.map_err(|cause| {
                format!(".NET SDK {} could not compile symbridge's C# program: {cause}", sdk.version)
            })?;
            if let Err(error) = store::publish(scratch.path(), &folder) {
                tracing::warn!("{} cannot be written, so the next start compiles again: {error}", folder.display());
                folder = scratch.path().to_owned();
                temporary = Some(scratch);
            }
        }
        store::remove_unused(&programs);

        Ok(Self(Arc::new(Compiled { sdk, identity, folder, _temporary: temporary })))
    }

    /// The command that runs the program in `folder`. `verb` is one of the subcommands in `Program.cs`, such as `serve`
    /// or `describe`. The caller adds that subcommand's own arguments.
    pub fn command(&self, environment: &Environment, folder: &Path, verb: &str) -> Command {
        // The cache removes programs that seem unused, and this process may have been running for longer than that
        // takes.
        store::mark_used(self.folder());

        let sdk = self.sdk();
        let mut command = environment.command(&sdk.dotnet, folder, &BTreeMap::new());
        command.arg("exec").arg(self.folder().join(compiler::ASSEMBLY)).arg(&sdk.folder).arg(verb);
        command.env("DOTNET_ROOT", &sdk.root);
        // MSBuild finds the host through this when it starts tools.
        command.env("DOTNET_HOST_PATH", &sdk.dotnet);
        command
    }

    /// The [`Self::identity`] that the program will have once `sdk` has compiled it.
    pub(super) fn identity_for(sdk: &Sdk) -> String {
        format!("{}-{}", sdk.version, compiler::hash_of_inputs(sdk))
    }

    /// A hash of the program's source, which is the same for every SDK.
    pub fn hash_of_source() -> ContentHash {
        static HASH: LazyLock<ContentHash> = LazyLock::new(compiler::hash_of_source);
        *HASH
    }

    /// The folder that holds the assembly.
    pub fn folder(&self) -> &Path {
        &self.0.folder
    }

    /// The SDK that compiled the program, and that runs it.
    pub fn sdk(&self) -> &Sdk {
        &self.0.sdk
    }

    /// The SDK's version and a hash of the source, such as `10.0.100-3fa9c2d41b07`. It can be used as a file name.
    pub fn identity(&self) -> &str {
        &self.0.identity
    }
}
