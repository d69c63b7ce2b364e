//! Tells which namespace and which types are around a place.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Symbol, SymbolId};

/// The full name of the namespace at `offset`. It is empty for the global namespace.
pub(super) fn namespace_at(document: &Document, offset: u32) -> String {
    let mut segments: Vec<&str> = Vec::new();
    for symbol in &document.outline.symbols {
        if symbol.kind.is_namespace() && symbol.extent.holds(offset) {
            segments.extend(symbol.qualifiers.iter().map(|qualifier| &**qualifier));
            segments.push(&symbol.name);
        }
    }
    segments.join(".")
}

/// Whether code in the namespace `inner` sees the types of `outer` without a `using`.
pub(super) fn is_within(inner: &str, outer: &str) -> bool {
    outer.is_empty() || inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The types on the path to the symbol `id`, outermost first. If it is a type itself, it is the last.
pub(super) fn type_path(document: &Document, id: SymbolId) -> Vec<SymbolId> {
    let mut path = document.outline.path(id);
    path.retain(|&outer| document.outline.symbols[outer].kind.is_type());
    path
}

/// The type `id` with the types around it, as in `Outer.Inner<T>`.
pub(super) fn nested_name(document: &Document, id: SymbolId) -> String {
    let mut names = Vec::new();
    for outer in type_path(document, id) {
        let symbol = &document.outline.symbols[outer];
        names.push(with_type_parameters(&symbol.name, symbol));
    }
    names.join(".")
}

/// `name` followed by the type parameters of `symbol`, as in `IStore<TKey, TValue>`.
pub(super) fn with_type_parameters(name: &str, symbol: &Symbol) -> String {
    if symbol.type_parameters.is_empty() {
        return name.to_owned();
    }
    format!("{name}<{}>", symbol.type_parameters.join(", "))
}
