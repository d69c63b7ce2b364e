//! One connection to a host, from the client's side.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::{DeserializeOwned, IgnoredAny};
use symbridge_base::policy::Policy;
use symbridge_base::progress::Progress;
use symbridge_base::settings::ClientEnv;
use symbridge_workspace::machine::Machine;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::records::Record;
use super::wire::{ClientSettings, Event, Greeting, HostStatus, JobId, Reader, Request, Update, Writer};
use super::{socket, wire};
use crate::job::{Job, Report};
use crate::tool_set::ToolSet;

/// How long a host may take to answer a greeting, or to end when it is told to.
const HOST_TIMEOUT: Duration = Duration::from_secs(5);
const STOP_POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Who a client is, as far as a host has to know.
pub(crate) struct Identity {
    pub(crate) machine: Arc<Machine>,
    pub(crate) tools: ToolSet,
    pub(crate) policy: Policy,
    pub(crate) client_env: Arc<ClientEnv>,
}

/// Where the updates of each running job go. It is `None` once the connection has ended.
type Recipients = Mutex<Option<HashMap<JobId, UnboundedSender<Update>>>>;

/// An open connection, on which several jobs can run at once.
pub(crate) struct Link {
    /// The host's process id.
    pub(super) pid: u32,
    requests: UnboundedSender<Request>,
    recipients: Arc<Recipients>,
    next_job_id: AtomicU64,
    /// The task that writes requests to the socket and reads events from it.
    _traffic: AbortOnDropHandle<()>,
}

/// The connection ended before the job's report came.
pub(crate) struct Disconnected {
    /// Whether the host had sent [`Update::Starting`], after which the job must not be sent again.
    pub(super) may_have_changed_something: bool,
}

impl Link {
    pub(crate) async fn open(record: &Record, identity: &Identity) -> io::Result<Self> {
        let greeting = Greeting::Client(ClientSettings {
            tools: identity.tools.names().join(","),
            policy: identity.policy,
            variables: identity.client_env.variables(),
            has_named_root: identity.machine.was_named(&record.root),
        });
        let (IgnoredAny, reader, writer) = greet(record, &greeting).await?;

        let (requests, queued_requests) = unbounded_channel();
        let recipients = Arc::new(Mutex::new(Some(HashMap::new())));
        let traffic = tokio::spawn(carry_traffic(reader, writer, queued_requests, recipients.clone()));
        Ok(Self {
            pid: record.pid,
            requests,
            recipients,
            next_job_id: AtomicU64::new(0),
            _traffic: AbortOnDropHandle::new(traffic),
        })
    }

    /// Runs `job` in the host. Dropping the future cancels the job.
    pub(crate) async fn run(&self, job: &Job, progress: &Progress) -> Result<Report, Disconnected> {
        let id = self.next_job_id.fetch_add(1, Ordering::Relaxed);
        let (recipient, mut updates) = unbounded_channel();
        match self.recipients.lock().as_mut() {
            Some(recipients) => recipients.insert(id, recipient),
            None => return Err(Disconnected { may_have_changed_something: false }),
        };
        let mut running = RunningJob { link: self, id, is_done: false };
        // Sending fails only if the connection has ended. Then `updates` ends too, and the loop below reports that.
        let _ = self.requests.send(Request::Run(id, job.clone()));

        let mut may_have_changed_something = false;
        while let Some(update) = updates.recv().await {
            match update {
                Update::Starting => may_have_changed_something = true,
                Update::Progress(message) => progress(message),
                Update::Done(report) => {
                    running.is_done = true;
                    return Ok(*report);
                }
            }
        }
        Err(Disconnected { may_have_changed_something })
    }

    pub(super) fn is_open(&self) -> bool {
        self.recipients.lock().is_some()
    }

    /// Gives up on the host, and fails every job that is under way.
    pub(super) fn abandon(&self) {
        *self.recipients.lock() = None;
    }
}

/// Sends requests and hands out events until the host hangs up.
async fn carry_traffic(
    mut reader: Reader,
    mut writer: Writer,
    mut requests: UnboundedReceiver<Request>,
    recipients: Arc<Recipients>,
) {
    let sending = async {
        while let Some(request) = requests.recv().await {
            if writer.send(&request).await.is_err() {
                break;
            }
        }
        // What the host said before it ended is still to be read, so this never finishes, and only `receiving` does.
        std::future::pending().await
    };
    let receiving = async {
        while let Ok(Event { job, update }) = reader.receive().await {
            // A cancelled job has no recipient, or one that no longer listens.
            if let Some(recipients) = recipients.lock().as_ref()
                && let Some(recipient) = recipients.get(&job)
            {
                let _ = recipient.send(update);
            }
        }
    };
    tokio::select! {
        () = sending => {}
        () = receiving => {}
    }
    *recipients.lock() = None;
}

/// Cancels a job in the host if it is dropped before the job is done.
struct RunningJob<'a> {
    link: &'a Link,
    id: JobId,
    is_done: bool,
}

impl Drop for RunningJob<'_> {
    fn drop(&mut self) {
        if let Some(recipients) = self.link.recipients.lock().as_mut() {
            recipients.remove(&self.id);
        }
        if !self.is_done {
            // This fails only if the connection has ended, and then the host cancels its jobs anyway.
            let _ = self.link.requests.send(Request::Cancel(self.id));
        }
    }
}

/// Asks a host, of any build, what it is doing.
pub(crate) async fn status(record: &Record) -> io::Result<HostStatus> {
    let (status, _reader, _writer) = greet(record, &Greeting::Status).await?;
    Ok(status)
}

/// Stops a host, and returns when it and its servers have ended. `folder` holds the hosts' records.
pub(crate) async fn stop(record: &Record, folder: &Path) -> io::Result<()> {
    let (IgnoredAny, _reader, _writer) = greet(record, &Greeting::Stop).await?;
    let ended = async {
        while record.is_alive(folder) {
            // A client may have started the next host by now, and that one then holds the lock.
            let is_replaced = Record::read(folder, &record.key).is_some_and(|current| current != *record);
            if is_replaced {
                break;
            }
            tokio::time::sleep(STOP_POLL_INTERVAL).await;
        }
    };
    timeout(HOST_TIMEOUT, ended).await.map_err(|_| io::Error::other("it has not ended"))
}

/// Connects to a host. Returns its answer to `greeting`, and the two halves of the connection.
async fn greet<T: DeserializeOwned>(record: &Record, greeting: &Greeting) -> io::Result<(T, Reader, Writer)> {
    let exchange = async {
        let (mut reader, mut writer) = wire::split(socket::connect(&record.address).await?);
        writer.send(greeting).await?;
        let answer = reader.receive().await?;
        Ok((answer, reader, writer))
    };
    timeout(HOST_TIMEOUT, exchange).await.map_err(|_| io::Error::other("it does not answer"))?
}
