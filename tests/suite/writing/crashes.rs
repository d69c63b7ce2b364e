//! A real SIGKILL, or a failure, at each step of a write to several files.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use symbridge_tests::{Mcp, assert_lacks};

use super::*;

static STRIKER: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("strike-{}.so", std::process::id()));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("suite/writing/strike.c");
    let status = Command::new("cc")
        .args(["-shared", "-fPIC", "-Wall", "-Werror", "-o"])
        .args([&library, &source])
        .arg("-ldl")
        .status();
    assert!(status.unwrap().success());
    library
});

const FILES: [&str; 4] = ["a.txt", "src/b.txt", "y.txt", "z.txt"];

/// `y.txt` has a second name, and so is written in place.
fn project() -> Sandbox {
    let sandbox = sandbox(&[("a.txt", "old a"), ("src/b.txt", "old b"), ("y.txt", "old y"), ("z.txt", "old z")]);
    std::fs::hard_link(sandbox.root.join("y.txt"), sandbox.outside().join("twin.txt")).unwrap();
    sandbox
}

fn texts(sandbox: &Sandbox) -> [String; 4] {
    FILES.map(|file| sandbox.read(file))
}

fn has_staged_files(sandbox: &Sandbox) -> bool {
    snapshot(&sandbox.root).keys().any(|path| path.contains(".symbridge-"))
}

fn edits() -> Value {
    let edits = FILES.map(|file| replace_text(file, "old", "newer"));
    json!({ "edits": ([&edits[..], &[create_file("new/deep/c.txt", "c")]].concat()) })
}

/// Whether step `at` came to pass, and whether the call reported success.
fn strike(sandbox: &Sandbox, how: &str, at: usize, tool: &str, arguments: &Value) -> (bool, bool) {
    let mut command = sandbox.command(&["call", tool, "--project", ".", "--args", &arguments.to_string()]);
    command
        .env("LD_PRELOAD", &*STRIKER)
        .env("STRIKE", how)
        .env("STRIKE_AT", at.to_string())
        .env("STRIKE_IN", &sandbox.root);
    let output = command.output().unwrap();
    (String::from_utf8_lossy(&output.stderr).contains("struck"), output.status.success())
}

fn restart(sandbox: &Sandbox) -> String {
    sandbox.call("get_language_server_status", json!({}))
}

/// Returns how often the project was left half changed until the next start.
fn at_every_step(how: &str, is_undo: bool) -> usize {
    let done = project();
    let before = snapshot(&done.root);
    done.call("apply_edits", edits());
    let mut states = [before, snapshot(&done.root)];
    states.rotate_left(usize::from(is_undo));
    let mut halfway = 0;
    for at in 1.. {
        let sandbox = project();
        let (has_struck, has_succeeded) = if is_undo {
            sandbox.call("apply_edits", edits());
            strike(&sandbox, how, at, "apply_change", &json!({ "undo": true }))
        } else {
            strike(&sandbox, how, at, "apply_edits", &edits())
        };
        halfway += usize::from(!states.contains(&snapshot(&sandbox.root)));
        restart(&sandbox);
        let now = snapshot(&sandbox.root);
        let files = |state: &BTreeMap<String, Option<Vec<u8>>>| {
            state.clone().into_iter().filter(|(_, it)| it.is_some()).collect::<Vec<_>>()
        };
        // A failure to remove an empty folder is no failure of the write.
        let state = states.iter().position(|it| if how == "kill" { *it == now } else { files(it) == files(&now) });
        assert!(state.is_some(), "{how} at step {at} left {now:?}");
        assert!(how == "kill" || state == Some(usize::from(has_succeeded)), "{how} at step {at} was misreported");
        assert_holds(&sandbox.call("apply_edits", json!({ "edits": [create_file("next.txt", "")] })), "wrote change");
        if !has_struck {
            assert!(at > 15 && state == Some(1), "only {at} steps were seen");
            break;
        }
    }
    halfway
}

#[test]
fn a_kill_at_any_step_leaves_all_or_nothing_after_the_next_start() {
    assert!(at_every_step("kill", false) > 5 && at_every_step("kill", true) > 5);
}

#[test]
fn a_disk_that_fills_at_any_step_leaves_all_or_nothing_at_once() {
    assert_eq!([at_every_step("full", false), at_every_step("full", true)], [0, 0]);
}

#[test]
fn one_failure_at_any_step_leaves_all_or_nothing() {
    assert_eq!(at_every_step("once", false), 0);
}

/// A project in which `a.txt` and `y.txt` have been written, and the others have not.
fn half_written() -> Sandbox {
    let killed_at = |at| Some(project()).filter(|it| strike(it, "kill", at, "apply_edits", &edits()).0).unwrap();
    (1..).map(killed_at).find(|it| it.read("a.txt") == "newer a").unwrap()
}

#[test]
fn recovery_can_itself_be_killed_again_and_again() {
    let (sandbox, before) = (half_written(), snapshot(&project().root));
    assert!(
        (1..).take_while(|&at| strike(&sandbox, "kill", at, "get_language_server_status", &json!({})).0).count() > 2
    );
    assert_eq!(snapshot(&sandbox.root), before);
}

