//! Describes what the built-in server has loaded: each project for each of its target frameworks, and what that lacks.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A message names this many items of a list, and counts the others.
const MAX_NAMED: usize = 3;

/// One project, as it was loaded for one target framework.
#[derive(Clone, Debug, Deserialize)]
pub struct LoadedTarget {
    pub state: TargetState,
    /// The files that it compiles, or gives to generators.
    pub files: Vec<PathBuf>,
}

/// How completely a target has loaded. `TargetState.cs` has the meaning of each field.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetState {
    pub project: PathBuf,
    pub treats_warnings_as_errors: bool,
    missing_packages: Vec<String>,
    missing_frameworks: Vec<String>,
    missing_files: Vec<PathBuf>,
    build_errors: Vec<String>,
    unread_projects: Vec<PathBuf>,
    unbuilt_tools: Vec<PathBuf>,
    analyzer_failures: Vec<String>,
}

/// A way in which what the server compiles differs from what the build would.
///
/// It is displayed as the rest of a sentence about a project, such as "lacks packages that ...".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", content = "details", rename_all = "snake_case")]
pub enum Shortfall {
    /// These packages have not been restored.
    Packages(Vec<String>),
    /// The reference assemblies of these target frameworks are missing.
    Frameworks(Vec<String>),
    /// These assemblies, which the project refers to or runs as analyzers, are missing.
    Files(Vec<String>),
    /// MSBuild reported this on the way to the compiler.
    BuildError(String),
    /// These referenced projects are in another language.
    Projects(Vec<String>),
    /// These analyzers or generators of the solution do not compile.
    Tools(Vec<String>),
    /// An analyzer did not load, for this reason.
    Analyzer(String),
}

impl TargetState {
    /// All that the target lacks, with at most one shortfall of each kind.
    pub fn shortfalls(&self) -> Vec<Shortfall> {
        let mut shortfalls = Vec::new();
        if !self.missing_packages.is_empty() {
            shortfalls.push(Shortfall::Packages(self.missing_packages.clone()));
        }
        if !self.missing_frameworks.is_empty() {
            shortfalls.push(Shortfall::Frameworks(self.missing_frameworks.clone()));
        }
        if !self.missing_files.is_empty() {
            shortfalls.push(Shortfall::Files(file_names(&self.missing_files)));
        }
        if let Some(error) = self.build_errors.iter().find(|error| !self.repeats_missing_packages(error)) {
            shortfalls.push(Shortfall::BuildError(first_sentence(error).to_owned()));
        }
        if !self.unread_projects.is_empty() {
            shortfalls.push(Shortfall::Projects(file_names(&self.unread_projects)));
        }
        if !self.unbuilt_tools.is_empty() {
            shortfalls.push(Shortfall::Tools(file_names(&self.unbuilt_tools)));
        }
        if let Some(failure) = self.analyzer_failures.first() {
            shortfalls.push(Shortfall::Analyzer(failure.clone()));
        }
        shortfalls
    }

    /// NuGet's errors, whose codes begin with `NU`, only repeat which packages are missing.
    fn repeats_missing_packages(&self, error: &str) -> bool {
        !self.missing_packages.is_empty() && error.starts_with("NU")
    }
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Packages(ids) => write!(f, "lacks packages that `dotnet restore` has to get: {}", some_of(ids)),
            Self::Frameworks(names) => {
                write!(f, "lacks the reference assemblies that `dotnet restore` has to get for {}", some_of(names))
            }
            Self::Files(names) => write!(f, "refers to assemblies that are not there: {}", some_of(names)),
            Self::BuildError(error) => write!(f, "fails before it is compiled: {error}"),
            Self::Projects(names) => {
                write!(f, "uses projects that this SDK's Roslyn cannot show it: {}", some_of(names))
            }
            Self::Tools(names) => write!(f, "runs analyzers or generators that do not compile: {}", some_of(names)),
            Self::Analyzer(why) => write!(f, "has an analyzer that did not load: {why}"),
        }
    }
}

fn file_names(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy().into_owned()).collect()
}

fn first_sentence(text: &str) -> &str {
    let first_line = text.lines().next().unwrap_or(text);
    first_line.split(". ").next().unwrap_or(first_line)
}

/// Lists the first few of `names`, as in "A, B, C and 2 more".
fn some_of(names: &[String]) -> String {
    if names.len() <= MAX_NAMED {
        return names.join(", ");
    }
    format!("{} and {} more", names[..MAX_NAMED].join(", "), names.len() - MAX_NAMED)
}
