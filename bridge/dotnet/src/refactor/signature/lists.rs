//! Rearranges the items of a list in parentheses, and keeps its layout and comments.

use symbridge_cache::syntax::preprocessor::directives;
use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Span;

use crate::csharp::ParsedFile;
use symbridge_edit::Splices;

/// A list of parameters or arguments, as it is written.
pub(super) struct List<'t> {
    /// The list with its parentheses. It is empty where they are left out, as in `new Order { }`.
    span: Span,
    pub(super) cells: Vec<Cell<'t>>,
}

/// What stands between two commas.
#[derive(Default)]
pub(super) struct Cell<'t> {
    /// Its code, without comments. In a list, this is never empty.
    pub(super) nodes: Vec<Node<'t>>,
    /// Its code with the comments before it, and the block comments after it.
    span: Span,
    /// The line comments after it, with the space before them. They have to follow its comma.
    line_comments: String,
}

/// An item of the new list.
pub(super) enum Item {
    /// The old cell of this index, with a `label` such as `count: ` to put before its code.
    Old {
        cell: usize,
        label: String,
    },
    New(String),
}

impl Item {
    /// The old cell of this index, as it is.
    pub(super) fn kept(cell: usize) -> Self {
        Self::Old { cell, label: String::new() }
    }

    fn is_kept(&self, index: usize) -> bool {
        matches!(self, Self::Old { cell, label } if *cell == index && label.is_empty())
    }
}

impl<'t> Cell<'t> {
    pub(super) fn first_node(&self) -> Node<'t> {
        self.nodes[0]
    }

    fn push(&mut self, part: Node<'t>) {
        if self.span.is_empty() {
            self.span.start = part.span().start;
        }
        self.span.end = part.span().end;
        if !part.is_extra() {
            self.nodes.push(part);
        }
    }
}

impl<'t> List<'t> {
    /// A list that could stand at `offset`, but is left out together with its parentheses.
    pub(super) fn omitted(offset: u32) -> Self {
        Self { span: Span { start: offset, end: offset }, cells: Vec::new() }
    }

    /// Reads the list `node`. Returns `None` if it has a syntax error, or a directive between its items.
    pub(super) fn read(file: &ParsedFile, node: Node<'t>) -> Option<Self> {
        if node.has_error() {
            return None;
        }
        let span = node.span();
        let parts = node.parts();
        let [_opening, inner @ .., _closing] = parts.as_slice() else { return None };

        // A directive inside an item, such as in a lambda's body, moves with that item.
        for directive in directives(span.of(file.source())) {
            let offset = span.start + directive.span.start;
            if !inner.iter().any(|part| !part.is_extra() && part.span().holds(offset)) {
                return None;
            }
        }
        Some(Self { span, cells: read_cells(file, inner, span.start + 1) })
    }

    /// Whether `items` are the old cells, unchanged and in their old order.
    pub(super) fn has_already(&self, items: &[Item]) -> bool {
        items.len() == self.cells.len() && items.iter().enumerate().all(|(index, item)| item.is_kept(index))
    }

    /// Replaces the list with `items`. The edits that were planned inside a cell go where that cell goes.
    pub(super) fn rewrite(&self, file: &ParsedFile, items: &[Item], edits: &mut Splices) {
        if self.has_already(items) {
            return;
        }
        let source = file.source();
        let layout = Layout::of(self, file);
        let mut text = format!("({}", self.comment_in_empty_list(source));

        let mut ends_in_line_comment = false;
        for (index, item) in items.iter().enumerate() {
            text += layout.safe_gap(layout.gap_before(index), ends_in_line_comment);
            let mut line_comments = "";
            match item {
                Item::New(code) => text += code,
                Item::Old { cell, label } => {
                    let cell = &self.cells[*cell];
                    edits.insert_first(cell.first_node().span().start, label);
                    text += &edits.take(cell.span, source);
                    line_comments = &cell.line_comments;
                }
            }
            if index + 1 < items.len() {
                text.push(',');
            }
            text += line_comments;
            ends_in_line_comment = !line_comments.is_empty();
        }

        // The space before `)` is kept, unless the old list or the new one is empty.
        let has_padding = !items.is_empty() && !self.cells.is_empty();
        let closing_gap = if has_padding { self.space_before(self.span.end - 1, source) } else { "" };
        text += layout.safe_gap(closing_gap, ends_in_line_comment);
        text.push(')');

        // What was planned inside a dropped cell goes with it.
        edits.discard(self.span);
        edits.replace(self.span, text);
    }

