//! Cuts generated JSON schemas down to what every MCP client accepts.
//!
//! That is single types, enums of strings and arrays with `items`. References, unions, formats and constants are
//! left out.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// `contentMediaType` marks a string parameter that holds JSON, such as `tool_params`. The check of the arguments reads
/// it, to accept an object there too.
const KEPT_KEYWORDS: [&str; 7] =
    ["contentMediaType", "description", "enum", "required", "default", "minimum", "maximum"];

/// The schema of `T` that arguments are checked against. It still has bounds and defaults as keywords.
pub(super) fn flat<T: JsonSchema>() -> Map<String, Value> {
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = flatten(generator.into_root_schema_for::<T>().as_value());
    // The description at the top is the doc comment of the arguments' struct, which is not written for agents.
    schema.remove("description");
    schema.entry("properties").or_insert_with(|| json!({}));
    schema
}

/// Keeps of `schema` one type and the [`KEPT_KEYWORDS`], and does the same to its items and properties.
fn flatten(schema: &Value) -> Map<String, Value> {
    let mut flat = Map::new();
    flat.insert("type".into(), single_type(&schema["type"]));
    for keyword in KEPT_KEYWORDS {
        let value = &schema[keyword];
        let is_empty = value.is_null() || value == "" || *value == json!([]);
        if !is_empty {
            flat.insert(keyword.into(), value.clone());
        }
    }
    if let Some(Value::String(description)) = flat.get_mut("description") {
        *description = description.replace('\n', " ");
    }

    if let Some(items) = schema.get("items") {
        flat.insert("items".into(), flatten(items).into());
    }
    if let Some(properties) = schema["properties"].as_object() {
        let mut flat_properties = Map::new();
        for (name, property) in properties {
            flat_properties.insert(name.clone(), flatten(property).into());
        }
        flat.insert("properties".into(), flat_properties.into());
    }
    flat
}

/// Turns the type of an optional value, such as `["string", "null"]`, into `"string"`.
fn single_type(types: &Value) -> Value {
    match types.as_array() {
        Some(types) => types.iter().find(|name| *name != "null").cloned().unwrap_or_default(),
        None => types.clone(),
    }
}

/// The schema that clients are sent. Defaults and upper bounds move into the descriptions, since clients drop those
/// keywords.
pub(super) fn public(schema: &Map<String, Value>) -> Map<String, Value> {
    let mut schema = schema.clone();
    let default = schema.shift_remove("default");
    let maximum = schema.shift_remove("maximum");
    schema.shift_remove("minimum");
    schema.shift_remove("contentMediaType");

    if let Some(Value::String(description)) = schema.get_mut("description") {
        if let Some(maximum) = maximum {
            description.push_str(&format!(" At most {maximum}."));
        }
        // A switch is taken to be off unless its description says otherwise.
        if let Some(default) = default
            && default != false
        {
            description.push_str(&format!(" Default {}.", default.to_string().trim_matches('"')));
        }
    }

    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        for property in properties.values_mut() {
            if let Value::Object(nested) = property {
                *nested = public(nested);
            }
        }
    }
    schema
}
