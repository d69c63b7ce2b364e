//! The contract with Roslyn and csharp-ls for checking and editing, and servers that fail at it.

use symbridge_tests::assert_lacks;
use symbridge_tests::script::Fault;

use super::csharp::{CSHARP_LS, ROSLYN, SERVERS, shop};
use super::*;

const DIAGNOSTIC: &str = "textDocument/diagnostic";

fn replace(name_path: &str, body: &str) -> Value {
    json!({ "name_path": name_path, "body": body, "verify": "compile" })
}

/// The scripted server takes any `Find` for any other, so this leaves only one.
fn one_find(server: super::csharp::Server) -> (Sandbox, Script) {
    let (sandbox, script) = shop(server);
    std::fs::remove_file(sandbox.root.join("Core/Users.cs")).unwrap();
    (sandbox, script)
}

#[test]
fn a_change_that_breaks_another_project_is_refused_and_leaves_no_trace() {
    for (sandbox, script) in SERVERS.map(one_find) {
        let (mut mcp, before) = (sandbox.serve(), sandbox.read("Core/Orders.cs"));
        let refusal = mcp.error("replace_symbol_body", replace("Find", "public int Seek(int id) { return id; }"));
        assert_holds(&refusal, "introduces 2 errors");
        assert_holds(&refusal, "Api/Endpoint.cs\n  7:67 CS0103");
        assert_eq!(sandbox.read("Core/Orders.cs"), before);
        assert_holds(&mcp.call("check_compilation", json!({})), "clean: 0 errors");
        assert_holds(&mcp.call("replace_symbol_body", replace("First", "public int First() { return 1; }")), ": clean");
        assert_eq!(script.violations(), [""; 0]);
    }
}

#[test]
fn a_file_that_csharp_ls_has_twice_does_not_count_as_checked() {
    let (sandbox, script) = one_find(CSHARP_LS);
    script.set("no-shared-framework", "");
    let frameworks = "<PropertyGroup><TargetFrameworks>net8.0;net9.0</TargetFrameworks></PropertyGroup></Project>";
    sandbox.replace("Core/Core.csproj", "</Project>", frameworks);
    let mut mcp = sandbox.serve();
    let answer = mcp.call("replace_symbol_body", replace("First", "public int First() { return Lost; }"));
    assert_holds(&answer, "`dotnet build` ran on a copy, because Core/Orders.cs is not in exactly one project");
    let whole = mcp.call("check_compilation", json!({}));
    assert!(whole.starts_with("unknown: 0 errors"), "{whole}");
}

#[test]
fn of_roslyns_analyzer_findings_only_those_that_fail_a_build_count() {
    let (sandbox, _) = one_find(ROSLYN);
    let mut mcp = sandbox.serve();
    let refusal = mcp.error("replace_symbol_body", replace("First", "public int First() { return bad_template; }"));
    assert_holds(&refusal, "SYSLIB1014");
    let harmless = "public int First() { return could_be_static + bad_style; }";
    assert_holds(&mcp.call("replace_symbol_body", replace("First", harmless)), ": clean");
}

#[test]
fn csharp_ls_renames_one_overload_only() {
    let (sandbox, _) = one_find(CSHARP_LS);
    sandbox.replace(
        "Core/Orders.cs",
        "    public int First",
        "    public int Find(string name) { return 0; }\n    public int First",
    );
    let expected = sandbox.read("Core/Orders.cs").replace("Find(int", "Seek(int").replace("Find(1", "Seek(1");
    let answer = sandbox.call("rename_symbol", json!({ "name_path": "Orders/Find(int)", "new_name": "Seek" }));
    assert_eq!(sandbox.read("Core/Orders.cs"), expected, "{answer}");
    assert_holds(&sandbox.read("Api/Endpoint.cs"), "orders.Seek(2)");
}

#[test]
fn what_a_compiler_refused_stays_refused_after_a_restart() {
    let (sandbox, _) = one_find(ROSLYN);
    assert_holds(
        &sandbox.call("replace_symbol_body", replace("First", "public int First() { return Lost; }")),
        "refused:",
    );
    assert_holds(&sandbox.call("apply_change", json!({})), "refused:");
    assert_holds(&sandbox.call("apply_change", json!({ "allow_errors": true })), "introduces 1 error");
    assert_holds(&sandbox.read("Core/Orders.cs"), "Lost");
}

