use serde_json::json;
use symbridge_tests::assert_holds;

#[test]
fn it_gives_users_relatives_and_tests_and_says_how_sure_each_is() {
    assert_eq!(
        super::shop().call("get_impact", json!({ "name_path": "Orders/Find" })),
        "Orders/Find is public API: 2 users (0 confirmed), 1 related declaration, 0 pieces of wiring, 1 test (syntax)\n\
         bases, overrides and derived types, by name:\nsrc/Orders.cs\n  2 IOrders/Find\n\
         unverified, by name only:\nsrc/Checkout.cs\n  4-7 Checkout/Run\n\
         tests that can reach it:\ntests/Tests.cs\n  1 Tests/Buys > Checkout/Run > Orders/Find\n\
         unverified, by a name that may well mean something else:\nsrc/Maze.cs\n  1 Maze/Walk"
    );
}

#[test]
fn a_type_has_its_wiring_and_a_public_member_of_a_hidden_type_is_no_api() {
    let shop = super::shop();
    let service = shop.call("get_impact", json!({ "name_path": "IOrders" }));
    assert_holds(&service, "by name:\nsrc/Orders.cs\n  3-11 Orders\nwiring:\n");
    assert_holds(&service, "src/Program.cs\n  1 scoped IOrders -> Orders");
    assert_holds(&shop.call("get_impact", json!({ "name_path": "Run" })), "Checkout/Run is not public API");
    assert_holds(&shop.call("get_impact", json!({ "name_path": "Find" })), "ambiguous:");
}

#[test]
fn it_works_in_a_script_language() {
    let sandbox = crate::sandbox(&[
        ("a.ts", "function load() {}\nfunction hidden() {}\nexport { load as get };"),
        ("b.ts", "import { get } from './a';\nexport function show() { get(); }"),
    ]);
    let answer = sandbox.call("get_impact", json!({ "name_path": "load" }));
    assert_holds(&answer, "load is public API: 1 user");
    assert_holds(&answer, "b.ts\n  2 show");
    assert_holds(&sandbox.call("get_impact", json!({ "name_path": "hidden" })), "hidden is not public API: 0 users");
}

#[test]
fn private_names_and_default_exports_have_users() {
    let sandbox = crate::sandbox(&[
        ("a.ts", "export default function first() {}\nexport class K { #m() {} go() { this.#m(); } }"),
        ("b.ts", "import other from './a';\nexport function show(k) { other(); k.m(); }"),
    ]);
    assert_holds(&sandbox.call("get_impact", json!({ "name_path": "first" })), "b.ts\n  2 show");
    let private = sandbox.call("get_impact", json!({ "name_path": "#m" }));
    assert!(private.contains(": 1 user ") && private.ends_with("K/go"), "{private}");
}
