//! Collects edits to one text, of which later ones may move or enclose earlier ones.

use symbridge_cache::text::{Replacement, Span};

/// Edits whose spans all refer to the original text.
#[derive(Default)]
pub struct Splices {
    edits: Vec<Replacement>,
}

impl Splices {
    pub fn push(&mut self, edit: Replacement) {
        self.edits.push(edit);
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.push(Replacement::new(span, text));
    }

    /// Inserts `text` after whatever has been inserted at the same place.
    pub fn insert(&mut self, at: u32, text: impl Into<String>) {
        self.push(Replacement::insertion(at, text));
    }

    /// Inserts `text` before whatever has been inserted at the same place.
    pub fn insert_first(&mut self, at: u32, text: impl Into<String>) {
        self.edits.insert(0, Replacement::insertion(at, text));
    }

    /// Returns the text of `span` with the edits inside it made, and forgets those edits.
    ///
    /// This is how code is moved together with the edits that were planned for it.
    pub fn take(&mut self, span: Span, source: &str) -> String {
        let mut inner: Vec<Replacement> = self.edits.extract_if(.., |edit| span.covers(edit.span)).collect();
        inner.sort_by_key(|edit| edit.span);

        let mut text = String::new();
        let mut start = span.start;
        for edit in inner {
            text += Span { start, end: edit.span.start }.of(source);
            text += &edit.text;
            start = edit.span.end;
        }
        text + Span { start, end: span.end }.of(source)
    }

    /// Forgets the edits inside `span`.
    pub fn discard(&mut self, span: Span) {
        self.edits.retain(|edit| !span.covers(edit.span));
    }

    pub fn as_slice(&self) -> &[Replacement] {
        &self.edits
    }
}
