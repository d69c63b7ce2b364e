//! An agent stays inside what the user has opened, and works in the checkout that its client is in.

use std::path::Path;

use serde_json::{Value, json};
use symbridge_tests::{Mcp, Sandbox, assert_holds};

const CONFIG: &str = "../home/config/config.yml";

/// A repository, a second one called `other`, a folder that is none, and a home folder kept in git.
fn machine() -> Sandbox {
    let sandbox = crate::repository(&[
        ("a.py", "NAME = 1\n"),
        ("lib/b.py", ""),
        ("../other/.git/HEAD", ""),
        ("../other/c.py", ""),
        ("../plain/d.py", ""),
        ("../user/.git/HEAD", ""),
    ]);
    let home = sandbox.outside().join("user");
    sandbox.with_env("HOME", home)
}

fn open(mcp: &mut Mcp, project: impl AsRef<Path>) -> String {
    mcp.try_call("activate_project", json!({ "project": project.as_ref() })).text
}

fn serve_in(sandbox: &Sandbox, folder: &str, arguments: &[&str]) -> Mcp {
    let mut command = sandbox.command(&[&["serve", "--tools", "all"], arguments].concat());
    command.current_dir(sandbox.root.join(folder));
    Mcp::spawn(command)
}

fn reply(mcp: &mut Mcp, method: &str, result: Value) -> Value {
    let request = mcp.await_request(method);
    mcp.send_line(&json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }).to_string());
    request
}

fn give_roots(mcp: &mut Mcp, folders: &[&Path]) {
    let uri = |folder: &&Path| json!({ "uri": format!("file://{}", folder.display()).replace(' ', "%20") });
    reply(mcp, "roots/list", json!({ "roots": folders.iter().map(uri).collect::<Vec<_>>() }));
}

fn edit() -> Value {
    json!({ "name_path": "NAME", "body": "NAME = 2" })
}

#[test]
fn another_folder_is_refused_by_every_way_in_until_the_user_lists_it() {
    let sandbox = machine();
    std::os::unix::fs::symlink("../other", sandbox.root.join("link")).unwrap();
    let mut mcp = sandbox.serve();
    let calls = [
        ("activate_project", json!({ "project": "link" })),
        ("query_project", json!({ "project": sandbox.outside().join("other"), "tool_name": "list_dir" })),
        ("analyze_solution", json!({ "path_or_git": sandbox.outside().join("other") })),
    ];
    for (tool, arguments) in &calls {
        let refusal = mcp.error(tool, arguments.clone());
        assert!(refusal.starts_with("outside_project: ") && refusal.contains("allowed_folders"), "{refusal}");
    }
    let step = json!({ "name": "in", "tool": "activate_project", "arguments": calls[0].1.to_string() });
    assert_holds(&mcp.call("execute_workflow", json!({ "steps": [step] })), "1 failed");

    sandbox.write(CONFIG, format!("allowed_folders: {}", sandbox.outside().display()));
    for (tool, arguments) in calls {
        mcp.call(tool, arguments);
    }
    assert_holds(&open(&mut mcp, "~"), "holds all of the user's files");
}

#[test]
fn the_projects_own_folders_its_worktrees_and_registered_projects_are_open() {
    let sandbox = machine();
    sandbox.git(&["worktree", "add", "../tree"]);
    sandbox.run(&["register", "../plain"]);
    let mut mcp = sandbox.serve();
    for folder in ["project/lib", "tree", "plain", "project"] {
        assert_holds(&open(&mut mcp, sandbox.outside().join(folder)), "Activated");
    }
    assert_holds(&open(&mut mcp, ".."), "refused:");
}

#[test]
fn a_client_that_can_ask_does_and_a_yes_lasts() {
    let sandbox = machine();
    let mut mcp = serve_in(&sandbox, ".", &[]);
    mcp.initialize_with("2025-11-25", json!({ "elicitation": {} }));
    for action in ["decline", "accept"] {
        let call = mcp.start_call("activate_project", json!({ "project": "../other" }));
        let question = reply(&mut mcp, "elicitation/create", json!({ "action": action }));
        assert_holds(
            question["params"]["message"].as_str().unwrap(),
            sandbox.outside().join("other").to_str().unwrap(),
        );
        assert_eq!(mcp.answer(call).is_error, action == "decline");
    }
    assert_holds(&open(&mut mcp, &sandbox.root), "Activated");
    assert_holds(&open(&mut mcp, "../other"), "Activated");
}

#[test]
fn a_server_without_a_project_opens_repositories_but_not_the_home_folder() {
    let sandbox = machine();
    let mut mcp = serve_in(&sandbox, "../user", &[]);
    mcp.initialize("2025-11-25");
    assert_holds(&open(&mut mcp, "~"), "holds all of the user's files");
    assert_holds(&open(&mut mcp, "/"), "holds all of the user's files");
    assert_holds(&open(&mut mcp, sandbox.outside().join("plain")), "outside_project:");
    assert_holds(&open(&mut mcp, &sandbox.root), "Activated");
    assert_holds(&open(&mut mcp, "../other"), "Activated");
}

#[test]
fn nothing_in_a_git_folder_is_a_project() {
    let sandbox = machine();
    std::os::unix::fs::symlink(".git/hooks", sandbox.root.join("hooks")).unwrap();
    let mut mcp = sandbox.serve();
    for folder in [".git", ".git/refs", "hooks"] {
        assert_holds(&open(&mut mcp, format!("./{folder}")), "belongs to version control");
        assert_holds(&sandbox.run(&["call", "list_dir", "--project", folder]).stderr, "belongs to version control");
    }
}

