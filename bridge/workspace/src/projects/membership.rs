//! This is the one rule for which .NET projects a file belongs to.
//!
//! A source file belongs to each project that may compile it. Any other file belongs to the projects with the nearest
//! folder around it, and to those that link it in. A file need not exist to be asked about.
//!
//! A *claim* is one way in which a project can take files in: its own folder, or an item such as `<Compile
//! Include="../Shared/**/*.cs" />`. Each claim is listed under the folder or file where it starts, here `Shared`. So a
//! lookup visits only the folders above the file, however many projects there are.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_cache::text::RelPath;

use super::compile_items::{CompileItems, is_source};
use super::project::Project;

/// Answers with the numbers of projects, which count from 0 in the order in which they were added.
#[derive(Debug, Default)]
pub(super) struct Membership {
    projects: Vec<Member>,
    /// The keys are paths in lower case, since an `Include` may spell a path in any case.
    claims: FxHashMap<String, Vec<Claim>>,
}

#[derive(Debug)]
struct Member {
    path: RelPath,
    compile_items: Arc<CompileItems>,
}

#[derive(Debug)]
struct Claim {
    project: usize,
    /// The folder or file where it starts, as it is spelled.
    start: RelPath,
    kind: ClaimKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum ClaimKind {
    /// The project's own folder.
    Folder,
    /// The entry at this position among the project's `Compile` includes.
    Include(usize),
    /// A file or folder outside the project's folder from which it takes sources. The files there that are no sources,
    /// such as a `.xaml` file, count as the project's too.
    LinkedSources,
    /// A file or folder elsewhere that the project copies or embeds.
    Content,
}

impl Membership {
    pub(super) fn add(&mut self, project: &Project) {
        let number = self.projects.len();
        let mut claim = |start: &RelPath, kind| {
            let claims = self.claims.entry(start.as_str().to_ascii_lowercase()).or_default();
            claims.push(Claim { project: number, start: start.clone(), kind });
        };
        claim(&project.path.parent(), ClaimKind::Folder);
        for (position, include) in project.compile_items.includes.iter().enumerate() {
            claim(&include.pattern.base, ClaimKind::Include(position));
        }
        for path in &project.linked {
            claim(path, ClaimKind::LinkedSources);
        }
        for path in &project.content {
            claim(path, ClaimKind::Content);
        }
        self.projects.push(Member { path: project.path.clone(), compile_items: project.compile_items.clone() });
    }

    /// The project file of the project with this number.
    pub(super) fn path(&self, project: usize) -> &RelPath {
        &self.projects[project].path
    }

    /// Returns the projects that may compile `file`, in order.
    ///
    /// No `Compile` item covers a file that is no source, such as a Razor file. Such a file goes with the projects
    /// whose folder is nearest around it, and with those that link sources in from a folder around it.
    pub(super) fn compiling(&self, file: &RelPath) -> Vec<usize> {
        self.claiming(file, |kind| kind != ClaimKind::Content)
    }

    /// As [`Self::compiling`], with the projects that copy or embed `file` from elsewhere.
    pub(super) fn holding(&self, file: &RelPath) -> Vec<usize> {
        self.claiming(file, |_| true)
    }

    /// Returns a project that has the nearest folder around `file`, whether or not it compiles the file.
    pub(super) fn nearest(&self, file: &RelPath) -> Option<usize> {
        let claim =
            self.claims_around(file).find(|claim| claim.kind == ClaimKind::Folder && claim.start.holds(file))?;
        Some(claim.project)
    }

    /// Returns a project that has an `Include` of exactly `file`, with no wildcard.
    pub(super) fn naming(&self, file: &RelPath) -> Option<usize> {
        for claim in self.claims_around(file) {
            if let ClaimKind::Include(position) = claim.kind {
                let pattern = &self.projects[claim.project].compile_items.includes[position].pattern;
                if pattern.is_literal() && pattern.matches(file) {
                    return Some(claim.project);
                }
            }
        }
        None
    }

    /// Returns the projects, in order, that have a claim which applies to `file` and whose kind `counts`.
    fn claiming(&self, file: &RelPath, counts: impl Fn(ClaimKind) -> bool) -> Vec<usize> {
        let is_source = is_source(file);
        let mut nearest_folder = None;
        let mut projects = Vec::new();
        for claim in self.claims_around(file).filter(|claim| counts(claim.kind)) {
            let items = &self.projects[claim.project].compile_items;
            let applies = match claim.kind {
                // MSBuild does not stop at the folder of another project, so a source can be in several.
                ClaimKind::Folder if is_source => items.compiles_by_folder(file),
                ClaimKind::Folder => {
                    // Claims come nearest first, so the first folder that holds the file is the nearest. Several
                    // projects can share that folder.
                    claim.start.holds(file) && *nearest_folder.get_or_insert(&claim.start) == &claim.start
                }
                ClaimKind::Include(position) => items.compiles_by(&items.includes[position], file),
                // For a source, the `Include` itself decides, in the arm above.
                ClaimKind::LinkedSources => !is_source && claim.start.holds(file),
                ClaimKind::Content => claim.start.holds(file),
            };
            if applies {
                projects.push(claim.project);
            }
        }
        projects.sort_unstable();
        projects.dedup();
        projects
    }

