//! The tools, and the dispatcher that runs them.
//!
//! Each tool implements [`Tool`] and is listed in `registry`. Its schema, the checks of its arguments, its place on
//! the command line and its part of `docs/tools.md` all derive from that.

mod activate_project;
mod analyze_solution;
mod annotate;
mod apply_change;
mod apply_edits;
mod call;
mod check_compilation;
mod checking;
mod common;
mod create_patch;
mod declarations;
mod diagnostics;
mod diff_package_api;
mod dispatch;
mod dotnet_build;
mod excerpts;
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
mod library_matches;
mod links;
mod listing;
mod memories;
mod onboarding;
mod paging;
mod projects;
mod read_file;
mod reduce_source;
mod refactor;
mod registry;
mod rename_symbol;
mod review_changes;
mod reviewing;
mod run_tests;
mod schema;
mod search_for_pattern;
pub(crate) mod selection;
mod server_control;
mod snapshot;
mod solutions;
mod suggest_fix_examples;
mod symbol_edits;
mod text_edits;
mod tool;
mod writing;

pub(crate) use dispatch::{Reply, ToolRequest, dispatch, dispatch_approved, execute, prepare, run_job};
pub(crate) use guard::job as guard_job;
pub(crate) use instructions::instructions;
pub(crate) use registry::{Descriptor, find};

use call::Call;
use tool::{Effect, Set, Tool};
