//! Other calls go on during a check of the whole project, and the check stays right.

use symbridge_tests::script::Fault;

use super::*;

const DIAGNOSTIC: &str = "textDocument/diagnostic";

/// Starts a check whose request about the first file meets `fault`. No time limit can end its wait.
fn held_check(fault: Fault) -> (Sandbox, Mcp, u64) {
    let (sandbox, script) = python(&[("LSP_REQUEST_TIMEOUT", 3600), ("TOOL_TIMEOUT", 3600)]);
    script.once(DIAGNOSTIC, fault);
    let mut mcp = sandbox.serve();
    let check = mcp.start_call("check_compilation", json!({}));
    eventually("the check's request was held up", || !script.has_faults());
    (sandbox, mcp, check)
}

#[test]
fn a_read_is_answered_while_the_check_is_held_up() {
    let (_sandbox, mut mcp, check) = held_check(Fault::AwaitCancellation);
    assert_complete(&references(&mut mcp), &USES_OF_FIND);
    assert!(mcp.unclaimed.iter().all(|message| message["id"] != check));
}

#[test]
fn the_check_gives_way_to_an_edit_and_then_goes_on() {
    let (_sandbox, mut mcp, check) = held_check(Fault::AwaitCancellation);
    let edit = json!({ "name_path": "search", "body": "def search():\n    return Missing", "preview": true });
    assert_holds(&mcp.call("replace_symbol_body", edit), "introduces 1 error");

    let answer = mcp.answer(check).text;
    assert_holds(&answer, "clean: 0 errors in the project (complete)");
    assert_holds(&answer, "checked 3 files");
}

#[test]
fn a_file_that_changes_after_it_was_asked_about_is_checked_again() {
    let (sandbox, mut mcp, check) = held_check(Fault::LateReply);
    sandbox.write("app.py", format!("{}\nprint(Missing)\n", PYTHON[0].1));
    // The next request releases the reply, which says that the old text is clean.
    references(&mut mcp);

    let answer = mcp.answer(check).text;
    assert_holds(&answer, "broken: 1 error in the project (complete)");
    assert_holds(&answer, "'Missing'");
}
