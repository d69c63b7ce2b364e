//! This module makes documents and edits for the crate's tests.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{RelPath, Source};
use symbridge_fixture::Fixture;

use crate::edited::EditedFile;

pub(crate) fn document(path: &str, text: &str) -> Document {
    let path = RelPath::parse(path);
    let grammar = Grammar::for_path(&path).unwrap_or(Grammar::PLAIN);
    Document::unsaved(path, grammar, Source::new(text.to_owned()).into())
}

pub(crate) fn edited(path: &str, before: &str, after: &str) -> EditedFile {
    EditedFile {
        path: RelPath::parse(path),
        before: Some(document(path, before)),
        after: Some(document(path, after)),
        bytes: None,
    }
}

/// Returns the edit that replaces the first `old` in one of the fixture's files by `new`.
#[track_caller]
pub(crate) fn replaced(fixture: &Fixture, path: &str, old: &str, new: &str) -> EditedFile {
    let text = fixture.text(path);
    assert!(text.contains(old), "{path} lacks {old:?}");
    edited(path, &text, &text.replacen(old, new, 1))
}
