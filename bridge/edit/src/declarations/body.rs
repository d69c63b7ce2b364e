//! Code as an agent sends it, indented to fit its place.
//!
//! It may come as the file has it, without any indentation, or with only its first line stripped.

use std::collections::HashSet;

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::text::Span;

use super::layout::{Layout, indentation, is_comment};
use crate::line_ends::to_lf;

/// `body` for the place `span`, on lines indented by `target`. Its first line comes without
/// indentation, and its last without an ending. Lines inside string literals stay as they are.
pub(super) fn fit(layout: Layout<'_>, span: Span, target: &str, body: &str) -> Result<String> {
    let body = to_lf(body);
    let code = body.trim();
    if code.is_empty() {
        return Err(Code::InvalidArgument.error("body is empty. Give the code; to delete, use safe_delete_symbol"));
    }
    let first = body[..body.len() - body.trim_start().len()].rsplit('\n').next().unwrap_or_default();
    let lines: Vec<&str> = code.split('\n').collect();
    if lines.len() == 1 {
        return Ok(code.to_owned());
    }
    let is_literal = literal_lines(layout, span, code);
    let is_movable = |number: usize| number > 0 && !is_literal[number] && !lines[number].trim().is_empty();
    let movable: Vec<&str> = (0..lines.len()).filter(|&it| is_movable(it)).map(|it| lines[it]).collect();
    let old: HashSet<&str> = span.of(layout.text).split(['\n', '\r']).skip(1).collect();
    let base = if first.is_empty() { base_of(lines[0], &movable, target, &old, layout.language()) } else { first };
    let units = units(&movable, base, layout.indentation_unit()).filter(|_| !movable.iter().any(|it| old.contains(it)));
    let moved = |(number, line): (usize, &&str)| match line.strip_prefix(base).filter(|_| is_movable(number)) {
        Some(rest) => {
            let inner = indentation(rest);
            let converted = units.map_or(inner.to_owned(), |(theirs, ours)| inner.replace(theirs, ours));
            [target, &converted, &rest[inner.len()..]].concat()
        }
        None => (*line).to_owned(),
    };
    Ok(lines.iter().enumerate().map(moved).collect::<Vec<_>>().join("\n"))
}

/// The indentation that stands for the declaration's own level, where the first line has none.
fn base_of<'a>(first: &str, rest: &[&str], target: &'a str, old: &HashSet<&str>, language: &str) -> &'a str {
    let known = |shift: &str| rest.iter().filter(|line| old.contains(&*[shift, line].concat())).count();
    let is_directive = |line: &str| line.starts_with('#') && !line.starts_with("#[");
    let starts = |line: &&str, marks: &[char]| line.trim_start().starts_with(marks);
    let is_opened = first.trim_end().ends_with(['(', '[', '{']);
    // Each of these is at the declaration's own level, so unindented code would have it in column 0.
    let is_whole =
        first.trim_end().ends_with([';', '}']) || language == "python" && !first.contains([':', '(', '[', '{', '\\']);
    let has_level_line = is_whole
        || first.starts_with(['@', '[', '#'])
        || first.starts_with("//")
        || first.starts_with("/*")
        || rest.first().is_some_and(|it| starts(it, &['{']))
        || is_opened && rest.iter().any(|it| starts(it, &[')', ']', '}']))
        || !first.trim_end().ends_with([':', '=']) && rest.last().is_some_and(|it| ["}", "end"].contains(&it.trim()));
    let is_in_place = if rest.iter().all(|line| old.contains(line)) {
        true
    } else if rest.iter().any(|line| !line.starts_with(target) && !is_directive(line)) {
        false
    } else if known("") != known(target) && known("").min(known(target)) == 0 && !has_level_line {
        known("") > known(target)
    } else {
        has_level_line || rest.first().is_some_and(|line| indentation(line).len() > target.len())
    };
    if is_in_place { target } else { "" }
}

/// The body's unit of indentation and the file's, if one is tabs and the other spaces.
fn units<'a>(lines: &[&'a str], base: &str, ours: &'a str) -> Option<(&'a str, &'a str)> {
    let inner = lines.iter().filter_map(|line| line.strip_prefix(base)).filter(|line| !line.starts_with(" *"));
    let theirs = inner.map(indentation).filter(|it| !it.is_empty()).min_by_key(|it| it.len())?;
    (theirs.contains('\t') != ours.contains('\t')).then_some((theirs, ours))
}

/// For each line of `code`, whether it begins inside a string. A docstring moves with its code.
fn literal_lines(layout: Layout<'_>, span: Span, code: &str) -> Vec<bool> {
    // Python cannot be read in place before it is indented, and needs no client_env.
    let (document, start): (Document, u32) = match layout.language() {
        "python" => (layout.of_text(code.to_owned()), 0),
        _ => (layout.with(span, &format!("{code}\n")), span.start),
    };
    let trial = Layout::of(&document);
    let is_doc = |prose: &Span| document.outline.symbols.iter().any(|it| it.doc.is_some_and(|doc| doc.covers(*prose)));
    let literal_at = |at: u32| trial.prose_at(at).filter(|it| !is_comment(it.of(trial.text)) && !is_doc(it));
    // A here-document's text begins after a line end, not before it.
    let has_heredocs = matches!(layout.language(), "bash" | "php" | "ruby");
    let is_heredoc = |at: u32| {
        let text = trial.line(at).of(trial.text);
        has_heredocs && literal_at(at).is_some() && !text.starts_with(['"', '\''])
    };
    let breaks = code.match_indices('\n').map(|(at, _)| start + at as u32);
    std::iter::once(false).chain(breaks.map(|at| literal_at(at).is_some() || is_heredoc(at + 1))).collect()
}

/// `code` without the comment at its end, and that comment with the space before it.
pub(super) fn split_comment<'a>(layout: Layout<'_>, span: Span, code: &'a str) -> (&'a str, &'a str) {
    let last_line = code.rsplit('\n').next().unwrap_or_default();
    if !last_line.contains(['/', '#']) {
        return (code, "");
    }
    let document = layout.with(span, &format!("{code}\n"));
    let end = Layout::of(&document).previous_code(span.start + code.len() as u32).saturating_sub(span.start);
    code.split_at_checked(end as usize).filter(|_| end > 0).unwrap_or((code, ""))
}
