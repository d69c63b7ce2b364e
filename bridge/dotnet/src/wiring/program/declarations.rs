//! This file defines [`Program`]: its files, the symbols and calls in them, and the projects that compile them.
//!
//! A "part" is one declaration of a type. A partial class has several. A file is identified by its position in the
//! program.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_cache::syntax::{Kind, Outline, Symbol, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::Word;
use symbridge_workspace::projects::Projects;
use tokio_util::sync::CancellationToken;

use super::by_container::ByContainer;
use super::types::{Origin, Type};
use crate::wiring::read::{Call, Facts, Parameter, Using};

/// All C# files of a workspace. Once the call is cancelled, its lists of symbols, calls and types end early.
pub(crate) struct Program {
    files: Vec<File>,
    pub(super) definitions: Vec<TypeDefinition>,
    /// Positions in `definitions`, by the type's simple name.
    pub(super) types_by_name: FxHashMap<String, ByContainer<usize>>,
    /// Positions in `definitions`, by each declaration of the type.
    types_by_part: FxHashMap<Declaration, usize>,
    projects: Arc<Projects>,
    /// The usings that hold in all files of a project. The key `None` is for the files in no project.
    global_usings: FxHashMap<Option<usize>, Vec<Using>>,
    cancelled: CancellationToken,
}

struct File {
    facts: Arc<Facts>,
    /// The projects that compile it.
    projects: Vec<usize>,
    /// Its symbols, by their parent and their name.
    children: OnceCell<FxHashMap<(SymbolId, Word), Vec<SymbolId>>>,
    is_test: OnceCell<bool>,
}

/// A type of the source, with all of its partial declarations.
pub(super) struct TypeDefinition {
    /// The namespaces and types around it, with dots.
    pub(super) container: String,
    /// There is at least one.
    pub(super) parts: Vec<Declaration>,
    /// Its direct bases, which are looked up when they are first needed.
    pub(super) bases: OnceCell<Vec<Type>>,
}

/// A symbol of one of the program's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Declaration {
    pub(crate) file: usize,
    symbol: SymbolId,
}

/// A place in one of the program's files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Site {
    pub(crate) file: usize,
    pub(crate) offset: u32,
    /// The line, counted from 1.
    pub(crate) line: u32,
}

/// A call, and where it is made.
#[derive(Clone, Copy)]
pub(crate) struct LocatedCall<'p> {
    pub(crate) call: &'p Call,
    pub(crate) site: Site,
    /// It stands in an `if`, a `switch` or an `#if`.
    pub(crate) is_conditional: bool,
}

impl Program {
    pub(crate) fn new(facts: Vec<Arc<Facts>>, projects: Arc<Projects>, cancelled: CancellationToken) -> Self {
        let mut files = Vec::with_capacity(facts.len());
        for facts in facts {
            let own_projects = projects.holding(&facts.path);
            files.push(File { facts, projects: own_projects, children: OnceCell::new(), is_test: OnceCell::new() });
        }
        let mut program = Self {
            global_usings: global_usings(&files, &projects),
            files,
            definitions: Vec::new(),
            types_by_name: FxHashMap::default(),
            types_by_part: FxHashMap::default(),
            projects,
            cancelled,
        };
        program.define_types();
        program
    }

    /// Groups the declarations of types into definitions.
    fn define_types(&mut self) {
        let parts: Vec<Declaration> = self.symbols().filter(|&part| self.symbol(part).kind.is_type()).collect();
        // For each full name, arity and set of projects: the first definition, and the definition that each file began.
        let mut alike_by_key = FxHashMap::default();
        for part in parts {
            let file = &self.files[part.file];
            let symbol = &file.facts.outline.symbols[part.symbol];
            let container = self.container_of(part);
            let new_id = self.definitions.len();
            let key = (container.clone(), &symbol.name, symbol.type_parameters.len(), &file.projects);
            let (first_id, id_by_file) = alike_by_key.entry(key).or_insert((new_id, FxHashMap::default()));

            // A partial declaration joins the first definition with its key. Any other declaration begins a new
            // definition, unless its own file has one already, as when both branches of an `#if` declare the class.
            let id = if symbol.is_partial { *first_id } else { id_by_file.get(&part.file).copied().unwrap_or(new_id) };
            if id == new_id {
                id_by_file.insert(part.file, id);
                self.types_by_name.entry(symbol.name.to_string()).or_default().add(container.clone(), id);
                self.definitions.push(TypeDefinition { container, parts: Vec::new(), bases: OnceCell::new() });
            }
            self.definitions[id].parts.push(part);
            self.types_by_part.insert(part, id);
        }
    }

