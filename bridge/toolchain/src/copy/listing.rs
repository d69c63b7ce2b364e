//! This module decides what the copy has for each entry of the project: a copy of it, a link to it, or nothing.
//!
//! Ignored files are copied too, since a compiler reads generated code like any other.

use std::collections::BTreeMap;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use symbridge_cache::index::Index;
use symbridge_cache::text::{MAX_SOURCE_BYTES, RelPath};
use walkdir::WalkDir;

/// A tool that found one of these could write to the user's repository, as `git status` does.
const VERSION_CONTROL: &[&str] = &[".git", ".hg", ".jj", ".svn"];
const NODE_MODULES: &str = "node_modules";
/// A folder that holds one of these is a Python environment.
const ENVIRONMENT_MARKERS: &[&str] = &["pyvenv.cfg", "conda-meta"];
/// A folder that holds this is a build's cache, such as Cargo's `target`.
const CACHE_MARKER: &str = "CACHEDIR.TAG";
/// An ignored folder with more entries than this, at any depth, is linked and not copied.
const MAX_IGNORED_ENTRIES: usize = 3000;

/// Says what a toolchain needs in its copy.
#[derive(Clone, Copy)]
pub(crate) struct Contents {
    /// The extensions of the files that it reads. If there are none, it may read any file.
    pub(crate) extensions: &'static [&'static str],
    /// The names of the files that it may write among the sources, such as `Cargo.lock`. They are always copied, since
    /// a write through a link would change the user's file.
    pub(crate) outputs: &'static [&'static str],
    /// Whether it looks into `node_modules`.
    pub(crate) uses_node_modules: bool,
}

/// What the copy has for one entry of a folder.
pub(super) enum Entry {
    /// A copy of this file.
    File(PathBuf),
    /// A folder, whose entries are decided in turn.
    Folder,
    /// A link to this absolute path.
    Link(PathBuf),
}

type Entries = BTreeMap<String, Entry>;

pub(super) struct Lister<'a> {
    index: &'a Index,
    contents: Contents,
    /// The outermost real folder that the copy stands for. Its counterpart is `top_of_copy`.
    top: &'a Path,
    top_of_copy: &'a Path,
    root_of_copy: PathBuf,
}

impl<'a> Lister<'a> {
    pub(super) fn new(index: &'a Index, contents: Contents, top_of_copy: &'a Path) -> Self {
        // A project can use what lies around it: the rest of its repository, and other checkouts beside that.
        let root = index.root();
        let repository = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
        let top = repository.parent().unwrap_or(repository);
        let root_of_copy = top_of_copy.join(root.strip_prefix(top).unwrap_or(root));
        Self { index, contents, top, top_of_copy, root_of_copy }
    }

    pub(super) fn root_of_copy(&self) -> &Path {
        &self.root_of_copy
    }

    /// Lists the copy's folders above its root, outermost first. They hold little but links, which make a path such as
    /// `../shared` lead where it does from the real root.
    pub(super) fn list_folders_above(&self) -> Vec<(PathBuf, Entries)> {
        let mut folders = Vec::new();
        let mut folder = self.top.to_owned();
        let mut copied_folder = self.top_of_copy.to_owned();
        for step in self.root_of_copy.strip_prefix(self.top_of_copy).into_iter().flatten() {
            let mut entries = self.links_to_entries(&folder);
            // This is the next folder on the way to the root.
            entries.insert(step.to_string_lossy().into_owned(), Entry::Folder);
            folders.push((copied_folder.clone(), entries));
            folder.push(step);
            copied_folder.push(step);
        }
        folders
    }

    fn links_to_entries(&self, folder: &Path) -> Entries {
        let mut entries = Entries::new();
        for (name, entry) in entries_of(folder) {
            // The top is often the home folder. Tools find its hidden settings by themselves, and would apply them twice.
            let is_users_setting = folder == self.top && name.starts_with('.');
            if self.contents.outputs.contains(&name.as_str()) {
                entries.insert(name, Entry::File(entry.path()));
            } else if !VERSION_CONTROL.contains(&name.as_str()) && !is_users_setting {
                entries.insert(name, Entry::Link(entry.path()));
            }
        }
        entries
    }

    /// Decides on the entries of one of the project's folders.
    pub(super) fn list(&self, folder: &RelPath) -> Entries {
        let mut entries = Entries::new();
        for (name, entry) in entries_of(&folder.under(self.index.root())) {
            if let Some(decided) = self.decide(&folder.child(&name), &entry) {
                entries.insert(name, decided);
            }
        }
        entries
    }

