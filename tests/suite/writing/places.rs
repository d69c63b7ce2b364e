//! Where a write may go, and what of a file it keeps.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

#[test]
fn no_write_leaves_the_project_or_touches_git() {
    let sandbox = sandbox(&[LIMITS, (".git/config", "x")]);
    let outside = sandbox.outside().join("elsewhere");
    std::fs::create_dir(&outside).unwrap();
    std::fs::write(outside.join("a.txt"), "x").unwrap();
    symlink(&outside, sandbox.root.join("out")).unwrap();
    symlink(outside.join("a.txt"), sandbox.root.join("link.txt")).unwrap();
    symlink(outside.join("absent.txt"), sandbox.root.join("dangling.txt")).unwrap();
    symlink(".git", sandbox.root.join("history")).unwrap();
    let (mut mcp, before) = (sandbox.serve(), snapshot(&outside));
    let cases = [
        (create_file("../elsewhere/b.txt", ""), "outside_project:"),
        (create_file(outside.join("b.txt").to_str().unwrap(), ""), "outside_project:"),
        (create_file("out/deep/b.txt", ""), "outside_project:"),
        (replace_text("link.txt", "x", "y"), "outside_project:"),
        (create_file("dangling.txt", ""), "refused:"),
        (create_file(".git/hooks/pre-commit", ""), "refused:"),
        (replace_text("history/config", "x", "y"), "refused:"),
        (create_file("", ""), "invalid_argument:"),
    ];
    for (edit, code) in cases {
        let error = mcp.error("apply_edits", json!({ "edits": [edit] }));
        assert!(error.starts_with(code), "{error}");
    }
    // A kept change is checked again.
    mcp.call("apply_edits", json!({ "edits": [create_file("later/b.txt", "")], "preview": true }));
    symlink(&outside, sandbox.root.join("later")).unwrap();
    assert_holds(&mcp.error("apply_change", json!({})), "outside_project:");
    assert_eq!((snapshot(&outside), sandbox.read(".git/config")), (before, "x".into()));
}

#[test]
fn a_link_and_an_executable_bit_are_kept() {
    let sandbox = sandbox(&[("bin/run.sh", "run() { :; }\n")]);
    std::fs::set_permissions(sandbox.root.join("bin/run.sh"), Permissions::from_mode(0o750)).unwrap();
    symlink("bin/run.sh", sandbox.root.join("run.sh")).unwrap();
    sandbox.call(
        "replace_symbol_body",
        json!({ "name_path": "run", "relative_path": "run.sh", "body": "run() { true; }" }),
    );
    assert_eq!(sandbox.read("bin/run.sh"), "run() { true; }\n");
    assert!(sandbox.root.join("run.sh").is_symlink());
    assert_eq!(sandbox.root.join("run.sh").metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn one_read_only_file_stops_the_whole_change() {
    let sandbox = sandbox(&[("a.txt", "x"), ("b.txt", "x")]);
    std::fs::set_permissions(sandbox.root.join("b.txt"), Permissions::from_mode(0o444)).unwrap();
    let before = snapshot(&sandbox.root);
    let answer = sandbox
        .call("apply_edits", json!({ "edits": [replace_text("a.txt", "x", "y"), replace_text("b.txt", "x", "y")] }));
    assert_holds(&answer, "refused: b.txt is read-only");
    assert_eq!(snapshot(&sandbox.root), before);
}

#[test]
fn a_path_in_a_linked_worktree_is_written_there() {
    let sandbox = sandbox(&[LIMITS]);
    [&["init"][..], &["add", "."], &["commit", "-m", "Begin"]].iter().for_each(|arguments| sandbox.git(arguments));
    let mut mcp = sandbox.serve();
    for (folder, typed) in [("../beside", None), (".worktrees/inside", Some(".worktrees/inside/limits.py"))] {
        sandbox.git(&["worktree", "add", folder]);
        let root = sandbox.root.join(folder).canonicalize().unwrap();
        let file = root.join(LIMITS.0);
        let answer = mcp.call("replace_symbol_body", with(raise_limit(), "relative_path", typed.or(file.to_str())));
        assert_holds(&answer, &format!("of {}: ", root.display()));
        assert_holds(&std::fs::read_to_string(&file).unwrap(), "LIMIT = 20");
        assert_eq!(sandbox.read(LIMITS.0), LIMITS.1);
        mcp.call("apply_change", json!({ "undo": true }));
        assert_eq!(std::fs::read_to_string(&file).unwrap(), LIMITS.1);
    }
    // The repository does not know this one.
    sandbox.write("../forged/.git", sandbox.read("../beside/.git"));
    let forged = create_file(sandbox.outside().join("forged/a.txt").to_str().unwrap(), "");
    assert_holds(&mcp.error("apply_edits", json!({ "edits": [forged] })), "outside_project:");
}
