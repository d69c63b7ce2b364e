//! Chooses the projects to load first, so that a question about one corner of a large solution does not wait for the
//! rest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::dotnet::DotnetProjects;

/// The projects that a question about `file` needs: the one whose folder holds it, those that depend on that one, and
/// all that any of them refer to. Returns `None` if no project's folder holds the file.
///
/// The dependents may use the file's symbols, and a project cannot be compiled without those that it refers to.
pub(super) fn needed_for(file: &Path, dotnet: &DotnetProjects) -> Option<BTreeSet<PathBuf>> {
    let folders = dotnet.references.keys().filter_map(|project| project.parent());
    let nearest = folders.filter(|folder| file.starts_with(folder)).max_by_key(|folder| folder.components().count())?;

    let mut needed = dotnet.references.keys().filter(|project| project.parent() == Some(nearest)).collect();
    add_dependents(&mut needed, dotnet);
    add_dependencies(&mut needed, dotnet);
    Some(needed.into_iter().cloned().collect())
}

/// Adds every project that refers to one of `projects`, directly or not.
fn add_dependents<'a>(projects: &mut BTreeSet<&'a PathBuf>, dotnet: &'a DotnetProjects) {
    loop {
        let count_before = projects.len();
        for (project, references) in &dotnet.references {
            if references.iter().any(|reference| projects.contains(reference)) {
                projects.insert(project);
            }
        }
        if projects.len() == count_before {
            return;
        }
    }
}

/// Adds every project that one of `projects` refers to, directly or not.
fn add_dependencies<'a>(projects: &mut BTreeSet<&'a PathBuf>, dotnet: &'a DotnetProjects) {
    let mut pending: Vec<&PathBuf> = projects.iter().copied().collect();
    while let Some(project) = pending.pop() {
        for reference in dotnet.references_of(project) {
            if projects.insert(reference) {
                pending.push(reference);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_needs_its_project_its_dependents_and_their_dependencies() {
        let project = |name: &str| PathBuf::from(format!("/r/{name}/P.csproj"));
        let graph: [(&str, &[&str]); 6] = [
            ("core", &[]),
            ("mail", &["core"]),
            ("mail/tests", &["mail", "testkit"]),
            ("testkit", &[]),
            ("web", &["core"]),
            ("zoo", &["mail/tests"]),
        ];
        let references =
            graph.map(|(name, others)| (project(name), others.iter().map(|other| project(other)).collect()));
        let dotnet = DotnetProjects { references: references.into(), ..DotnetProjects::default() };

        let expected = ["core", "mail", "mail/tests", "testkit", "zoo"].map(project);
        assert_eq!(needed_for(Path::new("/r/mail/Send.cs"), &dotnet), Some(expected.into()));
        assert_eq!(needed_for(Path::new("/r/web/a/Page.cs"), &dotnet), Some(["core", "web"].map(project).into()));
        assert_eq!(needed_for(Path::new("/r/shared/Linked.cs"), &dotnet), None);
    }
}
