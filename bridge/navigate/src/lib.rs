//! Questions about declarations and their uses. Everything here returns plain values.

pub mod aliases;
pub mod areas;
pub mod binding;
mod calls;
mod cross_check;
pub mod fallback;
pub mod find;
pub mod folders;
mod hierarchy;
pub mod implementations;
pub mod info;
pub mod library;
pub mod listing;
pub mod name_path;
pub mod occurrences;
pub mod references;
pub mod resolve;
pub mod search;
pub mod server_outline;
pub mod suggestions;
pub mod supertypes;
pub mod traversal;

pub mod auxiliary {
    pub use crate::find::is_auxiliary;
}
pub mod links {
    pub use crate::traversal::{Endpoint, Key, Link};
}
pub mod type_names {
    pub use crate::traversal::head_name;
}

#[cfg(test)]
#[path = "../../../tests/fuzzer.rs"]
mod fuzzer;
