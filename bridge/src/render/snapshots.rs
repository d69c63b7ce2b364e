//! Prints what `snapshot` has done, and the list of snapshots.

use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;

use super::Answer;
use super::listing::{Header, ToRow};
use crate::results::snapshots::{SnapshotCount, SnapshotResult, SnapshotRow};

impl Answer for SnapshotResult {
    fn text(&self) -> String {
        match self {
            Self::Saved { name, files } => format!("saved {} as {name}", plural(*files, "file")),
            Self::Deleted { name } => format!("deleted {name}"),
            Self::List(listing) => listing.text(),
            Self::Diff(review) => review.text(),
        }
    }
}

impl Header for SnapshotCount {
    fn header(&self) -> String {
        plural(self.snapshots, "snapshot")
    }
}

impl ToRow for SnapshotRow {
    fn to_row(&self) -> Row {
        Row::plain(match self {
            Self::Snapshot { name, files, age_seconds } => {
                format!("  {name}: {}, {} ago", plural(*files, "file"), age(*age_seconds))
            }
            Self::Unreadable { name, message } => format!("  {name}: {message}"),
        })
    }
}

/// Gives an age in days or hours if it has at least two of them, and else in minutes.
fn age(seconds: u64) -> String {
    let minutes = (seconds / 60) as usize;
    let hours = minutes / 60;
    let days = hours / 24;
    if days >= 2 {
        plural(days, "day")
    } else if hours >= 2 {
        plural(hours, "hour")
    } else {
        plural(minutes, "minute")
    }
}
