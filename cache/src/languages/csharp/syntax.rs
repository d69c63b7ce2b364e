//! Reads declarations and imports from the syntax tree of C#.

use tree_sitter::Node;

use crate::languages::common::{Keywords, items_of, modifiers_among};
use crate::languages::imports::alias;
use crate::languages::{SyntaxRules, masks};
use crate::outline::preprocessor::directives;
use crate::outline::{Import, Kind, Modifiers, TOP_LEVEL_NAME, Visibility, one_line};
use crate::outliner::{Collector, Declaration, NodeExt, Parameters, Takes};
use crate::text::Span;

pub(super) const SYNTAX: SyntaxRules = SyntaxRules {
    // A node without any of these has nothing to outline inside it. Members lie between braces, a local function has
    // `{` or `=>`, and the other four begin a string, a character, a comment or a directive.
    markers: &["{", "=>", "\"", "'", "/", "#"],
    comments: &[
        "comment",
        "documentation_comment",
        "preproc_define",
        "preproc_endif",
        "preproc_endregion",
        "preproc_error",
        "preproc_if",
        "preproc_line",
        "preproc_nullable",
        "preproc_pragma",
        "preproc_region",
        "preproc_undef",
        "preproc_warning",
    ],
    literals: &[
        "character_literal",
        "interpolated_string_expression",
        "interpolation_format_clause",
        "raw_string_literal",
        "string_literal",
        "verbatim_string_literal",
    ],
    interpolations: &["interpolation"],
    imports: &["using_directive"],
    read_import,
    declarations: &[
        "class_declaration",
        "compilation_unit",
        "constructor_declaration",
        "conversion_operator_declaration",
        "delegate_declaration",
        "destructor_declaration",
        "enum_declaration",
        "enum_member_declaration",
        "event_declaration",
        "event_field_declaration",
        "extension_declaration",
        "field_declaration",
        "file_scoped_namespace_declaration",
        "global_statement",
        "indexer_declaration",
        "interface_declaration",
        "local_function_statement",
        "method_declaration",
        "namespace_declaration",
        "operator_declaration",
        "property_declaration",
        "record_declaration",
        "struct_declaration",
        "union_declaration",
    ],
    declare,
    doc_prefixes: &["///", "/**"],
    has_preprocessor: true,
    opaque_branch: Some("preproc_else"),
    mask: Some(masks::csharp::mask),
    ..SyntaxRules::DEFAULT
};

const KEYWORDS: Keywords = &[
    ("abstract", Modifiers::ABSTRACT),
    ("async", Modifiers::ASYNC),
    ("const", Modifiers::CONST),
    ("extern", Modifiers::EXTERN),
    ("override", Modifiers::OVERRIDE),
    ("readonly", Modifiers::READONLY),
    ("required", Modifiers::REQUIRED),
    ("sealed", Modifiers::SEALED),
    ("static", Modifiers::STATIC),
    ("unsafe", Modifiers::UNSAFE),
    ("virtual", Modifiers::VIRTUAL),
];

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let kind = match node.kind() {
        "compilation_unit" => return add_top_level_statements(cx, node),
        "global_statement" => {
            return add_variables(cx, node.part_of_kind("local_declaration_statement")?, Kind::Variable);
        }
        "namespace_declaration" | "file_scoped_namespace_declaration" => return add_namespace(cx, node),
        "field_declaration" => return add_variables(cx, node, Kind::Field),
        "event_field_declaration" => return add_variables(cx, node, Kind::Event),
        "record_declaration" if node.has_part("struct") => Kind::Struct,
        "class_declaration" | "record_declaration" => Kind::Class,
        "struct_declaration" | "union_declaration" => Kind::Struct,
        "interface_declaration" => Kind::Interface,
        "enum_declaration" => Kind::Enum,
        "enum_member_declaration" => Kind::EnumMember,
        "delegate_declaration" => Kind::Type,
        "extension_declaration" => Kind::Extension,
        "constructor_declaration" => Kind::Constructor,
        "method_declaration" | "destructor_declaration" => Kind::Method,
        "local_function_statement" => Kind::Function,
        "operator_declaration" | "conversion_operator_declaration" => Kind::Operator,
        "property_declaration" | "indexer_declaration" => Kind::Property,
        "event_declaration" => Kind::Event,
        _ => return None,
    };
    add_type_or_member(cx, node, kind)
}

