//! The results of shell commands, git and workflows.

use serde_json::json;

use super::{printed, result};
use crate::{repository, sandbox};

#[test]
fn a_command_gives_its_exit_code_and_streams() {
    let run = result(&sandbox(&[]), "execute_shell_command", json!({ "command": "echo out; exit 3" }));
    assert_eq!(run, json!({ "status": "exited", "exit_code": 3, "stdout": "out", "stderr": null }));
}

#[test]
fn a_command_that_times_out_is_an_error_with_a_result() {
    let sandbox = sandbox(&[]).with_programs(&["sleep"]);
    let arguments = json!({ "command": "echo begun; sleep 60", "timeout_seconds": 1 });
    let printed = printed(&sandbox, "execute_shell_command", arguments);
    let expected = json!({ "status": "timed_out", "timeout_seconds": 1, "stdout": "begun", "stderr": null });
    assert_eq!(printed["code"], "timeout");
    assert_eq!(printed["result"], expected);
}

#[test]
fn a_diff_hides_the_values_of_a_secret_file() {
    let sandbox = repository(&[(".env", "COLOUR=red\n")]);
    let diff = || result(&sandbox, "git", json!({ "action": "diff" }));
    assert_eq!(diff(), json!({ "command": "diff", "kind": "nothing_to_show" }));

    sandbox.write(".env", "COLOUR=blue\n");
    let output = diff()["output"].take();
    assert!(output.as_str().unwrap().ends_with("-COLOUR=[REDACTED:secret]\n+COLOUR=[REDACTED:secret]"), "{output}");
}

#[test]
fn a_diff_hides_them_whatever_the_headings_look_like_and_wherever_it_is_cut() {
    let sandbox = repository(&[(".env", "A=1\n"), ("café/.env", "A=1\n"), (".aaa", "")]);
    sandbox.git(&["config", "diff.noprefix", "true"]);
    sandbox.write(".aaa", "plain\n".repeat(500));
    sandbox.write(".env", "COLOUR=blue\n".repeat(500));
    sandbox.write("café/.env", "COLOUR=blue\n");
    for max_answer_chars in [2000, 100_000] {
        let diff = sandbox.call("git", json!({ "action": "diff", "max_answer_chars": max_answer_chars }));
        assert!(diff.contains("+COLOUR=[REDACTED") && !diff.contains("blue"), "{diff}");
    }
}

#[test]
fn a_workflow_holds_the_result_of_each_step() {
    let steps = json!([
        { "name": "bad", "tool": "execute_shell_command", "arguments": { "command": "exit 3" } },
        { "name": "next", "tool": "list_dir", "depends_on": ["bad"] },
    ]);
    let expected = json!([
        {
            "name": "bad", "tool": "execute_shell_command", "status": "failed", "text": "exit code 3",
            "result": { "status": "exited", "exit_code": 3, "stdout": null, "stderr": null },
        },
        { "name": "next", "tool": "list_dir", "status": "skipped", "failed_step": "bad", "text": "", "result": null },
    ]);
    assert_eq!(result(&sandbox(&[]), "execute_workflow", json!({ "steps": steps }))["steps"], expected);
}
