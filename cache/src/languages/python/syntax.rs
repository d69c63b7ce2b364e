//! Reads declarations and imports from the syntax tree of Python.

use tree_sitter::Node;

use crate::languages::SyntaxRules;
use crate::languages::common::{claim_member, if_long, items_of};
use crate::languages::imports::{alias_in_fields, import_of};
use crate::outline::{Import, Kind, Modifiers, Visibility};
use crate::outliner::{Collector, NodeExt, Parameters, Takes};
use crate::text::Span;
use crate::text::words::words;

pub(super) const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment"],
    literals: &["string"],
    interpolations: &["interpolation"],
    imports: &["import_statement", "import_from_statement", "future_import_statement"],
    read_import,
    declarations: &["assignment", "class_definition", "function_definition", "type_alias_statement"],
    // A node without any of these has no string, comment, assignment, definition or import inside it.
    markers: &["\"", "'", "#", "=", ":", "import"],
    declare,
    ..SyntaxRules::DEFAULT
};

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "assignment" => add_assignment(cx, node),
        "type_alias_statement" => add_type_alias(cx, node),
        _ => add_definition(cx, node),
    }
}

/// Adds a class or a function.
fn add_definition<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let name = node.field("name")?;
    let body = node.field("body");
    let decorated = cx.parent_of_kind("decorated_definition");
    let decorators = decorated.map(|parent| parent.parts_of_kind("decorator")).unwrap_or_default();
    // A keyword argument, such as `metaclass=ABCMeta`, is no base.
    let bases =
        cx.texts(items_of(node.field("superclasses")).into_iter().filter(|base| base.kind() != "keyword_argument"));

    let kind = if node.kind() == "class_definition" {
        if bases.iter().any(|base| is_enum_base(base)) { Kind::Enum } else { Kind::Class }
    } else if !cx.is_in_type() {
        Kind::Function
    } else if cx.text(name) == "__init__" {
        Kind::Constructor
    } else if decorators.iter().any(|decorator| makes_property(cx.text(*decorator))) {
        Kind::Property
    } else {
        Kind::Method
    };

    let mut declaration = cx
        .declaration(kind, node, name)
        .body(body)
        .attributes(decorators)
        .visibility(visibility(cx.text(name)))
        .modifiers(if node.has_part("async") { Modifiers::ASYNC } else { Modifiers::NONE })
        .bases(bases)
        .parameters(node.field("parameters").map(|list| parameters(cx, list)))
        .written_type(cx.field_text(node, "return_type"))
        .doc(body.and_then(docstring));
    if kind.is_type() {
        // This keeps a constructor's `self.size = 1` from repeating a member that the class body declares.
        for member in items_of(body).into_iter().filter_map(declared_name) {
            declaration.members.known.insert(cx.text(member).into(), Visibility::Public);
        }
    } else {
        add_body(cx, node);
    }
    cx.add(declaration);
    Some(())
}

/// Marks the body of a function, unless its result or anything else is inferred from it.
fn add_body(cx: &mut Collector<'_>, function: Node<'_>) -> Option<()> {
    function.field("return_type")?;
    let mut reaching_words = vec!["class", "global", "import", "yield"];
    // A method declares the attributes that it sets through its first parameter, or through its class's name.
    if cx.is_in_type() {
        let first = function.field("parameters")?.items().into_iter().next()?;
        reaching_words.extend(words(cx.text(first)).next());
        let class =
            std::iter::successors(function.parent(), Node::parent).find(|it| it.kind() == "class_definition")?;
        reaching_words.push(cx.text(class.field("name")?));
    }
    cx.add_body_without(function.field("body")?, &reaching_words);
    Some(())
}

fn is_enum_base(base: &str) -> bool {
    matches!(base.rsplit('.').next(), Some("Enum" | "IntEnum" | "StrEnum" | "Flag" | "IntFlag"))
}

/// Whether a decorator is one such as `@property`, `@cached_property` or `@size.setter`.
fn makes_property(decorator: &str) -> bool {
    ["property", ".setter", ".getter", ".deleter"].iter().any(|end| decorator.trim_end().ends_with(end))
}

