//! This module reads and edits the user's own settings: registered projects and defaults.
//!
//! Serena.DotNet is another MCP server, whose users can switch to symbridge and keep their settings. Its file is read
//! after ours, so ours decides where both say something.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::folders::Folders;
use super::yaml::{self, Fault, Node};
use super::yaml_edit;
use crate::durable;
use crate::error::{Code, Result};

const FILE_NAME: &str = "config.yml";
const TEMPLATE: &str = "\
version: 1
# The project to use when none is named and the working folder is in no repository.
# default_project: shop
# Seconds that one call may take.
# tool_timeout: 90
# Folders in which an agent may open any project without asking.
# allowed_folders: [~/src]
";

#[derive(Debug, Default)]
pub struct UserSettings {
    pub projects: Vec<Registered>,
    pub default_project: Option<String>,
    /// How many seconds one call may take.
    pub tool_timeout: Option<u64>,
    /// The folders that an agent may open, with all folders in them. Those that exist are canonical paths.
    pub allowed_folders: Vec<PathBuf>,
    /// The settings files that were read.
    pub files: Vec<PathBuf>,
}

/// A project that the user has registered under a name.
#[derive(Clone, Debug)]
pub struct Registered {
    pub name: String,
    /// Its folder, as a canonical path if the folder exists.
    pub root: PathBuf,
    /// The settings file that lists it.
    file: PathBuf,
    /// Its position in that file's list.
    position: usize,
}

impl UserSettings {
    /// Returns the path of symbridge's own file, which need not exist.
    pub fn own_file(folders: &Folders) -> PathBuf {
        folders.config.join(FILE_NAME)
    }

    /// Reads our own file and then Serena.DotNet's. A missing file is no error.
    pub fn load(folders: &Folders) -> Result<Self> {
        let mut files = vec![Self::own_file(folders)];
        if let Some(serena) = &folders.serena {
            files.push(serena.join(FILE_NAME));
        }

        let mut settings = Self::default();
        for file in files {
            let Some(source) = yaml::read_file(&file)? else { continue };
            yaml::interpret(source.text(), |top| settings.add(top, &file, folders))
                .map_err(|problem| yaml::invalid(&file, &problem))?;
            settings.files.push(file);
        }
        Ok(settings)
    }

    /// Whether the project at `root` is registered.
    pub fn registers(&self, root: &Path) -> bool {
        self.projects.iter().any(|project| project.root == root)
    }

    /// Returns the first project of exactly this name, or else the first that has it in another case.
    pub fn named(&self, name: &str) -> Option<&Registered> {
        let exact = self.projects.iter().find(|project| project.name == name);
        exact.or_else(|| self.projects.iter().find(|project| project.name.eq_ignore_ascii_case(name)))
    }

    /// Returns the folder's name, with a number if another project has that name already.
    pub fn free_name(&self, root: &Path) -> String {
        let plain = folder_name(root);
        let mut name = plain.clone();
        let mut number = 1;
        while self.named(&name).is_some() {
            number += 1;
            name = format!("{plain}-{number}");
        }
        name
    }

    /// Returns the projects, without those that an earlier one of the same name hides.
    pub fn distinct(&self) -> impl Iterator<Item = &Registered> {
        self.projects
            .iter()
            .filter(|project| self.named(&project.name).is_some_and(|first| std::ptr::eq(first, *project)))
    }

    /// Writes symbridge's own file from a template, unless it is there. Returns whether it did.
    pub fn create(folders: &Folders) -> Result<bool> {
        let _lock = lock(folders)?;
        let file = Self::own_file(folders);
        if file.exists() {
            return Ok(false);
        }
        save(&file, TEMPLATE.as_bytes())?;
        Ok(true)
    }

