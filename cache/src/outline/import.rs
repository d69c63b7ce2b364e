//! A statement that brings names in from other files, taken apart.

use serde::{Deserialize, Serialize};

use crate::text::Span;

/// One import statement, such as `using Shop.Core;` or `from shop import Cart as Basket`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Import {
    pub span: Span,
    /// The namespace, type, module or file that it names, on one line and without quotes or C#'s
    /// `global::`. It is empty if the statement names several or none, as Go's `import (...)` may.
    pub target: Box<str>,
    /// The new names that it gives, in order. A C# directive gives one at most.
    pub aliases: Vec<Alias>,
    /// Whether it holds in every file of its project, as `global using` does.
    pub is_global: bool,
    /// Whether it imports the members of a type, as `using static` and Java's `import static` do.
    pub is_static: bool,
    /// Whether it has a mark for "all names": `*`, Go's `.`, or C++'s `using namespace`.
    pub is_wildcard: bool,
    /// Whether it passes the names on to other files, as `pub use` and `export { a }` do.
    pub is_export: bool,
}

/// A new name that an import gives to something: `Basket` in `Cart as Basket`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alias {
    pub name: Box<str>,
    pub name_span: Span,
    /// The last name of what it stands for, without type arguments: `List` in `using L = Generic.List<int>;`.
    pub original: Box<str>,
    /// Where `original` is written. It is `None` where the syntax implies [`Alias::DEFAULT_EXPORT`] or
    /// [`Alias::WHOLE_MODULE`].
    pub original_span: Option<Span>,
}

impl Import {
    /// An import about which nothing but its place is known yet.
    pub(crate) fn at(span: Span) -> Self {
        Self { span, ..Self::default() }
    }

    /// The first new name that it gives: `Id` in `using Id = Keys.Key;`.
    pub fn alias(&self) -> Option<&str> {
        self.aliases.first().map(|alias| &*alias.name)
    }

    /// Roughly how many bytes of memory the import holds.
    pub(super) fn weight(&self) -> usize {
        size_of::<Self>() + self.target.len() + size_of_val(&*self.aliases)
    }
}

impl AsRef<Span> for Import {
    fn as_ref(&self) -> &Span {
        &self.span
    }
}

impl Alias {
    /// The `original` of `cart` in `import cart from './cart'`.
    pub const DEFAULT_EXPORT: &str = "default";
    /// The `original` of `shop` in `import * as shop from './shop'`, or in Go's `import shop "a/b"`.
    pub const WHOLE_MODULE: &str = "*";
}
