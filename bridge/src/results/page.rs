//! One page of a list that may be too long for one answer.

use serde::Serialize;

/// What is true of a whole list, such as its counts and its coverage, and one page of its rows.
#[derive(Serialize)]
pub(crate) struct Listing<Summary, Row> {
    #[serde(flatten)]
    pub(crate) summary: Summary,
    #[serde(flatten)]
    pub(crate) page: Page<Row>,
}

#[derive(Serialize)]
pub(crate) struct Page<Row> {
    pub(crate) rows: Vec<Row>,
    /// How many rows come before this page.
    pub(crate) skipped_rows: usize,
    /// How many rows all the pages have together.
    pub(crate) total_rows: usize,
    /// What to pass as `cursor` for the next page, if there is one.
    pub(crate) next_cursor: Option<String>,
    /// Whether the list had another length when the cursor was made, so that rows may be repeated or missed.
    pub(crate) has_list_changed: bool,
}
