//! Puts our entry into a JSON file, and leaves its comments and layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::{Entry, SERVER_NAME};

pub(super) fn merged(text: &str, container: &str, transport: Option<&str>, entry: &Entry) -> Result<String, String> {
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
    let set = |name: &str, wanted: Value, input: CstInputValue| match ours.get(name) {
        Some(_) if present[name] == wanted => {}
        Some(property) => property.set_value(input),
        None => drop(ours.append(name, input)),
    };
    let arguments = entry.arguments(serde_json::from_value(present["args"].clone()).ok());
    transport.into_iter().for_each(|it| set("type", it.into(), it.into()));
    set("command", entry.command.as_str().into(), entry.command.as_str().into());
    set(
        "args",
        arguments.clone().into(),
        CstInputValue::Array(arguments.into_iter().map(CstInputValue::String).collect()),
    );
    Ok(root.to_string())
}

fn member(object: &CstObject, name: &str) -> Result<CstObject, String> {
    match object.get(name).and_then(|it| it.value()?.as_null_keyword()) {
        Some(_) => Ok(object.object_value_or_set(name)),
        None => object.object_value_or_create(name).ok_or_else(|| format!("{name} is not a JSON object")),
    }
}
