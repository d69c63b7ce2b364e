//! Runs `dotnet restore` before a C# server starts.
//!
//! A failure is never fatal, since a server can still load an unrestored project, only without its packages. So the
//! functions here return what went wrong, for the caller to show as a warning.
//!
//! `run_folder` is the temporary folder of the server's run, where files that `dotnet` needs are written.

mod assets;

pub(crate) use assets::{ASSETS_FILE, RestoreStatus, assets_of, note_assets};

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;
use tokio::process::Command;

use crate::disk::modified;
use crate::dotnet::write_solution;
use crate::launch::Launch;
use crate::process::{self, Ending};

const KEPT_OUTPUT_BYTES: usize = 1 << 20;
/// These errors are about a package or a feed, and NuGet gets to them only after it has read every project. The last is
/// the start of all codes `NU13xx`.
const FEED_ERRORS: [&str; 5] = ["error NU1100", "error NU1101", "error NU1102", "error NU1103", "error NU13"];

/// The result of one run of `dotnet restore`.
enum Outcome {
    Restored,
    Failed { output: String },
}

/// Restores the projects that need it, for a server that runs MSBuild by itself. Returns what went wrong.
pub(crate) async fn restore_as_needed(launch: &Launch, run_folder: &Path, on_start: impl FnOnce()) -> Option<String> {
    // This leaves out the Visual Basic projects, which only the built-in server loads.
    let mut loadable = launch.dotnet.restorable.clone();
    loadable.retain(|project| launch.dotnet.projects.contains(project));
    let mut projects = unrestored(launch, &loadable);

    let started = SystemTime::now();
    let problem = restore(launch, run_folder, projects.clone(), on_start).await;

    // If a project's assets file is still missing or old, either it was up to date or the project keeps it somewhere
    // else than we think. MSBuild is asked where.
    projects.retain(|project| modified(&assets_of(launch, project)).is_none_or(|time| time < started));
    if !projects.is_empty()
        && let Err(error) = locate_assets(launch, run_folder, &projects).await
    {
        tracing::debug!("MSBuild did not say where the assets are: {error}");
    }
    problem
}

/// Restores `projects`, and calls `on_start` first if there is anything to run. Returns what went wrong.
pub(crate) async fn restore(
    launch: &Launch,
    run_folder: &Path,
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
    let cause = match restore_once(launch, run_folder, launch.dotnet.solution.as_deref(), &projects).await {
        Ok(Outcome::Restored) => return None,
        Ok(Outcome::Failed { output }) => {
            let cause = first_error(&output).to_owned();
            restore_the_others(launch, run_folder, projects, output).await;
            cause
        }
        Err(error) => error.to_string(),
    };
    Some(format!("`dotnet restore` failed: {cause}"))
}

/// Restores what it can of `projects`, after a restore of them all has failed with `output`.
///
/// One project that cannot be read, or lacks its workload, ends a restore before any other has had its turn. The
/// others are restored again without those that the errors name, or in halves where the errors name none.
async fn restore_the_others(launch: &Launch, run_folder: &Path, projects: Vec<PathBuf>, output: String) {
    let mut failed_groups = vec![(projects, output)];
    while let Some((group, output)) = failed_groups.pop() {
        let mut group = unrestored(launch, &group);
        if has_tried_all(&output) || group.is_empty() {
            continue;
        }

        let count = group.len();
        group.retain(|project| !output.contains(&*project.to_string_lossy()));
        let errors_name_some = group.len() < count;
        // Without the projects that the errors name, the rest go in one part. Otherwise halving closes in on the cause.
        let part_size = if errors_name_some { count } else { count.div_ceil(2) };
        for part in group.chunks(part_size) {
            let outcome = restore_once(launch, run_folder, None, part).await;
            // A project that fails on its own holds up no other, so it is not tried again.
            if let Ok(Outcome::Failed { output }) = outcome
                && part.len() > 1
            {
                failed_groups.push((part.to_vec(), output));
            }
        }
    }
}

