//! The changes that cannot be traced through declarations, and whose tests run whole for them.

use std::collections::BTreeSet;

use symbridge_cache::index::{Document, Index};
use symbridge_cache::text::RelPath;
use symbridge_graph::{graph_language, graph_languages};
use symbridge_workspace::projects::{Projects, is_choosable, projects_of, shapes_projects};

use crate::diff::versions::{FileVersions, Version};

/// Each applies to every project below it.
const DOTNET_SETTINGS: [&str; 5] = ["global.json", "nuget.config", ".editorconfig", ".globalconfig", "testconfig.json"];
const MANIFESTS: [(&str, &str); 10] = [
    ("python", "pyproject.toml setup.cfg tox.ini pytest.ini pytest.toml requirements poetry.lock uv.lock Pipfile"),
    ("typescript", "package.json package-lock.json yarn.lock pnpm- tsconfig jsconfig .babelrc .mocharc"),
    ("rust", "Cargo.toml Cargo.lock rust-toolchain"),
    ("go", "go.mod go.sum go.work"),
    ("java", "pom.xml build.gradle settings.gradle gradle.properties"),
    ("ruby", "Gemfile .rspec"),
    ("php", "composer. phpunit.xml"),
    ("dart", "pubspec."),
    ("elixir", "mix.lock"),
    ("cpp", "CMakeLists.txt meson.build"),
];
const DATA_FOLDERS: [&str; 7] =
    ["fixtures", "__fixtures__", "testdata", "test_data", "test-data", "snapshots", "__snapshots__"];

/// Why a file runs whole suites, and whose.
pub(super) struct Fallback {
    pub(super) path: RelPath,
    pub(super) why: &'static str,
    /// With their dependents.
    pub(super) projects: Vec<usize>,
    pub(super) languages: Vec<&'static str>,
}

/// Documents and the settings of hosting and CI, unless they lie among tests or in a project.
pub(super) fn is_inert(projects: &Projects, path: &RelPath) -> bool {
    let folders: Vec<String> = path.as_str().split('/').map(str::to_ascii_lowercase).collect();
    let (name, top) = (path.stem().to_ascii_lowercase(), folders[0].as_str());
    let is_notice =
        ["readme", "changelog", "changes", "license", "licence", "contributing", "authors", "notice"].contains(&&*name);
    let is_document = path.has_extension(&["md", "mdx", "rst", "adoc", "png", "jpg", "svg", "gif", "ico"]);
    let is_among_tests =
        folders.iter().rev().skip(1).any(|it| it.contains("test") || it.contains("spec") || it.contains("fixture"));
    let is_of_project = projects.holding(path).iter().any(|&it| !projects.all[it].path.parent().is_root());
    is_notice && (is_document || path.has_extension(&["", "txt"]))
        || [".github", ".gitlab", ".vscode", ".idea", ".devcontainer", ".symbridge", ".serena", ".claude"]
            .contains(&top)
        || [".gitignore", ".gitattributes", ".mailmap", "CODEOWNERS", "LICENSE"].contains(&path.file_name())
        || (is_document || ["doc", "docs"].contains(&top)) && !is_among_tests && !is_of_project
}

/// `is_traced` says that its declarations are followed in a language that has tests.
pub(super) fn fallback(index: &Index, projects: &Projects, file: &FileVersions, is_traced: bool) -> Option<Fallback> {
    let (path, habits) = (&file.path, index.grammar_of(&file.path).and_then(graph_language));
    let holders = projects.holding(path);
    let is_data = path.parent().as_str().split('/').any(|it| DATA_FOLDERS.contains(&it));
    let found = |why, own: Vec<usize>, languages| {
        Some(Fallback { path: path.clone(), why, projects: projects.dependents(&own), languages })
    };
    let everything = |why| {
        found(
            why,
            (0..projects.all.len()).collect(),
            graph_languages().map(|it| it.name).filter(|it| *it != "csharp").collect(),
        )
    };
    if is_traced && habits.is_some_and(|it| it.name == "csharp") && !holders.is_empty() {
        return beyond_csharp(projects, &holders).and_then(|(why, users)| found(why, users, Vec::new()));
    } else if is_traced && !habits.is_some_and(|it| it.name == "csharp") {
        let in_project = (!holders.is_empty()).then_some("is in a .NET project, and no C#");
        return if is_data {
            everything("may be read by tests")
        } else {
            in_project.and_then(|why| found(why, holders, Vec::new()))
        };
    } else if let Some((why, own)) = dotnet_settings(index, projects, file) {
        return found(why, own, Vec::new());
    }
    let why = match (&file.after, habits) {
        (Version::Absent, _) => "was deleted",
        (Version::Read(document), Some(_)) if !document.grammar.can_parse() => "is markup",
        (_, Some(_)) => "cannot be traced to tests",
        (_, None) => "is no source file",
    };
    let by_name = MANIFESTS.iter().find(|(_, names)| names.split(' ').any(|it| path.file_name().starts_with(it)));
    let is_deleted_source = matches!(file.after, Version::Absent) || why == "is markup";
    let language =
        habits.filter(|it| is_deleted_source && it.name != "csharp").map(|it| it.name).or(by_name.map(|(it, _)| *it));
    if language.is_none() && holders.is_empty() {
        everything(why)
    } else {
        found(why, holders, Vec::from_iter(language))
    }
}

