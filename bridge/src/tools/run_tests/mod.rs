//! `run_tests` has the host choose tests, runs them in the client's own process, and reports the failures.

mod plan;
mod remember;
mod report;

use std::time::{Duration, SystemTime};

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::settings::ProjectSettings;
use symbridge_dotnet::cli::moniker;
use symbridge_insight::testing::history::Record;
use symbridge_insight::testing::plan::{Plan, Runner};
use symbridge_insight::testing::run::{Run, reaches_most};
use tokio::time::Instant;

use super::common::{OneSymbol, ten_minutes};
use super::dispatch::ask_host;
use super::paging::Paging;
use super::writing::check_writable;
use super::{Call, Effect, Set, Tool};
use crate::render::test_notes;
use crate::results::test_runs::{NotRunReason, TestsResult};
use plan::Choice;
pub(super) use plan::PlanTests;
pub(super) use remember::RememberTestRun;

pub(super) struct RunTests;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    #[serde(flatten)]
    choice: Choice,
    /// The runner's own, such as pytest -k.
    #[serde(default)]
    filter: String,
    /// Only list them, and why.
    #[serde(default)]
    dry_run: bool,
    /// Go on after failures, even if most tests are affected.
    #[serde(default)]
    run_all: bool,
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

impl Tool for RunTests {
    const NAME: &str = "run_tests";
    const SET: Set = Set::Verify;
    const EFFECT: Effect = Effect::Execute;
    // Tests are started from the client's process, and not from the shared host, so that they stay inside whatever
    // sandbox the client has put us in.
    const IS_LOCAL: bool = true;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Run tests and get only the failures. After an edit use affected=true. Runs .NET, pytest, \
        go, cargo, vitest, jest and node.";

    type Arguments = Arguments;
    type Output = TestsResult;

    async fn call(call: Call, arguments: Arguments) -> Result<TestsResult> {
        let root = call.root()?;
        let started = Instant::now();
        let mut run = Run {
            root,
            environment: &call.client.client_env.environment,
            progress: &call.progress,
            deadline: started + Duration::from_secs(arguments.timeout_seconds),
            filter: Some(arguments.filter.trim()).filter(|filter| !filter.is_empty()),
            framework: moniker("framework", &arguments.framework)?,
            builds: !arguments.no_build,
            stops_at_failure: false,
        };
        // `dotnet test` is given `(chosen tests)&(filter)`. A filter such as `a)|(b` would break out of its brackets
        // and run tests that were not chosen. A zero byte cannot be in a program's argument at all.
        if run.filter.is_some_and(|filter| !has_paired_brackets(filter) || filter.contains('\0')) {
            return Err(Code::InvalidArgument.error("the brackets in filter do not pair up. Correct it"));
        }

        let plan: Plan = ask_host::<PlanTests>(&call, &arguments.choice).await?.0;
        let mut commands = Vec::new();
        for suite in &plan.suites {
            if let Some(command) = run.command_line(suite)? {
                commands.push(command);
            }
        }
        if let Some(reason) = reason_not_to_run(&plan, &arguments) {
            return report::listed(plan, reason, run.filter, commands, &arguments.paging);
        }

        check_writable(&*ProjectSettings::load(root, None)?)?;
        let question = || format!("Build and run {} in {}?", test_notes::summary(&plan.summary), root.display());
        call.require_consent(question)?;
        let _turn = call.turn_to_build().await?;
        run.stops_at_failure = !arguments.run_all && reaches_most(&plan);
        let began_to_run = SystemTime::now();
        let mut outcome = run.all(&plan).await?;
        if let Some((project, built)) = outcome.broken.take() {
            return report::build_failed(project, &built, run.deadline, &arguments.paging);
        }
        if let Some(record) = Record::of(&run, began_to_run, &plan, &outcome) {
            // The results matter more. If this fails, a review says that the tests have not been run.
            let _ = ask_host::<RememberTestRun>(&call, &remember::Arguments { record }).await;
        }
        report::ran(plan, outcome, started.elapsed(), &arguments.paging)
    }
}

fn reason_not_to_run(plan: &Plan, arguments: &Arguments) -> Option<NotRunReason> {
    if arguments.dry_run {
        Some(NotRunReason::DryRun)
    } else if plan.suites.is_empty() {
        Some(NotRunReason::NoTests)
    } else if plan.suites.iter().all(|suite| matches!(suite.runner, Runner::Manual { .. })) {
        Some(NotRunReason::UnsupportedRunner)
    } else {
        None
    }
}

/// Whether each round bracket in `filter` has its partner. One behind a backslash does not count.
fn has_paired_brackets(filter: &str) -> bool {
    let unescaped = filter.replace(r"\\", "").replace(r"\(", "").replace(r"\)", "");
    let mut depth = 0_usize;
    for character in unescaped.chars() {
        match character {
            '(' => depth += 1,
            ')' if depth == 0 => return false,
            ')' => depth -= 1,
            _ => {}
        }
    }
    depth == 0
}
