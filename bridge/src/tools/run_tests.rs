//! `run_tests`, and the part of it that needs the index and so runs in the host.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::{Code, Result};
use symbridge_base::settings::ProjectSettings;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::moniker;
use symbridge_graph::Overlay;
use symbridge_insight::diff::versions::{FileVersions, Version, changed_files, read_both};
use symbridge_insight::testing::filter::NameFilter;
use symbridge_insight::testing::plan::{Plan, Runner};
use symbridge_insight::testing::run::Run;
use symbridge_insight::testing::{Basis, Request, select};
use symbridge_workspace::Query;
use symbridge_workspace::git::Git;
use tokio::time::Instant;

use super::common::{OneSymbol, ten_minutes};
use super::dispatch::ask_host;
use super::writing::check_writable;
use super::{Call, Effect, Set, Tool};
use crate::render::page::Paging;
use crate::render::{builds, test_notes, tests};
use crate::results::internal::Internal;

pub(super) struct RunTests;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    #[serde(flatten)]
    choice: Choice,
    /// For dotnet test --filter, or pytest -k.
    #[serde(default)]
    filter: String,
    /// Only list them, and why.
    #[serde(default)]
    dry_run: bool,
    /// Skip the build.
    #[serde(default)]
    no_build: bool,
    /// Such as net10.0.
    #[serde(default)]
    framework: String,
    /// Then it is killed.
    #[serde(default = "ten_minutes")]
    #[schemars(range(min = 1, max = 86400))]
    timeout_seconds: u64,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Choice {
    /// Where the tests are, or name_path's file.
    #[serde(default)]
    relative_path: String,
    /// Only those that uncommitted changes reach.
    #[serde(default)]
    affected: bool,
    /// Or that reach this symbol.
    #[serde(default)]
    name_path: String,
    /// Or changes to these.
    #[serde(default)]
    changed_files: Vec<String>,
    /// Or changes since this ref.
    #[serde(default)]
    git_base: String,
    /// Most calls away.
    #[serde(default = "eight")]
    #[schemars(range(min = 1))]
    max_depth: usize,
}

fn eight() -> usize {
    8
}

impl Tool for RunTests {
    const NAME: &str = "run_tests";
    const SET: Set = Set::Verify;
    const EFFECT: Effect = Effect::Execute;
    // So tests run inside whatever sandbox the client has put us in.
    const IS_LOCAL: bool = true;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Run tests and get only the failures. After an edit use affected=true. Runs .NET and pytest; \
        prints the command for the rest.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let (root, started, paging) = (call.root()?, Instant::now(), &arguments.paging);
        let run = Run {
            root,
            environment: &call.client.client_env.environment,
            progress: &call.progress,
            deadline: started + Duration::from_secs(arguments.timeout_seconds),
            filter: Some(arguments.filter.trim()).filter(|it| !it.is_empty()),
            framework: moniker("framework", &arguments.framework)?,
            builds: !arguments.no_build,
        };
        run.filter.map(check_brackets).transpose()?;
        let plan: Plan = ask_host::<PlanTests>(&call, &arguments.choice).await?.0;
        let commands = plan.suites.iter().map(|suite| run.command_line(suite)).collect::<Result<Vec<_>>>()?;
        let commands: Vec<String> = commands.into_iter().flatten().collect();
        let mut summary = test_notes::summary(&plan.summary);
        let runs_any = plan.suites.iter().any(|suite| !matches!(suite.runner, Runner::Manual { .. }));
        if arguments.dry_run || !runs_any {
            if !arguments.dry_run {
                summary.insert_str(
                    0,
                    if plan.suites.is_empty() {
                        "nothing to run: "
                    } else {
                        "not run, as symbridge runs only .NET and pytest: "
                    },
                );
            }
            return listing(&plan, summary, run.filter, &commands, paging);
        }
        check_writable(&*ProjectSettings::load(root, None)?)?;
        call.require_consent(|| format!("Build and run {summary} in {}?", root.display()))?;
        let _turn = call.turn_to_build().await?;
        let outcome = run.all(&plan).await?;
        let is_late = outcome.is_out_of_time || !outcome.hung.is_empty();
        let (text, is_late) = match &outcome.broken {
            Some((project, built)) => {
                let header = format!("no test ran: the build of {project} {}", builds::verdict(built));
                (builds::page(&header, &built.errors, &[], paging)?, Instant::now() >= run.deadline)
            }
            None => (tests::results(&plan, &outcome, started.elapsed().as_secs_f64(), paging)?, is_late),
        };
        if outcome.broken.is_some() || !outcome.failures.is_empty() || !outcome.troubles.is_empty() {
            call.note_failure();
        }
        if is_late {
            Err(Code::Timeout.error(format!("{text}\nMend what hangs, or raise timeout_seconds")))
        } else {
            Ok(text)
        }
    }
}

