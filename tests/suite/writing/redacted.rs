use serde_json::json;
use symbridge_tests::assert_holds;

use super::{LIMITS, create_file, replace_text, snapshot};
use crate::sandbox;

const HIDDEN: &str = "LIMIT = \"[REDACTED:secret]\"";

#[test]
fn no_write_puts_a_marker_in_place_of_a_secret() {
    let sandbox = sandbox(&[LIMITS]);
    let (before, mut client) = (snapshot(&sandbox.root), sandbox.serve());
    let writes = [
        ("replace_symbol_body", json!({ "name_path": "LIMIT", "body": HIDDEN })),
        (
            "replace_symbol_body",
            json!({ "name_path": "LIMIT", "body": HIDDEN, "verify": "none", "allow_errors": true }),
        ),
        ("apply_edits", json!({ "edits": [replace_text("limits.py", "LIMIT = 10", HIDDEN)] })),
        ("apply_edits", json!({ "edits": [create_file("new.py", HIDDEN)] })),
    ];
    for (tool, arguments) in writes {
        assert_holds(&client.error(tool, arguments), "refused: the new text of");
    }
    assert_eq!(snapshot(&sandbox.root), before);
}

#[test]
fn a_file_that_holds_a_marker_can_be_edited_and_restored() {
    let sandbox = sandbox(&[("limits.py", HIDDEN)]);
    let mut client = sandbox.serve();
    client.call("apply_edits", json!({ "edits": [replace_text("limits.py", "LIMIT", "MOST")] }));
    client.call("replace_symbol_body", json!({ "name_path": "MOST", "body": "MOST = 1" }));
    client.call("apply_change", json!({ "undo": true }));
    assert_eq!(sandbox.read("limits.py"), HIDDEN.replace("LIMIT", "MOST"));
}
