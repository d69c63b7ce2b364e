//! Deadlines, cancellation, hangs, and output that breaks the protocol.

use serde_json::json;
use symbridge_tests::assert_lacks;
use symbridge_tests::script::{Fault, START};

use super::*;

#[track_caller]
fn assert_references_get_cancelled(script: &Script, earlier: usize) {
    let id = script.received(REFERENCES)[earlier]["id"].clone();
    let is_cancelled = || script.received("$/cancelRequest").iter().any(|it| it["params"]["id"] == id);
    eventually("the request was cancelled", is_cancelled);
}

/// Starts a call, and returns once the server has its request.
fn start_references(mcp: &mut Mcp, script: &Script) -> u64 {
    let call = mcp.start_call(FIND_REFERENCES, of_find());
    eventually("the fault struck", || !script.has_faults());
    call
}

fn check_deadline(limit: &str) {
    let (sandbox, script) = python(&[(limit, 3)]);
    let mut mcp = sandbox.serve();
    await_complete(&mut mcp);
    let earlier = script.received(REFERENCES).len();
    script.once(REFERENCES, Fault::AwaitCancellation);
    assert_lacks(&mcp.try_call(FIND_REFERENCES, of_find()).text, "(complete)");
    assert_references_get_cancelled(&script, earlier);
    await_complete(&mut mcp);
}

#[test]
fn the_request_deadline_cancels_the_request() {
    check_deadline("LSP_REQUEST_TIMEOUT");
}

#[test]
fn the_tool_deadline_cancels_the_request() {
    check_deadline("TOOL_TIMEOUT");
}

#[test]
fn a_cancelled_call_cancels_its_request_and_keeps_the_server() {
    let (sandbox, script) = python(&[("LSP_REQUEST_TIMEOUT", 3600), ("TOOL_TIMEOUT", 3600)]);
    script.once(REFERENCES, Fault::AwaitCancellation);
    let mut mcp = sandbox.serve();
    let call = start_references(&mut mcp, &script);
    mcp.notify("notifications/cancelled", json!({ "requestId": call }));
    assert_references_get_cancelled(&script, 0);
    assert_complete(&references(&mut mcp), &USES_OF_FIND);
    assert_eq!(script.starts(), 1);
}

#[test]
fn other_calls_go_on_while_a_server_hangs() {
    let (sandbox, script) = python(&[("LSP_REQUEST_TIMEOUT", 3600), ("TOOL_TIMEOUT", 3600)]);
    script.once(REFERENCES, Fault::Hang);
    let mut mcp = sandbox.serve();
    let call = start_references(&mut mcp, &script);
    assert_holds(&mcp.call("find_symbol", json!({ "name_path_pattern": "search" })), "other.py");
    let server = mcp.server_process().unwrap();
    assert!(mcp.unclaimed.iter().all(|message| message["id"] != call));

    processes::signal(server, "KILL");
    assert_complete(&mcp.answer(call).text, &USES_OF_FIND);
}

/// `disable` makes a sound server useless; it must be replaced with its whole tree.
fn check_replaced(disable: impl FnOnce(&Sandbox, &Script, u32)) {
    let (sandbox, script) = python(&[("LSP_REQUEST_TIMEOUT", 2)]);
    let mut mcp = sandbox.serve();
    await_complete(&mut mcp);
    let first = script.processes();
    disable(&sandbox, &script, mcp.server_process().unwrap());
    assert_holds(&references(&mut mcp), "(partial: pyright did not answer");
    await_complete(&mut mcp);
    await_end_of(&first);
}

#[test]
fn a_hung_server_is_replaced() {
    check_replaced(|_, script, _| script.once(REFERENCES, Fault::Hang));
}

#[test]
fn a_hung_server_that_keeps_logging_is_replaced() {
    check_replaced(|_, script, _| script.once(REFERENCES, Fault::HangNoisily));
}

#[test]
#[cfg(unix)]
fn a_stopped_server_is_replaced() {
    check_replaced(|_, _, server| processes::signal(server, "STOP"));
}

#[test]
fn a_server_that_stops_reading_is_replaced_though_its_pipe_is_full() {
    check_replaced(|sandbox, script, _| {
        script.once("workspace/didChangeWatchedFiles", Fault::Hang);
        for name in ["a.py", "b.py", "c.py"] {
            sandbox.write(name, format!("# {}\n", "filler ".repeat(10)).repeat(4000));
        }
    });
}

#[test]
fn a_wrong_length_costs_an_answer_and_is_got_over() {
    let (sandbox, script) = python(&[("LSP_REQUEST_TIMEOUT", 2)]);
    let mut mcp = sandbox.serve();
    await_complete(&mut mcp);
    for fault in [Fault::LengthTooShort, Fault::LengthTooLong] {
        script.once(REFERENCES, fault);
        assert_holds(&references(&mut mcp), "(partial: pyright did not answer");
        await_complete(&mut mcp);
    }
}

#[test]
fn noise_costs_nothing() {
    use Fault::*;
    let (sandbox, script) = python(&[]);
    script.once(START, Junk);
    let mut mcp = sandbox.serve();
    for fault in [Junk, FloodStderr, HugeFrame, DuplicateReply, ContentModified, NullResult] {
        script.once(REFERENCES, fault);
        assert_complete(&references(&mut mcp), &USES_OF_FIND);
        assert!(!script.has_faults());
    }
    assert_eq!(script.starts(), 1);
}

#[test]
fn a_read_is_tried_again_when_the_server_dies_under_it() {
    let (sandbox, script) = python(&[]);
    let mut mcp = sandbox.serve();
    for (restarts, fault) in (1..).zip([Fault::Crash, Fault::CrashMidReply, Fault::LengthAbsurd]) {
        script.once(REFERENCES, fault);
        assert_complete(&references(&mut mcp), &USES_OF_FIND);
        assert_eq!(script.starts(), restarts + 1);
    }
}

#[test]
fn an_error_or_a_misshapen_answer_is_partial_and_is_not_remembered() {
    let (sandbox, script) = python(&[]);
    let mut mcp = sandbox.serve();
    for (method, fault) in
        [("textDocument/definition", Fault::Error), (REFERENCES, Fault::Error), (REFERENCES, Fault::WrongShape)]
    {
        script.once(method, fault);
        assert_holds(&references(&mut mcp), "(partial: ");
        assert_complete(&references(&mut mcp), &USES_OF_FIND);
    }
    assert_eq!(script.starts(), 1);
}

#[test]
fn a_late_reply_is_not_taken_for_the_next_one() {
    let (sandbox, script) = python(&[]);
    script.once(REFERENCES, Fault::LateReply);
    let mut mcp = sandbox.serve();
    let call = start_references(&mut mcp, &script);
    mcp.notify("notifications/cancelled", json!({ "requestId": call }));
    assert_references_get_cancelled(&script, 0);
    let of_namesake = json!({ "name_path": "find", "relative_path": "other.py" });
    assert_complete(&mcp.call(FIND_REFERENCES, of_namesake), &["other.py:5"]);
}
