//! The result of `diff_package_api`.

use std::sync::Arc;

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_dotnet::packages::{Difference, Release};

use super::code::CodeLine;

/// Says which versions of a package were compared, and how much differs.
#[derive(Serialize)]
pub(crate) struct UpgradeSummary {
    pub(crate) package: String,
    pub(crate) from: Release,
    pub(crate) to: Release,
    pub(crate) breaking_changes: usize,
    pub(crate) additive_changes: usize,
    /// How many lines of the repository name something that has a breaking change.
    pub(crate) affected_lines: usize,
    /// The frameworks that the old version is built for and the new one is not.
    pub(crate) dropped_frameworks: Vec<String>,
    pub(crate) coverage: Coverage,
}

/// One row of the comparison. The rows come in the order of these variants.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum UpgradeRow {
    /// This difference can break code that uses the old version.
    Breaking(Arc<Difference>),
    /// The server says that this line names something in a type with a breaking change.
    Use(CodeLine),
    /// This line has a name that a breaking change concerns, but no server has said what the name means there.
    UnverifiedUse(CodeLine),
    /// This difference breaks nothing.
    Additive(Arc<Difference>),
}
