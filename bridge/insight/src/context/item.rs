//! Describes one declaration that is worth reading, and why.

use std::sync::Arc;

use serde::Serialize;
use symbridge_graph::{Graph, NodeId};

/// About how many declarations of one sort are shown with their bodies.
pub(super) const SHOWN_BODIES: usize = 4;

/// A declaration to show, or a file's own code.
#[derive(Clone)]
pub struct Item {
    pub graph: Arc<Graph>,
    pub node: NodeId,
    pub reason: Reason,
    /// Whether its body should be shown if there is room. Otherwise its signature is enough.
    pub wants_body: bool,
}

/// Why a declaration is shown.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Reason {
    AskedFor,
    /// It holds the line that was asked about.
    HoldsLine {
        line: u32,
    },
    /// It has these words of the task.
    Matches {
        words: Vec<String>,
    },
    /// It is linked to the declaration called `of`. Unless a server has confirmed that, only a name says so.
    Neighbour {
        relation: Relation,
        of: String,
        is_confirmed: bool,
    },
}

/// What a neighbour is to the declaration that it is shown for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    UsedBy,
    Uses,
    /// It uses it, and is test code.
    Tests,
    DerivesFrom,
    BaseOrOverride,
}
