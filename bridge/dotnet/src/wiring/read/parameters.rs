//! This file reads parameters from the text of a declaration, so that a file needs no syntax tree for them.

use symbridge_cache::syntax::Symbol;
use symbridge_cache::text::words::{find_whole, word_spans};
use symbridge_cache::text::{Source, Span};

use super::type_name::TypeName;

const FROM_REQUEST: [&str; 6] = ["FromBody", "FromQuery", "FromRoute", "FromHeader", "FromForm", "AsParameters"];

/// A parameter that may be given a service.
#[derive(Clone)]
pub(crate) struct Parameter {
    pub(crate) written: TypeName,
    /// The line, counted from 1.
    pub(crate) line: u32,
    pub(crate) source: ParameterSource,
}

/// Where a parameter's attributes say that its value comes from.
#[derive(Clone, PartialEq)]
pub(crate) enum ParameterSource {
    Unspecified,
    Services,
    /// It holds the code of the key.
    KeyedServices(String),
    Request,
}

/// Reads the parameters of `symbol`. Returns `None` if it has no parameter list.
///
/// The outline has only their types. Each type is searched for in the text, which gives its line and the attributes
/// before it.
pub(super) fn parameters_of_symbol(symbol: &Symbol, source: &Source) -> Option<Vec<Parameter>> {
    let mut rest = Span { start: symbol.name_span.end, end: symbol.extent.end };
    let mut parameters = Vec::new();
    for written in symbol.parameters.as_ref()? {
        let text = rest.of(source.text());
        // A space and the name follow a type. That tells it from the same word in an attribute, such as `typeof(Mail)`.
        let is_before_name = |at: &usize| text[at + written.len()..].starts_with(char::is_whitespace);
        let found = find_whole(text, written, &[]).find(is_before_name);

        // A type that spans lines is not found, and gets the line of the parameter before it.
        let type_start = found.unwrap_or(0);
        parameters.push(Parameter {
            written: TypeName::parse(written),
            line: source.lines().line_of(rest.start + type_start as u32) + 1,
            source: ParameterSource::of(&text[..type_start]),
        });
        if found.is_some() {
            rest.start += (type_start + written.len()) as u32;
        }
    }
    Some(parameters)
}

impl ParameterSource {
    /// Reads `attributes`, which is the text before a parameter's type.
    pub(super) fn of(attributes: &str) -> Self {
        if let Some(rest) = after_attribute(attributes, "FromKeyedServices") {
            let list = rest.split(']').next().unwrap_or_default().trim();
            let key = list.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(list);
            Self::KeyedServices(key.trim().to_owned())
        } else if after_attribute(attributes, "FromServices").is_some() {
            Self::Services
        } else if FROM_REQUEST.iter().any(|name| after_attribute(attributes, name).is_some()) {
            Self::Request
        } else {
            Self::Unspecified
        }
    }
}

/// If `text` has the attribute `name`, with or without its suffix, returns what follows that name.
fn after_attribute<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    if !text.contains(name) {
        return None;
    }
    let word = word_spans(text).find(|word| matches!(word.of(text).strip_prefix(name), Some("" | "Attribute")))?;
    Some(&text[word.end as usize..])
}
