//! The least LSP client that gets pyright's references: what a request costs without symbridge.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::questions::Question;

pub(super) struct BareClient {
    server: Child,
    output: BufReader<ChildStdout>,
    root: String,
    last_id: u64,
}

impl BareClient {
    /// Returns once pyright has listed the project's files.
    pub(super) fn start(pyright: &Path, root: &Path) -> Result<Self> {
        let mut server = Command::new(pyright).arg("--stdio").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(server.stdout.take().context("no pipe from pyright")?);
        let root = root.canonicalize()?.display().to_string();
        let folders = json!([{ "uri": format!("file://{root}"), "name": "project" }]);
        let mut client = Self { server, output, root, last_id: 0 };
        let capabilities = json!({ "window": { "workDoneProgress": true }, "workspace": { "configuration": true } });
        client.request(
            "initialize",
            json!({ "processId": null, "workspaceFolders": folders, "capabilities": capabilities }),
        )?;
        client.send(&json!({ "method": "initialized", "params": {} }))?;
        while !client.receive()?["params"]["message"]
            .as_str()
            .is_some_and(|it| it.contains(" source file") && it.starts_with("Found"))
        {}
        Ok(client)
    }

    /// Opens the question's file, and returns the parameters that ask about its class.
    pub(super) fn open(&mut self, question: &Question) -> Result<Value> {
        let path = format!("{}/{}", self.root, question.path);
        let (text, uri) = (std::fs::read_to_string(&path)?, format!("file://{path}"));
        let line = text.lines().nth(question.line as usize - 1).context("the line is gone")?;
        let character = line.find(&format!("class {}", question.name)).context("the class is gone")? + "class ".len();
        let item = json!({ "uri": uri, "languageId": "python", "version": 1, "text": text });
        self.send(&json!({ "method": "textDocument/didOpen", "params": { "textDocument": item } }))?;
        let position = json!({ "line": question.line - 1, "character": character });
        Ok(json!({ "textDocument": { "uri": uri }, "position": position, "context": { "includeDeclaration": false } }))
    }

    pub(super) fn references_seconds(&mut self, params: &Value) -> Result<f64> {
        let started = Instant::now();
        self.request("textDocument/references", params.clone())?;
        Ok(started.elapsed().as_secs_f64())
    }

    pub(super) fn process_id(&self) -> u32 {
        self.server.id()
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(&json!({ "id": self.last_id, "method": method, "params": params }))?;
        loop {
            let mut message = self.receive()?;
            if message["id"] == self.last_id && message["method"].is_null() {
                return message.get_mut("result").map(Value::take).with_context(|| format!("{method} failed"));
            }
        }
    }

    /// The next message; one that is a request has been answered.
    fn receive(&mut self) -> Result<Value> {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            anyhow::ensure!(self.output.read_line(&mut header)? > 0, "pyright exited");
        }
        let mut body = vec![0; header.split_whitespace().nth(1).context("no length")?.parse()?];
        self.output.read_exact(&mut body)?;
        let message: Value = serde_json::from_slice(&body)?;
        if message["method"].is_string() && !message["id"].is_null() {
            let nulls = message["params"]["items"].as_array().map(|items| vec![Value::Null; items.len()]);
            self.send(&json!({ "id": message["id"], "result": nulls }))?;
        }
        Ok(message)
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        let mut message = message.clone();
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let input = self.server.stdin.as_mut().context("no pipe to pyright")?;
        Ok(input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?)
    }
}

impl Drop for BareClient {
    fn drop(&mut self) {
        // It may have exited already.
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
