//! TypeScript, TSX and JavaScript, whose grammars share their kinds of node.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::common::{claim_member, is_long, items_of};
use super::{FileType, Language, SyntaxRules, staged};
use crate::syntax::declaration::{Declaration, NodeExt};
use crate::syntax::outliner::Outliner;
use crate::syntax::{Kind, Outline, Visibility};
use crate::text::any_holds;

pub(super) static LANGUAGE: Language = Language {
    name: "typescript",
    file_types: &[
        FileType::parsed("typescript", &["ts", "mts", "cts"], || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
        FileType::parsed("tsx", &["tsx"], || tree_sitter_typescript::LANGUAGE_TSX.into()),
        FileType::parsed("javascript", &["js", "jsx", "mjs", "cjs"], || tree_sitter_javascript::LANGUAGE.into()),
        FileType::unparsed("web-component", &["vue", "svelte", "astro"]),
    ],
    syntax: SYNTAX,
    projects: staged::projects::typescript::PROJECTS,
    navigation: staged::navigation::typescript::NAVIGATION,
    editing: staged::editing::typescript::EDITING,
    checking: staged::checking::typescript::CHECKING,
    linking: staged::linking::typescript::LINKING,
    testing: staged::testing::typescript::TESTING,
    review: staged::review::typescript::REVIEW,
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment", "html_comment"],
    literals: &["jsx_text", "regex", "string", "template_string"],
    interpolations: &["template_substitution"],
    imports: &["import_statement", "export_clause"],
    attributes: &["decorator"],
    declarations: &[
        "abstract_class_declaration",
        "abstract_method_signature",
        "assignment_expression",
        "class_declaration",
        "enum_declaration",
        "export_statement",
        "field_definition",
        "function_declaration",
        "function_signature",
        "generator_function_declaration",
        "interface_declaration",
        "internal_module",
        "lexical_declaration",
        "method_definition",
        "method_signature",
        "module",
        "pair",
        "property_signature",
        "public_field_definition",
        "type_alias_declaration",
        "variable_declaration",
    ],
    declare,
    doc_prefixes: &["/**"],
    name_characters: &['$'],
    settle: export_by_name,
    ..SyntaxRules::DEFAULT
};

fn declare<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "class_declaration" | "abstract_class_declaration" => statement(cx, node, Kind::Class),
        "interface_declaration" => statement(cx, node, Kind::Interface),
        "enum_declaration" => statement(cx, node, Kind::Enum).and_then(|()| enum_members(cx, node)),
        "type_alias_declaration" => statement(cx, node, Kind::Type),
        "internal_module" | "module" => statement(cx, node, Kind::Namespace),
        "function_declaration" | "generator_function_declaration" | "function_signature" => {
            statement(cx, node, Kind::Function)
        }
        "lexical_declaration" | "variable_declaration" => variables(cx, node),
        "export_statement" => default_export(cx, node),
        "assignment_expression" => assignment(cx, node),
        "pair" => object_function(cx, node),
        _ => member(cx, node),
    }
}

/// The statement with its `export` and `declare`, and how far that makes it visible.
fn exported<'t>(cx: &Outliner<'t>, node: Node<'t>) -> (Node<'t>, Visibility) {
    let is_wrapper = |it: &Node<'_>| matches!(it.kind(), "export_statement" | "ambient_declaration");
    match (0..2).map_while(|level| cx.ancestor(level).filter(is_wrapper)).last() {
        Some(wrapper) => (wrapper, Visibility::Public),
        None => (node, Visibility::Internal),
    }
}

