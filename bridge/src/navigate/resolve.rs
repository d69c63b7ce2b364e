//! From a name path to the one symbol that it means.

use std::collections::HashMap;

use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Outline, Symbol, SymbolId};
use symbridge_cache::text::RelPath;

use super::Query;
use super::coverage::Coverage;
use super::find::{Found, KindFilter, Match, find};
use super::name_path::{self, NamePath};
use super::nearest::nearest;
use crate::error::Result;
use crate::workspace::Place;

/// Languages in which two callables of one name are two symbols. Elsewhere they are signatures of
/// one function, a getter and its setter, or alternatives.
const OVERLOADING_LANGUAGES: [&str; 6] = ["cpp", "csharp", "elixir", "java", "kotlin", "rust"];

pub(crate) enum Resolution {
    One(Target),
    None { nearest: Vec<Match>, coverage: Coverage },
    Several(Vec<Match>),
}

/// A symbol, with the text that each of its declarations is in.
#[derive(Clone)]
pub(crate) struct Target {
    /// Never empty.
    pub(crate) declarations: Vec<(Document, SymbolId)>,
}

impl Target {
    pub(crate) fn document(&self) -> &Document {
        &self.declarations[0].0
    }

    pub(crate) fn symbol(&self) -> &Symbol {
        let (document, id) = &self.declarations[0];
        &document.outline.symbols[*id]
    }

    pub(crate) fn owner(&self) -> Option<&Symbol> {
        let (document, id) = &self.declarations[0];
        Some(&document.outline.symbols[document.outline.parent(*id)?])
    }

    pub(crate) fn name_path(&self) -> String {
        let (document, id) = &self.declarations[0];
        name_path::print(document.grammar, &document.outline, *id)
    }
}

pub(crate) fn resolve(query: &Query, pattern: &NamePath, place: &Place) -> Result<Resolution> {
    let Found { mut matches, coverage } = find(query, pattern, place, &KindFilter::default())?;
    let Some(best) = matches.iter().map(|it| it.fit).min() else {
        return Ok(Resolution::None { nearest: nearest(query, pattern, place)?, coverage });
    };
    matches.retain(|it| it.fit == best);
    let mut described = Vec::new();
    for found in matches {
        let outline = query.workspace.outline(&found.file)?;
        described.push((outline.symbols[found.id].kind, identity(&found, &outline), found));
    }
    if described.iter().any(|(kind, ..)| kind.is_type()) {
        described.retain(|(kind, ..)| !matches!(kind, Kind::Constructor | Kind::Extension));
    }
    let mut numbers = HashMap::new();
    let mut symbols: Vec<Vec<Match>> = Vec::new();
    for (_, identity, found) in described {
        let number = *numbers.entry(identity).or_insert(symbols.len());
        symbols.resize_with(symbols.len().max(number + 1), Vec::new);
        symbols[number].push(found);
    }
    let [parts] = symbols.as_slice() else {
        return Ok(Resolution::Several(symbols.into_iter().flat_map(|parts| parts.into_iter().next()).collect()));
    };
    let declarations = parts.iter().map(|part| Ok((query.workspace.document(&part.file)?, part.id)));
    Ok(Resolution::One(Target { declarations: declarations.collect::<Result<_>>()? }))
}

/// Equal for the declarations of one symbol.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    language: &'static str,
    path: String,
    parameters: Option<Vec<Box<str>>>,
    /// Absent for what can be declared in several files, or several times.
    place: Option<(RelPath, Option<u32>)>,
}

fn identity(found: &Match, outline: &Outline) -> Identity {
    let (symbol, language) = (&outline.symbols[found.id], found.file.grammar.language());
    let overloads = OVERLOADING_LANGUAGES.contains(&language);
    let is_spread = symbol.is_partial || symbol.kind.is_namespace() || language == "cpp" || language == "ruby";
    let mut path = name_path::print_whole(outline, found.id);
    if symbol.overload.is_some() {
        path.truncate(path.rfind('[').unwrap_or(path.len()));
    }
    Identity {
        language,
        path,
        parameters: symbol.parameters.clone().filter(|_| overloads && !symbol.kind.is_type()),
        place: (!is_spread).then(|| (found.file.path.clone(), symbol.overload.filter(|_| overloads))),
    }
}
