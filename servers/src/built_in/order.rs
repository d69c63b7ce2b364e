//! Which projects to load first, so that a question about one corner of a large solution does not wait for the rest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::DotnetProjects;

/// The project whose folder holds `file`, those that depend on it, and all that any of them need. `None` if no
/// project's folder holds it.
pub(super) fn needed_for(file: &Path, dotnet: &DotnetProjects) -> Option<BTreeSet<PathBuf>> {
    let folders = dotnet.references.keys().filter_map(|project| project.parent());
    let nearest = folders.filter(|folder| file.starts_with(folder)).max_by_key(|folder| folder.components().count())?;
    let mut needed: BTreeSet<&PathBuf> = dotnet.references.keys().filter(|it| it.parent() == Some(nearest)).collect();

    loop {
        let known = needed.len();
        for (project, references) in &dotnet.references {
            if references.iter().any(|reference| needed.contains(reference)) {
                needed.insert(project);
            }
        }
        if needed.len() == known {
            break;
        }
    }

    let mut pending: Vec<&PathBuf> = needed.iter().copied().collect();
    while let Some(project) = pending.pop() {
        for reference in dotnet.references.get(project).into_iter().flatten() {
            if needed.insert(reference) {
                pending.push(reference);
            }
        }
    }
    Some(needed.into_iter().cloned().collect())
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
        let references = graph.map(|(name, others)| (project(name), others.iter().map(|it| project(it)).collect()));
        let dotnet = DotnetProjects { references: references.into(), ..DotnetProjects::default() };

        let expected = ["core", "mail", "mail/tests", "testkit", "zoo"].map(project);
        assert_eq!(needed_for(Path::new("/r/mail/Send.cs"), &dotnet), Some(expected.into()));
        assert_eq!(needed_for(Path::new("/r/web/a/Page.cs"), &dotnet), Some(["core", "web"].map(project).into()));
        assert_eq!(needed_for(Path::new("/r/shared/Linked.cs"), &dotnet), None);
    }
}
