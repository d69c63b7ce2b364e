//! The result of `find_wiring`, and the row for wiring that other results share.

use std::sync::Arc;

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::wiring::{Basis, Connection, Entry, Kind, Link, Role};

use super::page::Listing;

pub(crate) type WiringResult = Listing<WiringSummary, WiringRow>;

/// What was asked for, and how many rows there are of each role.
#[derive(Serialize)]
pub(crate) struct WiringSummary {
    pub(crate) kind: Kind,
    pub(crate) query: String,
    /// How the query was understood.
    pub(crate) basis: Basis,
    /// How many rows make a connection, as a registration of a service does.
    pub(crate) wires: usize,
    /// How many rows make a connection of which a part, such as the service's type, is known only at run time.
    pub(crate) undecided: usize,
    /// How many rows use a connection, as a constructor that is given a service does.
    pub(crate) uses: usize,
    /// How many undecided entries are not listed, although any of them may be what was asked for.
    pub(crate) unlisted_undecided: usize,
    pub(crate) coverage: Coverage,
}

#[derive(Serialize)]
pub(crate) struct WiringRow {
    #[serde(flatten)]
    pub(crate) line: WiringLine,
    pub(crate) role: Role,
}

impl From<&Entry> for WiringRow {
    fn from(entry: &Entry) -> Self {
        let line = WiringLine { path: entry.path.clone(), line: entry.line, wiring: entry.connection.clone() };
        Self { line, role: entry.role }
    }
}

/// A line of code that wires something, or uses what is wired.
#[derive(Clone, Serialize)]
pub(crate) struct WiringLine {
    pub(crate) path: RelPath,
    pub(crate) line: u32,
    /// What is connected with what.
    pub(crate) wiring: Arc<Connection>,
}

impl From<&Link> for WiringLine {
    fn from(link: &Link) -> Self {
        Self { path: link.path.clone(), line: link.line, wiring: link.connection.clone() }
    }
}
