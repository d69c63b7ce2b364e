//! Reads the stored bindings for one call, and has a server add the few that are missing.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use symbridge_base::error::{Code, Result};
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::store::Store;
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_servers::{Launch, Priority, Server, Session};
use symbridge_workspace::projects::uses_msbuild;
use symbridge_workspace::{Query, RequestError};

use crate::fill::{Job, run, snapshot_by_server};
use crate::model::{FilePart, Place, ProjectPart};
use crate::snapshot::{FileId, Snapshot};
use crate::texts::{Located, Texts};

/// If more files than this are missing, the server's own search is quicker than binding all of each.
const MAX_FILES_TO_ADD: usize = 24;
/// The same for projects.
const MAX_PROJECTS_TO_ADD: usize = 2;

/// One call's view of the bindings that hold for the files as they are.
pub struct StoredBindings {
    pub(crate) texts: Arc<Texts>,
    /// The server that may be asked for missing parts. The caller holds a lease on it.
    session: Option<Arc<Session>>,
    parts: Mutex<FxHashMap<FileId, Arc<FilePart>>>,
}

/// What is stored for the word at one place.
#[derive(PartialEq, Eq, Hash)]
pub enum Meaning {
    /// It stands for the symbols that are declared at these places.
    Symbols(Vec<Place>),
    /// It is markup.
    NotCode,
    /// The compiler could not tell.
    Unknown,
    /// No project compiles its file.
    NotCompiled,
}

impl StoredBindings {
    /// It is `None` unless the bindings of `language` can be stored, and it is known what its projects are made of.
    pub async fn open(query: &Query, language: &str) -> Result<Option<Arc<Self>>> {
        let Some(server) = Self::server(query, language) else { return Ok(None) };
        Ok(Snapshot::current(query, &server).await?.map(|snapshot| Self::new(snapshot, None)))
    }

    /// The server of `language`, if what it says can be stored. It may not have been started.
    pub fn server(query: &Query, language: &str) -> Option<Arc<Server>> {
        let workspace = &query.workspace;
        if !query.client_env.options.stores_bindings || !uses_msbuild(language) {
            return None;
        }
        workspace.server_for_status(language, &query.client_env).ok().filter(|server| server.launch().is_built_in())
    }

    /// The same bindings, to which `session` adds a few if need be. The caller must hold a lease on it.
    pub async fn with_server(&self, query: &Query, session: &Arc<Session>) -> Result<Arc<Self>, RequestError> {
        if !session.holds_whole_solution() {
            return Err(RequestError::NotStored);
        }
        let asking = async { Ok(snapshot_by_server(query, &self.snapshot().server, session).await) };
        let snapshot = or_not_stored(query.in_time(asking).await?)?;
        Ok(Self::new(snapshot, Some(session.clone())))
    }

    fn new(snapshot: Arc<Snapshot>, session: Option<Arc<Session>>) -> Arc<Self> {
        Arc::new(Self { texts: Arc::new(Texts::new(snapshot)), session, parts: Mutex::default() })
    }

    /// What the server that has made them is started with.
    pub fn launch(&self) -> &Launch {
        self.snapshot().server.launch()
    }

    /// Whether every project had all that it needs. If not, a name that was unknown then may be known to a new server.
    pub fn is_whole(&self) -> bool {
        self.snapshot().is_whole()
    }

    /// Whether any project compiles the file at `path`.
    pub fn compiles(&self, path: &RelPath) -> bool {
        !self.snapshot().ids_of(path).is_empty()
    }

    /// A hash of all files and settings, and of how many files have their bindings stored. Blocks.
    pub fn state(&self, query: &Query) -> ContentHash {
        let mut of_projects = Vec::new();
        for project in &self.snapshot().projects {
            let stored = project.labels(query.workspace.index.store()).iter().flatten().count();
            of_projects.push((project.context, project.content, stored));
        }
        ContentHash::of_value(&of_projects)
    }

    /// Makes sure that the bindings of `files` are stored.
    pub async fn require(self: &Arc<Self>, query: &Query, files: Vec<RelPath>) -> Result<(), RequestError> {
        let ids = files.iter().flat_map(|path| self.snapshot().ids_of(path)).copied().collect();
        self.require_files(query, ids).await
    }

