//! Runs a command whose output is data, and so has to be whole.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::{DRAIN_TIME, ProcessTree, Tail};

pub struct Reply {
    pub succeeded: bool,
    pub stdout: Vec<u8>,
    /// Its last lines.
    pub stderr: String,
}

/// Fails with `FileTooLarge` past `most_bytes`. Dropping the future kills the command and all it started.
pub async fn exchange(command: Command, input: &[u8], most_bytes: usize) -> io::Result<Reply> {
    let (mut tree, pipes) = ProcessTree::spawn(command)?;
    let (tail, mut stdout, mut stdin) = (Tail::default(), Vec::new(), pipes.stdin);
    let writing = async move {
        // A command that stops reading says why by its status.
        let _ = stdin.write_all(input).await;
        Ok(())
    };
    let reading = async {
        match pipes.stdout.take(most_bytes as u64 + 1).read_to_end(&mut stdout).await? > most_bytes {
            true => Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it wrote over {} MB", most_bytes >> 20))),
            false => Ok(()),
        }
    };
    let complaints = tail.follow(pipes.stderr);
    tokio::try_join!(writing, reading)?;
    let succeeded = tree.wait().await?.success();
    tree.kill().await;
    let _ = tokio::time::timeout(DRAIN_TIME, complaints).await;
    Ok(Reply { succeeded, stdout, stderr: tail.last(usize::MAX).join("\n") })
}
