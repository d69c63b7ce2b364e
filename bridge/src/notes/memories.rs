//! Memories: Markdown files by name, in the project or, under `global/`, with the user's settings.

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

/// Both are read. New ones go into the first if it exists.
const PROJECT_FOLDERS: [&str; 2] = [".serena/memories", ".symbridge/memories"];
const GLOBAL: &str = "global/";

/// Every method blocks.
pub(crate) struct Memories<'a> {
    folders: &'a Folders,
    workspace: Option<Arc<Workspace>>,
}

struct Memory {
    name: String,
    file: PathBuf,
    encoding: Encoding,
}

impl<'a> Memories<'a> {
    pub(crate) fn new(folders: &'a Folders, workspace: Option<Arc<Workspace>>) -> Self {
        Self { folders, workspace }
    }

    pub(crate) fn names(&self) -> Vec<String> {
        let mut names = BTreeSet::new();
        self.project_folders().iter().flatten().for_each(|folder| collect(folder, "", &mut names));
        names.retain(|name| !name.starts_with(GLOBAL));
        let mut global = BTreeSet::new();
        self.global_folders().iter().for_each(|folder| collect(folder, GLOBAL, &mut global));
        global.retain(|name| !name[GLOBAL.len()..].starts_with(GLOBAL));
        names.into_iter().chain(global).collect()
    }

    /// Neither the user's global memories nor what a tool has generated tell of this project.
    pub(crate) fn show_onboarding(name: &str) -> bool {
        !name.starts_with(GLOBAL) && !name.starts_with("generated/")
    }

    pub(crate) fn read(&self, name: &str) -> Result<Arc<Source>> {
        Ok(self.existing(name)?.read()?.source)
    }

    pub(crate) fn write(&self, name: &str, content: &str) -> Result<String> {
        let (memory, _lock) = (self.locate(name)?, self.lock()?);
        if content.len() as u64 > MAX_SOURCE_BYTES || content.contains('\0') {
            return Err(Code::InvalidArgument.error("content is over 8 MB or is not text. Write less, in plain text"));
        }
        let kept = if memory.file.exists() { self.keep_earlier(&memory)? } else { String::new() };
        memory.save(content.as_bytes())?;
        Ok(format!("wrote the memory {}{kept}", memory.name))
    }

    pub(crate) fn edit(&self, name: &str, replacement: &TextReplacement) -> Result<String> {
        let (memory, _lock) = (self.existing(name)?, self.lock()?);
        let edited = replacement.apply_to(&memory.name, &memory.read()?)?;
        self.keep_earlier(&memory)?;
        memory.save(edited.bytes())?;
        Ok(format!("edited the memory {}", memory.name))
    }

    pub(crate) fn delete(&self, name: &str) -> Result<String> {
        let (memory, _lock) = (self.existing(name)?, self.lock()?);
        let kept = self.keep_earlier(&memory)?;
        memory.remove()?;
        Ok(format!("deleted the memory {}{kept}", memory.name))
    }

    pub(crate) fn rename(&self, old: &str, new: &str) -> Result<String> {
        let (old, new, _lock) = (self.existing(old)?, self.locate(new)?, self.lock()?);
        if new.file.exists() {
            return Err(Code::Conflict.error(format!("the memory {} exists already. Choose another name", new.name)));
        }
        // The two may be on different disks.
        new.save(old.read()?.bytes())?;
        old.remove()?;
        Ok(format!("renamed the memory {} to {}", old.name, new.name))
    }

    fn existing(&self, name: &str) -> Result<Memory> {
        let memory = self.locate(name)?;
        if memory.file.is_file() {
            return Ok(memory);
        }
        let hint = did_you_mean(&memory.name, self.names().iter().map(String::as_str));
        Err(Code::NotFound.error(format!("there is no memory {}.{hint} list_memories shows them all", memory.name)))
    }

