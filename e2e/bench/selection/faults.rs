//! Small changes that are likely to compile and to alter what code does.

use std::fmt;

use anyhow::Result;
use symbridge_cache::index::Document;
use symbridge_cache::text::words::word_spans;
use symbridge_cache::text::{Span, any_holds};

use crate::corpus::SourceFile;

/// Each is tried both ways.
const SWAPS: [(&str, &str); 10] = [
    (" == ", " != "),
    (" < ", " >= "),
    (" > ", " <= "),
    (" + ", " - "),
    (" * ", " / "),
    (" && ", " || "),
    (" and ", " or "),
    (" is None", " is not None"),
    ("true", "false"),
    ("True", "False"),
];

pub(super) struct Fault {
    pub(super) file: usize,
    span: Span,
    line: usize,
    new: String,
}

impl Fault {
    pub(super) fn applied_to(&self, text: &str) -> String {
        [&text[..self.span.start as usize], &self.new, &text[self.span.end as usize..]].concat()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} with {:?}", self.line, self.new)
    }
}

pub(super) fn all(files: &[SourceFile]) -> Result<Vec<Fault>> {
    let mut faults = Vec::new();
    for (file, source) in files.iter().enumerate() {
        let document = Document::unsaved(source.relative.clone(), source.grammar, source.read()?.into());
        let line = |span: Span| document.source.text()[..span.start as usize].matches('\n').count() + 1;
        faults.extend(edits(&document).into_iter().map(|(span, new)| Fault { file, span, line: line(span), new }));
    }
    Ok(faults)
}

fn edits(document: &Document) -> Vec<(Span, String)> {
    let (text, outline, mut edits) = (document.source.text(), &document.outline, Vec::new());
    for (old, new) in SWAPS.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]) {
        edits.extend(text.match_indices(old).map(|(at, _)| (Span::new(at, at + old.len()), new.to_owned())));
    }
    edits.extend(
        word_spans(text).filter_map(|it| Some((it, (it.of(text).parse::<u16>().ok()?.checked_add(1)?).to_string()))),
    );
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let (code, first) = (line.trim(), line.split_whitespace().next().unwrap_or_default());
        let is_call = first.contains('(')
            && first.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && code.ends_with([';', ')']);
        let at = start + line.len() - line.trim_start().len();
        let nothing = if document.path.extension() == "py" { "pass" } else { "{ }" };
        edits.extend(
            (is_call && code.matches('(').count() == code.matches(')').count())
                .then(|| (Span::new(at, at + code.len()), nothing.to_owned())),
        );
        start += line.len();
    }
    edits.retain(|(span, _)| !any_holds(&outline.prose, span.start));
    let strings = outline
        .prose
        .iter()
        .filter(|it| !any_holds(&outline.comments, it.start) && !any_holds(&outline.imports, it.start));
    let plain = strings.filter(|it| it.of(text).matches('"').count() == 2 && it.of(text).ends_with('"'));
    edits.extend(plain.map(|it| (Span { start: it.end - 1, ..*it }, "x\"".to_owned())));
    edits
}
