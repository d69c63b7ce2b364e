//! This module holds the project's files as a planned change would leave them. Nothing here writes.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use symbridge_base::durable::access::Access;
use symbridge_base::error::{Code, Error, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{EditError, MAX_SOURCE_BYTES, ReadError, RelPath, Replacement, Saved};
use symbridge_servers::{ExclusiveLease, FileEdit, Session};
use symbridge_verify::{Level, Rename};
use symbridge_workspace::{Workspace, unreadable};

use crate::change::{Change, Content, FileChange, read_content};
use crate::line_ends;
use crate::remarks::{Note, Objection};

/// A change that is being planned. Each edit is made on the text that the earlier ones have left.
///
/// A file is read from the disk when it is first needed, so every method may block.
#[derive(Clone)]
pub struct Draft {
    workspace: Arc<Workspace>,
    files: BTreeMap<RelPath, DraftFile>,
    title: String,
    pub objections: Vec<Objection>,
    pub notes: Vec<Note>,
    pub(crate) renamed: Option<Rename>,
}

/// One path that the draft has looked at. Its texts are `None` where there is no file.
#[derive(Clone)]
struct DraftFile {
    original: Option<Saved>,
    current: Option<Saved>,
    /// The current text with its outline, once that has been asked for.
    document: Option<Document>,
    access: Access,
}

impl Draft {
    pub fn new(workspace: Arc<Workspace>, title: String) -> Self {
        Self { workspace, files: BTreeMap::new(), title, objections: Vec::new(), notes: Vec::new(), renamed: None }
    }

    /// Returns the file as it stands in the draft. Its outline is the grammar's own, without what a server has added.
    pub fn document(&mut self, path: &RelPath) -> Result<Document> {
        let grammar = self.workspace.index.grammar_of(path).unwrap_or(Grammar::PLAIN);
        let source = self.current(path)?.source.clone();
        let file = self.file(path)?;
        Ok(file.document.get_or_insert_with(|| Document::unsaved(path.clone(), grammar, source)).clone())
    }

    /// Whether the draft has a file at `path`.
    pub fn exists(&mut self, path: &RelPath) -> Result<bool> {
        Ok(self.file(path)?.current.is_some())
    }

    /// Returns the files that differ from the disk's.
    pub fn changed(&self) -> Vec<RelPath> {
        let changed = self.files.iter().filter(|(_, file)| content_of(&file.original) != content_of(&file.current));
        changed.map(|(path, _)| path.clone()).collect()
    }

    /// Fails unless the file on disk has the text that a read printed `hash` for. An empty hash expects nothing.
    pub fn expect_hash(&mut self, path: &RelPath, hash: Option<&str>) -> Result<()> {
        let expected = hash.unwrap_or_default().trim().trim_start_matches("hash=");
        if expected.is_empty() {
            return Ok(());
        }
        if let Some(original) = &self.file(path)?.original
            && original.source.hash().short().eq_ignore_ascii_case(expected)
        {
            return Ok(());
        }
        let problem = format!("{path} is not the text that expected_hash stands for");
        Err(Code::Conflict.error(format!("{problem}. Nothing was written; read it again")))
    }

    /// Makes `edits` in a file. Their text gets the line ends of the place where it goes.
    pub fn replace(&mut self, path: &RelPath, edits: &[Replacement]) -> Result<()> {
        let edited = line_ends::apply_fitted(self.current(path)?, edits).map_err(|error| unchangeable(path, &error))?;
        self.set(path, Some(edited))
    }

    /// Makes a file that is not there, with the line ends of `text`.
    pub fn create(&mut self, path: &RelPath, text: &str) -> Result<()> {
        self.expect_absent(path)?;
        if text.len() as u64 > MAX_SOURCE_BYTES {
            return Err(unreadable(path, &ReadError::TooLarge));
        }
        let bytes = Saved::bytes_of_new(path.file_name(), text).map_err(|error| unchangeable(path, &error))?;
        let saved = Saved::decode(path.file_name(), bytes.into(), self.workspace.settings().encoding);
        self.set(path, Some(saved.map_err(|error| unreadable(path, &error))?))
    }

    /// Moves a file to a path where there is none.
    pub fn rename(&mut self, from: &RelPath, to: &RelPath) -> Result<()> {
        if from.under(self.workspace.root()).is_dir() {
            return Err(Code::Refused.error(format!("that would move the folder {from}. Move it another way")));
        }
        self.copy(from, to)?;
        self.set(from, None)
    }

    /// Copies a file to a path where there is none. The copy has the encoding and the permissions of `from`.
    pub fn copy(&mut self, from: &RelPath, to: &RelPath) -> Result<()> {
        self.expect_absent(to)?;
        let saved = self.current(from)?.clone();
        self.file(to)?.access = self.file(from)?.access.clone();
        self.set(to, Some(saved))
    }

    /// Makes the edits that a server proposes.
    pub fn apply_server_edits(&mut self, session: &Session, edits: &[FileEdit]) -> Result<()> {
        for edit in edits {
            match edit {
                FileEdit::Change(path, text_edits) => {
                    let path = self.workspace.destination(path)?;
                    let Some(replacements) = session.replacements(&self.current(&path)?.source, text_edits) else {
                        let problem = format!("{} sent edits that do not fit {path}", session.name());
                        return Err(Code::Conflict.error(format!("{problem}. Ask again")));
                    };
                    self.replace(&path, &replacements)?;
                }
                FileEdit::Create(path) => self.create(&self.workspace.destination(path)?, "")?,
                FileEdit::Delete(path) => self.set(&self.workspace.destination(path)?, None)?,
                FileEdit::Rename { from, to } => {
                    self.rename(&self.workspace.destination(from)?, &self.workspace.destination(to)?)?;
                }
            }
        }
        Ok(())
    }

    /// Shows the server the changed files as they stand in the draft.
    pub fn open_in(&mut self, lease: &ExclusiveLease) -> Result<()> {
        for path in self.changed() {
            if self.exists(&path)? && lease.reads(&path) {
                lease.offer(&self.document(&path)?);
            }
        }
        Ok(())
    }

    /// Ends the planning. The change has the files that differ from the disk's, and no id until the history saves it.
    pub fn into_change(self) -> Change {
        let changed = self.changed();
        self.into_change_of(changed)
    }

    /// As [`Self::into_change`], but with exactly the files at `paths`, whether they differ or not.
    pub fn into_change_of(mut self, paths: Vec<RelPath>) -> Change {
        let mut files = Vec::new();
        for path in paths {
            if let Some(DraftFile { original, current, access, .. }) = self.files.remove(&path) {
                files.push(FileChange { path, before: content_of(&original), after: content_of(&current), access });
            }
        }
        Change {
            id: String::new(),
            title: self.title,
            new_folders: missing_folders(self.workspace.root(), &files),
            files,
            check_level: Level::default(),
            objections: self.objections,
            notes: self.notes,
            renamed: self.renamed,
        }
    }

    fn expect_absent(&mut self, path: &RelPath) -> Result<()> {
        if self.exists(path)? {
            return Err(Code::Conflict.error(format!("{path} exists already. Choose another name")));
        }
        Ok(())
    }

    /// Gives a file this text, or deletes it if there is none.
    fn set(&mut self, path: &RelPath, saved: Option<Saved>) -> Result<()> {
        let file = self.file(path)?;
        file.current = saved;
        file.document = None;
        Ok(())
    }

    /// Returns the current text of a file that has to exist.
    fn current(&mut self, path: &RelPath) -> Result<&Saved> {
        match &self.file(path)?.current {
            Some(saved) => Ok(saved),
            None => Err(Code::NotFound.error(format!("{path} does not exist. Make it with create_file"))),
        }
    }

    /// Returns the draft's entry for `path`, and reads it from the disk if this is its first use.
    fn file(&mut self, path: &RelPath) -> Result<&mut DraftFile> {
        match self.files.entry(path.clone()) {
            Entry::Occupied(known) => Ok(known.into_mut()),
            Entry::Vacant(place) => {
                let file = DraftFile::read(&self.workspace, path).map_err(|error| unreadable(path, &error))?;
                Ok(place.insert(file))
            }
        }
    }
}

impl DraftFile {
    fn read(workspace: &Workspace, path: &RelPath) -> Result<Self, ReadError> {
        let absolute = path.under(workspace.root());
        let original = match read_content(&absolute)? {
            Some(bytes) => Some(Saved::decode(path.file_name(), bytes, workspace.settings().encoding)?),
            None => None,
        };
        Ok(Self { current: original.clone(), original, document: None, access: Access::of(&absolute) })
    }
}

fn content_of(saved: &Option<Saved>) -> Content {
    saved.as_ref().map(|saved| saved.bytes().clone())
}

/// Returns the folders above `files` that do not exist yet, outermost first.
fn missing_folders(root: &Path, files: &[FileChange]) -> Vec<String> {
    let mut missing = BTreeSet::new();
    for file in files {
        let mut folder = file.path.parent();
        while !folder.is_root() && !folder.under(root).exists() {
            missing.insert(folder.clone());
            folder = folder.parent();
        }
    }
    missing.iter().map(RelPath::to_string).collect()
}

fn unchangeable(path: &RelPath, error: &EditError) -> Error {
    let (code, next) = match error {
        EditError::TooLarge => (Code::TooLarge, "Split the file"),
        EditError::Misplaced => (Code::Conflict, "Ask again"),
        EditError::UnknownEncoding => (Code::Refused, "Set that, or change only ASCII"),
        _ => (Code::Refused, "Write such characters as escapes, or convert the file to UTF-8 first"),
    };
    code.error(format!("{path} cannot be changed: {error}. {next}"))
}
