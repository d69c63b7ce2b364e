//! Reads the files that projects depend on besides their sources. Many of those are ignored, or lie above the root.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use symbridge_cache::files::{Stamp, compiles_all_below};
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_workspace::Workspace;

/// What follows from a larger file is remembered by its stamp. Parsing the assets of each project would delay every start.
const SMALL_FILE_BYTES: u64 = 4 << 10;
/// A project file that holds one of these may compile differently on each operating system.
const TESTS_OF_THE_SYSTEM: [&str; 2] = ["$(OS)", "OSPlatform"];
/// These can hide any compiled source from the index.
const HIDING_FILES: [&str; 2] = [".ignore", ".serenaignore"];
/// A wildcard whose folder has more files than this is not followed.
const MAX_LISTED_FILES: usize = 500_000;
/// No source in a folder of such a name joins a project by a wildcard.
const FOLDERS_WITHOUT_SOURCES: [&str; 3] = ["bin", "obj", "node_modules"];

/// The packages that a restore has chosen for a project.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Packages {
    hash: ContentHash,
    /// Whether another restore of the same project files would choose the same. It need not with a version such as `2.*`.
    pub(crate) is_repeatable: bool,
}

/// Reads each file once, and notes its stamp. Its methods block.
pub(crate) struct Disk<'a> {
    workspace: &'a Workspace,
    stamps: FxHashMap<PathBuf, Option<Stamp>>,
    hashes: FxHashMap<PathBuf, Option<ContentHash>>,
    /// By project and folder.
    listings: FxHashMap<(RelPath, RelPath), Arc<Vec<RelPath>>>,
    /// The folders that have one of the [`HIDING_FILES`].
    hiding_folders: Vec<RelPath>,
}

/// The files that a [`Disk`] has looked for, with the stamps of those that were there.
pub(crate) struct Stamps(FxHashMap<PathBuf, Option<Stamp>>);

impl Stamps {
    /// Whether each file is surely as it was. Blocks.
    pub(crate) fn are_unchanged(&self) -> bool {
        self.0.iter().all(|(file, earlier)| match (earlier, stamp_and_size(file)) {
            (Some(earlier), Some((now, _))) => earlier.proves_unchanged(now),
            (earlier, now) => earlier.is_none() && now.is_none(),
        })
    }
}

impl<'a> Disk<'a> {
    pub(crate) fn new(workspace: &'a Workspace) -> Self {
        let ignore_files = workspace.index.paths(&RelPath::root(), |path| HIDING_FILES.contains(&path.file_name()));
        Self {
            workspace,
            stamps: FxHashMap::default(),
            hashes: FxHashMap::default(),
            listings: FxHashMap::default(),
            hiding_folders: ignore_files.iter().map(RelPath::parent).collect(),
        }
    }

    pub(crate) fn root(&self) -> &'a Path {
        self.workspace.root()
    }

    pub(crate) fn into_stamps(self) -> Stamps {
        Stamps(self.stamps)
    }

    /// A hash of what `file` holds, or `None` if it is absent.
    pub(crate) fn hash(&mut self, file: PathBuf) -> Option<ContentHash> {
        if let Some(&known) = self.hashes.get(&file) {
            return known;
        }
        let hash = self.derive(&file, |bytes| {
            let text = String::from_utf8_lossy(bytes);
            let depends_on_system = TESTS_OF_THE_SYSTEM.iter().any(|test| text.contains(test));
            ContentHash::of_value(&(ContentHash::of(bytes), if depends_on_system { std::env::consts::OS } else { "" }))
        });
        self.hashes.insert(file, hash);
        hash
    }

    /// What the `project.assets.json` at `assets` lists, without the absolute paths that it also has.
    pub(crate) fn packages(&mut self, assets: &RelPath) -> Option<Packages> {
        self.derive(&assets.under(self.root()), |bytes| {
            let json: Value = serde_json::from_slice(bytes).unwrap_or_default();
            let chosen = format!("{} {}", json["targets"], json["libraries"]);
            let frameworks = json["project"]["frameworks"].as_object().into_iter().flatten();
            let mut requested = frameworks.map(|(_, framework)| framework["dependencies"].to_string());
            Packages { hash: ContentHash::of(chosen.as_bytes()), is_repeatable: !requested.any(|it| it.contains('*')) }
        })
    }

    /// The files at any depth below `folder` that could join `project`, in order. It is `None` if they are too many.
    pub(crate) fn listing(&mut self, project: &RelPath, folder: &RelPath) -> Option<Arc<Vec<RelPath>>> {
        let key = (project.clone(), folder.clone());
        if let Some(known) = self.listings.get(&key) {
            return Some(known.clone());
        }
        let mut paths = self.workspace.index.paths(folder, |_| true);
        // The index has the sources that git ignores only where it can tell that they are compiled.
        let project_file = self.workspace.index.read_source(project);
        let has_ignored = project.parent().holds(folder) && project_file.is_ok_and(|it| compiles_all_below(it.text()));
        // The build compiles a file even if the user has hidden it from the index.
        let may_be_hidden = !has_ignored
            || folder.is_outside()
            || !self.workspace.settings().ignored_paths.is_empty()
            || self.hiding_folders.iter().any(|hiding| hiding.holds(folder) || folder.holds(hiding));
        if may_be_hidden {
            add_files_on_disk(self.root(), folder, &mut paths)?;
            paths.sort_unstable();
            paths.dedup();
        }
        Some(self.listings.entry(key).or_insert(Arc::new(paths)).clone())
    }

    /// Makes a value of the content of `file`. For a large file, the value is remembered until the file changes.
    fn derive<T: Serialize + DeserializeOwned>(&mut self, file: &Path, make: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let found = stamp_and_size(file);
        self.stamps.insert(file.to_owned(), found.map(|(stamp, _)| stamp));
        let (stamp, size) = found?;
        if size <= SMALL_FILE_BYTES {
            return Some(make(&fs::read(file).ok()?));
        }

        let store = &self.workspace.machine.store;
        let key = format!("content of {}", ContentHash::of(file.as_os_str().as_encoded_bytes()).short());
        if let Some((digest, value)) = store.memo(&key).and_then(|memo| serde_json::from_str::<(u64, T)>(&memo).ok())
            && Some(digest) == stamp.reliable_digest()
        {
            return Some(value);
        }
        let value = make(&fs::read(file).ok()?);
        if let Some(digest) = stamp.reliable_digest() {
            store.set_memo(&key, &serde_json::json!([digest, value]).to_string());
        }
        Some(value)
    }
}

/// It is `None` for anything but a plain file, since reading a pipe or a device might never end.
fn stamp_and_size(file: &Path) -> Option<(Stamp, u64)> {
    let now = SystemTime::now();
    let metadata = file.metadata().ok().filter(fs::Metadata::is_file)?;
    Some((Stamp::of(&metadata, now), metadata.len()))
}

/// Gives `None` as soon as there are too many `paths`.
fn add_files_on_disk(root: &Path, folder: &RelPath, paths: &mut Vec<RelPath>) -> Option<()> {
    for entry in folder.under(root).read_dir().into_iter().flatten().flatten() {
        let Ok(name) = entry.file_name().into_string() else { continue };
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            paths.push(folder.child(&name));
        } else if !name.starts_with('.') && !FOLDERS_WITHOUT_SOURCES.contains(&name.as_str()) {
            add_files_on_disk(root, &folder.child(&name), paths)?;
        }
    }
    if paths.len() > MAX_LISTED_FILES { None } else { Some(()) }
}
