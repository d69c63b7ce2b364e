//! The rules for Rust.

use tree_sitter::Node;

use super::common::{Keywords, if_long, items_of, modifiers_among};
use super::imports::{alias_in_fields, descendants, import_of};
use super::rules::checking::{CheckingRules, Toolchain};
use super::rules::editing::{EditingRules, MethodPlace, TwinPlace};
use super::rules::linking::{BareNames, LinkingRules};
use super::rules::navigation::{Modules, NavigationRules, UnnamedCalls};
use super::rules::refactoring::{Formatter, Refactorer, RefactoringRules};
use super::rules::review::ReviewRules;
use super::rules::testing::{ImportEffect, TestAttributes, TestFunctions, TestRunner, TestingRules};
use super::{FileType, Language, SyntaxRules};
use crate::outline::{Import, Kind, Modifiers, Symbol, Visibility};
use crate::outliner::{Collector, NodeExt, Parameters, Takes};
use crate::text::Span;
use crate::text::words::{is_word_char, words};

pub(super) static LANGUAGE: Language = Language {
    name: "rust",
    file_types: &[FileType::parsed("rust", &["rs"], || tree_sitter_rust::LANGUAGE.into())],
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
    compiles_doc_examples: true,
    unnamed_calls: UnnamedCalls::LibraryTraits,
    attributes_name_code: true,
    // Two `impl` blocks of one type can each have a method of the same name.
    has_overloads: true,
    modules: Modules::Files { folder_stems: &["lib", "mod"] },
    root_module_keyword: Some("crate"),
    has_inferred_type: |_| false,
    has_bases_in_extension_blocks: true,
    ..NavigationRules::DEFAULT
};

const EDITING: EditingRules = EditingRules {
    twins: TwinPlace::ModulesOfFolder,
    comma_separated: &[Kind::EnumMember, Kind::Field],
    methods: MethodPlace::InImplBlock { keyword: "fn", types: &[Kind::Struct, Kind::Enum] },
    arguments_choose_overload: false,
    keyword_escape: Some("r#"),
    entry_points: &["main"],
    harmless_attributes: &["allow", "cfg", "deprecated", "derive", "doc", "inline", "must_use"],
    ..EditingRules::DEFAULT
};

const REFACTORING: RefactoringRules = RefactoringRules {
    refactorer: Some(Refactorer::Rust),
    attribute_marks: Some(("#[", "]")),
    unused_import_marks: &["unused_imports"],
    formatters: &[Formatter {
        program: "rustfmt",
        arguments: &["--edition={edition}"],
        import_arguments: None,
        settings_files: &["rustfmt.toml", ".rustfmt.toml", "Cargo.toml"],
        mentions: &[],
    }],
    server_formats: false,
    // The host's own text stays, since its `mod` lines make other files part of the crate.
    library_probes: Some(|host, module, names| {
        let path = [module, names].concat().join("::").replace('-', "_");
        vec![format!("{host}\nuse {path};\n"), format!("{host}\nfn probe() {{ {path}; }}\n")]
    }),
};

const CHECKING: CheckingRules = CheckingRules {
    toolchain: Some(Toolchain::Cargo),
    unknown_name_codes: &["E0425", "E0559", "E0599"],
    header_states_type,
    far_reaching_marks: &["::*"],
    ..CheckingRules::DEFAULT
};

/// A function's header says all that its callers need, with two exceptions. A macro's body is compiled where it is
/// used, and with `impl Trait` in the header the body can decide the type that is returned.
fn header_states_type(function: &Symbol) -> bool {
    !function.has(Modifiers::MACRO) && !words(function.header()).any(|word| word == "impl")
}

const LINKING: LinkingRules = LinkingRules {
    uses_cargo_packages: true,
    bare_names: BareNames::NoMembers,
    has_nominal_types: true,
    // A struct's fields name the types that it is made of.
    is_used_with_owner: |declaration| declaration.is_data_member(),
    inert_attributes: &[
        "inline",
        "cold",
        "must_use",
        "cfg",
        "cfg_attr",
        "allow",
        "expect",
        "deny",
        "warn",
        "doc",
        "deprecated",
        "derive",
        "repr",
        "track_caller",
        "non_exhaustive",
        "macro_export",
        "serde",
    ],
    ..LinkingRules::DEFAULT
};

const TESTING: TestingRules = TestingRules {
    // Tests find their package's own program through Cargo's `CARGO_BIN_EXE_<name>`, or through `cargo_bin` of the
    // crate assert_cmd. trycmd is a crate that runs such a program.
    process_starters: &["CARGO_BIN_EXE_", "cargo_bin", "current_exe", "process::Command", "trycmd"],
    test_functions: TestFunctions::Marked(TestAttributes { names: &["test", "rstest", "test_case"], last_words: &[] }),
    test_macros: &["proptest", "quickcheck"],
    import_effect: ImportEffect::ItsNamesAndMethods,
    manifests: &["Cargo.toml", "Cargo.lock", "rust-toolchain"],
    suite_markers: &["Cargo.toml"],
    runner: TestRunner::CargoTest,
    ..TestingRules::DEFAULT
};

