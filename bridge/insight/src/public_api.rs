//! Says which of a file's declarations code outside the project can use.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use symbridge_cache::syntax::{Kind, Outline, Symbol, SymbolId, Visibility};

/// The public declarations of one file, judged by that file alone.
pub(crate) struct PublicApi {
    outline: Arc<Outline>,
    /// The names of the file's types that other code cannot see.
    hidden_types: FxHashSet<Box<str>>,
}

impl PublicApi {
    pub(crate) fn of(outline: &Arc<Outline>) -> Self {
        let hidden_types = outline.symbols.iter().filter(|symbol| symbol.kind.is_type() && !is_exposed(symbol));
        Self { outline: outline.clone(), hidden_types: hidden_types.map(|symbol| symbol.name.clone()).collect() }
    }

    /// Whether the symbol and everything around it are visible. What a function declares never is.
    pub(crate) fn has(&self, id: SymbolId) -> bool {
        let symbols = &self.outline.symbols;
        let mut owners = self.outline.ancestors(id).map(|owner| &symbols[owner]);
        self.is_visible(&symbols[id]) && owners.all(|owner| owner.kind.has_members() && self.is_visible(owner))
    }

    fn is_visible(&self, symbol: &Symbol) -> bool {
        if symbol.kind.is_namespace() {
            return true;
        }
        // Rust's `impl Cart { … }` and Go's `func (c Cart) Add()` are only as visible as `Cart`.
        let extended_type = if symbol.kind == Kind::Extension { Some(&symbol.name) } else { symbol.qualifiers.last() };
        is_exposed(symbol) && extended_type.is_none_or(|name| !self.hidden_types.contains(name))
    }
}

/// Whether less code may use `symbol` than `other`, as when it is private and `other` is public.
pub(crate) fn is_less_visible(symbol: &Symbol, other: &Symbol) -> bool {
    // `Visibility` is ordered from the widest to the narrowest.
    symbol.visibility > other.visibility
}

/// Whether the symbol itself is public or protected.
pub(crate) fn is_exposed(symbol: &Symbol) -> bool {
    matches!(symbol.visibility, Visibility::Public | Visibility::Protected)
}
