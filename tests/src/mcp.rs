//! An MCP client that shows the wire as it is.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use crate::{PATIENCE, eventually};

pub struct Mcp {
    child: Child,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
    sent: u64,
    /// Notifications, and responses that have not been asked for yet.
    pub unclaimed: Vec<Value>,
}

#[derive(Debug)]
pub struct Answer {
    pub text: String,
    pub is_error: bool,
}

impl Mcp {
    /// Starts the server and says nothing.
    pub fn spawn(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = channel();
        let (output, errors) =
            (BufReader::new(child.stdout.take().unwrap()), BufReader::new(child.stderr.take().unwrap()));
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        // Printed this way, it is shown only with a test that fails.
        std::thread::spawn(move || errors.lines().map_while(Result::ok).for_each(|line| eprintln!("{line}")));
        Self { input: child.stdin.take(), child, lines, sent: 0, unclaimed: Vec::new() }
    }

    pub fn connect(command: Command) -> Self {
        let mut mcp = Self::spawn(command);
        mcp.initialize("2025-11-25");
        mcp
    }

    pub fn initialize(&mut self, revision: &str) -> Value {
        self.initialize_with(revision, json!({}))
    }

    pub fn initialize_with(&mut self, revision: &str, capabilities: Value) -> Value {
        let client = json!({ "name": "test", "version": "0" });
        let response = self.request(
            "initialize",
            json!({ "protocolVersion": revision, "capabilities": capabilities, "clientInfo": client }),
        );
        self.notify("notifications/initialized", json!({}));
        response["result"].clone()
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn send_line(&mut self, line: &str) {
        writeln!(self.input.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_line(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Sends a request, and returns its id without waiting.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.sent += 1;
        self.send_line(&json!({ "jsonrpc": "2.0", "id": self.sent, "method": method, "params": params }).to_string());
        self.sent
    }

    pub fn response(&mut self, id: u64) -> Value {
        self.await_message(|message| message["id"] == id && message["method"].is_null())
    }

    /// One that the server makes of us.
    pub fn await_request(&mut self, method: &str) -> Value {
        self.await_message(|message| message["method"] == method)
    }

    fn await_message(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.unclaimed.iter().position(&is_wanted) {
                return self.unclaimed.remove(at);
            }
            let line = self.lines.recv_timeout(PATIENCE).expect("a response");
            self.unclaimed.push(serde_json::from_str(&line).expect("nothing but JSON on standard output"));
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.response(id)
    }

    pub fn start_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn answer(&mut self, id: u64) -> Answer {
        let response = self.response(id);
        let [block] = response["result"]["content"].as_array().map_or(&[][..], Vec::as_slice) else {
            panic!("not one content block: {response}");
        };
        Answer { text: block["text"].as_str().unwrap().to_owned(), is_error: response["result"]["isError"] == true }
    }

    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Answer {
        let id = self.start_call(tool, arguments);
        self.answer(id)
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        let answer = self.try_call(tool, arguments);
        assert!(!answer.is_error, "{}", answer.text);
        answer.text
    }

    /// The text of a call that must fail.
    #[track_caller]
    pub fn error(&mut self, tool: &str, arguments: Value) -> String {
        let answer = self.try_call(tool, arguments);
        assert!(answer.is_error, "{}", answer.text);
        answer.text
    }

    pub fn status(&mut self) -> String {
        self.call("get_language_server_status", json!({}))
    }

    /// The process of the one language server that the status names.
    pub fn server_process(&mut self) -> Option<u32> {
        self.status().split_once("pid ")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }

    pub fn hang_up(&mut self) {
        self.input = None;
    }

    pub fn exit_status(&mut self) -> ExitStatus {
        eventually("symbridge exited", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        // It may have exited already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
