//! This module finds how far an edit reaches, by the index alone.
//!
//! An edit that leaves every file's surface as it was can break only the edited files. Any other can break any file, so
//! a language server is asked about all, and names decide only the order ([`find_dependents`]). For Cargo, they also
//! decide which of the code that could not be compiled counts as affected ([`reach_of`]).
//!
//! Code mostly depends on a declaration by naming it, or by naming something whose own surface depends on it. So the
//! search starts from the names of the changed declarations, and follows names until it reaches no new one.
//!
//! A *surface* is what other files can see (see [`surface`]). If `Cart` changes and `load()` returns a `Cart`, the
//! surface of `load` has changed too, so the files that call `load` are dependents although they never name `Cart`.
//! *Loose lines* are those outside all declarations, such as imports.

use std::collections::{HashSet, VecDeque};

use rayon::prelude::*;
use similar::DiffTag;
use symbridge_base::coverage::Coverage;
use symbridge_base::diff::compare;
use symbridge_base::gap::Gap;
use symbridge_cache::index::{Document, NameQuery};
use symbridge_cache::languages::Language;
use symbridge_cache::languages::rules::checking::{CheckingRules, PathImports};
use symbridge_cache::syntax::{Kind, Modifiers, Outline, Symbol, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::{find_whole, words};
use symbridge_navigate::aliases::alias_given;
use symbridge_navigate::find::{KindFilter, find};
use symbridge_navigate::name_path::{NamePath, print_whole};
use symbridge_navigate::occurrences::{Site, occurrences};
use symbridge_toolchain::Reach;
use symbridge_workspace::{Place, Query};

use super::surface;
use crate::edited::EditedFile;

/// Past this many names, listing every file is quicker than following them.
const MAX_NAMES: usize = 300;

/// The files that an edit can break.
pub(super) struct Dependents {
    /// Those that can be checked, nearest first, without the edited files.
    pub(super) paths: Vec<RelPath>,
    pub(super) gaps: Vec<Gap>,
}

/// Says which code a change to a name can break.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Breaks {
    /// Only the code that holds the name can break.
    Uses,
    /// A member of this type has changed. The type's other parts can break, and so can the types that derive from it.
    DerivedTypes,
    /// The code that holds the name can break, and so can code that never names it but gets a value of it from a
    /// declaration that does.
    Values,
    /// The name is that of a file. The files that import it can break, whatever they call what they import.
    Importers,
}

/// Says why a declaration's surface counts as changed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// The edit has changed the declaration itself.
    Edited,
    /// The declaration shows something that has changed, as a function shows its return type.
    ShowsChanged,
}

/// The state of one search.
struct Search<'a> {
    query: &'a Query,
    language: &'static Language,
    rules: &'static CheckingRules,
    /// The names that have yet to be followed.
    pending: VecDeque<(String, Breaks)>,
    /// The names that have been followed or are pending.
    seen: HashSet<(String, Breaks)>,
    /// The dependent files in the order in which they were found, with repeats.
    paths: Vec<RelPath>,
    has_changed_surface: bool,
    /// Whether the edit can break any file, so that names are no guide.
    reaches_all: bool,
    coverage: Coverage,
}

/// Finds the files that an edit to `files`, which are of one language, can break. Blocks.
pub(super) fn find_dependents(query: &Query, files: &[EditedFile]) -> Dependents {
    let first = files.iter().find_map(|file| file.after.as_ref().or(file.before.as_ref()));
    let language = first.map_or(Language::plain(), |document| document.grammar.language());
    let mut search = Search::starting_from(query, language, files);
    search.follow_all_names();
    search.into_dependents(files)
}

/// Says how much of an edit to `files` other code of `language` can notice. Blocks.
pub(super) fn reach_of(query: &Query, language: &'static Language, files: &[EditedFile]) -> Reach {
    let mut search = Search::starting_from(query, language, files);
    if !search.reaches_all && !search.has_changed_surface {
        return Reach::Bodies;
    }
    // `Importers` is the widest reach. A toolchain counts a file that can use another's globals as its importer.
    if search.reaches_all || !symbridge_toolchain::needs_changed_names(language) {
        return Reach::Importers;
    }
    search.follow_all_names();
    if search.reaches_all || search.coverage.is_partial() {
        return Reach::Importers;
    }
    Reach::Names(search.seen.into_iter().map(|(name, _)| name).collect())
}

