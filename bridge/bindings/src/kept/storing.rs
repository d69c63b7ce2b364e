//! Stores a transcript behind its answer, once it is sure what the server could see while it gave that.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use rustc_hash::FxHashMap;
use symbridge_cache::files::Revision;
use symbridge_cache::text::ContentHash;
use symbridge_servers::Session;
use symbridge_workspace::Query;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::sources::Sources;
use super::transcript::{Spot, Transcript};

const TIME_LIMIT: Duration = Duration::from_secs(60);
/// A process that ends with its answer waits this long for it to be stored.
const WAIT_BEFORE_EXIT: Duration = Duration::from_secs(2);

/// A question that a server has just answered.
pub(super) struct Answered {
    pub(super) session: Arc<Session>,
    /// The state of the files when it was asked.
    pub(super) revision: Revision,
    pub(super) at: Instant,
    pub(super) spot: Spot,
    pub(super) transcript: Transcript,
}

/// For each language, the last look at its server's surroundings. The lock also has transcripts stored one at a time,
/// since each is joined with the one before.
#[derive(Default)]
struct LastLooks(Mutex<FxHashMap<String, Look>>);

struct Look {
    began: Instant,
    surroundings: Option<ContentHash>,
}

impl Answered {
    pub(super) async fn store(self, query: &Query) {
        let storing = tokio::spawn(timeout(TIME_LIMIT, self.store_if_sure(query.detached(TIME_LIMIT))));
        if !query.workspace.machine.is_long_lived {
            let _ = timeout(WAIT_BEFORE_EXIT, storing).await;
        }
    }

    async fn store_if_sure(self, query: Query) -> Option<()> {
        let language = self.session.launch().language.name.clone();
        let at_start = self.session.surroundings().await?;

        // A server may or may not have noticed what has changed since its start. One look serves all answers before it.
        let last_looks = query.workspace.slot::<LastLooks>();
        let mut looks = last_looks.0.lock().await;
        if looks.get(&language).is_none_or(|look| look.began < self.at) {
            let server = query.workspace.server_for_status(&language, &query.client_env).ok()?;
            let began = Instant::now();
            let surroundings = server.launch().surroundings(SystemTime::now()).await;
            looks.insert(language.clone(), Look { began, surroundings });
        }
        if looks[&language].surroundings != Some(at_start) {
            return None;
        }

        let store = move |query: &Query| {
            query.workspace.refresh();
            if let Some(sources) = Sources::current(query, &language)
                && sources.revision == self.revision
            {
                sources.keep(query, &self.spot, at_start, self.transcript);
            }
            Ok(())
        };
        query.blocking(store).await.ok()
    }
}
