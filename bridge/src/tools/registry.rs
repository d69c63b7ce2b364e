//! The list of all tools.

use std::sync::LazyLock;
use std::time::Duration;

use futures::future::BoxFuture;
use serde_json::{Map, Value};
use symbridge_base::error::{Code, Result};

use super::call::Call;
use super::schema;
use super::tool::{Effect, Set, Tool};
use crate::job::{Job, Output};
use crate::render::Answer;

/// A tool that times its own work is given this much longer, so that it can say what became of the work.
const TIME_TO_REPORT: Duration = Duration::from_secs(5);

/// What a [`Tool`] declares, as a value, so that tools of different types can be in one list.
pub(crate) struct Descriptor {
    pub(crate) name: &'static str,
    pub(crate) set: Set,
    effect: Effect,
    pub(crate) description: &'static str,
    pub(crate) is_core: bool,
    pub(super) is_default: bool,
    pub(super) is_local: bool,
    pub(super) is_verbatim: bool,
    pub(crate) aliases: &'static [(&'static str, &'static str)],
    /// The schema of its arguments, with bounds and defaults as keywords.
    pub(super) schema: Map<String, Value>,
    pub(super) run: fn(Call) -> BoxFuture<'static, Result<Output>>,
}

/// The tools that clients can be offered, in the order in which they are listed.
pub(super) fn all() -> &'static [Descriptor] {
    static ALL: LazyLock<Vec<Descriptor>> = LazyLock::new(|| {
        vec![
            describe::<super::get_symbols_overview::GetSymbolsOverview>(),
            describe::<super::find_symbol::FindSymbol>(),
            describe::<super::get_symbol_info::GetSymbolInfo>(),
            describe::<super::find_referencing_symbols::FindReferencingSymbols>(),
            describe::<super::find_implementations::FindImplementations>(),
            describe::<super::graphs::GetCallGraph>(),
            describe::<super::graphs::GetTypeHierarchy>(),
            describe::<super::symbol_edits::ReplaceSymbolBody>(),
            describe::<super::symbol_edits::InsertBeforeSymbol>(),
            describe::<super::symbol_edits::InsertAfterSymbol>(),
            describe::<super::apply_edits::ApplyEdits>(),
            describe::<super::rename_symbol::RenameSymbol>(),
            describe::<super::symbol_edits::SafeDeleteSymbol>(),
            describe::<super::apply_change::ApplyChange>(),
            describe::<super::check_compilation::CheckCompilation>(),
            describe::<super::diagnostics::ListDiagnostics>(),
            describe::<super::diagnostics::ApplyFixes>(),
            describe::<super::run_tests::RunTests>(),
            describe::<super::get_context::GetContext>(),
            describe::<super::get_impact::GetImpact>(),
            describe::<super::review_changes::ReviewChanges>(),
            describe::<super::find_wiring::FindWiring>(),
            describe::<super::activate_project::ActivateProject>(),
            describe::<super::get_language_server_status::GetLanguageServerStatus>(),
            describe::<super::read_file::ReadFile>(),
            describe::<super::text_edits::CreateTextFile>(),
            describe::<super::listing::ListDir>(),
            describe::<super::listing::FindFile>(),
            describe::<super::search_for_pattern::SearchForPattern>(),
            describe::<super::text_edits::ReplaceContent>(),
            describe::<super::text_edits::InsertAtLine>(),
            describe::<super::text_edits::ReplaceLines>(),
            describe::<super::text_edits::DeleteLines>(),
            describe::<super::memories::ReadMemory>(),
            describe::<super::memories::WriteMemory>(),
            describe::<super::memories::ListMemories>(),
            describe::<super::memories::DeleteMemory>(),
            describe::<super::memories::RenameMemory>(),
            describe::<super::memories::EditMemory>(),
            describe::<super::onboarding::CheckOnboardingPerformed>(),
            describe::<super::onboarding::Onboarding>(),
            describe::<super::onboarding::InitialInstructions>(),
            describe::<super::annotate::Annotate>(),
            describe::<super::get_current_config::GetCurrentConfig>(),
            describe::<super::solutions::SetActiveSolution>(),
            describe::<super::solutions::ClearActiveSolution>(),
            describe::<super::projects::RemoveProject>(),
            describe::<super::projects::ListQueryableProjects>(),
            describe::<super::projects::QueryProject>(),
            describe::<super::server_control::WarmLanguageServer>(),
            describe::<super::server_control::RestartLanguageServer>(),
            describe::<super::server_control::KillLanguageServer>(),
            describe::<super::refactor::Refactor>(),
            describe::<super::suggest_fix_examples::SuggestFixExamples>(),
            describe::<super::create_patch::CreatePatch>(),
            describe::<super::find_dead_code::FindDeadCode>(),
            describe::<super::get_metrics::GetMetrics>(),
            describe::<super::reduce_source::ReduceSource>(),
            describe::<super::snapshot::Snapshot>(),
            describe::<super::analyze_solution::AnalyzeSolution>(),
            describe::<super::dotnet_build::DotnetBuild>(),
            describe::<super::get_project_graph::GetProjectGraph>(),
            describe::<super::diff_package_api::DiffPackageApi>(),
            describe::<super::execute_workflow::ExecuteWorkflow>(),
            describe::<super::get_resource_metrics::GetResourceMetrics>(),
            describe::<super::git::GitTool>(),
            describe::<super::execute_shell_command::ExecuteShellCommand>(),
        ]
    });
    &ALL
}

