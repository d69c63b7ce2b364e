use serde_json::{Value, json};
use symbridge_tests::{assert_holds, assert_lacks};

use crate::sandbox;

const ORDER: (&str, &str) = ("Order.cs", "class Order { }");

#[test]
fn version_prints_the_package_version() {
    assert_eq!(sandbox(&[]).run(&["version"]).stdout, format!("symbridge {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_missing_project_says_what_to_give() {
    let sandbox = sandbox(&[ORDER]);
    let commands: [&[&str]; 4] = [
        &["serve", "--project", "nowhere"],
        &["index", "nowhere"],
        &["doctor", "--project", "nowhere"],
        &["call", "get_language_server_status", "--project", "nowhere"],
    ];
    for command in commands {
        let output = sandbox.run(command);
        assert_eq!((output.code, &*output.stdout), (Some(1), ""), "{command:?}");
        assert_holds(&output.stderr, "nowhere cannot be opened");
        assert_holds(&output.stderr, "Give the path of the repository's root folder");
    }
    assert_holds(&sandbox.run(&["index", "Order.cs"]).stderr, "is a file. Give the repository's folder");
}

#[test]
fn the_project_is_the_repository_around_the_working_folder() {
    let sandbox = sandbox(&[ORDER, (".git/HEAD", ""), ("deep/er/note.txt", "")]);
    let mut command = sandbox.command(&["call", "find_symbol", "name_path=Order"]);
    let output = command.current_dir(sandbox.root.join("deep/er")).output().unwrap();
    assert_holds(&String::from_utf8_lossy(&output.stdout), "Order.cs\n  1 class Order");
}

#[test]
fn call_exits_with_1_for_a_tool_error_and_2_for_wrong_usage() {
    let sandbox = sandbox(&[ORDER]);
    let code = |arguments: &[&str]| sandbox.run(&[&["call", "--project", "."], arguments].concat()).code.unwrap();
    assert_eq!(code(&["find_symbol", "name_path=Order", "include_body=true", "depth=1"]), 0);
    assert_eq!(code(&["find_symbol", "name_path=Missing"]), 0);
    assert_eq!(code(&["find_symbol", "name_path=Order", "relative_path=gone.cs"]), 1);
    assert_eq!(code(&["find_symbol", "Order"]), 2);
    assert_eq!(code(&["find_symbol", "--args", "[1]"]), 2);
    assert_eq!(code(&["find_symbol", "name_path=A", "name_path=B"]), 2);
    assert_eq!(code(&["find_symbols"]), 2);
    assert_holds(&sandbox.run(&["call", "find_symbols"]).stderr, "Did you mean find_symbol?");
}

#[test]
fn call_prints_json_when_asked() {
    let output = sandbox(&[ORDER]).run(&["call", "find_symbol", "--project", ".", "--json"]);
    let printed: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(
        (&printed["tool"], &printed["is_error"], &printed["code"]),
        (&json!("find_symbol"), &json!(true), &json!("invalid_argument"))
    );
    assert_holds(printed["text"].as_str().unwrap(), "name_path_pattern is missing");
}

#[test]
fn tool_sets_are_chosen_by_name_or_relative_to_the_default() {
    let sandbox = sandbox(&[]);
    let listed = |sets: &str| -> Vec<String> {
        let output = sandbox.run(&["tools", "--tools", sets]);
        output.stdout.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
    };
    assert_eq!(listed("workspace,find_symbol"), ["find_symbol", "activate_project", "get_language_server_status"]);
    assert_eq!(
        listed("-navigate,-edit,-verify,-insight,-refactor,+shell"),
        ["activate_project", "get_language_server_status", "execute_shell_command"]
    );
    let unknown = sandbox.run(&["tools", "--tools", "navigat"]);
    assert_eq!(unknown.code, Some(2));
    assert_holds(&unknown.stderr, "Did you mean navigate?");
}

#[test]
fn the_tool_reference_is_current() {
    let reference = sandbox(&[]).run(&["tools", "--tools", "all", "--markdown"]).stdout;
    let written = include_str!("../../docs/tools.md").replace("\r\n", "\n");
    let expected = written.split_once("## Reference\n\n").unwrap().1;
    assert_eq!(
        expected.trim(),
        reference.trim(),
        "paste the output of `symbridge tools --tools all --markdown` into docs/tools.md"
    );
}

#[test]
fn a_bad_variable_is_named() {
    let output = sandbox(&[ORDER]).with_env("SERENA_TOOL_TIMEOUT_SECONDS", "soon").run(&["index", "."]);
    assert_eq!(output.code, Some(2));
    assert_holds(&output.stderr, "SERENA_TOOL_TIMEOUT_SECONDS is \"soon\". Set it to a whole number from 1");
}

#[test]
fn doctor_names_the_install_command_and_fails_only_for_a_needed_server() {
    let sandbox = sandbox(&[("app.py", "def run(): pass")]);
    let alone = sandbox.run(&["doctor"]);
    assert_eq!(alone.code, Some(0));
    assert_holds(&alone.stdout, "to install: the .NET SDK, version 8 or newer");

    let output = sandbox.run(&["doctor", "--project", ".", "--json"]);
    assert_eq!(output.code, Some(1));
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    let needed: Vec<_> = report["languages"].as_array().unwrap().iter().filter(|it| it["needed"] == true).collect();
    assert_eq!((&report["ok"], needed.len()), (&json!(false), 1));
    assert_eq!((&needed[0]["language"], &needed[0]["status"]), (&json!("python"), &json!("missing")));
    assert_holds(needed[0]["install"].as_str().unwrap(), "npm install --global pyright");
}

#[test]
fn doctor_installs_nothing_when_installs_are_forbidden() {
    let sandbox = sandbox(&[("app.py", "def run(): pass")]);
    let output = sandbox.run(&["doctor", "--install", "--project", "."]);
    assert_eq!(output.code, Some(1));
    assert_holds(&output.stdout, "SYMBRIDGE_AUTO_INSTALL is 0");
    assert!(!sandbox.home().join("servers").exists());
}

#[test]
fn calls_are_logged_to_the_file_and_not_to_the_terminal() {
    let sandbox = sandbox(&[ORDER]);
    let output = sandbox.run(&["call", "find_symbol", "name_path=Order", "--project", "."]);
    assert_eq!(output.stderr, "");
    assert_lacks(&output.stdout, "INFO");
    assert_holds(&std::fs::read_to_string(sandbox.home().join("logs/symbridge.log")).unwrap(), "find_symbol: ok");
}

#[test]
fn a_fault_in_the_settings_names_its_line_and_a_fix_takes_effect() {
    let sandbox =
        sandbox(&[ORDER, ("old/Order.cs", "class Order { }"), (".serena/project.yml", "name: x\nencoding: klingon\n")]);
    let mut mcp = sandbox.serve();
    assert_holds(
        &mcp.error("find_symbol", json!({ "name_path": "Order" })),
        "project.yml: line 2: encoding is not a known encoding",
    );
    sandbox.write(".serena/project.yml", "\u{feff}language: C#\r\nignored_paths: old\r\n");
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "Order" })), "1 match for Order (syntax)");
    sandbox.write(".symbridge/project.yml", "languages: [pyhton]");
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "Order" })), "2 matches for Order (syntax)");
    assert_holds(&mcp.status(), "Did you mean python?");
}
