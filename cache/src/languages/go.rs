use tree_sitter::Node;

use super::common::{is_long, items_of, texts};
use super::{FileType, Language, SyntaxRules, staged};
use crate::syntax::declaration::{Declaration, NodeExt};
use crate::syntax::outliner::{Outliner, one_line};
use crate::syntax::{Kind, Visibility};

pub(super) static LANGUAGE: Language = Language {
    name: "go",
    file_types: &[
        FileType::parsed("go", &["go"], || tree_sitter_go::LANGUAGE.into()),
        FileType::unparsed("go-template", &["gohtml", "gotmpl", "templ"]),
    ],
    syntax: SYNTAX,
    projects: staged::projects::go::PROJECTS,
    navigation: staged::navigation::go::NAVIGATION,
    editing: staged::editing::go::EDITING,
    checking: staged::checking::go::CHECKING,
    linking: staged::linking::go::LINKING,
    testing: staged::testing::go::TESTING,
    review: staged::review::go::REVIEW,
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment"],
    literals: &["interpreted_string_literal", "raw_string_literal", "rune_literal"],
    imports: &["import_declaration"],
    declarations: &[
        "const_spec",
        "field_declaration",
        "function_declaration",
        "method_declaration",
        "method_elem",
        "type_alias",
        "type_spec",
        "var_spec",
    ],
    declare,
    doc_prefixes: &["//", "/*"],
    ..SyntaxRules::DEFAULT
};

fn declare<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "type_spec" | "type_alias" => named_type(cx, node),
        "const_spec" | "var_spec" if !(1..3).any(|level| cx.ancestor_kind(level) == "source_file") => None,
        "const_spec" => values(cx, node, Kind::Constant),
        "var_spec" => values(cx, node, Kind::Variable),
        "field_declaration" => {
            let is_listed = is_type_statement(cx.ancestor_kind(2)) || cx.scope_kind() == Some(Kind::Field);
            is_listed.then(|| values(cx, node, Kind::Field))?
        }
        "method_elem" => is_type_statement(cx.ancestor_kind(1)).then(|| function(cx, node, Kind::Method))?,
        "method_declaration" => function(cx, node, Kind::Method),
        _ => function(cx, node, Kind::Function),
    }
}

fn is_type_statement(kind: &str) -> bool {
    matches!(kind, "type_spec" | "type_alias")
}

fn named(cx: &Outliner<'_>, kind: Kind, node: Node<'_>, name: Node<'_>) -> Declaration {
    let is_exported = cx.text(name).starts_with(char::is_uppercase);
    cx.declaration(kind, node, name).visibility(if is_exported { Visibility::Public } else { Visibility::Internal })
}

/// The node with its keyword, unless it is one line of a group in parentheses.
fn with_keyword<'t>(cx: &Outliner<'t>, node: Node<'t>) -> Node<'t> {
    let is_own = |parent: &Node<'_>| parent.kind().ends_with("_declaration") && parent.end_byte() == node.end_byte();
    cx.ancestor(0).filter(is_own).unwrap_or(node)
}

fn named_type<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let written = node.field("type")?;
    let (kind, body, embedded): (_, _, Vec<_>) = match written.kind() {
        "struct_type" => {
            let body = written.part_of_kind("field_declaration_list");
            let unnamed = items_of(body).into_iter().filter(|field| field.field("name").is_none());
            (Kind::Struct, body, unnamed.filter_map(|field| field.field("type")).collect())
        }
        "interface_type" => {
            let is_name = |element: &Node<'_>| !cx.text(*element).contains(['|', '~']);
            let embedded = written.parts_of_kind("type_elem").into_iter().filter(is_name);
            (Kind::Interface, written.part_of_kind("{"), embedded.collect())
        }
        _ => (Kind::Type, None, Vec::new()),
    };
    cx.add(named(cx, kind, with_keyword(cx, node), node.field("name")?).body(body).bases(texts(cx, embedded)));
    Some(())
}

/// Constants, variables and fields. An embedded field is named after its type.
fn values<'t>(cx: &mut Outliner<'t>, node: Node<'t>, kind: Kind) -> Option<()> {
    let written = node.field("type");
    let mut names = node.fields("name");
    if names.is_empty() {
        names.push(type_name(written?)?);
    }
    let whole = with_keyword(cx, node);
    let long_type = written.filter(|it| is_long(cx, *it));
    let hidden = long_type.or(node.field("tag")).or(node.field("value").filter(|value| is_long(cx, *value)));
    for &name in &names {
        let mut declaration = named(cx, kind, whole, name).one_of(&names, name).body(hidden);
        if let Some(written) = written.filter(|_| names.len() > 1 && long_type.is_none()) {
            declaration.header_suffix = format!(" {}", one_line(cx.text(written)));
        }
        if cx.text(name) != "_" {
            cx.add(declaration);
        }
    }
    Some(())
}

fn function<'t>(cx: &mut Outliner<'t>, node: Node<'t>, kind: Kind) -> Option<()> {
    let receiver = items_of(node.field("receiver")).first().and_then(|it| type_name(it.field("type")?));
    let mut parameters = Vec::new();
    for parameter in node.field("parameters")?.items() {
        let Some(written) = parameter.field("type") else { continue };
        let dots = if parameter.kind() == "variadic_parameter_declaration" { "..." } else { "" };
        let shown = format!("{dots}{}", one_line(cx.text(written)));
        parameters.extend(std::iter::repeat_n(shown, parameter.fields("name").len().max(1)));
    }
    let declaration = named(cx, kind, node, node.field("name")?).body(node.field("body"));
    cx.add(declaration.qualifiers(texts(cx, receiver)).parameters(parameters));
    Some(())
}

/// `Cart` in `*shop.Cart[T]`.
fn type_name(mut written: Node<'_>) -> Option<Node<'_>> {
    while written.kind() != "type_identifier" {
        written = written.field("name").or_else(|| written.named_child(0))?;
    }
    Some(written)
}
