//! This module finds the *free* names in a file's code: those that stand for an import or a top-level declaration, and
//! not for a member, a parameter or a local variable. It goes by the syntax alone.

use std::collections::HashMap;

use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::words::{is_word_char, word_spans};
use symbridge_cache::text::{Span, any_holds};
use symbridge_edit::{Parsed, leads_to_member};

/// How a grammar writes the declaration of a local name.
struct Locals {
    /// Pairs of a node's kind and the field in which it declares names.
    declarers: &'static [(&'static str, &'static str)],
    /// The kinds of nodes, all of whose names are declared, or are declared if the node is in such a field.
    lists: &'static [&'static str],
    patterns: &'static [&'static str],
    /// The declarers whose names hold only after their end, as that of `let size = size();` does.
    late_declarers: &'static [&'static str],
    scopes: &'static [&'static str],
}

#[rustfmt::skip]
const TYPESCRIPT: Locals = Locals {
    declarers: &[
        ("arrow_function", "parameter"), ("assignment_pattern", "left"), ("catch_clause", "parameter"),
        ("class_declaration", "name"), ("for_in_statement", "left"), ("function_declaration", "name"),
        ("function_expression", "name"), ("index_signature", "name"), ("interface_declaration", "name"),
        ("mapped_type_clause", "name"), ("optional_parameter", "pattern"), ("pair_pattern", "value"),
        ("required_parameter", "pattern"), ("type_alias_declaration", "name"), ("type_parameter", "name"),
        ("variable_declarator", "name"),
    ],
    lists: &["array_pattern", "formal_parameters", "infer_type", "rest_pattern"],
    patterns: &[],
    late_declarers: &[],
    scopes: &[
        "abstract_class_declaration", "arrow_function", "call_signature", "catch_clause", "class", "class_declaration",
        "conditional_type", "construct_signature", "for_in_statement", "for_statement", "function_declaration",
        "function_expression", "function_signature", "function_type", "generator_function_declaration",
        "index_signature", "interface_declaration", "method_definition", "method_signature", "statement_block",
        "type_alias_declaration",
    ],
};

#[rustfmt::skip]
const PYTHON: Locals = Locals {
    declarers: &[
        ("assignment", "left"), ("class_definition", "name"), ("default_parameter", "name"), ("for_in_clause", "left"),
        ("for_statement", "left"), ("function_definition", "name"), ("named_expression", "name"),
        ("typed_default_parameter", "name"),
    ],
    lists: &[
        "as_pattern_target", "dictionary_splat_pattern", "lambda_parameters", "list_splat_pattern", "parameters",
        "pattern_list", "tuple_pattern", "typed_parameter",
    ],
    patterns: &[],
    late_declarers: &[],
    scopes: &[
        "dictionary_comprehension", "function_definition", "generator_expression", "lambda", "list_comprehension",
        "set_comprehension",
    ],
};

#[rustfmt::skip]
const GO: Locals = Locals {
    declarers: &[
        ("const_spec", "name"), ("function_declaration", "name"), ("parameter_declaration", "name"),
        ("range_clause", "left"), ("short_var_declaration", "left"), ("type_parameter_declaration", "name"),
        ("type_spec", "name"), ("type_switch_statement", "alias"), ("var_spec", "name"),
        ("variadic_parameter_declaration", "name"),
    ],
    lists: &[],
    patterns: &["expression_list"],
    late_declarers: &["parameter_declaration", "range_clause", "short_var_declaration", "var_spec"],
    scopes: &[
        "block", "expression_case", "expression_switch_statement", "for_statement", "func_literal",
        "function_declaration", "function_type", "if_statement", "method_declaration", "method_elem", "type_spec",
        "type_switch_statement",
    ],
};

#[rustfmt::skip]
const RUST: Locals = Locals {
    declarers: &[
        ("for_expression", "pattern"), ("function_item", "name"), ("let_declaration", "pattern"),
        ("parameter", "pattern"), ("type_parameter", "name"),
    ],
    lists: &["closure_parameters"],
    patterns: &["tuple_pattern"],
    late_declarers: &["let_declaration"],
    scopes: &["block", "closure_expression", "for_expression", "function_item", "impl_item", "struct_item"],
};

