//! This module replaces a declaration. Its attributes and its doc comment stay, unless the new text brings its own.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Symbol, SymbolId, TOP_LEVEL_NAME};
use symbridge_cache::text::words::word_spans;
use symbridge_cache::text::{Replacement, Span, any_holds};

use super::body::{fit, replace_with_separator};
use super::declarator;
use super::layout::Layout;
use crate::line_ends::to_lf;

/// Puts `body`, which must be a whole declaration, in the place of the declaration `id`.
pub fn replace(document: &Document, id: SymbolId, body: &str) -> Result<Vec<Replacement>> {
    let layout = Layout::of(document);
    let old = layout.symbol(id);
    let code = fit(layout, old.extent, layout.indentation(old.extent.start), body)?;
    layout.check_conditionals(old.extent, &code)?;
    if let Some(statement) = old.statement {
        return Ok(vec![declarator::replace(layout, old, statement, &code)?]);
    }

    // The file is parsed with the new text, to learn what that declares.
    let mut edit = replace_with_separator(layout, old.extent, &code);
    let edited = layout.with(edit.span, &edit.text);
    let written = Span { start: edit.span.start, end: edit.span.start + edit.text.len() as u32 };
    if let Some(new) = successor(old, &edited, written) {
        carry_over(layout, old, Layout::of(&edited), new, &mut edit);
        return Ok(vec![edit]);
    }

    // Top-level statements need not declare anything. And if the body has a syntax error, the check will show where,
    // which helps more than the error below.
    if &*old.name == TOP_LEVEL_NAME || layout.is_damaged_by(&edited) {
        return Ok(vec![edit]);
    }
    Err(Code::InvalidArgument.error(format!(
        "body is no declaration that can stand for {}, which would be lost. \
         Send the whole declaration, its signature included",
        old.name
    )))
}

/// Returns the first declaration in the `written` part of `edited`, if that part can stand for `old`.
///
/// The usual mistake is to send a function's statements without its signature. Those can declare variables, and even
/// functions. So a declaration with a body must be replaced by one of its name, or by another with a body that has no
/// `return` beside it.
fn successor<'a>(old: &Symbol, edited: &'a Document, written: Span) -> Option<&'a Symbol> {
    let symbols = edited.outline.symbols.iter();
    let declared: Vec<&Symbol> = symbols.filter(|symbol| written.holds(symbol.name_span.start)).collect();
    let keeps_name = declared.iter().any(|new| new.name == old.name);
    let is_renamed = || declared.iter().any(|new| has_body(new)) && !has_return_outside(edited, written, &declared);
    let can_stand_for_old = !has_body(old) || keeps_name || is_renamed();
    if can_stand_for_old { declared.first().copied() } else { None }
}

fn has_body(symbol: &Symbol) -> bool {
    symbol.kind.is_callable() || symbol.kind.has_members() || symbol.kind == Kind::Property
}

/// Whether the `written` code has a `return` or `yield` outside all that it has `declared`.
fn has_return_outside(edited: &Document, written: Span, declared: &[&Symbol]) -> bool {
    let text = written.of(edited.source.text());
    for word in word_spans(text) {
        let offset = written.start + word.start;
        if matches!(word.of(text), "return" | "yield")
            && !any_holds(&edited.outline.prose, offset)
            && !declared.iter().any(|symbol| symbol.extent.holds(offset))
        {
            return true;
        }
    }
    false
}

