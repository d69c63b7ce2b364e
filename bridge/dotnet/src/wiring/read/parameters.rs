//! Parameters, read from a header's text so that a file needs no tree for them.

use symbridge_cache::syntax::Symbol;
use symbridge_cache::text::words::find_whole;
use symbridge_cache::text::{Source as Text, Span};

use crate::wiring::expression::{Parameter, Source};
use crate::wiring::type_name::TypeName;

const FROM_REQUEST: [&str; 6] = ["FromBody", "FromQuery", "FromRoute", "FromHeader", "FromForm", "AsParameters"];

pub(super) fn of_symbol(symbol: &Symbol, source: &Text) -> Option<Vec<Parameter>> {
    let mut rest = Span { start: symbol.name_span.end, end: symbol.extent.end };
    let mut parameters = Vec::new();
    for written in symbol.parameters.as_ref()? {
        let text = rest.of(source.text());
        let is_before_name = |at: &usize| text[at + written.len()..].starts_with(char::is_whitespace);
        // A type that spans lines is not found, and gets the line of the parameter before it.
        let found = find_whole(text, written, &[]).find(is_before_name);
        let at = found.unwrap_or(0);
        let line = source.lines().line_of(rest.start + at as u32) + 1;
        parameters.push(Parameter { written: TypeName::parse(written), line, source: source_in(&text[..at]) });
        rest.start += found.map_or(0, |at| at + written.len()) as u32;
    }
    Some(parameters)
}

/// `attributes` is the text before a parameter's type.
pub(super) fn source_in(attributes: &str) -> Source {
    if let Some((_, rest)) = attributes.split_once("FromKeyedServices") {
        let list = rest.split(']').next().unwrap_or_default().trim();
        Source::Keyed(list.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(list).trim().to_owned())
    } else if attributes.contains("FromServices") {
        Source::Services
    } else if FROM_REQUEST.iter().any(|it| attributes.contains(it)) {
        Source::Request
    } else {
        Source::Unsaid
    }
}
