//! Keeps a program running that answers each line of its input with one line of output.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;
use tokio::sync::{mpsc, oneshot};

use super::tree::ProcessTree;

/// A line to send, and where its answer goes.
type Request = (String, oneshot::Sender<String>);

/// A running program. Dropping this, or a request that is under way, kills it.
pub struct LineServer {
    requests: mpsc::UnboundedSender<Request>,
}

impl LineServer {
    /// Starts `command`. It gets a thread of its own, since it outlives the runtime of whoever asks first.
    pub fn start(command: Command) -> io::Result<Self> {
        let (requests, receiver) = mpsc::unbounded_channel();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        std::thread::Builder::new().name("line server".into()).spawn(move || {
            if let Err(error) = runtime.block_on(serve(command, receiver)) {
                tracing::debug!("a line server has failed: {error}");
            }
        })?;
        Ok(Self { requests })
    }

    pub fn has_ended(&self) -> bool {
        self.requests.is_closed()
    }

    /// Sends `line`, and waits for the answer. It returns `None` if the program ends first, or could not be started.
    pub async fn ask(&self, line: String) -> Option<String> {
        let (sender, answer) = oneshot::channel();
        self.requests.send((line, sender)).ok()?;
        answer.await.ok()
    }
}

async fn serve(command: Command, mut requests: mpsc::UnboundedReceiver<Request>) -> io::Result<()> {
    let (mut tree, mut pipes) = ProcessTree::spawn(command)?;
    // Reading its complaints logs them, and keeps it from blocking on a full pipe.
    super::Tail::default().follow(pipes.stderr);
    let mut lines = BufReader::new(pipes.stdout).lines();

    loop {
        let request = tokio::select! {
            request = requests.recv() => request,
            _ = tree.wait() => None,
        };
        let Some((line, mut answer)) = request else { break };
        pipes.stdin.write_all(format!("{line}\n").as_bytes()).await?;
        pipes.stdin.flush().await?;

        let printed = tokio::select! {
            printed = lines.next_line() => printed?,
            () = answer.closed() => None,
        };
        let Some(printed) = printed else { break };
        let _ = answer.send(printed);
    }
    tree.kill().await;
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn it_answers_each_line_until_the_program_ends() {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", "read a; echo \"$a!\"; read b; echo \"$a $b\"; read c"]);
        let server = LineServer::start(command).unwrap();
        assert_eq!(server.ask("one".into()).await.as_deref(), Some("one!"));
        assert_eq!(server.ask("two".into()).await.as_deref(), Some("one two"));
        assert_eq!(server.ask("three".into()).await, None);

        let missing = LineServer::start(Command::new("/no/such/program")).unwrap();
        assert_eq!(missing.ask("one".into()).await, None);
    }
}
