use tree_sitter::Node;

use super::common::{claim_member, is_long, items_of};
use super::{FileType, Language, SyntaxRules, staged};
use crate::syntax::declaration::NodeExt;
use crate::syntax::outliner::Outliner;
use crate::syntax::{Kind, Visibility};
use crate::text::Span;

pub(super) static LANGUAGE: Language = Language {
    name: "python",
    file_types: &[FileType::parsed("python", &["py", "pyi", "pyw"], || tree_sitter_python::LANGUAGE.into())],
    syntax: SYNTAX,
    projects: staged::projects::python::PROJECTS,
    navigation: staged::navigation::python::NAVIGATION,
    editing: staged::editing::python::EDITING,
    checking: staged::checking::python::CHECKING,
    linking: staged::linking::python::LINKING,
    testing: staged::testing::python::TESTING,
    review: staged::review::python::REVIEW,
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment"],
    literals: &["string"],
    interpolations: &["interpolation"],
    imports: &["import_statement", "import_from_statement", "future_import_statement"],
    declarations: &["assignment", "class_definition", "function_definition", "type_alias_statement"],
    markers: &["\"", "'", "#", "=", ":", "import"],
    declare,
    ..SyntaxRules::DEFAULT
};

fn declare<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "assignment" => assignment(cx, node),
        "type_alias_statement" => {
            let mut name = node.field("left")?;
            while name.kind() != "identifier" {
                name = name.named_child(0)?;
            }
            cx.add(cx.declaration(Kind::Type, node, name).visibility(visibility(cx.text(name))));
            Some(())
        }
        _ => definition(cx, node),
    }
}

fn definition<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let name = node.field("name")?;
    let decorated = cx.ancestor(0).filter(|parent| parent.kind() == "decorated_definition");
    let decorators = decorated.map(|parent| parent.parts_of_kind("decorator")).unwrap_or_default();
    let arguments = node.field("superclasses").map(NodeExt::items).unwrap_or_default();
    let bases: Vec<&str> =
        arguments.iter().filter(|it| it.kind() != "keyword_argument").map(|it| cx.text(*it)).collect();
    let is_accessor = |decorator: &Node<'_>| {
        ["property", ".setter", ".getter", ".deleter"].iter().any(|end| cx.text(*decorator).trim_end().ends_with(end))
    };
    let kind = if node.kind() == "class_definition" {
        if bases.iter().any(|base| is_enum_base(base)) { Kind::Enum } else { Kind::Class }
    } else if !cx.is_in_type() {
        Kind::Function
    } else if cx.text(name) == "__init__" {
        Kind::Constructor
    } else if decorators.iter().any(is_accessor) {
        Kind::Property
    } else {
        Kind::Method
    };
    let mut declaration = cx
        .declaration(kind, node, name)
        .body(node.field("body"))
        .attributes(decorators)
        .visibility(visibility(cx.text(name)))
        .bases(bases)
        .doc(node.field("body").and_then(docstring));
    if let Some(list) = node.field("parameters") {
        let parameters = list.items().into_iter().filter_map(|parameter| parameter_type(cx, parameter));
        declaration = declaration.parameters(parameters.filter(|it| !matches!(*it, "self" | "cls")));
    }
    if kind.is_type() {
        let names = items_of(node.field("body")).into_iter().filter_map(declared_name);
        declaration.members.known.extend(names.map(|name| (cx.text(name).into(), Visibility::Public)));
    }
    cx.add(declaration);
    Some(())
}

fn declared_name(statement: Node<'_>) -> Option<Node<'_>> {
    let inner = if statement.kind() == "expression_statement" { statement.named_child(0)? } else { statement };
    inner.field("definition").unwrap_or(inner).field("name").or_else(|| inner.field("left"))
}

fn is_enum_base(base: &str) -> bool {
    matches!(base.rsplit('.').next(), Some("Enum" | "IntEnum" | "StrEnum" | "Flag" | "IntFlag"))
}

fn docstring(body: Node<'_>) -> Option<Span> {
    let first = body.named_child(0)?;
    let value = if first.kind() == "expression_statement" { first.named_child(0)? } else { first };
    (value.kind() == "string").then(|| value.span())
}

fn parameter_type<'t>(cx: &Outliner<'t>, parameter: Node<'t>) -> Option<&'t str> {
    let shown = parameter.field("type").or_else(|| parameter.field("name")).unwrap_or(parameter);
    (!parameter.kind().ends_with("_separator")).then(|| cx.text(shown))
}

/// Module and class variables, and the attributes that a constructor gives to `self`.
fn assignment<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let left = node.field("left")?;
    let targets = match left.kind() {
        "pattern_list" | "tuple_pattern" | "list_pattern" => left.items(),
        _ => vec![left],
    };
    // In `a = b = 1`, `b` is reached inside the extent of `a`.
    let is_chained = cx.ancestor_kind(0) == "assignment";
    let outer = (0..).map_while(|level| cx.ancestor(level).filter(|it| it.kind() == "assignment"));
    let statement = outer.last().unwrap_or(node);
    let starts_chain = node.field("right").is_some_and(|right| right.kind() == "assignment");
    let scope = cx.scope_kind();
    let initializes = cx.scopes().next().is_some_and(|it| matches!(&*it.name, "__init__" | "__post_init__"));
    for &target in &targets {
        let (name, kind) = match (target.kind(), scope) {
            ("identifier", Some(Kind::Enum)) => (target, Kind::EnumMember),
            ("identifier", None | Some(Kind::Class)) if is_upper_case(cx.text(target)) => (target, Kind::Constant),
            ("identifier", Some(Kind::Class)) => (target, Kind::Field),
            ("identifier", None) => (target, Kind::Variable),
            ("attribute", _) if initializes && cx.text(target.field("object")?) == "self" => {
                (target.field("attribute")?, Kind::Field)
            }
            _ => continue,
        };
        let is_shared = targets.len() > 1 || is_chained || starts_chain;
        let mut declaration = cx
            .declaration(kind, statement, name)
            .visibility(visibility(cx.text(name)))
            .body(node.field("right").filter(|value| is_long(cx, *value)));
        if is_shared {
            declaration = declaration.narrowed_to(target);
        }
        if initializes {
            if !claim_member(cx, name) {
                continue;
            }
            declaration = declaration.member_of_type();
        }
        cx.add(declaration);
    }
    Some(())
}

fn is_upper_case(name: &str) -> bool {
    name.chars().any(char::is_uppercase) && !name.chars().any(char::is_lowercase)
}

fn visibility(name: &str) -> Visibility {
    match (name.starts_with("__"), name.ends_with("__")) {
        (true, true) => Visibility::Public,
        (true, false) => Visibility::Private,
        _ if name.starts_with('_') => Visibility::Internal,
        _ => Visibility::Public,
    }
}