fn add_type_or_member<'t>(cx: &mut Collector<'t>, node: Node<'t>, kind: Kind) -> Option<()> {
    let parts = Parts::of(node);
    let (name, name_token) = name_of(cx, node, &parts)?;
    let type_parameters = items_of(parts.type_parameters);
    let bases = items_of(parts.bases.or(parts.explicit_interface));
    let mut declaration = Declaration::new(kind, node.span(), &name, name_token.span())
        .body(parts.body)
        .attributes(parts.attributes.iter().copied())
        .visibility(visibility(cx, kind, &parts))
        .modifiers(modifiers(cx, node, kind, &parts))
        .type_parameters(type_parameters.iter().filter_map(|parameter| cx.field_text(*parameter, "name")))
        .bases(bases.into_iter().filter_map(|base| base_type(cx, base)))
        .parameters(parts.parameters.map(|list| parameters(cx, list)))
        .written_type(cx.field_text(node, "returns").or_else(|| cx.field_text(node, "type")));
    declaration.symbol.is_partial = parts.has_modifier(cx, "partial");
    match kind {
        Kind::Extension => declaration = declaration.transparent(),
        Kind::Property => declaration.header_suffix = accessors(cx, parts.body),
        _ => {}
    }

    if !kind.has_members() && !cx.is_in_body() {
        add_bodies(cx, node);
    }
    let is_record = declaration.symbol.has(Modifiers::RECORD);
    cx.add(declaration);
    if is_record {
        add_positional_properties(cx, parts.parameters?);
    }
    Some(())
}

/// Marks the code of a member, or of its accessors.
fn add_bodies<'t>(cx: &mut Collector<'t>, node: Node<'t>) {
    for part in node.parts() {
        match part.kind() {
            // Another branch of an `#if` may close the body and declare more.
            "block" | "arrow_expression_clause" if !directives(cx.text(part)).any(|it| it.kind.is_conditional()) => {
                cx.add_body(part);
            }
            "accessor_list" | "accessor_declaration" => add_bodies(cx, part),
            _ => {}
        }
    }
}

/// A declaration's children, sorted out in one pass.
#[derive(Default)]
struct Parts<'t> {
    attributes: Vec<Node<'t>>,
    modifiers: Vec<Node<'t>>,
    parameters: Option<Node<'t>>,
    type_parameters: Option<Node<'t>>,
    bases: Option<Node<'t>>,
    explicit_interface: Option<Node<'t>>,
    variables: Option<Node<'t>>,
    body: Option<Node<'t>>,
    /// The `this`, `operator` or `extension` that stands where the name would, in a declaration that has none.
    name_keyword: Option<Node<'t>>,
}

impl<'t> Parts<'t> {
    fn of(node: Node<'t>) -> Self {
        let mut parts = Self::default();
        for part in node.parts() {
            match part.kind() {
                "attribute_list" => parts.attributes.push(part),
                "modifier" => parts.modifiers.push(part),
                "parameter_list" | "bracketed_parameter_list" => parts.parameters = Some(part),
                "type_parameter_list" => parts.type_parameters = Some(part),
                "base_list" => parts.bases = Some(part),
                "explicit_interface_specifier" => parts.explicit_interface = Some(part),
                "variable_declaration" => parts.variables = Some(part),
                "this" | "operator" | "extension" => parts.name_keyword = parts.name_keyword.or(Some(part)),
                // The signature ends at the first of these. A `constructor_initializer` is `: base(size)`.
                "accessor_list"
                | "arrow_expression_clause"
                | "block"
                | "constructor_initializer"
                | "declaration_list"
                | "enum_member_declaration_list"
                | "extension_body" => parts.body = parts.body.or(Some(part)),
                _ => {}
            }
        }
        parts
    }

    fn has_modifier(&self, cx: &Collector<'_>, word: &str) -> bool {
        self.modifiers.iter().any(|modifier| cx.text(*modifier) == word)
    }
}

