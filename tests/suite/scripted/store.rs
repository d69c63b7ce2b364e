//! What a server says of a file's symbols is asked for once, and only when it can be believed.

use serde_json::json;
use symbridge_tests::assert_lacks;
use symbridge_tests::script::{Fault, START};

use super::csharp::{ROSLYN, SERVERS, shop};
use super::*;

const TOY: &str = "class Robot:\n    def walk():\n        step()\n    def step():\n        pass\n";

/// Runs `index`, and returns the names of the files that the server was asked about.
fn index(sandbox: &Sandbox, script: &Script) -> Vec<String> {
    let before = script.received(DOCUMENT_SYMBOL).len();
    let output = sandbox.run(&["index", "."]);
    assert_eq!(output.code, Some(0), "{output:?}");
    let name =
        |it: &Value| it["params"]["textDocument"]["uri"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
    let mut names: Vec<String> = script.received(DOCUMENT_SYMBOL)[before..].iter().map(name).collect();
    names.sort();
    names
}

/// A language that has no grammar, with a server that announces its load as pyright does or not at all.
fn toy(language: &str, seconds: &[(&str, u64)]) -> (Sandbox, Script) {
    let sandbox = with_limits(crate::sandbox(&[("robot.toy", TOY)]), seconds);
    let script = install(&sandbox, "toy-server");
    let settings =
        format!("ls_specific_settings:\n  {language}:\n    server_path: toy-server\n    extensions: [toy]\n");
    sandbox.write(".symbridge/project.yml", settings);
    (sandbox, script)
}

#[test]
fn index_asks_about_each_content_once() {
    let (sandbox, script) = python(&[]);
    assert_eq!(index(&sandbox, &script), ["app.py", "orders.py", "other.py"]);
    assert_eq!((index(&sandbox, &script).len(), script.starts()), (0, 1));

    sandbox.write("orders.py", "def find(name):\n    return name\n");
    sandbox.write("copy.py", sandbox.read("app.py"));
    assert_eq!(index(&sandbox, &script), ["orders.py"]);
    await_end_of(&script.processes());
}

#[test]
fn index_asks_again_when_the_settings_change() {
    let (sandbox, script) = python(&[]);
    index(&sandbox, &script);
    sandbox.write(".symbridge/project.yml", "ls_specific_settings:\n  python:\n    settings: { strict: true }\n");
    assert_eq!([index(&sandbox, &script).len(), index(&sandbox, &script).len()], [3, 0]);
}

#[test]
fn index_asks_again_when_the_version_changes() {
    let (sandbox, script) = shop(ROSLYN);
    let versions = sandbox.bin().join(".store/roslyn-language-server");
    std::fs::create_dir_all(versions.join("5.8.0")).unwrap();
    assert_eq!([index(&sandbox, &script).len(), index(&sandbox, &script).len()], [3, 0]);
    std::fs::rename(versions.join("5.8.0"), versions.join("5.12.0")).unwrap();
    assert_eq!([index(&sandbox, &script).len(), index(&sandbox, &script).len()], [3, 0]);
}

#[test]
fn a_failing_server_is_a_warning_and_is_tried_again_next_time() {
    for method in [START, DOCUMENT_SYMBOL] {
        let (sandbox, script) = python(&[]);
        script.always(method, Fault::Crash);
        let output = sandbox.run(&["index", "."]);
        assert_eq!(output.code, Some(0), "{output:?}");
        assert_holds(&output.stderr, "warning: python is indexed by syntax only");
        assert_holds(&output.stderr, "the disk is on fire");
        script.clear_faults();
        assert_eq!(index(&sandbox, &script).len(), 3);
    }
}

#[test]
fn a_file_without_a_grammar_starts_the_server_once() {
    let (sandbox, script) = toy("toy", &[]);
    let everywhere = || sandbox.call("find_symbol", json!({ "name_path_pattern": "walk" }));
    let overview = || sandbox.call("get_symbols_overview", json!({ "relative_path": "robot.toy", "depth": 1 }));
    assert_holds(&everywhere(), "no grammar reads robot.toy");
    assert_eq!(script.starts(), 0);

    let first = overview();
    assert_holds(&first, "walk");
    assert_eq!(overview(), first);
    assert_holds(&everywhere(), "Robot/walk");
    assert_lacks(&everywhere(), "partial");
    assert_eq!(script.starts(), 1);
}

#[test]
fn nothing_is_stored_from_a_server_that_is_loading() {
    let (sandbox, script) = toy("python", &[("LOAD_WAIT", 2)]);
    let overview = || sandbox.call("get_symbols_overview", json!({ "relative_path": "robot.toy" }));
    script.hold_loading();
    assert!(overview().starts_with("loading:"));
    assert!(script.received(DOCUMENT_SYMBOL).is_empty());

    script.finish_loading();
    eventually("the outline came", || overview().contains("Robot"));
}

#[test]
fn a_null_outline_is_not_stored_as_an_empty_one() {
    let (sandbox, script) = toy("toy", &[]);
    let overview = || sandbox.call("get_symbols_overview", json!({ "relative_path": "robot.toy" }));
    script.once(DOCUMENT_SYMBOL, Fault::NullResult);
    assert!(overview().starts_with("unavailable:"));
    assert_holds(&overview(), "Robot");
}

#[test]
fn an_empty_outline_that_no_grammar_backs_is_asked_for_again() {
    let (sandbox, script) = toy("toy", &[]);
    let overview = || sandbox.call("get_symbols_overview", json!({ "relative_path": "robot.toy" }));
    script.once(DOCUMENT_SYMBOL, Fault::EmptyResult);
    assert_holds(&overview(), "partial");
    assert_holds(&overview(), "Robot");
}

#[test]
fn name_paths_are_the_same_before_and_after_a_server_has_run() {
    let damaged = "namespace Shop.Core;\n\npublic class Draft\n{\n    // Unfinished.\n    public Draft(int size) { = }\n    public int Go(int a) { return }\n}\n";
    for (sandbox, script) in SERVERS.map(shop).into_iter().chain([python(&[])]) {
        sandbox.write("Core/Draft.cs", damaged);
        let all = || {
            let answer = sandbox.call("find_symbol", json!({ "name_path_pattern": "*", "limit": 100 }));
            answer.split_once('\n').unwrap().1.to_owned()
        };
        let before = all();
        assert!(!index(&sandbox, &script).is_empty());
        assert_eq!(all(), before);
        assert_eq!(script.violations(), [""; 0]);
    }
}
