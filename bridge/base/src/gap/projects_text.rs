//! This file words the summary of the loaded .NET projects, and the problems of their files.

use std::fmt;

use super::projects::{MainSolutionReason, ProjectFileProblem, ScopeSummary, UnreadableFile};
use crate::phrases::listed;

/// The advice that ends a summary when nothing is loaded and a choice would help.
const HOW_TO_CHOOSE: &str =
    "Choose with activate_project's solution_paths, or with --solution; the choice is remembered";
/// How many solutions or projects are offered to choose from.
const OFFERED: usize = 12;

impl fmt::Display for ScopeSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // This is only the default, from before the first refresh has looked for projects. Nothing is known yet.
            Self::Unresolved => Ok(()),
            Self::Chosen { files } => {
                let every_file = listed(files, files.len());
                write!(f, "{every_file} (chosen)")
            }
            Self::MainSolution { path, reason } => write!(f, "{path} ({reason})"),
            Self::AllProjects => f.write_str("all project files (there is no solution)"),
            Self::NothingLoadable { from, unreadable: Some(file) } => {
                write!(f, "nothing can be loaded from {from}: {file}. {HOW_TO_CHOOSE}")
            }
            // Every file could be read, so the only reason left is that none of them lists a C# project.
            Self::NothingLoadable { from, unreadable: None } => {
                let problem = ProjectFileProblem::NoCsharpProject;
                write!(f, "nothing can be loaded from {from}: it {problem}. {HOW_TO_CHOOSE}")
            }
            Self::NoMainSolution { solutions } => write!(
                f,
                "there are {} solutions and no clear main one: {}. {HOW_TO_CHOOSE}",
                solutions.len(),
                listed(solutions, OFFERED)
            ),
            Self::TooManyProjects { projects } => write!(
                f,
                "there are {} projects and no solution: {}. {HOW_TO_CHOOSE}",
                projects.len(),
                listed(projects, OFFERED)
            ),
            Self::NoProjects => f.write_str(
                "there is no .sln, .slnx or .csproj in the project. Add one, or activate the folder that holds it",
            ),
        }
    }
}

impl fmt::Display for MainSolutionReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OnlySolution => "the only solution",
            Self::OnlyAtRoot => "the only solution at the root",
            Self::NamedAfterRepository => "named after the repository",
            Self::CoversTheOthers => "it holds the other solutions' projects",
        })
    }
}

impl fmt::Display for UnreadableFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.path, self.problem)
    }
}

/// Writes a phrase that follows the file's name, as in `App.sln does not exist`.
impl fmt::Display for ProjectFileProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("does not exist"),
            Self::Unreadable { message } => write!(f, "cannot be read: {message}"),
            // An `XmlError` is such a phrase already: `is not valid XML: ...`.
            Self::BadXml { error } => write!(f, "{error}"),
            Self::BadJson { message } => write!(f, "is not valid JSON: {message}"),
            Self::NoSolutionHeader => f.write_str("has no `Microsoft Visual Studio Solution File` header"),
            Self::NoSolutionPath => f.write_str("has no `solution.path`"),
            Self::NotChoosable => f.write_str("is not a .sln, .slnx, .slnf or .csproj file"),
            Self::NoCsharpProject => f.write_str("lists no C# project"),
        }
    }
}
