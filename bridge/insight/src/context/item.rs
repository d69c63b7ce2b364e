//! Describes one declaration that is worth reading, and why.

use std::sync::Arc;

use serde::Serialize;
use symbridge_graph::{Graph, NodeId};

/// About how many matches, or neighbours of one relation such as callers, are shown with their bodies.
pub(super) const SHOWN_BODIES: usize = 4;

/// A declaration to show, or a file's code outside all its declarations.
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
    /// It is linked to the declaration called `of`. Unless `is_confirmed` by a server, the link rests on a name alone.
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
    /// The declaration uses the neighbour.
    UsedBy,
    /// The neighbour uses the declaration.
    Uses,
    /// The neighbour handles a message that the declaration sends through a framework.
    HandlesMessageOf,
    /// The neighbour sends a message that the declaration handles.
    SendsMessageTo,
    /// The neighbour is test code that uses the declaration.
    Tests,
    /// The neighbour is a type that derives from the declaration.
    DerivesFrom,
    /// The neighbour is a member that the declaration overrides or implements, or the other way round.
    BaseOrOverride,
}
