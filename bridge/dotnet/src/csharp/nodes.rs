//! Walks up and down a C# syntax tree.

use symbridge_cache::syntax::{Node, NodeExt};

/// Yields `node` itself, and then each node around it.
pub(crate) fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), Node::parent)
}

/// Yields `node` and every node below it, in the order of the text.
pub(crate) fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut pending = vec![node];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(next.parts().into_iter().rev());
        Some(next)
    })
}

/// Whether `node` stands directly in a node of this kind.
pub(crate) fn parent_is(node: Node<'_>, kind: &str) -> bool {
    node.parent().is_some_and(|parent| parent.kind() == kind)
}

/// Whether `node` is neither a comment nor a directive. The grammar marks only comments as extra.
pub(crate) fn is_code(node: &Node<'_>) -> bool {
    // A directive such as `#if A` is two nodes in a row: its `#`, and a `preproc_if` for the rest.
    !node.is_extra() && !node.kind().starts_with("preproc") && node.kind() != "#"
}

/// The first part of a declaration after its attributes: `public` in `[Obsolete] public void Run()`.
pub(crate) fn after_attributes(declaration: Node<'_>) -> Option<Node<'_>> {
    declaration.parts().into_iter().find(|part| part.kind() != "attribute_list" && is_code(part))
}
