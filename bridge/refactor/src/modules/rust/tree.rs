//! This file says which module of which crate a Rust file is, going by Cargo's usual layout.

use symbridge_cache::text::RelPath;
use symbridge_edit::Draft;

use crate::moves::{segments, without_extension};

/// Each file that lies directly in one of these folders of a package is a crate of its own.
const FOLDERS_OF_CRATES: &[&str] = &["tests", "examples", "benches", "bin"];

/// A module, or an item in one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ItemPath {
    /// The folder of its crate's root file.
    pub(super) root: RelPath,
    /// The names from the crate's root to it.
    pub(super) names: Vec<String>,
}

impl ItemPath {
    /// Returns the module that the file at `path` is, or would be.
    pub(super) fn of_file(draft: &Draft, path: &RelPath) -> Self {
        let has = |folder: &RelPath, name: &str| draft.peek(&folder.child(name)).is_some();
        let holds_crates = |folder: &RelPath| {
            FOLDERS_OF_CRATES.contains(&folder.file_name())
                && (folder.file_name() == "bin" || has(&folder.parent(), "Cargo.toml"))
        };
        let is_root_folder = |folder: &RelPath| {
            let is_source_folder = folder.file_name() == "src" && has(&folder.parent(), "Cargo.toml");
            is_source_folder
                || has(folder, "lib.rs")
                || has(folder, "main.rs")
                || has(folder, "Cargo.toml")
                || holds_crates(folder)
        };
        let root = path.parent().ancestors().find(is_root_folder).unwrap_or_default();

        let is_root_file =
            path.parent() == root && (matches!(path.stem(), "lib" | "main" | "build") || holds_crates(&root));
        let module = if is_root_file || path.stem() == "mod" { path.parent() } else { without_extension(path) };
        let names = segments(&module.below(&root).unwrap_or_default()).into_iter().map(str::to_owned).collect();
        Self { root, names }
    }

    pub(super) fn child(&self, name: &str) -> Self {
        Self { root: self.root.clone(), names: self.names.iter().cloned().chain([name.to_owned()]).collect() }
    }

    pub(super) fn parent(&self) -> Option<Self> {
        let (_, names) = self.names.split_last()?;
        Some(Self { root: self.root.clone(), names: names.to_vec() })
    }

    pub(super) fn name(&self) -> &str {
        self.names.last().map_or("crate", String::as_str)
    }

    /// Whether `other` is this or is inside it.
    pub(super) fn holds(&self, other: &Self) -> bool {
        self.root == other.root && other.names.starts_with(&self.names)
    }

    /// The folder in which the files of its submodules lie.
    pub(super) fn folder(&self) -> RelPath {
        self.root.resolve(&self.names.join("/"))
    }

    /// Returns the files that are this module. Only the top module can have several, such as `lib.rs` and `main.rs`.
    pub(super) fn files(&self, draft: &Draft) -> Vec<RelPath> {
        let folder = self.folder();
        let mut files: Vec<RelPath> = if self.names.is_empty() {
            draft.paths(|path| path.parent() == folder && path.extension() == "rs").into_iter().collect()
        } else {
            vec![folder.parent().child(&format!("{}.rs", self.name())), folder.child("mod.rs")]
        };
        files.retain(|file| draft.peek(file).is_some() && Self::of_file(draft, file) == *self);
        // The library comes first, since a module that a program lacks can be had from there.
        files.sort_by_key(|file| file.stem() != "lib");
        files
    }

    /// Writes it as `crate::cart::Total`, with `start` for its first word.
    pub(super) fn written_from(&self, start: &str) -> String {
        [start].into_iter().chain(self.names.iter().map(String::as_str)).collect::<Vec<_>>().join("::")
    }

    /// Returns the name by which other crates know this one, if it is a package's library.
    pub(super) fn library_name(&self, draft: &Draft) -> Option<String> {
        draft.peek(&self.root.child("lib.rs"))?;
        let manifest = self.root.ancestors().find_map(|folder| draft.peek(&folder.child("Cargo.toml")))?;
        let name_in = |table: &str| {
            let mut lines = manifest.text().split_once(table)?.1.lines().take_while(|line| !line.starts_with('['));
            lines.find(|line| line.split(['=', ' ']).next() == Some("name"))?.split('"').nth(1)
        };
        Some(name_in("[lib]").or_else(|| name_in("[package]"))?.replace('-', "_"))
    }
}
