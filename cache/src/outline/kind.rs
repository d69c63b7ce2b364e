//! The kinds of declaration, and the groups that features sort them into.

use serde::{Deserialize, Serialize};

/// What a declaration is. The numbers are those of the Language Server Protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    Module = 2,
    Namespace = 3,
    Package = 4,
    Class = 5,
    Method = 6,
    Property = 7,
    Field = 8,
    Constructor = 9,
    Enum = 10,
    Interface = 11,
    Function = 12,
    Variable = 13,
    Constant = 14,
    /// A block that adds members to a type declared elsewhere: Rust's `impl`, C#'s `extension`. The protocol has no
    /// such kind, and calls 19 `Object`.
    Extension = 19,
    EnumMember = 22,
    Struct = 23,
    Event = 24,
    Operator = 25,
    /// An alias or a delegate. The protocol has no such kind; servers use 26 for it.
    Type = 26,
}

const NAMES: [(Kind, &str); 19] = [
    (Kind::Module, "module"),
    (Kind::Namespace, "namespace"),
    (Kind::Package, "package"),
    (Kind::Class, "class"),
    (Kind::Method, "method"),
    (Kind::Property, "property"),
    (Kind::Field, "field"),
    (Kind::Constructor, "constructor"),
    (Kind::Enum, "enum"),
    (Kind::Interface, "interface"),
    (Kind::Function, "function"),
    (Kind::Variable, "variable"),
    (Kind::Constant, "constant"),
    (Kind::Extension, "extension"),
    (Kind::EnumMember, "enum_member"),
    (Kind::Struct, "struct"),
    (Kind::Event, "event"),
    (Kind::Operator, "operator"),
    (Kind::Type, "type"),
];

impl Kind {
    pub fn all() -> impl Iterator<Item = Kind> {
        NAMES.iter().map(|(kind, _)| *kind)
    }

    /// The kind that the Language Server Protocol gives this number.
    pub fn from_number(number: i64) -> Option<Kind> {
        Self::all().find(|kind| *kind as i64 == number)
    }

    /// The kind with this name. It takes `enum_member`, `EnumMember` and `enum member` alike.
    pub fn from_name(name: &str) -> Option<Kind> {
        let bare = |name: &str| name.replace(['_', ' ', '-'], "").to_ascii_lowercase();
        Self::all().find(|kind| bare(kind.name()) == bare(name))
    }

    /// The name that tools show, such as `enum_member`.
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(kind, _)| *kind == self).map_or("", |(_, name)| name)
    }

    /// Whether it only groups other declarations.
    pub fn is_container(self) -> bool {
        matches!(self, Kind::Module | Kind::Namespace | Kind::Package)
    }

    /// Whether it is a container that any number of files can add to, as with `namespace Shop`. A module, such as
    /// Rust's `mod shop`, does not count.
    pub fn is_namespace(self) -> bool {
        matches!(self, Kind::Namespace | Kind::Package)
    }

    /// Whether it declares a type, which includes an alias.
    pub fn is_type(self) -> bool {
        matches!(self, Kind::Class | Kind::Enum | Kind::Interface | Kind::Struct | Kind::Type)
    }

    /// Whether it is a function of some sort. A property is not, even if it has code.
    pub fn is_callable(self) -> bool {
        matches!(self, Kind::Method | Kind::Constructor | Kind::Function | Kind::Operator)
    }

    /// Whether what is declared inside it is a member, and not a local.
    pub fn has_members(self) -> bool {
        self.is_container() || self.is_type() || self == Kind::Extension
    }
}
