//! Talks to one server process: its handshake, its open documents, and the questions that we ask it.
//!
//! Many callers use a [`Session`] at once. Three things keep their answers true:
//!
//! - Every request waits until the server has loaded, and is sent again if another load began before its answer came
//!   (see `load`).
//! - Notifications about documents are sent under one lock, so they reach the server in the order in which they were
//!   recorded (see `documents`).
//! - Text that is not on disk is shown only through an [`ExclusiveLease`], which excludes all other callers.
//!
//! The methods of `Session` and `ExclusiveLease` are spread over this module's files by topic. To *show* a document is
//! to make sure that the server has its text before a request about it.

mod actions;
mod bulk;
mod channels;
mod diagnostics;
mod documents;
mod edits;
mod exclusive;
mod fixes;
mod handshake;
mod hierarchies;
mod probe;
mod pushes;
mod questions;
mod quirks;
mod responder;
mod symbols;
mod sync;
mod whole_solution;

pub use actions::Action;
pub use bulk::{BoundFile, BoundFiles, BoundPlace, BoundProject, FilePattern, MeaningTable, Priority, ProjectInputs};
pub use diagnostics::{Diagnostic, Extent, Findings, Severity, WhyUnchecked};
pub use edits::{FileEdit, TextEdits};
pub use exclusive::ExclusiveLease;
pub use fixes::Fix;
pub use hierarchies::{Relation, Relative};
pub use questions::Siblings;
pub use whole_solution::{
    Alternatives, Binding, Bindings, CheckedChange, Documentation, FileChange, FileName, Finding, LibrarySymbol,
    Surveyed, Unresolved,
};

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use symbridge_cache::files::Revision;
use symbridge_cache::index::Document;
use symbridge_cache::text::{ContentHash, RelPath, Source, Span};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::watch;
use tokio::time::Instant;

use crate::built_in::Loader;
use crate::catalog::Diagnostics;
use crate::error::ServerError;
use crate::launch::Launch;
use crate::link::Link;
use crate::load::LoadState;
use crate::location::{Location, Positions};
use crate::rpc::Connection;
use documents::Documents;
use pushes::Pushes;
use responder::Responder;

/// The codes with which a server says that it was busy with something newer: ContentModified,
/// ServerCancelled and RequestCancelled.
const TRANSIENT_CODES: [i32; 3] = [-32801, -32802, -32800];
const MAX_ATTEMPTS: u32 = 6;
const FIRST_RETRY_DELAY: Duration = Duration::from_millis(50);

/// Our side of the conversation with one server process.
pub struct Session {
    pub(crate) launch: Arc<Launch>,
    pub(crate) connection: Connection,
    pub(crate) load: watch::Sender<LoadState>,
    /// Present for the built-in C# server.
    pub(crate) loader: Option<Loader>,
    /// What [`Launch::surroundings`] has given for the start of this process, once that is known.
    pub(crate) surroundings: watch::Sender<Option<Option<ContentHash>>>,
    /// The server's capabilities as raw JSON, since lsp-types drops those that it does not know.
    capabilities: OnceLock<Value>,
    documents: Mutex<Documents>,
    pushes: Pushes,
    /// The last edit that the server has asked us to apply.
    proposed_edit: Arc<Mutex<Option<Value>>>,
    activity: Mutex<Activity>,
}

/// What the supervisor needs to know about a session's use.
#[derive(Clone, Copy)]
pub(crate) struct Activity {
    pub(crate) last_used: Instant,
    /// The server has answered at least one question.
    pub(crate) has_answered: bool,
}

impl Session {
    /// Connects to a process that has just started, and that reads the files as they are at `revision`.
    pub(crate) fn connect(
        launch: Arc<Launch>,
        from_server: ChildStdout,
        to_server: ChildStdin,
        load: LoadState,
        revision: Revision,
        loader: Option<Loader>,
    ) -> Self {
        let load = watch::Sender::new(load);
        let pushes = Pushes::default();
        let proposed_edit = Arc::<Mutex<Option<Value>>>::default();
        let responder = Responder {
            launch: launch.clone(),
            load: load.clone(),
            pushes: pushes.clone(),
            proposed_edit: proposed_edit.clone(),
        };
        Self {
            launch,
            connection: Connection::new(from_server, to_server, responder),
            load,
            loader,
            surroundings: watch::Sender::new(None),
            capabilities: OnceLock::new(),
            documents: Mutex::new(Documents::new(revision)),
            pushes,
            proposed_edit,
            activity: Mutex::new(Activity { last_used: Instant::now(), has_answered: false }),
        }
    }

    /// The server's name in the catalogue.
    pub fn name(&self) -> &str {
        &self.launch.spec().name
    }

    /// What the catalogue says about the server's diagnostics.
    pub fn diagnostics(&self) -> &Diagnostics {
        &self.launch.spec().diagnostics
    }

    /// What the server was started with.
    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    /// See [`Launch::reads`].
    pub fn reads(&self, path: &RelPath) -> bool {
        self.launch.reads(path)
    }

    /// Whether the server may know the file at `path`, but only as it last saw it on disk.
    pub fn reads_only_from_disk(&self, path: &RelPath) -> bool {
        self.launch.spec().plugins.iter().any(|it| it.reads_only_from_disk && it.extension == path.extension())
    }

