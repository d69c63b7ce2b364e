use tree_sitter::Node;

use super::common::{is_long, items_of, package, texts, visibility_keyword};
use super::kotlin_mask::{leading_annotations, mask};
use super::tokens::add_prose_within;
use super::{FileType, Language, SyntaxRules, staged};
use crate::syntax::Kind;
use crate::syntax::declaration::{Declaration, NodeExt};
use crate::syntax::outliner::Outliner;
use crate::text::Span;
use crate::text::words::is_word_char;

pub(super) static LANGUAGE: Language = Language {
    name: "kotlin",
    file_types: &[FileType::parsed("kotlin", &["kt", "kts"], || tree_sitter_kotlin_ng::LANGUAGE.into())],
    syntax: SYNTAX,
    projects: staged::projects::kotlin::PROJECTS,
    navigation: staged::navigation::kotlin::NAVIGATION,
    editing: staged::editing::kotlin::EDITING,
    checking: staged::checking::kotlin::CHECKING,
    linking: staged::linking::kotlin::LINKING,
    testing: staged::testing::kotlin::TESTING,
    review: staged::review::kotlin::REVIEW,
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["block_comment", "line_comment", "shebang"],
    literals: &["character_literal", "escape_sequence"],
    imports: &["import"],
    declarations: &[
        "class_declaration",
        "class_parameter",
        "companion_object",
        "enum_entry",
        "function_declaration",
        "inheritance_modifier",
        "object_declaration",
        "package_header",
        "property_declaration",
        "secondary_constructor",
        "string_content",
        "type_alias",
    ],
    declare,
    doc_prefixes: &["/**"],
    mask: Some(mask),
    ..SyntaxRules::DEFAULT
};

fn declare<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    if node.kind() == "string_content" {
        cx.add_prose(without_leading_name(cx, node));
        return None;
    }
    if node.kind() == "inheritance_modifier" {
        masked_annotations(cx, node).into_iter().for_each(|annotation| add_prose_within(cx, annotation));
        return None;
    }
    let is_member = matches!(cx.ancestor_kind(0), "class_body" | "enum_class_body");
    // Outside a function or property, an object literal's members would pass for the class's own.
    if cx.ancestor_kind(1) == "object_literal" && !cx.is_in_body() {
        return None;
    }
    let declaration = match node.kind() {
        "package_header" => package(cx, node, node.part_of_kind("qualified_identifier")?),
        "class_declaration" | "object_declaration" | "companion_object" => class(cx, node)?,
        "type_alias" => named(cx, Kind::Type, node, node.field("type")?),
        "enum_entry" => named(cx, Kind::EnumMember, node, node.part_of_kind("identifier")?)
            .body(node.part_of_kind("class_body"))
            .body(node.part_of_kind("value_arguments").filter(|arguments| is_long(cx, *arguments))),
        "class_parameter" => {
            node.part_of_kind("val").or_else(|| node.part_of_kind("var"))?;
            named(cx, Kind::Property, node, node.part_of_kind("identifier")?).body(long_value(cx, node))
        }
        "property_declaration" if is_member || cx.ancestor_kind(0) == "source_file" => property(cx, node, is_member)?,
        "secondary_constructor" => function(cx, Kind::Constructor, node, node.part_of_kind("constructor")?)?,
        "function_declaration" => {
            function(cx, if is_member { Kind::Method } else { Kind::Function }, node, node.field("name")?)?
        }
        _ => return None,
    };
    cx.add(declaration);
    Some(())
}

/// The grammar reads `"$size kg"` as the texts `$` and `size kg`.
fn without_leading_name(cx: &Outliner<'_>, content: Node<'_>) -> Span {
    let before = Span { start: 0, end: content.span().start }.of(cx.source());
    let is_escaped = |rest: &str| (rest.len() - rest.trim_end_matches('\\').len()) % 2 == 1;
    let is_template = before.strip_suffix('$').is_some_and(|rest| !is_escaped(rest));
    let prose = cx.text(content).trim_start_matches(|c| is_template && is_word_char(c));
    Span::new(content.end_byte() - prose.len(), content.end_byte())
}

