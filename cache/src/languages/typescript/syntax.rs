//! Reads declarations and imports from the syntax trees of TypeScript, TSX and JavaScript, whose grammars share their
//! kinds of node.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use crate::languages::SyntaxRules;
use crate::languages::common::{Keywords, claim_member, if_long, items_of, modifiers_among};
use crate::languages::imports::{alias, alias_in_fields, implied_alias, import_of};
use crate::outline::{Alias, Import, Kind, Modifiers, Outline, Visibility};
use crate::outliner::{Collector, Declaration, NodeExt, Parameters, Takes};
use crate::text::any_holds;

pub(super) const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment", "html_comment"],
    literals: &["jsx_text", "regex", "string", "template_string"],
    interpolations: &["template_substitution"],
    imports: &["import_statement", "export_clause"],
    read_import,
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
    mask: Some(super::variance::mask),
    post_process: publish_exported_names,
    ..SyntaxRules::DEFAULT
};

const KEYWORDS: Keywords = &[
    ("?", Modifiers::OPTIONAL),
    ("abstract", Modifiers::ABSTRACT),
    ("async", Modifiers::ASYNC),
    ("const", Modifiers::CONST),
    ("default", Modifiers::DEFAULT_EXPORT),
    ("export", Modifiers::EXPORT),
    ("override", Modifiers::OVERRIDE),
    ("readonly", Modifiers::READONLY),
    ("static", Modifiers::STATIC),
];

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    if matches!(node.kind(), "function_declaration" | "method_definition") {
        add_body(cx, node);
    }
    match node.kind() {
        "class_declaration" | "abstract_class_declaration" => add_statement(cx, node, Kind::Class),
        "interface_declaration" => add_statement(cx, node, Kind::Interface),
        "enum_declaration" => add_enum(cx, node),
        "type_alias_declaration" => add_statement(cx, node, Kind::Type),
        "internal_module" | "module" => add_statement(cx, node, Kind::Namespace),
        "function_declaration" | "generator_function_declaration" | "function_signature" => {
            add_statement(cx, node, Kind::Function)
        }
        "lexical_declaration" | "variable_declaration" => add_variables(cx, node),
        "export_statement" => add_default_export(cx, node),
        "assignment_expression" => add_assignment(cx, node),
        "pair" => add_object_function(cx, node),
        _ => add_member(cx, node),
    }
}

/// Marks the body of a function, unless its result is inferred from it.
fn add_body(cx: &mut Collector<'_>, function: Node<'_>) {
    if function.field("return_type").is_some()
        && let Some(body) = function.field("body")
    {
        // A module that is loaded anywhere joins the program, and a local class can implement any interface.
        cx.add_body_without(body, &["class", "import", "interface", "require"]);
    }
}

/// A statement together with the `export` and `declare` before it.
struct Statement<'t> {
    whole: Node<'t>,
    visibility: Visibility,
    modifiers: Modifiers,
}

impl<'t> Statement<'t> {
    /// The statement around `node`, which must be the current node. Only `export` or `declare` makes it public.
    fn around(cx: &Collector<'t>, node: Node<'t>) -> Self {
        let mut statement = Self { whole: node, visibility: Visibility::Internal, modifiers: modifiers(cx, node) };
        // There are two wrappers at most, as in `export declare class`.
        for wrapper in (0..2).map_while(|level| cx.ancestor(level)) {
            if !matches!(wrapper.kind(), "export_statement" | "ambient_declaration") {
                break;
            }
            statement.whole = wrapper;
            statement.visibility = Visibility::Public;
            statement.modifiers |= modifiers(cx, wrapper);
        }
        statement
    }

    fn declaration(&self, cx: &Collector<'t>, kind: Kind, name: Node<'t>) -> Declaration {
        named(cx, kind, self.whole, name).visibility(self.visibility).modifiers(self.modifiers)
    }
}

/// Begins a declaration whose name may be quoted, as that of a module or a property may.
fn named(cx: &Collector<'_>, kind: Kind, node: Node<'_>, name: Node<'_>) -> Declaration {
    cx.declaration(kind, node, name).trim_name("\"", "\"").trim_name("'", "'")
}

fn modifiers(cx: &Collector<'_>, node: Node<'_>) -> Modifiers {
    modifiers_among(cx, &node.parts(), KEYWORDS)
}

