//! One pass over a syntax tree that collects declarations, prose and imports.

use std::borrow::Cow;

use tree_sitter::{Node, Tree};

use super::declaration::{Declaration, NodeExt};
use super::grammar::{Compiled, Role};
use super::outline::MAX_NESTING;
use super::parse::parse;
use super::{Kind, Outline, Skip, Symbol, conditional};
use crate::text::Span;

/// Long chains of operators or calls are a few thousand levels deep at most.
const MAX_TREE_DEPTH: usize = 20_000;
const MAX_SIGNATURE_CHARS: usize = 300;

/// The outline of `text`, not yet arranged.
pub(crate) fn extract(compiled: &Compiled, text: &str) -> Result<Outline, Skip> {
    let text = without_lone_returns(text);
    let tree = parse(compiled, &text, None)?;
    let mut outline = walk(compiled, &text, &tree, &[Span::new(0, text.len())])?;
    if let Some(opaque) = compiled.rules.opaque_branch {
        conditional::add_later_branches(compiled, opaque, &text, tree, &mut outline)?;
    }
    (compiled.rules.settle)(&text, &mut outline);
    Ok(outline)
}

/// Grammars end comments and statements at LF only. Offsets stay as they are.
fn without_lone_returns(text: &str) -> Cow<'_, str> {
    let is_lone = |at: usize| text.as_bytes().get(at + 1) != Some(&b'\n');
    if !memchr::memchr_iter(b'\r', text.as_bytes()).any(is_lone) {
        return Cow::Borrowed(text);
    }
    text.char_indices().map(|(at, c)| if c == '\r' && is_lone(at) { '\n' } else { c }).collect()
}

/// Outlines the nodes that touch `within`, which is sorted and disjoint.
pub(crate) fn walk(compiled: &Compiled, text: &str, tree: &Tree, within: &[Span]) -> Result<Outline, Skip> {
    let is_whole = within == [Span::new(0, text.len())];
    let is_wanted = |span: Span| {
        within.get(within.partition_point(|it| it.end <= span.start)).is_some_and(|it| it.start < span.end)
    };
    let has_errors = tree.root_node().has_error();
    let mut outliner = Outliner::new(text);
    let mut markers = Markers::new(text, compiled.rules.markers);
    let opaque_kind = compiled.rules.opaque_branch.map(|kind| compiled.language.id_for_node_kind(kind, true));
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        if is_whole || is_wanted(node.span()) || outliner.is_in_header(node.span().start) {
            // A missing name may be a hidden token, which shows only as an empty node.
            if has_errors && (node.is_error() || node.is_missing() || node.span().is_empty() && node.has_error()) {
                outliner.outline.damage.push(node.span());
            }
            let role = compiled.role(node);
            outliner.enter(node, role, compiled);
            if opaque_kind.is_some_and(|kind| kind == node.kind_id()) {
                // Kept out of signatures as a comment is. What is prose in it is found later.
                outliner.comments.push(node.span());
            }
            if outliner.ancestors.len() > MAX_TREE_DEPTH || outliner.scopes.len() > MAX_NESTING {
                return Err(Skip::TooDeep);
            }
            let is_always_entered = role == Role::Declaration || outliner.ancestors.is_empty();
            let mut may_hold_more =
                || is_always_entered || markers.any_in(node.span()) || has_errors && node.has_error();
            if role != Role::Comment && may_hold_more() && cursor.goto_first_child() {
                outliner.ancestors.push((node, role));
                continue;
            }
            outliner.leave(node, role);
        }
        while !cursor.goto_next_sibling() {
            let Some((parent, role)) = outliner.ancestors.pop() else {
                return Ok(outliner.finish(compiled.rules.doc_prefixes));
            };
            cursor.goto_parent();
            outliner.leave(parent, role);
        }
    }
}

