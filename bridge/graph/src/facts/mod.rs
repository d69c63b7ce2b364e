//! Reads what one file declares and mentions. These facts depend on no other file, so they are kept until it changes.
//!
//! The crate's own page says what nodes, mentions, receivers, scripts and markup are.

mod arguments;
mod file;
mod imports;
mod layout;
mod loading;
mod mentions;
mod module_names;
mod node;

pub use file::FileFacts;
pub use layout::NodeLayout;
pub use mentions::{Mention, MentionKind};
pub use node::NodeFacts;
