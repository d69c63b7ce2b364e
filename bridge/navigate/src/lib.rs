//! This crate answers questions about declarations and their uses.
//!
//! Everything here returns plain values with a `Coverage`, and an answer is complete only if no gap was recorded.
//!
//! These modules need only the index:
//! - [`name_path`] reads, matches and prints paths such as `Cart/Add[1]`.
//! - [`find`] lists the declarations that a path matches, [`resolve`] picks the one symbol that it means, and
//!   [`suggestions`] offers others if there is none. [`listing`] makes the rows that name them, and [`tree`]
//!   those of an outline.
//! - [`occurrences`], [`aliases`] and `default_exports` find the places where code holds a name of a symbol, and
//!   [`strings`] those in strings and settings.
//! - [`receivers`] tells which of those places are about another type's member.
//! - [`search`], [`folders`], [`areas`] and [`auxiliary`] look at files rather than symbols.
//! - [`supertypes`] builds type hierarchies from the bases that declarations write down.
//!
//! These ask a language server, or the bindings that are stored. [`semantics`] stands for either.
//! - [`binding`] asks what the name at a place means, and [`info`] describes that.
//! - [`references`] and [`implementations`] find what uses or implements a symbol. `cross_check` holds the server's
//!   answer against the index, and [`fallback`] answers by name alone if there is no server. `unnamed` adds the uses
//!   that hold no name, `loose_ties` the code that only has to keep the same name, and [`dispatch`] sets apart those through a base.
//! - [`traversal`] follows [`links`] from symbol to symbol, which come from `calls` and `hierarchy`.
//! - [`family`] finds all that a member overrides or is overridden by.
//! - [`library`] and [`library_probe`] look up what libraries declare, and [`server_outline`] outlines a file that no
//!   grammar can read.

pub mod aliases;
pub mod areas;
pub mod auxiliary;
pub mod binding;
mod calls;
mod cross_check;
mod default_exports;
pub mod dispatch;
pub mod fallback;
pub mod family;
pub mod find;
pub mod folders;
mod hierarchy;
pub mod implementations;
pub mod info;
pub mod library;
pub mod library_probe;
pub mod links;
pub mod listing;
mod loose_ties;
pub mod name_path;
pub mod occurrences;
pub mod receivers;
pub mod references;
mod relatives;
pub mod resolve;
pub mod search;
pub mod semantics;
pub mod server_outline;
mod string_keys;
pub mod strings;
pub mod suggestions;
pub mod supertypes;
pub mod traversal;
pub mod tree;
mod unnamed;

#[cfg(test)]
#[path = "../../../tests/fuzzer.rs"]
mod fuzzer;
#[cfg(test)]
mod tests;
