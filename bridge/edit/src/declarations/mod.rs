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

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;

pub use add_member::add_member;
pub use delete::{delete, delete_span};
pub use insert::{insert_after, insert_before, start_with_comments_at};
pub use layout::{has_own_lines, indentation_at};
pub use replace::replace;

/// Fails if `document` does not hold its code as it is typed. In a notebook, plain code would break the JSON around it.
pub(crate) fn check_editable(document: &Document) -> Result<()> {
    if !document.grammar.has_escaped_code() {
        return Ok(());
    }
    let problem = format!("{} holds its code in JSON strings, so its declarations cannot be edited", document.path);
    Err(Code::Refused.error(format!("{problem}. Use apply_edits with replace_text")))
}
