//! The rules for Python. Those that read the syntax tree are in `syntax`.

mod indentation;
mod notebook;
mod syntax;

use self::indentation::find_wrong_indentation;
use self::syntax::SYNTAX;
use crate::languages::rules::checking::{BuildInputs, CheckingRules, Toolchain, has_written_type};
use crate::languages::rules::editing::{Blocks, EditingRules};
use crate::languages::rules::linking::{BareNames, ImplicitCaller, ImplicitMembers, LinkingRules, OwnedDeclaration};
use crate::languages::rules::navigation::{Injection, Modules, NavigationRules, UnnamedCalls, has_special_name};
use crate::languages::rules::refactoring::{Formatter, Refactorer, RefactoringRules};
use crate::languages::rules::review::{Layout, ReviewRules, hidden_use_by_metaprogramming};
use crate::languages::rules::testing::{
    Collection, PatternSetting, Setup, SetupScope, TestFunctions, TestIds, TestRunner, TestingRules,
};
use crate::languages::{FileType, Language};
use crate::outline::Kind;
use crate::text::RelPath;

pub(super) static LANGUAGE: Language = Language {
    name: "python",
    file_types: &[
        FileType::parsed("python", &["py", "pyi", "pyw"], || tree_sitter_python::LANGUAGE.into()),
        // The `true` is for `is_escaped`: a notebook has its code in JSON strings.
        FileType::embedding("notebook", &["ipynb"], notebook::code_cells, true),
    ],
    syntax: SYNTAX,
    navigation: NAVIGATION,
    editing: EDITING,
    refactoring: REFACTORING,
    checking: CHECKING,
    linking: LINKING,
    testing: TESTING,
    review: REVIEW,
    ..Language::DEFAULT
};

const NAVIGATION: NavigationRules = NavigationRules {
    stub_endings: &[".pyi"],
    interpreters: &["python", "pypy", "uv"],
    modules: Modules::Files { folder_stems: &["__init__"] },
    initializer_name: Some("__init__"),
    has_bases_in_parentheses: true,
    structural_base: Some("Protocol"),
    keyed_base: Some("TypedDict"),
    calls_with_names: &["attrgetter", "delattr", "getattr", "hasattr", "methodcaller", "patch", "setattr", "spy"],
    self_naming_calls: &[
        "Enum",
        "NamedTuple",
        "NewType",
        "ParamSpec",
        "TypeVar",
        "TypeVarTuple",
        "TypedDict",
        "namedtuple",
    ],
    // `__total` is only private, and `__init__` is called by the name of its class.
    unnamed_calls: UnnamedCalls::Members(|member| {
        has_special_name(member) && member.name.ends_with("__") && &*member.name != "__init__"
    }),
    injection: Some(Injection {
        attribute: "fixture",
        hiding_options: &["autouse", "name"],
        caller_prefix: "test",
        shared_file: "conftest.py",
        requests: &["getfixturevalue", "lazy_fixture", "parametrize", "usefixtures"],
    }),
    ..NavigationRules::DEFAULT
};

const EDITING: EditingRules = EditingRules {
    blocks: Blocks::Indented { placeholder: "pass" },
    top_level_blank_lines: 2,
    has_docstrings: true,
    // The members of an enum are assignments in a class body.
    comma_separated: &[],
    values_follow_all_names: true,
    // pyright renames a method without its overrides. No type checker reports that, but a call of the renamed method
    // would no longer reach them.
    rename_leaves_overrides: true,
    harmless_attributes: &[
        "asynccontextmanager",
        "cache",
        "cached_property",
        "classmethod",
        "contextmanager",
        "dataclass",
        "deprecated",
        "final",
        "lru_cache",
        "overload",
        "property",
        "staticmethod",
    ],
    ..EditingRules::DEFAULT
};

const REFACTORING: RefactoringRules = RefactoringRules {
    refactorer: Some(Refactorer::Python),
    attribute_marks: Some(("@", "")),
    // Black comes first, since many projects that format with it use Ruff only as a linter.
    formatters: &[
        Formatter {
            program: "black",
            arguments: &["--quiet", "--stdin-filename={path}", "-"],
            import_arguments: None,
            settings_files: &[],
            mentions: &[("pyproject.toml", "[tool.black]"), (".pre-commit-config.yaml", "id: black")],
        },
        Formatter {
            program: "ruff",
            arguments: &["format", "--no-cache", "--force-exclude", "--stdin-filename={path}"],
            import_arguments: Some(&[
                "check",
                "--select=I001,F401",
                "--fix-only",
                "--no-cache",
                "--force-exclude",
                "--stdin-filename={path}",
            ]),
            settings_files: &["ruff.toml", ".ruff.toml"],
            mentions: &[("pyproject.toml", "[tool.ruff"), (".pre-commit-config.yaml", "id: ruff")],
        },
    ],
    server_formats: false,
    library_probes: Some(|_, module, names| {
        vec![format!("import {} as library\nlibrary.{}\n", module.join("."), names.join("."))]
    }),
    ..RefactoringRules::DEFAULT
};

const CHECKING: CheckingRules = CheckingRules {
    toolchain: Some(Toolchain::PythonCheckers),
    build_inputs: BuildInputs { other_sources: &["ipynb"], ..BuildInputs::NONE },
    find_syntax_error: find_wrong_indentation,
    unknown_name_codes: &[
        "reportUndefinedVariable",
        "reportAttributeAccessIssue",
        "unresolved-reference",
        "unknown-name",
        "name-defined",
    ],
    header_states_type: has_written_type,
    member_assignments: &["self.", "cls."],
    far_reaching_marks: &["import *", "__all__"],
    ..CheckingRules::DEFAULT
};

