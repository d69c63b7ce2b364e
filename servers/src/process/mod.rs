//! Runs child processes that never outlive us.
//!
//! There are three ways to run a command to its end. [`run`] keeps its last lines, for an error message. [`capture()`]
//! keeps both ends of its output, to be shown. [`exchange()`] keeps all of it, to be parsed. A [`LineServer`] stays, and
//! answers one question after another.

mod capture;
mod exchange;
mod line_server;
mod memory;
mod tail;
mod tree;

pub use capture::{Captured, Ending, Output, capture, capture_sparing_servers, shell};
pub use exchange::{Reply, exchange};
pub use line_server::LineServer;
pub use memory::{own_resident_bytes, resident_bytes};
pub(crate) use tail::Tail;
pub use tokio::process::Command;
pub(crate) use tree::{DRAIN_TIME, Pipes, ProcessTree};

use std::io;
use std::time::Duration;

use tokio::time::timeout;

/// The result of [`run`].
#[derive(Debug)]
pub struct Finished {
    pub succeeded: bool,
    /// The last lines of both streams.
    pub output: String,
}

/// Runs `command` to its end. If `limit` passes or the future is dropped, it is killed with all that it started.
pub async fn run(command: Command, limit: Duration) -> io::Result<Finished> {
    let (mut tree, pipes) = ProcessTree::spawn(command)?;
    drop(pipes.stdin);
    let tail = Tail::default();
    let reading = futures::future::join(tail.follow(pipes.stdout), tail.follow(pipes.stderr));

    let Ok(status) = timeout(limit, tree.wait()).await else {
        return Err(timed_out(limit));
    };
    let succeeded = status?.success();

    // The command has exited, but a process that it has left behind would keep the pipes open.
    tree.kill().await;
    let _ = timeout(DRAIN_TIME, reading).await;
    Ok(Finished { succeeded, output: tail.lines().join("\n") })
}

/// The error for a command that was killed after `limit`.
pub(crate) fn timed_out(limit: Duration) -> io::Error {
    io::Error::new(io::ErrorKind::TimedOut, format!("it ran for over {} s", limit.as_secs()))
}
