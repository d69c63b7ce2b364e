//! Hands the diagnostics that a server publishes to the caller that waits for them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use symbridge_cache::text::RelPath;
use tokio::sync::mpsc;

use crate::location;

/// The subscriber to each file's `publishDiagnostics`. Clones share them.
#[derive(Clone, Default)]
pub(super) struct Pushes(Arc<Mutex<HashMap<RelPath, mpsc::UnboundedSender<Value>>>>);

impl Pushes {
    /// Receives the parameters of each push for `path` from now on, in place of any earlier subscriber.
    pub(super) fn subscribe(&self, path: &RelPath) -> mpsc::UnboundedReceiver<Value> {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.0.lock().insert(path.clone(), sender);
        receiver
    }

    /// Passes a push on to its file's subscriber, or drops it if there is none.
    pub(super) fn deliver(&self, root: &Path, params: &Value) {
        let mut subscribers = self.0.lock();
        subscribers.retain(|_, sender| !sender.is_closed());
        // Turning a URI into a path can touch the disk, which is needless if nobody waits.
        if subscribers.is_empty() {
            return;
        }
        if let Some(uri) = params["uri"].as_str()
            && let Some(path) = location::relative_path(uri, root)
            && let Some(subscriber) = subscribers.get(&path)
        {
            let _ = subscriber.send(params.clone());
        }
    }
}
