//! Tests of the `result` that `symbridge call --json` prints beside an answer's text.

mod audit;
mod checks;
#[cfg(unix)]
mod commands;
mod dotnet;
mod files;
#[cfg(unix)]
mod insight;
mod navigation;
mod notes;
mod projects;
#[cfg(unix)]
mod test_runs;
mod writes;

use serde_json::Value;
use symbridge_tests::Sandbox;

/// The `result` of one call.
#[track_caller]
fn result(sandbox: &Sandbox, tool: &str, arguments: Value) -> Value {
    let mut printed = printed(sandbox, tool, arguments);
    assert!(!printed["result"].is_null(), "{printed}");
    printed["result"].take()
}

/// All that one call prints: `tool`, `is_error`, `code`, `text` and `result`.
#[track_caller]
fn printed(sandbox: &Sandbox, tool: &str, arguments: Value) -> Value {
    let output = sandbox.run(&["call", tool, "--project", ".", "--json", "--args", &arguments.to_string()]);
    assert!(!output.stdout.is_empty(), "{output:?}");
    serde_json::from_str(&output.stdout).unwrap()
}
