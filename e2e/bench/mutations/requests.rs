//! Draws requests for refactorings. A draw looks at one declaration, and never at whether the request can succeed.

use fastrand::Rng;
use serde_json::{Value, json};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{self, Kind, Node, NodeExt, Symbol, SymbolId};

use super::Language;

/// Twenty requests, which are made in turn. `format` and `organize_usings` would have nothing to do in a tidy repository.
#[rustfmt::skip]
pub(super) const TURNS: [&str; 20] = [
    "add_parameter", "move_symbol", "move_file", "rename_parameter", "reorder_parameters", "action", "add_attribute",
    "remove_parameter", "add_parameter", "reorder_parameters", "add_parameter", "move_symbol", "move_file", "rename_parameter",
    "reorder_parameters", "action", "add_parameter", "move_symbol", "move_file", "rename_parameter",
];

/// Returns the tool and the arguments for `operation` on the symbol `id`, unless that is the wrong kind of symbol.
pub(super) fn draw(
    random: &mut Rng,
    language: Language,
    document: &Document,
    id: SymbolId,
    operation: &str,
) -> Option<(&'static str, Value)> {
    let symbol = &document.outline.symbols[id];
    let path = &document.path;
    let is_function = matches!(symbol.kind, Kind::Function | Kind::Method);
    let in_file = json!({ "operation": operation, "relative_path": path.as_str() });
    let mut request = in_file.clone();
    request["name_path"] = name_path(document, id).into();

    match operation {
        "add_parameter" if is_function => {
            // A new parameter is unused, which some projects make an error unless its name begins like this.
            request["parameter_name"] = "_attempts".into();
            request["parameter_type"] = whole_number(language).into();
            let can_be_optional = !matches!(language, Language::Go | Language::Rust);
            request[if can_be_optional && random.bool() { "default_value" } else { "argument" }] = "3".into();
        }
        "remove_parameter" if is_function => {
            request["parameter_name"] = random.choice(parameter_names(document, symbol))?.into();
        }
        "reorder_parameters" if is_function => {
            let mut names = parameter_names(document, symbol);
            let second = random.choice(1..names.len().max(1))?;
            names.swap(second - 1, second);
            request["new_order"] = names.into();
        }
        "rename_parameter" if is_function => {
            let name = random.choice(parameter_names(document, symbol))?;
            let name_path = format!("{}/{name}", name_path(document, id));
            let request = json!({ "name_path": name_path, "relative_path": path.as_str(), "new_name": name + "2" });
            return Some(("rename_symbol", request));
        }
        "move_symbol" if is_top_level(document, id) => {
            // C# has a namespace for each folder. Elsewhere, a file is a module or shares its package.
            let folder = if language == Language::Csharp { path.parent().child("Moved") } else { path.parent() };
            request["target_path"] =
                folder.child(&format!("moved_{}", path.file_name().replace('-', "_"))).as_str().into();
        }
        "move_file" => {
            // In Go, another folder is another package, which is a change of design.
            let goes_down = language != Language::Go && random.bool();
            let target = format!("moved{}{}", if goes_down { "/" } else { "_" }, path.file_name());
            let target_path = path.parent().resolve(&target);
            let edit = json!({ "op": operation, "relative_path": path.as_str(), "target_path": target_path.as_str() });
            return Some(("apply_edits", json!({ "edits": [edit] })));
        }
        "add_attribute" if is_function => request["attribute"] = attribute(language)?.into(),
        "action" if is_function => {
            request = in_file;
            request["line"] = random.choice(lines_of_statements(document, symbol))?.into();
        }
        _ => return None,
    }
    Some(("refactor", request))
}

fn whole_number(language: Language) -> &'static str {
    match language {
        Language::Typescript => "number",
        Language::Rust => "u32",
        Language::Csharp | Language::Python | Language::Go => "int",
    }
}

/// Returns an attribute that any function can have without an import, if the language has one.
fn attribute(language: Language) -> Option<&'static str> {
    match language {
        Language::Csharp => Some("[System.Diagnostics.DebuggerStepThrough]"),
        Language::Go => Some("//go:noinline"),
        Language::Rust => Some("#[allow(unused)]"),
        Language::Typescript | Language::Python => None,
    }
}

fn is_top_level(document: &Document, id: SymbolId) -> bool {
    let outline = &document.outline;
    let symbol = &outline.symbols[id];
    let is_outermost = outline.parent(id).is_none_or(|parent| outline.symbols[parent].kind == Kind::Namespace);
    let is_container = symbol.kind.is_namespace() || matches!(symbol.kind, Kind::Module | Kind::Extension);
    is_outermost && symbol.qualifiers.is_empty() && !is_container
}

pub(super) fn name_path(document: &Document, id: SymbolId) -> String {
    let symbols = &document.outline.symbols;
    let mut path = String::new();
    for symbol in document.outline.path(id).into_iter().map(|outer| &symbols[outer]) {
        for name in symbol.qualifiers.iter().chain([&symbol.name]) {
            path += &format!("/{name}");
        }
        if symbol.kind.is_type() && !symbol.type_parameters.is_empty() {
            path += &format!("<{}>", symbol.type_parameters.join(","));
        }
    }
    path + &symbols[id].overload.map(|overload| format!("[{overload}]")).unwrap_or_default()
}

/// Calls `read` with the syntax node that declares `function`.
fn with_node<T: Default>(document: &Document, function: &Symbol, read: impl Fn(Node<'_>) -> Option<T>) -> T {
    let Ok(tree) = syntax::tree(document.grammar, document.source.text()) else { return T::default() };
    let span = function.name_span;
    let name = tree.root_node().descendant_for_byte_range(span.start as usize, span.end as usize);
    name.and_then(|name| read(name.parent()?)).unwrap_or_default()
}

/// Returns the parameters that have a plain name, without a receiver.
fn parameter_names(document: &Document, function: &Symbol) -> Vec<String> {
    with_node(document, function, |declaration| {
        let mut names = Vec::new();
        for parameter in declaration.field("parameters")?.items() {
            let mut nodes = parameter.fields("name");
            if nodes.is_empty() {
                nodes.push(parameter.field("pattern").or(parameter.named_child(0)).unwrap_or(parameter));
            }
            nodes.retain(|node| node.kind() == "identifier");
            names.extend(nodes.iter().map(|node| node.span().of(document.source.text()).to_owned()));
        }
        names.retain(|name| !matches!(name.as_str(), "self" | "cls" | "_"));
        Some(names)
    })
}

/// Returns the lines, from 1, on which the body of `function` has a statement of one line.
fn lines_of_statements(document: &Document, function: &Symbol) -> Vec<usize> {
    with_node(document, function, |declaration| {
        let body = declaration.field("body")?;
        let mut statements = body.part_of_kind("statement_list").unwrap_or(body).items();
        statements.retain(|statement| statement.start_position().row == statement.end_position().row);
        Some(statements.iter().map(|statement| statement.start_position().row + 1).collect())
    })
}
