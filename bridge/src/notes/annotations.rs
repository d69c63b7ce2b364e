//! This module reads and writes notes on symbols. Each is a file of its own, so that branches never conflict over them.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use symbridge_base::durable;
use symbridge_base::error::{Code, Result};
use symbridge_base::settings::read_yaml;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::SymbolId;
use symbridge_cache::text::{ContentHash, Encoding, RelPath, Source};
use symbridge_navigate::name_path::print_whole;
use symbridge_workspace::Workspace;

use crate::results::notes::{AttachedNote, SignatureInFile};

const FOLDER: &str = ".symbridge/annotations";
const FORMAT_VERSION: u32 = 1;
const ID_DIGITS: usize = 8;

/// All the notes of a project.
#[derive(Default)]
pub(crate) struct Notes {
    /// They are in the order of their files and symbols.
    pub(crate) all: Vec<Note>,
    /// The files that are no notes, or are from a newer release.
    pub(crate) unreadable: Vec<RelPath>,
}

/// A note, and the declaration that it was written for.
pub(crate) struct Note {
    pub(crate) id: String,
    pub(crate) path: RelPath,
    /// The whole name path, without an overload's number, which shifts.
    pub(crate) name_path: String,
    signature: String,
    pub(crate) text: String,
}

/// The YAML between the two `---` lines at the top of a note's file.
#[derive(Deserialize)]
struct FrontMatter {
    version: u32,
    path: String,
    symbol: String,
    #[serde(default)]
    signature: String,
}

impl Notes {
    /// Reads every note. Blocks.
    pub(crate) fn load(workspace: &Workspace) -> Self {
        let mut notes = Self::default();
        if !workspace.root().join(FOLDER).exists() {
            return notes;
        }
        let Ok(folder) = folder(workspace) else { return notes };
        let Ok(entries) = folder.read_dir() else { return notes };

        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let Some(id) = name.strip_suffix(".md") else { continue };
            match Note::read(id, &entry.path(), workspace.settings().encoding) {
                Some(note) => notes.all.push(note),
                None => notes.unreadable.push(RelPath::parse(FOLDER).child(&name)),
            }
        }
        notes.all.sort_by(|a, b| (&a.path, &a.name_path, &a.id).cmp(&(&b.path, &b.name_path, &b.id)));
        notes
    }

    /// The notes to show with a declaration.
    pub(crate) fn attached_to(&self, root: &Path, document: &Document, id: SymbolId) -> Vec<AttachedNote> {
        let mut attached = Vec::new();
        for note in self.all.iter().filter(|note| note.is_on(root, document, id)) {
            let mut written_for = None;
            if !note.was_written_for(document, id) {
                written_for = Some(SignatureInFile { path: note.path.clone(), signature: note.signature.clone() });
            }
            attached.push(AttachedNote { id: note.id.clone(), text: note.text.clone(), written_for });
        }
        attached
    }
}

impl Note {
    /// Whether it is shown with this declaration. A note follows its symbol when the file is moved, and when the
    /// signature of the only overload changes.
    pub(crate) fn is_on(&self, root: &Path, document: &Document, id: SymbolId) -> bool {
        if self.name_path != stable_name_path(document, id) {
            return false;
        }
        let symbol = &document.outline.symbols[id];
        // A note on one part of a partial type is shown with every part, in whichever file.
        if symbol.is_partial {
            return true;
        }
        let is_same_or_moved_file = self.path == document.path || !self.path.under(root).exists();
        let is_same_overload = symbol.overload.is_none() || self.signature == *symbol.signature;
        is_same_or_moved_file && is_same_overload
    }

    /// Whether the declaration, which [`Self::is_on`] has accepted, still has the file and signature that the note was
    /// written for. If not, it has moved or changed, or is another symbol with the same name.
    pub(crate) fn was_written_for(&self, document: &Document, id: SymbolId) -> bool {
        let symbol = &document.outline.symbols[id];
        // A note's file need not give a signature, and then there is none to differ.
        let is_same_signature = self.signature.is_empty() || self.signature == *symbol.signature;
        symbol.is_partial || (self.path == document.path && is_same_signature)
    }

    fn read(id: &str, file: &Path, encoding: Encoding) -> Option<Self> {
        // A repository's link could lead to any file of the user's.
        if file.is_symlink() {
            return None;
        }
        let source = Source::read(file, encoding).ok()?;
        let mut lines = (0..).map_while(|line| source.line(line));
        if !is_fence(lines.next()?) {
            return None;
        }
        let yaml: Vec<&str> = lines.by_ref().take_while(|line| !is_fence(line)).collect();
        let front_matter: FrontMatter = serde_json::from_value(read_yaml(&yaml.join("\n")).ok()?).ok()?;
        if front_matter.version > FORMAT_VERSION {
            return None;
        }

        let body: Vec<&str> = lines.collect();
        Some(Self {
            id: id.to_owned(),
            path: RelPath::parse(&front_matter.path),
            name_path: front_matter.symbol,
            signature: front_matter.signature,
            text: body.join("\n").trim().to_owned(),
        })
    }
}

/// Saves a note on a declaration, and returns its id, which is the same for the same note. Blocks.
pub(crate) fn add(workspace: &Workspace, document: &Document, id: SymbolId, text: &str) -> Result<String> {
    // JSON is YAML, and quotes any text safely.
    let path = Value::from(document.path.as_str());
    let symbol = Value::from(stable_name_path(document, id));
    let signature = Value::from(&*document.outline.symbols[id].signature);
    let content = format!(
        "---\nversion: {FORMAT_VERSION}\npath: {path}\nsymbol: {symbol}\nsignature: {signature}\n---\n{text}\n"
    );

    let note_id: String = ContentHash::of(content.as_bytes()).short().chars().take(ID_DIGITS).collect();
    let file = file_of(workspace, &note_id)?;
    // The same note was added before if its file exists. That file is left alone, since someone may have edited it.
    if file.symlink_metadata().is_err() {
        durable::replace_target(&file, content.as_bytes()).map_err(|error| durable::unwritable(&file, &error))?;
    }
    Ok(note_id)
}

/// Deletes a note, and returns it. Blocks.
pub(crate) fn retract(workspace: &Workspace, id: &str) -> Result<Note> {
    let Some(note) = Notes::load(workspace).all.into_iter().find(|note| note.id == id) else {
        return Err(Code::NotFound.error(format!("there is no note {id}. action=list shows their ids")));
    };
    let file = file_of(workspace, &note.id)?;
    std::fs::remove_file(&file).map_err(|error| durable::unwritable(&file, &error))?;
    Ok(note)
}

fn file_of(workspace: &Workspace, note_id: &str) -> Result<PathBuf> {
    Ok(folder(workspace)?.join(format!("{note_id}.md")))
}

/// The folder of the notes. It fails if a symbolic link leads out of the project, which guards reading as well as writing.
fn folder(workspace: &Workspace) -> Result<PathBuf> {
    Ok(workspace.destination(&RelPath::parse(FOLDER))?.under(workspace.root()))
}

/// The whole name path of a declaration, without its number as an overload.
fn stable_name_path(document: &Document, id: SymbolId) -> String {
    let whole = print_whole(&document.outline, id);
    if let Some(number) = document.outline.symbols[id].overload
        && let Some(unnumbered) = whole.strip_suffix(&format!("[{number}]"))
    {
        return unnumbered.to_owned();
    }
    whole
}

fn is_fence(line: &str) -> bool {
    line.trim_end() == "---"
}
