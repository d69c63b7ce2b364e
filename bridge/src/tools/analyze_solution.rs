//! `analyze_solution` summarizes a folder or a remote repository, which need not be the active project.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::progress::reporting;
use symbridge_base::settings::ProjectSettings;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::wiring::{Kind, Wiring, wiring};
use symbridge_insight::checkout::{Checkout, is_http, shown};
use symbridge_insight::metrics::measure;
use symbridge_servers::Extent;
use symbridge_verify::{Selection, check_project};
use symbridge_workspace::projects::is_choosable;
use symbridge_workspace::{Place, Query, Workspace};

use super::diagnostics::Least;
use super::get_metrics::{Order, ranked};
use super::{Call, Effect, Set, Tool};
use crate::client::Client;
use crate::results::analysis::{Analysis, Diagnostics, LeftoverClone, Overview, WiringCount};
use crate::results::metrics::{FunctionMetrics, MetricsSummary};
use crate::results::problems::Diagnostic;

/// How many of the most complex functions are listed.
const LISTED_FUNCTIONS: usize = 10;

/// How long the language servers are given to exit.
const SERVER_EXIT: Duration = Duration::from_secs(2);

/// The share of the call's time that reading the wiring may take.
const WIRING_SHARE_OF_TIME: f64 = 0.5;

pub(super) struct AnalyzeSolution;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// A folder, a solution or project file, or an http(s) git URL.
    path_or_git: String,
    /// A branch or tag, for a URL.
    #[serde(default)]
    branch: String,
    /// Also list diagnostics. This runs the repository's build logic.
    #[serde(default)]
    compile: bool,
    /// The least severe to list.
    #[serde(default)]
    severity: Least,
    /// Most diagnostics.
    #[serde(default = "default_limit")]
    #[schemars(range(min = 1, max = 1000))]
    limit: usize,
}

fn default_limit() -> usize {
    100
}

impl Tool for AnalyzeSolution {
    const NAME: &str = "analyze_solution";
    const SET: Set = Set::Audit;
    const EFFECT: Effect = Effect::Execute;
    const IS_LOCAL: bool = true;
    // By default, secrets are not hidden in the answer of a tool that runs programs. This answer is a summary of code
    // and no program's output, so they are.
    const IS_VERBATIM: bool = false;
    const DESCRIPTION: &str = "Summarize a folder or remote repository: size, complexity, .NET projects and wiring, \
        and on request diagnostics. A URL is cloned shallowly, and removed afterwards.";

    type Arguments = Arguments;
    type Output = Analysis;

    async fn call(call: Call, arguments: Arguments) -> Result<Analysis> {
        let typed = arguments.path_or_git.trim();
        let name = shown(typed);
        let is_remote = is_http(typed);
        if !is_remote && is_url(typed) {
            let message = format!("{name} is no http(s) URL. Give one, or clone it and give the folder");
            return Err(Code::InvalidArgument.error(message));
        }
        if !is_remote && !arguments.branch.trim().is_empty() {
            return Err(Code::InvalidArgument.error("branch is only for a URL. Leave it out"));
        }

        if arguments.compile {
            call.require_consent(|| format!("Analyze, and run the build logic of, {name}?"))?;
        } else if is_remote {
            call.require_consent(|| format!("Clone {name}?"))?;
        }

        if is_remote {
            return analyze_clone(&call, typed, &arguments).await;
        }
        analyze(&call, locate(&call.client, typed)?, &arguments).await
    }
}

/// What is analyzed.
struct Subject {
    root: PathBuf,
    /// The solution or project file in `root`, if one was named.
    solution: Option<String>,
}

fn is_url(typed: &str) -> bool {
    typed.contains("://") || typed.starts_with("git@")
}

/// The folder of this machine that `path_or_git` stands for, if it is no URL.
pub(super) fn local_folder(client: &Client, typed: &str) -> Result<Option<PathBuf>> {
    if is_url(typed) { Ok(None) } else { Ok(Some(locate(client, typed)?.root)) }
}

/// Finds the folder, solution or project file that `typed` names.
fn locate(client: &Client, typed: &str) -> Result<Subject> {
    let (folder, file) = match typed.rfind(['/', '\\']) {
        Some(separator) => typed.split_at(separator + 1),
        None => (".", typed),
    };
    // Anything but a solution or a project file is taken for a folder, or for the name of a registered project.
    if !is_choosable(&RelPath::parse(file)) {
        let root = client.find_project(if typed.is_empty() { "." } else { typed })?;
        return Ok(Subject { root, solution: None });
    }

    let root = client.find_project(folder)?;
    if !root.join(file).is_file() {
        return Err(Code::NotFound.error(format!("there is no {file} in {}. Check the path", root.display())));
    }
    Ok(Subject { root, solution: Some(file.to_owned()) })
}

