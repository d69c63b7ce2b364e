//! The tools. Each declares its name, set, effect and arguments once; schemas, annotations, the
//! command line and `docs/tools.md` all derive from that.

mod activate_project;
mod annotate;
mod apply_change;
mod apply_edits;
mod arguments;
mod check_compilation;
mod common;
mod diagnostics;
mod dispatch;
mod execute;
mod execute_shell_command;
mod find_implementations;
mod find_referencing_symbols;
mod find_symbol;
mod get_current_config;
mod get_language_server_status;
mod get_symbol_info;
mod get_symbols_overview;
mod graphs;
mod guard;
mod instructions;
mod listing;
mod memories;
mod onboarding;
mod projects;
mod read_file;
mod registry;
mod routing;
mod schema;
mod search_for_pattern;
mod server_control;
mod solutions;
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

use crate::error::Result;

pub(crate) trait Tool {
    const NAME: &str;
    const SET: Set;
    const EFFECT: Effect;
    const DESCRIPTION: &str;
    /// Whether clients that defer tools should load this one up front.
    const IS_CORE: bool = false;
    /// Whether it runs in the client's own process, and so opens no workspace.
    const IS_LOCAL: bool = false;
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
    Workspace,
    Files,
    Memory,
    Project,
    Shell,
}

impl Set {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Navigate => "navigate",
            Self::Edit => "edit",
            Self::Verify => "verify",
            Self::Workspace => "workspace",
            Self::Files => "files",
            Self::Memory => "memory",
            Self::Project => "project",
            Self::Shell => "shell",
        }
    }

    pub(crate) fn is_default(self) -> bool {
        matches!(self, Self::Navigate | Self::Edit | Self::Verify | Self::Workspace)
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
