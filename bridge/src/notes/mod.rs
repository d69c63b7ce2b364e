//! What agents and users write down about a project, as plain Markdown files.

pub(crate) mod annotations;
mod memories;

pub(crate) use memories::Memories;
