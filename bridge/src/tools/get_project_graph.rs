use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::Row;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::Dotnet;
use symbridge_dotnet::outdated::{Outdated, OutdatedPackage, outdated};
use symbridge_workspace::Query;
use symbridge_workspace::projects::{Project, Projects, is_choosable, missing_entries, projects_of};

use super::dotnet_build::targets;
use super::{Call, Effect, Set, Tool};
use crate::render::page::{LIST_BUDGET, Paging};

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
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let (query, typed) = (call.query().await?, arguments.relative_path.clone());
        let mut rows = Vec::new();
        let mut behind = String::new();
        if arguments.outdated {
            let found = ask_feeds(&query, typed.clone()).await?;
            behind = format!(", {} outdated", found.len());
            let row = |(OutdatedPackage { id, used, newest }, users): (_, BTreeSet<String>)| {
                Row::under("outdated:", format!("  {id} {used} -> {newest}, in {}", listed(&Vec::from_iter(users), 8)))
            };
            rows.extend(found.into_iter().map(row));
        }
        let describe = move |query: &Query| {
            let projects = query.workspace.dotnet_projects();
            let shown = shown(query, &projects, &typed)?;
            let cycles: Vec<_> = projects.cycles().into_iter().filter(|it| shown.contains(&it[0])).collect();
            let path = |cycle: &Vec<usize>| {
                cycle.iter().chain(&cycle[..1]).map(|&it| projects.all[it].name()).collect::<Vec<_>>().join(" -> ")
            };
            rows.splice(..0, cycles.iter().map(|cycle| Row::plain(format!("cycle: {}", path(cycle)))));
            rows.extend(disagreements(&projects, &shown));
            rows.extend(shown.iter().map(|&it| project_row(&projects, &projects.all[it])));
            let packages: BTreeSet<String> =
                shown.iter().flat_map(|&it| &projects.all[it].packages).map(|it| it.id.to_lowercase()).collect();
            let mut coverage = Coverage::syntax();
            coverage.add_all(projects.warnings.iter().cloned());
            for solution in solutions(query, &typed)? {
                coverage.add_all(missing_entries(&query.workspace.index, &solution));
            }
            let (count, packages) = (plural(shown.len(), "project"), plural(packages.len(), "package"));
            let header = format!("{count}, {packages}{behind}, {} {coverage}", plural(cycles.len(), "cycle"));
            arguments.paging.of_rows(&header, rows, LIST_BUDGET)
        };
        query.blocking(describe).await
    }
}

async fn ask_feeds(query: &Query, typed: String) -> Result<Outdated> {
    let dotnet = Dotnet::at(query.workspace.root(), &query.client_env.environment)?;
    let mut found = Outdated::new();
    for target in query.blocking(move |query| targets(query, &typed)).await? {
        let own = query.reporting(outdated(&dotnet, &target), || format!("asking the feeds of {target}")).await?;
        own.into_iter().for_each(|(package, users)| found.entry(package).or_default().extend(users));
    }
    Ok(found)
}

/// The solutions that the answer is about.
fn solutions(query: &Query, typed: &str) -> Result<Vec<RelPath>> {
    let place = query.workspace.place(typed)?;
    Ok(query.workspace.index.paths(&place.path, |path| is_choosable(path) && !path.has_extension(&["csproj"])))
}

fn shown(query: &Query, projects: &Projects, typed: &str) -> Result<Vec<usize>> {
    let all = 0..projects.all.len();
    if projects.all.is_empty() {
        return Err(
            Code::NotFound.error("the project has no .csproj, .fsproj or .vbproj. Activate the folder that holds one")
        );
    } else if query.workspace.place(typed)?.path.is_root() {
        return Ok(all.collect());
    }
    let mut named = Vec::new();
    for target in targets(query, typed)? {
        let listed = projects_of(&query.workspace.index, &target)
            .map_err(|why| Code::InvalidArgument.error(format!("{target} {why}. Mend it")))?;
        named.extend(listed.iter().filter_map(|it| projects.position(it)));
    }
    Ok(all.filter(|&it| named.iter().any(|&user| projects.uses(user, it))).collect())
}

/// The packages that projects want in different versions.
fn disagreements(projects: &Projects, shown: &[usize]) -> Vec<Row> {
    let mut versions = BTreeMap::<String, (&str, BTreeSet<&str>)>::new();
    for package in shown
        .iter()
        .flat_map(|&it| &projects.all[it].packages)
        .filter(|it| !it.is_conditional && !it.version.is_empty())
    {
        versions.entry(package.id.to_lowercase()).or_insert((&package.id, BTreeSet::new())).1.insert(&package.version);
    }
    let several = versions.into_values().filter(|(_, versions)| versions.len() > 1);
    several
        .map(|(id, versions)| Row::plain(format!("versions differ: {id} {}", Vec::from_iter(versions).join(", "))))
        .collect()
}

fn project_row(projects: &Projects, project: &Project) -> Row {
    let reference = |path: &RelPath| match projects.all.iter().filter(|it| it.name() == path.stem()).count() {
        _ if projects.position(path).is_none() => format!("{path} (not found)"),
        1 => path.stem().to_owned(),
        _ => path.to_string(),
    };
    let references = project.references.iter().map(reference).chain(project.unknown_references.iter().cloned());
    let packages = |is_central: bool| {
        let own = project.packages.iter().filter(|it| it.is_central == is_central);
        own.map(|it| format!("{} {}{}", it.id, it.version, if it.is_conditional { " (conditional)" } else { "" }))
            .collect()
    };
    let mut frameworks = project.frameworks.clone();
    frameworks.extend(project.has_doubtful_frameworks.then(|| "or others by a condition".into()));
    let parts: [(&str, Vec<String>); 4] = [
        ("frameworks", frameworks),
        ("projects", references.collect()),
        ("packages", packages(false)),
        ("central packages", packages(true)),
    ];
    let lines = parts
        .iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(name, items)| format!("  {name}: {}", items.join(", ")));
    let kind = if project.is_test == Some(true) { " (tests)" } else { "" };
    Row::under(format!("{}{kind}", project.path), lines.collect::<Vec<_>>().join("\n"))
}
