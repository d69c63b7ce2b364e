//! This module keeps what agents and users write down about a project, as plain Markdown files.
//!
//! A memory has a name and is about the project. An annotation is a note on one symbol.

pub(crate) mod annotations;
mod memories;

pub(crate) use memories::Memories;