const LINKING: LinkingRules = LinkingRules {
    bare_names: BareNames::Imported,
    package_file: Some("__init__.py"),
    computes_defaults_on_load: true,
    is_used_with_owner,
    implicit_members: &[ImplicitMembers::new(
        ImplicitCaller::Library,
        &[
            // Library code calls these on an object that is passed to it as a file, a mapping or a generator.
            "read",
            "readline",
            "readlines",
            "readinto",
            "readable",
            "write",
            "writelines",
            "writable",
            "flush",
            "close",
            "closed",
            "seek",
            "seekable",
            "tell",
            "fileno",
            "isatty",
            "keys",
            "values",
            "items",
            "send",
            "throw",
            // `Enum` calls these two.
            "_missing_",
            "_generate_next_value_",
            // From here on, these are the names that unittest, Django's tests and pytest look for.
            "setUp",
            "tearDown",
            "setUpClass",
            "tearDownClass",
            "asyncSetUp",
            "asyncTearDown",
            "setUpModule",
            "tearDownModule",
            "setUpTestData",
            "setup",
            "teardown",
            "setup_method",
            "teardown_method",
            "setup_class",
            "teardown_class",
            "setup_module",
            "teardown_module",
            "setup_function",
            "teardown_function",
            "pytestmark",
            "pytest_plugins",
        ],
    )],
    inert_bases: &[
        "object",
        "ABC",
        "Generic",
        "Protocol",
        "Exception",
        "BaseException",
        "ValueError",
        "TypeError",
        "KeyError",
        "RuntimeError",
        "AttributeError",
        "LookupError",
        "Warning",
        "UserWarning",
        "DeprecationWarning",
        "NamedTuple",
        "TypedDict",
        "Enum",
        "IntEnum",
        "StrEnum",
        "Flag",
        "IntFlag",
        "TestCase",
        "IsolatedAsyncioTestCase",
    ],
    inert_attributes: &[
        "property",
        "setter",
        "getter",
        "deleter",
        "cached_property",
        "staticmethod",
        "classmethod",
        "abstractmethod",
        "overload",
        "override",
        "final",
        "dataclass",
        "total_ordering",
        "contextmanager",
        "asynccontextmanager",
        "lru_cache",
        "cache",
        "wraps",
        "deprecated",
        "runtime_checkable",
        "no_type_check",
        "fixture",
    ],
    ..LinkingRules::SCRIPT
};

/// A class's fields and inner classes count as used together with it, since a decorator or a metaclass may read them
/// without naming them, as `@dataclass` does.
fn is_used_with_owner(declaration: &OwnedDeclaration<'_>) -> bool {
    let kind = declaration.symbol.kind;
    declaration.owner.is_some() && !kind.is_callable() && kind != Kind::Property
}

const TESTING: TestingRules = TestingRules {
    process_starters: &["subprocess", "os.system", "os.exec", "pexpect", "runpy", "script_runner"],
    test_functions: TestFunctions::Collected(Collection {
        settings_files: PYTEST_SETTINGS,
        files: PatternSetting { key: "python_files", default: &["test_*.py", "*_test.py"] },
        classes: PatternSetting { key: "python_classes", default: &["Test"] },
        functions: PatternSetting { key: "python_functions", default: &["test"] },
        folders_key: "testpaths",
        file_ending: ".py",
        base_class_ending: "TestCase",
        excluding_attributes: &["fixture"],
    }),
    support_files: &["conftest.py"],
    setup: Setup { by_name: setup_scope, ..Setup::DEFAULT },
    manifests: &[
        "pyproject.toml",
        "setup.cfg",
        "tox.ini",
        "pytest.ini",
        "pytest.toml",
        "requirements",
        "poetry.lock",
        "uv.lock",
        "Pipfile",
    ],
    suite_markers: PYTEST_SETTINGS,
    test_ids: TestIds::InFile { separator: "::" },
    runner: TestRunner::Pytest,
    ..TestingRules::DEFAULT
};

const PYTEST_SETTINGS: &[&str] = &["pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];

/// pytest loads a `conftest.py`, and calls its hooks, for all the tests below its folder.
fn setup_scope(path: &RelPath, name: Option<&str>) -> Option<SetupScope> {
    let runs_unasked = name.is_none_or(|name| name.starts_with("pytest_"));
    if runs_unasked && path.file_name() == "conftest.py" { Some(SetupScope::Folder) } else { None }
}

const REVIEW: ReviewRules = ReviewRules {
    layout: Layout::Indentation,
    body_openers: &[':'],
    is_reexport,
    attributes_seen_by_callers: &["staticmethod", "classmethod"],
    reflection_calls: &["eval", "getmembers", "globals"],
    hidden_use: hidden_use_by_metaprogramming,
    ..ReviewRules::DEFAULT
};

/// A package passes on what its `__init__.py` imports by name. `from __future__ import ...` only turns on a feature of
/// the language.
fn is_reexport(path: &RelPath, statement: &str) -> bool {
    path.stem() == "__init__" && statement.starts_with("from ") && !statement.contains("__future__")
}
