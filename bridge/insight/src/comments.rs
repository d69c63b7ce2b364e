//! Finds a file's comments, and takes text out of a file without moving its lines.

use symbridge_cache::index::Document;
use symbridge_cache::text::Span;

/// The comments and docstrings of `document`, sorted by their starts.
///
/// A `#!` line and a directive such as `//go:embed` look like comments but are code, so they are left out.
pub(crate) fn comments(document: &Document) -> Vec<Span> {
    let outline = &document.outline;
    let rules = &document.grammar.language().review;
    let mut spans = Vec::new();
    for &span in &outline.comments {
        let comment = span.of(document.source.text()).trim_start();
        if !comment.starts_with("#!") && !rules.is_directive(comment) {
            spans.push(span);
        }
    }
    for doc in outline.symbols.iter().filter_map(|symbol| symbol.doc) {
        // Only docstrings are added here. A doc comment was handled above, where a directive in it was left out.
        let is_comment = outline.comments.binary_search_by_key(&doc.start, |comment| comment.start).is_ok();
        if !is_comment {
            spans.push(doc);
        }
    }
    spans.sort_unstable();
    spans
}

/// `text` without `spans`, but with their line ends. The spans are sorted by their starts, and may overlap.
pub(crate) fn without(text: &str, spans: &[Span]) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        let start = (span.start as usize).max(done);
        let end = (span.end as usize).max(done);
        kept.push_str(text.get(done..start).unwrap_or_default());

        let removed = text.get(start..end).unwrap_or_default();
        // A space keeps `int/**/x` from becoming `intx`.
        if !removed.is_empty() && kept.ends_with(|c: char| !c.is_whitespace()) {
            kept.push(' ');
        }
        kept.extend(removed.matches('\n'));
        done = end;
    }
    kept + text.get(done..).unwrap_or_default()
}
