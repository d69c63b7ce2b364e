//! Words the answer of `get_project_graph`.

use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::Row;

use super::listing::{Header, ToRow};
use crate::results::project_graph::{GraphRow, GraphSummary, PackageReference, ProjectEntry, ProjectReference};

/// How many of the projects that use an outdated package are named.
const NAMED_PROJECTS: usize = 8;

impl Header for GraphSummary {
    fn header(&self) -> String {
        let mut counts = vec![plural(self.projects, "project"), plural(self.packages, "package")];
        if let Some(outdated) = self.outdated {
            counts.push(format!("{outdated} outdated"));
        }
        counts.push(plural(self.cycles, "cycle"));
        format!("{} {}", counts.join(", "), self.coverage)
    }
}

impl ToRow for GraphRow {
    fn to_row(&self) -> Row {
        match self {
            Self::Cycle { projects } => {
                let first = projects.first().map(String::as_str).unwrap_or_default();
                Row::plain(format!("cycle: {} -> {first}", projects.join(" -> ")))
            }
            Self::Outdated { id, used, newest, projects } => {
                Row::under("outdated:", format!("  {id} {used} -> {newest}, in {}", listed(projects, NAMED_PROJECTS)))
            }
            Self::VersionsDiffer { id, versions } => {
                Row::plain(format!("versions differ: {id} {}", versions.join(", ")))
            }
            Self::Project(project) => project_row(project),
        }
    }
}

/// Gives a project's path as a heading, and below it a line each for its frameworks, references and packages.
fn project_row(project: &ProjectEntry) -> Row {
    let mut frameworks = project.frameworks.clone();
    if project.has_conditional_frameworks {
        frameworks.push("or others by a condition".to_owned());
    }
    let references = project.references.iter().map(reference_text).collect();
    let own_packages = project.packages.iter().filter(|package| !package.is_central).map(package_text).collect();
    let central_packages = project.packages.iter().filter(|package| package.is_central).map(package_text).collect();

    let sections = [
        ("frameworks", frameworks),
        ("projects", references),
        ("packages", own_packages),
        ("central packages", central_packages),
    ];
    let mut lines = Vec::new();
    for (label, items) in sections {
        if !items.is_empty() {
            lines.push(format!("  {label}: {}", items.join(", ")));
        }
    }
    let tests = if project.is_test { " (tests)" } else { "" };
    Row::under(format!("{}{tests}", project.path), lines.join("\n"))
}

fn reference_text(reference: &ProjectReference) -> String {
    match reference {
        ProjectReference::Found { name: Some(name), .. } => name.clone(),
        ProjectReference::Found { name: None, path } => path.to_string(),
        ProjectReference::NotFound { path } => format!("{path} (not found)"),
        ProjectReference::Unevaluated { written } => written.clone(),
    }
}

fn package_text(package: &PackageReference) -> String {
    let conditional = if package.is_conditional { " (conditional)" } else { "" };
    format!("{} {}{conditional}", package.id, package.version)
}
