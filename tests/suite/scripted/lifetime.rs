//! However a server's time ends, none of its processes is left.

use symbridge_tests::script::Fault;

use super::*;

/// Returns symbridge's exit code.
fn check_ending(script: &Script, mut mcp: Mcp, end: impl FnOnce(&mut Mcp)) -> Option<i32> {
    assert_complete(&references(&mut mcp), &USES_OF_FIND);
    let tree = processes::descendants(mcp.id());
    assert!(script.processes().iter().all(|id| tree.contains(id)), "the server and its child run");
    end(&mut mcp);
    let code = mcp.exit_status().code();
    await_end_of(&tree);
    code
}

#[test]
fn killing_symbridge_leaves_no_process() {
    let (sandbox, script) = python(&[]);
    check_ending(&script, sandbox.serve(), |mcp| {
        // A stopped server cannot notice that its input has closed.
        processes::signal(mcp.server_process().unwrap(), "STOP");
        processes::signal(mcp.id(), "KILL");
    });
}

#[test]
fn closing_the_input_ends_symbridge_and_its_server() {
    let (sandbox, script) = python(&[]);
    assert_eq!(check_ending(&script, sandbox.serve(), Mcp::hang_up), Some(0));
}

#[test]
fn sigterm_ends_symbridge_and_its_server() {
    let (sandbox, script) = python(&[]);
    assert_eq!(check_ending(&script, sandbox.serve(), |mcp| processes::signal(mcp.id(), "TERM")), Some(0));
}

#[test]
fn a_server_that_ignores_shutdown_does_not_keep_symbridge_alive() {
    let (sandbox, script) = python(&[("LSP_SHUTDOWN_TIMEOUT", 3600)]);
    script.always("shutdown", Fault::Hang);
    assert_eq!(check_ending(&script, sandbox.serve(), Mcp::hang_up), Some(0));
}

#[test]
fn closing_the_input_during_a_load_leaves_no_process() {
    let (sandbox, script) = python(&[("LOAD_WAIT", 3600), ("TOOL_TIMEOUT", 3600)]);
    script.hold_loading();
    let mut mcp = sandbox.serve();
    mcp.start_call(FIND_REFERENCES, of_find());
    script.await_received("initialized");
    mcp.hang_up();
    assert!(mcp.exit_status().success());
    await_end_of(&script.processes());
}

#[test]
fn an_idle_server_is_asked_to_exit_and_is_started_again_when_needed() {
    let (sandbox, script) = python(&[("LSP_IDLE", 1), ("LSP_SHUTDOWN_TIMEOUT", 3600)]);
    let mut mcp = sandbox.serve();
    await_complete(&mut mcp);
    await_state(&mut mcp, "NotStarted");
    await_end_of(&script.processes());
    assert_eq!(script.received("shutdown").len(), script.starts());
    await_complete(&mut mcp);
    assert_eq!(script.violations(), [""; 0]);
}

#[test]
fn a_server_that_is_working_on_a_request_is_not_idle() {
    let (sandbox, script) = python(&[("LSP_IDLE", 1), ("LSP_REQUEST_TIMEOUT", 4)]);
    script.always(REFERENCES, Fault::AwaitCancellation);
    assert_holds(&references(&mut sandbox.serve()), "did not answer textDocument/references within 4 s");
}

#[test]
fn a_call_that_meets_a_server_shutting_down_gets_the_next_one() {
    let (sandbox, script) = python(&[("LSP_IDLE", 2), ("LSP_SHUTDOWN_TIMEOUT", 3)]);
    script.once("shutdown", Fault::Ignore);
    let mut mcp = sandbox.serve();
    await_complete(&mut mcp);
    script.await_received("shutdown");
    assert_complete(&references(&mut mcp), &USES_OF_FIND);
}
