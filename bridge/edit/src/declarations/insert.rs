//! This module puts a new declaration beside another, spaced like its neighbours.

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::editing::MethodPlace;
use symbridge_cache::syntax::SymbolId;
use symbridge_cache::text::words::words;
use symbridge_cache::text::{Replacement, Span};

use super::body::{fit, split_comment};
use super::layout::{Layout, empty_at};

const MAX_BLANK_LINES: usize = 2;
/// Modifiers can come before the keyword of a method in an `impl` block, as in `pub(crate) async fn`.
const MAX_WORDS_TO_KEYWORD: usize = 5;

/// Puts `body` before the declaration `id`, and before the comments that belong to it.
pub fn insert_before(document: &Document, id: SymbolId, body: &str) -> Result<Vec<Replacement>> {
    let layout = Layout::of(document);
    let start = start_with_comments(layout, id);
    let indentation = layout.indentation(start);
    let mut code = fit(layout, empty_at(start), indentation, body)?;
    if layout.is_list_item(id) {
        code = ending_with(layout, start, &code, ",");
    }

    let gap = if layout.starts_line(start) {
        format!("\n{}{indentation}", blank_lines(layout, id, &code))
    } else if ends_in_comment(layout, start, &code) {
        // The comment would swallow the rest of the line.
        "\n".to_owned()
    } else {
        " ".to_owned()
    };
    Ok(vec![Replacement::insertion(start, code + &gap)])
}

/// Puts `body` after the declaration `id`.
pub fn insert_after(document: &Document, id: SymbolId, body: &str) -> Result<Vec<Replacement>> {
    let layout = Layout::of(document);
    // A function cannot be inside a group such as Go's `var ( … )`, so it goes after the whole group.
    if let Some(end) = end_of_group(layout, id)
        && is_function(layout, body)
    {
        let code = fit(layout, empty_at(end), "", body)?;
        return Ok(vec![Replacement::insertion(end, format!("\n\n{code}"))]);
    }

    let mut whole = layout.whole(id);
    // Nothing is removed here. This only refuses a neighbour that holds part of an `#if`, and so ends under another condition
    // than it begins.
    layout.check_conditionals(whole, "")?;
    let is_list_item = layout.is_list_item(id);
    let is_last_item = is_list_item && !whole.of(layout.text).ends_with(',');
    // A `;` here ends the whole list, as after a Java enum's constants, so the new item goes before it.
    if is_last_item && let Some(semicolon) = layout.separator_after(layout.symbol(id).extent) {
        whole.end = semicolon;
    }

    // A comment on the neighbour's last line stays with the neighbour.
    let has_own_lines = layout.starts_line(whole.start) && layout.ends_line(whole.end);
    let at = if has_own_lines { layout.line(whole.end).end } else { whole.end };
    let indentation = layout.indentation(whole.start);
    let mut code = fit(layout, empty_at(whole.start), indentation, body)?;
    if is_list_item {
        code = ending_with(layout, at, &code, if is_last_item { "" } else { "," });
    }

    let gap_before = if layout.starts_line(whole.start) {
        format!("\n{}{indentation}", blank_lines(layout, id, &code))
    } else {
        " ".to_owned()
    };
    // A comment at the end of the new code would swallow the rest of the line.
    let gap_after = if !has_own_lines && ends_in_comment(layout, at, &code) { "\n" } else { "" };

    let mut edits = Vec::new();
    if is_last_item {
        edits.push(Replacement::insertion(whole.end, ","));
    }
    edits.push(Replacement::insertion(at, format!("{gap_before}{code}{gap_after}")));
    Ok(edits)
}

/// Whether `body` begins with a function, in a language that declares methods outside their type.
pub(super) fn is_function(layout: Layout<'_>, body: &str) -> bool {
    let (keyword, most_words) = match layout.rules.methods {
        MethodPlace::InType => return false,
        // The keyword has to come first, since a field can have a function's type: `run func()`.
        MethodPlace::AfterType { keyword, .. } => (keyword, 1),
        MethodPlace::InImplBlock { keyword, .. } => (keyword, MAX_WORDS_TO_KEYWORD),
    };
    let mut lines = body.lines().map(str::trim);
    // Comments and attributes are passed over.
    let first_code = lines.find(|line| !line.is_empty() && !line.starts_with(['/', '#'])).unwrap_or_default();
    // The keyword does not count in a type or a value, as in Rust's field `run: fn()`.
    let before_type_or_value = first_code.split([':', '=']).next().unwrap_or_default();
    words(before_type_or_value).take(most_words).any(|word| word == keyword)
}

