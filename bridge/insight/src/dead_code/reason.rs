//! Lists the reasons for which a declaration that no code names is not called dead.

use serde::Serialize;
use symbridge_cache::languages::rules::review::HiddenUse;

/// Why a declaration has to stay, whether or not any code names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", content = "reason", rename_all = "snake_case")]
pub enum KeepReason {
    /// It is known to run with its type or file, so it is not worth listing.
    Runs,
    Generated,
    /// It is test code.
    Test,
    /// It is public API.
    Public,
    /// The index cannot tell whether code names it.
    Unresolved(Unresolved),
    /// Something may use it without naming it.
    Uncertain(PossibleUse),
}

/// Why the index cannot tell whether code names a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unresolved {
    /// Its file could not be fully parsed.
    SyntaxError,
    /// A file that could use it was not read.
    UnreadFile,
}

/// How a declaration may be used without being named in code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PossibleUse {
    /// Something that it declares may be in use.
    Member,

    NameInMarkup,
    NameInString,
    NameInImport,
    /// Code holds its name, although the graph does not link that code to it.
    NameInOtherCode,
    /// Reflection may go through its type's members.
    ReflectionOverMembers,

    /// A related type declares it too.
    RelatedType,
    /// A framework may find it by its attribute.
    Attribute,
    /// A library's base type may call it.
    LibraryBase,
    /// Its type looks members up by name.
    DynamicLookup,
    /// It is an enum's member, whose value may be cast or stored.
    EnumValue,
    /// A serializer or a data binding may read or set it.
    SerializedData,
    /// It is a struct's field, which may be there only for the struct's layout in memory.
    StructLayout,
    /// It has an initial value, and working that out may have effects.
    Initializer,
    /// What implements its interface may need it.
    InterfaceMember,
    /// Code that scans for types by reflection may find it.
    AssemblyScan,
    /// A framework may find it by its base type.
    FoundByBase,
    /// Its type's decorator may call it.
    Decorator,

    /// `InternalsVisibleTo` shows it to another assembly.
    FriendAssembly,
    /// Entity Framework may map it.
    EntityMapping,
    /// A serializer may call it, as it does `ShouldSerializeName`.
    SerializerHook,
    /// A generated part of its type may use it.
    GeneratedPart,
    /// The compiler may call it, as it does `Select` for a query.
    CompilerPattern,
    /// It stands in for a type of `System` that the compiler needs.
    Polyfill,
    /// Its base type calls methods by name.
    CalledByBase,

    /// Its language may use it in a way that only that language has.
    #[serde(untagged)]
    Language(HiddenUse),
}
