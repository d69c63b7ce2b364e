//! This module finds which scripts can depend on which. A script goes by its path without the extension.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::Regex;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::words;

use super::CONTENTS;
use super::packages::{MANIFEST, Packages, Resolution, package_name};
use crate::context::Context;
use crate::imports::{ImportGraph, Target, scan_all};

/// Matches the path in `from "a"`, `import "a"`, `import("a")`, `require("a")`, `<reference path="a">` and a
/// component's `<script src="a">`.
static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    let before = r"\bfrom\s*|\bimport\s*\(?\s*|\brequire\s*\(\s*|<reference\s+path\s*=\s*|<script\b[^>]*\bsrc\s*=\s*";
    Regex::new(&format!(r#"(?:{before})["'`]([^"'`\s]+)["'`]"#)).expect("the pattern is valid")
});

/// What all of the project's scripts import.
pub(super) struct Imports<'a> {
    packages: &'a Packages,
    targets: Vec<(RelPath, Target)>,
    /// For each script, the folders of the project's packages that it imports by their names.
    imported_packages: BTreeMap<RelPath, BTreeSet<RelPath>>,
    /// The scripts that import an installed copy of one of the project's packages, each with that package's folder.
    installed_copies: Vec<(RelPath, RelPath)>,
}

impl<'a> Imports<'a> {
    pub(super) fn of(cx: &Context, packages: &'a Packages, sources: &[RelPath]) -> Self {
        let mut imports =
            Self { packages, targets: Vec::new(), imported_packages: BTreeMap::new(), installed_copies: Vec::new() };
        let modules: BTreeSet<String> = sources.iter().flat_map(module_names).collect();
        // A name means the same in all of a package, and finding out what takes a look at the disk.
        let mut resolutions: HashMap<(RelPath, String), Resolution> = HashMap::new();

        for (path, specifiers) in scan_all(cx, sources, scan) {
            for specifier in specifiers.iter() {
                if specifier.starts_with('.') {
                    imports.add_relative(cx, &path, specifier, &modules);
                    continue;
                }
                let folder = packages.folder_of(&path).cloned().unwrap_or_default();
                let key = (folder, package_name(specifier).to_owned());
                let resolution =
                    resolutions.entry(key).or_insert_with_key(|(folder, name)| packages.resolve(cx, folder, name));
                imports.add_by_name(&path, resolution.clone());
            }
        }
        imports
    }

    /// Adds an import such as `./cart.js`. `modules` has the names of all scripts.
    fn add_relative(&mut self, cx: &Context, importer: &RelPath, specifier: &str, modules: &BTreeSet<String>) {
        let imported = importer.parent().resolve(specifier);
        let module = without_extension(&imported).to_owned();

        // A path that leads to no source of the project, such as `../dist/cart`, may be a built form of any in its
        // package. A path with another extension, such as `./cart.css`, leads to no script.
        let is_script = imported.extension().is_empty() || imported.has_extension(CONTENTS.extensions);
        let is_built = is_script
            && imported.extension() != "json"
            && (!modules.contains(&module) || cx.is_ignored(&imported.parent()));
        // An import of a folder with a `package.json` leads to whichever file that names, so it too may mean any in the
        // package.
        if is_built || cx.copy.has(&imported.child(MANIFEST)) {
            let package = self.packages.folder_of(&imported).cloned().unwrap_or_default();
            self.targets.push((importer.clone(), Target::AnyIn(package)));
        }
        self.targets.push((importer.clone(), Target::Module(module)));
    }

    fn add_by_name(&mut self, importer: &RelPath, resolution: Resolution) {
        let folder = match resolution {
            Resolution::External => return,
            Resolution::Unknown => RelPath::root(),
            Resolution::Own(folder) => {
                self.imported_packages.entry(importer.clone()).or_default().insert(folder.clone());
                folder
            }
            Resolution::InstalledCopy(folder) => {
                self.installed_copies.push((importer.clone(), folder.clone()));
                folder
            }
        };
        self.targets.push((importer.clone(), Target::AnyIn(folder)));
    }

    /// Returns the `edited` files with all that can depend on them.
    pub(super) fn with_dependents(&self, cx: &Context, mut edited: BTreeSet<RelPath>) -> BTreeSet<RelPath> {
        let mut graph = ImportGraph::new(module_names);
        for (importer, target) in &self.targets {
            graph.add(importer, target.clone());
        }

        // What a file declares globally can be used in all of its package without an import.
        for path in edited.clone() {
            let has_or_had_globals = may_declare_globals(&path, cx.read(&path).text())
                || cx.text_before(&path).is_some_and(|text| may_declare_globals(&path, &text));
            if has_or_had_globals {
                let package = self.packages.folder_of(&path).cloned().unwrap_or_default();
                edited.extend(cx.copy.paths().filter(|other| package.holds(other)).cloned());
            }
        }
        graph.with_dependents(edited)
    }

