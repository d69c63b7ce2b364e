//! The modifiers of a declaration, in terms that all languages share.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

/// A set of modifiers, such as `Modifiers::STATIC | Modifiers::ASYNC`.
///
/// It holds what the declaration itself says, and nothing that its place implies: a C# interface's
/// method is not `ABSTRACT`, nor is a constant `STATIC`. Attributes and decorators do not count.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Modifiers(u32);

impl Modifiers {
    pub const NONE: Self = Self(0);
    pub const STATIC: Self = Self(1);
    /// `abstract`, or a pure virtual function of C++.
    pub const ABSTRACT: Self = Self(1 << 1);
    /// `virtual`, or Kotlin's `open`.
    pub const VIRTUAL: Self = Self(1 << 2);
    pub const OVERRIDE: Self = Self(1 << 3);
    /// `sealed`, or `final` on a class or method.
    pub const SEALED: Self = Self(1 << 4);
    /// `async`, or Kotlin's `suspend`.
    pub const ASYNC: Self = Self(1 << 5);
    /// `extern`, `external` or `native`.
    pub const EXTERN: Self = Self(1 << 6);
    /// `const` or `constexpr`.
    pub const CONST: Self = Self(1 << 7);
    /// `readonly`, or `final` on a field.
    pub const READONLY: Self = Self(1 << 8);
    /// C#'s `required`.
    pub const REQUIRED: Self = Self(1 << 9);
    pub const UNSAFE: Self = Self(1 << 10);
    /// A `record`, or Kotlin's `data class`.
    pub const RECORD: Self = Self(1 << 11);
    /// The declaration begins with TypeScript's `export`.
    pub const EXPORT: Self = Self(1 << 12);
    /// The declaration begins with `export default`. It has `EXPORT` too.
    pub const DEFAULT_EXPORT: Self = Self(1 << 13);
    /// A C# method whose first parameter has `this`, or a Kotlin function or property with a receiver type.
    pub const EXTENSION: Self = Self(1 << 14);
    /// A C# member that names its interface, as in `void IDisposable.Dispose()`.
    pub const EXPLICIT_IMPLEMENTATION: Self = Self(1 << 15);
    /// A TypeScript member with `?` after its name.
    pub const OPTIONAL: Self = Self(1 << 16);
    /// `macro_rules!`, `#define` or `defmacro`.
    pub const MACRO: Self = Self(1 << 17);
    /// Its value follows from its position: an enum member of C#, C, C++ or TypeScript that states no
    /// value, or a constant in a Go group that states none or uses `iota`.
    pub const AUTO_NUMBERED: Self = Self(1 << 18);

    /// Whether the set has all of `other`.
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether the set has any of `other`.
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }
}

const NAMES: &[(Modifiers, &str)] = &[
    (Modifiers::STATIC, "static"),
    (Modifiers::ABSTRACT, "abstract"),
    (Modifiers::VIRTUAL, "virtual"),
    (Modifiers::OVERRIDE, "override"),
    (Modifiers::SEALED, "sealed"),
    (Modifiers::ASYNC, "async"),
    (Modifiers::EXTERN, "extern"),
    (Modifiers::CONST, "const"),
    (Modifiers::READONLY, "readonly"),
    (Modifiers::REQUIRED, "required"),
    (Modifiers::UNSAFE, "unsafe"),
    (Modifiers::RECORD, "record"),
    (Modifiers::EXPORT, "export"),
    (Modifiers::DEFAULT_EXPORT, "default_export"),
    (Modifiers::EXTENSION, "extension"),
    (Modifiers::EXPLICIT_IMPLEMENTATION, "explicit_implementation"),
    (Modifiers::OPTIONAL, "optional"),
    (Modifiers::MACRO, "macro"),
    (Modifiers::AUTO_NUMBERED, "auto_numbered"),
];

impl BitOr for Modifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Modifiers {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Shows the names with spaces between them, such as `static async`.
impl fmt::Debug for Modifiers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let present = NAMES.iter().filter(|(modifier, _)| self.contains(*modifier));
        let names: Vec<&str> = present.map(|(_, name)| *name).collect();
        formatter.write_str(&names.join(" "))
    }
}
