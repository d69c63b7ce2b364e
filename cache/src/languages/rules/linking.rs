//! The rules for how the uses of names are linked to their declarations, and for what runs although no code names it.
//!
//! The graph of uses links a name to every declaration that it could mean. Each default here therefore links more
//! rather than less, and a language sets a rule only to rule links out, or to name calls that its text does not show.

use crate::languages::Language;
use crate::outline::Symbol;

/// What a language says about how the uses of names are linked to their declarations.
pub struct LinkingRules {
    /// The language whose graph also holds this one's files, because each can use the other's declarations. Kotlin
    /// names Java. That language's rules then apply to both.
    pub shares_graph_with: Option<&'static Language>,
    /// Its files belong to Cargo packages, so a test can run only the code of its own package and its dependencies.
    pub uses_cargo_packages: bool,
    /// What a name without a receiver, such as `run` in `run()`, can mean.
    pub bare_names: BareNames,
    /// The receivers that stand for the object whose method is running, such as `self` in `self.run()`. What follows
    /// one is linked only to the members of related types.
    pub self_receivers: &'static [&'static str],
    /// The signs that stand between a receiver or a qualifier and a name.
    pub access_operators: &'static [&'static str],
    /// How one type can be declared in several places.
    pub type_parts: TypeParts,

    /// Loading a file runs its top-level code, and an import or a string can name a file to load, as in Python. The
    /// other rules call such a language a *script*.
    pub is_script: bool,
    /// Calls are bound by the types that are written. So `Type.member` means a member of that type, and a server that
    /// says that a name does not mean a declaration can be believed.
    pub has_nominal_types: bool,
    /// The language's scopes are modelled closely enough to rule a name out. The number of arguments tells overloads
    /// apart, a `private` member is visible in one type only, and a capitalised receiver is most likely a type.
    pub has_strict_lookup: bool,
    /// `Repo`, `Repo<T>` and `Repo<K, V>` are three different types.
    pub overloads_types_by_arity: bool,
    /// A type has an interface by having its methods, as in Go, so a library may call any method that is exported.
    pub has_structural_interfaces: bool,
    /// A static method whose first parameter is marked `this` is called as if it were a member of that parameter.
    pub has_extension_methods: bool,
    /// A method can be set or taken out of an object like a field, as in `{ run: f }` or `const { run } = task`.
    pub methods_are_values: bool,
    /// The character that begins the name of a private member: `#` in `this.#size`.
    pub private_name_prefix: Option<char>,
    /// The outline counts directives such as `#if` among the comments. The arguments of a call that has one among
    /// them cannot be counted.
    pub directives_are_comments: bool,

    /// Which imports let a type's members be used without a receiver. It is not read for a script.
    pub member_imports: MemberImports,
    /// A file can have a default export, which each importer names as it likes: `import anything from './file'`.
    pub has_default_exports: bool,
    /// A pattern can take names from another file without an import statement: `const { parse } = require('./file')`.
    pub imports_by_destructuring: bool,
    /// The file that is loaded before any other of its folder, such as `__init__.py`.
    pub package_file: Option<&'static str>,
    /// In a script, a field's value and a parameter's default are computed when the file is loaded, and not when an
    /// object is made or the function is called.
    pub computes_defaults_on_load: bool,

    /// The members that are called although no code names them, such as `MoveNext` by `foreach`.
    pub implicit_members: &'static [ImplicitMembers],
    /// Whether a declaration counts as used as soon as its type is used or, outside a type, its file is loaded.
    /// That is so for a field whose initializer runs code.
    pub is_used_with_owner: fn(&OwnedDeclaration<'_>) -> bool,
    /// The library types that call nothing of a derived type but its overrides and [`Self::implicit_members`], such as
    /// `Exception`. Any other library base may call every public member.
    pub inert_bases: &'static [&'static str],
    /// The attributes that make no framework call the declaration, such as `Obsolete`. Any other attribute may. They
    /// are written without a namespace, and without the ending `Attribute`.
    pub inert_attributes: &'static [&'static str],
    /// The beginnings of comments that export the declaration below them to other languages, such as `//export `.
    pub export_comments: &'static [&'static str],
    /// The library calls and attributes that find types by reflection, such as `GetTypes`.
    pub type_scanners: &'static [&'static str],
    /// The library calls that read or set public properties by reflection, such as `Serialize`.
    pub serializers: &'static [&'static str],
}

impl LinkingRules {
    /// The rules of a language that says nothing else.
    pub(crate) const DEFAULT: Self = Self {
        shares_graph_with: None,
        uses_cargo_packages: false,
        bare_names: BareNames::Anything,
        self_receivers: &[],
        access_operators: &[".", "->", "::"],
        type_parts: TypeParts::ExtensionBlocks,
        is_script: false,
        has_nominal_types: false,
        has_strict_lookup: false,
        overloads_types_by_arity: false,
        has_structural_interfaces: false,
        has_extension_methods: false,
        methods_are_values: false,
        private_name_prefix: None,
        directives_are_comments: false,
        member_imports: MemberImports::AnyPath,
        has_default_exports: false,
        imports_by_destructuring: false,
        package_file: None,
        computes_defaults_on_load: false,
        implicit_members: &[],
        is_used_with_owner: |declaration| declaration.is_computed,
        inert_bases: &[],
        inert_attributes: &[],
        export_comments: &[],
        type_scanners: &[],
        serializers: &[],
    };