/// The declaration's name, and the token at which a language server finds the symbol.
fn name_of<'t>(cx: &Collector<'t>, node: Node<'t>, parts: &Parts<'t>) -> Option<(String, Node<'t>)> {
    let operator_name = |token: Node<'t>| {
        let checked = if node.has_part("checked") { "checked " } else { "" };
        format!("operator {checked}{}", cx.text(token))
    };
    match node.kind() {
        "indexer_declaration" => Some(("this".into(), parts.name_keyword?)),
        "extension_declaration" => Some(("extension".into(), parts.name_keyword?)),
        "operator_declaration" => {
            let token = node.field("operator")?;
            Some((operator_name(token), token))
        }
        "conversion_operator_declaration" => Some((operator_name(node.field("type")?), parts.name_keyword?)),
        kind => {
            let name = node.field("name")?;
            let tilde = if kind == "destructor_declaration" { "~" } else { "" };
            Some((format!("{tilde}{}", unescaped(cx, name)), name))
        }
    }
}

/// A name without the `@` that lets a keyword be one.
fn unescaped<'t>(cx: &Collector<'t>, name: Node<'t>) -> &'t str {
    cx.text(name).trim_start_matches('@')
}

fn add_namespace<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let name = node.field("name")?;
    let mut declaration = cx.declaration(Kind::Namespace, node, name).split_name(".").header_through(name);
    // A file-scoped namespace holds the rest of its file.
    if node.field("body").is_none() {
        declaration.symbol.extent.end = cx.source().len() as u32;
    }
    cx.add(declaration);
    Some(())
}

/// Adds one symbol that holds all of a file's top-level statements.
fn add_top_level_statements<'t>(cx: &mut Collector<'t>, file: Node<'t>) -> Option<()> {
    let statements = file.parts_of_kind("global_statement");
    // Real top-level statements come before the first type or namespace. After a syntax error the grammar also reads
    // stray members as statements. So those that follow a type are left out, and all are if the first has an error.
    let start = statements.first().filter(|first| !first.has_error())?.span().start;
    let first_type = file.items().into_iter().find(|item| item.kind().ends_with("_declaration"));
    let limit = first_type.map_or(u32::MAX, |first_type| first_type.span().start);
    let end = statements.iter().map(|statement| statement.span().end).take_while(|&end| end <= limit).last()?;

    // The symbol has no name or header in the text, so both are empty and its signature is only the suffix.
    let name_span = Span { start, end: start };
    let mut declaration =
        Declaration::new(Kind::Function, Span { start, end }, TOP_LEVEL_NAME, name_span).transparent();
    declaration.header_end = Some(start);
    declaration.header_suffix = "top-level statements".into();
    cx.add(declaration);
    Some(())
}

/// Adds each name of a statement such as `private int a, b;`.
fn add_variables<'t>(cx: &mut Collector<'t>, statement: Node<'t>, kind: Kind) -> Option<()> {
    let parts = Parts::of(statement);
    let modifiers = modifiers_among(cx, &parts.modifiers, KEYWORDS);
    let kind = if modifiers.contains(Modifiers::CONST) { Kind::Constant } else { kind };
    let variables = parts.variables?;
    let written_type = cx.field_text(variables, "type").filter(|written| *written != "var");

    let declarators = variables.parts_of_kind("variable_declarator");
    for &declarator in &declarators {
        let Some(name) = declarator.field("name") else { continue };
        let mut declaration = Declaration::new(kind, statement.span(), unescaped(cx, name), name.span())
            .one_of(&declarators, declarator)
            .attributes(parts.attributes.iter().copied())
            .visibility(visibility(cx, kind, &parts))
            .modifiers(modifiers)
            .written_type(written_type);
        // Only a constant shows its value in its signature.
        if kind != Kind::Constant {
            declaration = declaration.header_through(name);
        }
        cx.add(declaration);
    }
    Some(())
}

/// Each parameter of `record Point(int X, int Y)` declares a property.
fn add_positional_properties<'t>(cx: &mut Collector<'t>, list: Node<'t>) {
    for parameter in list.parts_of_kind("parameter") {
        let Some(name) = parameter.field("name") else { continue };
        let property = Declaration::new(Kind::Property, parameter.span(), unescaped(cx, name), name.span())
            .attributes(parameter.parts_of_kind("attribute_list"))
            .written_type(cx.field_text(parameter, "type"));
        cx.add(property);
    }
}

