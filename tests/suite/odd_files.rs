use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks, eventually, places};

use crate::sandbox;

#[test]
fn files_are_read_however_they_were_saved() {
    let text = |ending: &str| ["// é", "class Café", "{", "    int Size;", "}"].join(ending);
    let marked = format!("\u{feff}{}", text("\r\n"));
    let saved: [(&str, Vec<u8>); 5] = [
        ("bom.cs", marked.clone().into()),
        ("cr.cs", text("\r").into()),
        ("latin.cs", text("\n").chars().map(|c| c as u8).collect()),
        ("utf16be.cs", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("utf16le.cs", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ];
    for (name, line) in [("Café", "2-5"), ("Size", "4")] {
        let sandbox = sandbox(&[(".symbridge/project.yml", "encoding: latin-1")]);
        saved.iter().for_each(|(path, bytes)| sandbox.write(path, bytes));
        let expected: Vec<_> = saved.iter().map(|(path, _)| format!("{path}:{line}")).collect();
        assert_eq!(places(&sandbox.call("find_symbol", json!({ "name_path": name }))).0, expected);
        assert_holds(&sandbox.call("search_for_pattern", json!({ "substring_pattern": name })), "5 matches in 5 files");
    }
}

#[test]
fn only_what_is_not_source_is_left_out() {
    let kept =
        [".tools/a.py", "build/a.py", "coverage/a.py", "lib/a.py", "src/bin/a.py", "sub/a.py", "sp ace#1/100%20é.py"];
    let left = [
        "app/bin/a.py",
        "app/obj/a.py",
        "node_modules/x/a.py",
        "env/a.py",
        "target/a.py",
        "dist/a.py",
        "trees/one/a.py",
    ];
    let mut sandbox = sandbox(&[("../.gitignore", "*")]);
    sandbox.root = sandbox.root.join(".hidden/node_modules/repo");
    kept.iter().chain(&left).for_each(|path| sandbox.write(path, "class Here: pass"));
    let markers = [
        ("app/App.csproj", "<Project />"),
        ("env/pyvenv.cfg", ""),
        ("target/CACHEDIR.TAG", ""),
        (".gitignore", "\u{feff}dist/\r\n[\r\n"),
        ("trees/one/.git", "gitdir: /repo/.git/worktrees/one\n"),
        ("sub/.git", "gitdir: ../.git/modules/sub\n"),
    ];
    let sandbox = sandbox.with_files(&markers);
    let mut found = places(&sandbox.call("find_symbol", json!({ "name_path": "Here" }))).0;
    let mut expected = kept.map(|path| format!("{path}:1"));
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
    assert_holds(&sandbox.call("get_symbols_overview", json!({ "relative_path": "dist" })), "refused: dist is ignored");
    assert_holds(
        &sandbox.call("find_symbol", json!({ "name_path": "Here", "relative_path": "dist/a.py" })),
        "1 match for Here in the ignored file",
    );
}

#[test]
#[cfg(unix)]
fn links_and_pipes_cause_no_loop_repeat_or_wait() {
    let sandbox = sandbox(&[("src/a.py", "class Once: pass")]);
    for (target, link) in [("..", "src/up"), ("a.py", "src/twin.py"), ("self.py", "self.py"), ("gone.py", "broken.py")]
    {
        std::os::unix::fs::symlink(target, sandbox.root.join(link)).unwrap();
    }
    assert!(std::process::Command::new("mkfifo").arg(sandbox.root.join("pipe.py")).status().unwrap().success());
    assert_eq!(places(&sandbox.call("find_symbol", json!({ "name_path": "Once" }))).0, ["src/a.py:1"]);
    assert_eq!(
        places(&sandbox.call("get_symbols_overview", json!({ "relative_path": "src/up/src/twin.py" }))).0,
        ["src/a.py:1"]
    );
    assert_holds(&sandbox.call("get_symbols_overview", json!({ "relative_path": "pipe.py" })), "not a regular file");
}

#[test]
fn skipped_files_are_named_in_the_status_and_where_they_could_matter() {
    let sandbox = sandbox(&[("good.cs", "class Good { }")]);
    sandbox.write("huge.cs", format!("class Huge {{ }}\n{}", " ".repeat(8 << 20)));
    sandbox.write("video.ts", [0x47, 0, 1, 2, 0, 3, 0, 0, 4, 5].repeat(100));
    sandbox.write("deep.cs", "class Deep {".repeat(300) + &"}".repeat(300));
    let indexed = sandbox.run(&["index", ".", "--syntax-only"]).stdout;
    let mut mcp = sandbox.serve();
    eventually("all was indexed", || mcp.status().contains("4 of 4"));
    for skip in ["skipped deep.cs: nested too deeply", "skipped huge.cs: larger than 8 MB", "skipped video.ts: binary"]
    {
        assert_holds(&indexed, skip);
        assert_holds(&mcp.status(), skip);
    }
    assert_lacks(&mcp.call("find_symbol", json!({ "name_path": "Good" })), "partial");
    assert_holds(
        &mcp.call("find_symbol", json!({ "name_path": "Huge" })),
        "(partial: skipped: huge.cs is larger than 8 MB)",
    );
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "Deep" })), "deep.cs is nested too deeply");
    assert_holds(
        &mcp.call("search_for_pattern", json!({ "substring_pattern": "Good" })),
        "1 match in 1 file (complete)",
    );
    assert_holds(&mcp.call("search_for_pattern", json!({ "substring_pattern": "Hu.e" })), "(partial: skipped: huge.cs");
    assert!(mcp.error("get_symbols_overview", json!({ "relative_path": "huge.cs" })).starts_with("too_large: "));
}

#[test]
fn a_minified_line_is_cut_around_the_use() {
    let line = format!("{}target();{}", "pad();".repeat(5000), "pad();".repeat(5000));
    let answer = sandbox(&[("app.js", &line)])
        .call("find_referencing_symbols", json!({ "name_path": "target", "mode": "syntax" }));
    assert!(answer.len() < 400 && answer.contains("pad();target();pad();"), "{answer}");
}

#[test]
fn reading_a_project_writes_nothing_into_it() {
    let sandbox = sandbox(&[("a.py", "class A: pass")]);
    sandbox.run(&["index", "."]);
    sandbox.serve().call("find_referencing_symbols", json!({ "name_path": "A" }));
    assert_eq!(sandbox.root.read_dir().unwrap().count(), 1);
}