/// The name that a statement of a class body defines or assigns to.
fn declared_name(statement: Node<'_>) -> Option<Node<'_>> {
    let inner = expression_of(statement)?;
    // A decorated function or class is the `definition` inside its statement. An assignment has its name at the `left`.
    let undecorated = inner.field("definition").unwrap_or(inner);
    undecorated.field("name").or_else(|| inner.field("left"))
}

fn docstring(body: Node<'_>) -> Option<Span> {
    let first = expression_of(body.named_child(0)?)?;
    if first.kind() == "string" { Some(first.span()) } else { None }
}

/// The expression that `statement` consists of, or any other statement itself.
fn expression_of(statement: Node<'_>) -> Option<Node<'_>> {
    if statement.kind() == "expression_statement" { statement.named_child(0) } else { Some(statement) }
}

fn parameters<'t>(cx: &Collector<'t>, list: Node<'t>) -> Parameters {
    let mut parameters = Parameters::default();
    for (position, parameter) in list.items().into_iter().enumerate() {
        // A lone `*` or `/` only says how the other parameters are passed.
        if parameter.kind().ends_with("_separator") {
            continue;
        }
        let shown = cx.text(parameter.field("type").or_else(|| parameter.field("name")).unwrap_or(parameter));
        // In `self: Cart` and `size=1` the name is the first child. A plain `self` has no children.
        let name = parameter.named_child(0).unwrap_or(parameter);
        let takes = if position == 0 && is_receiver(cx.text(name)) {
            Takes::Nothing
        } else if cx.text(parameter).starts_with('*') {
            Takes::Many
        } else if parameter.field("value").is_some() {
            Takes::Optional
        } else {
            Takes::One
        };
        // A plain `self` or `cls` is not listed among the parameters. `self: Cart` is, by its type.
        if is_receiver(shown) {
            parameters.count(takes);
        } else {
            parameters.add(shown, takes);
        }
    }
    parameters
}

fn is_receiver(name: &str) -> bool {
    matches!(name, "self" | "cls")
}

/// Adds `type Pair[T] = tuple[T, T]`.
fn add_type_alias<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let mut name = node.field("left")?;
    // The name is the first identifier in `Pair[T]`, which the grammar wraps in the nodes of a type.
    while name.kind() != "identifier" {
        name = name.named_child(0)?;
    }
    cx.add(cx.declaration(Kind::Type, node, name).visibility(visibility(cx.text(name))));
    Some(())
}

/// Adds module and class variables, and the attributes that a constructor gives to `self`.
fn add_assignment<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let left = node.field("left")?;
    let value = node.field("right");
    let targets = match left.kind() {
        "pattern_list" | "tuple_pattern" | "list_pattern" => left.items(),
        _ => vec![left],
    };

    // In `a = b = 1`, the assignment to `b` is the value of the assignment to `a`.
    let outer = (0..).map_while(|level| cx.ancestor(level).filter(|outer| outer.kind() == "assignment"));
    let statement = outer.last().unwrap_or(node);
    let is_in_chain = statement != node || value.is_some_and(|value| value.kind() == "assignment");

    // The scope is read first, since each name that is added becomes the innermost scope.
    let scope_kind = cx.scope_kind();
    // A dataclass has its `__init__` written for it, and that calls `__post_init__`.
    let is_in_constructor = cx.scope().is_some_and(|scope| matches!(&*scope.name, "__init__" | "__post_init__"));
    for &target in &targets {
        let (name, kind) = match (target.kind(), scope_kind) {
            ("identifier", Some(Kind::Enum)) => (target, Kind::EnumMember),
            ("identifier", None | Some(Kind::Class)) if is_upper_case(cx.text(target)) => (target, Kind::Constant),
            ("identifier", Some(Kind::Class)) => (target, Kind::Field),
            ("identifier", None) => (target, Kind::Variable),
            ("attribute", _) if is_in_constructor && cx.field_text(target, "object")? == "self" => {
                (target.field("attribute")?, Kind::Field)
            }
            _ => continue,
        };
        // Only the first `self.size = ...` declares the field, and none does if the class body has.
        if is_in_constructor && !claim_member(cx, name) {
            continue;
        }

        let mut declaration = cx
            .declaration(kind, statement, name)
            .visibility(visibility(cx.text(name)))
            .written_type(cx.field_text(node, "type"))
            .body(if_long(cx, value));
        if targets.len() > 1 || is_in_chain {
            declaration = declaration.narrowed_to(target);
        }
        if is_in_constructor {
            declaration = declaration.member_of_type();
        }
        cx.add(declaration);
    }
    Some(())
}

fn is_upper_case(name: &str) -> bool {
    name.chars().any(char::is_uppercase) && !name.chars().any(char::is_lowercase)
}

/// By convention `__name` is private, `_name` is internal, and `__name__` is public.
fn visibility(name: &str) -> Visibility {
    if name.starts_with("__") {
        if name.ends_with("__") { Visibility::Public } else { Visibility::Private }
    } else if name.starts_with('_') {
        Visibility::Internal
    } else {
        Visibility::Public
    }
}

fn read_import<'t>(cx: &Collector<'t>, statement: Node<'t>) -> Import {
    let names = statement.fields("name");
    let target = match (statement.kind(), &names[..]) {
        ("import_from_statement", _) => statement.field("module_name"),
        ("future_import_statement", _) => statement.part_of_kind("__future__"),
        // `import a` and `import a as b` have one target, and `import a, b` has none.
        (_, &[module]) => Some(module.field("name").unwrap_or(module)),
        _ => None,
    };
    let mut import = import_of(cx, statement, target);
    import.is_wildcard = statement.has_part("wildcard_import");
    import.aliases = names.into_iter().filter_map(|name| alias_in_fields(cx, name, "name")).collect();
    import
}