#[test]
fn the_next_answer_says_that_a_write_was_taken_back_and_it_can_be_made_again() {
    let sandbox = half_written();
    let answer = sandbox.call("find_symbol", json!({ "name_path": "x" }));
    assert_holds(&answer, "was interrupted and has been taken back");
    assert_lacks(&sandbox.call("find_symbol", json!({ "name_path": "x" })), "interrupted");
    sandbox.call("apply_change", json!({ "id": id_in(&answer) }));
    assert_eq!(texts(&sandbox), ["newer a", "newer b", "newer y", "newer z"]);
}

#[test]
fn after_any_later_work_recovery_touches_no_source() {
    let later_works: [fn(&Sandbox); 6] = [
        |it| it.write("a.txt", "mine"),
        |it| it.write("z.txt", "mine"),
        // The change itself, carried on by hand or begun to be undone.
        |it| it.write("src/b.txt", "newer b"),
        |it| it.write("z.txt", "newer z"),
        |it| it.write("a.txt", "old a"),
        |it| std::fs::remove_file(it.root.join("a.txt")).unwrap(),
    ];
    for (number, work) in later_works.iter().enumerate() {
        let sandbox = half_written();
        work(&sandbox);
        let mut expected = snapshot(&sandbox.root);
        // What the write had staged goes, with the folders that it had made for that.
        expected.retain(|path, _| !path.contains(".symbridge-") && !path.starts_with("new"));
        let answer = sandbox.call("find_symbol", json!({ "name_path": "x" }));
        assert_holds(&answer, "so its files were left as they are");
        assert_eq!(snapshot(&sandbox.root), expected, "work {number}");
        assert_holds(&sandbox.call("apply_edits", json!({ "edits": [create_file("next.txt", "")] })), "wrote change");
    }
}

#[test]
fn a_read_only_client_is_told_of_the_crash_and_writes_nothing() {
    let sandbox = half_written();
    let before = snapshot(&sandbox.root);
    let mut mcp = Mcp::connect(sandbox.command(&["serve", "--project", ".", "--read-only"]));
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "x" })), "files may be half changed");
    assert_eq!(snapshot(&sandbox.root), before);
}

#[test]
fn half_written_files_that_have_been_committed_stay() {
    let sandbox = half_written();
    let before = texts(&sandbox);
    sandbox.commit_all();
    assert_holds(&restart(&sandbox), "so its files were left as they are");
    assert_eq!(texts(&sandbox), before);
}

#[test]
fn a_write_that_was_left_half_done_can_be_finished_or_taken_back_around_the_later_work() {
    for (is_undo, expected) in
        [(false, ["mine", "newer b", "newer y", "newer z"]), (true, ["mine", "old b", "old y", "old z"])]
    {
        let sandbox = half_written();
        sandbox.write("a.txt", "mine");
        let id = id_in(&sandbox.call("find_symbol", json!({ "name_path": "x" })));
        assert!(!has_staged_files(&sandbox));
        assert_holds(&sandbox.call("apply_change", json!({ "id": id, "undo": is_undo })), "later work in it: a.txt");
        assert_eq!(texts(&sandbox), expected);
        assert_eq!(sandbox.root.join("new/deep/c.txt").exists(), !is_undo);
    }
}

#[test]
fn a_linked_file_that_was_overwritten_in_part_is_restored() {
    let old = "old\n".repeat(3000);
    let arguments =
        json!({ "edits": [with(replace_text("y.txt", "old", "newer"), "allow_multiple_occurrences", true)] });
    let sandbox = project();
    sandbox.write("y.txt", &old);
    // The first strike that leaves a pending write comes before the file is written.
    (1..).find(|&at| {
        strike(&sandbox, "kill", at, "apply_edits", &arguments).0 && journal(&sandbox).join("pending.json").exists()
    });
    sandbox.write("y.txt", "newer\n".repeat(3000)[..4096].to_owned() + &old[4096..]);
    assert_holds(&restart(&sandbox), "has been taken back");
    assert_eq!(sandbox.read("../twin.txt"), old);
}

fn journal(sandbox: &Sandbox) -> PathBuf {
    let projects = sandbox.home().join("state").read_dir().into_iter().flatten();
    projects.map(|entry| entry.unwrap().path().join("changes")).next().unwrap_or_default()
}

#[test]
fn a_crash_that_was_recorded_in_format_1_is_recovered_by_the_same_rule() {
    const RECORD: &str = concat!(
        r#"{"version":1,"title":"edit","verify":"auto","objections":[],"notes":[],"renamed":null,"new_folders":[],"#,
        r#""files":[{"path":"a.txt","before":5,"after":5,"mode":33188},{"path":"z.txt","before":5,"after":5,"mode":33188}]}"#,
        "\nold anew aold znew z"
    );
    for has_later_work in [false, true] {
        let sandbox = project();
        sandbox.call("apply_edits", json!({ "edits": [create_file("first.txt", "")] }));
        std::fs::write(journal(&sandbox).join("0123abcd.change"), RECORD).unwrap();
        std::fs::write(journal(&sandbox).join("pending.json"), r#"{"version":1,"id":"0123abcd","direction":"apply"}"#)
            .unwrap();
        sandbox.write("a.txt", "new a");
        sandbox.write(".symbridge-0123abcd-1.tmp", "new z");
        if has_later_work {
            sandbox.write("z.txt", "mine");
        }
        assert_holds(&restart(&sandbox), "change 0123abcd was interrupted");
        assert_eq!(sandbox.read("a.txt"), if has_later_work { "new a" } else { "old a" });
        assert!(!has_staged_files(&sandbox));
    }
}
