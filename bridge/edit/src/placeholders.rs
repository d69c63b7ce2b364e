//! Keeps what only stands for some text from being written in its place: the marker of a hidden
//! secret, and the character that stands for bytes which do not decode.

use symbridge_base::error::{Code, Result};
use symbridge_base::secrets::count_markers;
use symbridge_cache::index::Document;
use symbridge_cache::text::{Encoding, Saved, UNKNOWN_ENCODING};
use symbridge_verify::EditedFile;

use crate::change::{Change, Content, FileChange};

/// Fails if a file would hold more markers than it does.
pub(crate) fn check_no_marker_added(files: &[EditedFile]) -> Result<()> {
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

/// Fails if code with undecoded bytes is moved to another file, where it would have U+FFFD for them.
pub(crate) fn check_no_undecoded_text_copied(change: &Change, encoding: Encoding) -> Result<()> {
    let count = |content: &Content| {
        let chunks = content.as_deref().unwrap_or_default().utf8_chunks();
        chunks.map(|chunk| chunk.valid().matches(char::REPLACEMENT_CHARACTER).count()).sum::<usize>()
    };
    let Some(receiver) = change.files.iter().find(|file| count(&file.after) > count(&file.before)) else {
        return Ok(());
    };
    for FileChange { path, before, .. } in &change.files {
        let saved = before.clone().and_then(|bytes| Saved::decode(path.file_name(), bytes, encoding).ok());
        if saved.is_some_and(|it| it.has_undecoded_bytes()) {
            return Err(Code::Refused.error(format!(
                "{} would get U+FFFD in place of text from {path}, which is {UNKNOWN_ENCODING}. Nothing was written",
                receiver.path
            )));
        }
    }
    Ok(())
}
