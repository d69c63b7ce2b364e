//! Which Cargo packages each one is built with, by their manifests.

use std::collections::BTreeSet;

use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;
use toml_edit::{DocumentMut, Item};

#[derive(Default)]
pub(crate) struct Packages(Vec<Package>);

struct Package {
    folder: RelPath,
    name: Option<String>,
    /// Every key and string in its tables of dependencies, so also the real names of renamed ones.
    wanted: BTreeSet<String>,
    /// It has no manifest that can be read, or sources in another's folder.
    is_open: bool,
}

impl Packages {
    pub(crate) fn read(index: &Index) -> Self {
        let (mut all, mut for_all) = (Vec::new(), BTreeSet::new());
        for path in index.paths(&RelPath::root(), |path| path.file_name() == "Cargo.toml") {
            let manifest = index.read_source(&path).ok().and_then(|it| it.text().parse::<DocumentMut>().ok());
            let mut package = Package { folder: path.parent(), name: None, wanted: BTreeSet::new(), is_open: false };
            for (key, item) in manifest.iter().flat_map(|it| it.iter()) {
                match key {
                    "package" => package.name = item.get("name").and_then(Item::as_str).map(str::to_owned),
                    "patch" | "replace" => for_all.extend(words(item)),
                    "workspace" => for_all.extend(renamed(item.get("dependencies"))),
                    "lib" | "bin" | "test" | "bench" | "example" => package.is_open |= item.to_string().contains(".."),
                    _ if key == "target" || key.ends_with("dependencies") => package.wanted.extend(words(item)),
                    _ => {}
                }
            }
            all.push(Package { is_open: package.is_open || package.name.is_none(), ..package });
        }
        all.iter_mut().for_each(|package| package.wanted.extend(for_all.iter().cloned()));
        Self(all)
    }

    /// The innermost one.
    pub(crate) fn holding(&self, path: &RelPath) -> Option<usize> {
        let around = self.0.iter().enumerate().filter(|(_, it)| it.folder.holds(path));
        around.max_by_key(|(_, it)| it.folder.as_str().len()).filter(|(_, it)| it.name.is_some()).map(|(at, _)| at)
    }

    pub(crate) fn open(&mut self, package: usize) {
        self.0[package].is_open = true;
    }

    /// By package, whether `own` is that one or depends on it.
    pub(crate) fn built_with(&self, own: usize) -> Vec<bool> {
        let (mut found, mut pending) = (vec![false; self.0.len()], vec![own]);
        found[own] = true;
        while let Some(user) = pending.pop().map(|at| &self.0[at]) {
            let is_used = |it: &Package| user.is_open || it.name.as_ref().is_some_and(|it| user.wanted.contains(it));
            let used = (0..self.0.len()).filter(|&at| is_used(&self.0[at]));
            pending.extend(used.filter(|&at| !std::mem::replace(&mut found[at], true)));
        }
        found
    }
}

fn words(item: &Item) -> Vec<String> {
    let entries = item.as_table_like().into_iter().flat_map(|table| table.iter());
    let inner = entries.flat_map(|(key, item)| words(item).into_iter().chain([key.to_owned()]));
    inner.chain(item.as_str().map(str::to_owned)).collect()
}

/// The packages that members ask for under another name.
fn renamed(dependencies: Option<&Item>) -> impl Iterator<Item = String> {
    let entries = dependencies.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter());
    entries.filter_map(|(_, item)| Some(item.get("package")?.as_str()?.to_owned()))
}
