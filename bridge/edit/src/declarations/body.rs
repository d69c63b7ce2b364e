//! This module fits the code that an agent sends to its place in a file.
//!
//! The code, called the *body*, may come indented as the file has it, without any indentation, or with only its first
//! line stripped. `target` is always the indentation that the declaration is to have in the file.

use std::collections::HashSet;

use symbridge_base::error::{Code, Result};
use symbridge_cache::text::{Replacement, Span};

use super::layout::{Layout, continues_block_comment, indentation};
use crate::line_ends::to_lf;

/// Indents `body` for the place `span`, whose lines are indented by `target`.
///
/// The result's first line has no indentation, and its last has no ending. Lines inside string literals stay as they
/// are.
pub(super) fn fit(layout: Layout<'_>, span: Span, target: &str, body: &str) -> Result<String> {
    let body = to_lf(body);
    let code = body.trim();
    if code.is_empty() {
        return Err(Code::InvalidArgument.error("body is empty. Give the code; to delete, use safe_delete_symbol"));
    }
    let lines: Vec<&str> = code.split('\n').collect();
    if lines.len() == 1 {
        return Ok(code.to_owned());
    }

    let is_literal = lines_in_literals(layout, span, code);
    // A line is movable if its indentation may be changed. The first line is placed by the caller.
    let is_movable = |number: usize| number > 0 && !is_literal[number] && !lines[number].trim().is_empty();
    let movable: Vec<&str> =
        (0..lines.len()).filter(|&number| is_movable(number)).map(|number| lines[number]).collect();
    let old_lines: HashSet<&str> = span.of(layout.text).split(['\n', '\r']).skip(1).collect();

    // `base` is the indentation that the declaration has in the body. Each movable line gets `target` in its place.
    let leading_space = &body[..body.len() - body.trim_start().len()];
    let mut base = leading_space.rsplit('\n').next().unwrap_or_default();
    if base.is_empty() && is_indented_already(layout, lines[0], &movable, target, &old_lines) {
        base = target;
    }
    // A body that repeats lines of the file has the file's kind of indentation.
    let repeats_old_lines = movable.iter().any(|line| old_lines.contains(line));
    let conversion = if repeats_old_lines { None } else { unit_conversion(&movable, base, layout.indentation_unit()) };

    let mut fitted = Vec::new();
    for (number, line) in lines.iter().enumerate() {
        match line.strip_prefix(base) {
            Some(rest) if is_movable(number) => fitted.push(reindented(rest, target, conversion)),
            _ => fitted.push((*line).to_owned()),
        }
    }
    Ok(fitted.join("\n"))
}

/// Splits `code`, which is to go at `span`, before the comment at its end. The comment keeps the space before it.
pub(super) fn split_comment<'a>(layout: Layout<'_>, span: Span, code: &'a str) -> (&'a str, &'a str) {
    // Parsing is not worth it for a line that can hold no comment. The signs are those of `//`, `*/`, `#` and Lua's `--`.
    let last_line = code.rsplit('\n').next().unwrap_or_default();
    if !last_line.contains(['/', '#', '-']) {
        return (code, "");
    }

    let edited = layout.with(span, &format!("{code}\n"));
    let code_length = Layout::of(&edited).previous_code(span.start + code.len() as u32).saturating_sub(span.start);
    // Code that is nothing but a comment is not split.
    if code_length == 0 {
        return (code, "");
    }
    code.split_at_checked(code_length as usize).unwrap_or((code, ""))
}

/// Puts `code` in place of `extent`, and takes care of the `,` or `;` that follows `extent` in the file.
///
/// For `A` in `A,`, the code `B,` gives `B,` and not `B,,`. The code `B // why` gives `B, // why`.
pub(super) fn replace_with_separator(layout: Layout<'_>, extent: Span, code: &str) -> Replacement {
    let (code, comment) = split_comment(layout, extent, code);

    // The old separator is replaced too if the code brings its own, or if it has to move before a comment.
    let mut span = extent;
    let mut separator = "";
    if let Some(at) = layout.separator_after(extent) {
        let old_separator = &layout.after(at)[..1];
        if !comment.is_empty() || code.ends_with(old_separator) {
            span.end = at + 1;
            separator = old_separator;
        }
    }
    let mut text = [code.strip_suffix(separator).unwrap_or(code), separator, comment].concat();
    if comment.is_empty() {
        return Replacement { span, text };
    }

    let rest_of_line = Span { start: span.end, end: layout.line(span.end).end };
    if comment.trim() == rest_of_line.of(layout.text).trim() {
        // The comment was sent again, and must not be doubled.
        span.end = rest_of_line.end;
    } else if !comment.ends_with("*/") && !layout.ends_line(span.end) {
        // The comment would swallow the code after it.
        text.extend(["\n", layout.indentation(span.start)]);
    }
    Replacement { span, text }
}

/// One level of indentation in the body and in the file, where one is tabs and the other spaces.
#[derive(Clone, Copy)]
struct Conversion<'a> {
    from: &'a str,
    to: &'a str,
}

/// Indents `line`, which has only its indentation within the declaration, by `target`.
fn reindented(line: &str, target: &str, conversion: Option<Conversion<'_>>) -> String {
    let Some(Conversion { from, to }) = conversion else { return [target, line].concat() };
    let inner = indentation(line);
    [target, &inner.replace(from, to), &line[inner.len()..]].concat()
}

