//! The contract tests prove something only if the scripted servers die where the real ones do.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use super::csharp::{CSHARP_LS, ROSLYN, Server, shop};
use super::*;

const FLAGS: &[&str] = &["--stdio", "--logLevel", "Information", "--extensionLogDirectory", "logs"];

fn violations(server: Server, flags: &[&str], messages: &[Value]) -> String {
    let (sandbox, script) = shop(server);
    let mut command = sandbox.other_command(&script.program);
    let mut server =
        command.args(flags).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let frame = |message: &Value| format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len());
    // It may have died of its flags already.
    let _ = server.stdin.take().unwrap().write_all(messages.iter().map(frame).collect::<String>().as_bytes());
    server.wait().unwrap();
    processes::signal(script.processes()[1], "KILL");
    script.violations().join("\n")
}

fn sync(method: &str, changes: Value) -> Value {
    let document = json!({ "uri": "file:///A.cs", "text": "class A {}" });
    json!({ "method": format!("textDocument/{method}"), "params": { "textDocument": document, "contentChanges": changes } })
}

#[test]
fn wrong_flags_are_fatal() {
    assert_holds(&violations(ROSLYN, &["--stdio", "--verbose"], &[]), "--verbose");
    assert_holds(&violations((ROSLYN.0, 5), &["--stdio", "--clientProcessId", "1"], &[]), "--clientProcessId");
    assert_holds(&violations((ROSLYN.0, 0), &["--stdio"], &[]), "--logLevel");
    assert_holds(&violations(CSHARP_LS, &["--stdio"], &[]), "--stdio");
    assert_eq!(violations(ROSLYN, &["--stdio"], &[]), "");
}

#[test]
fn wrong_document_sync_is_fatal() {
    let (open, close) = (sync("didOpen", json!([])), sync("didClose", json!([])));
    let whole = sync("didChange", json!([{ "text": "" }]));
    let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 1, "character": 0 } });
    let past_the_end = sync("didChange", json!([{ "text": "", "range": range }]));
    let check = |build, messages: &[&Value]| {
        violations((ROSLYN.0, build), FLAGS, &messages.iter().copied().cloned().collect::<Vec<_>>())
    };
    assert_holds(&check(12, &[&open, &open]), "already open");
    assert_holds(&check(12, &[&close]), "not open");
    assert_holds(&check(12, &[&whole]), "not open");
    assert_holds(&check(12, &[&open, &past_the_end]), "must be less than the number of lines");
    assert_holds(&check(9, &[&open, &whole]), "NullReferenceException");
    assert_eq!(check(12, &[&open, &whole, &close, &open]), "");
}

#[test]
fn a_bad_answer_about_the_configuration_is_fatal() {
    let capabilities = json!({ "workspace": { "configuration": true } });
    let initialize = json!({ "id": 0, "method": "initialize", "params": { "capabilities": capabilities } });
    for answer in [json!({ "id": 1, "result": null }), json!({ "id": 1, "error": { "code": -32601 } })] {
        let messages = [initialize.clone(), json!({ "method": "initialized" }), answer];
        assert_holds(&violations(ROSLYN, FLAGS, &messages), "configuration");
    }
}
