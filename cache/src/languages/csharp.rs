use tree_sitter::Node;

use super::{FileType, Language, SyntaxRules, staged};
use crate::syntax::declaration::{Declaration, NodeExt};
use crate::syntax::outliner::Outliner;
use crate::syntax::{Kind, TOP_LEVEL_NAME, Visibility};
use crate::text::Span;

pub(super) static LANGUAGE: Language = Language {
    name: "csharp",
    file_types: &[
        FileType::parsed("csharp", &["cs", "csx"], || tree_sitter_c_sharp::LANGUAGE.into()),
        FileType::template("razor", &["razor", "cshtml"], super::razor::extract),
        FileType::unparsed("dotnet-other", &["xaml", "axaml", "aspx", "ascx", "vb", "fs"]),
    ],
    syntax: SYNTAX,
    projects: staged::projects::csharp::PROJECTS,
    navigation: staged::navigation::csharp::NAVIGATION,
    editing: staged::editing::csharp::EDITING,
    checking: staged::checking::csharp::CHECKING,
    linking: staged::linking::csharp::LINKING,
    testing: staged::testing::csharp::TESTING,
    review: staged::review::csharp::REVIEW,
};

const SYNTAX: SyntaxRules = SyntaxRules {
    // Members lie between braces, a local function has a body, and the rest begin prose.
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
    opaque_branch: Some("preproc_else"),
    mask: Some(mask),
    ..SyntaxRules::DEFAULT
};

/// Respells valid C# that the grammar rejects, since recovering can cost it the whole class.
/// No change begins or ends a comment or a string, so it does no harm inside one.
fn mask(text: &str) -> Vec<u8> {
    let mut masked = text.as_bytes().to_vec();
    let mut respell = |old: &str, new: &str, is_meant: &dyn Fn(&str, &str) -> bool| {
        for at in memchr::memmem::find_iter(text.as_bytes(), old) {
            if is_meant(&text[..at], &text[at + old.len()..]) {
                masked[at..at + new.len()].copy_from_slice(new.as_bytes());
            }
        }
    };
    // Contextual keywords as names: `if (async)`, `System.nint`.
    respell("async", "_", &|_, after| after.trim_start().starts_with(|c| ")],;.:=!?&|^+-<>}".contains(c)));
    for native in ["nint", "nuint"] {
        respell(native, "_", &|before, after| before.ends_with('.') || after.trim_start().starts_with('('));
    }
    // Pointer expressions: `*++p`, `*--p`, `*p++ = 0`, `*(int*)-1`.
    respell("*++", "*  ", &|_, _| true);
    respell("*--", "*  ", &|_, _| true);
    for step in ["++", "--"] {
        respell(step, "  ", &|_, after| {
            ["=", "+=", "-=", "|=", "&=", "^="].iter().any(|it| after.trim_start().starts_with(it))
        });
    }
    for (cast, operand) in [("*)", "*)_"), ("*) ", "*) _")] {
        let is_number = |text: &str| text.strip_prefix('-').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit());
        respell(cast, operand, &|_, after| is_number(after));
    }
    // Inside `#if`, the grammar's scanner takes this for the start of a verbatim string.
    respell("\"@\"", "\"_", &|_, _| true);
    masked
}

/// A declaration's children, sorted out in one pass.
#[derive(Default)]
struct Parts<'t> {
    attributes: Vec<Node<'t>>,
    modifiers: Vec<&'t str>,
    parameters: Option<Node<'t>>,
    type_parameters: Option<Node<'t>>,
    bases: Option<Node<'t>>,
    interface: Option<Node<'t>>,
    variables: Option<Node<'t>>,
    body: Option<Node<'t>>,
    keyword: Option<Node<'t>>,
}

