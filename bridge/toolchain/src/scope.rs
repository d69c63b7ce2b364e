//! This module defines what a check has to cover.

use std::collections::{BTreeMap, BTreeSet};

use symbridge_cache::text::{RelPath, Span};

/// What a check is about.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// Every source file at or below this path.
    Place(RelPath),
    /// The edited files, which may be new or deleted, and all that can depend on them.
    Edit {
        /// For each edited file, the parts of its new text that differ from the old. A deletion is an empty span.
        changes: BTreeMap<RelPath, Vec<Span>>,
        reach: Reach,
    },
}

/// Says how much of an edit other code can notice.
#[derive(Clone, Debug, PartialEq)]
pub enum Reach {
    /// Only the bodies of functions whose types are written out have changed. The language hides those from all callers.
    Bodies,
    /// Code can notice the edit only if it holds one of these names.
    Names(BTreeSet<String>),
    /// Any code that imports the edited files can notice it.
    Importers,
}

impl Reach {
    /// Whether the edit can break a file that it does not change.
    pub(crate) fn leaves_edited_files(&self) -> bool {
        *self != Self::Bodies
    }
}
