//! Divides a file's text among its declarations. A local counts as part of the declaration that it is in.
//!
//! Each offset belongs to the innermost node around it. In `class Cart : Base { void Add() { Log(); } }`, `Base`
//! belongs to the node `Cart`, and `Log` to the node `Add`.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Outline, SymbolId};
use symbridge_cache::text::Span;

/// The nodes of one file, and which text belongs to each. A node goes by its position in [`Self::symbols`].
pub struct NodeLayout {
    /// The symbol of each node. The first node has none: it is the file itself, and has the text that no other has.
    pub symbols: Vec<Option<SymbolId>>,
    /// For each node, the node that it is a member of.
    pub owners: Vec<Option<usize>>,
    /// The offset at which each stretch of text begins, in order, with the node that it belongs to.
    stretches: Vec<(u32, usize)>,
}

/// A node whose text has begun and not yet ended.
struct OpenNode {
    position: usize,
    extent: Span,
    has_members: bool,
}

impl NodeLayout {
    pub fn of(document: &Document) -> Self {
        let outline = &document.outline;
        let mut layout = Self { symbols: vec![None], owners: vec![None], stretches: vec![(0, 0)] };
        // A Razor component such as `Cart.razor` is one node, which is used and changes as a whole. Its markup and its
        // framework use its members in ways that no rule here follows.
        let is_component = document.grammar.implied_type(&document.path).is_some();
        if is_component {
            return layout;
        }

        let mut open: Vec<OpenNode> = Vec::new();
        for (id, symbol) in outline.symbols.iter().enumerate() {
            if symbol.kind.is_namespace() || is_local(outline, id) {
                continue;
            }
            let position = layout.symbols.len();
            let owner = outline.ancestors(id).find_map(|outer| layout.symbols.binary_search(&Some(outer)).ok());
            layout.symbols.push(Some(id));
            layout.owners.push(owner);
            layout.close_nodes(&mut open, symbol.extent.start);

            // Python's `self.size = measure()` declares a field inside a constructor, which keeps that text.
            // Declarations that share one extent, as in `int a, b;`, are not inside each other.
            let is_in_code = open.last().is_some_and(|outer| !outer.has_members && outer.extent != symbol.extent);
            if !is_in_code {
                open.push(OpenNode { position, extent: symbol.extent, has_members: symbol.kind.has_members() });
                layout.stretches.push((symbol.extent.start, position));
            }
        }
        layout.close_nodes(&mut open, u32::MAX);
        layout
    }

    /// The node that the text at `offset` belongs to.
    pub fn at(&self, offset: u32) -> usize {
        let next = self.stretches.partition_point(|(start, _)| *start <= offset);
        let (_, position) = self.stretches[next - 1];
        position
    }

    /// Ends the nodes that end by `offset`, and gives the text after each back to the node around it.
    fn close_nodes(&mut self, open: &mut Vec<OpenNode>, offset: u32) {
        while let Some(closed) = open.pop_if(|node| node.extent.end <= offset) {
            // The stretches must stay in order even if extents overlap, hence the `max`.
            let last_start = self.stretches.last().map_or(0, |(start, _)| *start);
            let outer = open.last().map_or(0, |node| node.position);
            self.stretches.push((last_start.max(closed.extent.end), outer));
        }
    }
}

/// Whether `id` is declared inside a function or a value, and not only inside types and modules.
fn is_local(outline: &Outline, id: SymbolId) -> bool {
    outline.ancestors(id).any(|outer| !outline.symbols[outer].kind.has_members())
}
