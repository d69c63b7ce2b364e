//! This module follows imports backwards, from the edited files to all that can depend on them.
//!
//! It does not decide whether code is right. A compiler does that. It only says which files a compiler must have read
//! before its silence counts. So an import is taken to mean every file that it could mean.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use symbridge_cache::text::{ContentHash, RelPath};

use crate::context::Context;
use crate::scope::Scope;

/// What an import may lead to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    /// The files that go by this name. Each toolchain has its own way of naming them.
    Module(String),
    /// Any file at or below this folder.
    AnyIn(RelPath),
}

/// Says which files import what.
pub(crate) struct ImportGraph {
    importers: HashMap<Target, Vec<RelPath>>,
    /// Returns the names of the [`Target::Module`]s that a file belongs to.
    module_names: fn(&RelPath) -> Vec<String>,
}

/// The imports of each text, as they are written. It is kept from one check to the next.
#[derive(Default)]
struct ScannedTexts(Mutex<HashMap<ContentHash, Arc<[String]>>>);

/// Returns the imports of each of `files`. `scan` finds them in a text, and is called only for new texts.
pub(crate) fn scan_all(
    cx: &Context,
    files: &[RelPath],
    scan: fn(&RelPath, &str) -> Vec<String>,
) -> Vec<(RelPath, Arc<[String]>)> {
    let slot = cx.query.workspace.language_slot::<ScannedTexts>(cx.language);
    let mut known = slot.0.lock();
    // The cache is filled anew, so that it forgets the texts that no file has any more.
    let earlier = std::mem::take(&mut *known);

    let mut scanned = Vec::new();
    for path in files {
        let Some(hash) = cx.copy.hash_of(path) else { continue };
        let imports = earlier.get(&hash).cloned().unwrap_or_else(|| scan(path, cx.read(path).text()).into());
        known.insert(hash, imports.clone());
        scanned.push((path.clone(), imports));
    }
    scanned
}

/// Returns the files among `sources` that a check of `scope` has to cover.
///
/// `dependents_of` adds to the edited files all that can depend on them. It is called only if any can.
pub(crate) fn required_files(
    cx: &Context,
    scope: &Scope,
    sources: &[RelPath],
    is_project_file: fn(&RelPath) -> bool,
    dependents_of: impl FnOnce(BTreeSet<RelPath>) -> BTreeSet<RelPath>,
) -> BTreeSet<RelPath> {
    let mut required = BTreeSet::new();
    match scope {
        Scope::Place(place) => {
            // A file that is asked for by name counts even if it is ignored.
            let is_required = |path: &&RelPath| place.holds(path) && (*path == place || !cx.is_ignored(path));
            required.extend(sources.iter().filter(is_required).cloned());
        }
        Scope::Edit { changes, reach } => {
            let mut reached: BTreeSet<RelPath> = changes.keys().cloned().collect();
            // A project file decides how everything beside and below it is compiled.
            for folder in changes.keys().filter(|path| is_project_file(path)).map(RelPath::parent) {
                reached.extend(sources.iter().filter(|path| folder.holds(path)).cloned());
            }
            if reach.leaves_edited_files() {
                reached = dependents_of(reached);
            }
            let is_required =
                |path: &&RelPath| reached.contains(*path) && (changes.contains_key(*path) || !cx.is_ignored(path));
            required.extend(sources.iter().filter(is_required).cloned());
        }
    }
    required
}

impl ImportGraph {
    pub(crate) fn new(module_names: fn(&RelPath) -> Vec<String>) -> Self {
        Self { importers: HashMap::new(), module_names }
    }

    pub(crate) fn add(&mut self, importer: &RelPath, target: Target) {
        self.importers.entry(target).or_default().push(importer.clone());
    }

    /// Returns `files` with all that import them, however indirectly. They need not exist any more.
    pub(crate) fn with_dependents(mut self, mut files: BTreeSet<RelPath>) -> BTreeSet<RelPath> {
        let mut pending: Vec<RelPath> = files.iter().cloned().collect();
        while let Some(path) = pending.pop() {
            let mut targets: Vec<Target> = path.ancestors().map(Target::AnyIn).collect();
            targets.extend((self.module_names)(&path).into_iter().map(Target::Module));

            for target in targets {
                // Taking a target's importers out of the graph has each import followed only once.
                for importer in self.importers.remove(&target).unwrap_or_default() {
                    if files.insert(importer.clone()) {
                        pending.push(importer);
                    }
                }
            }
        }
        files
    }
}
