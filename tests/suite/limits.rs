//! Input past the stated limits is refused, by a process that may not use much memory.

use serde_json::json;
use symbridge_tests::{Mcp, Sandbox, assert_holds};

/// With at most 700 MB of data, the stacks of its threads included.
fn capped(sandbox: &Sandbox) -> Mcp {
    let mut command = sandbox.other_command("/bin/sh");
    command.args(["-c", "ulimit -d 700000 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_symbridge-under-test")]);
    command
        .args(["serve", "--project", ".", "--tools", "all"])
        .env("RAYON_NUM_THREADS", "2")
        .env("TOKIO_WORKER_THREADS", "2");
    Mcp::connect(command)
}

#[test]
fn files_that_are_huge_or_swell_are_refused() {
    let sandbox = crate::sandbox(&[("a.py", "def one(): pass\n")]);
    let mut mcp = capped(&sandbox);
    for name in ["huge.py", "Huge.sln"] {
        sandbox.write(name, "x".repeat(1 << 16));
        std::fs::File::options().write(true).open(sandbox.root.join(name)).unwrap().set_len(8 << 30).unwrap();
    }
    assert_holds(&mcp.error("get_symbols_overview", json!({ "relative_path": "huge.py" })), "too_large:");
    assert_holds(&mcp.call("get_context", json!({ "query": "one" })), "(partial: skipped: huge.py");

    let doubling: String = (0..60).map(|it| format!("<P{0}>$(P{it})$(P{it})</P{0}>", it + 1)).collect();
    sandbox.write("A/A.csproj", format!("<Project><PropertyGroup><P0>x</P0>{doubling}</PropertyGroup></Project>"));
    sandbox.write("B/B.csproj", format!("{}{}", "<Project>".repeat(200_000), "</Project>".repeat(200_000)));
    sandbox.write("C/C.csproj", "<!DOCTYPE a [<!ENTITY b \"&b;&b;\">]><Project>&b;</Project>");
    let graph = mcp.call("get_project_graph", json!({}));
    assert_holds(&graph, "B/B.csproj nests elements over 100 deep");
    assert_holds(&graph, "C/C.csproj is not valid XML");

    let swelling: String = (0..30).map(|it| format!("k{0}: &k{0} [*k{it}, *k{it}, *k{it}]\n", it + 1)).collect();
    for settings in [format!("k0: &k0 [x]\n{swelling}"), "[".repeat(200_000)] {
        sandbox.write(".symbridge/project.yml", settings);
        assert_holds(&mcp.error("find_symbol", json!({ "name_path": "one" })), "project.yml: line ");
    }
}

#[test]
fn arguments_and_messages_that_are_too_long_are_refused() {
    let sandbox = crate::sandbox(&[("a.py", "def one(): pass\n")]);
    let mut mcp = capped(&sandbox);
    assert_holds(&mcp.error("find_symbol", json!({ "name_path": "a/".repeat(500_000) })), "too long");
    assert_holds(
        &mcp.error("search_for_pattern", json!({ "substring_pattern": "((a{999}){999}){999}" })),
        "invalid_argument:",
    );
    let big = json!({ "relative_path": "b.py", "content": "#".repeat(9 << 20) });
    assert_holds(&mcp.error("create_text_file", big), "too_large:");
    mcp.send_line(&"x".repeat(800 << 20));
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "one" })), "1 match");
}
