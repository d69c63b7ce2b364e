//! What a host and its clients say to each other: one JSON value a line.

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use symbridge_base::policy::Policy;
use symbridge_base::settings::Variables;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, ReadHalf, WriteHalf};

use super::socket::Stream;
use crate::job::{Job, Report};

/// The first line of a connection. The host answers `Status` with a [`HostStatus`], and the others with `null`.
///
/// `Status` and `Stop` also go to hosts of other builds, so they must not change.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Greeting {
    Status,
    Stop,
    /// Requests and events follow.
    Client(ClientSettings),
}

/// What a host needs in order to run a client's jobs as the client's own process would.
#[derive(Serialize, Deserialize)]
pub(crate) struct ClientSettings {
    /// In the form that `--tools` takes.
    pub(crate) tools: String,
    pub(crate) policy: Policy,
    pub(crate) variables: Variables,
    /// Whether the user has named the project on the client's command line, which makes its settings trusted.
    pub(crate) has_named_root: bool,
}

/// A host's answer to [`Greeting::Status`]. Other builds read it too, so fields may only be added.
#[derive(Serialize, Deserialize)]
pub(crate) struct HostStatus {
    pub(crate) clients: usize,
    pub(crate) uptime_seconds: u64,
    pub(crate) servers: Vec<ServerStatus>,
}

/// A language server that a host has started.
#[derive(Serialize, Deserialize)]
pub(crate) struct ServerStatus {
    pub(crate) language: String,
    pub(crate) server: String,
    pub(crate) state: String,
    pub(crate) pid: Option<u32>,
    pub(crate) memory_bytes: Option<u64>,
}

/// Tells apart the jobs of one connection.
pub(crate) type JobId = u64;

/// From a client to its host.
#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    Run(JobId, Job),
    Cancel(JobId),
}

/// From a host to a client.
#[derive(Serialize, Deserialize)]
pub(crate) struct Event {
    pub(crate) job: JobId,
    pub(crate) update: Update,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Update {
    /// Sent before a job that changes something begins. Until then, the job can safely be sent again.
    Starting,
    Progress(String),
    Done(Box<Report>),
}

pub(crate) struct Reader(BufReader<ReadHalf<Stream>>);
pub(crate) struct Writer(WriteHalf<Stream>);

pub(crate) fn split(stream: Stream) -> (Reader, Writer) {
    let (reader, writer) = tokio::io::split(stream);
    (Reader(BufReader::new(reader)), Writer(writer))
}

impl Reader {
    /// Reads one message. It fails once the other side has hung up, since the empty line that is read then is no JSON.
    pub(crate) async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line).await?;
        Ok(serde_json::from_slice(&line)?)
    }
}

impl Writer {
    pub(crate) async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.0.write_all(&line).await
    }
}
