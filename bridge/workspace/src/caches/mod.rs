//! These are the caches in which a feature keeps what it derives from a project's files.
//!
//! A feature puts them in a struct of its own, and gets that from [`Workspace::slot`](crate::Workspace::slot) or
//! [`Workspace::language_slot`](crate::Workspace::language_slot). Most features have two steps:
//!
//! ```text
//! let files = cache.files.update(query, None, list_sources, read_facts)?;          // a `FileCache`
//! let graph = cache.graph.get_or_build(ByIdentity(files.clone()), |_| link(&files))?;  // a `Derived`
//! ```
//!
//! [`FileCache`] and [`Derived`] hold a lock while they work, so that racing calls do the work once. Use them only on a
//! blocking thread.

mod derived;
mod files;
mod per_session;

pub use derived::{ByIdentity, Derived};
pub use files::{FileCache, FileSet};
pub use per_session::PerSession;
