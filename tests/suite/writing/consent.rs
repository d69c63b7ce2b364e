//! `--read-only` and `--confirm-writes`.

use symbridge_tests::Mcp;

use super::*;

const WRITING: [&str; 26] = [
    "replace_symbol_body",
    "insert_before_symbol",
    "insert_after_symbol",
    "apply_edits",
    "rename_symbol",
    "safe_delete_symbol",
    "apply_change",
    "apply_fixes",
    "run_tests",
    "create_text_file",
    "replace_content",
    "insert_at_line",
    "replace_lines",
    "delete_lines",
    "write_memory",
    "delete_memory",
    "rename_memory",
    "edit_memory",
    "annotate",
    "remove_project",
    "refactor",
    "analyze_solution",
    "dotnet_build",
    "execute_workflow",
    "git",
    "execute_shell_command",
];

fn destructive_tools(mcp: &mut Mcp) -> Vec<String> {
    let listed = mcp.request("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap().iter();
    let hints =
        |tool: &Value| [tool["annotations"]["destructiveHint"] == true, tool["annotations"]["readOnlyHint"] == true];
    tools.filter(|tool| hints(tool) == [true, false]).map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn read_only_offers_no_tool_that_writes_and_refuses_each() {
    let sandbox = sandbox(&[LIMITS, ("A.csproj", "<Project />"), (".symbridge/project.yml", "version: 1\n")]);
    let before = snapshot(&sandbox.root);
    assert_eq!(destructive_tools(&mut sandbox.serve()), WRITING);
    let mut mcp = Mcp::connect(sandbox.command(&["serve", "--project", ".", "--tools", "all", "--read-only"]));
    assert_eq!(destructive_tools(&mut mcp), [""; 0]);
    WRITING.iter().for_each(|tool| assert_holds(&mcp.error(tool, raise_limit()), "refused:"));
    mcp.call("set_active_solution", json!({ "solution_path": "A.csproj" }));
    assert_eq!(snapshot(&sandbox.root), before);
}

#[test]
fn the_settings_can_forbid_writes() {
    let sandbox = sandbox(&[LIMITS, (".serena/project.yml", "read_only: True\n")]);
    assert_holds(&sandbox.call("replace_symbol_body", raise_limit()), "refused: the project's settings say read_only");
    sandbox.write(".serena/project.yml", "read_only: maybe\n");
    assert_holds(&sandbox.call("replace_symbol_body", raise_limit()), "line 1: read_only must be true or false");
    assert_eq!(sandbox.read(LIMITS.0), LIMITS.1);
}

fn confirming(sandbox: &Sandbox) -> Mcp {
    Mcp::spawn(sandbox.command(&["serve", "--project", ".", "--confirm-writes"]))
}

#[test]
fn with_a_handshake_only_a_yes_writes() {
    for action in [Some("accept"), Some("decline"), Some("cancel"), None] {
        let patience = if action.is_some() { "100" } else { "1" };
        let sandbox = sandbox(&[LIMITS]).with_env("SYMBRIDGE_CONFIRM_TIMEOUT_SECONDS", patience);
        let mut mcp = confirming(&sandbox);
        mcp.initialize_with("2025-11-25", json!({ "elicitation": {} }));
        let call = mcp.start_call("replace_symbol_body", raise_limit());
        let question = mcp.await_request("elicitation/create");
        assert_holds(question["params"]["message"].as_str().unwrap(), "+LIMIT = 20");
        assert_eq!(sandbox.read(LIMITS.0), LIMITS.1);
        if let Some(action) = action {
            mcp.send_line(
                &json!({ "jsonrpc": "2.0", "id": question["id"], "result": { "action": action } }).to_string(),
            );
        }
        let is_accepted = action == Some("accept");
        assert_holds(&mcp.answer(call).text, if is_accepted { "wrote change" } else { "The user has not agreed" });
        assert_eq!(sandbox.read(LIMITS.0) != LIMITS.1, is_accepted);
    }
}

#[test]
fn a_client_that_cannot_ask_gets_previews_even_from_apply_change() {
    let sandbox = sandbox(&[LIMITS]);
    let mut mcp = confirming(&sandbox);
    mcp.initialize("2025-11-25");
    assert_holds(&mcp.call("replace_symbol_body", raise_limit()), "preview of change");
    assert_holds(&mcp.call("apply_change", json!({ "allow_errors": true })), "preview of change");
    assert_eq!(sandbox.read(LIMITS.0), LIMITS.1);
}

#[test]
fn what_has_no_preview_is_not_done_without_a_yes() {
    let sandbox = sandbox(&[LIMITS]);
    let mut mcp = Mcp::connect(sandbox.command(&["serve", "--project", ".", "--tools", "all", "--confirm-writes"]));
    let before = snapshot(&sandbox.root);
    for (tool, arguments) in [
        ("write_memory", json!({ "memory_name": "style", "content": "tabs" })),
        ("annotate", json!({ "action": "add", "name_path": "LIMIT", "text": "in bytes" })),
        ("execute_shell_command", json!({ "command": "echo > made" })),
    ] {
        assert_holds(&mcp.call(tool, arguments), "nothing was done");
    }
    assert_eq!(snapshot(&sandbox.root), before);
}

#[test]
fn without_a_handshake_the_second_call_brings_the_answer_and_it_counts_once() {
    let sandbox = sandbox(&[LIMITS]);
    let mut mcp = confirming(&sandbox);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": { "elicitation": { "form": {} } },
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "0" },
    });
    let call = json!({ "_meta": meta, "name": "replace_symbol_body", "arguments": raise_limit() });
    let answered = |state: &Value, action: &str| {
        with(
            with(call.clone(), "requestState", state.clone()),
            "inputResponses",
            json!({ "write": { "action": action } }),
        )
    };
    let mut result = |params: Value| mcp.request("tools/call", params)["result"].clone();
    let question = result(call.clone());
    assert_eq!(question["inputRequests"]["write"]["method"], "elicitation/create");
    assert_holds(&result(answered(&question["requestState"], "decline")).to_string(), "The user has not agreed");
    let again = result(answered(&question["requestState"], "accept"));
    assert_eq!((&again["resultType"], &*sandbox.read(LIMITS.0)), (&json!("input_required"), LIMITS.1));
    assert_holds(&result(answered(&again["requestState"], "accept")).to_string(), "wrote change");
    assert_holds(&sandbox.read(LIMITS.0), "LIMIT = 20");
}
