//! Short ways to read the children of a tree-sitter node.

use tree_sitter::Node;

use crate::text::Span;

/// Helpers on [`Node`]. A "part" is any child, and an "item" is a named child that is not a comment.
pub trait NodeExt<'t>: Sized {
    fn span(self) -> Span;

    /// The first child in the grammar's field `name`.
    fn field(self, name: &str) -> Option<Node<'t>>;

    /// The named children in a field that can repeat.
    fn fields(self, name: &str) -> Vec<Node<'t>>;

    /// All children, tokens included.
    fn parts(self) -> Vec<Node<'t>>;

    /// The first child of this kind. The kind of a token is its text, such as `=`.
    fn part_of_kind(self, kind: &str) -> Option<Node<'t>>;

    /// The children of this kind.
    fn parts_of_kind(self, kind: &str) -> Vec<Node<'t>> {
        let mut parts = self.parts();
        parts.retain(|part| part.kind() == kind);
        parts
    }

    /// Whether a child is of this kind.
    fn has_part(self, kind: &str) -> bool {
        self.part_of_kind(kind).is_some()
    }

    /// The named children, without what may stand anywhere, such as comments.
    fn items(self) -> Vec<Node<'t>> {
        let mut items = self.parts();
        items.retain(|item| item.is_named() && !item.is_extra());
        items
    }
}

impl<'t> NodeExt<'t> for Node<'t> {
    fn span(self) -> Span {
        Span::new(self.start_byte(), self.end_byte())
    }

    fn field(self, name: &str) -> Option<Node<'t>> {
        self.child_by_field_name(name)
    }

    fn fields(self, name: &str) -> Vec<Node<'t>> {
        self.children_by_field_name(name, &mut self.walk()).filter(Node::is_named).collect()
    }

    fn parts(self) -> Vec<Node<'t>> {
        self.children(&mut self.walk()).collect()
    }

    fn part_of_kind(self, kind: &str) -> Option<Node<'t>> {
        self.children(&mut self.walk()).find(|part| part.kind() == kind)
    }
}
