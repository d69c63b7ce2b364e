//! Edits a project at random. After each edit, an answer that was kept from before must be what a new server answers.
//!
//! The server is started through a script that can be made to fail. While it does, a `complete` answer is a kept one.

mod projects;

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::Duration;

use fastrand::Rng;
use projects::{Edit, GO, PYTHON, Project, RUST, TYPESCRIPT};
use serde_json::json;
use symbridge_tests::Sandbox;

use crate::answers::{all_answers, assert_same};
use crate::servers::stop;
use crate::support::project;

const ATTEMPTS: usize = 5;

/// A project whose server can be switched off.
struct Trial {
    sandbox: Sandbox,
    project: &'static Project,
}

impl Trial {
    fn new(of: &'static Project) -> Self {
        let sandbox = project(of.files);
        sandbox.write(".gitignore", "node_modules\ngenerated*\n/target\nCargo.lock\n");
        sandbox.commit_all();

        let mut folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
        let server = folders.iter().map(|folder| folder.join(of.server)).find(|path| path.is_file()).unwrap();
        let script = sandbox.bin().join(of.server);
        let starter = format!("#!/bin/sh\n[ -e \"$SERVER_SWITCH\" ] && exit 1\nexec '{}' \"$@\"\n", server.display());
        std::fs::write(&script, starter).unwrap();
        std::fs::set_permissions(script, std::fs::Permissions::from_mode(0o755)).unwrap();
        folders.insert(0, sandbox.bin());

        let switch = sandbox.outside().join("off");
        let sandbox =
            sandbox.with_env("SERVER_SWITCH", switch).with_env("PATH", std::env::join_paths(folders).unwrap());
        Self { sandbox, project: of }
    }

    /// Puts all questions to a new server, and waits until each `complete` answer has been kept.
    fn ask_server(&self) -> Vec<String> {
        // Nothing is kept of a server that starts in the same clock tick in which a project file was written.
        std::thread::sleep(Duration::from_millis(100));
        let mut mcp = self.sandbox.serve();
        // No kept answer is used once the server is ready.
        mcp.call("list_diagnostics", json!({ "relative_path": self.project.main_file }));
        let answers = all_answers(&self.sandbox, &mut mcp);

        // They are stored behind the answers, so the last may not be there at once.
        let expected = only_complete(answers.clone());
        let mut kept = Vec::new();
        for _ in 0..ATTEMPTS {
            kept = only_complete(self.ask_without_server());
            if kept.len() >= expected.len() {
                break;
            }
        }
        assert_same(&kept, &expected, "asking once");
        stop(mcp);
        answers
    }

    fn ask_without_server(&self) -> Vec<String> {
        let switch = self.sandbox.outside().join("off");
        std::fs::write(&switch, "").unwrap();
        let mut mcp = self.sandbox.serve();
        let answers = all_answers(&self.sandbox, &mut mcp);
        stop(mcp);
        std::fs::remove_file(switch).unwrap();
        answers
    }

    /// Checks what is answered without a server against a new one, and returns how many answers were `complete`.
    #[track_caller]
    fn check_kept_answers(&self, after: &str) -> usize {
        let answers = self.ask_without_server();
        let mut kept = Vec::new();
        let mut expected = Vec::new();
        for (answer, servers_answer) in answers.into_iter().zip(self.ask_server()) {
            if is_complete(&answer) {
                kept.push(answer);
                expected.push(servers_answer);
            }
        }
        assert_same(&kept, &expected, after);
        kept.len()
    }

    /// Makes `edit`, or takes it back if it has been made.
    fn toggle(&self, edit: &Edit) {
        if self.sandbox.read(edit.path).contains(edit.new) {
            self.sandbox.replace(edit.path, edit.new, edit.old);
        } else {
            self.sandbox.replace(edit.path, edit.old, edit.new);
        }
    }
}

fn is_complete(answer: &str) -> bool {
    answer.lines().next().is_some_and(|line| line.contains("(complete"))
}

fn only_complete(mut answers: Vec<String>) -> Vec<String> {
    answers.retain(|answer| is_complete(answer));
    answers
}

/// Each `complete` answer is kept, and most outlive an edit to a body that has nothing to do with them.
fn check_keeping(project: &'static Project) {
    let trial = Trial::new(project);
    let expected = only_complete(trial.ask_server());
    assert!(expected.len() > 10, "{expected:#?}");

    trial.toggle(&project.unrelated_body);
    let left = trial.check_kept_answers("an unrelated body");
    assert!(left * 2 > expected.len(), "{left} of {} are left", expected.len());
}

fn check_random_edits(project: &'static Project, seed: u64, steps: usize) {
    let mut random = Rng::with_seed(seed);
    let trial = Trial::new(project);
    trial.ask_server();
    let mut edits: Vec<&Edit> = Vec::new();
    let mut history = Vec::new();
    for step in 0..steps {
        if edits.is_empty() {
            edits.extend(project.edits);
            random.shuffle(&mut edits);
        }
        if step % 5 == 4 {
            trial.sandbox.git(&["switch", "--create", &format!("step{step}"), &format!("HEAD~{}", random.usize(1..4))]);
            history.push("a switch of branches");
        } else {
            let edit = edits.pop().unwrap();
            trial.toggle(edit);
            // An edit to an ignored file leaves nothing else to commit.
            trial.sandbox.write("step.txt", step.to_string());
            trial.sandbox.commit_all();
            history.push(edit.name);
        }
        trial.check_kept_answers(&history.join(", then "));
    }
}

macro_rules! in_language {
    ($module:ident: $project:ident, $server:literal) => {
        mod $module {
            use super::*;

            #[test]
            #[cfg_attr(lacks = $server, ignore = "needs its server")]
            fn an_answer_needs_no_server_the_second_time() {
                check_keeping(&$project);
            }

            #[test]
            #[cfg_attr(any(lacks = "--slow", lacks = $server), ignore = "needs --slow and its server")]
            fn no_outdated_answer_is_used_after_any_kind_of_edit() {
                check_random_edits(&$project, 2, 10);
            }
        }
    };
}

in_language!(go: GO, "gopls");
in_language!(python: PYTHON, "pyright");
in_language!(rust: RUST, "rust-analyzer");
in_language!(typescript: TYPESCRIPT, "typescript-language-server");

#[test]
#[cfg_attr(lacks = "gopls", ignore = "needs gopls")]
fn no_outdated_answer_is_used() {
    check_random_edits(&GO, 1, 5);
}
