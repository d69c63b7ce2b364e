use std::path::PathBuf;
use std::time::Instant;

use serde::Serialize;
use symbridge_base::phrases::plural;
use symbridge_cache::text::RelPath;
use symbridge_navigate::auxiliary::is_auxiliary;
use symbridge_servers::catalog::{self, CatalogEntry};
use symbridge_servers::{Server, ServerError};
use symbridge_workspace::Workspace;

use super::process::{Options, Start, print};
use super::{Failure, process};

const FILES_TRIED: usize = 50;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Also start each server that this project needs, and ask it a real question
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Install missing TypeScript and Python servers: those that the project needs, or both
    #[arg(long)]
    install: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    version: &'static str,
    project: Option<String>,
    cache: String,
    cache_bytes: u64,
    logs: String,
    languages: Vec<Finding>,
    warnings: Vec<String>,
}

#[derive(Default, Serialize)]
struct Finding {
    language: String,
    needed: bool,
    /// `found` or `missing`; `ok` or `failed` once it has been tried, or `failed` if it could not be installed.
    status: &'static str,
    server: Option<String>,
    version: Option<String>,
    path: Option<String>,
    install: Option<String>,
    detail: Option<String>,
    warnings: Vec<String>,
}

pub(super) async fn run(arguments: Arguments) -> Result<(), Failure> {
    let interruption = process::interruption();
    let start = process::start(Options { project: arguments.project.as_deref(), ..Options::default() })?;
    let project = arguments.project.as_ref().map(|_| start.project()).transpose()?;
    let workspace = project.as_ref().map(|project| project.workspace()).transpose()?;
    let report = tokio::select! {
        report = examine(&start, workspace.as_deref(), arguments.install) => Some(report),
        () = interruption => None,
    };
    start.app.shut_down().await;
    let report = report.ok_or(Failure::Interrupted)?;
    print(&if arguments.json { serde_json::to_string_pretty(&report).unwrap_or_default() } else { describe(&report) })?;
    if report.ok { Ok(()) } else { Err(Failure::Reported) }
}

async fn examine(start: &Start, workspace: Option<&Workspace>, may_install: bool) -> Report {
    let (machine, environment) = (&start.app.machine, &start.client_env.environment);
    machine.store.check();
    workspace.inspect(|workspace| workspace.refresh());
    let needed = workspace.map(Workspace::needed_languages).unwrap_or_default();
    let mut languages = Vec::new();
    for language in workspace.map_or_else(|| catalog::languages().to_vec(), Workspace::languages) {
        let is_needed = needed.contains(&language.name);
        let missing = match workspace {
            Some(workspace) => workspace.installable(&language.name, environment).filter(|_| is_needed),
            None => language
                .servers
                .first()
                .filter(|it| it.package.is_some() && machine.installer.find(&language.servers, environment).is_none())
                .cloned(),
        };
        let installed = match missing.filter(|_| may_install) {
            None => Ok(()),
            Some(_) if !start.client_env.options.may_install => {
                Err("it was not installed, because SYMBRIDGE_AUTO_INSTALL is 0".to_owned())
            }
            Some(spec) => machine.installer.install(&spec, environment).await,
        };
        let mut finding = Finding { needed: is_needed, ..locate(start, workspace, &language).await };
        if let Err(why) = installed {
            (finding.status, finding.detail) = ("failed", Some(why));
        }
        if let Some(workspace) = workspace.filter(|_| finding.needed && finding.server.is_some()) {
            try_out(start, workspace, &mut finding).await;
        }
        languages.push(finding);
    }
    Report {
        ok: languages.iter().all(|it| it.status == "ok" || !it.needed && it.status != "failed"),
        version: env!("CARGO_PKG_VERSION"),
        project: workspace.map(|workspace| workspace.root().display().to_string()),
        cache: machine.store.path().display().to_string(),
        cache_bytes: machine.store.size_bytes(),
        logs: machine.folders.logs.display().to_string(),
        languages,
        warnings: workspace.map_or_else(|| machine.store.notice().into_iter().collect(), Workspace::warnings),
    }
}

async fn locate(start: &Start, workspace: Option<&Workspace>, language: &CatalogEntry) -> Finding {
    let (machine, environment) = (&start.app.machine, &start.client_env.environment);
    let install = language.servers.first().map(|server| server.install.clone());
    let found = match workspace {
        Some(workspace) => workspace.installed(language, environment).map_err(|error| Some(error.message)),
        None => machine.installer.find(&language.servers, environment).ok_or(None),
    };
    let finding = Finding { language: language.name.clone(), ..Finding::default() };
    match found {
        Ok(installed) => Finding {
            status: "found",
            version: installed.version(environment, &machine.store).await,
            server: Some(installed.spec.name),
            path: Some(installed.program.display().to_string()),
            ..finding
        },
        Err(why) => {
            // The usual reason only repeats the install command.
            let detail = why.filter(|why| install.as_ref().is_none_or(|command| !why.ends_with(command)));
            Finding { status: "missing", install, detail, ..finding }
        }
    }
}

