//! Keeps a secret from being overwritten by the marker that stood for it in an answer.

use symbridge_cache::index::Document;

use crate::error::{Code, Result};
use crate::insight::secrets::count_markers;
use crate::verify::Edited;

/// Fails if a file would hold more markers than it does.
pub(super) fn check_no_marker_added(files: &[Edited]) -> Result<()> {
    let count = |document: &Option<Document>| document.as_ref().map_or(0, |it| count_markers(it.source.text()));
    // A file that is moved takes its markers along.
    let moved: usize = files.iter().filter(|it| it.after.is_none()).map(|it| count(&it.before)).sum();
    match files.iter().find(|it| count(&it.after) > if it.before.is_some() { count(&it.before) } else { moved }) {
        None => Ok(()),
        Some(file) => Err(Code::Refused.error(format!(
            "the new text of {} holds a [REDACTED:…] marker, which stands for a secret that an answer hid. Nothing \
             was written. Edit around that line, or get the real text with find_symbol and include_body",
            file.path
        ))),
    }
}