/// Returns the end of the `type ( )`, `var ( )` or `const ( )` that `id` is in.
fn end_of_group(layout: Layout<'_>, id: SymbolId) -> Option<u32> {
    let extent = layout.symbol(id).extent;
    // The outline does not show groups. A declaration in one is indented although it is at the top level.
    let is_grouped = layout.rules.has_declaration_groups
        && layout.document.outline.parent(id).is_none()
        && !layout.indentation(extent.start).is_empty();
    if !is_grouped {
        return None;
    }
    // The group ends at the first `)` that stands at the margin.
    let to_line_end = layout.after(extent.end).find("\n)")?;
    Some(layout.line(extent.end + to_line_end as u32 + 1).end)
}

/// Returns where `id` begins with the comments just above it. They belong to it, unless they head the file.
fn start_with_comments(layout: Layout<'_>, id: SymbolId) -> u32 {
    start_with_comments_at(layout.document, layout.start_with_doc(id))
}

/// Returns the start of the comments right above the code that begins at `own_start`, unless they head the file and
/// are no doc comment.
pub fn start_with_comments_at(document: &Document, own_start: u32) -> u32 {
    let layout = Layout::of(document);
    let mut docs = document.outline.symbols.iter().filter_map(|symbol| symbol.doc);
    let is_right_above =
        |doc: &Span| doc.end <= own_start && Span { start: doc.end, end: own_start }.of(layout.text).trim().is_empty();
    let own_start = docs.find(is_right_above).map_or(own_start, |doc| doc.start);
    let mut start = own_start;
    while let Some(comment) = comment_above(layout, start) {
        start = comment.start;
    }
    let comments_head_file = start == 0;
    if comments_head_file { own_start } else { start }
}

/// Returns the comment that the line above `start` begins with or is in, if `start` begins its own line.
fn comment_above(layout: Layout<'_>, start: u32) -> Option<Span> {
    if !layout.starts_line(start) {
        return None;
    }
    let line = layout.line_above(start)?;
    let comment = layout.comment_at(layout.end_of_indentation(line.start))?;
    // An outline can hold a directive as if it were a comment.
    let is_directive = layout.rules.has_preprocessor && comment.of(layout.text).starts_with('#');
    if layout.starts_line(comment.start) && !is_directive { Some(comment) } else { None }
}

/// Returns the blank lines to put between `code` and its neighbour `id`. They follow the spacing that the neighbour
/// has.
fn blank_lines(layout: Layout<'_>, id: SymbolId, code: &str) -> String {
    let kind = layout.symbol(id).kind;
    let whole = layout.whole(id);
    let above = layout.blanks_above(start_with_comments(layout, id)).count;
    let below = layout.blanks_below(whole.end).count;

    let neighbour_has_body = kind.is_callable() || kind.has_members();
    // The new code is not parsed. It is taken to have a body if it has several lines or a parameter list. A `(` after
    // `=`, as in `int a = Next();`, is only a call.
    let code_has_body = code.contains('\n') || code.split('=').next().is_some_and(|header| header.contains('('));
    let count = if layout.is_list_item(id) && !kind.is_callable() {
        // Items such as an enum's constants are set apart only if the neighbour is.
        above.min(1)
    } else if !neighbour_has_body && !code_has_body {
        // Two one-line declarations, such as fields, are set apart only if the neighbour is on both of its sides.
        above.min(below).min(1)
    } else if above > 0 || below > 0 {
        above.max(below).min(MAX_BLANK_LINES)
    } else if neighbour_has_body && layout.indentation(whole.start).is_empty() {
        // The neighbour has no blank lines to copy, so the custom of the language decides, such as two in Python.
        layout.rules.top_level_blank_lines
    } else {
        1
    };
    "\n".repeat(count)
}

/// Returns `code`, which is to go at `offset`, with `separator` in place of any comma before its last comment.
fn ending_with(layout: Layout<'_>, offset: u32, code: &str, separator: &str) -> String {
    let (code, comment) = split_comment(layout, empty_at(offset), code);
    [code.trim_end_matches(','), separator, comment].concat()
}

fn ends_in_comment(layout: Layout<'_>, offset: u32, code: &str) -> bool {
    let (_, comment) = split_comment(layout, empty_at(offset), code);
    !comment.is_empty()
}