/// `export { a, b as c }`, `export default a` and `module.exports = { a }` make public what is declared elsewhere.
fn export_by_name(text: &str, outline: &mut Outline) {
    let lists = outline.imports.iter().map(|it| it.of(text)).filter(|it| it.starts_with('{'));
    let after = |start: &'static str| text.match_indices(start).map(move |(at, _)| (at, &text[at + start.len()..]));
    let values = ["export default ", "export = ", "module.exports = "].into_iter().flat_map(after);
    let values = values.filter(|(at, _)| !any_holds(&outline.prose, *at as u32));
    let values =
        values.filter_map(|(_, rest)| rest.split(if rest.starts_with('{') { &['}'][..] } else { &[';', '\n'] }).next());
    let items = lists.chain(values).flat_map(|it| it.trim_matches(['{', '}']).split(','));
    let names: FxHashSet<&str> = items.filter_map(|it| it.split(" as ").next()?.split_whitespace().last()).collect();
    for symbol in outline.symbols.iter_mut().filter(|it| it.parent.is_none() && names.contains(&*it.name)) {
        symbol.visibility = Visibility::Public;
    }
}

fn statement<'t>(cx: &mut Outliner<'t>, node: Node<'t>, kind: Kind) -> Option<()> {
    let name = node.field("name")?;
    let (whole, visibility) = exported(cx, node);
    let mut decorators = whole.parts_of_kind("decorator");
    if whole != node {
        decorators.extend(node.parts_of_kind("decorator"));
    }
    let alias_body = node.field("value").filter(|value| value.kind() == "object_type");
    let mut declaration = named(cx, kind, whole, name)
        .body(node.field("body").or(alias_body))
        .attributes(decorators)
        .visibility(visibility)
        .bases(bases(cx, node));
    if kind == Kind::Namespace && name.kind() != "string" {
        declaration = declaration.split_name(".");
    }
    cx.add(with_parameters(cx, declaration, node));
    Some(())
}

fn named(cx: &Outliner<'_>, kind: Kind, node: Node<'_>, name: Node<'_>) -> Declaration {
    cx.declaration(kind, node, name).trim_name("\"", "\"").trim_name("'", "'")
}

fn bases<'t>(cx: &Outliner<'t>, node: Node<'t>) -> Vec<&'t str> {
    let heritage = node.part_of_kind("class_heritage").or_else(|| node.part_of_kind("extends_type_clause"));
    let clauses = heritage.map(NodeExt::items).unwrap_or_default();
    let types = clauses.into_iter().flat_map(|it| if it.kind().ends_with("_clause") { it.items() } else { vec![it] });
    types.filter(|it| it.kind() != "type_arguments").map(|it| cx.text(it)).collect()
}

fn with_parameters<'t>(cx: &Outliner<'t>, declaration: Declaration, function: Node<'t>) -> Declaration {
    let Some(parameters) =
        function.field("parameters").map(NodeExt::items).or(function.field("parameter").map(|it| vec![it]))
    else {
        return declaration;
    };
    declaration.parameters(parameters.into_iter().map(|parameter| {
        let written = parameter.field("type").and_then(|annotation| annotation.named_child(0));
        cx.text(written.or_else(|| parameter.field("pattern")).or_else(|| parameter.field("left")).unwrap_or(parameter))
    }))
}

fn enum_members<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    for member in node.field("body")?.items() {
        cx.add(named(cx, Kind::EnumMember, member, member.field("name").unwrap_or(member)));
    }
    Some(())
}

fn is_function(value: Node<'_>) -> bool {
    matches!(value.kind(), "arrow_function" | "function_expression" | "generator_function")
}

/// Whether a value is an object with members that are listed in their own right.
fn has_methods(value: Node<'_>) -> bool {
    let is_method = |it: &Node<'_>| it.kind() == "method_definition" || it.field("value").is_some_and(is_function);
    let object = if value.kind().ends_with("_expression") { value.named_child(0) } else { Some(value) };
    object.is_some_and(|it| it.kind() == "object" && it.items().iter().any(is_method))
}

