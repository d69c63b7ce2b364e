use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use super::shop;

const CONTEXT: &str = "get_context";

#[test]
fn the_intent_decides_whose_bodies_come_with_a_symbol() {
    let shop = shop();
    let ask = |intent| shop.call(CONTEXT, json!({ "name_paths": ["Orders/Find"], "intent": intent }));
    let (inspect, modify, diagnose) = (ask("inspect"), ask("modify"), ask("diagnose"));
    assert_holds(
        &inspect,
        "  6-9 Orders/Find (asked for)\n    /// <summary>Looks an order up.</summary>\n    public Order Find(int id)\n",
    );
    assert_holds(&inspect, "  5-8 Prices/Discounted (used by Find, by name): public int Discounted(int price)");
    assert_holds(&inspect, "  4-7 Checkout/Run (uses Find, by name): public Order Run()");
    assert_lacks(&inspect, "Maze");
    assert_eq!([&inspect, &modify, &diagnose].map(|it| it.contains("orders.Find(41)")), [false, true, false]);
    assert_eq!([&inspect, &modify, &diagnose].map(|it| it.contains("price - 7")), [false, false, true]);
}

#[test]
fn a_position_means_the_declaration_around_it() {
    let shop = shop();
    let at = |line: u32| shop.call(CONTEXT, json!({ "relative_path": "src/Prices.cs", "line": line }));
    assert_holds(&at(7), "5-8 Prices/Discounted (holds line 7)\n");
    assert_holds(&at(99), "invalid_argument: src/Prices.cs has 9 lines");
    assert_holds(&shop.call(CONTEXT, json!({})), "invalid_argument: there is nothing to start from");
}

#[test]
fn a_task_is_found_by_split_names_and_comments_and_is_graded() {
    let shop = shop();
    let ask = |task| shop.call(CONTEXT, json!({ "query": task }));
    let found = ask("Fix the discount for a loyal customer");
    assert!(found.starts_with("confident: "), "{found}");
    assert_holds(&found, "(syntax)\nsrc/Prices.cs\n");
    assert_holds(&found, "price - 7");
    let lost = ask("bump dependencies");
    assert!(lost.starts_with("insufficient, and no code has bump, dependencies: "), "{lost}");
    assert_holds(&lost, "\n  src/: Orders.cs, ");
    assert_lacks(&lost, "public");

    shop.write("src/bump.py", "def bump_dependencies():\n    pass\n");
    assert_holds(&ask("bump dependencies"), "src/bump.py\n  1-2 bump_dependencies (matches bump, dependencies)\n");
}

#[test]
fn pages_keep_to_the_budget_and_lose_nothing() {
    let callers: String = (0..60).map(|it| format!("def caller_{it}():\n    shared_step()\n")).collect();
    let long = format!("def shared_step():\n{}{callers}", "    value = other_value + 1\n".repeat(300));
    let sandbox = crate::sandbox(&[("a.py", &long)]);
    let (mut mcp, mut cursor, mut all) = (sandbox.serve(), String::new(), String::new());
    loop {
        let page = mcp.call(CONTEXT, json!({ "name_path": "shared_step", "max_tokens": 400, "cursor": cursor }));
        assert!(page.len() < 400 * 4, "{page}");
        all += &page;
        let Some((_, next)) = page.split_once("cursor=") else { break };
        cursor = next.to_owned();
    }
    assert_holds(&all, " more lines; raise max_tokens");
    assert_eq!(all.matches(" (uses shared_step").count(), 60);
}

#[test]
fn secrets_are_redacted() {
    let shop = shop();
    let secret = ["Xk39", "fPq81zLm", "0TvB7c"].concat();
    shop.write("src/Keys.cs", format!("public class Keys {{ public const string ApiKey = \"{secret}\"; }}"));
    for answer in [
        shop.call(CONTEXT, json!({ "name_path": "Keys" })),
        shop.call(CONTEXT, json!({ "query": "ApiKey" })),
        shop.call("review_changes", json!({ "handoff": true })),
    ] {
        assert_holds(&answer, "Keys");
        assert_lacks(&answer, &secret);
    }
    shop.commit_all();
    shop.replace("src/Keys.cs", "const", "static");
    assert_lacks(&shop.call("review_changes", json!({})), &secret);
}

#[test]
fn code_comes_before_its_tests_unless_the_task_is_about_tests() {
    let sandbox = crate::sandbox(&[
        ("lib.py", "def wrap_help_text(width):\n    return width\n"),
        ("tests/test_it.py", "def test_wrap_help_text_width():\n    width = wrap = help = text = 1\n"),
    ]);
    let first = |task| sandbox.call(CONTEXT, json!({ "query": task })).lines().nth(1).unwrap().to_owned();
    assert_eq!(first("wrap help text width"), "lib.py");
    assert_eq!(first("test wrap help text width"), "tests/test_it.py");
}

#[test]
fn a_name_with_many_meanings_brings_only_the_one_of_the_own_type() {
    let others: String = (0..5).map(|it| format!("struct Other{it} {{ path: u8 }}\n")).collect();
    let code =
        format!("struct Own {{ path: u8 }}\nimpl Own {{ fn show(&self, it: Own) -> u8 {{ it.path }} }}\n{others}");
    let answer = crate::sandbox(&[("src/lib.rs", &code)]).call(CONTEXT, json!({ "name_path": "show" }));
    assert_holds(&answer, "Own/path (used by show");
    assert_lacks(&answer, "Other");
}

#[test]
fn a_message_leads_from_its_sender_to_the_overload_that_handles_it_and_back() {
    let sandbox = crate::repository(&[
        ("Messages.cs", "record Pay : IRequest;\nrecord Refund : IRequest;\n"),
        (
            "Payer.cs",
            "class Payer : IRequestHandler<Pay>, IRequestHandler<Refund>\n{\n    \
             public void Handle(Pay pay) { }\n    public void Handle(Refund refund) { }\n}\n",
        ),
        (
            "Till.cs",
            "class Till\n{\n    void Ring(IMediator mediator)\n    {\n        mediator.Send(new Pay());\n    }\n}\n",
        ),
    ]);
    let context = |name_path: &str| sandbox.call("get_context", json!({ "name_paths": [name_path] }));
    let of_sender = context("Till/Ring");
    assert_holds(&of_sender, "handles a message from Ring");
    assert_holds(&of_sender, "Handle(Pay pay)");
    assert_lacks(&of_sender, "Refund");
    assert_holds(&context("Payer/Handle[0]"), "sends a message to Handle");
    assert_lacks(&context("Payer/Handle[1]"), "Ring");
    assert_holds(&sandbox.call("get_impact", json!({ "name_path": "Payer/Handle[0]" })), "Pay sent in Till/Ring");
}
