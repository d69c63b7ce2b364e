//! Keeps what MSBuild has found out about each project, in a form that another checkout can check without it.
//!
//! A *record* lists a project's sources and references, and the other files from which those have followed. It holds for
//! as long as these files are the same, and no file appears or goes where the project's wildcards look.

use serde::{Deserialize, Serialize};
use symbridge_cache::index::Index;
use symbridge_cache::store::{Part, PartKey, Store};
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_servers::{FilePattern, Launch, ProjectInputs};

use crate::compiler::Compiler;
use crate::disk::{Disk, Packages};

/// What one project is made of.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    /// Its `sources` are only the indexed ones. The others have joined its `files`.
    pub(crate) inputs: ProjectInputs,
    /// The names of the files that count in any folder above the root, such as `Directory.Build.props`. They are kept
    /// apart, since two checkouts need not lie equally deep.
    inherited: Vec<String>,
    /// A hash of all the files that it has followed from, and of the [`Setting`]. Without one, it never holds.
    fingerprint: Option<ContentHash>,
    packages: Option<Packages>,
}

/// A hash of what all projects of a solution are loaded with.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Setting(ContentHash);

impl Setting {
    pub(crate) fn of(compiler: &Compiler, launch: &Launch) -> Self {
        // MSBuild is given the solution's folder as `$(SolutionDir)`.
        let solution = launch.dotnet.solution.as_ref().and_then(|file| RelPath::between(launch.index.root(), file));
        Self(ContentHash::of_value(&(compiler.hash, solution.map(|path| path.parent()))))
    }
}

impl Record {
    /// Makes the record of a project as the files are now. Blocks.
    pub(crate) fn new(mut inputs: ProjectInputs, setting: Setting, index: &Index, disk: &mut Disk<'_>) -> Self {
        let is_indexed = |path: &RelPath| index.contains(path) && index.grammar_of(path).is_some();
        inputs.files.extend(inputs.sources.extract_if(.., |path| !is_indexed(path)));
        let is_above_root =
            |path: &RelPath| path.is_outside() && path.parent().as_str().split('/').all(|it| it == "..");
        let above_root = inputs.files.extract_if(.., |path| is_above_root(path));
        let mut inherited: Vec<String> = above_root.map(|path| path.file_name().to_owned()).collect();

        // MSBuild lists files in the order of the folders on disk, which differs between checkouts.
        inherited.sort_unstable();
        inherited.dedup();
        inputs.files.sort_unstable();
        inputs.sources.sort_unstable();
        let fingerprint = fingerprint(&inputs, &inherited, setting, disk);
        let packages = inputs.assets.as_ref().and_then(|assets| disk.packages(assets));
        Self { inputs, inherited, fingerprint, packages }
    }

    /// Whether the store has any record of `project`, whether or not it still holds.
    pub(crate) fn is_any_stored(store: &Store, project: &RelPath) -> bool {
        !store.contexts_of(&subject(project)).is_empty()
    }

    /// The newest stored record of `project` that holds for the files as they are. Blocks.
    pub(crate) fn find(store: &Store, project: &RelPath, setting: Setting, disk: &mut Disk<'_>) -> Option<Self> {
        let contexts = store.contexts_of(&subject(project));
        let mut stored =
            contexts.into_iter().filter_map(|context| store.part::<Self>(PartKey { context, key: context }));
        stored.find(|record| record.inputs.path == *project && record.holds(setting, disk))
    }

    /// It differs between two records under which a name could mean different things.
    pub(crate) fn hash(&self) -> ContentHash {
        ContentHash::of_value(self)
    }

    /// Where it is stored. Each record is the only part of a context of its own.
    pub(crate) fn place(&self) -> PartKey {
        let hash = self.hash();
        PartKey { context: hash, key: hash }
    }

    pub(crate) fn to_part(&self) -> Part {
        Part::new(&subject(&self.inputs.path), self.place(), &(), self)
    }

    fn holds(&self, setting: Setting, disk: &mut Disk<'_>) -> bool {
        if self.fingerprint.is_none() || self.fingerprint != fingerprint(&self.inputs, &self.inherited, setting, disk) {
            return false;
        }
        match (self.inputs.assets.as_ref().and_then(|assets| disk.packages(assets)), self.packages) {
            // This checkout has not been restored, and a server would begin by doing that.
            (None, Some(recorded)) => recorded.is_repeatable && self.inputs.is_whole,
            (present, recorded) => present == recorded,
        }
    }
}

fn subject(project: &RelPath) -> String {
    format!("record of {project}")
}

fn fingerprint(
    inputs: &ProjectInputs,
    inherited: &[String],
    setting: Setting,
    disk: &mut Disk<'_>,
) -> Option<ContentHash> {
    let root = disk.root();
    let own: Vec<Option<ContentHash>> = inputs.files.iter().map(|path| disk.hash(path.under(root))).collect();

    let mut above_root = Vec::new();
    for folder in root.ancestors().skip(1) {
        for name in inherited {
            above_root.extend(disk.hash(folder.join(name)).map(|hash| (name, hash)));
        }
    }

    let mut matching = Vec::new();
    for patterns in inputs.patterns.chunk_by(|a, b| a.folder == b.folder) {
        let listing = disk.listing(&inputs.path, &patterns[0].folder)?;
        matching.extend(listing.iter().filter(|path| patterns.iter().any(|pattern| matches(pattern, path))).cloned());
    }
    Some(ContentHash::of_value(&(setting, own, above_root, matching)))
}

fn matches(pattern: &FilePattern, path: &RelPath) -> bool {
    let path = path.as_str().as_bytes();
    let Some(start) = path.len().checked_sub(pattern.ending.len()) else { return false };
    path[start..].eq_ignore_ascii_case(pattern.ending.as_bytes())
}
