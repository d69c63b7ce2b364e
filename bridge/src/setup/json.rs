//! Puts our entry into a JSON file, and leaves its comments and layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::SERVER_NAME;
use super::entry::Entry;

/// Also the project that the entry was for, if that changes.
pub(super) fn merged(
    text: &str,
    container: &str,
    transport: Option<&str>,
    entry: &Entry,
) -> Result<(String, Option<String>), String> {
    // What no client would read is reported, not built upon.
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_loose_object_property_names: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options).map_err(|error| error.to_string())?;
    let servers = member(&root.object_value_or_create().ok_or("it is not a JSON object")?, container)?;
    let ours = member(&servers, SERVER_NAME)?;
    let present = ours.to_serde_value().unwrap_or_default();
    if ours.properties().is_empty() {
        transport.into_iter().for_each(|it| drop(ours.append("type", it.into())));
        ours.append("command", entry.command.as_str().into());
        ours.append("args", CstInputValue::Array(entry.arguments().into_iter().map(Into::into).collect()));
        return Ok((root.to_string(), None));
    }
    let arguments = present["args"].as_array().and_then(|all| all.iter().map(Value::as_str).collect());
    let update = entry.update(present["command"].as_str(), arguments)?;
    let string =
        |node: Option<CstNode>| node.and_then(|it| it.as_string_lit()).ok_or("its symbridge entry repeats a key");
    if let Some(text) = update.command {
        string(ours.get("command").and_then(|it| it.value()))?.replace_with(text.into());
    }
    for (at, text) in update.arguments {
        let argument = string(ours.array_value("args").and_then(|it| it.elements().get(at).cloned()))?;
        match text {
            Some(text) => drop(argument.replace_with(text.into())),
            None => argument.remove(),
        }
    }
    Ok((root.to_string(), update.former_project))
}

fn member(object: &CstObject, name: &str) -> Result<CstObject, String> {
    match object.get(name).and_then(|it| it.value()?.as_null_keyword()) {
        Some(_) => Ok(object.object_value_or_set(name)),
        None => object.object_value_or_create(name).ok_or_else(|| format!("{name} is not a JSON object")),
    }
}
