//! Checks a call's arguments against its tool's schema.
//!
//! Agents and shells often send the right value in the wrong type, such as `"3"` for 3 or `a,b` for a list. Such
//! values are converted where only one thing can be meant.

use serde_json::{Map, Number, Value};
use symbridge_base::error::{Code, Error, Result, did_you_mean};
use symbridge_base::phrases::cut;

use crate::tools::registry::Descriptor;

/// An error quotes at most this much of a bad value.
const QUOTED_CHARS: usize = 60;

type Object = Map<String, Value>;

/// The arguments under their own names and in their own types, without those that are null.
pub(in crate::tools) fn check(tool: &Descriptor, given: Object) -> Result<Object> {
    Checker { aliases: tool.aliases, owner: tool.name, schema: &tool.schema }.check(given)
}

/// Reads the arguments of a call that another call holds as JSON text, in its parameter `parameter`.
pub(in crate::tools) fn parse_object(parameter: &str, text: &str) -> Result<Object> {
    if text.trim().is_empty() {
        return Ok(Object::new());
    }
    serde_json::from_str(text.trim())
        .map_err(|error| Code::InvalidArgument.error(format!("{parameter} is not a JSON object: {error}. Correct it")))
}

/// Checks one object: a tool's arguments, or an item of a list among them.
struct Checker<'a> {
    aliases: &'a [(&'a str, &'a str)],
    /// What errors call the object, such as `find_symbol` or `edits[2]`.
    owner: &'a str,
    schema: &'a Object,
}

impl Checker<'_> {
    fn check(&self, given: Object) -> Result<Object> {
        let mut checked = Object::new();
        for (spelling, value) in given {
            let name = self.resolve_alias(&spelling);
            let Some(schema) = self.properties().and_then(|properties| properties.get(name)) else {
                let suggestion = did_you_mean(name, self.names());
                return Err(self.invalid(format!("there is no argument {}.{suggestion}", quoted(&name.into()))));
            };
            // Some clients send every optional argument, as null.
            if value.is_null() {
                continue;
            }
            let Some(mut value) = convert(&value, schema) else {
                let message = format!("{spelling} is {}. Give {}", quoted(&value), expected(schema));
                return Err(Code::InvalidArgument.error(message));
            };
            self.check_items(name, &mut value, schema)?;
            if checked.get(name).is_some_and(|earlier| *earlier != value) {
                return Err(self.invalid(format!("{name} is given twice, under two names, with different values.")));
            }
            checked.insert(name.to_owned(), value);
        }

        for name in strings(self.schema.get("required").unwrap_or(&Value::Null)) {
            if !checked.contains_key(name) {
                return Err(self.invalid(format!("{name} is missing.")));
            }
        }
        Ok(checked)
    }

    /// If the argument `name` is a list of objects, checks each of them in the same way.
    fn check_items(&self, name: &str, value: &mut Value, schema: &Value) -> Result<()> {
        let Some(items) = value.as_array_mut() else { return Ok(()) };
        let Some(item_schema) = schema["items"].as_object() else { return Ok(()) };
        for (position, item) in items.iter_mut().enumerate() {
            if let Value::Object(fields) = item {
                let owner = format!("{name}[{position}]");
                let checker = Checker { aliases: self.aliases, owner: &owner, schema: item_schema };
                *fields = checker.check(std::mem::take(fields))?;
            }
        }
        Ok(())
    }

    fn resolve_alias<'a>(&'a self, spelling: &'a str) -> &'a str {
        match self.aliases.iter().find(|(alias, _)| *alias == spelling) {
            Some((_, name)) => name,
            None => spelling,
        }
    }

    fn properties(&self) -> Option<&Object> {
        self.schema.get("properties")?.as_object()
    }

    fn names(&self) -> Vec<&str> {
        let Some(properties) = self.properties() else { return Vec::new() };
        properties.keys().map(String::as_str).collect()
    }

    /// An error that goes on to list the arguments that there are.
    fn invalid(&self, problem: String) -> Error {
        let names = self.names();
        let taken = if names.is_empty() { "no arguments".to_owned() } else { names.join(", ") };
        Code::InvalidArgument.error(format!("{problem} {} takes {taken}", self.owner))
    }
}

/// `value` in the type that `schema` asks for, if it plainly means a value of that type.
fn convert(value: &Value, schema: &Value) -> Option<Value> {
    match schema["type"].as_str()? {
        "string" => to_string(value, schema).map(Value::from),
        "boolean" => to_boolean(value).map(Value::from),
        "integer" => to_integer(value, schema).map(Value::from),
        "array" => to_array(value, schema),
        "object" => to_object(value).map(Value::from),
        _ => None,
    }
}

