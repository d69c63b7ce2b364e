//! This module removes a declaration with its attributes and doc comment, and closes the gap.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::editing::Blocks;
use symbridge_cache::syntax::{Kind, SymbolId};
use symbridge_cache::text::{Replacement, Span};

use super::declarator::{self, with_comma};
use super::layout::{BLANKS, Layout, has_own_lines};

/// Removes the declaration `id`.
pub fn delete(document: &Document, id: SymbolId) -> Result<Vec<Replacement>> {
    let layout = Layout::of(document);
    let symbol = layout.symbol(id);
    if let Some(statement) = layout.shared_statement(id) {
        return Ok(vec![declarator::delete(layout, symbol, statement)?]);
    }
    // Dart's `extension type Id(int value)` must have its one field.
    if layout.rules.header_field_is_required
        && symbol.kind == Kind::Field
        && layout.code_after(symbol.extent.end).starts_with(')')
    {
        let name = &symbol.name;
        return Err(Code::Refused.error(format!("an extension type cannot do without {name}. Delete the type instead")));
    }

    let mut span = Span { start: layout.start_with_doc(id), ..layout.whole(id) };
    layout.check_conditionals(span, "")?;
    // An indented block cannot be empty, so its only statement gives way to a placeholder such as `pass`.
    if let Blocks::Indented { placeholder } = layout.rules.blocks
        && is_all_of_indented_block(layout, span)
    {
        return Ok(vec![Replacement::new(span, placeholder)]);
    }

    let is_last_item = layout.is_list_item(id) && !span.of(layout.text).ends_with(',');
    if is_last_item {
        // A `;` after it ends the whole list, and stays.
        span.end = symbol.extent.end;
        // The last item has no comma of its own, so the comma before it has to go. But a trailing comma is allowed
        // before a `}`, so there an item that begins its line is deleted without touching the line above.
        let may_leave_comma = layout.code_after(span.end).starts_with('}') && layout.starts_line(span.start);
        if !may_leave_comma {
            return Ok(vec![Replacement::new(with_comma(layout, span), "")]);
        }
    }
    Ok(vec![delete_span(document, span)?])
}

/// Removes `span`, with its lines if it has them to itself, and otherwise with the spaces on one side.
pub fn delete_span(document: &Document, span: Span) -> Result<Replacement> {
    let layout = Layout::of(document);
    layout.check_conditionals(span, "")?;
    let span = if has_own_lines(document, span) { with_lines(layout, span) } else { with_spaces(layout, span) };
    Ok(Replacement::new(span, ""))
}

/// Widens `span` by the spaces after it, or by those before it if it ends its line.
fn with_spaces(layout: Layout<'_>, span: Span) -> Span {
    let rest = layout.after(span.end).trim_start_matches(BLANKS);
    if rest.is_empty() || rest.starts_with(['\r', '\n']) {
        Span { start: layout.before(span.start).trim_end_matches(BLANKS).len() as u32, ..span }
    } else {
        Span { end: layout.offset_of_rest(rest), ..span }
    }
}

/// Widens `span` to whole lines. The blank lines above it or those below go too, so that the neighbours end up as far
/// apart as the farther of them was.
fn with_lines(layout: Layout<'_>, span: Span) -> Span {
    let above = layout.blanks_above(span.start);
    let below = layout.blanks_below(span.end);
    let depth = layout.indentation(span.start).len();
    let is_first_in_block = above.span.start == 0 || layout.indentation(above.span.start - 1).len() < depth;
    let is_last_in_block = layout.after(below.span.end).is_empty() || layout.indentation(below.span.end).len() < depth;

    // The blank lines below go if they are the fewer, or would begin the block. Otherwise those above go.
    if !is_last_in_block && (is_first_in_block || below.count <= above.count) {
        return Span { start: layout.line(span.start).start, end: below.span.end };
    }

    let end = layout.next_line(span.end);
    let is_unended_last_line = layout.after(end).is_empty() && !layout.text.ends_with(['\n', '\r']);
    match layout.line_above(above.span.start) {
        // A file that had no final line end has none afterwards.
        Some(previous_line) if is_unended_last_line => Span { start: previous_line.end, end },
        _ => Span { start: above.span.start, end },
    }
}

/// Whether `span` is the only statement after a `:`.
fn is_all_of_indented_block(layout: Layout<'_>, span: Span) -> bool {
    // In `class A: x = 1`, the block is on the line of its header. It counts as one deeper than that line, so that a
    // next line at the level of `class` is not taken for part of it.
    let depth = layout.indentation(span.start).len() + usize::from(!layout.starts_line(span.start));
    let next = layout.next_code(span.end);
    let has_next_statement =
        !layout.after(next).is_empty() && (!layout.starts_line(next) || layout.indentation(next).len() >= depth);
    layout.code_before(span.start).ends_with(':') && !has_next_statement
}
