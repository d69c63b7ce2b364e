//! Visits the nodes of a syntax tree in file order, and acts on each by its [`Role`].
//!
//! *Literal text* is the part of a string that is not code: all of `"{total} items"` but its interpolation. It is
//! recorded as prose. *Markers* let the walk skip nodes; see [`super::SyntaxRules::markers`].

use tree_sitter::{Node, Tree};

use super::collector::Collector;
use super::node::NodeExt;
use super::parser::Parser;
use super::rules::Role;
use crate::outline::{MAX_NESTING, Outline, Skip};
use crate::text::Span;

/// A file with a deeper tree is skipped. Long chains of operators or calls are a few thousand levels deep at most.
const MAX_TREE_DEPTH: usize = 20_000;

/// Outlines the nodes that touch `within`, which is sorted and disjoint. It is either the whole text, or the `#elif`
/// and `#else` branches that `branches` has just made visible to the grammar.
pub(super) fn walk(parser: &Parser, text: &str, tree: &Tree, within: &[Span]) -> Result<Outline, Skip> {
    let mut walk = Walk::new(parser, text, tree, within);
    // A loop and not recursion, since a tree can be deeper than the stack.
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        if walk.is_wanted(node) {
            let role = parser.role(node);
            walk.enter(node, role)?;
            if walk.may_hold_more(node, role) && cursor.goto_first_child() {
                walk.collector.ancestors.push(node);
                walk.ancestor_roles.push(role);
                continue;
            }
            walk.leave(node, role);
        }
        // Climb until there is a next sibling. Above the root, the walk is done.
        while !cursor.goto_next_sibling() {
            let Some((parent, role)) = walk.collector.ancestors.pop().zip(walk.ancestor_roles.pop()) else {
                return Ok(walk.collector.finish(parser.rules.doc_prefixes));
            };
            cursor.goto_parent();
            walk.leave(parent, role);
        }
    }
}

struct Walk<'t> {
    parser: &'t Parser,
    collector: Collector<'t>,
    /// The role of each of the collector's ancestors.
    ancestor_roles: Vec<Role>,
    /// The parts of the text to outline, or `None` for all of it.
    within: Option<&'t [Span]>,
    has_errors: bool,
    /// The number of the kind of token in which the grammar hides `#else` branches, if it does.
    opaque_branch_id: Option<u16>,
    markers: Markers<'t>,
    /// Where the current run of literal text began. It is `None` in code.
    literal_start: Option<u32>,
    /// For each open literal or interpolation, whether it began in literal text, which then goes on after it.
    was_in_literal: Vec<bool>,
}

impl<'t> Walk<'t> {
    fn new(parser: &'t Parser, text: &'t str, tree: &Tree, within: &'t [Span]) -> Self {
        let is_whole = within == [Span::new(0, text.len())];
        Self {
            parser,
            collector: Collector::new(text),
            ancestor_roles: Vec::new(),
            within: if is_whole { None } else { Some(within) },
            has_errors: tree.root_node().has_error(),
            opaque_branch_id: parser.rules.opaque_branch.map(|kind| parser.kind_id(kind)),
            markers: Markers::new(text, parser.rules.markers),
            literal_start: None,
            was_in_literal: Vec::new(),
        }
    }

    /// Whether `node` touches one of the parts of the text that are to be outlined.
    fn is_wanted(&self, node: Node<'_>) -> bool {
        let Some(within) = self.within else { return true };
        let span = node.span();
        let next = within.get(within.partition_point(|part| part.end <= span.start));
        // A declaration's header can begin in an `#else` branch and go on after the `#endif`. The nodes there are
        // visited too, so that their comments are left out of its signature.
        next.is_some_and(|part| part.start < span.end) || self.collector.is_in_header(span.start)
    }

    /// Whether the children of `node` are worth visiting.
    fn may_hold_more(&mut self, node: Node<'_>, role: Role) -> bool {
        if role == Role::Comment {
            return false;
        }
        let is_root = self.collector.ancestors.is_empty();
        // A syntax error need not hold a marker, so a node with one inside is entered to find where the damage is.
        role == Role::Declaration
            || is_root
            || self.markers.any_in(node.span())
            || (self.has_errors && node.has_error())
    }

