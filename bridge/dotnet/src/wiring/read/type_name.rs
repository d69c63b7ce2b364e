//! This file reads and prints a C# type as it is written.

use std::fmt;

use symbridge_cache::text::words::is_word_char;
use symbridge_navigate::supertypes::{WrittenType, split_outside_brackets};

/// Type arguments that are nested deeper stay text.
const MAX_DEPTH: usize = 12;
/// The name of every array type. Its one argument is the element type.
const ARRAY: &str = "[]";

/// A type whose name has not been looked up. `Order?` is the same as `Order`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TypeName {
    /// That is `Shop.Core` in `Shop.Core.Repo<Order>`.
    pub(crate) qualifier: String,
    /// It is empty for each argument of `Repo<,>`, and all the text for a tuple.
    pub(crate) name: String,
    pub(crate) arguments: Vec<TypeName>,
}

impl TypeName {
    pub(crate) fn parse(text: &str) -> Self {
        Self::parse_at_depth(text, 0)
    }

    fn parse_at_depth(text: &str, depth: usize) -> Self {
        let text = text.trim().trim_end_matches('?').trim_start_matches("global::");
        let is_tuple = text.ends_with(')');
        if is_tuple || depth > MAX_DEPTH {
            return Self::plain(text.split_whitespace().collect::<Vec<_>>().join(" "));
        }
        if let Some(element) = text.strip_suffix(ARRAY) {
            return Self { arguments: vec![Self::parse_at_depth(element, depth + 1)], ..Self::plain(ARRAY.into()) };
        }
        // What is no name, such as `int[,]` or the query `Shop.Cart/Add`, only loses its namespace.
        if !begins_with_dotted_name(text) {
            let last = split_outside_brackets(text, '.').pop().unwrap_or(text);
            return Self::plain(last.trim().to_owned());
        }

        let written = WrittenType::parse(text);
        Self {
            qualifier: written.qualifiers.join("."),
            name: written.name.to_owned(),
            arguments: written.arguments.iter().map(|argument| Self::parse_at_depth(argument, depth + 1)).collect(),
        }
    }

    fn plain(name: String) -> Self {
        Self { name, ..Self::default() }
    }
}

/// Whether `text` has only names and dots before any type arguments.
fn begins_with_dotted_name(text: &str) -> bool {
    let head = text.split('<').next().unwrap_or(text).trim_end();
    head.ends_with(is_word_char) && head.chars().all(|c| is_word_char(c) || matches!(c, '.' | '@'))
}

/// It is printed without namespaces.
impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_type(f, &self.name, &self.arguments)
    }
}

/// Prints a type as C# writes it: `Order`, `Order[]`, `Map<K, V>` or `Map<,>`.
pub(crate) fn write_type(f: &mut fmt::Formatter<'_>, name: &str, arguments: &[impl ToString]) -> fmt::Result {
    let arguments: Vec<String> = arguments.iter().map(ToString::to_string).collect();
    match arguments.first() {
        None => f.write_str(name),
        Some(element) if name == ARRAY => write!(f, "{element}[]"),
        Some(first) if first.is_empty() => write!(f, "{name}<{}>", arguments.join(",")),
        Some(_) => write!(f, "{name}<{}>", arguments.join(", ")),
    }
}
