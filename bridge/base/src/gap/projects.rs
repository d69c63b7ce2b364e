//! These types say which .NET projects are loaded and what is wrong with their files, for gaps and status lines.

use serde::Serialize;
use symbridge_cache::text::RelPath;

use crate::xml::XmlError;

/// Says where the loaded C# projects come from, or why none are loaded.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ScopeSummary {
    /// The workspace has not been refreshed yet, so nobody has looked for projects.
    #[default]
    Unresolved,
    /// The user or an agent has chosen these solutions or projects.
    Chosen { files: Vec<RelPath> },
    /// Nothing is chosen, and this solution is clearly the main one.
    MainSolution { path: RelPath, reason: MainSolutionReason },
    /// There is no solution, and there are few enough projects to load them all.
    AllProjects,
    /// Solutions or projects were picked as `from` says, but they yield no C# project. `unreadable` is the first of
    /// the files that could not be read. It is `None` if all could be read, and simply list no C# project.
    NothingLoadable { from: Box<ScopeSummary>, unreadable: Option<UnreadableFile> },
    /// Someone has to choose among these solutions. Those nearest to the root come first.
    NoMainSolution { solutions: Vec<RelPath> },
    /// There is no solution, and someone has to choose among these projects. Those nearest to the root come first.
    TooManyProjects { projects: Vec<RelPath> },
    /// The repository has no solution and no C# project.
    NoProjects,
}

/// Why a solution is taken for the repository's main one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MainSolutionReason {
    OnlySolution,
    OnlyAtRoot,
    NamedAfterRepository,
    CoversTheOthers,
}

/// A solution or project file that cannot be used.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct UnreadableFile {
    pub path: RelPath,
    pub problem: ProjectFileProblem,
}

/// What is wrong with a solution or project file. It is shown as a phrase that follows the file's name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ProjectFileProblem {
    Missing,
    /// Its text cannot be read. The message is the reader's.
    Unreadable {
        message: String,
    },
    BadXml {
        error: XmlError,
    },
    /// A `.slnf` file is not JSON. The message is the parser's.
    BadJson {
        message: String,
    },
    /// A `.sln` file is not a solution at all.
    NoSolutionHeader,
    /// A `.slnf` file does not say which solution it filters.
    NoSolutionPath,
    /// It was chosen for loading, and is neither a solution nor a C# project.
    NotChoosable,
    /// It was chosen for loading, and would load nothing.
    NoCsharpProject,
}

impl From<XmlError> for ProjectFileProblem {
    fn from(error: XmlError) -> Self {
        Self::BadXml { error }
    }
}
