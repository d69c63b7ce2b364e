//! The rules for TypeScript, TSX and JavaScript. Those that read the syntax tree are in `syntax`.

mod components;
mod syntax;
mod variance;

use self::syntax::SYNTAX;
use crate::languages::rules::checking::{
    BuildInputs, CheckingRules, OptInChecking, PathImports, Toolchain, has_written_type,
};
use crate::languages::rules::editing::{EditingRules, Shorthands};
use crate::languages::rules::linking::{BareNames, ImplicitCaller, ImplicitMembers, LinkingRules};
use crate::languages::rules::navigation::{
    BuiltForm, Modules, NavigationRules, UnnamedCalls, VisibleIn, is_member_among,
};
use crate::languages::rules::refactoring::{Formatter, Refactorer, RefactoringRules};
use crate::languages::rules::review::{HiddenUse, ReviewRules, UnusedSymbol};
use crate::languages::rules::testing::{TestFiles, TestRunner, TestingRules};
use crate::languages::{FileType, Language};
use crate::outline::{Kind, Outline, Symbol, SymbolId, Visibility};
use crate::text::any_holds;
use crate::text::words::{find_whole, words};

const COMPONENT_EXTENSIONS: &[&str] = &["vue", "svelte", "astro"];

pub(super) static LANGUAGE: Language = Language {
    name: "typescript",
    file_types: &[
        FileType::parsed("typescript", &["ts", "mts", "cts"], || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
        FileType::parsed("tsx", &["tsx"], || tree_sitter_typescript::LANGUAGE_TSX.into()),
        FileType::parsed("javascript", &["js", "jsx", "mjs", "cjs"], || tree_sitter_javascript::LANGUAGE.into()),
        // The `false` is for `is_escaped`: a component has its scripts as they are typed.
        FileType::embedding("web-component", COMPONENT_EXTENSIONS, components::scripts, false),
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
    stub_endings: &[".d.ts", ".d.mts", ".d.cts"],
    interpreters: &["node", "tsx", "bun", "deno"],
    modules: Modules::Files { folder_stems: &["index"] },
    built_form: BuiltForm::DeclarationFiles { suffix: ".d.ts", packages_folder: "node_modules/" },
    unnamed_calls: UnnamedCalls::Members(is_called_by_syntax),
    has_structural_objects: true,
    is_key_string: Some(is_key_string),
    is_built_in_word: Some(is_built_in_word),
    tied_in_markup: Some(components::places_tied_to),
    visible_in,
    ..NavigationRules::DEFAULT
};

/// The string is a key in `cart["total"]`, `"total" in cart`, `Cart["total"]` and `Omit<Cart, "total" | "tax">`. Any type
/// argument may be one.
fn is_key_string(string: tree_sitter::Node<'_>) -> bool {
    #[rustfmt::skip]
    const WRAPPERS: &[&str] = &[
        "as_expression", "literal_type", "parenthesized_expression", "parenthesized_type", "ternary_expression", "union_type",
    ];
    let mut whole = string;
    while let Some(outer) = whole.parent().filter(|outer| WRAPPERS.contains(&outer.kind())) {
        whole = outer;
    }
    let Some(parent) = whole.parent() else { return false };
    match parent.kind() {
        "type_arguments" => true,
        // What has the key comes first.
        "subscript_expression" | "lookup_type" => parent.named_child(0) != Some(whole),
        "binary_expression" => whole.next_sibling().is_some_and(|operator| operator.kind() == "in"),
        _ => false,
    }
}

/// A function can be called `bigint` or `tr`, and a member `undefined`. The type, the HTML tag and the value are none of them.
fn is_built_in_word(token: tree_sitter::Node<'_>, text: &str) -> bool {
    match token.parent().map_or("", |parent| parent.kind()) {
        "predefined_type" | "template_literal_type" => true,
        "jsx_opening_element" | "jsx_closing_element" | "jsx_self_closing_element" => {
            text.starts_with(|first: char| first.is_ascii_lowercase())
        }
        "nested_type_identifier" => false,
        // The grammar takes the type `bigint` for a name.
        _ => token.kind() == "undefined" || (token.kind() == "type_identifier" && text == "bigint"),
    }
}

/// What a module does not export stays within it, and so does a member such as `#size`. A `private` one does not, since
/// a cast to `any` gets at it.
fn visible_in(text: &str, outline: &Outline, id: SymbolId) -> VisibleIn {
    let symbol = &outline.symbols[id];
    if symbol.name.starts_with('#') {
        return VisibleIn::File;
    }
    // A member can be reached through a value of its type, whether or not that type is exported.
    if symbol.visibility != Visibility::Internal || symbol.kind == Kind::EnumMember {
        return VisibleIn::Project;
    }
    if let Some(parent) = outline.parent(id) {
        // All that an ambient namespace declares is exported, with or without the word.
        let is_local = outline.symbols[parent].kind.is_callable();
        return if is_local { VisibleIn::File } else { VisibleIn::Project };
    }

    // Without an import or export, a file's declarations are global. So are those in `declare global`, and
    // `exports.a = a` exports without the outline showing it.
    let is_module = text.lines().any(|line| ["import ", "export "].iter().any(|start| line.starts_with(start)));
    let is_in_code = |words: &str| find_whole(text, words, &[]).any(|at| !any_holds(&outline.prose, at as u32));
    let may_share_otherwise = is_in_code("declare global") || is_in_code("exports");
    if is_module && !may_share_otherwise { VisibleIn::File } else { VisibleIn::Project }
}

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

const REFACTORING: RefactoringRules = RefactoringRules {
    refactorer: Some(Refactorer::TypeScript),
    attribute_marks: Some(("@", "")),
    unused_import_marks: &["6133", "6192", "6196"],
    formatters: &[
        Formatter {
            program: "biome",
            arguments: &["format", "--stdin-file-path={path}"],
            import_arguments: None,
            settings_files: &["biome.json"],
            mentions: &[],
        },
        Formatter {
            program: "prettier",
            arguments: &["--stdin-filepath={path}"],
            import_arguments: None,
            settings_files: &[".prettierrc", "prettier.config."],
            mentions: &[("package.json", "\"prettier\"")],
        },
    ],
    // The server has a style of its own, which no project's settings describe.
    server_formats: false,
    library_probes: Some(library_probes),
};

/// A name may be a value, a type, a member of a class or of an interface, or a member of the default export.
fn library_probes(_: &str, module: &[&str], names: &[&str]) -> Vec<String> {
    let import = format!("import probed, * as library from {:?};", module.join("/"));
    let path = names.join(".");
    let mut uses = vec![format!("library.{path}"), format!("type Probe = library.{path}"), format!("probed.{path}")];
    if let [owners @ .., member] = names
        && !owners.is_empty()
    {
        let owner = owners.join(".");
        uses.push(format!("library.{owner}.prototype.{member}"));
        uses.push(format!("declare const value: library.{owner};\nvalue.{member}"));
    }
    uses.iter().map(|code| format!("{import}\n{code};\n")).collect()
}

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
            // The outline gives this name to a default export that has none of its own.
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
    runner: TestRunner::Node,
    ..TestingRules::DEFAULT
};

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
