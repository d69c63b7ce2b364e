//! Tells how an identifier stands in C# code: alone, or after a dot.

use symbridge_base::error::{Code, Result};
use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::words::{is_word_char, words};

use crate::csharp::{ParsedFile, parent_is};

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "abstract", "as", "base", "bool", "break", "byte", "case", "catch", "char", "checked", "class", "const", "continue",
    "decimal", "default", "delegate", "do", "double", "else", "enum", "event", "explicit", "extern", "false", "finally",
    "fixed", "float", "for", "foreach", "goto", "if", "implicit", "in", "int", "interface", "internal", "is", "lock",
    "long", "namespace", "new", "null", "object", "operator", "out", "override", "params", "private", "protected",
    "public", "readonly", "ref", "return", "sbyte", "sealed", "short", "sizeof", "stackalloc", "static", "string",
    "struct", "switch", "this", "throw", "true", "try", "typeof", "uint", "ulong", "unchecked", "unsafe", "ushort",
    "using", "virtual", "void", "volatile", "while",
];

/// The kinds of node that put something before a name: `a.B`, the `.B` of `a?.B`, the type `A.B`, and `global::B`.
const QUALIFYING_KINDS: [&str; 4] =
    ["member_access_expression", "member_binding_expression", "qualified_name", "alias_qualified_name"];

/// Fails unless `name`, which a client gave for `parameter`, can name something in C#.
pub(super) fn expect_identifier(parameter: &str, name: &str) -> Result<()> {
    let invalid = |advice: &str| Code::InvalidArgument.error(format!("{parameter} is {name:?}. {advice}"));
    let bare = name.strip_prefix('@').unwrap_or(name);
    if bare.is_empty() || bare.starts_with(char::is_numeric) || !bare.chars().all(is_word_char) {
        return Err(invalid("Give one identifier"));
    }
    if KEYWORDS.contains(&name) {
        return Err(invalid(&format!("It is a keyword; choose another, or give @{name}")));
    }
    Ok(())
}

/// The identifier `name` with its type arguments and all that qualifies it: `a.b.Find<int>` for `Find`.
pub(super) fn qualified(name: Node<'_>) -> Node<'_> {
    let name = name.parent().filter(|parent| parent.kind() == "generic_name").unwrap_or(name);
    match name.parent() {
        Some(parent) if QUALIFYING_KINDS.contains(&parent.kind()) && parent.field("name") == Some(name) => parent,
        _ => name,
    }
}

/// What stands before the dot in front of the identifier `name`: `a.b` in `a.b.Find`.
pub(super) fn qualifier(name: Node<'_>) -> Option<Node<'_>> {
    left_of_dot(qualified(name))
}

/// The `a.b` of the expression or type `a.b.c`.
pub(super) fn left_of_dot(node: Node<'_>) -> Option<Node<'_>> {
    node.field("expression").or_else(|| node.field("qualifier"))
}

/// Whether the identifier `name` is looked up in the scopes around it, or declared there.
pub(super) fn is_unqualified(name: Node<'_>) -> bool {
    matches!(qualified(name).kind(), "identifier" | "generic_name") && !is_label(name) && !is_initialized_member(name)
}

/// Whether `name` stands alone or after `owner`, as a static member of that type does: `Parse` or `Shop.Money.Parse`.
pub(super) fn is_named_as_static(file: &ParsedFile, name: Node<'_>, owner: &str) -> bool {
    is_unqualified(name) || qualifier(name).is_some_and(|written| last_name(file.text(written)) == owner)
}

/// Whether `name` is the `count` of `Take(count: 1)`, `[Retry(count = 1)]` or `list is { count: 1 }`.
fn is_label(name: Node<'_>) -> bool {
    let Some(parent) = name.parent() else { return false };
    matches!(parent.kind(), "argument" | "attribute_argument" | "subpattern")
        && name.next_sibling().is_some_and(|next| matches!(next.kind(), ":" | "="))
}

/// Whether `name` is the `Total` of `new Order { Total = 1 }`, which is looked up in `Order`.
fn is_initialized_member(name: Node<'_>) -> bool {
    let Some(assignment) = name.parent() else { return false };
    if assignment.field("left") != Some(name) || !parent_is(assignment, "initializer_expression") {
        return false;
    }
    let creation = assignment.parent().and_then(|initializer| initializer.parent());
    creation.is_some_and(|creation| creation.kind().ends_with("object_creation_expression"))
}

/// The simple name of a written type: `List` for `System.Collections.Generic.List<int>`.
pub(super) fn last_name(written: &str) -> &str {
    let without_arguments = written.split('<').next().unwrap_or_default();
    words(without_arguments).last().unwrap_or_default()
}
