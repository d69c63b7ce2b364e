//! This module holds the project's files as a planned change would leave them. Nothing here writes.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use symbridge_base::durable::access::Access;
use symbridge_base::error::{Code, Error, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{EditError, MAX_SOURCE_BYTES, ReadError, RelPath, Replacement, Saved, Source};
use symbridge_servers::{ExclusiveLease, FileEdit, Session};
use symbridge_verify::{Level, Rename};
use symbridge_workspace::{Workspace, changed_meanwhile, unreadable};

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
    /// Whether the plan has added imports that may be needless. Those that the compiler calls unused are then taken out.
    pub has_guessed_imports: bool,
    /// For new files, the file that their code has come from.
    pub origins: BTreeMap<RelPath, RelPath>,
}

/// One path that the draft has looked at. Its contents are `None` where there is no file.
#[derive(Clone)]
struct DraftFile {
    original: Option<FileContent>,
    current: Option<FileContent>,
    /// The current text with its outline, once that has been asked for.
    document: Option<Document>,
    access: Access,
}

#[derive(Clone)]
enum FileContent {
    Text(Saved),
    /// Bytes that are no text, such as an image's. They can be moved and deleted, but not edited.
    Other {
        bytes: Arc<[u8]>,
        why_no_text: Error,
    },
}

impl Draft {
    pub fn new(workspace: Arc<Workspace>, title: String) -> Self {
        Self {
            workspace,
            files: BTreeMap::new(),
            title,
            objections: Vec::new(),
            notes: Vec::new(),
            renamed: None,
            has_guessed_imports: false,
            origins: BTreeMap::new(),
        }
    }

    /// Takes up a change that has not been written, so that more edits can be made on top of it.
    pub fn continuing(workspace: Arc<Workspace>, change: &Change) -> Result<Self> {
        let mut draft = Self::new(workspace, change.title.clone());
        draft.objections.clone_from(&change.objections);
        draft.notes.clone_from(&change.notes);
        draft.renamed.clone_from(&change.renamed);
        draft.has_guessed_imports = change.has_guessed_imports;
        for changed in &change.files {
            let after = changed.after.clone().map(|bytes| FileContent::of(&draft.workspace, &changed.path, bytes));
            let file = draft.file(&changed.path)?;
            if content_of(&file.original) != changed.before {
                return Err(changed_meanwhile(&changed.path));
            }
            file.current = after;
            file.access = changed.access.clone();
        }
        Ok(draft)
    }

    pub fn workspace(&self) -> &Arc<Workspace> {
        &self.workspace
    }

    /// Returns the project's files that `includes` accepts, with those that the draft makes and without those that it
    /// deletes.
    pub fn paths(&self, includes: impl Fn(&RelPath) -> bool) -> BTreeSet<RelPath> {
        let mut paths: BTreeSet<RelPath> =
            self.workspace.index.paths(&RelPath::root(), &includes).into_iter().collect();
        paths.retain(|path| !path.is_outside());
        for (path, file) in &self.files {
            if file.current.is_none() {
                paths.remove(path);
            } else if file.original.is_none() && includes(path) {
                paths.insert(path.clone());
            }
        }
        paths
    }

    /// Returns the text that a file has in the draft, if it has any. The draft does not keep it, so this suits a search.
    pub fn peek(&self, path: &RelPath) -> Option<Arc<Source>> {
        let Some(file) = self.files.get(path) else { return self.workspace.index.read_source(path).ok().map(Arc::new) };
        match &file.current {
            Some(FileContent::Text(saved)) => Some(saved.source.clone()),
            _ => None,
        }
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
        let Some(expected) = given_hash(hash) else { return Ok(()) };
        if let Some(FileContent::Text(original)) = &self.file(path)?.original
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
        self.set(path, Some(FileContent::Text(edited)))
    }

    /// Makes a file that is not there, with the line ends of `text`.
    pub fn create(&mut self, path: &RelPath, text: &str) -> Result<()> {
        self.expect_absent(path)?;
        if text.len() as u64 > MAX_SOURCE_BYTES {
            return Err(unreadable(path, &ReadError::TooLarge));
        }
        let bytes = Saved::bytes_of_new(path.file_name(), text).map_err(|error| unchangeable(path, &error))?;
        let saved = Saved::decode(path.file_name(), bytes.into(), self.workspace.settings().encoding);
        self.set(path, Some(FileContent::Text(saved.map_err(|error| unreadable(path, &error))?)))
    }

