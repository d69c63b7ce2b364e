//! The shared host of a project: it takes connections, runs their jobs, and ends when nobody has come for a while.
//!
//! [`crate::link`] is the client's side, and explains hosts. A host is found by its [`Record`], under a *key* that
//! stands for the project and the build of symbridge.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use interprocess::local_socket::traits::tokio::Listener as _;
use serde_json::Value;
use symbridge_base::settings::ClientEnv;
use symbridge_servers::State;
use symbridge_workspace::app::{App, Project};
use symbridge_workspace::roots::Origin;
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use crate::client::{Client, Profile};
use crate::job::Job;
use crate::link::records::{HostLock, Record};
use crate::link::socket::{self, Listener, Stream};
use crate::link::wire::{
    self, ClientSettings, Event, Greeting, HostStatus, JobId, Reader, Request, ServerStatus, Update, Writer,
};
use crate::tools::{self, selection};

/// How often the host checks whether it is still needed.
const IDLE_CHECK_INTERVAL: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub(crate) struct Host {
    lock: HostLock,
    listener: Listener,
    shared: Arc<Shared>,
}

/// What the tasks of all connections share.
struct Shared {
    app: Arc<App>,
    /// Held so that the index and the servers outlive each client.
    project: Arc<Project>,
    record: Record,
    started: Instant,
    /// Counts the clients that are connected.
    clients: TaskTracker,
    /// When a client was last connected.
    last_used: parking_lot::Mutex<Instant>,
    stop_requested: CancellationToken,
}

impl Host {
    /// Makes this process the host for `key`. Returns `None` if another process is that already.
    pub(crate) fn bind(app: &Arc<App>, root: &Path, key: &str) -> io::Result<Option<Self>> {
        let folder = &app.machine.folders.hosts;
        let Some(lock) = HostLock::try_take(folder, key)? else { return Ok(None) };
        let (listener, address) = socket::listen(folder)?;
        let record = Record {
            key: key.into(),
            root: root.to_owned(),
            pid: std::process::id(),
            version: env!("CARGO_PKG_VERSION").into(),
            address,
        };
        lock.publish(&record)?;

        let shared = Arc::new(Shared {
            app: app.clone(),
            project: app.project(root),
            record,
            started: Instant::now(),
            clients: TaskTracker::new(),
            last_used: Instant::now().into(),
            stop_requested: CancellationToken::new(),
        });
        Ok(Some(Self { lock, listener, shared }))
    }

    /// Serves clients until the host has been idle for `idle_limit`, is told to stop, or is interrupted.
    pub(crate) async fn run(self, idle_limit: Duration, interruption: impl Future<Output = ()>) {
        let Self { lock, listener, shared } = self;
        tracing::info!("host {} serves {}", shared.record.pid, shared.record.root.display());

        // Opening the workspace starts indexing. If that fails, each call will say why.
        let project = shared.project.clone();
        tokio::task::spawn_blocking(move || project.workspace().map(drop));

        tokio::select! {
            () = accept_connections(&listener, &shared) => {}
            () = shared.until_unneeded(idle_limit) => {}
            () = shared.stop_requested.cancelled() => {}
            () = interruption => {}
        }
        drop(listener);
        shared.app.shut_down().await;
        lock.remove_record();
        tracing::info!("host {} has stopped", shared.record.pid);
    }
}

/// Serves each connection in a task of its own. It never returns, and dropping the future ends all connections.
async fn accept_connections(listener: &Listener, shared: &Arc<Shared>) {
    let mut connections = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok(stream) => {
                connections.spawn(shared.clone().serve_connection(stream));
            }
            // The cause, such as a lack of file descriptors, may pass.
            Err(_) => sleep(PAUSE_AFTER_FAILED_ACCEPT).await,
        }
        // Forget the connections that have ended.
        while connections.try_join_next().is_some() {}
    }
}

impl Shared {
    /// Returns once the host has had no client for `idle_limit`, or can get no new one.
    async fn until_unneeded(&self, idle_limit: Duration) {
        loop {
            sleep(IDLE_CHECK_INTERVAL).await;
            // Without its socket file the host can get no new client, and its lock keeps a successor from starting.
            if cfg!(unix) && !self.record.address.exists() {
                return;
            }
            if !self.clients.is_empty() {
                continue;
            }
            let idle_time = self.last_used.lock().elapsed();
            if idle_time >= idle_limit || !self.can_be_found() {
                return;
            }
        }
    }

