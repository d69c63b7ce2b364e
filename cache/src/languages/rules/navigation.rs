//! These rules say how a language's symbols are named, found and followed.

use crate::outline::Symbol;

/// What a language says about how symbols are named, found and followed.
pub struct NavigationRules {
    /// Two callables of one name in one scope are two symbols, as `Add(int)` and `Add(string)` are. Without this they
    /// are signatures of one function, a getter and its setter, or alternatives.
    pub has_overloads: bool,
    /// A member overrides only the base's member with the same parameters. Without this, the name is enough.
    pub overrides_by_parameters: bool,
    /// Declarations with the same path are one symbol even in different files, as a C++ function and its prototype
    /// are, or a Ruby class that is opened again.
    pub allows_redeclaration: bool,

    /// Whether files and folders are modules, so that a name path may begin with their names.
    pub modules: Modules,
    /// The word with which a path may begin at the top module, such as `crate` in `crate::lines::count`.
    pub root_module_keyword: Option<&'static str>,

    /// The names that the outline gives to declarations whose uses hold no name, such as `this` for a C# indexer.
    pub placeholder_names: &'static [&'static str],
    /// An ending that code may leave off the name of a class: C#'s `[Audited]` means `AuditedAttribute`.
    pub optional_class_suffix: Option<&'static str>,

    /// The method that runs when its class is called, such as Python's `__init__`. A server counts those calls as
    /// references to the class.
    pub initializer_name: Option<&'static str>,
    /// Whether a function's or variable's type may be missing from its signature, as in `var total = 1`, so that a
    /// server is asked for it. By default any may be.
    pub has_inferred_type: fn(&Symbol) -> bool,

    /// A name alone can be a call, as `save` is in Ruby.
    pub has_calls_without_parentheses: bool,
    /// The words that a parenthesis can follow without their being called, such as `if` and `sizeof`. The default has
    /// those of many languages.
    pub keywords_before_parentheses: &'static [&'static str],

    /// A type's whole list of bases is in parentheses, as in `class Order(Base):`.
    pub has_bases_in_parentheses: bool,
    /// What a type implements is written in blocks apart from it, as in `impl Display for Order`.
    pub has_bases_in_extension_blocks: bool,
    /// A base that lets other types satisfy a class without naming it, such as Python's `Protocol`.
    pub structural_base: Option<&'static str>,

    /// What a server shows of the project's code to another project that uses it only as a built package.
    pub built_form: BuiltForm,
}

impl NavigationRules {
    /// The rules of a language that says nothing else.
    pub(crate) const DEFAULT: Self = Self {
        has_overloads: false,
        overrides_by_parameters: false,
        allows_redeclaration: false,
        modules: Modules::Declared,
        root_module_keyword: None,
        placeholder_names: &[],
        optional_class_suffix: None,
        initializer_name: None,
        has_inferred_type: |_| true,
        has_calls_without_parentheses: false,
        keywords_before_parentheses: COMMON_KEYWORDS,
        has_bases_in_parentheses: false,
        has_bases_in_extension_blocks: false,
        structural_base: None,
        built_form: BuiltForm::Sources,
    };

    /// The rules to start from for a language in which parameters tell methods of one name apart.
    pub(crate) const OVERLOADING: Self = Self { has_overloads: true, overrides_by_parameters: true, ..Self::DEFAULT };
}

/// Where the names of a language's modules come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modules {
    /// The code declares them, or there are none. A file's path says nothing.
    Declared,
    /// Each folder is one, as in Go, where `cart.Add` can be in any file of `cart/`.
    Folders,
    /// Each file is one, inside those of its folders: `shop.cart.add` is in `shop/cart.py`.
    Files {
        /// The stems of the files that stand for their folder, such as `__init__`.
        folder_stems: &'static [&'static str],
    },
}

impl Modules {
    /// Whether a file with this `stem` is imported by its folder's name.
    pub fn stands_for_folder(self, stem: &str) -> bool {
        matches!(self, Self::Files { folder_stems } if folder_stems.contains(&stem))
    }
}

/// The form in which built code is shown. A name that is bound to such a copy of a symbol may well mean the symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltForm {
    /// An installed package has copies of the source files.
    Sources,
    /// Besides such copies, a build writes files of declarations alone.
    DeclarationFiles {
        /// How their names end, such as `.d.ts`.
        suffix: &'static str,
        /// The folder whose declaration files are other people's, with a slash after it: `node_modules/`.
        packages_folder: &'static str,
    },
    /// A binary is decompiled into a file for each outermost type, which has this extension.
    Decompiled { extension: &'static str },
}

#[rustfmt::skip]
const COMMON_KEYWORDS: &[&str] = &[
    "alignof", "and", "as", "assert", "async", "await", "base", "case", "catch", "checked", "class", "const",
    "constexpr", "const_cast", "decltype", "def", "default", "defined", "del", "delegate", "delete", "do",
    "dynamic_cast", "elif", "else", "elseif", "except", "fixed", "fn", "Fn", "FnMut", "FnOnce", "for", "foreach",
    "from", "func", "function", "if", "import", "in", "instanceof", "is", "lambda", "let", "lock", "match", "mut",
    "nameof", "new", "noexcept", "not", "of", "or", "pub", "raise", "reinterpret_cast", "return", "self", "select",
    "sizeof", "stackalloc", "static", "static_assert", "static_cast", "super", "switch", "synchronized", "this",
    "throw", "try", "typeof", "unchecked", "unless", "until", "using", "var", "void", "when", "where", "while",
    "with", "yield",
];
