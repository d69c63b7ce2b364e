//! This module finishes the checks of changes that were written before their verdict was known.
//!
//! Changes that are written while an earlier one is still being checked are checked together. Otherwise a slow compiler
//! would fall ever further behind, and report errors that have long been mended.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_base::settings::ClientEnv;
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use symbridge_workspace::{Query, Workspace};

use crate::compiling::BACKGROUND_TIME;
use crate::edit_check::check_written;
use crate::edited::{EditedFile, Rename};
use crate::verdict::{Status, Verdict};

/// How many verdicts are kept for clients that have not called again.
const MAX_KEPT: usize = 20;
/// How often a check is made when the server is still loading, or its files have changed under it.
const MAX_ATTEMPTS: usize = 10;

/// The verdict on some changes, which has come after the answers that reported their writing.
pub struct LateVerdict {
    /// What the changes are called, such as `change 1a2b3c4d`.
    pub subjects: Vec<String>,
    pub verdict: Verdict,
}

#[derive(Default)]
struct LateChecks(Mutex<Queues>);

#[derive(Default)]
struct Queues {
    /// The changes whose check has not begun.
    waiting: Option<Batch>,
    is_checking: bool,
    finished: VecDeque<Undelivered>,
}

/// Some changes that are to be checked as one.
struct Batch {
    query: Query,
    subjects: Vec<String>,
    /// Each changed file as it was before the first of the changes.
    before: BTreeMap<RelPath, Option<Document>>,
    renamed: Option<Rename>,
    authors: Vec<Weak<ClientEnv>>,
}

struct Undelivered {
    late: Arc<LateVerdict>,
    /// The clients that wrote the changes and have not been told.
    authors: Vec<Weak<ClientEnv>>,
    /// Whether any client has been told. An author may be a single command, whose next call is a new client.
    is_told: bool,
}

/// Goes on with the check of a change that has been written, if `verdict` was only short of time, and says so in it.
pub fn finish_later(
    query: &Query,
    subject: String,
    files: &[EditedFile],
    renamed: Option<&Rename>,
    verdict: &mut Verdict,
) {
    let is_unfinished = verdict.status() == Status::Unknown && verdict.gaps.iter().any(Gap::is_lack_of_time);
    if !is_unfinished || !query.workspace.machine.is_long_lived {
        return;
    }
    verdict.gaps.retain(|gap| !gap.is_lack_of_time());
    verdict.gaps.push(Gap::CheckGoesOn);

    let checks = query.workspace.slot::<LateChecks>();
    let mut queues = checks.0.lock();
    let batch = queues.waiting.get_or_insert_with(|| Batch {
        query: query.clone(),
        subjects: Vec::new(),
        before: BTreeMap::new(),
        renamed: None,
        authors: Vec::new(),
    });
    batch.subjects.push(subject);
    batch.authors.push(Arc::downgrade(&query.client_env));
    batch.renamed = renamed.cloned().or(batch.renamed.take());
    for file in files {
        batch.before.entry(file.path.clone()).or_insert_with(|| file.before.clone());
    }

    if !queues.is_checking {
        queues.is_checking = true;
        tokio::spawn(check_all_waiting(checks.clone()));
    }
}

/// Returns the verdicts that `client` is to be told now: those on its own changes, and those that no client has been
/// told yet. Each client gets a verdict once.
pub fn take_late_verdicts(workspace: &Workspace, client: &Arc<ClientEnv>) -> Vec<Arc<LateVerdict>> {
    let checks = workspace.slot::<LateChecks>();
    let finished = &mut checks.0.lock().finished;
    let mut verdicts = Vec::new();
    for entry in finished.iter_mut() {
        let is_author = entry.authors.extract_if(.., |author| author.as_ptr() == Arc::as_ptr(client)).count() > 0;
        if is_author || !entry.is_told {
            entry.is_told = true;
            verdicts.push(entry.late.clone());
        }
    }
    // Every verdict has now been told to someone, so it is kept only for an author that is still connected and has not
    // seen it.
    finished.retain(|entry| entry.authors.iter().any(|author| author.strong_count() > 0));
    verdicts
}

async fn check_all_waiting(checks: Arc<LateChecks>) {
    while let Some(batch) = checks.next_batch() {
        let subjects = batch.subjects.clone();
        let authors = batch.authors.clone();
        // In a task of its own, a panic becomes an error, and the batches after it are still checked.
        let checked = tokio::spawn(batch.check()).await.unwrap_or_else(|error| Err(error.into()));
        let verdict = checked.unwrap_or_else(|error| Verdict::unknown(Gap::NoServerAnswer { error }));

        let finished = &mut checks.0.lock().finished;
        finished.push_back(Undelivered { late: Arc::new(LateVerdict { subjects, verdict }), authors, is_told: false });
        if finished.len() > MAX_KEPT {
            finished.pop_front();
        }
    }
}

impl LateChecks {
    /// Takes the waiting changes. If there are none, the checking has ended.
    fn next_batch(&self) -> Option<Batch> {
        let mut queues = self.0.lock();
        queues.is_checking = queues.waiting.is_some();
        queues.waiting.take()
    }
}

impl Batch {
    async fn check(self) -> Result<Verdict> {
        let query = self.query.detached(BACKGROUND_TIME);
        let mut files = self.files_now(&query).await?;
        let mut attempts = 0;
        loop {
            let verdict = check_written(&query, &files, self.renamed.as_ref()).await?;
            attempts += 1;

            // A server is shown the files' texts. If another write has replaced one meanwhile, it has seen a mixture of
            // old and new files. That can give false errors, so a broken verdict is then checked again.
            let files_afterwards = self.files_now(&query).await?;
            let hash = |file: &EditedFile| file.after.as_ref().map(|document| document.source.hash());
            let has_changed = !files.iter().map(hash).eq(files_afterwards.iter().map(hash));
            let is_settled = match verdict.status() {
                Status::Clean => true,
                Status::Broken => !has_changed,
                Status::Unknown => !verdict.gaps.iter().any(Gap::is_lack_of_time),
            };
            if is_settled || attempts == MAX_ATTEMPTS {
                return Ok(verdict);
            }
            files = files_afterwards;
        }
    }

    /// Pairs each file's text from before the changes with the one on disk.
    async fn files_now(&self, query: &Query) -> Result<Vec<EditedFile>> {
        let before = self.before.clone();
        let read = move |query: &Query| {
            query.workspace.refresh();
            let mut files = Vec::new();
            for (path, before) in before {
                let after = query.workspace.index.read(&path).ok();
                files.push(EditedFile { path, before, after, bytes: None });
            }
            Ok(files)
        };
        query.blocking(read).await
    }
}