/// Adds a class, interface, enum, type alias, namespace or function.
fn add_statement<'t>(cx: &mut Collector<'t>, node: Node<'t>, kind: Kind) -> Option<()> {
    let name = node.field("name")?;
    let statement = Statement::around(cx, node);
    // A decorator may stand on either side of `export`.
    let mut decorators = statement.whole.parts_of_kind("decorator");
    if statement.whole != node {
        decorators.extend(node.parts_of_kind("decorator"));
    }
    // The braces of `type Cart = { ... }` count as its body, since their members are listed on their own.
    let aliased_object = node.field("value").filter(|value| value.kind() == "object_type");

    let mut declaration = statement
        .declaration(cx, kind, name)
        .body(node.field("body").or(aliased_object))
        .attributes(decorators)
        .bases(bases(cx, node))
        .parameters(parameters(cx, node))
        .written_type(annotation(cx, node, "return_type"));
    // `namespace Shop.Core` has a qualifier, but the dot in `declare module 'chart.js'` is part of one name.
    if kind == Kind::Namespace && name.kind() != "string" {
        declaration = declaration.split_name(".");
    }
    cx.add(declaration);
    Some(())
}

fn add_enum<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    add_statement(cx, node, Kind::Enum)?;
    for member in node.field("body")?.items() {
        // A member without a value is only its name.
        let declaration = match member.field("name") {
            Some(name) => named(cx, Kind::EnumMember, member, name),
            None => named(cx, Kind::EnumMember, member, member).modifiers(Modifiers::AUTO_NUMBERED),
        };
        cx.add(declaration);
    }
    Some(())
}

fn bases<'t>(cx: &Collector<'t>, node: Node<'t>) -> Vec<&'t str> {
    let heritage = node.part_of_kind("class_heritage").or_else(|| node.part_of_kind("extends_type_clause"));
    let mut types = Vec::new();
    for item in items_of(heritage) {
        // Only TypeScript's classes group their bases in `extends` and `implements` clauses.
        if item.kind().ends_with("_clause") {
            types.extend(item.items());
        } else {
            types.push(item);
        }
    }
    // The grammar has the `<Item>` of `extends List<Item>` as a node beside the base.
    types.retain(|base| base.kind() != "type_arguments");
    cx.texts(types)
}

/// The type in the annotation `: Type` that is in the field `name` of `node`.
fn annotation<'t>(cx: &Collector<'t>, node: Node<'t>, name: &str) -> Option<&'t str> {
    Some(cx.text(node.field(name)?.named_child(0)?))
}

/// The parameters of `function`, or `None` if it is not a function.
fn parameters<'t>(cx: &Collector<'t>, function: Node<'t>) -> Option<Parameters> {
    let nodes = match function.field("parameters") {
        Some(list) => list.items(),
        // An arrow function such as `x => x` has no list.
        None => vec![function.field("parameter")?],
    };
    let mut parameters = Parameters::default();
    for parameter in nodes {
        let pattern = parameter.field("pattern").or_else(|| parameter.field("left")).unwrap_or(parameter);
        let has_default = parameter.kind() == "assignment_pattern" || parameter.field("value").is_some();
        let takes = match pattern.kind() {
            "this" => Takes::Nothing,
            "rest_pattern" => Takes::Many,
            _ if has_default || parameter.kind() == "optional_parameter" => Takes::Optional,
            _ => Takes::One,
        };
        parameters.add(annotation(cx, parameter, "type").unwrap_or(cx.text(pattern)), takes);
    }
    Some(parameters)
}

/// Completes `declaration` from the value that its name is bound to.
///
/// `const run = () => {}` gets the kind `function_kind`, and `const Cart = class {}` becomes a class.
fn with_value<'t>(
    cx: &Collector<'t>,
    mut declaration: Declaration,
    value: Node<'t>,
    function_kind: Kind,
) -> Declaration {
    if is_function(value) {
        declaration.symbol.kind = function_kind;
        declaration
            .body(value.field("body"))
            .modifiers(modifiers(cx, value))
            .parameters(parameters(cx, value))
            .written_type(annotation(cx, value, "return_type"))
    } else if value.kind() == "class" {
        declaration.symbol.kind = Kind::Class;
        declaration.body(value.field("body")).bases(bases(cx, value))
    } else if if_long(cx, Some(value)).is_some() || has_methods(value) {
        declaration.body(Some(value))
    } else {
        declaration
    }
}

