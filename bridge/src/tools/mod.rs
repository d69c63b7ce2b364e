//! The tools. Each declares its name, set, effect and arguments once; schemas, annotations, the
//! command line and `docs/tools.md` all derive from that.

mod activate_project;
mod analyze_solution;
mod annotate;
mod apply_change;
mod apply_edits;
mod arguments;
mod check_compilation;
mod common;
mod create_patch;
mod diagnostics;
mod diff_package_api;
mod dispatch;
mod dotnet_build;
mod execute;
mod execute_shell_command;
mod execute_workflow;
mod find_dead_code;
mod find_implementations;
mod find_referencing_symbols;
mod find_symbol;
mod find_wiring;
mod get_context;
mod get_current_config;
mod get_impact;
mod get_language_server_status;
mod get_metrics;
mod get_project_graph;
mod get_resource_metrics;
mod get_symbol_info;
mod get_symbols_overview;
mod git;
mod graphs;
mod guard;
mod instructions;
mod listing;
mod memories;
mod onboarding;
mod projects;
mod read_file;
mod reduce_source;
mod refactor;
mod registry;
mod review_changes;
mod routing;
mod run_tests;
mod schema;
mod search_for_pattern;
mod server_control;
mod snapshot;
mod solutions;
mod suggest_fix_examples;
mod symbol_edits;
mod text_edits;
mod writing;

pub(crate) use dispatch::{Proposal, Reply, dispatch, dispatch_approved, prepare, run_job};
pub(crate) use execute::{Call, Job, Report, execute};
pub(crate) use guard::job as guard_job;
pub(crate) use instructions::instructions;
pub(crate) use registry::{Descriptor, ToolSet, any_tool};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use symbridge_base::error::Result;

pub(crate) trait Tool {
    const NAME: &str;
    const SET: Set;
    const EFFECT: Effect;
    const DESCRIPTION: &str;
    /// Whether clients that defer tools should load this one up front.
    const IS_CORE: bool = false;
    /// Whether it runs in the client's own process, and so opens no workspace.
    const IS_LOCAL: bool = false;
    /// Whether its answer is text that was asked for as it is, so that no secret in it is hidden.
    const IS_VERBATIM: bool = matches!(Self::EFFECT, Effect::Execute);
    /// Other names for parameters, and the names that they stand for.
    const ALIASES: &[(&str, &str)] = &[];

    type Arguments: DeserializeOwned + JsonSchema + Send;

    fn call(call: Call, arguments: Self::Arguments) -> impl Future<Output = Result<String>> + Send;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Set {
    Navigate,
    Edit,
    Verify,
    Insight,
    Workspace,
    Files,
    Memory,
    Project,
    Refactor,
    Audit,
    Dotnet,
    Workflow,
    Git,
    Shell,
}

impl Set {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Navigate => "navigate",
            Self::Edit => "edit",
            Self::Verify => "verify",
            Self::Insight => "insight",
            Self::Workspace => "workspace",
            Self::Files => "files",
            Self::Memory => "memory",
            Self::Project => "project",
            Self::Refactor => "refactor",
            Self::Audit => "audit",
            Self::Dotnet => "dotnet",
            Self::Workflow => "workflow",
            Self::Git => "git",
            Self::Shell => "shell",
        }
    }

    pub(crate) fn is_default(self) -> bool {
        matches!(self, Self::Navigate | Self::Edit | Self::Verify | Self::Insight | Self::Workspace)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Changes nothing, so it may be tried again.
    Read,
    /// Changes symbridge's own state or settings, never a source file.
    Configure,
    /// Changes the project's files, or the user's notes.
    Write,
    /// Runs a program that may do anything.
    Execute,
}