fn named<'t>(cx: &Outliner<'t>, kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration {
    let modifiers = items_of(node.part_of_kind("modifiers"));
    let mut declaration = cx.declaration(kind, node, name).trim_name("`", "`");
    declaration.symbol.attributes.extend(modifiers.iter().flat_map(|it| masked_annotations(cx, *it)));
    declaration
        .visibility(modifiers.iter().find_map(|it| visibility_keyword(cx.text(*it))).unwrap_or_default())
        .attributes(modifiers.into_iter().filter(|it| it.kind() == "annotation"))
}

/// The annotations that the grammar was shown as this modifier.
fn masked_annotations(cx: &Outliner<'_>, modifier: Node<'_>) -> Vec<Span> {
    let is_mask = modifier.kind() == "inheritance_modifier" && cx.text(modifier).starts_with('@');
    is_mask.then(|| leading_annotations(cx.source(), modifier.start_byte())).flatten().unwrap_or_default()
}

fn has_modifier(cx: &Outliner<'_>, node: Node<'_>, word: &str) -> bool {
    items_of(node.part_of_kind("modifiers")).into_iter().any(|modifier| cx.text(modifier) == word)
}

fn class<'t>(cx: &Outliner<'t>, node: Node<'t>) -> Option<Declaration> {
    let kind = if node.part_of_kind("interface").is_some() {
        Kind::Interface
    } else if has_modifier(cx, node, "enum") {
        Kind::Enum
    } else {
        Kind::Class
    };
    let bases = items_of(node.part_of_kind("delegation_specifiers")).into_iter().filter_map(base_type);
    let mut declaration = named(cx, kind, node, node.field("name").or_else(|| node.part_of_kind("companion"))?)
        .body(node.part_of_kind("class_body").or_else(|| node.part_of_kind("enum_class_body")))
        .bases(texts(cx, bases));
    if let Some(list) = node.part_of_kind("primary_constructor").and_then(|it| it.part_of_kind("class_parameters")) {
        declaration = declaration.parameters(parameter_types(cx, list.parts_of_kind("class_parameter")));
    }
    Some(if node.field("name").is_none() { declaration.transparent() } else { declaration })
}

/// `Base` in `Base(1)` and in `Base by other`.
fn base_type(specifier: Node<'_>) -> Option<Node<'_>> {
    let base = specifier.items().pop()?;
    if matches!(base.kind(), "constructor_invocation" | "explicit_delegation") {
        base.named_child(0)
    } else {
        Some(base)
    }
}

fn function<'t>(cx: &Outliner<'t>, kind: Kind, node: Node<'t>, name: Node<'t>) -> Option<Declaration> {
    let list = node.part_of_kind("function_value_parameters")?;
    let declaration = named(cx, kind, node, name).parameters(parameter_types(cx, list.parts_of_kind("parameter")));
    Some(match kind {
        Kind::Constructor => declaration.header_through(list),
        _ => declaration.body(node.part_of_kind("function_body")),
    })
}

fn parameter_types<'t>(cx: &Outliner<'t>, parameters: Vec<Node<'t>>) -> Vec<&'t str> {
    let written = |parameter: Node<'t>| {
        let after_colon = parameter.parts().into_iter().skip_while(|part| part.kind() != ":");
        after_colon.take_while(|part| part.kind() != "=").filter(|part| !part.is_extra()).last()
    };
    texts(cx, parameters.into_iter().filter_map(written))
}

fn property<'t>(cx: &Outliner<'t>, node: Node<'t>, is_member: bool) -> Option<Declaration> {
    let kind = match (has_modifier(cx, node, "const"), is_member) {
        (true, _) => Kind::Constant,
        (false, true) => Kind::Property,
        (false, false) => Kind::Variable,
    };
    let name = node.part_of_kind("variable_declaration")?.part_of_kind("identifier")?;
    let is_hidden = |part: &Node<'_>| match part.kind() {
        "property_delegate" => is_long(cx, *part),
        kind => matches!(kind, "getter" | "setter"),
    };
    Some(named(cx, kind, node, name).body(long_value(cx, node).or_else(|| node.parts().into_iter().find(is_hidden))))
}

fn long_value<'t>(cx: &Outliner<'t>, node: Node<'t>) -> Option<Node<'t>> {
    let mut after_equals = node.parts().into_iter().skip_while(|part| part.kind() != "=").skip(1);
    after_equals.find(|part| !part.is_extra()).filter(|value| is_long(cx, *value))
}
