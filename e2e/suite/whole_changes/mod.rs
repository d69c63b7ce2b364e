//! Moves, refactorings and renames in each main language. After each, the project's own tools must run it as before.

mod csharp;
mod go;
mod python;
mod rust;
mod typescript;

use serde_json::{Value, json};
use symbridge_tests::{Mcp, Sandbox, assert_holds, assert_lacks};

/// A project that is being changed, and the command that builds and runs it.
struct Workbench {
    mcp: Mcp,
    sandbox: Sandbox,
    command: &'static str,
    /// What the command has printed before any change.
    output: String,
    change_ids: Vec<String>,
}

impl Workbench {
    fn new(sandbox: Sandbox, command: &'static str) -> Self {
        sandbox.write(".gitignore", "node_modules\n/out\n/target\nCargo.lock\nbin\nobj\n__pycache__\n.*_cache\n");
        sandbox.commit_all();
        let output = shell(&sandbox, command);
        Self { mcp: sandbox.serve(), sandbox, command, output, change_ids: Vec::new() }
    }

    /// Makes a change, which has to be `clean` and to leave the program doing the same.
    #[track_caller]
    fn change(&mut self, tool: &str, arguments: Value) -> String {
        let answer = self.mcp.call(tool, arguments);
        let verdict = answer.lines().next().unwrap();
        assert!(verdict.starts_with("wrote ") && verdict.contains(": clean"), "{answer}");
        assert_eq!(shell(&self.sandbox, self.command), self.output, "{answer}");
        self.change_ids.push(verdict.split(' ').nth(2).unwrap().to_owned());
        answer
    }

    #[track_caller]
    fn refactor(&mut self, operation: &str, mut arguments: Value) -> String {
        arguments["operation"] = operation.into();
        self.change("refactor", arguments)
    }

    #[track_caller]
    fn move_file(&mut self, from: &str, to: &str) -> String {
        self.change(
            "apply_edits",
            json!({ "edits": [{ "op": "move_file", "relative_path": from, "target_path": to }] }),
        )
    }

    #[track_caller]
    fn delete_file(&mut self, path: &str) -> String {
        self.change("apply_edits", json!({ "edits": [{ "op": "delete_file", "relative_path": path }] }))
    }

    /// Returns the number of the first line of the file at `path` that holds `text`.
    #[track_caller]
    fn line_of(&self, path: &str, text: &str) -> usize {
        self.sandbox.read(path).lines().position(|line| line.contains(text)).unwrap() + 1
    }

    #[track_caller]
    fn assert_holds(&self, path: &str, text: &str) {
        assert_holds(&self.sandbox.read(path), text);
    }

    #[track_caller]
    fn assert_lacks(&self, path: &str, text: &str) {
        assert_lacks(&self.sandbox.read(path), text);
    }

    /// Undoes all changes, after which git must find none.
    #[track_caller]
    fn undo_all(mut self) {
        for id in self.change_ids.iter().rev() {
            self.mcp.call("apply_change", json!({ "id": id, "undo": true }));
        }
        assert_eq!(shell(&self.sandbox, "git status --porcelain -- . ':!.symbridge'"), "");
    }
}

/// Returns what `command` prints. It must succeed.
#[track_caller]
fn shell(sandbox: &Sandbox, command: &str) -> String {
    let output = sandbox.other_command("sh").args(["-c", command]).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{command}: {printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}
