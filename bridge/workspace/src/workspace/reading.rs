//! This module reads a workspace's files, and turns a failure to do so into an error or a reason to skip the file.

use std::io::ErrorKind;
use std::sync::Arc;

use symbridge_base::error::{Code, Error, Result};
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::syntax::{Outline, Skip};
use symbridge_cache::text::{ReadError, RelPath};

use super::Workspace;

impl Workspace {
    /// Reads a file as it is on disk, with its outline. Blocks.
    pub fn read(&self, path: &RelPath) -> Result<Document> {
        self.index.read(path).map_err(|error| unreadable(path, &error))
    }

    /// Reads the very text that `file` was indexed from, with its outline. It fails if the file has changed. Blocks.
    pub fn document(&self, file: &IndexedFile) -> Result<Document> {
        let document = self.read(&file.path)?;
        if document.source.hash() != file.hash {
            return Err(changed_meanwhile(&file.path));
        }
        Ok(document)
    }

    /// Returns the outline of the very text that `file` was indexed from, usually without reading the file. Blocks.
    pub fn outline(&self, file: &IndexedFile) -> Result<Arc<Outline>> {
        self.index.outline(file).ok_or_else(|| changed_meanwhile(&file.path))
    }
}

/// The error for a file that has changed during a call.
///
/// The dispatcher starts a read again when it ends with this, so a client sees it only if the file goes on changing.
pub fn changed_meanwhile(path: &RelPath) -> Error {
    Code::Conflict.error(format!("{path} keeps changing while it is being read. Ask again when it has been written"))
}

/// The error for a call that cannot go on without the file at `path`.
pub fn unreadable(path: &RelPath, error: &ReadError) -> Error {
    let code = match error {
        ReadError::TooLarge => Code::TooLarge,
        ReadError::Binary | ReadError::UnknownEncoding => Code::InvalidArgument,
        // It was there when the call began.
        ReadError::Io(error) if error.kind() == ErrorKind::NotFound => return changed_meanwhile(path),
        ReadError::Io(_) => Code::Unavailable,
    };
    code.error(format!("{path} cannot be read: {error}. Use another tool on this file"))
}

/// The reason that an answer about many files gives for going on without this one.
pub fn skip_of(error: &ReadError) -> Skip {
    match error {
        ReadError::Binary => Skip::Binary,
        ReadError::UnknownEncoding => Skip::UnknownEncoding,
        ReadError::TooLarge => Skip::TooLarge,
        ReadError::Io(_) => Skip::Unreadable,
    }
}
