//! Runs a command whose output is data, and so has to be whole.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout, Command};

use super::tail::Tail;
use super::tree::{DRAIN_TIME, ProcessTree};

/// The result of [`exchange`].
pub struct Reply {
    pub succeeded: bool,
    pub stdout: Vec<u8>,
    /// The last lines of the standard error stream.
    pub stderr: String,
}

/// Runs `command` on `input`. Fails with `FileTooLarge` if it writes more than `most_bytes`. Dropping the future kills
/// the command and all that it started.
pub async fn exchange(command: Command, input: &[u8], most_bytes: usize) -> io::Result<Reply> {
    let (mut tree, pipes) = ProcessTree::spawn(command)?;
    let stderr = Tail::default();
    let stderr_reader = stderr.follow(pipes.stderr);

    let finishing = async {
        let status = tree.wait().await;
        // A process that the command has left behind would keep the pipes open, and the reading would never end.
        tree.kill().await;
        status
    };
    let writing = async {
        write_input(pipes.stdin, input).await;
        Ok(())
    };
    // They all go on at once, since the command may fill its output pipe before it has read all its input.
    let (status, (), stdout) = tokio::try_join!(finishing, writing, read_output(pipes.stdout, most_bytes))?;
    let succeeded = status.success();

    let _ = tokio::time::timeout(DRAIN_TIME, stderr_reader).await;
    Ok(Reply { succeeded, stdout, stderr: stderr.lines().join("\n") })
}

/// Writes `input` and closes the pipe.
async fn write_input(mut stdin: ChildStdin, input: &[u8]) {
    // A command that stops reading says why by its status.
    let _ = stdin.write_all(input).await;
}

async fn read_output(stdout: ChildStdout, most_bytes: usize) -> io::Result<Vec<u8>> {
    let mut output = Vec::new();
    // One byte more than the limit shows whether the output goes beyond it.
    stdout.take(most_bytes as u64 + 1).read_to_end(&mut output).await?;
    if output.len() > most_bytes {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it wrote over {} MB", most_bytes >> 20)));
    }
    Ok(output)
}
