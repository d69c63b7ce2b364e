//! Works out a declaration's header and doc comment, once all the comments of its file are known.

use super::declaration::Declaration;
use crate::text::Span;

/// The limit of a shared header, which is the `private int` of `private int a, b;`. Each name gets a copy of it, so
/// without a limit, a long one before very many names could fill the memory.
const MAX_SHARED_BYTES: usize = 4096;

/// The header of `declaration` as it is written, without its attributes and the `comments` in it.
pub(super) fn written(declaration: &Declaration, text: &str, comments: &[Span]) -> String {
    let symbol = &declaration.symbol;
    let end = declaration.header_end.unwrap_or(symbol.extent.end).min(symbol.extent.end);
    let own_header = Span { start: symbol.extent.start, end };

    let mut header = code_within(declaration.shared_header, text, comments, &symbol.attributes);
    header.truncate(header.floor_char_boundary(MAX_SHARED_BYTES));
    header += &code_within(own_header, text, comments, &symbol.attributes);

    // A header that ends where a body or value begins still has the mark that leads to it.
    let length = header.trim_end().trim_end_matches("=>").trim_end_matches([';', ',', ':', '=', ' ']).len();
    header.truncate(length);
    header
}

/// The text of `part` without the comments and attributes in it.
fn code_within(part: Span, text: &str, comments: &[Span], attributes: &[Span]) -> String {
    let mut code = String::new();
    let mut kept_from = part.start;
    for cut in cuts_within(part, comments, attributes) {
        code.push_str(Span { start: kept_from, end: cut.start }.of(text));
        // A comment can lie inside an attribute, and then ends before the text that has been cut already.
        kept_from = kept_from.max(cut.end);
    }
    code + Span { start: kept_from, end: part.end }.of(text)
}

/// The comments and attributes that lie inside `part`, in order.
fn cuts_within(part: Span, comments: &[Span], attributes: &[Span]) -> Vec<Span> {
    let first = comments.partition_point(|comment| comment.end <= part.start);
    let nearby = comments[first..].iter().take_while(|comment| comment.start < part.end);
    let mut cuts: Vec<Span> = nearby.chain(attributes).copied().filter(|cut| part.covers(*cut)).collect();
    cuts.sort_unstable();
    cuts
}

/// The run of doc comments that ends on the line above `start`, or just before it. A doc comment
/// begins its line with one of `prefixes`.
pub(super) fn doc_above(start: u32, text: &str, comments: &[Span], prefixes: &[&str]) -> Option<Span> {
    let above = &comments[..comments.partition_point(|comment| comment.end <= start)];
    let mut doc: Option<Span> = None;
    for comment in above.iter().rev() {
        let gap = Span { start: comment.end, end: doc.map_or(start, |doc| doc.start) }.of(text);
        let is_adjacent = gap.trim_start().is_empty() && gap.matches('\n').count() <= 1;
        let before = Span { start: 0, end: comment.start }.of(text).trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        if !is_adjacent || !starts_line || !prefixes.iter().any(|prefix| comment.of(text).starts_with(prefix)) {
            break;
        }
        doc = Some(Span { start: comment.start, end: doc.map_or(comment.end, |doc| doc.end) });
    }
    doc
}
