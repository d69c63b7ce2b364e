//! This module keeps memories, which are Markdown files with a name.
//!
//! They are in the project, or with the user's settings if their name begins with `global/`.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use symbridge_base::durable;
use symbridge_base::error::{Code, Error, Result, did_you_mean};
use symbridge_base::settings::Folders;
use symbridge_cache::text::{Encoding, MAX_SOURCE_BYTES, RelPath, Saved, Source};
use symbridge_edit::operations::TextReplacement;
use symbridge_workspace::Workspace;

use crate::results::notes::MemoryChange;

/// Serena's folder is read too, and new memories go there if it exists.
const SERENA_FOLDER: &str = ".serena/memories";
const OWN_FOLDER: &str = ".symbridge/memories";
const GLOBAL: &str = "global/";

/// The global memories, and those of a project if one is active. Every method blocks.
pub(crate) struct Memories<'a> {
    folders: &'a Folders,
    workspace: Option<Arc<Workspace>>,
}

/// The place of one memory, which need not exist.
struct Memory {
    name: String,
    file: PathBuf,
    encoding: Encoding,
}

impl<'a> Memories<'a> {
    pub(crate) fn new(folders: &'a Folders, workspace: Option<Arc<Workspace>>) -> Self {
        Self { folders, workspace }
    }

    /// The names of the project's memories in order, and then those of the global ones.
    pub(crate) fn names(&self) -> Vec<String> {
        let mut own = BTreeSet::new();
        for folder in self.project_folders().unwrap_or_default() {
            collect_names(&folder, "", &mut own);
        }
        // A project's memory in a folder called `global` could not be read, since its name means a global memory.
        own.retain(|name| !name.starts_with(GLOBAL));

        let mut global = BTreeSet::new();
        for folder in self.global_folders() {
            collect_names(&folder, GLOBAL, &mut global);
        }
        // Serena's `memories/global` is inside another of the folders, so its `a` is also found as `global/global/a`.
        global.retain(|name| !name[GLOBAL.len()..].starts_with(GLOBAL));

        own.into_iter().chain(global).collect()
    }

    /// Whether this memory shows that onboarding was done, which means that an agent has written down what it learnt of
    /// this project. A global memory does not show that, nor does one in `generated/`, which a program has written.
    pub(crate) fn counts_as_onboarding(name: &str) -> bool {
        !name.starts_with(GLOBAL) && !name.starts_with("generated/")
    }

    pub(crate) fn read(&self, name: &str) -> Result<Arc<Source>> {
        Ok(self.existing(name)?.read()?.source)
    }

    pub(crate) fn write(&self, name: &str, content: &str) -> Result<MemoryChange> {
        let memory = self.locate(name)?;
        let _lock = self.lock()?;
        if content.len() as u64 > MAX_SOURCE_BYTES || content.contains('\0') {
            return Err(Code::InvalidArgument.error("content is over 8 MB or is not text. Write less, in plain text"));
        }
        let backup = if memory.file.exists() { Some(self.back_up(&memory)?) } else { None };
        memory.save(content.as_bytes())?;
        Ok(MemoryChange::Written { name: memory.name, backup })
    }

    pub(crate) fn edit(&self, name: &str, replacement: &TextReplacement) -> Result<MemoryChange> {
        let memory = self.existing(name)?;
        let _lock = self.lock()?;
        let edited = replacement.apply_to(&memory.name, &memory.read()?)?;
        self.back_up(&memory)?;
        memory.save(edited.bytes())?;
        Ok(MemoryChange::Edited { name: memory.name })
    }

    pub(crate) fn delete(&self, name: &str) -> Result<MemoryChange> {
        let memory = self.existing(name)?;
        let _lock = self.lock()?;
        let backup = self.back_up(&memory)?;
        memory.remove()?;
        Ok(MemoryChange::Deleted { name: memory.name, backup })
    }

    pub(crate) fn rename(&self, old_name: &str, new_name: &str) -> Result<MemoryChange> {
        let old = self.existing(old_name)?;
        let new = self.locate(new_name)?;
        let _lock = self.lock()?;
        if new.file.exists() {
            return Err(Code::Conflict.error(format!("the memory {} exists already. Choose another name", new.name)));
        }
        // The file is copied and not renamed, since a global memory and a project's may be on different disks.
        new.save(old.read()?.bytes())?;
        old.remove()?;
        Ok(MemoryChange::Renamed { old_name: old.name, name: new.name })
    }

    fn existing(&self, name: &str) -> Result<Memory> {
        let memory = self.locate(name)?;
        if memory.file.is_file() {
            return Ok(memory);
        }
        let hint = did_you_mean(&memory.name, self.names().iter().map(String::as_str));
        Err(Code::NotFound.error(format!("there is no memory {}.{hint} list_memories shows them all", memory.name)))
    }