#[test]
fn a_preview_that_a_compiler_refused_later_stays_refused_after_a_restart() {
    let (sandbox, script) = one_find(ROSLYN);
    script.always(DIAGNOSTIC, Fault::Error);
    let before = sandbox.read("Core/Orders.cs");
    let preview = |body| json!({ "name_path": "First", "body": body, "preview": true });
    let mut mcp = sandbox.serve();
    let unchecked = mcp.call("replace_symbol_body", preview("public int First() { return Lost; }"));
    assert_holds(&unchecked, ": unverified");
    let id = &unchecked.split_once("apply_change id=").unwrap().1[..8];
    mcp.call("replace_symbol_body", preview("public int First() { return 7; }"));

    script.clear_faults();
    assert_holds(&mcp.error("apply_change", json!({ "id": id })), "introduces 1 error");

    // This call has a process of its own, in which no server is running.
    assert_holds(&sandbox.call("apply_change", json!({ "id": id })), "refused:");
    assert_eq!(sandbox.read("Core/Orders.cs"), before);

    // A new client gets the history's newest change by default, and the refusal has not made the older one that.
    sandbox.call("apply_change", json!({}));
    assert_holds(&sandbox.read("Core/Orders.cs"), "return 7;");
}

#[test]
fn the_first_write_starts_the_server_and_is_checked() {
    let (sandbox, script) = one_find(ROSLYN);
    let edit = json!({ "name_path": "First", "body": "public int First() { return Lost; }" });
    assert_holds(&sandbox.serve().error("replace_symbol_body", edit), "introduces 1 error");
    assert_eq!(script.starts(), 1);
}

#[test]
fn a_kept_change_can_be_checked_at_another_level_than_it_was_made() {
    let (sandbox, _script) = one_find(ROSLYN);
    let mut mcp = sandbox.serve();
    let body = "public int First() { return Lost; }";
    mcp.call("replace_symbol_body", json!({ "name_path": "First", "body": body, "verify": "none", "preview": true }));
    assert_holds(&mcp.error("apply_change", json!({ "verify": "compile" })), "introduces 1 error");

    mcp.call("replace_symbol_body", json!({ "name_path": "First", "body": "public int First() { return 7; }" }));
    assert_holds(&mcp.call("apply_change", json!({ "undo": true, "verify": "none" })), "unverified");
    assert_lacks(&sandbox.read("Core/Orders.cs"), "return 7;");
}

#[test]
fn a_check_that_outlasts_its_wait_is_written_and_a_later_answer_brings_the_verdict_once() {
    let (sandbox, script) = one_find(ROSLYN);
    let sandbox = sandbox.with_env("SYMBRIDGE_LOAD_WAIT_SECONDS", "1");
    script.hold_loading();
    let mut mcp = sandbox.serve();
    let edit = json!({ "name_path": "First", "body": "public int First() { return Lost; }" });
    let written = mcp.call("replace_symbol_body", edit);
    assert_holds(&written, "unverified");
    assert_holds(&sandbox.read("Core/Orders.cs"), "Lost");

    script.finish_loading();
    let mut ask = || mcp.call("find_symbol", json!({ "name_path_pattern": "First" }));
    symbridge_tests::eventually("the verdict comes", || ask().contains("introduces 1 error"));
    assert_lacks(&ask(), "introduces");
}

#[test]
fn no_answer_is_never_taken_for_no_errors() {
    for fault in [Fault::NullResult, Fault::WrongShape, Fault::Error, Fault::Crash, Fault::AwaitCancellation] {
        let (sandbox, script) = python(&[("LSP_REQUEST_TIMEOUT", 2)]);
        script.always(DIAGNOSTIC, fault);
        let mut mcp = sandbox.serve();
        assert!(mcp.call("check_compilation", json!({})).starts_with("unknown"), "{fault:?}");
        assert_holds(&mcp.call("replace_symbol_body", replace("run", "def run():\n    return Lost")), ": unverified: ");
    }
}

#[test]
fn a_file_that_is_in_no_project_is_not_clean() {
    let (sandbox, _) = one_find(ROSLYN);
    sandbox.write("Stray.cs", "class Stray\n{\n    int A() { return 1; }\n}\n");
    let answer = sandbox.call("replace_symbol_body", replace("A", "int A() { return 2; }"));
    assert_holds(&answer, "unverified: no new error was found, but Stray.cs is in no loaded project");
}

