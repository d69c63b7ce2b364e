//! This module turns an edit to one declaration into replacements in its file's text.
//!
//! Nothing here reads or writes a file. New text has LF line ends, which the draft fits to the file.

mod add_member;
mod body;
mod declarator;
mod delete;
mod insert;
mod layout;
mod replace;
#[cfg(test)]
mod tests;

pub use add_member::add_member;
pub use delete::{delete, delete_span};
pub use insert::{insert_after, insert_before};
pub use replace::replace;
