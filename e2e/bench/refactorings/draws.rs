//! Requests that a user could mean. They go by declarations alone, and never look at uses.

use fastrand::Rng;
use serde_json::{Value, json};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{self, Kind, NodeExt, Symbol, SymbolId, Visibility};
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::words;

use super::branches::Branches;

const NOT_COMPILED: &str = "in a branch of an #if that is not compiled";

/// The first eight are one of each, for a short run.
pub(super) const TURNS: [&str; 20] = [
    "add_parameter",
    "remove_parameter",
    "reorder_parameters",
    "add_cancellation_token",
    "move_member",
    "extract_interface",
    "move_type",
    "organize_usings",
    "add_parameter",
    "remove_parameter",
    "reorder_parameters",
    "add_cancellation_token",
    "move_member",
    "add_parameter",
    "remove_parameter",
    "reorder_parameters",
    "add_cancellation_token",
    "add_parameter",
    "reorder_parameters",
    "add_cancellation_token",
];

pub(super) struct Draw {
    pub(super) request: Value,
    /// Why no tool could do it, if the declarations show that.
    pub(super) futility: Option<&'static str>,
}

/// `None` if the symbol that was drawn does not suit `operation`.
pub(super) fn draw(
    random: &mut Rng,
    documents: &[Document],
    branches: &Branches,
    operation: &str,
    project_of: &dyn Fn(&RelPath) -> RelPath,
) -> Option<Draw> {
    let (document, id) = any_symbol(random, documents)?;
    let (outline, symbol) = (&document.outline, &document.outline.symbols[id]);
    let is_method = symbol.kind == Kind::Method && !symbol.name.starts_with('~');
    let is_compiled = |document: &Document, symbol: &Symbol| {
        let line = document.source.lines().line_of(symbol.name_span.start);
        documents.iter().position(|it| it.path == document.path).is_some_and(|it| branches.is_compiled(it, line))
    };
    let mut futility = if !is_compiled(document, symbol) {
        Some(NOT_COMPILED)
    } else {
        (is_method && is_fixed_by_library(documents, symbol)).then_some("overrides or implements a library's member")
    };
    let mut request = match operation {
        "add_parameter" if is_method => {
            let mut request = json!({ "parameter_name": "attempts", "parameter_type": "int" });
            let (name, value) = if random.bool() { ("argument", "3") } else { ("default_value", "1") };
            request[name] = value.into();
            request
        }
        "add_cancellation_token" if is_method && !symbol.signature.contains("CancellationToken") => json!({}),
        "remove_parameter" if is_method => {
            let (names, movable) = parameters(document, symbol)?;
            let name = random.choice(&names[movable]).filter(|it| !uses(document, symbol, it))?;
            let is_needed = is_inherited(document, id)
                && twins(documents, symbol).any(|(at, it)| uses(at, &at.outline.symbols[it], name));
            futility = futility.or(is_needed.then_some("another override or implementation uses the parameter"));
            json!({ "parameter_name": name })
        }
        "reorder_parameters" if is_method => {
            let (names, movable) = parameters(document, symbol)?;
            let mut order = names.clone();
            random.shuffle(&mut order[movable]);
            (order != names).then(|| json!({ "new_order": order }))?
        }
        "move_member" if is_method && says(symbol, "static") => {
            let (other, type_id) =
                any_symbol(random, documents).map(|(it, id)| (it, it.outline.parent(id).unwrap_or(id)))?;
            let target = &other.outline.symbols[type_id];
            futility = futility.or((!is_compiled(other, target)).then_some(NOT_COMPILED));
            let suits = target.kind == Kind::Class && says(target, "static") && other.path != document.path;
            (suits && project_of(&other.path) == project_of(&document.path))
                .then(|| json!({ "target_type": name_path(other, type_id), "target_path": other.path.as_str() }))?
        }
        "extract_interface" if symbol.kind == Kind::Class && !says(symbol, "static") => {
            let mut members = outline.children(Some(id)).map(|id| &outline.symbols[id]);
            let is_offered =
                |it: &Symbol| it.kind == Kind::Method && it.visibility == Visibility::Public && !says(it, "static");
            members.any(is_offered).then(|| json!({ "new_name": format!("I{}Members", symbol.name) }))?
        }
        "move_type" if symbol.kind.is_type() && !document.path.stem().starts_with(&*symbol.name) => json!({}),
        "organize_usings" if !outline.imports.is_empty() => {
            let request = json!({ "operation": operation, "relative_path": document.path.as_str() });
            return Some(Draw { request, futility: None });
        }
        _ => return None,
    };
    request["operation"] = operation.into();
    (request["name_path"], request["relative_path"]) = (name_path(document, id).into(), document.path.as_str().into());
    Some(Draw { request, futility })
}

