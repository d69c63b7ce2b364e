//! This module reads what one project file says, with the files that it imports.

use std::collections::BTreeSet;
use std::sync::Arc;

use symbridge_base::gap::ProjectFileProblem;
use symbridge_cache::text::RelPath;

use super::compile_items::{CompileItems, unescape};
use super::files::{PROJECT_EXTENSIONS, is_csharp_project, locate};
use super::msbuild::{Evaluated, Evaluator, Item, Properties, is_unexpanded, split_list};
use super::pattern::{Case, FilePattern, before_wildcards};

/// A project that refers to any of these packages is a test project, unless it says otherwise.
const TEST_PACKAGES: [&str; 6] =
    ["Microsoft.NET.Test.Sdk", "MSTest", "NUnit3TestAdapter", "TUnit", "xunit.v3", "xunit.runner.visualstudio"];

/// A .NET project, as far as its files tell. A condition that cannot be decided counts as true.
#[derive(Debug, Default)]
pub struct Project {
    pub path: RelPath,
    /// The projects that it refers to, sorted.
    pub references: Vec<RelPath>,
    /// Those of `references` that it runs as analyzers, generators or tools, and does not call.
    pub tools: Vec<RelPath>,
    /// The references whose paths only a build can work out, as they are written.
    pub unknown_references: Vec<String>,
    pub packages: Vec<Package>,
    /// The id of the package that is made from it.
    pub package_id: String,
    pub frameworks: Vec<String>,
    /// Whether a condition may give it other frameworks.
    pub has_doubtful_frameworks: bool,
    pub(super) compile_items: Arc<CompileItems>,
    /// The source files, and folders of them, that it compiles from outside its own folder.
    pub linked: Vec<RelPath>,
    /// The other files and folders that it copies or embeds from outside its own folder.
    pub content: Vec<RelPath>,
    pub imports: BTreeSet<RelPath>,
    pub usings: Vec<Using>,
    /// The assemblies that it names as analyzers by path.
    pub(super) analyzers: Vec<RelPath>,
    /// Whether `dotnet restore` applies to it. Projects of the old style keep their packages another way.
    pub(super) is_restorable: bool,
    /// Whether it is a test project. `None` means that nothing in its files says.
    pub is_test: Option<bool>,
    /// Whether `dotnet test`, when run in its classic VSTest mode, passes this project's tests on to the newer runner,
    /// Microsoft.Testing.Platform.
    pub bridges_to_platform: bool,
    /// Whether MSTest.Sdk adds Microsoft.Testing.Platform's extension for TRX reports to it.
    pub sdk_adds_trx: bool,
    /// Whether MSTest.Sdk adds Microsoft.Testing.Platform's extension for hang dumps to it.
    pub sdk_adds_hang_dump: bool,
    /// Whether central versions also pin the packages that its own packages depend on.
    pub pins_transitively: bool,
}

/// A project's reference to a NuGet package.
#[derive(Debug)]
pub struct Package {
    pub id: String,
    pub version: String,
    /// Whether the version is from `Directory.Packages.props`.
    pub is_central: bool,
    /// Whether the reference has a condition that only a build can decide.
    pub is_conditional: bool,
}

/// A `global using` that a project declares as an item.
#[derive(Debug)]
pub struct Using {
    pub name: String,
    pub alias: Option<String>,
    pub is_static: bool,
}

impl Project {
    pub fn name(&self) -> &str {
        self.path.stem()
    }

    pub fn is_csharp(&self) -> bool {
        is_csharp_project(&self.path)
    }

