//! .NET solutions and projects, read as files.

mod msbuild;
mod project;
mod projects;
mod scope;
mod solution;
mod test_code;

pub use project::{PROJECT_EXTENSIONS, Project};
pub use projects::Projects;
pub use scope::{Scope, is_choosable};
pub use solution::{missing_entries, projects_of};

use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;

/// Whether a change to `path` can change what projects there are, or what they say.
pub fn shapes_projects(path: &RelPath) -> bool {
    is_choosable(path)
        || path.has_extension(&PROJECT_EXTENSIONS)
        || path.has_extension(&["props", "targets", "projitems"])
}

/// Fails with a phrase that follows the file's name.
fn read(index: &Index, file: &RelPath) -> Result<String, String> {
    match index.read_source(file) {
        Ok(source) => Ok(source.text().to_owned()),
        Err(_) if !file.under(index.root()).exists() => Err("does not exist".into()),
        Err(error) => Err(format!("cannot be read: {error}")),
    }
}

/// A path as a solution or project in `folder` writes it.
fn locate(index: &Index, folder: &RelPath, written: &str) -> RelPath {
    let absolute = Some(std::path::Path::new(written.trim())).filter(|path| path.is_absolute());
    let path = absolute.map_or_else(|| folder.resolve(written.trim()).under(index.root()), |path| path.to_owned());
    // Going through the absolute path brings `../this-repository/App` back inside.
    RelPath::between(index.root(), &path).unwrap_or_else(|| folder.resolve(written.trim()))
}

/// Of any language, as `.csproj` and `.vcxproj` are.
fn is_project_file(path: &RelPath) -> bool {
    path.extension().to_ascii_lowercase().ends_with("proj")
}

/// A project file's path in the case that it has on disk. Where case does not matter, nobody mends it.
fn respelled(index: &Index, path: RelPath) -> RelPath {
    if !is_project_file(&path) || index.contains(&path) {
        return path;
    }
    let mut alike = index.paths(&RelPath::root(), |it| it.as_str().eq_ignore_ascii_case(path.as_str()));
    if alike.len() == 1 { alike.remove(0) } else { path }
}
