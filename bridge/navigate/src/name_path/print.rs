//! This file prints the name path of a symbol, such that reading it back finds that symbol.
//!
//! The *short* path leaves out namespaces: `Cart/Add`. If that could also mean another symbol of the file, the *whole*
//! path is printed: `/Shop/Cart/Add`.

use std::fmt::Write;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Grammar, Kind, Outline, Symbol, SymbolId};

use super::matching::{is_generic_type, parts};
use super::parse::{operator_length, plain_length};
use super::pattern::NamePath;

/// A file with fewer symbols is searched faster than it is indexed.
const INDEXED_FROM: usize = 256;

/// Prints a path that names only `id` in its file. It is the short path if that will do, and otherwise the whole one.
pub fn print(grammar: Grammar, outline: &Outline, id: SymbolId) -> String {
    print_among(grammar, outline, id, 0..outline.symbols.len())
}

/// Prints the path from the top of the file, such as `/Shop/Cart/Add`.
pub fn print_whole(outline: &Outline, id: SymbolId) -> String {
    format!("/{}", write_path(outline, &outline.path(id)))
}

/// Puts `name` in backticks if it would otherwise not be read back as this one name.
pub fn quoted_if_needed(name: &str) -> String {
    // A name that is just `operator` could run into the separator after it: `operator/$id` begins with `operator/`.
    let is_plain =
        plain_length(name) == name.len() && !name.starts_with('`') && name.trim() == name && name != "operator";
    if is_plain || operator_length(name) == Some(name.len()) {
        name.to_owned()
    } else {
        format!("`{}`", name.replace('`', "``"))
    }
}

/// Prints the paths of many symbols of one file. Unlike [`print`], it does not go through all the others for each.
pub struct Printer {
    grammar: Grammar,
    outline: Arc<Outline>,
    /// The symbols whose paths end in a certain way, by [`hash_of_ending`].
    by_ending: OnceLock<FxHashMap<u64, Vec<SymbolId>>>,
}

impl Printer {
    pub fn new(document: &Document) -> Self {
        Self { grammar: document.grammar, outline: document.outline.clone(), by_ending: OnceLock::new() }
    }

    /// Returns the same path as [`print`].
    pub fn print(&self, id: SymbolId) -> String {
        let outline = &*self.outline;
        if outline.symbols.len() < INDEXED_FROM {
            return print(self.grammar, outline, id);
        }
        let ending = hash_of_ending(&names(outline, &short_path(outline, id)), outline.symbols[id].overload);
        let by_ending = self.by_ending.get_or_init(|| index_by_ending(outline));
        let candidates = by_ending.get(&ending).map(Vec::as_slice).unwrap_or_default();
        print_among(self.grammar, outline, id, candidates.iter().copied())
    }
}

/// Lists each symbol under every ending of its path: `Add`, `Cart/Add` and `Shop/Cart/Add`.
fn index_by_ending(outline: &Outline) -> FxHashMap<u64, Vec<SymbolId>> {
    let mut by_ending = FxHashMap::<u64, Vec<SymbolId>>::default();
    for (id, symbol) in outline.symbols.iter().enumerate() {
        let names = names(outline, &outline.path(id));
        for start in 0..names.len() {
            // A path without a number fits every overload.
            for overload in [None, Some(symbol.overload.unwrap_or(0))] {
                by_ending.entry(hash_of_ending(&names[start..], overload)).or_default().push(id);
            }
        }
    }
    by_ending
}

/// Hashes the last names of a path and an overload's number. A collision only adds a candidate to be checked.
fn hash_of_ending(names: &[&str], overload: Option<u32>) -> u64 {
    FxBuildHasher.hash_one((names, overload))
}

fn names<'a>(outline: &'a Outline, path: &[SymbolId]) -> Vec<&'a str> {
    parts(outline, path).map(|part| part.name).collect()
}

/// Prints the short path of `id`, or the whole path if the short one fits another of `candidates` at least as closely.
///
/// `candidates` must hold every symbol that the short path of `id` could name.
fn print_among(
    grammar: Grammar,
    outline: &Outline,
    id: SymbolId,
    candidates: impl Iterator<Item = SymbolId>,
) -> String {
    let short = write_path(outline, &short_path(outline, id));
    let Ok(pattern) = NamePath::parse(&short) else { return print_whole(outline, id) };
    let Some(own_fit) = pattern.fit(grammar, outline, id) else { return print_whole(outline, id) };

    for other in candidates {
        if other != id
            && competes_with(&outline.symbols[other], &outline.symbols[id])
            && pattern.fit(grammar, outline, other).is_some_and(|fit| fit <= own_fit)
        {
            return print_whole(outline, id);
        }
    }
    short
}

/// Whether a path that matches both would leave it unclear that `symbol` is meant.
fn competes_with(rival: &Symbol, symbol: &Symbol) -> bool {
    // `impl Order` is printed as `Order` although that path means the type, so the type is no rival of the block.
    let is_extension_of_rival = symbol.kind == Kind::Extension && gives_way(symbol, rival);
    rival.name == symbol.name && !gives_way(rival, symbol) && !is_extension_of_rival
}

/// Whether `symbol` gives way to `other`, so that a path that matches both still means `other`.
///
/// A constructor and an `impl` block give way to their type. The parts of a partial type or of a namespace give way to
/// each other, since they are one symbol.
fn gives_way(symbol: &Symbol, other: &Symbol) -> bool {
    if matches!(symbol.kind, Kind::Constructor | Kind::Extension) && other.kind.is_type() {
        return true;
    }
    is_declared_in_parts(symbol) && is_declared_in_parts(other) && symbol.kind == other.kind
}

fn is_declared_in_parts(symbol: &Symbol) -> bool {
    let is_partial_type = symbol.is_partial && symbol.kind.is_type();
    is_partial_type || symbol.kind.is_container() || symbol.kind == Kind::Extension
}

/// The path of `id` without the namespaces around it.
fn short_path(outline: &Outline, id: SymbolId) -> Vec<SymbolId> {
    let mut path = outline.path(id);
    path.retain(|&part| part == id || !outline.symbols[part].kind.is_namespace());
    path
}

/// Joins the names on `path`, with the type parameters of types and the last symbol's overload: `Repo<T>/Find[1]`.
fn write_path(outline: &Outline, path: &[SymbolId]) -> String {
    let mut text = String::new();
    for part in parts(outline, path) {
        if !text.is_empty() {
            text.push('/');
        }
        text.push_str(&quoted_if_needed(part.name));
        if let Some(symbol) = part.symbol
            && is_generic_type(symbol)
        {
            let _ = write!(text, "<{}>", symbol.type_parameters.join(","));
        }
    }
    if let Some(number) = path.last().and_then(|&id| outline.symbols[id].overload) {
        let _ = write!(text, "[{number}]");
    }
    text
}
