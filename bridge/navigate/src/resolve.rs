//! This module goes from a name path to the one symbol that it means.

use std::collections::HashMap;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::{Code, Error, Result};
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::languages::Language;
use symbridge_cache::languages::rules::navigation::VisibleIn;
use symbridge_cache::syntax::{Kind, Outline, Symbol, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_workspace::{Place, Query, Workspace, changed_meanwhile, in_place};

use crate::find::{Found, KindFilter, Match, find};
use crate::listing::Shortlist;
use crate::name_path::{self, NameMatch, NamePath};
use crate::occurrences::Site;
use crate::suggestions::suggest;

/// The advice that follows a list of symbols to choose from.
pub const PASS_ONE: &str = "Pass one of these as name_path, with its file as relative_path";

/// What a name path means.
pub enum Resolution {
    One(Target),
    /// No declaration matches the path.
    None,
    /// The path is ambiguous. This has the first declaration of each symbol.
    Several(Vec<Match>),
}

/// A symbol, with the text that each of its declarations is in.
#[derive(Clone)]
pub struct Target {
    /// There is at least one. A partial class has several, as has a C++ function with its prototype.
    pub declarations: Vec<(Document, SymbolId)>,
}

/// Finds the symbol in `place` that fits `pattern` best. Blocks.
pub fn resolve(query: &Query, pattern: &NamePath, place: &Place) -> Result<Resolution> {
    let mut matches = find(query, pattern, place, &KindFilter::default())?.matches;
    // Only the closest matches compete. If `Repo` and `Repo<T>` are both declared, `Repo` means the first.
    let Some(best_fit) = matches.iter().map(|found| found.fit).min() else { return Ok(Resolution::None) };
    matches.retain(|found| found.fit == best_fit);

    let symbols = group_by_symbol(query, matches)?;
    let [parts] = symbols.as_slice() else {
        let first_parts = symbols.into_iter().filter_map(|parts| parts.into_iter().next());
        return Ok(Resolution::Several(first_parts.collect()));
    };

    let mut declarations = Vec::new();
    for part in parts {
        declarations.push((query.workspace.document(&part.file)?, part.id));
    }
    Ok(Resolution::One(Target { declarations }))
}

/// Makes the error for a path that names nothing, with what could be meant. `text` is the path as it was typed. Blocks.
pub fn no_such_symbol(query: &Query, pattern: &NamePath, text: &str, place: &Place) -> Error {
    match explain_no_such_symbol(query, pattern, text, place) {
        Ok(message) => Code::NotFound.error(message),
        Err(error) => error,
    }
}

fn explain_no_such_symbol(query: &Query, pattern: &NamePath, text: &str, place: &Place) -> Result<String> {
    let Found { matches, coverage } = find(query, pattern, place, &KindFilter::default())?;
    let header = format!("no symbol {text}{} {coverage}", in_place(place));
    // There can be matches although the caller found none. An edit takes only an exact name, and so finds nothing for `Add*`.
    let suggestions = if matches.is_empty() { suggest(query, pattern, place)? } else { matches };
    if suggestions.is_empty() {
        return Ok(format!(
            "{header}. Look for it with find_symbol and substring_matching=true, or with get_symbol_info if it is a library's"
        ));
    }
    let list = Shortlist::of(&query.workspace, &suggestions)?.text(&format!("{header}. Nearest:"));
    Ok(format!("{list}\n{PASS_ONE}"))
}

impl Target {
    /// Returns the symbol that `site` is in, with its other parts if it is partial. Blocks.
    pub fn around(query: &Query, site: &Site) -> Result<Self> {
        let document = query.workspace.document(&site.file)?;
        let id = match site.symbol() {
            Some(id) if id < document.outline.symbols.len() => id,
            _ => return Err(changed_meanwhile(&document.path)),
        };
        // The whole path of one part finds all the parts, in whichever files they are.
        if document.outline.symbols[id].is_partial
            && let Ok(pattern) = NamePath::parse(&name_path::print_whole(&document.outline, id))
            && let Resolution::One(whole) = resolve(query, &pattern, &Place::everywhere())?
        {
            return Ok(whole);
        }
        Ok(Self { declarations: vec![(document, id)] })
    }

    /// The document of its first declaration.
    pub fn document(&self) -> &Document {
        &self.declarations[0].0
    }

    /// The id of its first declaration in [`Self::document`].
    pub fn id(&self) -> SymbolId {
        self.declarations[0].1
    }

    /// Its first declaration.
    pub fn symbol(&self) -> &Symbol {
        &self.document().outline.symbols[self.id()]
    }

    /// The declaration around its first one, such as the class of a method.
    pub fn owner(&self) -> Option<&Symbol> {
        let outline = &self.document().outline;
        Some(&outline.symbols[outline.parent(self.id())?])
    }

    pub fn language(&self) -> &'static Language {
        self.document().grammar.language()
    }

    /// The path by which answers name it.
    pub fn name_path(&self) -> String {
        let document = self.document();
        name_path::print(document.grammar, &document.outline, self.id())
    }

    /// The document and offset at which to ask a server about it.
    ///
    /// Any part of a partial type will do, but it has to be one that the server has loaded.
    pub fn loaded_name(&self, workspace: &Workspace) -> (&Document, u32) {
        let scope = workspace.dotnet_scope();
        let loaded = self.declarations.iter().find(|(document, _)| scope.loads(&document.file()));
        let (document, id) = loaded.unwrap_or(&self.declarations[0]);
        (document, document.outline.symbols[*id].name_span.start)
    }

    /// Says in which files the language lets code name this symbol.
    pub(crate) fn visible_in(&self) -> VisibleIn {
        let rules = &self.language().navigation;
        let document = self.document();
        // All that a stub declares is exported, and a template is one part of a type that has others.
        let is_stub = rules.stub_endings.iter().any(|ending| document.path.as_str().ends_with(ending));
        let is_in_one_file = self.declarations.iter().all(|(other, _)| other.path == document.path);
        if is_stub || !document.grammar.can_parse() || !is_in_one_file {
            return VisibleIn::Project;
        }
        let of_each =
            self.declarations.iter().map(|(_, id)| (rules.visible_in)(document.source.text(), &document.outline, *id));
        of_each.max().unwrap_or(VisibleIn::Project)
    }

    /// Whether `site` is its name in one of its declarations. A type's constructors count, since
    /// they are what `new Order()` resolves to.
    pub fn is_declared_at(&self, site: &Site) -> bool {
        if !site.is_declaration {
            return false;
        }
        let Some((declared, kind)) = site.enclosing else { return false };
        for (document, id) in &self.declarations {
            if document.path != site.file.path {
                continue;
            }
            let is_its_constructor = kind == Kind::Constructor && is_named_after(&document.outline, declared, *id);
            if declared == *id || is_its_constructor {
                return true;
            }
        }
        false
    }

    /// Fails unless the path `typed` spells out its name. A write must not rest on what a wildcard happens to match.
    pub fn expect_exactly(&self, typed: &str) -> Result<()> {
        let document = self.document();
        let fit = NamePath::read(typed)?.fit_in(&document.path, document.grammar, &document.outline, self.id());
        if fit.is_some_and(|fit| fit.name_match == NameMatch::Exact) {
            return Ok(());
        }
        let meant = self.name_path();
        Err(Code::NotFound.error(format!("no symbol is called exactly {typed}. If you mean {meant}, pass that")))
    }
}