/// Finds a language's markers for spans that come in the order of their starts, reading each
/// byte once at most.
struct Markers<'t> {
    text: &'t [u8],
    markers: &'static [&'static str],
    is_first_byte: [bool; 256],
    /// No marker begins between the last span's start and here.
    clear_until: usize,
}

impl<'t> Markers<'t> {
    fn new(text: &'t str, markers: &'static [&'static str]) -> Self {
        let mut is_first_byte = [false; 256];
        markers.iter().for_each(|marker| is_first_byte[usize::from(marker.as_bytes()[0])] = true);
        Self { text: text.as_bytes(), markers, is_first_byte, clear_until: 0 }
    }

    fn any_in(&mut self, span: Span) -> bool {
        if self.markers.is_empty() {
            return true;
        }
        let is_marker = |&at: &usize| {
            self.is_first_byte[usize::from(self.text[at])]
                && self.markers.iter().any(|marker| self.text[at..].iter().take(marker.len()).eq(marker.as_bytes()))
        };
        let (start, end) = (self.clear_until.max(span.start as usize), self.text.len().min(span.end as usize));
        let found = (start..end).find(is_marker);
        self.clear_until = found.unwrap_or(start.max(end));
        found.is_some()
    }
}

/// What a language's rules see of the pass, and where they put what they find.
pub(crate) struct Outliner<'t> {
    text: &'t str,
    ancestors: Vec<(Node<'t>, Role)>,
    /// The attributes met so far, in grammars that put them beside their declarations.
    attributes: Vec<Node<'t>>,
    declarations: Vec<Declaration>,
    /// The declarations around the current node, outermost first.
    scopes: Vec<usize>,
    comments: Vec<Span>,
    /// Where the literal text that is being crossed began.
    literal_start: Option<u32>,
    /// For each open literal or interpolation, whether literal text was being crossed outside it.
    was_in_literal: Vec<bool>,
    outline: Outline,
}

impl<'t> Outliner<'t> {
    fn new(text: &'t str) -> Self {
        Self {
            text,
            ancestors: Vec::new(),
            attributes: Vec::new(),
            declarations: Vec::new(),
            scopes: Vec::new(),
            comments: Vec::new(),
            literal_start: None,
            was_in_literal: Vec::new(),
            outline: Outline::default(),
        }
    }

    pub(crate) fn source(&self) -> &'t str {
        self.text
    }

    pub(crate) fn text(&self, node: Node<'_>) -> &'t str {
        node.span().of(self.text)
    }

    /// The current node's parent for 0, its grandparent for 1. `Node::parent` searches from the
    /// root each time.
    pub(crate) fn ancestor(&self, level: usize) -> Option<Node<'t>> {
        self.ancestors.iter().rev().nth(level).map(|(node, _)| *node)
    }

