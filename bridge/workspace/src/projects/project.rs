//! What a project file says, with the files that it imports.

use std::collections::BTreeSet;

use symbridge_cache::text::RelPath;
use wildmatch::WildMatch;

use super::locate;
use super::msbuild::{Evaluated, Evaluator, Item};

pub const PROJECT_EXTENSIONS: [&str; 3] = ["csproj", "fsproj", "vbproj"];
const TEST_PACKAGES: [&str; 6] =
    ["Microsoft.NET.Test.Sdk", "MSTest", "NUnit3TestAdapter", "TUnit", "xunit.v3", "xunit.runner.visualstudio"];

#[derive(Debug, Default)]
pub struct Project {
    pub path: RelPath,
    pub references: Vec<RelPath>,
    /// Those of `references` that it runs as analyzers, generators or tools, and does not call.
    pub tools: Vec<RelPath>,
    /// References whose paths only a build can work out, as they are written.
    pub unknown_references: Vec<String>,
    pub packages: Vec<Package>,
    pub package_id: String,
    pub frameworks: Vec<String>,
    /// A condition may give it others.
    pub has_doubtful_frameworks: bool,
    /// Source files, and folders of them, that it compiles from elsewhere.
    pub linked: Vec<RelPath>,
    /// Other files and folders that it copies or embeds from elsewhere.
    pub content: Vec<RelPath>,
    pub imports: BTreeSet<RelPath>,
    pub usings: Vec<Using>,
    /// The assemblies that it names as analyzers by path.
    pub(super) analyzers: Vec<RelPath>,
    /// Old-style projects keep their packages another way.
    pub(super) is_restorable: bool,
    /// `None` if nothing in its files says.
    pub is_test: Option<bool>,
    /// It has `dotnet test` in VSTest mode hand over to Microsoft.Testing.Platform.
    pub bridges_to_platform: bool,
    /// MSTest.Sdk adds these extensions of Microsoft.Testing.Platform to it.
    pub sdk_adds_trx: bool,
    pub sdk_adds_hang_dump: bool,
    pub pins_transitively: bool,
}

#[derive(Debug)]
pub struct Package {
    pub id: String,
    pub version: String,
    /// The version is from `Directory.Packages.props`.
    pub is_central: bool,
    pub is_conditional: bool,
}

#[derive(Debug)]
pub struct Using {
    pub name: String,
    pub alias: Option<String>,
    pub is_static: bool,
}

impl Project {
    /// A condition that cannot be decided counts as true. `known` are the projects that a wildcard can match.
    pub(super) fn read(evaluator: &mut Evaluator<'_>, file: &RelPath, known: &[RelPath]) -> Result<Self, String> {
        let (found, folder) = (evaluator.evaluate(file)?, file.parent());
        let mut project = Self { path: file.clone(), packages: packages(&found), ..Self::default() };
        for (item, written) in found.items.iter().flat_map(|item| item.list("include").map(move |it| (item, it))) {
            if written.contains("$(") || written.contains("@(") {
                project.unknown_references.extend((item.kind == "ProjectReference").then(|| written.to_owned()));
            } else {
                project.add(item, written, locate(evaluator.index, &folder, &written.replace("%20", " ")), known);
            }
        }
        let shared = found.imports.iter().filter(|it| it.has_extension(&["projitems"]));
        project.linked.extend(shared.map(RelPath::parent));
        for paths in [&mut project.linked, &mut project.content] {
            paths.retain(|path| !folder.holds(path) || path.is_outside() && folder.is_root());
        }
        project.references.sort_unstable();
        project.references.dedup();
        let first_set = |names: [&str; 2]| names.into_iter().map(|it| found.property(it)).find(|it| !it.is_empty());
        let frameworks =
            first_set(["targetframeworks", "targetframework"]).unwrap_or(found.property("targetframeworkversion"));
        let uses_test_sdk = found.sdks.iter().any(|sdk| sdk.starts_with("MSTest.Sdk"));
        let has_runner =
            project.packages.iter().any(|it| TEST_PACKAGES.iter().any(|id| id.eq_ignore_ascii_case(&it.id)));
        Ok(Self {
            package_id: first_set(["packageid", "assemblyname"]).unwrap_or(file.stem()).to_owned(),
            frameworks: frameworks.split(';').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect(),
            has_doubtful_frameworks: found.doubted.iter().any(|it| it == "targetframework" || it == "targetframeworks"),
            is_restorable: !found.sdks.is_empty() || !project.packages.is_empty(),
            is_test: match found.property("istestproject") {
                "" => (uses_test_sdk || has_runner).then_some(true),
                _ if found.doubted.contains("istestproject") => None,
                _ => Some(found.is_true("istestproject")),
            },
            bridges_to_platform: found.is_true("testingplatformdotnettestsupport")
                || uses_test_sdk && !found.is_true("usevstest"),
            sdk_adds_trx: uses_test_sdk && has_extension(&found, "trxreport", &["", "Default", "AllMicrosoft"]),
            sdk_adds_hang_dump: uses_test_sdk && has_extension(&found, "hangdump", &["AllMicrosoft"]),
            pins_transitively: found.is_true("centralpackagetransitivepinningenabled"),
            imports: found.imports,
            ..project
        })
    }

