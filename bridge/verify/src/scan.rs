//! This module gets the diagnostics of many files, one batch after another, for as long as there is time.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use symbridge_servers::{Diagnostic, ExclusiveLease, Extent, Findings, ServerError, Session, Severity, WhyUnchecked};
use symbridge_workspace::caches::PerSession;
use symbridge_workspace::{Query, RequestError};
use tokio::time::{Instant, timeout_at};

use crate::problem::Problem;

/// What a server has found in some files.
#[derive(Default)]
pub struct FileDiagnostics {
    /// The files that have any diagnostic.
    pub found: Vec<(Document, Vec<Diagnostic>)>,
    /// The files that were checked.
    pub checked: Vec<RelPath>,
    /// The files that the server does not check, by the reason.
    pub(crate) unchecked: BTreeMap<WhyUnchecked, Vec<RelPath>>,
    /// How many files the scan did not get to.
    pub out_of_time: usize,
}

/// Gets the diagnostics of files on disk, through a lease in which no unsaved text has been put.
///
/// The results are kept until a file changes, so the next call goes on where this one ran out of time.
pub async fn diagnose_saved_files(
    query: &Query,
    lease: &ExclusiveLease,
    paths: &[RelPath],
    extent: Extent,
    deadline: Instant,
) -> Result<FileDiagnostics, RequestError> {
    Scan::of_disk(query, Access::Exclusive(lease), extent, deadline).run(paths).await
}

/// The ways in which a call can hold a server.
#[derive(Clone, Copy)]
pub(crate) enum Access<'a> {
    /// Other calls may ask the server too.
    Shared(&'a Arc<Session>),
    /// This call has the server to itself.
    Exclusive(&'a ExclusiveLease),
}

/// Reads files from the disk and asks a server about them. The server may see unsaved text for other files meanwhile.
pub(crate) struct Scan<'a> {
    pub(crate) query: &'a Query,
    pub(crate) server: Access<'a>,
    /// Whether the analyzers' diagnostics are wanted, or only the compiler's.
    pub(crate) extent: Extent,
    pub(crate) deadline: Instant,
    /// The server is not asked about the files in here, and its answers about the others are added.
    pub(crate) known: Arc<KnownDiagnostics>,
}

/// A server's answers about files, all for one state of the project.
#[derive(Default)]
pub(crate) struct KnownDiagnostics(Mutex<HashMap<(RelPath, Extent), Findings>>);

impl<'a> Scan<'a> {
    /// Makes a scan for a server that sees all files as they are on disk.
    pub(crate) fn of_disk(query: &'a Query, server: Access<'a>, extent: Extent, deadline: Instant) -> Self {
        Self { query, server, extent, deadline, known: KnownDiagnostics::of_disk(query, server.session()) }
    }

    /// Scans `paths` until the deadline.
    pub(crate) async fn run(&self, paths: &[RelPath]) -> Result<FileDiagnostics, RequestError> {
        self.run_until(paths, || false).await
    }

    /// Scans `paths` until the deadline, or until `should_stop` says so. That is asked only after a batch that was new
    /// to the server, so that a scan which is stopped and run again always gets further.
    pub(crate) async fn run_until(
        &self,
        paths: &[RelPath],
        should_stop: impl Fn() -> bool,
    ) -> Result<FileDiagnostics, RequestError> {
        // A file that is known to have no diagnostic need not even be read.
        let (clean, rest): (Vec<&RelPath>, Vec<&RelPath>) =
            paths.iter().partition(|path| self.known.is_clean(path, self.extent));
        let mut result =
            FileDiagnostics { checked: clean.into_iter().cloned().collect(), ..FileDiagnostics::default() };
        // Each file counts as not reached until its batch is done.
        result.out_of_time = rest.len();

        for batch in rest.chunks(self.server.session().files_at_once()) {
            let documents = self.read(batch, &mut result).await?;
            let mut new_documents = documents.clone();
            new_documents.retain(|document| !self.known.has(&document.path, self.extent));

            let progress = || format!("checked {} of {} files", result.checked.len(), paths.len());
            let asking = self.query.reporting(self.server.diagnose(&new_documents, self.extent), progress);
            let Ok(answer) = timeout_at(self.deadline, asking).await else { break };
            for (document, findings) in new_documents.iter().zip(answer?) {
                self.known.insert(&document.path, self.extent, findings);
            }

            for document in documents {
                if let Some(findings) = self.known.get(&document.path, self.extent) {
                    result.add(document, findings);
                }
            }
            result.out_of_time -= batch.len();
            if !new_documents.is_empty() && should_stop() {
                break;
            }
        }
        Ok(result)
    }

