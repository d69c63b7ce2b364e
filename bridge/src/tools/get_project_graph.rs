//! Defines `get_project_graph`, which shows the .NET projects and what they refer to.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::Dotnet;
use symbridge_dotnet::outdated::{Outdated, OutdatedPackage, outdated};
use symbridge_workspace::Query;
use symbridge_workspace::projects::{Package, Project, Projects, is_solution, missing_entries, projects_of};

use super::dotnet_build::targets;
use super::paging::{LIST_BUDGET, Paging};
use super::{Call, Effect, Set, Tool};
use crate::results::page::Listing;
use crate::results::project_graph::{GraphRow, GraphSummary, PackageReference, ProjectEntry, ProjectReference};

pub(super) struct GetProjectGraph;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// A solution, project or folder, shown with what it refers to. Leave out for all projects.
    #[serde(default)]
    relative_path: String,
    /// Also ask the project's feeds for newer packages, with `dotnet list package`, which restores.
    #[serde(default)]
    outdated: bool,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for GetProjectGraph {
    const NAME: &str = "get_project_graph";
    const SET: Set = Set::Dotnet;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Show the .NET projects with their target frameworks, project references, packages and central \
        versions, and any cycle. It reads the project files, and needs no build.";

    type Arguments = Arguments;
    type Output = Listing<GraphSummary, GraphRow>;

    async fn call(call: Call, arguments: Arguments) -> Result<Self::Output> {
        let query = call.query().await?;
        let mut outdated = None;
        if arguments.outdated {
            outdated = Some(ask_feeds(&query, arguments.relative_path.clone()).await?);
        }
        query.blocking(move |query| project_graph(query, &arguments, outdated)).await
    }
}

/// Asks the feeds of every solution or project that the path means for newer packages.
async fn ask_feeds(query: &Query, typed_path: String) -> Result<Outdated> {
    let dotnet = Dotnet::at(query.workspace.root(), &query.client_env.environment)?;
    let mut merged = Outdated::new();
    for target in query.blocking(move |query| targets(query, &typed_path)).await? {
        let found = query.reporting(outdated(&dotnet, &target), || format!("asking the feeds of {target}")).await?;
        for (package, users) in found {
            merged.entry(package).or_default().extend(users);
        }
    }
    Ok(merged)
}

/// Lists what needs attention, and then the projects. Blocks.
fn project_graph(
    query: &Query,
    arguments: &Arguments,
    outdated: Option<Outdated>,
) -> Result<Listing<GraphSummary, GraphRow>> {
    let projects = query.workspace.dotnet_projects();
    let shown = shown_projects(query, &projects, &arguments.relative_path)?;
    let packages: Vec<&Package> = shown.iter().flat_map(|&position| &projects.all[position].packages).collect();
    // NuGet ignores the case of an id.
    let package_ids: BTreeSet<String> = packages.iter().map(|package| package.id.to_lowercase()).collect();

    let mut rows = cycle_rows(&projects, &shown);
    let summary = GraphSummary {
        projects: shown.len(),
        packages: package_ids.len(),
        outdated: outdated.as_ref().map(Outdated::len),
        cycles: rows.len(),
        coverage: coverage(query, &projects, &arguments.relative_path)?,
    };
    for (OutdatedPackage { id, used, newest }, users) in outdated.unwrap_or_default() {
        rows.push(GraphRow::Outdated { id, used, newest, projects: Vec::from_iter(users) });
    }
    rows.extend(differing_versions(&packages));
    for &position in &shown {
        rows.push(GraphRow::Project(project_entry(&projects, &projects.all[position])));
    }
    arguments.paging.request(LIST_BUDGET).list_of(summary, &rows)
}

/// Returns the positions of the projects that the path means, and of all that they use.
fn shown_projects(query: &Query, projects: &Projects, typed_path: &str) -> Result<Vec<usize>> {
    if projects.all.is_empty() {
        let message = "the project has no .csproj, .fsproj or .vbproj. Activate the folder that holds one";
        return Err(Code::NotFound.error(message));
    }
    let all = 0..projects.all.len();
    if query.workspace.place(typed_path)?.path.is_root() {
        return Ok(all.collect());
    }

    let mut named = Vec::new();
    for target in targets(query, typed_path)? {
        let paths = projects_of(&query.workspace.index, &target)
            .map_err(|problem| Code::InvalidArgument.error(format!("{target} {problem}. Mend it")))?;
        named.extend(paths.iter().filter_map(|path| projects.position(path)));
    }
    Ok(all.filter(|&position| named.iter().any(|&user| projects.uses(user, position))).collect())
}

/// Notes the project files that could not be read, and the entries that the solutions at the path get wrong.
fn coverage(query: &Query, projects: &Projects, typed_path: &str) -> Result<Coverage> {
    let mut coverage = Coverage::syntax();
    coverage.add_all(projects.warnings.iter().cloned());

    let index = &query.workspace.index;
    let place = query.workspace.place(typed_path)?;
    let solutions = index.paths(&place.path, is_solution);
    for solution in solutions {
        coverage.add_all(missing_entries(index, &solution));
    }
    Ok(coverage)
}

fn cycle_rows(projects: &Projects, shown: &[usize]) -> Vec<GraphRow> {
    let mut rows = Vec::new();
    for cycle in projects.cycles() {
        // A project is shown with all that it uses. So if one project of a cycle is shown, all of them are.
        if shown.contains(&cycle[0]) {
            let names = cycle.iter().map(|&position| projects.all[position].name().to_owned()).collect();
            rows.push(GraphRow::Cycle { projects: names });
        }
    }
    rows
}

/// Returns a row for each package that is wanted in several versions. References with a condition, or with no known
/// version, are not compared.
fn differing_versions(packages: &[&Package]) -> Vec<GraphRow> {
    let mut by_id = BTreeMap::<String, Vec<&Package>>::new();
    for &package in packages {
        if !package.is_conditional && !package.version.is_empty() {
            by_id.entry(package.id.to_lowercase()).or_default().push(package);
        }
    }

    let mut rows = Vec::new();
    for references in by_id.into_values() {
        let versions: BTreeSet<String> = references.iter().map(|package| package.version.clone()).collect();
        if versions.len() > 1 {
            rows.push(GraphRow::VersionsDiffer { id: references[0].id.clone(), versions: Vec::from_iter(versions) });
        }
    }
    rows
}

fn project_entry(projects: &Projects, project: &Project) -> ProjectEntry {
    let mut references: Vec<_> = project.references.iter().map(|path| project_reference(projects, path)).collect();
    for written in &project.unknown_references {
        references.push(ProjectReference::Unevaluated { written: written.clone() });
    }
    ProjectEntry {
        path: project.path.clone(),
        is_test: project.is_test == Some(true),
        frameworks: project.frameworks.clone(),
        has_conditional_frameworks: project.has_doubtful_frameworks,
        references,
        packages: project.packages.iter().map(package_reference).collect(),
    }
}

fn project_reference(projects: &Projects, path: &RelPath) -> ProjectReference {
    if projects.position(path).is_none() {
        return ProjectReference::NotFound { path: path.clone() };
    }
    // A reference is given by name only if no other project has that name. Otherwise it takes the path to tell which.
    let namesakes = projects.all.iter().filter(|project| project.name() == path.stem()).count();
    let name = if namesakes == 1 { Some(path.stem().to_owned()) } else { None };
    ProjectReference::Found { path: path.clone(), name }
}

fn package_reference(package: &Package) -> PackageReference {
    PackageReference {
        id: package.id.clone(),
        version: package.version.clone(),
        is_central: package.is_central,
        is_conditional: package.is_conditional,
    }
}