    fn add(&mut self, item: &Item, written: &str, path: RelPath, known: &[RelPath]) {
        match item.kind.as_str() {
            "ProjectReference" if written.contains('*') => {
                let pattern = WildMatch::new(&path.as_str().replace("**/", "*"));
                self.references.extend(known.iter().filter(|it| pattern.matches(it.as_str())).cloned());
            }
            "ProjectReference" if path.has_extension(&PROJECT_EXTENSIONS) => {
                let is_tool = !item.get("outputitemtype").is_empty()
                    || item.get("referenceoutputassembly").eq_ignore_ascii_case("false");
                self.tools.extend(is_tool.then(|| path.clone()));
                self.references.push(path);
            }
            "Analyzer" if !written.contains('*') => self.analyzers.push(path),
            "Compile" => self.linked.push(before_wildcards(path)),
            "None" | "Content" | "EmbeddedResource" | "AdditionalFiles" | "Protobuf" if item.get("pack").is_empty() => {
                self.content.push(before_wildcards(path));
            }
            "Using" => self.usings.push(Using {
                name: written.to_owned(),
                alias: item.list("alias").next().map(str::to_owned),
                is_static: item.get("static").eq_ignore_ascii_case("true"),
            }),
            _ => {}
        }
    }

    pub fn name(&self) -> &str {
        self.path.stem()
    }

    pub fn is_csharp(&self) -> bool {
        self.path.has_extension(&["csproj"])
    }
}

/// Whether MSTest.Sdk adds the extension `name`, which is part of `profiles`. Its own switch overrules the profile.
fn has_extension(found: &Evaluated, name: &str, profiles: &[&str]) -> bool {
    let switch = format!("enablemicrosofttestingextensions{name}");
    if found.property(&switch).is_empty() {
        let chosen = found.property("testingextensionsprofile");
        return profiles.iter().any(|profile| profile.eq_ignore_ascii_case(chosen));
    }
    found.is_true(&switch)
}

fn packages(found: &Evaluated) -> Vec<Package> {
    let of_kind = |kind: &'static str| found.items.iter().filter(move |item| item.kind == kind);
    let names = |item: &Item, key: &str, id: &str| item.list(key).any(|it| it.eq_ignore_ascii_case(id));
    let package = |item: &Item, id: &str| {
        let updates = of_kind("PackageReference").filter(|it| names(it, "update", id) && !it.is_conditional);
        let stated = std::iter::once(item)
            .chain(updates.map(|it| it as &Item))
            .flat_map(|it| [it.get("version"), it.get("versionoverride")]);
        let own = stated.rev().find(|it| !it.is_empty());
        let central = of_kind("PackageVersion").filter(|it| names(it, "include", id) || names(it, "update", id));
        let mut central: Vec<&str> = central.map(|it| it.get("version")).collect();
        central.dedup();
        Package {
            id: id.to_owned(),
            is_central: own.is_none() && !central.is_empty() || item.kind == "GlobalPackageReference",
            version: own.map_or_else(|| central.join(" or "), str::to_owned),
            is_conditional: item.is_conditional,
        }
    };
    let included = of_kind("PackageReference").chain(of_kind("GlobalPackageReference"));
    included
        .flat_map(|item| item.list("include").map(move |id| (item, id)))
        .map(|(item, id)| package(item, id))
        .collect()
}

fn before_wildcards(mut path: RelPath) -> RelPath {
    while path.as_str().contains(['*', '?']) {
        path = path.parent();
    }
    path
}
