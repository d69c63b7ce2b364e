//! The rules for TypeScript, TSX and JavaScript. Those that read the syntax tree are in `syntax`.

mod components;
mod syntax;

use self::syntax::SYNTAX;
use crate::languages::rules::checking::{
    BuildInputs, CheckingRules, OptInChecking, PathImports, Toolchain, has_written_type,
};
use crate::languages::rules::editing::{EditingRules, Shorthands};
use crate::languages::rules::linking::{BareNames, ImplicitCaller, ImplicitMembers, LinkingRules};
use crate::languages::rules::navigation::{BuiltForm, Modules, NavigationRules, UnnamedCalls, is_member_among};
use crate::languages::rules::review::{HiddenUse, ReviewRules, UnusedSymbol};
use crate::languages::rules::testing::{SuiteFolder, TestCommand, TestFiles, TestName, TestRunner, TestingRules};
use crate::languages::{FileType, Language};
use crate::outline::{Kind, Symbol};
use crate::text::words::words;

const COMPONENT_EXTENSIONS: &[&str] = &["vue", "svelte", "astro"];

pub(super) static LANGUAGE: Language = Language {
    name: "typescript",
    file_types: &[
        FileType::parsed("typescript", &["ts", "mts", "cts"], || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
        FileType::parsed("tsx", &["tsx"], || tree_sitter_typescript::LANGUAGE_TSX.into()),
        FileType::parsed("javascript", &["js", "jsx", "mjs", "cjs"], || tree_sitter_javascript::LANGUAGE.into()),
        FileType::embedding("web-component", COMPONENT_EXTENSIONS, components::scripts, false),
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
    stub_endings: &[".d.ts", ".d.mts", ".d.cts"],
    interpreters: &["node", "tsx", "bun", "deno"],
    modules: Modules::Files { folder_stems: &["index"] },
    built_form: BuiltForm::DeclarationFiles { suffix: ".d.ts", packages_folder: "node_modules/" },
    unnamed_calls: UnnamedCalls::Members(is_called_by_syntax),
    ..NavigationRules::DEFAULT
};

/// `await` calls `then`, a loop `[Symbol.iterator]` and `next`, and a template string `toString`.
fn is_called_by_syntax(member: &Symbol) -> bool {
    const NAMES: &[&str] = &["next", "return", "then", "throw", "toJSON", "toString", "valueOf"];
    member.kind == Kind::Method && (is_member_among(member, NAMES) || member.header().contains("[Symbol."))
}

const EDITING: EditingRules = EditingRules {
    indentation: "  ",
    has_object_literals: true,
    has_destructuring: true,
    name_prefixes: &['#'],
    shorthands: Some(Shorthands {
        in_object: "shorthand_property_identifier",
        in_pattern: "shorthand_property_identifier_pattern",
    }),
    harmless_attributes: &["deprecated"],
    ..EditingRules::DEFAULT
};

const CHECKING: CheckingRules = CheckingRules {
    toolchain: Some(Toolchain::Tsc),
    build_inputs: BuildInputs { other_sources: COMPONENT_EXTENSIONS, ..BuildInputs::NONE },
    opt_in_checking: Some(OptInChecking { file_type: "javascript", marker: "@ts-check" }),
    unknown_name_codes: &["2304", "2305", "2339", "2551", "2552", "2724"],
    header_states_type: has_written_type,
    far_reaching_marks: &["export *", "import *", "declare global"],
    module_keywords: &["import", "export"],
    path_imports: Some(PathImports {
        nameless_export_marks: &["export default", "module.exports"],
        chosen_names: names_chosen_by_import,
    }),
    ..CheckingRules::DEFAULT
};

/// Returns `cart` for `import cart, { total } from `, `import * as cart from `, `import cart = require(` and
/// `{ default as cart } from `.
fn names_chosen_by_import(statement: &str) -> Vec<&str> {
    const KEYWORDS: &[&str] = &["import", "from", "as", "type", "require"];
    let (before_braces, in_braces) = statement.split_once('{').unwrap_or((statement, ""));
    let mut names: Vec<&str> = words(before_braces).filter(|word| !KEYWORDS.contains(word)).collect();
    if let Some((_, rest)) = in_braces.split_once("default as ") {
        names.extend(words(rest).next());
    }
    names
}

const LINKING: LinkingRules = LinkingRules {
    bare_names: BareNames::Imported,
    methods_are_values: true,
    private_name_prefix: Some('#'),
    has_default_exports: true,
    imports_by_destructuring: true,
    implicit_members: &[ImplicitMembers::new(
        ImplicitCaller::Library,
        &[
            "default",
            "toString",
            "toJSON",
            "valueOf",
            "then",
            "next",
            "return",
            "throw",
            "iterator",
            "asyncIterator",
            "dispose",
            "asyncDispose",
            "toPrimitive",
            "hasInstance",
            "handleEvent",
        ],
    )],
    inert_bases: &["Error", "TypeError", "RangeError"],
    ..LinkingRules::SCRIPT
};

const TESTING: TestingRules = TestingRules {
    process_starters: &["child_process", "execa", "worker_threads", "Bun.spawn", "Deno.Command"],
    test_files: TestFiles {
        extensions: &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"],
        stem_endings: &[".test", ".spec", "_test", "-test", "-spec"],
        anywhere_below: &["__tests__"],
        directly_in: &["test"],
        ..TestFiles::NONE
    },
    manifests: &[
        "package.json",
        "package-lock.json",
        "yarn.lock",
        "pnpm-",
        "tsconfig",
        "jsconfig",
        ".babelrc",
        ".mocharc",
    ],
    suite_markers: &["package.json"],
    runner: TestRunner::Command(test_command),
    ..TestingRules::DEFAULT
};

/// Runs the test framework that `package.json` names, or else Node's own.
fn test_command(folder: &dyn SuiteFolder, tests: &[TestName<'_>]) -> TestCommand {
    let manifest = folder.read("package.json");
    let program = if manifest.contains("\"vitest\"") {
        "npx vitest run"
    } else if manifest.contains("\"jest\"") {
        "npx jest --runTestsByPath"
    } else if manifest.contains("\"mocha\"") {
        "npx mocha"
    } else {
        "node --test"
    };
    TestCommand::with_files("npm test", program, tests)
}

const REVIEW: ReviewRules = ReviewRules {
    // For `export { a } from './a'` the outline records only `{ a }` as the import. Other imports have a keyword first.
    is_reexport: |_, statement| statement.starts_with('{'),
    interfaces_have_default_bodies: false,
    reexport_all: Some("export *"),
    hidden_use,
    ..ReviewRules::DEFAULT
};

/// In a file with `declare`, a type may add to one of the same name elsewhere, as in `declare global { ... }`.
fn hidden_use(unused: &UnusedSymbol<'_>) -> Option<HiddenUse> {
    if unused.symbol.kind.is_type() && (unused.file_mentions)("declare") {
        return Some(HiddenUse::MergedDeclaration);
    }
    None
}