    /// Whether a client could still come. None can once the record or the project has been deleted.
    fn can_be_found(&self) -> bool {
        let published = Record::read(&self.app.machine.folders.hosts, &self.record.key);
        published.as_ref() == Some(&self.record) && self.record.root.is_dir()
    }

    async fn serve_connection(self: Arc<Self>, stream: Stream) -> io::Result<()> {
        let (mut reader, mut writer) = wire::split(stream);
        match reader.receive().await? {
            Greeting::Status => writer.send(&self.status()).await,
            Greeting::Stop => {
                let answered = writer.send(&Value::Null).await;
                self.stop_requested.cancel();
                answered
            }
            Greeting::Client(settings) => {
                // The client counts as connected for as long as this token lives.
                let _connected = self.clients.token();
                let client = self.new_client(settings)?;
                writer.send(&Value::Null).await?;
                serve_jobs(&client, reader, writer).await;
                *self.last_used.lock() = Instant::now();
                Ok(())
            }
        }
    }

    /// The counterpart, in this process, of a client that has connected.
    fn new_client(&self, settings: ClientSettings) -> io::Result<Arc<Client>> {
        let root = &self.record.root;
        let machine = &self.app.machine;
        if settings.has_named_root {
            machine.named_roots.lock().insert(root.clone());
        }
        let tools = selection::parse(&settings.tools).map_err(io::Error::other)?;
        Ok(Client::new(Profile {
            app: self.app.clone(),
            tools: selection::allowed_by(settings.policy, &tools),
            policy: settings.policy,
            client_env: ClientEnv::new(settings.variables, &machine.folders).map_err(io::Error::other)?,
            working_folder: root.clone(),
            root: Some(root.clone()),
            // The client's own process has settled which project it may open. Trust in the project's settings does not
            // come from this, but from `named_roots`.
            origin: Origin::Named,
            launcher: None,
        }))
    }

    fn status(&self) -> HostStatus {
        let mut servers = Vec::new();
        if let Some(workspace) = self.project.opened() {
            for server in workspace.supervisor.all() {
                let status = server.status();
                if status.state == State::NotStarted {
                    continue;
                }
                let launch = server.launch();
                servers.push(ServerStatus {
                    language: launch.language.name.clone(),
                    server: launch.installed.spec.name.clone(),
                    state: format!("{:?}", status.state),
                    pid: status.process,
                    memory_bytes: status.resident_bytes,
                });
            }
        }
        HostStatus { clients: self.clients.len(), uptime_seconds: self.started.elapsed().as_secs(), servers }
    }
}

/// Runs a client's jobs until it hangs up, which cancels those that are still under way.
async fn serve_jobs(client: &Arc<Client>, mut reader: Reader, writer: Writer) {
    let writer = Arc::new(tokio::sync::Mutex::new(writer));
    let mut jobs = HashMap::<JobId, AbortOnDropHandle<_>>::new();
    while let Ok(request) = reader.receive().await {
        jobs.retain(|_, task| !task.is_finished());
        match request {
            Request::Run(id, job) => {
                let updates = UpdateSender { job: id, writer: writer.clone() };
                let task = tokio::spawn(run_job(client.clone(), job, updates));
                jobs.insert(id, AbortOnDropHandle::new(task));
            }
            Request::Cancel(id) => {
                // Dropping the handle aborts the job's task.
                jobs.remove(&id);
            }
        }
    }
}

/// Runs one job, and sends the client its progress and its report.
async fn run_job(client: Arc<Client>, job: Job, updates: UpdateSender) -> io::Result<()> {
    // The client must learn that a write has begun before it does begin, or it could send the job again after a crash.
    if tools::find(&job.tool).is_ok_and(|tool| tool.writes()) {
        updates.send(Update::Starting).await??;
    }
    let progress_updates = updates.clone();
    let progress = Arc::new(move |message| {
        progress_updates.send(Update::Progress(message));
    });
    let report = tools::execute(&client, client.active_root().as_deref(), job, progress).await;
    updates.send(Update::Done(Box::new(report))).await?
}

/// Tells a client how one of its jobs is going.
#[derive(Clone)]
struct UpdateSender {
    job: JobId,
    writer: Arc<tokio::sync::Mutex<Writer>>,
}

impl UpdateSender {
    fn send(&self, update: Update) -> JoinHandle<io::Result<()>> {
        let event = Event { job: self.job, update };
        let writer = self.writer.clone();
        // The line is written by a task of its own, so that cancelling the job cannot cut it short.
        tokio::spawn(async move { writer.lock().await.send(&event).await })
    }
}
