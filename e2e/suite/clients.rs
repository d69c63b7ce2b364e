//! MCP Inspector, the official conformance suite, and the hook, as their users run them.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use symbridge_tests::http::HttpServer;
use symbridge_tests::{Sandbox, assert_holds, assert_lacks};

use crate::servers::{on_csharp_servers, served_by};
use crate::support::{PROGRAM, fixture, folder};

const TOKEN: &str = "sesame";

/// The others test capabilities that we do not declare, or call tools and prompts that only a test server has.
const SCENARIOS: [(&str, &str); 2] = [
    (
        "2025-11-25",
        "server-initialize server-session-lifecycle ping tools-list tools-call-error prompts-list \
         server-sse-multiple-streams dns-rebinding-protection",
    ),
    (
        "2026-07-28",
        "server-stateless tools-list tools-call-error prompts-list server-sse-multiple-streams dns-rebinding-protection \
         caching http-header-validation input-required-result-unsupported-methods",
    ),
];
/// Single checks of that kind, in scenarios that otherwise apply.
const NOT_DECLARED: [&str; 4] = [
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
];

/// The Python fixture, with both programs and the Node that they need first on `PATH`.
fn with_mcp_tools() -> Sandbox {
    let tools = PathBuf::from(std::env::var_os("E2E_MCP_TOOLS").expect("MCP Inspector is not installed"));
    let (own, path) = (["conda/bin", "node_modules/.bin"].map(|it| tools.join(it)), std::env::var_os("PATH").unwrap());
    let path = std::env::join_paths(own.into_iter().chain(std::env::split_paths(&path))).unwrap();
    let sandbox = fixture("python").with_hosts().with_env("PATH", path).with_env("SYMBRIDGE_HTTP_TOKEN", TOKEN);
    let home = sandbox.outside();
    sandbox.with_env("HOME", home)
}

#[track_caller]
fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[cfg_attr(lacks = "mcp-tools", ignore = "needs mcp-tools")]
fn inspector_lists_calls_and_prompts_on_both_transports_and_generations() {
    let sandbox = with_mcp_tools();
    let http = HttpServer::start(sandbox.command(&["serve", "--project", "."]));
    let env = json!({ "SYMBRIDGE_HOME": sandbox.home() });
    let stdio =
        json!({ "command": PROGRAM, "args": ["serve", "--project", sandbox.root, "--tools", "all"], "env": env });
    let over_http =
        json!({ "type": "http", "url": http.url(), "headers": { "Authorization": format!("Bearer {TOKEN}") } });
    sandbox.write("../inspector.json", json!({ "mcpServers": { "stdio": stdio, "http": over_http } }).to_string());
    for (server, era) in [("stdio", "legacy"), ("stdio", "modern"), ("http", "legacy"), ("http", "modern")] {
        for (request, expected) in [
            ("tools/list --strict", "replace_symbol_body"),
            ("tools/call --tool-name find_symbol --tool-arg name_path_pattern=total depth=1", "1 match for total"),
            ("prompts/get --prompt-name trace --prompt-args symbol=total", "Trace `total`"),
        ] {
            let arguments =
                format!("--cli --config ../inspector.json --server {server} --protocol-era {era} --method {request}");
            assert_holds(&output_of(sandbox.other_command("mcp-inspector").args(arguments.split(' '))), expected);
        }
    }
}

#[test]
#[cfg_attr(lacks = "mcp-tools", ignore = "needs mcp-tools")]
fn the_conformance_suite_passes_for_what_is_declared() {
    let sandbox = with_mcp_tools();
    let http = HttpServer::start(sandbox.command(&["serve", "--project", "."]));
    for (revision, scenarios) in SCENARIOS {
        let results = sandbox.outside().join(revision);
        let mut suite = sandbox.other_command("node");
        suite.arg(folder("client/with-token.mjs")).args([
            &http.url(),
            TOKEN,
            "conformance",
            "server",
            "--suite",
            "all",
        ]);
        let output = suite.args(["--spec-version", revision, "--output-dir"]).arg(&results).output().unwrap();
        let runs: Vec<PathBuf> = results.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        for scenario in scenarios.split_whitespace() {
            let run = runs.iter().find(|it| it.to_string_lossy().contains(&format!("/server-{scenario}-2")));
            let checks = std::fs::read(run.unwrap_or_else(|| panic!("{scenario}: {output:?}")).join("checks.json"));
            let mut checks: Vec<Value> = serde_json::from_slice(&checks.unwrap()).unwrap();
            assert!(checks.iter().any(|it| it["status"] == "SUCCESS"), "{scenario}");
            checks.retain(|it| it["status"] == "FAILURE" || it["status"] == "WARNING");
            checks.retain(|it| !NOT_DECLARED.iter().any(|id| it["id"] == *id));
            assert!(checks.is_empty(), "{revision} {scenario}: {checks:#?}");
        }
    }
}

/// `harmless` and `breaking` are edits to `file`. The second breaks only `elsewhere`.
fn check_guard(sandbox: Sandbox, file: &str, [harmless, breaking]: [(&str, &str); 2], elsewhere: &str) {
    let sandbox = sandbox.with_hosts();
    assert_holds(&sandbox.call("check_compilation", json!({})), "clean");
    assert_eq!(sandbox.edit_as_agent(file, harmless.0, harmless.1), None);
    let told = sandbox.edit_as_agent(file, breaking.0, breaking.1).unwrap();
    assert_holds(&told, &format!("\n{elsewhere}\n"));
    assert_lacks(&told, &format!("\n{file}\n"));
    assert_eq!(sandbox.edit_as_agent(file, harmless.1, harmless.0), None);
    assert_eq!(sandbox.edit_as_agent(file, breaking.1, breaking.0), None);
}

on_csharp_servers!(guard_reports_a_break_in_another_csharp_project);

fn guard_reports_a_break_in_another_csharp_project(server: &str) {
    let edits = [("namespace", "// Shifted\nnamespace"), ("Find(string name)", "Find(string name, int more)")];
    check_guard(served_by(server, "csharp"), "src/Core/OrderService.cs", edits, "src/Api/Program.cs");
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn guard_reports_a_break_in_another_python_file() {
    check_guard(
        fixture("python"),
        "shop/orders.py",
        [("class ", "# Shifted\nclass "), ("def find", "def seek")],
        "main.py",
    );
}
