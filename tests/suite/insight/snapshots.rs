use std::path::PathBuf;

use serde_json::json;
use symbridge_tests::{Mcp, Sandbox, assert_holds};

fn snapshot(sandbox: &Sandbox, action: &str, name: &str) -> String {
    sandbox.call("snapshot", json!({ "action": action, "name": name }))
}

fn stored(sandbox: &Sandbox, name: &str) -> PathBuf {
    let mut pending = vec![sandbox.home()];
    while let Some(path) = pending.pop() {
        if path.ends_with(format!("snapshots/{name}.snapshot")) {
            return path;
        }
        pending.extend(path.read_dir().into_iter().flatten().map(|it| it.unwrap().path()));
    }
    panic!("{name} is not stored");
}

#[test]
fn states_are_saved_listed_and_compared_without_git() {
    let sandbox = crate::sandbox(&[("a.py", "def one():\n    return 1\n"), ("notes.txt", "")]);
    assert_eq!(snapshot(&sandbox, "save", "first"), "saved 1 file as first");
    sandbox.write("a.py", "def one(a):\n    return 1\n");
    snapshot(&sandbox, "save", "second");
    sandbox.write("b.py", "def two(): pass\n");
    assert_holds(&snapshot(&sandbox, "list", ""), "2 snapshots\n  first: 1 file, ");
    assert_holds(&snapshot(&sandbox, "diff", "first"), "in 2 files since first; public API: 1 breaking, 1 additive");
    let between = sandbox.call("snapshot", json!({ "action": "diff", "name": "first", "to": "second" }));
    assert_holds(&between, "in 1 file from first to second");
    assert_holds(&between, "1-2 one signature: def one() -> def one(a)");
    assert_eq!(sandbox.root.read_dir().unwrap().count(), 3);
}

#[test]
fn none_is_lost_by_a_slip() {
    let sandbox = crate::sandbox(&[("a.py", "")]);
    snapshot(&sandbox, "save", "first");
    assert_holds(&snapshot(&sandbox, "save", "first"), "conflict:");
    assert_holds(&snapshot(&sandbox, "save", "../first"), "invalid_argument:");
    assert_holds(&snapshot(&sandbox, "diff", "frist"), "Did you mean first?");
    let mut reader = Mcp::connect(sandbox.command(&["serve", "--project", ".", "--tools", "all", "--read-only"]));
    assert_holds(&reader.error("snapshot", json!({ "action": "delete", "name": "first" })), "refused:");
    assert_eq!(snapshot(&sandbox, "delete", "first"), "deleted first");
    assert_eq!(snapshot(&sandbox, "list", ""), "0 snapshots");
}

#[test]
fn version_1_opens_and_what_is_newer_or_damaged_is_named() {
    let sandbox = crate::sandbox(&[("a.py", "")]);
    snapshot(&sandbox, "save", "kept");
    let texts = br#"{"a.py":"def old(): pass\n"}"#;
    // An LZ4 frame with one block that is stored as it is.
    let frame =
        [&[0x04, 0x22, 0x4d, 0x18, 0x60, 0x40, 0x82, texts.len() as u8, 0, 0, 0x80][..], texts, &[0; 4]].concat();
    let diff = |version: u32, frame: &[u8]| {
        let header = format!("{{\"version\":{version},\"saved_at\":0,\"files\":1}}\n");
        std::fs::write(stored(&sandbox, "kept"), [header.as_bytes(), frame].concat()).unwrap();
        snapshot(&sandbox, "diff", "kept")
    };
    assert_holds(&diff(1, &frame), "old removed");
    assert_holds(&diff(2, &frame), "is from a newer symbridge");
    assert_holds(&diff(1, &frame[..20]), "unavailable: the snapshot kept cannot be read");
}
