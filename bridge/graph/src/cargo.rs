//! Reads from their manifests which Cargo packages each package is built with.
//!
//! It errs towards too many: any word in a table of dependencies counts as the name of one.

use std::collections::BTreeSet;

use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;
use toml_edit::{DocumentMut, Item};

/// All the packages of a project. A package goes by its position here.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Packages(Vec<Package>);

#[derive(Clone, PartialEq)]
struct Package {
    folder: RelPath,
    /// It is `None` for a manifest that only declares a workspace, or that cannot be read.
    name: Option<String>,
    /// Every key and string in its tables of dependencies, which includes the real names of renamed ones.
    dependencies: BTreeSet<String>,
    /// It may be built with any package, because it has no name or has sources in another package's folder.
    may_use_any: bool,
}

impl Packages {
    pub(crate) fn read(index: &Index) -> Self {
        let mut packages = Vec::new();
        let mut used_by_all = BTreeSet::new();
        for path in index.paths(&RelPath::root(), |path| path.file_name() == "Cargo.toml") {
            let source = index.read_source(&path).ok();
            let manifest = source.and_then(|source| source.text().parse::<DocumentMut>().ok()).unwrap_or_default();
            packages.push(Package::read(path.parent(), &manifest, &mut used_by_all));
        }
        for package in &mut packages {
            package.dependencies.extend(used_by_all.iter().cloned());
        }
        Self(packages)
    }

    /// The package of the innermost manifest above `path`.
    pub(crate) fn holding(&self, path: &RelPath) -> Option<usize> {
        let around = self.0.iter().enumerate().filter(|(_, package)| package.folder.holds(path));
        let (number, innermost) = around.max_by_key(|(_, package)| package.folder.as_str().len())?;
        // A manifest without a name declares no package.
        if innermost.name.is_some() { Some(number) } else { None }
    }

    /// Notes that `package` may take sources from any other.
    pub(crate) fn let_use_any(&mut self, package: usize) {
        self.0[package].may_use_any = true;
    }

    /// Says for each package whether `start` is that package or depends on it, directly or not.
    pub(crate) fn built_with(&self, start: usize) -> Vec<bool> {
        let mut is_built = vec![false; self.0.len()];
        is_built[start] = true;
        let mut pending = vec![start];
        while let Some(user) = pending.pop() {
            for (number, package) in self.0.iter().enumerate() {
                if !is_built[number] && self.0[user].depends_on(package) {
                    is_built[number] = true;
                    pending.push(number);
                }
            }
        }
        is_built
    }
}

impl Package {
    /// Reads one manifest, and adds to `used_by_all` the packages that it may give to every member of its workspace.
    fn read(folder: RelPath, manifest: &DocumentMut, used_by_all: &mut BTreeSet<String>) -> Self {
        let mut package = Self { folder, name: None, dependencies: BTreeSet::new(), may_use_any: false };
        for (key, item) in manifest.iter() {
            match key {
                "package" => package.name = item.get("name").and_then(Item::as_str).map(str::to_owned),
                // `[patch]` can put any of the packages that it names in place of another's dependency.
                "patch" | "replace" => add_keys_and_strings(item, used_by_all),
                "workspace" => add_renamed_dependencies(item, used_by_all),
                // A `path` such as "../shared/lib.rs" leads out of the package's folder, perhaps into any other's.
                "lib" | "bin" | "test" | "bench" | "example" => package.may_use_any |= item.to_string().contains(".."),
                // `target` holds the dependencies for some platforms, as in `[target.'cfg(unix)'.dependencies]`.
                _ if key == "target" || key.ends_with("dependencies") => {
                    add_keys_and_strings(item, &mut package.dependencies);
                }
                _ => {}
            }
        }
        package.may_use_any |= package.name.is_none();
        package
    }

    fn depends_on(&self, other: &Self) -> bool {
        self.may_use_any || other.name.as_ref().is_some_and(|name| self.dependencies.contains(name))
    }
}

/// Adds all the keys and strings of `item` to `found`, at any depth of tables.
fn add_keys_and_strings(item: &Item, found: &mut BTreeSet<String>) {
    if let Some(text) = item.as_str() {
        found.insert(text.to_owned());
    }
    let Some(table) = item.as_table_like() else { return };
    for (key, inner) in table.iter() {
        found.insert(key.to_owned());
        add_keys_and_strings(inner, found);
    }
}

/// Adds the real names of the packages that a workspace's members ask for under another name: `shop-core` for
/// `core = { package = "shop-core" }`.
fn add_renamed_dependencies(workspace: &Item, found: &mut BTreeSet<String>) {
    let Some(dependencies) = workspace.get("dependencies").and_then(Item::as_table_like) else { return };
    for (_, dependency) in dependencies.iter() {
        if let Some(name) = dependency.get("package").and_then(Item::as_str) {
            found.insert(name.to_owned());
        }
    }
}