fn is_function(value: Node<'_>) -> bool {
    matches!(value.kind(), "arrow_function" | "function_expression" | "generator_function")
}

/// Whether a value is an object with members that are listed in their own right.
fn has_methods(value: Node<'_>) -> bool {
    // The object may be wrapped, as in `{ ... } as const`.
    let inner = if value.kind().ends_with("_expression") { value.named_child(0) } else { Some(value) };
    let members = items_of(inner.filter(|inner| inner.kind() == "object"));
    members.iter().any(|member| member.kind() == "method_definition" || member.field("value").is_some_and(is_function))
}

/// Adds the variables of a file or namespace, and functions and classes that are bound to a name at any depth.
fn add_variables<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let statement = Statement::around(cx, node);
    let is_exported_or_declared = statement.whole != node;
    // In a namespace or in `declare global { ... }`, the parent is the block, and the grandparent is what owns it.
    let is_outermost = is_exported_or_declared
        || cx.ancestor_kind(0) == "program"
        || matches!(cx.ancestor_kind(1), "internal_module" | "module" | "ambient_declaration");
    let kind = if cx.text(node).starts_with("const") { Kind::Constant } else { Kind::Variable };

    let declarators = node.parts_of_kind("variable_declarator");
    for &declarator in &declarators {
        let name = declarator.field("name")?;
        let value = declarator.field("value");
        if let Some(function) = value.filter(|&value| is_function(value)) {
            add_body(cx, function);
        }
        if let Some(call) = value.filter(|value| cx.text(*value).starts_with("require(")) {
            cx.add_import(read_require(cx, declarator, name, call));
        } else if name.kind() != "identifier" {
            // The name is a pattern, as in `const { a, b } = c`.
            if is_outermost {
                for bound in bound_names(name) {
                    cx.add(statement.declaration(cx, kind, bound).narrowed_to(bound));
                }
            }
        } else if is_outermost || value.is_some_and(|value| is_function(value) || value.kind() == "class") {
            let mut declaration = statement
                .declaration(cx, kind, name)
                .one_of(&declarators, declarator)
                .written_type(annotation(cx, declarator, "type"));
            if let Some(value) = value {
                declaration = with_value(cx, declaration, value, Kind::Function);
            }
            cx.add(declaration);
        }
    }
    Some(())
}

/// The names that a destructuring pattern binds, in file order.
fn bound_names(pattern: Node<'_>) -> Vec<Node<'_>> {
    let mut names = Vec::new();
    let mut pending = vec![pattern];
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

/// Adds the `export default` of a function, class or object. Without a name of its own, it is named `default`.
fn add_default_export<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let value = node.field("value")?;
    if !is_function(value) && !matches!(value.kind(), "class" | "object") {
        return None;
    }
    let name = value.field("name").or_else(|| node.part_of_kind("default"))?;
    let declaration = named(cx, Kind::Constant, node, name).modifiers(modifiers(cx, node));
    cx.add(with_value(cx, declaration, value, Kind::Function));
    Some(())
}

/// Adds `exports.run = ...`, `Shape.prototype.area = function ...` or a constructor's `this.size = ...`.
fn add_assignment<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let statement = cx.parent_of_kind("expression_statement")?;
    let left = node.field("left")?;
    let value = node.field("right")?;
    let owner = cx.field_text(left, "object")?;
    let name = left.field("property")?;

    let declaration = if owner == "this" {
        if cx.scope_kind() != Some(Kind::Constructor) || !claim_member(cx, name) {
            return None;
        }
        named(cx, Kind::Field, statement, name).member_of_type()
    } else if let Some(class) = owner.strip_suffix(".prototype") {
        named(cx, Kind::Field, statement, name).qualifiers([class])
    } else if cx.ancestor_kind(1) != "program" {
        // The other forms declare something only at the top of the file.
        return None;
    } else if matches!(owner, "exports" | "module.exports") && value.kind() != "identifier" {
        // `exports.run = run` is left out, since it only exports what is declared elsewhere.
        named(cx, Kind::Variable, statement, name)
    } else if !is_function(value) && value.kind() != "class" {
        return None;
    } else if owner == "module" {
        // `module.exports = function run() {}` is known by the function's own name.
        named(cx, Kind::Variable, statement, value.field("name").unwrap_or(name))
    } else {
        named(cx, Kind::Variable, statement, name).qualifiers(owner.split('.'))
    };
    let function_kind = if declaration.symbol.kind == Kind::Field { Kind::Method } else { Kind::Function };
    cx.add(with_value(cx, declaration, value, function_kind));
    Some(())
}

