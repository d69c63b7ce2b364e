//! Finds the Python environment of a project, whether or not the user has activated it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use sha2::{Digest, Sha256};
use symbridge_cache::text::{Encoding, RelPath, Source};

use crate::disk;
use crate::environment::Environment;

/// A folder that holds one of these is a Python project.
pub const PROJECT_FILES: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"];
/// Where the interpreter is in an environment: on Unix, in a virtual one on Windows, and in conda's on Windows.
const INTERPRETERS: &[&str] = &["bin/python", "Scripts/python.exe", "python.exe"];
/// Where Poetry keeps its environments, below the home folder, on each system.
const POETRY_FOLDERS: &[&str] =
    &[".cache/pypoetry/virtualenvs", "Library/Caches/pypoetry/virtualenvs", "AppData/Local/pypoetry/Cache/virtualenvs"];
/// Where Pipenv and virtualenvwrapper keep theirs.
const WORKON_FOLDERS: &[&str] = &[".local/share/virtualenvs", ".virtualenvs"];

/// Returns the interpreter for the code in `folder` of the project at `root`: its environment's, or else any.
pub fn interpreter(root: &Path, folder: &RelPath, environment: &Environment) -> Option<PathBuf> {
    environment_interpreter(root, folder, environment).or_else(|| any_interpreter(environment))
}

/// Returns the interpreter on the search path.
pub(crate) fn any_interpreter(environment: &Environment) -> Option<PathBuf> {
    environment.find("python3").or_else(|| environment.find("python"))
}

/// Returns the interpreter of the environment that is meant for the code in `folder`, if there is one.
///
/// The project's own comes before an activated one, since a client is often started with another project's activated.
pub fn environment_interpreter(root: &Path, folder: &RelPath, environment: &Environment) -> Option<PathBuf> {
    // The root can be one member of a workspace whose environment is further up in the same repository.
    let top = root.ancestors().find(|outer| outer.join(".git").exists()).unwrap_or(root);
    for outer in folder.under(root).ancestors().take_while(|outer| outer.starts_with(top)) {
        if let Some(interpreter) = environments_of(outer, environment).iter().find_map(|it| interpreter_in(it)) {
            return Some(interpreter);
        }
    }

    let mut others = Vec::from_iter(environment.folder("VIRTUAL_ENV"));
    // conda's `base` is active in every shell of many users, and says nothing about the project.
    if environment.folder("CONDA_DEFAULT_ENV").is_none_or(|name| name != Path::new("base")) {
        others.extend(environment.folder("CONDA_PREFIX"));
    }
    // An environment in a folder such as `backend` is taken for all of the project if there is no other.
    let one_level_down: Vec<PathBuf> = subfolders(root).iter().flat_map(|inner| environments_in(inner)).collect();
    if one_level_down.len() == 1 {
        others.extend(one_level_down);
    }
    others.iter().find_map(|other| interpreter_in(other))
}

/// Returns the folders in which the packages of `interpreter`'s environment are installed.
pub(crate) fn package_folders(interpreter: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    // The environment's folder is the interpreter's own, as for `python.exe`, or the one above it, as for `bin/python`.
    // Below it, packages are in `Lib/site-packages` on Windows, and in a folder like `lib/python3.12/site-packages` elsewhere.
    for prefix in interpreter.ancestors().skip(1).take(2) {
        folders.push(prefix.join("Lib/site-packages"));
        folders.extend(subfolders(&prefix.join("lib")).iter().map(|version| version.join("site-packages")));
    }
    folders.retain(|folder| folder.is_dir());
    folders
}

/// Returns the environments that belong to exactly this `folder`, best first.
fn environments_of(folder: &Path, environment: &Environment) -> Vec<PathBuf> {
    let mut found = Vec::new();
    if folder.join("uv.lock").exists() {
        found.extend(environment.folder("UV_PROJECT_ENVIRONMENT").map(|chosen| folder.join(chosen)));
    }
    found.extend(environments_in(folder));
    found.push(folder.join(".pixi/envs/default"));
    found.extend(poetry_environments(folder, environment));
    found.extend(pipenv_environments(folder, environment));
    found.extend(conda_environments(folder, environment));
    found
}

/// Returns the environments that lie directly in `folder`, under any name. `.venv` comes first.
fn environments_in(folder: &Path) -> Vec<PathBuf> {
    let mut found = subfolders(folder);
    found.retain(|inner| inner.join("pyvenv.cfg").is_file() || inner.join("conda-meta").is_dir());
    found.sort_by_key(|inner| !inner.ends_with(".venv"));
    found
}

/// Poetry names an environment `NAME-HASH-py3.12`, after a hash of the project's path.
fn poetry_environments(folder: &Path, environment: &Environment) -> Vec<PathBuf> {
    if !folder.join("pyproject.toml").is_file() {
        return Vec::new();
    }
    let path = folder.to_string_lossy();
    let path = if cfg!(windows) { path.to_lowercase() } else { path.into_owned() };
    let mark = format!("-{}-py", &URL_SAFE.encode(Sha256::digest(path))[..8]);

    let mut stores = Vec::from_iter(environment.folder("POETRY_VIRTUALENVS_PATH"));
    stores.extend(environment.folder("POETRY_CACHE_DIR").map(|cache| cache.join("virtualenvs")));
    stores.extend(environment.folder("XDG_CACHE_HOME").map(|cache| cache.join("pypoetry/virtualenvs")));
    stores.extend(in_home(environment, POETRY_FOLDERS));
    let all = stores.iter().flat_map(|store| subfolders(store));
    all.filter(|found| found.to_string_lossy().contains(&mark)).collect()
}

