//! Questions about declarations and their uses. Everything here returns plain values.

mod aliases;
mod audit;
mod calls;
pub mod fallback;
pub mod find;
pub mod folders;
pub mod graph;
mod hierarchy;
pub mod implementations;
pub mod info;
pub mod library;
pub mod listing;
pub mod map;
pub mod meanings;
pub mod name_path;
pub mod nearest;
pub mod occurrences;
pub mod references;
pub mod resolve;
pub mod search;
pub mod server_outline;
pub mod supertypes;

pub use aliases::alias_given;

#[cfg(test)]
#[path = "../../../tests/fuzzer.rs"]
mod fuzzer;
