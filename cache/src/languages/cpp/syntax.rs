//! Reads declarations and imports from the syntax trees of C and C++, whose grammars share their kinds of node.
//!
//! - A *declarator* is the part of a statement that holds one name: `*a` and `b[2]` in `int *a, b[2];`.
//! - A *record* is a class, struct, union or enum.
//! - A *wrapper* is a `template <...>`, `friend` or `extern "C"` before a declaration. The grammars make it the parent
//!   of the declaration's node.

use tree_sitter::Node;

use crate::languages::SyntaxRules;
use crate::languages::common::{Keywords, if_long, is_long, items_of, modifiers_among, visibility_keyword};
use crate::languages::imports::import_of;
use crate::languages::lexer::{add_prose_within, tokens};
use crate::languages::masks::cpp::{is_macro, mask};
use crate::outline::{Import, Kind, Modifiers, Visibility};
use crate::outliner::{Collector, Declaration, NodeExt, Parameters, Takes};
use crate::text::Span;

pub(super) const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment"],
    literals: &["char_literal", "raw_string_literal", "string_literal", "system_lib_string"],
    imports: &["preproc_include", "using_declaration"],
    read_import,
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
    has_preprocessor: true,
    mask: Some(mask),
    ..SyntaxRules::DEFAULT
};

/// `const` is missing, since whether it makes a constant depends on the declarator.
const KEYWORDS: Keywords = &[
    ("constexpr", Modifiers::CONST),
    ("extern", Modifiers::EXTERN),
    ("final", Modifiers::SEALED),
    ("override", Modifiers::OVERRIDE),
    ("static", Modifiers::STATIC),
    ("virtual", Modifiers::VIRTUAL),
];

/// How many wrappers are looked for. Real code has a level or two, as for a template member of a template class.
const MAX_WRAPPERS: usize = 8;

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        // A label such as `private:` holds for the members below it. The `public` in `: public Base` is no label.
        "access_specifier" if cx.ancestor_kind(0) != "base_class_clause" => {
            cx.members()?.section = visibility_keyword(cx.text(node))?;
        }
        // A macro's body is one token to the grammar, so the strings and comments in it are found by our own lexer.
        "preproc_arg" => add_prose_within(cx, node.span()),
        "declaration" | "field_declaration" | "function_definition" | "type_definition" => add_declarators(cx, node),
        _ => {
            let declaration = read_declaration(cx, node)?;
            cx.add(declaration);
        }
    }
    Some(())
}

/// Reads the kinds of declaration that have one name and no declarator.
fn read_declaration<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<Declaration> {
    match node.kind() {
        "class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier" => record(cx, node),
        "preproc_def" | "preproc_function_def" => macro_definition(cx, node),
        "alias_declaration" => Some(named(cx, Kind::Type, node, node.field("name")?)),
        "concept_definition" => {
            let name = node.field("name")?;
            Some(named(cx, Kind::Interface, node, name).header_through(name))
        }
        "enumerator" if !is_in_function(cx) => {
            // The members of an enum without a name belong to the scope around it.
            let visibility =
                if cx.scope_kind() == Some(Kind::Enum) { Visibility::Public } else { visibility(cx, node) };
            let modifiers = if node.field("value").is_none() { Modifiers::AUTO_NUMBERED } else { Modifiers::NONE };
            Some(
                cx.declaration(Kind::EnumMember, node, node.field("name")?).visibility(visibility).modifiers(modifiers),
            )
        }
        "namespace_definition" => {
            Some(cx.declaration(Kind::Namespace, node, node.field("name")?).split_name("::").body(node.field("body")))
        }
        _ => None,
    }
}

/// Begins a declaration of the current node, with its wrappers and its visibility.
fn named<'t>(cx: &mut Collector<'t>, kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration {
    let visibility = visibility(cx, node);
    cx.declaration(kind, with_wrappers(cx, node), name).visibility(visibility)
}

/// How many of `template <...>`, `friend` and `extern "C"` stand before the current node.
fn wrapper_count(cx: &Collector<'_>) -> usize {
    let is_wrapper = |kind| matches!(kind, "template_declaration" | "friend_declaration" | "linkage_specification");
    (0..MAX_WRAPPERS).take_while(|&level| is_wrapper(cx.ancestor_kind(level))).count()
}