impl<'a> Search<'a> {
    fn starting_from(query: &'a Query, language: &'static Language, files: &[EditedFile]) -> Self {
        let mut search = Self {
            query,
            language,
            rules: &language.checking,
            pending: VecDeque::new(),
            seen: HashSet::new(),
            paths: Vec::new(),
            has_changed_surface: false,
            reaches_all: false,
            coverage: Coverage::complete(),
        };
        for file in files {
            search.start_from(file);
        }
        search
    }

    /// Adds the names that the edit to one file changes.
    fn start_from(&mut self, file: &EditedFile) {
        // Without an outline there is no telling what has changed.
        let mut versions = file.before.iter().chain(&file.after);
        if versions.any(|document| !document.grammar.can_parse() || document.outline.skip.is_some()) {
            self.reaches_all = true;
        }
        if self.declares_globals(file.before.as_ref()) != self.declares_globals(file.after.as_ref()) {
            self.reaches_all = true;
        }

        let has_lost_lines = self.start_from_loose_lines(file);
        self.start_from_declarations(file, has_lost_lines);
    }

    /// Whether a file's declarations are global only because it lacks any import or export, as in TypeScript.
    fn declares_globals(&self, document: Option<&Document>) -> bool {
        let keywords = self.rules.module_keywords;
        let Some(document) = document else { return false };
        !keywords.is_empty() && !words(document.source.text()).any(|word| keywords.contains(&word))
    }

    /// Compares the code outside all declarations, such as imports. Returns whether any such line is gone.
    fn start_from_loose_lines(&mut self, file: &EditedFile) -> bool {
        let old_lines = file.before.as_ref().map(surface::loose_lines).unwrap_or_default();
        let new_lines = file.after.as_ref().map(surface::loose_lines).unwrap_or_default();
        self.has_changed_surface |= old_lines != new_lines;

        let removed = lines_only_in(&old_lines, &new_lines);
        let added = lines_only_in(&new_lines, &old_lines);
        let marks = self.rules.far_reaching_marks;
        if removed.iter().chain(&added).any(|line| marks.iter().any(|mark| line.contains(mark))) {
            self.reaches_all = true;
        }

        let removed_words: Vec<&str> = removed.iter().flat_map(|line| words(line)).collect();
        if !removed_words.is_empty() && !self.rules.imports_are_private {
            // Other files may have got one of these names through this one.
            let kept_words: HashSet<&str> = new_lines.iter().flat_map(|line| words(line)).collect();
            for word in removed_words.iter().filter(|word| !kept_words.contains(*word)) {
                self.add(word, Breaks::Values);
            }
            self.add_module(&file.path);
        }
        !removed_words.is_empty()
    }

    /// Starts from the declarations that differ. If the file `has_lost_lines`, it starts from all of them, since
    /// without an import any declaration may mean something else.
    fn start_from_declarations(&mut self, file: &EditedFile, has_lost_lines: bool) {
        let old = file.before.as_ref().map(surface::declarations).unwrap_or_default();
        let new = file.after.as_ref().map(surface::declarations).unwrap_or_default();
        let old_fingerprints: Vec<&String> = old.iter().map(|declaration| &declaration.fingerprint).collect();
        let new_fingerprints: Vec<&String> = new.iter().map(|declaration| &declaration.fingerprint).collect();

        // They are compared as sequences, because order counts for positional arguments and enum values.
        for step in compare(&old_fingerprints, &new_fingerprints) {
            let (tag, old_range, new_range) = step.as_tag_tuple();
            if tag == DiffTag::Equal && !has_lost_lines {
                continue;
            }
            for (document, declarations) in [(&file.before, &old[old_range]), (&file.after, &new[new_range])] {
                let Some(document) = document else { continue };
                for declaration in declarations {
                    self.start_from_declaration(document, declaration.id, tag);
                }
            }
        }
    }