#[test]
fn the_clients_roots_name_the_project_and_open_their_folders() {
    let sandbox = machine().with_files(&[("../with space/e.py", "")]);
    let spaced = sandbox.outside().join("with space");
    let mut mcp = serve_in(&sandbox, "../user", &[]);
    mcp.initialize_with("2025-11-25", json!({ "roots": { "listChanged": true } }));
    give_roots(&mut mcp, &[&sandbox.root, &spaced]);
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "NAME" })), "1 match");
    assert_holds(&open(&mut mcp, "../other"), "outside_project:");
    assert_holds(&open(&mut mcp, &spaced), "Activated");

    mcp.notify("notifications/roots/list_changed", json!({}));
    // The notice is handled beside the calls, so one has to come back first.
    mcp.request("ping", json!({}));
    let call = mcp.start_call("activate_project", json!({ "project": "../other" }));
    give_roots(&mut mcp, &[&sandbox.outside().join("other")]);
    assert_holds(&mcp.answer(call).text, "Activated");
}

#[test]
fn claude_codes_variable_names_the_project() {
    let sandbox = machine();
    let root = sandbox.root.clone();
    let sandbox = sandbox.with_env("CLAUDE_PROJECT_DIR", root);
    let mut mcp = serve_in(&sandbox, "../user", &[]);
    mcp.initialize("2025-11-25");
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "NAME" })), "1 match");
}

#[test]
fn an_entry_that_names_one_checkout_does_not_edit_it_from_another() {
    for (copy, is_told_by_roots) in [("../tree", false), ("nested/tree", true), ("../clone", false), ("../clone", true)]
    {
        let sandbox = machine();
        let arguments = ["--project", sandbox.root.to_str().unwrap()];
        sandbox.write(".mcp.json", json!({ "mcpServers": { "symbridge": { "args": arguments } } }).to_string());
        sandbox.commit_all();
        sandbox.git(&if copy == "../clone" { ["clone", ".", copy] } else { ["worktree", "add", copy] });
        let mut mcp = serve_in(&sandbox, if is_told_by_roots { "../user" } else { copy }, &arguments);
        mcp.initialize_with("2025-11-25", if is_told_by_roots { json!({ "roots": {} }) } else { json!({}) });
        if is_told_by_roots {
            give_roots(&mut mcp, &[&sandbox.root.join(copy)]);
        }
        mcp.call("replace_symbol_body", edit());
        assert_eq!([sandbox.read("a.py"), sandbox.read(&format!("{copy}/a.py"))], ["NAME = 1\n", "NAME = 2\n"]);
    }
}

#[test]
fn a_clone_is_known_after_the_original_has_changed_its_entry_and_for_a_subfolder() {
    let sandbox = machine().with_files(&[("lib/a.py", "NAME = 1\n")]);
    let named = sandbox.root.join("lib");
    let arguments = ["--project", named.to_str().unwrap()];
    sandbox.write(".mcp.json", json!({ "mcpServers": { "symbridge": { "args": arguments } } }).to_string());
    sandbox.commit_all();
    sandbox.git(&["clone", ".", "../clone"]);
    sandbox.write(".mcp.json", "{}");
    let mut mcp = serve_in(&sandbox, "../clone", &arguments);
    mcp.initialize("2025-11-25");
    mcp.call("replace_symbol_body", edit());
    assert_eq!([sandbox.read("lib/a.py"), sandbox.read("../clone/lib/a.py")], ["NAME = 1\n", "NAME = 2\n"]);
}

#[test]
fn a_submodules_worktree_is_open() {
    let sandbox = machine();
    // That leaves a `.git` file in the checkout, as a submodule has.
    sandbox.git(&["init", "--separate-git-dir", "../history"]);
    sandbox.git(&["worktree", "add", "../tree"]);
    assert_holds(&open(&mut sandbox.serve(), "../tree"), "Activated");
}

#[test]
fn a_project_that_is_named_from_an_unrelated_repository_is_the_project() {
    let sandbox = machine();
    let mut mcp = serve_in(&sandbox, "../other", &["--project", sandbox.root.to_str().unwrap()]);
    mcp.initialize_with("2025-11-25", json!({ "roots": {} }));
    give_roots(&mut mcp, &[&sandbox.outside().join("other")]);
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "NAME" })), "1 match");
}

#[test]
fn a_change_previewed_in_a_worktree_is_applied_from_the_command_line() {
    let sandbox = machine();
    sandbox.git(&["worktree", "add", "../tree"]);
    let mut arguments = edit();
    arguments["relative_path"] = json!(sandbox.outside().join("tree/a.py"));
    arguments["preview"] = true.into();
    let preview = sandbox.call("replace_symbol_body", arguments);
    let id = &preview.split_once("apply_change id=").unwrap().1[..8];
    assert_holds(&sandbox.call("apply_change", json!({ "id": id })), "wrote change");
    assert_eq!([sandbox.read("a.py"), sandbox.read("../tree/a.py")], ["NAME = 1\n", "NAME = 2\n"]);
}

#[test]
fn setup_trusts_the_project_and_its_worktrees_and_finding_a_folder_does_not() {
    const DISTRUST: &str = "server paths and options are not used";
    let sandbox = machine();
    sandbox.write(".symbridge/project.yml", "ls_specific_settings:\n  python:\n    server_path: own-server\n");
    sandbox.commit_all();
    sandbox.git(&["worktree", "add", "../tree"]);
    sandbox.git(&["clone", ".", "../clone"]);
    let is_trusted = |folder: &str| {
        let mut mcp = serve_in(&sandbox, folder, &[]);
        mcp.initialize("2025-11-25");
        !mcp.status().contains(DISTRUST)
    };
    assert!(!is_trusted("."));
    assert_holds(&sandbox.run(&["setup"]).stdout, "Registered");
    assert_eq!([".", "../tree", "../clone"].map(is_trusted), [true, true, false]);
}
