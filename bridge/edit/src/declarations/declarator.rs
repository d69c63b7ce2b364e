//! This module edits one of several names that a statement declares, such as `b` in `int a, b = 1;`.
//!
//! A name's *part* is its own share of the statement, which is `a` or `b = 1` there.

use symbridge_base::error::{Code, Result};
use symbridge_cache::syntax::Symbol;
use symbridge_cache::text::words::is_word_char;
use symbridge_cache::text::{Replacement, Span};

use super::body::{replace_with_separator, split_comment};
use super::layout::Layout;
use crate::line_ends::to_lf;

/// Replaces all of `statement` if `code` declares all of its names, and otherwise only the part of `symbol`.
pub(super) fn replace(layout: Layout<'_>, symbol: &Symbol, statement: Span, code: &str) -> Result<Replacement> {
    let symbols = layout.document.outline.symbols.iter();
    let parts: Vec<&Symbol> = symbols.filter(|part| part.statement == Some(statement)).collect();
    let keeps_the_others = |edit: &Replacement| keeps_other_names(layout, symbol, statement, &parts, edit);
    let is_name_only = has_value_elsewhere(layout, symbol, statement);

    // The code is taken for the whole statement if the other names survive that. If there are no others, this proves
    // nothing. So the `b` of `struct a { } b;`, whose type is no part, is never replaced whole. The `a` of
    // `const { a } = c` may be, since its value can change in no other way, but not by a mere name.
    let may_be_whole = parts.len() > 1 || (is_name_only && !code.chars().all(is_word_char));
    let is_old_part = code == symbol.extent.of(layout.text);
    if may_be_whole && !is_old_part {
        let edit = replace_with_separator(layout, statement, code);
        if keeps_the_others(&edit) {
            return Ok(edit);
        }
    }

    // The code may repeat what all the parts share, such as `int`.
    let shared = Span { end: parts[0].extent.start.max(statement.start), ..statement }.of(layout.text);
    let own_part = strip_words(code, shared).unwrap_or(code).trim_end_matches([';', ',']);
    // The `a` of `a, b = 1, 2` can become another name, but cannot be given a value of its own.
    if !is_name_only || own_part.chars().all(is_word_char) {
        let edit = Replacement::new(symbol.extent, own_part);
        let changes_nothing = to_lf(symbol.extent.of(layout.text)) == own_part;
        // A comment at the end of the part would swallow the rest of its line.
        let ends_in_comment = !split_comment(layout, symbol.extent, own_part).1.is_empty();
        if changes_nothing || (!ends_in_comment && keeps_the_others(&edit)) {
            return Ok(edit);
        }
    }

    Err(Code::Refused.error(format!(
        "{} is declared with others in `{}`. Send only its own part, or that whole statement",
        symbol.name,
        statement.of(layout.text).lines().next().unwrap_or_default()
    )))
}

/// Takes `symbol` out of `statement`, with its comma.
pub(super) fn delete(layout: Layout<'_>, symbol: &Symbol, statement: Span) -> Result<Replacement> {
    let span = with_comma(layout, symbol.extent);
    let has_no_comma = span == symbol.extent;
    if has_no_comma || has_value_elsewhere(layout, symbol, statement) {
        return Err(Code::Refused.error(format!(
            "{} cannot be taken out of the statement that declares it with others. \
             Change that statement with apply_edits and replace_text",
            symbol.name
        )));
    }
    Ok(Replacement::new(span, ""))
}

/// Returns a list's `item` with the comma after it, or else with the one before it.
pub(super) fn with_comma(layout: Layout<'_>, item: Span) -> Span {
    let next = layout.next_code(item.end);
    let previous = layout.previous_code(item.start);
    if layout.after(next).starts_with(',') {
        Span { end: layout.offset_of_rest(layout.after(next + 1).trim_start()), ..item }
    } else if layout.before(previous).ends_with(',') {
        Span { start: previous - 1, ..item }
    } else {
        item
    }
}

/// Whether the symbol's part is only its name, because its value comes after all of the statement's names. That is so
/// in `a, b = 1, 2` and in `const { a, b } = c`.
fn has_value_elsewhere(layout: Layout<'_>, symbol: &Symbol, statement: Span) -> bool {
    if symbol.extent != symbol.name_span {
        return false;
    }
    let rest = Span { start: symbol.extent.end, ..statement }.of(layout.text);
    let before_value = rest.split('=').next().unwrap_or_default();
    let is_before_values = layout.rules.values_follow_all_names && rest.contains('=');
    let is_in_pattern = layout.rules.has_destructuring && before_value.contains(['}', ']']);
    is_before_values || is_in_pattern
}

/// Whether `statement` still parses after `edit`, and still declares all of its `parts` other than `symbol`.
fn keeps_other_names(
    layout: Layout<'_>,
    symbol: &Symbol,
    statement: Span,
    parts: &[&Symbol],
    edit: &Replacement,
) -> bool {
    let edited = layout.with(edit.span, &edit.text);
    if layout.is_damaged_by(&edited) {
        return false;
    }

    let new_end = statement.end.max(edit.span.end) + edit.text.len() as u32 - (edit.span.end - edit.span.start);
    let new_statement = Span { end: new_end, ..statement };
    let is_declared = |name: &str| {
        edited.outline.symbols.iter().any(|new| &*new.name == name && new_statement.holds(new.name_span.start))
    };
    parts.iter().all(|part| part.name_span == symbol.name_span || is_declared(&part.name))
}

/// Returns what follows the words of `prefix` in `text`, however the two are spaced.
fn strip_words<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let mut rest = text;
    for word in prefix.split_whitespace() {
        rest = rest.trim_start().strip_prefix(word)?;
    }
    if rest.starts_with(char::is_whitespace) { Some(rest.trim_start()) } else { None }
}