    /// Starts from one declaration. `tag` is `Equal` if its own text is unchanged, and it counts only because the file
    /// has lost a loose line. A namespace counts only if the edit makes or removes it.
    fn start_from_declaration(&mut self, document: &Document, id: SymbolId, tag: DiffTag) {
        self.has_changed_surface = true;
        let symbol = &document.outline.symbols[id];
        if !symbol.kind.is_namespace() {
            self.add_changed(document, id, Cause::Edited);
        } else if tag != DiffTag::Equal && !self.is_declared_elsewhere(document, id) {
            self.add(&symbol.name, Breaks::Uses);
        }
    }

    /// Whether another file has this namespace too, so that the edit neither makes nor removes it.
    fn is_declared_elsewhere(&self, document: &Document, id: SymbolId) -> bool {
        let Ok(name_path) = NamePath::read(&print_whole(&document.outline, id)) else { return false };
        let kinds = KindFilter { include: Some(vec![document.outline.symbols[id].kind]), exclude: Vec::new() };
        let Ok(found) = find(self.query, &name_path, &Place::everywhere(), &kinds) else { return false };
        found.matches.iter().any(|other| other.file.path != document.path)
    }

    /// Adds the names through which code can depend on the declaration `id`, whose surface has changed.
    fn add_changed(&mut self, document: &Document, id: SymbolId, cause: Cause) {
        let outline = &document.outline;
        let symbol = &outline.symbols[id];
        let parent = outline.parent(id).map(|parent| &outline.symbols[parent]);
        let owner = owner_name(outline, id);

        // Code calls a constructor by its type's name, and an operator or Python's `__eq__` by a sign.
        let is_never_named = matches!(symbol.kind, Kind::Constructor | Kind::Operator) || symbol.name.starts_with("__");
        if owner.is_none() || !is_never_named {
            // Where every header states its types, a function's callers can break but pass nothing on to their own.
            let can_reach_values =
                !self.rules.all_headers_state_types || symbol.kind.is_type() || symbol.kind == Kind::Constant;
            self.add_with_short_form(&symbol.name, if can_reach_values { Breaks::Values } else { Breaks::Uses });
        }

        let is_used_unnamed = is_never_named || self.is_used_by_syntax(symbol);
        // A member of C#'s `extension(Cart cart) { ... }` has no `this` parameter. Its block, which has no name and so
        // is transparent, shows what it is.
        let is_extension = symbol.has(Modifiers::EXTENSION) || parent.is_some_and(|parent| parent.is_transparent);
        if self.rules.members_are_used_by_name && is_used_unnamed && is_extension {
            // Its uses name neither it nor the type that declares it.
            self.reaches_all = true;
        }

        if let Some(owner) = owner {
            // A struct's fields decide where the struct may be used, so a change to one is a change to the type.
            let is_struct_data = !symbol.kind.is_callable() && parent.is_some_and(|parent| parent.kind == Kind::Struct);
            // So is a change to any member in a language where a value can fit a type by its shape, as in TypeScript.
            let changes_owner = cause == Cause::Edited && (is_struct_data || !self.rules.members_are_used_by_name);
            if is_used_unnamed || changes_owner {
                self.add_with_short_form(owner, Breaks::Values);
            } else if cause == Cause::Edited {
                self.add(owner, Breaks::DerivedTypes);
            }
        }

        // With `export default`, each importer chooses its own name, so the importers are found by the file's name.
        if let Some(imports) = &self.rules.path_imports
            && imports.nameless_export_marks.iter().any(|mark| document.source.text().contains(mark))
        {
            self.add_module(&document.path);
        }
    }

    /// Whether `member` is an exception to the rule that members are used by name. `foreach` calls `GetEnumerator`,
    /// and every `new` has to set a required member.
    fn is_used_by_syntax(&self, member: &Symbol) -> bool {
        self.rules.members_are_used_by_name
            && (self.rules.indexer_name == Some(&*member.name)
                || self.language.linking.is_called_by_syntax(&member.name)
                || member.has(Modifiers::REQUIRED))
    }

    fn add(&mut self, name: &str, breaks: Breaks) {
        if !name.is_empty() && self.seen.insert((name.to_owned(), breaks)) {
            self.pending.push_back((name.to_owned(), breaks));
        }
    }

