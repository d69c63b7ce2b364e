//! An answer shows no secret that was not asked for.

use serde_json::{Value, json};
use symbridge_tests::{assert_holds, assert_lacks};

use crate::sandbox;

const SECRET: &str = "madeupword";
const KEY_LINE: &str = "TWFkZVVwS2V5TGluZUZvclRlc3RzMDEyMzQ1Njc4OWFiY2RlZmdoaWprbG1ub3Bx";

/// Files with a secret on the line before `DEBUG`, or on its own line.
fn files() -> Vec<(&'static str, String)> {
    vec![
        (".env", format!("DB_PASSWORD={SECRET}\nDEBUG=1\n")),
        ("deploy/.env.production", format!("UPSTREAM={SECRET}\nDEBUG=1\n")),
        ("compose.yml", format!("db:\n  password: {SECRET}\n  DEBUG: 1\n")),
        ("appsettings.json", format!("{{\n  \"ClientSecret\": \"{SECRET}\",\n  \"DEBUG\": 1\n}}\n")),
        ("web.config", format!("<add key=\"ApiKey\" value=\"{SECRET}\" />\n<DEBUG />\n")),
        ("settings.py", format!("PASSWORD = '{SECRET}'\nDEBUG = 1\n")),
        ("run.sh", format!("export SMTP_PASS={SECRET}\nDEBUG=1\n")),
        ("notes.txt", format!("-----BEGIN PRIVATE KEY-----\n{KEY_LINE}\n{KEY_LINE}\n# DEBUG\n")),
    ]
}

fn edit(file: &str) -> Value {
    json!({ "edits": [{ "op": "replace_text", "relative_path": file, "needle": "DEBUG", "repl": "TRACE" }] })
}

#[track_caller]
fn assert_no_secret(answer: &str) {
    assert_lacks(answer, SECRET);
    assert_lacks(answer, KEY_LINE);
}

#[test]
fn a_diff_that_could_show_one_is_left_out_and_kept_in_a_file() {
    let sandbox = sandbox(&[(".gitignore", "local.ini\n")]);
    let ignored = ("local.ini", format!("login={SECRET}\nDEBUG=1\n"));
    let mut mcp = sandbox.serve();
    for (file, text) in files().into_iter().chain([ignored]) {
        sandbox.write(file, &text);
        let written = mcp.call("apply_edits", edit(file));
        assert_no_secret(&written);
        let (_, patch) = written.split_once("where it could show secrets; the exact patch is ").expect(&written);
        assert_holds(&sandbox.read(patch.trim()), "TRACE");
        assert_no_secret(&mcp.call("apply_change", json!({ "undo": true })));
        assert_no_secret(&mcp.call("create_text_file", json!({ "relative_path": file, "content": "" })));
    }
}

#[test]
fn ordinary_code_about_passwords_keeps_its_diff() {
    let sandbox = sandbox(&[("login.py", "password = input()\nDEBUG = password == 'x'\ntoken = next(tokens)\n")]);
    assert_holds(&sandbox.call("apply_edits", edit("login.py")), " password = input()\n-DEBUG");
}

#[test]
fn the_lines_around_a_match_are_hidden_and_the_match_is_not() {
    let sandbox = sandbox(&[]);
    for (file, text) in files() {
        sandbox.write(file, text);
    }
    let around = sandbox.call("search_for_pattern", json!({ "substring_pattern": "DEBUG", "context_lines_before": 1 }));
    assert_holds(&around, "8 matches");
    assert_no_secret(&around);
    assert_holds(&sandbox.call("search_for_pattern", json!({ "substring_pattern": "DB_PASSWORD" })), SECRET);
    assert_holds(&sandbox.call("read_file", json!({ "relative_path": ".env" })), SECRET);
}

#[test]
#[cfg(unix)]
fn reduced_source_and_gits_diff_hide_them() {
    let sandbox = crate::repository(&[("a.txt", "")]);
    for (file, text) in files() {
        sandbox.write(file, text);
        let reduced = sandbox.call("reduce_source", json!({ "relative_path": file, "level": "none" }));
        assert_holds(&reduced, "[REDACTED:");
        assert_no_secret(&reduced);
    }
    sandbox.commit_all();
    for (file, _) in files() {
        sandbox.replace(file, "DEBUG", "TRACE");
    }
    let diff = sandbox.call("git", json!({ "action": "diff" }));
    assert_holds(&diff, "+TRACE = 1");
    assert_no_secret(&diff);
}

#[test]
fn signatures_and_uses_hide_it_until_the_body_is_asked_for() {
    const VALUE: &str = "made-up-Pw-91x";
    let code = format!(
        "class Db {{\n  const string ApiKey = \"{VALUE}\";\n  void Open() => Use(token: \"{VALUE}\");\n  void Use(string token) {{ }}\n}}"
    );
    let sandbox = sandbox(&[("Db.cs", &code)]);
    for (tool, arguments) in [
        ("get_symbols_overview", json!({ "relative_path": "Db.cs" })),
        ("find_symbol", json!({ "name_path": "Db", "depth": 1 })),
        ("find_referencing_symbols", json!({ "name_path": "Use", "mode": "syntax", "context_lines_before": 1 })),
    ] {
        let answer = sandbox.call(tool, arguments);
        assert_holds(&answer, "Open");
        assert_lacks(&answer, VALUE);
    }
    assert_holds(&sandbox.call("find_symbol", json!({ "name_path": "ApiKey", "include_body": true })), VALUE);
}
