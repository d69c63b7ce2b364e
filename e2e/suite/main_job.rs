//! The main job, driven by the official MCP SDK: declarations with no server, references from a
//! real one, and the right answer again after that server is killed.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};
use symbridge_tests::{Sandbox, assert_holds, eventually, places, processes};

use crate::servers::served_by;
use crate::support::{PROGRAM, fixture, folder};

pub(crate) const USES_OF_FIND_BY_NAME: [&str; 4] =
    ["shared/Audit.cs:5", "src/Api/Program.cs:4", "src/Core/Checkout.cs:8", "tests/Core.Tests/OrderTests.cs:7"];

struct SdkClient {
    node: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl SdkClient {
    fn start(sandbox: &Sandbox, program: &str, revision: &str, flags: &[&str]) -> Self {
        let mut node = sandbox.other_command("node");
        node.arg(folder("client/sdk-client.mjs")).args([revision, program, "serve", "--project", "."]).args(flags);
        // A question that is asked again has to reach a server, or its restart would go untested.
        node.env("SYMBRIDGE_STORE_BINDINGS", "0");
        let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { lines: BufReader::new(node.stdout.take().unwrap()).lines(), node }
    }

    fn read(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().expect("the SDK client is alive").unwrap()).unwrap()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> String {
        writeln!(self.node.stdin.as_ref().unwrap(), "{}", json!({ "name": tool, "arguments": arguments })).unwrap();
        let result = self.read();
        assert!(result["isError"] != true && result.get("structuredContent").is_none(), "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

/// `revision` is `legacy` for the `initialize` handshake.
pub(crate) fn main_job(sandbox: &Sandbox, program: &str, revision: &str, name_path: &str, expected: &[&str]) {
    let mut client = SdkClient::start(sandbox, program, revision, &[]);
    let connection = client.read();
    assert_eq!(connection["revision"], if revision == "legacy" { "2025-11-25" } else { revision });
    assert!(connection["tools"].as_array().unwrap().contains(&json!("find_symbol")));
    let symbridge = connection["pid"].as_u64().unwrap() as u32;

    let found = client.call("find_symbol", json!({ "name_path_pattern": name_path }));
    assert_holds(&found, &format!("1 match for {name_path} (syntax)"));
    assert_eq!(processes::descendants(symbridge), [0; 0]);

    let mut servers = Vec::new();
    for is_last in [false, true] {
        let answer = client.call("find_referencing_symbols", json!({ "name_path": name_path }));
        assert!(answer.lines().next().unwrap().ends_with("(complete)"), "{answer}");
        assert_eq!(places(&answer).0, expected);
        let status = client.call("get_language_server_status", json!({}));
        assert_holds(&status, "Ready");
        servers.extend(processes::descendants(symbridge));
        if !is_last {
            let server = status.split_once("pid ").unwrap().1.split([',', '\n']).next().unwrap();
            processes::signal(server.parse().unwrap(), "KILL");
        } else {
            assert_holds(&status, "1 restart");
        }
    }
    drop(client.node.stdin.take());
    assert!(client.node.wait().unwrap().success());
    eventually("every server process ended", || !processes::any_alive(&servers));
}

#[test]
#[cfg_attr(any(lacks = "mcp-sdk", lacks = "dotnet"), ignore = "needs mcp-sdk and dotnet")]
fn csharp_on_the_built_in_server() {
    csharp("built-in");
}

#[test]
#[cfg_attr(any(lacks = "mcp-sdk", lacks = "OmniSharp"), ignore = "needs mcp-sdk and OmniSharp")]
fn csharp_on_omnisharp() {
    csharp("OmniSharp");
}

fn csharp(server: &str) {
    main_job(&served_by(server, "csharp"), PROGRAM, "legacy", "OrderService/Find(string)", &USES_OF_FIND_BY_NAME);
}

#[test]
#[cfg_attr(
    any(lacks = "mcp-sdk", lacks = "typescript-language-server"),
    ignore = "needs mcp-sdk and typescript-language-server"
)]
fn typescript() {
    main_job(
        &fixture("typescript"),
        PROGRAM,
        "2026-07-28",
        "OrderService/find",
        &["src/checkout.ts:5", "src/main.ts:3"],
    );
}

#[test]
#[cfg_attr(any(lacks = "mcp-sdk", lacks = "pyright"), ignore = "needs mcp-sdk and pyright")]
fn python() {
    for revision in ["legacy", "2026-07-28"] {
        main_job(&fixture("python"), PROGRAM, revision, "OrderService/find", &["main.py:3", "shop/checkout.py:7"]);
    }
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs mcp-sdk")]
fn the_sdk_asks_its_user_before_a_write_in_both_generations() {
    for revision in ["legacy", "2026-07-28"] {
        let sandbox = fixture("python");
        let mut client = SdkClient::start(&sandbox, PROGRAM, revision, &["--confirm-writes"]);
        client.read();
        for (answer, is_written) in [("The user has not agreed", false), ("wrote change", true)] {
            assert_holds(&client.call("replace_symbol_body", json!({ "name_path": "TEA", "body": "TEA = 1" })), answer);
            assert_eq!(sandbox.read("main.py").contains("TEA = 1"), is_written, "{revision}");
        }
        drop(client.node.stdin.take());
        assert!(client.node.wait().unwrap().success());
    }
}
