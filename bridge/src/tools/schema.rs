//! Cuts generated schemas down to what every MCP client accepts: single types, string enums and
//! arrays with items. No references, unions, formats or constants.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

const KEPT: [&str; 7] = ["contentMediaType", "description", "enum", "required", "default", "minimum", "maximum"];

/// The flat schema of `T`, still with bounds and defaults.
pub(super) fn flat<T: JsonSchema>() -> Map<String, Value> {
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = flatten(generator.into_root_schema_for::<T>().as_value());
    schema.remove("description");
    schema.entry("properties").or_insert_with(|| json!({}));
    schema
}

fn flatten(schema: &Value) -> Map<String, Value> {
    let is_real = |kind: &&Value| *kind != "null";
    let kind = schema["type"].as_array().map_or(Some(&schema["type"]), |kinds| kinds.iter().find(is_real));
    let mut flat = Map::from_iter([("type".to_owned(), kind.cloned().unwrap_or_default())]);
    let is_informative = |value: &&Value| !value.is_null() && *value != "" && **value != json!([]);
    flat.extend(KEPT.iter().filter_map(|&key| Some((key.to_owned(), schema.get(key).filter(is_informative)?.clone()))));
    if let Some(Value::String(description)) = flat.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    if let Some(items) = schema.get("items") {
        flat.insert("items".into(), flatten(items).into());
    }
    if let Some(properties) = schema["properties"].as_object() {
        let flattened = properties.iter().map(|(name, property)| (name.clone(), Value::from(flatten(property))));
        flat.insert("properties".into(), flattened.collect());
    }
    flat
}

/// Moves defaults and upper bounds into descriptions, since clients drop the keywords. A switch is off
/// unless its description says otherwise.
pub(super) fn public(schema: &Map<String, Value>) -> Map<String, Value> {
    let mut schema = schema.clone();
    let (default, maximum) = (schema.shift_remove("default"), schema.shift_remove("maximum"));
    schema.retain(|key, _| !matches!(key.as_str(), "minimum" | "contentMediaType"));
    if let Some(Value::String(description)) = schema.get_mut("description") {
        description.extend(maximum.map(|maximum| format!(" At most {maximum}.")));
        description.extend(
            default.filter(|it| *it != false).map(|it| format!(" Default {}.", it.to_string().trim_matches('"'))),
        );
    }
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for nested in properties.into_iter().flat_map(Map::values_mut).filter_map(Value::as_object_mut) {
        *nested = public(nested);
    }
    schema
}
