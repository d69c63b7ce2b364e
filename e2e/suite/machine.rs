//! Machines that give less than we would like.

use serde_json::json;
use symbridge_tests::{Mcp, Sandbox, assert_holds};

use crate::support::PROGRAM;

#[test]
#[cfg_attr(lacks = "user-namespaces", ignore = "needs user-namespaces")]
fn changes_are_seen_when_the_watches_run_out() {
    let sandbox = Sandbox::new(PROGRAM).with_real_servers();
    // The limit holds only in this user namespace.
    let mut limited = sandbox.other_command("unshare");
    let script = r#"echo 5 >/proc/sys/user/max_inotify_watches && exec "$0" serve --project ."#;
    limited.args(["--map-root-user", "sh", "-c", script, PROGRAM]);
    (0..20).for_each(|n| sandbox.write(&format!("d{n}/a.py"), "old = 1"));
    let mut mcp = Mcp::connect(limited);
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "old" })), "20 matches");
    (0..20).for_each(|n| sandbox.write(&format!("d{n}/a.py"), "new = 1"));
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "new" })), "20 matches");
    assert_holds(&mcp.status(), "max_user_watches is used up");
}
