//! This module defines the stored form of a change: one line of JSON, and then the bytes of its files.

use std::io;

use serde::{Deserialize, Serialize};
use symbridge_base::durable::access::Access;
use symbridge_cache::text::RelPath;
use symbridge_verify::{Level, Rename};

use crate::change::{Change, Content, FileChange};
use crate::remarks::{Note, Objection, Wording};

/// Version 1 lacks the extended attributes in a file's `Access`, and the time `began` in the journal's `Pending`.
pub(super) const FORMAT_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    #[serde(flatten)]
    details: Details,
    files: Vec<Entry>,
}

/// What a change needs besides its files, to be checked and reported as it first was.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Details {
    title: String,
    verify: Level,
    objections: Vec<String>,
    notes: Vec<String>,
    /// The old name and the new.
    renamed: Option<(String, String)>,
    /// See `Change::passing_folders`.
    new_folders: Vec<String>,
}

/// One file, with the lengths of its contents. The contents follow the header in the order of the entries.
#[derive(Serialize, Deserialize)]
struct Entry {
    path: String,
    before: Option<usize>,
    after: Option<usize>,
    #[serde(flatten)]
    access: Access,
}

/// Returns the stored form of `change`.
pub(super) fn encode(change: &Change, wording: Wording) -> io::Result<Vec<u8>> {
    let details = Details {
        title: change.title.clone(),
        verify: change.check_level,
        objections: change.objections.iter().map(wording.objection).collect(),
        notes: change.notes.iter().map(wording.note).collect(),
        renamed: change.renamed.clone().map(|rename| (rename.old, rename.new)),
        new_folders: change.passing_folders.clone(),
    };
    let header = Header { version: FORMAT_VERSION, details, files: change.files.iter().map(Entry::of).collect() };

    let mut record = serde_json::to_vec(&header)?;
    record.push(b'\n');
    for file in &change.files {
        record.extend_from_slice(file.before.as_deref().unwrap_or_default());
        record.extend_from_slice(file.after.as_deref().unwrap_or_default());
    }
    Ok(record)
}

/// Reads the change `id` from its stored form. Returns `None` if that is damaged or of a newer version.
pub(super) fn decode(id: &str, record: &[u8]) -> Option<Change> {
    let header_length = record.iter().position(|&byte| byte == b'\n')? + 1;
    let (header, mut rest) = record.split_at(header_length);
    let Header { version, details, files: entries } = serde_json::from_slice(header).ok()?;
    if version > FORMAT_VERSION {
        return None;
    }

    let mut files = Vec::new();
    for entry in entries {
        // The path is taken name by name, since parsing it would treat a backslash in a name as a separator.
        let path = entry.path.split('/').fold(RelPath::root(), |folder, name| folder.child(name));
        let before = take_content(&mut rest, entry.before)?;
        let after = take_content(&mut rest, entry.after)?;
        files.push(FileChange { path, before, after, access: entry.access });
    }
    if !rest.is_empty() {
        return None;
    }

    Some(Change {
        id: id.to_owned(),
        title: details.title,
        files,
        check_level: details.verify,
        objections: details.objections.into_iter().map(|text| Objection::Recorded { text }).collect(),
        notes: details.notes.into_iter().map(|text| Note::Recorded { text }).collect(),
        renamed: details.renamed.map(|(old, new)| Rename { old, new }),
        passing_folders: details.new_folders,
        has_guessed_imports: false,
    })
}

/// Takes `length` bytes from the start of `rest`. Returns `None` if there are too few, and `Some(None)` if there is no
/// `length`, which means that the file does not exist on that side of the change.
fn take_content(rest: &mut &[u8], length: Option<usize>) -> Option<Content> {
    let Some(length) = length else { return Some(None) };
    let bytes = rest.split_off(..length)?;
    Some(Some(bytes.into()))
}

impl Entry {
    fn of(file: &FileChange) -> Self {
        Self {
            path: file.path.to_string(),
            before: file.before.as_ref().map(|bytes| bytes.len()),
            after: file.after.as_ref().map(|bytes| bytes.len()),
            access: file.access.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECORD: &str = concat!(
        r#"{"version":2,"title":"rename a to b","verify":"compile","objections":["no"],"notes":["well"],"#,
        r#""renamed":["a","b"],"new_folders":["src"],"files":[{"path":"a.py","before":2,"after":null,"mode":420},"#,
        r#"{"path":"src/b.py","before":null,"after":2,"mode":420}]}"#,
        "\na\nb\n"
    );

    const WORDING: Wording = Wording {
        note: |note| match note {
            Note::Recorded { text } => text.clone(),
            _ => unreachable!(),
        },
        objection: |objection| match objection {
            Objection::Recorded { text } => text.clone(),
            _ => unreachable!(),
        },
    };

    #[test]
    fn a_record_is_written_back_byte_for_byte() {
        let change = decode("0123abcd", RECORD.as_bytes()).unwrap();
        assert_eq!(change.files[1].after.as_deref(), Some(&b"b\n"[..]));
        assert_eq!(String::from_utf8(encode(&change, WORDING).unwrap()).unwrap(), RECORD);
    }

    #[test]
    fn a_record_of_the_wrong_length_or_a_newer_version_is_not_read() {
        for record in [RECORD.trim_end(), &format!("{RECORD}x"), &RECORD.replace(r#""version":2"#, r#""version":3"#)] {
            assert!(decode("0123abcd", record.as_bytes()).is_none(), "{record}");
        }
    }
}
