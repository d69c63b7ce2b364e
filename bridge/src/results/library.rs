//! The symbols of libraries that `get_symbol_info` has found by name.

use serde::Serialize;
use symbridge_base::coverage::Coverage;

#[derive(Serialize)]
pub(crate) struct LibraryMatches {
    /// The name as it was asked for.
    pub(crate) name_path: String,
    pub(crate) matches: usize,
    pub(crate) coverage: Coverage,
    /// The matches, each followed by its members, as far as they fit.
    pub(crate) rows: Vec<LibraryRow>,
    pub(crate) total_rows: usize,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum LibraryRow {
    Match {
        /// The full name of the type or namespace that it is in. It is empty for the global namespace.
        container: String,
        assembly: String,
        signature: String,
        is_obsolete: bool,
        /// The summary from its documentation, unless the match before has the same or there is no room for it.
        doc: Option<String>,
        /// A line of documentation for each parameter, the result and each exception, if there is room.
        details: Vec<String>,
    },
    Member {
        signature: String,
        is_obsolete: bool,
    },
}
