//! These rules say how declarations are laid out, edited and renamed.

use super::NameScope;
use crate::outline::Kind;

/// What a language says about how declarations are laid out, edited and renamed.
pub struct EditingRules {
    /// One level of indentation, for a file that shows none of its own.
    pub indentation: &'static str,
    /// How the body of a type is delimited. It says nothing of functions, so a language without types leaves it alone.
    pub blocks: Blocks,
    /// Whether the `{` that opens a type's body usually has a line of its own.
    pub brace_has_own_line: bool,
    /// How many blank lines usually stand between functions and types that are not indented.
    pub top_level_blank_lines: usize,
    /// Whether a declaration's documentation is a string that is the first statement after the `:` of its header.
    pub has_docstrings: bool,
    /// Whether a string can be a here-document, whose text begins on the line after its opener.
    pub has_heredocs: bool,
    /// Whether lines such as `#if` are directives, which an edit must leave paired.
    pub has_preprocessor: bool,

    /// The kinds of declarations that commas separate, such as the members of an enum.
    pub comma_separated: &'static [Kind],
    /// Whether methods and properties can be the comma-separated members of an object or a type: `{ a: 1, b() {} }`.
    pub has_object_literals: bool,
    /// Whether declarations can be grouped in parentheses, one a line and without commas, as in `const ( ... )`.
    pub has_declaration_groups: bool,
    /// Whether a `;` must end an enum's constants before its other members.
    pub semicolon_ends_constants: bool,
    /// Whether a statement gives its values after all of its names, as `a, b = 1, 2` does.
    pub values_follow_all_names: bool,
    /// Whether a statement can declare names in brackets, as `const { a, b } = c` does.
    pub has_destructuring: bool,
    /// Whether a field in the parentheses of a type's header is one that the type cannot do without, as in
    /// `extension type Id(int value)`.
    pub header_field_is_required: bool,
    /// Where a type's methods are declared.
    pub methods: MethodPlace,

    /// How far two declarations with the same path collide.
    pub clash_scope: NameScope,
    /// Whether a call chooses among functions of one name by its arguments. It matters only if the navigation rules say
    /// that the language has overloads. It is false where those are only the methods of different traits.
    pub arguments_choose_overload: bool,
    /// What makes a keyword usable as a name, such as `@` in `@class`.
    pub keyword_escape: Option<&'static str>,
    /// The signs that a name may begin with, such as `#` in `#count`.
    pub name_prefixes: &'static [char],
    /// The signs that a name may end with, such as `?` in `empty?`.
    pub name_suffixes: &'static [char],
    /// Whether the server renames a method without those that it overrides or that override it.
    pub rename_leaves_overrides: bool,
    /// The syntax in which one name is both a key and a variable, if the language has any.
    pub shorthands: Option<Shorthands>,
    /// Where the declarations lie that stand in for each other on different platforms.
    pub twins: TwinPlace,

    /// The names of the functions that run without being called, such as `main`.
    pub entry_points: &'static [&'static str],
    /// Whether the language may use any name that begins with `__` without naming it, as PHP does with `__toString`. A
    /// name that also ends with `__`, such as `__init__`, is taken for such a one in every language.
    pub reserves_double_underscore: bool,
    /// Which members may override or implement another without a keyword that says so.
    pub silent_overrides: SilentOverrides,
    /// The attributes that are certain to make nothing call a declaration, such as `Obsolete`. Any other raises an
    /// objection to deleting it. This is stricter than the linking rules' `inert_attributes`: Java's `Override` is
    /// among those, but not among these, since it marks a method that is called through its base.
    pub harmless_attributes: &'static [&'static str],
}

/// The ways in which the body of a type is delimited.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blocks {
    /// It stands between `{` and `}`.
    Braces,
    /// A keyword such as `end` closes it.
    ClosedBy(&'static str),
    /// It is the indented lines after a `:`. It cannot be empty, so a `placeholder` such as `pass` stands for nothing.
    Indented { placeholder: &'static str },
}

/// The places where a type's methods are declared. `keyword` is the one that begins a method, and `types` are the
/// kinds of types whose methods are declared there.
#[derive(Clone, Copy)]
pub enum MethodPlace {
    /// They are in the type's body.
    InType,
    /// They follow the type, and name it as their receiver: `func (c Cart) Total()`.
    AfterType { keyword: &'static str, types: &'static [Kind] },
    /// They are in a block of their own: `impl Cart { fn total() }`.
    InImplBlock { keyword: &'static str, types: &'static [Kind] },
}

/// The kinds of syntax nodes in which one name is both a key and a variable.
#[derive(Clone, Copy)]
pub struct Shorthands {
    /// The kind of `total` in `return { total }`.
    pub in_object: &'static str,
    /// The kind of `total` in `const { total } = cart`.
    pub in_pattern: &'static str,
}

/// The places in which one symbol is declared once for each platform or configuration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TwinPlace {
    /// In one file, under conditions such as `#if` and `#else`.
    Branches,
    /// In the files of one package, such as `open_linux.go` and `open_windows.go`.
    FilesOfPackage,
    /// Under conditions in one file, or in modules that lie side by side, such as `unix.rs` and `windows.rs`.
    ModulesOfFolder,
}

/// The members that may override or implement another without a keyword that says so.
#[derive(Clone, Copy)]
pub enum SilentOverrides {
    /// There are none.
    None,
    /// Any member that is not private may, if its type has a base.
    InDerivedTypes,
    /// Any public method may, since a type implements an interface without naming it.
    PublicMethods,
}

impl EditingRules {
    /// The rules of a language that says nothing else.
    pub(crate) const DEFAULT: Self = Self {
        indentation: "    ",
        blocks: Blocks::Braces,
        brace_has_own_line: false,
        top_level_blank_lines: 1,
        has_docstrings: false,
        has_heredocs: false,
        has_preprocessor: false,
        comma_separated: &[Kind::EnumMember],
        has_object_literals: false,
        has_declaration_groups: false,
        semicolon_ends_constants: false,
        values_follow_all_names: false,
        has_destructuring: false,
        header_field_is_required: false,
        methods: MethodPlace::InType,
        clash_scope: NameScope::File,
        arguments_choose_overload: true,
        keyword_escape: None,
        name_prefixes: &[],
        name_suffixes: &[],
        rename_leaves_overrides: false,
        shorthands: None,
        twins: TwinPlace::Branches,
        entry_points: &[],
        reserves_double_underscore: false,
        silent_overrides: SilentOverrides::InDerivedTypes,
        harmless_attributes: &[],
    };

    /// Whether indentation is part of the syntax.
    pub fn indentation_is_syntax(&self) -> bool {
        matches!(self.blocks, Blocks::Indented { .. })
    }
}
