//! Replaces a declaration. Attributes and a doc comment stay unless the new text brings its own.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Symbol, SymbolId, TOP_LEVEL_NAME};
use symbridge_cache::text::words::{is_word_char, word_spans};
use symbridge_cache::text::{Replacement, Span, any_holds};

use super::body::{fit, split_comment};
use super::layout::Layout;
use crate::line_ends::to_lf;

pub fn replace(document: &Document, id: SymbolId, body: &str) -> Result<Vec<Replacement>> {
    let layout = Layout::of(document);
    let symbol = layout.symbol(id);
    let target = layout.indentation(symbol.extent.start);
    let code = fit(layout, symbol.extent, target, body)?;
    layout.check_conditionals(symbol.extent, &code)?;
    if let Some(statement) = symbol.statement {
        return replace_declarator(layout, symbol, statement, &code).map(|it| vec![it]);
    }
    let Replacement { mut span, mut text } = with_separator(layout, symbol.extent, &code);
    let trial = layout.with(span, &text);
    let written = Span::new(span.start as usize, span.start as usize + text.len());
    let declared: Vec<&Symbol> = trial.outline.symbols.iter().filter(|it| written.holds(it.name_span.start)).collect();
    let Some(new) = declared.first().filter(|_| can_stand_for(symbol, &declared, &trial, written)) else {
        // A syntax error says more than this does, and the gate will show it.
        let is_excused = &*symbol.name == TOP_LEVEL_NAME || is_more_damaged(document, &trial);
        return is_excused.then(|| vec![Replacement { span, text }]).ok_or_else(|| {
            Code::InvalidArgument.error(format!(
                "body is no declaration that can stand for {}, which would be lost. Send the whole declaration, its signature included",
                symbol.name
            ))
        });
    };
    let new_start = new.statement.unwrap_or(new.extent).start.max(written.start);
    let lead_length = (new_start - written.start) as usize;
    if let Some(doc) =
        symbol.doc.filter(|doc| symbol.extent.covers(*doc) && new.doc.is_none() && layout.language() == "python")
        && let Some(edit) = docstring_into(Layout::of(&trial), new, &to_lf(doc.of(layout.text)))
    {
        text.replace_range(
            (edit.span.start - written.start) as usize..(edit.span.end - written.start) as usize,
            &edit.text,
        );
    }
    if new.attributes.iter().all(|it| it.start != new.extent.start) {
        let kept = Span { end: end_of_attributes(layout, symbol), ..symbol.extent };
        text.insert_str(lead_length, &to_lf(kept.of(layout.text)));
    }
    let brings_doc = new.doc.is_some_and(|doc| doc.end > written.start && doc.end <= new_start);
    span.start = match symbol.doc.filter(|doc| brings_doc && doc.end <= span.start) {
        Some(doc) => doc.start,
        None => span.start,
    };
    span.start = start_of_resent(layout, span.start, &text[..lead_length]);
    Ok(vec![Replacement { span, text }])
}

/// A function's statements, sent without its signature, can declare variables and even functions.
fn can_stand_for(old: &Symbol, declared: &[&Symbol], trial: &Document, written: Span) -> bool {
    let has_body =
        |symbol: &Symbol| symbol.kind.is_callable() || symbol.kind.has_members() || symbol.kind == Kind::Property;
    let is_loose = |at: u32| !any_holds(&trial.outline.prose, at) && !declared.iter().any(|it| it.extent.holds(at));
    let mut words = word_spans(written.of(trial.source.text()))
        .map(|it| Span { start: written.start + it.start, end: written.start + it.end });
    let returns = words.any(|it| matches!(it.of(trial.source.text()), "return" | "yield") && is_loose(it.start));
    !has_body(old)
        || declared.iter().any(|it| it.name == old.name)
        || declared.iter().any(|it| has_body(it)) && !returns
}

/// Makes `docstring` the first statement of a Python function or class.
fn docstring_into(layout: Layout<'_>, symbol: &Symbol, docstring: &str) -> Option<Replacement> {
    let (start, mut depth) = (symbol.name_span.end, 0usize);
    let header = Span { start, ..symbol.extent }.of(layout.text).char_indices().map(|(at, it)| (start + at as u32, it));
    let ends_header = |(_, character): &(u32, char)| {
        depth =
            (depth + usize::from("([{".contains(*character))).saturating_sub(usize::from(")]}".contains(*character)));
        depth == 0 && *character == ':'
    };
    let (colon, _) = header.filter(|(at, _)| layout.prose_at(*at).is_none()).find(ends_header)?;
    let first = Some(layout.next_code(colon + 1))
        .filter(|&it| it < symbol.extent.end && (symbol.kind.is_type() || symbol.parameters.is_some()))?;
    Some(match layout.starts_line(first) {
        true => Replacement::insertion(layout.line(colon).end, format!("\n{}{docstring}", layout.indentation(first))),
        false => {
            let inner = [layout.indentation(symbol.name_span.start), layout.indentation_unit()].concat();
            Replacement::new(Span { start: colon + 1, end: first }, format!("\n{inner}{docstring}\n{inner}"))
        }
    })
}

