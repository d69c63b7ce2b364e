//! This module finds the imports in a cycle that ask a module for a name before it has defined it.
//!
//! Python runs a module from top to bottom. If `a.py` begins with `import b`, and `b.py` has `from a import f`, then
//! importing `a` fails, since its `def f` has not run yet. Only imports that are not indented are followed.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;
use symbridge_cache::text::words::{find_whole, words};
use symbridge_cache::text::{RelPath, Source};

use super::projects::Project;
use crate::context::Context;

/// Matches `import a.b` and `from .a import b, c` at the start of a line. The names may go on in parentheses.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:import +(?<whole>[\w.]+)|from +(?<from>[\w.]+) +import +(?<names>\([^)]*\)|[^\r\n#]*))")
        .expect("the pattern is valid")
});

/// An import of `name` from `module`, which may not have defined it yet.
pub(super) struct EarlyImport {
    pub(super) importer: RelPath,
    /// The line of the import, counted from 0.
    pub(super) line: u32,
    pub(super) module: RelPath,
    pub(super) name: String,
}

/// One of the project's modules, as another imports it.
struct Import {
    line: u32,
    module: RelPath,
    /// What is taken from it, without the submodules.
    names: Vec<String>,
}

/// Reads the project's modules, each once.
struct Modules<'a> {
    cx: &'a Context,
    /// The folders that imports begin in.
    roots: Vec<RelPath>,
    imports: HashMap<RelPath, Rc<[Import]>>,
}

/// Returns the early imports that the file at `path` makes, and those that are made of it.
pub(super) fn imports_of_unfinished_modules(cx: &Context, project: &Project, path: &RelPath) -> Vec<EarlyImport> {
    let mut roots: Vec<RelPath> = project.search_path.iter().filter_map(|folder| cx.path_of(folder)).collect();
    // A script's own folder is searched too.
    if !cx.copy.has(&path.parent().child("__init__.py")) {
        roots.push(path.parent());
    }
    let mut modules = Modules { cx, roots, imports: HashMap::new() };

    let mut early = Vec::new();
    for importer in modules.loaded_by(path, u32::MAX).into_iter().chain([path.clone()]).collect::<BTreeSet<_>>() {
        for import in modules.imports_of(&importer).iter().filter(|it| importer == *path || it.module == *path) {
            let source = cx.read(&import.module);
            for name in &import.names {
                if let Some(defined_on) = line_that_defines(&source, name)
                    && modules.loaded_by(&import.module, defined_on).contains(&importer)
                {
                    let module = import.module.clone();
                    early.push(EarlyImport {
                        importer: importer.clone(),
                        line: import.line,
                        module,
                        name: name.clone(),
                    });
                }
            }
        }
    }
    early
}

/// Returns the first line on which a module may define `name`: after `def` or `class`, or on a line that it begins.
fn line_that_defines(source: &Source, name: &str) -> Option<u32> {
    let text = source.text();
    let is_definition = |&offset: &usize| {
        let before = text[..offset].rsplit('\n').next().unwrap_or_default();
        matches!(before, "" | "def " | "async def " | "class ")
    };
    let offset = find_whole(text, name, &[]).find(is_definition)?;
    Some(source.lines().line_of(offset as u32))
}

impl Modules<'_> {
    /// Returns the modules that importing the one at `path` loads before it gets to `line`.
    fn loaded_by(&mut self, path: &RelPath, line: u32) -> BTreeSet<RelPath> {
        let own_imports = self.imports_of(path);
        let mut pending: Vec<RelPath> =
            own_imports.iter().filter(|it| it.line < line).map(|it| it.module.clone()).collect();
        let mut loaded = BTreeSet::new();
        while let Some(module) = pending.pop() {
            // A module that has begun to load is not run again. That is so for this one, and for the packages around it.
            let has_begun = module == *path || (module.stem() == "__init__" && module.parent().holds(path));
            if !has_begun && loaded.insert(module.clone()) {
                pending.extend(self.imports_of(&module).iter().map(|import| import.module.clone()));
            }
        }
        loaded
    }

    fn imports_of(&mut self, path: &RelPath) -> Rc<[Import]> {
        if let Some(known) = self.imports.get(path) {
            return known.clone();
        }
        let source = self.cx.read(path);
        let mut imports = Vec::new();
        for statement in IMPORT.captures_iter(source.text()) {
            let Some(dotted) = statement.name("whole").or(statement.name("from")) else { continue };
            let line = source.lines().line_of(dotted.start() as u32);
            let listed = statement.name("names").map_or("", |names| names.as_str());

            let mut names = Vec::new();
            // The first word of `total as sum` is the name in the module.
            for name in listed.split(',').filter_map(|item| words(item).next()) {
                let separator = if dotted.as_str().ends_with('.') { "" } else { "." };
                match self.resolve(path, &format!("{}{separator}{name}", dotted.as_str())) {
                    Some(module) => imports.push(Import { line, module, names: Vec::new() }),
                    None => names.push(name.to_owned()),
                }
            }
            if let Some(module) = self.resolve(path, dotted.as_str()) {
                imports.push(Import { line, module, names });
            }
        }
        self.imports.entry(path.clone()).or_insert(imports.into()).clone()
    }

    /// Returns the project's file that a name such as `shop.cart` or `..cart` means in the file at `importer`.
    fn resolve(&self, importer: &RelPath, dotted: &str) -> Option<RelPath> {
        let name = dotted.trim_start_matches('.');
        let roots = match dotted.len() - name.len() {
            0 => self.roots.clone(),
            dots => vec![importer.ancestors().nth(dots)?],
        };
        let within = name.replace('.', "/");
        let files_in =
            |root: RelPath| [root.resolve(&within).child("__init__.py"), root.resolve(&format!("{within}.py"))];
        roots.into_iter().flat_map(files_in).find(|file| self.cx.copy.has(file))
    }
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;

    /// Asserts each early import around `shop/a.py`, as its file and name.
    #[track_caller]
    fn check(files: &str, expected: &[&str]) {
        let fixture = Fixture::new(&format!("//- shop/__init__.py\nfrom . import a, b\n{files}"));
        let cx = Context::of(&fixture);
        let project =
            Project { folder: RelPath::root(), interpreter: None, search_path: vec![cx.copy.root().to_owned()] };
        let early = imports_of_unfinished_modules(&cx, &project, &RelPath::parse("shop/a.py"));
        assert_eq!(early.iter().map(|it| format!("{} {}", it.importer, it.name)).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_name_is_missing_if_the_cycle_closes_before_its_definition() {
        check(
            "//- shop/a.py\nfrom . import b\ndef f(): ...\n//- shop/b.py\nfrom shop.a import f as g\n",
            &["shop/b.py f"],
        );
        let through_third = "//- shop/a.py\nfrom .b import (\n  RATE,\n)\n//- shop/b.py\nimport shop.c\nRATE = 1\n//- shop/c.py\nimport shop.a\n";
        check(through_third, &["shop/a.py RATE"]);
    }

    #[test]
    fn a_cycle_that_closes_later_or_takes_no_name_is_fine() {
        check("//- shop/a.py\ndef f(): ...\nfrom . import b\n//- shop/b.py\nfrom .a import f\n", &[]);
        check("//- shop/a.py\nfrom . import b\n//- shop/b.py\nfrom . import a\n", &[]);
        check("//- shop/a.py\ndef f():\n    from .b import g\n//- shop/b.py\nfrom .a import f\ndef g(): ...\n", &[]);
    }
}
