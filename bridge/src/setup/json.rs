//! Puts our entry into a JSON file, and leaves its comments and layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode, CstStringLit};
use serde_json::Value;

use super::entry::{ArgumentEdit, Entry, Merged, Update};
use super::program::SERVER_NAME;

/// Adds `entry` to the object `servers_key` of `text`, or brings the entry that is there up to date. `transport` is
/// the entry's `type`, for a client that wants one.
pub(super) fn merge(text: &str, servers_key: &str, transport: Option<&str>, entry: &Entry) -> Result<Merged, String> {
    // By default the parser accepts more than any client does. A file with such syntax gets an error, and no entry.
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_loose_object_property_names: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options).map_err(|error| error.to_string())?;
    let top = root.object_value_or_create().ok_or("it is not a JSON object")?;
    let servers = object_member(&top, servers_key)?;
    let ours = object_member(&servers, SERVER_NAME)?;

    if ours.properties().is_empty() {
        if let Some(transport) = transport {
            ours.append("type", transport.into());
        }
        ours.append("command", entry.command.as_str().into());
        ours.append("args", CstInputValue::Array(entry.arguments().into_iter().map(Into::into).collect()));
        return Ok(Merged { text: root.to_string(), former_project: None });
    }

    let present = ours.to_serde_value().unwrap_or_default();
    let arguments = present["args"].as_array().and_then(|items| items.iter().map(Value::as_str).collect());
    let update = entry.update(present["command"].as_str(), arguments)?;
    apply(&update, &ours)?;
    Ok(Merged { text: root.to_string(), former_project: update.former_project })
}

fn apply(update: &Update, ours: &CstObject) -> Result<(), String> {
    if let Some(command) = &update.command {
        let present = ours.get("command").and_then(|property| property.value());
        string_literal(present)?.replace_with(command.as_str().into());
    }
    let argument_at = |position: usize| {
        let present = ours.array_value("args").and_then(|array| array.elements().get(position).cloned());
        string_literal(present)
    };
    for edit in &update.arguments {
        match edit {
            ArgumentEdit::Replace { position, text } => {
                argument_at(*position)?.replace_with(text.as_str().into());
            }
            ArgumentEdit::Remove { position } => argument_at(*position)?.remove(),
        }
    }
    Ok(())
}

/// Returns `node` as a string. It was one in the parsed value that the update was worked out from, and the syntax tree
/// can disagree with that value only if a key stands twice.
fn string_literal(node: Option<CstNode>) -> Result<CstStringLit, &'static str> {
    node.and_then(|node| node.as_string_lit()).ok_or("its symbridge entry repeats a key")
}

/// The object that is the member `name`. It is created if the member is missing or null.
fn object_member(object: &CstObject, name: &str) -> Result<CstObject, String> {
    let value = object.get(name).and_then(|property| property.value());
    if value.is_some_and(|value| value.as_null_keyword().is_some()) {
        return Ok(object.object_value_or_set(name));
    }
    object.object_value_or_create(name).ok_or_else(|| format!("{name} is not a JSON object"))
}
