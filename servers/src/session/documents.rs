//! Records which documents a server has open, and sends the notifications that open, change and close them.
//!
//! A session has one [`Documents`] behind a lock. [`LockedDocuments`] holds that lock while it both updates the record
//! and queues the notification, so the record always matches what the server will have read by the next request.
//!
//! Some servers, such as clangd, take in an opened file only later. For them a *barrier* follows each batch of opened
//! files. That is a request which the server answers only once it has caught up. While a barrier is pending the server
//! counts as loading, so every other request waits.
//!
//! A file is *overlaid* while an exclusive lease shows the server another text for it than the one on disk.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use parking_lot::MutexGuard;
use serde_json::{Value, json};
use symbridge_cache::files::Revision;
use symbridge_cache::text::{ContentHash, RelPath, Source};

use crate::catalog::Barrier;
use crate::error::ServerError;
use crate::link::Link;
use crate::rpc::Connection;

/// Past this many open documents, opening another closes the one that was used least recently.
const MAX_OPEN: usize = 400;

/// What one server has been told about documents.
pub(super) struct Documents {
    /// The state of the files that the server has been told of.
    pub(super) synced: Revision,
    /// The files whose text, as the server has it, may not be the disk's.
    pub(super) overlaid: HashSet<RelPath>,
    open: HashMap<RelPath, OpenDocument>,
    /// Ticks with each use of any document. It serves as both the documents' version and the time of their last use.
    clock: i32,
    has_opened_since_barrier: bool,
}

struct OpenDocument {
    hash: ContentHash,
    last_used: i32,
}

impl Documents {
    pub(super) fn new(synced: Revision) -> Self {
        Self { synced, overlaid: HashSet::new(), open: HashMap::new(), clock: 0, has_opened_since_barrier: false }
    }

    pub(super) fn is_open(&self, path: &RelPath) -> bool {
        self.open.contains_key(path)
    }

    pub(super) fn is_open_with(&self, path: &RelPath, source: &Source) -> bool {
        self.open.get(path).is_some_and(|document| document.hash == source.hash())
    }

    pub(super) fn open_count(&self) -> usize {
        self.open.len()
    }

    /// When `path` was last used, if it is open.
    pub(super) fn last_use_of(&self, path: &RelPath) -> Option<i32> {
        Some(self.open.get(path)?.last_used)
    }

    /// The clock's reading, which right after a text has been sent is that text's version.
    pub(super) fn latest_version(&self) -> i32 {
        self.clock
    }

    fn tick(&mut self) -> i32 {
        self.clock = self.clock.wrapping_add(1);
        self.clock
    }

    /// The open document that was used least recently. An overlaid one does not count, since its text is not on disk.
    fn least_recently_used(&self) -> Option<RelPath> {
        let closable = self.open.iter().filter(|(path, _)| !self.overlaid.contains(*path));
        let (path, _) = closable.min_by_key(|(_, document)| document.last_used)?;
        Some(path.clone())
    }
}

/// The locked record of a session's documents, with the means to tell the server of changes to it.
pub(super) struct LockedDocuments<'a> {
    pub(super) record: MutexGuard<'a, Documents>,
    pub(super) link: Link<'a>,
}

impl LockedDocuments<'_> {
    /// Opens `path` with the text of `source`. If it is open with that text already, it only counts as used.
    pub(super) fn open(&mut self, path: &RelPath, source: &Source) {
        let now = self.record.tick();
        let hash = source.hash();
        if let Some(document) = self.record.open.get_mut(path)
            && document.hash == hash
        {
            document.last_used = now;
            return;
        }

        // A file that is open with another text is closed and opened again. That works with every server, while a
        // `didChange` that replaces the whole text, and so has no range, kills some.
        self.close(path);
        if self.record.open.len() >= MAX_OPEN
            && let Some(stalest) = self.record.least_recently_used()
        {
            self.close(&stalest);
        }

        self.record.open.insert(path.clone(), OpenDocument { hash, last_used: now });
        let item = json!({
            "uri": self.link.launch.uri(path),
            "languageId": self.link.launch.language.language_id_for(path.extension()),
            "version": now,
            "text": source.text(),
        });
        self.link.connection.notify("textDocument/didOpen", json!({ "textDocument": item }));
        self.record.has_opened_since_barrier = true;
    }

    /// Closes `path`, if it is open.
    pub(super) fn close(&mut self, path: &RelPath) {
        if self.record.open.remove(path).is_some() {
            self.notify_about("textDocument/didClose", path);
        }
    }

    pub(super) fn close_all(&mut self) {
        let paths: Vec<RelPath> = self.record.open.keys().cloned().collect();
        for path in &paths {
            self.close(path);
        }
    }

    /// Closes a file that is not on disk, and empties it for a server that keeps the text of closed files.
    pub(super) fn forget(&mut self, path: &RelPath) {
        self.close(path);
        if self.link.launch.spec().ignores_opened_text {
            self.change(path, "");
        }
    }

    /// Sends `source` as a change too, for a server to which opening a file with that text is not enough.
    pub(super) fn change_if_needed(&mut self, path: &RelPath, source: &Source) {
        let spec = self.link.launch.spec();
        if spec.ignores_opened_text || spec.needs_change {
            self.change(path, source.text());
        }
    }

    /// Says that `path` was saved, for a server that waits for that.
    pub(super) fn save_if_needed(&self, path: &RelPath) {
        if self.link.launch.spec().needs_save {
            self.notify_about("textDocument/didSave", path);
        }
    }

    /// Holds requests back until the server has taken in the files that were opened since the last barrier.
    pub(super) fn raise_barrier(&mut self) {
        let has_opened = std::mem::take(&mut self.record.has_opened_since_barrier);
        if !has_opened {
            return;
        }
        let Some(barrier) = self.link.launch.spec().barrier.clone() else { return };

        // The barrier is counted before the task starts, so that no request can slip past it.
        let load = self.link.load.clone();
        load.send_modify(|load| load.barriers_pending += 1);

        let connection = self.link.connection.clone();
        let limit = self.link.launch.limits.load;
        tokio::spawn(async move {
            let result = await_barrier(&connection, &barrier, limit).await;
            load.send_modify(|load| {
                load.barriers_pending -= 1;
                if let Err(error) = result {
                    load.warn(&format!("it {error}"));
                }
            });
        });
    }

    /// Sends `text` as the whole new text of `path`.
    fn change(&mut self, path: &RelPath, text: &str) {
        let version = self.record.tick();
        let document = json!({ "uri": self.link.launch.uri(path), "version": version });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.link.connection.notify("textDocument/didChange", params);
    }

    /// Sends a notification whose only parameter is the document.
    fn notify_about(&self, method: &str, path: &RelPath) {
        self.link.connection.notify(method, json!({ "textDocument": { "uri": self.link.launch.uri(path) } }));
    }
}

/// Sends the barrier's request, and again each time that the server gives up waiting.
async fn await_barrier(connection: &Connection, barrier: &Barrier, limit: Duration) -> Result<(), ServerError> {
    loop {
        match connection.request(&barrier.method, Value::Null, limit).await {
            Ok(_) => return Ok(()),
            Err(ServerError::Rejected { message, .. }) if message.contains(&barrier.ask_again_on) => {}
            Err(error) => return Err(error),
        }
    }
}
