use tree_sitter::Node;

use super::common::{is_long, items_of, texts};
use super::{FileType, Language, SyntaxRules, staged};
use crate::syntax::declaration::NodeExt;
use crate::syntax::outliner::Outliner;
use crate::syntax::{Kind, Visibility};
use crate::text::Span;
use crate::text::words::is_word_char;

pub(super) static LANGUAGE: Language = Language {
    name: "rust",
    file_types: &[FileType::parsed("rust", &["rs"], || tree_sitter_rust::LANGUAGE.into())],
    syntax: SYNTAX,
    projects: staged::projects::rust::PROJECTS,
    navigation: staged::navigation::rust::NAVIGATION,
    editing: staged::editing::rust::EDITING,
    checking: staged::checking::rust::CHECKING,
    linking: staged::linking::rust::LINKING,
    testing: staged::testing::rust::TESTING,
    review: staged::review::rust::REVIEW,
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["block_comment", "line_comment"],
    literals: &["char_literal"],
    imports: &["extern_crate_declaration", "use_declaration"],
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

fn declare<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let kind = match node.kind() {
        "string_literal" | "raw_string_literal" => return string(cx, node),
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
    let name = if kind == Kind::Extension { type_name(node.field("type")?) } else { node.field("name")? };
    if cx.text(name) == "_" {
        return None;
    }
    let attributes = cx.attributes_before(node);
    let is_exported_macro = attributes.iter().any(|it| cx.text(*it).starts_with("#[macro_export"));
    let bounds = items_of(node.field("bounds").filter(|_| kind == Kind::Interface));
    let bases = bounds.into_iter().filter(|it| it.kind() != "lifetime").chain(node.field("trait"));
    let body = node.field("body").filter(|body| body.kind() != "ordered_field_declaration_list");
    let mut declaration = cx
        .declaration(kind, node, name)
        .trim_name("r#", "")
        .body(body.or(node.field("value").filter(|value| is_long(cx, *value))))
        .attributes(attributes)
        .visibility(if is_exported_macro { Visibility::Public } else { visibility(cx, node, kind) })
        .bases(texts(cx, bases));
    if let Some(list) = node.field("parameters") {
        let is_receiver = |it: &Node<'_>| it.field("pattern").is_some_and(|pattern| pattern.kind() == "self");
        let parameters = list.parts_of_kind("parameter").into_iter().filter(|it| !is_receiver(it));
        declaration = declaration.parameters(texts(cx, parameters.filter_map(|it| it.field("type"))));
    }
    if node.kind() == "macro_definition" {
        declaration = declaration.header_through(name);
    }
    cx.add(declaration);
    Some(())
}

/// `Cart` in `&'a shop::Cart<T>`.
fn type_name(written: Node<'_>) -> Node<'_> {
    let inner = |node: &Node<'_>| match node.kind() {
        "generic_type" | "reference_type" | "pointer_type" => Some("type"),
        "scoped_type_identifier" | "scoped_identifier" => Some("name"),
        "dynamic_type" => Some("trait"),
        _ => None,
    };
    let peel = |node: &_| inner(node).map_or_else(|| first_bound(*node), |field| node.field(field));
    std::iter::successors(Some(written), peel).last().unwrap_or(written)
}

fn first_bound(node: Node<'_>) -> Option<Node<'_>> {
    node.named_child(0).filter(|_| node.kind() == "bounded_type")
}

fn visibility(cx: &Outliner<'_>, node: Node<'_>, kind: Kind) -> Visibility {
    let follows_owner = cx.scopes().next().is_some_and(|owner| match owner.kind {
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

/// A string is prose, except for the names that a macro may capture from it, as in `"{name:?}"`.
fn string(cx: &mut Outliner<'_>, node: Node<'_>) -> Option<()> {
    let mut prose = node.span();
    if cx.ancestor_kind(0) == "token_tree" {
        for capture in captures(cx.text(node)) {
            cx.add_prose(Span { end: node.span().start + capture.start, ..prose });
            prose.start = node.span().start + capture.end;
        }
    }
    cx.add_prose(prose);
    Some(())
}

fn captures(format: &str) -> impl Iterator<Item = Span> {
    let mut is_open = false;
    format.match_indices('{').filter_map(move |(brace, _)| {
        // A second brace escapes the first.
        is_open = !(is_open && format[..brace].ends_with('{'));
        let rest = &format[brace + 1..];
        let length = rest.find(|c| !is_word_char(c))?;
        let is_capture = is_open && length > 0 && rest[length..].starts_with(['}', ':']);
        (is_capture && !format[..brace].ends_with("\\u")).then(|| Span::new(brace + 1, brace + 1 + length))
    })
}