#[test]
fn an_old_error_never_blocks_and_excuses_no_second_one() {
    let (sandbox, _) = python(&[]);
    sandbox.write("old.py", "def a():\n    return Lost\n\ndef b():\n    return 1\n");
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("insert_before_symbol", replace("a", "def c():\n    return 2")), ": clean");
    assert_holds(
        &mcp.call("replace_symbol_body", replace("a", "def a():\n    x = 1\n    return x + Lost")),
        "1 error from before",
    );
    assert_holds(&mcp.error("replace_symbol_body", replace("b", "def b():\n    return Lost")), "introduces 1 error");
}

#[test]
fn no_question_is_answered_for_trial_text_even_if_the_trial_is_cancelled() {
    let (sandbox, script) = python(&[]);
    let mut mcp = sandbox.serve();
    references(&mut mcp);
    script.once(DIAGNOSTIC, Fault::AwaitCancellation);
    let trial = mcp.start_call("check_compilation", json!({ "relative_path": "app.py", "content": "\n\n\nfind(1)\n" }));
    script.await_received(DIAGNOSTIC);
    let question = mcp.start_call(FIND_REFERENCES, of_find());
    mcp.status();
    assert_eq!(script.received(REFERENCES).len(), 1);
    mcp.notify("notifications/cancelled", json!({ "requestId": trial }));
    assert_complete(&mcp.answer(question).text, &USES_OF_FIND);
    let opened = script.received("textDocument/didOpen").into_iter().map(|it| it["params"]["textDocument"].clone());
    let last = opened.rev().find(|it| it["uri"].as_str().unwrap().ends_with("app.py")).unwrap();
    assert_eq!(last["text"], sandbox.read("app.py"));
}

#[test]
fn each_candidate_gets_its_own_verdict_and_nothing_is_written() {
    let (sandbox, _) = python(&[]);
    let candidates = ["def find(a, b):\n    return Lost\n", "def find(a, b):\n    return a\n"];
    let answer = sandbox.call("check_compilation", json!({ "relative_path": "orders.py", "candidates": candidates }));
    assert_holds(&answer, "candidate 1: broken: 1 error");
    assert_holds(&answer, "candidate 2: clean");
    assert_eq!(sandbox.read("orders.py"), PYTHON[1].1);
}

#[test]
fn a_baseline_outlasts_a_restart_and_moved_lines() {
    let (sandbox, _) = python(&[]);
    let since = || sandbox.call("check_compilation", json!({ "since_baseline": true }));
    assert_holds(&since(), "not_found: no baseline");
    sandbox.write("old.py", "a = Lost\nb = Gone\n");
    assert_holds(&sandbox.call("check_compilation", json!({ "mark_baseline": true })), "broken: 2 errors");
    sandbox.write("old.py", "\n\nc = New\na = Lost\n");
    let answer = since();
    assert_holds(&answer, "broken: 1 new error since the baseline, 1 fixed, 1 from before");
    assert!(answer.contains("'New'") && !answer.contains("'Lost'"), "{answer}");
}

