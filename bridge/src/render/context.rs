//! Declarations with their reasons, as many as a budget of tokens holds.

use symbridge_base::error::Result;
use symbridge_base::rows::{Row, list};
use symbridge_base::secrets::redact;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::SymbolId;
use symbridge_cache::text::{RelPath, Span};
use symbridge_insight::context::Item;
use symbridge_navigate::listing::{range, tree_row};
use symbridge_workspace::Workspace;

use super::insight_notes::context_reason;
use super::page::Paging;
use super::tokens::tokens;
use crate::results::outline::tree;

/// A longer type is shown as its members' signatures.
const MAX_TYPE_LINES: u32 = 50;
const FOOTER_TOKENS: usize = 30;
/// Kept for each item that has yet to be shown, for up to half the budget.
const SIGNATURE_TOKENS: usize = 50;

/// Files come in the order of their most needed item. Blocks.
pub(crate) fn page(
    workspace: &Workspace,
    header: &str,
    items: &[Item],
    paging: &Paging,
    budget: usize,
) -> Result<String> {
    let (start, header) = paging.start(header, items.len())?;
    let mut left = budget.saturating_sub(tokens(&header) + FOOTER_TOKENS);
    let mut files: Vec<(&RelPath, Vec<(u32, String)>)> = Vec::new();
    let mut end = start;
    for item in &items[start.min(items.len())..] {
        let (path, first_line) = (item.graph.path(item.node), item.graph.symbol(item.node).map_or(0, |it| it.lines.0));
        let known = files.iter().position(|(it, _)| *it == path);
        let room = left.saturating_sub(known.map_or(tokens(path.as_str()), |_| 0));
        let kept = ((items.len() - end - 1) * SIGNATURE_TOKENS).min(room / if end == start { 5 } else { 2 });
        let is_shown = |outer: &Item| {
            let is_small = outer.graph.symbol(outer.node).is_some_and(|it| it.lines.1 - it.lines.0 < MAX_TYPE_LINES);
            is_small
                && outer.wants_body
                && outer.graph.path(outer.node) == path
                && item.graph.self_and_owners(item.node).skip(1).any(|it| it == outer.node)
        };
        let text =
            row(workspace, item, if items[start..end].iter().any(is_shown) { 0 } else { room - kept }, end == start)?;
        if tokens(&text) > room && end > start {
            break;
        }
        left = room.saturating_sub(tokens(&text));
        match known {
            Some(at) => files[at].1.push((first_line, text)),
            None => files.push((path, vec![(first_line, text)])),
        }
        end += 1;
    }
    files.iter_mut().for_each(|(_, rows)| rows.sort());
    let rows: Vec<Row> =
        files.into_iter().flat_map(|(path, rows)| rows.into_iter().map(move |(_, it)| Row::under(path, it))).collect();
    Ok(list(&header, rows, end - start) + &Paging::footer(end, items.len()))
}

/// With the body if that is wanted and takes at most `room`; `may_cut` allows a part of it.
fn row(workspace: &Workspace, item: &Item, room: usize, may_cut: bool) -> Result<String> {
    let (graph, node) = (&item.graph, item.node);
    let (symbol, id) = (graph.symbol(node), graph.node_facts(node).symbol);
    let head = match symbol {
        Some(symbol) => format!("  {} {} ({})", range(symbol), graph.title(node), context_reason(&item.reason)),
        None => format!(
            "  1-{} the file's own code ({})",
            graph.facts(node).outline.line_count.max(1),
            context_reason(&item.reason)
        ),
    };
    let brief = symbol.map_or(head.clone(), |it| format!("{head}: {}", redact(&it.signature)));
    if !item.wants_body || room == 0 {
        return Ok(brief);
    }
    let body = body(&workspace.document(&graph.facts(node).file)?, id);
    let (mut left, total) = (room.saturating_sub(tokens(&head) + FOOTER_TOKENS / 2), body.lines().count());
    let fitting: Vec<&str> = body
        .lines()
        .take_while(|line| left.checked_sub(tokens(line).max(1)).inspect(|it| left = *it).is_some())
        .collect();
    Ok(match total - fitting.len() {
        0 => format!("{head}\n{body}"),
        rest if may_cut && !fitting.is_empty() => {
            format!("{head}\n{}\n    … {rest} more lines; raise max_tokens", fitting.join("\n"))
        }
        _ => format!("{brief} (its body does not fit)"),
    })
}

/// Indented, so that no line of code reads as a path or a row.
fn body(document: &Document, id: Option<SymbolId>) -> String {
    let (outline, source) = (&document.outline, &document.source);
    let symbol = id.map(|id| &outline.symbols[id]);
    let (first, last) = symbol.map_or((1, outline.line_count), |it| it.lines);
    let members = tree(outline, id, 0, true);
    if last.saturating_sub(first) >= MAX_TYPE_LINES
        && symbol.is_none_or(|it| it.kind.has_members())
        && !members.is_empty()
    {
        let rows = members.iter().map(|it| tree_row(outline, it.id, 2, it.hides_members));
        let rows: Vec<String> = symbol.map(|it| format!("    {}", it.signature)).into_iter().chain(rows).collect();
        return redact(&rows.join("\n")).into_owned();
    }
    let with_doc = |it: &symbridge_cache::syntax::Symbol| Span {
        start: it.doc.map_or(it.extent.start, |doc| doc.start.min(it.extent.start)),
        ..it.extent
    };
    let span = symbol.map_or(Span::new(0, source.text().len()), |it| source.with_indentation(with_doc(it)));
    let text = redact(span.of(source.text()));
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = text.lines().filter(|it| !it.trim().is_empty() && !it.starts_with('#')).map(indent).min().unwrap_or(0);
    let lines = text.lines().map(|line| {
        if line.trim().is_empty() { String::new() } else { format!("    {}", &line[shared.min(indent(line))..]) }
    });
    lines.collect::<Vec<_>>().join("\n")
}