    /// Finds where the memory with the name `typed` is, or where it would be written.
    fn locate(&self, typed: &str) -> Result<Memory> {
        let name = normalized_name(typed)?;
        let is_global = name.starts_with(GLOBAL);
        let folders = if is_global { self.global_folders() } else { self.project_folders()? };
        let file_name = format!("{}.md", name.strip_prefix(GLOBAL).unwrap_or(&name));
        let folder = folders.iter().find(|folder| folder.join(&file_name).exists()).unwrap_or(&folders[0]);
        let file = folder.join(&file_name);

        // A repository's link could lead to any file of the user's.
        if !is_global && file.ancestors().take_while(|path| path != folder).any(Path::is_symlink) {
            return Err(Code::Refused.error(format!("the memory {name} is behind a symbolic link. Use another name")));
        }
        let encoding = self.workspace.as_ref().map(|workspace| workspace.settings().encoding).unwrap_or_default();
        Ok(Memory { name, file, encoding })
    }

    /// The folders of the project's memories. New ones go into the first.
    fn project_folders(&self) -> Result<Vec<PathBuf>> {
        let Some(workspace) = &self.workspace else {
            let message = "no project is active. Call activate_project, or use a name under global/";
            return Err(Code::Unavailable.error(message));
        };
        let root = workspace.root();
        let mut folders = Vec::new();
        let serena_folder = RelPath::parse(SERENA_FOLDER);
        if serena_folder.under(root).is_dir() {
            folders.push(workspace.destination(&serena_folder)?.under(root));
        }
        folders.push(workspace.destination(&RelPath::parse(OWN_FOLDER))?.under(root));
        Ok(folders)
    }

    /// The folders of the global memories. New ones go into the first.
    fn global_folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        if let Some(home) = &self.folders.serena {
            // Serena.DotNet keeps them in `memories`, and Serena in `global` below that.
            let memories = home.join("memories");
            if memories.is_dir() {
                folders.push(memories.clone());
                folders.push(memories.join("global"));
            }
        }
        folders.push(self.folders.config.join("memories"));
        folders
    }

    /// Copies the text that is about to be lost, and returns the copy's path.
    fn back_up(&self, memory: &Memory) -> Result<String> {
        let state_folder = match &self.workspace {
            Some(workspace) if !memory.name.starts_with(GLOBAL) => &workspace.state_folder,
            _ => &self.folders.state,
        };
        let copy = state_folder.join("earlier-memories").join(format!("{}.md", memory.name));
        let bytes = Source::read_file(&memory.file).map_err(|error| memory.unreadable(&error))?;
        durable::replace(&copy, &bytes).map_err(|error| durable::unwritable(&copy, &error))?;
        Ok(copy.display().to_string())
    }

    /// Keeps other calls and processes from changing any memory until the file is dropped.
    fn lock(&self) -> Result<File> {
        durable::wait_for_lock(&self.folders.state.join("memories.lock"))
    }
}

impl Memory {
    fn read(&self) -> Result<Saved> {
        let bytes = Source::read_file(&self.file).map_err(|error| self.unreadable(&error))?;
        // Only the name's extension matters here. It keeps a first line such as `# coding: latin-1` from choosing the encoding, as it
        // would in a Python file.
        Saved::decode("memory.md", bytes.into(), self.encoding).map_err(|error| self.unreadable(&error))
    }

    fn save(&self, bytes: &[u8]) -> Result<()> {
        durable::replace_target(&self.file, bytes).map_err(|error| durable::unwritable(&self.file, &error))
    }

    fn remove(&self) -> Result<()> {
        std::fs::remove_file(&self.file).map_err(|error| durable::unwritable(&self.file, &error))
    }

    fn unreadable(&self, error: &impl std::fmt::Display) -> Error {
        Code::Unavailable.error(format!("{} cannot be read: {error}. Look at that file", self.file.display()))
    }
}

/// The name with forward slashes and without `.md`. It fails for one that could lead out of the folder.
fn normalized_name(typed: &str) -> Result<String> {
    let name = typed.trim().replace('\\', "/");
    let name = name.strip_suffix(".md").unwrap_or(&name);
    if name == "global" || !name.split('/').all(is_plain_file_name) {
        let message = format!("{typed:?} cannot name a memory. Use a name such as style, api/errors or global/style");
        return Err(Code::InvalidArgument.error(message));
    }
    Ok(name.to_owned())
}

/// Whether `name` can be one part of a path. A name of only dots and spaces, such as `..`, cannot.
fn is_plain_file_name(name: &str) -> bool {
    let is_forbidden = |c: char| c.is_control() || (cfg!(windows) && "<>:\"|?*".contains(c));
    !name.trim_matches(['.', ' ']).is_empty() && !name.contains(is_forbidden)
}

/// Adds the names of the memories in and below `folder`, each after `prefix`.
fn collect_names(folder: &Path, prefix: &str, names: &mut BTreeSet<String>) {
    let Ok(entries) = folder.read_dir() else { return };
    for entry in entries.flatten() {
        let Ok(file_name) = entry.file_name().into_string() else { continue };
        let Ok(file_type) = entry.file_type() else { continue };
        // Only among the user's own, global memories may a file be a link.
        let may_be_read = file_type.is_file() || prefix.starts_with(GLOBAL);
        if file_type.is_dir() {
            collect_names(&entry.path(), &format!("{prefix}{file_name}/"), names);
        } else if may_be_read && let Some(stem) = file_name.strip_suffix(".md") {
            names.insert(format!("{prefix}{stem}"));
        }
    }
}
