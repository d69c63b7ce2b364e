//! Rewrites the common Kotlin that the grammar misreads.

use crate::languages::lexer::{bracket_step, tokens};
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

/// A modifier that any declaration may have, and that stands in for its annotations.
const STAND_IN: &[u8] = b"open";

/// Returns `text` as the grammar is to see it.
pub(in crate::languages) fn mask(text: &str) -> Vec<u8> {
    let mut masked = text.as_bytes().to_vec();
    // The grammar does not know the prefix of `$$"..."`.
    for (at, _) in text.match_indices("$$\"") {
        masked[at..at + 2].fill(b' ');
    }
    hide_annotations(text, &mut masked);
    join_constructors(text, &mut masked);

    // The grammar's scanner skips an annotation up to a blank or a line end. At the end of the input
    // it loops for ever, in a place where no time limit can stop it.
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    if last_line.contains('@') {
        masked.push(b'\n');
    }
    masked
}

/// Overwrites the annotations of top-level declarations with [`STAND_IN`].
///
/// Outside a class, the grammar reads `@Service @Named("cart") class Cart {}` as an expression. Blanks would mend that
/// too, but with a modifier in their place the annotations still lie inside the declaration's node.
fn hide_annotations(text: &str, masked: &mut [u8]) {
    // Where the last run of annotations ends. An `@` before that has been dealt with as part of the run.
    let mut end = 0;
    for (start, _) in text.match_indices('@') {
        // Only a declaration that is not indented is taken to be outside a class.
        let starts_line = start == 0 || text[..start].ends_with('\n');
        if !starts_line || start < end {
            continue;
        }
        let Some(annotations) = leading_annotations(text, start) else { return };
        end = annotations.last().map_or(start, |last| last.end as usize);
        let next = tokens(&text[end..]).find(|token| !token.is_comment());
        // No byte may move, so a run that is too short to hold the stand-in, such as `@A`, stays as it is.
        if end - start >= STAND_IN.len() && next.is_some_and(|next| OPENING_WORDS.contains(&next.text)) {
            masked[start..end].fill(b' ');
            masked[start..start + STAND_IN.len()].copy_from_slice(STAND_IN);
        }
    }
}

/// The run of annotations that begins at `start`, or `None` if it lasts to the end of the text.
pub(in crate::languages) fn leading_annotations(text: &str, start: usize) -> Option<Vec<Span>> {
    let mut annotations: Vec<Span> = Vec::new();
    let mut depth = 0;
    for token in tokens(text.get(start..)?) {
        let span = token.span.shifted(start as u32);
        if depth == 0 && token.text == "@" {
            annotations.push(span);
        } else if let Some(last) = annotations.last_mut()
            // Outside its parentheses, an annotation goes on until the first blank or comment.
            && (depth > 0 || (last.end == span.start && !token.is_comment()))
        {
            last.end = span.end;
        } else {
            return Some(annotations);
        }
        depth += bracket_step(token.text);
    }
    None
}

/// Blanks the line ends between a class's name and its `constructor`, at which the grammar would end the class.
///
/// The three lines `class Store`, `@Inject` and `internal constructor(val name: String)` become one.
fn join_constructors(text: &str, masked: &mut [u8]) {
    let mut line_start = 0;
    // The end of a line such as `class Cart`, while only annotations have followed it.
    let mut header_end: Option<usize> = None;
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        // In `class Cart constructor(`, the constructor belongs to its own line, and not to a class above.
        let is_constructor = code.split_once("constructor(").is_some_and(|(before, _)| !before.contains("class "));
        if is_constructor && let Some(header_end) = header_end {
            for byte in &mut masked[header_end..line_start] {
                if byte.is_ascii_whitespace() {
                    *byte = b' ';
                }
            }
        }

        // A line with `/` or `*` may be or hold a comment, and a `//` would swallow the lines that are joined to it.
        let is_class_without_body_or_parameters =
            code.contains("class ") && !code.contains(['{', '/', '*']) && !code.ends_with([')', '(']);
        let is_annotation_without_comment = code.starts_with('@') && !code.contains("//");
        if is_class_without_body_or_parameters {
            header_end = Some(line_start + line.trim_end().len());
        } else if is_constructor || !is_annotation_without_comment {
            header_end = None;
        }
        line_start += line.len();
    }
}
