use std::fmt::Write;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Grammar, Kind, Outline, Symbol, SymbolId};

use super::parse::{operator_length, plain_length};
use super::{NamePath, is_generic_type, parts};

/// A file with fewer symbols is searched faster than it is indexed.
const INDEXED_FROM: usize = 256;

/// As [`print`], for many symbols of one file: it does not go through all the others for each.
pub struct Printer {
    grammar: Grammar,
    outline: Arc<Outline>,
    /// By a hash of the last names of a path and of an overload's number, the symbols that fit those.
    endings: OnceLock<FxHashMap<u64, Vec<SymbolId>>>,
}

impl Printer {
    pub fn new(document: &Document) -> Self {
        Self { grammar: document.grammar, outline: document.outline.clone(), endings: OnceLock::new() }
    }

    pub fn print(&self, id: SymbolId) -> String {
        let outline = &*self.outline;
        if outline.symbols.len() < INDEXED_FROM {
            return print(self.grammar, outline, id);
        }
        let ending = FxBuildHasher.hash_one((names(outline, &short_path(outline, id)), outline.symbols[id].overload));
        let alike = self.endings.get_or_init(|| endings(outline)).get(&ending);
        print_among(self.grammar, outline, id, alike.into_iter().flatten().copied())
    }
}

fn endings(outline: &Outline) -> FxHashMap<u64, Vec<SymbolId>> {
    let mut endings = FxHashMap::<u64, Vec<SymbolId>>::default();
    for (id, symbol) in outline.symbols.iter().enumerate() {
        let names = names(outline, &outline.path(id));
        for start in 0..names.len() {
            // A path without a number fits every overload.
            for overload in [None, Some(symbol.overload.unwrap_or(0))] {
                endings.entry(FxBuildHasher.hash_one((&names[start..], overload))).or_default().push(id);
            }
        }
    }
    endings
}

fn names<'a>(outline: &'a Outline, path: &[SymbolId]) -> Vec<&'a str> {
    path.iter().flat_map(|&id| parts(&outline.symbols[id])).map(|(name, _)| name).collect()
}

/// The shortest usual path that names only `id` in its file: without namespaces if that will do.
pub fn print(grammar: Grammar, outline: &Outline, id: SymbolId) -> String {
    print_among(grammar, outline, id, 0..outline.symbols.len())
}

/// `others` has every symbol that the short path of `id` could name.
fn print_among(
    grammar: Grammar,
    outline: &Outline,
    id: SymbolId,
    mut others: impl Iterator<Item = SymbolId>,
) -> String {
    let symbol = &outline.symbols[id];
    let short = write_path(outline, &short_path(outline, id));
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
    if own_fit.is_none() || others.any(is_rival) { print_whole(outline, id) } else { short }
}

/// Without the namespaces around it.
fn short_path(outline: &Outline, id: SymbolId) -> Vec<SymbolId> {
    let mut path = outline.path(id);
    path.retain(|&part| part == id || !outline.symbols[part].kind.is_namespace());
    path
}

/// The path from the top of the file.
pub fn print_whole(outline: &Outline, id: SymbolId) -> String {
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

pub fn quoted_if_needed(name: &str) -> String {
    let is_plain =
        plain_length(name) == name.len() && !name.starts_with('`') && name.trim() == name && name != "operator";
    if is_plain || operator_length(name) == Some(name.len()) {
        name.to_owned()
    } else {
        format!("`{}`", name.replace('`', "``"))
    }
}
