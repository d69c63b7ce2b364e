//! Carries out one run of a server: prepares for it, starts its process, and cleans up after it.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use symbridge_cache::text::RelPath;
use tempfile::TempDir;
use tokio::process::Command;
use tokio::sync::watch;
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::lifecycle::{Lifecycle, Phase, RunOutcome};
use super::serve::serve;
use super::tracker::ChangeTracker;
use crate::built_in::{Loader, PrepareError};
use crate::catalog::Dialect;
use crate::dialect::clangd::{self, SharedDatabase};
use crate::disk::TrackedFile;
use crate::launch::Launch;
use crate::load::LoadState;
use crate::process::{DRAIN_TIME, Pipes, ProcessTree, Tail};
use crate::session::Session;
use crate::{dialect, disk, dotnet, restore};

const QUOTED_STDERR_LINES: usize = 6;
const QUOTED_CHARS_PER_LINE: usize = 240;
/// Folders left by runs that were killed are removed once they are this old.
const RUN_FOLDER_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);

/// Runs the server until it fails, falls idle or `stop` is cancelled. `focus` is the file that the first question is
/// about.
pub(super) async fn run(
    launch: &Arc<Launch>,
    lifecycle: &watch::Sender<Lifecycle>,
    stop: &CancellationToken,
    focus: Option<RelPath>,
) -> RunOutcome {
    match try_run(launch, lifecycle, stop, focus).await {
        Ok(outcome) => outcome,
        Err(error) => RunOutcome {
            failure: Some(format!("{} could not be started: {error}", launch.installed.program.display())),
            is_unusable: launch.dialect() == Dialect::BuiltIn,
            ..RunOutcome::default()
        },
    }
}

/// Does the work of [`run`]. An error means that the process could not be started.
async fn try_run(
    launch: &Arc<Launch>,
    lifecycle: &watch::Sender<Lifecycle>,
    stop: &CancellationToken,
    focus: Option<RelPath>,
) -> io::Result<RunOutcome> {
    // Each run gets a folder of its own, so that no two share one that allows only a single writer.
    let run_folder = make_run_folder(&launch.cache.join("runs"))?;
    let general_launch = launch;
    let launch = &launch.for_run(run_folder.path());

    let announce = |step| lifecycle.send_modify(|lifecycle| lifecycle.phase = Phase::Preparing(step));
    let Prepared { loader, load } =
        match stop.run_until_cancelled(prepare(launch, run_folder.path(), focus, announce)).await {
            Some(Ok(prepared)) => prepared,
            Some(Err(error)) => {
                return Ok(RunOutcome {
                    failure: Some(error.cause),
                    is_unusable: error.another_server_may_work,
                    revision: Some(launch.index.revision()),
                    ..RunOutcome::default()
                });
            }
            None => return Ok(RunOutcome::default()),
        };

    // The server reads the disk as it is from here on. Later changes are sent to it.
    let index = launch.index.clone();
    let revision = spawn_blocking(move || index.refresh()).await?;
    let database = compilation_database(launch, run_folder.path()).await?;
    let mut inputs = database.inputs;
    inputs.extend(launch.installed_packages().into_iter().map(TrackedFile::new));
    let tracker = Arc::new(ChangeTracker::new(launch, inputs));

    tracing::info!("starting {}", launch.installed.program.display());
    let mut command = match &loader {
        Some(loader) => loader.command(launch),
        None => external_command(launch, run_folder.path()).await?,
    };
    if let Some(argument) = database.argument {
        command.arg(argument);
    }
    let started = SystemTime::now();
    let (tree, Pipes { stdin, stdout, stderr }) = ProcessTree::spawn(command)?;
    let stderr_tail = Tail::default();
    let stderr_reader = stderr_tail.follow(stderr);

    let session = Arc::new(Session::connect(launch.clone(), stdout, stdin, load, revision, loader));
    let running = Phase::Running { session: session.clone(), tracker, process: tree.id() };
    lifecycle.send_modify(|lifecycle| lifecycle.phase = running);

    // This goes on while the server loads, and ends with the run.
    let look_around = async {
        session.surroundings.send_replace(Some(general_launch.surroundings(started).await));
        std::future::pending().await
    };
    let outcome = tokio::select! {
        outcome = supervise(&session, ServerProcess { tree, stderr_tail, stderr_reader }, stop) => outcome,
        never = look_around => never,
    };
    Ok(RunOutcome { revision: Some(revision), ..outcome })
}

/// What a run has ready before its process starts.
struct Prepared {
    /// Present for the built-in C# server.
    loader: Option<Loader>,
    /// The state from which loading begins, which has a warning if restoring went wrong.
    load: LoadState,
}

