//! Each test runs once with file events and once with stamps, the fallback.

use std::fs;

use serde_json::json;
use symbridge_tests::{Mcp, Sandbox, assert_holds, places};

use crate::sandbox;

fn both_ways(files: &[(&str, &str)], test: impl Fn(&Sandbox, &mut Mcp)) {
    for watch in ["1", "0"] {
        let sandbox = sandbox(files).with_env("SYMBRIDGE_WATCH", watch);
        let mut mcp = sandbox.serve();
        mcp.call("find_symbol", json!({ "name_path": "*" }));
        test(&sandbox, &mut mcp);
    }
}

fn found(mcp: &mut Mcp, name: &str) -> Vec<String> {
    let answer = mcp.call("find_symbol", json!({ "name_path": name }));
    if answer.starts_with("0 matches") { Vec::new() } else { places(&answer).0 }
}

#[test]
#[cfg(unix)]
fn every_edit_is_seen_at_once_even_with_the_same_size_and_time() {
    both_ways(&[("a.py", "def v000(): pass")], |sandbox, mcp| {
        let file = sandbox.root.join("a.py");
        let time = file.metadata().unwrap().modified().unwrap();
        for version in 1..100 {
            sandbox.write("a.py", format!("def v{version:03}(): pass"));
            fs::File::options().write(true).open(&file).unwrap().set_modified(time).unwrap();
            assert_eq!(found(mcp, &format!("v{version:03}")), ["a.py:1"]);
        }
        assert_eq!(found(mcp, "v098"), [""; 0]);
    });
}

#[test]
fn lines_inserted_above_move_the_body() {
    both_ways(&[("a.py", "def run():\n    return 1\n")], |sandbox, mcp| {
        sandbox.write("a.tmp", "import os\n\ndef run():\n    return 2\n");
        fs::rename(sandbox.root.join("a.tmp"), sandbox.root.join("a.py")).unwrap();
        let answer = mcp.call("find_symbol", json!({ "name_path": "run", "include_body": true }));
        assert!(answer.contains("  3-4 function run") && answer.ends_with("def run():\n    return 2"), "{answer}");
    });
}

#[test]
fn folders_can_appear_move_and_vanish() {
    both_ways(&[("z/a.py", "class Old: pass")], |sandbox, mcp| {
        let rename = |from: &str, to: &str| fs::rename(sandbox.root.join(from), sandbox.root.join(to)).unwrap();
        sandbox.write("x/y/z/new.py", "class New: pass");
        assert_eq!(found(mcp, "New"), ["x/y/z/new.py:1"]);
        rename("z", "b");
        sandbox.write("z/a.py", "class Again: pass");
        assert_eq!((found(mcp, "Old"), found(mcp, "Again")), (vec!["b/a.py:1".into()], vec!["z/a.py:1".into()]));
        sandbox.write("b/a.py", "class Moved: pass");
        assert_eq!(found(mcp, "Moved"), ["b/a.py:1"]);
        rename("x", "../away");
        fs::remove_dir_all(sandbox.root.join("b")).unwrap();
        sandbox.write("b", "a file where the folder was");
        assert_eq!(found(mcp, "*"), ["z/a.py:1"]);
    });
}

#[test]
fn a_switch_of_thousands_of_files_is_seen_whole() {
    both_ways(&[("keep.py", "class Keep: pass")], |sandbox, mcp| {
        // With three events for each write, the second round overflows the kernel's default queue.
        for (branch, writes) in [("Main", 1), ("Feature", 4)] {
            for n in (0..writes).flat_map(|_| 0..3000) {
                sandbox.write(&format!("pkg{}/m{n}.py", n % 30), format!("class {branch}: pass # {n}"));
            }
            let mut answer = String::from("(partial");
            // On a slow machine parsing takes several calls, each of which must admit that.
            while answer.contains("(partial") {
                answer = mcp.call("find_symbol", json!({ "name_path": branch }));
            }
            assert!(answer.starts_with("3000 matches"), "{answer}");
        }
        assert_eq!(found(mcp, "Main"), [""; 0]);
    });
}

