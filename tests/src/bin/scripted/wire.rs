//! Messages on standard input and output. It reads only when asked to, so a hang fills the pipe.

use std::collections::VecDeque;
use std::io::{BufRead, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use serde_json::{Value, json};
use symbridge_tests::script::Script;

const TICK: Duration = Duration::from_millis(20);
/// On Windows, servers that run on Node answer with another spelling than they were sent.
const DRIVE: &str = "file:///C:";
const ESCAPED_DRIVE: &str = "file:///c%3A";

pub(crate) struct Wire {
    pub(crate) script: Script,
    incoming: Receiver<Value>,
    /// What came while a reply was awaited.
    backlog: VecDeque<Value>,
    asked: u32,
}

impl Wire {
    pub(crate) fn new(script: Script) -> Self {
        let (sender, incoming) = sync_channel(0);
        std::thread::spawn(move || std::iter::from_fn(read_message).try_for_each(|message| sender.send(message)));
        Self { script, incoming, backlog: VecDeque::new(), asked: 0 }
    }

    /// `None` if nothing came for a moment.
    pub(crate) fn next(&mut self) -> Option<Value> {
        self.backlog.pop_front().or_else(|| self.receive())
    }

    /// Sends a request and does nothing else until it is answered. Returns the whole response.
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        self.asked += 1;
        let id = self.asked;
        send(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        loop {
            match self.receive() {
                Some(message) if message["id"] == id && message.get("method").is_none() => return message,
                other => self.backlog.extend(other),
            }
        }
    }

    /// Ends as the real server would on this input.
    pub(crate) fn die(&self, why: &str) -> ! {
        self.script.record_event("violation", why.into());
        eprintln!("{why}");
        std::process::exit(82)
    }

    fn receive(&mut self) -> Option<Value> {
        match self.incoming.recv_timeout(TICK) {
            Ok(message) => {
                self.script.record(&message);
                Some(message)
            }
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => std::process::exit(0),
        }
    }
}

pub(crate) fn notify(method: &str, params: Value) {
    send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
}

pub(crate) fn log(kind: u8, message: &str) {
    notify("window/logMessage", json!({ "type": kind, "message": message }));
}

pub(crate) fn send(message: &Value) {
    let body = message.to_string().replace(DRIVE, ESCAPED_DRIVE);
    write_frame(body.len(), &body);
}

pub(crate) fn write_frame(announced: usize, body: &str) {
    write_raw(format!("Content-Length: {announced}\r\n\r\n{body}").as_bytes());
}

pub(crate) fn write_raw(bytes: &[u8]) {
    let mut output = std::io::stdout().lock();
    if output.write_all(bytes).and_then(|()| output.flush()).is_err() {
        std::process::exit(1);
    }
}

fn read_message() -> Option<Value> {
    let (mut input, mut length) = (std::io::stdin().lock(), 0);
    loop {
        let mut line = String::new();
        input.read_line(&mut line).ok().filter(|&read| read > 0)?;
        match line.strip_prefix("Content-Length:") {
            Some(value) => length = value.trim().parse().unwrap(),
            None if line == "\r\n" => break,
            None => {}
        }
    }
    let mut body = vec![0; length];
    std::io::Read::read_exact(&mut input, &mut body).ok()?;
    Some(serde_json::from_str(&str::from_utf8(&body).unwrap().replace(ESCAPED_DRIVE, DRIVE)).unwrap())
}
