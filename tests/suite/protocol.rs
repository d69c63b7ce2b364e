use serde_json::{Value, json};
use symbridge_tests::{Mcp, assert_holds};

use crate::sandbox;

const ORDER: (&str, &str) = ("Order.cs", "class Order { void Ship() { } }");

#[test]
fn every_revision_with_a_handshake_is_served() {
    let sandbox = sandbox(&[ORDER]);
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut mcp = Mcp::spawn(sandbox.command(&["serve", "--project", "."]));
        let result = mcp.initialize(revision);
        assert_eq!(
            (&result["protocolVersion"], &result["serverInfo"]["name"]),
            (&json!(revision), &json!("symbridge"))
        );
        let instructions = result["instructions"].as_str().unwrap();
        assert!(instructions.contains("grep") && instructions.len() < 2000);
        assert_holds(&mcp.call("find_symbol", json!({ "name_path": "Ship" })), "1 match");
    }
}

#[test]
fn the_revision_without_a_handshake_is_served() {
    let sandbox = sandbox(&[ORDER]);
    let mut mcp = Mcp::spawn(sandbox.command(&["serve", "--project", "."]));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "0" },
    });
    let discovered = &mcp.request("server/discover", json!({ "_meta": meta }))["result"];
    assert!(discovered["supportedVersions"].as_array().unwrap().contains(&json!("2026-07-28")));
    assert_holds(discovered["instructions"].as_str().unwrap(), "find_symbol");
    let listed = &mcp.request("tools/list", json!({ "_meta": meta }))["result"];
    assert!(
        listed["resultType"] == "complete" && listed["ttlMs"].is_u64() && listed["cacheScope"].is_string(),
        "{listed}"
    );
    let id =
        mcp.send("tools/call", json!({ "_meta": meta, "name": "find_symbol", "arguments": { "name_path": "Ship" } }));
    assert_holds(&mcp.answer(id).text, "1 match");
}

fn assert_plain(schema: &Value) {
    for key in schema.as_object().unwrap().keys() {
        assert!(
            ["type", "description", "properties", "required", "items", "enum"].contains(&key.as_str()),
            "{key} in {schema}"
        );
    }
    assert!(schema["type"].is_string() && (schema["type"] == "array") == schema["items"].is_object(), "{schema}");
    for property in schema["properties"].as_object().into_iter().flat_map(|it| it.values()) {
        assert!(property["description"].is_string(), "{property}");
        assert_plain(property);
    }
}

#[test]
fn tools_are_described_as_every_client_accepts() {
    let listed = sandbox(&[]).serve().request("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    for tool in tools {
        assert_plain(&tool["inputSchema"]);
        assert!(tool["inputSchema"]["properties"].is_object() && tool["inputSchema"].to_string().len() < 4000);
        assert!(tool["description"].as_str().unwrap().len() < 1024 && tool.get("outputSchema").is_none());
        assert!(tool["annotations"]["readOnlyHint"].is_boolean());
    }
    let core: Vec<_> =
        tools.iter().filter(|it| it["_meta"]["anthropic/alwaysLoad"] == true).map(|it| &it["name"]).collect();
    assert_eq!(core, ["get_symbols_overview", "find_symbol", "find_referencing_symbols", "replace_symbol_body"]);
}

/// The limit is 25,000 bytes for 25 tools.
#[test]
fn the_default_list_of_tools_is_small() {
    let sandbox = sandbox(&[]);
    let listed = Mcp::connect(sandbox.command(&["serve"])).request("tools/list", json!({}));
    let (count, bytes) = (listed["result"]["tools"].as_array().unwrap().len(), listed["result"].to_string().len());
    assert!(count <= 25 && bytes < 1000 * count, "{count} tools take {bytes} bytes");
}

#[test]
fn a_prompt_is_filled_in_and_offered_only_with_its_tools() {
    let sandbox = sandbox(&[]);
    let names = |mcp: &mut Mcp| -> Vec<Value> {
        let listed = mcp.request("prompts/list", json!({}));
        listed["result"]["prompts"].as_array().unwrap().iter().map(|it| it["name"].clone()).collect()
    };
    assert_eq!(names(&mut Mcp::connect(sandbox.command(&["serve", "--read-only"]))), ["explore", "trace"]);
    let mut mcp = sandbox.serve();
    let arguments = json!({ "symbol": "A/{change}", "change": "add b" });
    let prompt = mcp.request("prompts/get", json!({ "name": "change_signature", "arguments": arguments }));
    assert_holds(prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap(), "`A/{change}`: add b");
    assert_holds(
        &mcp.request("prompts/get", json!({ "name": "trace" }))["error"].to_string(),
        "needs the argument symbol",
    );
}

