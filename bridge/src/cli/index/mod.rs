mod progress;
mod server_pass;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use symbridge_base::error::Error;
use symbridge_base::phrases::plural;
use symbridge_base::policy::Policy;
use symbridge_cache::index::Built;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Workspace;
use symbridge_workspace::roots::repository_around;
use tokio_util::sync::CancellationToken;

use super::process::{Options, Start, print};
use super::{Failure, process};
use progress::Bar;

const NAMED_SKIPS: usize = 10;

#[derive(Default, clap::Args)]
pub(super) struct Arguments {
    /// The repository's root [default: the repository around the working folder]
    dir: Option<PathBuf>,
    /// Index only this C# solution's projects and what they refer to; may be repeated, and is remembered
    #[arg(long, value_name = "FILE")]
    solution: Vec<PathBuf>,
    /// Index only this file; may be repeated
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
    run_from(process::start(Options { project: arguments.dir.as_deref(), ..Options::default() })?, arguments).await
}

pub(super) async fn run_on_file(file: PathBuf, project: Option<PathBuf>) -> Result<(), Failure> {
    let mut start = process::start(Options { project: project.as_deref(), ..Options::default() })?;
    let real = dunce::canonicalize(&file).ok().filter(|_| project.is_none());
    let around = real.and_then(|it| repository_around(&it, start.app.machine.folders.user_home.as_deref()));
    start.root = around.or(start.root);
    run_from(start, Arguments { file: vec![file], ..Arguments::default() }).await
}

async fn run_from(start: Start, arguments: Arguments) -> Result<(), Failure> {
    let (interruption, project) = (process::interruption(), start.project()?);
    let workspace = project.workspace()?;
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
    let transfer_failed = |error: symbridge_cache::store::TransferError| Failure::Error(error.to_string());
    if !arguments.solution.is_empty() {
        let files: Vec<PathBuf> = arguments.solution.iter().map(|file| start.locate(workspace.root(), file)).collect();
        workspace.choose_solutions(&files, Policy::default())?;
    }
    if let Some(file) = &arguments.import {
        let count = store.import(&start.working_folder.join(file)).map_err(transfer_failed)?;
        print(&format!("Imported {} from {}", plural(count, "outline"), file.display()))?;
    }
    let started = Instant::now();
    workspace.refresh();
    let built = syntax_pass(arguments, start, workspace, interrupted).await?;
    if interrupted.is_cancelled() {
        return Err(Failure::Interrupted);
    }
    report(workspace, &built, started)?;
    if !arguments.syntax_only {
        interrupted
            .run_until_cancelled(server_pass::run(workspace, &start.client_env, &built.files))
            .await
            .ok_or(Failure::Interrupted)??;
    }
    if let Some(file) = &arguments.export {
        let count = store
            .export(&start.working_folder.join(file), built.files.iter().map(|it| it.hash))
            .map_err(transfer_failed)?;
        print(&format!("Exported {} to {}", plural(count, "outline"), file.display()))?;
    }
    // Filling the store is all that this command is for. The cause has been logged.
    if store.is_usable() { Ok(()) } else { Err(Failure::Reported) }
}

async fn syntax_pass(
    arguments: &Arguments,
    start: &Start,
    workspace: &Arc<Workspace>,
    interrupted: &CancellationToken,
) -> Result<Built, Failure> {
    let mut only = Vec::new();
    for file in &arguments.file {
        let place = workspace.place(&start.locate(workspace.root(), file).to_string_lossy())?;
        if place.is_ignored || place.is_file && workspace.index.grammar_of(&place.path).is_none() {
            return Err(Failure::Error(format!(
                "{} is ignored or is not a source file. Name a source file of the project",
                place.path
            )));
        }
        only.push(place.path);
    }
    let scope = (!arguments.solution.is_empty()).then(|| workspace.dotnet_scope());
    let include = move |path: &RelPath| {
        (only.is_empty() || only.iter().any(|it| it.holds(path)))
            && scope.as_ref().is_none_or(|scope| scope.covers(path))
    };
    let (index, bar) = (workspace.index.clone(), Bar::for_bytes(interrupted.clone()));
    Ok(tokio::task::spawn_blocking(move || index.build(include, &bar)).await.map_err(Error::from)?)
}

fn report(workspace: &Workspace, built: &Built, started: Instant) -> Result<(), Failure> {
    let (files, unchanged) = (plural(built.files.len(), "source file"), built.files.len() - built.parsed);
    let seconds = started.elapsed().as_secs_f64();
    print(&format!("Indexed {files} in {seconds:.2} s: {} parsed, {unchanged} unchanged", built.parsed))?;
    built.skipped.iter().take(NAMED_SKIPS).try_for_each(|(path, skip)| print(&format!("  skipped {path}: {skip}")))?;
    if built.skipped.len() > NAMED_SKIPS {
        print(&format!("  and {} more skipped", built.skipped.len() - NAMED_SKIPS))?;
    }
    let scope = workspace.dotnet_scope();
    if !scope.projects.is_empty() {
        print(&format!("C#: {}", scope.describe()))?;
    }
    // The store logs its own notices.
    let notice = workspace.machine.store.notice();
    workspace
        .warnings()
        .iter()
        .filter(|it| Some(*it) != notice.as_ref())
        .for_each(|it| process::print_error(&format!("warning: {it}")));
    Ok(())
}
