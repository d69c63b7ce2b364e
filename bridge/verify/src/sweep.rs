//! Diagnostics of many files, for as long as there is time.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;
use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use symbridge_servers::{Diagnostic, ExclusiveLease, Extent, Findings, IN_NO_PROJECT, Severity};
use symbridge_workspace::caches::PerSession;
use symbridge_workspace::{Query, RequestError};
use tokio::time::{Instant, timeout_at};

use crate::Problem;

/// What was found in the files on disk.
#[derive(Default)]
pub(crate) struct KnownDiagnostics(Mutex<HashMap<(RelPath, Extent), Findings>>);

impl KnownDiagnostics {
    pub(crate) fn has(&self, path: &RelPath) -> bool {
        self.0.lock().contains_key(&(path.clone(), Extent::Compiler))
    }
}

#[derive(Default)]
pub struct FileDiagnostics {
    /// The files that have any diagnostic.
    pub found: Vec<(Document, Vec<Diagnostic>)>,
    pub checked: usize,
    /// The files that the server does not check, by the reason.
    pub unchecked: BTreeMap<&'static str, Vec<RelPath>>,
    /// How many there was no time for.
    pub out_of_time: usize,
}

impl FileDiagnostics {
    pub(crate) fn errors(&self) -> Vec<Problem> {
        let in_file = |(document, all): &(Document, Vec<Diagnostic>)| {
            all.iter()
                .filter(|it| it.severity == Severity::Error)
                .map(|it| Problem::of(document, it))
                .collect::<Vec<_>>()
        };
        self.found.iter().flat_map(in_file).collect()
    }

    pub(crate) fn unchecked_gaps(&self) -> Vec<Gap> {
        self.unchecked.iter().map(|(why, paths)| unchecked_gap(why, paths)).collect()
    }

    pub(crate) fn add(&mut self, document: Document, findings: Findings) {
        match findings {
            Ok(all) => {
                self.checked += 1;
                self.found.extend((!all.is_empty()).then_some((document, all)));
            }
            Err(why) => self.unchecked.entry(why).or_default().push(document.path),
        }
    }
}

/// Returns the gap for files that were not checked. `reason` is a key of `FileDiagnostics::unchecked`.
pub(crate) fn unchecked_gap(reason: &'static str, paths: &[RelPath]) -> Gap {
    let paths = paths.to_vec();
    if reason == IN_NO_PROJECT { Gap::InNoProject { paths } } else { Gap::FilesNotChecked { reason, paths } }
}

/// With nothing put in the trial. Results are kept until a file changes, so the next call goes on.
pub async fn diagnose_saved_files(
    query: &Query,
    trial: &ExclusiveLease,
    paths: &[RelPath],
    extent: Extent,
    deadline: Instant,
) -> Result<FileDiagnostics, RequestError> {
    sweep(
        query,
        trial,
        paths,
        extent,
        deadline,
        &query.workspace.slot::<PerSession<KnownDiagnostics>>().for_session(trial),
    )
    .await
}

/// For files that are on disk, whatever else is put in the trial.
pub(crate) async fn sweep(
    query: &Query,
    trial: &ExclusiveLease,
    paths: &[RelPath],
    extent: Extent,
    deadline: Instant,
    known: &KnownDiagnostics,
) -> Result<FileDiagnostics, RequestError> {
    let mut swept = FileDiagnostics::default();
    let is_known_clean =
        |path: &&RelPath| matches!(known.0.lock().get(&((*path).clone(), extent)), Some(Ok(all)) if all.is_empty());
    let (clean, rest): (Vec<&RelPath>, Vec<&RelPath>) = paths.iter().partition(is_known_clean);
    swept.checked = clean.len();
    for (number, chunk) in rest.chunks(trial.files_at_once()).enumerate() {
        let chunk: Vec<RelPath> = chunk.iter().copied().cloned().collect();
        let read = move |query: &Query| {
            Ok(chunk.into_iter().map(|it| query.workspace.index.read(&it).map_err(|_| it)).collect::<Vec<_>>())
        };
        let mut documents = Vec::new();
        for document in query.blocking(read).await? {
            match document {
                Ok(document) => documents.push(document),
                Err(path) => swept.unchecked.entry("unreadable").or_default().push(path),
            }
        }
        let key = |document: &Document| (document.path.clone(), extent);
        let new: Vec<Document> =
            documents.iter().filter(|it| !known.0.lock().contains_key(&key(it))).cloned().collect();
        let asking = query
            .reporting(trial.diagnose(&new, extent), || format!("checked {} of {} files", swept.checked, paths.len()));
        let Ok(findings) = timeout_at(deadline, asking).await else {
            swept.out_of_time = rest.len() - number * trial.files_at_once();
            break;
        };
        let mut known = known.0.lock();
        known.extend(new.iter().map(key).zip(findings?));
        for document in documents {
            let findings = known[&key(&document)].clone();
            swept.add(document, findings);
        }
    }
    Ok(swept)
}
