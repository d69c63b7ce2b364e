//! Measures how alike two pieces of C# are: by their kind of syntax, the name they use, and the code around them.

use std::collections::HashSet;

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Span;

use super::types::Resemblance;
use crate::csharp::{ParsedFile, ancestors, descendants, parent_is};

/// A diagnostic on a node of one of these kinds is about the construct that holds it.
const FRAGMENT_KINDS: [&str; 8] = [
    "identifier",
    "generic_name",
    "qualified_name",
    "predefined_type",
    "modifier",
    "argument",
    "argument_list",
    "member_binding_expression",
];
/// How many lines above its statement an example shows.
const CONTEXT_LINES: u32 = 2;
/// How many nodes of a statement are compared.
const MAX_TOKENS: usize = 200;
/// How many of the nodes around a construct are compared.
const COMPARED_ANCESTORS: usize = 3;
/// The score for a statement with all the same tokens.
const TOKENS_SCORE: usize = 700;
/// The score for each enclosing node of the same kind.
const ANCESTOR_SCORE: usize = 100;

/// The construct that a diagnostic is about, reduced to what other code is compared with.
pub(super) struct Shape {
    node_kind: String,
    /// If this is set, a match has to use the same name.
    pub(super) key: Option<Key>,
    /// The kinds of the nodes around it, innermost first.
    ancestor_kinds: Vec<String>,
    /// The words and the kinds of node in its statement.
    tokens: HashSet<String>,
}

/// The member or type that a construct uses: `Parse` in `int.Parse(text)`.
pub(super) struct Key {
    pub(super) name: String,
    pub(super) offset: u32,
}

/// A construct that has a [`Shape`].
pub(super) struct Match {
    /// How alike it is, from 0 to 1,000.
    pub(super) score: u32,
    /// The construct, without any body.
    pub(super) span: Span,
    /// Where its key is, or else its name or its start.
    pub(super) offset: u32,
    /// What to show of it: its statement or the head of its declaration, with a few lines above.
    pub(super) shown: Span,
}

impl Shape {
    /// The shape of the smallest whole construct around `span`.
    pub(super) fn at(file: &ParsedFile, span: Span) -> Option<Self> {
        let node = ancestors(file.covering(span)?).find(|node| !is_fragment(*node))?;
        Some(Self {
            node_kind: node.kind().into(),
            key: key_of(node).map(|name| Key { name: file.text(name).to_owned(), offset: name.span().start }),
            ancestor_kinds: ancestors(node).skip(1).take(COMPARED_ANCESTORS).map(|outer| outer.kind().into()).collect(),
            tokens: tokens(file, node),
        })
    }

    pub(super) fn resemblance(&self) -> Resemblance {
        Resemblance { node_kind: self.node_kind.clone(), name: self.key.as_ref().map(|key| key.name.clone()) }
    }

    /// The constructs in `file` that have this shape, in the order of the text.
    pub(super) fn matches(&self, file: &ParsedFile) -> Vec<Match> {
        descendants(file.root()).filter_map(|node| self.match_node(file, node)).collect()
    }

    fn match_node(&self, file: &ParsedFile, node: Node<'_>) -> Option<Match> {
        if node.kind() != self.node_kind || node.has_error() {
            return None;
        }
        let anchor = match &self.key {
            Some(key) => key_of(node).filter(|name| file.text(*name) == key.name)?,
            None => node.field("name").unwrap_or(node),
        };
        Some(Match {
            score: self.score(file, node),
            span: without_body(node),
            offset: anchor.span().start,
            shown: shown_span(file, node),
        })
    }

    /// Adds up two parts: the share of tokens that both statements have, and how many enclosing nodes are of the same
    /// kinds.
    fn score(&self, file: &ParsedFile, node: Node<'_>) -> u32 {
        let tokens = tokens(file, node);
        let shared_tokens = tokens.intersection(&self.tokens).count();
        let all_tokens = tokens.union(&self.tokens).count().max(1);

        let pairs = ancestors(node).skip(1).zip(&self.ancestor_kinds);
        let shared_ancestors = pairs.take_while(|(outer, kind)| outer.kind() == kind.as_str()).count();
        (TOKENS_SCORE * shared_tokens / all_tokens + ANCESTOR_SCORE * shared_ancestors) as u32
    }
}

/// Whether `node` says too little by itself, so that a diagnostic on it is about what holds it.
fn is_fragment(node: Node<'_>) -> bool {
    // `order.Total` in `order.Total()`
    let is_callee = node.parent().and_then(|parent| parent.field("function")) == Some(node);
    // `null` or `a + b` in `Save(...)`, but not `Load()`, which uses a name of its own
    let is_plain_argument = parent_is(node, "argument") && key_of(node).is_none();
    !node.is_named() || FRAGMENT_KINDS.contains(&node.kind()) || is_callee || is_plain_argument
}

