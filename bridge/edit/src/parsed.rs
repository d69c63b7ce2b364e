//! This module holds a document together with its syntax tree, for the edits that need more than its outline.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::{self, Node, NodeExt, Tree};
use symbridge_cache::text::Span;

pub struct Parsed {
    pub document: Document,
    pub refactorer: Refactorer,
    tree: Tree,
}

impl Parsed {
    /// Fails for a file that refactorings cannot read, such as a component or a notebook. Blocks.
    pub fn of(document: Document) -> Result<Self> {
        let grammar = document.grammar;
        let tree = if grammar.can_parse() { syntax::tree(grammar, document.source.text()).ok() } else { None };
        match (tree, grammar.language().refactoring.refactorer) {
            (Some(tree), Some(refactorer)) => Ok(Self { document, refactorer, tree }),
            _ => {
                Err(Code::Refused.error(format!("{} cannot be refactored in this way. Use apply_edits", document.path)))
            }
        }
    }

    pub fn source(&self) -> &str {
        self.document.source.text()
    }

    pub fn text(&self, node: Node<'_>) -> &str {
        node.span().of(self.source())
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    /// Returns the smallest node that covers `span`.
    pub fn node_at(&self, span: Span) -> Option<Node<'_>> {
        self.root().descendant_for_byte_range(span.start as usize, span.end as usize)
    }

    /// Returns the token that begins at `offset`.
    pub fn token_at(&self, offset: u32) -> Option<Node<'_>> {
        self.node_at(Span { start: offset, end: offset + 1 })
    }

    /// Returns every named node, in the order of the text.
    pub fn nodes(&self) -> Vec<Node<'_>> {
        let mut nodes = Vec::new();
        let mut pending = vec![self.root()];
        while let Some(node) = pending.pop() {
            nodes.push(node);
            pending.extend(node.items().into_iter().rev());
        }
        nodes
    }
}

/// Whether a name after the text `before` is a member of something, as it is after `cart.` or `Cart::`. Two dots are a
/// range or a spread.
pub fn leads_to_member(before: &str) -> bool {
    (before.ends_with('.') && !before.ends_with("..")) || before.ends_with("::")
}
