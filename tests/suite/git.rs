//! The `git` tool, against the machine's git and a remote that is a folder.

use serde_json::json;
use symbridge_tests::{Mcp, Sandbox, assert_holds, assert_lacks};

fn repository() -> Sandbox {
    let sandbox = crate::sandbox(&[("a.txt", "one\n"), ("-b.txt", "two\n")]).with_programs(&["git", "sh"]);
    sandbox.commit_all();
    sandbox.git(&["config", "user.name", "Test"]);
    sandbox.git(&["config", "user.email", "test@test"]);
    sandbox
}

#[test]
fn work_goes_from_a_branch_to_a_remote() {
    let sandbox = repository();
    sandbox.git(&["init", "--bare", "../remote"]);
    sandbox.git(&["remote", "add", "origin", "../remote"]);
    let mut mcp = sandbox.serve();
    mcp.call("git", json!({ "action": "create_branch", "branch": "work" }));
    mcp.call("git", json!({ "action": "checkout", "branch": "work" }));
    sandbox.write("a.txt", "uno\n");
    sandbox.write("-b.txt", "dos\n");
    assert_holds(&mcp.call("git", json!({ "action": "diff", "paths": ["a.txt"] })), "-one\n+uno");
    mcp.call("git", json!({ "action": "stage", "paths": ["-b.txt"] }));
    assert_eq!(mcp.call("git", json!({ "action": "status" })), "## work\nM  -b.txt\n M a.txt");
    let staged = mcp.call("git", json!({ "action": "diff", "staged": true }));
    assert_holds(&staged, "-two\n+dos");
    assert_lacks(&staged, "uno");
    mcp.call("git", json!({ "action": "commit", "message": "--amend" }));
    let log = mcp.call("git", json!({ "action": "log", "git_base": "main" }));
    assert!(log.ends_with("Test: --amend") && log.lines().count() == 1, "{log}");
    mcp.call("git", json!({ "action": "push" }));
    assert_holds(&mcp.call("git", json!({ "action": "branches" })), "remotes/origin/work");
    assert_holds(&mcp.call("git", json!({ "action": "pull" })), "up to date");

    sandbox.git(&["commit", "--amend", "--message=Rewritten"]);
    assert_holds(&mcp.error("git", json!({ "action": "push" })), "rejected");
    assert_holds(&mcp.error("git", json!({ "action": "pull" })), "fast-forward");
}

#[test]
fn a_pull_keeps_an_ignored_file_that_the_remote_has_begun_to_track() {
    let sandbox = repository();
    sandbox.git(&["init", "--bare", "../remote"]);
    sandbox.git(&["remote", "add", "origin", "../remote"]);
    sandbox.write("local.ini", "theirs\n");
    sandbox.git(&["add", "local.ini"]);
    sandbox.git(&["commit", "--message=Track it"]);
    sandbox.git(&["push", "--set-upstream", "origin", "main"]);
    sandbox.git(&["reset", "--hard", "HEAD~"]);
    sandbox.write(".gitignore", "local.ini\n");
    sandbox.write("local.ini", "ours\n");

    let mut mcp = sandbox.serve();
    assert_holds(&mcp.error("git", json!({ "action": "pull" })), "local.ini");
    assert_eq!(sandbox.read("local.ini"), "ours\n");
    std::fs::remove_file(sandbox.root.join("local.ini")).unwrap();
    mcp.call("git", json!({ "action": "pull", "branch": "main" }));
    assert_eq!(sandbox.read("local.ini"), "theirs\n");
}

#[test]
fn no_argument_becomes_an_option_or_loses_work() {
    let sandbox = repository();
    sandbox.write("a.txt", "unsaved\n");
    let mut mcp = sandbox.serve();
    for (arguments, code) in [
        (json!({ "action": "diff", "git_base": "--output=made" }), "invalid_argument:"),
        (json!({ "action": "checkout", "branch": "--force" }), "invalid_argument:"),
        (json!({ "action": "checkout", "branch": "a.txt" }), "refused:"),
        (json!({ "action": "push", "branch": "+main" }), "invalid_argument:"),
        (json!({ "action": "push", "branch": ":main" }), "invalid_argument:"),
        (json!({ "action": "pull", "remote": "--upload-pack=made" }), "not_found:"),
        (json!({ "action": "stage", "paths": ["../x"] }), "outside_project:"),
        (json!({ "action": "commit", "message": "m", "paths": ["a.txt"] }), "invalid_argument:"),
    ] {
        let error = mcp.error("git", arguments);
        assert!(error.starts_with(code), "{error}");
    }
    assert_eq!(mcp.call("git", json!({ "action": "status" })), "## main\n M a.txt");
}

#[test]
fn it_is_offered_only_when_asked_for() {
    let mut mcp = Mcp::connect(repository().command(&["serve"]));
    assert_lacks(&mcp.request("tools/list", json!({})).to_string(), r#""name":"git""#);
}
