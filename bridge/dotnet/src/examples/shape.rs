//! What makes two pieces of C# alike: their kind of syntax, the name they turn on, and the code around them.

use std::collections::HashSet;

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Span;

use crate::refactor::{ParsedFile, ancestors, descendants};

/// A diagnostic on one of these is about what holds it.
const PARTS: [&str; 8] = [
    "identifier",
    "generic_name",
    "qualified_name",
    "predefined_type",
    "modifier",
    "argument",
    "argument_list",
    "member_binding_expression",
];
const CONTEXT_LINES: u32 = 2;

pub(super) struct Shape {
    kind: String,
    /// The member or type that it uses, and where.
    pub(super) key: Option<(String, u32)>,
    client_env: Vec<String>,
    tokens: HashSet<String>,
}

pub(super) struct Likeness {
    /// From 0 to 1,000.
    pub(super) score: u32,
    pub(super) span: Span,
    /// Where its key is.
    pub(super) offset: u32,
    /// Its statement, or the head of its declaration.
    pub(super) shown: Span,
}

impl Shape {
    pub(super) fn at(file: &ParsedFile, span: Span) -> Option<Self> {
        let is_callee = |it: &Node| it.parent().and_then(|parent| parent.field("function")) == Some(*it);
        let is_argument = |it: &Node| it.parent().is_some_and(|it| it.kind() == "argument");
        let is_part = |it: &Node| {
            !it.is_named() || PARTS.contains(&it.kind()) || is_callee(it) || is_argument(it) && key_of(*it).is_none()
        };
        let node = ancestors(file.covering(span)?).find(|it| !is_part(it))?;
        let key = key_of(node).map(|it| (file.text(it).to_owned(), it.span().start));
        Some(Self { kind: node.kind().into(), key, client_env: client_env(node), tokens: tokens(file, node) })
    }

    /// The same, whatever name it turns on.
    pub(super) fn loosened(self) -> Self {
        Self { key: None, ..self }
    }

    pub(super) fn describe(&self) -> String {
        let kind = self.kind.trim_end_matches("_expression").replace('_', " ");
        self.key.as_ref().map_or(format!("the same syntax, {kind}"), |(name, _)| format!("the same {kind} of {name}"))
    }

    pub(super) fn likenesses(&self, file: &ParsedFile) -> Vec<Likeness> {
        let alike = descendants(file.root()).filter(|it| it.kind() == self.kind && !it.has_error());
        let likeness = |node: Node| {
            let key = key_of(node).filter(|it| self.key.as_ref().is_some_and(|(name, _)| file.text(*it) == name));
            if key.is_none() && self.key.is_some() {
                return None;
            }
            let (own, nested_alike) =
                (tokens(file, node), client_env(node).iter().zip(&self.client_env).take_while(|(a, b)| a == b).count());
            let shared = 700 * own.intersection(&self.tokens).count() / own.union(&self.tokens).count().max(1);
            let offset = key.or(node.field("name")).unwrap_or(node).span().start;
            Some(Likeness {
                score: (shared + 100 * nested_alike) as u32,
                span: head(node),
                offset,
                shown: shown(file, node),
            })
        };
        alike.filter_map(likeness).collect()
    }
}

fn key_of(node: Node<'_>) -> Option<Node<'_>> {
    let field = match node.kind() {
        "invocation_expression" => "function",
        "object_creation_expression" | "catch_declaration" => "type",
        "member_access_expression" | "attribute" => "name",
        _ => return None,
    };
    let inner = |it: &Node<'_>| it.field("name").is_some() || it.kind() == "generic_name";
    let mut name = node.field(field)?;
    while inner(&name) {
        name = name.field("name").or(name.named_child(0))?;
    }
    Some(name).filter(|it| it.kind() == "identifier")
}

fn client_env(node: Node<'_>) -> Vec<String> {
    ancestors(node).skip(1).take(3).map(|it| it.kind().to_owned()).collect()
}

fn statement(node: Node<'_>) -> Node<'_> {
    let is_statement = |it: &Node| {
        it.kind().ends_with("_statement") || it.parent().is_some_and(|it| it.kind().ends_with("declaration_list"))
    };
    ancestors(node).find(is_statement).unwrap_or(node)
}

/// Without its body, where a diagnostic would be about something else.
fn head(node: Node<'_>) -> Span {
    let body = node
        .field("body")
        .or(node.field("consequence"))
        .filter(|it| it.kind().ends_with("list") || it.kind() == "block");
    Span { end: body.map_or(node.span().end, |it| it.span().start), ..node.span() }
}

/// The kinds and the words of its statement.
fn tokens(file: &ParsedFile, node: Node<'_>) -> HashSet<String> {
    let parts = descendants(statement(node)).take(200).filter(|it| !it.is_extra());
    parts.map(|it| if it.child_count() == 0 { file.text(it) } else { it.kind() }.to_owned()).collect()
}

/// With the lines just above, since a guard there is often what keeps a diagnostic away.
fn shown(file: &ParsedFile, node: Node<'_>) -> Span {
    let (whole, lines) = (statement(node), file.document.source.lines());
    let member =
        ancestors(node).find(|it| it.parent().is_some_and(|it| it.kind() == "declaration_list")).unwrap_or(whole);
    let (own, statement_start) = (lines.line_of(node.span().start), lines.line_of(whole.span().start));
    let first = statement_start
        .saturating_sub(CONTEXT_LINES)
        .max(own.saturating_sub(2 * CONTEXT_LINES))
        .max(lines.line_of(member.span().start));
    let end = if whole == node { node.span().end } else { head(whole).end.max(node.span().end) };
    Span { start: lines.start_of(first).unwrap_or_default(), end }
}