async fn try_out(start: &Start, workspace: &Workspace, finding: &mut Finding) {
    let outcome = loop {
        let server = match workspace.server(&finding.language, &start.client_env) {
            Ok(server) => server,
            Err(error) => break Err(error.message),
        };
        let outcome = question(workspace, &server).await;
        if workspace.fall_back_from(&server) {
            *finding = Finding { needed: true, ..locate(start, Some(workspace), &server.launch().language).await };
            continue;
        }
        finding.warnings = workspace.fallback_notice(&server).into_iter().chain(server.status().warnings).collect();
        break outcome.unwrap_or_else(|error| Err(format!("it {error}")));
    };
    workspace.supervisor.retire(&finding.language);
    finding.status = if outcome.is_ok() { "ok" } else { "failed" };
    finding.detail = Some(outcome.unwrap_or_else(|problem| problem));
}

/// Asks for a file's symbols, and then for the references to the first one.
async fn question(workspace: &Workspace, server: &Server) -> Result<Result<String, String>, ServerError> {
    let (launch, scope, started) = (server.launch(), workspace.dotnet_scope(), Instant::now());
    let session = server.ready_when_loaded().await?;
    let is_csharp = launch.language.name == "csharp";
    let scope_note = if is_csharp { format!(" {}", scope.describe()) } else { String::new() };
    let loaded = format!("loaded{scope_note} in {:.1} s", started.elapsed().as_secs_f64());
    let mut paths = workspace.index.paths(&RelPath::root(), |_| true);
    paths.retain(|path| launch.is_source(path) && (!is_csharp || scope.covers(path)));
    paths.sort_by_cached_key(is_auxiliary);
    let (mut has_asked, mut last_error) = (false, None);
    for document in paths.iter().take(FILES_TRIED).filter_map(|path| workspace.index.read(path).ok()) {
        let symbol =
            document.outline.symbols.iter().find(|it| it.kind.is_type() || it.kind.is_callable() && !it.is_transparent);
        if symbol.is_none() && document.grammar.can_parse() {
            continue;
        }
        has_asked = true;
        let reported = match session.document_symbols(&document).await {
            Ok(reported) => reported,
            // Servers stumble over single files.
            Err(error @ (ServerError::Rejected { .. } | ServerError::Malformed { .. })) => {
                last_error = Some(error);
                continue;
            }
            Err(error) => return Err(error),
        };
        let Some(first) = reported.first() else { continue };
        let (name, offset) =
            symbol.map_or((first.label.as_str(), first.selection.start), |it| (&it.name, it.name_span.start));
        let references = plural(session.references(&document, offset).await?.len(), "reference");
        return Ok(Ok(format!("{loaded}; outlined {} and found {references} to {name}", document.path)));
    }
    match (last_error, has_asked) {
        (Some(error), _) => Err(error),
        (None, true) => Ok(Err(format!("it {loaded}, but finds no symbol in files that declare some"))),
        (None, false) => Ok(Ok(format!("{loaded}; there is no declaration to ask about"))),
    }
}

fn describe(report: &Report) -> String {
    let mut lines = vec![format!("symbridge {}", report.version)];
    lines.extend(report.project.as_ref().map(|root| format!("project     {root}")));
    lines.push(format!(
        "cache       {} ({} MB)\nlogs        {}\n",
        report.cache,
        report.cache_bytes >> 20,
        report.logs
    ));
    for it in &report.languages {
        let status = if it.needed && it.status != "ok" { it.status.to_uppercase() } else { it.status.to_owned() };
        let found = [it.server.clone(), it.version.clone(), it.path.as_ref().map(|path| format!("at {path}"))];
        let facts = found.into_iter().chain([it.install.as_ref().map(|command| format!("to install: {command}"))]);
        lines.push(format!("{:<12}{status:<9}{}", it.language, facts.flatten().collect::<Vec<_>>().join(" ")));
        let notes = it.detail.iter().cloned().chain(it.warnings.iter().map(|warning| format!("warning: {warning}")));
        lines.extend(notes.map(|note| format!("{:21}{note}", "")));
    }
    lines.extend(report.warnings.iter().map(|warning| format!("warning: {warning}")));
    if !report.ok {
        lines.push(
            "\nA server is missing or failed. Declarations are still found without it; references are by name only."
                .into(),
        );
    }
    lines.join("\n")
}
