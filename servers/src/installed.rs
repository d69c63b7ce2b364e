//! A server's executable on this machine, and its version.

use std::path::{Path, PathBuf};
use std::time::Duration;

use symbridge_cache::store::Store;
use symbridge_cache::text::ContentHash;

use crate::catalog::ServerSpec;
use crate::{Environment, process};

const VERSION_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq)]
pub struct Installed {
    pub spec: ServerSpec,
    pub program: PathBuf,
}

impl Installed {
    /// The first of `servers` that is installed.
    pub fn find(servers: &[ServerSpec], environment: &Environment) -> Option<Self> {
        servers.iter().find_map(|spec| {
            let program = spec.programs.iter().find_map(|name| environment.find(name))?;
            Some(Self { spec: spec.clone(), program })
        })
    }

    /// Read from the installation's own files where possible. Otherwise the program is asked, once
    /// for each build of it.
    pub async fn version(&self, environment: &Environment, store: &Store) -> Option<String> {
        let real = self.program.canonicalize().ok()?;
        if let Some(version) = self.npm_version(&real).or_else(|| self.dotnet_version(&real)) {
            return Some(version);
        }
        let key = format!("version of {}", self.build_id());
        if let Some(known) = store.memo(&key) {
            return Some(known).filter(|version| !version.is_empty());
        }
        let version = self.printed_version(environment).await;
        store.set_memo(&key, version.as_deref().unwrap_or_default());
        version
    }

    /// Names this server, its version and its settings, for the store.
    pub async fn producer(&self, environment: &Environment, store: &Store) -> String {
        let ServerSpec { name, args, initialization_options, settings, .. } = &self.spec;
        let version = self.version(environment, store).await.unwrap_or_else(|| self.build_id());
        let settings = ContentHash::of(format!("{args:?}{initialization_options}{settings}").as_bytes());
        format!("{name} {version} {}", settings.short())
    }

    fn build_id(&self) -> String {
        let stamp = self.program.metadata().ok().map(|it| (it.len(), it.modified().ok()));
        ContentHash::of(format!("{:?}{stamp:?}", self.program).as_bytes()).short()
    }

    fn npm_version(&self, real: &Path) -> Option<String> {
        let package = real.ancestors().find(|it| it.parent().is_some_and(|parent| parent.ends_with("node_modules")))?;
        Some(read_json(&package.join("package.json"))?["version"].as_str()?.to_owned())
    }

    fn dotnet_version(&self, real: &Path) -> Option<String> {
        let versions = self.program.parent()?.join(".store").join(&self.spec.name).read_dir();
        let as_tool = versions.into_iter().flatten().flatten().filter_map(|it| it.file_name().into_string().ok()).max();
        as_tool.or_else(|| {
            let manifest = read_json(&real.with_extension("deps.json"))?;
            let own = manifest["libraries"].as_object()?.keys().next()?;
            Some(own.split_once('/')?.1.to_owned())
        })
    }

    async fn printed_version(&self, environment: &Environment) -> Option<String> {
        let folder = self.program.parent().filter(|_| !self.spec.version_args.is_empty())?;
        let mut command = environment.command(&self.program, folder, &self.spec.env);
        command.args(&self.spec.version_args);
        let finished = process::run(command, VERSION_TIMEOUT).await.ok().filter(|it| it.succeeded)?;
        let words = finished.output.split([' ', '\n', ',', '(', ')']).map(|word| word.trim_start_matches('v'));
        words
            .into_iter()
            .find(|word| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.'))
            .map(str::to_owned)
    }
}

fn read_json(file: &Path) -> Option<serde_json::Value> {
    serde_json::from_slice(&std::fs::read(file).ok()?).ok()
}
