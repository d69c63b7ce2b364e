//! This file goes from the *specifier* in an import, such as `./cart.js` or `@/cart`, to the file that it means, and back.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use serde_json::Value;
use symbridge_cache::text::RelPath;
use symbridge_edit::Draft;

use crate::moves::{way_between, without_extension};

/// What a specifier may leave off a file's name, in the order in which the compiler tries it.
const ENDINGS: &[&str] = &[".ts", ".tsx", ".d.ts", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".json", ".vue"];
/// An import names a source by the file that it is compiled to.
const COMPILED_ENDINGS: &[(&str, &str)] = &[
    (".d.ts", ".js"),
    (".d.mts", ".mjs"),
    (".d.cts", ".cjs"),
    (".ts", ".js"),
    (".tsx", ".js"),
    (".tsx", ".jsx"),
    (".mts", ".mjs"),
    (".cts", ".cjs"),
];
/// A chain of `extends` that is longer than this is taken for a cycle.
const MAX_EXTENDED: usize = 10;

pub(super) struct Resolver {
    /// The draft as it was before the move.
    draft: Draft,
    files: BTreeSet<RelPath>,
    aliases_by_folder: RefCell<HashMap<RelPath, Rc<Vec<Alias>>>>,
}

/// Says that the specifiers which begin with `prefix` lead into `folder`, as `"@/*": ["src/*"]` does.
#[derive(Clone)]
struct Alias {
    prefix: String,
    folder: RelPath,
}

/// A file, with the way in which a specifier has named it.
#[derive(Clone)]
pub(super) struct Resolved {
    pub(super) file: RelPath,
    spelling: Spelling,
    alias: Option<Alias>,
}

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    /// `./cart.ts`
    Exact,
    /// `./cart.js` for `cart.ts`
    Compiled,
    /// `./cart` for `cart.ts` or `cart/index.ts`
    Bare,
}

impl Resolver {
    pub(super) fn new(draft: &Draft) -> Self {
        Self { draft: draft.clone(), files: draft.paths(|_| true), aliases_by_folder: RefCell::default() }
    }

    /// Returns the project's file that `specifier` means in the file at `importer`. A package's name means none.
    pub(super) fn resolve(&self, importer: &RelPath, specifier: &str) -> Option<Resolved> {
        if specifier.starts_with('.') {
            let (file, spelling) = self.file_for(&importer.parent().resolve(specifier))?;
            return Some(Resolved { file, spelling, alias: None });
        }
        for alias in self.aliases(&importer.parent()).iter() {
            let Some(rest) = specifier.strip_prefix(&alias.prefix) else { continue };
            if let Some((file, spelling)) = self.file_for(&alias.folder.resolve(rest)) {
                return Some(Resolved { file, spelling, alias: Some(alias.clone()) });
            }
        }
        None
    }

    fn file_for(&self, written: &RelPath) -> Option<(RelPath, Spelling)> {
        let name = written.as_str();
        let mut candidates = Vec::new();
        for (source_ending, compiled_ending) in COMPILED_ENDINGS {
            if let Some(stem) = name.strip_suffix(compiled_ending) {
                candidates.push((RelPath::parse(&format!("{stem}{source_ending}")), Spelling::Compiled));
            }
        }
        // A script comes before the declarations that describe it.
        let place_of_exact = if self.files.contains(written) { 0 } else { candidates.len() };
        candidates.insert(place_of_exact, (written.clone(), Spelling::Exact));
        candidates.extend(ENDINGS.iter().map(|ending| (RelPath::parse(&format!("{name}{ending}")), Spelling::Bare)));
        candidates.extend(ENDINGS.iter().map(|ending| (written.child(&format!("index{ending}")), Spelling::Bare)));
        candidates.into_iter().find(|(file, _)| self.files.contains(file))
    }

    /// Returns how the file at `importer` would name `file`, going by its own imports or else by its neighbours'.
    pub(super) fn usual_specifier(&self, importer: &RelPath, model: &RelPath, file: &RelPath) -> String {
        let neighbours = self.files.iter().filter(|other| other.parent() == model.parent());
        for path in [importer, model].into_iter().chain(neighbours) {
            let Some(source) = self.draft.peek(path) else { continue };
            for (_, specifier) in super::files::specifiers(source.text()) {
                if let Some(resolved) = self.resolve(path, specifier).filter(|it| is_script(&it.file)) {
                    return Resolved { alias: None, ..resolved }.specifier(importer, file);
                }
            }
        }
        // Every way of resolving modules understands this spelling.
        Resolved { file: file.clone(), spelling: Spelling::Compiled, alias: None }.specifier(importer, file)
    }

