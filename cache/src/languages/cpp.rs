//! C and C++, whose grammars share their kinds of node.

use tree_sitter::Node;

use super::common::{is_long, is_long_text, items_of, texts, visibility_keyword};
use super::cpp_mask::{is_macro, mask};
use super::tokens::{add_prose_within, tokens};
use super::{FileType, Language, SyntaxRules, staged};
use crate::syntax::declaration::{Declaration, NodeExt};
use crate::syntax::outliner::{Outliner, one_line};
use crate::syntax::{Kind, Visibility};
use crate::text::Span;

pub(super) static LANGUAGE: Language = Language {
    name: "cpp",
    file_types: &[
        FileType::parsed("c", &["c"], || tree_sitter_c::LANGUAGE.into()),
        FileType::parsed(
            "cpp",
            &["cpp", "cc", "cxx", "c++", "h", "hpp", "hh", "hxx", "h++", "inl", "ipp", "tcc", "tpp"],
            || tree_sitter_cpp::LANGUAGE.into(),
        ),
    ],
    syntax: SYNTAX,
    projects: staged::projects::cpp::PROJECTS,
    navigation: staged::navigation::cpp::NAVIGATION,
    editing: staged::editing::cpp::EDITING,
    checking: staged::checking::cpp::CHECKING,
    linking: staged::linking::cpp::LINKING,
    testing: staged::testing::cpp::TESTING,
    review: staged::review::cpp::REVIEW,
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment"],
    literals: &["char_literal", "raw_string_literal", "string_literal", "system_lib_string"],
    imports: &["preproc_include", "using_declaration"],
    declarations: &[
        "access_specifier",
        "alias_declaration",
        "class_specifier",
        "concept_definition",
        "declaration",
        "enum_specifier",
        "enumerator",
        "field_declaration",
        "function_definition",
        "namespace_definition",
        "preproc_arg",
        "preproc_def",
        "preproc_function_def",
        "struct_specifier",
        "type_definition",
        "union_specifier",
    ],
    declare,
    doc_prefixes: &["//", "/*"],
    mask: Some(mask),
    ..SyntaxRules::DEFAULT
};

/// Templates of members of templates nest a level or two.
const MAX_WRAPPERS: usize = 8;

fn declare<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let declaration = match node.kind() {
        "access_specifier" if cx.ancestor_kind(0) != "base_class_clause" => {
            cx.members()?.section = visibility_keyword(cx.text(node))?;
            return None;
        }
        // A macro's body is one token to the grammar.
        "preproc_arg" => {
            add_prose_within(cx, node.span());
            return None;
        }
        "declaration" | "field_declaration" | "function_definition" | "type_definition" => {
            return declarators(cx, node);
        }
        "class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier" => record(cx, node)?,
        "preproc_def" | "preproc_function_def" => macro_definition(cx, node)?,
        "alias_declaration" => whole(cx, Kind::Type, node, node.field("name")?),
        "concept_definition" => {
            let name = node.field("name")?;
            whole(cx, Kind::Interface, node, name).header_through(name)
        }
        "enumerator" if !is_in_function(cx) => {
            let visibility =
                if cx.scope_kind() == Some(Kind::Enum) { Visibility::Public } else { visibility(cx, node) };
            cx.declaration(Kind::EnumMember, node, node.field("name")?).visibility(visibility)
        }
        "namespace_definition" => {
            cx.declaration(Kind::Namespace, node, node.field("name")?).split_name("::").body(node.field("body"))
        }
        _ => return None,
    };
    cx.add(declaration);
    Some(())
}