/// The tools that only symbridge itself calls, from a client's process into the host.
fn internal() -> &'static [Descriptor] {
    static INTERNAL: LazyLock<Vec<Descriptor>> = LazyLock::new(|| {
        vec![
            describe::<super::guard::Guard>(),
            describe::<super::run_tests::PlanTests>(),
            describe::<super::run_tests::RememberTestRun>(),
            describe::<super::dotnet_build::FindTargets>(),
        ]
    });
    &INTERNAL
}

/// The tool called `name`, whether or not any client is offered it.
pub(crate) fn find(name: &str) -> Result<&'static Descriptor> {
    if let Some(tool) = all().iter().find(|tool| tool.name == name) {
        return Ok(tool);
    }
    match internal().iter().find(|tool| tool.name == name) {
        Some(tool) => Ok(tool),
        None => Err(Code::NotFound.error(format!("there is no tool {name:?}"))),
    }
}

fn describe<T: Tool + 'static>() -> Descriptor {
    Descriptor {
        name: T::NAME,
        set: T::SET,
        effect: T::EFFECT,
        description: T::DESCRIPTION,
        is_core: T::IS_CORE,
        is_default: T::IS_DEFAULT,
        is_local: T::IS_LOCAL,
        is_verbatim: T::IS_VERBATIM,
        aliases: T::ALIASES,
        schema: schema::flat::<T::Arguments>(),
        run: |call| Box::pin(run::<T>(call)),
    }
}

/// Calls the tool with its arguments read from JSON, and renders its result.
async fn run<T: Tool>(call: Call) -> Result<Output> {
    let arguments = serde_json::from_value(call.job.arguments.clone())
        .map_err(|error| Code::InvalidArgument.error(format!("{error}. Correct that argument")))?;
    let wants_json = call.wants_json();
    let answer = T::call(call, arguments).await?;
    output_of(&answer, wants_json)
}

/// Words `answer` as text, and also as JSON if that is wanted. The text of an answer that has an error code becomes the
/// message of that error.
pub(super) fn output_of(answer: &impl Answer, wants_json: bool) -> Result<Output> {
    let text = match answer.error_code() {
        Some(code) => Err(code.error(answer.text())),
        None => Ok(answer.text()),
    };
    let mut json = None;
    if wants_json {
        let value = serde_json::to_value(answer)
            .map_err(|error| Code::Internal.error(format!("{error}. This is a bug in symbridge")))?;
        json = Some(value);
    }
    Ok(Output { text, json, reports_failure: answer.reports_failure() })
}

impl Descriptor {
    /// The schema in the form that every MCP client accepts.
    pub(crate) fn public_schema(&self) -> Map<String, Value> {
        schema::public(&self.schema)
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.effect == Effect::Read
    }

    /// Whether it can change the user's files.
    pub(crate) fn writes(&self) -> bool {
        matches!(self.effect, Effect::Write | Effect::Execute)
    }

    /// Whether it can reach beyond the project, as any program that it runs can.
    pub(crate) fn reaches_outside(&self) -> bool {
        self.effect == Effect::Execute
    }

    /// How long `job` may take. That is `usual_limit`, unless the tool has a `timeout_seconds` of its own.
    pub(super) fn time_limit(&self, job: &Job, usual_limit: Duration) -> Duration {
        let given = job.arguments["timeout_seconds"].as_u64();
        let default = self.schema["properties"]["timeout_seconds"]["default"].as_u64();
        match given.or(default) {
            Some(seconds) => Duration::from_secs(seconds) + TIME_TO_REPORT,
            None => usual_limit,
        }
    }
}
