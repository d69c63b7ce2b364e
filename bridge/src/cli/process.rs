//! What the commands take from, and give to, the process that they run in.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use symbridge_base::policy::Policy;
use symbridge_base::settings::{ClientEnv, Folders, UserSettings, Variables, cleaned, expand};
use symbridge_cache::store::Store;
use symbridge_servers::Installer;
use symbridge_workspace::app::{App, Project};
use symbridge_workspace::machine::{Machine, Usage};
use symbridge_workspace::roots::{
    Origin, project_in_other_checkout, project_of_client, project_root, repository_around,
};

use super::{Failure, logging};
use crate::client::Profile;
use crate::host::Launcher;
use crate::tools::ToolSet;

const FOLDER_VARIABLES: [&str; 2] = ["SYMBRIDGE_HOME", "SERENA_HOME"];
/// In this, Claude Code tells the servers that it starts where its project is.
const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";

#[derive(Default)]
pub(super) struct Options<'a> {
    /// A path, or a registered name.
    pub(super) project: Option<&'a Path>,
    pub(super) is_long_lived: bool,
    pub(super) has_clean_env: bool,
    /// Whether an MCP client has started us, with arguments from its settings.
    pub(super) is_for_client: bool,
}

/// What every command that works on a project begins with.
pub(super) struct Start {
    pub(super) app: Arc<App>,
    pub(super) client_env: Arc<ClientEnv>,
    pub(super) working_folder: PathBuf,
    /// The project that was named, else the repository around the working folder, else the default one.
    pub(super) root: Option<PathBuf>,
    origin: Origin,
    has_clean_env: bool,
}

pub(super) fn start(options: Options<'_>) -> Result<Start, Failure> {
    let Options { project, is_long_lived, has_clean_env, is_for_client } = options;
    let working_folder = working_folder();
    let folders = folders();
    logging::start(&folders.logs, std::env::var("SYMBRIDGE_LOG").ok().as_deref());
    let variables: Variables = std::env::vars_os().collect();
    let variables = if has_clean_env { cleaned(variables) } else { variables };
    let client_env = ClientEnv::new(variables, &folders).map_err(Failure::Usage)?;
    let named = project.map(|typed| named_project(typed, &folders)).transpose()?;
    let (root, origin) = if is_for_client {
        clients_project(project, named.clone(), &working_folder, &folders)
    } else {
        (named.clone().or_else(|| repository_around(&working_folder, folders.user_home.as_deref())), Origin::Command)
    };
    let root = root.or_else(|| default_project(&folders));
    let app = App::new(Machine {
        installer: Installer::new(folders.servers.clone()),
        store: Arc::new(Store::new(&folders.cache, client_env.options.cache_limit_bytes)),
        named_roots: HashSet::from_iter(named).into(),
        freshness: client_env.options.freshness,
        folders,
        is_long_lived,
        usage: Usage::default(),
    });
    Ok(Start { app, client_env, working_folder, root, origin, has_clean_env })
}

/// `named` is the root that `typed`, the value of `--project`, stands for.
fn clients_project(
    typed: Option<&Path>,
    named: Option<PathBuf>,
    working_folder: &Path,
    folders: &Folders,
) -> (Option<PathBuf>, Origin) {
    if typed.is_some_and(|path| !path.is_absolute()) {
        return (named, Origin::Named);
    }
    let user_home = folders.user_home.as_deref();
    let told = folder_variable(PROJECT_VARIABLE.as_ref(), user_home).and_then(|it| project_of_client(&it, user_home));
    let origin = if named.is_some() { Origin::AbsolutePath } else { Origin::Found };
    let Some(project) = named.or(told.clone()).or_else(|| repository_around(working_folder, user_home)) else {
        return (None, Origin::Nothing);
    };
    // Whatever the settings or the variable say, a client that works in another checkout means that one.
    let mut places = std::iter::once(working_folder).chain(told.as_deref());
    let counterpart = places.find_map(|place| project_in_other_checkout(&project, place));
    (Some(counterpart.unwrap_or(project)), origin)
}

fn default_project(folders: &Folders) -> Option<PathBuf> {
    let name = UserSettings::load(folders).inspect_err(|it| tracing::warn!("{}", it.message)).ok()?.default_project?;
    named_project(name.as_ref(), folders).inspect_err(|it| tracing::warn!("default_project: {}", it.message)).ok()
}

impl Start {
    /// For a command that works on the working folder if that is in no repository.
    pub(super) fn project(&self) -> Result<Arc<Project>, Failure> {
        Ok(self.app.project(&self.root.clone().map_or_else(|| project_root(&self.working_folder), Ok)?))
    }

