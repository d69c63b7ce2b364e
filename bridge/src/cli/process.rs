//! What the commands take from, and give to, the process that they run in.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use symbridge_base::policy::Policy;
use symbridge_base::settings::{ClientEnv, Folders, UserSettings, Variables, cleaned, expand};
use symbridge_cache::store::Store;
use symbridge_cache::text::RelPath;
use symbridge_servers::Installer;
use symbridge_workspace::app::{App, Project};
use symbridge_workspace::machine::{Machine, Usage};
use symbridge_workspace::roots::{
    Origin, project_in_other_checkout, project_of_client, project_root, repository_around,
};

use super::{Failure, logging};
use crate::client::Profile;
use crate::link::Launcher;
use crate::tool_set::ToolSet;
use crate::tools::selection;

/// The variables that name the folder of symbridge's own files, and that of Serena, whose files are read too.
const FOLDER_VARIABLES: [&str; 2] = ["SYMBRIDGE_HOME", "SERENA_HOME"];
/// In this, Claude Code tells the servers that it starts where its project is.
const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";

#[derive(Default)]
pub(super) struct Options<'a> {
    /// A path, or a registered name.
    pub(super) project: Option<&'a Path>,
    /// Whether the process serves many calls, so that watching files and indexing ahead pay off.
    pub(super) is_long_lived: bool,
    /// Whether child processes get only the variables that toolchains need.
    pub(super) has_clean_env: bool,
    /// Whether an MCP client has started us, with arguments from its settings.
    pub(super) is_for_client: bool,
}

/// What every command that works on a project begins with: the application, the environment and the project's root.
pub(super) struct Start {
    pub(super) app: Arc<App>,
    pub(super) client_env: Arc<ClientEnv>,
    pub(super) working_folder: PathBuf,
    /// The project that was named, else the repository around the working folder, else the default one.
    pub(super) root: Option<PathBuf>,
    origin: Origin,
    has_clean_env: bool,
}

/// Starts logging, reads the environment and finds the project.
pub(super) fn start(options: Options<'_>) -> Result<Start, Failure> {
    let Options { project, is_long_lived, has_clean_env, is_for_client } = options;
    let working_folder = working_folder();
    let folders = folders();
    logging::start(&folders.logs, std::env::var("SYMBRIDGE_LOG").ok().as_deref());

    let mut variables: Variables = std::env::vars_os().collect();
    if has_clean_env {
        variables = cleaned(variables);
    }
    let client_env = ClientEnv::new(variables, &folders).map_err(Failure::Usage)?;

    let named_root = project.map(|typed| named_project(typed, &folders)).transpose()?;
    let (root, origin) = if is_for_client {
        project_of_mcp_client(project, named_root.clone(), &working_folder, &folders)
    } else {
        let root = named_root.clone().or_else(|| repository_around(&working_folder, folders.user_home.as_deref()));
        (root, Origin::Command)
    };
    let root = root.or_else(|| default_project(&folders));

    let app = App::new(Machine {
        installer: Installer::new(folders.servers.clone()),
        store: Arc::new(Store::new(&folders.cache, client_env.options.cache_limit_bytes)),
        named_roots: HashSet::from_iter(named_root).into(),
        freshness: client_env.options.freshness,
        folders,
        is_long_lived,
        usage: Usage::default(),
    });
    Ok(Start { app, client_env, working_folder, root, origin, has_clean_env })
}

/// The project that an MCP client means, and how that is known. `typed` is the value of `--project`, and
/// `named_root` the root that it stands for.
fn project_of_mcp_client(
    typed: Option<&Path>,
    named_root: Option<PathBuf>,
    working_folder: &Path,
    folders: &Folders,
) -> (Option<PathBuf>, Origin) {
    // A relative path or a registered name is taken as it is.
    if typed.is_some_and(|path| !path.is_absolute()) {
        return (named_root, Origin::Named);
    }
    let user_home = folders.user_home.as_deref();
    let origin = if named_root.is_some() { Origin::AbsolutePath } else { Origin::Found };
    // The client may announce its project in a variable. That counts after `--project`, and before the working folder.
    let announced = folder_variable(PROJECT_VARIABLE.as_ref(), user_home);
    let announced = announced.and_then(|folder| project_of_client(&folder, user_home));
    let Some(project) = named_root.or(announced.clone()).or_else(|| repository_around(working_folder, user_home))
    else {
        return (None, Origin::Nothing);
    };

    // An absolute path may have been committed for another checkout. A client that works in a worktree or a clone
    // means that one, whatever its settings or the variable say.
    let counterpart = project_in_other_checkout(&project, working_folder)
        .or_else(|| project_in_other_checkout(&project, announced.as_deref()?));
    (Some(counterpart.unwrap_or(project)), origin)
}

