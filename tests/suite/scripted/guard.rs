//! `symbridge guard`.

use symbridge_tests::assert_lacks;
use symbridge_tests::script::Fault;

use super::*;

fn with_ready_server() -> (Sandbox, Script) {
    let (sandbox, script) = python(&[("LSP_REQUEST_TIMEOUT", 5)]);
    let sandbox = sandbox.with_hosts();
    sandbox.call(FIND_REFERENCES, of_find());
    (sandbox, script)
}

#[test]
fn it_tells_only_of_errors_that_this_edit_introduced() {
    let (sandbox, _) = with_ready_server();
    assert_eq!(sandbox.edit_as_agent("app.py", "find(1)", "find(2)"), None);
    let told = sandbox.edit_as_agent("app.py", "find(2)", "Lost").unwrap();
    assert!(told.starts_with("symbridge: 1 new compile error since this edit of app.py\napp.py\n  4:"), "{told}");
    assert_eq!(sandbox.edit_as_agent("app.py", "def run", "\n\ndef run"), None);
    let told = sandbox.edit_as_agent("other.py", "return 0", "return Gone").unwrap();
    assert_lacks(&told, "Lost");
}

#[test]
#[cfg(unix)]
fn an_event_without_the_earlier_text_is_compared_with_the_edit_taken_back_or_the_last_commit() {
    let (sandbox, _) = with_ready_server();
    let sandbox = sandbox.with_programs(&["git"]);
    [&["init"][..], &["add", "."], &["commit", "-m", "First"]].iter().for_each(|arguments| sandbox.git(arguments));
    sandbox.write("app.py", PYTHON[0].1.replace("find(1)", "Lost"));
    let tell = |input: Value| sandbox.guard(&json!({ "cwd": sandbox.root, "tool_input": input }).to_string()).unwrap();
    assert_holds(
        &tell(json!({ "file_path": "app.py", "old_string": "find(1)", "new_string": "Lost" })),
        "since this edit",
    );
    assert_holds(&tell(json!({ "file_path": "app.py" })), "since the last commit");
}

#[test]
fn it_starts_neither_a_host_nor_a_server() {
    let (sandbox, script) = python(&[]);
    let sandbox = sandbox.with_hosts();
    assert_eq!(sandbox.edit_as_agent("app.py", "find(1)", "Lost"), None);
    assert!(sandbox.hosts().is_empty());
    sandbox.call("list_dir", json!({}));
    assert_eq!(sandbox.edit_as_agent("app.py", "Lost", "Gone"), None);
    assert_eq!(script.starts(), 0);
}

#[test]
fn whatever_goes_wrong_it_is_silent() {
    let (sandbox, script) = with_ready_server();
    for event in ["", "junk", "[]", r#"{ "tool_input": { "file_path": "missing.py" } }"#] {
        assert_eq!(sandbox.guard(event), None);
    }
    script.always("textDocument/diagnostic", Fault::Crash);
    assert_eq!(sandbox.edit_as_agent("app.py", "find(1)", "Lost"), None);
    assert_eq!(script.starts(), 1);
}

#[test]
#[cfg(unix)]
fn the_printed_hook_runs_it() {
    let (sandbox, _) = python(&[]);
    let settings: Value = serde_json::from_str(&sandbox.run(&["guard", "--print-hook"]).stdout).unwrap();
    let command = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let help = sandbox.other_command("/bin/sh").args(["-c", &format!("{command} --help")]).output().unwrap();
    assert_holds(&String::from_utf8_lossy(&help.stdout), "--print-hook");
}