#[test]
fn ignore_rules_take_effect_as_they_change() {
    both_ways(
        &[("app/out/a.py", "class Made: pass"), ("app/bin/B.cs", "class Built { }"), (".git/HEAD", "")],
        |sandbox, mcp| {
            sandbox.write(".gitignore", "out/\n");
            assert_eq!(found(mcp, "Made"), [""; 0]);
            sandbox.write("app/.gitignore", "!out/\n");
            assert_eq!(found(mcp, "Made"), ["app/out/a.py:1"]);
            sandbox.write(".git/info/exclude", "a.py\n");
            sandbox.write("app/App.csproj", "<Project />");
            assert_eq!(found(mcp, "*"), [""; 0]);
        },
    );
}

#[test]
fn what_a_project_compiles_is_indexed_although_git_ignores_it() {
    let files = [
        (".gitignore", "generated/\ndist/\nLogs/\nlocal*\n*_pb2.py\n"),
        ("api/order_pb2.py", "class Order: pass"),
        ("api/local_settings.py", "class Secret: pass"),
        ("cli/local.go", "package main\nfunc flags() {}"),
        ("web/generated/types/query.ts", "class Query {}"),
        ("web/dist/generated/query.js", "class Built {}"),
        ("App/App.csproj", "<Project Sdk=\"Microsoft.NET.Sdk\" />"),
        ("Old/Old.csproj", "<Project />"),
        ("Old/Logs/Unlisted.cs", "class Unlisted { }"),
    ];
    both_ways(&files, |sandbox, mcp| {
        sandbox.write("App/Logs/Writer.cs", "class Writer { }");
        let mut declared = found(mcp, "*");
        declared.sort();
        assert_eq!(
            declared,
            ["App/Logs/Writer.cs:1", "api/order_pb2.py:1", "cli/local.go:2", "web/generated/types/query.ts:1"]
        );
    });
}

#[test]
#[cfg(unix)]
fn the_whole_project_can_be_replaced() {
    both_ways(&[("a.py", "class First: pass")], |sandbox, mcp| {
        fs::remove_dir_all(&sandbox.root).unwrap();
        assert_holds(&mcp.error("find_symbol", json!({ "name_path": "First" })), "cannot be opened");
        sandbox.write("b.py", "class Second: pass");
        assert_eq!(found(mcp, "*"), ["b.py:1"]);
        sandbox.write("c.py", "class Third: pass");
        assert_eq!(found(mcp, "Third"), ["c.py:1"]);
    });
}

#[test]
fn a_write_that_raises_no_event_is_caught_when_the_file_is_read() {
    both_ways(&[("a.py", "def run(): return 1")], |sandbox, mcp| {
        fs::hard_link(sandbox.root.join("a.py"), sandbox.outside().join("twin.py")).unwrap();
        sandbox.write("../twin.py", "\ndef run(): return 2");
        assert!(mcp.call("find_symbol", json!({ "name_path": "run", "include_body": true })).ends_with("return 2"));
    });
}

#[test]
fn a_write_through_another_name_of_a_linked_file_is_seen() {
    let sandbox = sandbox(&[("../outer.py", "class Old: pass")]);
    fs::hard_link(sandbox.outside().join("outer.py"), sandbox.root.join("a.py")).unwrap();
    let mut mcp = sandbox.serve();
    assert_eq!(found(&mut mcp, "Old"), ["a.py:1"]);
    sandbox.write("../outer.py", "class Newer: pass");
    assert_eq!(found(&mut mcp, "Newer"), ["a.py:1"]);
}

#[test]
fn a_change_between_runs_is_seen() {
    let sandbox = sandbox(&[("a.py", "class Aaa: pass")]);
    sandbox.run(&["index", ".", "--syntax-only"]);
    sandbox.write("a.py", "class Bbb: pass");
    assert_holds(&sandbox.call("find_symbol", json!({ "name_path": "Bbb" })), "1 match");
}

#[cfg(target_os = "linux")]
#[test]
fn descriptors_do_not_grow_with_the_tree() {
    let sandbox = sandbox(&[]);
    (0..1000).for_each(|n| sandbox.write(&format!("d{n}/a.py"), "x = 1"));
    let mut mcp = sandbox.serve();
    mcp.call("find_symbol", json!({ "name_path": "x" }));
    assert!(fs::read_dir(format!("/proc/{}/fd", mcp.id())).unwrap().count() < 40);
}
