//! Child processes that never outlive us.

mod capture;
mod exchange;
mod tail;
mod tree;

pub use capture::{Captured, Ending, Output, capture, capture_sparing_servers, shell};
pub use exchange::{Reply, exchange};
pub(crate) use tail::Tail;
pub(crate) use tree::ProcessTree;
pub use tree::{own_resident_bytes, resident_bytes};

use std::io;
use std::time::Duration;

pub use tokio::process::Command;

/// How long to go on reading after an exit; a daemon that it left behind may hold the pipes open.
pub(crate) const DRAIN_TIME: Duration = Duration::from_millis(200);

#[derive(Debug)]
pub struct Finished {
    pub succeeded: bool,
    /// The last lines of both streams.
    pub output: String,
}

/// Runs `command` to its end. Dropping the future, or the timeout, kills it and all it started.
pub async fn run(command: Command, timeout: Duration) -> io::Result<Finished> {
    let (mut tree, pipes) = ProcessTree::spawn(command)?;
    drop(pipes.stdin);
    let tail = Tail::default();
    let reading = futures::future::join(tail.follow(pipes.stdout), tail.follow(pipes.stderr));
    let status = tokio::time::timeout(timeout, tree.wait()).await;
    let status = status
        .map_err(|_| io::Error::new(io::ErrorKind::TimedOut, format!("it ran for over {} s", timeout.as_secs())))??;
    tree.kill().await;
    let _ = tokio::time::timeout(DRAIN_TIME, reading).await;
    Ok(Finished { succeeded: status.success(), output: tail.last(usize::MAX).join("\n") })
}
