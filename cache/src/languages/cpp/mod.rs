//! The rules for C and C++. Those that read the syntax tree are in `syntax`.

mod syntax;

use self::syntax::SYNTAX;
use crate::languages::rules::NameScope;
use crate::languages::rules::checking::CheckingRules;
use crate::languages::rules::editing::EditingRules;
use crate::languages::rules::linking::{ImplicitCaller, ImplicitMembers, LinkingRules};
use crate::languages::rules::navigation::{NavigationRules, UnnamedCalls};
use crate::languages::rules::review::{HiddenUse, ReviewRules};
use crate::languages::rules::testing::{TestCommand, TestFiles, TestRunner, TestingRules};
use crate::languages::{FileType, Language};

pub(super) static LANGUAGE: Language = Language {
    name: "cpp",
    file_types: &[
        FileType::parsed("c", &["c"], || tree_sitter_c::LANGUAGE.into()),
        FileType::parsed(
            "cpp",
            &["cpp", "cc", "cxx", "c++", "h", "hpp", "hh", "hxx", "h++", "inl", "ipp", "tcc", "tpp"],
            || tree_sitter_cpp::LANGUAGE.into(),
        ),
    ],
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
    unnamed_calls: UnnamedCalls::Reported,
    allows_redeclaration: true,
    has_inferred_type: |_| false,
    ..NavigationRules::OVERLOADING
};

const EDITING: EditingRules = EditingRules {
    has_preprocessor: true,
    clash_scope: NameScope::Project,
    entry_points: &["main"],
    harmless_attributes: &["deprecated"],
    ..EditingRules::DEFAULT
};

const CHECKING: CheckingRules = CheckingRules {
    // These are clangd's codes.
    unknown_name_codes: &["no_member", "undeclared_var_use"],
    far_reaching_marks: &["#define", "#undef", "#include"],
    ..CheckingRules::DEFAULT
};

const LINKING: LinkingRules = LinkingRules {
    // Code that uses a struct depends on the types of all its fields, so the fields count as used together with it.
    is_used_with_owner: |declaration| declaration.is_data_member() || declaration.is_computed,
    // A range `for` calls `begin` and `end`, `what` gives an exception's message, and `auto [a, b] = pair` calls `get`.
    implicit_members: &[ImplicitMembers::new(
        ImplicitCaller::Library,
        &["begin", "end", "what", "swap", "size", "get"],
    )],
    ..LinkingRules::DEFAULT
};

const TESTING: TestingRules = TestingRules {
    process_starters: &["popen(", "system(", "posix_spawn"],
    test_files: TestFiles {
        extensions: &["c", "cc", "cpp", "cxx"],
        stem_beginnings: &["test_"],
        stem_endings: &["_test", "_tests", "-test", "_unittest", "Test", "Tests"],
        ..TestFiles::NONE
    },
    manifests: &["CMakeLists.txt", "meson.build"],
    runner: TestRunner::Command(|_, _| TestCommand::without_selection("ctest --test-dir build")),
    ..TestingRules::DEFAULT
};

const REVIEW: ReviewRules = ReviewRules {
    move_scope: NameScope::Project,
    hidden_use: |_| Some(HiddenUse::MacroOrLinker),
    ..ReviewRules::DEFAULT
};
