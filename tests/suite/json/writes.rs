//! Tests of the one result that every write gives.

use serde_json::{Value, json};
use symbridge_tests::{Sandbox, assert_holds, assert_lacks};

use super::{printed, result};

const SOURCE: &str = "def one():\n    return 1\n";

fn project() -> Sandbox {
    crate::sandbox(&[("a.py", SOURCE)])
}

/// Returns the arguments that put `code` in place of the `1` of `a.py`.
fn returning(code: &str) -> Value {
    json!({ "relative_path": "a.py", "needle": "1", "repl": code })
}

#[test]
fn a_preview_has_its_verdict_files_and_diff() {
    let sandbox = project();
    let mut arguments = returning("2");
    arguments["preview"] = true.into();
    arguments["verify"] = "none".into();
    let mut preview = result(&sandbox, "replace_content", arguments);

    assert!(preview["change_id"].take().is_string());
    assert!(preview["root"].take().is_string());
    assert_holds(preview["diff"]["patch"].take().as_str().unwrap(), "\n-    return 1\n+    return 2\n");
    let none = json!({ "rows": [], "total_rows": 0 });
    let expected = json!({
        "status": "previewed", "change_id": null, "direction": "apply", "root": null,
        "verdict": {
            "status": "unknown", "errors": none, "uncertain_errors": none, "warnings": none, "preexisting_errors": 0,
            "gaps": [{ "kind": "check_turned_off", "text": "verify=none" }], "checks": [], "was_compiled": false,
        },
        "files": [{ "path": "a.py", "hash": null }],
        "notes": [], "objections": [], "needs_allow_errors": false, "needs_consent": false,
        "diff": { "patch": null, "too_large_files": 0, "withheld_files": [], "is_decoded": false, "exact_patch": null },
    });
    assert_eq!(preview, expected);
    assert_eq!(sandbox.read("a.py"), SOURCE);
}

#[test]
fn the_id_and_the_hash_of_a_write_serve_the_next_calls() {
    let sandbox = project();
    let written = result(&sandbox, "replace_content", returning("2"));
    assert_eq!(written["status"], "written");

    let hash = &written["files"][0]["hash"];
    assert!(hash.is_string(), "{written}");
    let same_text = json!({ "relative_path": "a.py", "needle": "2", "repl": "2", "expected_hash": hash });
    let unchanged = result(&sandbox, "replace_content", same_text);
    assert_eq!(unchanged["status"], "unchanged");
    assert_eq!(unchanged["change_id"], Value::Null);
    assert_eq!(unchanged["verdict"], Value::Null);

    let undone = result(&sandbox, "apply_change", json!({ "id": written["change_id"], "undo": true }));
    assert_eq!(undone["status"], "written");
    assert_eq!(undone["direction"], "undo");
    assert_eq!(sandbox.read("a.py"), SOURCE);
}

#[test]
fn a_refusal_is_an_error_that_keeps_its_verdict() {
    let answer = printed(&project(), "replace_content", returning("1 + ) 2"));
    assert_eq!(answer["is_error"], true);
    assert_eq!(answer["code"], "refused");

    let refusal = &answer["result"];
    assert_eq!(refusal["status"], "refused");
    assert_eq!(refusal["needs_allow_errors"], true);
    assert_eq!(refusal["diff"], Value::Null);
    assert_eq!(refusal["verdict"]["status"], "broken");
    let error = &refusal["verdict"]["errors"]["rows"][0];
    assert_eq!(error["line"], 2);
    assert_eq!(error["code"], "return 1 + ) 2");
}

#[test]
fn a_diff_that_could_show_a_secret_is_withheld() {
    let sandbox = crate::sandbox(&[(".env", "MODE=slow\nDB_PASSWORD=hunter2hunter2\n")]);
    let arguments = json!({ "relative_path": ".env", "needle": "slow", "repl": "fast" });
    let answer = printed(&sandbox, "replace_content", arguments);

    assert_lacks(&answer.to_string(), "hunter2");
    let diff = &answer["result"]["diff"];
    assert_eq!(diff["patch"], "");
    assert_eq!(diff["withheld_files"], json!([".env"]));
    assert_eq!(diff["exact_patch"]["kind"], "saved");
}
