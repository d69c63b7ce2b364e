//! Answers questions about a project as a whole, and about what has changed in it.
//!
//! Every answer comes from the index and the graph of uses, so none waits for a language server to load.
//! Each group of modules uses only the groups before it:
//!
//! - `public_api` says which declarations other code can use, `frameworks` what .NET frameworks do with one,
//!   `comments` which text is no code, and [`scan`] reads many files within a call's time.
//! - [`diff`] compares two states of a project by declaration, and [`snapshots`] saves such states.
//! - [`testing`] chooses the tests that a change can affect, and runs them.
//! - [`impact`] and [`review`] join those into what a change would reach, or has reached.
//!
//! [`context`], [`dead_code`], [`metrics`], [`reduce`] and [`checkout`] each serve one tool.

pub mod checkout;
mod comments;
pub mod context;
pub mod dead_code;
pub mod diff;
mod frameworks;
pub mod impact;
pub mod metrics;
mod public_api;
pub mod reduce;
pub mod review;
pub mod scan;
pub mod snapshots;
pub mod testing;

#[cfg(test)]
#[path = "../../../tests/fuzzer.rs"]
mod fuzzer;