const REVIEW: ReviewRules = ReviewRules {
    is_reexport: |_, statement| statement.starts_with("pub use"),
    non_exhaustive_attribute: Some("non_exhaustive"),
    derive_attribute: Some("derive"),
    ..ReviewRules::DEFAULT
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["block_comment", "line_comment"],
    // Strings are listed under `declarations` instead, so that `add_string` can leave the `name` in `"{name}"` as code.
    literals: &["char_literal"],
    imports: &["extern_crate_declaration", "use_declaration"],
    read_import,
    attributes: &["attribute_item"],
    declarations: &[
        "associated_type",
        "const_item",
        "enum_item",
        "enum_variant",
        "field_declaration",
        "function_item",
        "function_signature_item",
        "impl_item",
        "macro_definition",
        "mod_item",
        "raw_string_literal",
        "static_item",
        "string_literal",
        "struct_item",
        "trait_item",
        "type_item",
        "union_item",
    ],
    declare,
    doc_prefixes: &["///", "/**"],
    ..SyntaxRules::DEFAULT
};

const KEYWORDS: Keywords = &[
    ("async", Modifiers::ASYNC),
    ("const", Modifiers::CONST),
    ("macro_rules!", Modifiers::MACRO),
    ("static", Modifiers::STATIC),
    ("unsafe", Modifiers::UNSAFE),
];

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let kind = match node.kind() {
        "string_literal" | "raw_string_literal" => {
            add_string(cx, node);
            return None;
        }
        // Those inside a function are locals.
        "const_item" | "static_item" if cx.is_in_body() => return None,
        "const_item" => Kind::Constant,
        "static_item" => Kind::Variable,
        "associated_type" | "type_item" => Kind::Type,
        "enum_item" => Kind::Enum,
        "enum_variant" => Kind::EnumMember,
        "field_declaration" => Kind::Field,
        "impl_item" => Kind::Extension,
        "mod_item" => Kind::Module,
        "struct_item" | "union_item" => Kind::Struct,
        "trait_item" => Kind::Interface,
        "function_item" | "function_signature_item" if cx.is_in_type() => Kind::Method,
        _ => Kind::Function,
    };
    add_item(cx, node, kind)
}

fn add_item<'t>(cx: &mut Collector<'t>, node: Node<'t>, kind: Kind) -> Option<()> {
    // An `impl` block is named after its type.
    let name = if kind == Kind::Extension { type_name(node.field("type")?) } else { node.field("name")? };
    // `const _: () = ...` declares no name.
    if cx.text(name) == "_" {
        return None;
    }
    let attributes = cx.attributes_before(node);
    let is_exported_macro = attributes.iter().any(|attribute| cx.text(*attribute).starts_with("#[macro_export"));
    // The fields of a tuple struct have no names to be listed by, so they stay in its signature.
    let body = node.field("body").filter(|body| body.kind() != "ordered_field_declaration_list");
    let type_field = if matches!(kind, Kind::Constant | Kind::Variable | Kind::Field) { "type" } else { "return_type" };

    let mut declaration = cx
        .declaration(kind, node, name)
        .trim_name("r#", "")
        .body(body.or(if_long(cx, node.field("value"))))
        .attributes(attributes)
        .visibility(if is_exported_macro { Visibility::Public } else { visibility(cx, node, kind) })
        .modifiers(modifiers(cx, node))
        .bases(cx.texts(bases(node, kind)))
        .parameters(node.field("parameters").map(|list| parameters(cx, list)))
        .written_type(cx.field_text(node, type_field));
    if node.kind() == "macro_definition" {
        declaration = declaration.header_through(name);
    }
    if node.kind() == "function_item" {
        add_body(cx, node);
    }
    cx.add(declaration);
    Some(())
}

/// Marks the body of a function, unless it can matter to other files.
fn add_body(cx: &mut Collector<'_>, function: Node<'_>) -> Option<()> {
    let body = function.field("body")?;
    // A `const fn` can compute a type's length, and `async` or `impl` hides a type whose traits show through.
    let header = cx.source().get(function.start_byte()..body.start_byte())?;
    if !words(header).any(|word| matches!(word, "async" | "const" | "impl")) {
        // Items in a body can implement traits or load files, and `Self` uses a type without its name.
        cx.add_body_without(body, &["Self", "derive", "impl", "include", "macro_rules", "mod"]);
    }
    Some(())
}

