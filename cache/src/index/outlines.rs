//! Gets the outline of a text from the nearest place that has it: memory, the store, or a parse.
//!
//! The outlines that are handed out include the symbols that a language server has added.

use std::sync::Arc;

use super::Index;
use super::document::{Document, IndexedFile};
use crate::store::Key;
use crate::syntax::{self, Excerpt, Grammar, NameKey, Outline, ReportedSymbol};
use crate::text::{ReadError, RelPath, Source};

impl Index {
    /// Reads and outlines any file now, ignored or not.
    pub fn read(&self, path: &RelPath) -> Result<Document, ReadError> {
        let source = self.read_source(path)?;
        let mut state = self.state.lock();
        // A write through a hard link elsewhere, or through a memory map, raises no event. So a file that differs from
        // the table is noted, and the next refresh looks at it.
        if state.table.hash_of(path).is_some_and(|known| known != source.hash()) {
            state.suspects.insert(path.clone());
        }
        drop(state);
        Ok(self.document(path, source))
    }

    /// Reads and decodes any file now, without outlining it.
    pub fn read_source(&self, path: &RelPath) -> Result<Source, ReadError> {
        Source::read(&path.under(&self.root), self.encoding)
    }

    /// Outlines a version of `path` from elsewhere, such as from history. Its outline is stored as any other.
    pub fn document_of(&self, path: &RelPath, bytes: Vec<u8>) -> Result<Document, ReadError> {
        let source = Source::decode(path.file_name(), &bytes, self.encoding)?;
        Ok(self.document(path, source))
    }

    /// The outline of `file`, without reading the file where possible. It is `None` if that content
    /// is neither stored nor on disk any more.
    pub fn outline(&self, file: &IndexedFile) -> Option<Arc<Outline>> {
        let key = file.key();
        if let Some(outline) = self.store.outline_in_memory(key) {
            return Some(outline);
        }
        // The stored outline is the grammar's alone. Merging a server's additions into it needs the file's text, so
        // with additions the file is read below.
        if let Some(outline) = self.store.outline(key)
            && self.store.additions(file.hash).is_none()
        {
            let outline = Arc::new(outline);
            self.store.keep_in_memory(key, outline.clone());
            return Some(outline);
        }
        let document = self.read(&file.path).ok()?;
        if document.source.hash() == file.hash { Some(document.outline) } else { None }
    }

    /// The part of a large outline that has the symbols called `name`. With `None`, use [`Index::outline`]. That is
    /// the answer for a small outline, and for one to which a server has added symbols, since excerpts lack those.
    pub fn excerpt(&self, file: &IndexedFile, name: NameKey) -> Option<Excerpt> {
        self.store.excerpt(file.key(), name)
    }

    /// Whether `file` is in the store and was not skipped.
    pub fn is_outlined(&self, file: &IndexedFile) -> bool {
        self.store.summary(file.key()).is_some_and(|summary| summary.skip.is_none())
    }

    /// Keeps what a ready server reported for `document`, and returns whether it was kept.
    /// `producer` names the server, its version and its settings.
    pub fn add_reported(&self, document: &Document, producer: &str, reported: &[ReportedSymbol]) -> bool {
        let Document { grammar, source, .. } = document;
        // A server also gives an empty answer while it loads. Without a grammar, keeping that answer would make the
        // file seem to declare nothing, so it is believed only of a blank file.
        if reported.is_empty() && !grammar.can_parse() && !source.text().trim().is_empty() {
            return false;
        }

        let from_grammar = self.grammar_outline(*grammar, source);
        // If the server adds nothing, this is an empty outline, and so there are no added names.
        let merged = from_grammar.merged_with(reported, source).unwrap_or_default();
        // The symbol for C#'s top-level statements has no name in the text. `declared_at` cannot find it, so it would
        // always seem to have been added.
        let named = merged.symbols.iter().filter(|symbol| !symbol.name_span.is_empty());
        let added_names =
            syntax::distinct_names(named.filter(|symbol| from_grammar.declared_at(symbol.name_span.start).is_none()));

        let key = Key::of(source, *grammar);
        self.store.add_reported(key, producer, reported, &added_names);
        if !added_names.is_empty() {
            self.store.keep_in_memory(key, Arc::new(merged));
            self.state.lock().table.add_names_to_content(key.hash, &added_names);
        }
        true
    }

    fn document(&self, path: &RelPath, source: Source) -> Document {
        let grammar = self.grammar_of(path).unwrap_or(Grammar::PLAIN);
        let outline = self.merged_outline(grammar, &source);
        Document { path: path.clone(), grammar, source: Arc::new(source), outline }
    }

    /// The outline of `source` with what a server has added to it.
    fn merged_outline(&self, grammar: Grammar, source: &Source) -> Arc<Outline> {
        let key = Key::of(source, grammar);
        if let Some(outline) = self.store.outline_in_memory(key) {
            return outline;
        }
        let from_grammar = self.grammar_outline(grammar, source);
        let merged =
            self.store.additions(key.hash).and_then(|additions| from_grammar.merged_with(&additions.symbols, source));
        let outline = Arc::new(merged.unwrap_or(from_grammar));
        self.store.keep_in_memory(key, outline.clone());
        outline
    }

    /// The outline of `source` from its grammar alone.
    fn grammar_outline(&self, grammar: Grammar, source: &Source) -> Outline {
        if let Some(outline) = self.store.outline(Key::of(source, grammar)) {
            return outline;
        }
        let (_, outline) = self.parse_and_store(grammar, source);
        self.store.flush_if_due();
        outline
    }
}