impl<'t> Parts<'t> {
    fn of(cx: &Outliner<'t>, node: Node<'t>) -> Self {
        let mut parts = Self::default();
        for part in node.parts() {
            match part.kind() {
                "attribute_list" => parts.attributes.push(part),
                "modifier" => parts.modifiers.push(cx.text(part)),
                "parameter_list" | "bracketed_parameter_list" => parts.parameters = Some(part),
                "type_parameter_list" => parts.type_parameters = Some(part),
                "base_list" => parts.bases = Some(part),
                "explicit_interface_specifier" => parts.interface = Some(part),
                "variable_declaration" => parts.variables = Some(part),
                "this" | "operator" | "extension" | "struct" => parts.keyword = parts.keyword.or(Some(part)),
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

    fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }
}

fn declare<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let kind = match node.kind() {
        "compilation_unit" => return top_level_statements(cx, node),
        "global_statement" => {
            let statement = node.part_of_kind("local_declaration_statement")?;
            return variables(cx, statement, Kind::Variable);
        }
        "namespace_declaration" | "file_scoped_namespace_declaration" => return namespace(cx, node),
        "field_declaration" => return variables(cx, node, Kind::Field),
        "event_field_declaration" => return variables(cx, node, Kind::Event),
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
    let parts = Parts::of(cx, node);
    let is_record = node.kind() == "record_declaration";
    let kind = if is_record && parts.keyword.is_some() { Kind::Struct } else { kind };
    let (name, name_node) = name(cx, node, &parts)?;
    let type_parameters = parts.type_parameters.map(NodeExt::items).unwrap_or_default();
    let bases = parts.bases.or(parts.interface).map(NodeExt::items).unwrap_or_default();
    let mut declaration = Declaration::new(kind, node.span(), &name, name_node.span())
        .body(parts.body)
        .attributes(parts.attributes.iter().copied())
        .visibility(visibility(cx, kind, &parts))
        .type_parameters(type_parameters.iter().filter_map(|it| Some(cx.text(it.field("name")?))))
        .bases(bases.into_iter().filter_map(|base| base_type(cx, base)))
        .partial(parts.has("partial"));
    if let Some(list) = parts.parameters {
        declaration = declaration.parameters(parameter_types(cx, list));
    }
    match kind {
        Kind::Extension => declaration = declaration.transparent(),
        Kind::Property => declaration.header_suffix = accessors(cx, parts.body),
        _ => {}
    }
    cx.add(declaration);
    if is_record {
        positional_members(cx, parts.parameters?);
    }
    Some(())
}

/// The name, and the token at which a language server finds the symbol.
fn name<'t>(cx: &Outliner<'t>, node: Node<'t>, parts: &Parts<'t>) -> Option<(String, Node<'t>)> {
    let checked = || if node.part_of_kind("checked").is_some() { "checked " } else { "" };
    Some(match node.kind() {
        "indexer_declaration" => ("this".into(), parts.keyword?),
        "extension_declaration" => ("extension".into(), parts.keyword?),
        "operator_declaration" => {
            let token = node.field("operator")?;
            (format!("operator {}{}", checked(), cx.text(token)), token)
        }
        "conversion_operator_declaration" => {
            (format!("operator {}{}", checked(), cx.text(node.field("type")?)), parts.keyword?)
        }
        kind => {
            let name = node.field("name")?;
            let tilde = if kind == "destructor_declaration" { "~" } else { "" };
            (format!("{tilde}{}", cx.text(name).trim_start_matches('@')), name)
        }
    })
}

fn namespace<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let name = node.field("name")?;
    let mut declaration = cx.declaration(Kind::Namespace, node, name).split_name(".");
    declaration.header_end = Some(name.span().end);
    if node.field("body").is_none() {
        declaration.symbol.extent.end = cx.source().len() as u32;
    }
    cx.add(declaration);
    Some(())
}

