//! Holds what one pass over a syntax tree has found so far, and where in the tree the pass is.

use tree_sitter::Node;

use super::declaration::{Declaration, Members};
use super::header;
use super::node::NodeExt;
use crate::outline::{Import, Kind, Outline, Symbol};
use crate::text::Span;
use crate::text::words::words;

/// What a language's rules see of the pass, and where they put what they find.
pub(crate) struct Collector<'t> {
    text: &'t str,
    /// The nodes around the current one, outermost first.
    pub(super) ancestors: Vec<Node<'t>>,
    /// The attributes met so far, in grammars that put them beside their declarations.
    pub(super) attributes: Vec<Node<'t>>,
    /// The text that is left out of signatures. Unlike `outline.comments`, it has the comments inside
    /// literals, and the `#else` branches that the grammar hides.
    pub(super) comments: Vec<Span>,
    /// Everything that has been found, except for the symbols.
    pub(super) outline: Outline,
    declarations: Vec<Declaration>,
    /// The positions in `declarations` of those around the current node, outermost first.
    scopes: Vec<usize>,
}

/// Questions about the current node's place.
impl<'t> Collector<'t> {
    /// The whole text that is being outlined.
    pub(crate) fn source(&self) -> &'t str {
        self.text
    }

    pub(crate) fn text(&self, node: Node<'_>) -> &'t str {
        node.span().clamped_to(self.text).of(self.text)
    }

    pub(crate) fn texts(&self, nodes: impl IntoIterator<Item = Node<'t>>) -> Vec<&'t str> {
        nodes.into_iter().map(|node| self.text(node)).collect()
    }

    /// The text of the first child in the field `name` of `node`.
    pub(crate) fn field_text(&self, node: Node<'_>, name: &str) -> Option<&'t str> {
        node.field(name).map(|child| self.text(child))
    }

    /// The current node's parent for 0, and its grandparent for 1. `Node::parent` would search from
    /// the root each time.
    pub(crate) fn ancestor(&self, level: usize) -> Option<Node<'t>> {
        self.ancestors.iter().rev().nth(level).copied()
    }

    /// The kind of [`Self::ancestor`], which is empty above the root.
    pub(crate) fn ancestor_kind(&self, level: usize) -> &'t str {
        self.ancestor(level).map_or("", |node| node.kind())
    }

    /// The current node's parent, if it is of this kind.
    pub(crate) fn parent_of_kind(&self, kind: &str) -> Option<Node<'t>> {
        self.ancestor(0).filter(|parent| parent.kind() == kind)
    }

    /// The innermost declaration around the current node.
    pub(crate) fn scope(&self) -> Option<&Symbol> {
        self.scopes.last().map(|&scope| &self.declarations[scope].symbol)
    }

    pub(crate) fn scope_kind(&self) -> Option<Kind> {
        self.scope().map(|scope| scope.kind)
    }

    /// Whether the innermost declaration around the current node is a type or extends one.
    pub(crate) fn is_in_type(&self) -> bool {
        self.scope_kind().is_some_and(|kind| kind.is_type() || kind == Kind::Extension)
    }

    /// Whether the current node is in the body of a function, or in a variable's value.
    pub(crate) fn is_in_body(&self) -> bool {
        self.scope_kind().is_some_and(|kind| !kind.has_members())
    }

    /// The attributes that stand just before `node`, with only comments between them, nearest first.
    /// `Node::prev_sibling` would search from the first sibling each time.
    pub(crate) fn attributes_before(&self, node: Node<'_>) -> Vec<Node<'t>> {
        let is_blank = |start: u32, end: u32| Span { start, end }.of(self.text).trim_start().is_empty();
        let mut adjacent = Vec::new();
        let mut start = node.span().start;
        let mut comments = self.comments.iter().rev().peekable();
        for &attribute in self.attributes.iter().rev() {
            let span = attribute.span();
            // `start` moves back over the comments between this attribute and what follows it.
            while let Some(comment) = comments.next_if(|next| next.start >= span.end && is_blank(next.end, start)) {
                start = start.min(comment.start);
            }
            if span.end > start || !is_blank(span.end, start) {
                break;
            }
            adjacent.push(attribute);
            start = span.start;
        }
        adjacent
    }
}

