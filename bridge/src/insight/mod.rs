//! Answers about a project as a whole, and about what has changed in it.

pub(crate) mod api;
pub(crate) mod changed;
pub(crate) mod context;
pub(crate) mod dead;
pub(crate) mod delta;
pub(crate) mod differences;
pub(crate) mod impact;
pub(crate) mod review;
pub(crate) mod secrets;
pub(crate) mod snapshots;
mod tokens;