    /// The inside of `(/* nothing */)`. It is empty for any other list.
    fn comment_in_empty_list<'s>(&self, source: &'s str) -> &'s str {
        let inside = Span { start: self.span.start + 1, end: self.span.end.saturating_sub(1) }.of(source);
        if self.cells.is_empty() && !inside.trim().is_empty() { inside } else { "" }
    }

    /// The white space in the list that ends at `offset`.
    fn space_before<'s>(&self, offset: u32, source: &'s str) -> &'s str {
        let before = Span { start: self.span.start, end: offset }.of(source);
        &before[before.trim_end().len()..]
    }
}

/// Splits the `parts` between a list's parentheses at its commas. `start` is the offset after the opening one.
fn read_cells<'t>(file: &ParsedFile, parts: &[Node<'t>], start: u32) -> Vec<Cell<'t>> {
    let mut cells: Vec<Cell<'t>> = Vec::new();
    let mut cell = Cell::default();
    let mut previous_end = start;
    for &part in parts {
        let with_space_before = Span { start: previous_end, end: part.span().end }.of(file.source()).trim_end();
        previous_end = part.span().end;
        let is_line_comment = part.is_extra() && file.text(part).starts_with("//");

        if part.kind() == "," {
            cells.push(std::mem::take(&mut cell));
        } else if is_line_comment && !cell.nodes.is_empty() {
            // `count // how many`
            cell.line_comments += with_space_before;
        } else if is_line_comment
            && !with_space_before.contains('\n')
            && let Some(previous) = cells.last_mut()
        {
            // `count, // how many`
            previous.line_comments += with_space_before;
        } else {
            cell.push(part);
        }
    }
    cells.push(cell);
    cells.retain(|cell| !cell.nodes.is_empty());
    cells
}

/// The white space of a list. It stays in its places while the items move.
struct Layout<'s> {
    /// The space before each old cell.
    gaps: Vec<&'s str>,
    /// A line end with the indentation of an item.
    line_break: String,
}

impl<'s> Layout<'s> {
    fn of(list: &List<'_>, file: &'s ParsedFile) -> Self {
        let gaps: Vec<&str> = list.cells.iter().map(|cell| list.space_before(cell.span.start, file.source())).collect();
        let line_break = match gaps.iter().find(|gap| gap.contains('\n')) {
            Some(gap) => gap.to_string(),
            None => format!("\n{}    ", file.indentation(list.span.start)),
        };
        Self { gaps, line_break }
    }

    /// The space before the item at `index`. An item past the old end is spaced like the last one.
    fn gap_before(&self, index: usize) -> &str {
        if let Some(gap) = self.gaps.get(index) {
            return gap;
        }
        if index == 0 {
            return "";
        }
        match self.gaps.last() {
            // The space after the parenthesis says nothing about that after a comma, unless it breaks the line.
            Some(last) if self.gaps.len() > 1 || last.contains('\n') => last,
            _ => " ",
        }
    }

    /// Returns `gap`, or a line break if a comment would otherwise swallow what follows.
    fn safe_gap<'a>(&'a self, gap: &'a str, follows_line_comment: bool) -> &'a str {
        if follows_line_comment && !gap.contains('\n') { &self.line_break } else { gap }
    }
}
