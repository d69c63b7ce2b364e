//! Tracks which files a project has, and which have changed. Nothing here reads a source file.
//!
//! Changes are found in one of two ways. *Events* are what the system reports about watched folders. A *stamp* is a
//! file's size, times and inode number, which are compared where there are no events to rely on.

pub(crate) mod compiled;
mod history;
mod ignore_rules;
mod list;
mod scanner;
mod stamp;
mod tracked;
mod walk;
mod watch;

pub use compiled::compiles_all_below;
pub use history::{Change, ChangeKind, Revision};
pub(crate) use list::FileList;
pub use list::Freshness;
pub(crate) use scanner::Scanner;
pub use stamp::{Stamp, identity};
