//! Answers about a project as a whole, and about what has changed in it.

pub mod api;
pub mod audit;
pub mod changed;
pub mod context;
pub mod dead;
pub mod delta;
pub mod differences;
pub mod impact;
pub mod review;
pub mod snapshots;
pub mod testing;
mod tokens;

#[cfg(test)]
#[path = "../../../tests/fuzzer.rs"]
mod fuzzer;
