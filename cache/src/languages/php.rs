//! The rules for PHP.

use tree_sitter::Node;

use super::common::{Keywords, if_long, items_of, modifiers_among, siblings_after, visibility_keyword};
use super::imports::{alias, descendants, import_of};
use super::rules::NameScope;
use super::rules::checking::{CheckingRules, has_written_type};
use super::rules::editing::EditingRules;
use super::rules::linking::{BareNames, LinkingRules};
use super::rules::navigation::{NavigationRules, UnnamedCalls, has_special_name};
use super::rules::review::{HiddenUse, ReviewRules, UnusedSymbol};
use super::rules::testing::{TestCommand, TestFiles, TestRunner, TestingRules};
use super::{FileType, Language, SyntaxRules};
use crate::outline::{Import, Kind, Modifiers};
use crate::outliner::{Collector, Declaration, NodeExt, Parameters, Takes};

pub(super) static LANGUAGE: Language = Language {
    name: "php",
    file_types: &[
        FileType::parsed("php", &["php", "phtml"], || tree_sitter_php::LANGUAGE_PHP.into()),
        FileType::unparsed("php-template", &["twig", "latte"]),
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
    interpreters: &["php"],
    // `new Cart()` names the class, and servers report it for `__construct`.
    unnamed_calls: UnnamedCalls::Members(|member| has_special_name(member) && member.kind != Kind::Constructor),
    ..NavigationRules::DEFAULT
};

const EDITING: EditingRules = EditingRules {
    has_heredocs: true,
    // The cases of an enum each end with a `;`.
    comma_separated: &[],
    clash_scope: NameScope::Project,
    reserves_double_underscore: true,
    harmless_attributes: &["Deprecated", "Pure"],
    ..EditingRules::DEFAULT
};

const CHECKING: CheckingRules = CheckingRules { header_states_type: has_written_type, ..CheckingRules::DEFAULT };

const LINKING: LinkingRules = LinkingRules {
    bare_names: BareNames::NoMembers,
    inert_bases: &["Exception", "RuntimeException"],
    ..LinkingRules::SCRIPT
};

const TESTING: TestingRules = TestingRules {
    // The last is the end of the name of Symfony's `Process` class.
    process_starters: &["proc_open(", "shell_exec(", "Process\\Process"],
    test_files: TestFiles { extensions: &["php"], stem_endings: &["Test"], ..TestFiles::NONE },
    manifests: &["composer.", "phpunit.xml"],
    suite_markers: &["composer.json"],
    runner: TestRunner::Command(|_, tests| TestCommand::with_files("vendor/bin/phpunit", "vendor/bin/phpunit", tests)),
    ..TestingRules::DEFAULT
};

const REVIEW: ReviewRules = ReviewRules {
    move_scope: NameScope::Project,
    reflection_calls: &["eval", "get_class_methods"],
    hidden_use,
    ..ReviewRules::DEFAULT
};

/// PHP finds functions whatever the case of their names, so `getsize()` calls `getSize`. Only the spelling in lower
/// case is looked for, and only in the function's own file.
fn hidden_use(unused: &UnusedSymbol<'_>) -> Option<HiddenUse> {
    if unused.symbol.kind.is_callable() && (unused.file_mentions)(&unused.symbol.name.to_lowercase()) {
        return Some(HiddenUse::NamedInOtherCase);
    }
    None
}

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment"],
    // In `"Total: $sum"` the code has no node that could be listed as an interpolation. So the pieces of text inside
    // such a string are the literals, and not the string itself. `string` is one in single quotes, and `text` is the
    // HTML outside `<?php ... ?>`.
    literals: &["escape_sequence", "heredoc_end", "heredoc_start", "nowdoc_body", "string", "string_content", "text"],
    imports: &[
        "include_expression",
        "include_once_expression",
        "namespace_use_declaration",
        "require_expression",
        "require_once_expression",
    ],
    read_import,
    declarations: &[
        "class_declaration",
        "const_declaration",
        "enum_case",
        "enum_declaration",
        "function_call_expression",
        "function_definition",
        "interface_declaration",
        "method_declaration",
        "namespace_definition",
        "property_declaration",
        "property_promotion_parameter",
        "trait_declaration",
    ],
    declare,
    doc_prefixes: &["/**"],
    ..SyntaxRules::DEFAULT
};

const KEYWORDS: Keywords = &[
    ("abstract", Modifiers::ABSTRACT),
    ("const", Modifiers::CONST),
    ("final", Modifiers::SEALED),
    ("readonly", Modifiers::READONLY),
    ("static", Modifiers::STATIC),
];

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let kind = match node.kind() {
        "namespace_definition" => return add_namespace(cx, node),
        "function_call_expression" => return add_defined_constant(cx, node),
        "const_declaration" => return add_elements(cx, node, Kind::Constant, "const_element"),
        "property_declaration" => return add_elements(cx, node, Kind::Property, "property_element"),
        "property_promotion_parameter" => return add_promoted_property(cx, node),
        "class_declaration" | "trait_declaration" => Kind::Class,
        "interface_declaration" => Kind::Interface,
        "enum_declaration" => Kind::Enum,
        "enum_case" => Kind::EnumMember,
        "function_definition" => Kind::Function,
        _ if cx.field_text(node, "name")? == "__construct" => Kind::Constructor,
        _ => Kind::Method,
    };
    let mut declaration = named(cx, kind, node, node.field("name")?)
        .body(node.field("body"))
        .parameters(node.field("parameters").map(|list| parameters(cx, list)));
    if kind.is_type() {
        declaration = declaration.bases(cx.texts(bases(node)));
    }
    cx.add(declaration);
    Some(())
}

