//! What a `.csproj` pulls in from outside its own folder.

use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;
use wildmatch::WildMatch;

use super::{locate, parse_xml, read};

#[derive(Debug, Default)]
pub(super) struct Project {
    pub(super) references: Vec<RelPath>,
    /// Source files, and folders of them, that it compiles from elsewhere.
    pub(super) linked: Vec<RelPath>,
    /// The assemblies that it names as analyzers by path.
    pub(super) analyzers: Vec<RelPath>,
    /// Old-style projects keep their packages another way.
    pub(super) is_restorable: bool,
}

impl Project {
    /// Conditions count as true, and paths that need other properties than the file's own folder
    /// are left to the server. `known` are the projects that a wildcard can match.
    pub(super) fn read(index: &Index, file: &RelPath, known: &[RelPath]) -> Result<Self, String> {
        let text = read(index, file)?;
        let document = parse_xml(&text)?;
        let folder = file.parent();
        let mut project = Self::default();
        for node in document.descendants() {
            let name = node.tag_name().name();
            project.is_restorable |= node.has_attribute("Sdk") || matches!(name, "Sdk" | "PackageReference");
            let written = node.attribute(if name == "Import" { "Project" } else { "Include" }).unwrap_or_default();
            for path in written.split(';').filter_map(expand).map(|path| locate(index, &folder, &path)) {
                match name {
                    "ProjectReference" if path.as_str().contains('*') => {
                        let pattern = WildMatch::new(&path.as_str().replace("**/", "*"));
                        project.references.extend(known.iter().filter(|it| pattern.matches(it.as_str())).cloned());
                    }
                    "ProjectReference" if path.has_extension(&["csproj"]) => project.references.push(path),
                    "Analyzer" if !path.as_str().contains('*') => project.analyzers.push(path),
                    "Compile" => project.linked.push(before_wildcards(path)),
                    "Import" if path.has_extension(&["projitems"]) => project.linked.push(path.parent()),
                    _ => {}
                }
            }
        }
        project.linked.retain(|path| !folder.holds(path) || path.is_outside() && folder.is_root());
        Ok(project)
    }
}

fn expand(written: &str) -> Option<String> {
    let path = written.trim().replace("$(MSBuildThisFileDirectory)", "./").replace("$(MSBuildProjectDirectory)", ".");
    (!path.is_empty() && !path.contains("$(") && !path.contains("@(")).then(|| path.replace("%20", " "))
}

fn before_wildcards(mut path: RelPath) -> RelPath {
    while path.as_str().contains(['*', '?']) {
        path = path.parent();
    }
    path
}
