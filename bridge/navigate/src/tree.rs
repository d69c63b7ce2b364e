//! This module lists the declarations of a file as a tree that is cut at some depth.

use std::fmt;

use serde::Serialize;
use symbridge_cache::syntax::{Outline, SymbolId};
use symbridge_cache::text::words;

use crate::listing::LineRange;
use crate::name_path;

/// One declaration in a tree. Its parent is the last entry before it with a lower level.
#[derive(Clone, Serialize)]
pub struct OutlineEntry {
    /// It is 0 at the top of the tree.
    pub level: usize,
    #[serde(flatten)]
    pub lines: LineRange,
    pub kind: &'static str,
    /// Its own name, as a name path spells it.
    pub name: String,
    /// Its number among the declarations that share its name path, if there are several.
    pub overload: Option<u32>,
    pub signature: String,
    /// How many members it has that are too deep for the tree.
    pub hidden_members: usize,
}

impl OutlineEntry {
    pub fn new(outline: &Outline, node: TreeNode) -> Self {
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

/// Prints `3-9 class Order (+4)`, indented by its level. The name is added only where the signature does not tell it.
impl fmt::Display for OutlineEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, signature, .. } = self;
        write!(f, "{}{} ", "  ".repeat(self.level + 1), self.lines)?;
        if let Some(number) = self.overload {
            write!(f, "{name}[{number}]: ")?;
        } else if words::find_whole(signature, name, &[]).next().is_none() {
            write!(f, "{name}: ")?;
        }
        f.write_str(signature)?;
        if self.hidden_members > 0 {
            write!(f, " (+{})", self.hidden_members)?;
        }
        Ok(())
    }
}

/// A symbol's place in a tree. It is cheap, so that only the entries of one page have to be made.
#[derive(Clone, Copy)]
pub struct TreeNode {
    pub id: SymbolId,
    pub level: usize,
    /// Whether the tree ends here.
    pub hides_members: bool,
}

/// The symbols below `parent` in the order of the file, down to the level `depth`. With `sees_through_containers`,
/// namespaces and modules take up no level.
pub fn tree(outline: &Outline, parent: Option<SymbolId>, depth: usize, sees_through_containers: bool) -> Vec<TreeNode> {
    let mut nodes = Vec::new();
    let mut pending = Vec::new();
    push_children(&mut pending, outline, parent, 0);
    while let Some((id, level)) = pending.pop() {
        let symbol = &outline.symbols[id];
        // A transparent symbol, such as C#'s `extension` block or its top-level statements, never takes up a level. Its
        // members are listed as if they stood beside it.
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

/// Pushes the children of `parent` last first, so that they are popped in the order of the file.
fn push_children(stack: &mut Vec<(SymbolId, usize)>, outline: &Outline, parent: Option<SymbolId>, level: usize) {
    let start = stack.len();
    stack.extend(outline.children(parent).map(|id| (id, level)));
    stack[start..].reverse();
}
