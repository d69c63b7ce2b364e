//! Finds the .NET projects that a change concerns in ways that C# source does not show.

use std::collections::BTreeSet;

use symbridge_cache::index::{Document, Index};
use symbridge_cache::text::RelPath;
use symbridge_workspace::projects::{Project, Projects, is_solution, projects_of, shapes_projects};

use crate::diff::versions::FileVersions;
use crate::testing::plan::Untraceable;

/// Each of these applies to every project below its folder.
const INHERITED_SETTINGS: &[&str] =
    &["global.json", "nuget.config", ".editorconfig", ".globalconfig", "testconfig.json"];

/// The projects that use the code of the projects `holders` in a way that the graph cannot trace: as a build tool,
/// such as an analyzer, or from F# or Visual Basic. Projects are given by their positions in [`Projects::all`].
pub(super) fn untraceable_users(projects: &Projects, holders: &[usize]) -> Option<(Untraceable, Vec<usize>)> {
    let dependents = projects.dependents(holders);
    let mut tool_users = Vec::new();
    let mut in_other_languages = Vec::new();
    for &user in &dependents {
        let project = &projects.all[user];
        if project.tools.iter().filter_map(|tool| projects.position(tool)).any(|tool| dependents.contains(&tool)) {
            tool_users.push(user);
        }
        if !project.is_csharp() {
            in_other_languages.push(user);
        }
    }

    if !tool_users.is_empty() {
        Some((Untraceable::BuildTool, [tool_users, in_other_languages].concat()))
    } else if !in_other_languages.is_empty() {
        Some((Untraceable::OtherDotnetLanguage, in_other_languages))
    } else {
        None
    }
}

/// If `file` is a project, a solution or settings for the build, the projects that it applies to.
pub(super) fn by_build_settings(
    index: &Index,
    projects: &Projects,
    file: &FileVersions,
) -> Option<(Untraceable, Vec<usize>)> {
    let path = &file.path;
    if projects.all.is_empty() || !is_inherited_setting(path) && !shapes_projects(path) {
        return None;
    }
    let referring = positions(projects, |project| {
        project.path == *path || project.imports.contains(path) || project.references.contains(path)
    });
    if let Some(users) = users_of_changed_packages(projects, file, &referring) {
        return Some((Untraceable::PackageVersions, users));
    }

    let mut concerned = if referring.is_empty() { projects_under(index, projects, path) } else { referring };
    // No project is known to use these settings, so any of them may.
    if concerned.is_empty() {
        concerned = positions(projects, |_| true);
    }
    Some((Untraceable::BuildSettings, concerned))
}

fn is_inherited_setting(path: &RelPath) -> bool {
    INHERITED_SETTINGS.iter().any(|name| name.eq_ignore_ascii_case(path.file_name()))
        || path.has_extension(&["runsettings", "snk"])
}

/// The projects that the solution at `path` lists, or that inherit the settings at `path`.
fn projects_under(index: &Index, projects: &Projects, path: &RelPath) -> Vec<usize> {
    if is_solution(path) {
        let listed = projects_of(index, path).unwrap_or_default();
        return listed.iter().filter_map(|project| projects.position(project)).collect();
    }
    // MSBuild applies a file such as `Directory.Build.props` to every project below its folder. Settings outside the
    // root are taken to lie above it, and so to apply to all.
    if path.file_name().starts_with("Directory.") || is_inherited_setting(path) {
        return positions(projects, |project| path.is_outside() || path.parent().holds(&project.path));
    }
    Vec::new()
}

fn positions(projects: &Projects, is_wanted: impl Fn(&Project) -> bool) -> Vec<usize> {
    (0..projects.all.len()).filter(|&position| is_wanted(&projects.all[position])).collect()
}

/// If only central package versions have changed in `file`, those of its `importers` that use such a package. It is
/// `None` if the importers cannot be narrowed down so, also when none of them names the package, and all of them then
/// count.
fn users_of_changed_packages(projects: &Projects, file: &FileVersions, importers: &[usize]) -> Option<Vec<usize>> {
    let changed = changed_package_versions(file.before.document()?, file.after.document()?)?;
    // With transitive pinning, a version also applies to projects that do not name its package.
    if importers.iter().any(|&importer| projects.all[importer].pins_transitively) {
        return None;
    }
    let mut users = importers.to_vec();
    users.retain(|&importer| {
        projects.all[importer].packages.iter().any(|package| changed.contains(&package.id.to_ascii_lowercase()))
    });
    if users.is_empty() { None } else { Some(users) }
}

/// The ids of the packages, in lower case, if nothing differs but the lines that give their central versions.
fn changed_package_versions(before: &Document, after: &Document) -> Option<BTreeSet<String>> {
    let (old_versions, old_rest) = split_version_lines(before.source.text());
    let (new_versions, new_rest) = split_version_lines(after.source.text());
    if old_rest != new_rest {
        return None;
    }
    let mut ids = BTreeSet::new();
    for line in old_versions.symmetric_difference(&new_versions) {
        let (_, from_id) = line.split_once("Include=\"")?;
        ids.insert(from_id.split('"').next()?.to_ascii_lowercase());
    }
    Some(ids)
}

/// The trimmed lines that are exactly one `<PackageVersion ... />`, and all the others.
fn split_version_lines(text: &str) -> (BTreeSet<&str>, Vec<&str>) {
    let mut versions = BTreeSet::new();
    let mut rest = Vec::new();
    for line in text.lines().map(str::trim) {
        if line.starts_with("<PackageVersion ") && line.ends_with("/>") && line.matches('<').count() == 1 {
            versions.insert(line);
        } else {
            rest.push(line);
        }
    }
    (versions, rest)
}
