//! A server's executable on this machine, and its version.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use symbridge_cache::store::Store;
use symbridge_cache::text::{ContentHash, RelPath};

use crate::catalog::{Dialect, Requirement, ServerSpec};
use crate::session::file_uri;
use crate::{Environment, Launch, process};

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
            if spec.dialect == Dialect::BuiltIn {
                return Some(Self { spec: spec.clone(), program: environment.dotnet()? });
            }
            let mut programs = spec.programs.iter().flat_map(|name| environment.find_all(name));
            let program = programs.find(|it| spec.requires.as_ref().is_none_or(|need| meets(it, need, environment)))?;
            Some(Self { spec: spec.clone(), program })
        })
    }

    /// Read from the installation's own files where possible. Otherwise the program is asked, once
    /// for each build of it.
    pub async fn version(&self, environment: &Environment, store: &Store) -> Option<String> {
        // An SDK can be added or removed without any change to `dotnet` itself.
        if self.spec.dialect == Dialect::BuiltIn {
            return self.printed_version(environment).await;
        }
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

impl Launch {
    /// This launch with the placeholders in its spec filled in for one run.
    pub(crate) fn for_run(&self, state: &Path) -> Arc<Self> {
        let mut launch = self.clone();
        let cache = self.shared_folder(state);
        let first_source = self.sources().into_iter().min().map(|path| file_uri(&path.under(self.index.root())));
        let spec = &mut launch.installed.spec;
        spec.fill_in("{state}", &state.to_string_lossy());
        spec.fill_in("{first_source}", &first_source.unwrap_or_default());
        if spec.fill_in("{cache}", &cache.to_string_lossy()) {
            // Like a run's own folder, it is removed once it seems unused. The server makes it if it is missing.
            let _ = std::fs::File::open(cache).and_then(|folder| folder.set_modified(SystemTime::now()));
        }
        Arc::new(launch)
    }

    /// The folder that all runs of this server on this project share. It lies beside `state`, a run's own.
    pub(crate) fn shared_folder(&self, state: &Path) -> PathBuf {
        let project = ContentHash::of(self.index.root().as_os_str().as_encoded_bytes()).short();
        state.with_file_name(format!("{}-{project}", self.language.name))
    }

    pub(crate) fn sources(&self) -> Vec<RelPath> {
        let paths = self.index.source_sizes(&RelPath::root()).into_iter().map(|(path, ..)| path);
        paths.filter(|path| self.is_source(path)).collect()
    }
}

/// Judged from files alone, because every call looks for its server anew.
fn meets(program: &Path, requirement: &Requirement, environment: &Environment) -> bool {
    match requirement {
        Requirement::Npm { package, major } => npm_major(program, package).is_some_and(|found| found >= *major),
        Requirement::RustupComponent => !is_empty_rustup_proxy(program, environment),
    }
}

fn npm_major(program: &Path, package: &str) -> Option<u32> {
    let (real, folder) = (program.canonicalize().ok()?, program.parent()?);
    let linked = real.ancestors().find(|it| it.ends_with(package)).map(Path::to_owned);
    // On Windows, and with pnpm, the program is a script near the package instead of a link into it.
    let near = [folder.with_file_name(package), folder.join("node_modules").join(package)];
    let manifest = linked.into_iter().chain(near).find_map(|it| read_json(&it.join("package.json")))?;
    manifest["version"].as_str()?.split('.').next()?.parse().ok()
}

fn is_empty_rustup_proxy(program: &Path, environment: &Environment) -> bool {
    // A proxy is a link to rustup, or a copy of it.
    let size = |file: &Path| file.metadata().ok().map(|it| it.len());
    let rustup = program.with_file_name(format!("rustup{}", std::env::consts::EXE_SUFFIX));
    if size(program) != size(&rustup) {
        return false;
    }
    let below_home =
        || ["HOME", "USERPROFILE"].iter().find_map(|it| environment.folder(it)).map(|it| it.join(".rustup"));
    let toolchains =
        environment.folder("RUSTUP_HOME").or_else(below_home).and_then(|it| it.join("toolchains").read_dir().ok());
    let name = program.file_name().unwrap_or_default();
    toolchains.is_some_and(|all| !all.flatten().any(|toolchain| toolchain.path().join("bin").join(name).exists()))
}

fn read_json(file: &Path) -> Option<serde_json::Value> {
    serde_json::from_slice(&std::fs::read(file).ok()?).ok()
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn write(file: &Path, text: &str) {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
        std::fs::set_permissions(file, std::fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn found(language: &str, home: &Path, path: &[&str]) -> Option<PathBuf> {
        let path = std::env::join_paths(path.iter().map(|folder| home.join(folder))).unwrap();
        let environment = Environment::new([("PATH".into(), path), ("HOME".into(), home.into())], None);
        let installed = Installed::find(&crate::catalog::language(language).unwrap().servers, &environment)?;
        Some(installed.program.strip_prefix(home).unwrap().to_owned())
    }

    #[test]
    fn a_tsc_without_a_server_is_passed_over() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path();
        for (prefix, version) in [("old", "6.0.3"), ("new", "7.1.2")] {
            let package = home.join(prefix).join("node_modules/typescript");
            write(&package.join("package.json"), &format!(r#"{{ "version": "{version}" }}"#));
            write(&package.join("bin/tsc"), "");
            write(&home.join(prefix).join("node_modules/.bin/tsc"), "");
            std::fs::create_dir(home.join(prefix).join("bin")).unwrap();
            symlink(package.join("bin/tsc"), home.join(prefix).join("bin/tsc")).unwrap();
        }
        assert_eq!(found("typescript", home, &["old/bin", "old/node_modules/.bin"]), None);
        for new in ["new/bin", "new/node_modules/.bin"] {
            assert_eq!(found("typescript", home, &["old/bin", new]), Some(Path::new(new).join("tsc")));
        }
    }

    #[test]
    fn a_rustup_proxy_counts_only_with_its_component() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path();
        write(&home.join("cargo/rustup"), "rustup");
        symlink("rustup", home.join("cargo/rust-analyzer")).unwrap();
        write(&home.join(".rustup/toolchains/stable/bin/rustc"), "");
        write(&home.join("other/rust-analyzer"), "");
        assert_eq!(found("rust", home, &["cargo"]), None);
        assert_eq!(found("rust", home, &["cargo", "other"]), Some("other/rust-analyzer".into()));
        write(&home.join(".rustup/toolchains/stable/bin/rust-analyzer"), "");
        assert_eq!(found("rust", home, &["cargo", "other"]), Some("cargo/rust-analyzer".into()));
    }
}
