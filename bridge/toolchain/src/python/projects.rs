//! This module finds a repository's Python projects, each with its interpreter and the folders that it imports from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use symbridge_cache::text::RelPath;
use symbridge_servers::python::{PROJECT_FILES, interpreter};

use crate::context::{Context, innermost};

/// Prints the real interpreter behind a shim, and then its search path. It imports no file, since one of the project's
/// could have the name of any.
const DESCRIBE_INTERPRETER: &str = "import sys; print(sys.executable, *sys.path[1:], sep='\\n')";

/// The folders of all projects. The repository's root always counts as one.
pub(super) struct Projects(BTreeSet<RelPath>);

/// What a checker has to be told in order to resolve the imports of the files in one folder.
#[derive(Clone)]
pub(super) struct Project {
    pub(super) folder: RelPath,
    pub(super) interpreter: Option<PathBuf>,
    /// The copy's folders to look in before the environment's packages, in order.
    pub(super) search_path: Vec<PathBuf>,
}

impl Projects {
    pub(super) fn of(cx: &Context) -> Self {
        let mut folders = BTreeSet::from([RelPath::root()]);
        for name in PROJECT_FILES {
            folders.extend(cx.folders_with(name));
        }
        // A file such as `shop/setup.py` inside a package is only one of its modules.
        folders.retain(|folder| folder.is_root() || !cx.copy.has(&folder.child("__init__.py")));
        Self(folders)
    }

    /// Returns the folder of the project that `path` belongs to.
    pub(super) fn folder_of(&self, path: &RelPath) -> RelPath {
        innermost(&self.0, path).cloned().unwrap_or_default()
    }

    /// Describes the project for the files in `folder`.
    pub(super) fn at(&self, cx: &Context, folder: &RelPath) -> Project {
        let found = interpreter(cx.query.workspace.root(), folder, cx.environment());
        let (interpreter, installed_folders) = found.and_then(|found| describe(cx, &found, folder)).unzip();

        let mut folders = import_roots(cx, folder);
        // A package that is installed as editable leads to the user's own folder, and has to lead to the copy instead.
        folders.extend(installed_folders.unwrap_or_default());
        // A project that this one names or lies in may be meant without being installed, or through a hook that only
        // runs at import time.
        let manifests: String =
            PROJECT_FILES.iter().map(|name| cx.read(&folder.child(name)).text().to_owned()).collect();
        // In reverse order, an inner folder comes before those around it. The name is sought with only its opening
        // quote, since a version may follow, as in `"shop>=1.0"`.
        for other in self.0.iter().rev() {
            if other.holds(folder) || name_of(cx, other).is_some_and(|name| manifests.contains(&format!("\"{name}"))) {
                folders.extend(import_roots(cx, other));
            }
        }

        let mut seen = BTreeSet::new();
        folders.retain(|folder| seen.insert(folder.clone()));
        let search_path = folders.iter().map(|folder| cx.in_copy(folder)).filter(|folder| folder.is_dir()).collect();
        Project { folder: folder.clone(), interpreter, search_path }
    }
}

/// Returns the folder that Python or pytest puts on the search path to run the file at `path`, if the file imports from
/// there and `project` does not have that folder anyway. So `tests/test_cart.py` finds `tests/helpers.py`.
pub(super) fn script_folder(cx: &Context, project: &Project, path: &RelPath) -> Option<RelPath> {
    let folder = path.parent().ancestors().find(|folder| !cx.copy.has(&folder.child("__init__.py")))?;
    if project.search_path.contains(&cx.in_copy(&folder)) {
        return None;
    }
    for line in cx.read(path).text().lines().map(str::trim_start) {
        let Some(imported) = line.strip_prefix("from ").or_else(|| line.strip_prefix("import ")) else { continue };
        let module = imported.split(['.', ' ', ',']).next().unwrap_or_default();
        let is_beside = |file: String| cx.copy.has(&folder.resolve(&file));
        // In a package without an `__init__.py`, `shop/json.py` that imports `json` means the library's.
        let is_itself = folder.child(&format!("{module}.py")) == *path;
        if !module.is_empty()
            && !is_itself
            && [format!("{module}.py"), format!("{module}/__init__.py")].into_iter().any(is_beside)
        {
            return Some(folder);
        }
    }
    None
}

/// Returns the folders from which the modules of the project in `folder` are named.
fn import_roots(cx: &Context, folder: &RelPath) -> Vec<RelPath> {
    let sources = folder.child("src");
    let mut roots = vec![sources, folder.clone()];
    // A folder with an `__init__.py` is itself a package, and its modules are named from further out.
    roots.retain(|root| !cx.copy.has(&root.child("__init__.py")));
    roots
}

/// Returns the name under which the project in `folder` is installed.
fn name_of(cx: &Context, folder: &RelPath) -> Option<String> {
    let manifest: toml_edit::DocumentMut = cx.read(&folder.child("pyproject.toml")).text().parse().ok()?;
    let project = manifest.get("project").or_else(|| manifest.get("tool")?.get("poetry"))?;
    Some(project.get("name")?.as_str()?.to_owned())
}

/// Runs `interpreter`, and returns its real program and the repository's own folders on its search path.
fn describe(cx: &Context, interpreter: &Path, folder: &RelPath) -> Option<(PathBuf, Vec<RelPath>)> {
    let mut command = cx.command(interpreter, folder);
    // A version manager's shim goes by a file in the user's own folder, which may not be there for a new one.
    let real_folder = folder.ancestors().map(|outer| cx.in_project(&outer)).find(|outer| outer.is_dir())?;
    command.current_dir(real_folder).env("PYTHONIOENCODING", "utf-8").args(["-B", "-c", DESCRIBE_INTERPRETER]);
    let output = cx.run("Python", command).ok().filter(|output| output.exit_code == 0)?;

    let mut lines = output.stdout.lines();
    let program = PathBuf::from(lines.next()?);
    let root = cx.query.workspace.root();
    let mut folders = Vec::new();
    for entry in lines.filter_map(|line| dunce::canonicalize(line).ok()) {
        // The environment's own folders are ignored, and so are not among the project's.
        folders.extend(RelPath::between(root, &entry).filter(|path| !path.is_outside() && !cx.is_ignored(path)));
    }
    Some((program, folders))
}