/// The `default_project` of the user's settings. A fault there is only logged, since a command may need no project.
fn default_project(folders: &Folders) -> Option<PathBuf> {
    let settings = UserSettings::load(folders).inspect_err(|error| tracing::warn!("{}", error.message)).ok()?;
    let root = named_project(settings.default_project?.as_ref(), folders);
    root.inspect_err(|error| tracing::warn!("default_project: {}", error.message)).ok()
}

impl Start {
    /// The project, for a command that works on the working folder if that is in no repository.
    pub(super) fn project(&self) -> Result<Arc<Project>, Failure> {
        match &self.root {
            Some(root) => Ok(self.app.project(root)),
            None => Ok(self.app.project(&project_root(&self.working_folder)?)),
        }
    }

    /// Returns what a client is made from. Its calls go to a shared host, unless the flag or the environment says not
    /// to.
    pub(super) fn profile(&self, tools: &ToolSet, policy: Policy, is_standalone: bool) -> Profile {
        let mut launcher = None;
        if !is_standalone && !self.client_env.options.is_standalone {
            match self.launcher() {
                Ok(found) => launcher = Some(Arc::new(found)),
                Err(error) => tracing::warn!("running standalone, because this program cannot be found: {error}"),
            }
        }
        Profile {
            app: self.app.clone(),
            tools: selection::allowed_by(policy, tools),
            policy,
            client_env: self.client_env.clone(),
            working_folder: self.working_folder.clone(),
            root: self.root.clone(),
            origin: self.origin,
            launcher,
        }
    }

    /// Returns the means to find or start a project's host.
    pub(super) fn launcher(&self) -> std::io::Result<Launcher> {
        let folders = &self.app.machine.folders;
        let mut variables = self.client_env.variables();
        // The host has another working folder, so relative paths in these variables are made absolute.
        for (name, value) in &mut variables {
            if FOLDER_VARIABLES.iter().any(|variable| name == variable) {
                *value = folder_variable(name, folders.user_home.as_deref()).unwrap_or_default().into();
            }
        }
        Launcher::new(std::env::current_exe()?, folders.hosts.clone(), variables, self.has_clean_env)
    }

    /// Finds a file that was named on the command line: from the working folder if it is there, else from `root`.
    pub(super) fn locate(&self, root: &Path, file: &Path) -> PathBuf {
        let from_working_folder = self.working_folder.join(file);
        if file.is_absolute() || from_working_folder.exists() {
            return from_working_folder;
        }
        RelPath::parse(&file.to_string_lossy()).under(root)
    }
}

/// The root that `typed` names. A folder that exists comes before a registered project of that name.
pub(super) fn named_project(typed: &Path, folders: &Folders) -> symbridge_base::error::Result<PathBuf> {
    let Some(text) = typed.to_str() else { return project_root(&working_folder().join(typed)) };
    // Client configurations hold `~`, with no shell to expand it.
    let as_folder = project_root(&folders.expand(text, &working_folder()));
    if as_folder.is_err()
        && let Some(registered) = UserSettings::load(folders)?.named(text)
    {
        return project_root(&registered.root);
    }
    as_folder
}

pub(super) fn working_folder() -> PathBuf {
    // Some clients start us in a folder that is gone.
    std::env::current_dir().unwrap_or_else(|_| std::env::temp_dir())
}

/// The user's folders: those below `SYMBRIDGE_HOME` if that is set, and otherwise the system's usual ones.
pub(super) fn folders() -> Folders {
    let user_home = directories::BaseDirs::new().map(|base| base.home_dir().to_owned());
    let [own_home, serena_home] = FOLDER_VARIABLES.map(|name| folder_variable(name.as_ref(), user_home.as_deref()));
    let serena = serena_home.or_else(|| Some(user_home.as_ref()?.join(".serena")));
    if let Some(home) = own_home {
        return Folders { serena, user_home, ..Folders::below(&home) };
    }
    let Some(standard) = directories::ProjectDirs::from("", "", "symbridge") else {
        return Folders { serena, user_home, ..Folders::below(&std::env::temp_dir().join("symbridge")) };
    };

    let state = standard.state_dir().unwrap_or(standard.data_local_dir());
    Folders {
        config: standard.config_dir().to_owned(),
        cache: standard.cache_dir().to_owned(),
        logs: state.join("logs"),
        state: state.join("projects"),
        servers: standard.data_local_dir().join("servers"),
        // This is not below `XDG_RUNTIME_DIR`. A client that strips the environment lacks that variable, and would not
        // find the hosts that other clients have started.
        hosts: state.join("hosts"),
        serena,
        user_home,
    }
}

/// The absolute path of the folder that an environment variable names.
fn folder_variable(name: &OsStr, user_home: Option<&Path>) -> Option<PathBuf> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(expand(&value.to_string_lossy(), &working_folder(), user_home))
}

/// Completes when the user, or whoever started us, asks us to end. Signals are caught from this call on, and not
/// only once the future is awaited.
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
