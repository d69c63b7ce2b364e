//! What the built-in server has loaded: each project for each of its target frameworks, and what that lacks.

use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;

const NAMED: usize = 3;

#[derive(Clone, Debug, Deserialize)]
pub struct LoadedTarget {
    pub state: TargetState,
    /// What it compiles, or gives to generators.
    pub files: Vec<PathBuf>,
}

/// `TargetState.cs` has the meaning of each field.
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

/// A way in which what the server compiles differs from what the build would. It reads as what a project does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(tag = "kind", content = "details", rename_all = "snake_case")]
pub enum Shortfall {
    Packages(Vec<String>),
    /// The reference assemblies of these target frameworks.
    Frameworks(Vec<String>),
    /// Assemblies that it refers to, or runs as analyzers.
    Files(Vec<String>),
    /// What MSBuild reported on the way to the compiler.
    BuildError(String),
    /// Projects in another language.
    Projects(Vec<String>),
    /// Analyzers or generators of the solution that do not compile.
    Tools(Vec<String>),
    Analyzer(String),
}

impl TargetState {
    pub fn shortfalls(&self) -> Vec<Shortfall> {
        let mut all = Vec::new();
        if !self.missing_packages.is_empty() {
            all.push(Shortfall::Packages(self.missing_packages.clone()));
        }
        if !self.missing_frameworks.is_empty() {
            all.push(Shortfall::Frameworks(self.missing_frameworks.clone()));
        }
        if !self.missing_files.is_empty() {
            all.push(Shortfall::Files(file_names(&self.missing_files)));
        }
        // NuGet's errors only repeat which packages are missing.
        let is_news = |error: &&String| self.missing_packages.is_empty() || !error.starts_with("NU");
        if let Some(error) = self.build_errors.iter().find(is_news) {
            let first_sentence = error.lines().next().and_then(|line| line.split(". ").next()).unwrap_or(error);
            all.push(Shortfall::BuildError(first_sentence.to_owned()));
        }
        if !self.unread_projects.is_empty() {
            all.push(Shortfall::Projects(file_names(&self.unread_projects)));
        }
        if !self.unbuilt_tools.is_empty() {
            all.push(Shortfall::Tools(file_names(&self.unbuilt_tools)));
        }
        all.extend(self.analyzer_failures.first().cloned().map(Shortfall::Analyzer));
        all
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

fn some_of(names: &[String]) -> String {
    let shown = names[..names.len().min(NAMED)].join(", ");
    if names.len() > NAMED { format!("{shown} and {} more", names.len() - NAMED) } else { shown }
}
