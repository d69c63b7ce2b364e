//! One connection to a host, from the client's side.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use symbridge_base::progress::Progress;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::records::Record;
use super::wire::{Event, Greeting, Reader, Request, Step, Welcome, Writer};
use super::{socket, wire};
use crate::client::Client;
use crate::tools::{Job, Report};

const PATIENCE: Duration = Duration::from_secs(5);

type ByJob = HashMap<u64, UnboundedSender<Step>>;

pub(crate) struct Link {
    pub(super) pid: u32,
    requests: UnboundedSender<Request>,
    /// `None` once the connection has ended.
    waiting: Arc<Mutex<Option<ByJob>>>,
    sent: AtomicU64,
    _traffic: AbortOnDropHandle<()>,
}

/// The connection ended before the job's report came.
pub(crate) struct Lost {
    pub(super) may_have_changed_something: bool,
}

impl Link {
    pub(crate) async fn open(record: &Record, client: &Client) -> io::Result<Self> {
        let has_named_root = client.app.machine.was_named(&record.root);
        let greeting = Greeting::Client {
            tools: client.tools.names().join(","),
            policy: client.policy,
            variables: client.client_env.variables(),
            has_named_root,
        };
        let (_, mut reader, mut writer) = greet(record, &greeting).await?;
        let (requests, mut queued) = unbounded_channel();
        let waiting = Arc::new(Mutex::new(Some(ByJob::new())));
        let recipients = waiting.clone();
        let traffic = async move {
            let sending = async {
                while let Some(request) = queued.recv().await
                    && writer.send(&request).await.is_ok()
                {}
                // What the host said before it ended is still to be read.
                std::future::pending().await
            };
            let receiving = async {
                while let Ok(Event(id, step)) = reader.receive().await {
                    // A cancelled job has no recipient.
                    recipients.lock().as_ref().and_then(|all| all.get(&id)?.send(step).ok());
                }
            };
            tokio::select! { () = sending => {}, () = receiving => {} }
            *recipients.lock() = None;
        };
        let _traffic = AbortOnDropHandle::new(tokio::spawn(traffic));
        Ok(Self { pid: record.pid, requests, waiting, sent: AtomicU64::new(0), _traffic })
    }

    pub(super) fn is_open(&self) -> bool {
        self.waiting.lock().is_some()
    }

    /// Fails every job that is under way.
    pub(super) fn abandon(&self) {
        *self.waiting.lock() = None;
    }

    /// Dropping the future cancels the job.
    pub(crate) async fn run(&self, job: &Job, progress: &Progress) -> Result<Report, Lost> {
        let (id, (sender, mut steps)) = (self.sent.fetch_add(1, Ordering::Relaxed), unbounded_channel());
        let mut lost = Lost { may_have_changed_something: false };
        if self.waiting.lock().as_mut().map(|all| all.insert(id, sender)).is_none() {
            return Err(lost);
        }
        let mut pending = Pending { link: self, id, is_done: false };
        // If the connection has ended, so will the steps.
        let _ = self.requests.send(Request::Run(id, job.clone()));
        while let Some(step) = steps.recv().await {
            match step {
                Step::Starting => lost.may_have_changed_something = true,
                Step::Progress(message) => progress(message),
                Step::Done(report) => {
                    pending.is_done = true;
                    return Ok(report);
                }
            }
        }
        Err(lost)
    }
}

struct Pending<'a> {
    link: &'a Link,
    id: u64,
    is_done: bool,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.link.waiting.lock().as_mut().map(|all| all.remove(&self.id));
        if !self.is_done {
            // A host whose connection ends cancels its jobs anyway.
            let _ = self.link.requests.send(Request::Cancel(self.id));
        }
    }
}

pub(crate) async fn status(record: &Record) -> io::Result<Welcome> {
    greet(record, &Greeting::Status).await.map(|(status, ..)| status)
}

/// Returns when the host and its servers have ended.
pub(crate) async fn stop(record: &Record, folder: &Path) -> io::Result<()> {
    let _connection = greet(record, &Greeting::Stop).await?;
    let ended = async {
        // A client may have started the next one by now.
        while record.is_alive(folder) && Record::read(folder, &record.key).is_none_or(|it| it == *record) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    timeout(PATIENCE, ended).await.map_err(|_| io::Error::other("it has not ended"))
}

async fn greet(record: &Record, greeting: &Greeting) -> io::Result<(Welcome, Reader, Writer)> {
    let exchange = async {
        let (mut reader, mut writer) = wire::split(socket::connect(&record.address).await?);
        writer.send(greeting).await?;
        Ok((reader.receive().await?, reader, writer))
    };
    timeout(PATIENCE, exchange).await.map_err(|_| io::Error::other("it does not answer"))?
}
