//! What the C# program's verb `surface` prints about assemblies: their public and protected symbols, as Roslyn has them.

use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Assembly {
    pub(super) file: String,
    /// Why it could not be read.
    pub(super) error: Option<String>,
    /// Nested ones included.
    pub(super) types: Vec<Type>,
    /// The exact names of the types for which it points to another assembly.
    pub(super) forwarded: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Type {
    pub(super) name: String,
    /// The exact one has no type parameters, and the shown one no namespace.
    pub(super) full_name: TypeName,
    pub(super) namespace: String,
    /// The name of the type that it is nested in, or its own.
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
    /// As in metadata, such as `.ctor` or `op_Addition`.
    pub(super) name: String,
    pub(super) kind: MemberKind,
    /// For a method, that of its result.
    pub(super) r#type: TypeName,
    pub(super) modifiers: Vec<Modifier>,
    pub(super) obsolete: Option<Obsolete>,
    pub(super) type_parameters: Vec<TypeParameter>,
    pub(super) parameters: Vec<Parameter>,
    /// A constant's, as C# writes it.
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
    /// What is not public is protected.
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

/// What the compiler gives for a use.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Obsolete {
    Warning,
    Error,
}

#[derive(Deserialize)]
pub(super) struct TypeName {
    /// The same in two versions exactly if the type is.
    pub(super) exact: String,
    /// As C# code would write it.
    pub(super) shown: String,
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
    /// Types, and words such as `class`.
    pub(super) constraints: Vec<TypeName>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Variance {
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
    /// As C# writes it.
    pub(super) default: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Accessor {
    pub(super) is_public: bool,
    pub(super) is_init: bool,
}
