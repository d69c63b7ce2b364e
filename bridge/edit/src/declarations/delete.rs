//! Removes a declaration with its attributes and doc comment, and closes the gap.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Symbol, SymbolId};
use symbridge_cache::text::{Replacement, Span};

use super::layout::Layout;
use super::replace::is_assigned_apart;

pub fn delete(document: &Document, id: SymbolId) -> Result<Vec<Replacement>> {
    let layout = Layout::of(document);
    let symbol = layout.symbol(id);
    if let Some(statement) = layout.shared_statement(id) {
        let span = with_comma(layout, symbol.extent);
        if span == symbol.extent || symbol.extent == symbol.name_span && is_assigned_apart(layout, symbol, statement) {
            return Err(Code::Refused.error(format!(
                "{} cannot be taken out of the statement that declares it with others. Change that statement with apply_edits and replace_text",
                symbol.name
            )));
        }
        return Ok(vec![Replacement::new(span, "")]);
    }
    if is_dart_representation(layout, symbol) {
        let name = &symbol.name;
        return Err(Code::Refused.error(format!("an extension type cannot do without {name}. Delete the type instead")));
    }
    let mut span = Span { start: layout.start_with_doc(id), ..layout.whole(id) };
    layout.check_conditionals(span, "")?;
    if is_all_of_python_block(layout, span) {
        return Ok(vec![Replacement::new(span, "pass")]);
    }
    if layout.is_list_item(id) && !span.of(layout.text).ends_with(',') {
        span.end = symbol.extent.end;
        let is_closed_by_brace = layout.after(layout.next_code(span.end)).starts_with('}');
        // Before a brace, the comma that is left over is allowed.
        if !(is_closed_by_brace && layout.starts_line(span.start)) {
            return Ok(vec![Replacement::new(with_comma(layout, span), "")]);
        }
    }
    Ok(vec![delete_span(document, span)?])
}

pub fn delete_span(document: &Document, span: Span) -> Result<Replacement> {
    let layout = Layout::of(document);
    layout.check_conditionals(span, "")?;
    let is_alone = layout.starts_line(span.start) && layout.ends_line(span.end);
    Ok(Replacement::new(if is_alone { whole_lines(layout, span) } else { with_spaces(layout, span) }, ""))
}

/// A list's item with the comma after it, or else the one before it.
fn with_comma(layout: Layout<'_>, item: Span) -> Span {
    let (next, previous) = (layout.next_code(item.end), layout.previous_code(item.start));
    if layout.after(next).starts_with(',') {
        Span::new(item.start as usize, layout.text.len() - layout.after(next + 1).trim_start().len())
    } else if layout.before(previous).ends_with(',') {
        Span { start: previous - 1, ..item }
    } else {
        item
    }
}

fn with_spaces(layout: Layout<'_>, span: Span) -> Span {
    match layout.after(span.end).trim_start_matches([' ', '\t']) {
        rest if rest.is_empty() || rest.starts_with(['\r', '\n']) => {
            Span::new(layout.before(span.start).trim_end_matches([' ', '\t']).len(), span.end as usize)
        }
        rest => Span::new(span.start as usize, layout.text.len() - rest.len()),
    }
}

/// Of the blank lines above and below, one run goes too, so that the neighbours stay as far apart.
fn whole_lines(layout: Layout<'_>, span: Span) -> Span {
    let ((above, blanks_start), (below, blanks_end)) = (layout.blanks_above(span.start), layout.blanks_below(span.end));
    let (start, end) = (layout.line(span.start).start, layout.next_line(span.end));
    let own = layout.indentation(span.start).len();
    let is_first = blanks_start == 0 || layout.indentation(blanks_start - 1).len() < own;
    let is_last = layout.after(blanks_end).is_empty() || layout.indentation(blanks_end).len() < own;
    if !is_last && (is_first || below <= above) {
        Span { start, end: blanks_end }
    } else if layout.after(end).is_empty() && !layout.text.ends_with(['\n', '\r']) && blanks_start > 0 {
        Span { start: layout.line(blanks_start - 1).end, end }
    } else {
        Span { start: blanks_start, end }
    }
}

/// The one field in the header of an extension type.
fn is_dart_representation(layout: Layout<'_>, symbol: &Symbol) -> bool {
    let is_before_parenthesis = || layout.after(layout.next_code(symbol.extent.end)).starts_with(')');
    layout.language() == "dart" && symbol.kind == Kind::Field && is_before_parenthesis()
}

fn is_all_of_python_block(layout: Layout<'_>, span: Span) -> bool {
    let (previous, next) = (layout.previous_code(span.start), layout.next_code(span.end));
    let own = layout.indentation(span.start).len() + usize::from(!layout.starts_line(span.start));
    let has_sibling =
        !layout.after(next).is_empty() && (!layout.starts_line(next) || layout.indentation(next).len() >= own);
    layout.language() == "python" && layout.before(previous).ends_with(':') && !has_sibling
}
