//! Compares two states of a project by declaration.

pub mod api;
pub mod file_diff;
pub mod project_diff;
mod tokens;
pub mod versions;
