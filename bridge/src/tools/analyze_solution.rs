use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::{listed, plural};
use symbridge_base::progress::reporting;
use symbridge_base::rows::{Row, list};
use symbridge_base::secrets::redact;
use symbridge_base::settings::ProjectSettings;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::wiring::{Kind, select, wiring};
use symbridge_insight::checkout::{Checkout, is_http, shown};
use symbridge_insight::metrics::measure;
use symbridge_servers::Extent;
use symbridge_verify::{Selection, check_project};
use symbridge_workspace::projects::is_choosable;
use symbridge_workspace::{Place, Query, Workspace};

use super::diagnostics::Least;
use super::{Call, Effect, Set, Tool};
use crate::client::Client;
use crate::render::insight_notes::scan_trust;
use crate::render::metrics::{by_language, function_row, ranked, totals};
use crate::render::problems::problem_row;

const FUNCTIONS: usize = 10;
const PROJECTS: usize = 30;
const SERVER_EXIT: Duration = Duration::from_secs(2);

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
    #[serde(default = "hundred")]
    #[schemars(range(min = 1, max = 1000))]
    limit: usize,
}

fn hundred() -> usize {
    100
}

impl Tool for AnalyzeSolution {
    const NAME: &str = "analyze_solution";
    const SET: Set = Set::Audit;
    const EFFECT: Effect = Effect::Execute;
    const IS_LOCAL: bool = true;
    const DESCRIPTION: &str = "Summarize a folder or remote repository: size, complexity, .NET projects and wiring, \
        and on request diagnostics. A URL is cloned shallowly, and removed afterwards.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let (typed, branch) = (arguments.path_or_git.trim(), arguments.branch.trim());
        let (name, is_remote) = (shown(typed), is_http(typed));
        if !is_remote && is_url(typed) {
            return Err(Code::InvalidArgument
                .error(format!("{name} is no http(s) URL. Give one, or clone it and give the folder")));
        } else if !is_remote && !branch.is_empty() {
            return Err(Code::InvalidArgument.error("branch is only for a URL. Leave it out"));
        }
        let question =
            || format!("{} {name}?", if arguments.compile { "Analyze, and run the build logic of," } else { "Clone" });
        if is_remote || arguments.compile {
            call.require_consent(question)?;
        }
        if !is_remote {
            let (root, solution) = locate(&call.client, typed)?;
            return analyze(&call, &root.display().to_string(), root.clone(), solution, &arguments).await;
        }
        let parent = call.client.app.machine.folders.cache.join("clones");
        let cloning = Checkout::of(typed, branch, &parent, &call.client.client_env.environment);
        let checkout = reporting(&call.progress, cloning, || format!("cloning {name}")).await?;
        let (title, root) = (format!("{name} at {:.10}", checkout.commit), checkout.root.clone());
        let report = analyze(&call, &title, root.clone(), None, &arguments).await;
        match tokio::task::spawn_blocking(|| checkout.remove()).await? {
            Ok(()) => report,
            Err(error) => Ok(format!("{}\nthe clone in {} could not be removed: {error}", report?, root.display())),
        }
    }
}

fn is_url(typed: &str) -> bool {
    typed.contains("://") || typed.starts_with("git@")
}

/// The folder of this machine that `path_or_git` stands for, if it is no URL.
pub(super) fn local_folder(client: &Client, typed: &str) -> Result<Option<PathBuf>> {
    if is_url(typed) { Ok(None) } else { Ok(Some(locate(client, typed)?.0)) }
}

/// A folder, and the solution in it if that is what was named.
fn locate(client: &Client, typed: &str) -> Result<(PathBuf, Option<String>)> {
    let (folder, file) = typed.rfind(['/', '\\']).map_or((".", typed), |at| typed.split_at(at + 1));
    if !is_choosable(&RelPath::parse(file)) {
        return Ok((client.find_project(if typed.is_empty() { "." } else { typed })?, None));
    }
    match client.find_project(folder)? {
        root if root.join(file).is_file() => Ok((root, Some(file.to_owned()))),
        root => Err(Code::NotFound.error(format!("there is no {file} in {}. Check the path", root.display()))),
    }
}

