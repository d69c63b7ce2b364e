//! The result of `snapshot`.

use serde::Serialize;

use super::page::Listing;
use super::review::ReviewResult;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum SnapshotResult {
    Saved {
        name: String,
        files: usize,
    },
    Deleted {
        name: String,
    },
    List(Listing<SnapshotCount, SnapshotRow>),
    // A `ReviewResult` writes a `kind` of its own.
    #[serde(untagged)]
    Diff(Box<ReviewResult>),
}

#[derive(Serialize)]
pub(crate) struct SnapshotCount {
    pub(crate) snapshots: usize,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum SnapshotRow {
    Snapshot { name: String, files: usize, age_seconds: u64 },
    Unreadable { name: String, message: String },
}