/// The library's generic types. A string in the brackets of anything else is taken for a key.
#[rustfmt::skip]
const PYTHON_GENERICS: &[&str] = &[
    "AsyncIterator", "Awaitable", "Callable", "Dict", "FrozenSet", "Generator", "Iterable", "Iterator", "List", "Mapping",
    "Optional", "Sequence", "Set", "Tuple", "Type", "Union", "dict", "frozenset", "list", "set", "tuple", "type",
];

/// Returns the free names of `file`, in order. The names in its imports and the names of its declarations are left out.
pub(crate) fn free_names(file: &Parsed) -> Vec<Span> {
    let locals = match file.refactorer {
        Refactorer::TypeScript => &TYPESCRIPT,
        Refactorer::Python => &PYTHON,
        Refactorer::Go => &GO,
        Refactorer::Rust => &RUST,
    };

    let mut scopes_by_name = HashMap::<&str, Vec<Span>>::new();
    let mut uses = Vec::new();
    for node in file.nodes() {
        if let Some(declarer) = declarer_of(node, locals) {
            scopes_by_name.entry(file.text(node)).or_default().extend(scope_of(node, declarer, locals));
        } else if is_name(file, node) {
            uses.push(node.span());
        } else {
            uses.extend(names_in_string(file, node));
        }
    }

    uses.retain(|&name| {
        let scopes = scopes_by_name.get(name.of(file.source())).map_or(&[][..], Vec::as_slice);
        // In Rust, `config::load` names a module even where `config` is a variable.
        let is_path = file.source()[name.end as usize..].starts_with("::");
        let is_local = !is_path && scopes.iter().any(|scope| scope.covers(name));
        !is_local && !is_in_import(file, name)
    });
    uses
}

/// JavaScript's `export { total }` is among the outline's imports, but uses the file's own `total`.
fn is_in_import(file: &Parsed, name: Span) -> bool {
    let Some(import) = file.document.outline.import_at(name.start) else { return false };
    !(file.refactorer == Refactorer::TypeScript
        && import.is_export
        && !import.span.of(file.source()).contains(['"', '\'']))
}

/// Whether `node` is a name that does not belong to something before it, as `total` does in `cart.total`.
fn is_name(file: &Parsed, node: Node<'_>) -> bool {
    if !matches!(node.kind(), "identifier" | "type_identifier" | "package_identifier" | "shorthand_property_identifier")
    {
        return false;
    }
    let before = file.source()[..node.start_byte()].trim_end();
    let ends_comment = any_holds(&file.document.outline.prose, before.len().saturating_sub(1) as u32);
    let is_member = !ends_comment && leads_to_member(before);

    let Some(parent) = node.parent() else { return false };
    let is_label = match parent.kind() {
        "keyword_argument" => parent.field("name") == Some(node),
        "export_specifier" => parent.field("alias") == Some(node),
        "package_clause" => true,
        // The key of Go's `Cart{Total: 1}` is mostly a field. If it is a map's, the compiler will say so.
        "literal_element" => file.source()[node.end_byte()..].starts_with(':') && !is_in_map_literal(file, node),
        _ => false,
    };
    !is_member && !is_label
}

fn is_in_map_literal(file: &Parsed, key: Node<'_>) -> bool {
    // Above the key are its element, the pair, the braces and the literal.
    let literal = std::iter::successors(Some(key), Node::parent).nth(4);
    literal.is_some_and(|literal| file.text(literal).starts_with(['[']) || file.text(literal).starts_with("map["))
}

/// Returns the names in a string that is code, as a Python annotation in quotes and the `{LIMIT}` of a Rust format are.
fn names_in_string(file: &Parsed, node: Node<'_>) -> Vec<Span> {
    if node.kind() != "string_content" {
        return Vec::new();
    }
    let text = file.text(node);
    let mut outer = std::iter::successors(Some(node), Node::parent);
    let is_annotation = file.refactorer == Refactorer::Python
        && (outer.any(|outer| outer.kind() == "type") || is_type_argument(file, node));

    let mut names = Vec::new();
    for word in word_spans(text) {
        let before = &text[..word.start as usize];
        let is_formatted = file.refactorer == Refactorer::Rust && before.ends_with('{');
        if is_formatted || (is_annotation && !before.ends_with('.')) {
            names.push(Span { start: node.span().start + word.start, end: node.span().start + word.end });
        }
    }
    names
}

