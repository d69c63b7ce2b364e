//! One run of a server's process, from preparing for it to collecting its remains.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use symbridge_cache::files::Revision;
use symbridge_cache::text::RelPath;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::server::{Life, Phase};
use crate::built_in::{Loader, Obstacle};
use crate::catalog::Dialect;
use crate::dialect::{Follower, Reload, SharedDatabase};
use crate::process::{DRAIN_TIME, ProcessTree, Tail};
use crate::rpc::Connection;
use crate::session::{Load, Pushes, Responder};
use crate::{Launch, ServerError, Session, dialect};

const QUOTED_STDERR_LINES: usize = 6;
const QUOTED_CHARS_PER_LINE: usize = 240;
/// Folders left by runs that were killed are removed once they are this old.
const SCRATCH_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Default)]
pub(super) struct Ending {
    /// `None` if we stopped it.
    pub(super) failure: Option<String>,
    pub(super) had_loaded: bool,
    pub(super) had_answered: bool,
    /// The built-in server could not be compiled or started, so another one should be tried.
    pub(super) is_unusable: bool,
    /// The state of the files that it started from, if it got that far.
    pub(super) revision: Option<Revision>,
}

/// `focus` is the file that the first question is about.
pub(super) async fn run(
    launch: &Arc<Launch>,
    life: &watch::Sender<Life>,
    stop: &CancellationToken,
    focus: Option<RelPath>,
) -> Ending {
    try_run(launch, life, stop, focus).await.unwrap_or_else(|error| {
        let failure = Some(format!("{} could not be started: {error}", launch.installed.program.display()));
        Ending { failure, is_unusable: launch.installed.spec.dialect == Dialect::BuiltIn, ..Ending::default() }
    })
}

async fn try_run(
    launch: &Arc<Launch>,
    life: &watch::Sender<Life>,
    stop: &CancellationToken,
    focus: Option<RelPath>,
) -> io::Result<Ending> {
    // Each run gets a folder of its own, so that no two share a single-writer one.
    let state = state_folder(&launch.cache.join("runs"))?;
    let launch = &launch.for_run(state.path());
    let mut load = Load::new(&launch.installed.spec);
    let announce = |step| life.send_modify(|life| life.phase = Phase::Preparing(step));
    let (loader, problem) = match stop.run_until_cancelled(prepare(launch, state.path(), focus, announce)).await {
        Some(Ok(prepared)) => prepared,
        Some(Err(Obstacle { cause, is_own })) => {
            let revision = Some(launch.index.revision());
            return Ok(Ending { failure: Some(cause), is_unusable: is_own, revision, ..Ending::default() });
        }
        None => return Ok(Ending::default()),
    };
    if let Some(problem) = problem {
        load.warn(&problem);
    }
    // The server reads the disk as it is from here on; later changes are sent to it.
    let index = launch.index.clone();
    let revision = tokio::task::spawn_blocking(move || index.refresh()).await?;
    let mut database = SharedDatabase::default();
    if launch.installed.spec.dialect == Dialect::Clangd {
        let launch = launch.clone();
        let folder = launch.shared_folder(state.path());
        database = tokio::task::spawn_blocking(move || dialect::share_database(&launch, &folder)).await?;
    }
    let follower = Arc::new(Follower::new(launch, database.inputs));

    tracing::info!("starting {}", launch.installed.program.display());
    let mut command = match &loader {
        Some(loader) => loader.command(launch),
        None => command(launch, state.path()).await?,
    };
    command.args(database.argument);
    let (mut tree, pipes) = ProcessTree::spawn(command)?;
    let stderr = Tail::default();
    let stderr_read = stderr.follow(pipes.stderr);
    let load = watch::Sender::new(load);
    let responder = Responder { launch: launch.clone(), load: load.clone(), pushes: Pushes::default() };
    let pushes = responder.pushes.clone();
    let connection = Connection::new(pipes.stdout, pipes.stdin, responder);
    let session = Arc::new(Session::new(launch.clone(), connection, load, pushes, revision, loader));
    life.send_modify(|life| life.phase = Phase::Running { session: session.clone(), follower, process: tree.id() });

    let mut had_loaded = false;
    let failure = tokio::select! {
        () = stop.cancelled() => None,
        failure = serve(&session, &mut had_loaded) => failure,
        cause = session.connection.closed() => Some(cause),
        // A grandchild can hold the pipes open after the server has gone.
        _ = async { (tree.wait().await, tokio::time::sleep(DRAIN_TIME).await) } => Some("it exited".into()),
    };
    // Callers now wait for the next run.
    stop.cancel();
    let failure = match failure {
        Some(cause) => Some(exit_status(&mut tree).await.unwrap_or(cause)),
        None => {
            ask_to_exit(&session, &mut tree).await;
            None
        }
    };
    session.connection.close("it was stopped");
    tree.kill().await;
    let _ = timeout(DRAIN_TIME, stderr_read).await;
    let own_account = session.load.borrow().failure.clone();
    let failure = failure.map(|cause| with_stderr(own_account.unwrap_or(cause), &stderr));
    let is_unusable = session.holds_whole_solution() && failure.is_some() && !had_loaded;
    let had_answered = session.activity().has_answered;
    Ok(Ending { failure, had_loaded, had_answered, is_unusable, revision: Some(revision) })
}