/// Adds `run: () => ...` in an object literal.
fn add_object_function<'t>(cx: &mut Collector<'t>, pair: Node<'t>) -> Option<()> {
    let value = pair.field("value")?;
    if is_function(value) && is_in_named_object(cx) {
        let declaration = named(cx, Kind::Method, pair, pair.field("key")?);
        cx.add(with_value(cx, declaration, value, Kind::Method));
    }
    Some(())
}

/// Whether the current node is in an object literal that has a name, unlike the options in a call.
fn is_in_named_object(cx: &Collector<'_>) -> bool {
    let is_wrapper = |kind: &str| matches!(kind, "as_expression" | "satisfies_expression" | "parenthesized_expression");
    // Ancestor 0 is the object. Up to two wrappers, as in `({ ... }) as const`, may lie between it and what names it.
    let holder = (1..4).map(|level| cx.ancestor_kind(level)).find(|kind| !is_wrapper(kind));
    let has_name = matches!(holder, Some("variable_declarator" | "export_statement" | "assignment_expression"));
    // The object's variable must be in the outline itself, which a function's locals are not. There is no scope for an
    // assignment at the top of a file, such as `module.exports = { ... }`.
    has_name && cx.scope_kind().is_none_or(|kind| matches!(kind, Kind::Constant | Kind::Variable))
}

/// Adds a member of a class, an interface, or an object or object type that has a name.
fn add_member<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    if !has_named_owner(cx) {
        return None;
    }
    let name = member_name(node)?;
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
        .visibility(member_visibility(cx, node, name))
        .modifiers(modifiers(cx, node))
        .parameters(parameters(cx, node))
        .written_type(annotation(cx, node, "return_type").or_else(|| annotation(cx, node, "type")));
    // The grammar leaves a member's semicolon to the class body.
    let extent = &mut declaration.symbol.extent;
    if cx.source().as_bytes().get(extent.end as usize) == Some(&b';') {
        extent.end += 1;
    }
    if let Some(value) = node.field("value") {
        declaration = with_value(cx, declaration, value, Kind::Method);
    }
    cx.add(declaration);

    if kind == Kind::Constructor {
        claim_declared_members(cx, name);
        add_parameter_properties(cx, node.field("parameters")?);
    }
    Some(())
}

/// Whether the member at the current node belongs to something that has a name.
fn has_named_owner(cx: &Collector<'_>) -> bool {
    match (cx.ancestor_kind(0), cx.ancestor_kind(1)) {
        ("object", _) => is_in_named_object(cx),
        // The braces in `type Cart = Base & { ... }` belong to the alias. Those in a parameter's type have no name.
        ("object_type", "intersection_type" | "union_type") => cx.scope_kind() == Some(Kind::Type),
        ("object_type", holder) => holder == "type_alias_declaration",
        // What is left is the body of a class or an interface.
        _ => true,
    }
}

/// JavaScript's grammar has the name of a field under `property`.
fn member_name(member: Node<'_>) -> Option<Node<'_>> {
    member.field("name").or_else(|| member.field("property"))
}

/// Keeps a constructor's `this.size = ...` from repeating a member that the class body declares.
fn claim_declared_members<'t>(cx: &mut Collector<'t>, constructor_name: Node<'t>) {
    // Only the first overload of the constructor needs to read the class body.
    if claim_member(cx, constructor_name) {
        for name in items_of(cx.ancestor(0)).into_iter().filter_map(member_name) {
            claim_member(cx, name);
        }
    }
}

/// `constructor(private readonly size: number)` declares a field too.
fn add_parameter_properties<'t>(cx: &mut Collector<'t>, list: Node<'t>) {
    for parameter in list.items() {
        if !parameter.has_part("accessibility_modifier") && !parameter.has_part("readonly") {
            continue;
        }
        let Some(name) = parameter.field("pattern") else { continue };
        claim_member(cx, name);
        let field = named(cx, Kind::Field, parameter, name)
            .attributes(parameter.parts_of_kind("decorator"))
            .visibility(member_visibility(cx, parameter, name))
            .modifiers(modifiers(cx, parameter))
            .written_type(annotation(cx, parameter, "type"))
            .member_of_type();
        cx.add(field);
    }
}

