//! The declarations of a file as a tree that is cut at some depth.

use serde::Serialize;
use symbridge_cache::syntax::{Outline, SymbolId};
use symbridge_navigate::name_path;

use super::code::LineRange;

/// One declaration in a tree. Its parent is the last entry before it with a lower level.
#[derive(Clone, Serialize)]
pub(crate) struct OutlineEntry {
    /// It is 0 at the top of the tree.
    pub(crate) level: usize,
    #[serde(flatten)]
    pub(crate) lines: LineRange,
    pub(crate) kind: &'static str,
    /// Its own name, as a name path spells it.
    pub(crate) name: String,
    /// Its number among the declarations that share its name path, if there are several.
    pub(crate) overload: Option<u32>,
    pub(crate) signature: String,
    /// How many members it has that are too deep for the tree.
    pub(crate) hidden_members: usize,
}

impl OutlineEntry {
    pub(crate) fn new(outline: &Outline, node: TreeNode) -> Self {
        let symbol = &outline.symbols[node.id];
        let mut hidden_members = 0;
        if node.hides_members && symbol.kind.has_members() {
            hidden_members = outline.children(Some(node.id)).count();
        }
        Self {
            level: node.level,
            lines: LineRange::of(symbol),
            kind: symbol.kind.name(),
            name: name_path::quoted_if_needed(&symbol.name),
            overload: symbol.overload,
            signature: symbol.signature.to_string(),
            hidden_members,
        }
    }
}

/// A symbol's place in a tree. It is cheap, so that only the entries of one page have to be made.
#[derive(Clone, Copy)]
pub(crate) struct TreeNode {
    pub(crate) id: SymbolId,
    pub(crate) level: usize,
    /// Whether the tree ends here.
    pub(crate) hides_members: bool,
}

/// The symbols below `parent` in the order of the file, down to the level `depth`. With `sees_through_containers`,
/// namespaces and modules take up no level.
pub(crate) fn tree(
    outline: &Outline,
    parent: Option<SymbolId>,
    depth: usize,
    sees_through_containers: bool,
) -> Vec<TreeNode> {
    let mut nodes = Vec::new();
    let mut pending = Vec::new();
    push_children(&mut pending, outline, parent, 0);
    while let Some((id, level)) = pending.pop() {
        let symbol = &outline.symbols[id];
        // An `extension` block and top-level statements are not what a depth means to count either.
        let takes_no_level = symbol.is_transparent || (sees_through_containers && symbol.kind.is_container());
        let shows_members = takes_no_level || level < depth;
        nodes.push(TreeNode { id, level, hides_members: !shows_members });
        if shows_members {
            let members_level = if takes_no_level { level } else { level + 1 };
            push_children(&mut pending, outline, Some(id), members_level);
        }
    }
    nodes
}

/// Pushes them last first, so that they are popped in order.
fn push_children(stack: &mut Vec<(SymbolId, usize)>, outline: &Outline, parent: Option<SymbolId>, level: usize) {
    let start = stack.len();
    stack.extend(outline.children(parent).map(|id| (id, level)));
    stack[start..].reverse();
}
