//! The files in which a change can cause an error, by the index alone.
//!
//! Code can depend on a declaration only by naming it, or by naming something whose own surface
//! depends on it. So names spread from the changed declarations until no new one is reached.

use std::collections::{HashSet, VecDeque};

use rayon::prelude::*;
use similar::{DiffOp, DiffTag};
use symbridge_base::coverage::Coverage;
use symbridge_base::diff::compare;
use symbridge_base::gap::Gap;
use symbridge_cache::index::{Document, NameQuery};
use symbridge_cache::syntax::{Kind, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::{find_whole, words};
use symbridge_navigate::aliases::alias_given;
use symbridge_navigate::find::{KindFilter, find};
use symbridge_navigate::name_path::{NamePath, print_whole};
use symbridge_navigate::occurrences::{Site, occurrences};
use symbridge_workspace::{Place, Query};

use crate::{EditedFile, surface};

/// Past this, listing every file is quicker than following the names.
const MAX_NAMES: usize = 300;
/// Lines that can change what names mean in any file.
const FAR_REACHING: [&str; 11] = [
    "global using",
    "[assembly",
    "[module",
    "export *",
    "import *",
    "::*",
    "#define",
    "#undef",
    "#include",
    "declare global",
    "__all__",
];
/// C# calls these without their being named.
const CALLED_BY_SHAPE: [&str; 29] = [
    "this",
    "Add",
    "Cast",
    "Count",
    "Current",
    "Deconstruct",
    "Dispose",
    "DisposeAsync",
    "GetAsyncEnumerator",
    "GetAwaiter",
    "GetEnumerator",
    "GetPinnableReference",
    "GetResult",
    "GroupBy",
    "GroupJoin",
    "IsCompleted",
    "Join",
    "Length",
    "MoveNext",
    "MoveNextAsync",
    "OrderBy",
    "OrderByDescending",
    "Select",
    "SelectMany",
    "Slice",
    "ThenBy",
    "ThenByDescending",
    "Where",
    "OnCompleted",
];

pub(crate) struct Dependents {
    /// Nearest first, without the changed files.
    pub(crate) paths: Vec<RelPath>,
    pub(crate) gaps: Vec<Gap>,
}

/// What has changed about a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reach {
    /// Only code that says it can break.
    Uses,
    /// A member of this type: so can its other parts, and the types that derive from it.
    Heirs,
    /// So can code that gets a value of it from any declaration that shows it.
    Values,
    /// The stem of a file, which importers may give any name.
    Module,
}

struct Spread<'a> {
    query: &'a Query,
    language: &'static str,
    pending: VecDeque<(String, Reach)>,
    seen: HashSet<(String, Reach)>,
    paths: Vec<RelPath>,
    has_changed_surface: bool,
    reaches_all: bool,
    coverage: Coverage,
}

