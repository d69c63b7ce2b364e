//! The shared host.

use symbridge_tests::assert_lacks;
use symbridge_tests::script::Fault;

use super::*;

fn hosted(seconds: &[(&str, u64)]) -> (Sandbox, Script) {
    let (sandbox, script) = python(seconds);
    (sandbox.with_hosts(), script)
}

fn serve(sandbox: &Sandbox, flags: &[&str]) -> Mcp {
    Mcp::connect(sandbox.command(&[&["serve", "--project", "."], flags].concat()))
}

fn new_run() -> Value {
    json!({ "name_path": "run", "body": "def run():\n    return find(2)" })
}

#[test]
fn clients_that_start_together_share_one_host_and_one_server() {
    let (sandbox, script) = hosted(&[]);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_complete(&references(&mut sandbox.serve()), &USES_OF_FIND));
            scope.spawn(|| assert_complete(&sandbox.call(FIND_REFERENCES, of_find()), &USES_OF_FIND));
        }
    });
    assert_eq!(script.starts(), 1);
    assert_holds(&sandbox.run(&["status"]).stdout, "python: Ready, pyright");

    let host = sandbox.host();
    assert_holds(&sandbox.run(&["stop", "--project", "."]).stdout, "Stopped the host");
    await_end_of(&[script.processes(), vec![host]].concat());
    assert_eq!(sandbox.run(&["status"]).stdout.trim(), "No host is running");
}

#[test]
fn tools_read_only_mode_and_the_last_change_stay_with_their_client() {
    let (sandbox, _) = hosted(&[]);
    let (mut writer, mut other, mut reader) =
        (sandbox.serve(), serve(&sandbox, &[]), serve(&sandbox, &["--read-only"]));
    assert_holds(&reader.error("replace_symbol_body", new_run()), "--read-only");
    assert_holds(&other.error("list_dir", json!({})), "not enabled");
    writer.call("replace_symbol_body", new_run());
    other.call("replace_symbol_body", json!({ "name_path": "search", "body": "def search():\n    return 7" }));
    writer.call("apply_change", json!({ "undo": true }));
    assert_eq!(sandbox.read("app.py"), PYTHON[0].1);
    assert_holds(&reader.call("find_symbol", json!({ "name_path": "search", "include_body": true })), "return 7");
    assert_eq!(sandbox.hosts()[0]["clients"], 3);
}

#[test]
fn an_idle_host_ends_with_its_servers_but_not_while_a_client_is_there() {
    let (sandbox, script) = hosted(&[("HOST_IDLE", 1)]);
    let mut mcp = sandbox.serve();
    references(&mut mcp);
    let host = sandbox.host();
    std::thread::sleep(std::time::Duration::from_millis(2500));
    assert_eq!(sandbox.host(), host);
    drop(mcp);
    await_end_of(&[script.processes(), vec![host]].concat());
}

#[test]
fn a_read_goes_on_in_a_new_host_and_a_write_is_not_repeated() {
    for is_write in [false, true] {
        let (sandbox, script) = hosted(&[]);
        let (mut mcp, mut edit) = (sandbox.serve(), new_run());
        edit["verify"] = "compile".into();
        let (tool, arguments, method) = match is_write {
            true => ("replace_symbol_body", edit, "textDocument/diagnostic"),
            false => (FIND_REFERENCES, of_find(), REFERENCES),
        };
        script.once(method, Fault::Hang);
        let call = mcp.start_call(tool, arguments);
        eventually("the server hung", || !script.has_faults());
        let servers = script.processes();
        processes::signal(sandbox.host(), "KILL");
        assert_holds(&mcp.answer(call).text, if is_write { "It may have been done in part" } else { "(complete)" });
        await_end_of(&servers);
        assert_complete(&references(&mut mcp), &USES_OF_FIND);
        assert_eq!(sandbox.read("app.py"), PYTHON[0].1);
    }
}

#[test]
#[cfg(unix)]
fn a_host_that_hangs_costs_a_deadline_and_then_the_client_runs_alone() {
    let (sandbox, _) = hosted(&[("TOOL_TIMEOUT", 3)]);
    let mut mcp = sandbox.serve();
    await_complete(&mut mcp);
    let host = sandbox.host();
    processes::signal(host, "STOP");
    let (first, second) = (mcp.try_call("list_dir", json!({})), mcp.try_call("list_dir", json!({})));
    processes::signal(host, "CONT");
    assert_holds(&first.text, &format!("timeout: the host (pid {host}) does not answer"));
    assert_holds(&second.text, "app.py");
}