/// The visibility that the modifiers state, or else C#'s default for a declaration in this place.
fn visibility(cx: &Collector<'_>, kind: Kind, parts: &Parts<'_>) -> Visibility {
    let has = |word| parts.has_modifier(cx, word);
    let is_public_by_place = matches!(cx.scope_kind(), Some(Kind::Interface | Kind::Enum)) || kind == Kind::Extension;
    if has("public") {
        Visibility::Public
    } else if has("protected") {
        // `private protected` does not reach beyond the assembly.
        if has("private") { Visibility::Internal } else { Visibility::Protected }
    } else if has("internal") {
        Visibility::Internal
    } else if has("private") || has("file") {
        Visibility::Private
    } else if is_public_by_place {
        Visibility::Public
    } else if kind.is_type() && !cx.is_in_type() {
        Visibility::Internal
    } else {
        Visibility::Private
    }
}

fn modifiers(cx: &Collector<'_>, node: Node<'_>, kind: Kind, parts: &Parts<'_>) -> Modifiers {
    let mut modifiers = modifiers_among(cx, &parts.modifiers, KEYWORDS);
    if node.kind() == "record_declaration" {
        modifiers |= Modifiers::RECORD;
    }
    if parts.explicit_interface.is_some() {
        modifiers |= Modifiers::EXPLICIT_IMPLEMENTATION;
    }
    if kind == Kind::EnumMember && !node.has_part("=") {
        modifiers |= Modifiers::AUTO_NUMBERED;
    }
    let first_parameter = parts.parameters.and_then(|list| list.part_of_kind("parameter"));
    if first_parameter.is_some_and(|parameter| is_receiver(cx, parameter)) {
        modifiers |= Modifiers::EXTENSION;
    }
    modifiers
}

/// Whether `parameter` is the `this` parameter of an extension method.
fn is_receiver(cx: &Collector<'_>, parameter: Node<'_>) -> bool {
    parameter.parts_of_kind("modifier").into_iter().any(|modifier| cx.text(modifier) == "this")
}

fn parameters<'t>(cx: &Collector<'t>, list: Node<'t>) -> Parameters {
    let mut parameters = Parameters::default();
    for parameter in list.parts_of_kind("parameter") {
        let Some(written) = cx.field_text(parameter, "type") else { continue };
        let mut takes = Takes::One;
        let mut passing = None;
        for part in parameter.parts() {
            match cx.text(part) {
                // A call may pass the `this` parameter before the dot, and so with one argument fewer.
                "=" | "this" => takes = Takes::Optional,
                word @ ("ref" | "out" | "in") => passing = Some(word),
                _ => {}
            }
        }
        // `ref`, `out` and `in` stay with the type, since they tell overloads apart.
        match passing {
            Some(word) => parameters.add(&format!("{word} {written}"), takes),
            None => parameters.add(written, takes),
        }
    }
    // The grammar gives a `params` parameter no node of its own, and makes its type a field of the list.
    if let Some(written) = cx.field_text(list, "type") {
        parameters.add(written, Takes::Many);
    }
    parameters
}

/// The type in an entry of a base list, without the arguments that a primary constructor passes to it.
fn base_type<'t>(cx: &Collector<'t>, base: Node<'t>) -> Option<&'t str> {
    match base.kind() {
        "argument_list" => None,
        "primary_constructor_base_type" => Some(cx.text(*base.items().first()?)),
        _ => Some(cx.text(base)),
    }
}

/// A property's accessors without their bodies, such as ` { get; private set; }`.
fn accessors<'t>(cx: &Collector<'t>, body: Option<Node<'t>>) -> String {
    // A property without a list of accessors is `=> value`, which only gets.
    let Some(list) = body.filter(|body| body.kind() == "accessor_list") else { return " { get; }".into() };
    let mut shown = String::from(" {");
    for accessor in list.parts_of_kind("accessor_declaration") {
        for word in accessor.parts_of_kind("modifier").into_iter().chain(accessor.field("name")) {
            shown.push(' ');
            shown.push_str(cx.text(word));
        }
        shown.push(';');
    }
    shown + " }"
}

/// Reads a `using` directive. Its target is its last item, after any `Alias =`.
fn read_import<'t>(cx: &Collector<'t>, directive: Node<'t>) -> Import {
    let mut import = Import::at(directive.span());
    import.is_global = directive.has_part("global");
    import.is_static = directive.has_part("static");
    let Some(target) = directive.items().pop() else { return import };
    import.target = one_line(cx.text(target).trim_start_matches("global::")).into();
    if let Some(name) = directive.field("name") {
        import.aliases.push(alias(cx, name, target));
    }
    import
}
