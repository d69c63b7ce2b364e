//! The results of the tools that read, list and search files.

use serde_json::json;

use super::result;
use crate::sandbox;

#[test]
fn a_file_gives_the_lines_that_were_asked_for() {
    let sandbox = sandbox(&[("a.txt", "one\ntwo\nthree\n")]);
    let file = result(&sandbox, "read_file", json!({ "relative_path": "a.txt", "start_line": 2 }));
    let expected = json!({
        "path": "a.txt", "hash": file["hash"].as_str().unwrap(), "total_lines": 3,
        "coverage": { "status": "complete", "gaps": [] },
        "start_line": 2, "end_line": 3, "code": "two\nthree\n", "cut": null,
    });
    assert_eq!(file, expected);
}

#[test]
fn a_cut_file_says_how_many_lines_follow() {
    let sandbox = sandbox(&[("a.txt", &"123456789\n".repeat(100))]);
    let file = result(&sandbox, "read_file", json!({ "relative_path": "a.txt", "max_answer_chars": 500 }));
    let shown = file["end_line"].as_u64().unwrap();
    assert_eq!(file["code"], "123456789\n".repeat(shown as usize));
    assert_eq!(file["cut"], json!({ "kind": "more_lines", "count": 100 - shown }));
}

#[test]
fn a_folder_is_listed_in_pages() {
    let sandbox = sandbox(&[("src/a.txt", ""), ("src/b/c.txt", "")]);
    let expected = json!({
        "path": "src", "folders": 1, "files": 1, "skips_ignored": false,
        "coverage": { "status": "complete", "gaps": [] },
        "rows": [{ "path": "src/a.txt" }],
        "skipped_rows": 0, "total_rows": 2, "next_cursor": "1/2", "has_list_changed": false,
    });
    assert_eq!(result(&sandbox, "list_dir", json!({ "relative_path": "src", "limit": 1 })), expected);
}

#[test]
fn a_secret_beside_a_match_is_hidden() {
    let sandbox = sandbox(&[("app.yml", "user: ann\npassword: hunter2\nport: 80\n")]);
    let arguments = json!({ "substring_pattern": "user", "context_lines_after": 2 });
    let expected = json!([{
        "path": "app.yml", "start_line": 1, "end_line": 1,
        "lines": [{ "line": 1, "code": "user: ann" }],
        "before": [],
        "after": [{ "line": 2, "code": "[REDACTED:secret]" }, { "line": 3, "code": "port: 80" }],
    }]);
    assert_eq!(result(&sandbox, "search_for_pattern", arguments)["rows"], expected);
}

#[test]
fn a_patch_counts_its_lines() {
    let sandbox = sandbox(&[]);
    let patch = result(&sandbox, "create_patch", json!({ "before": "a\n", "after": "b\nc\n" }));
    let diff = patch["diff"].as_str().unwrap();
    assert!(diff.ends_with("-a\n+b\n+c\n"), "{diff}");
    assert_eq!(patch, json!({ "kind": "changed", "added_lines": 2, "removed_lines": 1, "diff": diff }));

    let arguments = json!({ "before": "a\n", "after": "A\n", "ignore_case": true });
    assert_eq!(result(&sandbox, "create_patch", arguments), json!({ "kind": "only_ignored_changes" }));
}
