//! A real SIGKILL, or a failure, at each step of a write to several files.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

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

fn project() -> Sandbox {
    sandbox(&[("a.txt", "old a"), ("src/b.txt", "old b"), ("z.txt", "old z")])
}

fn edits() -> Value {
    let edits = ["a.txt", "src/b.txt", "z.txt"].map(|file| replace_text(file, "old", "new"));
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

/// A project in which the first file has been replaced and the last has not.
fn half_written() -> Sandbox {
    let killed_at = |at| Some(project()).filter(|it| strike(it, "kill", at, "apply_edits", &edits()).0).unwrap();
    (1..).map(killed_at).find(|it| it.read("src/b.txt") == "new b").unwrap()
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
fn recovery_spares_what_was_edited_after_the_crash() {
    let sandbox = half_written();
    sandbox.write("a.txt", "mine");
    assert_holds(&restart(&sandbox), "has been taken back, except in a.txt");
    assert_eq!(["a.txt", "src/b.txt", "z.txt"].map(|file| sandbox.read(file)), ["mine", "old b", "old z"]);
}
