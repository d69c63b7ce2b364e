use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds, eventually, processes};

use crate::sandbox;

const FILES: [(&str, &str); 3] = [("a.cs", "class A { }"), ("b.py", "class B: pass"), ("c.ts", "class C { }")];

fn store_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.home().join("cache/index-v2.sqlite")
}

fn index(sandbox: &Sandbox, extra: &[&str]) -> String {
    let output = sandbox.run(&[&["index", "--syntax-only"], extra].concat());
    assert_eq!(output.code, Some(0), "{output:?}");
    output.stdout
}

/// Source that compresses badly, so that little of it fills the store.
fn bulky(seed: u64) -> String {
    (1..400u64).map(|n| format!("def f{:x}(): pass\n", (seed * 1000 + n).wrapping_mul(0x9E37_79B9_7F4A_7C15))).collect()
}

#[test]
fn a_second_run_redoes_only_what_changed() {
    let sandbox = sandbox(&FILES);
    assert_holds(&index(&sandbox, &["--file", "a.cs"]), "1 parsed, 0 unchanged");
    assert_holds(&index(&sandbox, &[]), "2 parsed, 1 unchanged");
    assert_holds(&index(&sandbox, &[]), "0 parsed, 3 unchanged");
    sandbox.write("b.py", "class Changed: pass");
    assert_holds(&index(&sandbox, &[]), "1 parsed, 2 unchanged");
}

#[test]
fn a_missing_server_is_a_warning() {
    let output = sandbox(&[FILES[1]]).run(&["index", "."]);
    assert_eq!(output.code, Some(0));
    assert_holds(
        &output.stderr,
        "warning: python is indexed by syntax only: no Python language server is installed. Install it: npm install",
    );
}

#[test]
fn another_checkout_reuses_the_entries_of_the_same_content() {
    let sandbox = sandbox(&FILES);
    index(&sandbox, &[]);
    FILES.iter().for_each(|(path, text)| sandbox.write(&format!("../clone/moved/{path}"), text));
    assert_holds(&index(&sandbox, &["../clone"]), "0 parsed, 3 unchanged");
}

#[test]
fn an_export_fills_another_machines_store_and_names_no_path() {
    let (builder, user) = (sandbox(&FILES), sandbox(&FILES));
    builder.write("../other/secret.py", "class Unrelated: pass");
    index(&builder, &["../other"]);
    let export = builder.outside().join("team.index");
    let name = export.to_str().unwrap();
    assert_holds(&index(&builder, &["--export", name]), "Exported 3 outlines");
    assert_holds(&index(&builder, &["--export", name]), "Exported 3 outlines");
    let bytes = String::from_utf8_lossy(&fs::read(&export).unwrap()).into_owned();
    assert!(!bytes.contains("symbridge-test") && !bytes.contains("Unrelated"));
    let imported = index(&user, &["--import", name]);
    assert!(imported.contains("Imported 3 outlines") && imported.contains("0 parsed, 3 unchanged"), "{imported}");
}

#[test]
fn an_export_of_format_1_is_imported() {
    let sandbox = sandbox(&FILES);
    index(&sandbox, &["--export", "old"]);
    // That format has the same tables, but for two. They get other names, and the header's user version is set.
    let mut bytes = fs::read(sandbox.root.join("old")).unwrap();
    for table in [&b"contexts"[..], b"parts"] {
        let places: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(table)).collect();
        places.into_iter().for_each(|at| bytes[at] = b'x');
    }
    bytes[63] = 1;
    sandbox.write("old", &bytes);
    assert_holds(&index(&sandbox, &["--import", "old"]), "Imported 3 outlines");
}

#[test]
fn a_bad_export_or_import_is_refused_and_loses_nothing() {
    let sandbox = sandbox(&FILES);
    let error = |flag: &str, file: &str| {
        let output = sandbox.run(&["index", "--syntax-only", flag, file]);
        assert_eq!(output.code, Some(1), "{output:?}");
        output.stderr
    };
    assert_holds(&error("--export", "a.cs"), "left as it is. Export to another name");
    assert_eq!(sandbox.read("a.cs"), FILES[0].1);
    assert_holds(&error("--export", "no/folder/x"), "cannot write");
    assert_holds(&error("--import", "a.cs"), "is not a symbridge index");
    assert_holds(&error("--import", "gone"), "does not exist");

    index(&sandbox, &["--export", "good"]);
    let mut bytes = fs::read(sandbox.root.join("good")).unwrap();
    sandbox.write("cut", &bytes[..bytes.len() / 2]);
    assert_holds(&error("--import", "cut"), "Export it again");
    // The last byte of the header's user version.
    bytes[63] = 3;
    sandbox.write("newer", &bytes);
    assert_holds(&error("--import", "newer"), "has format 3, and this symbridge reads up to 2. Upgrade symbridge");
}