/// Ways to report what the current node holds.
impl Collector<'_> {
    /// Begins a declaration that covers `node` and is named by the text of `name`.
    pub(crate) fn declaration(&self, kind: Kind, node: Node<'_>, name: Node<'_>) -> Declaration {
        Declaration::new(kind, node.span(), self.text(name), name.span())
    }

    /// Adds a declaration, which is the scope of the nodes that follow until its extent ends.
    pub(crate) fn add(&mut self, mut declaration: Declaration) {
        // Error recovery invents empty names.
        if declaration.symbol.name.is_empty() {
            return;
        }
        let extent = &mut declaration.symbol.extent;
        *extent = extent.clamped_to(self.text);
        // Some grammars count the line end after a declaration as part of it.
        extent.end = extent.start + extent.of(self.text).trim_end().len() as u32;
        self.close_scopes(extent.start);
        self.scopes.push(self.declarations.len());
        self.declarations.push(declaration);
    }

    /// Adds an import, unless it lies inside the last one. Rules call this in languages whose imports
    /// have no kind of node of their own.
    pub(crate) fn add_import(&mut self, import: Import) {
        if self.outline.imports.last().is_none_or(|last| last.span.end <= import.span.start) {
            self.outline.imports.push(import);
        }
    }

    /// Marks text that the grammar has no node for as prose. Spans must come in file order.
    pub(crate) fn add_prose(&mut self, span: Span) {
        self.outline.prose.push(span.clamped_to(self.text));
    }

    /// Marks `node` as one of the outline's `bodies`, unless it lies in or before the last one.
    pub(crate) fn add_body(&mut self, node: Node<'_>) {
        let span = node.span().clamped_to(self.text);
        if self.outline.bodies.last().is_none_or(|last| last.end <= span.start) {
            self.outline.bodies.push(span);
        }
    }

    /// As [`Self::add_body`], unless it holds one of the words by which a body can reach beyond its file.
    pub(crate) fn add_body_without(&mut self, node: Node<'_>, reaching_words: &[&str]) {
        if !words(self.text(node)).any(|word| reaching_words.contains(&word)) {
            self.add_body(node);
        }
    }

    /// What rules have noted about the innermost type or module around the current node.
    pub(crate) fn members(&mut self) -> Option<&mut Members> {
        let owner = *self.scopes.iter().rfind(|&&scope| self.declarations[scope].symbol.kind.has_members())?;
        Some(&mut self.declarations[owner].members)
    }
}

/// What the walk uses.
impl<'t> Collector<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self {
            text,
            ancestors: Vec::new(),
            attributes: Vec::new(),
            comments: Vec::new(),
            outline: Outline::default(),
            declarations: Vec::new(),
            scopes: Vec::new(),
        }
    }

    /// Leaves the declarations that end at or before `offset`.
    pub(super) fn close_scopes(&mut self, offset: u32) {
        while self.scope().is_some_and(|scope| scope.extent.end <= offset) {
            self.scopes.pop();
        }
    }

    /// How many declarations are open.
    pub(super) fn nesting(&self) -> usize {
        self.scopes.len()
    }

    /// Whether the header of an open declaration goes on beyond `offset`.
    pub(super) fn is_in_header(&self, offset: u32) -> bool {
        let mut open = self.scopes.iter().map(|&scope| &self.declarations[scope]);
        open.any(|declaration| offset < declaration.header_end.unwrap_or(declaration.symbol.extent.end))
    }

    /// Gives each declaration its signature and doc comment, and returns the outline.
    pub(super) fn finish(self, doc_prefixes: &[&str]) -> Outline {
        let mut symbols = Vec::with_capacity(self.declarations.len());
        for declaration in self.declarations {
            let written = header::written(&declaration, self.text, &self.comments);
            let start = declaration.statement_start();
            let mut symbol = declaration.symbol;
            symbol.set_header(&written, &declaration.header_suffix);
            if symbol.doc.is_none() {
                symbol.doc = header::doc_above(start, self.text, &self.comments, doc_prefixes);
            }
            symbols.push(symbol);
        }
        Outline { symbols, ..self.outline }
    }
}
