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
    /// Asks `peer` for its roots and records them in `client`, unless that has been done since they last changed. A
    /// call waits for this, since the roots may decide its project.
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

    /// Notes that the roots have changed, so that the next call asks for them again.
    pub(super) async fn forget(&self) {
        *self.0.lock().await = false;
    }
}

/// The canonical path of a `file:` URI.
fn folder(uri: &str) -> Option<PathBuf> {
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "file")?;
    dunce::canonicalize(url.to_file_path().ok()?).ok()
}
