//! This module keeps a placeholder from being written in place of the text that it stands for.
//!
//! There are two. Answers show a secret as `[REDACTED:…]`, called a *redaction* here, and an agent may send that back
//! as part of an edit. And bytes that do not decode are read as the character U+FFFD.

use symbridge_base::error::{Code, Result};
use symbridge_base::secrets::count_markers;
use symbridge_cache::index::Document;
use symbridge_cache::text::{Encoding, Saved, UNKNOWN_ENCODING};
use symbridge_verify::EditedFile;

use crate::change::{Change, Content, FileChange};

/// Fails if a file would hold more redactions than it does.
pub(super) fn check_no_redaction_added(files: &[EditedFile]) -> Result<()> {
    // A file that is moved takes its redactions along, so a new file may have as many as the deleted ones had.
    let deleted = files.iter().filter(|file| file.after.is_none());
    let in_deleted_files: usize = deleted.map(|file| redactions_in(file.before.as_ref())).sum();

    for file in files {
        let allowed = if file.before.is_some() { redactions_in(file.before.as_ref()) } else { in_deleted_files };
        if redactions_in(file.after.as_ref()) > allowed {
            return Err(Code::Refused.error(format!(
                "the new text of {} holds a [REDACTED:…] marker, which stands for a secret that an answer hid. Nothing \
                 was written. Edit around that line, or get the real text with find_symbol and include_body",
                file.path
            )));
        }
    }
    Ok(())
}

/// Fails if code with undecoded bytes is moved to another file, where it would have U+FFFD for them.
pub(super) fn check_no_undecoded_text_copied(change: &Change, encoding: Encoding) -> Result<()> {
    let gains_placeholder =
        |file: &&FileChange| replacement_characters(&file.after) > replacement_characters(&file.before);
    let Some(receiver) = change.files.iter().find(gains_placeholder) else { return Ok(()) };

    // A U+FFFD may be meant. It is refused only if a file of the change has undecoded bytes that it can have come from.
    for FileChange { path, before, .. } in &change.files {
        if let Some(bytes) = before
            && let Ok(saved) = Saved::decode(path.file_name(), bytes.clone(), encoding)
            && saved.has_undecoded_bytes()
        {
            return Err(Code::Refused.error(format!(
                "{} would get U+FFFD in place of text from {path}, which is {UNKNOWN_ENCODING}. Nothing was written",
                receiver.path
            )));
        }
    }
    Ok(())
}

fn redactions_in(document: Option<&Document>) -> usize {
    document.map_or(0, |document| count_markers(document.source.text()))
}

/// Counts the U+FFFD that `content` really holds. Bytes that are not UTF-8 do not count.
fn replacement_characters(content: &Content) -> usize {
    let chunks = content.as_deref().unwrap_or_default().utf8_chunks();
    chunks.map(|chunk| chunk.valid().matches(char::REPLACEMENT_CHARACTER).count()).sum()
}