    pub(crate) fn ancestor_kind(&self, level: usize) -> &'t str {
        self.ancestor(level).map_or("", |node| node.kind())
    }

    /// The declarations around the current node, innermost first.
    pub(crate) fn scopes(&self) -> impl Iterator<Item = &Symbol> {
        self.scopes.iter().rev().map(|&scope| &self.declarations[scope].symbol)
    }

    pub(crate) fn scope_kind(&self) -> Option<Kind> {
        self.scopes().next().map(|scope| scope.kind)
    }

    /// Whether the innermost declaration around the current node is a type or extends one.
    pub(crate) fn is_in_type(&self) -> bool {
        self.scope_kind().is_some_and(|kind| kind.is_type() || kind == Kind::Extension)
    }

    /// Whether the current node is in the body of a function, or in a variable's value.
    pub(crate) fn is_in_body(&self) -> bool {
        self.scope_kind().is_some_and(|kind| !kind.has_members())
    }

    /// The attributes that stand just before `node`, with only comments between them.
    /// `Node::prev_sibling` would search from the first sibling each time.
    pub(crate) fn attributes_before(&self, node: Node<'_>) -> Vec<Node<'t>> {
        let mut start = node.span().start;
        let mut comments = self.comments.iter().rev().peekable();
        let is_blank = |from: u32, to: u32| Span { start: from, end: to }.of(self.text).trim_start().is_empty();
        let is_adjacent = |attribute: &&Node<'t>| {
            let span = attribute.span();
            while let Some(comment) = comments.next_if(|it| it.start >= span.end && is_blank(it.end, start)) {
                start = start.min(comment.start);
            }
            let is_adjacent = span.end <= start && is_blank(span.end, start);
            start = span.start;
            is_adjacent
        };
        self.attributes.iter().rev().take_while(is_adjacent).copied().collect()
    }

    /// A declaration that covers `node` and is named by the text of `name`.
    pub(crate) fn declaration(&self, kind: Kind, node: Node<'_>, name: Node<'_>) -> Declaration {
        Declaration::new(kind, node.span(), self.text(name), name.span())
    }

    pub(crate) fn add(&mut self, mut declaration: Declaration) {
        let extent = &mut declaration.symbol.extent;
        extent.end = extent.start + extent.of(self.text).trim_end().len() as u32;
        // Error recovery invents empty names.
        if declaration.symbol.name.is_empty() {
            return;
        }
        let start = extent.start;
        self.close_scopes(start);
        self.scopes.push(self.declarations.len());
        self.declarations.push(declaration);
    }

    /// Marks `node` as an import, for languages in which only its contents tell.
    pub(crate) fn add_import(&mut self, node: Node<'_>) {
        if self.outline.imports.last().is_none_or(|last| last.end <= node.span().start) {
            self.outline.imports.push(node.span());
        }
    }

    /// Marks text that the grammar has no node for as prose. Spans must come in file order.
    pub(crate) fn add_prose(&mut self, span: Span) {
        self.outline.prose.push(span);
    }

    /// What rules have noted about the innermost type or module around the current node.
    pub(crate) fn members(&mut self) -> Option<&mut super::declaration::Members> {
        let owner = *self.scopes.iter().rfind(|&&scope| self.declarations[scope].symbol.kind.has_members())?;
        Some(&mut self.declarations[owner].members)
    }

    fn close_scopes(&mut self, at: u32) {
        while self.scopes().next().is_some_and(|scope| scope.extent.end <= at) {
            self.scopes.pop();
        }
    }

    fn enter(&mut self, node: Node<'t>, role: Role, compiled: &Compiled) {
        match role {
            Role::Code => {}
            Role::Comment => {
                // Some grammars count the line end as part of a line comment.
                let mut span = Span::new(node.start_byte(), node.start_byte() + self.text(node).trim_end().len());
                // C#'s grammar leaves the `#` outside a directive's node.
                if compiled.rules.opaque_branch.is_some() && !self.text(node).starts_with('/') {
                    let before = self.text[..node.start_byte()].trim_end_matches([' ', '\t']);
                    span.start = before.strip_suffix('#').map_or(span.start, |rest| rest.len() as u32);
                }
                self.comments.push(span);
                if self.literal_start.is_none() {
                    self.outline.prose.push(span);
                    self.outline.comments.push(span);
                }
            }
            Role::Literal | Role::Interpolation => {
                self.was_in_literal.push(self.literal_start.is_some());
                self.set_in_literal(role == Role::Literal, node.span().start);
            }
            Role::Import => self.add_import(node),
            Role::Attribute => self.attributes.push(node),
            Role::Declaration => {
                self.close_scopes(node.span().start);
                (compiled.rules.declare)(self, node);
            }
        }
    }

    fn leave(&mut self, node: Node<'t>, role: Role) {
        if matches!(role, Role::Literal | Role::Interpolation) {
            let was_in_literal = self.was_in_literal.pop().unwrap_or_default();
            self.set_in_literal(was_in_literal, node.span().end);
        }
    }

    /// A header can run past the branch that it begins in, and its comments must still be cut.
    fn is_in_header(&self, at: u32) -> bool {
        let mut open = self.scopes.iter().map(|&scope| &self.declarations[scope]);
        open.any(|it| at < it.header_end.unwrap_or(it.symbol.extent.end))
    }

    fn set_in_literal(&mut self, is_in_literal: bool, at: u32) {
        if is_in_literal {
            self.literal_start.get_or_insert(at);
        } else if let Some(start) = self.literal_start.take() {
            self.outline.prose.push(Span { start, end: at });
        }
    }

    fn finish(mut self, doc_prefixes: &[&str]) -> Outline {
        let declarations = std::mem::take(&mut self.declarations);
        self.outline.symbols = declarations
            .into_iter()
            .map(|declaration| {
                let signature = self.signature(&declaration).into();
                let Declaration { symbol, shared_header, .. } = declaration;
                let start = if shared_header.is_empty() { symbol.extent.start } else { shared_header.start };
                let doc = symbol.doc.or_else(|| self.doc_above(start, doc_prefixes));
                Symbol { signature, doc, ..symbol }
            })
            .collect();
        self.outline
    }

    fn signature(&self, declaration: &Declaration) -> String {
        let symbol = &declaration.symbol;
        let end = declaration.header_end.unwrap_or(symbol.extent.end).min(symbol.extent.end);
        let mut header = String::new();
        for part in [declaration.shared_header, Span { start: symbol.extent.start, end }] {
            let first = self.comments.partition_point(|comment| comment.end <= part.start);
            let comments = self.comments[first..].iter().take_while(|comment| comment.start < part.end);
            let mut cuts: Vec<Span> =
                comments.chain(&symbol.attributes).copied().filter(|it| part.covers(*it)).collect();
            cuts.sort_unstable();
            let mut start = part.start;
            for cut in cuts.into_iter().chain([Span { start: part.end, end: part.end }]) {
                header.push_str(Span { start, end: cut.start }.of(self.text));
                start = start.max(cut.end);
            }
        }
        let mut signature =
            one_line(header.trim_end().trim_end_matches("=>").trim_end_matches([';', ',', ':', '=', ' ']));
        signature.push_str(&declaration.header_suffix);
        signature
    }

    /// The run of doc comments that ends on the line above `start`, or just before it.
    fn doc_above(&self, start: u32, prefixes: &[&str]) -> Option<Span> {
        let before = &self.comments[..self.comments.partition_point(|comment| comment.end <= start)];
        let mut doc: Option<Span> = None;
        for comment in before.iter().rev() {
            let gap = Span { start: comment.end, end: doc.map_or(start, |doc| doc.start) }.of(self.text);
            let indented = Span { start: 0, end: comment.start }.of(self.text).trim_end_matches([' ', '\t']);
            let is_adjacent = gap.trim_start().is_empty() && gap.matches('\n').count() <= 1;
            let starts_line = indented.is_empty() || indented.ends_with('\n');
            if !is_adjacent || !starts_line || !prefixes.iter().any(|it| comment.of(self.text).starts_with(it)) {
                break;
            }
            doc = Some(Span { start: comment.start, end: doc.map_or(comment.end, |doc| doc.end) });
        }
        doc
    }
}

/// `text` with each run of white space as one space, cut to the length of a signature.
pub(crate) fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len().min(MAX_SIGNATURE_CHARS));
    for word in text.split_whitespace() {
        if word.starts_with(')') && line.ends_with(',') {
            line.pop();
        }
        if !line.is_empty() && !line.ends_with('(') && !word.starts_with([')', ',']) {
            line.push(' ');
        }
        line.push_str(&word[..word.floor_char_boundary(MAX_SIGNATURE_CHARS + 1)]);
        if line.len() > MAX_SIGNATURE_CHARS {
            line.truncate(line.floor_char_boundary(MAX_SIGNATURE_CHARS));
            line.push('…');
            break;
        }
    }
    line
}
