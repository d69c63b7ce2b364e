//! The results of the tools that activate, list and forget projects, and that choose a solution.

use std::path::Path;

use serde::Serialize;
use symbridge_base::gap::ScopeSummary;
use symbridge_workspace::projects::Scope;

use super::overview::LanguageFiles;

/// What an agent should know of the project that it has switched to.
#[derive(Serialize)]
pub(crate) struct ActivatedProject {
    pub(crate) root: String,
    pub(crate) languages: Vec<LanguageFiles>,
    /// It is absent if the project has no solution and no .NET project.
    pub(crate) solution: Option<SolutionChoice>,
    /// The names of the memories, if the client has the tool that reads them.
    pub(crate) memories: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

/// Which C# projects are loaded from here on.
#[derive(Serialize)]
pub(crate) struct SolutionChoice {
    #[serde(flatten)]
    pub(crate) scope: LoadedProjects,
    /// The file that remembers the choice, if this call has made one.
    pub(crate) saved_in: Option<String>,
}

/// How many C# projects the language server loads, and why those.
#[derive(Serialize)]
pub(crate) struct LoadedProjects {
    pub(crate) projects: usize,
    /// How many of the repository's C# projects it does not load.
    pub(crate) left_out: usize,
    pub(crate) source: ScopeSummary,
}

impl From<&Scope> for LoadedProjects {
    fn from(scope: &Scope) -> Self {
        Self { projects: scope.projects.len(), left_out: scope.left_out, source: scope.summary.clone() }
    }
}

/// The projects that can be called by name.
#[derive(Serialize)]
pub(crate) struct KnownProjects {
    pub(crate) rows: Vec<KnownProject>,
}

#[derive(Serialize)]
pub(crate) struct KnownProject {
    #[serde(flatten)]
    pub(crate) project: NamedProject,
    pub(crate) status: ProjectState,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ProjectState {
    Active,
    Inactive,
    /// Its folder is gone.
    Missing,
}

/// A project that was taken off the user's list.
#[derive(Serialize)]
pub(crate) struct RemovedProject(pub(crate) NamedProject);

#[derive(Serialize)]
pub(crate) struct NamedProject {
    pub(crate) name: String,
    pub(crate) root: String,
}

impl NamedProject {
    pub(crate) fn new(name: &str, root: &Path) -> Self {
        Self { name: name.to_owned(), root: root.display().to_string() }
    }
}