    /// Whether the manifest of its package, or a compiler setting, gives the file at `path` a name of its own.
    pub(super) fn is_entry_point(&self, path: &RelPath) -> bool {
        path.parent().ancestors().any(|folder| {
            let way = way_between(&folder, &without_extension(path));
            let names_it = |name: &str| {
                self.draft.peek(&folder.child(name)).is_some_and(|it| it.text().contains(&format!("{way}.")))
            };
            let is_main_file = path.stem() == "index"
                && way.matches('/').count() <= 1
                && self.files.contains(&folder.child("package.json"));
            is_main_file || names_it("package.json") || names_it("tsconfig.json")
        })
    }

    /// Returns the aliases that hold in `folder`, by the nearest compiler settings and the nearest `package.json`.
    fn aliases(&self, folder: &RelPath) -> Rc<Vec<Alias>> {
        if let Some(known) = self.aliases_by_folder.borrow().get(folder) {
            return known.clone();
        }
        let mut aliases = Vec::new();
        for name in ["tsconfig.json", "tsconfig.app.json", "jsconfig.json"] {
            self.add_compiler_aliases(&folder.child(name), 0, &mut aliases);
        }
        add_patterns(&self.read_json(&folder.child("package.json"))["imports"], folder, &mut aliases);
        if !folder.is_root() {
            aliases.extend(self.aliases(&folder.parent()).iter().cloned());
        }
        self.aliases_by_folder.borrow_mut().entry(folder.clone()).or_insert(Rc::new(aliases)).clone()
    }

    fn add_compiler_aliases(&self, config: &RelPath, depth: usize, aliases: &mut Vec<Alias>) {
        let settings = self.read_json(config);
        let options = &settings["compilerOptions"];
        let base = config.parent().resolve(options["baseUrl"].as_str().unwrap_or_default());
        add_patterns(&options["paths"], &base, aliases);
        if options["baseUrl"].is_string() {
            aliases.push(Alias { prefix: String::new(), folder: base });
        }
        if let Some(extended) = settings["extends"].as_str().filter(|it| it.starts_with('.') && depth < MAX_EXTENDED) {
            let with_extension = format!("{}.json", extended.trim_end_matches(".json"));
            self.add_compiler_aliases(&config.parent().resolve(&with_extension), depth + 1, aliases);
        }
    }

    fn read_json(&self, path: &RelPath) -> Value {
        let source = if self.files.contains(path) { self.draft.peek(path) } else { None };
        source
            .and_then(|it| jsonc_parser::parse_to_serde_value(it.text(), &Default::default()).ok())
            .unwrap_or_default()
    }
}

/// Adds the entries of `patterns` that end in `*`. Their targets are relative to `base`.
fn add_patterns(patterns: &Value, base: &RelPath, aliases: &mut Vec<Alias>) {
    for (pattern, targets) in patterns.as_object().into_iter().flatten() {
        let targets = targets.as_array().map_or(std::slice::from_ref(targets), Vec::as_slice);
        for target in targets.iter().filter_map(Value::as_str) {
            if let (Some(prefix), Some(folder)) = (pattern.strip_suffix('*'), target.strip_suffix('*')) {
                aliases.push(Alias { prefix: prefix.to_owned(), folder: base.resolve(folder) });
            }
        }
    }
}

fn is_script(path: &RelPath) -> bool {
    path.has_extension(&["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"])
}

impl Resolved {
    /// Returns the specifier for `file` in the file at `importer`, spelt as this one was.
    pub(super) fn specifier(&self, importer: &RelPath, file: &RelPath) -> String {
        let name = file.as_str();
        let written = match self.spelling {
            Spelling::Exact => name.to_owned(),
            Spelling::Compiled => {
                let compiled =
                    COMPILED_ENDINGS.iter().find_map(|(from, to)| Some(format!("{}{to}", name.strip_suffix(from)?)));
                compiled.unwrap_or(name.to_owned())
            }
            Spelling::Bare => {
                let bare = [".d.ts"].iter().chain(ENDINGS).find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
                bare.strip_suffix("/index").unwrap_or(bare).to_owned()
            }
        };
        let written = RelPath::parse(&written);
        if let Some(alias) = &self.alias
            && let Some(rest) = written.below(&alias.folder).filter(|rest| !rest.is_root())
        {
            return format!("{}{rest}", alias.prefix);
        }
        relative_specifier(importer, &written)
    }

    /// Returns the same with its alias following the folder that it stands for.
    pub(super) fn with_alias_at(mut self, folder_after: impl Fn(&RelPath) -> RelPath) -> Self {
        if let Some(alias) = &mut self.alias {
            alias.folder = folder_after(&alias.folder);
        }
        self
    }
}

/// Returns `./cart` or `../cart`.
pub(super) fn relative_specifier(importer: &RelPath, path: &RelPath) -> String {
    match way_between(&importer.parent(), path) {
        way if way.is_empty() => ".".to_owned(),
        way if way == ".." || way.starts_with("../") => way,
        way => format!("./{way}"),
    }
}