fn macro_definition<'t>(cx: &Outliner<'t>, node: Node<'t>) -> Option<Declaration> {
    let (name, value) = (node.field("name")?, node.field("value"));
    let mut declaration = match node.field("parameters") {
        Some(list) => {
            cx.declaration(Kind::Function, node, name).header_through(list).parameters(texts(cx, list.items()))
        }
        None => cx.declaration(Kind::Constant, node, name),
    };
    // A comment after the value is in the value's token.
    let code = value.and_then(|value| {
        let last = tokens(cx.text(value)).filter(|token| !token.is_comment()).last()?;
        Some(value.span().start + last.span.end)
    });
    let end = code.unwrap_or(declaration.header_end.unwrap_or(name.span().end));
    declaration.symbol.extent.end = end;
    if declaration.header_end.is_none() && is_long_text(Span { start: name.span().end, end }.of(cx.source())) {
        declaration = declaration.header_through(name);
    }
    Some(declaration)
}

/// The current node with the `template <...>`, `friend` or `extern "C"` before it, and its depth.
fn wrapped<'t>(cx: &Outliner<'t>, node: Node<'t>) -> (Node<'t>, usize) {
    let is_wrapper =
        |it: &Node<'_>| matches!(it.kind(), "template_declaration" | "friend_declaration" | "linkage_specification");
    (0..MAX_WRAPPERS)
        .map_while(|level| Some((cx.ancestor(level).filter(is_wrapper)?, level + 1)))
        .last()
        .unwrap_or((node, 0))
}

fn whole<'t>(cx: &mut Outliner<'t>, kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration {
    let visibility = visibility(cx, node);
    cx.declaration(kind, wrapped(cx, node).0, name).visibility(visibility)
}

fn visibility<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Visibility {
    if cx.is_in_type() {
        return cx.members().map(|members| members.section).unwrap_or_default();
    }
    let namespace = cx.ancestor(wrapped(cx, node).1 + 1).filter(|it| it.kind() == "namespace_definition");
    let is_static = node.parts_of_kind("storage_class_specifier").into_iter().any(|it| cx.text(it) == "static");
    let is_local_to_file = is_static || namespace.is_some_and(|it| it.field("name").is_none());
    if is_local_to_file { Visibility::Internal } else { Visibility::Public }
}

fn attributes(node: Node<'_>) -> Vec<Node<'_>> {
    let is_attribute =
        |it: &Node<'_>| matches!(it.kind(), "attribute_declaration" | "attribute_specifier" | "ms_declspec_modifier");
    node.items().into_iter().filter(is_attribute).collect()
}

/// A class, struct, union or enum with a body. One without a name takes that of its `typedef`.
fn record<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<Declaration> {
    let body = node.field("body")?;
    let statement =
        cx.ancestor(0).filter(|it| matches!(it.kind(), "declaration" | "field_declaration" | "type_definition"));
    let declarators = statement.map(|it| it.fields("declarator")).unwrap_or_default();
    let alias = statement.filter(|it| it.kind() == "type_definition").and_then(|it| own_alias(cx, it));
    let name = Declarator::of(node.field("name").or(alias)?)?;
    let kind = match node.kind() {
        "class_specifier" => Kind::Class,
        "enum_specifier" => Kind::Enum,
        _ => Kind::Struct,
    };
    let bases =
        items_of(node.part_of_kind("base_class_clause")).into_iter().filter(|it| it.kind() != "access_specifier");
    let mut declaration = whole(cx, kind, node, name.name).body(Some(body));
    let extent = &mut declaration.symbol.extent;
    match statement {
        Some(statement) if declarators.len() == usize::from(alias.is_some()) => *extent = statement.span(),
        Some(statement) => *extent = Span { start: statement.span().start, end: alias.unwrap_or(node).span().end },
        None if cx.source().as_bytes().get(extent.end as usize) == Some(&b';') => extent.end += 1,
        None => {}
    }
    if let Some(alias) = alias.filter(|_| node.field("name").is_none()) {
        declaration.header_suffix = format!(" {{…}} {}", cx.text(alias));
    }
    if kind == Kind::Class {
        declaration.members.section = Visibility::Private;
    }
    Some(declaration.attributes(attributes(node)).qualifiers(texts(cx, name.scopes)).bases(texts(cx, bases)))
}

/// The `Cart` at the end of `typedef struct {...} Cart` or `typedef struct Cart {...} Cart`, which is
/// one symbol with the struct.
fn own_alias<'t>(cx: &Outliner<'t>, typedef: Node<'t>) -> Option<Node<'t>> {
    let record = typedef.field("type").filter(|it| it.field("body").is_some())?;
    let alias = typedef.field("declarator").filter(|it| it.named_child_count() == 0)?;
    record.field("name").is_none_or(|name| cx.text(name) == cx.text(alias)).then_some(alias)
}

/// What lies inside a declarator such as `*Cart::find(int id)`.
struct Declarator<'t> {
    name: Node<'t>,
    scopes: Vec<Node<'t>>,
    /// The parameter list, if the name is a function's rather than a pointer's to one.
    parameters: Option<Node<'t>>,
    is_pointer: bool,
}

