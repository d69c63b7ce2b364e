//! Text that is not on disk, shown to a server while nobody else can ask it anything.

use std::ops::Deref;
use std::sync::Arc;

use symbridge_cache::index::Document;
use tokio::sync::OwnedRwLockWriteGuard;

use super::Session;

/// Dropping it, however that comes about, takes the server back to the disk's text.
pub struct Trial {
    session: Arc<Session>,
    _turn: OwnedRwLockWriteGuard<()>,
}

impl Trial {
    pub(crate) fn new(session: Arc<Session>, turn: OwnedRwLockWriteGuard<()>) -> Self {
        Self { session, _turn: turn }
    }

    pub fn put(&self, document: &Document) {
        self.session.try_text(&document.path, &document.source, false);
    }

    /// Opens `document` for questions about it, without any probe that a check has left in it.
    pub fn offer(&self, document: &Document) {
        self.session.try_unless_open(&document.path, &document.source);
    }

    /// Takes back all that was put.
    pub fn reset(&self) {
        self.session.end_trial(None);
    }
}

impl Deref for Trial {
    type Target = Arc<Session>;

    fn deref(&self) -> &Self::Target {
        &self.session
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        self.reset();
    }
}
