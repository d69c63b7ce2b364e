use std::fmt::Write;

use symbridge_cache::syntax::{Grammar, Kind, Outline, Symbol, SymbolId};

use super::parse::{operator_length, plain_length};
use super::{NamePath, is_generic_type, parts};

/// The shortest usual path that names only `id` in its file: without namespaces if that will do.
pub(crate) fn print(grammar: Grammar, outline: &Outline, id: SymbolId) -> String {
    let symbol = &outline.symbols[id];
    let is_namespace = |id: &SymbolId| outline.symbols[*id].kind.is_namespace();
    let mut path = outline.path(id);
    path.retain(|part| *part == id || !is_namespace(part));
    let short = write_path(outline, &path);
    let Ok(pattern) = NamePath::parse(&short) else { return print_whole(outline, id) };
    let own_fit = pattern.fit(grammar, outline, id);
    let is_rival = |other: SymbolId| {
        let rival = &outline.symbols[other];
        other != id
            && rival.name == symbol.name
            && !gives_way(rival, symbol)
            && !(symbol.kind == Kind::Extension && gives_way(symbol, rival))
            && pattern.fit(grammar, outline, other).is_some_and(|fit| Some(fit) <= own_fit)
    };
    if own_fit.is_none() || (0..outline.symbols.len()).any(is_rival) { print_whole(outline, id) } else { short }
}

/// The path from the top of the file.
pub(crate) fn print_whole(outline: &Outline, id: SymbolId) -> String {
    format!("/{}", write_path(outline, &outline.path(id)))
}

/// Whether a name that matches both means `other`: a type rather than its constructor or its
/// `impl` block, and any one part of something declared in parts.
fn gives_way(symbol: &Symbol, other: &Symbol) -> bool {
    let is_part =
        |it: &Symbol| it.is_partial && it.kind.is_type() || it.kind.is_container() || it.kind == Kind::Extension;
    matches!(symbol.kind, Kind::Constructor | Kind::Extension) && other.kind.is_type()
        || is_part(symbol) && is_part(other) && symbol.kind == other.kind
}

fn write_path(outline: &Outline, path: &[SymbolId]) -> String {
    let mut text = String::new();
    for (name, symbol) in path.iter().flat_map(|&id| parts(&outline.symbols[id])) {
        if !text.is_empty() {
            text.push('/');
        }
        text.push_str(&quoted_if_needed(name));
        if let Some(symbol) = symbol.filter(|symbol| is_generic_type(symbol)) {
            let _ = write!(text, "<{}>", symbol.type_parameters.join(","));
        }
    }
    if let Some(number) = path.last().and_then(|&id| outline.symbols[id].overload) {
        let _ = write!(text, "[{number}]");
    }
    text
}

pub(crate) fn quoted_if_needed(name: &str) -> String {
    let is_plain =
        plain_length(name) == name.len() && !name.starts_with('`') && name.trim() == name && name != "operator";
    if is_plain || operator_length(name) == Some(name.len()) {
        name.to_owned()
    } else {
        format!("`{}`", name.replace('`', "``"))
    }
}
