//! What is known about a project's files: their text, their declarations, and where names occur.
//!
//! Nothing here starts a process or knows a protocol. [`index::Index`] is the way in. Each module
//! uses only those above it in this list:
//!
//! - [`text`] has paths, encodings and positions, and [`allocator`] gives freed memory back.
//! - [`files`] knows which files exist and when they changed.
//! - `outline` has the types that describe a file, and `outliner` fills them from a syntax tree.
//! - [`languages`] has each language's rules.
//! - [`syntax`] picks the rules for a file, and publishes the outline's types.
//! - [`store`] keeps outlines on disk, by content.
//! - [`index`] joins all of these for one project.

pub mod allocator;
pub mod files;
pub mod index;
pub mod languages;
mod outline;
mod outliner;
pub mod store;
pub mod syntax;
pub mod text;
