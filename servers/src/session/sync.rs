//! Keeps a server's view of the files equal to the disk's.
//!
//! File events are not acknowledged, but an open buffer is in force for the very next request. So
//! a changed source file is both announced and opened. A new session starts from the disk, and each
//! request opens what it needs, so nothing has to be replayed after a restart.

use serde_json::json;
use symbridge_cache::files::{Change, ChangeKind};
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Source};

use super::Session;
use super::documents::LockedDocuments;
use super::responder::workspace_folders;
use crate::built_in::{self, Loader};
use crate::dialect;
use crate::link::file_event;

/// Past this many changed sources, as after a branch switch, a restart is quicker and surer.
const MAX_CHANGES: usize = 200;

impl Session {
    /// Whether a change to the file at `path` can change the server's answers.
    pub fn depends_on(&self, path: &RelPath) -> bool {
        self.reads(path) || self.launch.restarts_on(path)
    }

    /// Tells the server of the changes that the index has seen. Returns `false` if only a restart
    /// can take them in.
    pub(crate) fn catch_up(&self) -> bool {
        let mut documents = self.lock_documents();
        let (revision, mut changes) = self.launch.index.changes_since(documents.record.synced);
        if changes.iter().any(|change| self.launch.restarts_on(&change.path)) {
            return false;
        }
        changes.retain(|change| self.launch.is_source(&change.path));
        if changes.len() > MAX_CHANGES {
            return false;
        }

        documents.record.synced = revision;
        if !changes.is_empty() {
            self.send_changes(&mut documents, &changes);
        }
        true
    }

    /// As [`Self::catch_up`], for the built-in server.
    ///
    /// That server reads changed files before it answers the next request, so file events are enough and there is no
    /// limit on their number. It gets the events for all files, and picks those that matter to it.
    pub(crate) fn catch_up_built_in(&self, loader: &Loader) -> bool {
        let mut documents = self.lock_documents();
        let (revision, changes) = self.launch.index.changes_since(documents.record.synced);
        if changes.iter().any(|change| self.needs_msbuild(change)) || loader.watched.has_input_changed() {
            return false;
        }
        documents.record.synced = revision;

        // The server would keep the text of an open file in place of the disk's.
        for change in &changes {
            documents.close(&change.path);
        }
        let mut events = self.link().file_events(&changes);
        for file in loader.watched.take_changed_sources() {
            events.push(file_event(&file, ChangeKind::Modified));
            // Callers cache answers by the index's revision and by `loads_begun`. The index does not see this file, so
            // only a new count makes them drop those answers.
            self.load.send_modify(|load| load.loads_begun += 1);
        }
        if !events.is_empty() {
            self.link().send_file_events(events);
        }
        true
    }

    /// Makes sure that the next request about `document` is answered for its text.
    pub(super) fn show(&self, document: &Document) {
        let mut documents = self.lock_documents();
        // Most servers read a closed file from disk. A file that is open already may have been sent with an older text.
        if self.launch.spec().needs_open || documents.record.is_open(&document.path) {
            documents.open(&document.path, &document.source);
            documents.raise_barrier();
        }
    }

    /// Opens `document` for one request. Returns a guard that closes it again, unless it should stay open.
    pub(super) fn open_briefly<'a>(&'a self, document: &'a Document) -> Option<BrieflyOpen<'a>> {
        let mut documents = self.lock_documents();
        let was_open = documents.record.is_open(&document.path);
        documents.open(&document.path, &document.source);
        if was_open {
            return None;
        }
        // Closing the last open file makes some servers unload its project, so it stays open. The built-in server keeps
        // its projects whatever is open.
        if documents.record.open_count() == 1 && !self.holds_whole_solution() {
            return None;
        }
        let opened_at = documents.record.last_use_of(&document.path)?;
        Some(BrieflyOpen { session: self, path: &document.path, opened_at })
    }

    /// Sets off the load of a server that would otherwise wait for the first question.
    pub(super) fn open_first_source(&self) {
        let Some(path) = self.launch.first_source() else { return };
        let Ok(source) = self.launch.index.read_source(&path) else { return };
        let mut documents = self.lock_documents();
        documents.open(&path, &source);
        documents.raise_barrier();
    }

    pub(super) fn lock_documents(&self) -> LockedDocuments<'_> {
        LockedDocuments { record: self.documents.lock(), link: self.link() }
    }

    /// Gives the server `source`, which is the text of `path` on disk. Closing the file would not do, since some
    /// servers read a closed file again only some time later, or never.
    pub(super) fn send_disk_text(&self, documents: &mut LockedDocuments<'_>, path: &RelPath, source: &Source) {
        // Two kinds of server need no open file. One takes the text from the change that is sent below. The built-in
        // one keeps the disk's text beside that of an open file, and goes back to it as soon as the file is closed.
        if self.launch.spec().ignores_opened_text || self.holds_whole_solution() {
            documents.close(path);
        } else {
            documents.open(path, source);
        }
        documents.change_if_needed(path, source);
        documents.save_if_needed(path);
    }

    /// Takes all sources from the server and gives them back, so that it forgets what it has compiled.
    pub(super) fn replace_all_sources(&self, documents: &mut LockedDocuments<'_>) {
        documents.close_all();
        let root = self.launch.root();
        let sources = self.launch.sources();
        let events = sources.iter().map(|path| file_event(&path.under(root), ChangeKind::Deleted)).collect();
        self.link().send_file_events(events);

        // The sources are given back by adding their folder, not by "created" events, since kotlin-language-server
        // hides a file that was created that way from the other files.
        let event = json!({ "added": workspace_folders(&self.launch), "removed": [] });
        self.connection.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    }

    /// Announces `changes` to sources, and sends the text of those that still exist.
    fn send_changes(&self, documents: &mut LockedDocuments<'_>, changes: &[Change]) {
        let link = self.link();
        let mut events = link.file_events(changes);
        events.extend(link.file_events(&dialect::implied_changes(link, changes)));

        for change in changes {
            if change.kind == ChangeKind::Deleted {
                documents.forget(&change.path);
            }
        }
        link.send_file_events(events);
        if self.launch.spec().ignores_dependents {
            self.replace_all_sources(documents);
        }

        for change in changes {
            if change.kind == ChangeKind::Deleted {
                continue;
            }
            match self.launch.index.read_source(&change.path) {
                Ok(source) => self.send_disk_text(documents, &change.path, &source),
                Err(_) => documents.close(&change.path),
            }
        }
        documents.raise_barrier();
    }

    /// Whether `change` can alter what MSBuild says about a project.
    fn needs_msbuild(&self, change: &Change) -> bool {
        let is_added_or_removed = change.kind != ChangeKind::Modified;
        self.launch.restarts_on(&change.path) || (is_added_or_removed && built_in::shapes_projects(&change.path))
    }
}

/// Closes a document that was opened for one request, unless another request has used it since.
pub(super) struct BrieflyOpen<'a> {
    session: &'a Session,
    path: &'a RelPath,
    /// The document's last use when this guard was made. Any later use changes it.
    opened_at: i32,
}

impl Drop for BrieflyOpen<'_> {
    fn drop(&mut self) {
        let mut documents = self.session.lock_documents();
        if documents.record.last_use_of(self.path) == Some(self.opened_at) {
            documents.close(self.path);
        }
    }
}