/// Clones `url` and analyzes the clone. It is removed afterwards, even if the analysis fails.
async fn analyze_clone(call: &Call, url: &str, arguments: &Arguments) -> Result<Analysis> {
    let source = shown(url);
    let parent = call.client.app.machine.folders.cache.join("clones");
    let cloning = Checkout::of(url, arguments.branch.trim(), &parent, &call.client.client_env.environment);
    let checkout = reporting(&call.progress, cloning, || format!("cloning {source}")).await?;
    let root = checkout.root.clone();
    let commit = checkout.commit.clone();

    let analysis = analyze(call, Subject { root: root.clone(), solution: None }, arguments).await;
    let removal = tokio::task::spawn_blocking(|| checkout.remove()).await?;

    let mut analysis = Analysis { source, commit: Some(commit), ..analysis? };
    if let Err(error) = removal {
        analysis.leftover_clone = Some(LeftoverClone { path: root.display().to_string(), message: error.to_string() });
    }
    Ok(analysis)
}

/// Analyzes `subject` in a workspace of its own, whose servers end with it.
async fn analyze(call: &Call, subject: Subject, arguments: &Arguments) -> Result<Analysis> {
    // `open` refreshes the workspace, so the query need not.
    let query = call.unrefreshed(open(call, subject).await?);
    let analysis = analyze_workspace(&query, arguments).await;
    query.workspace.index.stop_background();
    query.workspace.supervisor.shut_down(SERVER_EXIT).await;
    analysis
}

/// Opens a workspace that no other call shares. A solution that was named replaces the one in the settings.
async fn open(call: &Call, Subject { root, solution }: Subject) -> Result<Arc<Workspace>> {
    let machine = call.client.app.machine.clone();
    let work = move || {
        let mut settings = ProjectSettings::load(&root, None)?;
        // The settings have just been loaded, so nothing shares the `Arc`, and `get_mut` succeeds.
        if let Some(solution) = solution
            && let Some(settings) = Arc::get_mut(&mut settings)
        {
            settings.solutions = vec![solution];
        }
        let workspace = Workspace::open(machine, &root, settings);
        workspace.refresh();
        Ok(Arc::new(workspace))
    };
    tokio::task::spawn_blocking(work).await?
}

async fn analyze_workspace(query: &Query, arguments: &Arguments) -> Result<Analysis> {
    let source = query.workspace.root().display().to_string();
    let overview = query.blocking(overview).await?;
    let diagnostics = if arguments.compile { Some(diagnostics(query, arguments).await?) } else { None };
    Ok(Analysis { source, commit: None, overview, diagnostics, leftover_clone: None })
}

fn overview(query: &Query) -> Result<Overview> {
    let everywhere = Place::everywhere();
    let includes_generated = false;
    let scan = measure(query, &everywhere, includes_generated)?;
    let mut metrics = MetricsSummary::of(&scan, &everywhere);
    let mut most_complex = Vec::new();
    for (file, function) in ranked(&scan.files, Order::Complexity).into_iter().take(LISTED_FUNCTIONS) {
        most_complex.push(FunctionMetrics::of(file, function));
    }

    let dotnet = query.workspace.dotnet_projects();
    let projects: Vec<String> = dotnet.all.iter().map(|project| project.name().to_owned()).collect();
    let mut cycles = Vec::new();
    for cycle in dotnet.cycles() {
        cycles.push(cycle.iter().map(|&project| projects[project].clone()).collect());
    }

    let mut wiring_counts = Vec::new();
    if !projects.is_empty() {
        let wiring = wiring(query, query.share_of_time(WIRING_SHARE_OF_TIME))?;
        wiring_counts = count_by_kind(&wiring);
        metrics.coverage.extend(wiring.coverage.clone());
    }
    Ok(Overview { metrics, projects, cycles, wiring: wiring_counts, most_complex })
}

/// How many entries each kind of wiring has. Kinds without any are left out.
fn count_by_kind(wiring: &Wiring) -> Vec<WiringCount> {
    let mut counts = Vec::new();
    for kind in Kind::ALL {
        let count = wiring.count(kind);
        if count > 0 {
            counts.push(WiringCount { kind, count });
        }
    }
    counts
}

async fn diagnostics(query: &Query, arguments: &Arguments) -> Result<Diagnostics> {
    let selection = Selection {
        extent: Extent::WithAnalyzers,
        severity: arguments.severity.into(),
        includes_generated: false,
        ..Selection::errors_in(Place::everywhere())
    };
    let report = check_project(query, &selection).await?;

    let mut problems = report.problems;
    // This puts errors first, so that the limit cuts off the least severe.
    problems.sort_by_key(|problem| problem.severity);
    let rows = problems.iter().take(arguments.limit).map(Diagnostic::of).collect();
    Ok(Diagnostics { rows, total_rows: problems.len(), notes: report.notes, coverage: report.coverage })
}
