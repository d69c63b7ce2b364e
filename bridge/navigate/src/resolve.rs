//! From a name path to the one symbol that it means.

use std::collections::HashMap;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::{Code, Error, Result};
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::{Kind, Outline, Symbol, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_workspace::{Place, Query, Workspace, changed_meanwhile, in_place};

use crate::find::{Found, KindFilter, Match, find};
use crate::listing::list_matches;
use crate::name_path;
use crate::name_path::NamePath;
use crate::occurrences::Site;
use crate::suggestions::suggest;

pub const PASS_ONE: &str = "Pass one of these as name_path, with its file as relative_path";

pub enum Resolution {
    One(Target),
    None,
    Several(Vec<Match>),
}

/// A symbol, with the text that each of its declarations is in.
#[derive(Clone)]
pub struct Target {
    /// Never empty.
    pub declarations: Vec<(Document, SymbolId)>,
}

impl Target {
    /// The symbol that `site` is in, with its other parts if it is partial. Blocks.
    pub fn around(query: &Query, site: &Site) -> Result<Self> {
        let document = query.workspace.document(&site.file)?;
        let id = site
            .symbol()
            .filter(|&id| id < document.outline.symbols.len())
            .ok_or_else(|| changed_meanwhile(&document.path))?;
        let whole_path = document.outline.symbols[id].is_partial.then(|| name_path::print_whole(&document.outline, id));
        if let Some(pattern) = whole_path.and_then(|path| NamePath::parse(&path).ok())
            && let Resolution::One(whole) = resolve(query, &pattern, &Place::everywhere())?
        {
            return Ok(whole);
        }
        Ok(Self { declarations: vec![(document, id)] })
    }

    /// Where to ask a server about it. Any part of a partial type will do, but it has to be a loaded one.
    pub fn loaded_name(&self, workspace: &Workspace) -> (&Document, u32) {
        let scope = workspace.dotnet_scope();
        let loaded = self.declarations.iter().find(|(document, _)| scope.loads(&document.file()));
        let (document, id) = loaded.unwrap_or(&self.declarations[0]);
        (document, document.outline.symbols[*id].name_span.start)
    }

    /// Whether `site` is its name in one of its declarations. A type's constructors count, since
    /// they are what `new Order()` resolves to.
    pub fn is_declared_at(&self, site: &Site) -> bool {
        let Some((at, kind)) = site.enclosing.filter(|_| site.is_declaration) else { return false };
        self.declarations.iter().filter(|(document, _)| document.path == site.file.path).any(|(document, id)| {
            let is_namesake =
                || document.outline.symbols.get(at).is_some_and(|it| it.name == document.outline.symbols[*id].name);
            at == *id || kind == Kind::Constructor && document.outline.parent(at) == Some(*id) && is_namesake()
        })
    }

    /// A write takes no wildcard's word for what it means.
    pub fn expect_exactly(&self, typed: &str) -> Result<()> {
        let (document, id) = &self.declarations[0];
        match NamePath::read(typed)?.fit_in(&document.path, document.grammar, &document.outline, *id) {
            Some(fit) if fit.name_match == name_path::NameMatch::Exact => Ok(()),
            _ => Err(Code::NotFound
                .error(format!("no symbol is called exactly {typed}. If you mean {}, pass that", self.name_path()))),
        }
    }

    pub fn document(&self) -> &Document {
        &self.declarations[0].0
    }

    pub fn language(&self) -> &'static Language {
        self.document().grammar.language()
    }

    pub fn symbol(&self) -> &Symbol {
        let (document, id) = &self.declarations[0];
        &document.outline.symbols[*id]
    }

    pub fn owner(&self) -> Option<&Symbol> {
        let (document, id) = &self.declarations[0];
        Some(&document.outline.symbols[document.outline.parent(*id)?])
    }

    pub fn name_path(&self) -> String {
        let (document, id) = &self.declarations[0];
        name_path::print(document.grammar, &document.outline, *id)
    }
}

pub fn resolve(query: &Query, pattern: &NamePath, place: &Place) -> Result<Resolution> {
    let mut matches = find(query, pattern, place, &KindFilter::default())?.matches;
    let Some(best) = matches.iter().map(|it| it.fit).min() else { return Ok(Resolution::None) };
    matches.retain(|it| it.fit == best);
    let mut described = Vec::new();
    for found in matches {
        query.cancelled.check()?;
        let (kind, identity) = found
            .view(&query.workspace, |outline, id| (outline.symbols[id].kind, identity(&found.file, outline, id)))?;
        described.push((kind, identity, found));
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

/// The error for a `text` that names nothing, with what could be meant. Blocks.
pub fn no_such_symbol(query: &Query, pattern: &NamePath, text: &str, place: &Place) -> Error {
    let describe = || {
        let Found { matches, coverage } = find(query, pattern, place, &KindFilter::default())?;
        let header = format!("no symbol {text}{} {coverage}", in_place(place));
        let offers = if matches.is_empty() { suggest(query, pattern, place)? } else { matches };
        Ok(match offers.as_slice() {
            [] => format!(
                "{header}. Look for it with find_symbol and substring_matching=true, or with get_symbol_info if it is a library's"
            ),
            offers => format!("{}\n{PASS_ONE}", list_matches(query, &format!("{header}. Nearest:"), offers)?),
        })
    };
    describe().map_or_else(|error| error, |message| Code::NotFound.error(message))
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

fn identity(file: &IndexedFile, outline: &Outline, id: SymbolId) -> Identity {
    let (symbol, language) = (&outline.symbols[id], file.grammar.language_name());
    let overloads = file.grammar.language().navigation.has_overloads;
    // The path leaves out a type that the file's name declares, so it says nothing across files.
    let has_parts = symbol.is_partial && file.grammar.implied_type(&file.path).is_none();
    let is_spread = has_parts || symbol.kind.is_namespace() || language == "cpp" || language == "ruby";
    let mut path = name_path::print_whole(outline, id);
    if symbol.overload.is_some() {
        path.truncate(path.rfind('[').unwrap_or(path.len()));
    }
    Identity {
        language,
        path,
        parameters: symbol.parameters.clone().filter(|_| overloads && !symbol.kind.is_type()),
        place: (!is_spread).then(|| (file.path.clone(), symbol.overload.filter(|_| overloads))),
    }
}
