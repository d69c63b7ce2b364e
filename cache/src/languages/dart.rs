//! The rules for Dart.

use tree_sitter::Node;

use super::common::{Keywords, if_long, modifiers_among};
use super::imports::{descendants, implied_alias, import_of};
use super::rules::checking::CheckingRules;
use super::rules::editing::EditingRules;
use super::rules::linking::{ImplicitCaller, ImplicitMembers, LinkingRules};
use super::rules::navigation::{NavigationRules, UnnamedCalls, is_member_among};
use super::rules::testing::{SuiteFolder, TestCommand, TestFiles, TestName, TestRunner, TestingRules};
use super::{FileType, Language, SyntaxRules};
use crate::outline::{Alias, Import, Kind, Modifiers, Visibility};
use crate::outliner::{Collector, Declaration, NodeExt, Parameters, Takes};

pub(super) static LANGUAGE: Language = Language {
    name: "dart",
    file_types: &[FileType::parsed("dart", &["dart"], || tree_sitter_dart::LANGUAGE.into())],
    syntax: SYNTAX,
    navigation: NAVIGATION,
    editing: EDITING,
    checking: CHECKING,
    linking: LINKING,
    testing: TESTING,
    ..Language::DEFAULT
};

const NAVIGATION: NavigationRules = NavigationRules {
    unnamed_calls: UnnamedCalls::Members(|member| {
        is_member_among(member, &["call", "hashCode", "iterator", "noSuchMethod", "toJson", "toString"])
    }),
    ..NavigationRules::DEFAULT
};

const EDITING: EditingRules = EditingRules {
    indentation: "  ",
    semicolon_ends_constants: true,
    header_field_is_required: true,
    entry_points: &["main"],
    harmless_attributes: &["Deprecated", "deprecated"],
    ..EditingRules::DEFAULT
};

const CHECKING: CheckingRules = CheckingRules {
    unknown_name_codes: &["undefined_class", "undefined_getter", "undefined_identifier", "undefined_method"],
    ..CheckingRules::DEFAULT
};

const LINKING: LinkingRules = LinkingRules {
    implicit_members: &[ImplicitMembers::new(
        ImplicitCaller::Library,
        &["toString", "hashCode", "noSuchMethod", "call", "toJson"],
    )],
    inert_attributes: &["override", "deprecated", "Deprecated", "protected", "visibleForTesting", "immutable"],
    ..LinkingRules::DEFAULT
};

const TESTING: TestingRules = TestingRules {
    process_starters: &["Process.run", "Process.start", "TestProcess"],
    test_files: TestFiles::in_snake_case(&["dart"]),
    manifests: &["pubspec."],
    suite_markers: &["pubspec.yaml"],
    runner: TestRunner::Command(test_command),
    ..TestingRules::DEFAULT
};

fn test_command(folder: &dyn SuiteFolder, tests: &[TestName<'_>]) -> TestCommand {
    // Packages such as `flutter_test` count too.
    let uses_flutter = folder.read("pubspec.yaml").contains("flutter");
    let program = if uses_flutter { "flutter test" } else { "dart test" };
    TestCommand::with_files(program, program, tests)
}

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["block_comment", "comment", "documentation_block_comment", "documentation_comment"],
    literals: &["string_literal"],
    interpolations: &["template_substitution"],
    imports: &["import_or_export", "part_directive", "part_of_directive"],
    read_import,
    declarations: &[
        "class_declaration",
        "enum_declaration",
        "enum_entry",
        "extension_declaration",
        "extension_type_declaration",
        "external_function_declaration",
        "external_getter_declaration",
        "external_setter_declaration",
        "external_variable_declaration",
        "function_declaration",
        "getter_declaration",
        "local_function_declaration",
        "member_declaration",
        "mixin_declaration",
        "setter_declaration",
        "top_level_variable_declaration",
        "type_alias",
    ],
    declare,
    doc_prefixes: &["///", "/**"],
    ..SyntaxRules::DEFAULT
};

const TYPE_KEYWORDS: Keywords =
    &[("abstract", Modifiers::ABSTRACT), ("final", Modifiers::SEALED), ("sealed", Modifiers::SEALED)];

