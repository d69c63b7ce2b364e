//! This module defines the edit that is to be checked, and how thoroughly.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Source};
use symbridge_servers::ExclusiveLease;

/// One file of an edit.
#[derive(Clone)]
pub struct EditedFile {
    pub path: RelPath,
    /// The file before the edit, or `None` if the edit creates it.
    pub before: Option<Document>,
    /// The file after the edit, or `None` if the edit deletes it.
    pub after: Option<Document>,
    /// The bytes that would be written, for a compiler that reads a copy of the project.
    pub bytes: Option<Arc<[u8]>>,
}

/// The old and the new name of a symbol that an edit renames. An error from before the edit is recognised afterwards
/// although its message has the new name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rename {
    pub old: String,
    pub new: String,
}

// How thoroughly an edit is checked. A doc comment here would become part of every writing tool's schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    // A compiler is started if need be, and gets a few seconds once it has loaded.
    #[default]
    Auto,
    // The compiler gets as long as the call has.
    Compile,
    // Nothing is checked.
    None,
}

impl EditedFile {
    /// Returns the edit that takes this one back.
    pub(crate) fn reversed(&self) -> Self {
        Self { path: self.path.clone(), before: self.after.clone(), after: self.before.clone(), bytes: None }
    }
}

/// Returns the files as they are before the edit, without those that it creates.
pub(crate) fn documents_before(files: &[EditedFile]) -> Vec<Document> {
    files.iter().filter_map(|file| file.before.clone()).collect()
}

/// Returns the files as they are after the edit, without those that it deletes.
pub(crate) fn documents_after(files: &[EditedFile]) -> Vec<Document> {
    files.iter().filter_map(|file| file.after.clone()).collect()
}

/// Whether `path` is among the edited files.
pub(crate) fn is_edited(files: &[EditedFile], path: &RelPath) -> bool {
    files.iter().any(|file| file.path == *path)
}

/// Makes the server see the files as they are after the edit.
pub(crate) fn put_all(lease: &ExclusiveLease, files: &[EditedFile]) {
    for file in files {
        if let Some(after) = &file.after {
            lease.put(after);
        } else if let Some(before) = &file.before {
            // The protocol cannot take a file away that is still on disk, so a deleted one is made empty.
            lease.put(&Document { source: Source::new(String::new()).into(), ..before.clone() });
        }
    }
}
