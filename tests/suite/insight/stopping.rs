//! A call that is cancelled or out of time stops working, and spoils nothing for the next.
//!
//! Work is counted in the processor's ticks and held against that of the whole call, so neither the
//! machine's speed nor its load matters.

use std::time::Duration;

use serde_json::json;
use symbridge_tests::processes::signal;
use symbridge_tests::{Mcp, Sandbox, assert_holds, eventually};

const TOOL: &str = "find_dead_code";

fn indexed_project() -> Sandbox {
    let class =
        |number| format!("class C$n_{number} : IJob {{ public int Run(IJob next) => next.Run(this) + Id; int Id; }}\n");
    let sandbox = super::crowds::crowd("C$n.cs", &(0..50).map(class).collect::<String>(), 200, &[]);
    assert_eq!(sandbox.run(&["index", "--syntax-only"]).code, Some(0));
    sandbox
}

/// The time that a process has used so far.
fn ticks(process: u32) -> u64 {
    let state = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    let fields = state.rsplit_once(')').unwrap().1.split_whitespace();
    fields.skip(11).take(2).map(|it| it.parse::<u64>().unwrap()).sum()
}

fn ticks_when_idle(process: u32) -> u64 {
    eventually("the process is idle", || {
        let before = ticks(process);
        std::thread::sleep(Duration::from_millis(400));
        ticks(process) == before
    });
    ticks(process)
}

/// The process that does the client's work, with the project open.
fn worker(sandbox: &Sandbox, mcp: &mut Mcp) -> u32 {
    mcp.call("find_symbol", json!({ "name_path": "C0_0" }));
    if sandbox.hosts().is_empty() { mcp.id() } else { sandbox.host() }
}

/// The answer of a call that is left alone, and the ticks that it takes.
fn whole_call(sandbox: &Sandbox) -> (String, u64) {
    let mut mcp = sandbox.serve();
    let process = worker(sandbox, &mut mcp);
    let before = ticks_when_idle(process);
    let answer = mcp.call(TOOL, json!({}));
    (answer, ticks(process) - before)
}

/// Cancels a call when it has done a third of its work. By then it has read the files and is relating them.
fn check_cancelling(prepare: fn(Sandbox) -> Sandbox) {
    let sandbox = indexed_project();
    let (answer, whole) = whole_call(&sandbox);
    let sandbox = prepare(sandbox);
    let mut mcp = sandbox.serve();
    let process = worker(&sandbox, &mut mcp);
    let start = ticks_when_idle(process);
    let call = mcp.start_call(TOOL, json!({}));
    eventually("the call is under way", || ticks(process) - start > whole / 3);
    mcp.notify("notifications/cancelled", json!({ "requestId": call }));
    let at_cancelling = ticks(process);
    let afterwards = ticks_when_idle(process) - at_cancelling;
    assert!(afterwards < whole / 4, "it went on for {afterwards} ticks of {whole}");
    assert_eq!(mcp.call(TOOL, json!({})), answer);
}

#[test]
fn a_cancelled_call_stops() {
    check_cancelling(|sandbox| sandbox);
}

#[test]
fn a_cancelled_call_stops_in_the_host() {
    check_cancelling(Sandbox::with_hosts);
}

#[test]
fn a_call_that_times_out_stops_and_another_client_gets_the_whole_answer() {
    let sandbox = indexed_project();
    let (answer, whole) = whole_call(&sandbox);
    let sandbox = sandbox.with_hosts();
    let mut patient = sandbox.serve();
    let process = worker(&sandbox, &mut patient);
    let mut command = sandbox.command(&["serve", "--project", ".", "--tools", "all"]);
    command.env("SYMBRIDGE_TOOL_TIMEOUT_SECONDS", "1");
    let mut hasty = Mcp::connect(command);
    let start = ticks_when_idle(process);
    let call = hasty.start_call(TOOL, json!({}));
    eventually("the call is under way", || ticks(process) - start > 2);
    // The host is paused past the deadline, which a fast machine would otherwise meet.
    signal(process, "STOP");
    std::thread::sleep(Duration::from_millis(1100));
    signal(process, "CONT");
    assert_holds(&hasty.answer(call).text, "timeout:");
    let at_timeout = ticks(process);
    let afterwards = ticks_when_idle(process) - at_timeout;
    assert!(afterwards < whole / 4, "it went on for {afterwards} ticks of {whole}");
    assert_eq!(patient.call(TOOL, json!({})), answer);
}
