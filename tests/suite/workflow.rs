//! `execute_workflow` and `get_resource_metrics`.

use serde_json::{Value, json};
use symbridge_tests::{Mcp, Sandbox, assert_holds};

const WORKFLOW: &str = "execute_workflow";

fn sandbox() -> Sandbox {
    crate::sandbox(&[("a.py", "def one(): pass\n")]).with_programs(&["sleep", "mkdir", "rmdir"])
}

fn shell(name: &str, command: &str, depends_on: &[&str]) -> Value {
    json!({ "name": name, "tool": "execute_shell_command", "arguments": { "command": command }, "depends_on": depends_on })
}

#[test]
fn a_failure_stops_only_what_depends_on_it() {
    let sandbox = sandbox();
    let find = json!({ "name": "find", "tool": "find_symbol", "arguments": { "name_path": "one" } });
    let steps = [shell("last", ": >made", &["next"]), shell("next", ":", &["bad"]), shell("bad", "exit 3", &[]), find];
    let answer = sandbox.serve().call(WORKFLOW, json!({ "steps": steps }));
    assert_holds(&answer, "4 steps: 1 succeeded, 1 failed, 2 skipped");
    assert_holds(&answer, "== last (execute_shell_command): skipped, as bad failed");
    assert_holds(&answer, "def one()");
    assert!(!sandbox.root.join("made").exists());
}

#[test]
fn steps_run_at_once_up_to_the_limit() {
    let sandbox = sandbox();
    let mut mcp = sandbox.serve();
    let meet = |own: &str, other: &str| shell(own, &format!(": >{own}; until [ -e {other} ]; do sleep 0.1; done"), &[]);
    let together = json!({ "steps": [meet("a", "b"), meet("b", "a")], "max_parallelism": 2 });
    assert_holds(&mcp.call(WORKFLOW, together), "2 succeeded");
    let alone = ["a", "b", "c"].map(|name| shell(name, "mkdir lock && sleep 0.2 && rmdir lock", &[]));
    assert_holds(&mcp.call(WORKFLOW, json!({ "steps": alone, "max_parallelism": 1 })), "3 succeeded");
}

#[test]
fn a_faulty_plan_runs_nothing() {
    let sandbox = sandbox();
    let mut mcp = sandbox.serve();
    for (steps, why) in [
        (vec![shell("a", ":", &["b"]), shell("b", ":", &["a"])], "in a cycle: "),
        (vec![shell("a", ":", &["nobody"])], "there is no step \"nobody\""),
        (vec![shell("first", ":", &[])], "two steps are called"),
        (vec![json!({ "name": "a", "tool": "find_symbol", "arguments": { "nme": 1 } })], "nme"),
        (vec![json!({ "name": "a", "tool": WORKFLOW })], "cannot hold another"),
    ] {
        let steps = [vec![shell("first", ": >made", &[])], steps].concat();
        assert_holds(&mcp.error(WORKFLOW, json!({ "steps": steps })), why);
    }
    assert!(!sandbox.root.join("made").exists());
}

#[test]
fn it_grants_nothing_that_the_client_lacks() {
    let sandbox = sandbox();
    let steps = json!({ "steps": [shell("a", ": >made", &[])] });
    for flags in [&["--tools", "+workflow"][..], &["--tools", "all", "--read-only"]] {
        Mcp::connect(sandbox.command(&[&["serve", "--project", "."], flags].concat())).error(WORKFLOW, steps.clone());
    }
    let mut asking = Mcp::connect(sandbox.command(&["serve", "--project", ".", "--tools", "all", "--confirm-writes"]));
    assert_holds(&asking.call(WORKFLOW, steps), "it needs the user's consent");
    let hidden = json!({ "steps": [{ "name": "a", "tool": "plan_tests" }] });
    assert_holds(&sandbox.serve().error(WORKFLOW, hidden), "nothing was run");
    assert!(!sandbox.root.join("made").exists());
}

#[test]
fn the_metrics_count_calls_and_files() {
    let sandbox = sandbox();
    let mut mcp = sandbox.serve();
    mcp.call("find_symbol", json!({ "name_path": "one" }));
    let metrics = mcp.call("get_resource_metrics", json!({}));
    assert_holds(&metrics, &format!("pid {}, ", mcp.id()));
    assert_holds(&metrics, "calls: 1 under way, this one included; 1 ended\n");
    assert_holds(&metrics, "index: 1 source file");
}
