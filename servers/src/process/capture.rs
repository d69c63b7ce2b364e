//! Runs a command whose output is to be shown, keeping both ends of each stream.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::time::timeout;

use super::tree::{DRAIN_TIME, ProcessTree};
use crate::environment::Environment;

const READ_BUFFER_BYTES: usize = 64 << 10;
const MAX_SPARED: usize = 32;

/// The process trees that [`capture_sparing_servers`] has left alive, newest first. We cannot tell which of them has a
/// server in it, so the newest [`MAX_SPARED`] are all kept. Dropping one kills it.
static SPARED: Mutex<VecDeque<ProcessTree>> = Mutex::new(VecDeque::new());

/// The result of [`capture`].
pub struct Captured {
    pub ending: Ending,
    pub stdout: Output,
    pub stderr: Output,
}

/// How a command ended.
pub enum Ending {
    /// It exited with this code.
    Exited(i32),
    /// A signal ended it.
    Killed,
    TimedOut,
}

/// The start and the end of what a command wrote to one stream.
#[derive(Default)]
pub struct Output {
    first: Vec<u8>,
    last: VecDeque<u8>,
    /// The number of bytes that were written in all. `first` and `last` overlap if that is small.
    length: usize,
}

/// What happens to the processes that a command leaves behind when it exits by itself.
#[derive(Clone, Copy, PartialEq)]
enum Descendants {
    Kill,
    Spare,
}

/// The command with which the system's shell runs `text` in `folder`.
pub fn shell(environment: &Environment, text: &str, folder: &Path) -> Command {
    let program =
        if cfg!(windows) { environment.folder("COMSPEC").unwrap_or("cmd.exe".into()) } else { "/bin/sh".into() };
    let mut command = environment.command(&program, folder, &BTreeMap::new());
    // `/d` skips the registry's AutoRun commands. With `/s`, `/c` takes off the outer quotes and keeps the rest.
    #[cfg(windows)]
    command.args(["/d", "/s", "/c"]).raw_arg(format!("\"{text}\""));
    #[cfg(not(windows))]
    command.args(["-c", "--", text]);
    command
}

/// Runs `command`, and keeps up to `kept_bytes` from each end of each stream. All that it started is killed when it
/// ends.
pub async fn capture(command: Command, limit: Duration, kept_bytes: usize) -> io::Result<Captured> {
    run(command, limit, kept_bytes, Descendants::Kill).await
}

/// As [`capture`], but if the command exits by itself, the processes that it leaves behind live until we end. That is
/// for a build, whose compiler server makes the next build faster.
pub async fn capture_sparing_servers(command: Command, limit: Duration, kept_bytes: usize) -> io::Result<Captured> {
    run(command, limit, kept_bytes, Descendants::Spare).await
}

async fn run(command: Command, limit: Duration, kept_bytes: usize, descendants: Descendants) -> io::Result<Captured> {
    let (mut tree, pipes) = ProcessTree::spawn(command)?;
    drop(pipes.stdin);
    let mut stdout = Output::default();
    let mut stderr = Output::default();

    let waited = {
        let reading =
            futures::future::join(stdout.follow(pipes.stdout, kept_bytes), stderr.follow(pipes.stderr, kept_bytes));
        // `maybe_done` makes it safe to await this again below, even if it has finished by then.
        let mut reading = std::pin::pin!(futures::future::maybe_done(reading));

        // The streams have to be read while we wait, or the command would block on a full pipe. But a command can close
        // them and go on, so this future never completes and only the exit ends the `select!`.
        let keep_reading = async {
            reading.as_mut().await;
            std::future::pending().await
        };
        let waited = tokio::select! {
            waited = timeout(limit, tree.wait()) => waited,
            never = keep_reading => never,
        };

        let has_exited = matches!(waited, Ok(Ok(_)));
        if has_exited && descendants == Descendants::Spare {
            spare(tree);
        } else {
            tree.kill().await;
        }
        let _ = timeout(DRAIN_TIME, reading).await;
        waited
    };

    let ending = match waited {
        Ok(status) => Ending::of(status?),
        Err(_) => Ending::TimedOut,
    };
    Ok(Captured { ending, stdout, stderr })
}

fn spare(tree: ProcessTree) {
    let mut spared = SPARED.lock();
    spared.truncate(MAX_SPARED - 1);
    spared.push_front(tree);
}

impl Ending {
    fn of(status: ExitStatus) -> Self {
        match status.code() {
            Some(code) => Self::Exited(code),
            None => Self::Killed,
        }
    }
}

impl Output {
    /// The number of bytes that were written, whether or not they were kept.
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The whole output if that is at most `bytes`, and otherwise its start and its end. `bytes` must be no more than
    /// was kept.
    pub fn ends(&self, bytes: usize) -> String {
        if self.length <= bytes {
            return String::from_utf8_lossy(&self.first).into_owned();
        }

        // The end gets the larger share, since failures and summaries come last.
        let head_bytes = bytes / 4;
        let head = &self.first[..head_bytes.min(self.first.len())];
        let tail = self.last_bytes(bytes - head_bytes);
        format!(
            "{}\n… {} bytes left out; max_answer_chars shows more …\n{}",
            String::from_utf8_lossy(head),
            self.length - head.len() - tail.len(),
            String::from_utf8_lossy(&tail)
        )
    }

    /// Returns the output as `rewrite` makes it. If it was longer than what is kept from its start, the end is dropped, since
    /// `rewrite` needs all that comes before: in a diff, only a file's heading shows that the lines below it hold secrets.
    pub fn rewritten(&self, rewrite: impl FnOnce(&str) -> String) -> Self {
        let first = rewrite(&String::from_utf8_lossy(&self.first)).into_bytes();
        let lost = self.length - self.first.len();
        let last = if lost == 0 { first.clone().into() } else { VecDeque::new() };
        Self { length: first.len() + lost, first, last }
    }

    /// The last whole lines that fit in `bytes`.
    pub fn last(&self, bytes: usize) -> String {
        let tail = self.last_bytes(bytes);
        let text = String::from_utf8_lossy(&tail);
        let is_cut = tail.len() < self.length;
        // If the last line alone is too long, its end is better than nothing.
        if is_cut
            && let Some((_, whole_lines)) = text.split_once('\n')
            && !whole_lines.trim().is_empty()
        {
            return whole_lines.to_owned();
        }
        text.into_owned()
    }

    fn last_bytes(&self, count: usize) -> Vec<u8> {
        let skipped = self.last.len().saturating_sub(count);
        self.last.iter().skip(skipped).copied().collect()
    }

    /// Reads `stream` to its end, and keeps `kept_bytes` from each end of it.
    async fn follow(&mut self, mut stream: impl AsyncRead + Unpin, kept_bytes: usize) {
        let mut buffer = vec![0; READ_BUFFER_BYTES];
        while let Ok(read @ 1..) = stream.read(&mut buffer).await {
            self.length += read;

            let room = kept_bytes - self.first.len();
            self.first.extend(&buffer[..read.min(room)]);

            self.last.extend(&buffer[..read]);
            let excess = self.last.len().saturating_sub(kept_bytes);
            self.last.drain(..excess);
        }
    }
}