impl<'t> Declarator<'t> {
    fn of(node: Node<'t>) -> Option<Self> {
        let mut found = Self { name: node, scopes: Vec::new(), parameters: None, is_pointer: false };
        loop {
            let node = found.name;
            found.name = match node.kind() {
                "function_declarator" => {
                    found.parameters = node.field("parameters");
                    node.field("declarator")?
                }
                "pointer_declarator" | "pointer_type_declarator" | "reference_declarator" => {
                    (found.parameters, found.is_pointer) = (None, true);
                    node.items().pop()?
                }
                "array_declarator" | "init_declarator" => node.field("declarator")?,
                "attributed_declarator" | "variadic_declarator" => node.named_child(0)?,
                "parenthesized_declarator" => node.items().pop()?,
                "qualified_identifier" => {
                    found.scopes.extend(node.field("scope").map(|scope| scope.field("name").unwrap_or(scope)));
                    node.fields("name").pop()?
                }
                "template_function" | "template_method" | "template_type" => node.field("name")?,
                "operator_cast" => {
                    let inner = |it: &Node<'t>| it.field("declarator").or_else(|| it.named_child(0));
                    found.parameters = std::iter::successors(Some(node), inner).find_map(|it| it.field("parameters"));
                    return Some(found);
                }
                _ => return (!node.kind().ends_with("_declarator")).then_some(found),
            };
        }
    }
}

/// Functions, prototypes, variables, fields and typedefs.
fn declarators<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let (statement, depth) = wrapped(cx, node);
    let is_friend = cx.ancestor_kind(0) == "friend_declaration";
    let is_listed = match node.kind() {
        "function_definition" => !is_in_function(cx),
        "field_declaration" => !is_in_function(cx) && cx.scope_kind().is_some_and(|kind| !kind.is_container()),
        "type_definition" => true,
        _ => !is_friend && !cx.is_in_body() && is_declaration_list(cx.ancestor_kind(depth)),
    };
    if !is_listed {
        return None;
    }
    let shared = Shared::of(cx, node, is_friend);
    let record = node.field("type").filter(|it| it.field("body").is_some());
    let alias = own_alias(cx, node).filter(|_| node.kind() == "type_definition");
    let mut declarators = node.fields("declarator");
    declarators.retain(|it| it.kind() != "gnu_asm_expression");
    for &declarator in declarators.iter().filter(|it| Some(**it) != alias) {
        let Some(mut declaration) = shared.declaration(cx, statement, declarator) else { continue };
        declaration = declaration.one_of(&declarators, declarator);
        // After a type's body, the declarator stands beside the type, or holds its fields if it has no name.
        if let Some(body) = record.and_then(|record| record.field("body")) {
            if declarators.len() > 1 || record.is_some_and(|it| it.field("name").is_some()) {
                declaration.shared_header = Span { start: statement.span().start, end: body.span().start };
                declaration = declaration.narrowed_to(declarator);
            } else {
                declaration = declaration.body(Some(body));
                declaration.header_suffix = format!(" {{…}} {}", declaration.symbol.name);
            }
        }
        cx.add(declaration.attributes(shared.attributes.iter().copied()));
    }
    Some(())
}

