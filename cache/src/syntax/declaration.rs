//! What a language's rules say about one declaration, and helpers for reading nodes.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::outliner::one_line;
use super::{Kind, Symbol, Visibility};
use crate::text::Span;

/// A symbol in the making. Its signature is still spans, since comments must be cut from them.
pub(crate) struct Declaration {
    pub(crate) symbol: Symbol,
    /// Text that goes before the header: the `private int` that `a` and `b` share in
    /// `private int a, b;`.
    pub(crate) shared_header: Span,
    /// Where the signature ends; the end of the extent by default.
    pub(crate) header_end: Option<u32>,
    /// Shown after the header, such as a property's accessors.
    pub(crate) header_suffix: String,
    pub(crate) members: Members,
}

/// What rules remember about a type while they read its members.
#[derive(Default)]
pub(crate) struct Members {
    /// Set by the last label such as `private:`.
    pub(crate) section: Visibility,
    /// Names that the type settles somewhere other than at the node being read.
    pub(crate) known: FxHashMap<Box<str>, Visibility>,
}

impl Declaration {
    pub(crate) fn new(kind: Kind, extent: Span, name: &str, name_span: Span) -> Self {
        let symbol = Symbol::new(&one_line(name), kind, extent, name_span);
        Self {
            symbol,
            shared_header: Span::default(),
            header_end: None,
            header_suffix: String::new(),
            members: Members::default(),
        }
    }

    /// Ends the signature where `body` begins.
    pub(crate) fn body(mut self, body: Option<Node<'_>>) -> Self {
        self.header_end = body.map(|body| body.start_byte() as u32).or(self.header_end);
        self
    }

    /// Ends the signature with `last`.
    pub(crate) fn header_through(mut self, last: Node<'_>) -> Self {
        self.header_end = Some(last.span().end);
        self
    }

    /// Drops the quotes or sigil that are written around a name but are no part of it.
    pub(crate) fn trim_name(mut self, prefix: &str, suffix: &str) -> Self {
        if let Some(bare) = self.symbol.name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix)) {
            self.symbol.name_span.start += prefix.len() as u32;
            self.symbol.name_span.end -= suffix.len() as u32;
            self.symbol.name = bare.into();
        }
        self
    }

    pub(crate) fn visibility(mut self, visibility: Visibility) -> Self {
        self.symbol.visibility = visibility;
        self
    }

    pub(crate) fn attributes<'t>(mut self, attributes: impl IntoIterator<Item = Node<'t>>) -> Self {
        for span in attributes.into_iter().map(NodeExt::span) {
            // Some grammars put attributes beside the declaration rather than in it.
            if self.shared_header.is_empty() {
                self.symbol.extent.start = self.symbol.extent.start.min(span.start);
            }
            self.symbol.attributes.push(span);
        }
        self.symbol.attributes.sort_unstable();
        self
    }

    pub(crate) fn bases<'a>(mut self, bases: impl IntoIterator<Item = &'a str>) -> Self {
        self.symbol.bases = one_line_each(bases);
        self
    }

    pub(crate) fn parameters<S: AsRef<str>>(mut self, parameters: impl IntoIterator<Item = S>) -> Self {
        self.symbol.parameters = Some(one_line_each(parameters));
        self
    }

    pub(crate) fn type_parameters<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        self.symbol.type_parameters = one_line_each(names);
        self
    }

    pub(crate) fn qualifiers<'a>(mut self, qualifiers: impl IntoIterator<Item = &'a str>) -> Self {
        self.symbol.qualifiers = one_line_each(qualifiers);
        self
    }

    /// Turns a name such as `Shop.Core` into the name `Core` with the qualifier `Shop`.
    pub(crate) fn split_name(mut self, separator: &str) -> Self {
        let mut parts = one_line_each(self.symbol.name.split(separator).filter(|part| !part.trim().is_empty()));
        if let Some(last) = parts.pop() {
            self.symbol.name_span.start = self.symbol.name_span.end.saturating_sub(last.len() as u32);
            self.symbol.name = last;
            self.symbol.qualifiers = parts;
        }
        self
    }

    pub(crate) fn partial(mut self, is_partial: bool) -> Self {
        self.symbol.is_partial = is_partial;
        self
    }

    pub(crate) fn transparent(mut self) -> Self {
        self.symbol.is_transparent = true;
        self
    }

    /// For a member that is declared inside a method of its type, as `self.size = 1` is.
    pub(crate) fn member_of_type(mut self) -> Self {
        self.symbol.is_hoisted = true;
        self
    }

    pub(crate) fn doc(mut self, doc: Option<Span>) -> Self {
        self.symbol.doc = doc;
        self
    }

    /// Narrows a statement that declares several names to the `own` one of its `parts`. With one
    /// part the extent stays the whole statement. Call it before [`Self::attributes`].
    pub(crate) fn one_of(mut self, parts: &[Node<'_>], own: Node<'_>) -> Self {
        if let [first, _, ..] = parts {
            self.shared_header = Span { start: self.symbol.extent.start, end: first.span().start };
            return self.narrowed_to(own);
        }
        self
    }

    /// Makes `own` the extent, in a statement that declares more than this.
    pub(crate) fn narrowed_to(mut self, own: Node<'_>) -> Self {
        self.symbol.statement.get_or_insert(self.symbol.extent);
        self.symbol.extent = own.span();
        self
    }
}

fn one_line_each<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> Vec<Box<str>> {
    texts.into_iter().map(|text| one_line(text.as_ref()).into()).collect()
}

pub trait NodeExt<'t>: Sized {
    fn span(self) -> Span;
    fn field(self, name: &str) -> Option<Node<'t>>;
    /// All children, tokens included.
    fn parts(self) -> Vec<Node<'t>>;
    /// The named children in a field that can repeat.
    fn fields(self, name: &str) -> Vec<Node<'t>>;

    /// The named children other than comments.
    fn items(self) -> Vec<Node<'t>> {
        let mut items = self.parts();
        items.retain(|item| item.is_named() && !item.is_extra());
        items
    }

    fn parts_of_kind(self, kind: &str) -> Vec<Node<'t>> {
        let mut parts = self.parts();
        parts.retain(|part| part.kind() == kind);
        parts
    }

    fn part_of_kind(self, kind: &str) -> Option<Node<'t>> {
        self.parts().into_iter().find(|part| part.kind() == kind)
    }
}

impl<'t> NodeExt<'t> for Node<'t> {
    fn span(self) -> Span {
        Span::new(self.start_byte(), self.end_byte())
    }

    fn field(self, name: &str) -> Option<Node<'t>> {
        self.child_by_field_name(name)
    }

    fn parts(self) -> Vec<Node<'t>> {
        self.children(&mut self.walk()).collect()
    }

    fn fields(self, name: &str) -> Vec<Node<'t>> {
        self.children_by_field_name(name, &mut self.walk()).filter(Node::is_named).collect()
    }
}
