use tree_sitter::Node;

use super::common::{is_long, items_of, package, texts, visibility_keyword};
use super::{FileType, Language, SyntaxRules, staged};
use crate::syntax::declaration::{Declaration, NodeExt};
use crate::syntax::outliner::Outliner;
use crate::syntax::{Kind, Visibility};

pub(super) static LANGUAGE: Language = Language {
    name: "java",
    file_types: &[
        FileType::parsed("java", &["java"], || tree_sitter_java::LANGUAGE.into()),
        FileType::unparsed("java-template", &["jsp", "jspx", "jspf"]),
    ],
    syntax: SYNTAX,
    projects: staged::projects::java::PROJECTS,
    navigation: staged::navigation::java::NAVIGATION,
    editing: staged::editing::java::EDITING,
    checking: staged::checking::java::CHECKING,
    linking: staged::linking::java::LINKING,
    testing: staged::testing::java::TESTING,
    review: staged::review::java::REVIEW,
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["block_comment", "line_comment"],
    literals: &["character_literal", "string_literal"],
    interpolations: &["string_interpolation"],
    imports: &["import_declaration"],
    declarations: &[
        "annotation_type_declaration",
        "annotation_type_element_declaration",
        "class_declaration",
        "compact_constructor_declaration",
        "constant_declaration",
        "constructor_declaration",
        "enum_constant",
        "enum_declaration",
        "field_declaration",
        "interface_declaration",
        "method_declaration",
        "module_declaration",
        "package_declaration",
        "record_declaration",
    ],
    declare,
    doc_prefixes: &["/**", "///"],
    name_characters: &['$'],
    ..SyntaxRules::DEFAULT
};

fn declare<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    // In an initializer block, an anonymous class's members would pass for those of the named one.
    if cx.ancestor_kind(1) == "object_creation_expression" && cx.is_in_type() {
        return None;
    }
    let kind = match node.kind() {
        "package_declaration" => {
            cx.add(package(cx, node, *node.items().last()?).attributes(annotations(node)));
            return Some(());
        }
        "module_declaration" => {
            let module = cx.declaration(Kind::Module, node, node.field("name")?).split_name(".");
            cx.add(module.body(node.field("body")).attributes(annotations(node)));
            return Some(());
        }
        "field_declaration" | "constant_declaration" => return fields(cx, node),
        "class_declaration" | "record_declaration" => Kind::Class,
        "interface_declaration" | "annotation_type_declaration" => Kind::Interface,
        "enum_declaration" => Kind::Enum,
        "enum_constant" => Kind::EnumMember,
        "constructor_declaration" | "compact_constructor_declaration" => Kind::Constructor,
        _ => Kind::Method,
    };
    let mut declaration = modified(cx, cx.declaration(kind, node, node.field("name")?), &Modifiers::of(node))
        .body(node.field("body"))
        .body(node.field("arguments").filter(|arguments| is_long(cx, *arguments)))
        .bases(texts(cx, bases(node)));
    if let Some(list) = node.field("parameters") {
        declaration = declaration.parameters(list.items().into_iter().filter_map(|it| parameter_type(cx, it)));
    }
    cx.add(declaration);
    if node.kind() == "record_declaration" {
        for component in node.field("parameters")?.items() {
            let holder = component.part_of_kind("variable_declarator").unwrap_or(component);
            let field = cx.declaration(Kind::Field, component, holder.field("name")?);
            cx.add(field.attributes(Modifiers::of(component).annotations));
        }
    }
    Some(())
}

#[derive(Default)]
struct Modifiers<'t> {
    annotations: Vec<Node<'t>>,
    visibility: Option<Visibility>,
    is_static_final: bool,
}

impl<'t> Modifiers<'t> {
    fn of(node: Node<'t>) -> Self {
        let Some(list) = node.part_of_kind("modifiers") else { return Self::default() };
        Self {
            annotations: annotations(list),
            visibility: list.parts().iter().find_map(|part| visibility_keyword(part.kind())),
            is_static_final: list.part_of_kind("static").and(list.part_of_kind("final")).is_some(),
        }
    }
}

fn annotations(holder: Node<'_>) -> Vec<Node<'_>> {
    holder.items().into_iter().filter(|item| item.kind().ends_with("annotation")).collect()
}

fn modified(cx: &Outliner<'_>, declaration: Declaration, modifiers: &Modifiers<'_>) -> Declaration {
    let by_place = match (cx.scope_kind(), declaration.symbol.kind) {
        (Some(Kind::Interface), _) | (_, Kind::EnumMember) => Visibility::Public,
        (Some(Kind::Enum), Kind::Constructor) => Visibility::Private,
        _ => Visibility::Internal,
    };
    declaration.attributes(modifiers.annotations.iter().copied()).visibility(modifiers.visibility.unwrap_or(by_place))
}

fn fields<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let modifiers = Modifiers::of(node);
    let is_constant = modifiers.is_static_final || node.kind() == "constant_declaration";
    let kind = if is_constant { Kind::Constant } else { Kind::Field };
    let declarators = node.fields("declarator");
    let field = |&declarator: &Node<'t>| {
        let hidden = declarator.field("value").filter(|value| !is_constant || is_long(cx, *value));
        let declaration = cx.declaration(kind, node, declarator.field("name")?).one_of(&declarators, declarator);
        Some(modified(cx, declaration.body(hidden), &modifiers))
    };
    // All are read before any is added, while the type is still the innermost scope.
    let fields: Vec<_> = declarators.iter().filter_map(field).collect();
    fields.into_iter().for_each(|field| cx.add(field));
    Some(())
}

fn bases(node: Node<'_>) -> Vec<Node<'_>> {
    let interfaces = node.field("interfaces").or_else(|| node.part_of_kind("extends_interfaces"));
    let mut bases = items_of(node.field("superclass"));
    bases.extend(items_of(interfaces.and_then(|clause| clause.part_of_kind("type_list"))));
    bases
}

fn parameter_type<'t>(cx: &Outliner<'t>, parameter: Node<'t>) -> Option<String> {
    if parameter.kind() == "spread_parameter" {
        let written = parameter.items().into_iter().find(|item| item.kind() != "modifiers")?;
        return Some(format!("{}...", cx.text(written)));
    }
    let dimensions = parameter.field("dimensions").map_or("", |it| cx.text(it));
    Some(format!("{}{dimensions}", cx.text(parameter.field("type")?)))
}
