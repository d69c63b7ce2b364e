//! The result of `get_impact`.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_graph::neighbours;

use super::location::Location;
use super::page::Listing;
use super::test_runs::TestRow;
use super::wiring::WiringLine;

pub(crate) type ImpactResult = Listing<ImpactSummary, ImpactRow>;

/// The symbol, and how much of each sort depends on it.
#[derive(Serialize)]
pub(crate) struct ImpactSummary {
    pub(crate) name_path: String,
    /// Whether code outside the project can use it.
    pub(crate) is_public: bool,
    pub(crate) users: usize,
    pub(crate) confirmed_users: usize,
    /// How many bases, overrides and derived types it has.
    pub(crate) relatives: usize,
    pub(crate) wiring: usize,
    pub(crate) tests: usize,
    pub(crate) coverage: Coverage,
}

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum ImpactRow {
    /// A base, an override or a derived type, going by names.
    Relative(Location),
    Wiring(WiringLine),
    User {
        #[serde(flatten)]
        location: Location,
        certainty: Certainty,
    },
    // A `TestRow` writes a `kind` of its own.
    #[serde(untagged)]
    Tests(TestRow),
}

/// How sure it is that some code uses a declaration.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Certainty {
    /// A language server says so.
    Confirmed,
    /// The code holds the declaration's name, and either that name is rare or the file also names the declaring type.
    Likely,
    /// The code holds the declaration's name, which may well mean something else there.
    Possible,
}

impl From<neighbours::Certainty> for Certainty {
    fn from(certainty: neighbours::Certainty) -> Self {
        match certainty {
            neighbours::Certainty::Confirmed => Self::Confirmed,
            neighbours::Certainty::Likely => Self::Likely,
            neighbours::Certainty::Possible => Self::Possible,
        }
    }
}