#[test]
fn a_rename_follows_minimal_edits_and_moves_the_file() {
    let (sandbox, script) = one_find(ROSLYN);
    sandbox.write("notes.md", "See Orders.\n");
    let (mut mcp, before) = (sandbox.serve(), sandbox.read("Core/Orders.cs"));
    let answer = mcp.call("rename_symbol", json!({ "name_path": "Orders", "new_name": "OrdersStore" }));
    assert_holds(&answer, "Orders remains in 1 place, which may mean it\nnotes.md\n  1 See Orders.");
    assert_holds(&sandbox.read("Api/Endpoint.cs"), "Get(OrdersStore orders)");
    assert_eq!(sandbox.read("Core/OrdersStore.cs"), before.replace("class Orders", "class OrdersStore"));
    assert!(!sandbox.root.join("Core/Orders.cs").exists());
    mcp.call("apply_change", json!({ "undo": true }));
    assert_eq!((sandbox.read("Core/Orders.cs"), sandbox.root.join("Core/OrdersStore.cs").exists()), (before, false));
    assert_eq!(script.violations(), [""; 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_private_file_stays_private_when_it_is_moved_and_brought_back() {
    use crate::writing::access::{ACCESS_LIST, access, private_but_for_one_user};

    let (sandbox, _script) = one_find(ROSLYN);
    let file = sandbox.root.join("Core/Orders.cs");
    xattr::set(&file, ACCESS_LIST, &private_but_for_one_user()).unwrap();
    let before = access(&file);
    let mut mcp = sandbox.serve();
    mcp.call("rename_symbol", json!({ "name_path": "Orders", "new_name": "OrdersStore" }));
    assert_eq!(access(&file.with_file_name("OrdersStore.cs")), before);
    mcp.call("apply_change", json!({ "undo": true }));
    assert_eq!(access(&file), before);
}

#[test]
fn a_rename_that_falls_short_or_clashes_is_refused() {
    let (sandbox, script) = one_find(ROSLYN);
    let (mut mcp, before) = (sandbox.serve(), sandbox.read("Core/Orders.cs"));
    let mut refusal = |name: &str| mcp.error("rename_symbol", json!({ "name_path": "Find", "new_name": name }));
    assert_holds(&refusal("1 bad-name"), "is not a valid name");
    assert_holds(&refusal("Limit"), "Limit is in use");
    assert_holds(&refusal("First"), "First is in use");
    script.set("rename", "nothing");
    assert_holds(&refusal("Seek"), "gave no edits");
    script.set("rename", "declaration");
    assert_holds(&refusal("Seek"), "no edit for any of its uses");
    assert_eq!(sandbox.read("Core/Orders.cs"), before);
}

#[test]
fn a_rename_that_a_local_would_capture_is_refused() {
    let (sandbox, _) = python(&[]);
    sandbox.write("app.py", "from orders import find\n\ndef run(seek):\n    return find(seek)\n");
    let mut arguments = of_find();
    arguments["new_name"] = "seek".into();
    assert_holds(&sandbox.call("rename_symbol", arguments), "seek means something else where it would be used");
}

#[test]
fn unconfirmed_uses_stop_a_rename_or_a_delete_until_that_is_allowed() {
    let (sandbox, _) = one_find(ROSLYN);
    sandbox.write("Api/Page.razor", "<p>@orders.First()</p>");
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.error("safe_delete_symbol", json!({ "name_path": "First" })), "Api/Page.razor\n  1 ");
    let refusal = mcp.error("rename_symbol", json!({ "name_path": "First", "new_name": "Earliest" }));
    assert_holds(&refusal, "unverified, by name only:\nApi/Page.razor");
    assert_lacks(&sandbox.read("Core/Orders.cs"), "Earliest");
    assert_holds(&mcp.call("apply_change", json!({ "allow_errors": true })), "First remains in 1 place");
    assert_holds(&sandbox.read("Core/Orders.cs"), "Earliest");
}

#[test]
fn what_runs_without_being_named_is_not_taken_for_unused() {
    let (sandbox, _) = python(&[]);
    let code = "class Codec(Encoder):\n    def default(self): ...\n    def __str__(self): ...\n@route\ndef page(): ...\n@cache\ndef idle(): ...\ndef test_it(): ...\n";
    sandbox.write("tests/a.py", code);
    sandbox.write("a.go", "package a\nconst (\n\tNew = iota\n\tSpare\n\tPaid\n)\nfunc init() {}\n");
    let mut mcp = sandbox.serve();
    let reasons = [
        ("default", "override"),
        ("__str__", "by its name"),
        ("page", "decorator"),
        ("test_it", "test runner"),
        ("Spare", "other values"),
        ("init", "entry point"),
    ];
    for (name, reason) in reasons {
        assert_holds(&mcp.error("safe_delete_symbol", json!({ "name_path": name })), reason);
    }
    assert_holds(
        &mcp.error("rename_symbol", json!({ "name_path": "default", "new_name": "other" })),
        "may have to keep its name",
    );
    mcp.call("safe_delete_symbol", json!({ "name_path": "idle" }));
    assert_eq!(sandbox.read("tests/a.py"), code.replace("@cache\ndef idle(): ...\n", ""));
}

#[test]
fn a_fix_is_found_in_its_group_and_made_for_the_whole_file() {
    let (sandbox, script) = one_find(ROSLYN);
    let good = sandbox.read("Core/Orders.cs").replace("return Find(1)", "return First(First())");
    sandbox.write("Core/Orders.cs", good.replace("return First(First())", "return Frist(Fisrt())"));
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("list_diagnostics", json!({ "project": "core" })), "CS0103 error ×2 (fixable)");
    assert_holds(&mcp.error("apply_fixes", json!({ "ids": "CS9999" })), "reports no CS9999 there");
    assert_holds(&mcp.call("apply_fixes", json!({ "ids": "cs0103" })), "fixed 2 CS0103 by \"Change to 'First'\"");
    assert_eq!(sandbox.read("Core/Orders.cs"), good);
    assert_eq!(script.violations(), [""; 0]);
}