    /// The rules to start from for a language in which loading a file runs its top-level code.
    pub(crate) const SCRIPT: Self = Self {
        is_script: true,
        self_receivers: &["self", "this", "cls"],
        // A top-level value such as `limit = compute()` needs no rule: its call is linked to the file itself.
        is_used_with_owner: |declaration| declaration.is_computed && declaration.owner.is_some(),
        ..Self::DEFAULT
    };

    /// The entry of [`Self::implicit_members`] that lists `name`.
    pub fn implicit_member(&self, name: &str) -> Option<&'static ImplicitMembers> {
        self.implicit_members.iter().find(|members| members.names.contains(&name))
    }

    /// Returns `code` without the access operator at its end, or `None` if it ends with none.
    pub fn strip_access_operator<'a>(&self, code: &'a str) -> Option<&'a str> {
        self.access_operators.iter().find_map(|operator| code.strip_suffix(operator))
    }

    /// Whether the compiler turns some syntax into a call of any member called `name`, as it does with `GetAwaiter`.
    pub fn is_called_by_syntax(&self, name: &str) -> bool {
        self.implicit_member(name).is_some_and(|members| members.caller != ImplicitCaller::Library)
    }

    /// Whether the compiler would also call an extension method called `name` for that syntax.
    pub fn is_called_as_extension(&self, name: &str) -> bool {
        self.implicit_member(name).is_some_and(|members| members.may_be_extensions)
    }
}

/// What a name without a receiver can mean, besides a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BareNames {
    /// A member of the types around it.
    OwnMembers,
    /// What its file declares or imports.
    Imported,
    /// What its folder declares.
    OfFolder,
    /// Anything but a member.
    NoMembers,
    /// Any declaration of that name.
    Anything,
}

/// How one type can be declared in several places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeParts {
    /// Each declaration is marked as partial.
    Partial,
    /// Any declaration of the same name adds to the type, as in Ruby.
    Reopened,
    /// A block such as `impl Order` adds members to a type that is declared elsewhere.
    ExtensionBlocks,
}

/// Which imports let a type's members be used without a receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberImports {
    /// Any import that has the type in its path, such as `use Colour::Red`.
    AnyPath,
    /// Only a static import, such as `using static Math`.
    Static,
}

/// Members that one caller calls without naming them.
#[derive(Debug)]
pub struct ImplicitMembers {
    pub caller: ImplicitCaller,
    pub names: &'static [&'static str],
    /// An extension method of such a name is called too.
    pub may_be_extensions: bool,
}

impl ImplicitMembers {
    /// Members that `caller` looks for in the type itself.
    pub const fn new(caller: ImplicitCaller, names: &'static [&'static str]) -> Self {
        Self { caller, names, may_be_extensions: false }
    }

    /// Members that `caller` looks for in the type itself, and among the extension methods in scope.
    pub(crate) const fn or_extensions(caller: ImplicitCaller, names: &'static [&'static str]) -> Self {
        Self { caller, names, may_be_extensions: true }
    }
}

/// What calls a member without naming it. All but `Library` are syntax that the compiler turns into the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImplicitCaller {
    /// `foreach (var item in items)`
    Loop,
    /// `await task`
    Await,
    /// `using (resource)`
    Disposal,
    /// `var (x, y) = point`
    Deconstruction,
    /// `new Basket { apple, pear }`
    CollectionInitializer,
    /// `from order in orders select order.Id`
    Query,
    /// `items[^1]` and `items[1..]`
    Indexing,
    /// `fixed (byte* start = buffer)`
    Pinning,
    /// `$"{count} items"`
    Interpolation,
    /// An operator, or a call of the object itself.
    Operator,
    /// The runtime, the standard library or a common framework, which knows the member by its name.
    Library,
}

/// What [`LinkingRules::is_used_with_owner`] is asked about.
pub struct OwnedDeclaration<'a> {
    pub symbol: &'a Symbol,
    /// The type or module that it is a member of.
    pub owner: Option<&'a Symbol>,
    /// It has a value that takes running code to compute, as in `int size = Measure();`.
    pub is_computed: bool,
}

impl OwnedDeclaration<'_> {
    /// Whether it is a field, a property or the like of some owner, and so neither callable nor a type.
    pub(crate) fn is_data_member(&self) -> bool {
        self.owner.is_some() && !self.symbol.kind.is_callable() && !self.symbol.kind.has_members()
    }
}