/// Does what has to come before the server's process. Also returns what went wrong with restoring.
async fn prepare(
    launch: &Arc<Launch>,
    state: &Path,
    focus: Option<RelPath>,
    announce: impl Fn(&'static str),
) -> Result<(Option<Loader>, Option<String>), Obstacle> {
    if launch.installed.spec.dialect == Dialect::BuiltIn {
        let (loader, problem) = Loader::prepare(launch, state, focus, announce).await?;
        return Ok((Some(loader), problem));
    }
    Ok((None, dialect::restore_as_needed(launch, state, || announce("restoring packages")).await))
}

async fn command(launch: &Launch, state: &Path) -> io::Result<tokio::process::Command> {
    let spec = &launch.installed.spec;
    let mut command = launch.environment.command(&launch.installed.program, launch.index.root(), &spec.env);
    command.args(&spec.args);
    command.args(dialect::arguments(launch, state)?);
    dialect::adjust_environment(launch, &mut command).await;
    Ok(command)
}

/// Loads, and then waits until the server is no longer wanted (`None`) or says that it has failed.
async fn serve(session: &Session, had_loaded: &mut bool) -> Option<String> {
    let limits = session.launch.limits;
    let load_then_idle = async {
        let load = async {
            session.initialize().await?;
            session.loaded().await
        };
        match timeout(limits.load, load).await {
            Ok(Ok(_)) => *had_loaded = true,
            // The connection knows the cause.
            Ok(Err(ServerError::Stopped)) => return Some(session.connection.closed().await),
            Ok(Err(error)) => return Some(format!("it {error}")),
            Err(_) => return Some(format!("it did not finish loading within {} s", limits.load.as_secs())),
        }
        if let Some(loader) = &session.loader {
            match loader.load_rest(session).await {
                Ok(()) => {}
                Err(ServerError::Stopped) => return Some(session.connection.closed().await),
                Err(error) => return Some(format!("it {error}")),
            }
        }
        tokio::select! {
            () = idleness(session) => None,
            limit = stalled_reload(session) => Some(format!("it did not finish loading again within {} s", limit.as_secs())),
        }
    };
    let mut load = session.load.subscribe();
    tokio::select! {
        ending = load_then_idle => ending,
        failed = load.wait_for(|load| load.failure.is_some()) => failed.ok()?.failure.clone(),
    }
}

/// Completes once the server has not been used for the idle limit.
async fn idleness(session: &Session) {
    let idle_at = || session.activity().last_used + session.launch.limits.idle;
    session.touch();
    while idle_at() > Instant::now() {
        sleep_until(idle_at()).await;
        if session.connection.is_busy() || !session.load.borrow().is_done() {
            session.touch();
        }
    }
}

/// Completes, with the limit that it broke, when a load after the first does not end.
async fn stalled_reload(session: &Session) -> Duration {
    let (limits, mut load) = (session.launch.limits, session.load.subscribe());
    loop {
        // The session holds the sender, so waiting cannot fail.
        let is_ours = load.wait_for(|load| !load.is_done()).await.is_ok_and(|load| load.reload == Reload::Awaited);
        let (limit, begun) = (if is_ours { limits.request } else { limits.load }, load.borrow().loads_begun);
        // One of ours begins only after the last has ended, however briefly that showed.
        let has_ended = |load: &Load| load.is_done() || is_ours && load.loads_begun != begun;
        if timeout(limit, load.wait_for(has_ended)).await.is_err() {
            return limit;
        }
    }
}

async fn ask_to_exit(session: &Session, tree: &mut ProcessTree) {
    let limit = session.launch.limits.shutdown;
    let is_initialized = session.load.borrow().is_initialized;
    let exchange = async {
        if is_initialized && session.connection.shut_down(limit).await.is_ok() {
            session.connection.notify("exit", Value::Null);
            // It has saved what it wanted to; some never exit while their input is open.
            let _ = timeout(DRAIN_TIME, tree.wait()).await;
        }
    };
    let _ = timeout(limit, exchange).await;
}

/// A closed pipe is usually the first sign of an exit, whose status says more.
async fn exit_status(tree: &mut ProcessTree) -> Option<String> {
    let status = timeout(DRAIN_TIME, tree.wait()).await.ok()?.ok()?;
    Some(format!("it exited ({status})"))
}

fn with_stderr(cause: String, stderr: &Tail) -> String {
    let cut = |line: String| line.chars().take(QUOTED_CHARS_PER_LINE).collect::<String>();
    let last = |count| stderr.last(count).into_iter().map(cut).collect::<Vec<_>>();
    if let Some(plain) = dialect::missing_sdk(&last(usize::MAX)) {
        return plain;
    }
    match last(QUOTED_STDERR_LINES).join(" | ") {
        lines if lines.is_empty() => cause,
        lines => format!("{cause}; its last output: {lines}"),
    }
}

fn state_folder(scratch: &Path) -> io::Result<tempfile::TempDir> {
    let is_old = |entry: &std::fs::DirEntry| {
        entry
            .metadata()
            .and_then(|it| it.modified())
            .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > SCRATCH_LIFETIME))
    };
    for leftover in scratch.read_dir().into_iter().flatten().flatten().filter(is_old) {
        let _ = std::fs::remove_dir_all(leftover.path());
    }
    // A read-only home is no reason to do without the server.
    std::fs::create_dir_all(scratch).and_then(|()| tempfile::tempdir_in(scratch)).or_else(|_| tempfile::tempdir())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_runs_on_one_project_share_no_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let [first, second] = [(); 2].map(|()| state_folder(scratch.path()).unwrap());
        assert!(first.path() != second.path() && first.path().is_dir());
    }
}
