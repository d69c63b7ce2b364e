//! Machines that give less than we would like.

use serde_json::json;
use symbridge_tests::{Mcp, Sandbox, assert_holds};

use crate::support::{PROGRAM, has_any, skip};

#[test]
fn changes_are_seen_when_the_watches_run_out() {
    let sandbox = Sandbox::new(PROGRAM).with_real_servers();
    // The limit holds only in this user namespace.
    let limited = |then: &str| {
        let mut command = sandbox.other_command("unshare");
        let script = format!("echo 5 >/proc/sys/user/max_inotify_watches && {then}");
        command.args(["--map-root-user", "sh", "-c", &script, PROGRAM]);
        command
    };
    if !(has_any(&["unshare"]) && (limited("true").status().unwrap().success() || skip("user namespaces are off"))) {
        return;
    }
    (0..20).for_each(|n| sandbox.write(&format!("d{n}/a.py"), "old = 1"));
    let mut mcp = Mcp::connect(limited(r#"exec "$0" serve --project ."#));
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "old" })), "20 matches");
    (0..20).for_each(|n| sandbox.write(&format!("d{n}/a.py"), "new = 1"));
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "new" })), "20 matches");
    assert_holds(&mcp.status(), "max_user_watches is used up");
}
