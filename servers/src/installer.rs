//! Installs a server into a folder of our own, for users who have none.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use symbridge_cache::text::ContentHash;

use crate::catalog::{Package, ServerSpec};
use crate::{Environment, Installed, Sdk, process};

const INSTALL_TIMEOUT: Duration = Duration::from_secs(600);
/// A failure stands for this long, so that each call of someone who is offline does not try again.
const RETRY_AFTER: Duration = Duration::from_secs(300);

pub struct Installer {
    folder: PathBuf,
    attempts: Mutex<HashMap<PathBuf, (Arc<Environment>, Attempt)>>,
}

/// Ends with the time and the cause of its failure, if it failed.
type Attempt = Shared<BoxFuture<'static, Result<(), (Instant, String)>>>;

impl Installer {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, attempts: Mutex::default() }
    }

    /// The first of `servers` that the user has, else the first that we have installed.
    pub fn find(&self, servers: &[ServerSpec], environment: &Environment) -> Option<Installed> {
        Installed::find(servers, environment).or_else(|| {
            servers.iter().find_map(|spec| {
                let home = self.home_of(spec)?;
                let mut candidates =
                    spec.programs.iter().flat_map(|name| [home.join("node_modules/.bin").join(name), home.join(name)]);
                Some(Installed { spec: spec.clone(), program: candidates.find_map(|path| environment.find(path))? })
            })
        })
    }

    /// Installs `spec`, once however many ask. It goes on if the future is dropped. Fails with a
    /// sentence that ends in the manual command.
    pub async fn install(&self, spec: &ServerSpec, environment: &Arc<Environment>) -> Result<(), String> {
        let failed = |cause: &str| {
            format!("{} could not be installed: {cause}. Install it yourself: {}", spec.name, spec.install)
        };
        let (home, package) =
            self.home_of(spec).zip(spec.package.clone()).ok_or_else(|| failed("symbridge has no package for it"))?;
        let attempt = {
            let mut attempts = self.attempts.lock();
            let stands = |(tried_in, attempt): &&(Arc<Environment>, Attempt)| {
                let is_recent = |(at, _): &(Instant, String)| at.elapsed() < RETRY_AFTER && tried_in == environment;
                attempt.peek().is_none_or(|it| it.as_ref().is_err_and(is_recent))
            };
            attempts.get(&home).filter(stands).map(|(_, attempt)| attempt.clone()).unwrap_or_else(|| {
                let work = install(package, spec.programs.clone(), home.clone(), environment.clone());
                let attempt = work.map(|result| result.map_err(|cause| (Instant::now(), cause))).boxed().shared();
                tokio::spawn(attempt.clone());
                attempts.insert(home, (environment.clone(), attempt.clone()));
                attempt
            })
        };
        attempt.await.map_err(|(_, cause)| failed(&cause))
    }

    /// Named after the pinned versions, so that releases with different pins do not share it.
    fn home_of(&self, spec: &ServerSpec) -> Option<PathBuf> {
        let pins = match spec.package.as_ref()? {
            Package::Npm(packages) => packages.join(" "),
            Package::DotnetTool { name, version, .. } => format!("{name}@{version}"),
        };
        Some(self.folder.join(format!("{}-{}", spec.name, ContentHash::of(pins.as_bytes()).short())))
    }
}

/// Installs beside `home` and then renames, so that `home` is whole or absent.
async fn install(
    package: Package,
    programs: Vec<String>,
    home: PathBuf,
    environment: Arc<Environment>,
) -> Result<(), String> {
    let folder = home.parent().unwrap_or(&home);
    let draft = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempdir_in(folder));
    let draft = draft.map_err(|error| format!("{} cannot be written: {error}", folder.display()))?;
    // An older SDK would say that the package is not a tool.
    if let Package::DotnetTool { sdk: needed, .. } = package
        && let Some(sdk) = Sdk::newest(&environment, draft.path()).await
        && sdk.major_version() < needed
    {
        return Err(format!("it needs the .NET SDK {needed} or newer, and the newest here is {}", sdk.version));
    }
    let command = install_command(&package, draft.path(), &environment)?;
    tracing::info!("installing {package:?} into {}", home.display());
    let finished = process::run(command, INSTALL_TIMEOUT).await.map_err(|error| error.to_string())?;
    if !finished.succeeded {
        let lines = finished.output.lines().map(str::trim).filter(|line| !line.contains(" warn "));
        return Err(lines.take(3).collect::<Vec<_>>().join(" | "));
    }
    // A .NET tool is unpacked so deep that Windows cannot start it there, so only its own folder is kept.
    let is_tool = |folder: &Path| programs.iter().any(|name| environment.find(folder.join(name)).is_some());
    let kept = find_folder(&draft.path().join(".store"), &is_tool).unwrap_or_else(|| draft.path().to_owned());
    // Another process may have been quicker.
    std::fs::rename(kept, &home).or_else(|error| if home.is_dir() { Ok(()) } else { Err(error.to_string()) })
}

/// The first folder at or below `folder` that `is_wanted`. Links are not followed.
fn find_folder(folder: &Path, is_wanted: &impl Fn(&Path) -> bool) -> Option<PathBuf> {
    let entries = folder.read_dir().ok()?;
    if is_wanted(folder) {
        return Some(folder.to_owned());
    }
    let mut below = entries.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    below.find_map(|entry| find_folder(&entry.path(), is_wanted))
}

/// It runs in `into`, so that no repository's configuration chooses the registry.
fn install_command(
    package: &Package,
    into: &Path,
    environment: &Environment,
) -> Result<tokio::process::Command, String> {
    let found = match package {
        Package::Npm(_) => environment.find("npm").ok_or("npm is not on PATH")?,
        Package::DotnetTool { .. } => environment.dotnet().ok_or("no .NET SDK is installed")?,
    };
    let mut command = environment.command(&found, into, &BTreeMap::new());
    match package {
        Package::Npm(packages) => {
            // Without retries, being offline shows at once.
            command.args([
                "install",
                "--ignore-scripts",
                "--no-audit",
                "--no-fund",
                "--fetch-retries=0",
                "--fetch-timeout=60000",
            ]);
            command.arg("--prefix").arg(into).args(packages)
        }
        Package::DotnetTool { name, version, .. } => {
            command.args(["tool", "install", name, "--version", version, "--tool-path"]).arg(into)
        }
    };
    Ok(command)
}