#[test]
#[cfg(unix)]
fn without_a_private_folder_for_its_socket_the_client_runs_alone() {
    let (sandbox, _) = hosted(&[]);
    let folder = sandbox.home().join("hosts");
    sandbox.call("list_dir", json!({}));
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&folder.metadata().unwrap()) & 0o077, 0);
    sandbox.run(&["stop"]);
    std::fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o777)).unwrap();
    let mut mcp = sandbox.serve();
    assert_complete(&references(&mut mcp), &USES_OF_FIND);
    assert_holds(&mcp.call("get_current_config", json!({})), "standalone, because");
}

#[test]
fn standalone_and_clean_env_share_no_server_with_other_clients() {
    let (sandbox, script) = hosted(&[]);
    let mut clients =
        [&[][..], &["--standalone"], &["--clean-env"], &["--clean-env"]].map(|flags| serve(&sandbox, flags));
    clients.iter_mut().for_each(|mcp| assert_complete(&references(mcp), &USES_OF_FIND));
    assert_eq!((script.starts(), sandbox.hosts().len()), (3, 2));
}

#[test]
fn changed_settings_take_effect_in_a_running_host() {
    let (sandbox, script) = hosted(&[]);
    let mut mcp = sandbox.serve();
    references(&mut mcp);
    sandbox.write(".symbridge/project.yml", "ignored_paths: other.py\nlanguages: [go]\nread_only: true");
    assert_lacks(&mcp.call("find_symbol", json!({ "name_path": "find" })), "other.py");
    assert_holds(&references(&mut mcp), "(partial");
    assert_holds(&mcp.error("replace_symbol_body", new_run()), "read_only");
    await_end_of(&script.processes());
}

#[test]
#[cfg(unix)]
fn a_root_that_is_deleted_and_made_again_is_read_anew() {
    for is_moved in [false, true] {
        let (sandbox, script) = hosted(&[]);
        let mut mcp = sandbox.serve();
        references(&mut mcp);
        match is_moved {
            true => std::fs::rename(&sandbox.root, sandbox.outside().join("earlier")).unwrap(),
            false => std::fs::remove_dir_all(&sandbox.root).unwrap(),
        }
        sandbox.write("fresh.py", "def find():\n    return 0\n");
        let found = |mcp: &mut Mcp| places(&mcp.call("find_symbol", json!({ "name_path": "find" }))).0;
        assert_eq!(found(&mut mcp), ["fresh.py:1-2"]);
        sandbox.write("later.py", "def find():\n    return 0\n");
        assert_eq!(found(&mut mcp), ["fresh.py:1-2", "later.py:1-2"]);
        await_end_of(&script.processes());
    }
}

#[test]
fn cancelling_and_hanging_up_stop_the_work_in_the_host() {
    let (sandbox, script) = hosted(&[]);
    script.always(REFERENCES, Fault::AwaitCancellation);
    let mut mcp = sandbox.serve();
    let await_count = |method: &str, count| eventually(method, || script.received(method).len() == count);
    let call = mcp.start_call(FIND_REFERENCES, of_find());
    await_count(REFERENCES, 1);
    mcp.notify("notifications/cancelled", json!({ "requestId": call }));
    await_count("$/cancelRequest", 1);
    mcp.start_call(FIND_REFERENCES, of_find());
    await_count(REFERENCES, 2);
    drop(mcp);
    await_count("$/cancelRequest", 2);
}

#[test]
fn a_path_in_a_linked_worktree_goes_to_that_worktrees_host() {
    let (sandbox, _) = hosted(&[]);
    let commands: [&[&str]; 4] =
        [&["init"], &["add", "."], &["commit", "-m", "First"], &["worktree", "add", "../branch"]];
    commands.iter().for_each(|arguments| sandbox.git(arguments));
    let (mut mcp, mut edit) = (sandbox.serve(), new_run());
    mcp.status();
    edit["relative_path"] = json!(sandbox.outside().join("branch/app.py"));
    assert_holds(&mcp.call("replace_symbol_body", edit), "/branch");
    assert_holds(&sandbox.read("../branch/app.py"), "find(2)");
    assert_eq!((&*sandbox.read("app.py"), sandbox.hosts().len()), (PYTHON[0].1, 2));

    let create = |path: Value| json!({ "op": "create_file", "relative_path": path, "content": "" });
    let edits = [create(json!("here.py")), create(json!(sandbox.outside().join("branch/there.py")))];
    assert_holds(&mcp.error("apply_edits", json!({ "edits": edits })), "different worktrees");
}
