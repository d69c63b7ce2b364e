use serde_json::{Value, json};
use symbridge_tests::{assert_holds, places};

use crate::sandbox;

fn search(arguments: Value) -> String {
    let files = [
        ("src/a.cs", "one\r\nTODO first TODO\r\nthree\r\nTODO last\r\nfive\r\n"),
        ("src/web/b.ts", "// TODO\n"),
        ("notes.md", "TODO\n"),
        ("data.bin", "\0\0\0\u{1}TODO"),
        ("out/c.cs", "TODO"),
        (".gitignore", "out"),
    ];
    sandbox(&files).call("search_for_pattern", arguments)
}

#[test]
fn context_lines_are_shown_once() {
    let arguments = json!({ "substring_pattern": "TODO", "relative_path": "src/a.cs", "context_lines_before": 2, "context_lines_after": 2 });
    let expected = "3 matches in 1 file in src/a.cs (complete)\nsrc/a.cs\n  1- one\n  2 TODO first TODO\n  3- three\n  4 TODO last\n  5- five";
    assert_eq!(search(arguments), expected);
}

#[test]
fn files_are_chosen_by_glob_and_kind() {
    let found = |extra: Value| {
        let mut arguments = json!({ "substring_pattern": "TODO( last)?$" });
        arguments.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        places(&search(arguments)).0
    };
    assert_eq!(found(json!({})), ["notes.md:1", "src/a.cs:2", "src/a.cs:4", "src/web/b.ts:1"]);
    assert_eq!(found(json!({ "paths_include_glob": "*.{ts,md}" })), ["notes.md:1", "src/web/b.ts:1"]);
    assert_eq!(found(json!({ "paths_include_glob": "src/*.ts" })), [""; 0]);
    assert_eq!(
        found(json!({ "paths_exclude_glob": "web/", "restrict_search_to_code_files": true })),
        ["src/a.cs:2", "src/a.cs:4"]
    );
}

#[test]
fn a_match_can_span_lines() {
    assert_eq!(places(&search(json!({ "substring_pattern": "^three.*?last" }))).0, ["src/a.cs:3", "src/a.cs:4"]);
    assert_holds(&search(json!({ "substring_pattern": r"one\r\nTODO" })), "1 match in 1 file");
}

#[test]
fn a_bad_pattern_or_glob_says_what_is_wrong() {
    assert_holds(
        &search(json!({ "substring_pattern": "Find(" })),
        "invalid_argument: substring_pattern is not a valid regular expression: unclosed group",
    );
    assert_holds(
        &search(json!({ "substring_pattern": "a", "paths_include_glob": "[" })),
        "invalid_argument: paths_include_glob",
    );
}
