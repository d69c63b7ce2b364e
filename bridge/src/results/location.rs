//! Says where a node of the graph of uses is.

use serde::Serialize;
use symbridge_cache::text::RelPath;
use symbridge_graph::{Graph, NodeId};

use super::code::LineRange;

/// A declaration, or a file's code outside all its declarations. Such code has no `lines` and no `name_path`.
#[derive(Clone, Serialize)]
pub(crate) struct Location {
    pub(crate) path: RelPath,
    #[serde(flatten)]
    pub(crate) lines: Option<LineRange>,
    pub(crate) name_path: Option<String>,
}

impl Location {
    pub(crate) fn of(graph: &Graph, node: NodeId) -> Self {
        let path = graph.path(node).clone();
        match graph.symbol(node) {
            Some(symbol) => Self { path, lines: Some(LineRange::of(symbol)), name_path: Some(graph.title(node)) },
            None => Self { path, lines: None, name_path: None },
        }
    }

    /// The name path, or for a file's own code the file's path.
    pub(crate) fn title(&self) -> &str {
        self.name_path.as_deref().unwrap_or(self.path.as_str())
    }
}
