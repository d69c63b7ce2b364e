//! Rewrites the common Kotlin that the grammar misreads.

use super::tokens::{bracket_step, tokens};
use crate::text::Span;

/// The words that a declaration can go on with after its annotations.
const OPENING_WORDS: &[&str] = &[
    "abstract",
    "actual",
    "annotation",
    "class",
    "const",
    "data",
    "enum",
    "expect",
    "external",
    "fun",
    "infix",
    "inline",
    "interface",
    "internal",
    "lateinit",
    "object",
    "open",
    "operator",
    "private",
    "public",
    "sealed",
    "suspend",
    "tailrec",
    "typealias",
    "val",
    "value",
    "var",
];

pub(super) fn mask(text: &str) -> Vec<u8> {
    let mut masked = text.as_bytes().to_vec();
    // The grammar does not know the prefix of `$$"..."`.
    text.match_indices("$$\"").for_each(|(at, _)| masked[at..at + 2].fill(b' '));
    hide_annotations(text, &mut masked);
    join_constructors(text, &mut masked);
    masked
}

/// Outside a class, `@Service @Named("cart") class Cart {}` is read as an expression. Shown as `open`,
/// the annotations still lie inside the declaration's node.
fn hide_annotations(text: &str, masked: &mut [u8]) {
    let mut end = 0;
    for (start, _) in text.match_indices('@').filter(|&(at, _)| at == 0 || text[..at].ends_with('\n')) {
        if start < end {
            continue;
        }
        let Some(annotations) = leading_annotations(text, start) else { return };
        end = annotations.last().map_or(start, |last| last.end as usize);
        let next = tokens(&text[end..]).find(|token| !token.is_comment());
        if end - start >= "open".len() && next.is_some_and(|it| OPENING_WORDS.contains(&it.text)) {
            masked[start..end].fill(b' ');
            masked[start..start + "open".len()].copy_from_slice(b"open");
        }
    }
}

/// The run of annotations that begins at `start`, or `None` if it lasts to the end of the text.
pub(super) fn leading_annotations(text: &str, start: usize) -> Option<Vec<Span>> {
    let mut annotations: Vec<Span> = Vec::new();
    let mut depth = 0;
    for token in tokens(text.get(start..)?) {
        let span = Span { start: start as u32 + token.span.start, end: start as u32 + token.span.end };
        match annotations.last_mut() {
            _ if depth == 0 && token.text == "@" => annotations.push(span),
            Some(last) if depth > 0 || last.end == span.start && !token.is_comment() => last.end = span.end,
            _ => return Some(annotations),
        }
        depth += bracket_step(token.text);
    }
    None
}

/// A line end between a class's name and its `constructor` would end the class.
fn join_constructors(text: &str, masked: &mut [u8]) {
    let (mut start, mut header_end) = (0, None);
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        let is_constructor = code.split_once("constructor(").is_some_and(|(before, _)| !before.contains("class "));
        if let Some(end) = header_end.filter(|_| is_constructor) {
            masked[end..start].iter_mut().filter(|byte| byte.is_ascii_whitespace()).for_each(|byte| *byte = b' ');
        }
        if code.contains("class ") && !code.contains(['{', '/', '*']) && !code.ends_with([')', '(']) {
            header_end = Some(start + line.trim_end().len());
        } else if is_constructor || !code.starts_with('@') || code.contains("//") {
            header_end = None;
        }
        start += line.len();
    }
}
