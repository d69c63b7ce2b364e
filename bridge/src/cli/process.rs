//! What the commands take from, and give to, the process that they run in.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use symbridge_cache::store::Store;
use symbridge_servers::{Environment, Installer};

use super::{Failure, logging};
use crate::app::{App, Machine};
use crate::settings::{Folders, SETTINGS_FILES, Tuning};
use crate::workspace::{Policy, Workspace, project_root};

/// What every command that works on a project begins with.
pub(super) struct Start {
    pub(super) app: Arc<App>,
    pub(super) working_folder: PathBuf,
    /// The project that was named, else the repository around the working folder.
    pub(super) root: Option<PathBuf>,
}

pub(super) fn start(named_project: Option<&Path>, is_long_lived: bool) -> Result<Start, Failure> {
    // Some clients start us in a folder that is gone.
    let working_folder = std::env::current_dir().unwrap_or_else(|_| std::env::temp_dir());
    let folders = folders(&working_folder);
    logging::start(&folders.logs, std::env::var("SYMBRIDGE_LOG").ok().as_deref());
    let tuning = Tuning::read(|name| std::env::var(name).ok()).map_err(Failure::Usage)?;
    // Client configurations hold `~`, with no shell to expand it.
    let expand =
        |path: &Path| path.to_str().map_or_else(|| working_folder.join(path), |it| folders.expand(it, &working_folder));
    let named = named_project.map(|path| project_root(&expand(path))).transpose()?;
    let root = named.clone().or_else(|| repository_around(&working_folder, folders.user_home.as_deref()));
    let known_folders_home = folders.user_home.as_deref().filter(|_| tuning.searches_known_folders);
    let environment = Arc::new(Environment::new(std::env::vars_os(), known_folders_home));
    let app = App::new(Machine {
        installer: Installer::new(folders.servers.clone(), environment.clone()),
        environment,
        store: Arc::new(Store::new(&folders.cache, tuning.cache_limit_bytes)),
        trusted_roots: named.into_iter().collect(),
        folders,
        tuning,
        is_long_lived,
    });
    Ok(Start { app, working_folder, root })
}

impl Start {
    /// A file named on the command line: from the working folder if it is there, else from the root.
    pub(super) fn locate(&self, workspace: &Workspace, file: &Path) -> PathBuf {
        let from_root = symbridge_cache::text::RelPath::parse(&file.to_string_lossy()).under(workspace.root());
        Some(self.working_folder.join(file)).filter(|path| path.exists() || file.is_absolute()).unwrap_or(from_root)
    }

    pub(super) fn choose_solutions(
        &self,
        workspace: &Workspace,
        files: &[PathBuf],
        policy: Policy,
    ) -> Result<(), Failure> {
        if !files.is_empty() {
            workspace
                .choose_solutions(&files.iter().map(|file| self.locate(workspace, file)).collect::<Vec<_>>(), policy)?;
        }
        Ok(())
    }
}

fn folders(working_folder: &Path) -> Folders {
    let user_home = directories::BaseDirs::new().map(|base| base.home_dir().to_owned());
    let under = |home: PathBuf| Folders {
        config: home.join("config"),
        cache: home.join("cache"),
        logs: home.join("logs"),
        state: home.join("state"),
        servers: home.join("servers"),
        user_home: user_home.clone(),
    };
    if let Some(home) = std::env::var_os("SYMBRIDGE_HOME").filter(|home| !home.is_empty()) {
        return under(under(PathBuf::new()).expand(&home.to_string_lossy(), working_folder));
    }
    let Some(standard) = directories::ProjectDirs::from("", "", "symbridge") else {
        return under(std::env::temp_dir().join("symbridge"));
    };
    Folders {
        config: standard.config_dir().to_owned(),
        cache: standard.cache_dir().to_owned(),
        logs: standard.state_dir().unwrap_or(standard.data_local_dir()).join("logs"),
        state: standard.state_dir().unwrap_or(standard.data_local_dir()).join("projects"),
        servers: standard.data_local_dir().join("servers"),
        user_home,
    }
}

/// A home folder kept in git is not what someone who works below it means by their project.
fn repository_around(folder: &Path, user_home: Option<&Path>) -> Option<PathBuf> {
    let is_root =
        |folder: &&Path| SETTINGS_FILES.iter().chain(&[".git", ".hg"]).any(|marker| folder.join(marker).exists());
    project_root(folder.ancestors().find(is_root).filter(|root| Some(*root) != user_home)?).ok()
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
