//! Asks a client for its roots: the folders that its user has opened.

#![expect(deprecated, reason = "the protocol drops roots in 2026-07-28, but most clients speak an earlier revision")]

use std::path::PathBuf;
use std::time::Duration;

use rmcp::{Peer, RoleServer};
use tokio::sync::Mutex;
use url::Url;

use crate::client::Client;

/// Some clients declare roots and never answer.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);

/// Whether the client has been asked since its roots last changed.
#[derive(Default)]
pub(super) struct Roots(Mutex<bool>);

impl Roots {
    /// Tells `client` its roots, unless it knows them. A call waits for this, since they may decide its project.
    pub(super) async fn learn(&self, peer: &Peer<RoleServer>, client: &Client) {
        let mut was_asked = self.0.lock().await;
        if *was_asked {
            return;
        }
        if let Ok(Ok(answer)) = tokio::time::timeout(ANSWER_TIMEOUT, peer.list_roots()).await {
            client.set_roots(answer.roots.iter().filter_map(|root| folder(&root.uri)).collect());
        }
        *was_asked = true;
    }

    /// Has the client asked again before the next call.
    pub(super) async fn forget(&self) {
        *self.0.lock().await = false;
    }
}

/// The canonical path of a `file:` URI.
fn folder(uri: &str) -> Option<PathBuf> {
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "file")?;
    dunce::canonicalize(url.to_file_path().ok()?).ok()
}
