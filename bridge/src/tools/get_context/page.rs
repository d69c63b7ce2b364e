//! Shares a budget of tokens among declarations, and decides how much of each is shown.

use symbridge_base::error::Result;
use symbridge_base::secrets::redact;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::SymbolId;
use symbridge_cache::text::{RelPath, Span};
use symbridge_insight::context::Item;
use symbridge_navigate::tree::{OutlineEntry, TreeNode, tree};
use symbridge_workspace::Workspace;

use crate::render::context::{caption, indented};
use crate::render::listing::{Header, ToRow};
use crate::render::tokens::tokens;
use crate::results::code::LineRange;
use crate::results::context::{Content, ContextRow, ContextSummary, Excerpt};
use crate::results::page::Listing;
use crate::tools::paging::Tokens;

/// A longer type is shown as its members' signatures.
const MAX_TYPE_LINES: u32 = 50;

/// Room for the line that says how to get the next page.
const FOOTER_TOKENS: usize = 30;

/// Room for the line that says how much of a body was cut.
const CUT_NOTE_TOKENS: usize = 15;

/// A body leaves this much for each item that has yet to be shown.
const SIGNATURE_TOKENS: usize = 50;

/// Makes the page of `items` that `budget` asks for. They come most needed first. This blocks.
pub(super) fn fill(
    workspace: &Workspace,
    summary: ContextSummary,
    items: &[Item],
    budget: &Tokens,
) -> Result<Listing<ContextSummary, ContextRow>> {
    let mut page = budget.request().empty_page::<ContextRow>(items.len())?;
    let header_tokens = tokens(&page.text_above_rows(&summary.header()));
    let mut left = budget.max_tokens.saturating_sub(header_tokens + FOOTER_TOKENS);
    let items = items.get(page.skipped_rows..).unwrap_or_default();

    let mut paths: Vec<&RelPath> = Vec::new();
    for (position, item) in items.iter().enumerate() {
        let is_first = position == 0;
        let path = item.graph.path(item.node);
        if !paths.contains(&path) {
            paths.push(path);
            left = left.saturating_sub(tokens(path.as_str()));
        }

        // Room is held back for the signatures of the items to come, but at most half of what is left. The first item
        // is the most needed, so at most a fifth is held back from it.
        let most_reserved = if is_first { left / 5 } else { left / 2 };
        let reserved = ((items.len() - position - 1) * SIGNATURE_TOKENS).min(most_reserved);
        let room = left - reserved;

        let mut row = signature_row(item);
        let is_shown_already = items[..position].iter().any(|outer| shows_inside(outer, item));
        if item.wants_body && room > 0 && !is_shown_already {
            let overflow = if is_first { Overflow::Cut } else { Overflow::LeaveOut };
            add_body(workspace, item, &mut row, room, overflow)?;
        }

        let size = tokens(&row.to_row().text);
        // The first row is shown whatever its size, so that paging gets somewhere.
        if size > left && !is_first {
            break;
        }
        left = left.saturating_sub(size);
        page.rows.push(row);
    }

    // Files come in the order of their most needed item, and a file's own code before its declarations.
    page.rows.sort_by_cached_key(|row| {
        let file = paths.iter().position(|path| **path == row.path);
        (file, row.name_path.is_some(), row.lines.start_line, row.to_row().text)
    });
    page.set_next_cursor();
    Ok(Listing { summary, page })
}

/// What becomes of a body that does not fit.
#[derive(Clone, Copy, PartialEq)]
enum Overflow {
    Cut,
    LeaveOut,
}

/// Whether `item` is a member of `outer`, and `outer` is short and wants its body shown. That body holds the code of
/// `item`, which then need not be shown again. It is not checked whether the body of `outer` did fit.
fn shows_inside(outer: &Item, item: &Item) -> bool {
    let Some(symbol) = outer.graph.symbol(outer.node) else { return false };
    outer.wants_body
        && !is_long(LineRange::of(symbol))
        && outer.graph.path(outer.node) == item.graph.path(item.node)
        && item.graph.self_and_owners(item.node).skip(1).any(|owner| owner == outer.node)
}

/// Whether a type or a file has too many lines to be shown as its code.
fn is_long(lines: LineRange) -> bool {
    lines.end_line.saturating_sub(lines.start_line) >= MAX_TYPE_LINES
}

