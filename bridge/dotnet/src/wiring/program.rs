//! All C# files together: which declaration a type's name means at a place.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_cache::syntax::{Kind, Symbol, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::Word;
use symbridge_workspace::projects::Projects;
use tokio_util::sync::CancellationToken;

use super::containers::Namesakes;
use super::expression::Call;
use super::read::{CallSite, Facts, Using};
use super::type_name::TypeName;
use super::types::{Origin, Type};

/// What the SDKs import into every file. Projects put extension methods there for that reason.
const IMPLICIT_USINGS: [&str; 10] = [
    "System",
    "System.Linq",
    "System.Net.Http",
    "Microsoft.AspNetCore.Builder",
    "Microsoft.AspNetCore.Hosting",
    "Microsoft.AspNetCore.Http",
    "Microsoft.AspNetCore.Routing",
    "Microsoft.Extensions.Configuration",
    "Microsoft.Extensions.DependencyInjection",
    "Microsoft.Extensions.Hosting",
];

pub(super) struct Program {
    pub(super) files: Vec<Arc<Facts>>,
    pub(super) definitions: Vec<Definition>,
    /// Places in `definitions`, and so are the next.
    types_by_name: FxHashMap<String, Namesakes<usize>>,
    types_by_part: FxHashMap<Declared, usize>,
    /// By file, worked out when first needed.
    children: Vec<OnceCell<Children>>,
    projects: Arc<Projects>,
    /// By file, the projects that compile it.
    homes: Vec<Vec<usize>>,
    /// By project. `None` is for the files in no project.
    global_usings: FxHashMap<Option<usize>, Vec<Using>>,
    cancelled: CancellationToken,
}

/// A file's symbols, by their parent and their name.
type Children = FxHashMap<(SymbolId, Word), Vec<SymbolId>>;