    /// Ends `items` early once the call is cancelled.
    pub(crate) fn until_cancelled<T>(&self, items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        items.take_while(|_| !self.cancelled.is_cancelled())
    }

    /// Lists every symbol of every file.
    pub(crate) fn symbols(&self) -> impl Iterator<Item = Declaration> {
        self.until_cancelled(0..self.files.len()).flat_map(|file| {
            let count = self.outline(file).symbols.len();
            (0..count).map(move |symbol| Declaration { file, symbol })
        })
    }

    /// Lists every call that may wire something.
    pub(crate) fn calls(&self) -> impl Iterator<Item = LocatedCall<'_>> {
        (0..self.files.len()).flat_map(|file| self.calls_in(file))
    }

    fn calls_in(&self, file: usize) -> impl Iterator<Item = LocatedCall<'_>> {
        self.until_cancelled(self.facts(file).code.calls.iter()).filter_map(move |written| {
            let site = Site { file, offset: written.offset, line: written.line };
            Some(LocatedCall { call: written.call.as_call()?, site, is_conditional: written.is_conditional })
        })
    }

    /// Lists every type of the source, each with its first declaration.
    pub(crate) fn types(&self) -> impl Iterator<Item = (Type, Declaration)> {
        self.until_cancelled(0..self.definitions.len()).map(|id| (self.defined_type(id), self.definitions[id].parts[0]))
    }

    pub(super) fn facts(&self, file: usize) -> &Facts {
        &self.files[file].facts
    }

    fn outline(&self, file: usize) -> &Outline {
        &self.facts(file).outline
    }

    pub(crate) fn path(&self, site: Site) -> &RelPath {
        &self.facts(site.file).path
    }

    pub(crate) fn symbol(&self, declaration: Declaration) -> &Symbol {
        &self.outline(declaration.file).symbols[declaration.symbol]
    }

    /// Where `declaration` has its name.
    pub(crate) fn site(&self, declaration: Declaration) -> Site {
        let line = self.facts(declaration.file).name_lines[declaration.symbol];
        Site { file: declaration.file, offset: self.symbol(declaration).name_span.start, line }
    }

    /// The declaration whose name is at `offset` in `file`.
    pub(crate) fn declared_at(&self, file: usize, offset: u32) -> Option<Declaration> {
        Some(Declaration { file, symbol: self.outline(file).declared_at(offset)? })
    }

    /// The parameters of a method or constructor, or those of the primary constructor of a class.
    pub(crate) fn parameters(&self, declaration: Declaration) -> &[Parameter] {
        self.facts(declaration.file).parameters.get(&declaration.symbol).map(Vec::as_slice).unwrap_or_default()
    }

    pub(crate) fn parent(&self, declaration: Declaration) -> Option<Declaration> {
        let symbol = self.outline(declaration.file).parent(declaration.symbol)?;
        Some(Declaration { symbol, ..declaration })
    }

    pub(super) fn children(&self, parent: Declaration) -> impl Iterator<Item = Declaration> {
        self.outline(parent.file).children(Some(parent.symbol)).map(move |symbol| Declaration { symbol, ..parent })
    }

    pub(super) fn children_named(&self, parent: Declaration, name: &str) -> impl Iterator<Item = Declaration> {
        let children = self.files[parent.file].children.get_or_init(|| index_children(self.outline(parent.file)));
        let named = children.get(&(parent.symbol, Word::of(name))).map(Vec::as_slice).unwrap_or_default();
        named.iter().map(move |&symbol| Declaration { symbol, ..parent })
    }

    /// Lists the declarations around `site`, innermost first.
    pub(crate) fn around(&self, site: Site) -> impl Iterator<Item = Declaration> {
        let innermost = self.outline(site.file).enclosing(site.offset);
        let innermost = innermost.map(|symbol| Declaration { file: site.file, symbol });
        std::iter::successors(innermost, |&inner| self.parent(inner))
    }

    /// The type that `part` declares, with its own type parameters for arguments.
    pub(crate) fn declared_by(&self, part: Declaration) -> Option<Type> {
        Some(self.defined_type(*self.types_by_part.get(&part)?))
    }

    /// The type that has `member`.
    pub(crate) fn declaring_type(&self, member: Declaration) -> Option<Type> {
        self.declared_by(self.parent(member)?)
    }

    fn defined_type(&self, id: usize) -> Type {
        let symbol = self.symbol(self.definitions[id].parts[0]);
        let arguments = symbol.type_parameters.iter().map(|name| Type::parameter(name)).collect();
        Type { name: symbol.name.to_string(), arguments, origin: Origin::Source(id) }
    }

    /// The declarations of a type. There are none if it is not in the source.
    pub(crate) fn parts(&self, of: &Type) -> &[Declaration] {
        if let Origin::Source(id) = of.origin { &self.definitions[id].parts } else { &[] }
    }

    /// The dotted name of the namespaces and types around `declaration`.
    pub(super) fn container_of(&self, declaration: Declaration) -> String {
        let outline = self.outline(declaration.file);
        let mut names: Vec<&str> = Vec::new();
        for id in outline.path(declaration.symbol) {
            let symbol = &outline.symbols[id];
            names.extend(symbol.qualifiers.iter().map(|qualifier| &**qualifier));
            names.push(&symbol.name);
        }
        // The last name is that of the declaration itself.
        names.pop();
        names.join(".")
    }

    /// Writes `Class/Method[1]`, as the other tools take it.
    pub(crate) fn name_path(&self, declaration: Declaration) -> String {
        let outline = self.outline(declaration.file);
        let path = outline.path(declaration.symbol).into_iter().map(|id| &outline.symbols[id]);
        let names: Vec<&str> = path.filter(|symbol| !symbol.kind.is_namespace()).map(|symbol| &*symbol.name).collect();
        match self.symbol(declaration).overload {
            Some(number) => format!("{}[{number}]", names.join("/")),
            None => names.join("/"),
        }
    }

    /// The name path of the function or member that `site` is in, or else the name of its file.
    pub(crate) fn name_around(&self, site: Site) -> String {
        // A variable among top-level statements, such as `app` in `var app = builder.Build();`, is a symbol but no function or member.
        match self.around(site).find(|&outer| self.symbol(outer).kind != Kind::Variable) {
            Some(outer) => self.name_path(outer),
            None => self.path(site).file_name().to_owned(),
        }
    }

    /// Lists the usings that hold in the file of `site`: its own, and then the global ones of its first project.
    pub(super) fn usings(&self, site: Site) -> impl Iterator<Item = &Using> {
        let file = &self.files[site.file];
        let global = self.global_usings.get(&file.projects.first().copied()).map(Vec::as_slice).unwrap_or_default();
        file.facts.usings.iter().chain(global)
    }

    /// Whether code in the file `user` can name what the file `used` declares.
    pub(crate) fn sees(&self, user: usize, used: usize) -> bool {
        self.any_project_uses(&self.files[user].projects, used)
    }

    /// Whether a project that holds `path`, such as an `appsettings.json`, compiles the file `used` or refers to a
    /// project that does.
    pub(crate) fn runs_with(&self, path: &RelPath, used: usize) -> bool {
        self.any_project_uses(&self.projects.holding(path), used)
    }

    fn any_project_uses(&self, users: &[usize], used_file: usize) -> bool {
        let used = &self.files[used_file].projects;
        // Nothing can be ruled out for a file in no project.
        if users.is_empty() || used.is_empty() {
            return true;
        }
        users.iter().any(|&user| used.iter().any(|&used| user == used || self.projects.uses(user, used)))
    }

    /// Whether the same projects compile both files.
    pub(super) fn have_same_projects(&self, a: usize, b: usize) -> bool {
        self.files[a].projects == self.files[b].projects
    }

    pub(crate) fn is_test(&self, file: usize) -> bool {
        let file = &self.files[file];
        *file.is_test.get_or_init(|| self.projects.is_test_code(&file.facts.path))
    }
}

