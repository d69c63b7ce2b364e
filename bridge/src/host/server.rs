//! The host's side: takes connections, runs their jobs, and ends when nobody has come for a while.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use interprocess::local_socket::traits::tokio::Listener as _;
use serde_json::{Value, json};
use symbridge_base::settings::ClientEnv;
use symbridge_servers::{Server, State};
use symbridge_workspace::app::{App, Project};
use symbridge_workspace::roots::Origin;
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::records::{Claim, Record};
use super::socket::{Listener, Stream};
use super::wire::{Event, Greeting, Reader, Request, Step, Writer};
use super::{socket, wire};
use crate::client::{Client, Profile};
use crate::tools::{Job, ToolSet, any_tool, execute};

const TICK: Duration = Duration::from_secs(1);

pub(crate) struct Host {
    claim: Claim,
    listener: Listener,
    shared: Arc<Shared>,
}

struct Shared {
    app: Arc<App>,
    project: Arc<Project>,
    record: Record,
    started: Instant,
    clients: TaskTracker,
    /// When a client was last connected.
    last_used: parking_lot::Mutex<Instant>,
    stopping: CancellationToken,
}

impl Host {
    /// `None` if another process is the host for `key`.
    pub(crate) fn bind(app: &Arc<App>, root: &Path, key: &str) -> io::Result<Option<Self>> {
        let folder = &app.machine.folders.hosts;
        let Some(claim) = Claim::take(folder, key)? else { return Ok(None) };
        let (listener, address) = socket::listen(folder)?;
        let version = env!("CARGO_PKG_VERSION").into();
        let record = Record { key: key.into(), root: root.to_owned(), pid: std::process::id(), version, address };
        claim.publish(&record)?;
        let (started, (clients, stopping)) = (Instant::now(), Default::default());
        let (app, project) = (app.clone(), app.project(root));
        let shared = Shared { app, project, record, started, clients, last_used: started.into(), stopping };
        Ok(Some(Self { claim, listener, shared: shared.into() }))
    }

    pub(crate) async fn run(self, idle_limit: Duration, interruption: impl Future<Output = ()>) {
        let Self { claim, listener, shared } = self;
        tracing::info!("host {} serves {}", shared.record.pid, shared.record.root.display());
        let project = shared.project.clone();
        // That starts indexing. What is wrong with the project, each call will say.
        tokio::task::spawn_blocking(move || project.workspace().map(drop));
        let accepting = async {
            let mut connections = JoinSet::new();
            loop {
                match listener.accept().await {
                    Ok(stream) => drop(connections.spawn(shared.clone().converse(stream))),
                    // Such as a lack of descriptors, which may pass.
                    Err(_) => sleep(TICK / 10).await,
                }
                while connections.try_join_next().is_some() {}
            }
        };
        tokio::select! {
            () = accepting => {}
            () = shared.unneeded(idle_limit) => {}
            () = shared.stopping.cancelled() => {}
            () = interruption => {}
        }
        drop(listener);
        shared.app.shut_down().await;
        claim.withdraw();
        tracing::info!("host {} has stopped", shared.record.pid);
    }
}

impl Shared {
    async fn unneeded(&self, idle_limit: Duration) {
        loop {
            sleep(TICK).await;
            let is_findable = || {
                let published = Record::read(&self.app.machine.folders.hosts, &self.record.key);
                published.as_ref() == Some(&self.record) && self.record.root.is_dir()
            };
            let is_deaf = cfg!(unix) && !self.record.address.exists();
            if is_deaf || self.clients.is_empty() && (self.last_used.lock().elapsed() >= idle_limit || !is_findable()) {
                return;
            }
        }
    }

    async fn converse(self: Arc<Self>, stream: Stream) -> io::Result<()> {
        let (mut reader, mut writer) = wire::split(stream);
        match reader.receive().await? {
            Greeting::Status => writer.send(&self.status()).await,
            Greeting::Stop => {
                let answered = writer.send(&Value::Null).await;
                self.stopping.cancel();
                answered
            }
            Greeting::Client { tools, policy, variables, has_named_root } => {
                let (_counted, root, machine) = (self.clients.token(), &self.record.root, &self.app.machine);
                machine.named_roots.lock().extend(has_named_root.then(|| root.clone()));
                let client = Client::new(Profile {
                    app: self.app.clone(),
                    tools: ToolSet::parse(&tools).map_err(io::Error::other)?,
                    policy,
                    client_env: ClientEnv::new(variables, &machine.folders).map_err(io::Error::other)?,
                    working_folder: root.clone(),
                    root: Some(root.clone()),
                    origin: Origin::Named,
                    launcher: None,
                });
                writer.send(&Value::Null).await?;
                serve(&client, reader, writer).await;
                *self.last_used.lock() = Instant::now();
                Ok(())
            }
        }
    }

    fn status(&self) -> Value {
        let describe = |server: Arc<Server>| {
            let (status, launch) = (server.status(), server.launch());
            (status.state != State::NotStarted).then(|| {
                json!({
                    "language": launch.language.name,
                    "server": launch.installed.spec.name,
                    "state": format!("{:?}", status.state),
                    "pid": status.process,
                    "memory_bytes": status.resident_bytes,
                })
            })
        };
        let servers = self.project.opened().map(|workspace| workspace.supervisor.all()).unwrap_or_default();
        json!({
            "clients": self.clients.len(),
            "uptime_seconds": self.started.elapsed().as_secs(),
            "servers": Value::from_iter(servers.into_iter().filter_map(describe)),
        })
    }
}

/// Returns, cancelling the client's jobs, when it hangs up.
async fn serve(client: &Arc<Client>, mut reader: Reader, writer: Writer) {
    let (writer, mut jobs) = (Arc::new(Mutex::new(writer)), HashMap::<u64, AbortOnDropHandle<_>>::new());
    while let Ok(request) = reader.receive().await {
        jobs.retain(|_, job| !job.is_finished());
        match request {
            Request::Run(id, job) => {
                jobs.insert(id, AbortOnDropHandle::new(tokio::spawn(run(client.clone(), id, job, writer.clone()))))
            }
            Request::Cancel(id) => jobs.remove(&id),
        };
    }
}

async fn run(client: Arc<Client>, id: u64, job: Job, writer: Arc<Mutex<Writer>>) -> io::Result<()> {
    // In a task of its own, so that cancelling the job cannot cut a line short.
    let send = move |step: Step| {
        let writer = writer.clone();
        tokio::spawn(async move { writer.lock().await.send(&Event(id, step)).await })
    };
    if any_tool(job.tool()).is_ok_and(|tool| tool.writes()) {
        send(Step::Starting).await??;
    }
    let for_progress = send.clone();
    let progress = Arc::new(move |message| drop(for_progress(Step::Progress(message))));
    send(Step::Done(execute(&client, client.active_root().as_deref(), job, progress).await)).await?
}
