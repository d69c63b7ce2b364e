//! Helpers for reading import statements, which the rules of several languages share.

use tree_sitter::Node;

use crate::outline::{Alias, Import, one_line};
use crate::outliner::{Collector, NodeExt};

/// An import that covers `statement` and names `target`, which may be a quoted path.
pub(super) fn import_of(cx: &Collector<'_>, statement: Node<'_>, target: Option<Node<'_>>) -> Import {
    let written = target.map_or("", |target| cx.text(target));
    Import { target: one_line(written.trim_matches(['"', '\'', '`'])).into(), ..Import::at(statement.span()) }
}

/// The alias `name` for `original`, which may be a qualified name.
pub(super) fn alias(cx: &Collector<'_>, name: Node<'_>, original: Node<'_>) -> Alias {
    let original = last_name(original);
    Alias {
        name: cx.text(name).into(),
        name_span: name.span(),
        original: one_line(cx.text(original)).into(),
        original_span: Some(original.span()),
    }
}

/// The alias `name` for something that the statement does not spell out, such as [`Alias::WHOLE_MODULE`].
pub(super) fn implied_alias(cx: &Collector<'_>, name: Node<'_>, original: &str) -> Alias {
    Alias { name: cx.text(name).into(), name_span: name.span(), original: original.into(), original_span: None }
}

/// The alias that a node such as `a as b` gives, with `b` in its field `alias` and `a` in `original_field`.
pub(super) fn alias_in_fields(cx: &Collector<'_>, node: Node<'_>, original_field: &str) -> Option<Alias> {
    Some(alias(cx, node.field("alias")?, node.field(original_field)?))
}

/// The named nodes below `node`, in file order.
pub(super) fn descendants(node: Node<'_>) -> Vec<Node<'_>> {
    let mut found = Vec::new();
    let mut pending = node.items();
    pending.reverse();
    while let Some(next) = pending.pop() {
        found.push(next);
        pending.extend(next.items().into_iter().rev());
    }
    found
}

/// `List` in `System.List<int>`, `shop.List` or `shop::List`.
fn last_name(mut name: Node<'_>) -> Node<'_> {
    loop {
        let inner = match name.kind() {
            // These are the grammars' words for a name with a qualifier before it. The first is C#'s `global::Shop`.
            "alias_qualified_name"
            | "dotted_name"
            | "qualified_identifier"
            | "qualified_name"
            | "scoped_identifier" => name.items().pop(),
            // C#'s `List<int>`.
            "generic_name" => name.named_child(0),
            _ => None,
        };
        let Some(inner) = inner else { return name };
        name = inner;
    }
}
