//! Answers in servers' own formats, rewritten as the protocol would have them.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::session::file_uri;

/// tsserver counts lines and columns from 1.
pub(crate) fn tsserver_diagnostic(item: &Value) -> Value {
    let position = |at: &Value| position(&at["line"], &at["offset"], 1);
    json!({
        "range": { "start": position(&item["start"]), "end": position(&item["end"]) },
        "severity": severity(&item["category"], ["error", "warning", "message"]),
        "code": item["code"],
        "source": "typescript",
        "message": item["text"],
    })
}

pub(crate) fn omnisharp_diagnostic(item: &Value) -> Value {
    let position = |line: &str, column: &str| position(&item[line], &item[column], 0);
    json!({
        "range": { "start": position("Line", "Column"), "end": position("EndLine", "EndColumn") },
        "severity": severity(&item["LogLevel"], ["Error", "Warning", "Info"]),
        "code": item["Id"],
        "message": item["Text"],
    })
}

pub(crate) fn omnisharp_edit(answer: &Value) -> Value {
    let edit = |change: &Value| {
        let position = |line: &str, column: &str| position(&change[line], &change[column], 0);
        let range = json!({ "start": position("StartLine", "StartColumn"), "end": position("EndLine", "EndColumn") });
        json!({ "range": range, "newText": change["NewText"] })
    };
    let file = |file: &Value| {
        let edits = file["Changes"].as_array().filter(|changes| !changes.is_empty())?.iter().map(edit).collect();
        Some((file_uri(Path::new(file["FileName"].as_str()?)), edits))
    };
    json!({ "changes": answer["Changes"].as_array().into_iter().flatten().filter_map(file).collect::<Map<_, _>>() })
}

fn position(line: &Value, column: &Value, first: u64) -> Value {
    let from_zero = |number: &Value| number.as_u64().unwrap_or_default().saturating_sub(first);
    json!({ "line": from_zero(line), "character": from_zero(column) })
}

fn severity(name: &Value, names: [&str; 3]) -> usize {
    names.iter().position(|it| name == it).unwrap_or(names.len()) + 1
}