/// Pipenv writes the project's path into a file `.project` of the environment.
fn pipenv_environments(folder: &Path, environment: &Environment) -> Vec<PathBuf> {
    if !folder.join("Pipfile").is_file() {
        return Vec::new();
    }
    let mut stores = Vec::from_iter(environment.folder("WORKON_HOME"));
    stores.extend(in_home(environment, WORKON_FOLDERS));
    let all = stores.iter().flat_map(|store| subfolders(store));
    all.filter(|found| Path::new(read(&found.join(".project")).trim()) == folder).collect()
}

/// A project's `environment.yml` names its environment, and conda lists all that it has made in one file.
fn conda_environments(folder: &Path, environment: &Environment) -> Vec<PathBuf> {
    let description = read(&folder.join("environment.yml")) + &read(&folder.join("environment.yaml"));
    let value = description.lines().find_map(|line| line.strip_prefix("name:")?.split_whitespace().next());
    let Some(name) = value.map(|name| name.trim_matches(['"', '\''])) else { return Vec::new() };

    let listing: String = in_home(environment, &[".conda/environments.txt"]).iter().map(|file| read(file)).collect();
    listing.lines().map(PathBuf::from).filter(|found| found.ends_with(name)).collect()
}

fn interpreter_in(environment_folder: &Path) -> Option<PathBuf> {
    INTERPRETERS.iter().map(|name| environment_folder.join(name)).find(|program| program.is_file())
}

fn in_home(environment: &Environment, paths: &[&str]) -> Vec<PathBuf> {
    let Some(home) = environment.home() else { return Vec::new() };
    paths.iter().map(|path| home.join(path)).collect()
}

/// Returns the folders in `folder` and the links there, which may lead to folders, in order.
fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = disk::entries(folder).filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
    Vec::from_iter(entries.map(|entry| entry.path()).collect::<BTreeSet<_>>())
}

/// Returns the text of `file`, which is empty if it cannot be read.
fn read(file: &Path) -> String {
    Source::read(file, Encoding::default()).map(|source| source.text().to_owned()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes `files`, and an environment in each of `environments`. Asserts which is found for `project/app`.
    #[track_caller]
    fn check(files: &[(&str, &str)], environments: &[&str], variables: &[(&str, &str)], expected: Option<&str>) {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path();
        let absolute = |text: &str| text.replace("TOP", &top.to_string_lossy());
        let write = |path: &str, text: &str| {
            std::fs::create_dir_all(top.join(path).parent().unwrap()).unwrap();
            std::fs::write(top.join(path), absolute(text)).unwrap();
        };
        for (path, text) in files {
            write(path, text);
        }
        for folder in environments {
            write(&format!("{folder}/pyvenv.cfg"), "");
            write(&format!("{folder}/bin/python"), "");
        }

        let variables = [("HOME", "TOP/home")].iter().chain(variables);
        let environment = Environment::new(variables.map(|(name, value)| (name.into(), absolute(value).into())), None);
        let found = environment_interpreter(&top.join("project"), &RelPath::parse("app"), &environment);
        assert_eq!(found, expected.map(|folder| top.join(folder).join("bin/python")));
    }

    #[test]
    fn the_nearest_environment_of_any_name_comes_before_an_activated_one() {
        let activated = [("VIRTUAL_ENV", "TOP/other")];
        check(&[], &["project/app/env311", "project/.venv", "other"], &activated, Some("project/app/env311"));
        check(&[], &["project/.tox", "project/.venv", "other"], &activated, Some("project/.venv"));
        check(&[], &["other"], &activated, Some("other"));
    }

    #[test]
    fn one_above_the_root_counts_only_within_the_repository() {
        check(&[], &[".venv"], &[], None);
        check(&[(".git/HEAD", "")], &[".venv"], &[], Some(".venv"));
    }

    #[test]
    fn one_in_another_folder_counts_only_if_it_is_the_only_one() {
        check(&[], &["project/backend/.venv"], &[], Some("project/backend/.venv"));
        check(&[], &["project/backend/.venv", "project/docs/.venv"], &[], None);
    }

    #[test]
    fn conda_and_pipenv_keep_theirs_outside_the_project() {
        let conda = [
            ("project/environment.yml", "name: 'shop'  # ours\r\n"),
            ("home/.conda/environments.txt", "TOP/envs/workshop\nTOP/envs/shop\n"),
        ];
        check(&conda, &["envs/workshop", "envs/shop"], &[], Some("envs/shop"));
        check(&[], &["conda"], &[("CONDA_PREFIX", "TOP/conda"), ("CONDA_DEFAULT_ENV", "base")], None);

        let pipenv = [("project/Pipfile", ""), ("home/.virtualenvs/b/.project", "TOP/project")];
        check(&pipenv, &["home/.virtualenvs/a", "home/.virtualenvs/b"], &[], Some("home/.virtualenvs/b"));
    }
}