/// Takes text or a number as a string. Where the schema lists choices, it gives the one that matches in any case.
fn to_string(value: &Value, schema: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        // The parameter takes JSON as text, and was given the JSON itself.
        Value::Object(_) if schema["contentMediaType"] == "application/json" => return Some(value.to_string()),
        _ => return None,
    };
    if !schema["enum"].is_array() {
        return Some(text);
    }
    let choice = strings(&schema["enum"]).into_iter().find(|choice| choice.eq_ignore_ascii_case(text.trim()))?;
    Some(choice.to_owned())
}

fn to_boolean(value: &Value) -> Option<bool> {
    match value {
        Value::Bool(flag) => Some(*flag),
        Value::String(text) => text.trim().to_ascii_lowercase().parse().ok(),
        _ => None,
    }
}

fn to_integer(value: &Value, schema: &Value) -> Option<i64> {
    let number: Number = match value {
        Value::Number(number) => number.clone(),
        Value::String(text) => text.trim().parse().ok()?,
        _ => return None,
    };
    let integer = match (number.as_i64(), number.as_f64()) {
        (Some(integer), _) => integer,
        // Some clients write every number as a float.
        (None, Some(float)) if float.fract() == 0.0 => float as i64,
        _ => return None,
    };
    let minimum = schema["minimum"].as_i64().unwrap_or(i64::MIN);
    let maximum = schema["maximum"].as_i64().unwrap_or(i64::MAX);
    if integer < minimum || integer > maximum {
        return None;
    }
    Some(integer)
}

/// Takes a list as it is, text as the items that it separates, and any other value as a list of one.
fn to_array(value: &Value, schema: &Value) -> Option<Value> {
    // A list whose description asks for `Name=Value` items, as `dotnet_build`'s `properties` does, may also be given as
    // a JSON object of those names and values.
    let takes_pairs = schema["description"].as_str().is_some_and(|description| description.contains("Name=Value"));
    let items = match value {
        Value::Array(items) => items.clone(),
        Value::String(text) => split_list(text),
        Value::Object(pairs) if takes_pairs => return Some(name_value_pairs(pairs)),
        single => vec![single.clone()],
    };
    items.iter().map(|item| convert(item, &schema["items"])).collect()
}

/// The items of a list that was given as text: as JSON, or separated by commas.
fn split_list(text: &str) -> Vec<Value> {
    if let Ok(Value::Array(items)) = serde_json::from_str(text) {
        return items;
    }
    // Text that looks like code, such as `Add(int, string)`, is one item whatever commas it has.
    if text.contains(['\n', '(', '{', '=', ';']) {
        return vec![text.into()];
    }
    text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Value::from).collect()
}

/// Turns `{"Configuration": "Release"}` into `["Configuration=Release"]`.
fn name_value_pairs(pairs: &Object) -> Value {
    let mut items = Vec::new();
    for (name, value) in pairs {
        match value.as_str() {
            Some(text) => items.push(format!("{name}={text}")),
            None => items.push(format!("{name}={value}")),
        }
    }
    items.into()
}

fn to_object(value: &Value) -> Option<Object> {
    match value {
        Value::Object(fields) => Some(fields.clone()),
        Value::String(text) => serde_json::from_str(text).ok(),
        _ => None,
    }
}

/// What `schema` asks for, in words that follow "Give".
fn expected(schema: &Value) -> String {
    if schema["enum"].is_array() {
        return format!("one of {}", strings(&schema["enum"]).join(", "));
    }
    match schema["type"].as_str() {
        Some("boolean") => "true or false".into(),
        Some("integer") => {
            let mut words = "a whole number".to_owned();
            if let Some(minimum) = schema["minimum"].as_i64() {
                words += &format!(" from {minimum}");
            }
            if let Some(maximum) = schema["maximum"].as_i64() {
                words += &format!(" up to {maximum}");
            }
            words
        }
        Some("array") => format!("a list, each item {}", expected(&schema["items"])),
        Some("object") => "a JSON object".into(),
        _ => "a string".into(),
    }
}

/// The strings in a JSON array. Any other value has none.
fn strings(array: &Value) -> Vec<&str> {
    let Some(items) = array.as_array() else { return Vec::new() };
    items.iter().filter_map(Value::as_str).collect()
}

fn quoted(value: &Value) -> String {
    cut(&value.to_string(), QUOTED_CHARS)
}