    /// Reads the files at `paths`, and notes in `result` those that cannot be read.
    async fn read(&self, paths: &[&RelPath], result: &mut FileDiagnostics) -> Result<Vec<Document>, RequestError> {
        let owned_paths: Vec<RelPath> = paths.iter().copied().cloned().collect();
        let read_all = move |query: &Query| -> symbridge_base::error::Result<Vec<Option<Document>>> {
            Ok(owned_paths.iter().map(|path| query.workspace.index.read(path).ok()).collect())
        };

        let mut documents = Vec::new();
        for (&path, document) in paths.iter().zip(self.query.blocking(read_all).await?) {
            match document {
                Some(document) => documents.push(document),
                None => result.unchecked.entry(WhyUnchecked::Unreadable).or_default().push(path.clone()),
            }
        }
        Ok(documents)
    }
}

impl<'a> Access<'a> {
    pub(crate) fn session(self) -> &'a Arc<Session> {
        match self {
            Self::Shared(session) => session,
            Self::Exclusive(lease) => lease,
        }
    }

    async fn diagnose(self, documents: &[Document], extent: Extent) -> Result<Vec<Findings>, ServerError> {
        match self {
            Self::Shared(session) => session.diagnose_saved(documents, extent).await,
            Self::Exclusive(lease) => lease.diagnose(documents, extent).await,
        }
    }
}

impl KnownDiagnostics {
    /// Returns what `session` has said about the files on disk. It is empty again after any file has changed.
    pub(crate) fn of_disk(query: &Query, session: &Arc<Session>) -> Arc<Self> {
        query.workspace.slot::<PerSession<Self>>().for_session(session)
    }

    pub(crate) fn has(&self, path: &RelPath, extent: Extent) -> bool {
        self.0.lock().contains_key(&(path.clone(), extent))
    }

    fn is_clean(&self, path: &RelPath, extent: Extent) -> bool {
        matches!(self.0.lock().get(&(path.clone(), extent)), Some(Ok(diagnostics)) if diagnostics.is_empty())
    }

    fn get(&self, path: &RelPath, extent: Extent) -> Option<Findings> {
        self.0.lock().get(&(path.clone(), extent)).cloned()
    }

    fn insert(&self, path: &RelPath, extent: Extent, findings: Findings) {
        self.0.lock().insert((path.clone(), extent), findings);
    }
}

impl FileDiagnostics {
    /// Adds the server's answer about one file.
    pub(crate) fn add(&mut self, document: Document, findings: Findings) {
        match findings {
            Ok(diagnostics) => {
                self.checked.push(document.path.clone());
                if !diagnostics.is_empty() {
                    self.found.push((document, diagnostics));
                }
            }
            Err(reason) => self.unchecked.entry(reason).or_default().push(document.path),
        }
    }

    /// Returns the diagnostics that are errors.
    pub(crate) fn errors(&self) -> Vec<Problem> {
        let mut errors = Vec::new();
        for (document, diagnostics) in &self.found {
            for diagnostic in diagnostics {
                if diagnostic.severity == Severity::Error {
                    errors.push(Problem::of(document, diagnostic));
                }
            }
        }
        errors
    }

    /// Returns one gap for each reason why files were not checked.
    pub(crate) fn unchecked_gaps(&self) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for (&reason, paths) in &self.unchecked {
            let paths = paths.clone();
            if reason == WhyUnchecked::InNoProject {
                gaps.push(Gap::InNoProject { paths });
            } else {
                gaps.push(Gap::FilesNotChecked { reason, paths });
            }
        }
        gaps
    }
}