/// `Cart` in `&'a shop::Cart<T>`.
fn type_name(mut written: Node<'_>) -> Node<'_> {
    loop {
        let inner = match written.kind() {
            "generic_type" | "reference_type" | "pointer_type" => written.field("type"),
            "scoped_type_identifier" | "scoped_identifier" => written.field("name"),
            "dynamic_type" => written.field("trait"),
            "bounded_type" => written.named_child(0),
            _ => None,
        };
        let Some(inner) = inner else { return written };
        written = inner;
    }
}

/// A trait's supertraits, or the trait that an `impl` block implements.
fn bases(node: Node<'_>, kind: Kind) -> Vec<Node<'_>> {
    if kind != Kind::Interface {
        return Vec::from_iter(node.field("trait"));
    }
    let mut bounds = items_of(node.field("bounds"));
    bounds.retain(|bound| bound.kind() != "lifetime");
    bounds
}

fn visibility(cx: &Collector<'_>, node: Node<'_>, kind: Kind) -> Visibility {
    // The members of a trait, of an enum and of a trait's `impl` cannot have `pub`. They are as visible as their owner,
    // and count as public. So does an `impl` block itself, which cannot have `pub` either.
    let follows_owner = cx.scope().is_some_and(|owner| match owner.kind {
        Kind::Interface | Kind::Enum | Kind::EnumMember => true,
        Kind::Extension => !owner.bases.is_empty(),
        _ => false,
    });
    match node.part_of_kind("visibility_modifier").map(|modifier| cx.text(modifier)) {
        Some("pub") => Visibility::Public,
        None if follows_owner || kind == Kind::Extension => Visibility::Public,
        None | Some("pub(self)") => Visibility::Private,
        Some(_) => Visibility::Internal,
    }
}

fn modifiers(cx: &Collector<'_>, node: Node<'_>) -> Modifiers {
    // Only a function has its modifiers in a node of their own.
    let parts = node.part_of_kind("function_modifiers").unwrap_or(node).parts();
    let mut modifiers = modifiers_among(cx, &parts, KEYWORDS);
    if parts.iter().any(|part| part.kind() == "extern_modifier") {
        modifiers |= Modifiers::EXTERN;
    }
    modifiers
}

fn parameters<'t>(cx: &Collector<'t>, list: Node<'t>) -> Parameters {
    let mut parameters = Parameters::default();
    for parameter in list.items() {
        // A receiver is not listed. `&self` has its own kind of node, but `self: Box<Self>` is a plain parameter.
        let is_typed_receiver = parameter.field("pattern").is_some_and(|pattern| pattern.kind() == "self");
        if parameter.kind() == "variadic_parameter" {
            parameters.count(Takes::Many);
        } else if parameter.kind() == "parameter"
            && !is_typed_receiver
            && let Some(written) = cx.field_text(parameter, "type")
        {
            parameters.add(written, Takes::One);
        }
    }
    parameters
}

/// Marks a string as prose, except for the names that a macro may capture from it, as in `"{name:?}"`.
fn add_string(cx: &mut Collector<'_>, string: Node<'_>) {
    let mut rest = string.span();
    let is_macro_argument = cx.ancestor_kind(0) == "token_tree";
    if is_macro_argument {
        for capture in captured_names(cx.text(string)) {
            let capture = capture.shifted(string.span().start);
            cx.add_prose(Span { start: rest.start, end: capture.start });
            rest.start = capture.end;
        }
    }
    cx.add_prose(rest);
}

/// Where a format string has a name between braces.
fn captured_names(format: &str) -> Vec<Span> {
    let mut names = Vec::new();
    // Whether the latest `{` may open a placeholder, which the second of `{{` does not.
    let mut is_open = false;
    for (brace, _) in format.match_indices('{') {
        let before = &format[..brace];
        let after = &format[brace + 1..];
        // `{{` is an escaped brace, and `\u{..}` is a character.
        let escapes_previous_brace = is_open && before.ends_with('{');
        is_open = !escapes_previous_brace;
        if !is_open || before.ends_with("\\u") {
            continue;
        }
        let length = after.find(|c| !is_word_char(c)).unwrap_or(after.len());
        if length > 0 && after[length..].starts_with(['}', ':']) {
            names.push(Span::new(brace + 1, brace + 1 + length));
        }
    }
    names
}

/// Reads a `use` or an `extern crate`. The target of `use a::{b, c}` is `a`.
fn read_import<'t>(cx: &Collector<'t>, statement: Node<'t>) -> Import {
    let target = match statement.field("argument") {
        Some(tree) => match tree.kind() {
            "scoped_use_list" | "use_as_clause" => tree.field("path"),
            "use_wildcard" => tree.named_child(0),
            "use_list" => None,
            _ => Some(tree),
        },
        None => statement.field("name"),
    };
    let mut import = import_of(cx, statement, target);
    import.is_export = statement.has_part("visibility_modifier");

    // `extern crate a as b` has its alias in the statement itself.
    import.aliases.extend(alias_in_fields(cx, statement, "name"));
    for node in descendants(statement) {
        match node.kind() {
            "use_as_clause" => import.aliases.extend(alias_in_fields(cx, node, "path")),
            "use_wildcard" => import.is_wildcard = true,
            _ => {}
        }
    }
    import
}
