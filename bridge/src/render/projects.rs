//! Prints projects, and which of their C# projects are loaded.

use std::fmt;

use symbridge_base::phrases::{listed, plural};

use super::Answer;
use super::overview::language_counts;
use crate::results::projects::{
    ActivatedProject, KnownProject, KnownProjects, LoadedProjects, NamedProject, ProjectState, RemovedProject,
    SolutionChoice,
};

/// How many memories are named. The rest are only counted.
const NAMED_MEMORIES: usize = 20;

impl Answer for ActivatedProject {
    fn text(&self) -> String {
        let files = self.languages.iter().map(|language| language.files).sum();
        let mut text = format!("Activated {}: {}", self.root, plural(files, "source file"));
        if !self.languages.is_empty() {
            text += &format!("\nLanguages: {}", language_counts(&self.languages));
        }
        if let Some(solution) = &self.solution {
            text += &format!("\n{}", solution.text());
        }
        if !self.memories.is_empty() {
            text += &format!("\nMemories: {}", listed(&self.memories, NAMED_MEMORIES));
        }
        for warning in &self.warnings {
            text += &format!("\nwarning: {warning}");
        }
        text
    }
}

impl Answer for SolutionChoice {
    fn text(&self) -> String {
        match &self.saved_in {
            Some(file) => format!("C#: {}\nThe choice is saved in {file}", self.scope),
            None => format!("C#: {}", self.scope),
        }
    }
}

/// Prints `3 projects from App.sln (the only solution), leaving out 1`.
impl fmt::Display for LoadedProjects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = &self.source;
        match (self.projects, self.left_out) {
            // If no project is loaded, `source` is a sentence of its own that says why.
            (0, _) => write!(f, "{source}"),
            (count, 0) => write!(f, "{} from {source}", plural(count, "project")),
            (count, left_out) => write!(f, "{} from {source}, leaving out {left_out}", plural(count, "project")),
        }
    }
}

impl Answer for KnownProjects {
    fn text(&self) -> String {
        let mut text = plural(self.rows.len(), "project");
        for KnownProject { project, status } in &self.rows {
            let state = match status {
                ProjectState::Active => " (active)",
                ProjectState::Inactive => "",
                ProjectState::Missing => " (missing)",
            };
            text += &format!("\n  {}: {}{state}", project.name, project.root);
        }
        text
    }
}

impl Answer for RemovedProject {
    fn text(&self) -> String {
        let NamedProject { name, root } = &self.0;
        format!("{name} ({root}) is no longer registered; its files are as they were")
    }
}