    /// The state of the files that the server has been told of.
    pub fn revision(&self) -> Revision {
        self.documents.lock().synced
    }

    /// How many times the server has begun to load. Its answers may change with each, though no source has.
    pub fn loads_begun(&self) -> u64 {
        self.load.borrow().loads_begun
    }

    /// The [surroundings](Launch::surroundings) in which the process has started. They are summed up while it loads.
    pub async fn surroundings(&self) -> Option<ContentHash> {
        let mut updates = self.surroundings.subscribe();
        let known = updates.wait_for(Option::is_some).await.ok()?;
        known.flatten()
    }

    /// What went wrong while loading.
    pub fn warnings(&self) -> Vec<String> {
        self.load.borrow().warnings.clone()
    }

    /// See [`Launch::spans`].
    pub fn spans<'a>(&self, source: &Source, locations: impl IntoIterator<Item = &'a Location>) -> Vec<Option<Span>> {
        self.launch.spans(source, locations)
    }

    pub(crate) fn link(&self) -> Link<'_> {
        Link { launch: &self.launch, connection: &self.connection, load: &self.load }
    }

    pub(crate) fn activity(&self) -> Activity {
        *self.activity.lock()
    }

    /// Counts the server as used just now, which puts off stopping it for being idle.
    pub(crate) fn touch(&self) {
        self.activity.lock().last_used = Instant::now();
    }

    /// Counts the server as used just now, and as having answered a question.
    fn note_answer(&self) {
        *self.activity.lock() = Activity { last_used: Instant::now(), has_answered: true };
    }

    /// Sends a request once the server has loaded. It is sent again if the server was too busy for it, or began to
    /// load again before it answered.
    async fn request(&self, method: &str, params: Value) -> Result<Value, ServerError> {
        let mut delay = FIRST_RETRY_DELAY;
        for attempt in 1..=MAX_ATTEMPTS {
            let loads_before = self.loaded().await?;
            self.touch();
            match self.connection.request(method, params.clone(), self.launch.limits.request).await {
                Ok(answer) => {
                    // If another load has begun, the answer may be incomplete, and the loop asks again.
                    if self.loads_begun() == loads_before {
                        self.note_answer();
                        return Ok(answer);
                    }
                }
                Err(ServerError::Rejected { code, .. })
                    if attempt < MAX_ATTEMPTS && TRANSIENT_CODES.contains(&code) =>
                {
                    tokio::time::sleep(delay).await;
                    delay *= 2;
                }
                Err(error) => return Err(error),
            }
        }
        Err(ServerError::Loading("it keeps starting to load again".into()))
    }

    /// As [`Self::request`], but the answer is `null` if the server declines.
    async fn request_or_null(&self, method: &str, params: Value) -> Result<Value, ServerError> {
        match self.request(method, params).await {
            Err(error) if error.is_declined() => Ok(Value::Null),
            result => result,
        }
    }

    /// Waits until the server says that it has loaded, and returns how many loads it has begun.
    pub(crate) async fn loaded(&self) -> Result<u64, ServerError> {
        self.wait_for_load(LoadState::is_done).await
    }

    /// As [`Self::loaded`], and also waits for the built-in server's second stage of loading. Its first stage has only
    /// the projects that the first question needs.
    async fn all_projects_loaded(&self) -> Result<u64, ServerError> {
        self.wait_for_load(LoadState::is_done_with_all_projects).await
    }

    /// Waits until a question about the symbols of `file` can be answered, or any question if there is no `file`.
    pub(crate) async fn loaded_for(&self, file: Option<&RelPath>) -> Result<u64, ServerError> {
        if let Some(file) = file
            && let Some(loader) = &self.loader
            && loader.is_focus(file)
        {
            return self.loaded().await;
        }
        self.all_projects_loaded().await
    }

    /// Waits until `is_far_enough` holds, and returns how many loads had begun by then.
    async fn wait_for_load(&self, is_far_enough: fn(&LoadState) -> bool) -> Result<u64, ServerError> {
        let mut updates = self.load.subscribe();
        tokio::select! {
            // A server that has gone may still look loaded.
            biased;
            _ = self.connection.closed() => Err(ServerError::Stopped),
            load = updates.wait_for(is_far_enough) => match load {
                Ok(load) => Ok(load.loads_begun),
                Err(_) => Err(ServerError::Stopped),
            },
        }
    }

    /// Whether the server has announced `capability`, such as `implementationProvider`.
    fn has_capability(&self, capability: &str) -> bool {
        let Some(capabilities) = self.capabilities.get() else { return false };
        capabilities[capability] == true || capabilities[capability].is_object()
    }

    fn positions<'a>(&self, source: &'a Source) -> Positions<'a> {
        Positions::new(source, self.launch.language.has_unicode_line_breaks)
    }

    /// The parameters of a message that only names a document.
    fn document_params(&self, path: &RelPath) -> Value {
        json!({ "textDocument": { "uri": self.launch.uri(path) } })
    }

    /// Shows `document` to the server, and returns the parameters of a request about the place at `offset`.
    fn show_position(&self, document: &Document, offset: u32) -> Value {
        self.show(document);
        let position = self.positions(&document.source).position(offset);
        json!({ "textDocument": { "uri": self.launch.uri(&document.path) }, "position": position })
    }
}
