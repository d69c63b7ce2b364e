//! The program against the scripted language server.

#[cfg(unix)]
mod campaign;
mod csharp;
mod csharp_files;
mod csharp_navigation;
mod dependents;
mod guard;
mod hosts;
#[cfg(unix)]
mod lifetime;
mod loading;
mod other_servers;
mod project_check;
mod store;
mod strictness;
mod transport;
#[cfg(windows)]
mod windows;
mod writing;

use std::path::Path;

use serde_json::{Value, json};
use symbridge_tests::script::Script;
use symbridge_tests::{Mcp, Sandbox, assert_holds, eventually, places, processes};

const REFERENCES: &str = "textDocument/references";
const DOCUMENT_SYMBOL: &str = "textDocument/documentSymbol";
const FIND_REFERENCES: &str = "find_referencing_symbols";

/// Two functions of one name, so that an answer by name alone is wrong.
const PYTHON: [(&str, &str); 3] = [
    ("app.py", "from orders import find\n\ndef run():\n    return find(1)\n"),
    ("orders.py", "def find(key):\n    return key\n"),
    ("other.py", "def find():\n    return 0\n\ndef search():\n    return find()\n"),
];
const USES_OF_FIND: [&str; 2] = ["app.py:1", "app.py:4"];

fn install(sandbox: &Sandbox, name: &str) -> Script {
    install_at(&sandbox.bin().join(name))
}

fn install_at(program: &Path) -> Script {
    Script::install(Path::new(env!("CARGO_BIN_EXE_scripted-server")), program.to_owned())
}

/// `seconds` are limits, named without `SYMBRIDGE_` and `_SECONDS`.
fn with_limits(sandbox: Sandbox, seconds: &[(&str, u64)]) -> Sandbox {
    seconds
        .iter()
        .fold(sandbox, |it, (name, value)| it.with_env(&format!("SYMBRIDGE_{name}_SECONDS"), value.to_string()))
}

fn python(seconds: &[(&str, u64)]) -> (Sandbox, Script) {
    let sandbox = with_limits(crate::sandbox(&PYTHON), seconds);
    let script = install(&sandbox, "pyright-langserver");
    (sandbox, script)
}

fn of_find() -> Value {
    json!({ "name_path": "find", "relative_path": "orders.py" })
}

fn references(mcp: &mut Mcp) -> String {
    mcp.call(FIND_REFERENCES, of_find())
}

#[track_caller]
fn assert_complete(answer: &str, uses: &[&str]) {
    assert_holds(answer, "(complete)");
    assert_eq!(places(answer), (uses.iter().map(|&it| it.to_owned()).collect(), Vec::new()), "{answer}");
}

/// For tests with limits so short that a sound server on a busy machine may miss one.
#[track_caller]
fn await_complete(mcp: &mut Mcp) {
    eventually("an answer was complete", || {
        let answer = mcp.try_call(FIND_REFERENCES, of_find()).text;
        answer.contains("(complete)").then(|| assert_complete(&answer, &USES_OF_FIND)).is_some()
    });
}

#[track_caller]
fn await_state(mcp: &mut Mcp, state: &str) -> String {
    let mut status = String::new();
    eventually(&format!("the server was {state}"), || {
        status = mcp.status();
        status.contains(&format!("): {state},"))
    });
    status
}

#[track_caller]
fn await_end_of(ids: &[u32]) {
    assert!(!ids.is_empty());
    eventually("the server's processes ended", || !processes::any_alive(ids));
}
