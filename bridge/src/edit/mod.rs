//! The one write path: plan a change in a draft, verify it, journal it, and replace the files.

mod change;
mod declarations;
pub(crate) mod diff;
mod draft;
pub(crate) mod fixes;
mod hard_links;
mod history;
mod implicit;
mod journal;
mod line_ends;
mod locate;
mod lock;
pub(crate) mod operations;
mod placeholders;
mod recovery;
pub(crate) mod refactor;
pub(crate) mod rename;
pub(crate) mod safe_delete;
mod step;
mod text;
mod write;

pub(crate) use change::{Change, Direction};
pub(crate) use draft::Draft;
pub(crate) use history::History;
pub(crate) use lock::WriteLock;
pub(crate) use recovery::recover;
pub(crate) use write::{Fate, Intent, Outcome, begin, recall, write};
