//! This module defines a change, which is the bytes of some files before and after it.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbridge_base::durable::access::Access;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{ReadError, RelPath, Saved, Source};
use symbridge_verify::{EditedFile, Level, Rename};
use symbridge_workspace::Workspace;

use crate::remarks::{Note, Objection};

/// The bytes of a file, or `None` where there is no file.
pub(crate) type Content = Option<Arc<[u8]>>;

/// A change to some files, with all that is needed to check and report it again as it first was.
#[derive(Clone, Debug, Default)]
pub struct Change {
    /// The name by which `apply_change` finds the change in the history. It is empty until the change is saved there.
    pub id: String,
    pub title: String,
    pub files: Vec<FileChange>,
    /// How thoroughly the change is checked, each time that it is previewed, written or undone.
    pub check_level: Level,
    pub objections: Vec<Objection>,
    pub notes: Vec<Note>,
    /// The old and the new name, if the change renames a symbol.
    pub(crate) renamed: Option<Rename>,
    /// The folders that the change makes or may leave empty, outermost first. Writing or undoing it removes the empty ones.
    pub(crate) passing_folders: Vec<String>,
    /// See [`crate::Draft::has_guessed_imports`]. It matters only for the first check, and is not stored.
    pub(crate) has_guessed_imports: bool,
}

/// One file of a change.
#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: RelPath,
    pub before: Content,
    pub after: Content,
    /// The permissions that the file gets if it is moved here, or brought back by an undo.
    pub access: Access,
}

/// Says whether a change is made or taken back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Apply,
    Undo,
}

/// Says which side of a change the disk holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DiskState {
    Before,
    After,
    /// The disk holds something else: other text in a file, or some files from each side.
    Neither,
}

impl Change {
    /// Whether the change has just been planned, and is not in the history yet.
    pub(crate) fn is_new(&self) -> bool {
        self.id.is_empty()
    }

    /// Returns the change's files as documents, for checking. Blocks.
    pub fn edited_files(&self, workspace: &Workspace) -> Vec<EditedFile> {
        self.files.iter().map(|file| file.as_edited(workspace)).collect()
    }

    /// Returns the change to write: a copy of this one, or for an undo its reverse, with before and after swapped.
    pub(crate) fn directed(&self, direction: Direction) -> Self {
        let mut change = self.clone();
        if direction == Direction::Undo {
            for file in &mut change.files {
                std::mem::swap(&mut file.before, &mut file.after);
            }
            if let Some(rename) = &mut change.renamed {
                std::mem::swap(&mut rename.old, &mut rename.new);
            }
            // Objections and notes are about making the change, and say nothing about undoing it.
            change.objections.clear();
            change.notes.clear();
        }
        change
    }

    /// Returns the state that all of its files are in, or `Neither` if they differ. Blocks.
    pub(crate) fn disk_state(&self, root: &Path) -> DiskState {
        let mut states = self.files.iter().map(|file| file.disk_state(root));
        let first = states.next().unwrap_or(DiskState::Before);
        if states.all(|state| state == first) { first } else { DiskState::Neither }
    }
}

impl FileChange {
    /// Compares the file on disk with both sides of the change. Blocks.
    pub(crate) fn disk_state(&self, root: &Path) -> DiskState {
        match read_content(&self.path.under(root)) {
            Ok(content) if content == self.before => DiskState::Before,
            Ok(content) if content == self.after => DiskState::After,
            _ => DiskState::Neither,
        }
    }

    fn as_edited(&self, workspace: &Workspace) -> EditedFile {
        EditedFile {
            path: self.path.clone(),
            before: self.before.clone().map(|bytes| self.document_of(workspace, bytes)),
            after: self.after.clone().map(|bytes| self.document_of(workspace, bytes)),
            bytes: self.after.clone(),
        }
    }

    /// Parses one side of the file. Bytes that are no text give an empty document.
    fn document_of(&self, workspace: &Workspace, bytes: Arc<[u8]>) -> Document {
        let source = match Saved::decode(self.path.file_name(), bytes, workspace.settings().encoding) {
            Ok(saved) => saved.source,
            Err(_) => Source::new(String::new()).into(),
        };
        let grammar = workspace.index.grammar_of(&self.path).unwrap_or(Grammar::PLAIN);
        Document::unsaved(self.path.clone(), grammar, source)
    }
}

/// Reads `file`. It is no error if there is none.
pub(crate) fn read_content(file: &Path) -> Result<Content, ReadError> {
    match Source::read_file(file) {
        Ok(bytes) => Ok(Some(bytes.into())),
        Err(ReadError::Io(error)) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}