#[test]
fn a_damaged_store_says_so_and_rebuilds_itself() {
    let damages: [fn(&mut Vec<u8>); 3] =
        [|bytes| *bytes = b"junk".repeat(500), |bytes| bytes.truncate(5000), |bytes| bytes[4096..].fill(0xAB)];
    for damage in damages {
        let sandbox = sandbox(&FILES);
        index(&sandbox, &[]);
        let mut bytes = fs::read(store_file(&sandbox)).unwrap();
        damage(&mut bytes);
        fs::write(store_file(&sandbox), bytes).unwrap();

        let output = sandbox.run(&["call", "find_symbol", "name_path=*", "--project", "."]);
        assert_holds(&output.stdout, "3 matches for * (syntax)");
        assert_holds(&output.stderr, "was damaged");
        assert_holds(&output.stderr, "has been started afresh");
        let again = sandbox.run(&["index", "--syntax-only"]);
        assert!(again.stderr.is_empty() && again.stdout.contains("0 parsed"), "{again:?}");
    }
}

#[test]
fn damage_inside_an_entry_is_never_an_answer() {
    let sandbox = sandbox(&[("a.py", "def Quixotic(): pass")]);
    index(&sandbox, &[]);
    let mut bytes = fs::read(store_file(&sandbox)).unwrap();
    let places: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"Quixotic")).collect();
    assert!(!places.is_empty());
    places.into_iter().for_each(|at| bytes[at] = b'X');
    fs::write(store_file(&sandbox), bytes).unwrap();
    assert_holds(&sandbox.call("find_symbol", json!({ "name_path": "Quixotic" })), "function Quixotic: def Quixotic()");
}

#[test]
fn a_store_that_cannot_be_written_costs_only_speed() {
    let sandbox = sandbox(&FILES).with_files(&[("../home", "a file where the folder should be")]);
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "B" })), "1 match");
    assert_holds(&mcp.status(), "set SYMBRIDGE_HOME to another folder");
    assert_eq!(sandbox.run(&["index", "--syntax-only"]).code, Some(1));
}

#[test]
#[cfg(unix)]
fn an_interrupted_or_killed_run_leaves_a_sound_store() {
    for signal in ["INT", "KILL"] {
        let sandbox = sandbox(&[]);
        (0..300).for_each(|n| sandbox.write(&format!("m{n}.py"), bulky(n)));
        let mut child =
            sandbox.command(&["index", "--syntax-only"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually("the store was created", || store_file(&sandbox).exists());
        processes::signal(child.id(), signal);
        child.wait().unwrap();
        let output = sandbox.run(&["index", "--syntax-only"]);
        assert!(output.stderr.is_empty() && output.stdout.starts_with("Indexed 300 source files"), "{output:?}");
    }
}

#[test]
fn several_processes_share_one_store() {
    let sandbox = sandbox(&FILES);
    let outputs: Vec<_> = std::thread::scope(|scope| {
        let runs: Vec<_> = (0..6).map(|_| scope.spawn(|| sandbox.run(&["index", "--syntax-only"]))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    });
    assert!(outputs.iter().all(|output| output.code == Some(0) && output.stderr.is_empty()), "{outputs:?}");
    assert_holds(&index(&sandbox, &[]), "0 parsed");
}

#[test]
fn unused_entries_are_evicted_and_used_ones_stay() {
    let sandbox = sandbox(&[]).with_env("SYMBRIDGE_CACHE_LIMIT_MB", "2");
    // One version takes 1.2 MB, so the limit holds that and not two.
    for version in 0..8 {
        (0..20).for_each(|n| sandbox.write(&format!("m{n}.py"), bulky(version * 20 + n)));
        // A stamp is trusted, and its file remembered, only once the file has been still for a moment.
        std::thread::sleep(std::time::Duration::from_millis(60));
        index(&sandbox, &[]);
    }
    assert!(store_file(&sandbox).metadata().unwrap().len() <= 2 << 20);
    assert_holds(&index(&sandbox, &[]), "0 parsed, 20 unchanged");
    sandbox.write("m0.py", bulky(0));
    assert_holds(&index(&sandbox, &[]), "1 parsed");
}
