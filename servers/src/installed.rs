//! Finds a server's executable on this machine, and tells its version.

use std::path::{Path, PathBuf};
use std::time::Duration;

use symbridge_cache::store::Store;
use symbridge_cache::text::ContentHash;

use crate::catalog::{Dialect, Requirement, ServerSpec};
use crate::environment::Environment;
use crate::{disk, process};

const VERSION_TIMEOUT: Duration = Duration::from_secs(10);

/// A server of the catalogue, with the executable that was found for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Installed {
    pub spec: ServerSpec,
    pub program: PathBuf,
}

impl Installed {
    /// The first of `servers` that is installed.
    pub fn find(servers: &[ServerSpec], environment: &Environment) -> Option<Self> {
        for spec in servers {
            if let Some(program) = find_program(spec, environment) {
                return Some(Self { spec: spec.clone(), program });
            }
        }
        None
    }

    /// The server's version, read from the installation's own files where possible. Otherwise the program is asked,
    /// once for each build of it.
    pub async fn version(&self, environment: &Environment, store: &Store) -> Option<String> {
        // An SDK can be added or removed without any change to `dotnet` itself, so its answer cannot be kept.
        if self.spec.dialect == Dialect::BuiltIn {
            return self.printed_version(environment).await;
        }

        let real_program = self.program.canonicalize().ok()?;
        let from_files = npm_version(&real_program).or_else(|| self.dotnet_version(&real_program));
        if from_files.is_some() {
            return from_files;
        }

        // An empty memo records that the program printed no version.
        let key = format!("version of {}", self.build_id());
        if let Some(known) = store.memo(&key) {
            return if known.is_empty() { None } else { Some(known) };
        }
        let version = self.printed_version(environment).await;
        store.set_memo(&key, version.as_deref().unwrap_or_default());
        version
    }

    /// Names this server, its version and its settings. The store keeps the server's answers under that name.
    pub async fn producer(&self, environment: &Environment, store: &Store) -> String {
        let ServerSpec { name, args, initialization_options, settings, .. } = &self.spec;
        let version = self.version(environment, store).await.unwrap_or_else(|| self.build_id());
        let settings = ContentHash::of(format!("{args:?}{initialization_options}{settings}").as_bytes());
        format!("{name} {version} {}", settings.short())
    }

    /// A hash of the program's path, size and time, which changes when the program is replaced.
    fn build_id(&self) -> String {
        let stamp = self.program.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        ContentHash::of(format!("{:?}{stamp:?}", self.program).as_bytes()).short()
    }

    /// The version of a .NET program, from its folder in the tool store or else from its list of dependencies.
    fn dotnet_version(&self, real_program: &Path) -> Option<String> {
        // `dotnet tool install` unpacks a tool into `.store/NAME/VERSION`, beside its executable.
        let versions_folder = self.program.parent()?.join(".store").join(&self.spec.name);
        let versions = disk::entries(&versions_folder).filter_map(|entry| entry.file_name().into_string().ok());
        if let Some(version) = versions.max() {
            return Some(version);
        }

        // The first library is the program itself, as `NAME/VERSION`.
        let manifest = disk::read_json(&real_program.with_extension("deps.json"))?;
        let own_library = manifest["libraries"].as_object()?.keys().next()?;
        let (_, version) = own_library.split_once('/')?;
        Some(version.to_owned())
    }

    /// Runs the program with its `version_args`, and takes the first word that looks like a version.
    async fn printed_version(&self, environment: &Environment) -> Option<String> {
        if self.spec.version_args.is_empty() {
            return None;
        }
        let mut command = environment.command(&self.program, self.program.parent()?, &self.spec.env);
        command.args(&self.spec.version_args);
        let finished = process::run(command, VERSION_TIMEOUT).await.ok()?;
        if !finished.succeeded {
            return None;
        }

        for word in finished.output.split([' ', '\n', ',', '(', ')']) {
            let word = word.trim_start_matches('v');
            if word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.') {
                return Some(word.to_owned());
            }
        }
        None
    }
}

fn find_program(spec: &ServerSpec, environment: &Environment) -> Option<PathBuf> {
    if spec.dialect == Dialect::BuiltIn {
        return environment.dotnet();
    }
    let mut candidates = spec.programs.iter().flat_map(|name| environment.find_all(name));
    candidates.find(|program| meets_requirement(program, spec, environment))
}

/// Whether `program` is really the server of `spec`, and not another program of that name.
///
/// This looks at files alone and runs nothing, because every call looks for its server anew.
fn meets_requirement(program: &Path, spec: &ServerSpec, environment: &Environment) -> bool {
    match &spec.requires {
        None => true,
        Some(Requirement::Npm { package, major }) => npm_major(program, package).is_some_and(|found| found >= *major),
        Some(Requirement::RustupComponent) => !is_empty_rustup_proxy(program, environment),
    }
}

/// The version of the package in `node_modules` that holds `real_program`.
fn npm_version(real_program: &Path) -> Option<String> {
    let is_package = |folder: &&Path| folder.parent().is_some_and(|parent| parent.ends_with("node_modules"));
    let package = real_program.ancestors().find(is_package)?;
    let manifest = disk::read_json(&package.join("package.json"))?;
    Some(manifest["version"].as_str()?.to_owned())
}

/// The major version of the npm `package` to which `program` belongs.
fn npm_major(program: &Path, package: &str) -> Option<u32> {
    let real_program = program.canonicalize().ok()?;
    let folder = program.parent()?;

    let mut candidates = Vec::new();
    if let Some(linked) = real_program.ancestors().find(|ancestor| ancestor.ends_with(package)) {
        candidates.push(linked.to_owned());
    }
    // On Windows, and with pnpm, the program is a script near the package instead of a link into it.
    candidates.push(folder.with_file_name(package));
    candidates.push(folder.join("node_modules").join(package));

    let manifest = candidates.iter().find_map(|candidate| disk::read_json(&candidate.join("package.json")))?;
    let major = manifest["version"].as_str()?.split('.').next()?;
    major.parse().ok()
}

/// Whether `program` is rustup's proxy for a component that no toolchain has.
fn is_empty_rustup_proxy(program: &Path, environment: &Environment) -> bool {
    // A proxy is a link to the `rustup` beside it, or a copy of it. Either way the two have the same size.
    let size = |file: &Path| file.metadata().ok().map(|metadata| metadata.len());
    let rustup = program.with_file_name(format!("rustup{}", std::env::consts::EXE_SUFFIX));
    if size(program) != size(&rustup) {
        return false;
    }

    let Some(rustup_home) = rustup_home(environment) else { return false };
    let Ok(toolchains) = rustup_home.join("toolchains").read_dir() else { return false };
    let name = program.file_name().unwrap_or_default();
    !toolchains.flatten().any(|toolchain| toolchain.path().join("bin").join(name).exists())
}

fn rustup_home(environment: &Environment) -> Option<PathBuf> {
    if let Some(chosen) = environment.folder("RUSTUP_HOME") {
        return Some(chosen);
    }
    Some(environment.home()?.join(".rustup"))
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