/// The outermost wrapper of the current node, or `node` itself if it has none.
fn with_wrappers<'t>(cx: &Collector<'t>, node: Node<'t>) -> Node<'t> {
    wrapper_count(cx).checked_sub(1).and_then(|level| cx.ancestor(level)).unwrap_or(node)
}

/// A member has the visibility of the last label. Anything else is public, unless only its own file can see it.
fn visibility<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Visibility {
    if cx.is_in_type() {
        return cx.members().map(|members| members.section).unwrap_or_default();
    }
    // Above the wrappers comes a list of declarations, and above that the namespace, if there is one.
    let holder = cx.ancestor(wrapper_count(cx) + 1);
    let is_in_unnamed_namespace =
        holder.is_some_and(|holder| holder.kind() == "namespace_definition" && holder.field("name").is_none());
    let is_static = cx.texts(node.parts_of_kind("storage_class_specifier")).contains(&"static");
    if is_static || is_in_unnamed_namespace { Visibility::Internal } else { Visibility::Public }
}

fn attributes(node: Node<'_>) -> Vec<Node<'_>> {
    let mut items = node.items();
    items
        .retain(|item| matches!(item.kind(), "attribute_declaration" | "attribute_specifier" | "ms_declspec_modifier"));
    items
}

/// Whether the current node is in a function. Unlike [`Collector::is_in_body`], this is false for the `x` in
/// `struct { int x; } point;`, whose scope is a variable.
fn is_in_function(cx: &Collector<'_>) -> bool {
    cx.scope_kind().is_some_and(Kind::is_callable)
}

/// Reads a `#define`. One with parameters is a function, and any other is a constant.
fn macro_definition<'t>(cx: &Collector<'t>, node: Node<'t>) -> Option<Declaration> {
    let name = node.field("name")?;
    let list = node.field("parameters");
    let header_end = list.unwrap_or(name).span().end;
    let end = node.field("value").and_then(|value| end_of_code(cx, value)).unwrap_or(header_end);

    let mut declaration = match list {
        Some(list) => {
            let mut parameters = Parameters::default();
            for parameter in list.items() {
                parameters.add(cx.text(parameter), Takes::One);
            }
            if list.has_part("...") {
                parameters.count(Takes::Many);
            }
            cx.declaration(Kind::Function, node, name).header_through(list).parameters(Some(parameters))
        }
        None if is_long(Span { start: header_end, end }.of(cx.source())) => {
            cx.declaration(Kind::Constant, node, name).header_through(name)
        }
        None => cx.declaration(Kind::Constant, node, name),
    };
    declaration.symbol.extent.end = end;
    Some(declaration.modifiers(Modifiers::MACRO))
}

/// Where a macro's value ends, without a comment after it. The grammar counts that comment as part of the value.
fn end_of_code(cx: &Collector<'_>, value: Node<'_>) -> Option<u32> {
    let last = tokens(cx.text(value)).filter(|token| !token.is_comment()).last()?;
    Some(value.span().start + last.span.end)
}

/// Reads a class, struct, union or enum that has a body. One without a name takes that of its `typedef`.
fn record<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<Declaration> {
    let body = node.field("body")?;
    let alias = cx.parent_of_kind("type_definition").and_then(|typedef| own_alias(cx, typedef));
    // A record's name can have scopes as a declarator's can: `class Cart::Line {...}`.
    let Declarator { name, scopes, .. } = Declarator::of(node.field("name").or(alias)?)?;
    let kind = match node.kind() {
        "class_specifier" => Kind::Class,
        "enum_specifier" => Kind::Enum,
        _ => Kind::Struct,
    };
    let mut bases = items_of(node.part_of_kind("base_class_clause"));
    bases.retain(|base| base.kind() != "access_specifier");

    let mut declaration = named(cx, kind, node, name).body(Some(body));
    declaration.symbol.extent = record_extent(cx, node, alias, declaration.symbol.extent);
    if let Some(alias) = alias
        && node.field("name").is_none()
    {
        declaration.header_suffix = format!(" {{…}} {}", cx.text(alias));
    }
    if kind == Kind::Class {
        // The members of a class are private until a label says otherwise.
        declaration.members.section = Visibility::Private;
    }
    let declaration = declaration
        .attributes(attributes(node))
        .modifiers(modifiers_among(cx, &node.parts(), KEYWORDS))
        .qualifiers(cx.texts(scopes))
        .bases(cx.texts(bases));
    Some(declaration)
}