fn top_level_statements<'t>(cx: &mut Outliner<'t>, unit: Node<'t>) -> Option<()> {
    let statements = unit.parts_of_kind("global_statement");
    // Error recovery also reads stray members as statements, but never before the first type.
    let first = statements.first().filter(|first| !first.has_error())?.span();
    let next_type = unit.items().into_iter().find(|item| item.kind().ends_with("_declaration"));
    let limit = next_type.map_or(u32::MAX, |it| it.span().start);
    let end = statements.iter().map(|it| it.span().end).take_while(|&end| end <= limit).last()?;
    let extent = Span { start: first.start, end };
    let mut declaration =
        Declaration::new(Kind::Function, extent, TOP_LEVEL_NAME, Span { end: first.start, ..first }).transparent();
    declaration.header_end = Some(first.start);
    declaration.header_suffix = "top-level statements".into();
    cx.add(declaration);
    Some(())
}

fn variables<'t>(cx: &mut Outliner<'t>, node: Node<'t>, kind: Kind) -> Option<()> {
    let parts = Parts::of(cx, node);
    let kind = if parts.has("const") { Kind::Constant } else { kind };
    let declarators = parts.variables?.parts_of_kind("variable_declarator");
    for &declarator in &declarators {
        let Some(name) = declarator.field("name") else { continue };
        let mut declaration = Declaration::new(kind, node.span(), cx.text(name).trim_start_matches('@'), name.span())
            .one_of(&declarators, declarator)
            .attributes(parts.attributes.iter().copied())
            .visibility(visibility(cx, kind, &parts));
        if kind != Kind::Constant {
            declaration.header_end = Some(name.span().end);
        }
        cx.add(declaration);
    }
    Some(())
}

fn positional_members<'t>(cx: &mut Outliner<'t>, list: Node<'t>) {
    for parameter in list.parts_of_kind("parameter") {
        let Some(name) = parameter.field("name") else { continue };
        let name_text = cx.text(name).trim_start_matches('@');
        let declaration = Declaration::new(Kind::Property, parameter.span(), name_text, name.span());
        cx.add(declaration.attributes(parameter.parts_of_kind("attribute_list")));
    }
}

fn visibility(cx: &Outliner<'_>, kind: Kind, parts: &Parts<'_>) -> Visibility {
    let is_public_by_place = matches!(cx.scope_kind(), Some(Kind::Interface | Kind::Enum)) || kind == Kind::Extension;
    if parts.has("public") {
        Visibility::Public
    } else if parts.has("protected") {
        if parts.has("private") { Visibility::Internal } else { Visibility::Protected }
    } else if parts.has("internal") {
        Visibility::Internal
    } else if parts.has("private") || parts.has("file") {
        Visibility::Private
    } else if is_public_by_place {
        Visibility::Public
    } else if kind.is_type() && !cx.is_in_type() {
        Visibility::Internal
    } else {
        Visibility::Private
    }
}

fn base_type<'t>(cx: &Outliner<'t>, base: Node<'t>) -> Option<&'t str> {
    match base.kind() {
        "argument_list" => None,
        "primary_constructor_base_type" => Some(cx.text(*base.items().first()?)),
        _ => Some(cx.text(base)),
    }
}

/// `ref`, `out` and `in` stay with the type, since they tell overloads apart.
fn parameter_types<'t>(cx: &Outliner<'t>, list: Node<'t>) -> Vec<String> {
    let mut types = Vec::new();
    for parameter in list.parts_of_kind("parameter") {
        let Some(written) = parameter.field("type") else { continue };
        let before = Span { start: parameter.span().start, end: written.span().start }.of(cx.source());
        match before.split_whitespace().find(|word| matches!(*word, "ref" | "out" | "in")) {
            Some(modifier) => types.push(format!("{modifier} {}", cx.text(written))),
            None => types.push(cx.text(written).to_owned()),
        }
    }
    // The grammar gives a `params` parameter no node of its own.
    types.extend(list.field("type").map(|written| cx.text(written).to_owned()));
    types
}

fn accessors<'t>(cx: &Outliner<'t>, body: Option<Node<'t>>) -> String {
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
