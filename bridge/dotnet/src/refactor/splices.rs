//! Edits to one text, of which later ones may move or enclose earlier ones.

use symbridge_cache::text::{Replacement, Span};

#[derive(Default)]
pub(super) struct Splices(pub(super) Vec<Replacement>);

impl Splices {
    pub(super) fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push(Replacement::new(span, text));
    }

    pub(super) fn insert(&mut self, at: u32, text: impl Into<String>) {
        self.0.push(Replacement::insertion(at, text));
    }

    /// The text of `span` with the edits inside it made, which are then no longer among these.
    pub(super) fn take(&mut self, span: Span, source: &str) -> String {
        let mut inner: Vec<Replacement> = self.0.extract_if(.., |it| span.covers(it.span)).collect();
        inner.sort_by_key(|it| it.span);
        let (mut text, mut start) = (String::new(), span.start);
        for edit in inner {
            text.extend([Span { start, end: edit.span.start }.of(source), &edit.text]);
            start = edit.span.end;
        }
        text + Span { start, ..span }.of(source)
    }
}
