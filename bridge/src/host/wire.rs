//! What a host and its clients say: one JSON value a line.

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use symbridge_base::policy::Policy;
use symbridge_base::settings::Variables;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, ReadHalf, WriteHalf};

use super::socket::Stream;
use crate::tools::{Job, Report};

/// The first line. `status` and `stop` also go to hosts of other builds, so they must not change.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Greeting {
    Status,
    Stop,
    Client { tools: String, policy: Policy, variables: Variables, has_named_root: bool },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Run(u64, Job),
    Cancel(u64),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Event(pub(super) u64, pub(super) Step);

#[derive(Serialize, Deserialize)]
pub(super) enum Step {
    /// Sent before a job that changes something begins. Without it, the job can safely be sent again.
    Starting,
    Progress(String),
    Done(Report),
}

/// The answer to a greeting.
pub(super) type Welcome = Value;

pub(super) struct Reader(BufReader<ReadHalf<Stream>>);
pub(super) struct Writer(WriteHalf<Stream>);

pub(super) fn split(stream: Stream) -> (Reader, Writer) {
    let (reader, writer) = tokio::io::split(stream);
    (Reader(BufReader::new(reader)), Writer(writer))
}

impl Reader {
    pub(super) async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line).await?;
        Ok(serde_json::from_slice(&line)?)
    }
}

impl Writer {
    pub(super) async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.0.write_all(&line).await
    }
}