    /// Records what `node` itself holds, before its children are visited.
    fn enter(&mut self, node: Node<'t>, role: Role) -> Result<(), Skip> {
        if self.has_errors && is_damaged(node) {
            // A language's `mask` may add a line end after the text, so a node can end beyond it.
            self.collector.outline.damage.push(node.span().clamped_to(self.collector.source()));
        }

        match role {
            Role::Code => {}
            Role::Comment => self.add_comment(node),
            Role::Literal => {
                self.was_in_literal.push(self.literal_start.is_some());
                self.begin_literal_text(node.span().start);
            }
            Role::Interpolation => {
                self.was_in_literal.push(self.literal_start.is_some());
                self.end_literal_text(node.span().start);
            }
            Role::Import => {
                let import = (self.parser.rules.read_import)(&self.collector, node);
                self.collector.add_import(import);
            }
            Role::Attribute => self.collector.attributes.push(node),
            Role::Declaration => {
                self.collector.close_scopes(node.span().start);
                (self.parser.rules.declare)(&mut self.collector, node);
            }
        }

        if self.opaque_branch_id.is_some_and(|id| id == node.kind_id()) {
            // A hidden `#else` branch is kept out of signatures as a comment is. The comments and strings inside it are
            // found when `branches` walks it.
            self.collector.comments.push(node.span());
        }
        if self.collector.ancestors.len() > MAX_TREE_DEPTH || self.collector.nesting() > MAX_NESTING {
            return Err(Skip::TooDeep);
        }
        Ok(())
    }

    /// At the end of a literal or an interpolation, goes back to what was around it: literal text or code.
    fn leave(&mut self, node: Node<'t>, role: Role) {
        if !matches!(role, Role::Literal | Role::Interpolation) {
            return;
        }
        if self.was_in_literal.pop().unwrap_or_default() {
            self.begin_literal_text(node.span().end);
        } else {
            self.end_literal_text(node.span().end);
        }
    }

    fn add_comment(&mut self, node: Node<'t>) {
        let comment = self.collector.text(node);
        // Some grammars count the line end as part of a line comment.
        let mut span = Span::new(node.start_byte(), node.start_byte() + comment.trim_end().len());
        // C#'s grammar, the one that hides branches, has directives such as `#region` among its comments. Unlike real
        // comments they do not begin with `/`. Their node begins after the `#`, so the span is widened to hold it.
        if self.opaque_branch_id.is_some() && !comment.starts_with('/') {
            let before = self.collector.source()[..node.start_byte()].trim_end_matches([' ', '\t']);
            if let Some(before_hash) = before.strip_suffix('#') {
                span.start = before_hash.len() as u32;
            }
        }

        self.collector.comments.push(span);
        // Inside a literal, the comment is already part of that literal's prose.
        if self.literal_start.is_none() {
            self.collector.outline.prose.push(span);
            self.collector.outline.comments.push(span);
        }
    }

    fn begin_literal_text(&mut self, start: u32) {
        self.literal_start.get_or_insert(start);
    }

    fn end_literal_text(&mut self, end: u32) {
        if let Some(start) = self.literal_start.take() {
            self.collector.add_prose(Span { start, end });
        }
    }
}

fn is_damaged(node: Node<'_>) -> bool {
    // A missing name may be a hidden token, which shows only as an empty node.
    node.is_error() || node.is_missing() || (node.span().is_empty() && node.has_error())
}

/// Finds a language's markers in spans that come in the order of their starts, reading each byte
/// once at most.
struct Markers<'t> {
    text: &'t [u8],
    markers: &'static [&'static str],
    /// For each value of a byte, whether a marker begins with it.
    is_first_byte: [bool; 256],
    /// No marker begins between the last span's start and here.
    clear_until: usize,
}

impl<'t> Markers<'t> {
    fn new(text: &'t str, markers: &'static [&'static str]) -> Self {
        let mut is_first_byte = [false; 256];
        for marker in markers {
            is_first_byte[usize::from(marker.as_bytes()[0])] = true;
        }
        Self { text: text.as_bytes(), markers, is_first_byte, clear_until: 0 }
    }

    /// Whether a marker begins in `span`. It is always true for a language without markers.
    fn any_in(&mut self, span: Span) -> bool {
        if self.markers.is_empty() {
            return true;
        }
        let start = self.clear_until.max(span.start as usize);
        let end = self.text.len().min(span.end as usize);
        let found = (start..end).find(|&at| self.begins_at(at));
        self.clear_until = found.unwrap_or(start.max(end));
        found.is_some()
    }

    fn begins_at(&self, at: usize) -> bool {
        self.is_first_byte[usize::from(self.text[at])]
            && self.markers.iter().any(|marker| self.text[at..].iter().take(marker.len()).eq(marker.as_bytes()))
    }
}
