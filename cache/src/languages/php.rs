use tree_sitter::Node;

use super::common::{is_long, items_of, siblings_after, texts, visibility_keyword};
use super::{FileType, Language, SyntaxRules, staged};
use crate::syntax::Kind;
use crate::syntax::declaration::{Declaration, NodeExt};
use crate::syntax::outliner::Outliner;

pub(super) static LANGUAGE: Language = Language {
    name: "php",
    file_types: &[
        FileType::parsed("php", &["php", "phtml"], || tree_sitter_php::LANGUAGE_PHP.into()),
        FileType::unparsed("php-template", &["twig", "latte"]),
    ],
    syntax: SYNTAX,
    projects: staged::projects::php::PROJECTS,
    navigation: staged::navigation::php::NAVIGATION,
    editing: staged::editing::php::EDITING,
    checking: staged::checking::php::CHECKING,
    linking: staged::linking::php::LINKING,
    testing: staged::testing::php::TESTING,
    review: staged::review::php::REVIEW,
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment"],
    // Interpolated code has no node around it, so the text between is marked instead.
    literals: &["escape_sequence", "heredoc_end", "heredoc_start", "nowdoc_body", "string", "string_content", "text"],
    imports: &[
        "include_expression",
        "include_once_expression",
        "namespace_use_declaration",
        "require_expression",
        "require_once_expression",
    ],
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

fn declare<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let kind = match node.kind() {
        "namespace_definition" => return namespace(cx, node),
        "function_call_expression" => return defined_constant(cx, node),
        "const_declaration" => return elements(cx, node, Kind::Constant, "const_element"),
        "property_declaration" => return elements(cx, node, Kind::Property, "property_element"),
        "property_promotion_parameter" => {
            let name = node.field("name")?;
            let property = cx.declaration(Kind::Property, node, name.part_of_kind("variable_name").unwrap_or(name));
            cx.add(modified(cx, property, node).body(node.part_of_kind("property_hook_list")).member_of_type());
            return Some(());
        }
        "class_declaration" | "trait_declaration" => Kind::Class,
        "interface_declaration" => Kind::Interface,
        "enum_declaration" => Kind::Enum,
        "enum_case" => Kind::EnumMember,
        "function_definition" => Kind::Function,
        _ if cx.text(node.field("name")?) == "__construct" => Kind::Constructor,
        _ => Kind::Method,
    };
    let mut declaration = modified(cx, cx.declaration(kind, node, node.field("name")?), node).body(node.field("body"));
    if kind.is_type() {
        declaration = declaration.bases(texts(cx, bases(node)));
    }
    if let Some(list) = node.field("parameters") {
        let parameters = list.items().into_iter().filter_map(|it| it.field("type").or_else(|| it.field("name")));
        declaration = declaration.parameters(texts(cx, parameters));
    }
    cx.add(declaration);
    Some(())
}

/// A property loses its `$`, which `$this->size` does not have.
fn modified(cx: &Outliner<'_>, declaration: Declaration, node: Node<'_>) -> Declaration {
    let modifiers = node.parts_of_kind("visibility_modifier");
    let visibility = modifiers.into_iter().find_map(|modifier| visibility_keyword(cx.text(modifier)));
    declaration
        .trim_name("$", "")
        .attributes(items_of(node.field("attributes")))
        .visibility(visibility.unwrap_or_default())
}

/// What a type extends and implements, and the traits that it uses.
fn bases(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let clauses = node.items().into_iter().chain(items_of(node.field("body")));
    clauses
        .filter(|it| matches!(it.kind(), "base_clause" | "class_interface_clause" | "use_declaration"))
        .flat_map(NodeExt::items)
        .filter(|it| it.kind() != "use_list")
}

fn namespace<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let name = node.field("name")?;
    let mut declaration = cx.declaration(Kind::Namespace, node, name).split_name("\\").header_through(name);
    if node.field("body").is_none() {
        let statements = siblings_after(cx.ancestor(0)?, node).take_while(|it| it.kind() != node.kind());
        declaration.symbol.extent.end = statements.filter(|it| !it.is_extra()).last().unwrap_or(node).span().end;
    }
    cx.add(declaration);
    Some(())
}

fn elements<'t>(cx: &mut Outliner<'t>, node: Node<'t>, kind: Kind, element_kind: &str) -> Option<()> {
    let elements = node.parts_of_kind(element_kind);
    let shared = modified(cx, cx.declaration(kind, node, node), node).symbol;
    let hooks = node.part_of_kind("property_hook_list");
    for &element in &elements {
        let items = element.items();
        let hidden = items.get(1).copied().filter(|value| is_long(cx, *value)).or(hooks);
        let mut declaration = cx.declaration(kind, node, *items.first()?).trim_name("$", "").one_of(&elements, element);
        declaration.symbol.attributes.clone_from(&shared.attributes);
        cx.add(declaration.body(hidden).visibility(shared.visibility));
    }
    Some(())
}

/// `define('LIMIT', 10);`
fn defined_constant<'t>(cx: &mut Outliner<'t>, call: Node<'t>) -> Option<()> {
    call.field("function").filter(|function| matches!(cx.text(*function), "define" | "\\define"))?;
    let whole = cx.ancestor(0).filter(|parent| parent.kind() == "expression_statement").unwrap_or(call);
    let string = call.field("arguments")?.named_child(0)?.named_child(0).filter(|it| it.named_child_count() == 1)?;
    cx.add(cx.declaration(Kind::Constant, whole, string.part_of_kind("string_content")?));
    Some(())
}
