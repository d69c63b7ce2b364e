//! `symbridge index`, which fills the cache ahead of time: first by parsing, and then from the language servers.

mod bindings_pass;
mod progress;
mod server_pass;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use symbridge_base::error::Error;
use symbridge_base::phrases::plural;
use symbridge_base::policy::Policy;
use symbridge_cache::index::Built;
use symbridge_cache::store::TransferError;
use symbridge_cache::text::RelPath;
use symbridge_workspace::roots::repository_around;
use symbridge_workspace::{Query, Workspace};
use tokio_util::sync::CancellationToken;

use super::process::{Options, Start, print};
use super::{Failure, process};
use crate::results::projects::LoadedProjects;
use progress::Bar;

/// How many of the skipped files are named.
const NAMED_SKIPS: usize = 10;
/// Each request to a server has a limit of its own, so this one is never meant to be reached.
const TIME_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default, clap::Args)]
pub(super) struct Arguments {
    /// The repository's root [default: the repository around the working folder]
    dir: Option<PathBuf>,
    /// Index only this C# solution's projects and what they refer to; may be repeated, and is remembered
    #[arg(long, value_name = "FILE")]
    solution: Vec<PathBuf>,
    /// Index only this file or folder; may be repeated
    #[arg(long, value_name = "F")]
    file: Vec<PathBuf>,
    /// Start no language server
    #[arg(long)]
    syntax_only: bool,
    /// Afterwards, write the project's entries to this file
    #[arg(long, value_name = "F")]
    export: Option<PathBuf>,
    /// First, add the entries of this export
    #[arg(long, value_name = "F")]
    import: Option<PathBuf>,
}

pub(super) async fn run(arguments: Arguments) -> Result<(), Failure> {
    let start = process::start(Options { project: arguments.dir.as_deref(), ..Options::default() })?;
    run_from(start, arguments).await
}

/// Indexes one file. Unless a project is named, it is the repository around that file.
pub(super) async fn run_on_file(file: PathBuf, project: Option<PathBuf>) -> Result<(), Failure> {
    let mut start = process::start(Options { project: project.as_deref(), ..Options::default() })?;
    if project.is_none()
        && let Ok(real_path) = dunce::canonicalize(&file)
        && let Some(root) = repository_around(&real_path, start.app.machine.folders.user_home.as_deref())
    {
        start.root = Some(root);
    }
    run_from(start, Arguments { file: vec![file], ..Arguments::default() }).await
}

async fn run_from(start: Start, arguments: Arguments) -> Result<(), Failure> {
    let interruption = process::interruption();
    let project = start.project()?;
    let workspace = project.workspace()?;

    // Parsing runs on other threads, which a token can reach and a dropped future cannot.
    let interrupted = CancellationToken::new();
    let on_signal = interrupted.clone();
    tokio::spawn(async move {
        interruption.await;
        on_signal.cancel();
    });

    let result = index(&arguments, &start, &workspace, &interrupted).await;
    start.app.shut_down().await;
    if matches!(result, Err(Failure::Interrupted)) {
        process::print_error("Interrupted. What was done is kept; run it again to go on");
    }
    result
}

async fn index(
    arguments: &Arguments,
    start: &Start,
    workspace: &Arc<Workspace>,
    interrupted: &CancellationToken,
) -> Result<(), Failure> {
    let store = &workspace.machine.store;
    if !arguments.solution.is_empty() {
        let files: Vec<PathBuf> = arguments.solution.iter().map(|file| start.locate(workspace.root(), file)).collect();
        workspace.choose_solutions(&files, Policy::default())?;
    }
    if let Some(file) = &arguments.import {
        let count = store.import(&start.working_folder.join(file))?;
        print(&format!("Imported {} from {}", plural(count, "outline"), file.display()))?;
    }

    let started = Instant::now();
    workspace.refresh();
    let built = syntax_pass(arguments, start, workspace, interrupted).await?;
    if interrupted.is_cancelled() {
        return Err(Failure::Interrupted);
    }
    report(workspace, &built, started)?;

    let query = Query::without_call(workspace.clone(), start.client_env.clone(), TIME_LIMIT);
    if !arguments.syntax_only {
        let pass = server_pass::run(&query, &built.files);
        let Some(result) = interrupted.run_until_cancelled(pass).await else { return Err(Failure::Interrupted) };
        result?;
    }
    if let Some(file) = &arguments.export {
        let parts = bindings_pass::stored_parts(&query).await?;
        let count = store.export(&start.working_folder.join(file), built.files.iter().map(|file| file.hash), &parts)?;
        print(&format!("Exported {} to {}", plural(count, "outline"), file.display()))?;
    }
    // Filling the store is all that this command is for, so an unusable one is a failure. Its cause has been logged.
    if store.is_usable() { Ok(()) } else { Err(Failure::Reported) }
}

impl From<TransferError> for Failure {
    fn from(error: TransferError) -> Self {
        Self::Error(error.to_string())
    }
}

/// Parses the files that `--file` and `--solution` select, or all of them.
async fn syntax_pass(
    arguments: &Arguments,
    start: &Start,
    workspace: &Arc<Workspace>,
    interrupted: &CancellationToken,
) -> Result<Built, Failure> {
    let mut named_paths = Vec::new();
    for file in &arguments.file {
        let place = workspace.place(&start.locate(workspace.root(), file).to_string_lossy())?;
        let is_other_file = place.is_file && workspace.index.grammar_of(&place.path).is_none();
        if place.is_ignored || is_other_file {
            let advice = "Name a source file of the project";
            return Err(Failure::Error(format!("{} is ignored or is not a source file. {advice}", place.path)));
        }
        named_paths.push(place.path);
    }
    let is_for_solution = !arguments.solution.is_empty();
    let scope = workspace.dotnet_scope();
    let is_selected = move |path: &RelPath| {
        let is_named = named_paths.is_empty() || named_paths.iter().any(|named| named.holds(path));
        is_named && (!is_for_solution || scope.covers(path))
    };

    let index = workspace.index.clone();
    let bar = Bar::for_bytes(interrupted.clone());
    Ok(tokio::task::spawn_blocking(move || index.build(is_selected, &bar)).await.map_err(Error::from)?)
}

fn report(workspace: &Workspace, built: &Built, started: Instant) -> Result<(), Failure> {
    let files = plural(built.files.len(), "source file");
    let unchanged = built.files.len() - built.parsed;
    let seconds = started.elapsed().as_secs_f64();
    print(&format!("Indexed {files} in {seconds:.2} s: {} parsed, {unchanged} unchanged", built.parsed))?;
    for (path, reason) in built.skipped.iter().take(NAMED_SKIPS) {
        print(&format!("  skipped {path}: {reason}"))?;
    }
    if built.skipped.len() > NAMED_SKIPS {
        print(&format!("  and {} more skipped", built.skipped.len() - NAMED_SKIPS))?;
    }

    let scope = workspace.dotnet_scope();
    if !scope.projects.is_empty() {
        print(&format!("C#: {}", LoadedProjects::from(&*scope)))?;
    }
    let store_notice = workspace.machine.store.notice();
    for warning in workspace.warnings() {
        // The store has logged its own notice already.
        if store_notice.as_ref() != Some(&warning) {
            process::print_error(&format!("warning: {warning}"));
        }
    }
    Ok(())
}