/// In a workspace of its own, whose servers end with it.
async fn analyze(
    call: &Call,
    title: &str,
    root: PathBuf,
    solution: Option<String>,
    arguments: &Arguments,
) -> Result<String> {
    let machine = call.client.app.machine.clone();
    let open = move || -> Result<_> {
        let mut settings = ProjectSettings::load(&root, None)?;
        if let Some((settings, solution)) = Arc::get_mut(&mut settings).zip(solution) {
            settings.solutions = vec![solution];
        }
        let workspace = Workspace::open(machine, &root, settings);
        workspace.refresh();
        Ok(Arc::new(workspace))
    };
    let query = call.unrefreshed(tokio::task::spawn_blocking(open).await??);
    let report = async {
        Ok(format!("{title}: {}\n{}", query.blocking(overview).await?, diagnostics(&query, arguments).await?))
    };
    let report: Result<String> = report.await;
    query.workspace.index.stop_background();
    query.workspace.supervisor.shut_down(SERVER_EXIT).await;
    report
}

fn overview(query: &Query) -> Result<String> {
    let mut scan = measure(query, &Place::everywhere(), false)?;
    let (projects, mut lines) = (query.workspace.dotnet_projects(), Vec::new());
    if !projects.all.is_empty() {
        let names: Vec<&str> = projects.all.iter().map(|it| it.name()).collect();
        lines.push(format!("{}: {}", plural(names.len(), ".NET project"), listed(&names, PROJECTS)));
        let cycle = |it: &Vec<usize>| it.iter().chain(&it[..1]).map(|&it| names[it]).collect::<Vec<_>>().join(" -> ");
        lines.extend(projects.cycles().iter().map(|it| format!("cycle: {}", cycle(it))));
        let wiring = wiring(query, query.share_of_time(0.5))?;
        let counts = Kind::ALL.map(|kind| (select(&wiring, kind, "").entries.len(), kind.noun()));
        let counts: Vec<String> =
            counts.into_iter().filter(|it| it.0 > 0).map(|(count, noun)| plural(count, noun)).collect();
        lines.extend((!counts.is_empty()).then(|| format!("wiring: {}", counts.join(", "))));
        scan.coverage.extend(wiring.coverage.clone());
    }
    let worst = ranked(&scan.files, |it| it.complexity).into_iter().take(FUNCTIONS);
    let worst: Vec<Row> = worst.map(function_row).collect();
    let count = worst.len();
    lines.extend((count > 0).then(|| list("most complex:", worst, count)));
    let rest: String = lines.iter().flat_map(|it| ["\n", it]).collect();
    Ok(format!("{} {}{}{rest}", totals(&Vec::from_iter(&scan.files)), scan_trust(&scan), by_language(&scan.files)))
}

async fn diagnostics(query: &Query, arguments: &Arguments) -> Result<String> {
    if !arguments.compile {
        return Ok(
            "not compiled: compile=true lists diagnostics, and runs the repository's build logic for that".into()
        );
    }
    let everything = Selection::errors_in(Place::everywhere());
    let selection = Selection {
        extent: Extent::WithAnalyzers,
        severity: arguments.severity.into(),
        includes_generated: false,
        ..everything
    };
    let mut found = check_project(query, &selection).await?;
    found.problems.sort_by_key(|it| it.severity);
    let notes: String =
        crate::render::verdict_notes::report_notes(&found.notes).iter().flat_map(|it| ["\n", it]).collect();
    let header = format!("{} {}{notes}", plural(found.problems.len(), "diagnostic"), found.coverage);
    let rows = found.problems.iter().take(arguments.limit).map(problem_row).collect();
    Ok(redact(&list(&header, rows, found.problems.len())).into_owned())
}