/// The methods with the name and the number of parameters of `method`.
fn twins<'a>(documents: &'a [Document], method: &'a Symbol) -> impl Iterator<Item = (&'a Document, SymbolId)> {
    let count = |it: &Symbol| it.parameters.as_ref().map(Vec::len);
    let is_twin = move |it: &Symbol| it.name == method.name && count(it) == count(method);
    all_symbols(documents).filter(move |(it, id)| is_twin(&it.outline.symbols[*id]))
}

fn uses(document: &Document, method: &Symbol, parameter: &str) -> bool {
    document.outline.occurrences_in(document.grammar, document.source.text(), method.extent, parameter).len() > 1
}

fn begins_family(document: &Document, id: SymbolId) -> bool {
    let (outline, method) = (&document.outline, &document.outline.symbols[id]);
    outline.parent(id).is_some_and(|it| outline.symbols[it].kind == Kind::Interface)
        || !says(method, "override") && (says(method, "virtual") || says(method, "abstract"))
}

fn follows_another(method: &Symbol) -> bool {
    says(method, "override") || !method.bases.is_empty()
}

fn is_inherited(document: &Document, id: SymbolId) -> bool {
    begins_family(document, id) || follows_another(&document.outline.symbols[id])
}

fn is_fixed_by_library(documents: &[Document], method: &Symbol) -> bool {
    follows_another(method) && !twins(documents, method).any(|(it, id)| begins_family(it, id))
}

fn all_symbols(documents: &[Document]) -> impl Iterator<Item = (&Document, SymbolId)> {
    documents.iter().flat_map(|it| (0..it.outline.symbols.len()).map(move |id| (it, id)))
}

/// Each is as likely as any other.
fn any_symbol<'a>(random: &mut Rng, documents: &'a [Document]) -> Option<(&'a Document, SymbolId)> {
    let total: usize = documents.iter().map(|it| it.outline.symbols.len()).sum();
    all_symbols(documents).nth(random.usize(..total.max(1)))
}

fn says(symbol: &Symbol, modifier: &str) -> bool {
    words(symbol.signature.split('(').next().unwrap_or_default()).any(|it| it == modifier)
}

/// Their names, and which of them are neither `this`, optional nor `params`.
fn parameters(document: &Document, method: &Symbol) -> Option<(Vec<String>, std::ops::Range<usize>)> {
    let text = document.source.text();
    let declaration = format!("class C {{ {} }}", method.extent.of(text));
    let tree = syntax::tree(document.grammar, &declaration).ok()?;
    let list =
        tree.root_node().named_child(0)?.field("body")?.part_of_kind("method_declaration")?.field("parameters")?;
    let plain = list.parts_of_kind("parameter");
    let names = plain.iter().filter_map(|it| it.field("name")).chain(list.field("name"));
    let required = plain.iter().take_while(|it| it.part_of_kind("=").is_none()).count();
    Some((
        names.map(|it| it.span().of(&declaration).to_owned()).collect(),
        usize::from(method.signature.contains("(this ")).min(required)..required,
    ))
}

fn name_path(document: &Document, id: SymbolId) -> String {
    let part = |it: &Symbol| {
        let arguments = Some(it.type_parameters.join(",")).filter(|list| it.kind.is_type() && !list.is_empty());
        let qualifiers: String = it.qualifiers.iter().map(|it| format!("/{it}")).collect();
        format!("{qualifiers}/{}{}", it.name, arguments.map(|it| format!("<{it}>")).unwrap_or_default())
    };
    let path: String = document.outline.path(id).into_iter().map(|id| part(&document.outline.symbols[id])).collect();
    path + &document.outline.symbols[id].overload.map(|it| format!("[{it}]")).unwrap_or_default()
}
