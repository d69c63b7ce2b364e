//! This file decides whether a symbol matches a name path, and how closely.

use symbridge_cache::languages::Language;
use symbridge_cache::languages::rules::navigation::Modules;
use symbridge_cache::syntax::{Grammar, Outline, Symbol, SymbolId};
use symbridge_cache::text::RelPath;

use super::pattern::NamePath;
use super::segment::NameMatch;

/// How closely a symbol matches a name path. The lesser of two is the closer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    /// How the last name matches.
    pub name_match: NameMatch,
    /// The path's first names are those of the file or its folders, as `lines` is in `lines/count` for `lines.rs`.
    pub(crate) is_by_module: bool,
    /// A type on the path has type parameters that were not written, as `Repo<T>` has for `Repo`.
    pub(crate) skips_type_parameters: bool,
}

/// One name on a symbol's path.
pub(super) struct Part<'a> {
    pub(super) name: &'a str,
    /// It is `None` if the name is only a qualifier, as `Shop` is in `namespace Shop.Core`.
    pub(super) symbol: Option<&'a Symbol>,
}

impl NamePath {
    /// Matches the symbol `id` by the declarations around it alone.
    pub fn fit(&self, grammar: Grammar, outline: &Outline, id: SymbolId) -> Option<Fit> {
        self.fit_below(None, grammar, outline, id)
    }

    /// Matches like [`Self::fit`], but the path may also begin with names that the file gives.
    ///
    /// Those are its module, as in `lines::count` for `lines.rs`, or the type that its name declares, as in
    /// `Cart/Increment` for `Cart.razor`.
    pub fn fit_in(&self, file: &RelPath, grammar: Grammar, outline: &Outline, id: SymbolId) -> Option<Fit> {
        // An absolute path begins at the top of the file's text, as it is printed.
        let owner = if self.is_absolute { None } else { grammar.implied_type(file) };
        self.fit_below(owner, grammar, outline, id).or_else(|| self.fit_by_module(file, grammar, outline, id))
    }

    /// Matches the segments against the end of the symbol's whole path.
    ///
    /// `owner` is a type that stands around the whole outline, such as `Cart` for `Cart.razor`.
    fn fit_below(&self, owner: Option<&str>, grammar: Grammar, outline: &Outline, id: SymbolId) -> Option<Fit> {
        let name_match = self.leaf.match_name(&outline.symbols[id].name)?;

        let mut whole_path = Vec::new();
        if let Some(name) = owner {
            whole_path.push(Part { name, symbol: None });
        }
        whole_path.extend(parts(outline, &outline.path(id)));
        // `Cart/Add` leaves out one name of `Shop/Cart/Add`. A pattern that is longer than the path cannot match.
        let skipped = whole_path.len().checked_sub(self.outer.len() + 1)?;
        if self.is_absolute && skipped > 0 {
            return None;
        }

        let mut skips_type_parameters = false;
        let segments = self.outer.iter().chain([&self.leaf]);
        for (segment, part) in segments.zip(&whole_path[skipped..]) {
            segment.match_name(part.name)?;
            let Some(symbol) = part.symbol else { continue };
            if !segment.accepts(grammar.language(), symbol) {
                return None;
            }
            skips_type_parameters |= segment.type_arguments.is_none() && is_generic_type(symbol);
        }
        Some(Fit { name_match, is_by_module: false, skips_type_parameters })
    }

    /// Tries each way to split the path into the end of the file's module and a path from the top of the file.
    ///
    /// In `src/text/lines.rs`, `text::lines::Counter::add` splits into `text::lines` and `/Counter/add`.
    fn fit_by_module(&self, file: &RelPath, grammar: Grammar, outline: &Outline, id: SymbolId) -> Option<Fit> {
        if self.outer.is_empty() || !self.matches_leaf(&outline.symbols[id].name) {
            return None;
        }
        let language = grammar.language();
        let module = module_path(file, language);

        // A path may begin with a keyword for the root module, such as Rust's `crate`, which takes one more segment.
        for count in 1..=self.outer.len().min(module.len() + 1) {
            let (module_segments, rest) = self.outer.split_at(count);
            let mut names: Vec<&str> = module_segments.iter().map(|segment| segment.name.as_str()).collect();
            names.retain(|&name| Some(name) != language.navigation.root_module_keyword);
            // The keyword alone leaves no name, and an empty list would fit the module of every file.
            if names.is_empty() || !module.ends_with(&names) {
                continue;
            }
            let in_file = Self { is_absolute: true, outer: rest.to_vec(), leaf: self.leaf.clone() };
            if let Some(fit) = in_file.fit(grammar, outline, id) {
                return Some(Fit { is_by_module: true, ..fit });
            }
        }
        None
    }
}

/// Lists the names on `path`, each symbol's qualifiers before its own name.
pub(super) fn parts<'a>(outline: &'a Outline, path: &[SymbolId]) -> impl Iterator<Item = Part<'a>> {
    path.iter().flat_map(|&id| parts_of(&outline.symbols[id]))
}

fn parts_of(symbol: &Symbol) -> impl Iterator<Item = Part<'_>> {
    let qualifiers = symbol.qualifiers.iter().map(|name| Part { name, symbol: None });
    qualifiers.chain([Part { name: &symbol.name, symbol: Some(symbol) }])
}

pub(super) fn is_generic_type(symbol: &Symbol) -> bool {
    symbol.kind.is_type() && !symbol.type_parameters.is_empty()
}

/// The names by which code reaches the file, outermost first: `text` and `lines` for `src/text/lines.rs`.
fn module_path<'a>(file: &'a RelPath, language: &Language) -> Vec<&'a str> {
    let own_name = match language.navigation.modules {
        Modules::Declared => return Vec::new(),
        Modules::Folders => None,
        // A file such as `mod.rs` or `__init__.py` stands for its folder.
        Modules::Files { folder_stems } if folder_stems.contains(&file.stem()) => None,
        Modules::Files { .. } => Some(file.stem()),
    };
    let mut names: Vec<&str> = file.as_str().split('/').collect();
    // Neither the file's name with its extension nor a folder `src` is ever written in code.
    names.pop();
    names.retain(|&folder| folder != "src");
    names.extend(own_name);
    names
}
