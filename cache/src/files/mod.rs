//! Tracks which files a project has, and which have changed. Nothing here reads a source file.

mod history;
mod ignore_rules;
mod stamp;
mod tree;
mod walk;
mod watch;

pub use history::{Change, ChangeKind, Revision};
pub(crate) use stamp::Stamp;
pub use stamp::identity;
pub(crate) use tree::FileTree;
pub use tree::Freshness;
