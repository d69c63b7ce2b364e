//! An MCP client over stdio, thin enough that timings are the server's.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::process;

const REPLY_LIMIT: Duration = Duration::from_secs(300);
const EXIT_LIMIT: Duration = Duration::from_secs(15);

pub(crate) struct Session {
    server: Child,
    lines: Receiver<String>,
    log: NamedTempFile,
    last_id: u64,
    spawned: Instant,
    /// Runs when the server has exited.
    pub(crate) clean_up: Option<Command>,
    /// From spawning to the reply to `initialize`.
    pub(crate) handshake_seconds: f64,
}

pub(crate) struct Answer {
    pub(crate) text: String,
    pub(crate) is_error: bool,
    pub(crate) seconds: f64,
    pub(crate) seconds_since_spawn: f64,
}

impl Session {
    pub(crate) fn start(command: &mut Command) -> Result<Self> {
        let log = NamedTempFile::new()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.reopen()?);
        let spawned = Instant::now();
        let mut server = command.spawn().with_context(|| format!("cannot run {command:?}"))?;
        let output = BufReader::new(server.stdout.take().context("no pipe from the server")?);
        let (sender, lines) = channel();
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));

        let mut session = Self { server, lines, log, last_id: 0, spawned, clean_up: None, handshake_seconds: 0.0 };
        let client = json!({"name": "symbridge-bench", "version": env!("CARGO_PKG_VERSION")});
        session.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        )?;
        session.handshake_seconds = spawned.elapsed().as_secs_f64();
        session.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(session)
    }

    pub(crate) fn process_id(&self) -> u32 {
        self.server.id()
    }

    pub(crate) fn call(&mut self, tool: &str, arguments: &Value) -> Result<Answer> {
        let started = Instant::now();
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        let (seconds, seconds_since_spawn) = (started.elapsed().as_secs_f64(), self.spawned.elapsed().as_secs_f64());
        let blocks = result["content"].as_array().into_iter().flatten();
        let text = blocks.filter_map(|block| block["text"].as_str()).collect();
        Ok(Answer { text, is_error: result["isError"] == true, seconds, seconds_since_spawn })
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}))?;
        loop {
            let line = self.lines.recv_timeout(REPLY_LIMIT).map_err(|error| self.failure(error))?;
            let mut message: Value = serde_json::from_str(&line).with_context(|| format!("not JSON: {line}"))?;
            if message["id"] == self.last_id && message["method"].is_null() {
                ensure!(message["error"].is_null(), "{method} failed: {}", message["error"]);
                return Ok(message["result"].take());
            }
        }
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        let input = self.server.stdin.as_mut().context("no pipe to the server")?;
        input.write_all(format!("{message}\n").as_bytes()).map_err(|error| self.failure(error))
    }

    fn failure(&self, error: impl std::fmt::Display) -> anyhow::Error {
        let log = std::fs::read_to_string(self.log.path()).unwrap_or_default();
        let last_lines = &log[log.floor_char_boundary(log.len().saturating_sub(500))..];
        anyhow!("the server does not answer ({error}); its log ends: {last_lines}")
    }
}

impl Drop for Session {
    /// Nothing may go on running into the next measurement.
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let closed = Instant::now();
        while let Ok(None) = self.server.try_wait() {
            if closed.elapsed() > EXIT_LIMIT {
                for descendant in process::descendants(self.server.id()) {
                    let _ = Command::new("kill").args(["-KILL", &descendant.to_string()]).output();
                }
                let _ = self.server.kill();
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        let _ = self.clean_up.as_mut().map(Command::output);
    }
}
