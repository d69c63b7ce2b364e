//! This module tells the kinds of .NET files apart, reads them, and follows the paths that they hold.

use std::path::Path;

use symbridge_base::gap::ProjectFileProblem;
use symbridge_cache::index::Index;
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;

pub const PROJECT_EXTENSIONS: [&str; 3] = ["csproj", "fsproj", "vbproj"];
const SOLUTION_EXTENSIONS: [&str; 3] = ["sln", "slnx", "slnf"];
/// The extensions of the files that projects import.
const IMPORT_EXTENSIONS: [&str; 3] = ["props", "targets", "projitems"];

/// Whether the .NET projects decide which files the server of this language has.
pub fn uses_msbuild(language_name: &str) -> bool {
    Language::named(language_name).is_some_and(|language| language.projects.uses_msbuild)
}

/// Whether `path` can be chosen for loading: it is a solution or a C# project.
pub fn is_choosable(path: &RelPath) -> bool {
    is_solution(path) || is_csharp_project(path)
}

/// Whether a change to `path` can change what projects there are, or what they say.
pub fn shapes_projects(path: &RelPath) -> bool {
    is_solution(path) || path.has_extension(&PROJECT_EXTENSIONS) || path.has_extension(&IMPORT_EXTENSIONS)
}

/// Whether `path` is a solution or a solution filter.
pub fn is_solution(path: &RelPath) -> bool {
    path.has_extension(&SOLUTION_EXTENSIONS)
}

/// Whether `path` is the kind of project file that the C# server loads.
pub fn is_csharp_project(path: &RelPath) -> bool {
    path.has_extension(&["csproj"])
}

pub(super) fn is_visual_basic_project(path: &RelPath) -> bool {
    path.has_extension(&["vbproj"])
}

/// Whether `path` is a project of any language, such as a `.csproj` or a `.vcxproj`.
pub(super) fn is_any_project(path: &RelPath) -> bool {
    path.extension().to_ascii_lowercase().ends_with("proj")
}

/// How many folders lie between the root and `path`.
pub(crate) fn depth(path: &RelPath) -> usize {
    path.as_str().matches('/').count()
}

pub(super) fn read(index: &Index, file: &RelPath) -> Result<String, ProjectFileProblem> {
    match index.read_source(file) {
        Ok(source) => Ok(source.text().to_owned()),
        Err(_) if !file.under(index.root()).exists() => Err(ProjectFileProblem::Missing),
        Err(error) => Err(ProjectFileProblem::Unreadable { message: error.to_string() }),
    }
}

/// Turns a path that a solution or project in `folder` holds, such as `..\Core\Core.csproj`, into one from the root.
pub(super) fn locate(index: &Index, folder: &RelPath, written: &str) -> RelPath {
    let written = written.trim();
    let absolute =
        if Path::new(written).is_absolute() { written.into() } else { folder.resolve(written).under(index.root()) };
    // Going through the absolute path brings `../this-repository/App` back inside.
    RelPath::between(index.root(), &absolute).unwrap_or_else(|| folder.resolve(written))
}

/// Returns a project file's path in the case that it has on disk.
///
/// A solution that was written on Windows may say `app\App.csproj` for the folder `App`, since case does not matter
/// there. The path is corrected only if exactly one file matches.
pub(super) fn spelled_as_on_disk(index: &Index, path: RelPath) -> RelPath {
    if !is_any_project(&path) || index.contains(&path) {
        return path;
    }
    let mut alike = index.paths(&RelPath::root(), |other| other.as_str().eq_ignore_ascii_case(path.as_str()));
    if alike.len() == 1 { alike.remove(0) } else { path }
}
