//! The results of `get_context`, `get_impact`, `review_changes` and `find_wiring`.

use serde_json::{Value, json};
use symbridge_tests::{Sandbox, assert_holds, assert_lacks};

use super::{printed, result};
use crate::repository;

const SECRET: &str = "made-up-Pw-91x";
const KEY_LINE: &str = "TWFkZVVwS2V5TGluZUZvclRlc3RzMDEyMzQ1Njc4OWFiY2RlZmdoaWprbG1ub3Bx";

fn shop() -> Sandbox {
    repository(&[
        ("prices.py", "def discounted(price):\n    return price - 7\n"),
        ("test_prices.py", "from prices import discounted\n\ndef test_rebate():\n    assert discounted(7) == 0\n"),
    ])
}

fn syntax() -> Value {
    json!({ "status": "syntax", "gaps": [] })
}

fn rebate_test() -> Value {
    json!({ "kind": "test", "path": "test_prices.py", "line": 3, "name_path": "test_rebate", "via": ["discounted"] })
}

#[test]
fn context_has_each_declaration_with_its_reason_and_code() {
    let context = result(&shop(), "get_context", json!({ "name_paths": ["discounted"] }));
    assert_eq!(context["kind"], "declarations");
    assert_eq!(context["coverage"], syntax());
    assert_eq!(
        context["rows"][0],
        json!({
            "path": "prices.py", "start_line": 1, "end_line": 2, "name_path": "discounted",
            "reason": { "kind": "asked_for" },
            "shows": "body", "code": "def discounted(price):\n    return price - 7", "more_lines": 0,
        })
    );
}

#[test]
fn a_task_that_matches_nothing_has_folders_for_rows() {
    let context = result(&shop(), "get_context", json!({ "query": "zeppelin" }));
    assert_eq!(context["kind"], "no_match");
    assert_eq!(context["task"], json!({ "grade": "insufficient", "unknown_words": ["zeppelin"] }));
}

#[test]
fn context_hides_secrets_in_bodies_signatures_and_outlines() {
    let sandbox = shop();
    let padding = "\n".repeat(60);
    sandbox.write("Db.cs", format!("class Db {{\n  const string ApiKey = \"{SECRET}\";{padding}}}\n"));
    sandbox.write("keys.py", format!("def material():\n    return '''\n{KEY_LINE}\n'''\n"));
    for name_path in ["Db", "Db/ApiKey", "material"] {
        let all = printed(&sandbox, "get_context", json!({ "name_paths": [name_path] }));
        assert_holds(&all["result"].to_string(), "[REDACTED:");
        assert_lacks(&all.to_string(), SECRET);
        assert_lacks(&all.to_string(), KEY_LINE);
    }
    // That argument turns the hiding off for the tools that have it.
    let with_body = printed(&sandbox, "get_context", json!({ "name_paths": ["Db"], "include_body": true }));
    assert_lacks(&with_body.to_string(), SECRET);
}

#[test]
fn an_impact_has_its_users_and_tests_as_rows() {
    let impact = result(&shop(), "get_impact", json!({ "name_path": "discounted" }));
    assert_eq!(impact["is_public"], true);
    assert_eq!(impact["tests"], 1);
    let user = json!({
        "kind": "user", "certainty": "likely",
        "path": "test_prices.py", "start_line": 3, "end_line": 4, "name_path": "test_rebate",
    });
    let rows = impact["rows"].as_array().unwrap();
    assert!(rows.contains(&user), "{impact}");
    assert_eq!(rows.last(), Some(&rebate_test()));
}

#[test]
fn a_review_has_changes_users_and_tests_as_rows() {
    let shop = shop();
    let complete = json!({ "status": "complete", "gaps": [] });
    assert_eq!(
        result(&shop, "review_changes", json!({})),
        json!({ "kind": "unchanged", "base": "HEAD", "head": null, "files": 0, "coverage": complete })
    );

    shop.replace("prices.py", "(price)", "(price, code)");
    let review = result(&shop, "review_changes", json!({}));
    let rows = review["rows"].as_array().unwrap();
    let kinds: Vec<&Value> = rows.iter().map(|row| &row["kind"]).collect();
    assert_eq!(kinds, ["declaration", "usage", "test_summary", "test"]);
    assert_eq!(review["breaking"], 1);
    assert_eq!(
        rows[0],
        json!({
            "kind": "declaration", "path": "prices.py", "start_line": 1, "end_line": 2, "name_path": "discounted",
            "change": "signature", "api": "breaking",
            "signature": "def discounted(price, code)", "old_signature": "def discounted(price)",
            "has_other_body": false, "moved_from": null, "successor": null,
        })
    );
    assert_eq!(rows[3], rebate_test());
}

#[test]
fn too_many_changed_files_are_a_gap() {
    let shop = shop();
    shop.write("a.txt", "a");
    shop.write("b.txt", "b");
    let review = result(&shop, "review_changes", json!({ "max_changed_files": 1 }));
    assert_eq!(review["kind"], "too_many_files");
    assert_eq!(review["coverage"]["gaps"][0]["kind"], "too_many_changed_files");
    assert_eq!(review["rows"], json!([{ "path": "a.txt" }, { "path": "b.txt" }]));
}

#[test]
fn a_refused_handoff_keeps_its_verdict() {
    let shop = shop();
    shop.replace("prices.py", "(price)", "(price");
    let refused = printed(&shop, "review_changes", json!({ "handoff": true }));
    assert_eq!(refused["code"], "refused");
    assert_eq!(refused["result"]["kind"], "refused");
    assert_eq!(refused["result"]["verdict"]["errors"]["rows"][0]["path"], "prices.py");
}

#[test]
fn a_review_and_a_handoff_hide_a_secret_in_a_signature() {
    let shop = shop();
    shop.replace("prices.py", "(price)", &format!("(price, password='{SECRET}')"));
    for handoff in [false, true] {
        let all = printed(&shop, "review_changes", json!({ "handoff": handoff }));
        assert_holds(&all["result"].to_string(), "password='[REDACTED:secret]'");
        assert_lacks(&all.to_string(), SECRET);
    }
}

#[test]
fn wiring_has_a_role_for_each_row() {
    let sandbox = repository(&[
        ("Shop.csproj", "<Project Sdk=\"Microsoft.NET.Sdk.Web\"/>"),
        (
            "Program.cs",
            "builder.Services.AddScoped<IMail, SmtpMail>();\ninterface IMail { }\nclass SmtpMail : IMail { }\n",
        ),
    ]);
    let registration = json!({
        "kind": "registration", "lifetime": "scoped", "service": "IMail", "implementation": "SmtpMail",
        "is_self": false, "key": null, "creation": "constructor", "notes": [],
    });
    assert_eq!(
        result(&sandbox, "find_wiring", json!({ "kind": "service", "query": "IMail" })),
        json!({
            "kind": "service", "query": "IMail", "basis": "name",
            "wires": 1, "undecided": 0, "uses": 0, "unlisted_undecided": 0, "coverage": syntax(),
            "rows": [{ "path": "Program.cs", "line": 1, "wiring": registration, "role": "wires" }],
            "skipped_rows": 0, "total_rows": 1, "next_cursor": null, "has_list_changed": false,
        })
    );
}
