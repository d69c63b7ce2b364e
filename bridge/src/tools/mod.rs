//! The tools. Each declares its name, set, effect and arguments once; schemas, annotations, the
//! command line and `docs/tools.md` all derive from that.

mod activate_project;
mod apply_change;
mod apply_edits;
mod arguments;
mod check_compilation;
mod common;
mod diagnostics;
mod dispatch;
mod find_implementations;
mod find_referencing_symbols;
mod find_symbol;
mod get_language_server_status;
mod get_symbol_info;
mod get_symbols_overview;
mod graphs;
mod registry;
mod schema;
mod search_for_pattern;
mod server_control;
mod solutions;
mod symbol_edits;
mod writing;

pub(crate) use dispatch::{Call, Reply, dispatch, dispatch_approved};
pub(crate) use registry::{Descriptor, ToolSet};
pub(crate) use writing::Proposal;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::error::Result;

/// Shown to the agent when it connects.
pub(crate) const INSTRUCTIONS: &str = "\
symbridge gives a compiler's view of this repository. Prefer it to grep and to reading whole files:
- Where is X declared, what is its signature or code? find_symbol. Milliseconds, and no hits in comments, strings or call sites. include_body=true gives just that declaration.
- What is in this file, folder or repository? get_symbols_overview: signatures and line ranges for a fraction of the tokens. Start with \".\" in a new repository.
- Who uses X? find_referencing_symbols. It tells overloads and same-named symbols apart and follows aliases, which grep cannot. The first call starts a language server; mode=syntax answers at once by name.
- What implements this, who calls it, what does it derive from? find_implementations, get_call_graph, get_type_hierarchy.
- What is this name on this line, or this library symbol? get_symbol_info.
- To change code: replace_symbol_body, insert_after_symbol, rename_symbol, or apply_edits for several edits at once. They refuse an edit that introduces errors, and apply_change undoes them.
- Does it compile? check_compilation, without a build.
Grep is still right for strings, comments and configuration.
No set-up call is needed, and answers always reflect the files as they are on disk now.
The first line of each answer says how far to trust it: (syntax) is from the index, (complete) is confirmed by the compiler everywhere the name occurs, (partial: why) may lack something. Rows under `unverified` match by name only.
Lines count from 1. Name paths look like Method, Class/Method, Class/Method[1] or Method(int, string), and any printed one can be passed back.";

pub(crate) trait Tool {
    const NAME: &str;
    const SET: Set;
    const EFFECT: Effect;
    const DESCRIPTION: &str;
    /// Whether clients that defer tools should load this one up front.
    const IS_CORE: bool = false;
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
    Project,
}

impl Set {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Navigate => "navigate",
            Self::Edit => "edit",
            Self::Verify => "verify",
            Self::Workspace => "workspace",
            Self::Files => "files",
            Self::Project => "project",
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
    /// Changes the project's files, through the write path.
    Write,
}