/// Whether the `content` of a Python string is a type, as in `cast("Cart", item)`, `TypeVar("T", bound="Cart")` and
/// `Optional["Cart"]`.
fn is_type_argument(file: &Parsed, content: Node<'_>) -> bool {
    let mut holders = std::iter::successors(content.parent(), Node::parent).skip(1);
    let subscript =
        holders.find(|holder| !matches!(holder.kind(), "list" | "tuple")).filter(|it| it.kind() == "subscript");
    if let Some(generic) = subscript.and_then(|it| it.field("value")) {
        return PYTHON_GENERICS.contains(&file.text(generic).rsplit('.').next().unwrap_or_default());
    }
    let before_quote = file.source()[..content.start_byte()].trim_end_matches(['"', '\'']).trim_end();
    before_quote.ends_with("bound=") || before_quote.strip_suffix("cast(").is_some_and(|it| !it.ends_with(is_word_char))
}

/// Returns the node that declares the name `node`, if `node` is being declared.
fn declarer_of<'t>(node: Node<'t>, locals: &Locals) -> Option<Node<'t>> {
    if node.kind() == "shorthand_property_identifier_pattern" {
        return node.parent();
    }
    if !matches!(node.kind(), "identifier" | "type_identifier") {
        return None;
    }
    let mut child = node;
    let mut parent = node.parent()?;
    while locals.patterns.contains(&parent.kind()) {
        child = parent;
        parent = parent.parent()?;
    }
    let is_in_field = |(kind, field): &(&str, &str)| parent.kind() == *kind && parent.fields(field).contains(&child);
    if locals.lists.contains(&parent.kind()) || locals.declarers.iter().any(is_in_field) { Some(parent) } else { None }
}

/// Returns the text in which the declared `name` hides others, or `None` if it is no local.
fn scope_of(name: Node<'_>, declarer: Node<'_>, locals: &Locals) -> Option<Span> {
    // The name of a function or a type belongs to the scope around it, while its parameters belong to its own.
    let is_named_scope =
        declarer.field("name") == Some(name) && !matches!(declarer.kind(), "function_expression" | "index_signature");
    let start = if is_named_scope { declarer.parent() } else { Some(declarer) };
    for outer in std::iter::successors(start, Node::parent) {
        // A member hides nothing.
        if matches!(outer.kind(), "class_definition" | "declaration_list") {
            return None;
        }
        if locals.scopes.contains(&outer.kind()) {
            let is_late = locals.late_declarers.contains(&declarer.kind());
            let start = if is_late { declarer.span().end } else { outer.span().start };
            return Some(Span { start, end: outer.span().end });
        }
    }
    None
}

/// Returns the member that follows the name at `owner` after a dot, as `total` follows `cart` in `cart.total`.
pub(crate) fn member_after(text: &str, owner: Span) -> Option<Span> {
    let rest = text[owner.end as usize..].strip_prefix('.')?;
    let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').unwrap_or(rest.len());
    Some(Span::new(owner.end as usize + 1, owner.end as usize + 1 + length))
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;

    #[track_caller]
    fn check(path: &str, text: &str, expected: &str) {
        let file = Parsed::of(Fixture::new(&format!("//- {path}\n{text}")).document(path)).unwrap();
        let names: Vec<&str> = free_names(&file).iter().map(|name| name.of(text)).collect();
        assert_eq!(names.join(" "), expected);
    }

    #[test]
    fn members_parameters_and_locals_are_not_free() {
        check(
            "a.ts",
            "import i from 'i';\nfunction f<T>(a: T, { b }: B) { const c = g(a, b, ...d); return { c, e }.x; }",
            "B g d e",
        );
        check("a.py", "class A:\n  def f(self, a: 'B.x' = c):\n    d = g(k=a)\n    return d.y, f\n", "B c g f");
        check("a.py", "f(bound='A', name='b')\ncast('C', broadcast('d'))\n", "f A cast C broadcast");
        check("a.py", "print(t.Union[int, 'A'], Callable[['B'], 'C'], row['d'])\n", "print t int A Callable B C row");
        check(
            "a.go",
            "package a\nfunc f(flag flag.Set) { size := size(); use(Row{Key: size, K: v}, flag) }",
            "flag size use Row v",
        );
        check("a.rs", "fn f(a: A) { let size = size(); a::b(size); println!(\"{LIMIT}\"); }", "A size a println LIMIT");
    }
}