/// The row of `item` without its body.
fn signature_row(item: &Item) -> ContextRow {
    let graph = &item.graph;
    let symbol = graph.symbol(item.node);
    let lines = match symbol {
        Some(symbol) => LineRange::of(symbol),
        None => LineRange { start_line: 1, end_line: graph.facts(item.node).outline.line_count.max(1) },
    };
    let signature = symbol.map(|symbol| symbol.signature.to_string());
    ContextRow {
        path: graph.path(item.node).clone(),
        lines,
        name_path: if symbol.is_some() { Some(graph.title(item.node)) } else { None },
        reason: item.reason.clone(),
        content: Content::Signature { signature, is_body_too_large: false },
    }
}

/// Puts the body of `item` in `row`, as far as the row then takes at most `room` tokens.
fn add_body(workspace: &Workspace, item: &Item, row: &mut ContextRow, room: usize, overflow: Overflow) -> Result<()> {
    let document = workspace.document(&item.graph.facts(item.node).file)?;
    let id = item.graph.node_facts(item.node).symbol;
    let room = room.saturating_sub(tokens(&caption(row)) + CUT_NOTE_TOKENS);

    let content = match member_outline(&document, id) {
        Some(outline) => fit(outline, room, overflow).map(Content::Members),
        None => fit(source_code(&document, id), room, overflow).map(Content::Body),
    };
    if let Some(content) = content {
        row.content = content;
    } else if let Content::Signature { signature, is_body_too_large } = &mut row.content {
        *is_body_too_large = true;
        // A secret without quotes, as in `DB_PASSWORD=x`, is recognized only at the end of a line. The row will go on
        // with "(its body does not fit)", so the dispatcher would miss it, and it is hidden here.
        *signature = signature.as_deref().map(|signature| redact(signature).into_owned());
    }
    Ok(())
}

/// As much of `code` as takes at most `room` tokens, or `None` if it is to be left out.
fn fit(code: String, mut room: usize, overflow: Overflow) -> Option<Excerpt> {
    let mut fitting = Vec::new();
    for line in code.lines() {
        let size = tokens(&indented(line)).max(1);
        if size > room {
            break;
        }
        room -= size;
        fitting.push(line);
    }

    let more_lines = code.lines().count() - fitting.len();
    if more_lines == 0 {
        return Some(Excerpt { code, more_lines });
    }
    if overflow == Overflow::LeaveOut || fitting.is_empty() {
        return None;
    }
    Some(Excerpt { code: fitting.join("\n"), more_lines })
}

/// The signatures of a long type and its members. Without an `id`, they are those of a long file's declarations.
///
/// It is `None` for anything that is short or has no members, since that is shown as its code.
fn member_outline(document: &Document, id: Option<SymbolId>) -> Option<String> {
    let outline = &document.outline;
    let mut rows = Vec::new();
    let mut lines = LineRange { start_line: 1, end_line: outline.line_count };
    if let Some(id) = id {
        let symbol = &outline.symbols[id];
        if !symbol.kind.has_members() {
            return None;
        }
        lines = LineRange::of(symbol);
        rows.push(symbol.signature.to_string());
    }

    // Only the first level is listed. A namespace or a module is no level, so what it declares is listed too.
    let sees_through_containers = true;
    let members = tree(outline, id, 0, sees_through_containers);
    if !is_long(lines) || members.is_empty() {
        return None;
    }
    for member in members {
        rows.push(OutlineEntry::new(outline, TreeNode { level: 0, ..member }).to_string());
    }
    Some(rows.join("\n"))
}

/// The code of a declaration with its doc comment. Without an `id`, it is the whole file.
fn source_code(document: &Document, id: Option<SymbolId>) -> String {
    let source = &document.source;
    let mut span = Span::new(0, source.text().len());
    if let Some(id) = id {
        let symbol = &document.outline.symbols[id];
        let start = symbol.doc.map_or(symbol.extent.start, |doc| doc.start.min(symbol.extent.start));
        span = source.with_indentation(Span { start, ..symbol.extent });
    }
    // Secrets are hidden here already. The dispatcher sees the code only once it is indented and cut, and may then no
    // longer recognize the lines of a private key.
    without_shared_indentation(&redact(span.of(source.text())))
}

fn without_shared_indentation(code: &str) -> String {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    // A directive such as `#if` stands at the margin, however deep the code around it is, so it is not counted.
    let ordinary_lines = code.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let shared = ordinary_lines.map(indentation).min().unwrap_or(0);

    let mut lines = Vec::new();
    for line in code.lines() {
        lines.push(if line.trim().is_empty() { "" } else { &line[shared.min(indentation(line))..] });
    }
    lines.join("\n")
}
