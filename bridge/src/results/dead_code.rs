//! The result of `find_dead_code`.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_insight::dead_code::KeepReason;

use super::files::SearchedPlace;
use super::location::Location;
use super::page::Listing;

pub(crate) type DeadCodeResult = Listing<DeadCodeSummary, UnusedDeclaration>;

/// How many rows there are of each status.
#[derive(Serialize)]
pub(crate) struct DeadCodeSummary {
    #[serde(flatten)]
    pub(crate) place: SearchedPlace,
    pub(crate) dead: usize,
    pub(crate) unresolved: usize,
    pub(crate) uncertain: usize,
    /// How many declarations of the public API are unused here, and not listed.
    pub(crate) unlisted_public: usize,
    /// How many uses the compiler has bound. All others count for every declaration that their name could mean.
    pub(crate) proved_uses: usize,
    pub(crate) coverage: Coverage,
}

/// A declaration that no live code names.
#[derive(Serialize)]
pub(crate) struct UnusedDeclaration {
    pub(crate) status: UnusedStatus,
    #[serde(flatten)]
    pub(crate) location: Location,
    pub(crate) kind: &'static str,
    /// Why it may be needed all the same. It is `None` if it is dead.
    pub(crate) keep_reason: Option<KeepReason>,
    /// The name path of a dead declaration that uses it.
    pub(crate) dead_user: Option<String>,
}

/// How sure it is that a declaration is unused. The rows come in the order of these variants.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum UnusedStatus {
    /// It is safe to delete.
    Dead,
    /// The index cannot tell whether code names it.
    Unresolved,
    /// Something may use it without naming it.
    Uncertain,
}

impl UnusedStatus {
    pub(crate) fn of(keep_reason: Option<KeepReason>) -> Self {
        match keep_reason {
            None => Self::Dead,
            Some(KeepReason::Unresolved(_)) => Self::Unresolved,
            Some(_) => Self::Uncertain,
        }
    }
}