/// The keywords of functions and variables.
const KEYWORDS: Keywords = &[
    ("abstract", Modifiers::ABSTRACT),
    ("async", Modifiers::ASYNC),
    ("async*", Modifiers::ASYNC),
    ("const", Modifiers::CONST),
    ("external", Modifiers::EXTERN),
    ("final", Modifiers::READONLY),
    ("static", Modifiers::STATIC),
];

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let parts = flat_parts(node);
    let kind = match node.kind() {
        "class_declaration" | "mixin_declaration" | "extension_type_declaration" => Kind::Class,
        "enum_declaration" => Kind::Enum,
        "enum_entry" => Kind::EnumMember,
        "extension_declaration" => Kind::Extension,
        "type_alias" => Kind::Type,
        // The kind of a member's node does not tell a function from a variable, so each is tried.
        _ => return add_function(cx, node, &parts).or_else(|| add_variables(cx, node, &parts)),
    };
    add_type_or_enum_entry(cx, node, &parts, kind)
}

/// The children of `node`, with those that only group others replaced by their own children.
fn flat_parts(node: Node<'_>) -> Vec<Node<'_>> {
    let mut parts = Vec::new();
    let mut pending = node.parts();
    pending.reverse();
    while let Some(part) = pending.pop() {
        match part.kind() {
            "declaration"
            | "interfaces"
            | "method_declaration"
            | "method_signature"
            | "mixin_application"
            | "mixin_application_class"
            | "mixins"
            | "superclass" => pending.extend(part.parts().into_iter().rev()),
            _ => parts.push(part),
        }
    }
    parts
}

/// The first of `parts` that is of one of `kinds`.
fn first_of<'t>(parts: &[Node<'t>], kinds: &[&str]) -> Option<Node<'t>> {
    parts.iter().copied().find(|part| kinds.contains(&part.kind()))
}

/// The `parts` of this kind. Only named nodes count, since the keyword `type` has the same kind as a type's node.
fn all_of<'t>(parts: &[Node<'t>], kind: &str) -> Vec<Node<'t>> {
    parts.iter().copied().filter(|part| part.is_named() && part.kind() == kind).collect()
}

/// Begins a declaration, which is private if its name begins with an underscore.
fn named(cx: &Collector<'_>, kind: Kind, node: Node<'_>, name: Node<'_>) -> Declaration {
    let visibility = if cx.text(name).starts_with('_') { Visibility::Private } else { Visibility::Public };
    cx.declaration(kind, node, name).visibility(visibility)
}

fn add_type_or_enum_entry<'t>(cx: &mut Collector<'t>, node: Node<'t>, parts: &[Node<'t>], kind: Kind) -> Option<()> {
    let name = match node.field("name") {
        // In `extension type Id<T>(int value)`, the name's node holds the type parameters too.
        Some(name) => name.part_of_kind("identifier").unwrap_or(name),
        // `typedef Id = int;` and `class A = B with C;` have their name among their parts, in no field. An extension
        // without a name goes by its keyword.
        None => first_of(parts, &["identifier", "type_identifier", "extension"])?,
    };
    let mut declaration = named(cx, kind, node, name)
        .attributes(all_of(parts, "annotation"))
        .modifiers(modifiers_among(cx, parts, TYPE_KEYWORDS))
        // The `arguments` are those of an enum entry, as in `red(255, 0, 0)`.
        .body(node.field("body").or_else(|| if_long(cx, first_of(parts, &["arguments"]))));
    // The types among the parts are those after `extends`, `with`, `implements` and `on`. A typedef has a type too, but
    // that is no base.
    if matches!(kind, Kind::Class | Kind::Enum | Kind::Extension) {
        declaration = declaration.bases(cx.texts(all_of(parts, "type")));
    }
    cx.add(declaration);

    // `extension type Id(int value)` declares a field too.
    if let Some(representation) = node.field("representation") {
        let name = representation.field("name")?;
        let mut field = named(cx, Kind::Field, name, name).written_type(cx.field_text(representation, "type"));
        field.symbol.extent.start = representation.field("type").unwrap_or(name).span().start;
        cx.add(field);
    }
    Some(())
}