/// Changes `edit` so that the `new` declaration keeps the docstring, attributes and comments of the `old` one, and has
/// none of them twice. `edited` is the file with the edit made.
fn carry_over(layout: Layout<'_>, old: &Symbol, edited: Layout<'_>, new: &Symbol, edit: &mut Replacement) {
    let written_start = edit.span.start;
    let new_start = new.statement.unwrap_or(new.extent).start.max(written_start);
    // This much of the text comes before the declaration, and is comments.
    let lead_length = (new_start - written_start) as usize;

    // The docstring is put in first, because it lies after the attributes, which would move its place.
    if layout.rules.has_docstrings
        && new.doc.is_none()
        && let Some(doc) = old.doc
        && old.extent.covers(doc)
        && let Some(insertion) = insert_docstring(edited, new, &to_lf(doc.of(layout.text)))
    {
        let in_text = Span { start: insertion.span.start - written_start, end: insertion.span.end - written_start };
        edit.text.replace_range(in_text.range(), &insertion.text);
    }

    // Only attributes that lead the declaration count, and not one further in, as in `public @Nullable Cart find()`.
    let brings_attributes = new.attributes.iter().any(|attribute| attribute.start == new.extent.start);
    if !brings_attributes {
        let old_attributes = Span { end: end_of_attributes(layout, old), ..old.extent };
        edit.text.insert_str(lead_length, &to_lf(old_attributes.of(layout.text)));
    }

    let brings_doc = new.doc.is_some_and(|doc| doc.end > written_start && doc.end <= new_start);
    // The old doc comment lies before the replaced span, which is widened so that the new comment replaces it.
    if brings_doc
        && let Some(old_doc) = old.doc
        && old_doc.end <= edit.span.start
    {
        edit.span.start = old_doc.start;
    }
    edit.span.start = start_of_resent_comments(layout, edit.span.start, &edit.text[..lead_length]);
}

/// Makes `docstring` the first statement of a function or class.
fn insert_docstring(layout: Layout<'_>, symbol: &Symbol, docstring: &str) -> Option<Replacement> {
    let colon = colon_after_header(layout, symbol)?;
    let first_statement = layout.next_code(colon + 1);
    let is_function_or_class = symbol.kind.is_type() || symbol.parameters.is_some();
    if !is_function_or_class || first_statement >= symbol.extent.end {
        return None;
    }

    if layout.starts_line(first_statement) {
        let text = format!("\n{}{docstring}", layout.indentation(first_statement));
        return Some(Replacement::insertion(layout.line(colon).end, text));
    }
    // The body is on the header's line, and has to move below the docstring.
    let inner = [layout.indentation(symbol.name_span.start), layout.indentation_unit()].concat();
    Some(Replacement::new(Span { start: colon + 1, end: first_statement }, format!("\n{inner}{docstring}\n{inner}")))
}

/// Finds the first `:` after the symbol's name that is in no bracket, string or comment.
fn colon_after_header(layout: Layout<'_>, symbol: &Symbol) -> Option<u32> {
    let after_name = Span { start: symbol.name_span.end, ..symbol.extent };
    let mut open_brackets = 0usize;
    for (at, character) in after_name.of(layout.text).char_indices() {
        let offset = after_name.start + at as u32;
        if layout.prose_at(offset).is_some() {
            continue;
        }
        match character {
            '(' | '[' | '{' => open_brackets += 1,
            ')' | ']' | '}' => open_brackets = open_brackets.saturating_sub(1),
            ':' if open_brackets == 0 => return Some(offset),
            _ => {}
        }
    }
    None
}

/// Returns where the declaration proper begins, after the attributes that lead it.
fn end_of_attributes(layout: Layout<'_>, symbol: &Symbol) -> u32 {
    let mut end = symbol.extent.start;
    for attribute in &symbol.attributes {
        if attribute.start == end {
            end = layout.next_code(attribute.end);
        }
    }
    end.min(symbol.name_span.start.max(symbol.extent.start))
}

/// Returns where a replacement has to start so as not to double the comment lines that it begins with. Those are
/// `lead`, and some of them may stand above `start` already.
fn start_of_resent_comments(layout: Layout<'_>, start: u32, lead: &str) -> u32 {
    if !layout.starts_line(start) {
        return start;
    }
    let sent: Vec<&str> = lead.trim().lines().map(str::trim).collect();
    let mut above: Vec<Span> = std::iter::successors(layout.line_above(start), |line| layout.line_above(line.start))
        .take(sent.len())
        .collect();
    above.reverse();

    // The longest run of lines that ends just above `start` and that the sent lines begin with is taken.
    for first in 0..above.len() {
        let run = &above[first..];
        if run.iter().zip(&sent).all(|(old, new)| old.of(layout.text).trim() == *new) {
            return layout.end_of_indentation(run[0].start);
        }
    }
    start
}
