//! The tools that take files as text.

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use crate::sandbox;

#[test]
fn read_file_gives_lines_as_they_are_and_says_how_to_get_the_rest() {
    let long: String = (1..=500).map(|number| format!("line {number}\n")).collect();
    let sandbox = sandbox(&[("a.txt", "one\r\n\ttwo\r\nthree"), ("long.txt", &long), ("../secret.txt", "no")]);
    sandbox.write("wide.txt", b"\xff\xfeh\0\xe9\0");
    let mut mcp = sandbox.serve();
    let part = mcp.call("read_file", json!({ "relative_path": "a.txt", "start_line": 2, "end_line": 2 }));
    assert!(part.starts_with("a.txt 2-2 of 3 hash=") && part.trim_end().ends_with("\n\ttwo"), "{part}");
    assert_holds(&mcp.call("read_file", json!({ "relative_path": "wide.txt" })), "hé");
    let cut = mcp.call("read_file", json!({ "relative_path": "long.txt", "max_answer_chars": 500 }));
    assert!(cut.len() <= 500 && cut.contains("start_line="), "{cut}");
    for (arguments, error) in [
        (json!({ "relative_path": "a.txt", "start_line": 4 }), "has lines 1-3"),
        (json!({ "relative_path": "." }), "Use list_dir"),
        (json!({ "relative_path": "b.txt" }), "not_found:"),
        (json!({ "relative_path": "../secret.txt" }), "outside_project:"),
    ] {
        assert_holds(&mcp.error("read_file", arguments), error);
    }
}

#[test]
fn listings_say_whether_ignored_files_are_left_out() {
    let sandbox = sandbox(&[(".gitignore", "out/\n"), ("out/Made.cs", ""), ("src/deep/OrderService.cs", "")]);
    let mut mcp = sandbox.serve();
    assert_eq!(mcp.call("list_dir", json!({})), "2 folders and 1 file\n.gitignore\nout/\nsrc/");
    let all = mcp.call("list_dir", json!({ "recursive": true }));
    assert!(all.contains("without ignored ones") && all.contains("src/deep/OrderService.cs"), "{all}");
    assert_lacks(&all, "Made");
    assert_holds(&mcp.call("list_dir", json!({ "relative_path": "out" })), "out/Made.cs");
    for mask in ["*.cs", "orderservice.CS", "src/**/Order*"] {
        assert_eq!(
            mcp.call("find_file", json!({ "file_mask": mask })),
            format!("1 file for {mask}\nsrc/deep/OrderService.cs")
        );
    }
}

#[test]
fn edits_by_line_and_text_keep_line_ends_and_can_be_undone() {
    const BEFORE: &str = "\u{feff}a\r\nb\r\nc";
    let sandbox = sandbox(&[("a.txt", BEFORE)]);
    let mut mcp = sandbox.serve();
    for (tool, mut arguments, after) in [
        ("insert_at_line", json!({ "line_number": 1, "content": "x" }), "x\r\na\r\nb\r\nc"),
        ("insert_at_line", json!({ "line_number": 4, "content": "x\n" }), "a\r\nb\r\nc\r\nx"),
        ("replace_lines", json!({ "start_line": 2, "end_line": 2, "new_content": "x\ny" }), "a\r\nx\r\ny\r\nc"),
        ("delete_lines", json!({ "start_line": 2, "end_line": 3 }), "a"),
        ("replace_content", json!({ "needle": "a\nb", "repl": "$1\\n" }), "$1\\n\r\nc"),
        ("replace_content", json!({ "needle": "(a).*(c)", "repl": "$!2$!1", "mode": "regex" }), "ca"),
        ("create_text_file", json!({ "content": "x\ny\n" }), "x\r\ny\r\n"),
    ] {
        arguments["relative_path"] = "a.txt".into();
        mcp.call(tool, arguments);
        assert_eq!(sandbox.read("a.txt"), format!("\u{feff}{after}"), "{tool}");
        mcp.call("apply_change", json!({ "undo": true }));
        assert_eq!(sandbox.read("a.txt"), BEFORE);
    }
}

#[test]
fn an_edit_that_does_not_fit_changes_nothing() {
    const BEFORE: &str = "def run():\n    return 1 + 1\n";
    let sandbox = sandbox(&[("a.py", BEFORE)]);
    let mut mcp = sandbox.serve();
    for (tool, mut arguments, error) in [
        ("insert_at_line", json!({ "line_number": 4, "content": "x" }), "only 2 lines"),
        ("delete_lines", json!({ "start_line": 0, "end_line": 1 }), "from 1"),
        ("delete_lines", json!({ "start_line": 2, "end_line": 1 }), "before start_line"),
        ("delete_lines", json!({ "start_line": 1, "end_line": 2, "expected_hash": "00000000" }), "conflict:"),
        ("replace_content", json!({ "needle": "1", "repl": "2" }), "ambiguous:"),
        ("replace_content", json!({ "needle": "(", "repl": "", "mode": "regex" }), "not a valid regular"),
        ("replace_content", json!({ "needle": "):", "repl": ":" }), "refused:"),
    ] {
        arguments["relative_path"] = "a.py".into();
        assert_holds(&mcp.error(tool, arguments), error);
    }
    assert_eq!(sandbox.read("a.py"), BEFORE);
}

#[test]
fn a_search_that_cannot_be_what_was_meant_says_so() {
    let sandbox = sandbox(&[("a.py", "def find(): pass")]);
    let search = |arguments| sandbox.call("search_for_pattern", arguments);
    assert_holds(
        &search(json!({ "substring_pattern": "find", "paths_include_glob": "*.py,*.txt" })),
        "matches no file",
    );
    assert_holds(&search(json!({ "substring_pattern": "(?<=def )find" })), "Match the surrounding text too");
}

#[test]
fn a_listing_leaves_out_ignored_files_when_recursive_or_asked_to() {
    let sandbox = sandbox(&[(".gitignore", "*.log\n"), ("kept.txt", ""), ("made.log", "")]);
    let mut mcp = sandbox.serve();
    for (arguments, is_listed) in [
        (json!({}), true),
        (json!({ "skip_ignored_files": true }), false),
        (json!({ "recursive": true }), false),
        (json!({ "recursive": true, "skip_ignored_files": false }), true),
    ] {
        let listing = mcp.call("list_dir", arguments.clone());
        assert_holds(&listing, "kept.txt");
        assert_eq!(listing.contains("made.log"), is_listed, "{arguments}: {listing}");
    }
}
