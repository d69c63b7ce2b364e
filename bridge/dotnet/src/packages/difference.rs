//! Describes, as data, one way in which two versions of a public API differ.

use std::cmp::Ordering;

use serde::Serialize;

use super::metadata::{TypeName, Variance};

/// A change to one type or member.
#[derive(Debug, Serialize)]
pub struct Difference {
    /// The type that changed or that holds the member, with its namespace.
    pub owner: String,
    pub change: Change,
    /// The name that affected code is likely to hold.
    #[serde(skip)]
    pub(super) name_in_code: String,
    /// The name of the outermost type around the declaration.
    #[serde(skip)]
    pub(super) outermost_type: String,
}

/// What became of a declaration. Each is written much as C# would, such as `int Count(string name)`.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    Added {
        declaration: String,
    },
    /// A new member that derived types must implement.
    AddedAbstract {
        declaration: String,
    },
    Removed {
        declaration: String,
        /// A new type that is declared alike in another namespace, where this one may have moved.
        namesake: Option<String>,
    },
    /// A member has given way to one of the same name with another signature.
    Replaced {
        old: String,
        new: String,
        /// The new one only adds optional parameters, so calls need nothing but a rebuild.
        calls_still_compile: bool,
    },
    /// The type or member is still there, and differs in `details`.
    Modified {
        declaration: String,
        details: Vec<Detail>,
    },
}

/// One respect in which a declaration was modified.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Detail {
    Changed { aspect: Aspect, old: String, new: String },
    Gained { property: Property },
    Lost { property: Property },
}

/// A part of a declaration that cannot change at all without breaking some code.
///
/// Details are listed in the order of these variants. Parameters are counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Aspect {
    /// Such as `class` or `static method`.
    Kind,
    /// A member's type, or a method's result.
    Type,
    /// A constant's value.
    Value,
    ParameterDefault {
        number: usize,
    },
    ParameterName {
        number: usize,
    },
}

/// Something that a declaration either is or is not. Details are listed in the order of these variants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Property {
    /// A type parameter has `in` or `out`.
    Variant {
        parameter: TypeParameterId,
        variance: Variance,
    },
    /// A type parameter has this constraint.
    Constrained {
        parameter: TypeParameterId,
        constraint: TypeName,
    },
    Abstract,
    ExtensionMethod,
    DerivedFrom {
        base: TypeName,
    },
    /// Whoever implements this interface has to implement `base` too.
    ImpliesInterface {
        base: TypeName,
    },
    /// Calls may leave out this parameter, which is counted from 1.
    OptionalParameter {
        number: usize,
    },
    Constant,
    Obsolete,
    /// The compiler reports a use as an error.
    ObsoleteAsError,
    Overridable,
    Public,
    Readable,
    /// It has C#'s `required`.
    Required,
    Sealed,
    SettableInInitializer,
    Static,
    Writable,
}

/// A type parameter. Two are equal if they have the same position, since their names may change freely.
#[derive(Clone, Debug, Eq, Serialize)]
pub struct TypeParameterId {
    /// Counted from 0.
    pub position: usize,
    pub name: String,
}

impl PartialEq for TypeParameterId {
    fn eq(&self, other: &Self) -> bool {
        self.position == other.position
    }
}

impl Ord for TypeParameterId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.position.cmp(&other.position)
    }
}

impl PartialOrd for TypeParameterId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
