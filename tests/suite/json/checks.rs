//! Tests of the results of `check_compilation` and `list_diagnostics`. To the scripted server, a capitalised word that
//! nothing declares is an error.

use std::path::Path;

use serde_json::{Value, json};
use symbridge_tests::script::Script;
use symbridge_tests::{Sandbox, assert_lacks};

use super::{printed, result};

const BROKEN: &str = "def run():\n    return Lost\n";

fn project(source: &str) -> Sandbox {
    let sandbox = crate::sandbox(&[("app.py", source)]);
    Script::install(Path::new(env!("CARGO_BIN_EXE_scripted-server")), sandbox.bin().join("pyright-langserver"));
    sandbox
}

fn error_of_broken() -> Value {
    json!({
        "path": "app.py", "line": 2, "column": 12, "severity": "error", "id": "CS0103",
        "message": "The name 'Lost' does not exist in the current context", "code": "return Lost", "hints": [],
    })
}

#[test]
fn lines_and_columns_of_errors_count_from_one() {
    let checked = result(&project(BROKEN), "check_compilation", json!({}));
    assert_eq!(checked["kind"], "saved");
    assert_eq!(checked["verdict"], json!({ "status": "broken", "gaps": [] }));
    assert_eq!(checked["rows"], json!([error_of_broken()]));
}

#[test]
fn errors_of_the_baseline_leave_the_verdict_clean() {
    let sandbox = project(BROKEN);
    assert_eq!(result(&sandbox, "check_compilation", json!({ "mark_baseline": true }))["marked_baseline"], true);

    let checked = result(&sandbox, "check_compilation", json!({ "since_baseline": true }));
    assert_eq!(checked["verdict"]["status"], "clean");
    assert_eq!(checked["since_baseline"], json!({ "fixed": 0, "remaining": 1 }));
    assert_eq!(checked["rows"], json!([]));
}

#[test]
fn each_candidate_has_a_verdict() {
    let arguments = json!({ "relative_path": "app.py", "candidates": ["def run():\n    return 1\n", BROKEN] });
    let checked = result(&project(BROKEN), "check_compilation", arguments);
    assert_eq!(checked["kind"], "unsaved");
    assert_eq!(checked["candidates"][0]["verdict"]["status"], "clean");

    let same_as_saved = &checked["candidates"][1];
    assert_eq!(same_as_saved["verdict"]["status"], "broken");
    assert_eq!(same_as_saved["verdict"]["errors"], json!({ "rows": [error_of_broken()], "total_rows": 1 }));
    assert_eq!(same_as_saved["errors_in_saved_file"], 1);
}

#[test]
fn diagnostics_are_counted_by_id() {
    let listed = result(&project(BROKEN), "list_diagnostics", json!({}));
    assert_eq!(listed["counts"], json!([{ "id": "CS0103", "severity": "error", "count": 1, "is_fixable": true }]));
    assert_eq!(listed["rows"], json!([error_of_broken()]));
}

#[test]
fn a_secret_on_the_line_of_an_error_is_hidden() {
    let sandbox = project("def run():\n    return Lost(password=\"hunter2hunter2\")\n");
    let answer = printed(&sandbox, "check_compilation", json!({}));
    assert_lacks(&answer.to_string(), "hunter2");
    assert_eq!(answer["result"]["rows"][0]["code"], "return Lost(password=\"[REDACTED:secret]\")");
}
