//! A list in parentheses, whose items can be rearranged while its layout and comments stay.

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Span;

use crate::refactor::code::Code;
use crate::refactor::conditionals::directives;
use crate::refactor::splices::Splices;

pub(super) struct List<'t> {
    /// With its parentheses. It is empty where they are left out, as in `new Order { }`.
    span: Span,
    pub(super) cells: Vec<Cell<'t>>,
}

#[derive(Default)]
pub(super) struct Cell<'t> {
    /// Never empty.
    pub(super) nodes: Vec<Node<'t>>,
    /// With the comments before it, and the block comments after it.
    span: Span,
    /// The line comments after it, which have to follow its comma.
    remark: String,
}

/// An item of the new list.
pub(super) enum Item {
    /// A cell, and what goes before its code.
    Old(usize, String),
    New(String),
}

impl<'t> List<'t> {
    pub(super) fn absent(at: u32) -> Self {
        Self { span: Span { start: at, end: at }, cells: Vec::new() }
    }

    /// `None` if it has a syntax error, or a directive between its items.
    pub(super) fn read(code: &Code, node: Node<'t>) -> Option<Self> {
        let (parts, span) = (node.parts(), node.span());
        let inner = parts.get(1..parts.len().checked_sub(1)?).filter(|_| !node.has_error())?;
        let is_in_item = |at: u32| inner.iter().any(|it| !it.is_extra() && it.span().holds(at));
        if directives(span.of(code.source())).any(|it| !is_in_item(span.start + it.start)) {
            return None;
        }
        let (mut cells, mut cell, mut end) = (Vec::<Cell>::new(), Cell::default(), span.start + 1);
        for &part in inner {
            let spaced = Span { start: end, ..part.span() }.of(code.source());
            let is_line_comment = part.is_extra() && code.text(part).starts_with("//");
            end = part.span().end;
            if part.kind() == "," {
                cells.push(std::mem::take(&mut cell));
            } else if is_line_comment && !cell.nodes.is_empty() {
                cell.remark += spaced.trim_end();
            } else if let Some(last) = cells.last_mut().filter(|_| is_line_comment && !spaced.trim_end().contains('\n'))
            {
                last.remark += spaced.trim_end();
            } else {
                cell.span = if cell.span.is_empty() { part.span() } else { Span { end, ..cell.span } };
                cell.nodes.extend(Some(part).filter(|it| !it.is_extra()));
            }
        }
        cells.push(cell);
        cells.retain(|it| !it.nodes.is_empty());
        Some(Self { span, cells })
    }

    pub(super) fn has_already(&self, items: &[Item]) -> bool {
        let is_same =
            |(at, item): (usize, &Item)| matches!(item, Item::Old(cell, prefix) if *cell == at && prefix.is_empty());
        items.len() == self.cells.len() && items.iter().enumerate().all(is_same)
    }

    /// Edits inside its cells go where those go.
    pub(super) fn rewrite(&self, code: &Code, items: &[Item], edits: &mut Splices) {
        if self.has_already(items) {
            return;
        }
        let source = code.source();
        let space_before = |at: u32| {
            let before = Span { end: at, ..self.span }.of(source);
            &before[before.trim_end().len()..]
        };
        let gaps: Vec<&str> = self.cells.iter().map(|it| space_before(it.span.start)).collect();
        let usual = gaps.last().filter(|it| gaps.len() > 1 || it.contains('\n')).copied().unwrap_or(" ");
        let new_line = gaps
            .iter()
            .find(|it| it.contains('\n'))
            .map_or(format!("\n{}    ", code.indentation(self.span.start)), |it| it.to_string());
        // An empty list may hold a comment.
        let comment = Span { start: self.span.start + 1, end: self.span.end.saturating_sub(1) }.of(source);
        let mut text = format!("({}", if self.cells.is_empty() && !comment.trim().is_empty() { comment } else { "" });
        let mut has_remark = false;
        for (at, item) in items.iter().enumerate() {
            let gap = gaps.get(at).copied().unwrap_or(if at == 0 { "" } else { usual });
            text += if has_remark && !gap.contains('\n') { &new_line } else { gap };
            let (written, remark) = match item {
                Item::New(written) => (written.clone(), ""),
                Item::Old(cell, prefix) => {
                    let Cell { nodes, span, remark } = &self.cells[*cell];
                    edits.0.insert(0, symbridge_cache::text::Replacement::insertion(nodes[0].span().start, prefix));
                    (edits.take(*span, source), remark.as_str())
                }
            };
            text.extend([written.as_str(), if at + 1 < items.len() { "," } else { "" }, remark]);
            has_remark = !remark.is_empty();
        }
        let tail = if items.is_empty() || self.cells.is_empty() { "" } else { space_before(self.span.end - 1) };
        text += if has_remark && !tail.contains('\n') { &new_line } else { tail };
        // What was planned inside a dropped cell goes with it.
        edits.take(self.span, source);
        edits.replace(self.span, text + ")");
    }
}
