//! `symbridge doctor`, which shows the language servers that are installed and tries those that a project needs.

mod report;
mod trial_run;

use std::path::PathBuf;

use symbridge_servers::catalog::{self, CatalogEntry, ServerSpec};
use symbridge_workspace::Workspace;

use self::report::{Finding, Report, Status};
use super::process::{Options, Start, print};
use super::{Failure, process};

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

pub(super) async fn run(arguments: Arguments) -> Result<(), Failure> {
    let interruption = process::interruption();
    let start = process::start(Options { project: arguments.project.as_deref(), ..Options::default() })?;
    // Servers are started only for a project that was named. The project is held so that they can be stopped.
    let project = if arguments.project.is_some() { Some(start.project()?) } else { None };
    let workspace = project.as_ref().map(|project| project.workspace()).transpose()?;

    let doctor = Doctor { start: &start, workspace: workspace.as_deref(), installs: arguments.install };
    let outcome = tokio::select! {
        report = doctor.examine() => Ok(report),
        () = interruption => Err(Failure::Interrupted),
    };
    start.app.shut_down().await;

    let report = outcome?;
    if arguments.json {
        print(&serde_json::to_string_pretty(&report).unwrap_or_default())?;
    } else {
        print(&report.text())?;
    }
    if report.ok { Ok(()) } else { Err(Failure::Reported) }
}

struct Doctor<'a> {
    start: &'a Start,
    /// The project that `--project` names. Without one, only the machine is examined.
    workspace: Option<&'a Workspace>,
    /// Whether missing servers are to be installed.
    installs: bool,
}

impl Doctor<'_> {
    async fn examine(&self) -> Report {
        let machine = &self.start.app.machine;
        // This rebuilds a damaged store, so `doctor` mends the cache as well as reporting on it.
        machine.store.check();
        let mut languages = catalog::languages().to_vec();
        let mut needed = Vec::new();
        if let Some(workspace) = self.workspace {
            workspace.refresh();
            languages = workspace.languages();
            needed = workspace.needed_languages();
        }

        let mut findings = Vec::new();
        for language in &languages {
            findings.push(self.examine_language(language, needed.contains(&language.name)).await);
        }
        Report {
            ok: findings.iter().all(Finding::is_fine),
            version: env!("CARGO_PKG_VERSION"),
            project: self.workspace.map(|workspace| workspace.root().display().to_string()),
            cache: machine.store.path().display().to_string(),
            cache_bytes: machine.store.size_bytes(),
            logs: machine.folders.logs.display().to_string(),
            languages: findings,
            warnings: match self.workspace {
                Some(workspace) => workspace.warnings(),
                None => Vec::from_iter(machine.store.notice()),
            },
        }
    }

    async fn examine_language(&self, language: &CatalogEntry, is_needed: bool) -> Finding {
        let mut installation = Ok(());
        if self.installs
            && let Some(server) = self.server_to_install(language, is_needed)
        {
            installation = self.install(&server).await;
        }

        let mut finding = self.locate(language, is_needed).await;
        if let Err(cause) = installation {
            finding.status = Status::Failed;
            finding.detail = Some(cause);
        }
        if let Some(workspace) = self.workspace
            && is_needed
            && finding.server.is_some()
        {
            self.try_server(workspace, &mut finding).await;
        }
        finding
    }

    /// Returns the language's server, if it is missing and symbridge can install it. If a project is named, only the
    /// servers that the project needs are installed.
    fn server_to_install(&self, language: &CatalogEntry, is_needed: bool) -> Option<ServerSpec> {
        let environment = &self.start.client_env.environment;
        if let Some(workspace) = self.workspace {
            return if is_needed { workspace.installable(&language.name, environment) } else { None };
        }
        let first_choice = language.servers.first()?;
        let installer = &self.start.app.machine.installer;
        if first_choice.package.is_none() || installer.find(&language.servers, environment).is_some() {
            return None;
        }
        Some(first_choice.clone())
    }

    async fn install(&self, server: &ServerSpec) -> Result<(), String> {
        let client_env = &self.start.client_env;
        if !client_env.options.may_install {
            return Err("it was not installed, because SYMBRIDGE_AUTO_INSTALL is 0".to_owned());
        }
        self.start.app.machine.installer.install(server, &client_env.environment).await
    }

    /// Looks for the language's server, without starting it as a server.
    async fn locate(&self, language: &CatalogEntry, is_needed: bool) -> Finding {
        let machine = &self.start.app.machine;
        let environment = &self.start.client_env.environment;
        let mut finding = Finding { language: language.name.clone(), needed: is_needed, ..Finding::default() };
        let install_command = language.servers.first().map(|server| server.install.clone());

        let installed = match self.workspace.map(|workspace| workspace.installed(language, environment)) {
            None => machine.installer.find(&language.servers, environment),
            Some(Ok(installed)) => Some(installed),
            Some(Err(error)) => {
                // The usual error ends with the install command, which the finding shows anyway.
                if install_command.as_ref().is_none_or(|command| !error.message.ends_with(command)) {
                    finding.detail = Some(error.message);
                }
                None
            }
        };
        match installed {
            Some(installed) => {
                finding.status = Status::Found;
                finding.version = installed.version(environment, &machine.store).await;
                finding.path = Some(installed.program.display().to_string());
                finding.server = Some(installed.spec.name);
            }
            None => finding.install = install_command,
        }
        finding
    }

    /// Starts the server, asks it a real question, stops it, and adds the outcome to `finding`.
    async fn try_server(&self, workspace: &Workspace, finding: &mut Finding) {
        let outcome = loop {
            let server = match workspace.server(&finding.language, &self.start.client_env) {
                Ok(server) => server,
                Err(error) => break Err(error.message),
            };
            let outcome = trial_run::ask(workspace, &server).await;
            // If the built-in server cannot start, calls would use the next in line, so that one is tried too.
            if workspace.fall_back_from(&server) {
                *finding = self.locate(&server.launch().language, finding.needed).await;
                continue;
            }
            finding.warnings = Vec::from_iter(workspace.fallback_notice(&server));
            finding.warnings.extend(server.status().warnings);
            break outcome;
        };
        workspace.supervisor.retire(&finding.language);
        finding.status = if outcome.is_ok() { Status::Ok } else { Status::Failed };
        let (Ok(detail) | Err(detail)) = outcome;
        finding.detail = Some(detail);
    }
}