    /// Adds `name`, and also the shorter form that uses may have, such as `Obsolete` for `ObsoleteAttribute`.
    fn add_with_short_form(&mut self, name: &str, breaks: Breaks) {
        self.add(name, breaks);
        if let Some(suffix) = self.rules.optional_name_suffix
            && let Some(short_name) = name.strip_suffix(suffix)
        {
            self.add(short_name, Breaks::Uses);
        }
    }

    /// Adds the name that imports have for the file at `path`: `cart` for `cart.py`, and for `cart/__init__.py`.
    fn add_module(&mut self, path: &RelPath) {
        let folder = path.parent();
        let is_named_by_folder = self.language.navigation.modules.stands_for_folder(path.stem()) && !folder.is_root();
        self.add(if is_named_by_folder { folder.file_name() } else { path.stem() }, Breaks::Importers);
    }

    fn follow_all_names(&mut self) {
        while let Some((name, breaks)) = self.pending.pop_front() {
            if self.query.cancelled.is_cancelled() {
                return;
            }
            let followed_names = self.seen.len() - self.pending.len();
            if followed_names > MAX_NAMES {
                self.reaches_all = true;
                return;
            }
            if breaks == Breaks::Importers {
                self.follow_module(&name);
            } else {
                self.follow_name(&name, breaks);
            }
        }
    }

    fn follow_name(&mut self, name: &str, breaks: Breaks) {
        let query = self.query;
        let language = self.language;
        let index = &query.workspace.index;
        let is_in_language = |path: &RelPath| index.grammar_of(path).is_some_and(|other| other.language() == language);

        if breaks != Breaks::Uses {
            // These hold the other parts of a partial type, and whatever the name may now collide with.
            let exact = NameQuery::Exact(name);
            let declaring = query.with_parse_budget(|budget| index.declaring(&exact, &[], &RelPath::root(), budget));
            self.paths.extend(declaring.files.into_iter().map(|file| file.path).filter(is_in_language));
        }

        let sites = occurrences(query, name, is_in_language, &mut self.coverage);
        for in_one_file in sites.chunk_by(|a, b| a.file.path == b.file.path) {
            let file = &in_one_file[0].file;
            // A file that cannot be read as it was indexed cannot be ruled out, so it counts.
            let Ok(document) = query.workspace.document(file) else {
                self.paths.push(file.path.clone());
                continue;
            };
            // Every site is followed, since each can lead to other names.
            let mut can_break = false;
            for site in in_one_file {
                can_break |= self.follow_site(&document, site, name, breaks);
            }
            if can_break {
                self.paths.push(document.path);
            }
        }
    }

    /// Adds the names that one use of `name` leads to. Returns whether the use itself can break.
    fn follow_site(&mut self, document: &Document, site: &Site, name: &str, breaks: Breaks) -> bool {
        if site.is_import
            && let Some(alias) = alias_given(document, site.offset, name)
        {
            self.add(&alias, breaks);
        }
        let Some(enclosing) = site.symbol() else { return breaks != Breaks::DerivedTypes };
        let id = surface::outermost_member(&document.outline, enclosing);
        let symbol = &document.outline.symbols[id];
        let holds_name = |text: &str| words(text).any(|word| word == name);

        if breaks == Breaks::DerivedTypes {
            let derives = symbol.kind.is_type() && symbol.bases.iter().any(|base| holds_name(base));
            if derives {
                self.add(&symbol.name, breaks);
            }
            return derives;
        }
        // The change goes further only if the declaration around the use shows it to other files: by naming it in its
        // header, or by having a type that is inferred from its body.
        if breaks == Breaks::Values {
            let shows_only_header = surface::hides_body(document, symbol) || self.rules.all_headers_state_types;
            if !shows_only_header || holds_name(symbol.header()) {
                self.add_changed(document, id, Cause::ShowsChanged);
            }
        }
        true
    }