/// A type of the source, with all of its partial declarations.
pub(super) struct Definition {
    /// The namespaces and types around it, with dots.
    container: String,
    pub(super) parts: Vec<Declared>,
    /// The direct ones, looked up when first needed.
    bases: OnceCell<Vec<Type>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Declared {
    pub(super) file: usize,
    pub(super) symbol: SymbolId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Site {
    pub(super) file: usize,
    pub(super) offset: u32,
    /// From 1.
    pub(super) line: u32,
}

impl Program {
    /// Once `cancelled` is set, its lists of symbols, calls and classes end early.
    pub(super) fn new(files: Vec<Arc<Facts>>, projects: Arc<Projects>, cancelled: CancellationToken) -> Self {
        let homes: Vec<Vec<usize>> = files.iter().map(|it| projects.holding(&it.path)).collect();
        let mut global_usings: FxHashMap<_, Vec<Using>> = FxHashMap::default();
        for (at, project) in projects.all.iter().enumerate() {
            let own = project.usings.iter();
            let own = own.map(|it| Using { target: it.name.clone(), alias: it.alias.clone(), is_global: true });
            global_usings.insert(Some(at), own.collect());
        }
        for (facts, homes) in files.iter().zip(&homes) {
            for home in homes.iter().copied().map(Some).chain(homes.is_empty().then_some(None)) {
                global_usings.entry(home).or_default().extend(facts.usings.iter().filter(|it| it.is_global).cloned());
            }
        }
        let mut program = Self {
            children: vec![OnceCell::new(); files.len()],
            files,
            definitions: Vec::new(),
            types_by_name: FxHashMap::default(),
            types_by_part: FxHashMap::default(),
            projects,
            homes,
            global_usings,
            cancelled,
        };
        program.define_types();
        program
    }

    /// A partial declaration joins the first type of its name and projects, and another the first of its file.
    fn define_types(&mut self) {
        let parts: Vec<Declared> = self.symbols().filter(|it| self.symbol(*it).kind.is_type()).collect();
        let mut firsts = FxHashMap::default();
        for part in parts {
            let symbol = &self.files[part.file].outline.symbols[part.symbol];
            let container = self.container_of(part);
            let key = (container.clone(), &symbol.name, symbol.type_parameters.len(), &self.homes[part.file]);
            let fresh = self.definitions.len();
            let (first, by_file) = firsts.entry(key).or_insert((fresh, FxHashMap::default()));
            let id = if symbol.is_partial { *first } else { by_file.get(&part.file).copied().unwrap_or(fresh) };
            if id == fresh {
                by_file.insert(part.file, id);
                self.types_by_name.entry(symbol.name.to_string()).or_default().add(container.clone(), id);
                self.definitions.push(Definition { container, parts: Vec::new(), bases: OnceCell::new() });
            }
            self.definitions[id].parts.push(part);
            self.types_by_part.insert(part, id);
        }
    }

    pub(super) fn until_cancelled<T>(&self, items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        items.take_while(|_| !self.cancelled.is_cancelled())
    }

    pub(super) fn symbols(&self) -> impl Iterator<Item = Declared> {
        let files = self.until_cancelled(self.files.iter().enumerate());
        files.flat_map(|(file, it)| (0..it.outline.symbols.len()).map(move |symbol| Declared { file, symbol }))
    }

    pub(super) fn children_named(&self, parent: Declared, name: &str) -> impl Iterator<Item = Declared> {
        let outline = &self.files[parent.file].outline;
        let children = self.children[parent.file].get_or_init(|| {
            let mut children = Children::default();
            for (id, symbol) in outline.symbols.iter().enumerate() {
                if let Some(parent) = outline.parent(id) {
                    children.entry((parent, Word::of(&symbol.name))).or_default().push(id);
                }
            }
            children
        });
        let named = children.get(&(parent.symbol, Word::of(name)));
        named.into_iter().flatten().map(move |&symbol| Declared { symbol, ..parent })
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = (&Call, Site, &CallSite)> {
        self.files.iter().enumerate().flat_map(|(file, facts)| {
            let calls = self.until_cancelled(facts.code.calls.iter());
            calls.filter_map(move |it| Some((it.call.call()?, Site { file, offset: it.offset, line: it.line }, it)))
        })
    }

    pub(super) fn symbol(&self, declared: Declared) -> &Symbol {
        &self.files[declared.file].outline.symbols[declared.symbol]
    }

    pub(super) fn site(&self, declared: Declared) -> Site {
        let line = self.files[declared.file].lines[declared.symbol];
        Site { file: declared.file, offset: self.symbol(declared).name_span.start, line }
    }

    pub(super) fn path(&self, site: Site) -> &RelPath {
        &self.files[site.file].path
    }

    pub(super) fn parent(&self, declared: Declared) -> Option<Declared> {
        Some(Declared { symbol: self.files[declared.file].outline.parent(declared.symbol)?, ..declared })
    }

    /// Innermost first.
    pub(super) fn around(&self, site: Site) -> impl Iterator<Item = Declared> {
        let inner = self.files[site.file].outline.enclosing(site.offset);
        std::iter::successors(inner.map(|symbol| Declared { file: site.file, symbol }), |it| self.parent(*it))
    }

    /// The type that `part` declares, with its own parameters for arguments.
    pub(super) fn declared_by(&self, part: Declared) -> Option<Type> {
        Some(self.defined(*self.types_by_part.get(&part)?))
    }

    pub(super) fn defined(&self, id: usize) -> Type {
        let symbol = self.symbol(self.definitions[id].parts[0]);
        let parameter = |name: &str| Type { origin: Origin::Parameter, ..Type::library(name, Vec::new()) };
        let arguments = symbol.type_parameters.iter().map(|it| parameter(it)).collect();
        Type { name: symbol.name.to_string(), arguments, origin: Origin::Source(id) }
    }

    pub(super) fn parts(&self, of: &Type) -> &[Declared] {
        if let Origin::Source(id) = of.origin { &self.definitions[id].parts } else { &[] }
    }

    /// What `of` directly derives from or implements, with its type arguments passed on.
    pub(super) fn bases(&self, of: &Type) -> Vec<Type> {
        let Origin::Source(id) = of.origin else { return Vec::new() };
        let Definition { parts, bases, .. } = &self.definitions[id];
        let of_part = |&part: &Declared| {
            self.symbol(part).bases.iter().map(move |it| self.resolve(&TypeName::parse(it), self.site(part)))
        };
        let bases = bases.get_or_init(|| parts.iter().flat_map(of_part).collect());
        bases.iter().map(|it| it.given(&self.symbol(parts[0]).type_parameters, &of.arguments)).collect()
    }

    /// The classes that can have instances, each with its first declaration.
    pub(super) fn classes(&self) -> impl Iterator<Item = (Type, Declared)> {
        let all = self.definitions.iter().enumerate().map(|(id, it)| (self.defined(id), it.parts[0]));
        self.until_cancelled(all).filter(|(class, _)| self.is_class_with_instances(class))
    }

    pub(super) fn is_class_with_instances(&self, of: &Type) -> bool {
        let can_exist = |part: &Declared| {
            self.symbol(*part).kind == Kind::Class && !self.has(*part, "abstract") && !self.has(*part, "static")
        };
        of.is_in_source() && self.parts(of).iter().all(can_exist)
    }

    pub(super) fn resolve(&self, written: &TypeName, site: Site) -> Type {
        let is_simple = written.qualifier.is_empty() && written.arguments.is_empty();
        let declares = |it: Declared| self.symbol(it).type_parameters.iter().any(|it| **it == written.name);
        if is_simple && self.around(site).any(declares) {
            return Type { origin: Origin::Parameter, ..Type::library(&written.name, Vec::new()) };
        }
        match self.alias(&written.name, site).filter(|_| is_simple) {
            Some(target) => self.look_up(&TypeName::parse(target), site),
            None => {
                let arguments = written.arguments.iter().map(|it| self.resolve(it, site)).collect();
                Type { name: written.name.clone(), arguments, origin: self.origin(written, site) }
            }
        }
    }

    /// An alias cannot name another.
    fn look_up(&self, written: &TypeName, site: Site) -> Type {
        let arguments = written.arguments.iter().map(|it| self.look_up(it, site)).collect();
        Type { name: written.name.clone(), arguments, origin: self.origin(written, site) }
    }

    fn origin(&self, written: &TypeName, site: Site) -> Origin {
        let fits = |id: &usize| {
            let first = self.definitions[*id].parts[0];
            self.symbol(first).type_parameters.len() == written.arguments.len() && self.sees(site.file, first.file)
        };
        let Some(namesakes) = self.types_by_name.get(&written.name) else { return Origin::Elsewhere };
        let (first, rest) = written.qualifier.split_once('.').unwrap_or((&written.qualifier, ""));
        let qualifier = self.alias(first, site).map_or_else(|| written.qualifier.clone(), |it| dotted(it, rest));
        let scope = self.scope(site);
        let mut candidates = namesakes.candidates(|| self.containers_in_sight(site, &qualifier));
        candidates.retain(fits);
        let places =
            candidates.iter().filter_map(|id| Some((*id, outside(&self.definitions[*id].container, &qualifier)?)));
        let nearest = places.clone().filter(|it| encloses(it.1, &scope)).map(|it| it.1).max_by_key(|it| it.len());
        let is_meant = |place: &str| nearest.map_or_else(|| self.imports(place, &scope, site), |it| it == place);
        let mut found: Vec<usize> = places.filter(|it| is_meant(it.1)).map(|it| it.0).collect();
        if found.len() > 1 {
            found.retain(|id| self.homes[self.definitions[*id].parts[0].file] == self.homes[site.file]);
        }
        if let [only] = found[..] { Origin::Source(only) } else { Origin::Elsewhere }
    }

    /// Whether the extension methods of the class `part` can be called at `site`.
    pub(super) fn is_in_scope(&self, part: Declared, site: Site) -> bool {
        let (container, scope) = (self.container_of(part), self.scope(site));
        self.sees(site.file, part.file) && (encloses(&container, &scope) || self.imports(&container, &scope, site))
    }

    /// The whole name of the innermost type or namespace around `site`.
    fn scope(&self, site: Site) -> String {
        let inner = self.around(site).find(|it| self.symbol(*it).kind.has_members());
        inner.map(|it| dotted(&self.container_of(it), &self.symbol(it).name)).unwrap_or_default()
    }

    /// A directive inside a namespace may leave out the start of it.
    fn imports(&self, container: &str, scope: &str, site: Site) -> bool {
        let names = |using: &Using| outside(container, &using.target).is_some_and(|it| encloses(it, scope));
        IMPLICIT_USINGS.contains(&container) || self.usings(site).any(|it| it.alias.is_none() && names(it))
    }

    pub(super) fn usings(&self, site: Site) -> impl Iterator<Item = &Using> {
        let global = self.global_usings.get(&self.homes[site.file].first().copied());
        self.files[site.file].usings.iter().chain(global.into_iter().flatten())
    }

    fn alias(&self, name: &str, site: Site) -> Option<&str> {
        self.usings(site).find(|it| it.alias.as_deref() == Some(name)).map(|it| it.target.as_str())
    }

    /// Every namespace or type that `qualifier` may mean at `site`.
    pub(super) fn containers_in_sight(&self, site: Site, qualifier: &str) -> Vec<String> {
        let scope = self.scope(site);
        let mut places = Vec::from(IMPLICIT_USINGS.map(str::to_owned));
        for end in scope.match_indices('.').map(|(at, _)| at).chain([0, scope.len()]) {
            let outer = &scope[..end];
            places.push(outer.to_owned());
            places.extend(self.usings(site).map(|using| dotted(outer, &using.target)));
        }
        places.iter().map(|place| dotted(place, qualifier)).collect()
    }

    pub(super) fn container_of(&self, declared: Declared) -> String {
        let outline = &self.files[declared.file].outline;
        let path = outline.path(declared.symbol).into_iter().map(|it| &outline.symbols[it]);
        let mut names: Vec<&str> = path.flat_map(|it| it.qualifiers.iter().chain([&it.name])).map(|it| &**it).collect();
        names.pop();
        names.join(".")
    }

    /// Whether code in the file `user` can name what the file `used` declares.
    pub(super) fn sees(&self, user: usize, used: usize) -> bool {
        self.reaches(&self.homes[user], &self.homes[used])
    }

    /// Whether the program that `path` belongs to has the file `used` in it.
    pub(super) fn runs_with(&self, path: &RelPath, used: usize) -> bool {
        self.reaches(&self.projects.holding(path), &self.homes[used])
    }

    fn reaches(&self, users: &[usize], used: &[usize]) -> bool {
        let uses = |user: &usize| used.iter().any(|it| it == user || self.projects.uses(*user, *it));
        users.is_empty() || used.is_empty() || users.iter().any(uses)
    }

    pub(super) fn is_test(&self, file: usize) -> bool {
        self.homes[file].iter().any(|it| self.projects.all[*it].is_test == Some(true))
    }
}

/// `A` for `A.B.C` and `B.C`.
fn outside<'n>(whole: &'n str, end: &str) -> Option<&'n str> {
    let rest = whole.strip_suffix(end)?;
    if rest.is_empty() || end.is_empty() { Some(rest) } else { rest.strip_suffix('.') }
}

fn encloses(outer: &str, inner: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| outer.is_empty() || rest.is_empty() || rest.starts_with('.'))
}

fn dotted(outer: &str, inner: &str) -> String {
    if outer.is_empty() || inner.is_empty() { [outer, inner].concat() } else { [outer, ".", inner].concat() }
}