/// Gathers the `<Using>` items of each project, and the `global using` directives of its files.
fn global_usings(files: &[File], projects: &Projects) -> FxHashMap<Option<usize>, Vec<Using>> {
    let mut by_project: FxHashMap<Option<usize>, Vec<Using>> = FxHashMap::default();
    for (id, project) in projects.all.iter().enumerate() {
        let usings = by_project.entry(Some(id)).or_default();
        for item in &project.usings {
            let target = item.name.clone();
            usings.push(Using { target, alias: item.alias.clone(), is_global: true, is_static: item.is_static });
        }
    }
    for file in files {
        for using in file.facts.usings.iter().filter(|using| using.is_global) {
            if file.projects.is_empty() {
                by_project.entry(None).or_default().push(using.clone());
            }
            for &id in &file.projects {
                by_project.entry(Some(id)).or_default().push(using.clone());
            }
        }
    }
    by_project
}

fn index_children(outline: &Outline) -> FxHashMap<(SymbolId, Word), Vec<SymbolId>> {
    let mut children = FxHashMap::<_, Vec<SymbolId>>::default();
    for (id, symbol) in outline.symbols.iter().enumerate() {
        if let Some(parent) = outline.parent(id) {
            children.entry((parent, Word::of(&symbol.name))).or_default().push(id);
        }
    }
    children
}
