use tree_sitter::Node;

use super::common::{is_long, items_of, texts};
use super::{FileType, Language, SyntaxRules, staged};
use crate::syntax::declaration::{Declaration, NodeExt};
use crate::syntax::outliner::Outliner;
use crate::syntax::{Kind, Visibility};

pub(super) static LANGUAGE: Language = Language {
    name: "dart",
    file_types: &[FileType::parsed("dart", &["dart"], || tree_sitter_dart::LANGUAGE.into())],
    syntax: SYNTAX,
    projects: staged::projects::dart::PROJECTS,
    navigation: staged::navigation::dart::NAVIGATION,
    editing: staged::editing::dart::EDITING,
    checking: staged::checking::dart::CHECKING,
    linking: staged::linking::dart::LINKING,
    testing: staged::testing::dart::TESTING,
    review: staged::review::dart::REVIEW,
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["block_comment", "comment", "documentation_block_comment", "documentation_comment"],
    literals: &["string_literal"],
    interpolations: &["template_substitution"],
    imports: &["import_or_export", "part_directive", "part_of_directive"],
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

fn declare<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let parts = flat_parts(node);
    let kind = match node.kind() {
        "class_declaration" | "mixin_declaration" | "extension_type_declaration" => Kind::Class,
        "enum_declaration" => Kind::Enum,
        "enum_entry" => Kind::EnumMember,
        "extension_declaration" => Kind::Extension,
        "type_alias" => Kind::Type,
        _ => return function(cx, node, &parts).or_else(|| variables(cx, node, &parts)),
    };
    let name = node.field("name").map(|name| name.part_of_kind("identifier").unwrap_or(name));
    let name = name.or_else(|| first_of(&parts, &["identifier", "type_identifier", "extension"]))?;
    let declaration = named(cx, kind, node, name)
        .attributes(annotations(&parts))
        .body(node.field("body").or_else(|| first_of(&parts, &["arguments"]).filter(|it| is_long(cx, *it))));
    let has_bases = matches!(kind, Kind::Class | Kind::Enum | Kind::Extension);
    cx.add(
        declaration
            .bases(texts(cx, parts.into_iter().filter(|part| has_bases && part.is_named() && part.kind() == "type"))),
    );
    let representation = node.field("representation")?;
    let name = representation.field("name")?;
    let mut field = named(cx, Kind::Field, name, name);
    field.symbol.extent.start = representation.field("type").unwrap_or(name).span().start;
    cx.add(field);
    Some(())
}

/// The children, with those that only group others replaced by their own.
fn flat_parts(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut parts, mut pending) = (Vec::new(), node.parts());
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

fn first_of<'t>(parts: &[Node<'t>], kinds: &[&str]) -> Option<Node<'t>> {
    parts.iter().copied().find(|part| kinds.contains(&part.kind()))
}

fn annotations<'t>(parts: &[Node<'t>]) -> Vec<Node<'t>> {
    parts.iter().copied().filter(|part| part.kind() == "annotation").collect()
}

fn named(cx: &Outliner<'_>, kind: Kind, node: Node<'_>, name: Node<'_>) -> Declaration {
    let visibility = if cx.text(name).starts_with('_') { Visibility::Private } else { Visibility::Public };
    cx.declaration(kind, node, name).visibility(visibility)
}

fn function<'t>(cx: &mut Outliner<'t>, node: Node<'t>, parts: &[Node<'t>]) -> Option<()> {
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
    let mut declaration = named(cx, kind, node, name).attributes(annotations(parts)).header_through(signature);
    if kind == Kind::Operator {
        declaration.symbol.name = format!("operator {}", cx.text(name)).into();
    }
    if let Some(list) = signature.part_of_kind("formal_parameter_list") {
        let parameters = list.items().into_iter().flat_map(|item| match item.kind() {
            "optional_formal_parameters" => item.parts_of_kind("formal_parameter"),
            _ => vec![item],
        });
        declaration = declaration.parameters(texts(cx, parameters.map(|it| it.part_of_kind("type").unwrap_or(it))));
    }
    cx.add(declaration);
    Some(())
}

fn variables<'t>(cx: &mut Outliner<'t>, node: Node<'t>, parts: &[Node<'t>]) -> Option<()> {
    let lists = ["identifier_list", "initialized_identifier_list", "static_final_declaration_list"];
    let declarators = items_of(first_of(parts, &lists));
    let kind = match node.kind() {
        _ if first_of(parts, &["const"]).is_some() => Kind::Constant,
        "member_declaration" => Kind::Field,
        _ => Kind::Variable,
    };
    let annotations = annotations(parts);
    for &declarator in &declarators {
        let declaration = named(cx, kind, node, declarator.field("name").unwrap_or(declarator))
            .one_of(&declarators, declarator)
            .attributes(annotations.iter().copied())
            .body(declarator.field("value").filter(|value| is_long(cx, *value)));
        cx.add(declaration);
    }
    Some(())
}
