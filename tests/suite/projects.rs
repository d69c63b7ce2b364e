//! The user's settings, and projects by name.

use serde_json::json;
use symbridge_tests::{Mcp, assert_holds, assert_lacks};

use crate::sandbox;

const OTHER: (&str, &str) = ("../other/invoice.py", "class Invoice: pass");
const CONFIG: &str = "../home/config/config.yml";

#[test]
fn a_registered_project_is_known_by_name_until_it_is_removed() {
    let sandbox = sandbox(&[OTHER, (CONFIG, "\u{feff}# mine\r\nother_key: 1\r\n")]);
    for _ in 0..2 {
        assert_eq!(sandbox.run(&["register", "../other", "--name", "billing: #1"]).code, Some(0));
    }
    assert_holds(&sandbox.run(&["register", ".", "--name", "Billing: #1"]).stderr, "Choose another with --name");
    assert_eq!(sandbox.run(&["list-projects"]).stdout.lines().count(), 1);
    assert_holds(&sandbox.run(&["config", "init"]).stdout, "stays as it is");

    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("list_queryable_projects", json!({})), "billing: #1");
    let ask =
        |tool: &str| json!({ "project": "billing: #1", "tool_name": tool, "tool_params": { "name_path": "Invoice" } });
    assert_holds(&mcp.call("query_project", ask("find_symbol")), "1 match");
    let as_serena_asks = json!({
        "project_name": "billing: #1", "tool_name": "find_symbol", "tool_params_json": r#"{ "name_path": "Invoice" }"#
    });
    assert_holds(&mcp.call("query_project", as_serena_asks), "1 match");
    assert_holds(&mcp.error("query_project", ask("safe_delete_symbol")), "refused:");
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "Invoice" })), "0 matches");
    mcp.call("remove_project", json!({ "project": "billing: #1" }));
    assert_holds(&sandbox.run(&["list-projects"]).stdout, "No project is registered");
    assert!(sandbox.read(CONFIG).starts_with("\u{feff}# mine\r\nother_key: 1\r\n"), "{:?}", sandbox.read(CONFIG));
    assert_eq!(sandbox.read(OTHER.0), OTHER.1);
}

#[test]
fn serenas_settings_and_variables_are_honoured() {
    let config = "default_project: billing\nprojects:\n- name: billing\n  path: ../other\n";
    let files =
        [OTHER, ("../serena/config.yml", config), ("../other/.serenaignore", "old.py"), ("../other/old.py", OTHER.1)];
    let sandbox = sandbox(&files).with_env("SERENA_TOOL_TIMEOUT_SECONDS", "77");
    let mut mcp = Mcp::connect(sandbox.command(&["serve", "--tools", "serena"]));
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "Invoice" })), "1 match");
    for shown in [mcp.call("get_current_config", json!({})), sandbox.run(&["config", "show"]).stdout] {
        assert!(shown.contains("77") && shown.contains("billing"), "{shown}");
    }
    assert_eq!(sandbox.run(&["project", "index", "billing", "--syntax-only"]).code, Some(0));
    assert_holds(&sandbox.run(&["project", "index-file", OTHER.0, "--project", "billing"]).stdout, "1 source file");
}

#[test]
fn a_fault_in_the_users_settings_names_its_line_and_nothing_is_overwritten() {
    const FAULTY: &str = "version: 1\ntool_timeout: soon\n";
    let sandbox = sandbox(&[(CONFIG, FAULTY)]);
    for command in [&["register", "."][..], &["config", "show"], &["list-projects"]] {
        assert_holds(&sandbox.run(command).stderr, "line 2: tool_timeout");
    }
    assert_eq!(sandbox.read(CONFIG), FAULTY);
    assert_lacks(&sandbox.call("find_symbol", json!({ "name_path": "A" })), "invalid_argument");
    assert_holds(&sandbox.call("get_language_server_status", json!({})), "line 2: tool_timeout");
}
