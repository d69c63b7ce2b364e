//! Lays text that is not on disk over a server's view of the files, while nobody else can ask it anything.
//!
//! A file that has been given such a text is *overlaid*, until the lease withdraws that text or is dropped.

use std::ops::Deref;
use std::sync::Arc;

use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Source};
use tokio::sync::OwnedRwLockWriteGuard;

use super::Session;

/// Exclusive use of a session, in which unsaved text can take the place of the disk's.
///
/// Dropping it, however that comes about, takes the server back to the disk's text before the next caller gets in.
pub struct ExclusiveLease {
    session: Arc<Session>,
    _access: OwnedRwLockWriteGuard<()>,
}

/// Whether a file must be open after it has been given a text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opening {
    Always,
    /// The file stays closed for a server that takes its text from `didChange` alone.
    IfNeeded,
}

impl ExclusiveLease {
    pub(crate) fn new(session: Arc<Session>, access: OwnedRwLockWriteGuard<()>) -> Self {
        Self { session, _access: access }
    }

    /// Makes the server see the text of `document` in place of what is on disk.
    pub fn put(&self, document: &Document) {
        self.put_text(&document.path, &document.source, Opening::IfNeeded);
    }

    /// Opens `document` with its own text, for questions about it. Getting its diagnostics may have left the server
    /// with a text that has extra code at the end (see `probe`).
    pub fn offer(&self, document: &Document) {
        if !self.is_overlaid_and_open_with(document) {
            self.put_text(&document.path, &document.source, Opening::Always);
        }
    }

    /// Takes the server back to the disk's text for every file.
    pub fn reset(&self) {
        let mut documents = self.lock_documents();
        let paths: Vec<RelPath> = documents.record.overlaid.drain().collect();
        if !paths.is_empty() && self.launch.spec().ignores_dependents {
            // Other files may have been compiled against the overlaid text.
            self.replace_all_sources(&mut documents);
        }
        for path in paths {
            match self.launch.index.read_source(&path) {
                Ok(source) => self.send_disk_text(&mut documents, &path, &source),
                Err(_) => documents.forget(&path),
            }
        }
        documents.raise_barrier();
    }

    /// Gives the server `source` as the text of `path`, anew even if it has that text. Returns the text's version.
    pub(super) fn put_text(&self, path: &RelPath, source: &Source, opening: Opening) -> i32 {
        let mut documents = self.lock_documents();
        documents.record.overlaid.insert(path.clone());
        documents.close(path);
        if opening == Opening::Always || !self.launch.spec().ignores_opened_text {
            documents.open(path, source);
        }
        documents.change_if_needed(path, source);
        documents.record.latest_version()
    }

    /// Takes back the text that was put for one file, and closes that file.
    ///
    /// This is for a text that was put only to get its diagnostics, and so is the disk's but for a probe at its end. Any other
    /// text is taken back by [`Self::reset`], which also sends the disk's.
    pub(super) fn withdraw(&self, path: &RelPath) {
        let mut documents = self.lock_documents();
        // A file that cannot be read has no text on disk to go back to, so the server has to forget it.
        if documents.record.overlaid.remove(path) {
            match self.launch.index.read_source(path) {
                Ok(_) => documents.close(path),
                Err(_) => documents.forget(path),
            }
        }
        documents.raise_barrier();
    }

    pub(super) fn is_overlaid(&self, path: &RelPath) -> bool {
        self.documents.lock().overlaid.contains(path)
    }

    fn is_overlaid_and_open_with(&self, document: &Document) -> bool {
        let documents = self.documents.lock();
        documents.overlaid.contains(&document.path) && documents.is_open_with(&document.path, &document.source)
    }
}

impl Deref for ExclusiveLease {
    type Target = Arc<Session>;

    fn deref(&self) -> &Self::Target {
        &self.session
    }
}

impl Drop for ExclusiveLease {
    fn drop(&mut self) {
        // The fields are dropped after this, so the lock is still held.
        self.reset();
    }
}