/// Restores packages and compiles the built-in server, as far as either is needed.
async fn prepare(
    launch: &Arc<Launch>,
    run_folder: &Path,
    focus: Option<RelPath>,
    announce: impl Fn(&'static str),
) -> Result<Prepared, PrepareError> {
    let (loader, restore_problem) = if launch.dialect() == Dialect::BuiltIn {
        let (loader, problem) = Loader::prepare(launch, run_folder, focus, announce).await?;
        (Some(loader), problem)
    } else {
        (None, restore::restore_as_needed(launch, run_folder, || announce("restoring packages")).await)
    };

    let mut load = LoadState::new(launch.spec());
    if let Some(problem) = restore_problem {
        load.warn(&problem);
    }
    Ok(Prepared { loader, load })
}

/// Writes the compilation database for clangd. Any other server gets an empty result.
async fn compilation_database(launch: &Arc<Launch>, run_folder: &Path) -> io::Result<SharedDatabase> {
    if launch.dialect() != Dialect::Clangd {
        return Ok(SharedDatabase::default());
    }
    let folder = launch.shared_folder(run_folder);
    let launch = launch.clone();
    Ok(spawn_blocking(move || clangd::share_database(&launch, &folder)).await?)
}

/// The command that starts any server but the built-in one.
async fn external_command(launch: &Launch, run_folder: &Path) -> io::Result<Command> {
    let spec = launch.spec();
    let mut command = launch.environment.command(&launch.installed.program, launch.root(), &spec.env);
    command.args(&spec.args);
    command.args(dialect::arguments(launch, run_folder)?);
    dialect::adjust_environment(launch, run_folder, &mut command).await?;
    Ok(command)
}

/// A server's process, and the last lines of its standard error stream.
struct ServerProcess {
    tree: ProcessTree,
    stderr_tail: Tail,
    stderr_reader: JoinHandle<()>,
}

/// Serves `session` until something ends the run, and then ends the process.
async fn supervise(session: &Session, process: ServerProcess, stop: &CancellationToken) -> RunOutcome {
    let ServerProcess { mut tree, stderr_tail, stderr_reader } = process;

    let mut had_loaded = false;
    let mut failure = tokio::select! {
        () = stop.cancelled() => None,
        result = serve(session, &mut had_loaded) => result.err(),
        cause = session.connection.closed() => Some(cause),
        // A grandchild can hold the pipes open after the server has gone.
        () = exited_and_drained(&mut tree) => Some("it exited".into()),
    };
    // Callers that see this token cancelled leave the session alone, and wait for the next run.
    stop.cancel();

    if failure.is_none() {
        ask_to_exit(session, &mut tree).await;
    } else if let Ok(Ok(status)) = timeout(DRAIN_TIME, tree.wait()).await {
        // A closed pipe is usually the first sign of an exit, whose status says more.
        failure = Some(format!("it exited ({status})"));
    }
    session.connection.close("it was stopped");
    tree.kill().await;
    let _ = timeout(DRAIN_TIME, stderr_reader).await;

    // The server's own account of a failure is better than ours.
    let own_account = session.load.borrow().failure.clone();
    let failure = failure.map(|cause| with_stderr(own_account.unwrap_or(cause), &stderr_tail));
    let is_built_in = session.holds_whole_solution();
    RunOutcome {
        is_unusable: is_built_in && failure.is_some() && !had_loaded,
        failure,
        had_loaded,
        had_answered: session.activity().has_answered,
        revision: None,
    }
}

/// Completes a moment after the process has exited, so that its last output can still be read.
async fn exited_and_drained(tree: &mut ProcessTree) {
    let _ = tree.wait().await;
    sleep(DRAIN_TIME).await;
}

/// Goes through the protocol's `shutdown` and `exit`, for at most the shutdown limit. A server that has not finished its
/// handshake is not asked, since the protocol allows no request before the answer to `initialize`. The caller kills it.
async fn ask_to_exit(session: &Session, tree: &mut ProcessTree) {
    let is_initialized = session.load.borrow().is_initialized;
    if !is_initialized {
        return;
    }
    let limit = session.launch.limits.shutdown;
    let exchange = async {
        if session.connection.shut_down(limit).await.is_ok() {
            session.connection.notify("exit", Value::Null);
            // By now it has saved what it wanted to. Some servers never exit while their input is open.
            let _ = timeout(DRAIN_TIME, tree.wait()).await;
        }
    };
    let _ = timeout(limit, exchange).await;
}

/// Adds the server's last output to `cause`, or replaces `cause` if that output shows that an SDK is missing.
fn with_stderr(cause: String, stderr: &Tail) -> String {
    let lines: Vec<String> =
        stderr.lines().iter().map(|line| line.chars().take(QUOTED_CHARS_PER_LINE).collect()).collect();
    if let Some(explanation) = dotnet::explain_missing_sdk(&lines) {
        return explanation;
    }
    if lines.is_empty() {
        return cause;
    }
    let last_lines = &lines[lines.len().saturating_sub(QUOTED_STDERR_LINES)..];
    format!("{cause}; its last output: {}", last_lines.join(" | "))
}

/// Makes a folder for one run in `parent`, after removing those that earlier runs left behind long ago.
fn make_run_folder(parent: &Path) -> io::Result<TempDir> {
    for entry in disk::entries(parent) {
        if let Ok(modified) = entry.metadata().and_then(|metadata| metadata.modified())
            && modified.elapsed().is_ok_and(|age| age > RUN_FOLDER_LIFETIME)
        {
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }

    if std::fs::create_dir_all(parent).is_ok()
        && let Ok(folder) = tempfile::tempdir_in(parent)
    {
        return Ok(folder);
    }
    // A read-only home is no reason to do without the server.
    tempfile::tempdir()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_runs_on_one_project_share_no_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let [first, second] = [(); 2].map(|()| make_run_folder(scratch.path()).unwrap());
        assert!(first.path() != second.path() && first.path().is_dir());
    }
}