    /// Whether the copy keeps the entry `name` of `folder` although the project lacks it. The toolchain has made it,
    /// and would have to make it again for each check.
    pub(super) fn is_kept_output(&self, folder: &RelPath, name: &str) -> bool {
        self.contents.outputs.contains(&name) && !self.index.was_deleted(&folder.child(name))
    }

    fn decide(&self, path: &RelPath, entry: &DirEntry) -> Option<Entry> {
        let name = path.file_name();
        if VERSION_CONTROL.contains(&name) || (name == NODE_MODULES && !self.contents.uses_node_modules) {
            return None;
        }
        let file_type = entry.file_type().ok()?;
        if file_type.is_symlink() {
            self.decide_on_link(name, &entry.path())
        } else if is_in_node_modules(path) {
            // `@scope` holds packages. Any other entry is a package that is installed, and cannot depend on an edit.
            let is_scope = file_type.is_dir() && name.starts_with('@');
            Some(if is_scope { Entry::Folder } else { Entry::Link(entry.path()) })
        } else if file_type.is_dir() {
            self.decide_on_folder(path, entry.path())
        } else if file_type.is_file() {
            self.decide_on_file(path, entry)
        } else {
            None
        }
    }

    /// A link into the project, such as that from `node_modules` to a package of the workspace, has to lead into the
    /// copy. Otherwise the compiler would read the files without the edit.
    fn decide_on_link(&self, name: &str, link: &Path) -> Option<Entry> {
        let target = dunce::canonicalize(link).ok()?;
        if self.contents.outputs.contains(&name) {
            return Some(Entry::File(target));
        }
        match RelPath::between(self.index.root(), &target) {
            Some(path) if !path.is_outside() && !is_in_node_modules(&path) => {
                Some(Entry::Link(path.under(&self.root_of_copy)))
            }
            _ => Some(Entry::Link(target)),
        }
    }

    fn decide_on_folder(&self, path: &RelPath, folder: PathBuf) -> Option<Entry> {
        // Settings can put symbridge's own folders into the project, and the copy must not hold itself.
        if self.top_of_copy.starts_with(&folder) {
            return None;
        }
        // However large it is, its entries are decided one by one, since some are links that have to lead into the
        // copy.
        if path.file_name() == NODE_MODULES {
            return Some(Entry::Folder);
        }
        if ENVIRONMENT_MARKERS.iter().any(|marker| folder.join(marker).exists()) {
            return Some(Entry::Link(folder));
        }
        if folder.join(CACHE_MARKER).exists() {
            return None;
        }

        // Only the outermost ignored folder is counted. If that is small enough to be copied, so is every folder in it.
        let is_outermost_ignored = !self.index.contains(path) && self.index.contains(&path.parent());
        if is_outermost_ignored && WalkDir::new(&folder).into_iter().nth(MAX_IGNORED_ENTRIES).is_some() {
            return Some(Entry::Link(folder));
        }
        Some(Entry::Folder)
    }

    fn decide_on_file(&self, path: &RelPath, entry: &DirEntry) -> Option<Entry> {
        let extensions = self.contents.extensions;
        if !extensions.is_empty() && !path.has_extension(extensions) {
            return None;
        }
        if self.contents.outputs.contains(&path.file_name()) {
            return Some(Entry::File(entry.path()));
        }
        // An ignored file such as `.env` holds secrets, which are to stay in one place, so it is linked. So is a file
        // that is too large to be source code.
        let is_secret = path.file_name().starts_with(".env") || path.has_extension(&["key", "pem"]);
        if (is_secret && !self.index.contains(path)) || entry.metadata().ok()?.len() > MAX_SOURCE_BYTES {
            return Some(Entry::Link(entry.path()));
        }
        Some(Entry::File(entry.path()))
    }
}

/// Whether `path` is somewhere below a folder `node_modules`.
fn is_in_node_modules(path: &RelPath) -> bool {
    path.parent().as_str().split('/').any(|name| name == NODE_MODULES)
}

/// Returns the entries of `folder` with their names. It has none if it cannot be read.
fn entries_of(folder: &Path) -> Vec<(String, DirEntry)> {
    let mut entries = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if let Ok(name) = entry.file_name().into_string() {
            entries.push((name, entry));
        }
    }
    entries
}
