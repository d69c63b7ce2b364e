//! The results of the tools for memories and for notes on symbols.

use serde_json::json;

use super::result;
use crate::sandbox;

#[test]
fn a_replaced_memory_names_its_backup() {
    let sandbox = sandbox(&[]);
    let write = |content: &str| result(&sandbox, "write_memory", json!({ "memory_name": "style", "content": content }));
    assert_eq!(write("Tabs."), json!({ "kind": "written", "name": "style", "backup": null }));

    let backup = write("Spaces.")["backup"].take();
    assert_eq!(std::fs::read_to_string(backup.as_str().unwrap()).unwrap(), "Tabs.");
    assert_eq!(result(&sandbox, "read_memory", json!({ "memory_name": "style" }))["code"], "Spaces.");
    assert_eq!(result(&sandbox, "list_memories", json!({}))["rows"], json!([{ "name": "style" }]));
}

#[test]
fn a_note_tells_that_its_symbol_has_changed() {
    let sandbox = sandbox(&[("a.py", "def one(): pass\n")]);
    let added = result(&sandbox, "annotate", json!({ "action": "add", "name_path": "one", "text": "Slow." }));
    let id = added["id"].as_str().unwrap();
    assert_eq!(added, json!({ "kind": "added", "id": id, "name_path": "one" }));

    sandbox.write("a.py", "def one(x): pass\n");
    let listed = result(&sandbox, "annotate", json!({ "action": "list" }));
    assert_eq!(listed["rows"][0]["symbol"], json!({ "kind": "changed", "path": "a.py", "signature": "def one(x)" }));

    let found = result(&sandbox, "find_symbol", json!({ "name_path": "one" }));
    let expected = json!([{ "id": id, "text": "Slow.", "written_for": { "path": "a.py", "signature": "def one()" } }]);
    assert_eq!(found["rows"][0]["notes"], expected);
}

#[test]
fn an_unreadable_note_is_a_gap() {
    let sandbox = sandbox(&[(".symbridge/annotations/x.md", "no heading")]);
    let expected = json!([{
        "kind": "unreadable_notes", "paths": [".symbridge/annotations/x.md"],
        "text": ".symbridge/annotations/x.md cannot be read",
    }]);
    assert_eq!(result(&sandbox, "annotate", json!({ "action": "list" }))["coverage"]["gaps"], expected);
}
