//! How C# names stand in code, and how to write one so that it means the same elsewhere.

use symbridge_base::error;
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Node, NodeExt, Symbol, SymbolId};
use symbridge_cache::text::words::{is_word_char, words};

use super::code::Code;
use super::usings;

const KEYWORDS: &str = "abstract as base bool break byte case catch char checked class const continue decimal default \
    delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int \
    interface internal is lock long namespace new null object operator out override params private protected public \
    readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof \
    uint ulong unchecked unsafe ushort using virtual void volatile while";

pub(super) fn expect_identifier(parameter: &str, name: &str) -> Result<()> {
    let bare = name.strip_prefix('@').unwrap_or(name);
    let advice = if bare.is_empty() || bare.starts_with(char::is_numeric) || !bare.chars().all(is_word_char) {
        "Give one identifier".into()
    } else if words(KEYWORDS).any(|it| it == name) {
        format!("It is a keyword; choose another, or give @{name}")
    } else {
        return Ok(());
    };
    Err(error::Code::InvalidArgument.error(format!("{parameter} is {name:?}. {advice}")))
}

pub(super) fn says(symbol: &Symbol, modifier: &str) -> bool {
    words(symbol.signature.split(['(', '=']).next().unwrap_or_default()).any(|word| word == modifier)
}

/// The identifier `name` with its type arguments and all that qualifies it.
pub(super) fn qualified(name: Node<'_>) -> Node<'_> {
    let name = name.parent().filter(|it| it.kind() == "generic_name").unwrap_or(name);
    let kinds = ["member_access_expression", "member_binding_expression", "qualified_name", "alias_qualified_name"];
    name.parent().filter(|it| kinds.contains(&it.kind()) && it.field("name") == Some(name)).unwrap_or(name)
}

/// What stands before the dot in front of the identifier `name`.
pub(super) fn qualifier(name: Node<'_>) -> Option<Node<'_>> {
    let whole = qualified(name);
    whole.field("expression").or_else(|| whole.field("qualifier"))
}

/// Whether the identifier `name` is looked up in the scopes around it, or declared there.
pub(super) fn is_unqualified(name: Node<'_>) -> bool {
    let parent = name.parent().map_or("", |it| it.kind());
    let is_label = matches!(parent, "argument" | "attribute_argument" | "subpattern")
        && name.next_sibling().is_some_and(|it| matches!(it.kind(), ":" | "="));
    let is_initialized = name.parent().filter(|it| it.field("left") == Some(name)).and_then(|it| it.parent());
    let is_initialized = is_initialized.filter(|it| it.kind() == "initializer_expression").and_then(|it| it.parent());
    matches!(qualified(name).kind(), "identifier" | "generic_name")
        && !is_label
        && !is_initialized.is_some_and(|it| it.kind().ends_with("object_creation_expression"))
}

/// `List` for `System.Collections.Generic.List<int>`.
pub(super) fn last_name(written: &str) -> &str {
    words(written.split('<').next().unwrap_or_default()).last().unwrap_or_default()
}

pub(super) fn namespace_at(document: &Document, offset: u32) -> String {
    let around = document.outline.symbols.iter().filter(|it| it.kind.is_namespace() && it.extent.holds(offset));
    around.flat_map(|it| it.qualifiers.iter().chain([&it.name])).map(|it| &**it).collect::<Vec<_>>().join(".")
}

/// Whether code in the namespace `inner` sees the types of `outer` without a `using`.
pub(super) fn is_within(inner: &str, outer: &str) -> bool {
    outer.is_empty() || inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The type `id` with the types around it, as in `Outer.Inner<T>`.
pub(super) fn nested_name(document: &Document, id: SymbolId) -> String {
    let types = document.outline.path(id).into_iter().map(|id| &document.outline.symbols[id]);
    let written = |it: &Symbol| match it.type_parameters.as_slice() {
        [] => it.name.to_string(),
        parameters => format!("{}<{}>", it.name, parameters.join(", ")),
    };
    types.filter(|it| it.kind.is_type()).map(written).collect::<Vec<_>>().join(".")
}

/// The type `id` of `document`, as `code` has to call it at `offset`.
pub(super) fn type_name(document: &Document, id: SymbolId, code: &Code, offset: u32) -> String {
    let (name, namespace) =
        (nested_name(document, id), namespace_at(document, document.outline.symbols[id].name_span.start));
    let is_seen = is_within(&namespace_at(&code.document, offset), &namespace)
        || usings::in_force(code, offset).contains(&usings::of_namespace(&namespace));
    if is_seen { name } else { format!("{namespace}.{name}") }
}
