//! Finds the version of a package that the repository refers to.

use std::collections::BTreeSet;

use symbridge_base::error::{Code, Result};
use symbridge_base::xml;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;

/// The MSBuild items that choose a version. A `PackageDownload` only fills the cache.
const REFERENCES: [&str; 3] = ["PackageReference", "PackageVersion", "GlobalPackageReference"];

/// The one version that the repository's project files give for the package `name`. Blocks.
pub(super) fn referenced_version(query: &Query, name: &str) -> Result<String> {
    let index = &query.workspace.index;
    let mut versions = BTreeSet::new();
    for path in index.paths(&RelPath::root(), |path| path.has_extension(&["csproj", "props", "targets"])) {
        if let Ok(source) = index.read_source(&path) {
            versions.extend(versions_in(source.text(), name));
        }
    }

    match Vec::from_iter(versions).as_slice() {
        [] => Err(Code::InvalidArgument.error(format!("no project file gives a version of {name}. Give from_version"))),
        // `$(Version)`, `1.*` and `[1,2)` name no single version.
        [only] if !only.contains(['$', '*', ',']) => Ok(only.clone()),
        all => {
            let all = all.join(" and ");
            Err(Code::Ambiguous.error(format!("the project files have {name} as {all}. Give from_version")))
        }
    }
}

/// The versions that the text of one MSBuild file gives for the package `name`.
fn versions_in(text: &str, name: &str) -> Vec<String> {
    let Ok(document) = xml::parse(text) else { return Vec::new() };
    let mut versions = Vec::new();
    for item in document.descendants().filter(|node| REFERENCES.contains(&node.tag_name().name())) {
        let Some(package) = item.attribute("Include").or(item.attribute("Update")) else { continue };
        if !package.trim().eq_ignore_ascii_case(name) {
            continue;
        }
        let attribute = item.attribute("VersionOverride").or(item.attribute("Version"));
        let element = item.children().find(|child| child.has_tag_name("Version"));
        if let Some(version) = attribute.or_else(|| element?.text()) {
            // `[1.2.3]` means exactly that version.
            versions.push(version.trim().trim_matches(['[', ']']).to_owned());
        }
    }
    versions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_an_attribute_or_an_element_of_a_reference() {
        let project = r#"<Project><ItemGroup>
            <PackageReference Include="shop" Version="1.0" VersionOverride="[2.0]" />
            <PackageVersion Update="Shop"><Version> 3.0 </Version></PackageVersion>
            <PackageDownload Include="Shop" Version="[4.0]" />
            <PackageReference Include="Shop.Core" Version="5.0" />
        </ItemGroup></Project>"#;
        assert_eq!(versions_in(project, "Shop"), ["2.0", "3.0"]);
    }
}
