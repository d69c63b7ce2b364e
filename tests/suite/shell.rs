//! `execute_shell_command`, and what child processes get to see.

use serde_json::{Value, json};
use symbridge_tests::{Mcp, Sandbox, assert_holds, assert_lacks, eventually, processes};

const SHELL: &str = "execute_shell_command";

fn sandbox(files: &[(&str, &str)]) -> Sandbox {
    crate::sandbox(files).with_programs(&["sh", "sleep", "env", "seq", "cat"])
}

fn command(text: &str) -> Value {
    json!({ "command": text })
}

#[test]
fn it_gives_the_exit_code_and_both_ends_of_the_output() {
    let sandbox = sandbox(&[("src/a.txt", "inside")]);
    let mut mcp = sandbox.serve();
    let ran = mcp.call(SHELL, json!({ "command": "cat - a.txt; echo no >&2; exit 3", "cwd": "src" }));
    assert_eq!(ran, "exit code 3\nstdout:\ninside\nstderr:\nno");
    let quiet = mcp.call(SHELL, json!({ "command": "echo yes; echo no >&2", "capture_stderr": false }));
    assert_eq!(quiet, "exit code 0\nstdout:\nyes");
    let long = mcp.call(SHELL, command("seq 1000000"));
    assert!(long.len() <= 8000 && long.contains("stdout:\n1\n") && long.ends_with("\n1000000"), "{long}");
    assert_holds(&mcp.error(SHELL, json!({ "command": "true", "cwd": ".." })), "outside_project:");
}

#[test]
fn nothing_outlives_its_command() {
    let sandbox = sandbox(&[]);
    let mut mcp = sandbox.serve();
    let left = mcp.call(SHELL, command("sleep 1000 & echo $!"));
    let killed = mcp.error(SHELL, json!({ "command": "sleep 1000 & echo $!; wait", "timeout_seconds": 2 }));
    let ids = [left, killed].map(|text| text.lines().nth(2).unwrap().parse().unwrap());
    eventually("both had ended", || !processes::any_alive(&ids));
}

#[test]
fn the_settings_can_deny_commands() {
    let sandbox = sandbox(&[(".serena/project.yml", "shell_command_deny_patterns: 'git\\s+push'")]);
    assert_holds(&sandbox.call(SHELL, command("GIT  push")), "refused:");
    assert_eq!(sandbox.call(SHELL, command("true")), "exit code 0");
}

#[test]
fn clean_env_keeps_secrets_from_children_and_the_http_token_is_always_kept() {
    let variables = [("DEPLOY_KEY", "secret"), ("DOTNET_ROOT", "needed"), ("SYMBRIDGE_HTTP_TOKEN", "sesame")];
    let sandbox = variables.iter().fold(sandbox(&[]), |it, (name, value)| it.with_env(name, value));
    let usual = sandbox.call(SHELL, command("env"));
    assert!(usual.contains("=secret") && !usual.contains("sesame"), "{usual}");
    let mut clean = Mcp::connect(sandbox.command(&["serve", "--project", ".", "--tools", "shell", "--clean-env"]));
    let seen = clean.call(SHELL, command("env"));
    assert_holds(&seen, "=needed");
    assert_lacks(&seen, "=secret");
}