    /// Adds the files that import `module`. The index knows no words in strings, so the texts are searched.
    fn follow_module(&mut self, module: &str) {
        let index = &self.query.workspace.index;
        let cancelled = &self.query.cancelled;
        let holds_name = |path: &RelPath| {
            !cancelled.is_cancelled() && index.read_source(path).is_ok_and(|source| source.text().contains(module))
        };
        let holders: Vec<RelPath> = self.all_files().into_par_iter().filter(holds_name).collect();

        for path in &holders {
            let Ok(document) = index.read(path) else { continue };
            let text = document.source.text();
            for at in find_whole(text, module, &[]) {
                if let Some(imports) = &self.rules.path_imports
                    && text[..at].ends_with('/')
                {
                    self.paths.push(document.path.clone());
                    self.follow_import_path(&document, at as u32, imports);
                } else if document.outline.import_at(at as u32).is_some() {
                    self.paths.push(document.path.clone());
                }
            }
        }
    }

    /// Adds the names under which `document` knows the module whose path has its last part at `offset`.
    fn follow_import_path(&mut self, document: &Document, offset: u32, imports: &PathImports) {
        let outline = &document.outline;
        if let Some(id) = Site::at(document, offset).symbol() {
            // The module is imported inside a declaration, as in `const cart = require('./cart')`.
            self.add_changed(document, surface::outermost_member(outline, id), Cause::ShowsChanged);
            return;
        }

        // An import's span may end before its path: in `export { default as A } from './a'`, it is only the braces. So
        // the last import that starts before `offset` is taken.
        let Some(import) = outline.imports.iter().rfind(|import| import.span.start <= offset) else { return };
        let statement = &document.source.text()[import.span.start as usize..offset as usize];
        let before_path = statement.split(['"', '\'']).next().unwrap_or_default();
        for name in (imports.chosen_names)(before_path) {
            self.add(name, Breaks::Values);
        }
    }

    fn all_files(&self) -> Vec<RelPath> {
        let sources = self.query.workspace.index.source_sizes(&RelPath::root()).into_iter();
        sources.filter(|(_, grammar, _)| grammar.language() == self.language).map(|(path, ..)| path).collect()
    }

    /// Ends the search. The files that no server can check become gaps.
    fn into_dependents(mut self, edited: &[EditedFile]) -> Dependents {
        let index = &self.query.workspace.index;
        let scope = self.query.workspace.dotnet_scope();
        let has_projects = self.language.projects.uses_msbuild;
        let is_parsed = |path: &RelPath| index.grammar_of(path).is_some_and(|grammar| grammar.can_parse());
        let is_loaded = |path: &RelPath| !has_projects || scope.covers(path);

        if self.reaches_all || self.has_changed_surface {
            // A template is no code that a compiler could be asked about, so it counts only if it holds a changed name.
            self.paths.extend(self.all_files().into_iter().filter(|path| is_parsed(path) && is_loaded(path)));
        }

        let mut listed: HashSet<RelPath> = edited.iter().map(|file| file.path.clone()).collect();
        let mut paths = self.paths;
        paths.retain(|path| listed.insert(path.clone()));

        let mut gaps = self.coverage.into_gaps();
        let unparsed: Vec<RelPath> = paths.extract_if(.., |path| !is_parsed(path)).collect();
        if !unparsed.is_empty() {
            gaps.push(Gap::DependentsNotRead { paths: unparsed });
        }
        let unloaded: Vec<RelPath> = paths.extract_if(.., |path| !is_loaded(path)).collect();
        if !unloaded.is_empty() {
            gaps.push(Gap::DependentsNotLoaded { paths: unloaded });
        }
        Dependents { paths, gaps }
    }
}

/// Returns the name of the type that `id` is a member of: the one around it, or else its receiver.
fn owner_name(outline: &Outline, id: SymbolId) -> Option<&str> {
    if let [.., outer, _] = outline.path(id)[..]
        && !outline.symbols[outer].kind.is_namespace()
    {
        return Some(&outline.symbols[outer].name);
    }
    outline.symbols[id].qualifiers.last().map(|receiver| &**receiver)
}

/// Returns those of `lines` that are not among `others`.
fn lines_only_in<'a>(lines: &'a [String], others: &[String]) -> Vec<&'a str> {
    let others: HashSet<&String> = others.iter().collect();
    lines.iter().filter(|line| !others.contains(line)).map(String::as_str).collect()
}
