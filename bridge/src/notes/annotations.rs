//! Notes on symbols. Each is a file of its own, so that branches never conflict over them.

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

const FOLDER: &str = ".symbridge/annotations";
const FORMAT_VERSION: u32 = 1;
const ID_DIGITS: usize = 8;

pub(crate) struct Note {
    pub(crate) id: String,
    pub(crate) path: RelPath,
    /// The whole name path, without an overload's number, which shifts.
    pub(crate) symbol: String,
    signature: String,
    pub(crate) text: String,
}

#[derive(Deserialize)]
struct Heading {
    version: u32,
    path: String,
    symbol: String,
    #[serde(default)]
    signature: String,
}

#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) all: Vec<Note>,
    /// Files that are no notes, or are from a newer release.
    pub(crate) unread: Vec<String>,
}

impl Notes {
    /// Blocks.
    pub(crate) fn load(workspace: &Workspace) -> Self {
        let mut notes = Self::default();
        let folder = Some(workspace.root().join(FOLDER)).filter(|it| it.exists()).and_then(|_| folder(workspace).ok());
        for entry in folder.and_then(|it| it.read_dir().ok()).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let Some(id) = name.strip_suffix(".md") else { continue };
            match Note::read(id, &entry.path(), workspace.settings().encoding) {
                Some(note) => notes.all.push(note),
                None => notes.unread.push(format!("{FOLDER}/{name}")),
            }
        }
        notes.all.sort_by(|a, b| (&a.path, &a.symbol, &a.id).cmp(&(&b.path, &b.symbol, &b.id)));
        notes
    }

    pub(crate) fn on<'a>(
        &'a self,
        root: &'a Path,
        document: &'a Document,
        id: SymbolId,
    ) -> impl Iterator<Item = &'a Note> {
        self.all.iter().filter(move |note| note.is_on(root, document, id))
    }

    /// To go below the symbol's row.
    pub(crate) fn rows(&self, root: &Path, document: &Document, id: SymbolId) -> String {
        let row =
            |note: &Note| format!("\n    note {}{}: {}", note.id, note.origin(document, id), note.indented_text());
        self.on(root, document, id).map(row).collect()
    }
}

impl Note {
    /// A note follows its symbol when the file is moved, and when the signature of the only overload changes.
    pub(crate) fn is_on(&self, root: &Path, document: &Document, id: SymbolId) -> bool {
        let symbol = &document.outline.symbols[id];
        self.symbol == name_of(document, id)
            && (self.path == document.path || symbol.is_partial || !self.path.under(root).exists())
            && (symbol.overload.is_none() || symbol.is_partial || self.signature == *symbol.signature)
    }

    /// Empty for the very declaration that it was written for. A namesake cannot be told from one that has moved or changed.
    pub(crate) fn origin(&self, document: &Document, id: SymbolId) -> String {
        let symbol = &document.outline.symbols[id];
        let is_same = self.path == document.path && (self.signature.is_empty() || self.signature == *symbol.signature);
        if is_same || symbol.is_partial {
            String::new()
        } else {
            format!(" (written for `{}` in {})", self.signature, self.path)
        }
    }

    pub(crate) fn indented_text(&self) -> String {
        self.text.lines().collect::<Vec<_>>().join("\n      ")
    }

    fn read(id: &str, file: &Path, encoding: Encoding) -> Option<Self> {
        let source = Source::read(Some(file).filter(|it| !it.is_symlink())?, encoding).ok()?;
        let mut lines = (0..).map_while(|line| source.line(line));
        let is_fence = |line: &&str| line.trim_end() == "---";
        lines.next().filter(is_fence)?;
        let heading: Vec<&str> = lines.by_ref().take_while(|line| !is_fence(line)).collect();
        let heading: Heading = serde_json::from_value(read_yaml(&heading.join("\n")).ok()?).ok()?;
        let Heading { version, path, symbol, signature } = heading;
        let text = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
        (version <= FORMAT_VERSION).then(|| Self {
            id: id.into(),
            path: RelPath::parse(&path),
            symbol,
            signature,
            text,
        })
    }
}

/// Returns the note's id, which is the same for the same note. Blocks.
pub(crate) fn add(workspace: &Workspace, document: &Document, id: SymbolId, text: &str) -> Result<String> {
    let signature = &*document.outline.symbols[id].signature;
    // JSON is YAML, and quotes any text safely.
    let [path, symbol, signature] = [document.path.as_str(), &name_of(document, id), signature].map(Value::from);
    let content = format!(
        "---\nversion: {FORMAT_VERSION}\npath: {path}\nsymbol: {symbol}\nsignature: {signature}\n---\n{text}\n"
    );
    let note: String = ContentHash::of(content.as_bytes()).short().chars().take(ID_DIGITS).collect();
    let file = folder(workspace)?.join(format!("{note}.md"));
    // If it is there, someone may have improved it since.
    if file.symlink_metadata().is_err() {
        durable::replace_target(&file, content.as_bytes()).map_err(|error| durable::unwritable(&file, &error))?;
    }
    Ok(note)
}

/// Blocks.
pub(crate) fn retract(workspace: &Workspace, id: &str) -> Result<Note> {
    let note = Notes::load(workspace).all.into_iter().find(|note| note.id == id);
    let note =
        note.ok_or_else(|| Code::NotFound.error(format!("there is no note {id}. action=list shows their ids")))?;
    let file = folder(workspace)?.join(format!("{}.md", note.id));
    std::fs::remove_file(&file).map(|()| note).map_err(|error| durable::unwritable(&file, &error))
}

fn folder(workspace: &Workspace) -> Result<PathBuf> {
    Ok(workspace.destination(&RelPath::parse(FOLDER))?.under(workspace.root()))
}

fn name_of(document: &Document, id: SymbolId) -> String {
    let whole = print_whole(&document.outline, id);
    let number = document.outline.symbols[id].overload.map(|it| format!("[{it}]")).unwrap_or_default();
    whole.strip_suffix(&number).unwrap_or(&whole).to_owned()
}
