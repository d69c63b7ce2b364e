//! Installs a server into a folder of our own, for users who have none.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use symbridge_cache::text::ContentHash;
use tokio::process::Command;

use crate::catalog::{Package, ServerSpec};
use crate::dotnet::Sdk;
use crate::environment::Environment;
use crate::installed::Installed;
use crate::{process, python};

const INSTALL_TIMEOUT: Duration = Duration::from_secs(600);
/// A failure stands for this long, so that each call of someone who is offline does not try again.
const RETRY_AFTER: Duration = Duration::from_secs(300);
const QUOTED_ERROR_LINES: usize = 3;

/// Installs pinned servers below one folder, and finds them there again.
pub struct Installer {
    folder: PathBuf,
    /// The latest attempt for each server's folder.
    attempts: Mutex<HashMap<PathBuf, Attempt>>,
}

/// An installation that is under way or has ended.
struct Attempt {
    environment: Arc<Environment>,
    outcome: Outcome,
}

/// The result of an [`Attempt`], which any number of callers can await.
type Outcome = Shared<BoxFuture<'static, Result<(), Failure>>>;

#[derive(Clone)]
struct Failure {
    at: Instant,
    cause: String,
}

impl Installer {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, attempts: Mutex::default() }
    }

    /// The first of `servers` that the user has, or else the first that we have installed.
    pub fn find(&self, servers: &[ServerSpec], environment: &Environment) -> Option<Installed> {
        if let Some(installed) = Installed::find(servers, environment) {
            return Some(installed);
        }
        servers.iter().find_map(|spec| self.find_own(spec, environment))
    }

    /// Installs `spec`, once however many callers ask. The installation goes on if the future is dropped.
    /// The error is a sentence that ends in the manual command.
    pub async fn install(&self, spec: &ServerSpec, environment: &Arc<Environment>) -> Result<(), String> {
        let result = match &spec.package {
            Some(package) => self.join_or_start(spec, package, environment).await.map_err(|failure| failure.cause),
            None => Err("symbridge has no package for it".to_owned()),
        };
        result.map_err(|cause| {
            format!("{} could not be installed: {cause}. Install it yourself: {}", spec.name, spec.install)
        })
    }

    /// The server of `spec`, if we have installed it.
    fn find_own(&self, spec: &ServerSpec, environment: &Environment) -> Option<Installed> {
        let folder = self.folder_of(spec, spec.package.as_ref()?);
        for name in &spec.programs {
            // These are where npm, pip and `dotnet tool` put an executable.
            for place in ["node_modules/.bin", "bin", ""] {
                if let Some(program) = environment.find(folder.join(place).join(name)) {
                    return Some(Installed { spec: spec.clone(), program });
                }
            }
        }
        None
    }

    /// The outcome of the latest attempt if that still stands, or else of a new one.
    fn join_or_start(&self, spec: &ServerSpec, package: &Package, environment: &Arc<Environment>) -> Outcome {
        let destination = self.folder_of(spec, package);
        let mut attempts = self.attempts.lock();
        if let Some(attempt) = attempts.get(&destination)
            && attempt.is_reusable_in(environment)
        {
            return attempt.outcome.clone();
        }

        let work = install_package(package.clone(), spec.programs.clone(), destination.clone(), environment.clone());
        let work = work.map(|result| result.map_err(|cause| Failure { at: Instant::now(), cause }));
        let outcome = work.boxed().shared();
        // The task drives the installation on after its callers have given up.
        tokio::spawn(outcome.clone());
        attempts.insert(destination, Attempt { environment: environment.clone(), outcome: outcome.clone() });
        outcome
    }

    /// A server's folder is named after the pinned versions, so that releases with different pins do not share it.
    fn folder_of(&self, spec: &ServerSpec, package: &Package) -> PathBuf {
        let pins = match package {
            Package::Npm(packages) => packages.join(" "),
            Package::Pypi(package) => package.clone(),
            Package::DotnetTool { name, version, .. } => format!("{name}@{version}"),
        };
        self.folder.join(format!("{}-{}", spec.name, ContentHash::of(pins.as_bytes()).short()))
    }
}