    /// Adds the project at `root` to symbridge's own file, or renames it if it is there.
    pub fn register(folders: &Folders, name: &str, root: &Path) -> Result<()> {
        let _lock = lock(folders)?;
        let settings = Self::load(folders)?;
        if let Some(other) = settings.named(name)
            && other.root != root
        {
            let message = format!("{name} is the name of {} already. Choose another with --name", other.root.display());
            return Err(Code::Conflict.error(message));
        }

        let path = root.to_str().ok_or_else(|| Code::InvalidArgument.error("the path is not Unicode. Rename it"))?;
        let file = Self::own_file(folders);
        let known = settings.projects.iter().find(|project| project.root == root && project.file == file);
        edit_projects(&file, |entries| match known.and_then(|project| entries.get_mut(project.position)) {
            // The entry's other keys stay, and so does the way in which it writes the path.
            Some(Value::Object(entry)) => {
                entry.insert("name".into(), name.into());
            }
            Some(bare_path) => *bare_path = json!({ "name": name, "path": path }),
            None => entries.push(json!({ "name": name, "path": path })),
        })
    }

    /// Removes every entry for `root`, from whichever file has it.
    pub fn unregister(folders: &Folders, root: &Path) -> Result<()> {
        let _lock = lock(folders)?;
        let settings = Self::load(folders)?;
        // Going backwards keeps the positions of the remaining entries right.
        for project in settings.projects.iter().rev().filter(|project| project.root == root) {
            edit_projects(&project.file, |entries| {
                if project.position < entries.len() {
                    entries.remove(project.position);
                }
            })?;
        }
        Ok(())
    }

    /// Adds what one more file says. `top` is its whole content.
    fn add(&mut self, top: &Node<'_>, file: &Path, folders: &Folders) -> Result<(), Fault> {
        top.check_version()?;
        // A value from an earlier file stays.
        self.default_project = self.default_project.take().or(top.get(&["default_project"])?.text()?);
        self.tool_timeout = self.tool_timeout.or(top.get(&["tool_timeout"])?.seconds()?);
        for path in top.get(&["allowed_folders"])?.list()? {
            self.allowed_folders.push(locate(&path, file, folders));
        }

        for (position, entry) in top.get(&["projects"])?.items().enumerate() {
            // An entry is either a path alone, or has `name` and `path`.
            let (name, path) = match entry.value {
                Value::Object(_) => (entry.get(&["name"])?.text()?, entry.get(&["path"])?.text()?),
                _ => (None, entry.text()?),
            };
            let path = path.ok_or_else(|| entry.fault("must give each project a `path`"))?;
            let root = locate(&path, file, folders);
            let name = name.unwrap_or_else(|| folder_name(&root));
            self.projects.push(Registered { name, root, file: file.to_owned(), position });
        }
        Ok(())
    }
}

/// Returns the last part of `root`, which is a project's name unless the user gives it another.
pub fn folder_name(root: &Path) -> String {
    root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into_owned()
}

/// Follows a path that the settings file `file` holds, and makes it canonical if it exists.
fn locate(written: &str, file: &Path, folders: &Folders) -> PathBuf {
    let folder = folders.expand(written, file.parent().unwrap_or(file));
    dunce::canonicalize(&folder).unwrap_or(folder)
}

/// Applies `change` to the list of projects in `file`, and leaves the rest of the file as it is.
fn edit_projects(file: &Path, change: impl FnOnce(&mut Vec<Value>)) -> Result<()> {
    let source = yaml::read_file(file)?;
    let text = source.as_ref().map_or(TEMPLATE, |source| source.text());
    let read_entries = |top: &Node<'_>| Ok(top.get(&["projects"])?.items().map(|entry| entry.value.clone()).collect());
    let mut entries: Vec<Value> =
        yaml::interpret(text, read_entries).map_err(|problem| yaml::invalid(file, &problem))?;
    change(&mut entries);

    let Some(edited) = yaml_edit::with_list(text, &["projects"], &entries) else {
        let message = format!("{} is laid out in a way that cannot be edited safely. Edit it yourself", file.display());
        return Err(Code::Refused.error(message));
    };
    // This encodes the new text as the file is encoded, and gives `None` if nothing has changed.
    match durable::rewritten(file, |_| Ok(edited)).map_err(|problem| yaml::invalid(file, &problem))? {
        Some(bytes) => save(file, &bytes),
        None => Ok(()),
    }
}

fn save(file: &Path, content: &[u8]) -> Result<()> {
    durable::replace_target(file, content).map_err(|error| durable::unwritable(file, &error))
}

/// Keeps other processes from editing the settings, so that two registrations at once both last.
fn lock(folders: &Folders) -> Result<std::fs::File> {
    durable::wait_for_lock(&folders.state.join("config.lock"))
}