    /// What the word at `offset` in `file` means. It is `None` if the bindings of that text are not stored. Blocks.
    pub fn meaning(&self, query: &Query, file: &IndexedFile, offset: u32) -> Option<Meaning> {
        let snapshot = self.snapshot();
        let Some(content) = snapshot.content_of(&file.path) else { return Some(Meaning::NotCompiled) };
        if content != file.hash {
            return None;
        }
        let mut is_bound = false;
        let mut places = Vec::new();
        for &id in snapshot.ids_of(&file.path) {
            let part = self.file_part(query.workspace.index.store(), id)?;
            let Some(meaning) = part.meaning_at(offset) else { continue };
            is_bound = true;
            for place in meaning {
                if !places.contains(place) {
                    places.push(place.clone());
                }
            }
        }
        Some(match (is_bound, places.is_empty()) {
            (false, _) => Meaning::Unknown,
            (true, true) => Meaning::NotCode,
            (true, false) => Meaning::Symbols(places),
        })
    }

    /// Where `place` is in the files as they are. Blocks.
    pub fn locate(&self, query: &Query, place: &Place) -> Result<Located> {
        self.texts.locate(&query.workspace, place)
    }

    /// The text of a source, which is read only once. Blocks.
    pub fn document(&self, query: &Query, path: &RelPath) -> Result<Document> {
        Ok(self.texts.get(&query.workspace, path)?.document.clone())
    }

    pub(crate) fn snapshot(&self) -> &Snapshot {
        &self.texts.snapshot
    }

    /// Blocks.
    pub(crate) fn file_part(&self, store: &Store, id: FileId) -> Option<Arc<FilePart>> {
        if let Some(known) = self.parts.lock().get(&id) {
            return Some(known.clone());
        }
        let part: Arc<FilePart> = Arc::new(store.part(self.snapshot().place(id))?);
        self.parts.lock().insert(id, part.clone());
        Some(part)
    }

    pub(crate) async fn require_files(self: &Arc<Self>, query: &Query, ids: Vec<FileId>) -> Result<(), RequestError> {
        let mut missing = self.missing_files(query, ids).await?;
        if missing.is_empty() {
            return Ok(());
        }
        if missing.len() > MAX_FILES_TO_ADD {
            return Err(RequestError::NotStored);
        }
        missing.sort_unstable();
        missing.dedup();
        for files in missing.chunk_by(|a, b| a.project == b.project) {
            self.add(query, files[0].project, Job::Files(files.to_vec())).await?;
        }
        if self.missing_files(query, missing).await?.is_empty() { Ok(()) } else { Err(RequestError::NotStored) }
    }

    /// The own parts of the projects at `positions`.
    pub(crate) async fn project_parts(
        self: &Arc<Self>,
        query: &Query,
        positions: &[usize],
    ) -> Result<Vec<Arc<ProjectPart>>, RequestError> {
        let read = async || {
            let this = self.clone();
            let positions = positions.to_vec();
            let read_all = move |query: &Query| {
                let own_part =
                    |position: usize| this.snapshot().projects[position].own_part(query.workspace.index.store());
                Ok(positions.into_iter().map(own_part).collect::<Vec<_>>())
            };
            query.blocking(read_all).await
        };

        let mut parts = read().await?;
        let missing: Vec<usize> =
            positions.iter().zip(&parts).filter(|(_, part)| part.is_none()).map(|(&at, _)| at).collect();
        if (1..=MAX_PROJECTS_TO_ADD).contains(&missing.len()) {
            for position in missing {
                self.add(query, position, Job::Project(position)).await?;
            }
            parts = read().await?;
        }
        parts.into_iter().collect::<Option<_>>().ok_or(RequestError::NotStored)
    }

    /// Those of `ids` whose parts are not stored. It stops once they are too many to add.
    async fn missing_files(self: &Arc<Self>, query: &Query, ids: Vec<FileId>) -> Result<Vec<FileId>> {
        let this = self.clone();
        let find = move |query: &Query| {
            let missing = ids.into_iter().filter(|&id| this.file_part(query.workspace.index.store(), id).is_none());
            Ok(missing.take(MAX_FILES_TO_ADD + 1).collect())
        };
        query.blocking(find).await
    }

    /// Has the server do `job`, which is about the project at `position`.
    async fn add(&self, query: &Query, position: usize, job: Job) -> Result<(), RequestError> {
        let Some(session) = &self.session else { return Err(RequestError::NotStored) };
        if !self.snapshot().projects[position].record.inputs.can_be_bound {
            return Err(RequestError::NotStored);
        }
        let running = async { Ok(run(query, session, &self.texts, &job, Priority::Foreground).await) };
        or_not_stored(query.in_time(running).await?)
    }
}

/// Turns a failure to store something into `NotStored`, since the server can still search by itself.
fn or_not_stored<T>(outcome: Result<T, RequestError>) -> Result<T, RequestError> {
    match outcome {
        Err(RequestError::Server(error)) if error.is_declined() => Err(RequestError::NotStored),
        Err(RequestError::Call(error)) if matches!(error.code, Code::Conflict | Code::Unavailable) => {
            Err(RequestError::NotStored)
        }
        outcome => outcome,
    }
}
