//! Holds what MSBuild says about one project.
//!
//! A *description* has what it takes to compile the project without MSBuild: for each target framework, the compiler's
//! command line.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

/// The fields of the C# type in `ProjectDescription.cs` that the Rust code reads.
#[derive(Clone, Deserialize)]
pub(super) struct Description {
    /// The project file.
    pub(super) path: PathBuf,
    /// The files that the description depends on.
    pub(super) inputs: Vec<PathBuf>,
    /// The projects that this one refers to.
    pub(super) references: Vec<PathBuf>,
    /// Why the project, or one of its target frameworks, could not be evaluated.
    pub(super) errors: Vec<String>,
    targets: Vec<TargetDescription>,
    /// The whole description, which is what the server gets.
    #[serde(skip)]
    pub(super) json: Value,
}

/// The project as it is built for one target framework.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TargetDescription {
    generated_files: Vec<PathBuf>,
    missing_packages: Vec<String>,
    errors: Vec<String>,
}

impl Description {
    /// Returns `None` if `json` is no description.
    pub(super) fn from_json(json: Value) -> Option<Self> {
        let description = Self::deserialize(&json).ok()?;
        Some(Self { json, ..description })
    }

    pub(super) fn lacks_packages(&self) -> bool {
        self.targets.iter().any(|target| !target.missing_packages.is_empty())
    }

    /// Whether MSBuild reported an error on the way to the compiler, for any target framework.
    pub(super) fn has_build_errors(&self) -> bool {
        self.targets.iter().any(|target| !target.errors.is_empty())
    }

    /// The files that MSBuild has written for the compiler, for all target frameworks.
    pub(super) fn generated_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.targets.iter().flat_map(|target| &target.generated_files)
    }
}
