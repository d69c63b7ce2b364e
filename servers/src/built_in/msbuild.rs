//! Runs MSBuild on projects, through the `describe` verb of the built-in program.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::json;

use super::description::Description;
use super::program::Program;
use crate::launch::Launch;
use crate::{disk, process};

/// Each MSBuild process takes a second to warm up, so a further one pays off only for this many projects.
const PROJECTS_PER_PROCESS: usize = 10;
const MAX_PROCESSES: usize = 4;

/// Describes each of `projects`, in several processes if they are many.
///
/// The error says why MSBuild could not be run. What is wrong with a project is in its description.
pub(super) async fn describe(
    launch: &Launch,
    program: &Program,
    run_folder: &Path,
    projects: &[PathBuf],
) -> Result<Vec<Description>, String> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let processes = (projects.len() / PROJECTS_PER_PROCESS).clamp(1, cores.min(MAX_PROCESSES));
    let batch_size = projects.len().div_ceil(processes).max(1);

    let runs = projects.chunks(batch_size).map(|batch| describe_batch(launch, program, run_folder, batch));
    match futures::future::try_join_all(runs).await {
        Ok(batches) => Ok(batches.concat()),
        Err(error) => Err(format!("MSBuild could not be run: {error}")),
    }
}

/// Describes `projects` one after the other, in one process unless that crashes.
async fn describe_batch(
    launch: &Launch,
    program: &Program,
    run_folder: &Path,
    projects: &[PathBuf],
) -> io::Result<Vec<Description>> {
    let mut described = Vec::new();
    let mut remaining = projects;
    while !remaining.is_empty() {
        let folder = tempfile::tempdir_in(run_folder)?;
        let mut command = program.command(&launch.environment, launch.dotnet_folder(), "describe");
        command.arg(write_request(launch, remaining, folder.path())?);
        let finished = process::run(command, launch.limits.load).await?;

        let done = read_outputs(folder.path(), remaining.len());
        remaining = &remaining[done.len()..];
        described.extend(done);

        // A project's own build task can crash MSBuild. The first project without a result is taken for the cause, and
        // gets a description that holds only the error. The projects after it get another process.
        if let Some((crashed, rest)) = remaining.split_first() {
            let cause = finished.output.lines().next().unwrap_or("MSBuild ended without a word");
            let failed =
                json!({ "path": crashed, "inputs": [crashed], "references": [], "errors": [cause], "targets": [] });
            described.extend(Description::from_json(failed));
            remaining = rest;
        }
    }
    Ok(described)
}

/// Writes the file that tells the program what to describe, and where in `folder` to put each result. Returns its path.
fn write_request(launch: &Launch, projects: &[PathBuf], folder: &Path) -> io::Result<PathBuf> {
    let mut items = Vec::new();
    for (number, project) in projects.iter().enumerate() {
        let output = output_file(folder, number);
        items.push(json!({ "project": project.to_string_lossy(), "output": output.to_string_lossy() }));
    }
    let solution = launch.dotnet.solution.as_deref().map(Path::to_string_lossy);

    let file = folder.join("order.json");
    fs::write(&file, json!({ "solution": solution, "projects": items }).to_string())?;
    Ok(file)
}

/// Reads up to `count` results from `folder`, and stops at the first that is missing.
fn read_outputs(folder: &Path, count: usize) -> Vec<Description> {
    (0..count).map_while(|number| Description::from_json(disk::read_json(&output_file(folder, number))?)).collect()
}

fn output_file(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("{number}.json"))
}
