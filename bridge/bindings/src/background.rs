//! Fills the store while a server is running anyway and nobody is asking anything.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use symbridge_base::settings::ClientEnv;
use symbridge_servers::{Priority, Server};
use symbridge_workspace::machine::Machine;
use symbridge_workspace::{Query, RequestError, Workspace};
use tokio::time::{Instant, sleep};

use crate::fill::{Job, missing_jobs, run, snapshot_by_server};
use crate::texts::Texts;

/// How long no call must have been made before work begins. An agent's edits come in bursts, and each could outdate it.
const QUIET_TIME: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// Few, so that little is lost when a call interrupts.
const FILES_PER_REQUEST: usize = 8;
const TIME_LIMIT: Duration = Duration::from_secs(600);

/// Whether a workspace has a task that fills.
#[derive(Default)]
struct IsFilling(AtomicBool);

#[derive(PartialEq)]
enum Outcome {
    /// A call has come in between, so there may be more to do.
    Interrupted,
    /// All is stored that can be, or the server is gone.
    Ended,
}

/// Has the missing bindings stored once calls have paused. It does nothing unless the built-in server is running.
pub fn fill_in_background(workspace: &Arc<Workspace>, client_env: &Arc<ClientEnv>) {
    if !workspace.machine.is_long_lived || !client_env.options.stores_bindings || running_server(workspace).is_none() {
        return;
    }
    let is_filling = workspace.slot::<IsFilling>();
    if is_filling.0.swap(true, Ordering::AcqRel) {
        return;
    }
    let machine = workspace.machine.clone();
    // A workspace ends its servers when it is dropped, which this task must not put off while it waits.
    let workspace = Arc::downgrade(workspace);
    let client_env = client_env.clone();
    tokio::spawn(async move {
        while fill_in_next_pause(&machine, &workspace, &client_env).await == Outcome::Interrupted {}
        is_filling.0.store(false, Ordering::Release);
    });
}

fn running_server(workspace: &Workspace) -> Option<Arc<Server>> {
    workspace.supervisor.all().into_iter().find(|server| server.launch().is_built_in() && server.is_running())
}

/// Waits for a pause in the calls, and fills until the next one.
async fn fill_in_next_pause(machine: &Machine, workspace: &Weak<Workspace>, client_env: &Arc<ClientEnv>) -> Outcome {
    let calls_begun = || machine.usage.calls_begun.load(Ordering::Relaxed);
    let calls = calls_begun();
    let is_idle = machine.usage.calls_ended.load(Ordering::Relaxed) == calls;
    sleep(QUIET_TIME).await;

    let Some(workspace) = workspace.upgrade() else { return Outcome::Ended };
    let Some(server) = running_server(&workspace) else { return Outcome::Ended };
    if !is_idle || calls_begun() != calls || !server.is_ready() {
        return Outcome::Interrupted;
    }
    let next_call = async {
        while calls_begun() == calls {
            sleep(POLL_INTERVAL).await;
        }
    };
    let query = Query::without_call(workspace, client_env.clone(), TIME_LIMIT);
    // Dropping the work gives up its lease, and cancels its request.
    tokio::select! {
        () = next_call => Outcome::Interrupted,
        () = server.exclusive_lease_wanted() => Outcome::Interrupted,
        outcome = fill_all(&query, &server) => {
            if let Err(RequestError::Server(error)) = outcome {
                tracing::debug!("bindings are not stored, because the server {error}");
            }
            if calls_begun() == calls { Outcome::Ended } else { Outcome::Interrupted }
        }
    }
}

async fn fill_all(query: &Query, server: &Arc<Server>) -> Result<(), RequestError> {
    let refresh = |query: &Query| {
        query.workspace.refresh();
        Ok(())
    };
    query.blocking(refresh).await?;
    let lease = server.ready(Instant::now() + TIME_LIMIT).await?;
    let snapshot = snapshot_by_server(query, server, &lease).await?;
    let texts = Arc::new(Texts::new(snapshot.clone()));
    let list = move |query: &Query| Ok(missing_jobs(query, &snapshot, FILES_PER_REQUEST, |_| true).0);
    let jobs: Vec<Job> = query.blocking(list).await?;
    for job in &jobs {
        run(query, &lease, &texts, job, Priority::Background).await?;
    }
    if !jobs.is_empty() {
        tracing::info!("the bindings of all sources are stored");
    }
    Ok(())
}
