//! Rewrites answers in servers' own formats as the protocol would have them.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::json::list_of;
use crate::location::file_uri;

/// Converts one of tsserver's diagnostics into a `Diagnostic`.
pub(crate) fn tsserver_diagnostic(item: &Value) -> Value {
    json!({
        "range": { "start": tsserver_position(&item["start"]), "end": tsserver_position(&item["end"]) },
        "severity": severity(&item["category"], ["error", "warning", "message"]),
        "code": item["code"],
        "source": "typescript",
        "message": item["text"],
    })
}

/// Converts an item of the answer to `o#/codecheck` into a `Diagnostic`.
pub(crate) fn omnisharp_diagnostic(item: &Value) -> Value {
    let start = omnisharp_position(&item["Line"], &item["Column"]);
    let end = omnisharp_position(&item["EndLine"], &item["EndColumn"]);
    json!({
        "range": { "start": start, "end": end },
        "severity": severity(&item["LogLevel"], ["Error", "Warning", "Info"]),
        "code": item["Id"],
        "message": item["Text"],
    })
}

/// Converts the answer to `o#/runfixall` into a `WorkspaceEdit`.
pub(crate) fn omnisharp_edit(answer: &Value) -> Value {
    let mut edits_by_uri = Map::new();
    for file in list_of(&answer["Changes"]) {
        if let Some(name) = file["FileName"].as_str()
            && let Some(changes) = file["Changes"].as_array()
            && !changes.is_empty()
        {
            edits_by_uri.insert(file_uri(Path::new(name)), changes.iter().map(omnisharp_text_edit).collect());
        }
    }
    json!({ "changes": edits_by_uri })
}

fn omnisharp_text_edit(change: &Value) -> Value {
    let start = omnisharp_position(&change["StartLine"], &change["StartColumn"]);
    let end = omnisharp_position(&change["EndLine"], &change["EndColumn"]);
    json!({ "range": { "start": start, "end": end }, "newText": change["NewText"] })
}

/// tsserver counts lines and columns from 1.
fn tsserver_position(position: &Value) -> Value {
    let line = position["line"].as_u64().unwrap_or_default();
    let column = position["offset"].as_u64().unwrap_or_default();
    json!({ "line": line.saturating_sub(1), "character": column.saturating_sub(1) })
}

fn omnisharp_position(line: &Value, column: &Value) -> Value {
    json!({ "line": line.as_u64().unwrap_or_default(), "character": column.as_u64().unwrap_or_default() })
}

/// The protocol's number for the severity `name`. `names` are the server's words for an error, a warning and
/// information, which have the numbers 1 to 3. Any other word is a hint.
fn severity(name: &Value, names: [&str; 3]) -> usize {
    let index = names.iter().position(|known| name == known);
    index.unwrap_or(names.len()) + 1
}