/// Unlike `is_in_body`, false in the nameless type of a variable.
fn is_in_function(cx: &Outliner<'_>) -> bool {
    cx.scope_kind().is_some_and(Kind::is_callable)
}

fn is_declaration_list(kind: &str) -> bool {
    matches!(kind, "translation_unit" | "declaration_list" | "field_declaration_list" | "ERROR")
}

/// What the declarators of one statement have in common.
struct Shared<'t> {
    /// The name of the type that they are members of.
    owner: Option<Box<str>>,
    /// The kind of those that are not functions.
    kind: Kind,
    is_constant: bool,
    has_type: bool,
    visibility: Visibility,
    attributes: Vec<Node<'t>>,
    body: Option<Node<'t>>,
}

impl<'t> Shared<'t> {
    fn of(cx: &mut Outliner<'t>, node: Node<'t>, is_friend: bool) -> Self {
        let owner = cx.scopes().next().filter(|_| cx.is_in_type() && !is_friend).map(|owner| owner.name.clone());
        let has = |word: &str| node.parts().into_iter().any(|part| cx.text(part) == word);
        let kind = match node.kind() {
            "type_definition" => Kind::Type,
            "field_declaration" => Kind::Field,
            _ => Kind::Variable,
        };
        let long_value = node.field("default_value").filter(|value| is_long(cx, *value));
        Self {
            owner,
            kind,
            is_constant: kind != Kind::Type
                && (has("constexpr") || has("const") && (kind != Kind::Field || has("static"))),
            has_type: node.field("type").is_some(),
            visibility: if is_friend { Visibility::Public } else { visibility(cx, node) },
            attributes: attributes(node),
            body: node.part_of_kind("field_initializer_list").or(node.field("body")).or(long_value),
        }
    }

    fn declaration(&self, cx: &Outliner<'t>, statement: Node<'t>, node: Node<'t>) -> Option<Declaration> {
        let Declarator { name, scopes, parameters, is_pointer } = Declarator::of(node)?;
        let parameters = parameters.filter(|_| self.kind != Kind::Type);
        let owner = scopes.last().map(|scope| cx.text(*scope)).or(self.owner.as_deref());
        let kind = match name.kind() {
            _ if parameters.is_none() && self.is_constant && !is_pointer => Kind::Constant,
            _ if parameters.is_none() => self.kind,
            "operator_name" | "operator_cast" => Kind::Operator,
            _ if owner == Some(cx.text(name)) => Kind::Constructor,
            // A macro that is called as a statement.
            _ if !self.has_type && self.body.is_none() && is_macro(cx.text(name)) => return None,
            _ if owner.is_some() => Kind::Method,
            _ => Kind::Function,
        };
        let mut name_span = name.span();
        if let Some(list) = parameters.filter(|_| name.kind() == "operator_cast") {
            name_span.end = list.span().start;
        }
        let declaration = Declaration::new(kind, statement.span(), name_span.of(cx.source()), name_span)
            .body(node.field("value").filter(|value| is_long(cx, *value)).or(self.body))
            .visibility(self.visibility)
            .qualifiers(texts(cx, scopes));
        Some(match parameters {
            Some(list) => declaration.parameters(parameter_types(cx, list)),
            None => declaration,
        })
    }
}

/// Each parameter as it is written, without its name and default value.
fn parameter_types<'t>(cx: &Outliner<'t>, list: Node<'t>) -> Vec<String> {
    let without_name = |parameter: Node<'t>| {
        let end = parameter.part_of_kind("=").map_or(parameter.span().end, |equals| equals.span().start);
        let name = parameter.field("declarator").and_then(Declarator::of).map(|it| it.name.span());
        let name = name.unwrap_or(Span { start: end, end });
        let before = Span { start: parameter.span().start, end: name.start }.of(cx.source());
        one_line(&format!("{}{}", before.trim_end(), Span { start: name.end, end }.of(cx.source())))
    };
    let parameters = list.parts().into_iter().filter(|it| it.is_named() && !it.is_extra() || it.kind() == "...");
    parameters.map(without_name).filter(|written| written != "void").collect()
}
