//! This file finds the statements on some lines, and reads their shape.

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Span;
use symbridge_edit::Parsed;
use symbridge_edit::declarations::has_own_lines;

/// Statements that follow each other in one block, and share no line with other code.
pub(super) struct Selection<'f> {
    pub(super) statements: Vec<Node<'f>>,
    pub(super) span: Span,
}

/// Returns the statements that begin in `code`. The last may go on below it, so that its first line is enough to name it.
pub(super) fn selected(file: &Parsed, code: Span) -> Option<Selection<'_>> {
    let is_statement = |node: &Node<'_>| node.parent().is_some_and(|it| matches!(it.kind(), "block" | "module"));
    let first = file.nodes().into_iter().find(|node| code.holds(node.span().start) && is_statement(node))?;
    let mut statements = first.parent()?.items();
    statements.retain(|statement| code.holds(statement.span().start));

    let span = Span { start: first.span().start, end: statements.last()?.span().end };
    let leaves_block = code.end > first.parent()?.span().end && has_code(file, Span { start: span.end, end: code.end });
    if leaves_block || has_code(file, Span { start: code.start, end: span.start }) || file.root().has_error() {
        return None;
    }
    if has_own_lines(&file.document, span) { Some(Selection { statements, span }) } else { None }
}

fn has_code(file: &Parsed, span: Span) -> bool {
    span.of(file.source()).lines().map(str::trim).any(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Returns the assignment or the expression that is all of `statement`, or else `statement` itself.
pub(super) fn unwrapped(statement: Node<'_>) -> Node<'_> {
    match statement.items()[..] {
        [only] if statement.kind() == "expression_statement" => only,
        _ => statement,
    }
}

/// Returns the nodes around `node`, innermost first.
pub(super) fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

/// Returns the function that runs `node` as part of its own body.
pub(super) fn function_around(node: Node<'_>) -> Option<Node<'_>> {
    let scope =
        ancestors(node).find(|it| matches!(it.kind(), "function_definition" | "class_definition" | "lambda"))?;
    if scope.kind() == "function_definition" { Some(scope) } else { None }
}

/// Returns the nodes around `node` that are inside its function, innermost first.
pub(super) fn ancestors_in_function(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    ancestors(node).take_while(|outer| outer.kind() != "function_definition")
}

pub(super) fn is_loop(node: Node<'_>) -> bool {
    matches!(node.kind(), "for_statement" | "while_statement")
}

/// Whether `node` is a `with` that can end its block early and go on, as `with suppress(KeyError):` does.
pub(super) fn swallows_errors(file: &Parsed, node: Node<'_>) -> bool {
    let header = node.part_of_kind("with_clause").map_or("", |clause| file.text(clause)).to_lowercase();
    header.contains("suppress") || header.contains("raises")
}

/// Returns `node` and all named nodes inside it, in the order of the text.
pub(super) fn descendants(node: Node<'_>) -> Vec<Node<'_>> {
    let mut nodes = Vec::new();
    let mut pending = vec![node];
    while let Some(node) = pending.pop() {
        nodes.push(node);
        pending.extend(node.items().into_iter().rev());
    }
    nodes
}

/// Returns the expression that `statement` works out before it does anything else, and only once.
pub(super) fn first_expression(statement: Node<'_>) -> Option<Node<'_>> {
    let inner = unwrapped(statement);
    match inner.kind() {
        "assignment" => inner.field("right").filter(|value| value.kind() != "assignment"),
        "for_statement" => inner.field("right"),
        "if_statement" => inner.field("condition"),
        "return_statement" | "raise_statement" => {
            inner.items().first().copied().filter(|it| Some(*it) != inner.field("cause"))
        }
        "call" | "await" | "yield" => Some(inner),
        _ => None,
    }
}