/// `files` are of one language. Names cannot show every rule of a language, so if that has at most
/// `few` files, a changed surface reaches them all. Blocks.
pub(crate) fn dependents(query: &Query, files: &[EditedFile], few: usize) -> Dependents {
    let language = files
        .iter()
        .flat_map(|it| it.after.iter().chain(&it.before))
        .next()
        .map_or("", |it| it.grammar.language_name());
    let (pending, seen, paths, coverage) = (VecDeque::new(), HashSet::new(), Vec::new(), Coverage::complete());
    let mut spread =
        Spread { query, language, pending, seen, paths, has_changed_surface: false, reaches_all: false, coverage };
    files.iter().for_each(|file| spread.start_from(file));
    while let Some((name, reach)) = spread.pending.pop_front().filter(|_| !query.cancelled.is_cancelled()) {
        if spread.seen.len() - spread.pending.len() > MAX_NAMES {
            spread.reaches_all = true;
            break;
        }
        spread.follow(&name, reach);
    }
    let (index, scope) = (&query.workspace.index, query.workspace.dotnet_scope());
    let is_parsed = |path: &RelPath| index.grammar_of(path).is_some_and(|it| it.can_parse());
    let is_loaded = |path: &RelPath| language != "csharp" || scope.covers(path);
    let rest = if spread.reaches_all || spread.has_changed_surface { spread.sources() } else { Vec::new() };
    let rest = if spread.reaches_all || rest.len() <= few { rest } else { Vec::new() };
    let mut listed: HashSet<RelPath> = files.iter().map(|file| file.path.clone()).collect();
    let mut paths = spread.paths;
    paths.extend(rest.into_iter().filter(|path| is_parsed(path) && is_loaded(path)));
    paths.retain(|path| listed.insert(path.clone()));
    let templates: Vec<RelPath> = paths.extract_if(.., |path| !is_parsed(path)).collect();
    let unloaded: Vec<RelPath> = paths.extract_if(.., |path| !is_loaded(path)).collect();
    let mut gaps = spread.coverage.into_gaps();
    if !templates.is_empty() {
        gaps.push(Gap::DependentsNotRead { paths: templates });
    }
    if !unloaded.is_empty() {
        gaps.push(Gap::DependentsNotLoaded { paths: unloaded });
    }
    Dependents { paths, gaps }
}