/// A filter is put in brackets beside the selection, and must stay in them.
fn check_brackets(filter: &str) -> Result<()> {
    let plain = filter.replace(r"\\", "").replace(r"\(", "").replace(r"\)", "");
    let depth =
        plain.chars().try_fold(0_usize, |depth, c| (depth + usize::from(c == '(')).checked_sub(usize::from(c == ')')));
    match depth == Some(0) && !filter.contains('\0') {
        true => Ok(()),
        false => Err(Code::InvalidArgument.error("the brackets in filter do not pair up. Correct it")),
    }
}

fn listing(
    plan: &Plan,
    mut summary: String,
    filter: Option<&str>,
    commands: &[String],
    paging: &Paging,
) -> Result<String> {
    let mut notes: Vec<String> = plan.notes.iter().map(test_notes::plan_note).collect();
    let mut tests: Vec<_> = plan.suites.iter().flat_map(|suite| &suite.tests).collect();
    if let Some(by_name) = filter.and_then(NameFilter::parse) {
        tests.retain(|test| by_name.accepts(test));
        summary = format!("{} match the filter, of {summary}", tests.len());
    } else if filter.is_some() {
        notes.push("the list is from before the filter, which only the runner can apply".into());
    }
    tests::listing(summary, notes, &tests, commands, paging)
}

/// No client is offered it.
pub(super) struct PlanTests;

impl Tool for PlanTests {
    const NAME: &str = "plan_tests";
    const SET: Set = Set::Verify;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Choose tests.";

    type Arguments = Choice;
    type Output = Internal<Plan>;

    async fn call(call: Call, choice: Choice) -> Result<Self::Output> {
        let query = call.query().await?;
        let follows_changes = !choice.changed_files.is_empty() || !choice.git_base.trim().is_empty();
        let mut within = query.workspace.place(&choice.relative_path)?.path;
        let basis = match choice.name_path.trim() {
            "" if follows_changes || choice.affected => changes(&query, &choice).await?,
            "" => Basis::Everything,
            _ if follows_changes => {
                return Err(
                    Code::InvalidArgument.error("name_path goes with neither changed_files nor git_base. Give one")
                );
            }
            name_path => {
                within = RelPath::root();
                Basis::Symbol(
                    OneSymbol { name_path: name_path.into(), relative_path: choice.relative_path }
                        .resolve(&query)
                        .await?,
                )
            }
        };
        Ok(Internal(
            select(&query, Request { basis, overlay: Overlay::default(), within, max_depth: choice.max_depth }).await?,
        ))
    }
}

async fn changes(query: &Query, choice: &Choice) -> Result<Basis> {
    let (workspace, base) = (&query.workspace, Some(choice.git_base.trim()).filter(|it| !it.is_empty()));
    let named =
        choice.changed_files.iter().map(|typed| workspace.typed_destination(typed)).collect::<Result<Vec<_>>>()?;
    let by_git = async {
        let git = Git::at(workspace.root(), &query.client_env.environment)?;
        let mut files =
            changed_files(query, &git, &git.fork_point(base.unwrap_or("HEAD"), "HEAD").await?, None).await?;
        files.retain(|file| named.is_empty() || named.contains(&file.path));
        read_both(query, &git, files).await
    };
    let mut files = match by_git.await {
        Err(error) if error.code == Code::Unavailable && base.is_none() && named.is_empty() => {
            return Err(Code::Unavailable.error(format!("{}; or pass changed_files or name_path", error.message)));
        }
        Err(error) if error.code == Code::Unavailable && base.is_none() => Vec::new(),
        found => found?,
    };
    // With no difference to go by, all of a named file counts as changed.
    let since = if named.iter().all(|it| files.iter().any(|file| file.path == *it)) {
        Some(base.unwrap_or("HEAD").to_owned())
    } else {
        None
    };
    for path in named {
        if !files.iter().any(|file| file.path == path) {
            workspace.place(path.as_str())?;
            files.push(FileVersions {
                before: Version::Absent,
                after: Version::on_disk(&workspace.index, &path),
                path,
            });
        }
    }
    Ok(Basis::Changes { files, base: since })
}