    /// Deletes a file, which has to exist.
    pub fn delete(&mut self, path: &RelPath) -> Result<()> {
        self.content(path)?;
        self.set(path, None)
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
        let content = self.content(from)?.clone();
        self.origins.insert(to.clone(), from.clone());
        self.file(to)?.access = self.file(from)?.access.clone();
        self.set(to, Some(content))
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
        for path in self.changed().into_iter().filter(|path| lease.reads(path)) {
            if self.exists(&path)? {
                lease.offer(&self.document(&path)?);
            } else {
                // A server cannot be told to overlook a file that is on disk, but it can be shown an empty one.
                lease.offer(&Document::unsaved(path, Grammar::PLAIN, Source::new(String::new()).into()));
            }
        }
        Ok(())
    }

    /// Ends the planning. The change has the files that differ from the disk's, and no id until the history saves it.
    pub fn into_change(self) -> Change {
        let changed = self.changed();
        self.into_change_of(changed)
    }

    /// As [`Self::into_change`], but with exactly the files at `paths`, whether they differ or not. That lets a caller
    /// have a file checked although its text stays the same.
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
            passing_folders: passing_folders(self.workspace.root(), &files),
            files,
            check_level: Level::default(),
            objections: self.objections,
            notes: self.notes,
            renamed: self.renamed,
            has_guessed_imports: self.has_guessed_imports,
        }
    }

    fn expect_absent(&mut self, path: &RelPath) -> Result<()> {
        if self.exists(path)? {
            return Err(Code::Conflict.error(format!("{path} exists already. Choose another name")));
        }
        Ok(())
    }

    /// Gives a file this content, or deletes it if there is none.
    fn set(&mut self, path: &RelPath, content: Option<FileContent>) -> Result<()> {
        let file = self.file(path)?;
        file.current = content;
        file.document = None;
        Ok(())
    }

    /// Returns the current text of a file that has to exist.
    fn current(&mut self, path: &RelPath) -> Result<&Saved> {
        match self.content(path)? {
            FileContent::Text(saved) => Ok(saved),
            FileContent::Other { why_no_text, .. } => Err(why_no_text.clone()),
        }
    }

    fn content(&mut self, path: &RelPath) -> Result<&FileContent> {
        match &self.file(path)?.current {
            Some(content) => Ok(content),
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
        let original = read_content(&absolute)?.map(|bytes| FileContent::of(workspace, path, bytes));
        Ok(Self { current: original.clone(), original, document: None, access: Access::of(&absolute) })
    }
}

impl FileContent {
    fn of(workspace: &Workspace, path: &RelPath, bytes: Arc<[u8]>) -> Self {
        match Saved::decode(path.file_name(), bytes.clone(), workspace.settings().encoding) {
            Ok(saved) => Self::Text(saved),
            Err(error) => Self::Other { bytes, why_no_text: unreadable(path, &error) },
        }
    }
}

fn content_of(content: &Option<FileContent>) -> Content {
    match content.as_ref()? {
        FileContent::Text(saved) => Some(saved.bytes().clone()),
        FileContent::Other { bytes, .. } => Some(bytes.clone()),
    }
}

/// Returns the folders above `files` that do not exist yet or that lose a file, outermost first.
fn passing_folders(root: &Path, files: &[FileChange]) -> Vec<String> {
    let mut folders = BTreeSet::new();
    for file in files {
        let mut folder = file.path.parent();
        while !folder.is_root() && (file.after.is_none() || !folder.under(root).exists()) {
            folders.insert(folder.clone());
            folder = folder.parent();
        }
    }
    folders.iter().map(RelPath::to_string).collect()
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

/// Returns the hash in an `expected_hash`, which may be typed as answers print it, or be left empty.
pub(crate) fn given_hash(typed: Option<&str>) -> Option<&str> {
    Some(typed?.trim().trim_start_matches("hash=")).filter(|hash| !hash.is_empty())
}
