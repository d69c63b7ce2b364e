//! Memories and annotations.

use serde_json::{Value, json};
use symbridge_tests::{assert_holds, assert_lacks};

use crate::sandbox;

fn named(name: &str) -> Value {
    json!({ "memory_name": name })
}

fn memory(name: &str, content: &str) -> Value {
    json!({ "memory_name": name, "content": content })
}

#[test]
fn a_memory_is_a_markdown_file_and_its_earlier_text_is_kept() {
    let sandbox = sandbox(&[]);
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("check_onboarding_performed", json!({})), "has not been done");
    assert_holds(&mcp.call("onboarding", json!({})), "write_memory");
    mcp.call("write_memory", memory("api/errors.md", "Throw\r\nnothing"));
    mcp.call("edit_memory", json!({ "memory_name": "api/errors", "needle": "w\nnothing", "repl": "w\nearly" }));
    assert_eq!(sandbox.read(".symbridge/memories/api/errors.md"), "Throw\r\nearly");
    assert_holds(&mcp.call("check_onboarding_performed", json!({})), "api/errors");
    assert_holds(&mcp.error("read_memory", named("api/error")), "Did you mean api/errors?");

    mcp.call("write_memory", memory("style", "tabs"));
    assert_holds(&mcp.error("rename_memory", json!({ "old_name": "style", "new_name": "api/errors" })), "conflict:");
    mcp.call("rename_memory", json!({ "old_name": "style", "new_name": "global/style" }));
    assert_eq!(mcp.call("list_memories", json!({})), "2 memories\napi/errors\nglobal/style");
    assert_eq!(sandbox.read("../home/config/memories/style.md"), "tabs");
    let deleted = mcp.call("delete_memory", named("api/errors"));
    assert_eq!(sandbox.read(deleted.split_once("kept in ").unwrap().1), "Throw\r\nearly");
}

#[test]
fn memories_are_limited_in_length_listed_by_topic_and_edited_throughout() {
    let sandbox = sandbox(&[(".symbridge/memories/api/verbs.md", "a.b a.b"), (".symbridge/memories/style.md", "tabs")]);
    let mut mcp = sandbox.serve();
    let at_most = |max_chars: i32| json!({ "memory_name": "style", "content": "größe", "max_chars": max_chars });
    assert_holds(&mcp.error("write_memory", at_most(4)), "too_large:");
    assert_eq!(mcp.call("read_memory", named("style")), "tabs");
    for max_chars in [5, -1] {
        mcp.call("write_memory", at_most(max_chars));
    }
    assert_eq!(mcp.call("read_memory", named("style")), "größe");
    assert_eq!(mcp.call("list_memories", json!({ "topic": "api" })), "1 memory\napi/verbs");

    let mut edit = json!({ "memory_name": "api/verbs", "needle": ".", "repl": "-", "mode": "literal" });
    assert_holds(&mcp.error("edit_memory", edit.clone()), "ambiguous:");
    edit["allow_multiple_occurrences"] = true.into();
    mcp.call("edit_memory", edit);
    assert_eq!(mcp.call("read_memory", named("api/verbs")), "a-b a-b");
}

#[test]
fn serenas_memories_are_used_where_they_are() {
    let sandbox = sandbox(&[(".serena/memories/old.md", "\u{feff}kept"), ("../serena/memories/mine.md", "everywhere")]);
    let mut mcp = sandbox.serve();
    assert_eq!(mcp.call("read_memory", json!({ "memory_file_name": "old.md" })), "kept");
    assert_eq!(mcp.call("read_memory", named("global/mine")), "everywhere");
    mcp.call("write_memory", memory("new", "text"));
    assert_eq!(sandbox.read(".serena/memories/new.md"), "text");
    assert!(!sandbox.root.join(".symbridge").exists());
    sandbox.write(".symbridge/memories/earlier.md", "not hidden");
    assert_eq!(mcp.call("read_memory", named("earlier")), "not hidden");
}

#[test]
#[cfg(unix)]
fn no_name_or_link_leads_out_of_the_memories() {
    let sandbox = sandbox(&[(".symbridge/memories/a.md", ""), ("../private/key.md", "secret")]);
    std::os::unix::fs::symlink(sandbox.outside().join("private"), sandbox.root.join(".symbridge/memories/out"))
        .unwrap();
    let mut mcp = sandbox.serve();
    for name in ["../../../private/key", "global/../key", "/key", "", "out/key"] {
        mcp.error("read_memory", named(name));
        mcp.error("write_memory", memory(name, "lost"));
    }
    assert_eq!(sandbox.read("../private/key.md"), "secret");
}

#[test]
fn a_note_stays_with_its_overload_through_edits_and_moves() {
    let sandbox = sandbox(&[("A.cs", "class A { void Find(int id) { } void Find(string name) { } }")]);
    let mut mcp = sandbox.serve();
    let added = mcp.call("annotate", json!({ "action": "add", "name_path": "Find(string)", "text": "Ignores case" }));
    std::fs::remove_file(sandbox.root.join("A.cs")).unwrap();
    assert_holds(&mcp.call("annotate", json!({ "action": "list" })), "(no such symbol now): Ignores case");

    sandbox.write("B.cs", "class A { void Find(string name) { } void Find(int id) { } }");
    assert_holds(
        &mcp.call("find_symbol", json!({ "name_path": "Find(string)" })),
        "(written for `void Find(string name)` in A.cs): Ignores case",
    );
    assert_holds(&mcp.call("annotate", json!({ "action": "list" })), "(now shown on `void Find(string name)` in B.cs)");
    assert_lacks(&mcp.call("find_symbol", json!({ "name_path": "Find(int)" })), "Ignores case");
    mcp.call("annotate", json!({ "action": "retract", "id": added.split(' ').nth(2).unwrap() }));
    assert_eq!(mcp.call("annotate", json!({ "action": "list" })), "0 notes");
}

#[test]
fn version_1_of_a_note_is_read_and_a_later_one_is_named() {
    let note = "---\r\nversion: 1\r\npath: \"a.py\"\r\nsymbol: \"/run\"\r\nsignature: \"def run()\"\r\n---\r\nSlow\r\n";
    let later = note.replace("version: 1", "version: 2");
    let notes = [(".symbridge/annotations/one.md", note), (".symbridge/annotations/two.md", &later)];
    let listed =
        sandbox(&notes).with_files(&[("a.py", "def run(): pass")]).call("annotate", json!({ "action": "list" }));
    assert_eq!(listed, "1 note (partial: .symbridge/annotations/two.md cannot be read)\na.py\n  one /run: Slow");
}