    /// Reads the project `file`. A reference with a wildcard is matched against `known_projects`.
    pub(super) fn read(
        evaluator: &mut Evaluator<'_>,
        file: &RelPath,
        known_projects: &[RelPath],
    ) -> Result<Self, ProjectFileProblem> {
        let evaluated = evaluator.evaluate(file)?;
        let properties = &evaluated.properties;
        // `TargetFrameworkVersion` is how a project of the old style, which names no SDK, gives its framework.
        let frameworks = properties.first_set(&["targetframeworks", "targetframework", "targetframeworkversion"]);
        let packages = read_packages(&evaluated);
        let mut project = Self {
            path: file.clone(),
            package_id: properties.first_set(&["packageid", "assemblyname"]).unwrap_or(file.stem()).to_owned(),
            frameworks: split_list(frameworks.unwrap_or_default()).map(str::to_owned).collect(),
            has_doubtful_frameworks: properties.is_conditional("targetframework")
                || properties.is_conditional("targetframeworks"),
            compile_items: Arc::new(CompileItems::read(evaluator.index, file, &evaluated)),
            is_restorable: !evaluated.sdks.is_empty() || !packages.is_empty(),
            pins_transitively: properties.is_true("centralpackagetransitivepinningenabled"),
            packages,
            ..Self::default()
        };
        project.read_test_settings(&evaluated);

        let folder = file.parent();
        for item in &evaluated.items {
            for written in item.list("include") {
                if !is_unexpanded(written) {
                    let path = locate(evaluator.index, &folder, &unescape(written));
                    project.add_item(item, written, path, known_projects);
                } else if item.kind == "ProjectReference" {
                    project.unknown_references.push(written.to_owned());
                }
            }
        }
        project.references.sort_unstable();
        project.references.dedup();

        // A shared project is imported as a `.projitems` file, whose folder holds its sources.
        let shared_projects = evaluated.imports.iter().filter(|import| import.has_extension(&["projitems"]));
        project.linked.extend(shared_projects.map(RelPath::parent));
        // `holds` is always true for the root, so a project at the root needs the second test for paths such as `../x`.
        let is_elsewhere = |path: &RelPath| !folder.holds(path) || (folder.is_root() && path.is_outside());
        project.linked.retain(is_elsewhere);
        project.content.retain(is_elsewhere);
        project.imports = evaluated.imports;
        Ok(project)
    }

    /// Stands in for a project whose file cannot be read.
    pub(super) fn unreadable(file: &RelPath) -> Self {
        Self { path: file.clone(), compile_items: Arc::new(CompileItems::of_unreadable(file)), ..Self::default() }
    }

    /// Adds one entry of an item's `Include`. `path` is where `written` leads.
    fn add_item(&mut self, item: &Item, written: &str, path: RelPath, known_projects: &[RelPath]) {
        match item.kind.as_str() {
            "ProjectReference" if written.contains('*') => {
                let pattern = FilePattern::new(&path, Case::Sensitive);
                self.references.extend(known_projects.iter().filter(|known| pattern.matches(known)).cloned());
            }
            "ProjectReference" if path.has_extension(&PROJECT_EXTENSIONS) => {
                // A generator is referred to with `OutputItemType="Analyzer"` or `ReferenceOutputAssembly="false"`.
                let is_tool = !item.get("outputitemtype").is_empty()
                    || item.get("referenceoutputassembly").eq_ignore_ascii_case("false");
                if is_tool {
                    self.tools.push(path.clone());
                }
                self.references.push(path);
            }
            "Analyzer" if !written.contains('*') => self.analyzers.push(path),
            "Compile" => self.linked.push(before_wildcards(&path)),
            // An item with `Pack`, such as `<None Include="../README.md" Pack="true" />`, is there for the NuGet
            // package. It is left out, so that the file does not count as the project's.
            "None" | "Content" | "EmbeddedResource" | "AdditionalFiles" | "Protobuf" if item.get("pack").is_empty() => {
                self.content.push(before_wildcards(&path));
            }
            "Using" => self.usings.push(Using {
                name: written.to_owned(),
                alias: item.list("alias").next().map(str::to_owned),
                is_static: item.get("static").eq_ignore_ascii_case("true"),
            }),
            _ => {}
        }
    }