/// Runs `dotnet restore` on `projects`, through a `solution` that lists them if one is given.
async fn restore_once(
    launch: &Launch,
    run_folder: &Path,
    solution: Option<&Path>,
    projects: &[PathBuf],
) -> io::Result<Outcome> {
    let mut command = dotnet_command(launch, "restore", run_folder, solution, projects)?;
    command.args(["--verbosity", "quiet"]);
    let started = SystemTime::now();
    let captured = process::capture(command, launch.limits.load, KEPT_OUTPUT_BYTES).await?;

    let outcome = match captured.ending {
        Ending::Exited(0) => Outcome::Restored,
        Ending::TimedOut => return Err(process::timed_out(launch.limits.load)),
        Ending::Exited(_) | Ending::Killed => {
            let output = captured.stdout.ends(KEPT_OUTPUT_BYTES) + &captured.stderr.ends(KEPT_OUTPUT_BYTES);
            Outcome::Failed { output }
        }
    };

    let each_had_its_turn = match &outcome {
        Outcome::Restored => true,
        Outcome::Failed { output } => has_tried_all(output),
    };
    if each_had_its_turn {
        for project in projects {
            assets::note_restore(launch, project, started);
        }
    }
    Ok(outcome)
}

/// Finds out and notes where the assets of `projects` are.
///
/// NuGet is told to write down what it would restore, which names the folder of each project's assets. It asks no feed.
async fn locate_assets(launch: &Launch, run_folder: &Path, projects: &[PathBuf]) -> io::Result<()> {
    let graph_file = run_folder.join("restore-graph.json");
    let mut command = dotnet_command(launch, "msbuild", run_folder, launch.dotnet.solution.as_deref(), projects)?;
    // As an environment variable, the property needs no escaping.
    command.arg("-target:GenerateRestoreGraphFile").env("RestoreGraphOutputPath", &graph_file);
    process::run(command, launch.limits.load).await?;

    let graph: Value = serde_json::from_slice(&std::fs::read(graph_file)?)?;
    for project in projects {
        let entry = &graph["projects"][&*project.to_string_lossy()];
        if let Some(folder) = entry["restore"]["outputPath"].as_str() {
            note_assets(launch, project, &Path::new(folder).join(ASSETS_FILE));
        }
    }
    Ok(())
}

/// The command `dotnet VERB` on `solution`, or else on a solution of `projects` that is written into `run_folder`.
fn dotnet_command(
    launch: &Launch,
    verb: &str,
    run_folder: &Path,
    solution: Option<&Path>,
    projects: &[PathBuf],
) -> io::Result<Command> {
    let dotnet = launch.environment.dotnet().ok_or(io::ErrorKind::NotFound)?;
    let solution = match solution {
        Some(solution) => solution.to_owned(),
        None => {
            let file = run_folder.join("Restore.sln");
            write_solution(projects, &file)?;
            file
        }
    };
    let mut command = launch.environment.command(&dotnet, launch.dotnet_folder(), &BTreeMap::new());
    // The path is absolute, so it cannot be taken for an option.
    command.arg(verb).arg(solution);
    Ok(command)
}

/// Those of `projects` that need a restore.
fn unrestored(launch: &Launch, projects: &[PathBuf]) -> Vec<PathBuf> {
    let mut status = RestoreStatus::new(launch);
    projects.iter().filter(|&project| status.needs_restore(project)).cloned().collect()
}

/// Whether a failed restore's output shows that it got as far as trying every project.
fn has_tried_all(output: &str) -> bool {
    FEED_ERRORS.iter().any(|code| output.contains(code))
}

/// The first error in a failed restore's output, or else its first line.
fn first_error(output: &str) -> &str {
    let error_line = output.lines().find(|line| line.contains("error"));
    let line = error_line.or(output.lines().next()).unwrap_or_default();
    // In `Sdk.targets(12,5): error NETSDK1147: ...`, the start is only the place in the SDK that raised the error.
    match line.split_once("): error ") {
        Some((_, error)) => error.trim(),
        None => line.trim(),
    }
}