/// Returns the conversion that is needed if `lines` are indented with tabs and the file with spaces, or the reverse.
/// The least indentation beyond `base` is taken for one level.
fn unit_conversion<'a>(lines: &[&'a str], base: &str, file_unit: &'a str) -> Option<Conversion<'a>> {
    let inner_lines = lines.iter().filter_map(|line| line.strip_prefix(base));
    let indentations = inner_lines.filter(|line| !continues_block_comment(line)).map(indentation);
    let body_unit = indentations.filter(|unit| !unit.is_empty()).min_by_key(|unit| unit.len())?;
    if body_unit.contains('\t') == file_unit.contains('\t') {
        return None;
    }
    Some(Conversion { from: body_unit, to: file_unit })
}

/// Guesses whether the `rest` of a body whose `first` line has no indentation is indented by `target` all the same.
fn is_indented_already(
    layout: Layout<'_>,
    first: &str,
    rest: &[&str],
    target: &str,
    old_lines: &HashSet<&str>,
) -> bool {
    // Lines that are all copied from the old declaration have the indentation of the file.
    if rest.iter().all(|line| old_lines.contains(line)) {
        return true;
    }
    // A directive such as `#if` stands at the margin however deep its code is, so it says nothing of the indentation.
    // `#[` begins an attribute, which is indented like code.
    let is_directive = |line: &str| line.starts_with('#') && !line.starts_with("#[");
    if rest.iter().any(|line| !line.starts_with(target) && !is_directive(line)) {
        return false;
    }
    // If the body were unindented, a line at the declaration's own level, such as its `}`, would be at the margin. But
    // every line starts with `target`.
    if has_line_at_own_level(layout, first, rest) {
        return true;
    }

    // The old text decides if it has some of the lines as they were sent, or once `target` is added, but not both.
    let known_as_sent = rest.iter().any(|line| old_lines.contains(line));
    let known_if_indented = rest.iter().any(|line| old_lines.contains(&*[target, line].concat()));
    if known_as_sent != known_if_indented {
        return known_as_sent;
    }
    // The second line is then taken to be inside the declaration, and so deeper than the declaration itself.
    rest.first().is_some_and(|line| indentation(line).len() > target.len())
}

/// Whether any of the `rest` of the lines must be at the same level as the `first`.
fn has_line_at_own_level(layout: Layout<'_>, first: &str, rest: &[&str]) -> bool {
    let starts_with = |line: &str, signs: &[char]| line.trim_start().starts_with(signs);
    let first_ends_with = |signs: &[char]| first.trim_end().ends_with(signs);

    // After a whole statement, the next line begins another. Python has no sign for the end of one, so there a line is
    // taken for whole if nothing in it could open a block or a bracket, or continue the line: `limit = 10`.
    let may_go_on = first.contains([':', '(', '[', '{', '\\']);
    let is_whole_statement = first_ends_with(&[';', '}']) || (layout.rules.indentation_is_syntax() && !may_go_on);
    // The declaration itself follows `@cache`, `[Fact]`, `#[test]` or a comment, at the same level.
    let is_attribute_or_comment =
        first.starts_with(['@', '[', '#']) || first.starts_with("//") || first.starts_with("/*");
    let brace_follows = rest.first().is_some_and(|line| starts_with(line, &['{']));
    let closes_its_bracket =
        first_ends_with(&['(', '[', '{']) && rest.iter().any(|line| starts_with(line, &[')', ']', '}']));
    // A `}` or `end` on the last line closes the declaration. But after a first line such as `def f():` or `Cart a =`,
    // it may close something inside the declaration.
    let ends_with_closer =
        !first_ends_with(&[':', '=']) && rest.last().is_some_and(|line| ["}", "end"].contains(&line.trim()));

    is_whole_statement || is_attribute_or_comment || brace_follows || closes_its_bracket || ends_with_closer
}

/// Says for each line of `code` whether it begins inside a string. A docstring does not count, as it moves with its
/// code.
fn lines_in_literals(layout: Layout<'_>, span: Span, code: &str) -> Vec<bool> {
    // Where indentation is syntax, the code cannot be parsed in its place before it is indented. But it parses alone.
    let (document, start) = if layout.rules.indentation_is_syntax() {
        (layout.with_only(code.to_owned()), 0)
    } else {
        (layout.with(span, &format!("{code}\n")), span.start)
    };
    let parsed = Layout::of(&document);

    let mut in_literal = vec![false];
    for (at, _) in code.match_indices('\n') {
        let line_end = start + at as u32;
        in_literal.push(is_in_literal(parsed, line_end) || begins_heredoc_line(parsed, line_end + 1));
    }
    in_literal
}

/// Whether `offset` is in a string that is no docstring.
fn is_in_literal(layout: Layout<'_>, offset: u32) -> bool {
    let Some(prose) = layout.prose_at(offset) else { return false };
    let mut docs = layout.document.outline.symbols.iter().filter_map(|symbol| symbol.doc);
    layout.comment_at(offset).is_none() && !docs.any(|doc| doc.covers(prose))
}

/// Whether the line that begins at `line_start` is in a here-document, such as the lines after `cat <<END`.
fn begins_heredoc_line(layout: Layout<'_>, line_start: u32) -> bool {
    // The line end before the first line of a here-document is not part of the string, so the start of the line is
    // tested. A quote there is taken to open an ordinary string, whose line may be indented.
    layout.rules.has_heredocs
        && is_in_literal(layout, line_start)
        && !layout.line(line_start).of(layout.text).starts_with(['"', '\''])
}