/// Begins a declaration with its attributes, modifiers and type.
fn named(cx: &Collector<'_>, kind: Kind, node: Node<'_>, name: Node<'_>) -> Declaration {
    let written_type = node.field("return_type").or_else(|| node.field("type"));
    let mut parts = node.parts();
    // `static` can be a return type too.
    parts.retain(|part| Some(*part) != written_type);
    let mut visibilities = parts.iter().filter(|part| part.kind() == "visibility_modifier");
    let visibility = visibilities.find_map(|modifier| visibility_keyword(cx.text(*modifier)));
    cx.declaration(kind, node, name)
        // A property loses its `$`, which `$this->size` does not have.
        .trim_name("$", "")
        .attributes(items_of(node.field("attributes")))
        .visibility(visibility.unwrap_or_default())
        .modifiers(modifiers_among(cx, &parts, KEYWORDS))
        .written_type(written_type.map(|written| cx.text(written)))
}

/// What a type extends and implements, and the traits that it uses.
fn bases(node: Node<'_>) -> Vec<Node<'_>> {
    let mut bases = Vec::new();
    for clause in node.items().into_iter().chain(items_of(node.field("body"))) {
        if matches!(clause.kind(), "base_clause" | "class_interface_clause" | "use_declaration") {
            // A `use_list` is the block in `use A, B { A::run insteadof B; }`, and is no trait.
            bases.extend(clause.items().into_iter().filter(|item| item.kind() != "use_list"));
        }
    }
    bases
}

fn parameters<'t>(cx: &Collector<'t>, list: Node<'t>) -> Parameters {
    let mut parameters = Parameters::default();
    for parameter in list.items() {
        let Some(shown) = parameter.field("type").or_else(|| parameter.field("name")) else { continue };
        let takes = if parameter.kind() == "variadic_parameter" {
            Takes::Many
        } else if parameter.field("default_value").is_some() {
            Takes::Optional
        } else {
            Takes::One
        };
        parameters.add(cx.text(shown), takes);
    }
    parameters
}

fn add_namespace<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let name = node.field("name")?;
    let mut declaration = cx.declaration(Kind::Namespace, node, name).split_name("\\").header_through(name);
    // Without braces, a namespace holds the statements up to the next namespace.
    if node.field("body").is_none() {
        let held = siblings_after(cx.ancestor(0)?, node).take_while(|sibling| sibling.kind() != node.kind());
        let last = held.filter(|sibling| !sibling.is_extra()).last().unwrap_or(node);
        declaration.symbol.extent.end = last.span().end;
    }
    cx.add(declaration);
    Some(())
}

/// Adds each name of a statement such as `const A = 1, B = 2;` or `public $a, $b;`.
fn add_elements<'t>(cx: &mut Collector<'t>, statement: Node<'t>, kind: Kind, element_kind: &str) -> Option<()> {
    let elements = statement.parts_of_kind(element_kind);
    // The attributes, modifiers and type that the elements share are read once, since there can be very many elements.
    // The name of this symbol is not used, so any node will do for it.
    let shared = named(cx, kind, statement, statement).symbol;
    let hooks = statement.part_of_kind("property_hook_list");
    for &element in &elements {
        let items = element.items();
        let name = *items.first()?;
        let value = items.get(1).copied();
        let mut declaration = cx
            .declaration(kind, statement, name)
            .trim_name("$", "")
            .one_of(&elements, element)
            .body(if_long(cx, value).or(hooks))
            .visibility(shared.visibility)
            .modifiers(shared.modifiers)
            .written_type(shared.written_type.as_deref());
        declaration.symbol.attributes.clone_from(&shared.attributes);
        cx.add(declaration);
    }
    Some(())
}

/// `__construct(private int $size)` declares a property too.
fn add_promoted_property<'t>(cx: &mut Collector<'t>, parameter: Node<'t>) -> Option<()> {
    let name = parameter.field("name")?;
    // A parameter that is passed by reference has its name one level down.
    let name = name.part_of_kind("variable_name").unwrap_or(name);
    let property = named(cx, Kind::Property, parameter, name);
    cx.add(property.body(parameter.part_of_kind("property_hook_list")).member_of_type());
    Some(())
}

/// Adds `define('LIMIT', 10);`.
fn add_defined_constant<'t>(cx: &mut Collector<'t>, call: Node<'t>) -> Option<()> {
    if !matches!(cx.field_text(call, "function")?, "define" | "\\define") {
        return None;
    }
    // This is the expression inside the first argument.
    let string = call.field("arguments")?.named_child(0)?.named_child(0)?;
    // A string of several pieces is known only when the code runs.
    if string.named_child_count() != 1 {
        return None;
    }
    let statement = cx.parent_of_kind("expression_statement").unwrap_or(call);
    cx.add(cx.declaration(Kind::Constant, statement, string.part_of_kind("string_content")?));
    Some(())
}

/// Reads a `use` statement, or an `include` or `require` expression.
fn read_import<'t>(cx: &Collector<'t>, node: Node<'t>) -> Import {
    if node.kind() != "namespace_use_declaration" {
        let path = node.named_child(0).filter(|path| matches!(path.kind(), "string" | "encapsed_string"));
        return import_of(cx, node, path);
    }

    let mut clauses = descendants(node);
    clauses.retain(|clause| clause.kind() == "namespace_use_clause");
    let only_name = if let [only] = clauses[..] { only.named_child(0) } else { None };
    // `use Shop\{Cart, Item}` names the prefix of its group.
    let mut import = import_of(cx, node, node.part_of_kind("namespace_name").or(only_name));
    for clause in clauses {
        if let (Some(original), Some(name)) = (clause.named_child(0), clause.field("alias")) {
            import.aliases.push(alias(cx, name, original));
        }
    }
    import
}
