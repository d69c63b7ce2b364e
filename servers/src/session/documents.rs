//! Keeps a server's view of the files equal to the disk's.
//!
//! File events are not acknowledged, but an open buffer is in force for the very next request. So
//! a changed source file is both announced and opened. A new session starts from the disk, and each
//! request opens what it needs, so nothing has to be replayed after a restart.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use symbridge_cache::files::{Change, ChangeKind, Revision};
use symbridge_cache::index::Document;
use symbridge_cache::text::{ContentHash, RelPath, Source};

use super::handshake::workspace_folders;
use super::{Session, file_uri};
use crate::built_in::{self, Loader};
use crate::{ServerError, dialect};

/// Past this many changed sources, as after a branch switch, a restart is quicker and surer.
const MAX_CHANGES: usize = 200;
const MAX_OPEN: usize = 400;

pub(super) struct Documents {
    pub(super) synced: Revision,
    open: HashMap<RelPath, Buffer>,
    /// Serves as both the documents' version and the time of their last use.
    clock: i32,
    has_opened_since_barrier: bool,
    /// The files whose text, as the server has it, may not be the disk's.
    on_trial: HashSet<RelPath>,
}

struct Buffer {
    hash: ContentHash,
    last_used: i32,
}

impl Documents {
    pub(super) fn new(synced: Revision) -> Self {
        Self { synced, open: HashMap::new(), clock: 0, has_opened_since_barrier: false, on_trial: HashSet::new() }
    }
}

/// Closes a document that was opened for one request, unless another request has used it since.
pub(super) struct BrieflyOpen<'a> {
    session: &'a Session,
    path: &'a RelPath,
    opened_at: i32,
}

impl Session {
    /// Tells the server of the changes that the index has seen. Returns `false` if only a restart
    /// can take them in.
    pub(crate) fn catch_up(&self) -> bool {
        let (index, language) = (&self.launch.index, &self.launch.language);
        let mut documents = self.documents.lock();
        let (revision, mut changes) = index.changes_since(documents.synced);
        if changes.iter().any(|change| language.restarts_on(change.path.file_name())) {
            return false;
        }
        changes.retain(|change| self.launch.is_source(&change.path));
        if changes.len() > MAX_CHANGES {
            return false;
        }
        documents.synced = revision;
        if changes.is_empty() {
            return true;
        }
        let mut events: Vec<Value> = changes.iter().map(|change| self.event(change)).collect();
        events.extend(dialect::implied_changes(self, &changes).iter().map(|change| self.event(change)));
        for change in changes.iter().filter(|change| change.kind == ChangeKind::Deleted) {
            self.forget(&mut documents, &change.path);
        }
        self.connection.notify("workspace/didChangeWatchedFiles", json!({ "changes": events }));
        if self.launch.installed.spec.ignores_dependents {
            self.replace_all_sources(&mut documents);
        }
        for change in changes.iter().filter(|change| change.kind != ChangeKind::Deleted) {
            match index.read_source(&change.path) {
                Ok(source) => self.follow_disk(&mut documents, &change.path, &source),
                Err(_) => self.close(&mut documents, &change.path),
            }
        }
        self.raise_barrier(&mut documents);
        true
    }

    /// As [`Self::catch_up`], for the built-in server. It has read a changed file by the next request, however many
    /// there are, and knows best which files matter to it.
    pub(crate) fn catch_up_built_in(&self, loader: &Loader) -> bool {
        let mut documents = self.documents.lock();
        let (revision, changes) = self.launch.index.changes_since(documents.synced);
        let needs_msbuild = |change: &Change| {
            self.launch.language.restarts_on(change.path.file_name())
                || change.kind != ChangeKind::Modified && built_in::shapes_projects(&change.path)
        };
        if changes.iter().any(needs_msbuild) || loader.watched.has_input_changed() {
            return false;
        }
        documents.synced = revision;

        let mut events = Vec::new();
        for change in &changes {
            self.close(&mut documents, &change.path);
            events.push(self.event(change));
        }
        for file in loader.watched.take_changed_sources() {
            events.push(json!({ "uri": file_uri(&file), "type": lsp_types::FileChangeType::CHANGED }));
            // The index has no new revision for it, and what was learnt from the server must not be kept.
            self.load.send_modify(|load| load.loads_begun += 1);
        }
        if !events.is_empty() {
            self.connection.notify("workspace/didChangeWatchedFiles", json!({ "changes": events }));
        }
        true
    }

