//! These numbers name the nodes and the uses of one graph. They mean nothing in any other graph.

/// A declaration that is not local to a function, or the code of a file that is outside all declarations.
///
/// Nodes are numbered file by file, and within a file in the order of its text.
pub type NodeId = usize;

/// One use, as `(user, position)`. It stands for `links.uses[user][position]`.
pub type UseId = (NodeId, usize);
