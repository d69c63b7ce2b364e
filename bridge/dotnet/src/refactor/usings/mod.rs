//! Gives new or moved code the `using` directives that it needs.
//!
//! All that it might need are added, and then those that the compiler calls needless are pruned.

mod conditional;
mod directive;
mod edit;
mod prune;

pub(super) use conditional::{add_conditional_blocks, conditional_blocks};
pub(super) use directive::{Placed, Using, all, in_force};
pub(super) use edit::{add, remove};
pub(super) use prune::{Prunable, find_needless, is_reported, prune};
