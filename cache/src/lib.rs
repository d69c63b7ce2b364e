//! What is known about a project's files: their text, their declarations, and where names occur.
//!
//! Nothing here starts a process or knows a protocol. [`index::Index`] is the way in.

pub mod allocator;
pub mod files;
pub mod index;
pub mod languages;
mod outline;
mod outliner;
pub mod store;
pub mod syntax;
pub mod text;