#[test]
fn a_bad_argument_is_named_with_what_to_give() {
    let sandbox = sandbox(&[ORDER]);
    let mut mcp = sandbox.serve();
    let cases = [
        (
            json!({ "name_path": "Order", "include_bdy": true }),
            "no argument \"include_bdy\". Did you mean include_body?",
        ),
        (json!({ "name_path": "Order", "depth": "deep" }), "depth is \"deep\". Give a whole number from 0"),
        (json!({ "name_path": "Order", "limit": 0 }), "limit is 0. Give a whole number from 1"),
        (json!({ "name_path": ["Order"] }), "Give a string"),
        (json!({ "name_path": "Order", "include_kinds": ["klass"] }), "no kind \"klass\". Use one of: module"),
        (json!({ "name_path": "Order(int" }), "a bracket is not closed"),
        (json!({ "name_path": "Order", "cursor": "next" }), "Copy it as printed"),
        (json!({ "name_path": "A", "name_path_pattern": "B" }), "given twice"),
        (json!({}), "name_path_pattern is missing"),
    ];
    for (arguments, expected) in cases {
        let error = mcp.error("find_symbol", arguments);
        assert!(error.starts_with("invalid_argument: "), "{error}");
        assert_holds(&error, expected);
    }
    assert_holds(&mcp.error("get_call_graph", json!({ "name_path": "Ship", "depth": 4 })), "from 1 up to 3");
    assert_holds(
        &mcp.error("get_call_graph", json!({ "name_path": "Ship", "direction": "up" })),
        "one of callers, callees, both",
    );
}

#[test]
fn arguments_that_plainly_mean_the_right_type_are_accepted() {
    let arguments = json!({ "name_path": "*", "depth": "0", "include_body": "TRUE", "include_kinds": [6], "relative_path": null, "limit": 5.0 });
    assert_holds(&sandbox(&[ORDER]).serve().call("find_symbol", arguments), "1 match for * (syntax)");
}

#[test]
fn a_tool_that_is_not_listed_cannot_be_called() {
    let sandbox = sandbox(&[ORDER]);
    let mut mcp = Mcp::connect(sandbox.command(&["serve", "--project", "."]));
    assert_holds(&mcp.error("search_for_pattern", json!({ "substring_pattern": "a" })), "--tools +search_for_pattern");
}

#[test]
fn without_a_project_tools_say_to_activate_one() {
    let sandbox = sandbox(&[ORDER, ("../other/Invoice.py", "class Invoice: pass"), ("../other/.git/HEAD", "")]);
    let mut mcp = Mcp::connect(sandbox.command(&["serve"]));
    assert_holds(&mcp.error("find_symbol", json!({ "name_path": "Order" })), "Call activate_project");
    assert_holds(&mcp.call("activate_project", json!({ "project": sandbox.root })), "1 source file");
    assert!(mcp.error("activate_project", json!({ "project": "/no/such/folder" })).starts_with("not_found: "));
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "Order" })), "1 match");

    mcp.call("activate_project", json!({ "project": "../other" }));
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "Invoice" })), "1 match");
    mcp.call("activate_project", json!({ "project": "project" }));
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "Invoice" })), "0 matches");
}

#[test]
fn junk_from_the_client_does_not_end_the_server() {
    let sandbox = sandbox(&[ORDER]);
    let mut mcp = sandbox.serve();
    ["", "not json", "{\"jsonrpc\":\"2.0\"}"].iter().for_each(|line| mcp.send_line(line));
    assert_eq!(mcp.request("no/such", json!({}))["error"]["code"], -32601);
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "Order" })), "1 match");
}

#[test]
#[cfg(unix)]
fn it_ends_cleanly_when_its_input_closes_or_it_is_told_to() {
    let sandbox = sandbox(&[ORDER]);
    let mut hung_up = sandbox.serve();
    hung_up.hang_up();
    assert!(hung_up.exit_status().success());

    let mut terminated = sandbox.serve();
    symbridge_tests::processes::signal(terminated.id(), "TERM");
    assert!(terminated.exit_status().success());
    assert_eq!(sandbox.run(&["serve", "--project", "."]).code, Some(0));
}
