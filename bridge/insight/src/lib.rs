//! Answers about a project as a whole, and about what has changed in it.

pub mod checkout;
pub mod context;
pub mod dead_code;
pub mod diff;
pub mod impact;
pub mod metrics;
pub mod reduce;
pub mod review;
pub mod scan;
pub mod snapshots;
pub mod testing;

#[cfg(test)]
#[path = "../../../tests/fuzzer.rs"]
mod fuzzer;