    pub(super) fn profile(&self, tools: ToolSet, policy: Policy, is_standalone: bool) -> Profile {
        let is_hosted = !is_standalone && !self.client_env.options.is_standalone;
        let warn = |error: &std::io::Error| {
            tracing::warn!("running standalone, because this program cannot be found: {error}")
        };
        Profile {
            app: self.app.clone(),
            tools,
            policy,
            client_env: self.client_env.clone(),
            working_folder: self.working_folder.clone(),
            root: self.root.clone(),
            origin: self.origin,
            launcher: is_hosted.then(|| self.launcher().inspect_err(warn).ok()).flatten().map(Arc::new),
        }
    }

    pub(super) fn launcher(&self) -> std::io::Result<Launcher> {
        let (mut variables, folders) = (self.client_env.variables(), &self.app.machine.folders);
        // The host has another working folder.
        for (name, value) in variables.iter_mut().filter(|(name, _)| FOLDER_VARIABLES.iter().any(|it| name == it)) {
            *value = folder_variable(name, folders.user_home.as_deref()).unwrap_or_default().into();
        }
        Launcher::new(std::env::current_exe()?, folders.hosts.clone(), variables, self.has_clean_env)
    }

    /// A file named on the command line: from the working folder if it is there, else from the root.
    pub(super) fn locate(&self, root: &Path, file: &Path) -> PathBuf {
        let from_root = symbridge_cache::text::RelPath::parse(&file.to_string_lossy()).under(root);
        Some(self.working_folder.join(file)).filter(|path| path.exists() || file.is_absolute()).unwrap_or(from_root)
    }
}

/// A folder that is there comes before a registered name.
pub(super) fn named_project(typed: &Path, folders: &Folders) -> symbridge_base::error::Result<PathBuf> {
    let Some(text) = typed.to_str() else { return project_root(&working_folder().join(typed)) };
    // Client configurations hold `~`, with no shell to expand it.
    project_root(&folders.expand(text, &working_folder())).or_else(|error| {
        match UserSettings::load(folders)?.named(text) {
            Some(registered) => project_root(&registered.root),
            None => Err(error),
        }
    })
}

pub(super) fn working_folder() -> PathBuf {
    // Some clients start us in a folder that is gone.
    std::env::current_dir().unwrap_or_else(|_| std::env::temp_dir())
}

pub(super) fn folders() -> Folders {
    let user_home = directories::BaseDirs::new().map(|base| base.home_dir().to_owned());
    let [own, serena] = FOLDER_VARIABLES.map(|name| folder_variable(name.as_ref(), user_home.as_deref()));
    let serena = serena.or_else(|| Some(user_home.as_ref()?.join(".serena")));
    let standard = directories::ProjectDirs::from("", "", "symbridge").filter(|_| own.is_none());
    let Some(standard) = standard else {
        let home = own.unwrap_or_else(|| std::env::temp_dir().join("symbridge"));
        let [config, cache, logs, state, servers, hosts] =
            ["config", "cache", "logs", "state", "servers", "hosts"].map(|name| home.join(name));
        return Folders { config, cache, logs, state, servers, hosts, serena, user_home };
    };
    let state = standard.state_dir().unwrap_or(standard.data_local_dir());
    Folders {
        config: standard.config_dir().to_owned(),
        cache: standard.cache_dir().to_owned(),
        logs: state.join("logs"),
        state: state.join("projects"),
        servers: standard.data_local_dir().join("servers"),
        // Not the runtime folder: a client that strips the environment would look in another.
        hosts: state.join("hosts"),
        serena,
        user_home,
    }
}

fn folder_variable(name: &OsStr, user_home: Option<&Path>) -> Option<PathBuf> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(expand(&value.to_string_lossy(), &working_folder(), user_home))
}

/// Completes when the user, or whoever started us, asks us to end.
pub(super) fn interruption() -> impl Future<Output = ()> {
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(signal)
    };
    #[cfg(windows)]
    let signals = [tokio::signal::windows::ctrl_c()];
    async {
        let mut signals: Vec<_> = signals.into_iter().flatten().collect();
        std::future::poll_fn(|cx| {
            let has_arrived = signals.iter_mut().any(|signal| signal.poll_recv(cx).is_ready());
            if has_arrived { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
        })
        .await;
    }
}

/// Writes a line to standard output. A reader that has seen enough, such as `head`, is no error.
pub(super) fn print(line: &str) -> Result<(), Failure> {
    match writeln!(std::io::stdout().lock(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::Error(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn print_error(line: &str) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(std::io::stderr().lock(), "{line}");
}