/// Whether `member` is directly in `owner`, and has its name.
fn is_named_after(outline: &Outline, member: SymbolId, owner: SymbolId) -> bool {
    outline.parent(member) == Some(owner)
        && outline.symbols.get(member).is_some_and(|member| member.name == outline.symbols[owner].name)
}

/// A declaration that a path may mean.
struct Candidate {
    kind: Kind,
    identity: Identity,
    found: Match,
}

/// Puts the declarations of each symbol together, and keeps the symbols in the order of their first ones.
fn group_by_symbol(query: &Query, matches: Vec<Match>) -> Result<Vec<Vec<Match>>> {
    let mut candidates = Vec::new();
    for found in matches {
        query.cancelled.check()?;
        let describe =
            |outline: &Outline, id: SymbolId| (outline.symbols[id].kind, Identity::of(&found.file, outline, id));
        let (kind, identity) = found.view(&query.workspace, describe)?;
        candidates.push(Candidate { kind, identity, found });
    }
    // The name of a type means the type, although its constructors and `impl` blocks have that name too.
    if candidates.iter().any(|candidate| candidate.kind.is_type()) {
        candidates.retain(|candidate| !matches!(candidate.kind, Kind::Constructor | Kind::Extension));
    }

    let mut positions = HashMap::new();
    let mut symbols: Vec<Vec<Match>> = Vec::new();
    for Candidate { identity, found, .. } in candidates {
        let position = *positions.entry(identity).or_insert(symbols.len());
        if position == symbols.len() {
            symbols.push(Vec::new());
        }
        symbols[position].push(found);
    }
    Ok(symbols)
}

/// Two declarations belong to one symbol if their identities are equal.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    language: &'static Language,
    /// The whole name path, without an overload's number.
    path: String,
    /// The parameters, if they tell overloads apart.
    parameters: Option<Vec<Box<str>>>,
    /// The file and the overload's number. It is `None` for what can be declared in several files or several times,
    /// such as a partial class, a namespace, or a C++ function with its prototype.
    place: Option<(RelPath, Option<u32>)>,
}

impl Identity {
    fn of(file: &IndexedFile, outline: &Outline, id: SymbolId) -> Self {
        let symbol = &outline.symbols[id];
        let language = file.grammar.language();
        let rules = &language.navigation;

        let mut path = name_path::print_whole(outline, id);
        if symbol.overload.is_some()
            && let Some(bracket) = path.rfind('[')
        {
            path.truncate(bracket);
        }
        // A type's parameters are those of its primary constructor, which only one part of a partial class writes.
        let parameters = if rules.has_overloads && !symbol.kind.is_type() { symbol.parameters.clone() } else { None };

        // The path of a member of `Cart.razor` lacks `Cart`, so an equal path in another file may be of another type.
        let has_parts = symbol.is_partial && file.grammar.implied_type(&file.path).is_none();
        let place = if has_parts || symbol.kind.is_namespace() || rules.allows_redeclaration {
            None
        } else {
            // In a language without overloads, numbered declarations such as a getter and its setter are one symbol.
            let overload = if rules.has_overloads { symbol.overload } else { None };
            Some((file.path.clone(), overload))
        };
        Self { language, path, parameters, place }
    }
}
