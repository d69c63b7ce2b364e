//! The write path, with no language server.

#[cfg(target_os = "linux")]
pub(crate) mod access;
mod bytes;
mod consent;
#[cfg(target_os = "linux")]
mod crashes;
mod edits;
mod encodings;
#[cfg(unix)]
mod places;
mod redacted;

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use symbridge_tests::{Sandbox, assert_holds};

use crate::sandbox;

const LIMITS: (&str, &str) = ("limits.py", "LIMIT = 10\n\n\ndef check(size):\n    return size < LIMIT\n");

fn raise_limit() -> Value {
    json!({ "name_path": "LIMIT", "body": "LIMIT = 20" })
}

fn with(mut arguments: Value, name: &str, value: impl Into<Value>) -> Value {
    arguments[name] = value.into();
    arguments
}

fn replace_text(file: &str, needle: &str, repl: &str) -> Value {
    json!({ "op": "replace_text", "relative_path": file, "needle": needle, "repl": repl })
}

fn create_file(file: &str, content: &str) -> Value {
    json!({ "op": "create_file", "relative_path": file, "content": content })
}

fn id_in(answer: &str) -> String {
    answer.split_once("change ").unwrap().1[..8].to_owned()
}

/// Every file's bytes, and every folder, below `folder`.
fn snapshot(folder: &Path) -> BTreeMap<String, Option<Vec<u8>>> {
    let mut all = BTreeMap::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            all.extend(snapshot(&entry.path()).into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)));
        }
        all.insert(name, std::fs::read(entry.path()).ok());
    }
    all
}