    /// They come back with their folder, as kotlin-language-server hides a "created" file from the others.
    fn replace_all_sources(&self, documents: &mut Documents) {
        let open: Vec<RelPath> = documents.open.keys().cloned().collect();
        open.iter().for_each(|path| self.close(documents, path));
        let deleted = |path| self.event(&Change { path, kind: ChangeKind::Deleted });
        let events: Vec<Value> = self.launch.sources().into_iter().map(deleted).collect();
        self.connection.notify("workspace/didChangeWatchedFiles", json!({ "changes": events }));
        let event = json!({ "added": workspace_folders(&self.launch), "removed": [] });
        self.connection.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    }

    /// Sets off the load of a server that would otherwise wait for the first question.
    pub(super) fn open_first_source(&self) {
        if !self.launch.installed.spec.loads_on_open {
            return;
        }
        let Some(path) = self.launch.sources().into_iter().min() else { return };
        if let Ok(source) = self.launch.index.read_source(&path) {
            let mut documents = self.documents.lock();
            self.open(&mut documents, &path, &source);
            self.raise_barrier(&mut documents);
        }
    }

    /// Makes sure that the next request about `document` is answered for its text.
    pub(super) fn show(&self, document: &Document) {
        let mut documents = self.documents.lock();
        if self.launch.installed.spec.needs_open || documents.open.contains_key(&document.path) {
            self.open(&mut documents, &document.path, &document.source);
            self.raise_barrier(&mut documents);
        }
    }

    pub(super) fn open_briefly<'a>(&'a self, document: &'a Document) -> Option<BrieflyOpen<'a>> {
        let mut documents = self.documents.lock();
        let was_open = documents.open.contains_key(&document.path);
        self.open(&mut documents, &document.path, &document.source);
        // Closing the last open file makes some servers unload its project.
        let may_close = !was_open && (documents.open.len() > 1 || self.holds_whole_solution());
        let opened_at = documents.open.get(&document.path)?.last_used;
        may_close.then(|| BrieflyOpen { session: self, path: &document.path, opened_at })
    }

    /// Gives the server `source` as the text of `path` until [`Session::end_trial`], anew even if it
    /// has that text. Returns the version. A server that need not open a file for that does so only
    /// if `must_open`.
    pub(super) fn try_text(&self, path: &RelPath, source: &Source, must_open: bool) -> i32 {
        let mut documents = self.documents.lock();
        documents.on_trial.insert(path.clone());
        self.close(&mut documents, path);
        let spec = &self.launch.installed.spec;
        if must_open || !spec.ignores_opened_text {
            self.open(&mut documents, path, source);
        }
        if spec.ignores_opened_text || spec.needs_change {
            self.change(&mut documents, path, source);
        }
        documents.clock
    }

    /// As [`Session::try_text`], but leaves a file that is open with that text as it is.
    pub(super) fn try_unless_open(&self, path: &RelPath, source: &Source) {
        let documents = self.documents.lock();
        let is_open =
            documents.on_trial.contains(path) && documents.open.get(path).is_some_and(|it| it.hash == source.hash());
        drop(documents);
        if !is_open {
            self.try_text(path, source, true);
        }
    }

    pub(super) fn is_on_trial(&self, path: &RelPath) -> bool {
        self.documents.lock().on_trial.contains(path)
    }

    /// Takes the server back to the disk's text, for `only` that file or for all.
    pub(super) fn end_trial(&self, only: Option<&RelPath>) {
        let mut documents = self.documents.lock();
        let paths: Vec<RelPath> = documents.on_trial.extract_if(|path| only.is_none_or(|it| it == path)).collect();
        if only.is_none() && !paths.is_empty() && self.launch.installed.spec.ignores_dependents {
            // Other files may have been compiled against the trial's text.
            self.replace_all_sources(&mut documents);
        }
        for path in paths {
            match self.launch.index.read_source(&path) {
                Ok(source) if only.is_none() => self.follow_disk(&mut documents, &path, &source),
                Ok(_) => self.close(&mut documents, &path),
                Err(_) => self.forget(&mut documents, &path),
            }
        }
        self.raise_barrier(&mut documents);
    }

    /// Some servers read a closed file again only some time later, or never.
    fn follow_disk(&self, documents: &mut Documents, path: &RelPath, source: &Source) {
        let spec = &self.launch.installed.spec;
        if spec.ignores_opened_text || self.holds_whole_solution() {
            self.close(documents, path);
        } else {
            self.open(documents, path, source);
        }
        if spec.ignores_opened_text || spec.needs_change {
            self.change(documents, path, source);
        }
        self.save(path);
    }

