//! The rules for Python.

mod syntax;

use self::syntax::SYNTAX;
use crate::languages::rules::checking::{CheckingRules, SyntaxError, has_written_type};
use crate::languages::rules::editing::{Blocks, EditingRules};
use crate::languages::rules::linking::{BareNames, ImplicitCaller, ImplicitMembers, LinkingRules, OwnedDeclaration};
use crate::languages::rules::navigation::{Modules, NavigationRules};
use crate::languages::rules::review::{Layout, ReviewRules, hidden_use_by_metaprogramming};
use crate::languages::rules::testing::{
    Collection, PatternSetting, Setup, SetupScope, TestFunctions, TestIds, TestRunner, TestingRules,
};
use crate::languages::{FileType, Language};
use crate::outline::{Kind, Outline};
use crate::text::{RelPath, Source, Span, any_holds};

pub(super) static LANGUAGE: Language = Language {
    name: "python",
    file_types: &[FileType::parsed("python", &["py", "pyi", "pyw"], || tree_sitter_python::LANGUAGE.into())],
    syntax: SYNTAX,
    navigation: NAVIGATION,
    editing: EDITING,
    checking: CHECKING,
    linking: LINKING,
    testing: TESTING,
    review: REVIEW,
    ..Language::DEFAULT
};

const NAVIGATION: NavigationRules = NavigationRules {
    modules: Modules::Files { folder_stems: &["__init__"] },
    initializer_name: Some("__init__"),
    has_bases_in_parentheses: true,
    structural_base: Some("Protocol"),
    ..NavigationRules::DEFAULT
};

const EDITING: EditingRules = EditingRules {
    blocks: Blocks::Indented { placeholder: "pass" },
    top_level_blank_lines: 2,
    has_docstrings: true,
    comma_separated: &[],
    values_follow_all_names: true,
    // pyright renames the member alone and no checker minds, but calls would no longer reach the others.
    rename_leaves_overrides: true,
    harmless_attributes: &[
        "cache",
        "cached_property",
        "classmethod",
        "dataclass",
        "deprecated",
        "lru_cache",
        "property",
        "staticmethod",
    ],
    ..EditingRules::DEFAULT
};

const CHECKING: CheckingRules = CheckingRules {
    find_syntax_error: find_wrong_indentation,
    unknown_name_codes: &["reportUndefinedVariable", "reportAttributeAccessIssue"],
    header_states_type: has_written_type,
    member_assignments: &["self.", "cls."],
    far_reaching_marks: &["import *", "__all__"],
    folder_module_stems: &["__init__"],
    ..CheckingRules::DEFAULT
};

const BLOCK_EXPECTED: &str = "an indented block is expected";
const NO_SUCH_BLOCK: &str = "the indentation matches no enclosing block";

/// Finds the first wrong indentation. Python's grammar accepts any.
fn find_wrong_indentation(source: &Source, outline: &Outline) -> Option<SyntaxError> {
    let text = source.text();
    // The indentation of each open block, outermost first.
    let mut blocks = vec![""];
    let mut previous = LineEnd { open_brackets: 0, last_character: ' ' };
    for line in (0..).map_while(|number| source.lines().span_of(number, text)) {
        let whole = line.of(text);
        let code = whole.trim_start();
        let begins_in_string = line.start > 0 && any_holds(&outline.prose, line.start - 1);
        let is_continuation = previous.open_brackets > 0 || previous.last_character == '\\' || begins_in_string;

        if !is_continuation {
            if code.is_empty() || code.starts_with('#') {
                continue;
            }
            // Python ignores a form feed at the start of a line.
            let indentation = whole[..whole.len() - code.len()].trim_start_matches('\u{c}');
            if previous.last_character == ':' {
                let outer = *blocks.last()?;
                if indentation.len() <= outer.len() || !indentation.starts_with(outer) {
                    return Some(SyntaxError { span: line, message: BLOCK_EXPECTED });
                }
                blocks.push(indentation);
            } else if let Some(level) = blocks.iter().position(|block| *block == indentation) {
                blocks.truncate(level + 1);
            } else {
                return Some(SyntaxError { span: line, message: NO_SUCH_BLOCK });
            }
        }
        previous = scan_line(line, text, &outline.prose, previous.open_brackets);
    }

    if previous.last_character != ':' {
        return None;
    }
    let end = text.trim_end().len();
    Some(SyntaxError { span: Span::new(end, end), message: BLOCK_EXPECTED })
}

/// What a line leaves to the next.
struct LineEnd {
    open_brackets: usize,
    /// The last character before any comment. Any character of a string counts as `"`.
    last_character: char,
}

fn scan_line(line: Span, text: &str, prose: &[Span], open_brackets: usize) -> LineEnd {
    let mut end = LineEnd { open_brackets, last_character: ' ' };
    for (at, character) in line.of(text).char_indices() {
        if character.is_whitespace() {
            continue;
        }
        let offset = line.start + at as u32;
        let is_prose = any_holds(prose, offset);
        let begins_comment = is_prose && character == '#' && !any_holds(prose, offset.wrapping_sub(1));
        if begins_comment {
            break;
        }

        end.last_character = if is_prose { '"' } else { character };
        match end.last_character {
            '(' | '[' | '{' => end.open_brackets += 1,
            ')' | ']' | '}' => end.open_brackets = end.open_brackets.saturating_sub(1),
            _ => {}
        }
    }
    end
}

const LINKING: LinkingRules = LinkingRules {
    bare_names: BareNames::Imported,
    package_file: Some("__init__.py"),
    computes_defaults_on_load: true,
    is_used_with_owner,
    implicit_members: &[ImplicitMembers::new(
        ImplicitCaller::Library,
        &[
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
            "_missing_",
            "_generate_next_value_",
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

/// Decorators and metaclasses read a class's fields and inner classes.
fn is_used_with_owner(declaration: &OwnedDeclaration<'_>) -> bool {
    let kind = declaration.symbol.kind;
    declaration.owner.is_some() && !kind.is_callable() && kind != Kind::Property
}

const TESTING: TestingRules = TestingRules {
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

/// A package passes on what its `__init__.py` imports by name.
fn is_reexport(path: &RelPath, statement: &str) -> bool {
    path.stem() == "__init__" && statement.starts_with("from ") && !statement.contains("__future__")
}
