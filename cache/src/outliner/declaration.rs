//! A builder with which a language's rules describe one declaration.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::node::NodeExt;
use crate::outline::{Arity, Kind, Modifiers, Symbol, Visibility, one_line};
use crate::text::Span;

/// A symbol that is being described.
///
/// Its *header* is the part of its text before its body, and becomes its signature. The header is kept as spans until
/// the whole file has been read, since the comments inside it must be cut out.
pub(crate) struct Declaration {
    pub(crate) symbol: Symbol,
    /// Text that goes before the header: the `private int` that `a` and `b` share in `private int a, b;`.
    pub(crate) shared_header: Span,
    /// Where the signature ends. By default it ends with the extent.
    pub(crate) header_end: Option<u32>,
    /// Text that is shown after the header, such as a property's accessors.
    pub(crate) header_suffix: String,
    pub(crate) members: Members,
}

/// What rules remember about a type while they read its members.
#[derive(Default)]
pub(crate) struct Members {
    /// The visibility that the last label, such as `private:`, has set.
    pub(crate) section: Visibility,
    /// What is known of members by their names, from elsewhere in the type. Python notes here which fields are declared
    /// already, and Ruby the visibility that a later `private :load` gives.
    pub(crate) known: FxHashMap<Box<str>, Visibility>,
}

impl Declaration {
    pub(crate) fn new(kind: Kind, extent: Span, name: &str, name_span: Span) -> Self {
        Self {
            symbol: Symbol::new(&one_line(name), kind, extent, name_span),
            shared_header: Span::default(),
            header_end: None,
            header_suffix: String::new(),
            members: Members::default(),
        }
    }

    /// Where the statement begins, which is where a doc comment above it ends.
    pub(crate) fn statement_start(&self) -> u32 {
        if self.shared_header.is_empty() { self.symbol.extent.start } else { self.shared_header.start }
    }

    /// Ends the signature where `body` begins, if there is one.
    pub(crate) fn body(mut self, body: Option<Node<'_>>) -> Self {
        if let Some(body) = body {
            self.header_end = Some(body.span().start);
        }
        self
    }

    /// Ends the signature with `last`.
    pub(crate) fn header_through(mut self, last: Node<'_>) -> Self {
        self.header_end = Some(last.span().end);
        self
    }

    /// Drops the quotes or sign that are written around a name but are no part of it. `trim_name("$", "")` turns
    /// `$size` into `size`. Nothing changes unless the name has both `prefix` and `suffix`.
    pub(crate) fn trim_name(mut self, prefix: &str, suffix: &str) -> Self {
        if let Some(bare) = self.symbol.name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix)) {
            self.symbol.name_span.start += prefix.len() as u32;
            self.symbol.name_span.end -= suffix.len() as u32;
            self.symbol.name = bare.into();
        }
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

    pub(crate) fn qualifiers<'a>(mut self, qualifiers: impl IntoIterator<Item = &'a str>) -> Self {
        self.symbol.qualifiers = one_line_each(qualifiers);
        self
    }

    pub(crate) fn visibility(mut self, visibility: Visibility) -> Self {
        self.symbol.visibility = visibility;
        self
    }

    /// Adds `modifiers` to those that it has.
    pub(crate) fn modifiers(mut self, modifiers: Modifiers) -> Self {
        self.symbol.modifiers |= modifiers;
        self
    }

    /// Adds `attributes`, and widens the extent to hold them.
    pub(crate) fn attributes<'t>(mut self, attributes: impl IntoIterator<Item = Node<'t>>) -> Self {
        for attribute in attributes {
            let span = attribute.span();
            // Some grammars put attributes beside the declaration rather than in it. With a shared header, the
            // attributes belong to the whole statement, and one name's extent must not grow over them.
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

    /// Sets the parameters and the arity, if the declaration has a parameter list.
    pub(crate) fn parameters(mut self, parameters: Option<Parameters>) -> Self {
        if let Some(parameters) = parameters {
            self.symbol.parameters = Some(parameters.shown);
            self.symbol.arity = Some(parameters.arity);
        }
        self
    }

    pub(crate) fn type_parameters<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        self.symbol.type_parameters = one_line_each(names);
        self
    }

    /// Sets the return type, or the type of a field or variable.
    pub(crate) fn written_type(mut self, written: Option<&str>) -> Self {
        self.symbol.written_type = written.map(|written| one_line(written).into());
        self
    }

    pub(crate) fn doc(mut self, doc: Option<Span>) -> Self {
        self.symbol.doc = doc;
        self
    }

    /// Leaves its name out of its children's paths.
    pub(crate) fn transparent(mut self) -> Self {
        self.symbol.is_transparent = true;
        self
    }

    /// Makes it a member of the type around it, though it is declared inside a method, as `self.size = 1` is.
    pub(crate) fn member_of_type(mut self) -> Self {
        self.symbol.is_hoisted = true;
        self
    }

    /// Narrows a statement that declares several names to `own`, which is one of its `parts`.
    ///
    /// In `int a = 1, b = 2;` the parts are `a = 1` and `b = 2`, and `int` becomes their shared header. With one part
    /// the extent stays the whole statement. Call it before [`Self::attributes`].
    pub(crate) fn one_of(mut self, parts: &[Node<'_>], own: Node<'_>) -> Self {
        let [first, _, ..] = parts else { return self };
        self.shared_header = Span { start: self.symbol.extent.start, end: first.span().start };
        self.narrowed_to(own)
    }

    /// Makes `own` the extent, in a statement that declares more than this.
    pub(crate) fn narrowed_to(mut self, own: Node<'_>) -> Self {
        self.symbol.statement.get_or_insert(self.symbol.extent);
        self.symbol.extent = own.span();
        self
    }
}

fn one_line_each<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<Box<str>> {
    texts.into_iter().map(|text| one_line(text).into()).collect()
}

/// A parameter list that is being read, one parameter after another.
#[derive(Default)]
pub(crate) struct Parameters {
    shown: Vec<Box<str>>,
    arity: Arity,
}

/// How many of a call's arguments one parameter takes.
#[derive(Clone, Copy)]
pub(crate) enum Takes {
    One,
    /// One or none, as a parameter with a default value does.
    Optional,
    /// Any number, as `*args` does.
    Many,
    /// None, as Ruby's `&block` does.
    Nothing,
}

impl Parameters {
    /// Adds a parameter. `shown` is its type, or its name where no type is written.
    pub(crate) fn add(&mut self, shown: &str, takes: Takes) {
        self.shown.push(one_line(shown).into());
        self.count(takes);
    }

    /// Counts a parameter for the arity without listing it.
    pub(crate) fn count(&mut self, takes: Takes) {
        let arity = &mut self.arity;
        match takes {
            Takes::One => {
                arity.least = arity.least.saturating_add(1);
                arity.most = arity.most.saturating_add(1);
            }
            Takes::Optional => arity.most = arity.most.saturating_add(1),
            Takes::Many => arity.most = Arity::UNLIMITED,
            Takes::Nothing => {}
        }
    }
}
