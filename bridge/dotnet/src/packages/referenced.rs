//! The version of a package that the repository refers to.

use std::collections::BTreeSet;

use symbridge_base::error::{Code, Result};
use symbridge_base::xml;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;

/// A `PackageDownload` only fills the cache.
const REFERENCES: [&str; 3] = ["PackageReference", "PackageVersion", "GlobalPackageReference"];

/// The one version that the repository's project files give for the package.
pub(super) fn referenced_version(query: &Query, name: &str) -> Result<String> {
    let (index, mut versions) = (&query.workspace.index, BTreeSet::new());
    for path in index.paths(&RelPath::root(), |it| it.has_extension(&["csproj", "props", "targets"])) {
        let Ok(source) = index.read_source(&path) else { continue };
        let Ok(document) = xml::parse(source.text()) else { continue };
        for node in document.descendants().filter(|it| REFERENCES.contains(&it.tag_name().name())) {
            if node
                .attribute("Include")
                .or(node.attribute("Update"))
                .is_some_and(|it| it.trim().eq_ignore_ascii_case(name))
            {
                let element = || node.children().find(|it| it.has_tag_name("Version"))?.text();
                let version = node.attribute("VersionOverride").or(node.attribute("Version")).or_else(element);
                versions.extend(version.map(|it| it.trim().trim_matches(['[', ']']).to_owned()));
            }
        }
    }
    match Vec::from_iter(versions).as_slice() {
        [] => Err(Code::InvalidArgument.error(format!("no project file gives a version of {name}. Give from_version"))),
        [only] if !only.contains(['$', '*', ',']) => Ok(only.clone()),
        all => {
            Err(Code::Ambiguous
                .error(format!("the project files have {name} as {}. Give from_version", all.join(" and "))))
        }
    }
}