/// Takes kind, header and parameters from the value that a name is bound to.
fn with_value<'t>(
    cx: &Outliner<'t>,
    mut declaration: Declaration,
    value: Option<Node<'t>>,
    callable: Kind,
) -> Declaration {
    let Some(value) = value else { return declaration };
    if is_function(value) {
        declaration.symbol.kind = callable;
        with_parameters(cx, declaration.body(value.field("body")), value)
    } else if value.kind() == "class" {
        declaration.symbol.kind = Kind::Class;
        declaration.body(value.field("body")).bases(bases(cx, value))
    } else if is_long(cx, value) || has_methods(value) {
        declaration.body(Some(value))
    } else {
        declaration
    }
}

/// Variables of a file or namespace, and functions bound to a name at any depth.
fn variables<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let (whole, visibility) = exported(cx, node);
    let is_outermost = whole != node
        || cx.ancestor_kind(0) == "program"
        || matches!(cx.ancestor_kind(1), "internal_module" | "module" | "ambient_declaration");
    let kind = if cx.text(node).starts_with("const") { Kind::Constant } else { Kind::Variable };
    let declarators = node.parts_of_kind("variable_declarator");
    for &declarator in &declarators {
        let (name, value) = (declarator.field("name")?, declarator.field("value"));
        if value.is_some_and(|value| cx.text(value).starts_with("require(")) {
            cx.add_import(declarator);
        } else if name.kind() != "identifier" {
            for bound in bound_names(name).into_iter().filter(|_| is_outermost) {
                cx.add(named(cx, kind, whole, bound).narrowed_to(bound).visibility(visibility));
            }
        } else if is_outermost || value.is_some_and(|value| is_function(value) || value.kind() == "class") {
            let declaration = named(cx, kind, whole, name).one_of(&declarators, declarator).visibility(visibility);
            cx.add(with_value(cx, declaration, value, Kind::Function));
        }
    }
    Some(())
}

/// The names that a destructuring pattern binds, in file order.
fn bound_names(pattern: Node<'_>) -> Vec<Node<'_>> {
    let (mut names, mut pending) = (Vec::new(), vec![pattern]);
    while let Some(node) = pending.pop() {
        match node.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => names.push(node),
            "pair_pattern" => pending.extend(node.field("value")),
            "assignment_pattern" | "object_assignment_pattern" => pending.extend(node.field("left")),
            _ => pending.extend(node.items().into_iter().rev()),
        }
    }
    names
}

/// `export default` of a function, class or object that has no name of its own.
fn default_export<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let value = node.field("value").filter(|it| is_function(*it) || matches!(it.kind(), "class" | "object"))?;
    let name = value.field("name").or_else(|| node.part_of_kind("default"))?;
    cx.add(with_value(cx, named(cx, Kind::Constant, node, name), Some(value), Kind::Function));
    Some(())
}

/// `exports.run = ...`, `Shape.prototype.area = function ...` and a constructor's `this.size = ...`.
fn assignment<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let whole = cx.ancestor(0).filter(|parent| parent.kind() == "expression_statement")?;
    let (left, value) = (node.field("left")?, node.field("right")?);
    let (owner, name) = (cx.text(left.field("object")?), left.field("property")?);
    let declaration = if owner == "this" {
        if cx.scope_kind() != Some(Kind::Constructor) || !claim_member(cx, name) {
            return None;
        }
        with_value(cx, named(cx, Kind::Field, whole, name).member_of_type(), Some(value), Kind::Method)
    } else if let Some(class) = owner.strip_suffix(".prototype") {
        with_value(cx, named(cx, Kind::Field, whole, name).qualifiers([class]), Some(value), Kind::Method)
    } else if cx.ancestor_kind(1) != "program" {
        return None;
    } else if matches!(owner, "exports" | "module.exports") && value.kind() != "identifier" {
        with_value(cx, named(cx, Kind::Variable, whole, name), Some(value), Kind::Function)
    } else if is_function(value) || value.kind() == "class" {
        let name = value.field("name").filter(|_| owner == "module").unwrap_or(name);
        let qualifiers = owner.split('.').filter(|_| owner != "module");
        with_value(cx, named(cx, Kind::Variable, whole, name).qualifiers(qualifiers), Some(value), Kind::Function)
    } else {
        return None;
    };
    cx.add(declaration);
    Some(())
}

