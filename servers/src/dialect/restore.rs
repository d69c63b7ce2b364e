//! Runs `dotnet restore` before a C# server starts.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;
use tokio::process::Command;

use super::assets::{ASSETS_FILE, Restores, assets_of, modified, note_assets, note_restore};
use super::dotnet::write_solution;
use crate::Launch;
use crate::process::{self, Ending};

const KEPT_OUTPUT_BYTES: usize = 1 << 20;
/// NuGet gives these for a package or a feed, when it has read every project.
const FEED_ERRORS: [&str; 5] = ["error NU1100", "error NU1101", "error NU1102", "error NU1103", "error NU13"];

/// Restores what needs it, for a server that runs MSBuild by itself. Returns what went wrong.
pub(crate) async fn restore_as_needed(launch: &Launch, state: &Path, on_start: impl FnOnce()) -> Option<String> {
    let mut projects = launch.dotnet.restorable.clone();
    projects.retain(|project| launch.dotnet.projects.contains(project));
    let mut projects = unrestored(launch, &projects);
    let started = SystemTime::now();
    let problem = restore(launch, state, projects.clone(), on_start).await;

    // Assets that were not written either had no need to be, or lie somewhere else.
    projects.retain(|project| modified(&assets_of(launch, project)).is_none_or(|time| time < started));
    if !projects.is_empty()
        && let Err(error) = locate_assets(launch, state, &projects).await
    {
        tracing::debug!("MSBuild did not say where the assets are: {error}");
    }
    problem
}

/// Restores `projects`. Returns what went wrong, since a server can still load an unrestored project, only without
/// its packages.
pub(crate) async fn restore(
    launch: &Launch,
    state: &Path,
    projects: Vec<PathBuf>,
    on_start: impl FnOnce(),
) -> Option<String> {
    if projects.is_empty() {
        return None;
    }
    if launch.environment.dotnet().is_none() {
        return Some("the projects need `dotnet restore`, and dotnet is not on PATH".into());
    }
    on_start();
    let output = match restore_once(launch, state, launch.dotnet.solution.as_deref(), &projects).await {
        Ok(None) => return None,
        Ok(Some(output)) => output,
        Err(error) => return Some(format!("`dotnet restore` failed: {error}")),
    };
    let cause = output.lines().find(|line| line.contains("error")).or(output.lines().next()).unwrap_or_default();
    // What comes before the error is the place in the SDK that raised it.
    let cause = cause.split_once("): error ").map_or(cause, |(_, error)| error);
    let problem = format!("`dotnet restore` failed: {}", cause.trim());

    // One project that cannot be read, or lacks its workload, ends a restore before any other has had its turn. The
    // others are restored again without those that the errors name, or in halves where they name none.
    let mut failed = vec![(projects, output)];
    while let Some((group, output)) = failed.pop() {
        let mut group = unrestored(launch, &group);
        if has_tried_all(&output) || group.is_empty() {
            continue;
        }
        let count = group.len();
        group.retain(|project| !output.contains(&*project.to_string_lossy()));
        let part_size = if group.len() < count { count } else { count.div_ceil(2) };
        for part in group.chunks(part_size) {
            if let Ok(Some(output)) = restore_once(launch, state, None, part).await
                && part.len() > 1
            {
                failed.push((part.to_vec(), output));
            }
        }
    }
    Some(problem)
}

fn unrestored(launch: &Launch, projects: &[PathBuf]) -> Vec<PathBuf> {
    let mut restores = Restores::new(launch);
    projects.iter().filter(|&project| restores.is_needed(project)).cloned().collect()
}

/// Restores `projects`, through a `solution` that lists them if one is given. Returns what it printed, if it failed.
async fn restore_once(
    launch: &Launch,
    state: &Path,
    solution: Option<&Path>,
    projects: &[PathBuf],
) -> io::Result<Option<String>> {
    let mut command = dotnet_on(launch, "restore", state, solution, projects)?;
    command.args(["--verbosity", "quiet"]);
    let started = SystemTime::now();
    let ran = process::capture(command, launch.limits.load, KEPT_OUTPUT_BYTES).await?;
    let failure = match ran.ending {
        Ending::Exited(0) => None,
        Ending::TimedOut => {
            return Err(io::Error::other(format!("it ran for over {} s", launch.limits.load.as_secs())));
        }
        _ => Some(ran.stdout.ends(KEPT_OUTPUT_BYTES) + &ran.stderr.ends(KEPT_OUTPUT_BYTES)),
    };
    if failure.as_deref().is_none_or(has_tried_all) {
        for project in projects {
            note_restore(launch, project, started);
        }
    }
    Ok(failure)
}

fn has_tried_all(output: &str) -> bool {
    FEED_ERRORS.iter().any(|code| output.contains(code))
}

/// Has NuGet write down what it would restore, which names the folder for each project's assets. It asks no feed.
async fn locate_assets(launch: &Launch, state: &Path, projects: &[PathBuf]) -> io::Result<()> {
    let graph_file = state.join("restore-graph.json");
    let mut command = dotnet_on(launch, "msbuild", state, launch.dotnet.solution.as_deref(), projects)?;
    // As a variable, the property needs no escaping.
    command.arg("-target:GenerateRestoreGraphFile").env("RestoreGraphOutputPath", &graph_file);
    process::run(command, launch.limits.load).await?;

    let graph: Value = serde_json::from_slice(&std::fs::read(graph_file)?)?;
    for project in projects {
        if let Some(folder) = graph["projects"][&*project.to_string_lossy()]["restore"]["outputPath"].as_str() {
            note_assets(launch, project, &Path::new(folder).join(ASSETS_FILE));
        }
    }
    Ok(())
}

/// `dotnet VERB` on `solution`, or else on a solution of `projects` that is written into `state`.
fn dotnet_on(
    launch: &Launch,
    verb: &str,
    state: &Path,
    solution: Option<&Path>,
    projects: &[PathBuf],
) -> io::Result<Command> {
    let dotnet = launch.environment.dotnet().ok_or(io::ErrorKind::NotFound)?;
    let solution = match solution {
        Some(solution) => solution.to_owned(),
        None => write_solution(projects, &state.join("Restore.sln"))?,
    };
    let mut command = launch.environment.command(&dotnet, launch.dotnet.folder(launch.index.root()), &BTreeMap::new());
    // The path is absolute, so it cannot be taken for an option.
    command.arg(verb).arg(solution);
    Ok(command)
}
