//! These rules say how a language's symbols are named, found and followed.

use tree_sitter::Node;

use crate::outline::{Kind, Outline, Symbol, SymbolId, Visibility};
use crate::text::RelPath;
use crate::text::words::words;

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

    /// Says where code can name a declaration, which is given by its file's text, its outline and its id. A place with
    /// the name that lies elsewhere means something else.
    pub visible_in: fn(&str, &Outline, SymbolId) -> VisibleIn,

    /// Which members are called by code that does not name them, without the server reporting that code.
    pub unnamed_calls: UnnamedCalls,
    /// Neither comments nor line ends nor indentation can change the meaning of a name.
    pub ignores_layout: bool,
    /// Whether a file with this text can use the symbol somewhere without naming it. It may err towards `true`.
    pub may_use_unnamed: fn(&Symbol, &str) -> bool,
    /// How a framework passes a function's result to the parameters that have its name, if one does.
    pub injection: Option<Injection>,
    /// Whether a string in an attribute can name a function or a module, as in `#[serde(default = "default_port")]`.
    pub attributes_name_code: bool,
    /// Whether the examples in doc comments are compiled as tests.
    pub compiles_doc_examples: bool,
    /// How a test begins whose name must go on with that of a declaration, as Go's `ExampleCart_Total` does.
    pub example_prefix: Option<&'static str>,
    /// A base that makes a class's fields the keys of a dictionary, which code writes as strings: Python's `TypedDict`.
    pub keyed_base: Option<&'static str>,
    /// The calls that take the name of a member or a function as a string, as `getattr(cart, "total")` and
    /// `patch("shop.cart.total")` do.
    pub calls_with_names: &'static [&'static str],
    /// Finds where the markup of a component is tied to a name without being a plain use of it.
    pub tied_in_markup: Option<MarkupSearch>,
    /// The calls that must be given their variable's name as a string, as in `T = TypeVar("T")`.
    pub self_naming_calls: &'static [&'static str],
    /// An object such as `{ size: 1 }` has an interface by its keys alone, even if it is made with no type in sight.
    pub has_structural_objects: bool,
    /// Whether a string literal stands where it names a member, as in `Cart["total"]`.
    pub is_key_string: Option<fn(Node<'_>) -> bool>,
    /// Whether a token with this text is the language's own word there, although elsewhere it can be a declared name.
    pub is_built_in_word: Option<fn(Node<'_>, &str) -> bool>,
    /// How the name of a stub ends, such as `.pyi`. A stub declares what the source of the same name beside it has, and
    /// importers see only the stub.
    pub stub_endings: &'static [&'static str],
    /// The programs that run a script of this language, one of which its `#!` line names.
    pub interpreters: &'static [&'static str],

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

/// Takes the text of a component and a name, and returns offsets in that text.
pub type MarkupSearch = fn(&str, &str) -> Vec<usize>;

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
        visible_in: |_, _, _| VisibleIn::Project,
        unnamed_calls: UnnamedCalls::Members(|_| false),
        ignores_layout: false,
        may_use_unnamed: |_, _| true,
        injection: None,
        attributes_name_code: false,
        compiles_doc_examples: false,
        example_prefix: None,
        keyed_base: None,
        calls_with_names: &[],
        tied_in_markup: None,
        self_naming_calls: &[],
        has_structural_objects: false,
        is_key_string: None,
        is_built_in_word: None,
        stub_endings: &[],
        interpreters: &[],
        has_calls_without_parentheses: false,
        keywords_before_parentheses: COMMON_KEYWORDS,
        has_bases_in_parentheses: false,
        has_bases_in_extension_blocks: false,
        structural_base: None,
        built_form: BuiltForm::Sources,
    };

    /// The rules to start from for a language in which parameters tell methods of one name apart.
    pub(crate) const OVERLOADING: Self = Self { has_overloads: true, overrides_by_parameters: true, ..Self::DEFAULT };

    /// Returns the paths that a stub for the source at `path` can have.
    pub fn stubs_of(&self, path: &RelPath) -> Vec<RelPath> {
        let stubs = self.stub_endings.iter().map(|ending| path.parent().child(&format!("{}{ending}", path.stem())));
        stubs.filter(|stub| stub != path).collect()
    }
}