/// Whether the current node is in an object literal that has a name, unlike options in a call.
fn is_in_named_object(cx: &Outliner<'_>) -> bool {
    let is_wrapper =
        |kind: &&str| matches!(*kind, "as_expression" | "satisfies_expression" | "parenthesized_expression");
    let holder = (1..4).map(|level| cx.ancestor_kind(level)).find(|kind| !is_wrapper(kind));
    matches!(holder, Some("variable_declarator" | "export_statement" | "assignment_expression"))
        && cx.scope_kind().is_none_or(|kind| matches!(kind, Kind::Constant | Kind::Variable))
}

fn object_function<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let value = node.field("value").filter(|value| is_function(*value) && is_in_named_object(cx))?;
    cx.add(with_value(cx, named(cx, Kind::Method, node, node.field("key")?), Some(value), Kind::Method));
    Some(())
}

fn member<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let is_listed = match cx.ancestor_kind(0) {
        "object" => is_in_named_object(cx),
        "object_type" => {
            let is_combined = matches!(cx.ancestor_kind(1), "intersection_type" | "union_type");
            cx.ancestor_kind(1) == "type_alias_declaration" || is_combined && cx.scope_kind() == Some(Kind::Type)
        }
        _ => true,
    };
    let name = node.field("name").or_else(|| node.field("property")).filter(|_| is_listed)?;
    let kind = match node.kind() {
        "property_signature" => Kind::Property,
        "public_field_definition" | "field_definition" => Kind::Field,
        _ if cx.text(name) == "constructor" => Kind::Constructor,
        _ if node.parts().iter().any(|part| matches!(part.kind(), "get" | "set")) => Kind::Property,
        _ => Kind::Method,
    };
    let mut declaration = named(cx, kind, node, name)
        .body(node.field("body"))
        .attributes(node.parts_of_kind("decorator").into_iter().chain(cx.attributes_before(node)))
        .visibility(member_visibility(cx, node, name));
    // The grammar leaves a member's semicolon to the class body.
    let extent = &mut declaration.symbol.extent;
    if cx.source().as_bytes().get(extent.end as usize) == Some(&b';') {
        extent.end += 1;
    }
    cx.add(with_value(cx, with_parameters(cx, declaration, node), node.field("value"), Kind::Method));
    if kind == Kind::Constructor {
        claim_declared_members(cx, name);
        parameter_properties(cx, node.field("parameters")?);
    }
    Some(())
}

/// Keeps a constructor's `this.size = ...` from repeating a member that the class body declares.
fn claim_declared_members<'t>(cx: &mut Outliner<'t>, constructor: Node<'t>) {
    if claim_member(cx, constructor) {
        let members = items_of(cx.ancestor(0)).into_iter();
        for name in members.filter_map(|member| member.field("name").or_else(|| member.field("property"))) {
            claim_member(cx, name);
        }
    }
}

/// `constructor(private readonly size: number)` declares a field too.
fn parameter_properties<'t>(cx: &mut Outliner<'t>, list: Node<'t>) {
    for parameter in list.items() {
        let is_field =
            parameter.parts().iter().any(|part| matches!(part.kind(), "accessibility_modifier" | "readonly"));
        if let Some(name) = parameter.field("pattern").filter(|_| is_field) {
            claim_member(cx, name);
            let declaration = named(cx, Kind::Field, parameter, name).attributes(parameter.parts_of_kind("decorator"));
            cx.add(declaration.visibility(member_visibility(cx, parameter, name)).member_of_type());
        }
    }
}

fn member_visibility(cx: &Outliner<'_>, node: Node<'_>, name: Node<'_>) -> Visibility {
    match node.part_of_kind("accessibility_modifier").map(|modifier| cx.text(modifier)) {
        Some("private") => Visibility::Private,
        Some("protected") => Visibility::Protected,
        _ if cx.text(name).starts_with('#') => Visibility::Private,
        _ => Visibility::Public,
    }
}
