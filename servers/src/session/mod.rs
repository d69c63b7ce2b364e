//! One run of one server: its handshake, its open documents, and the questions we ask it.

mod diagnostics;
mod documents;
mod edits;
mod fixes;
mod handshake;
mod load;
mod location;
mod probe;
mod questions;
mod symbols;
mod targets;
mod trial;
mod whole_solution;

pub(crate) use diagnostics::Pushes;
pub use diagnostics::{Diagnostic, Extent, Findings, IN_NO_PROJECT, Severity};
pub use edits::{FileEdit, TextEdits};
pub use fixes::Fix;
pub(crate) use handshake::Responder;
pub(crate) use load::Load;
pub(crate) use location::file_uri;
pub use location::{Location, Target};
pub(crate) use questions::malformed;
pub use questions::{Relation, Relative};
pub use targets::{LoadedTarget, Shortfall, TargetState};
pub use trial::Trial;
pub use whole_solution::{
    Alternatives, Binding, Bindings, CheckedChange, Documentation, FileChange, FileName, Finding, LibrarySymbol,
    Surveyed, Unresolved,
};

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use symbridge_cache::files::Revision;
use symbridge_cache::text::{RelPath, Source, Span};
use tokio::sync::watch;
use tokio::time::Instant;

use crate::built_in::Loader;
use crate::rpc::Connection;
use crate::{Launch, ServerError};
use documents::Documents;
use location::Positions;

/// The codes with which a server says that it was busy with something newer: ContentModified,
/// ServerCancelled and RequestCancelled.
const TRANSIENT_CODES: [i32; 3] = [-32801, -32802, -32800];
const MAX_ATTEMPTS: u32 = 6;
const FIRST_RETRY_DELAY: Duration = Duration::from_millis(50);

pub struct Session {
    pub(crate) launch: Arc<Launch>,
    pub(crate) connection: Connection,
    pub(crate) load: watch::Sender<Load>,
    /// Present for the built-in C# server.
    pub(crate) loader: Option<Loader>,
    /// As raw JSON, since lsp-types drops the capabilities that it does not know.
    capabilities: OnceLock<Value>,
    documents: Mutex<Documents>,
    pushes: Pushes,
    activity: Mutex<Activity>,
}

#[derive(Clone, Copy)]
pub(crate) struct Activity {
    pub(crate) last_used: Instant,
    pub(crate) has_answered: bool,
}

impl Session {
    pub(crate) fn new(
        launch: Arc<Launch>,
        connection: Connection,
        load: watch::Sender<Load>,
        pushes: Pushes,
        revision: Revision,
        loader: Option<Loader>,
    ) -> Self {
        let activity = Mutex::new(Activity { last_used: Instant::now(), has_answered: false });
        let documents = Mutex::new(Documents::new(revision));
        Self { launch, connection, load, loader, capabilities: OnceLock::new(), documents, pushes, activity }
    }

    pub fn name(&self) -> &str {
        &self.launch.installed.spec.name
    }

    pub fn diagnostics(&self) -> &crate::catalog::Diagnostics {
        &self.launch.installed.spec.diagnostics
    }

    /// Whether `path` is a source file in this server's language, or of another kind that it compiles.
    pub fn reads(&self, path: &RelPath) -> bool {
        self.launch.is_source(path) || path.has_extension(&self.launch.installed.spec.also_reads)
    }

    /// The state of the files that the server has been told of.
    pub fn revision(&self) -> Revision {
        self.documents.lock().synced
    }

    /// How many times it has begun to load. Its answers may change with each, though no source has.
    pub fn loads_begun(&self) -> u64 {
        self.load.borrow().loads_begun
    }

    /// What went wrong while loading.
    pub fn warnings(&self) -> Vec<String> {
        self.load.borrow().warnings.clone()
    }

    /// Where `locations` lie in `source`, the text of the file that they name. `None` for one that
    /// does not fit it.
    pub fn spans<'a>(&self, source: &Source, locations: impl IntoIterator<Item = &'a Location>) -> Vec<Option<Span>> {
        let positions = self.positions(source);
        locations.into_iter().map(|location| positions.span(location.range)).collect()
    }

    pub(crate) fn activity(&self) -> Activity {
        *self.activity.lock()
    }

    pub(crate) fn touch(&self) {
        self.activity.lock().last_used = Instant::now();
    }

    fn note_answer(&self) {
        *self.activity.lock() = Activity { last_used: Instant::now(), has_answered: true };
    }

    /// An answer that came while the server was loading again is asked for anew.
    pub(crate) async fn request(&self, method: &str, params: Value) -> Result<Value, ServerError> {
        let mut delay = FIRST_RETRY_DELAY;
        for attempts_left in (0..MAX_ATTEMPTS).rev() {
            let loads_before = self.loaded().await?;
            self.touch();
            match self.connection.request(method, params.clone(), self.launch.limits.request).await {
                Ok(_) if self.load.borrow().loads_begun != loads_before => {}
                Ok(answer) => {
                    self.note_answer();
                    return Ok(answer);
                }
                Err(ServerError::Rejected { code, .. }) if attempts_left > 0 && TRANSIENT_CODES.contains(&code) => {
                    tokio::time::sleep(delay).await;
                    delay *= 2;
                }
                Err(error) => return Err(error),
            }
        }
        Err(ServerError::Loading("it keeps starting to load again".into()))
    }

    /// Waits until the server says that it has loaded, and returns how many loads it has begun.
    pub(crate) async fn loaded(&self) -> Result<u64, ServerError> {
        let mut load = self.load.subscribe();
        tokio::select! {
            biased;
            _ = self.connection.closed() => Err(ServerError::Stopped),
            load = load.wait_for(Load::is_done) => load.map(|it| it.loads_begun).map_err(|_| ServerError::Stopped),
        }
    }

    /// As [`Self::loaded`], and also for the projects that were put off.
    pub(crate) async fn all_projects_loaded(&self) -> Result<(), ServerError> {
        let mut load = self.load.subscribe();
        tokio::select! {
            biased;
            _ = self.connection.closed() => Err(ServerError::Stopped),
            done = load.wait_for(|it| it.is_done() && !it.has_more_projects) => done.map(drop).map_err(|_| ServerError::Stopped),
        }
    }

    /// Waits until a question about the symbols of `file`, or without one any question, can be answered.
    pub(crate) async fn loaded_for(&self, file: Option<&RelPath>) -> Result<(), ServerError> {
        let is_focus = file.is_some() && self.loader.as_ref().is_some_and(|loader| loader.focus.as_ref() == file);
        if is_focus { self.loaded().await.map(drop) } else { self.all_projects_loaded().await }
    }

    fn positions<'a>(&self, source: &'a Source) -> Positions<'a> {
        Positions::new(source, self.launch.language.has_unicode_line_breaks)
    }

    fn uri(&self, path: &RelPath) -> String {
        file_uri(&path.under(self.launch.index.root()))
    }
}
