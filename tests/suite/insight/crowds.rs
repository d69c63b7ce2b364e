//! Answers about projects in which many declarations share a name, a base or a file.

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds};

/// `code` for each number below `count`, which stands for `$n`.
fn repeated(code: &str, count: usize) -> String {
    (0..count).map(|number| code.replace("$n", &number.to_string()) + "\n").collect()
}

/// A file for each number below `count`, as a repository's one commit.
pub(super) fn crowd(path: &str, code: &str, count: usize, others: &[(&str, &str)]) -> Sandbox {
    let sandbox = crate::sandbox(others).with_programs(&["git"]);
    for number in (0..count).map(|it| it.to_string()) {
        sandbox.write(&path.replace("$n", &number), code.replace("$n", &number));
    }
    sandbox.commit_all();
    sandbox
}

#[test]
fn an_interface_has_all_its_implementers_and_each_of_those_all_its_callers() {
    let code =
        "class C$n(IJob next) : IJob { public int Run() => 41; public int Go() => next.Run(); int Idle() => 0; }";
    let sandbox = crowd("C$n.cs", code, 300, &[("IJob.cs", "interface IJob { int Run(); }")]);
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("get_impact", json!({ "name_path": "IJob/Run" })), "300 users (0 confirmed), 300 related");
    assert_holds(&mcp.call("get_impact", json!({ "name_path": "C7/Run" })), "300 users (0 confirmed), 1 related");
    assert_holds(&mcp.call("get_impact", json!({ "name_path": "C7/Idle" })), ": 0 users");
    assert_holds(&mcp.call("find_dead_code", json!({})), "301 dead, 0 unresolved, 0 uncertain");
    sandbox.replace("C7.cs", "41", "42");
    assert_holds(&mcp.call("review_changes", json!({})), "C7/Run, 300 by name: C0/Go, C1/Go, C10/Go");
}

#[test]
fn a_type_in_many_parts_has_each_user_once() {
    let code = "partial class Client { public void Send$n() { } }\nclass User$n { void Go(Client client) { } }";
    let answer = |tool, arguments| crowd("C$n.cs", code, 150, &[]).call(tool, arguments);
    assert_holds(&answer("get_impact", json!({ "name_path": "Client" })), ": 300 users");
    assert_holds(&answer("get_context", json!({ "name_paths": ["Client"] })), "300 declarations");
}

#[test]
fn wiring_tells_apart_the_namesakes_of_many_namespaces() {
    let code = "namespace Shop.F$n;\nclass Ask : IRequest;\nclass Handler$n : IRequestHandler<Ask> { }";
    let sender = "using Shop.F7;\nclass Page { void Go() => mediator.Send(new Ask()); }";
    let sandbox = crowd("F$n.cs", code, 40, &[("Page.cs", sender)]);
    assert_holds(&sandbox.call("get_impact", json!({ "name_path": "Handler7" })), "Ask sent in Page/Go");
    assert_holds(&sandbox.call("get_impact", json!({ "name_path": "Handler8" })), "1 piece of wiring");
}

#[test]
fn each_implementation_of_a_service_is_wired_to_all_its_consumers() {
    let code = "class Job$n(IJob next) : IJob { static void Add() => services.AddScoped<IJob, Job$n>(); }";
    let sandbox = crowd("Job$n.cs", code, 40, &[]);
    assert_holds(&sandbox.call("get_impact", json!({ "name_path": "Job7" })), "41 pieces of wiring");
    assert_holds(
        &sandbox.call("find_wiring", json!({ "kind": "service", "query": "Job7" })),
        "IJob injected into Job39",
    );
}

#[test]
fn tests_of_several_batches_are_chosen_from_one_file() {
    let tests = format!("from app import *\n{}", repeated("def test_$n(): f$n()", 2500));
    let code = repeated("def f$n(): return $n + 1", 2500);
    let sandbox = crate::repository(&[("app.py", &code), ("test_app.py", &tests)]);
    sandbox.replace("app.py", "return 2400 + 1", "return 2400 + 2");
    let chosen = sandbox.call("run_tests", json!({ "affected": true, "dry_run": true }));
    assert_holds(&chosen, "1 of 2500 tests affected by 1 changed declaration");
    assert_holds(&chosen, "test_2400 > f2400");
}

#[test]
fn name_paths_in_a_large_file_are_as_short_as_they_can_be() {
    let code = repeated("namespace N$n { class Same { } class C$n { } }", 200);
    let dead = crate::sandbox(&[("All.cs", &code)]).call("find_dead_code", json!({}));
    assert_holds(&dead, "8 class /N7/Same\n  8 class C7\n");
}