    /// Works out whether it is a test project, and how its tests are run. `packages` must have been read.
    fn read_test_settings(&mut self, evaluated: &Evaluated) {
        let properties = &evaluated.properties;
        let uses_mstest_sdk = evaluated.sdks.iter().any(|sdk| sdk.starts_with("MSTest.Sdk"));
        let is_test_package = |package: &Package| TEST_PACKAGES.iter().any(|id| id.eq_ignore_ascii_case(&package.id));
        // `IsTestProject` decides if it is set, unless that is under a condition which only a build can decide. If it
        // is not set, a test SDK or a test package makes it a test project.
        self.is_test = match properties.get("istestproject") {
            "" if uses_mstest_sdk || self.packages.iter().any(is_test_package) => Some(true),
            "" => None,
            _ if properties.is_conditional("istestproject") => None,
            _ => Some(properties.is_true("istestproject")),
        };

        self.bridges_to_platform = properties.is_true("testingplatformdotnettestsupport");
        if uses_mstest_sdk {
            // MSTest.Sdk uses Microsoft.Testing.Platform unless the project opts out with `UseVSTest`.
            self.bridges_to_platform |= !properties.is_true("usevstest");
            self.sdk_adds_trx = mstest_sdk_adds(properties, "trxreport", &["", "Default", "AllMicrosoft"]);
            self.sdk_adds_hang_dump = mstest_sdk_adds(properties, "hangdump", &["AllMicrosoft"]);
        }
    }
}

/// Whether MSTest.Sdk adds `extension` to the project.
///
/// The extension's own switch decides, such as `EnableMicrosoftTestingExtensionsTrxReport`. Without one, it is added if
/// `TestingExtensionsProfile` is among `profiles`, where `""` stands for no profile being set.
fn mstest_sdk_adds(properties: &Properties, extension: &str, profiles: &[&str]) -> bool {
    let switch = format!("enablemicrosofttestingextensions{extension}");
    if properties.get(&switch).is_empty() {
        let chosen = properties.get("testingextensionsprofile");
        return profiles.iter().any(|profile| profile.eq_ignore_ascii_case(chosen));
    }
    properties.is_true(&switch)
}

fn read_packages(evaluated: &Evaluated) -> Vec<Package> {
    let mut packages = Vec::new();
    for kind in ["PackageReference", "GlobalPackageReference"] {
        for reference in evaluated.items_of_kind(kind) {
            for id in reference.list("include") {
                packages.push(read_package(evaluated, reference, id));
            }
        }
    }
    packages
}

/// Works out the version of the package `id`, which the item `reference` includes.
fn read_package(evaluated: &Evaluated, reference: &Item, id: &str) -> Package {
    let names_package = |item: &Item, attribute: &str| item.list(attribute).any(|entry| entry.eq_ignore_ascii_case(id));

    let mut own_version = stated_version(reference);
    // `<PackageReference Update="id" Version="2.0" />` changes the version of a reference that is made elsewhere.
    for update in evaluated.items_of_kind("PackageReference") {
        if names_package(update, "update") && !update.is_conditional {
            own_version = stated_version(update).or(own_version);
        }
    }

    // `Directory.Packages.props` can give several versions of one package, each under a condition.
    let mut central_versions = Vec::new();
    for item in evaluated.items_of_kind("PackageVersion") {
        if names_package(item, "include") || names_package(item, "update") {
            central_versions.push(item.get("version"));
        }
    }
    central_versions.dedup();

    let takes_central_version = own_version.is_none() && !central_versions.is_empty();
    Package {
        id: id.to_owned(),
        version: match own_version {
            Some(version) => version.to_owned(),
            None => central_versions.join(" or "),
        },
        is_central: takes_central_version || reference.kind == "GlobalPackageReference",
        is_conditional: reference.is_conditional,
    }
}

/// Returns the version that the item itself gives. `VersionOverride` comes before `Version`.
fn stated_version(reference: &Item) -> Option<&str> {
    [reference.get("versionoverride"), reference.get("version")].into_iter().find(|version| !version.is_empty())
}
