//! Moves a static member to another type, or an instance member to a base class.
//!
//! `plan` runs the steps. `preconditions` refuses a move that cannot be made at all, `hazards` and `scopes` object to
//! one that would change what a name means, `rewrite` makes the edits, and `extensions` checks their result.

mod access;
mod extensions;
mod hazards;
mod model;
mod open_files;
mod plan;
mod preconditions;
mod qualify;
mod rewrite;
mod scopes;
#[cfg(test)]
mod tests;

pub use plan::plan;
