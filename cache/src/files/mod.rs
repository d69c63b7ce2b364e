//! Which files a project has, and what has changed. Nothing here reads a source file.

mod ignore_rules;
mod stamp;
mod tree;
mod walk;
mod watch;

pub(crate) use stamp::Stamp;
pub use stamp::identity;
pub(crate) use tree::FileTree;
pub use tree::{Change, ChangeKind, Freshness, Revision};
