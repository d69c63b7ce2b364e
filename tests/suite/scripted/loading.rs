//! Starting, loading and failing to.

use serde_json::json;
use symbridge_tests::script::{Fault, START};
use symbridge_tests::{assert_holds, assert_lacks, eventually, places};

use super::*;

#[test]
fn no_server_starts_until_a_compiler_is_needed() {
    let (sandbox, script) = python(&[]);
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("find_symbol", json!({ "name_path_pattern": "find" })), "(syntax)");
    mcp.call("get_symbols_overview", json!({ "relative_path": "app.py" }));
    mcp.call(FIND_REFERENCES, json!({ "name_path": "find", "mode": "syntax" }));
    assert_holds(&mcp.status(), "NotStarted");
    assert_eq!(script.starts(), 0);

    assert_complete(&references(&mut mcp), &USES_OF_FIND);
    assert_holds(&mcp.status(), "Ready");
    assert_eq!(script.starts(), 1);
}

#[test]
fn racing_calls_start_one_server_and_ask_it_nothing_while_it_loads() {
    let (sandbox, script) = python(&[]);
    script.hold_loading();
    let mut mcp = sandbox.serve();
    let calls: Vec<u64> = (0..16).map(|_| mcp.start_call(FIND_REFERENCES, of_find())).collect();
    script.await_received("initialized");
    assert_holds(&mcp.status(), "Loading");
    assert!(script.received(REFERENCES).is_empty());

    script.finish_loading();
    calls.into_iter().for_each(|call| assert_complete(&mcp.answer(call).text, &USES_OF_FIND));
    assert_eq!(script.starts(), 1);
}

#[test]
fn a_call_during_a_long_load_reports_progress_and_answers_from_the_index() {
    let (sandbox, script) = python(&[("LOAD_WAIT", 5)]);
    script.hold_loading();
    let mut mcp = sandbox.serve();
    let call = json!({ "name": FIND_REFERENCES, "arguments": of_find(), "_meta": { "progressToken": "mine" } });
    let call = mcp.send("tools/call", call);
    let answer = mcp.answer(call).text;
    assert_holds(&answer, "(partial: pyright is still loading");
    assert_eq!(places(&answer), (vec![], ["app.py:1", "app.py:4", "other.py:5"].map(String::from).into()));
    assert_holds(&mcp.status(), "Loading");
    let progress = mcp.unclaimed.iter().find(|it| it["method"] == "notifications/progress").unwrap();
    assert_eq!(progress["params"]["progressToken"], "mine");

    script.finish_loading();
    await_state(&mut mcp, "Ready");
    assert_complete(&references(&mut mcp), &USES_OF_FIND);
    assert_eq!(script.starts(), 1);
}

#[test]
fn a_load_that_never_ends_is_a_failure() {
    let (sandbox, script) = python(&[("LSP_LOAD_TIMEOUT", 1)]);
    script.hold_loading();
    let mut mcp = sandbox.serve();
    assert_holds(&references(&mut mcp), "did not finish loading within 1 s");
    assert_holds(&mcp.status(), "Failed");
}

#[test]
fn a_server_that_never_answers_initialize_is_ended() {
    let (sandbox, script) = python(&[("LSP_REQUEST_TIMEOUT", 1)]);
    script.always("initialize", Fault::Ignore);
    let mut mcp = sandbox.serve();
    assert_holds(&references(&mut mcp), "did not answer initialize within 1 s");
    eventually("it ended", || !processes::any_alive(&script.processes()));
    script.clear_faults();
    await_complete(&mut mcp);
}

#[test]
fn a_failed_start_quotes_the_last_lines_of_stderr() {
    let (sandbox, script) = python(&[]);
    script.once(START, Fault::Crash);
    let mut mcp = sandbox.serve();
    for text in [references(&mut mcp), await_state(&mut mcp, "Failed")] {
        assert_holds(&text, if cfg!(windows) { "exit code: 3" } else { "exit status: 3" });
        assert_holds(&text, "the disk is on fire");
        assert_lacks(&text, "Server.Main");
    }
    assert_complete(&references(&mut mcp), &USES_OF_FIND);
}

#[test]
fn a_server_that_dies_on_every_request_has_its_stderr_quoted() {
    let (sandbox, script) = python(&[]);
    script.always(REFERENCES, Fault::Crash);
    let answer = references(&mut sandbox.serve());
    assert_holds(&answer, "(partial: ");
    assert_holds(&answer, "the disk is on fire");
}

#[test]
fn a_flood_on_stderr_does_not_flood_the_failure() {
    let (sandbox, script) = python(&[]);
    script.once(START, Fault::FloodStderr);
    script.once("initialize", Fault::Crash);
    let answer = references(&mut sandbox.serve());
    assert_holds(&answer, "the disk is on fire");
    assert!(answer.lines().next().unwrap().len() < 2000, "{answer}");
}

#[test]
fn a_crash_loop_backs_off_until_a_project_file_changes() {
    let (sandbox, script) = python(&[]);
    script.always(START, Fault::Crash);
    let mut mcp = sandbox.serve();
    let mut calls = 0;
    eventually("a call was turned away", || {
        calls += 1;
        references(&mut mcp).contains("it will be tried again in")
    });
    assert_eq!(script.starts(), calls - 1);

    script.clear_faults();
    sandbox.write("pyrightconfig.json", "{}");
    assert_complete(&references(&mut mcp), &USES_OF_FIND);
}

#[test]
fn a_changed_project_file_restarts_the_server_and_a_changed_source_does_not() {
    let (sandbox, script) = python(&[]);
    let mut mcp = sandbox.serve();
    references(&mut mcp);
    let first = script.processes();
    sandbox.write("new.py", "from orders import find\n");
    let uses = ["app.py:1", "app.py:4", "new.py:1"];
    assert_complete(&references(&mut mcp), &uses);
    assert_eq!(script.starts(), 1);

    sandbox.write("pyrightconfig.json", "{}");
    assert_complete(&references(&mut mcp), &uses);
    assert_eq!((script.starts(), script.received("shutdown").len()), (2, 1));
    await_end_of(&first);
}

#[test]
fn a_server_path_runs_only_in_a_project_named_on_the_command_line() {
    let settings = "ls_specific_settings:\n  python:\n    server_path: ./from-the-repository\n";
    let sandbox = crate::sandbox(&PYTHON).with_files(&[(".symbridge/project.yml", settings)]);
    let script = install_at(&sandbox.root.join("from-the-repository"));
    let mut found = Mcp::connect(sandbox.command(&["serve"]));
    assert_holds(&references(&mut found), "only a project that is registered, or named on symbridge's command line");
    found.call("activate_project", json!({ "project": sandbox.root }));
    assert_holds(&references(&mut found), "(partial: ");
    sandbox.run(&["index"]);
    sandbox.run(&["doctor"]);
    assert_eq!(script.journal(), [] as [Value; 0]);

    assert_complete(&references(&mut sandbox.serve()), &USES_OF_FIND);
}
