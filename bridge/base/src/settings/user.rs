//! The user's own settings: registered projects and defaults. Serena.DotNet's file is read after ours.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::yaml::{Fault, Node};
use super::{Folders, yaml, yaml_edit};
use crate::durable;
use crate::error::{Code, Result};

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
    pub tool_timeout: Option<u64>,
    /// An agent may open these, and any folder in them. Canonical, if they exist.
    pub allowed_folders: Vec<PathBuf>,
    /// Those that were read.
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Registered {
    pub name: String,
    /// Canonical, if it exists.
    pub root: PathBuf,
    file: PathBuf,
    /// Its place in that file's list.
    number: usize,
}

impl UserSettings {
    pub fn own_file(folders: &Folders) -> PathBuf {
        folders.config.join("config.yml")
    }

    pub fn load(folders: &Folders) -> Result<Self> {
        let mut settings = Self::default();
        for file in
            std::iter::once(Self::own_file(folders)).chain(folders.serena.iter().map(|it| it.join("config.yml")))
        {
            let Some(source) = yaml::read_file(&file)? else { continue };
            yaml::interpret(source.text(), |top| settings.add(top, &file, folders))
                .map_err(|problem| yaml::invalid(&file, &problem))?;
            settings.files.push(file);
        }
        Ok(settings)
    }

    pub fn registers(&self, root: &Path) -> bool {
        self.projects.iter().any(|it| it.root == root)
    }

    pub fn named(&self, name: &str) -> Option<&Registered> {
        let exact = self.projects.iter().find(|it| it.name == name);
        exact.or_else(|| self.projects.iter().find(|it| it.name.eq_ignore_ascii_case(name)))
    }

    /// The folder's name, with a number if another project has that already.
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

    /// Each name once.
    pub fn distinct(&self) -> impl Iterator<Item = &Registered> {
        self.projects.iter().filter(|it| self.named(&it.name).is_some_and(|first| std::ptr::eq(first, *it)))
    }

    /// Writes the file unless it is there. Returns whether it did.
    pub fn create(folders: &Folders) -> Result<bool> {
        let _lock = lock(folders)?;
        let file = Self::own_file(folders);
        if file.exists() { Ok(false) } else { save(&file, TEMPLATE.as_bytes()).map(|()| true) }
    }

    pub fn register(folders: &Folders, name: &str, root: &Path) -> Result<()> {
        let _lock = lock(folders)?;
        let (settings, file) = (Self::load(folders)?, Self::own_file(folders));
        if let Some(other) = settings.named(name).filter(|it| it.root != root) {
            let place = other.root.display();
            return Err(
                Code::Conflict.error(format!("{name} is the name of {place} already. Choose another with --name"))
            );
        }
        let path = root.to_str().ok_or_else(|| Code::InvalidArgument.error("the path is not Unicode. Rename it"))?;
        let known = settings.projects.iter().find(|it| it.root == root && it.file == file);
        edit_projects(&file, |projects| match known.and_then(|it| projects.get_mut(it.number)) {
            Some(Value::Object(entry)) => drop(entry.insert("name".into(), name.into())),
            Some(entry) => *entry = json!({ "name": name, "path": path }),
            None => projects.push(json!({ "name": name, "path": path })),
        })
    }

    /// Removes every entry for `root`.
    pub fn unregister(folders: &Folders, root: &Path) -> Result<()> {
        let _lock = lock(folders)?;
        let settings = Self::load(folders)?;
        let mut entries = settings.projects.iter().rev().filter(|it| it.root == root);
        entries.try_for_each(|it| {
            edit_projects(&it.file, |all| all.extract_if(it.number..=it.number, |_| true).for_each(drop))
        })
    }

    fn add(&mut self, top: &Node<'_>, file: &Path, folders: &Folders) -> Result<(), Fault> {
        top.check_version()?;
        self.default_project = self.default_project.take().or(top.get(&["default_project"])?.text()?);
        self.tool_timeout = self.tool_timeout.or(top.get(&["tool_timeout"])?.seconds()?);
        let locate = |path: &str| {
            let folder = folders.expand(path, file.parent().unwrap_or(file));
            dunce::canonicalize(&folder).unwrap_or(folder)
        };
        self.allowed_folders.extend(top.get(&["allowed_folders"])?.list()?.iter().map(|path| locate(path)));
        for (number, entry) in top.get(&["projects"])?.items().enumerate() {
            let (name, path) = match entry.value {
                Value::Object(_) => (entry.get(&["name"])?.text()?, entry.get(&["path"])?.text()?),
                _ => (None, entry.text()?),
            };
            let path = path.ok_or_else(|| entry.fault("must give each project a `path`"))?;
            let root = locate(&path);
            let name = name.unwrap_or_else(|| folder_name(&root));
            self.projects.push(Registered { name, root, file: file.to_owned(), number });
        }
        Ok(())
    }
}

pub fn folder_name(root: &Path) -> String {
    root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into_owned()
}

fn edit_projects(file: &Path, change: impl FnOnce(&mut Vec<Value>)) -> Result<()> {
    let source = yaml::read_file(file)?;
    let text = source.as_ref().map_or(TEMPLATE, |it| it.text());
    let read = yaml::interpret(text, |top| Ok(top.get(&["projects"])?.items().map(|it| it.value.clone()).collect()));
    let mut projects: Vec<Value> = read.map_err(|problem| yaml::invalid(file, &problem))?;
    change(&mut projects);
    let edited = yaml_edit::with_list(text, &["projects"], &projects).ok_or_else(|| {
        Code::Refused
            .error(format!("{} is laid out in a way that cannot be edited safely. Edit it yourself", file.display()))
    })?;
    let bytes = durable::rewritten(file, |_| Ok(edited)).map_err(|problem| yaml::invalid(file, &problem))?;
    bytes.map_or(Ok(()), |bytes| save(file, &bytes))
}

fn save(file: &Path, content: &[u8]) -> Result<()> {
    durable::replace_target(file, content).map_err(|error| durable::unwritable(file, &error))
}

/// So that two registrations at once both last.
fn lock(folders: &Folders) -> Result<std::fs::File> {
    durable::wait_for_lock(&folders.state.join("config.lock"))
}
