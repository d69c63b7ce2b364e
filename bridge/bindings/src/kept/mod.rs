//! Keeps the answers of a server that can only be asked about one place at a time, so that the same question needs no
//! server later.
//!
//! All requests for a question about one symbol are written down with their answers, as a *transcript*. To answer from
//! it, the question is worked through again, cross-check and all, with the transcript in the server's place.
//!
//! A transcript holds while the skeletons of all sources and the server's surroundings are the same, and no body has
//! changed in a file that it names or that holds the symbol's name.

mod sources;
mod storing;
mod transcript;

use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Instant, SystemTime};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use sources::Sources;
use storing::Answered;
use symbridge_base::error::Result;
use symbridge_cache::files::Revision;
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::words;
use symbridge_servers::{Launch, Location, Relation, Relative, Server, ServerError, Session, Siblings};
use symbridge_workspace::{Query, RequestError};
use transcript::{Spot, Transcript};

use crate::model::Place;

/// One question's transcript, which is being either written or read.
pub struct KeptAnswers {
    /// Where the symbol has its name.
    spot: Spot,
    origin: Origin,
    transcript: Mutex<Transcript>,
}

enum Origin {
    /// The transcript is read. The server is not running.
    Store(Arc<Server>),
    /// The transcript is written. The caller holds a lease on the session.
    Session {
        session: Arc<Session>,
        /// The state of the files, and the count of loads, when the question began.
        revision: Revision,
        loads_begun: u64,
        /// The server has left something open, which it may settle if it is asked again.
        is_doubtful: AtomicBool,
    },
}

impl KeptAnswers {
    /// The transcript for the symbol whose name is at `offset` in `path`, if one holds and no server is ready.
    pub async fn open(query: &Query, language: &str, path: &RelPath, offset: u32) -> Result<Option<Arc<Self>>> {
        let Ok(server) = query.workspace.server_for_status(language, &query.client_env) else { return Ok(None) };
        if !are_kept(query, server.launch()) || server.is_ready() {
            return Ok(None);
        }

        let spot = (path.clone(), offset);
        let wanted = spot.clone();
        let language = language.to_owned();
        let find = move |query: &Query| {
            if !Sources::have_transcripts(query, &language) {
                return Ok(None);
            }
            Ok(Sources::current(query, &language).and_then(|sources| sources.entry(query, &wanted)))
        };
        let Some(entry) = query.blocking(find).await? else { return Ok(None) };
        // This comes last, since it looks at every installed package.
        if server.launch().surroundings(SystemTime::now()).await != Some(entry.surroundings) {
            return Ok(None);
        }
        Ok(Some(Arc::new(Self { spot, origin: Origin::Store(server), transcript: Mutex::new(entry.transcript) })))
    }

    /// Begins a transcript of what `session` says about the symbol at `offset` in `path`, if its answers can be kept.
    pub fn begin(query: &Query, session: &Arc<Session>, path: &RelPath, offset: u32) -> Option<Arc<Self>> {
        if !are_kept(query, session.launch()) {
            return None;
        }
        let origin = Origin::Session {
            session: session.clone(),
            revision: session.revision(),
            loads_begun: session.loads_begun(),
            is_doubtful: AtomicBool::new(false),
        };
        Some(Arc::new(Self { spot: (path.clone(), offset), origin, transcript: Mutex::default() }))
    }

    /// Stores what has been written down, unless the server may have been wrong or the files have changed meanwhile.
    pub async fn keep(&self, query: &Query) {
        let Origin::Session { session, revision, loads_begun, is_doubtful } = &self.origin else { return };
        if is_doubtful.load(Ordering::Relaxed)
            || session.loads_begun() != *loads_begun
            || !session.warnings().is_empty()
        {
            return;
        }
        let answered = Answered {
            session: session.clone(),
            revision: *revision,
            at: Instant::now(),
            spot: self.spot.clone(),
            transcript: std::mem::take(&mut self.transcript.lock()),
        };
        answered.store(query).await;
    }

    /// The server whose answers are being written down.
    pub fn session(&self) -> Option<&Arc<Session>> {
        match &self.origin {
            Origin::Store(_) => None,
            Origin::Session { session, .. } => Some(session),
        }
    }

    pub fn launch(&self) -> &Launch {
        match &self.origin {
            Origin::Store(server) => server.launch(),
            Origin::Session { session, .. } => session.launch(),
        }
    }

    /// As [`Session::references`].
    pub async fn references(&self, document: &Document, offset: u32) -> Result<Vec<Location>, RequestError> {
        let spot = self.note_search(document, offset);
        let asking = self.session().map(|session| session.references(document, offset, Siblings::Excluded));
        self.answer(|transcript| &mut transcript.references, spot, asking).await
    }

    /// As [`Session::implementations`].
    pub async fn implementations(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Option<Vec<Location>>, RequestError> {
        let spot = self.note_search(document, offset);
        let asking = self.session().map(|session| session.implementations(document, offset));
        self.answer(|transcript| &mut transcript.implementations, spot, asking).await
    }

    /// As [`Session::relatives`].
    pub async fn relatives(
        &self,
        relation: Relation,
        document: &Document,
        offset: u32,
    ) -> Result<Option<Vec<Relative>>, RequestError> {
        let spot = self.note_search(document, offset);
        let asking = self.session().map(|session| session.relatives(relation, document, offset));
        self.answer(|transcript| &mut transcript.relatives, (relation, spot), asking).await
    }

    /// Where the transcript says that the name at `offset` in `path` is declared.
    pub fn definition(&self, path: &RelPath, offset: u32) -> Option<Vec<Place>> {
        self.transcript.lock().definitions.get(&(path.clone(), offset)).cloned()
    }

    /// Writes down that the name at `offset` in `path` is declared at `places`. Without any, nothing will be kept.
    pub fn note_definition(&self, path: &RelPath, offset: u32, places: Vec<Place>) {
        if let Origin::Session { is_doubtful, .. } = &self.origin {
            is_doubtful.fetch_or(places.is_empty(), Ordering::Relaxed);
        }
        self.transcript.lock().definitions.insert((path.clone(), offset), places);
    }

    /// Writes down the name of a symbol that the server searches for, and returns its spot.
    fn note_search(&self, document: &Document, offset: u32) -> Spot {
        let from_name = document.source.text().get(offset as usize..).unwrap_or_default();
        self.transcript.lock().names.insert(words(from_name).next().unwrap_or_default().to_owned());
        (document.path.clone(), offset)
    }

    /// Writes down the answer of `asking` under `request` in one `table` of the transcript. Without a server to ask, it
    /// reads the answer from there.
    async fn answer<K: Eq + Hash, T: Clone>(
        &self,
        table: fn(&mut Transcript) -> &mut FxHashMap<K, T>,
        request: K,
        asking: Option<impl Future<Output = Result<T, ServerError>>>,
    ) -> Result<T, RequestError> {
        let Some(asking) = asking else {
            return table(&mut self.transcript.lock()).get(&request).cloned().ok_or(RequestError::NotStored);
        };
        let answer = asking.await?;
        table(&mut self.transcript.lock()).insert(request, answer.clone());
        Ok(answer)
    }
}

fn are_kept(query: &Query, launch: &Launch) -> bool {
    query.client_env.options.stores_bindings && launch.language.dependencies.is_some()
}