/// The projects that use `holders` in a way that C# source does not show.
fn beyond_csharp(projects: &Projects, holders: &[usize]) -> Option<(&'static str, Vec<usize>)> {
    let users = projects.dependents(holders);
    let runs_one = |&user: &usize| {
        projects.all[user].tools.iter().filter_map(|it| projects.position(it)).any(|it| users.contains(&it))
    };
    let (running, foreign): (Vec<_>, Vec<_>) = (
        users.iter().copied().filter(runs_one).collect(),
        users.iter().copied().filter(|&it| !projects.all[it].is_csharp()).collect(),
    );
    match (running.is_empty(), foreign.is_empty()) {
        (true, true) => None,
        (false, _) => Some(("is part of an analyzer, generator or tool", [running, foreign].concat())),
        (true, false) => Some(("is used from F# or Visual Basic", foreign)),
    }
}

fn dotnet_settings(index: &Index, projects: &Projects, file: &FileVersions) -> Option<(&'static str, Vec<usize>)> {
    let (path, all) = (&file.path, 0..projects.all.len());
    let is_setting = DOTNET_SETTINGS.iter().any(|it| it.eq_ignore_ascii_case(path.file_name()))
        || path.has_extension(&["runsettings", "snk"]);
    if !is_setting && !shapes_projects(path) || projects.all.is_empty() {
        return None;
    }
    let is_named = |&it: &usize| {
        let project = &projects.all[it];
        project.path == *path || project.imports.contains(path) || project.references.contains(path)
    };
    let named: Vec<usize> = all.clone().filter(is_named).collect();
    if let Some(ids) = file.before.document().zip(file.after.document()).and_then(|(old, new)| only_versions(old, new))
    {
        let uses_one =
            |&it: &usize| projects.all[it].packages.iter().any(|it| ids.contains(&it.id.to_ascii_lowercase()));
        let users: Vec<usize> = named.iter().copied().filter(uses_one).collect();
        if !users.is_empty() && !named.iter().any(|&it| projects.all[it].pins_transitively) {
            return Some(("changes package versions", users));
        }
    }
    let listed = projects_of(index, path).unwrap_or_default().into_iter().filter(|_| is_choosable(path));
    let below = all.clone().filter(|&it| path.is_outside() || path.parent().holds(&projects.all[it].path));
    let own: Vec<usize> = match named.is_empty() {
        false => named,
        true if path.has_extension(&["sln", "slnx", "slnf"]) => {
            listed.filter_map(|it| projects.position(&it)).collect()
        }
        true if path.file_name().starts_with("Directory.") || is_setting => below.collect(),
        true => Vec::new(),
    };
    Some(("shapes the build", if own.is_empty() { all.collect() } else { own }))
}

/// The packages, in lower case, if nothing differs but the lines that give their central versions.
fn only_versions(old: &Document, new: &Document) -> Option<BTreeSet<String>> {
    let lines = |it: &Document| it.source.text().lines().map(|line| line.trim().to_owned()).collect::<Vec<_>>();
    let ((old_versions, old_rest), (new_versions, new_rest)): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) = {
        let is_version = |line: &String| {
            line.starts_with("<PackageVersion ") && line.ends_with("/>") && line.matches('<').count() == 1
        };
        (lines(old).into_iter().partition(is_version), lines(new).into_iter().partition(is_version))
    };
    let (old_versions, new_versions) = (BTreeSet::from_iter(old_versions), BTreeSet::from_iter(new_versions));
    let id = |line: &String| Some(line.split_once("Include=\"")?.1.split('"').next()?.to_ascii_lowercase());
    old_versions.symmetric_difference(&new_versions).map(id).collect::<Option<_>>().filter(|_| old_rest == new_rest)
}