    /// Returns the claims that start at `file` or at a folder above it, nearest first.
    fn claims_around(&self, file: &RelPath) -> impl Iterator<Item = &Claim> {
        let key = file.as_str().to_ascii_lowercase();
        let mut lists = Vec::new();
        let mut path = key.as_str();
        loop {
            if let Some(claims) = self.claims.get(path) {
                lists.push(claims);
            }
            // The walk ends at the root, whose path is empty. For `../Shared/A.cs` it ends at `..`, since one more step
            // would give the root, which is not above that file.
            if path.is_empty() || path == ".." || path.ends_with("/..") {
                break;
            }
            path = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        }
        lists.into_iter().flatten()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    /// Each case is a file, and the names of the projects that it belongs to.
    #[track_caller]
    fn check(fixture: &str, cases: &[(&str, &str)]) {
        let fixture = Fixture::new(&fixture.replace("<Sdk>", "<Project Sdk='Microsoft.NET.Sdk'>"));
        let projects = fixture.workspace.dotnet_projects();
        for (file, expected) in cases {
            let holders = projects.holding(&RelPath::parse(file));
            let names: Vec<&str> = holders.iter().map(|&project| projects.all[project].name()).collect();
            assert_eq!(names.join(" "), *expected, "{file}");
        }
    }

    #[test]
    fn a_project_compiles_the_sources_of_its_own_language_in_its_folder() {
        check(
            "//- App/App.csproj\n<Sdk></Project>\n//- Old/Old.vbproj\n<Sdk></Project>\n//- Bad/Bad.csproj\n<Project",
            &[
                ("App/deep/A.cs", "App"),
                ("App2/A.cs", ""),
                ("app/A.cs", ""),
                ("Old/A.vb", "Old"),
                ("Old/A.cs", ""),
                ("Bad/A.cs", "Bad"),
            ],
        );
    }

    #[test]
    fn an_outer_project_compiles_a_nested_ones_sources_unless_it_removes_them() {
        check(
            r"
//- App.csproj
<Sdk><ItemGroup><Compile Remove='Tests\**' /></ItemGroup></Project>
//- Tests/Tests.csproj
<Sdk></Project>
//- Tool/Tool.csproj
<Sdk></Project>",
            &[("Tests/A.cs", "Tests"), ("Tool/A.cs", "App Tool"), ("Tool/data.json", "Tool"), ("../A.cs", "")],
        );
    }

    #[test]
    fn removals_and_includes_apply_in_order() {
        check(
            "
//- A/A.csproj
<Sdk><ItemGroup>
  <Compile Remove='Attic/**;*.g.cs;[x]/*.cs' /><Compile Include='Attic/Kept.cs' />
  <Compile Include='../Shared/**/*.cs' Exclude='../Shared/Not.cs' /><Compile Remove='../Shared/Gone/*.cs' />
</ItemGroup></Project>",
            &[
                ("A/Attic/Old.cs", ""),
                ("A/Attic/Kept.cs", "A"),
                ("A/Top.g.cs", ""),
                ("A/deep/Low.g.cs", "A"),
                ("A/[x]/B.cs", ""),
                ("Shared/B.cs", "A"),
                ("Shared/deep/B.cs", "A"),
                ("Shared/Not.cs", ""),
                ("Shared/Gone/B.cs", ""),
            ],
        );
    }

    #[test]
    fn a_project_without_default_items_compiles_only_what_it_names() {
        check(
            r"
//- A/A.csproj
<Sdk><PropertyGroup><EnableDefaultCompileItems>false</EnableDefaultCompileItems></PropertyGroup>
<ItemGroup><Compile Include='forms\My%20Form.cs' /></ItemGroup></Project>
//- B/B.csproj
<Sdk><PropertyGroup><EnableDefaultItems>False</EnableDefaultItems></PropertyGroup></Project>
//- Old/Old.csproj
<Project><ItemGroup><Compile Include='One.cs' /></ItemGroup></Project>",
            &[
                ("A/Forms/My Form.cs", "A"),
                ("A/Other.cs", ""),
                ("B/B.cs", ""),
                ("Old/One.cs", "Old"),
                ("Old/Two.cs", ""),
            ],
        );
    }

    #[test]
    fn default_item_excludes_count_and_a_removal_before_the_default_items_does_not() {
        check(
            "
//- Directory.Build.props
<Project><PropertyGroup><DefaultItemExcludes>$(DefaultItemExcludes);**/made/**</DefaultItemExcludes></PropertyGroup>
<ItemGroup><Compile Remove='Early.cs' /></ItemGroup></Project>
//- Directory.Build.targets
<Project><ItemGroup><Compile Remove='Late.cs' /></ItemGroup></Project>
//- A/A.csproj
<Sdk></Project>",
            &[("A/made/B.cs", ""), ("A/Early.cs", "A"), ("A/Late.cs", "")],
        );
    }

    #[test]
    fn what_only_a_build_can_decide_may_be_compiled() {
        check(
            r#"
//- A/A.csproj
<Sdk>
<PropertyGroup><Made>$(Unknown)</Made><DefaultItemExcludes>$(BaseOutputPath)**</DefaultItemExcludes></PropertyGroup>
<PropertyGroup Condition="'$(OS)' == 'Unix'"><EnableDefaultItems>false</EnableDefaultItems></PropertyGroup>
<ItemGroup Condition="'$(Configuration)' == 'Release'"><Compile Remove='Debug.cs' /><Compile Include='../R.cs' /></ItemGroup>
<ItemGroup><Compile Remove='$(Made)**' /><Compile Include='../Never.cs' Condition="'a' == 'b'" /></ItemGroup>
<Import Project='unix.props' Condition="'$(OS)' == 'Unix'" /></Project>
//- A/unix.props
<Project><ItemGroup><Compile Remove='Windows.cs' /></ItemGroup></Project>
//- B/B.csproj
<Project><ItemGroup><Compile Include='One.cs;@(Others)' /></ItemGroup></Project>"#,
            &[("A/Debug.cs", "A"), ("A/Windows.cs", "A"), ("R.cs", "A"), ("Never.cs", ""), ("B/Two.cs", "B")],
        );
    }

    #[test]
    fn what_a_conditional_import_imports_is_conditional_too() {
        check(
            r#"
//- A/A.csproj
<Sdk><Import Project='unix.props' Condition="'$(OS)' == 'Unix'" /></Project>
//- A/unix.props
<Project><Import Project='sources.props' /></Project>
//- A/sources.props
<Project><ItemGroup><Compile Remove='Windows.cs' /></ItemGroup></Project>"#,
            &[("A/Windows.cs", "A")],
        );
    }

    #[test]
    fn an_import_that_needs_more_than_its_file_is_conditional() {
        check(
            r#"
//- A/A.csproj
<Sdk><Import Project='unix.props' Condition="Exists('unix.props') And '$(OS)' == 'Unix'" /></Project>
//- A/unix.props
<Project><ItemGroup><Compile Remove='Windows.cs' /></ItemGroup></Project>"#,
            &[("A/Windows.cs", "A")],
        );
    }

    #[test]
    fn a_shared_project_gives_its_listed_sources_to_each_project_that_imports_it() {
        check(
            "
//- A/A.csproj
<Sdk><Import Project='../S/S.projitems' /></Project>
//- B/B.csproj
<Sdk><Import Project='../S/S.projitems' /><ItemGroup><Content Include='../data/*.json' /></ItemGroup></Project>
//- S/S.projitems
<Project><ItemGroup><Compile Include='$(MSBuildThisFileDirectory)Listed.cs' /></ItemGroup></Project>",
            &[("S/Listed.cs", "A B"), ("S/Other.cs", ""), ("S/View.xaml", "A B"), ("data/a.json", "B")],
        );
    }

    #[test]
    fn the_scope_follows_the_same_rule_and_a_change_to_the_project_file() {
        let fixture = Fixture::new("//- A/A.csproj\n<Project Sdk='Microsoft.NET.Sdk' />");
        let file = RelPath::parse("A/New.cs");
        let project = RelPath::parse("A/A.csproj");
        assert_eq!(fixture.workspace.dotnet_scope().compiling(&file), [&project]);

        fixture.write("A/A.csproj", "<Project><ItemGroup><Compile Include='Old.cs' /></ItemGroup></Project>");
        let scope = fixture.workspace.dotnet_scope();
        assert!(!scope.covers(&file));
        assert_eq!(scope.nearest_project(&file), Some(&project));
        assert_eq!(scope.names_one_by_one(&RelPath::parse("A/Old.cs")), Some(&project));
    }
}
