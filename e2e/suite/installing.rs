//! symbridge installing servers.

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds, places};

use crate::support::fixture;

/// A machine that has Node and npm, and no language server.
fn with_only_node(language: &str) -> Sandbox {
    let sandbox = fixture(language).with_programs(&["node", "npm", "sh", "env"]);
    let bin = sandbox.bin();
    sandbox.with_env("PATH", bin).with_env("SYMBRIDGE_AUTO_INSTALL", "1")
}

#[test]
#[cfg_attr(lacks = "npm", ignore = "needs npm")]
fn a_missing_server_is_installed_when_it_is_first_needed() {
    let sandbox = with_only_node("python");
    let mut mcp = sandbox.serve();
    mcp.call("find_symbol", json!({ "name_path": "total" }));
    assert_holds(&mcp.status(), "will be installed when it is first needed");
    assert!(!sandbox.home().join("servers").exists());
    let racing = ["OrderService/find", "UserService/find"]
        .map(|name| mcp.start_call("find_referencing_symbols", json!({ "name_path": name })));
    assert_eq!(places(&mcp.answer(racing[0]).text).0, ["main.py:3", "shop/checkout.py:7"]);
    assert_holds(&mcp.answer(racing[1]).text, "(complete)");
    assert_eq!(sandbox.home().join("servers").read_dir().unwrap().count(), 1);
}

#[test]
#[cfg_attr(lacks = "npm", ignore = "needs npm")]
fn doctor_installs_what_the_project_needs() {
    let sandbox = with_only_node("typescript");
    assert_eq!(sandbox.run(&["doctor", "--project", "."]).code, Some(1));
    let output = sandbox.run(&["doctor", "--project", ".", "--install"]);
    assert_eq!(output.code, Some(0), "{output:?}");
    assert_holds(
        &output.stdout,
        &format!("typescript-language-server 5.3.0 at {}", sandbox.home().join("servers").display()),
    );
    assert_eq!(sandbox.home().join("servers").read_dir().unwrap().count(), 1);
}

#[test]
#[cfg_attr(lacks = "npm", ignore = "needs npm")]
fn offline_the_install_fails_with_the_manual_command_and_leaves_nothing() {
    let sandbox = with_only_node("python");
    let empty_cache = sandbox.outside().join("npm-cache");
    let sandbox = sandbox.with_env("npm_config_offline", "true").with_env("npm_config_cache", empty_cache);
    let answer = sandbox.call("find_referencing_symbols", json!({ "name_path": "total" }));
    assert_holds(&answer, "(partial: pyright could not be installed: npm");
    assert_holds(&answer, "Install it yourself: npm install --global pyright@");
    assert_eq!(sandbox.home().join("servers").read_dir().unwrap().count(), 0);
}