fn member_visibility(cx: &Collector<'_>, node: Node<'_>, name: Node<'_>) -> Visibility {
    match node.part_of_kind("accessibility_modifier").map(|modifier| cx.text(modifier)) {
        Some("private") => Visibility::Private,
        Some("protected") => Visibility::Protected,
        _ if cx.text(name).starts_with('#') => Visibility::Private,
        _ => Visibility::Public,
    }
}

/// Reads an `import` statement, or the braces of `export { a, b as c }`.
fn read_import<'t>(cx: &Collector<'t>, node: Node<'t>) -> Import {
    if node.kind() == "export_clause" {
        let mut import = import_of(cx, node, cx.ancestor(0).and_then(|statement| statement.field("source")));
        import.is_export = true;
        import.aliases = specifier_aliases(cx, node);
        return import;
    }

    // `import fs = require('fs')` has its source in a clause.
    let holder = node.part_of_kind("import_require_clause").unwrap_or(node);
    let mut import = import_of(cx, node, holder.field("source"));
    for binding in items_of(node.part_of_kind("import_clause")) {
        match binding.kind() {
            "identifier" => import.aliases.push(implied_alias(cx, binding, Alias::DEFAULT_EXPORT)),
            "namespace_import" => {
                let Some(name) = binding.part_of_kind("identifier") else { continue };
                import.aliases.push(implied_alias(cx, name, Alias::WHOLE_MODULE));
            }
            _ => import.aliases.extend(specifier_aliases(cx, binding)),
        }
    }
    import
}

/// The aliases in `{ a, b as c }`.
fn specifier_aliases<'t>(cx: &Collector<'t>, list: Node<'t>) -> Vec<Alias> {
    list.items().into_iter().filter_map(|specifier| alias_in_fields(cx, specifier, "name")).collect()
}

/// Reads a declarator such as `{ a, b: c } = require('./file')`.
fn read_require<'t>(cx: &Collector<'t>, declarator: Node<'t>, pattern: Node<'t>, value: Node<'t>) -> Import {
    // The value may go on after the call, as in `require('./file').a`.
    let mut chain = std::iter::successors(Some(value), |outer| outer.named_child(0));
    let call = chain.find(|inner| cx.field_text(*inner, "function") == Some("require"));
    let path = call.and_then(|call| call.field("arguments")?.part_of_kind("string"));

    let mut import = import_of(cx, declarator, path);
    for pair in pattern.parts_of_kind("pair_pattern") {
        if let (Some(original), Some(name)) = (pair.field("key"), pair.field("value"))
            && name.kind() == "identifier"
        {
            import.aliases.push(alias(cx, name, original));
        }
    }
    import
}

/// Makes public what `export { a, b as c }`, `export default a` or `module.exports = { a }` names.
fn publish_exported_names(text: &str, outline: &mut Outline) {
    let exports = outline.imports.iter().filter(|import| import.is_export);
    let mut lists: Vec<&str> = exports.map(|export| export.span.of(text)).collect();
    for opening in ["export default ", "export = ", "module.exports = "] {
        for (at, _) in text.match_indices(opening) {
            if any_holds(&outline.prose, at as u32) {
                continue;
            }
            let value = &text[at + opening.len()..];
            let end = if value.starts_with('{') { value.find('}') } else { value.find([';', '\n']) };
            lists.push(&value[..end.unwrap_or(value.len())]);
        }
    }

    // The local name is `a` in each of `a`, `a as b`, `type a` and `key: a`.
    let items = lists.into_iter().flat_map(|list| list.trim_matches(['{', '}']).split(','));
    let names: FxHashSet<&str> =
        items.filter_map(|item| item.split(" as ").next()?.split_whitespace().last()).collect();
    for symbol in &mut outline.symbols {
        // A member may share its name with something that is exported, but it cannot be exported itself.
        let is_member = matches!(symbol.kind, Kind::Constructor | Kind::Field | Kind::Method | Kind::Property);
        if !is_member && names.contains(&*symbol.name) {
            symbol.visibility = Visibility::Public;
        }
    }
}
