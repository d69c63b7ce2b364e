//! What a real server and the real compiler add to the relation graph.

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use crate::servers::{on_csharp_servers, with_csharp_server};
use crate::support::tested_ledger;

on_csharp_servers!(a_ready_server_confirms_users_narrows_tests_and_guards_the_handoff);

fn a_ready_server_confirms_users_narrows_tests_and_guards_the_handoff(server: &str) {
    let ledger = with_csharp_server(tested_ledger("csharp"), server);
    ledger.write(
        "Tests/Texts.cs",
        "public class Texts { [Fact] public void Cuts() => Same(Money.Euro, \"EUR R\".Split(' ')[0]); }",
    );
    ledger.commit_all();
    let mut mcp = ledger.serve();
    let split = json!({ "name_path": "Money/Split" });
    let by_name = mcp.call("get_impact", split.clone());
    assert_holds(&by_name, "(0 confirmed)");
    assert_holds(&by_name, "Texts/Cuts > Money/Split");
    assert_holds(&mcp.status(), "NotStarted");

    ledger.replace("Core/Money.cs", "Split(int parts)", "Split(string parts)");
    assert_holds(&mcp.error("review_changes", json!({ "handoff": true })), "Services/Bank.cs");
    ledger.replace("Core/Money.cs", "Split(string parts)", "Split(long parts)");
    assert_holds(&mcp.call("review_changes", json!({ "handoff": true })), "- Compiler: clean");

    // Confirming stops after a few seconds, and goes on from there in the next call.
    let mut confirmed = String::new();
    symbridge_tests::eventually("the server had answered", || {
        confirmed = mcp.call("get_impact", split.clone());
        !confirmed.contains("Texts/Cuts")
    });
    assert_holds(&confirmed, "used by:\n");
    assert_holds(&confirmed, " Bank/Fee\n");
    assert_lacks(&confirmed, "unverified");
}