    /// Returns the folders of the project's packages that any of `files` imports by name.
    pub(super) fn packages_imported_by(&self, files: &BTreeSet<RelPath>) -> BTreeSet<&RelPath> {
        files.iter().filter_map(|path| self.imported_packages.get(path)).flatten().collect()
    }

    /// Returns those of the `required` files that use other required ones through an installed copy.
    pub(super) fn users_of_installed_copies(&self, required: &BTreeSet<RelPath>) -> Vec<RelPath> {
        let mut users = Vec::new();
        for (importer, package) in &self.installed_copies {
            if required.contains(importer) && required.iter().any(|path| package.holds(path)) {
                users.push(importer.clone());
            }
        }
        users
    }
}

fn scan(_: &RelPath, text: &str) -> Vec<String> {
    SPECIFIER.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// Returns `src/cart/index` and `src/cart` for `src/cart/index.ts`.
fn module_names(path: &RelPath) -> Vec<String> {
    let name = without_extension(path);
    let mut names = vec![name.to_owned()];
    if name == "index" || name.ends_with("/index") {
        names.push(path.parent().as_str().to_owned());
    }
    names
}

/// Returns `cart` for `cart.ts`, `cart.d.ts` and `cart.js`, since an import of any of them can mean the others. The
/// `.service` of `cart.service` stays.
fn without_extension(path: &RelPath) -> &str {
    let whole = path.as_str();
    if !path.has_extension(CONTENTS.extensions) {
        return whole;
    }
    let name = &whole[..whole.len() - path.extension().len() - ".".len()];
    name.strip_suffix(".d").unwrap_or(name)
}

/// Whether a file may give names to other files without being imported. A deleted file has no text, and so counts.
fn may_declare_globals(path: &RelPath, text: &str) -> bool {
    let is_module = words(text).any(|word| matches!(word, "import" | "export" | "exports" | "require"));
    !is_module || is_declaration_file(path) || text.contains("declare global") || text.contains("declare module")
}

/// Whether the file is like `cart.d.ts`.
pub(super) fn is_declaration_file(path: &RelPath) -> bool {
    path.stem().ends_with(".d")
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;

    /// Asserts which files besides `edited` can depend on it.
    #[track_caller]
    fn check(fixture: &str, edited: &str, expected: &[&str]) {
        let fixture = Fixture::new(fixture);
        let cx = Context::of(&fixture);
        let packages = Packages::of(&cx);
        let imports = Imports::of(&cx, &packages, &cx.files_with(&["ts", "js", "vue"]));
        let reached = imports.with_dependents(&cx, [RelPath::parse(edited)].into());
        let others = reached.iter().map(RelPath::as_str).filter(|path| *path != edited && !path.ends_with(".json"));
        assert_eq!(others.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn every_form_of_a_relative_import_is_followed() {
        let project = r#"
//- cart/index.ts
export const total = 1;
//- a.ts
export * from './cart'
//- b.js
const { total } = require("./a.js");
//- c.vue
<script>const page = () => import(`./b`)</script>
//- d.service.ts
import "./cart/index.js";
//- e.ts
import type { D } from "./d.service";
//- styled.ts
import "./cart.css";
"#;
        check(project, "cart/index.ts", &["a.ts", "b.js", "c.vue", "d.service.ts", "e.ts"]);
    }

    #[test]
    fn a_package_of_the_project_an_alias_and_a_built_path_may_mean_the_file() {
        let project = r#"
//- ui/package.json
{ "name": "@shop/ui" }
//- ui/src/badge.ts
export default 1;
//- web/package.json
{ "name": "web", "dependencies": { "react": "19" } }
//- web/by_name.ts
import badge from "@shop/ui/badge";
//- web/by_alias.ts
import badge from "~ui";
//- web/built.ts
import badge from "../ui/dist/badge.js";
//- web/external.ts
import "react/jsx-runtime";
import "node:fs";
"#;
        check(project, "ui/src/badge.ts", &["web/built.ts", "web/by_alias.ts", "web/by_name.ts"]);
    }

    #[test]
    fn a_global_reaches_its_whole_package() {
        let project = r#"
//- web/package.json
{ "name": "web" }
//- web/globals.ts
declare const VERSION: string;
//- web/page.ts
export const shown = VERSION;
//- tool.ts
export {};
"#;
        check(project, "web/globals.ts", &["web/page.ts"]);
    }
}