/// Adds a function, constructor, accessor or operator. Returns `None` if `node` is none of those.
fn add_function<'t>(cx: &mut Collector<'t>, node: Node<'t>, parts: &[Node<'t>]) -> Option<()> {
    let signature = *parts.iter().find(|part| part.kind().ends_with("_signature"))?;
    let kind = match signature.kind() {
        "getter_signature" | "setter_signature" => Kind::Property,
        "operator_signature" => Kind::Operator,
        "function_signature" if node.kind() == "member_declaration" => Kind::Method,
        "function_signature" => Kind::Function,
        _ => Kind::Constructor,
    };
    // `Cart.empty` is named `empty`.
    let name = signature.field("operator").or_else(|| signature.fields("name").pop())?;
    // Two keywords are not among `parts`: a constructor's `const` begins its signature, and `async` begins the body.
    let mut keywords = parts.to_vec();
    keywords.extend(signature.child(0));
    keywords.extend(first_of(parts, &["function_body"]).and_then(|body| body.child(0)));

    let mut declaration = named(cx, kind, node, name)
        .attributes(all_of(parts, "annotation"))
        .header_through(signature)
        .modifiers(modifiers_among(cx, &keywords, KEYWORDS))
        .parameters(signature.part_of_kind("formal_parameter_list").map(|list| parameters(cx, list)))
        .written_type(cx.field_text(signature, "return_type"));
    if kind == Kind::Operator {
        declaration.symbol.name = format!("operator {}", cx.text(name)).into();
    }
    cx.add(declaration);
    Some(())
}

fn parameters<'t>(cx: &Collector<'t>, list: Node<'t>) -> Parameters {
    let shown = |parameter: Node<'t>| cx.text(parameter.part_of_kind("type").unwrap_or(parameter));
    let mut parameters = Parameters::default();
    for item in list.items() {
        if item.kind() != "optional_formal_parameters" {
            parameters.add(shown(item), Takes::One);
            continue;
        }
        // Between `[]` or `{}`, a parameter is optional unless `required` stands before it.
        let mut takes = Takes::Optional;
        for part in item.parts() {
            match part.kind() {
                "required" => takes = Takes::One,
                "formal_parameter" => {
                    parameters.add(shown(part), takes);
                    takes = Takes::Optional;
                }
                _ => {}
            }
        }
    }
    parameters
}

/// Adds each name of a statement such as `final int a = 1, b = 2;`.
fn add_variables<'t>(cx: &mut Collector<'t>, statement: Node<'t>, parts: &[Node<'t>]) -> Option<()> {
    let list = first_of(parts, &["identifier_list", "initialized_identifier_list", "static_final_declaration_list"])?;
    let modifiers = modifiers_among(cx, parts, KEYWORDS);
    let kind = if modifiers.contains(Modifiers::CONST) {
        Kind::Constant
    } else if statement.kind() == "member_declaration" {
        Kind::Field
    } else {
        Kind::Variable
    };
    let annotations = all_of(parts, "annotation");
    let written_type = first_of(parts, &["type"]).map(|written| cx.text(written));

    let declarators = list.items();
    for &declarator in &declarators {
        let declaration = named(cx, kind, statement, declarator.field("name").unwrap_or(declarator))
            .one_of(&declarators, declarator)
            .attributes(annotations.iter().copied())
            .modifiers(modifiers)
            .written_type(written_type)
            .body(if_long(cx, declarator.field("value")));
        cx.add(declaration);
    }
    Some(())
}

/// Reads an `import`, `export`, `part` or `part of` directive.
fn read_import<'t>(cx: &Collector<'t>, statement: Node<'t>) -> Import {
    let inner = descendants(statement);
    let mut import = import_of(cx, statement, first_of(&inner, &["uri"]));
    import.is_export = first_of(&inner, &["library_export"]).is_some();
    if let Some(specification) = first_of(&inner, &["import_specification"])
        && let Some(name) = specification.field("alias")
    {
        import.aliases.push(implied_alias(cx, name, Alias::WHOLE_MODULE));
    }
    import
}