/// Where the declaration proper begins, after the attributes that lead it.
fn end_of_attributes(layout: Layout<'_>, symbol: &Symbol) -> u32 {
    let step = |at: u32, attribute: &Span| if attribute.start == at { layout.next_code(attribute.end) } else { at };
    symbol.attributes.iter().fold(symbol.extent.start, step).min(symbol.name_span.start.max(symbol.extent.start))
}

/// Comment lines that the new text begins with, and that stand above `start` already, are not doubled.
fn start_of_resent(layout: Layout<'_>, start: u32, lead: &str) -> u32 {
    let lines: Vec<&str> = lead.trim().lines().map(str::trim).collect();
    let above = |line: &Span| Some(layout.line(line.start.checked_sub(1)?));
    let old: Vec<Span> = std::iter::successors(above(&layout.line(start)), above).take(lines.len()).collect();
    let is_resent = |count: &usize| {
        old[..*count].iter().rev().map(|line| line.of(layout.text).trim()).eq(lines[..*count].iter().copied())
    };
    let first = (1..=old.len()).rev().find(is_resent).filter(|_| layout.starts_line(start)).map(|it| old[it - 1].start);
    first.map_or(start, |line| line + layout.indentation(line).len() as u32)
}

/// `code` in place of `extent`, with neither two separators after it nor a comment before one.
fn with_separator(layout: Layout<'_>, extent: Span, code: &str) -> Replacement {
    let (code, comment) = split_comment(layout, extent, code);
    let ends_alike = |at: &u32| !comment.is_empty() || code.ends_with(&layout.after(*at)[..1]);
    let (span, separator) = match layout.separator_after(extent).filter(ends_alike) {
        Some(at) => (Span { end: at + 1, ..extent }, &layout.after(at)[..1]),
        None => (extent, ""),
    };
    let mut text = [code.strip_suffix(separator).unwrap_or(code), separator, comment].concat();
    let rest = Span { start: span.end, end: layout.line(span.end).end };
    if !comment.is_empty() && comment.trim() == rest.of(layout.text).trim() {
        return Replacement::new(Span { end: rest.end, ..span }, text);
    }
    if !comment.is_empty() && !comment.ends_with("*/") && !layout.ends_line(span.end) {
        text.extend(["\n", layout.indentation(span.start)]);
    }
    Replacement { span, text }
}

/// One of the names in `int a, b;`: that name's part, or the statement if `code` declares them all.
fn replace_declarator(layout: Layout<'_>, symbol: &Symbol, statement: Span, code: &str) -> Result<Replacement> {
    let document = layout.document;
    let parts: Vec<&Symbol> = document.outline.symbols.iter().filter(|it| it.statement == Some(statement)).collect();
    let keeps_the_others = |edit: &Replacement| {
        let trial = layout.with(edit.span, &edit.text);
        let end = statement.end.max(edit.span.end) + edit.text.len() as u32 - (edit.span.end - edit.span.start);
        let is_kept = |part: &&Symbol| {
            let is_there = |it: &Symbol| it.name == part.name && Span { end, ..statement }.holds(it.name_span.start);
            part.name_span == symbol.name_span || trial.outline.symbols.iter().any(is_there)
        };
        !is_more_damaged(document, &trial) && parts.iter().all(is_kept)
    };
    let header = Span { end: parts[0].extent.start.max(statement.start), ..statement }.of(layout.text);
    let own = without_words(code, header).unwrap_or(code).trim_end_matches([';', ',']);
    // In `a, b = 1, 2` the value is not beside its name, so only the name can be replaced.
    let is_name_only = symbol.extent == symbol.name_span && is_assigned_apart(layout, symbol, statement);
    let in_part = (!is_name_only || own.chars().all(is_word_char)).then(|| Replacement::new(symbol.extent, own));
    let in_whole = (parts.len() > 1 || is_name_only).then(|| with_separator(layout, statement, code));
    let is_whole = |edit: &Replacement| code != symbol.extent.of(layout.text) && keeps_the_others(edit);
    let is_part = |edit: &Replacement| to_lf(edit.span.of(layout.text)) == edit.text || keeps_the_others(edit);
    in_whole.filter(is_whole).or(in_part.filter(is_part)).ok_or_else(|| {
        Code::Refused.error(format!(
            "{} is declared with others in `{}`. Send only its own part, or that whole statement",
            symbol.name,
            statement.of(layout.text).lines().next().unwrap_or_default()
        ))
    })
}

/// Whether the statement gives its values after all of its names.
pub(super) fn is_assigned_apart(layout: Layout<'_>, symbol: &Symbol, statement: Span) -> bool {
    let rest = Span { start: symbol.extent.end, ..statement }.of(layout.text);
    matches!(layout.language(), "python" | "go" | "ruby") && rest.contains('=')
        || layout.language() == "typescript" && rest.split('=').next().is_some_and(|it| it.contains(['}', ']']))
}

/// What follows `prefix` in `text`, however the two are spaced.
fn without_words<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let rest = prefix.split_whitespace().try_fold(text, |rest, word| rest.trim_start().strip_prefix(word))?;
    rest.starts_with(char::is_whitespace).then(|| rest.trim_start())
}

fn is_more_damaged(before: &Document, after: &Document) -> bool {
    after.outline.damage.len() > before.outline.damage.len()
}
