//! This file goes from a dotted name to the module that it means, and back.
//!
//! A *module* is a path without its extension: `src/shop/cart` for `src/shop/cart.py`, and `src/shop` for that package.
//! A *root* is a folder on Python's search path, below which the dotted names begin.

use std::collections::BTreeSet;

use symbridge_cache::text::RelPath;

use crate::moves::{segments, without_extension};

pub(super) const PACKAGE_FILE: &str = "__init__.py";

/// The modules and packages that a set of Python files makes.
pub(super) struct Packages {
    /// The modules of all files, and all folders above them.
    modules: BTreeSet<RelPath>,
    /// The folders that have a [`PACKAGE_FILE`].
    packages: BTreeSet<RelPath>,
    /// The roots from which any file may import, since what is below them may be installed.
    shared_roots: BTreeSet<RelPath>,
}

pub(super) fn module_of(file: &RelPath) -> RelPath {
    if file.stem() == "__init__" { file.parent() } else { without_extension(file) }
}

impl Packages {
    pub(super) fn of(files: &BTreeSet<RelPath>) -> Self {
        let modules: BTreeSet<RelPath> = files.iter().flat_map(|file| module_of(file).ancestors()).collect();
        let packages: BTreeSet<RelPath> =
            files.iter().filter(|file| file.stem() == "__init__").map(RelPath::parent).collect();
        let mut shared_roots: BTreeSet<RelPath> = packages.iter().map(RelPath::parent).collect();
        shared_roots.extend(modules.iter().filter(|folder| folder.file_name() == "src").cloned());
        shared_roots.retain(|root| !root.ancestors().any(|folder| packages.contains(&folder)));
        Self { modules, packages, shared_roots }
    }

    pub(super) fn has(&self, module: &RelPath) -> bool {
        self.modules.contains(module)
    }

    pub(super) fn is_package(&self, folder: &RelPath) -> bool {
        self.packages.contains(folder)
    }

    /// Returns the module that `written`, such as `shop.cart` or `..cart`, means in the file at `importer`.
    pub(super) fn resolve(&self, importer: &RelPath, written: &str) -> Option<RelPath> {
        let name = written.trim_start_matches('.');
        let way = name.replace('.', "/");
        let dots = written.len() - name.len();
        if dots > 0 {
            return Some(importer.ancestors().nth(dots)?.resolve(&way));
        }
        let first = name.split('.').next()?;
        let own_roots = importer.parent().ancestors().filter(|folder| !self.is_package(folder));
        // From elsewhere only a package can be imported. `tools/json.py` does not hide the library's `json`.
        let is_installed = |root: &&RelPath| self.is_package(&root.child(first)) || root.file_name() == "src";
        let roots = own_roots.chain(self.shared_roots.iter().filter(is_installed).cloned());
        roots.map(|root| root.resolve(&way)).find(|module| self.has(module))
    }

    /// Returns the name for `module` in the file at `importer`. It is relative if `is_relative` asks for that and the two
    /// are in one package. `old_root` is where the names began that were used for it so far.
    pub(super) fn name(
        &self,
        importer: &RelPath,
        module: &RelPath,
        is_relative: bool,
        old_root: Option<&RelPath>,
    ) -> String {
        if is_relative
            && let Some((dots, shared)) =
                importer.parent().ancestors().enumerate().find(|(_, folder)| folder.holds(module))
            && shared.ancestors().any(|folder| self.is_package(&folder))
        {
            let rest = module.below(&shared).unwrap_or_default();
            return format!("{}{}", ".".repeat(dots + 1), segments(&rest).join("."));
        }

        let outermost_package = module.ancestors().filter(|folder| self.is_package(folder)).last();
        let source_folder = module.parent().ancestors().find(|folder| folder.file_name() == "src");
        let root = match old_root {
            Some(root) if root.holds(module) && root != module => root.clone(),
            _ => source_folder.unwrap_or(outermost_package.as_ref().unwrap_or(module).parent()),
        };
        segments(&module.below(&root).unwrap_or_default()).join(".")
    }

    /// Returns the name for `new` in the file at `importer`, in the manner in which `written` has named `old`.
    pub(super) fn name_like(&self, importer: &RelPath, new: &RelPath, written: &str, old: &RelPath) -> String {
        let is_relative = written.starts_with('.');
        let old_root = if is_relative { None } else { old.ancestors().nth(written.split('.').count()) };
        self.name(importer, new, is_relative, old_root.as_ref())
    }
}

/// Returns the package files that have to be made for a module in `folder`. A new folder in a package is a package too,
/// and so is one that takes a module out of a package.
pub(super) fn missing_package_files(packages: &Packages, folder: &RelPath, was_in_package: bool) -> Vec<RelPath> {
    let new_folders: Vec<RelPath> =
        folder.ancestors().take_while(|folder| !packages.has(folder) && !folder.is_root()).collect();
    let is_in_package = new_folders.last().is_some_and(|outermost| packages.is_package(&outermost.parent()));
    if is_in_package || was_in_package {
        new_folders.iter().map(|folder| folder.child(PACKAGE_FILE)).collect()
    } else {
        Vec::new()
    }
}