/// Widens the `extent` of the record at the current node to as much of its statement as is its own.
fn record_extent<'t>(cx: &Collector<'t>, record: Node<'t>, alias: Option<Node<'t>>, extent: Span) -> Span {
    let is_statement =
        |parent: &Node<'_>| matches!(parent.kind(), "declaration" | "field_declaration" | "type_definition");
    let Some(statement) = cx.ancestor(0).filter(is_statement) else {
        // The record is a statement by itself, and the grammar leaves its `;` outside its node.
        let has_semicolon = cx.source().as_bytes().get(extent.end as usize) == Some(&b';');
        return Span { start: extent.start, end: extent.end + u32::from(has_semicolon) };
    };
    // The extent takes in the whole statement, unless that declares more than the record and its own alias. In
    // `struct Cart {...} cart;` the variable is a symbol of its own, so the record's extent stops before it.
    let own_declarators = if alias.is_some() { 1 } else { 0 };
    let declares_more = statement.fields("declarator").len() != own_declarators;
    let last = if declares_more { alias.unwrap_or(record) } else { statement };
    Span { start: statement.span().start, end: last.span().end }
}

/// The `Cart` at the end of `typedef struct {...} Cart` or `typedef struct Cart {...} Cart`, which is
/// one symbol with the struct.
fn own_alias<'t>(cx: &Collector<'t>, typedef: Node<'t>) -> Option<Node<'t>> {
    let record = record_in(typedef)?;
    let alias = typedef.field("declarator")?;
    // `typedef struct {...} *CartPtr` and `typedef struct cart_s {...} Cart` each declare a type beside the struct.
    let is_bare_name = alias.named_child_count() == 0;
    let has_other_name = cx.field_text(record, "name").is_some_and(|name| name != cx.text(alias));
    if is_bare_name && !has_other_name { Some(alias) } else { None }
}

/// The record that `statement` defines in passing, as `struct Cart {...} cart;` does.
fn record_in(statement: Node<'_>) -> Option<Node<'_>> {
    statement.field("type").filter(|written| written.field("body").is_some())
}

/// Adds the functions, prototypes, variables, fields or typedefs of one statement.
fn add_declarators<'t>(cx: &mut Collector<'t>, node: Node<'t>) {
    if !is_listed(cx, node) {
        return;
    }
    let statement = Statement::of(cx, node);
    let record = record_in(node);
    let alias = if node.kind() == "type_definition" { own_alias(cx, node) } else { None };
    let mut declarators = node.fields("declarator");
    // The grammar lists the `asm("name")` after a declarator as another declarator.
    declarators.retain(|declarator| declarator.kind() != "gnu_asm_expression");

    for &declarator in &declarators {
        // The `Cart` of `typedef struct {...} Cart` is added as the struct's name.
        if Some(declarator) == alias {
            continue;
        }
        let Some(declaration) = statement.declaration(cx, declarator) else { continue };
        let mut declaration = declaration.one_of(&declarators, declarator);
        if let Some(record) = record
            && let Some(body) = record.field("body")
        {
            if declarators.len() > 1 || record.field("name").is_some() {
                // In `struct Cart {...} cart;`, `cart` is a symbol beside the type, with the signature
                // `struct Cart cart`. In `struct {...} a, b;` too, each variable's extent is only its declarator.
                declaration.shared_header = Span { start: statement.whole.span().start, end: body.span().start };
                declaration = declaration.narrowed_to(declarator);
            } else {
                // In `struct {...} cart;` the type has no name, so its fields are listed under `cart`.
                declaration = declaration.body(Some(body));
                declaration.header_suffix = format!(" {{…}} {}", declaration.symbol.name);
            }
        }
        cx.add(declaration.attributes(statement.attributes.iter().copied()));
    }
}

/// Whether the statement at the current node belongs in an outline, as locals and friends' prototypes do not.
fn is_listed(cx: &Collector<'_>, node: Node<'_>) -> bool {
    match node.kind() {
        "function_definition" => !is_in_function(cx),
        // If the scope is the file or a namespace, the record around the field has no symbol to list it under. That is
        // so in `static union { int a; };`.
        "field_declaration" => !is_in_function(cx) && cx.scope_kind().is_some_and(|kind| !kind.is_container()),
        // A typedef is listed even inside a function, as a record is.
        "type_definition" => true,
        _ => {
            // This is a variable or a prototype. It must stand directly in the file, in the braces of a namespace, an
            // `extern "C"` or a record, or in text that the grammar could not parse.
            let holder = cx.ancestor_kind(wrapper_count(cx));
            let is_in_list =
                matches!(holder, "translation_unit" | "declaration_list" | "field_declaration_list" | "ERROR");
            is_in_list && !is_friend(cx) && !cx.is_in_body()
        }
    }
}

