//! Mirrors the JSON that the built-in C# program prints for its verb `surface`: the public and protected symbols of
//! assemblies, as Roslyn has them.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub(super) struct Assembly {
    pub(super) file: String,
    /// Why it could not be read.
    pub(super) error: Option<String>,
    /// Its types, nested ones included.
    pub(super) types: Vec<Type>,
    /// The exact names of the types for which it points to another assembly.
    pub(super) forwarded: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Type {
    pub(super) name: String,
    /// Its `exact` form has the namespace but no type parameters. Its `shown` form has the type parameters but no
    /// namespace.
    pub(super) full_name: TypeName,
    pub(super) namespace: String,
    /// The name of the outermost type that it is nested in, or its own.
    pub(super) outermost: String,
    /// `class`, `struct`, `ref struct`, `interface`, `enum` or `delegate`.
    pub(super) kind: String,
    pub(super) modifiers: Vec<Modifier>,
    pub(super) obsolete: Option<Obsolete>,
    pub(super) type_parameters: Vec<TypeParameter>,
    /// Its base class and its own interfaces.
    pub(super) bases: Vec<Base>,
    pub(super) members: Vec<Member>,
}

#[derive(Deserialize)]
pub(super) struct Member {
    /// Its name in metadata, such as `.ctor` or `op_Addition`.
    pub(super) name: String,
    pub(super) kind: MemberKind,
    /// Its type, or a method's result.
    pub(super) r#type: TypeName,
    pub(super) modifiers: Vec<Modifier>,
    pub(super) obsolete: Option<Obsolete>,
    pub(super) type_parameters: Vec<TypeParameter>,
    pub(super) parameters: Vec<Parameter>,
    /// A constant's value, as C# writes it.
    pub(super) value: Option<String>,
    pub(super) getter: Option<Accessor>,
    pub(super) setter: Option<Accessor>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum MemberKind {
    Field,
    Event,
    Property,
    Indexer,
    Constructor,
    Operator,
    Method,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Modifier {
    /// A symbol that lacks this is protected.
    Public,
    Static,
    Abstract,
    Virtual,
    Override,
    Sealed,
    Const,
    Readonly,
    Required,
    Extension,
    /// The language gives it and the assembly does not declare it, as with a struct's plain constructor.
    Implicit,
}

/// What the compiler reports for a use of an obsolete symbol.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Obsolete {
    Warning,
    Error,
}

/// The name of a type. Two are equal if their exact forms are.
#[derive(Clone, Debug, Eq, Deserialize, Serialize)]
pub struct TypeName {
    /// A form that is the same in two versions exactly if the type is.
    pub exact: String,
    /// The form that C# code would write.
    pub shown: String,
}

#[derive(Deserialize)]
pub(super) struct Base {
    pub(super) name: TypeName,
    /// Its exact name without type arguments.
    pub(super) definition: String,
}

#[derive(Deserialize)]
pub(super) struct TypeParameter {
    pub(super) name: String,
    pub(super) variance: Option<Variance>,
    /// Its constraints: types, and words such as `class`.
    pub(super) constraints: Vec<TypeName>,
}

/// The `in` or `out` of a type parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Variance {
    In,
    Out,
}

#[derive(Deserialize)]
pub(super) struct Parameter {
    pub(super) name: String,
    pub(super) r#type: TypeName,
    /// `ref`, `in` or `out`.
    pub(super) passing: Option<String>,
    pub(super) is_params: bool,
    /// Its default value, as C# writes it.
    pub(super) default: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Accessor {
    pub(super) is_public: bool,
    pub(super) is_init: bool,
}

impl Type {
    pub(super) fn has(&self, modifier: Modifier) -> bool {
        self.modifiers.contains(&modifier)
    }

    /// Whether its modifiers forbid deriving from it.
    pub(super) fn is_sealed(&self) -> bool {
        self.has(Modifier::Sealed) || self.has(Modifier::Static)
    }
}

impl Member {
    pub(super) fn has(&self, modifier: Modifier) -> bool {
        self.modifiers.contains(&modifier)
    }
}

impl MemberKind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Field => "field",
            Self::Event => "event",
            Self::Property => "property",
            Self::Indexer => "indexer",
            Self::Constructor => "constructor",
            Self::Operator => "operator",
            Self::Method => "method",
        }
    }
}

impl PartialEq for TypeName {
    fn eq(&self, other: &Self) -> bool {
        self.exact == other.exact
    }
}

impl Ord for TypeName {
    fn cmp(&self, other: &Self) -> Ordering {
        self.exact.cmp(&other.exact)
    }
}

impl PartialOrd for TypeName {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
