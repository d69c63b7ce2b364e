//! The parts of a running server that the code for a particular server works with.

use std::path::Path;
use std::sync::Arc;

use lsp_types::FileChangeType;
use serde_json::{Value, json};
use symbridge_cache::files::{Change, ChangeKind};
use tokio::sync::watch;

use crate::error::ServerError;
use crate::launch::Launch;
use crate::load::LoadState;
use crate::location::file_uri;
use crate::rpc::Connection;

/// A direct line to a running server. Unlike a session, it does not wait until the server has loaded, so it serves
/// the code that does the loading.
#[derive(Clone, Copy)]
pub(crate) struct Link<'a> {
    pub(crate) launch: &'a Arc<Launch>,
    pub(crate) connection: &'a Connection,
    pub(crate) load: &'a watch::Sender<LoadState>,
}

impl Link<'_> {
    /// Sends a request whose answer may take as long as loading does.
    pub(crate) async fn request_while_loading(self, method: &str, params: Value) -> Result<Value, ServerError> {
        self.connection.request(method, params, self.launch.limits.load).await
    }

    /// Tells the server that files have changed on disk. It does not acknowledge that.
    pub(crate) fn send_file_events(self, events: Vec<Value>) {
        self.connection.notify("workspace/didChangeWatchedFiles", json!({ "changes": events }));
    }

    /// The protocol's file events for changes that the index has seen.
    pub(crate) fn file_events(self, changes: &[Change]) -> Vec<Value> {
        let root = self.launch.root();
        changes.iter().map(|change| file_event(&change.path.under(root), change.kind)).collect()
    }
}

/// The protocol's `FileEvent` for the file at an absolute path.
pub(crate) fn file_event(file: &Path, kind: ChangeKind) -> Value {
    let kind = match kind {
        ChangeKind::Created => FileChangeType::CREATED,
        ChangeKind::Modified => FileChangeType::CHANGED,
        ChangeKind::Deleted => FileChangeType::DELETED,
    };
    json!({ "uri": file_uri(file), "type": kind })
}
