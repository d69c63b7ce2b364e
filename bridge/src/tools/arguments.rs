//! Checks a call's arguments against its tool's schema, and puts near misses right.

use serde_json::{Map, Value};
use symbridge_base::error::{Code, Error, Result, did_you_mean};

use super::Descriptor;

const QUOTED_CHARS: usize = 60;

pub(super) fn check(tool: &Descriptor, given: Map<String, Value>) -> Result<Map<String, Value>> {
    check_object(tool, tool.name, &tool.schema, given)
}

/// `owner` names the tool, or the item of a list, that takes these arguments.
fn check_object(
    tool: &Descriptor,
    owner: &str,
    schema: &Map<String, Value>,
    given: Map<String, Value>,
) -> Result<Map<String, Value>> {
    let no_properties = Map::new();
    let properties = schema.get("properties").and_then(Value::as_object).unwrap_or(&no_properties);
    let names = || properties.keys().map(String::as_str);
    let invalid = |problem: String| -> Error {
        let takes = if properties.is_empty() { "no arguments".into() } else { names().collect::<Vec<_>>().join(", ") };
        Code::InvalidArgument.error(format!("{problem} {owner} takes {takes}"))
    };
    let mut checked = Map::new();
    for (spelling, value) in given {
        let name = tool.aliases.iter().find(|(alias, _)| *alias == spelling).map_or(&*spelling, |(_, name)| name);
        let unknown =
            || invalid(format!("there is no argument {}.{}", brief(&name.into()), did_you_mean(name, names())));
        let schema = properties.get(name).ok_or_else(unknown)?;
        // Some clients send every optional argument, as null.
        if value.is_null() {
            continue;
        }
        let mut coerced = coerce(&value, schema).ok_or_else(|| {
            Code::InvalidArgument.error(format!("{spelling} is {}. Give {}", brief(&value), expected(schema)))
        })?;
        for (at, item) in coerced.as_array_mut().into_iter().flatten().enumerate() {
            if let (Value::Object(given), Some(schema)) = (item, schema["items"].as_object()) {
                *given = check_object(tool, &format!("{name}[{at}]"), schema, std::mem::take(given))?;
            }
        }
        if checked.insert(name.to_owned(), coerced.clone()).is_some_and(|earlier| earlier != coerced) {
            return Err(invalid(format!("{name} is given twice, under two names, with different values.")));
        }
    }
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    match required.into_iter().find(|name| !checked.contains_key(*name)) {
        Some(name) => Err(invalid(format!("{name} is missing."))),
        None => Ok(checked),
    }
}

/// `value` as the type that `schema` asks for, if it plainly means one.
fn coerce(value: &Value, schema: &Value) -> Option<Value> {
    match (schema["type"].as_str()?, value) {
        ("string", Value::String(text)) => match schema["enum"].as_array() {
            Some(choices) => {
                choices.iter().find(|it| it.as_str().is_some_and(|it| it.eq_ignore_ascii_case(text.trim()))).cloned()
            }
            None => Some(value.clone()),
        },
        ("string", Value::Number(number)) => coerce(&number.to_string().into(), schema),
        ("string", Value::Object(_)) if schema["contentMediaType"] == "application/json" => {
            Some(value.to_string().into())
        }
        ("boolean", Value::Bool(_)) => Some(value.clone()),
        ("boolean", Value::String(text)) => text.trim().to_ascii_lowercase().parse::<bool>().ok().map(Value::from),
        ("integer", Value::String(text)) => coerce(&Value::Number(text.trim().parse().ok()?), schema),
        ("integer", Value::Number(number)) => {
            let whole =
                number.as_i64().or_else(|| number.as_f64().filter(|it| it.fract() == 0.0).map(|it| it as i64))?;
            let bound = |name: &str| schema[name].as_i64();
            (bound("minimum").is_none_or(|it| it <= whole) && bound("maximum").is_none_or(|it| whole <= it))
                .then(|| whole.into())
        }
        ("array", Value::Array(items)) => items.iter().map(|item| coerce(item, &schema["items"])).collect(),
        ("array", Value::String(text)) if let Ok(list @ Value::Array(_)) = serde_json::from_str(text) => {
            coerce(&list, schema)
        }
        ("array", Value::Object(pairs))
            if schema["description"].as_str().is_some_and(|it| it.contains("Name=Value")) =>
        {
            let pair = |(name, value): (&String, &Value)| {
                format!("{name}={}", value.as_str().map_or(value.to_string(), str::to_owned))
            };
            Some(pairs.iter().map(pair).collect())
        }
        ("object", Value::Object(_)) => Some(value.clone()),
        ("object", Value::String(text)) => serde_json::from_str(text).ok().filter(Value::is_object),
        // Commas in code separate nothing.
        ("array", Value::String(text)) if !text.contains(['\n', '(', '{', '=', ';']) => {
            coerce(&text.split(',').map(str::trim).filter(|it| !it.is_empty()).collect(), schema)
        }
        ("array", single) => coerce(&Value::Array(vec![single.clone()]), schema),
        _ => None,
    }
}

fn expected(schema: &Value) -> String {
    match (schema["type"].as_str(), schema["enum"].as_array()) {
        (_, Some(choices)) => {
            format!("one of {}", choices.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "))
        }
        (Some("boolean"), _) => "true or false".into(),
        (Some("integer"), _) => {
            let bound =
                |name: &str, word: &str| schema[name].as_i64().map(|it| format!(" {word} {it}")).unwrap_or_default();
            format!("a whole number{}{}", bound("minimum", "from"), bound("maximum", "up to"))
        }
        (Some("array"), _) => format!("a list, each item {}", expected(&schema["items"])),
        (Some("object"), _) => "a JSON object".into(),
        _ => "a string".into(),
    }
}

fn brief(value: &Value) -> String {
    symbridge_base::phrases::cut(&value.to_string(), QUOTED_CHARS)
}