impl Spread<'_> {
    fn start_from(&mut self, file: &EditedFile) {
        let sides = [&file.before, &file.after].map(Option::as_ref);
        self.reaches_all |= sides.iter().flatten().any(|it| !it.grammar.can_parse() || it.outline.skip.is_some());
        let [old_lines, new_lines] = sides.map(|it| it.map(surface::loose_lines).unwrap_or_default());
        let (removed, added) = (only_in(&old_lines, &new_lines), only_in(&new_lines, &old_lines));
        self.reaches_all |= removed.iter().chain(&added).any(|line| FAR_REACHING.iter().any(|it| line.contains(it)));
        self.has_changed_surface |= old_lines != new_lines;
        // Without any import or export, a TypeScript file declares globals.
        let is_module = |it: Option<&Document>| {
            it.is_none_or(|it| words(it.source.text()).any(|word| word == "import" || word == "export"))
        };
        self.reaches_all |= self.language == "typescript" && is_module(sides[0]) != is_module(sides[1]);
        // Without an import, every declaration may mean something else, and a name may be exported no more.
        let has_lost_lines = removed.iter().any(|line| words(line).next().is_some());
        if has_lost_lines && self.language != "csharp" {
            let kept: HashSet<&str> = new_lines.iter().flat_map(|line| words(line)).collect();
            removed
                .iter()
                .flat_map(|line| words(line))
                .filter(|it| !kept.contains(it))
                .for_each(|it| self.add(it, Reach::Values));
            self.add(module_name(&file.path), Reach::Module);
        }
        let [old, new] = sides.map(|it| it.map(surface::declarations).unwrap_or_default());
        // Order counts, as it does for positional arguments and enum values.
        let steps = compare(&Vec::from_iter(old.iter().map(|it| &it.1)), &Vec::from_iter(new.iter().map(|it| &it.1)));
        for (tag, from, to) in
            steps.iter().map(DiffOp::as_tag_tuple).filter(|it| it.0 != DiffTag::Equal || has_lost_lines)
        {
            for (document, changed) in
                sides.into_iter().zip([&old[from], &new[to]]).filter_map(|(it, all)| Some((it?, all)))
            {
                for (id, _) in changed {
                    self.has_changed_surface = true;
                    if !document.outline.symbols[*id].kind.is_namespace() {
                        self.taint(document, *id, true);
                    } else if tag != DiffTag::Equal && !self.is_declared_elsewhere(document, *id) {
                        self.add(&document.outline.symbols[*id].name, Reach::Uses);
                    }
                }
            }
        }
    }

    /// Whether another file has this namespace too, so that it neither comes nor goes.
    fn is_declared_elsewhere(&self, document: &Document, id: SymbolId) -> bool {
        let kinds = KindFilter { include: Some(vec![document.outline.symbols[id].kind]), exclude: Vec::new() };
        let found = NamePath::read(&print_whole(&document.outline, id))
            .and_then(|path| find(self.query, &path, &Place::everywhere(), &kinds));
        found.is_ok_and(|found| found.matches.iter().any(|it| it.file.path != document.path))
    }

    /// Notes that the surface of `id` has changed, or if not `is_direct`, shows something that has.
    fn taint(&mut self, document: &Document, id: SymbolId, is_direct: bool) {
        let (outline, symbol) = (&document.outline, &document.outline.symbols[id]);
        let owner = outline
            .path(id)
            .into_iter()
            .rev()
            .nth(1)
            .map(|it| &outline.symbols[it])
            .filter(|it| !it.kind.is_namespace());
        let owner = owner.map(|it| &*it.name).or(symbol.qualifiers.last().map(|it| &**it));
        let is_csharp = self.language == "csharp";
        let is_unnamed_in_use = matches!(symbol.kind, Kind::Constructor | Kind::Operator)
            || symbol.name.starts_with("__")
            || is_csharp
                && (CALLED_BY_SHAPE.contains(&&*symbol.name) || words(&symbol.signature).any(|it| it == "required"));
        let is_extension = symbol.signature.contains("(this ")
            || outline.parent(id).is_some_and(|it| outline.symbols[it].is_transparent);
        self.reaches_all |= is_csharp && is_unnamed_in_use && is_extension;
        if owner.is_none()
            || !matches!(symbol.kind, Kind::Constructor | Kind::Operator) && !symbol.name.starts_with("__")
        {
            let shows_values = !is_csharp || symbol.kind.is_type() || symbol.kind == Kind::Constant;
            self.add(&symbol.name, if shows_values { Reach::Values } else { Reach::Uses });
            symbol.name.strip_suffix("Attribute").into_iter().for_each(|short| self.add(short, Reach::Uses));
        }
        // What a struct holds decides where it may be used.
        let is_layout =
            !symbol.kind.is_callable() && outline.parent(id).is_some_and(|it| outline.symbols[it].kind == Kind::Struct);
        match owner {
            Some(owner) if is_unnamed_in_use || is_direct && is_layout || is_direct && !is_csharp => {
                self.add(owner, Reach::Values);
                owner.strip_suffix("Attribute").into_iter().for_each(|short| self.add(short, Reach::Uses));
            }
            Some(owner) if is_direct => self.add(owner, Reach::Heirs),
            _ => {}
        }
        let text = document.source.text();
        if self.language == "typescript" && (text.contains("export default") || text.contains("module.exports")) {
            self.add(module_name(&document.path), Reach::Module);
        }
    }

    fn add(&mut self, name: &str, reach: Reach) {
        if !name.is_empty() && self.seen.insert((name.to_owned(), reach)) {
            self.pending.push_back((name.to_owned(), reach));
        }
    }

    fn follow(&mut self, name: &str, reach: Reach) {
        if reach == Reach::Module {
            return self.follow_module(name);
        }
        let (query, language) = (self.query, self.language);
        let is_ours =
            |path: &RelPath| query.workspace.index.grammar_of(path).is_some_and(|it| it.language_name() == language);
        if reach != Reach::Uses {
            // The other parts of a partial type, and whatever it may now collide with.
            let declaring = query.with_parse_budget(|patience| {
                query.workspace.index.declaring(&NameQuery::Exact(name), &[], &RelPath::root(), patience)
            });
            self.paths.extend(declaring.files.into_iter().map(|file| file.path).filter(is_ours));
        }
        let sites = occurrences(query, name, is_ours, &mut self.coverage);
        for sites in sites.chunk_by(|a, b| a.file.path == b.file.path) {
            let Ok(document) = query.workspace.document(&sites[0].file) else {
                self.paths.push(sites[0].file.path.clone());
                continue;
            };
            let is_affected = sites.iter().filter(|site| self.follow_site(&document, site, name, reach)).count() > 0;
            self.paths.extend(is_affected.then_some(document.path));
        }
    }

    /// Returns whether the place itself may break.
    fn follow_site(&mut self, document: &Document, site: &Site, name: &str, reach: Reach) -> bool {
        if site.is_import {
            alias_given(document, site.offset, name).iter().for_each(|alias| self.add(alias, reach));
        }
        let Some(id) = site.symbol().map(|id| surface::outermost_member(&document.outline, id)) else {
            return reach != Reach::Heirs;
        };
        let symbol = &document.outline.symbols[id];
        let is_in = |text: &str| words(text).any(|word| word == name);
        let shows_only_signature =
            surface::hides_body(document, symbol) || self.language == "csharp" && !symbol.signature.contains('…');
        match reach {
            Reach::Heirs if symbol.kind.is_type() && symbol.bases.iter().any(|base| is_in(base)) => {
                self.add(&symbol.name, reach)
            }
            Reach::Heirs => return false,
            Reach::Values if !shows_only_signature || is_in(&symbol.signature) => self.taint(document, id, false),
            _ => {}
        }
        true
    }

    /// The index knows no words in strings, so the texts are searched.
    fn follow_module(&mut self, stem: &str) {
        let index = &self.query.workspace.index;
        let cancelled = &self.query.cancelled;
        let holds = |path: &RelPath| {
            !cancelled.is_cancelled() && index.read_source(path).is_ok_and(|source| source.text().contains(stem))
        };
        let holders: Vec<RelPath> = self.sources().into_par_iter().filter(holds).collect();
        for document in holders.iter().filter_map(|path| index.read(path).ok()) {
            let (outline, text) = (&document.outline, document.source.text());
            for at in find_whole(text, stem, &[]).map(|at| at as u32) {
                let import = outline.import_at(at);
                let is_path = self.language == "typescript" && text[..at as usize].ends_with('/');
                if import.is_some() || is_path {
                    self.paths.push(document.path.clone());
                }
                if !is_path {
                    continue;
                } else if let Some(id) = Site::at(&document, at).symbol() {
                    self.taint(&document, surface::outermost_member(outline, id), false);
                    continue;
                }
                // An `export { default as A } from` has its clause noted as the import.
                let start = outline
                    .imports
                    .iter()
                    .rfind(|import| import.span.start <= at)
                    .map_or(at, |import| import.span.start);
                let statement = text[start as usize..at as usize].split(['"', '\'']).next().unwrap_or_default();
                let (outer, inner) = statement.split_once('{').unwrap_or((statement, ""));
                let renamed = inner.split_once("default as ").and_then(|(_, rest)| words(rest).next());
                let bound = words(outer).filter(|it| !matches!(*it, "import" | "from" | "as" | "type" | "require"));
                bound.chain(renamed).for_each(|name| self.add(name, Reach::Values));
            }
        }
    }

    fn sources(&self) -> Vec<RelPath> {
        let all = self.query.workspace.index.source_sizes(&RelPath::root()).into_iter();
        all.filter(|(_, grammar, _)| grammar.language_name() == self.language).map(|(path, ..)| path).collect()
    }
}

fn only_in<'a>(lines: &'a [String], others: &[String]) -> Vec<&'a str> {
    let others: HashSet<&String> = others.iter().collect();
    lines.iter().filter(|line| !others.contains(line)).map(String::as_str).collect()
}

/// What an import calls the file.
fn module_name(path: &RelPath) -> &str {
    let is_of_folder = matches!(path.stem(), "index" | "__init__" | "mod");
    path.as_str().rsplit('/').nth(1).filter(|_| is_of_folder).unwrap_or(path.stem())
}