/// The files in which code can name a declaration, fewest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VisibleIn {
    File,
    /// The files in the folder of its own.
    Folder,
    Project,
}

impl VisibleIn {
    /// Whether a declaration in the file at `own` can be named in the file at `other`.
    pub fn includes(self, own: &RelPath, other: &RelPath) -> bool {
        match self {
            Self::Project => true,
            Self::Folder => own.parent() == other.parent(),
            Self::File => own == other,
        }
    }
}

/// Serves for [`NavigationRules::visible_in`] where `private` keeps a declaration within its outermost type.
pub(in crate::languages) fn private_is_of_file(_: &str, outline: &Outline, id: SymbolId) -> VisibleIn {
    let symbol = &outline.symbols[id];
    // A member such as C#'s `IDisposable.Dispose` counts as private, and is called through its interface.
    let is_private = symbol.visibility == Visibility::Private && symbol.qualifiers.is_empty();
    let has_other_parts = outline.path(id).into_iter().any(|outer| outline.symbols[outer].is_partial);
    if is_private && !has_other_parts { VisibleIn::File } else { VisibleIn::Project }
}

/// The members that code can call without naming them, and whose calls a server then does not report.
#[derive(Clone, Copy)]
pub enum UnnamedCalls {
    /// There are none. The server reports the uses of operators and the like too.
    Reported,
    /// Operators, and the members that this function accepts, such as Python's `__getitem__`.
    Members(fn(&Symbol) -> bool),
    /// The members of a block that implements a library's trait, such as `impl Display for Order`.
    LibraryTraits,
    /// The methods that make a type fit a library's interface, such as Go's `String`.
    LibraryInterfaces,
}

/// Serves for [`UnnamedCalls::Members`] where the special methods are those whose names begin with `__`.
pub(in crate::languages) fn has_special_name(symbol: &Symbol) -> bool {
    symbol.kind.is_callable() && symbol.name.starts_with("__")
}

/// Serves for [`UnnamedCalls::Members`] where the special members have these `names`.
pub(in crate::languages) fn is_member_among(symbol: &Symbol, names: &[&str]) -> bool {
    matches!(symbol.kind, Kind::Method | Kind::Property) && names.contains(&&*symbol.name)
}

/// Describes a framework that calls a *provider* for each parameter that has the provider's name, as pytest does with
/// its fixtures.
pub struct Injection {
    /// The attribute that makes a function a provider.
    pub attribute: &'static str,
    /// The options of that attribute with which a provider is used under another name, or without being asked for.
    pub hiding_options: &'static [&'static str],
    /// The framework fills the parameters of providers, and of the functions whose names begin with this, such as
    /// `test` for `test_total(cart)`.
    pub caller_prefix: &'static str,
    /// The name of the file whose providers serve all of its folder, such as `conftest.py`. A provider in any other
    /// file serves only that file.
    pub shared_file: &'static str,
    /// The calls that ask for a provider by a string.
    pub requests: &'static [&'static str],
}

impl Injection {
    /// Whether `symbol`, which is in a file with this `text`, is a provider.
    pub fn marks(&self, text: &str, symbol: &Symbol) -> bool {
        self.attribute_of(text, symbol).is_some()
    }

    /// Whether the provider `symbol` has uses that do not hold its name.
    pub fn hides_uses(&self, text: &str, symbol: &Symbol) -> bool {
        words(self.attribute_of(text, symbol).unwrap_or_default()).any(|word| self.hiding_options.contains(&word))
    }

    /// The whole text of the attribute that makes `symbol` a provider, such as `@pytest.fixture(autouse=True)`.
    fn attribute_of<'a>(&self, text: &'a str, symbol: &Symbol) -> Option<&'a str> {
        let name_of = |attribute: &'a str| words(attribute.split('(').next()?).last();
        symbol.attributes.iter().map(|span| span.of(text)).find(|attribute| name_of(attribute) == Some(self.attribute))
    }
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