fn is_friend(cx: &Collector<'_>) -> bool {
    cx.ancestor_kind(0) == "friend_declaration"
}

/// What the declarators of one statement have in common.
struct Statement<'t> {
    /// The statement with its wrappers.
    whole: Node<'t>,
    /// The name of the type that the declarators are members of.
    owner: Option<Box<str>>,
    /// The kind of the declarators that are not functions.
    kind: Kind,
    is_constant: bool,
    has_type: bool,
    /// Whether it ends in `= 0`, which makes a function pure virtual.
    ends_in_zero: bool,
    visibility: Visibility,
    modifiers: Modifiers,
    attributes: Vec<Node<'t>>,
    body: Option<Node<'t>>,
}

impl<'t> Statement<'t> {
    fn of(cx: &mut Collector<'t>, node: Node<'t>) -> Self {
        let kind = match node.kind() {
            "type_definition" => Kind::Type,
            "field_declaration" => Kind::Field,
            _ => Kind::Variable,
        };
        let parts = node.parts();
        let modifiers = modifiers_among(cx, &parts, KEYWORDS);
        // A `const` field can differ between objects, unless it is static.
        let has_one_value = kind != Kind::Field || modifiers.contains(Modifiers::STATIC);
        let has_const = parts.iter().any(|part| cx.text(*part) == "const");
        let is_member = cx.is_in_type() && !is_friend(cx);
        let value = node.field("default_value");
        Self {
            whole: with_wrappers(cx, node),
            owner: if is_member { cx.scope().map(|owner| owner.name.clone()) } else { None },
            kind,
            is_constant: kind != Kind::Type && (modifiers.contains(Modifiers::CONST) || (has_const && has_one_value)),
            has_type: node.field("type").is_some(),
            ends_in_zero: value.is_some_and(|value| cx.text(value) == "0") || node.has_part("pure_virtual_clause"),
            visibility: if is_friend(cx) { Visibility::Public } else { visibility(cx, node) },
            modifiers,
            attributes: attributes(node),
            // A constructor's signature ends before its initializers, such as `: size_(size)`.
            body: node.part_of_kind("field_initializer_list").or(node.field("body")).or(if_long(cx, value)),
        }
    }

    /// Describes what the declarator `node` declares.
    fn declaration(&self, cx: &Collector<'t>, node: Node<'t>) -> Option<Declaration> {
        let mut declarator = Declarator::of(node)?;
        // The typedef of a function type is a type, and is not called.
        if self.kind == Kind::Type {
            declarator.function = None;
        }
        let kind = self.kind_of(cx, &declarator)?;
        let list = declarator.function.and_then(|function| function.field("parameters"));

        let mut name_span = declarator.name.span();
        // The node of `operator int()` holds its parameters too.
        if declarator.name.kind() == "operator_cast"
            && let Some(list) = list
        {
            name_span.end = list.span().start;
        }

        let mut modifiers = self.modifiers;
        if let Some(function) = declarator.function {
            modifiers |= modifiers_among(cx, &function.parts(), KEYWORDS);
            if self.ends_in_zero {
                modifiers |= Modifiers::ABSTRACT;
            }
        } else if kind == Kind::Constant {
            modifiers |= Modifiers::CONST;
        }

        let declaration = Declaration::new(kind, self.whole.span(), name_span.of(cx.source()), name_span)
            .body(if_long(cx, node.field("value")).or(self.body))
            .visibility(self.visibility)
            .modifiers(modifiers)
            .qualifiers(cx.texts(declarator.scopes))
            .parameters(list.map(|list| parameters(cx, list)));
        Some(declaration)
    }

    /// What `declarator` declares, or `None` if it is a macro that is called as a statement.
    fn kind_of(&self, cx: &Collector<'t>, declarator: &Declarator<'t>) -> Option<Kind> {
        if declarator.function.is_none() {
            // In `const char *name`, only what is pointed to is constant.
            return Some(if self.is_constant && !declarator.is_pointer { Kind::Constant } else { self.kind });
        }
        let name = cx.text(declarator.name);
        let owner = declarator.scopes.last().map(|scope| cx.text(*scope)).or(self.owner.as_deref());
        if matches!(declarator.name.kind(), "operator_name" | "operator_cast") {
            Some(Kind::Operator)
        } else if owner == Some(name) {
            Some(Kind::Constructor)
        } else if !self.has_type && self.body.is_none() && is_macro(name) {
            // The grammar reads a line such as `DECLARE_TYPE(Cart);` as a prototype.
            None
        } else if owner.is_some() {
            Some(Kind::Method)
        } else {
            Some(Kind::Function)
        }
    }
}

