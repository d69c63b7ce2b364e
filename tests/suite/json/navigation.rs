//! The results of the tools that find declarations and their uses. No language server is running.

use serde_json::json;
use symbridge_tests::Sandbox;

use super::{printed, result};

const ORDER: &str = "\
namespace Shop;
public class Order : Entity
{
    /// Sums up.
    public int Total() => 1;
    public int Twice() => Total() * 2;
}
public class Entity { }
";

fn shop() -> Sandbox {
    crate::sandbox(&[("Order.cs", ORDER)])
}

#[test]
fn a_symbol_comes_with_its_details_and_body() {
    let arguments = json!({ "name_path": "Total", "include_info": true, "include_body": true });
    let found = result(&shop(), "find_symbol", arguments);
    let expected = json!({
        "pattern": "Total", "path": "", "is_ignored": false, "matches": 1,
        "coverage": { "status": "syntax", "gaps": [] },
        "rows": [{
            "path": "Order.cs", "start_line": 5, "end_line": 5, "kind": "method",
            "name_path": "Order/Total", "signature": "public int Total()",
            "info": {
                "full_name_path": "/Shop/Order/Total", "visibility": "public", "bases": [],
                "attributes": null, "doc": "Sums up.",
            },
        }],
        "skipped_rows": 0, "total_rows": 1, "next_cursor": null, "has_list_changed": false,
        "bodies": [{
            "kind": "shown", "path": "Order.cs", "start_line": 5, "end_line": 5, "name_path": "Order/Total",
            "hash": found["bodies"][0]["hash"].as_str().unwrap(), "code": "    public int Total() => 1;",
        }],
        "nearest": null,
    });
    assert_eq!(found, expected);
}

#[test]
fn a_misspelled_name_gives_the_nearest() {
    let found = result(&shop(), "find_symbol", json!({ "name_path": "Totl" }));
    assert_eq!(found["rows"], json!([]));
    assert_eq!(found["nearest"]["rows"][0]["name_path"], "Order/Total");
}

#[test]
fn an_outline_counts_the_members_that_it_hides() {
    let overview = result(&shop(), "get_symbols_overview", json!({ "relative_path": "." }));
    let expected = json!({
        "path": "Order.cs", "level": 0, "start_line": 2, "end_line": 7, "kind": "class", "name": "Order",
        "overload": null, "signature": "public class Order : Entity", "hidden_members": 2,
    });
    assert_eq!(overview["kind"], "folder");
    assert_eq!(overview["rows"][0], expected);
}

#[test]
fn a_use_of_a_name_is_unverified() {
    let uses = result(&shop(), "find_referencing_symbols", json!({ "name_path": "Total", "mode": "syntax" }));
    let expected = json!({
        "mode": "syntax", "name": "Total", "uses": 1, "files": 1,
        "coverage": { "status": "syntax", "gaps": [] },
        "rows": [{
            "path": "Order.cs", "line": 6, "name_path": "Order/Twice", "code": "public int Twice() => Total() * 2;",
            "is_indirect": false, "is_unverified": true, "before": [], "after": [],
        }],
        "skipped_rows": 0, "total_rows": 1, "next_cursor": null, "has_list_changed": false,
    });
    assert_eq!(uses, expected);
}

#[test]
fn a_secret_that_only_its_declaration_gives_away_is_hidden() {
    let code =
        "class Keys\n{\n    const string Salt = \"s\";\n    const string Password =\n        \"hunter2\" + Salt;\n}\n";
    let sandbox = crate::sandbox(&[("Keys.cs", code)]);
    let printed = printed(&sandbox, "find_referencing_symbols", json!({ "name_path": "Salt", "mode": "syntax" }));
    assert_eq!(printed["result"]["rows"][0]["code"], "\"[REDACTED:secret]\" + Salt;");
    assert!(!printed.to_string().contains("hunter2"), "{printed}");
}

#[test]
fn a_link_names_its_relation_and_its_target() {
    let hierarchy = result(&shop(), "get_type_hierarchy", json!({ "name_path": "Entity", "direction": "derived" }));
    let expected = json!([{
        "relation": "derived_type", "of": "Entity", "target": "declaration",
        "path": "Order.cs", "start_line": 2, "end_line": 7, "kind": "class",
        "name_path": "Order", "signature": "public class Order : Entity",
        "call_lines": [], "is_unverified": true, "is_cycle": false,
    }]);
    assert_eq!(hierarchy["rows"], expected);
    assert_eq!(hierarchy["counts"], json!([{ "relation": "derived_type", "confirmed": 0, "unverified": 1 }]));
    assert_eq!(hierarchy["coverage"]["status"], "partial");
}

#[test]
fn a_position_gives_a_definition_or_candidates() {
    let sandbox = shop();
    let at_line = |line: u32| {
        result(&sandbox, "get_symbol_info", json!({ "relative_path": "Order.cs", "line": line, "name_path": "Total" }))
    };
    let declared = at_line(5);
    assert_eq!(declared["kind"], "definition");
    assert_eq!(declared["subject"], json!({ "kind": "symbol" }));
    assert_eq!(declared["declarations"][0]["info"]["doc"], "Sums up.");

    let used = at_line(6);
    assert_eq!(used["kind"], "candidates");
    assert_eq!(used["name_use"], json!({ "name": "Total", "path": "Order.cs", "line": 6, "is_example": false }));
    assert_eq!(used["coverage"]["gaps"][0]["kind"], "no_server_answer");
    assert_eq!(used["rows"][0]["name_path"], "Order/Total");
}
