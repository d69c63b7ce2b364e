//! One declaration in an outline, with the facts that features ask about it.

use serde::{Deserialize, Serialize};

use super::signature::{one_line, whole_line};
use super::{Kind, Modifiers};
use crate::text::Span;

/// The name of the symbol that stands for C#'s top-level statements. It is in no file's text.
pub const TOP_LEVEL_NAME: &str = "top-level";

/// One declaration. A symbol that only a language server reported has no more than its name,
/// kind, extent and signature.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symbol {
    pub name: Box<str>,
    /// Path segments that the declaration itself puts before its name: `Shop` in
    /// `namespace Shop.Core`, or the receiver of a Go method.
    pub qualifiers: Vec<Box<str>>,
    pub kind: Kind,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    /// The header as it is shown. A long one is cut short, so compare [`Symbol::header`] instead, and
    /// read facts from the other fields.
    pub signature: Box<str>,
    /// The whole header. It is kept only if `signature` is cut short.
    pub(crate) long_header: Option<Box<str>>,
    /// The type of each parameter, or its name where no type is written. It is `None` without a parameter list.
    pub parameters: Option<Vec<Box<str>>>,
    /// How many arguments a call may pass. It is `None` without a parameter list.
    pub arity: Option<Arity>,
    /// The return type of a function, or the type of a field, property or variable, as it is written.
    /// It is `None` where the type is inferred, and in C and C++, which write it around the name.
    pub written_type: Option<Box<str>>,
    /// The names of the type parameters, in languages where they tell types of one name apart.
    pub type_parameters: Vec<Box<str>>,
    /// What a type extends or implements, or the interface that a C# member implements explicitly.
    pub bases: Vec<Box<str>>,
    /// The whole declaration with its attributes, without the doc comment above it. Where one
    /// statement declares several names, it is only this name's part.
    pub extent: Span,
    /// The whole statement, if the name is only a part of it: `int a, b;` or `const { a } = c`.
    pub statement: Option<Span>,
    pub name_span: Span,
    /// Its attributes, annotations or decorators, in order.
    pub attributes: Vec<Span>,
    /// Its doc comment or docstring.
    pub doc: Option<Span>,
    /// The first and last line of `extent`, counted from 1.
    pub lines: (u32, u32),
    /// Its place among the symbols of this file that share its path, if there are several.
    pub overload: Option<u32>,
    /// Whether it is one of several parts that together are one symbol, such as a C# partial class.
    pub is_partial: bool,
    /// Whether its name is left out of its children's paths.
    pub is_transparent: bool,
    /// Whether it was found in an `#elif` or `#else` branch. It may then share its body with a declaration whose header
    /// is in another branch.
    pub(crate) is_alternative: bool,
    /// Whether it belongs to the type around the method that it stands in, as `self.size = 1` does.
    pub(crate) is_hoisted: bool,
    pub(super) parent: Option<u32>,
}

impl Symbol {
    /// A public symbol about which nothing else is known yet.
    pub(crate) fn new(name: &str, kind: Kind, extent: Span, name_span: Span) -> Self {
        Self {
            name: name.into(),
            qualifiers: Vec::new(),
            kind,
            visibility: Visibility::default(),
            modifiers: Modifiers::NONE,
            signature: Box::default(),
            long_header: None,
            parameters: None,
            arity: None,
            written_type: None,
            type_parameters: Vec::new(),
            bases: Vec::new(),
            extent,
            statement: None,
            name_span,
            attributes: Vec::new(),
            doc: None,
            lines: (0, 0),
            overload: None,
            is_partial: false,
            is_transparent: false,
            is_alternative: false,
            is_hoisted: false,
            parent: None,
        }
    }

    /// The whole header on one line, without attributes or comments, as in `public int Count { get; }`.
    pub fn header(&self) -> &str {
        self.long_header.as_deref().unwrap_or(&self.signature)
    }

    /// Sets the header and the signature from the `written` header. The `suffix` follows both, and is never cut.
    pub(crate) fn set_header(&mut self, written: &str, suffix: &str) {
        let shown = one_line(written);
        if shown.ends_with('…') {
            self.long_header = Some((whole_line(written) + suffix).into());
        }
        self.signature = (shown + suffix).into();
    }

    /// Whether it has all of `modifiers`, as in `symbol.has(Modifiers::STATIC)`.
    pub fn has(&self, modifiers: Modifiers) -> bool {
        self.modifiers.contains(modifiers)
    }

    /// Whether it declares at least one parameter.
    pub fn has_parameters(&self) -> bool {
        self.parameters.as_ref().is_some_and(|parameters| !parameters.is_empty())
    }

    /// Roughly how many bytes of memory the symbol holds.
    pub(super) fn weight(&self) -> usize {
        // Parameters, bases and the written type repeat parts of the header.
        size_of::<Self>() + self.name.len() + 2 * self.header().len() + 64
    }
}

/// The least and the most arguments that a call may pass.
///
/// A receiver such as Python's `self` is not counted. The `this` parameter of a C# extension method
/// counts as optional, since a call may pass it either as an argument or before the dot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Arity {
    pub least: u8,
    /// It is [`Arity::UNLIMITED`] if a parameter takes any number of arguments.
    pub most: u8,
}

impl Arity {
    /// The value of `most` that sets no limit.
    pub const UNLIMITED: u8 = u8::MAX;
    /// Accepts every call, for a symbol whose parameters are not known.
    pub const ANY: Self = Self { least: 0, most: Self::UNLIMITED };

    /// Whether a call may pass `count` arguments.
    pub fn accepts(self, count: usize) -> bool {
        usize::from(self.least) <= count && (self.is_variadic() || count <= usize::from(self.most))
    }

    /// Whether a parameter takes any number of arguments, as `params`, `...rest` and `*args` do.
    pub fn is_variadic(self) -> bool {
        self.most == Self::UNLIMITED
    }
}

/// Which code may use a symbol, from the widest to the narrowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Visibility {
    #[default]
    Public,
    Protected,
    /// Visible in its assembly, package, crate or module.
    Internal,
    Private,
}

impl Visibility {
    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Protected => "protected",
            Self::Internal => "internal",
            Self::Private => "private",
        }
    }
}