/// What lies inside a declarator such as `*Cart::find(int id)`.
struct Declarator<'t> {
    name: Node<'t>,
    /// The names before `::`.
    scopes: Vec<Node<'t>>,
    /// The node that has the parameters, if the name is a function's rather than a pointer's to one.
    function: Option<Node<'t>>,
    is_pointer: bool,
}

impl<'t> Declarator<'t> {
    /// Peels `node` from the outside in, down to the name. Returns `None` if it has no name.
    fn of(node: Node<'t>) -> Option<Self> {
        let mut found = Self { name: node, scopes: Vec::new(), function: None, is_pointer: false };
        loop {
            let node = found.name;
            found.name = match node.kind() {
                "function_declarator" => {
                    found.function = Some(node);
                    node.field("declarator")?
                }
                "pointer_declarator" | "pointer_type_declarator" | "reference_declarator" => {
                    // In `(*run)(int)` the pointer is inside the function's node, and `run` is a variable.
                    found.function = None;
                    found.is_pointer = true;
                    node.items().pop()?
                }
                "array_declarator" | "init_declarator" => node.field("declarator")?,
                "attributed_declarator" | "variadic_declarator" => node.named_child(0)?,
                "parenthesized_declarator" => node.items().pop()?,
                "qualified_identifier" => {
                    if let Some(scope) = node.field("scope") {
                        // `Cart<T>::` is the scope `Cart`.
                        found.scopes.push(scope.field("name").unwrap_or(scope));
                    }
                    node.fields("name").pop()?
                }
                "template_function" | "template_method" | "template_type" => node.field("name")?,
                "operator_cast" => {
                    // All of `operator int*()` is the name, and its parameters are somewhere inside.
                    let inner = |outer: &Node<'t>| outer.field("declarator").or_else(|| outer.named_child(0));
                    let mut layers = std::iter::successors(Some(node), inner);
                    found.function = layers.find(|layer| layer.field("parameters").is_some());
                    return Some(found);
                }
                // Any other declarator has no name, as the `*` of the parameter `int *` has none.
                kind if kind.ends_with("_declarator") => return None,
                _ => return Some(found),
            };
        }
    }
}

fn parameters<'t>(cx: &Collector<'t>, list: Node<'t>) -> Parameters {
    let mut parameters = Parameters::default();
    for part in list.parts() {
        let takes = match part.kind() {
            "..." | "variadic_parameter" | "variadic_parameter_declaration" => Takes::Many,
            // These are the parentheses, the commas and any comments.
            _ if !part.is_named() || part.is_extra() => continue,
            "optional_parameter_declaration" => Takes::Optional,
            _ => Takes::One,
        };
        let written = parameter_type(cx, part);
        // `(void)` is an empty list.
        if written.trim() != "void" {
            parameters.add(&written, takes);
        }
    }
    parameters
}

/// A parameter as it is written, without its name and default value: `int (*)(char)` for `int (*run)(char)`.
fn parameter_type<'t>(cx: &Collector<'t>, parameter: Node<'t>) -> String {
    let end = parameter.part_of_kind("=").map_or(parameter.span().end, |equals| equals.span().start);
    let name = match parameter.field("declarator").and_then(Declarator::of) {
        Some(declarator) => declarator.name.span(),
        None => Span { start: end, end },
    };
    let before = Span { start: parameter.span().start, end: name.start }.of(cx.source());
    let after = Span { start: name.end, end }.of(cx.source());
    format!("{}{after}", before.trim_end())
}

/// Reads an `#include` or a `using` declaration.
fn read_import<'t>(cx: &Collector<'t>, node: Node<'t>) -> Import {
    // An `#include` has a `path`. In `using std::vector;` the target is the last item.
    let mut import = import_of(cx, node, node.field("path").or_else(|| node.items().pop()));
    if let Some(header) = import.target.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) {
        import.target = header.into();
    }
    import.is_wildcard = node.has_part("namespace");
    import
}