    fn locate(&self, typed: &str) -> Result<Memory> {
        let name = clean_name(typed)?;
        let global = name.strip_prefix(GLOBAL);
        let folders = if global.is_some() { self.global_folders() } else { self.project_folders()? };
        let file_in = |folder: &Path| folder.join(format!("{}.md", global.unwrap_or(&name)));
        let folder = folders.iter().find(|folder| file_in(folder).exists()).unwrap_or(&folders[0]);
        let file = file_in(folder);
        // A repository's link could lead to any file of the user's.
        if global.is_none() && file.ancestors().take_while(|it| it != folder).any(Path::is_symlink) {
            return Err(Code::Refused.error(format!("the memory {name} is behind a symbolic link. Use another name")));
        }
        let encoding = self.workspace.as_ref().map(|it| it.settings().encoding).unwrap_or_default();
        Ok(Memory { name, file, encoding })
    }

    fn project_folders(&self) -> Result<Vec<PathBuf>> {
        let no_project =
            || Code::Unavailable.error("no project is active. Call activate_project, or use a name under global/");
        let workspace = self.workspace.as_ref().ok_or_else(no_project)?;
        let [serenas, own] = PROJECT_FOLDERS.map(RelPath::parse);
        let folders = Some(serenas).filter(|it| it.under(workspace.root()).is_dir()).into_iter().chain([own]);
        folders.map(|folder| Ok(workspace.destination(&folder)?.under(workspace.root()))).collect()
    }

    /// New ones go into the first. Serena.DotNet keeps them in `memories`, and Serena in `global` below that.
    fn global_folders(&self) -> Vec<PathBuf> {
        let serenas = self.folders.serena.iter().map(|home| home.join("memories")).filter(|it| it.is_dir());
        let serenas = serenas.flat_map(|folder| [folder.clone(), folder.join("global")]);
        serenas.chain([self.folders.config.join("memories")]).collect()
    }

    /// Copies the text that is about to be lost, and says where it is.
    fn keep_earlier(&self, memory: &Memory) -> Result<String> {
        let own = self.workspace.as_ref().filter(|_| !memory.name.starts_with(GLOBAL));
        let folder = own.map_or(&self.folders.state, |workspace| &workspace.state_folder);
        let copy = folder.join("earlier-memories").join(format!("{}.md", memory.name));
        let bytes = Source::read_file(&memory.file).map_err(|error| memory.unreadable(&error))?;
        durable::replace(&copy, &bytes).map_err(|error| durable::unwritable(&copy, &error))?;
        Ok(format!("; its earlier text is kept in {}", copy.display()))
    }

    fn lock(&self) -> Result<File> {
        durable::wait_for_lock(&self.folders.state.join("memories.lock"))
    }
}

impl Memory {
    fn read(&self) -> Result<Saved> {
        let saved =
            Source::read_file(&self.file).and_then(|bytes| Saved::decode("memory.md", bytes.into(), self.encoding));
        saved.map_err(|error| self.unreadable(&error))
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

fn clean_name(typed: &str) -> Result<String> {
    let name = typed.trim().replace('\\', "/");
    let name = name.strip_suffix(".md").unwrap_or(&name);
    let is_odd = |c: char| c.is_control() || cfg!(windows) && "<>:\"|?*".contains(c);
    let is_plain = |part: &str| !part.trim_matches(['.', ' ']).is_empty() && !part.contains(is_odd);
    if name.split('/').all(is_plain) && name != "global" {
        return Ok(name.to_owned());
    }
    Err(Code::InvalidArgument
        .error(format!("{typed:?} cannot name a memory. Use a name such as style, api/errors or global/style")))
}

fn collect(folder: &Path, prefix: &str, names: &mut BTreeSet<String>) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
        if kind.is_dir() {
            collect(&entry.path(), &format!("{prefix}{name}/"), names);
        } else if kind.is_file() || prefix.starts_with(GLOBAL) {
            names.extend(name.strip_suffix(".md").map(|stem| format!("{prefix}{stem}")));
        }
    }
}
