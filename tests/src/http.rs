//! `symbridge serve --http`, and a client for it that sends exactly the headers it is given.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

pub struct HttpServer {
    child: Child,
    /// Such as `127.0.0.1:4711`.
    pub address: String,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    /// Headers and body.
    pub text: String,
}

impl HttpServer {
    /// `command` must hold `serve`.
    pub fn start(mut command: Command) -> Self {
        let mut child = command.args(["--http", "0"]).stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address = lines.find_map(|line| Some(line.split_once("http://")?.1.split_once('/')?.0.to_owned()));
        std::thread::spawn(move || lines.for_each(|line| eprintln!("{line}")));
        Self { child, address: address.expect("the server's address") }
    }

    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// The `Host` is the server's own unless `headers` has one.
    pub fn send(&self, method: &str, headers: &[(&str, &str)], body: &Value) -> Response {
        let body = body.to_string();
        let host = Some(("Host", &*self.address)).filter(|_| headers.iter().all(|it| it.0 != "Host"));
        let usual = [
            ("Connection", "close"),
            ("Content-Type", "application/json"),
            ("Accept", "application/json, text/event-stream"),
        ];
        let all = usual.iter().chain(&host).chain(headers);
        let head: String = all.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let request = format!("{method} /mcp HTTP/1.1\r\n{head}Content-Length: {}\r\n\r\n{body}", body.len());
        let (mut stream, mut text) = (TcpStream::connect(&self.address).unwrap(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut text).unwrap();
        Response { status: text.split(' ').nth(1).unwrap().parse().unwrap(), text }
    }
}

impl Response {
    /// `name` is in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        // It may have exited already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