/// The identifier of the member or type that `node` uses.
fn key_of(node: Node<'_>) -> Option<Node<'_>> {
    let mut name = match node.kind() {
        // `cart.Add(item)`
        "invocation_expression" => node.field("function")?,
        // `new Cart()`, `catch (IOException error)`
        "object_creation_expression" | "catch_declaration" => node.field("type")?,
        // `cart.Total`, `[Obsolete]`
        "member_access_expression" | "attribute" => node.field("name")?,
        _ => return None,
    };
    // Go from `Shop.Cart<int>` to `Cart<int>`, and on to `Cart`.
    loop {
        if let Some(last_part) = name.field("name") {
            name = last_part;
        } else if name.kind() == "generic_name" {
            name = name.named_child(0)?;
        } else {
            break;
        }
    }
    if name.kind() == "identifier" { Some(name) } else { None }
}

/// The statement or the member's declaration that holds `node`, or else `node` itself.
fn statement_around(node: Node<'_>) -> Node<'_> {
    for outer in ancestors(node) {
        // The body of a type or namespace is a `declaration_list`, and an enum's an `enum_member_declaration_list`.
        let is_member = outer.parent().is_some_and(|parent| parent.kind().ends_with("declaration_list"));
        if outer.kind().ends_with("_statement") || is_member {
            return outer;
        }
    }
    node
}

/// The span of `node` up to its braces, in which a diagnostic would be about something else: `if (a) ` of `if (a) { }`.
fn without_body(node: Node<'_>) -> Span {
    // The grammar calls the body of an `if` its `consequence`. Braces make a `block` around statements, and a list,
    // such as a `declaration_list`, around members. A body without braces, as in `=> a + b`, stays in the span.
    match node.field("body").or(node.field("consequence")) {
        Some(body) if body.kind().ends_with("list") || body.kind() == "block" => {
            Span { end: body.span().start, ..node.span() }
        }
        _ => node.span(),
    }
}

/// The words, and the kinds of the larger nodes, in the statement around `node`.
fn tokens(file: &ParsedFile, node: Node<'_>) -> HashSet<String> {
    let mut tokens = HashSet::new();
    for part in descendants(statement_around(node)).take(MAX_TOKENS) {
        if !part.is_extra() {
            let token = if part.child_count() == 0 { file.text(part) } else { part.kind() };
            tokens.insert(token.to_owned());
        }
    }
    tokens
}

/// The statement around `node` with the lines just above, since a guard there is often what keeps a diagnostic away.
fn shown_span(file: &ParsedFile, node: Node<'_>) -> Span {
    let lines = file.document.source.lines();
    let statement = statement_around(node);
    let member = ancestors(node).find(|outer| parent_is(*outer, "declaration_list")).unwrap_or(statement);

    let above_statement = lines.line_of(statement.span().start).saturating_sub(CONTEXT_LINES);
    // A long statement is shown only from a little above the node, and nothing of another member is shown.
    let above_node = lines.line_of(node.span().start).saturating_sub(2 * CONTEXT_LINES);
    let first_line = above_statement.max(above_node).max(lines.line_of(member.span().start));

    let end = without_body(statement).end.max(node.span().end);
    Span { start: lines.start_of(first_line).unwrap_or_default(), end }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks which code in `body` has the shape of the first `origin` in it, the most alike first.
    #[track_caller]
    fn check(body: &str, origin: &str, expected: &[&str]) {
        let text = format!("class C {{ void M() {{ {body} }} }}");
        let file = ParsedFile::of_text(&text).unwrap();
        let start = text.find(origin).unwrap();
        let mut matches = Shape::at(&file, Span::new(start, start + origin.len())).unwrap().matches(&file);
        matches.sort_by_key(|matched| std::cmp::Reverse(matched.score));
        let found: Vec<&str> = matches.iter().map(|matched| matched.span.of(&text).trim_end()).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn a_diagnostic_on_an_argument_is_about_calls_of_the_same_name() {
        check(
            "a.Save(null); Load(null); if (b) return Save<int>(1); a.Save(c);",
            "null",
            &["a.Save(null)", "a.Save(c)", "Save<int>(1)"],
        );
    }

    #[test]
    fn a_statement_matches_without_its_body() {
        check("if (a) { One(); } while (a) { } if (b) { Two(); }", "if", &["if (a)", "if (b)"]);
    }
}