    /// For a file that is not on disk.
    fn forget(&self, documents: &mut Documents, path: &RelPath) {
        self.close(documents, path);
        if self.launch.installed.spec.ignores_opened_text {
            self.change(documents, path, &Source::new(String::new()));
        }
    }

    fn change(&self, documents: &mut Documents, path: &RelPath, source: &Source) {
        documents.clock = documents.clock.wrapping_add(1);
        let document = json!({ "uri": self.uri(path), "version": documents.clock });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": source.text() }] });
        self.connection.notify("textDocument/didChange", params);
    }

    fn open(&self, documents: &mut Documents, path: &RelPath, source: &Source) {
        documents.clock = documents.clock.wrapping_add(1);
        let (hash, last_used) = (source.hash(), documents.clock);
        if let Some(buffer) = documents.open.get_mut(path).filter(|buffer| buffer.hash == hash) {
            buffer.last_used = last_used;
            return;
        }
        // Closing and opening works everywhere; a change without a range kills some servers.
        self.close(documents, path);
        if documents.open.len() >= MAX_OPEN {
            let stalest = documents
                .open
                .iter()
                .filter(|(path, _)| !documents.on_trial.contains(*path))
                .min_by_key(|(_, buffer)| buffer.last_used)
                .map(|(path, _)| path.clone());
            stalest.into_iter().for_each(|path| self.close(documents, &path));
        }
        documents.open.insert(path.clone(), Buffer { hash, last_used });
        let language = language_id(path, &self.launch.language.name);
        let item =
            json!({ "uri": self.uri(path), "languageId": language, "version": last_used, "text": source.text() });
        self.connection.notify("textDocument/didOpen", json!({ "textDocument": item }));
        documents.has_opened_since_barrier = true;
    }

    fn save(&self, path: &RelPath) {
        if self.launch.installed.spec.needs_save {
            self.connection.notify("textDocument/didSave", json!({ "textDocument": { "uri": self.uri(path) } }));
        }
    }

    /// Holds requests back until the server has taken in the files that were just opened.
    fn raise_barrier(&self, documents: &mut Documents) {
        let is_needed = std::mem::take(&mut documents.has_opened_since_barrier);
        let Some(barrier) = self.launch.installed.spec.barrier.as_ref().filter(|_| is_needed).cloned() else { return };
        let (connection, load, limit) = (self.connection.clone(), self.load.clone(), self.launch.limits.load);
        load.send_modify(|load| load.barriers_pending += 1);
        tokio::spawn(async move {
            let problem = loop {
                match connection.request(&barrier.method, Value::Null, limit).await {
                    Err(ServerError::Rejected { message, .. }) if message.contains(&barrier.ask_again_on) => {}
                    answer => break answer.err(),
                }
            };
            load.send_modify(|load| {
                load.barriers_pending -= 1;
                problem.iter().for_each(|problem| load.warn(&format!("it {problem}")));
            });
        });
    }

    fn close(&self, documents: &mut Documents, path: &RelPath) {
        if documents.open.remove(path).is_some() {
            self.connection.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(path) } }));
        }
    }

    fn event(&self, change: &Change) -> Value {
        let kind = match change.kind {
            ChangeKind::Created => lsp_types::FileChangeType::CREATED,
            ChangeKind::Modified => lsp_types::FileChangeType::CHANGED,
            ChangeKind::Deleted => lsp_types::FileChangeType::DELETED,
        };
        json!({ "uri": self.uri(&change.path), "type": kind })
    }
}

impl Drop for BrieflyOpen<'_> {
    fn drop(&mut self) {
        let mut documents = self.session.documents.lock();
        if documents.open.get(self.path).is_some_and(|buffer| buffer.last_used == self.opened_at) {
            self.session.close(&mut documents, self.path);
        }
    }
}

fn language_id<'a>(path: &RelPath, language: &'a str) -> &'a str {
    match (language, path.extension()) {
        ("typescript", "tsx") => "typescriptreact",
        ("typescript", "jsx") => "javascriptreact",
        ("typescript", "js" | "mjs" | "cjs") => "javascript",
        ("cpp", "c") => "c",
        ("bash", _) => "shellscript",
        _ => language,
    }
}
