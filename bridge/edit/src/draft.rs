//! The project's files as a change would leave them. Nothing here writes.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use symbridge_base::durable::access::Access;
use symbridge_base::error::{Code, Error, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{EditError, MAX_SOURCE_BYTES, ReadError, RelPath, Replacement, Saved};
use symbridge_servers::{ExclusiveLease, FileEdit, Session};
use symbridge_verify::{Level, Rename};
use symbridge_workspace::{Workspace, unreadable};

use crate::change::{Change, Content, FileChange};
use crate::remarks::{Note, Objection};
use crate::{change, line_ends};

/// Every method blocks.
#[derive(Clone)]
pub struct Draft {
    workspace: Arc<Workspace>,
    files: BTreeMap<RelPath, File>,
    title: String,
    pub objections: Vec<Objection>,
    pub notes: Vec<Note>,
    pub(crate) renamed: Option<Rename>,
}

#[derive(Clone)]
struct File {
    original: Option<Saved>,
    current: Option<Saved>,
    /// Of the current text, once it is asked for.
    document: Option<Document>,
    access: Access,
}

impl Draft {
    pub fn new(workspace: Arc<Workspace>, title: String) -> Self {
        Self { workspace, files: BTreeMap::new(), title, objections: Vec::new(), notes: Vec::new(), renamed: None }
    }

    /// The file as it stands in the draft, with the grammar's own outline.
    pub fn document(&mut self, path: &RelPath) -> Result<Document> {
        let grammar = self.workspace.index.grammar_of(path).unwrap_or(Grammar::PLAIN);
        let source = self.saved(path)?.source.clone();
        Ok(self.file(path)?.document.get_or_insert_with(|| Document::unsaved(path.clone(), grammar, source)).clone())
    }

    pub fn exists(&mut self, path: &RelPath) -> Result<bool> {
        Ok(self.file(path)?.current.is_some())
    }

    /// The files that differ from the disk's.
    pub fn changed(&self) -> Vec<RelPath> {
        let differs = |file: &File| content(&file.original) != content(&file.current);
        self.files.iter().filter(|(_, file)| differs(file)).map(|(path, _)| path.clone()).collect()
    }

    /// Fails unless `path` on disk is the text that a read printed `hash` for.
    pub fn expect_hash(&mut self, path: &RelPath, hash: Option<&str>) -> Result<()> {
        let Some(hash) = hash.map(|it| it.trim().trim_start_matches("hash=")).filter(|it| !it.is_empty()) else {
            return Ok(());
        };
        let now = self.file(path)?.original.as_ref().map(|saved| saved.source.hash().short());
        if now.is_some_and(|now| now.eq_ignore_ascii_case(hash)) {
            return Ok(());
        }
        Err(Code::Conflict
            .error(format!("{path} is not the text that expected_hash stands for. Nothing was written; read it again")))
    }

    pub fn replace(&mut self, path: &RelPath, edits: &[Replacement]) -> Result<()> {
        let saved = self.saved(path)?;
        let fitted = edits.iter().flat_map(|edit| line_ends::fitted(&saved.source, edit)).collect();
        let edited = saved.edited(fitted).map_err(|error| unchangeable(path, &error))?;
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

    /// Makes the edits that a server proposes.
    pub fn apply_server_edits(&mut self, session: &Session, edits: &[FileEdit]) -> Result<()> {
        for edit in edits {
            match edit {
                FileEdit::Change(path, edits) => {
                    let path = self.workspace.destination(path)?;
                    let replacements = session.replacements(&self.saved(&path)?.source, edits).ok_or_else(|| {
                        Code::Conflict.error(format!("{} sent edits that do not fit {path}. Ask again", session.name()))
                    })?;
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
    pub fn open_in(&mut self, trial: &ExclusiveLease) -> Result<()> {
        for path in self.changed() {
            if self.exists(&path)? && trial.reads(&path) {
                trial.offer(&self.document(&path)?);
            }
        }
        Ok(())
    }

    /// The change has no id until it is kept.
    pub fn into_change(self) -> Change {
        let changed = self.changed();
        self.into_change_of(changed)
    }

    /// With exactly these files, whether they differ or not.
    pub fn into_change_of(mut self, paths: Vec<RelPath>) -> Change {
        let root = self.workspace.root().to_owned();
        let as_change = |path: RelPath| {
            let File { original, current, access, .. } = self.files.remove(&path)?;
            Some(FileChange { path, before: content(&original), after: content(&current), access })
        };
        let files: Vec<FileChange> = paths.into_iter().filter_map(as_change).collect();
        let folders = files.iter().flat_map(|file| {
            let above = std::iter::successors(Some(file.path.parent()), |it| Some(it.parent()));
            above.take_while(|folder| !folder.is_root() && !folder.under(&root).exists())
        });
        let new_folders = folders.collect::<BTreeSet<_>>().iter().map(RelPath::to_string).collect();
        Change {
            id: String::new(),
            files,
            new_folders,
            title: self.title,
            check_level: Level::default(),
            objections: self.objections,
            notes: self.notes,
            renamed: self.renamed,
        }
    }

    pub fn rename(&mut self, from: &RelPath, to: &RelPath) -> Result<()> {
        if from.under(self.workspace.root()).is_dir() {
            return Err(Code::Refused.error(format!("that would move the folder {from}. Move it another way")));
        }
        self.copy(from, to)?;
        self.set(from, None)
    }

    /// The copy has the encoding and the permissions of `from`.
    pub fn copy(&mut self, from: &RelPath, to: &RelPath) -> Result<()> {
        self.expect_absent(to)?;
        let saved = self.saved(from)?.clone();
        self.file(to)?.access = self.file(from)?.access.clone();
        self.set(to, Some(saved))
    }

    fn expect_absent(&mut self, path: &RelPath) -> Result<()> {
        match self.exists(path)? {
            true => Err(Code::Conflict.error(format!("{path} exists already. Choose another name"))),
            false => Ok(()),
        }
    }

    fn set(&mut self, path: &RelPath, saved: Option<Saved>) -> Result<()> {
        let file = self.file(path)?;
        (file.current, file.document) = (saved, None);
        Ok(())
    }

    fn saved(&mut self, path: &RelPath) -> Result<&Saved> {
        let missing = || Code::NotFound.error(format!("{path} does not exist. Make it with create_file"));
        self.file(path)?.current.as_ref().ok_or_else(missing)
    }

    fn file(&mut self, path: &RelPath) -> Result<&mut File> {
        Ok(match self.files.entry(path.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let absolute = path.under(self.workspace.root());
                let encoding = self.workspace.settings().encoding;
                let decode = |bytes: Content| bytes.map(|it| Saved::decode(path.file_name(), it, encoding)).transpose();
                let original =
                    change::read_content(&absolute).and_then(decode).map_err(|error| unreadable(path, &error))?;
                place.insert(File {
                    current: original.clone(),
                    original,
                    document: None,
                    access: Access::of(&absolute),
                })
            }
        })
    }
}

fn content(saved: &Option<Saved>) -> Content {
    saved.as_ref().map(|saved| saved.bytes().clone())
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