impl Attempt {
    /// Whether a caller in `environment` should take this attempt's outcome instead of trying again.
    fn is_reusable_in(&self, environment: &Arc<Environment>) -> bool {
        match self.outcome.peek() {
            // It is still under way.
            None => true,
            // A caller that asks again after a success has not found the server, which may have been removed since.
            Some(Ok(())) => false,
            // Another client's environment may have what this attempt lacked, such as `npm` on its `PATH`.
            Some(Err(failure)) => failure.at.elapsed() < RETRY_AFTER && self.environment == *environment,
        }
    }
}

/// Installs beside `destination` and then renames, so that `destination` is whole or absent.
async fn install_package(
    package: Package,
    programs: Vec<String>,
    destination: PathBuf,
    environment: Arc<Environment>,
) -> Result<(), String> {
    let parent = destination.parent().unwrap_or(&destination);
    let staging = std::fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent));
    let staging = staging.map_err(|error| format!("{} cannot be written: {error}", parent.display()))?;

    // An older SDK would say that the package is not a tool.
    if let Package::DotnetTool { sdk: needed, .. } = package
        && let Some(sdk) = Sdk::newest(&environment, staging.path()).await
        && sdk.major_version() < needed
    {
        return Err(format!("it needs the .NET SDK {needed} or newer, and the newest here is {}", sdk.version));
    }

    let command = install_command(&package, staging.path(), &environment)?;
    tracing::info!("installing {package:?} into {}", destination.display());
    let finished = process::run(command, INSTALL_TIMEOUT).await.map_err(|error| error.to_string())?;
    if !finished.succeeded {
        // Lines such as `npm warn deprecated ...` do not say why it failed.
        let lines = finished.output.lines().map(str::trim).filter(|line| !line.contains(" warn "));
        let quoted: Vec<&str> = lines.take(QUOTED_ERROR_LINES).collect();
        return Err(quoted.join(" | "));
    }

    // A .NET tool is unpacked so deep that Windows cannot start it there, so only its own folder is kept.
    let holds_program = |folder: &Path| programs.iter().any(|name| environment.find(folder.join(name)).is_some());
    let tool_folder = find_folder(&staging.path().join(".store"), &holds_program);
    let kept = tool_folder.as_deref().unwrap_or(staging.path());
    match std::fs::rename(kept, &destination) {
        Ok(()) => Ok(()),
        // Another process was quicker.
        Err(_) if destination.is_dir() => Ok(()),
        Err(error) => Err(error.to_string()),
    }
}

/// The first folder at or below `folder` that `is_wanted`. Links are not followed.
fn find_folder(folder: &Path, is_wanted: &impl Fn(&Path) -> bool) -> Option<PathBuf> {
    let entries = folder.read_dir().ok()?;
    if is_wanted(folder) {
        return Some(folder.to_owned());
    }
    let mut subfolders = entries.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    subfolders.find_map(|entry| find_folder(&entry.path(), is_wanted))
}

/// The command that installs `package` into `folder`. It also runs there, so that no repository's configuration
/// chooses the registry.
fn install_command(package: &Package, folder: &Path, environment: &Environment) -> Result<Command, String> {
    match package {
        Package::Npm(packages) => {
            let npm = environment.find("npm").ok_or("npm is not on PATH")?;
            let mut command = environment.command(&npm, folder, &BTreeMap::new());
            command.args(["install", "--ignore-scripts", "--no-audit", "--no-fund"]);
            // Without retries, being offline shows at once.
            command.args(["--fetch-retries=0", "--fetch-timeout=60000"]);
            command.arg("--prefix").arg(folder).args(packages);
            Ok(command)
        }
        Package::Pypi(package) => {
            let interpreter = python::any_interpreter(environment).ok_or("Python is not on PATH")?;
            let mut command = environment.command(&interpreter, folder, &BTreeMap::new());
            // Taking only a wheel means that none of the package's code runs to install it.
            command.args(["-m", "pip", "install", "--only-binary=:all:", "--no-deps", "--no-user", "--quiet"]);
            command.args(["--disable-pip-version-check", "--no-input", "--retries=0"]);
            command.arg("--target").arg(folder).arg(package);
            Ok(command)
        }
        Package::DotnetTool { name, version, .. } => {
            let dotnet = environment.dotnet().ok_or("no .NET SDK is installed")?;
            let mut command = environment.command(&dotnet, folder, &BTreeMap::new());
            command.args(["tool", "install", name, "--version", version, "--tool-path"]).arg(folder);
            Ok(command)
        }
    }
}
