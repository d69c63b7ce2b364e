//! The list of tools, and choosing from it.

use std::sync::LazyLock;

use futures::future::BoxFuture;
use serde_json::{Map, Value};
use symbridge_base::error::{Code, Result, did_you_mean};

use super::{Call, Effect, Set, Tool, schema};

/// Serena.DotNet's tools.
const SERENA: &str = "\
    read_file create_text_file list_dir find_file search_for_pattern \
    find_symbol get_symbols_overview find_referencing_symbols \
    replace_symbol_body insert_before_symbol insert_after_symbol rename_symbol safe_delete_symbol \
    insert_at_line replace_lines delete_lines replace_content \
    read_memory write_memory list_memories delete_memory rename_memory edit_memory \
    activate_project get_current_config set_active_solution clear_active_solution \
    remove_project list_queryable_projects query_project \
    warm_language_server get_language_server_status restart_language_server kill_language_server \
    check_onboarding_performed onboarding initial_instructions execute_shell_command";

pub(crate) struct Descriptor {
    pub(crate) name: &'static str,
    pub(crate) set: Set,
    pub(crate) effect: Effect,
    pub(crate) description: &'static str,
    pub(crate) is_core: bool,
    pub(super) is_local: bool,
    pub(super) is_verbatim: bool,
    pub(crate) aliases: &'static [(&'static str, &'static str)],
    /// With bounds and defaults as keywords, for checking arguments.
    pub(super) schema: Map<String, Value>,
    pub(super) run: fn(Call, Value) -> BoxFuture<'static, Result<String>>,
}

/// In the order in which they are listed.
fn all() -> &'static [Descriptor] {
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
            describe::<super::symbol_edits::RenameSymbol>(),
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

/// Whichever client may call it, or none.
pub(crate) fn any_tool(name: &str) -> Result<&'static Descriptor> {
    static HIDDEN: LazyLock<[Descriptor; 3]> = LazyLock::new(|| {
        [
            describe::<super::guard::Guard>(),
            describe::<super::run_tests::PlanTests>(),
            describe::<super::dotnet_build::FindTargets>(),
        ]
    });
    let found = all().iter().find(|tool| tool.name == name).or_else(|| HIDDEN.iter().find(|tool| tool.name == name));
    found.ok_or_else(|| Code::NotFound.error(format!("there is no tool {name:?}")))
}

fn describe<T: Tool + 'static>() -> Descriptor {
    Descriptor {
        name: T::NAME,
        set: T::SET,
        effect: T::EFFECT,
        description: T::DESCRIPTION,
        is_core: T::IS_CORE,
        is_local: T::IS_LOCAL,
        is_verbatim: T::IS_VERBATIM,
        aliases: T::ALIASES,
        schema: schema::flat::<T::Arguments>(),
        run: |call, arguments| {
            Box::pin(async {
                let arguments = serde_json::from_value(arguments);
                T::call(
                    call,
                    arguments
                        .map_err(|error| Code::InvalidArgument.error(format!("{error}. Correct that argument")))?,
                )
                .await
            })
        },
    }
}

impl Descriptor {
    /// The schema as every client accepts it.
    pub(crate) fn public_schema(&self) -> Map<String, Value> {
        schema::public(&self.schema)
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.effect == Effect::Read
    }

    pub(crate) fn writes(&self) -> bool {
        matches!(self.effect, Effect::Write | Effect::Execute)
    }

    pub(crate) fn reaches_outside(&self) -> bool {
        self.effect == Effect::Execute
    }
}

/// The tools that one client may call.
#[derive(Clone, Debug)]
pub(crate) struct ToolSet {
    names: Vec<&'static str>,
    is_read_only: bool,
}

impl ToolSet {
    /// Reads comma-separated names of sets and tools. If the first has a `+` or `-`, they change
    /// the default.
    pub(crate) fn parse(selection: &str) -> Result<Self, String> {
        let items: Vec<&str> = selection.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
        let from_default = items.first().is_none_or(|first| first.starts_with(['+', '-']));
        let mut names = if from_default { Self::named("default") } else { Vec::new() };
        for item in items {
            let name = item.trim_start_matches(['+', '-']);
            let named = Self::named(name);
            if named.is_empty() {
                let known =
                    all().iter().flat_map(|tool| [tool.name, tool.set.name()]).chain(["all", "default", "serena"]);
                return Err(format!(
                    "there is no tool or set {name:?}.{} `symbridge tools --tools all` lists them",
                    did_you_mean(name, known)
                ));
            }
            names.retain(|it| !named.contains(it));
            names.extend(named.into_iter().filter(|_| !item.starts_with('-')));
        }
        Ok(Self { names, is_read_only: false })
    }

    pub(crate) fn everything() -> Self {
        Self { names: Self::named("all"), is_read_only: false }
    }

    pub(crate) fn only_harmless(self) -> Self {
        Self { names: self.iter().filter(|tool| !tool.writes()).map(|tool| tool.name).collect(), is_read_only: true }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &'static Descriptor> {
        all().iter().filter(|tool| self.names.contains(&tool.name))
    }

    pub(crate) fn names(&self) -> Vec<&'static str> {
        self.iter().map(|tool| tool.name).collect()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.names.contains(&name)
    }

    pub(crate) fn get(&self, name: &str) -> Result<&'static Descriptor> {
        if self.is_read_only && all().iter().any(|tool| tool.name == name && tool.writes()) {
            return Err(Code::Refused
                .error(format!("{name} writes, and symbridge runs with --read-only. Ask the user to change that")));
        }
        self.iter().find(|tool| tool.name == name).ok_or_else(|| {
            Code::NotFound.error(if all().iter().any(|tool| tool.name == name) {
                format!("{name} is not enabled. Start symbridge with --tools +{name}")
            } else {
                format!(
                    "there is no tool {name:?}.{} The tools are: {}",
                    did_you_mean(name, self.names.clone()),
                    self.names.join(", ")
                )
            })
        })
    }

    fn named(name: &str) -> Vec<&'static str> {
        let is_named = |tool: &&Descriptor| {
            [tool.name, tool.set.name(), "all"].contains(&name)
                || name == "default" && tool.set.is_default()
                || name == "serena" && SERENA.split_whitespace().any(|it| it == tool.name)
        };
        all().iter().filter(is_named).map(|tool| tool.name).collect()
    }
}
