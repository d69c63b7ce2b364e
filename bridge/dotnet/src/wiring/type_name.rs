//! A C# type as it is written.

use std::fmt;

const MAX_DEPTH: usize = 12;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct TypeName {
    /// `Shop.Core` of `Shop.Core.Repo<Order>`.
    pub(super) qualifier: String,
    /// Empty for each argument of `Repo<,>`, and all the text for a tuple. An array is `[]` of its element.
    pub(super) name: String,
    pub(super) arguments: Vec<TypeName>,
}

const ARRAY: &str = "[]";

impl TypeName {
    pub(super) fn parse(text: &str) -> Self {
        Self::nested(text, 0)
    }

    fn nested(text: &str, depth: usize) -> Self {
        let text = text.trim().trim_end_matches('?').trim_start_matches("global::");
        if depth > MAX_DEPTH || text.ends_with(')') {
            return Self { name: text.split_whitespace().collect::<Vec<_>>().join(" "), ..Self::default() };
        }
        if let Some(element) = text.strip_suffix(ARRAY) {
            return Self { name: ARRAY.into(), arguments: vec![Self::nested(element, depth + 1)], ..Self::default() };
        }
        let segments = split_outside_brackets(text, '.');
        let Some((last, outer)) = segments.split_last() else { return Self::default() };
        let bare =
            |segment: &str| segment.split('<').next().unwrap_or_default().trim().trim_start_matches('@').to_owned();
        let inner = last.split_once('<').and_then(|(_, rest)| rest.trim_end().strip_suffix('>'));
        let arguments = inner.map(|inner| split_outside_brackets(inner, ',')).unwrap_or_default();
        Self {
            qualifier: outer.iter().map(|it| bare(it)).collect::<Vec<_>>().join("."),
            name: bare(last),
            arguments: arguments.into_iter().map(|it| Self::nested(it, depth + 1)).collect(),
        }
    }
}

/// Without namespaces.
impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_type(f, &self.name, &self.arguments)
    }
}

pub(super) fn write_type(f: &mut fmt::Formatter<'_>, name: &str, arguments: &[impl ToString]) -> fmt::Result {
    let arguments: Vec<String> = arguments.iter().map(ToString::to_string).collect();
    match arguments.first() {
        None => f.write_str(name),
        Some(element) if name == ARRAY => write!(f, "{element}[]"),
        Some(first) => write!(f, "{name}<{}>", arguments.join(if first.is_empty() { "," } else { ", " })),
    }
}

pub(super) fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |c: char| {
        depth = (depth + usize::from("<([".contains(c))).saturating_sub(usize::from(">)]".contains(c)));
        depth == 0 && c == separator
    };
    let ends: Vec<usize> =
        text.chars().map(is_separator).zip(text.char_indices()).filter(|it| it.0).map(|it| it.1.0).collect();
    let mut start = 0;
    ends.into_iter().chain([text.len()]).map(|end| &text[std::mem::replace(&mut start, end + 1)..end]).collect()
}
