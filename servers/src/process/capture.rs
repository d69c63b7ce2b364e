//! Runs a command whose output is the point, keeping both ends of each stream.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::path::Path;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::time::timeout;

use super::{DRAIN_TIME, ProcessTree};
use crate::Environment;

/// Which tree holds a server cannot be told, so the last ones are all kept.
const MAX_SPARED: usize = 32;
static SPARED: Mutex<VecDeque<ProcessTree>> = Mutex::new(VecDeque::new());

pub struct Captured {
    pub ending: Ending,
    pub stdout: Output,
    pub stderr: Output,
}

pub enum Ending {
    Exited(i32),
    Killed,
    TimedOut,
}

#[derive(Default)]
pub struct Output {
    first: Vec<u8>,
    last: VecDeque<u8>,
    length: usize,
}

/// The system's shell, told to run `text`.
pub fn shell(environment: &Environment, text: &str, folder: &Path) -> Command {
    let program =
        if cfg!(windows) { environment.folder("COMSPEC").unwrap_or("cmd.exe".into()) } else { "/bin/sh".into() };
    let mut command = environment.command(&program, folder, &BTreeMap::new());
    #[cfg(windows)]
    command.args(["/d", "/s", "/c"]).raw_arg(format!("\"{text}\""));
    #[cfg(not(windows))]
    command.args(["-c", "--", text]);
    command
}

/// Keeps up to `kept_bytes` from each end of each stream. All that it started is killed when it ends.
pub async fn capture(command: Command, limit: Duration, kept_bytes: usize) -> io::Result<Captured> {
    run(command, limit, kept_bytes, false).await
}

/// As [`capture`], but if the command exits by itself, a server that it has started lives until we end.
pub async fn capture_sparing_servers(command: Command, limit: Duration, kept_bytes: usize) -> io::Result<Captured> {
    run(command, limit, kept_bytes, true).await
}

async fn run(command: Command, limit: Duration, kept_bytes: usize, spares_servers: bool) -> io::Result<Captured> {
    let (mut tree, pipes) = ProcessTree::spawn(command)?;
    drop(pipes.stdin);
    let (mut stdout, mut stderr) = (Output::default(), Output::default());
    let status = {
        let reading =
            futures::future::join(stdout.follow(pipes.stdout, kept_bytes), stderr.follow(pipes.stderr, kept_bytes));
        let mut reading = std::pin::pin!(futures::future::maybe_done(reading));
        let status = tokio::select! {
            status = timeout(limit, tree.wait()) => status,
            never = async { (reading.as_mut().await, std::future::pending().await).1 } => never,
        };
        if spares_servers && matches!(status, Ok(Ok(_))) {
            let mut spared = SPARED.lock();
            spared.truncate(MAX_SPARED - 1);
            spared.push_front(tree);
        } else {
            tree.kill().await;
        }
        let _ = timeout(DRAIN_TIME, reading).await;
        status
    };
    let ending =
        status.ok().transpose()?.map_or(Ending::TimedOut, |it| it.code().map_or(Ending::Killed, Ending::Exited));
    Ok(Captured { ending, stdout, stderr })
}

impl Output {
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// All of it if that is at most `bytes`, which must be no more than was kept; else its start and its end.
    pub fn ends(&self, bytes: usize) -> String {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        if self.length <= bytes {
            return text(&self.first);
        }
        // Failures and summaries come last.
        let (head, tail) = (bytes / 4, bytes - bytes / 4);
        let last: Vec<u8> = self.last.iter().skip(self.last.len().saturating_sub(tail)).copied().collect();
        let first = &self.first[..head.min(self.first.len())];
        format!(
            "{}\n… {} bytes left out; max_answer_chars shows more …\n{}",
            text(first),
            self.length - bytes,
            text(&last)
        )
    }

    /// Its last whole lines within `bytes`.
    pub fn last(&self, bytes: usize) -> String {
        let last: Vec<u8> = self.last.iter().skip(self.last.len().saturating_sub(bytes)).copied().collect();
        let text = String::from_utf8_lossy(&last);
        text.split_once('\n').filter(|_| last.len() < self.length).map_or(&*text, |(_, rest)| rest).to_owned()
    }

    async fn follow(&mut self, mut stream: impl AsyncRead + Unpin, kept_bytes: usize) {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(read @ 1..) = stream.read(&mut buffer).await {
            self.length += read;
            self.first.extend(&buffer[..read.min(kept_bytes - self.first.len())]);
            self.last.extend(&buffer[..read]);
            self.last.drain(..self.last.len().saturating_sub(kept_bytes));
        }
    }
}
