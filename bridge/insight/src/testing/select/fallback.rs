//! Decides which suites run whole for a change that cannot be traced through declarations.
//!
//! A changed project file is an example. A *suite* is the tests that one command runs, and a file's *holders* are the
//! .NET projects that it belongs to.

use symbridge_cache::index::Index;
use symbridge_cache::languages::Language;
use symbridge_cache::languages::rules::testing::{is_test_folder, mentions_tests};
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::pieces;
use symbridge_graph::{graph_language, graph_languages};
use symbridge_workspace::projects::Projects;

use super::dotnet_changes;
use crate::diff::versions::{FileVersions, Version};
use crate::testing::plan::Untraceable;

/// Folders whose sources tests may read as text, or load by a path.
const DATA_FOLDERS: &[&str] =
    &["fixtures", "__fixtures__", "testdata", "test_data", "test-data", "snapshots", "__snapshots__"];

/// A changed file for which some suites run whole.
pub(super) struct Fallback {
    pub(super) path: RelPath,
    pub(super) reason: Untraceable,
    /// The .NET projects that it concerns, with all that depend on them, by their positions in [`Projects::all`].
    pub(super) projects: Vec<usize>,
    /// The other languages that it concerns.
    pub(super) languages: Vec<&'static Language>,
}

impl Fallback {
    fn in_projects(path: &RelPath, reason: Untraceable, projects: &Projects, concerned: &[usize]) -> Self {
        Self { path: path.clone(), reason, projects: projects.dependents(concerned), languages: Vec::new() }
    }

    fn everywhere(path: &RelPath, reason: Untraceable, projects: &Projects) -> Self {
        let all_projects: Vec<usize> = (0..projects.all.len()).collect();
        let languages = graph_languages().filter(|language| !language.projects.uses_msbuild).collect();
        Self { languages, ..Self::in_projects(path, reason, projects, &all_projects) }
    }
}

/// The fallback for a file whose declarations are traced in `language`, if tests can also depend on it in a way that no
/// link shows. It may be part of an analyzer, for example, or be read as a test's data.
pub(super) fn for_traced(
    index: &Index,
    projects: &Projects,
    file: &FileVersions,
    language: &Language,
) -> Option<Fallback> {
    let path = &file.path;
    let holders = projects.holding(path);
    if language.projects.uses_msbuild {
        // Without a project, it is not known which tests are built with it.
        if holders.is_empty() {
            return Some(for_untraced(index, projects, file));
        }
        let (reason, users) = dotnet_changes::untraceable_users(projects, &holders)?;
        return Some(Fallback::in_projects(path, reason, projects, &users));
    }
    if path.parent().as_str().split('/').any(|folder| DATA_FOLDERS.contains(&folder)) {
        return Some(Fallback::everywhere(path, Untraceable::TestData, projects));
    }
    if holders.is_empty() {
        return None;
    }
    Some(Fallback::in_projects(path, Untraceable::ForeignToProject, projects, &holders))
}

/// The fallback for a file whose declarations are not traced.
pub(super) fn for_untraced(index: &Index, projects: &Projects, file: &FileVersions) -> Fallback {
    let path = &file.path;
    if let Some((reason, concerned)) = dotnet_changes::by_build_settings(index, projects, file) {
        return Fallback::in_projects(path, reason, projects, &concerned);
    }

    let own_language = index.grammar_of(path).and_then(graph_language);
    let reason = match &file.after {
        Version::Absent => Untraceable::Deleted,
        _ if own_language.is_none() => Untraceable::NoSource,
        Version::Read(document) if !document.grammar.can_parse() => Untraceable::Markup,
        Version::Read(_) | Version::Unread => Untraceable::Source,
    };
    // A deleted source or a template concerns its own language. A source that is there and still cannot be
    // traced, such as a script in a language without tests, may be run by the tests of any.
    let stays_in_language = matches!(reason, Untraceable::Deleted | Untraceable::Markup);
    let language = match own_language {
        Some(language) if stays_in_language && !language.projects.uses_msbuild => Some(language),
        _ => language_of_manifest(path),
    };

    let holders = projects.holding(path);
    if language.is_none() && holders.is_empty() {
        return Fallback::everywhere(path, reason, projects);
    }
    Fallback { languages: Vec::from_iter(language), ..Fallback::in_projects(path, reason, projects, &holders) }
}

/// The language whose dependencies or build the file describes, as `package.json` and `Cargo.toml` do.
fn language_of_manifest(path: &RelPath) -> Option<&'static Language> {
    graph_languages()
        .find(|language| language.testing.manifests.iter().any(|start| path.file_name().starts_with(start)))
}

/// Whether a change to the file is taken to affect no test. That holds for notices, for the settings of
/// editors, hosting and CI, and for documents that lie neither among tests nor in a project's folder.
pub(crate) fn is_inert(index: &Index, projects: &Projects, path: &RelPath) -> bool {
    const NOTICES: &[&str] =
        &["readme", "changelog", "changes", "license", "licence", "contributing", "authors", "notice"];
    const DOCUMENT_EXTENSIONS: &[&str] = &["md", "mdx", "rst", "adoc", "png", "jpg", "svg", "gif", "ico"];
    const TOOL_FOLDERS: &[&str] =
        &[".github", ".gitlab", ".vscode", ".idea", ".devcontainer", ".symbridge", ".serena", ".claude"];
    const REPOSITORY_FILES: &[&str] = &[".gitignore", ".gitattributes", ".mailmap", "CODEOWNERS", "LICENSE"];

    if path.parent().as_str().split('/').any(may_hold_test_data) {
        return false;
    }
    let top_folder = path.as_str().split('/').next().unwrap_or_default();
    let is_document = path.has_extension(DOCUMENT_EXTENSIONS);
    let is_notice = is_one_of(path.stem(), NOTICES) && (is_document || path.has_extension(&["", "txt"]));
    if is_notice || is_one_of(top_folder, TOOL_FOLDERS) || REPOSITORY_FILES.contains(&path.file_name()) {
        return true;
    }
    // A folder `doc` can also hold a package, such as one that writes manual pages.
    let is_source = index.grammar_of(path).is_some_and(|grammar| grammar.can_parse());
    if is_source || (!is_document && !is_one_of(top_folder, &["doc", "docs"])) {
        return false;
    }
    // A project at the root holds every file, which says nothing about this one.
    let is_in_project = projects.holding(path).iter().any(|&project| !projects.all[project].path.parent().is_root());
    !is_in_project
}

/// Whether the name `folder` suggests tests or their data. This is wider than the rule for test code, since taking
/// a test's data for a document would skip the test.
fn may_hold_test_data(folder: &str) -> bool {
    is_test_folder(folder)
        || DATA_FOLDERS.contains(&folder)
        || mentions_tests(folder)
        || pieces(folder).any(|word| is_one_of(word, &["spec", "specs", "fixture", "fixtures"]))
}

fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}
