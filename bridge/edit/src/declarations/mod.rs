//! Edits to one declaration, as replacements in its file's text. Extents come from the grammar.
//!
//! Nothing here reads or writes a file. New text has LF line ends; the draft fits them to the file.

mod body;
mod delete;
mod insert;
mod layout;
mod replace;
#[cfg(test)]
mod tests;

pub use delete::{delete, delete_span};
pub use insert::{add_member, insert_after, insert_before};
pub use replace::replace;
