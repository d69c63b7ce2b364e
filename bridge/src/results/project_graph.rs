//! The result of `get_project_graph`.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_cache::text::RelPath;

/// The counts of a graph of .NET projects.
#[derive(Serialize)]
pub(crate) struct GraphSummary {
    pub(crate) projects: usize,
    pub(crate) packages: usize,
    /// How many packages have a newer version. It is there only if the feeds were asked.
    pub(crate) outdated: Option<usize>,
    pub(crate) cycles: usize,
    pub(crate) coverage: Coverage,
}

/// One row of the graph. The rows come in the order of these variants.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum GraphRow {
    /// Each of the projects with these names refers to the next, and the last refers to the first.
    Cycle {
        projects: Vec<String>,
    },
    /// The projects with these names use a package that has a newer version.
    Outdated {
        id: String,
        used: String,
        newest: String,
        projects: Vec<String>,
    },
    /// Projects want this package in different versions.
    VersionsDiffer {
        id: String,
        versions: Vec<String>,
    },
    Project(ProjectEntry),
}

/// A project and what it refers to.
#[derive(Clone, Serialize)]
pub(crate) struct ProjectEntry {
    pub(crate) path: RelPath,
    pub(crate) is_test: bool,
    pub(crate) frameworks: Vec<String>,
    /// Whether a condition may give it other frameworks.
    pub(crate) has_conditional_frameworks: bool,
    pub(crate) references: Vec<ProjectReference>,
    pub(crate) packages: Vec<PackageReference>,
}

/// A project's reference to another project.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum ProjectReference {
    /// The project exists. Its `name` is given if no other project has the same.
    Found {
        path: RelPath,
        name: Option<String>,
    },
    NotFound {
        path: RelPath,
    },
    /// Only a build can work out the path that is `written`.
    Unevaluated {
        written: String,
    },
}

/// A project's reference to a NuGet package.
#[derive(Clone, Serialize)]
pub(crate) struct PackageReference {
    pub(crate) id: String,
    /// It is empty if none is given, and reads `1.0 or 2.0` if it depends on a condition.
    pub(crate) version: String,
    /// Whether the version is from `Directory.Packages.props`.
    pub(crate) is_central: bool,
    /// Whether the reference has a condition that only a build can decide.
    pub(crate) is_conditional: bool,
}
